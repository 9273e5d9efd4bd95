/* Set layouts, push constants, private memory and subgroups, in both stages. */
#include <stdlib.h>

#include "tests/graphics/harness/probe.h"

static void in_both_stages(const char *declarations, void (*script)(Probe *p), void (*set_up)(Draw *d))
{
    for (unsigned stage = VERTEX; stage <= FRAGMENT; stage++) {
        Draw *d = draw_new(NULL, NULL);
        Bytes text = {0};
        bytes_print(&text, "#define X %s\n#define IS_HELPER %s\n%s",
                    stage == VERTEX ? "gl_VertexIndex" : "int(gl_FragCoord.x)",
                    stage == VERTEX ? "false" : "gl_HelperInvocation", declarations);
        Probe p = probe_new(d, stage, text.data, script);
        free(text.data);
        snprintf(d->label, sizeof d->label, "%s stage", stage == VERTEX ? "vertex" : "fragment");
        for (uint32_t i = 0; i < COUNT(d->push.u); i++)
            d->push.u[i] = 1 + 7 * i * i;
        if (set_up)
            set_up(d);
        probe_check(&p);
    }
}

/* Word n is first + n. */
static void bind_words(Draw *d, SimResource resource, uint32_t first)
{
    uint32_t words[256];
    for (uint32_t i = 0; i < COUNT(words); i++)
        words[i] = first + i;
    resource.data = words;
    resource.size = sizeof words;
    draw_bind(d, resource);
}

/* Layouts */

static const char layout_declarations[] = "layout(set = 1, binding = 2) uniform Plain { uvec4 v[8]; } plain[2];\n"
                                          "layout(set = 1, binding = 5) uniform Moved { uvec4 v[8]; } moved[3];\n"
                                          "layout(set = 1, binding = 9) buffer Tail { uint w[]; } tail;\n"
                                          "layout(set = 7, binding = 1) readonly buffer Far { uint w[]; } far;\n"
                                          "layout(set = 7, binding = 3) uniform usamplerBuffer texels;\n"
                                          "layout(push_constant) uniform Push { int one; };\n";

/* It has bindings that the shaders lack, and longer arrays. */
static void bind_layout(Draw *d)
{
    d->state.has_layout = true;
    bind_words(d, (SimResource){1, 0, 0, SIM_STORAGE_BUFFER_DYNAMIC, .dynamic_offset = 512}, 9000);
    for (uint32_t i = 0; i < 3; i++)
        bind_words(d, (SimResource){1, 2, i, SIM_UNIFORM_BUFFER, .size = 0}, 1000 * i);
    draw_bind(d, (SimResource){1, 3, 0, SIM_SAMPLER, .size = 0});
    for (uint32_t i = 0; i < 4; i++)
        bind_words(d, (SimResource){1, 5, i, SIM_UNIFORM_BUFFER_DYNAMIC, .dynamic_offset = 256 * i}, 10000 * i);
    bind_words(d, (SimResource){1, 9, 0, SIM_STORAGE_BUFFER_DYNAMIC, .dynamic_offset = 1000}, 500);
    bind_words(d, (SimResource){7, 1, 0, SIM_STORAGE_BUFFER_DYNAMIC, .dynamic_offset = 4}, 700);
    bind_words(d, (SimResource){7, 3, 0, SIM_UNIFORM_TEXEL_BUFFER, .format = SIM_R32UI}, 300);
}

static void read_layout(Probe *p)
{
    EXPECT_INT(p, "plain[0].v[1].y, plain[1].v[X & 7].z, plain[one].v[0].w", 5, 1002 + p->x % 8 * 4, 1003);
    EXPECT_INT(p, "moved[0].v[0].x, moved[2].v[X & 7].y, moved[one].v[one].z", 0, 20129 + p->x % 8 * 4, 10070);
    EXPECT_INT(p, "tail.w[X & 7], tail.w.length()", p->x % 8 < 6 ? 750 + p->x % 8 : 0, 6);
    EXPECT_INT(p, "far.w[3], far.w[X], texelFetch(texels, X).x", 704, 701 + p->x, 300 + p->x);
}

Test(resources, arrays_and_dynamic_buffers)
{
    in_both_stages(layout_declarations, read_layout, bind_layout);
}

Test(resources, dynamic_buffers_in_a_compute_shader)
{
    enum { TAIL = 9 };
    Draw *d = draw_new(NULL, NULL);
    bind_layout(d);
    Bytes source = {0};
    bytes_print(&source,
                "#version 450\nlayout(local_size_x = 8) in;\n%s"
                "void main() { uint x = gl_LocalInvocationIndex; tail.w[x] += moved[one].v[x].y + far.w[x]; }",
                layout_declarations);
    Bytes module = tools_compile_glsl(source.data, "vulkan1.1", false);
    const uint32_t one = 1, *tail = d->resources[TAIL].data;

    for (unsigned run = 1; run <= 4; run++) {
        CodegenStage stage = {module.data, module.size, .wave = run % 2 ? 32 : 64};
        CodegenRequest request = {"gfx1030", &stage, 1, d->state, .debug = {run > 2 ? ~0U : 0, .validate = true}};
        CodegenResult object;
        cr_assert(codegen_compile(d->codegen, &request, &object) == CODEGEN_OK, "%s", object.message);
        SimJob job = {
            object.data, object.size, {1, 1, 1}, d->resources, d->resource_count, &one, .push_size = sizeof one};
        cr_assert(sim_run(&job, &d->result), "%s", d->result.message);
        for (uint32_t i = 0; i < 256; i++)
            CHECK(d, tail[i] == 500 + i + (i < 250 ? 0 : run * (10065 + 701 + 5 * (i - 250))));
    }
    free(source.data);
    free(module.data);
}

/* The simulator builds one table from the two objects' notes, and fails if they disagree. */
Test(resources, pipelines_with_one_layout_share_its_tables)
{
    Draw *d = draw_new("layout(set = 1, binding = 5) uniform Moved { uvec4 v; } moved[2];\n"
                       "layout(location = 0) in vec4 position; layout(location = 0) out uint carried;\n"
                       "void main() { gl_Position = position; carried = moved[1].v.y; }",
                       "layout(constant_id = 0) const int PIPELINE = 0;\n"
                       "layout(set = 1, binding = 2) uniform Plain { uint w; } plain[3];\n"
                       "layout(set = 1, binding = 9) buffer Tail { uint w; } tail;\n"
                       "layout(location = 0) flat in uint carried; layout(location = 0) out uvec2 o;\n"
                       "void main() { o.x = carried; if (PIPELINE == 0) o.y = plain[2].w; else o.y = tail.w; }");
    bind_layout(d);
    for (d->specs[0] = 0; d->specs[0] < 2; d->specs[0]++)
        while (draw_next(d))
            CHECK(d, d->colours[0]->u[0] == 10065 && d->colours[0]->u[1] == (d->specs[0] ? 750 : 2000));
}

/* The image is one row, whose texels are 10, 20, 30 and 40. Its second level is 100 and 200. */
static void bind_immutable(Draw *d)
{
    enum { REPEAT, MIRROR, EDGE, BORDER, MIRROR_ONCE, GREATER = 4, OPAQUE_WHITE = 4 };
    static const CodegenSampler combined[] = {{.address_modes = {REPEAT}},
                                              {.address_modes = {MIRROR}},
                                              {.address_modes = {BORDER}, .border_color = OPAQUE_WHITE},
                                              {.address_modes = {MIRROR_ONCE}}};
    static const CodegenSampler separate[] = {{.mag_filter = 1, .address_modes = {EDGE, EDGE}},
                                              {.mipmap_mode = 1, .lod_bias = -0.75F, .max_lod = 1000},
                                              {.min_filter = 1, .min_lod = 1, .max_lod = 1},
                                              {.address_modes = {EDGE, EDGE}, .unnormalized = true},
                                              {.compare_op = GREATER}};
    float texels[] = {10, 20, 30, 40, 100, 200};
    SimResource image = {
        0, 0, 0, SIM_COMBINED_IMAGE_SAMPLER, texels, sizeof texels, SIM_R32F, .image = {SIM_2D, 4, .levels = 2}};
    for (; image.index < COUNT(combined); image.index++)
        draw_bind(d, image);
    for (uint32_t i = 0; i < COUNT(separate); i++)
        draw_bind(d, (SimResource){0, 1, i, SIM_SAMPLER, .size = 0});
    draw_bind(d, (SimResource){0, 2, 0, SIM_SAMPLED_IMAGE, texels, sizeof texels, SIM_R32F, .image = image.image});
    d->bindings[0].samplers = combined;
    d->bindings[1].samplers = separate;
    d->state.has_layout = true;
}

static void read_immutable(Probe *p)
{
    static const double wrapped[][8] = {
        {10, 20, 30, 40, 10, 20, 30, 40}, {40, 30, 20, 10, 10, 20, 30, 40}, {1, 1, 1, 1, 10, 20, 30, 40}};
    unsigned x = p->x % 8;
    EXPECT(p, "WRAPPED(0), WRAPPED(1), WRAPPED(2), WRAPPED(3)", wrapped[0][x], wrapped[1][x], wrapped[2][x],
           wrapped[1][x]);
    EXPECT(p, "WRAPPED(one), WRAPPED(one + 1), textureLod(combined[3], vec2(1.6, 0.5), 0).x", wrapped[1][x],
           wrapped[2][x], 40);
    EXPECT(p, "SEPARATE(0, 0.25, 0), SEPARATE(1, 0.1, 1), SEPARATE(2, 0.5, 0), SEPARATE(3, 2.5, 0)", 15, 32.5, 150, 30);
    EXPECT(p, "SEPARATE(one, 0.1, 1), SEPARATE(one + 1, 0.5, 0)", 32.5, 150);
    EXPECT(p, "textureLod(sampler2DShadow(image, separate[4]), vec3(0.3, 0.5, 5 * (X & 7)), 0)", 5 * x > 20);
}

Test(resources, immutable_samplers)
{
    in_both_stages("layout(binding = 0) uniform sampler2D combined[4];\n"
                   "layout(binding = 1) uniform sampler separate[5];\n"
                   "layout(binding = 2) uniform texture2D image;\n"
                   "layout(push_constant) uniform Push { int one; };\n"
                   "#define WRAPPED(i) textureLod(combined[i], vec2(((X & 7) - 3.5) / 4, 0.5), 0).x\n"
                   "#define SEPARATE(i, u, level) textureLod(sampler2D(image, separate[i]), vec2(u, 0.5), level).x",
                   read_immutable, bind_immutable);
}

/* Push constants and private memory */

/* Each group of eight expressions is a shader of its own: few words, then all of them, then any of them. */
static void read_push(Probe *p)
{
    const uint32_t *w = p->d->push.u;
    for (unsigned i = 0; i < SIM_MAX_TARGETS; i++)
        EXPECT_INT(p, "w[0], w[17] + X, w[63]", w[0], w[17] + p->x, w[63]);

    uint32_t all = p->x;
    for (unsigned i = 0; i < 64; i++)
        all = all * 3 + w[i];
    for (unsigned i = 0; i < SIM_MAX_TARGETS; i++)
        EXPECT_INT(p, "all_words()", all);

    EXPECT_INT(p, "w[X & 63], w[w[1]], w[63 - (X & 3)], w[5]", w[p->x % 64], w[w[1]], w[63 - p->x % 4], w[5]);
}

Test(resources, push_constants_in_registers_spilled_and_indexed)
{
    in_both_stages("layout(push_constant) uniform Push { uint w[64]; };\n"
                   "#define TWO(i) sum = (sum * 3 + w[i]) * 3 + w[i + 1];\n"
                   "#define EIGHT(i) TWO(i) TWO(i + 2) TWO(i + 4) TWO(i + 6)\n"
                   "uint all_words() { uint sum = X; EIGHT(0) EIGHT(8) EIGHT(16) EIGHT(24)\n"
                   "                   EIGHT(32) EIGHT(40) EIGHT(48) EIGHT(56) return sum; }",
                   read_push, NULL);
}

/* Both stages of one pipeline have scratch and a table, so each must find its own. */
Test(resources, scratch_and_constant_tables_in_both_stages)
{
#define PRIVATE_MEMORY(...)                                                                                   \
    "const int table[20] = int[](" #__VA_ARGS__ ");\n"                                                        \
    "layout(push_constant) uniform Push { int count; };\n"                                                    \
    "int look_up(int x) { int list[60]; for (int i = 0; i < count; i++) list[i] = table[(i + x) % 20] * i;\n" \
    "                     return list[x * 7 % 60] + table[count / 10]; }\n"
#define PRIMES 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71
#define DIGITS 314, 159, 265, 358, 979, 323, 846, 264, 338, 327, 950, 288, 419, 716, 939, 937, 510, 582, 97, 494
#define WITH_TABLE(list) PRIVATE_MEMORY(list)
    static const int32_t tables[STAGE_COUNT][20] = {{PRIMES}, {DIGITS}};
    Draw *d = draw_new(
        WITH_TABLE(PRIMES) "layout(location = 0) out int carried;\n"
                           "void main() { int i = gl_VertexIndex; carried = look_up(i); gl_PointSize = 1;\n"
                           "    gl_Position = vec4((vec2(i % 16, i / 16) + 0.5) / 8 - 1, 0, 1); }",
        WITH_TABLE(
            DIGITS) "layout(location = 0) flat in int carried; layout(location = 0) out ivec2 o;\n"
                    "void main() { o = ivec2(carried, look_up(int(gl_FragCoord.x) + 16 * int(gl_FragCoord.y))); }");
    d->push.u[0] = 60;
    d->sim.topology = SIM_POINTS;
    d->sim.width = d->sim.height = 16;
    d->sim.vertex_count = 160;
    while (draw_next(d))
        for (int32_t x = 0; x < 160; x++)
            for (unsigned stage = VERTEX; stage <= FRAGMENT; stage++) {
                int32_t i = x * 7 % 60;
                CHECK(d, d->colours[0][x].i[stage] == tables[stage][(i + x) % 20] * i + tables[stage][6]);
            }
}

/* Subgroups and stores */

/* Which invocations share a wave is open, and so is whether helpers count. So results are compared with the ballot. */
static void use_subgroups(Probe *p)
{
    if (p->stage == FRAGMENT && p->source)
        triangle_set_slanted(p->d);
    EXPECT_INT(p, "gl_SubgroupSize, gl_SubgroupInvocationID < gl_SubgroupSize", p->d->waves[p->stage], 1);
    EXPECT_INT(
        p, "walk(gl_SubgroupLeMask) - subgroupInclusiveAdd(OWN), walk(gl_SubgroupLtMask) - subgroupExclusiveAdd(OWN)",
        0, 0);
    EXPECT_INT(p, "walk(uvec4(~0)) - subgroupAdd(OWN), walk(gl_SubgroupEqMask)", 0, p->x + 1);
    EXPECT_INT(p, "(X & 1) != 0 ? walk(uvec4(~0)) - subgroupAdd(OWN) : 7", p->x % 2 ? 0 : 7);
    EXPECT_INT(p, "subgroupAny(X == subgroupMax(X)), subgroupAll(X >= subgroupMin(X)), subgroupAllEqual(subgroupOr(X))",
               1, 1, 1);
    EXPECT_INT(p, "subgroupAdd(int(subgroupElect())), subgroupShuffle(X, gl_SubgroupInvocationID)", 1, p->x);
    EXPECT_INT(p, "subgroupBroadcastFirst(X) - subgroupShuffle(X, subgroupBallotFindLSB(subgroupBallot(true)))", 0);
}

Test(resources, subgroup_operations)
{
    in_both_stages("#define OWN (X + 1)\n"
                   "int walk(uvec4 mask) {\n"
                   "    uvec4 lanes = subgroupBallot(true); int sum = 0;\n"
                   "    for (uint i = 0; i < gl_SubgroupSize; i++) {\n"
                   "        int other = subgroupShuffle(OWN, i);\n"
                   "        if (subgroupBallotBitExtract(lanes & mask, i)) sum += other;\n"
                   "    }\n"
                   "    return sum;\n"
                   "}",
                   use_subgroups, NULL);
}

/* The stores stay, though the fragment shader reads nothing. Lanes past the last vertex must not make any. */
Test(resources, vertex_stores_and_atomics)
{
    enum { VERTICES = 135, INSTANCES = 2 };
    Draw *d = draw_new("layout(binding = 0) buffer Log { uint total, words[]; };\n"
                       "layout(location = 0) out uint unread;\n"
                       "void main() { words[gl_VertexIndex * 2 + gl_InstanceIndex] = gl_VertexIndex + 1;\n"
                       "              unread = atomicAdd(total, gl_VertexIndex); }",
                       "void main() {}");
    const uint32_t *log = draw_bind(d, (SimResource){0, 0, 0, SIM_STORAGE_BUFFER, .size = 4096});
    d->sim.vertex_count = VERTICES;
    d->sim.instance_count = INSTANCES;
    while (draw_next(d)) {
        CHECK(d, log[0] == INSTANCES * VERTICES * (VERTICES - 1) / 2);
        for (uint32_t i = 0; i < 1023; i++)
            CHECK(d, log[1 + i] == (i < INSTANCES * VERTICES ? i / 2 + 1 : 0));
    }
}
