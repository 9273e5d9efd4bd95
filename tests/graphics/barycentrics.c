/* The weights of a primitive's vertices, and inputs that are read per vertex. */
#include "tests/graphics/harness/probe.h"

static const char inputs[] = "layout(location = 0) pervertexEXT in vec4 corner[];\n"
                             "layout(location = 1) pervertexEXT in Block { vec4 first; vec2 second; } block[3];\n"
                             "layout(location = 3) in vec4 smoothed;\n"
                             "#define MIX(w) (w.x * corner[0] + w.y * corner[1] + w.z * corner[2])\n";

static void weigh_corners(Probe *p)
{
    const Corner *corners = p->d->corners;
    Interpolated centre = triangle_at(p->d, p->centre);
    Interpolated moved = triangle_at(p->d, (Point){p->centre.x + 0.25, p->centre.y - 0.5});
    EXPECT(p, "MIX(gl_BaryCoordEXT)", XYZW(centre.smooth));
    EXPECT(p, "MIX(gl_BaryCoordNoPerspEXT)", XYZW(centre.linear));
    EXPECT(p, "MIX(interpolateAtOffset(gl_BaryCoordEXT, vec2(0.25, -0.5)))", XYZW(moved.smooth));
    EXPECT(p, "corner[int(gl_FragCoord.x) % 3]", XYZW(corners[p->x % 3].value));
    EXPECT(p, "block[2].second, block[1].first.xy", XY(corners[2].value), XY(corners[1].value));
    EXPECT(p, "smoothed", XYZW(centre.smooth));
}

/* The simulator starts each of three triangles at another vertex, and the last one stays. */
Test(barycentrics, of_a_triangle_whichever_vertex_the_hardware_starts_at)
{
    Probe p = probe_new(draw_new(NULL, NULL), FRAGMENT, inputs, weigh_corners);
    triangle_set_slanted(p.d);
    for (uint32_t copies = 1; copies <= 3; copies++) {
        p.d->sim.instance_count = copies;
        p.d->state.topology = copies == 2 ? CODEGEN_ANY_TOPOLOGY : CODEGEN_TRIANGLES;
        probe_check(&p);
    }
}

Test(barycentrics, of_lines_and_points)
{
    const Corner corners[] = {{0, 2.5F, 0, 1, {1}}, {8, 2.5F, 0, 1, {9}}}, point = {3.5F, 2.5F, 0, 1, {5}};
    Draw *d = draw_new("layout(location = 0) in vec4 position; layout(location = 1) in vec4 value;\n"
                       "layout(location = 0) out float v;\n"
                       "void main() { gl_Position = position; gl_PointSize = 1; v = value.x; }",
                       "layout(location = 0) pervertexEXT in float v[]; layout(location = 0) out vec4 o;\n"
                       "void main() { o = vec4(gl_BaryCoordEXT, gl_BaryCoordEXT.y > 0 ? v[1] - v[0] : v[0]); }");
    for (unsigned way = 0; way < 4; way++) {
        bool is_line = way % 2;
        draw_set_corners(d, 8, 8, is_line ? corners : &point, 1 + is_line);
        d->sim.topology = is_line ? SIM_LINES : SIM_POINTS;
        d->state.topology = way >= 2 ? CODEGEN_ANY_TOPOLOGY : is_line ? CODEGEN_LINES : CODEGEN_POINTS;
        float far = is_line ? 3.5F / 8 : 0;
        while (draw_next(d)) {
            const float *got = draw_colour(d, 0, 3, 2)->f;
            CHECK(d, got[0] == 1 - far && got[1] == far && got[2] == 0 && got[3] == (is_line ? 8 : 5));
        }
    }
}
