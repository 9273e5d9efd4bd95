/* What passes from the vertex stage to the fragment stage and to the rasteriser. */
#include "tests/graphics/harness/probe.h"

#define CORNER "layout(location = 0) in vec4 position; layout(location = 1) in vec4 value;\n"

static Draw *slanted_draw(const char *vertex)
{
    Draw *d = draw_new(vertex, NULL);
    triangle_set_slanted(d);
    return d;
}

#define AGGREGATES(way)                                                                                              \
    "struct Inner { vec2 pair; float list[2]; };\n"                                                                  \
    "layout(location = 0) " way " Block { vec3 first; flat ivec2 whole; noperspective mat2x3 matrix; Inner inner;\n" \
    "                                     layout(location = 20) float far; } block;\n"                               \
    "layout(location = 7) " way " Inner inners[2];\n"                                                                \
    "layout(location = 13) " way " float low[3];\n"                                                                  \
    "layout(location = 13, component = 2) " way " vec2 high[3];\n"                                                   \
    "layout(location = 16) " way " float grid[2][2];\n"                                                              \
    "layout(location = 22) " way " Row { flat uint word; vec2 pair; } rows[2];\n"                                    \
    "layout(location = 31, component = 3) flat " way " int last;\n"                                                  \
    "layout(push_constant) uniform Push { int zero; };\n"

static void read_aggregates(Probe *p)
{
    Interpolated at = triangle_at(p->d, p->centre);
    const double *v = at.smooth, *l = at.linear;
    unsigned i = p->x % 2, j = p->y % 2, k = (p->x + p->y) % 3;
    EXPECT(p, "block.first, block.far", v[0], v[1], v[2], v[3] + 1);
    EXPECT_INT(p, "block.whole, rows[I].word, last", 1, -2, 0xffc00001 + i, -1);
    EXPECT(p, "block.matrix[I], block.matrix[1][K]", l[i], l[i + 1], l[i + 2], l[1 + k]);
    EXPECT(p, "block.inner.pair, block.inner.list[J]", 2 * v[3], 2 * v[2], v[j] + 5);
    EXPECT(p, "inners[I].pair, inners[I].list[J], inners[zero].list[1]", v[0] + i, v[1] + i, v[2 + j] * (i + 3),
           v[3] * 3);
    EXPECT(p, "low[K], high[K], high[2].y", v[k] - 1, v[k] * 7, k, 2);
    EXPECT(p, "grid[I][J], rows[J].pair", v[2 * i + j], v[j], -v[j]);
    EXPECT(p, "interpolateAtOffset(high[K], vec2(0.25, 0)).x",
           7 * triangle_at(p->d, (Point){p->x + 0.75, p->centre.y}).smooth[k]);
}

Test(varyings, blocks_structs_matrices_arrays_and_components)
{
    Draw *d = slanted_draw(CORNER AGGREGATES(
        "out") "void main() {\n"
               "    gl_Position = position;\n"
               "    block.first = value.xyz; block.far = value.w + 1; block.whole = ivec2(value.xy);\n"
               "    block.matrix = mat2x3(value.xyz, value.yzw);\n"
               "    block.inner = Inner(2 * value.wz, float[](value.x + 5, value.y + 5));\n"
               "    for (int i = zero; i < zero + 2; i++) {\n"
               "        inners[i] = Inner(value.xy + i, float[](value.z * (i + 3), value.w * (i + 3)));\n"
               "        grid[i][zero] = value[2 * i]; grid[i][1] = value[2 * i + 1];\n"
               "        rows[i].word = 0xffc00001 + i; rows[i].pair = vec2(value[i], -value[i]);\n"
               "    }\n"
               "    for (int n = 0; n < 3; n++) {\n"
               "        int k = (n + gl_VertexIndex) % 3; low[k] = value[k]; high[k] = vec2(low[k] * 7, k); low[k]--;\n"
               "    }\n"
               "    last = gl_VertexIndex - 1;\n"
               "}");
    probe_once(d, FRAGMENT,
               AGGREGATES("in") "#define I (int(gl_FragCoord.x) & 1)\n#define J (int(gl_FragCoord.y) & 1)\n"
                                "#define K ((int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 3)",
               read_aggregates);
}

static void read_all_locations(Probe *p)
{
    const double *v = triangle_at(p->d, p->centre).smooth;
    double sums[4] = {0};
    for (unsigned i = 0; i < 32 * 4; i++) {
        unsigned location = i / 4;
        sums[i % 4] += (location + 1) * ((location < 17 ? v[i % 4] : p->d->corners[0].value[i % 4]) + location + 1);
    }
    EXPECT(p, "weighted_sum()", XYZW(sums));
}

Test(varyings, all_32_locations)
{
    Draw *d = slanted_draw(
        CORNER "layout(location = 0) out vec4 all[32];\n"
               "void main() { gl_Position = position; for (int i = 0; i < 32; i++) all[i] = value + (i + 1); }");
    probe_once(d, FRAGMENT,
               "layout(location = 0) in vec4 smoothed[17]; layout(location = 17) flat in vec4 provoking[15];\n"
               "vec4 weighted_sum() { vec4 sum = vec4(0);\n"
               "    for (int i = 0; i < 17; i++) sum += (i + 1) * smoothed[i];\n"
               "    for (int i = 0; i < 15; i++) sum += (i + 18) * provoking[i];\n"
               "    return sum; }",
               read_all_locations);
}

static void read_linked(Probe *p)
{
    Interpolated at = triangle_at(p->d, p->centre);
    EXPECT(p, "constant, dFdx(constant.x), interpolateAtOffset(constant.y, vec2(0.25))", 0.25, -3, 0, -3);
    EXPECT(p, "same, same_but_flat, same_but_linear", at.smooth[1], p->d->corners[0].value[1], at.linear[1]);
    EXPECT(p, "shorter, partly_written.y", XY(at.smooth), at.smooth[2]);
    EXPECT(p, "unfed, partly_written.x, gl_FragCoord.x < 0 ? unfed : same", NAN, NAN, at.smooth[1]);
    EXPECT_INT(p, "same_bits", 0xc0000000);
}

/* Linking treats these specially, and stages that are compiled apart must agree with it. */
Test(varyings, constant_equal_unread_and_unfed_ones)
{
    Draw *d = slanted_draw(
        CORNER "layout(location = 0) out vec4 unread; layout(location = 1) out vec2 constant;\n"
               "layout(location = 2) out float same[3]; layout(location = 6) out vec4 longer;\n"
               "layout(location = 7) out vec2 partly_written; layout(location = 8) out uint same_bits;\n"
               "void main() { gl_Position = position; unread = sin(value); constant = vec2(0.25, -3);\n"
               "    same = float[](value.y, value.y, value.y); longer = value; partly_written.y = value.z;\n"
               "    same_bits = floatBitsToUint(value.y); }");
    probe_once(d, FRAGMENT,
               "layout(location = 1) in vec2 constant; layout(location = 2) in float same;\n"
               "layout(location = 3) flat in float same_but_flat; layout(location = 4) noperspective in float "
               "same_but_linear;\n"
               "layout(location = 6) in vec2 shorter; layout(location = 7) in vec2 partly_written;\n"
               "layout(location = 8) flat in uint same_bits; layout(location = 25) in float unfed;",
               read_linked);
}

/* Distances */

enum { CLIPS = 5, CULLS = 3, DISTANCES = CLIPS + CULLS };

/* Distance n is value.x plus push constant n. */
static void read_distances(Probe *p)
{
    const float *added = p->d->push.f;
    double x = triangle_at(p->d, p->centre).smooth[0];
    for (unsigned i = 0; i < CLIPS; i++)
        p->is_drawn &= x + added[i] > 0;
    EXPECT(p, "gl_ClipDistance[0], gl_ClipDistance[4], gl_CullDistance[0], gl_CullDistance[2]", x + added[0],
           x + added[4], x + added[CLIPS], x + added[CLIPS + 2]);
    EXPECT(p, "gl_ClipDistance[int(gl_FragCoord.x) % 5], gl_CullDistance[int(gl_FragCoord.y) % 3], beside",
           x + added[p->x % CLIPS], x + added[CLIPS + p->y % CULLS], x);
}

Test(varyings, clip_and_cull_distances)
{
    Draw *d = slanted_draw(CORNER
                           "layout(push_constant) uniform Push { float added[8]; };\n"
                           "out float gl_ClipDistance[5], gl_CullDistance[3]; layout(location = 29) out float beside;\n"
                           "void main() { gl_Position = position; gl_PointSize = 2; beside = value.x;\n"
                           "    for (int i = 0; i < 5; i++) gl_ClipDistance[i] = value.x + added[i];\n"
                           "    for (int i = 0; i < 3; i++) gl_CullDistance[i] = value.x + added[5 + i]; }");
    Probe p = probe_new(d, FRAGMENT,
                        "in float gl_ClipDistance[5], gl_CullDistance[3]; layout(location = 29) in float beside;",
                        read_distances);
    p.tolerance = 4e-3; /* clipping snaps new corners to the subpixel grid */
    for (unsigned chosen = 0; chosen < DISTANCES; chosen++) {
        snprintf(d->label, sizeof d->label, "distance %u", chosen);
        d->state.topology = chosen % 2 ? CODEGEN_TRIANGLES : CODEGEN_ANY_TOPOLOGY; /* with a point size and without */
        for (unsigned i = 0; i < DISTANCES; i++)
            d->push.f[i] = i == chosen ? -1.1F : 10.0F + (float)i;
        probe_check(&p);

        d->push.f[chosen] = -5;
        while (draw_next(d))
            for (unsigned pixel = 0; pixel < 64; pixel++)
                CHECK(d,
                      d->colours[0][pixel].u[0] == DRAW_UNWRITTEN && draw_colour(d, 1, 2, 2)->u[0] == DRAW_UNWRITTEN);
    }
}

/* Points */

static const Corner points[] = {{2, 2, 0.5F, 1, {4, 7}}, {7, 5, 0.5F, 2, {2, 8}}, {1.5F, 6.5F, 0.5F, 1, {1, 9}}};

static void read_point(Probe *p)
{
    double want[3] = {0};
    for (const Corner *point = points; point < points + COUNT(points); point++) {
        double s = 0.5 + (p->centre.x - point->x) / point->value[0],
               t = 0.5 + (p->centre.y - point->y) / point->value[0];
        if (s > 0 && s < 1 && t > 0 && t < 1)
            memcpy(want, (double[]){s, t, point->value[1]}, sizeof want);
    }
    p->is_drawn = want[2] != 0;
    EXPECT(p, "gl_PointCoord, carried", XY(want), want[2]);
}

Test(varyings, point_size_and_coordinate)
{
    Draw *d = draw_new(CORNER "layout(location = 0) out float carried;\n"
                              "void main() { gl_Position = position; gl_PointSize = value.x; carried = value.y; }",
                       NULL);
    Probe p = probe_new(d, FRAGMENT, "layout(location = 0) in float carried;", read_point);
    draw_set_corners(d, 8, 8, points, COUNT(points));
    d->sim.topology = SIM_POINTS;
    probe_check(&p);
    d->state.topology = CODEGEN_POINTS;
    probe_check(&p);
    d->state.topology = CODEGEN_TRIANGLES;
    d->state.dynamic = CODEGEN_DYNAMIC_TOPOLOGY;
    probe_check(&p);
}

/* Vulkan discards a point that is outside a clip plane. */
Test(varyings, a_clip_distance_removes_points)
{
    Draw *d =
        draw_new(CORNER "void main() { gl_Position = position; gl_PointSize = 1; gl_ClipDistance[0] = value.x - 1.5; }",
                 "layout(location = 0) out float o; void main() { o = 1; }");
    const Corner pair[] = {{0.5F, 0.5F, 0.5F, 1, {1}}, {1.5F, 0.5F, 0.5F, 1, {2}}};
    draw_set_corners(d, 8, 8, pair, COUNT(pair));
    d->sim.topology = SIM_POINTS;
    while (draw_next(d))
        CHECK(d, d->colours[0][0].u[0] == DRAW_UNWRITTEN && d->colours[0][1].f[0] == 1);
}

/* Invariance */

/* Constant 0 gives the products other uses, which changes what may be fused unless the output is invariant. */
Test(varyings, an_invariant_output_has_the_same_bits_whatever_else_is_computed)
{
    enum { POINTS = 64 };
    Draw *d = draw_new(CORNER "layout(constant_id = 0) const int SHARES = 0;\n"
                              "layout(location = 0) invariant out vec4 steady; layout(location = 1) out vec4 loose;\n"
                              "layout(location = 2) out vec4 other;\n"
                              "void main() {\n"
                              "    gl_Position = position; gl_PointSize = 1;\n"
                              "    vec4 product = value * value.yzwx, free = value * (value.yzwx + 1);\n"
                              "    steady = product + value.wxyz;\n"
                              "    if (value.x > 1.5) steady.w = dot(value, product) / value.y;\n"
                              "    loose = free + value.wxyz;\n"
                              "    other = SHARES != 0 ? max(product, free) / value.y : vec4(0);\n"
                              "}",
                       "layout(location = 0) flat in vec4 given[3]; layout(location = 0) out vec4 o[3];\n"
                       "void main() { o = given; }");
    Corner corners[POINTS];
    for (unsigned i = 0; i < POINTS; i++) {
        unsigned row = i / 8;
        float n = (float)i;
        corners[i] = (Corner){i % 8 + 0.5F, row + 0.5F, 0, 1, {1 + n / 61, 1.1F + n / 7, -0.3F - n / 13, -1 - n / 3}};
    }
    draw_set_corners(d, 8, 8, corners, POINTS);
    d->sim.topology = SIM_POINTS;

    SimColour first[2][POINTS];
    bool has_first = false, loose_differs = false;
    for (d->specs[0] = 0; d->specs[0] < 2; d->specs[0]++)
        while (draw_next(d)) {
            for (unsigned target = 0; target < 2 && !has_first; target++)
                memcpy(first[target], d->colours[target], sizeof first[target]);
            has_first = true;
            for (unsigned i = 0; i < 4 * POINTS; i++) {
                const float *v = corners[i / 4].value;
                CHECK(d, d->colours[0][i / 4].u[i % 4] == first[0][i / 4].u[i % 4]);
                CHECK(d, fabsf(first[0][i / 4].f[0] - (v[0] * v[1] + v[3])) < 1e-4);
                loose_differs |= d->colours[1][i / 4].u[i % 4] != first[1][i / 4].u[i % 4];
            }
        }
    cr_assert(loose_differs, "even an ordinary output keeps its bits, so this shows nothing");
}
