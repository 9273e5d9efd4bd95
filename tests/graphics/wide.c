/* Wide types between stages, and textures that differ within a quad. */
#include "tests/graphics/harness/probe.h"

#define WIDE                                                         \
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n" \
    "#extension GL_EXT_shader_16bit_storage : require\n"             \
    "#extension GL_EXT_shader_atomic_float : require\n"              \
    "#extension GL_EXT_nonuniform_qualifier : require\n"

typedef struct {
    double reals[4];
    int64_t longs[3];
    uint16_t halves[2];
    int16_t shorts[2];
} Vertex;

static Vertex vertex_at(unsigned i)
{
    int n = (int)i;
    return (Vertex){
        {n + 0.25, -n, 1 + n * 0x1p-40, 3 * n}, {n * 0x100000003ll, -n, n + 7}, {0x3c00 + i, 0xc000}, {-100 * n, n}};
}

static void read_attributes(Probe *p)
{
    double n = p->x;
    EXPECT(p, "four.xy, (four.z - 1) * double(1l << 40), four.w", n + 0.25, -n, n, 3 * n);
    EXPECT(p, "one, three.xz", 3 * n, -n, 3 * n);
    EXPECT_INT(p, "unpack32(longs.x), unpack32(longs.y)", 3 * n, n, -n, n ? -1 : 0);
    EXPECT_INT(p, "unpack32(longs.z), shorts", n + 7, 0, -100 * n, n);
    EXPECT(p, "halves", 1 + n / 1024, -2, 0, 1);
    EXPECT(p, "columns[gl_VertexIndex & 1]", p->x & 1 ? 1 : n + 0.25, p->x & 1 ? 3 * n : -n);
}

/* The compiler gets the format itself. The vertex table describes 64-bit numbers as dwords, four to a location. */
static void add_as_dwords(Draw *d, SimAttribute attribute)
{
    static const char *const formats[] = {"r32g32_uint", "r32g32b32a32_uint"};
    draw_add_attribute(d, attribute);
    size_t numbers = strcspn(attribute.format, "_") / strlen("r64");
    if (!strstr(attribute.format, "r64"))
        return;
    d->attributes[d->sim.attribute_count - 1].format = formats[numbers > 1];
    if (numbers > 2)
        d->attributes[d->sim.attribute_count++] =
            (SimAttribute){attribute.location + 1, attribute.binding, attribute.offset + 16, formats[numbers > 3]};
}

Test(wide, attributes)
{
    static const SimAttribute attributes[] = {
        {0, 0, offsetof(Vertex, reals), "r64g64b64a64_sfloat"}, {2, 0, offsetof(Vertex, reals[3]), "r64_sfloat"},
        {3, 0, offsetof(Vertex, reals[1]), "r64g64b64_sfloat"}, {5, 0, offsetof(Vertex, longs), "r64g64b64_sint"},
        {7, 0, offsetof(Vertex, halves), "r16g16_sfloat"},      {8, 0, offsetof(Vertex, shorts), "r16g16_sint"},
        {9, 0, offsetof(Vertex, reals), "r64g64_sfloat"},       {10, 0, offsetof(Vertex, reals[2]), "r64g64_sfloat"},
    };
    static Vertex vertices[70];
    for (unsigned i = 0; i < COUNT(vertices); i++)
        vertices[i] = vertex_at(i);
    Draw *d = draw_new(NULL, NULL);
    Probe p = probe_new(d, VERTEX,
                        WIDE "layout(location = 0) in dvec4 four; layout(location = 2) in double one;"
                             "layout(location = 3) in dvec3 three; layout(location = 5) in i64vec3 longs;"
                             "layout(location = 7) in f16vec4 halves; layout(location = 8) in i16vec2 shorts;"
                             "layout(location = 9) in dmat2 columns;",
                        read_attributes);
    draw_add_buffer(d, (SimVertexBuffer){0, vertices, sizeof vertices, .stride = sizeof(Vertex)});
    for (size_t i = 0; i < COUNT(attributes); i++)
        add_as_dwords(d, attributes[i]);
    probe_check(&p);
    d->state.dynamic = CODEGEN_DYNAMIC_VERTEX_INPUT;
    probe_check(&p);
}

#define VARYINGS(way)                                                                                         \
    WIDE "layout(location = 0) " way " f16vec3 halves; layout(location = 0, component = 3) " way              \
         " float16_t fixed_half;"                                                                             \
         "layout(location = 1) flat " way " dvec3 reals; layout(location = 2, component = 2) flat " way       \
         " double last;"                                                                                      \
         "layout(location = 3) flat " way " i64vec4 longs; layout(location = 5) flat " way " i16vec2 shorts;" \
         "layout(location = 6) flat " way " u16vec2 words[2];"

/* The triangle's value is the pixel's place, and -4 at the provoking vertex. */
static void read_varyings(Probe *p)
{
    EXPECT(p, "halves, fixed_half", p->centre.x, p->centre.y, 1, 2.5);
    EXPECT(p, "reals.xy, (reals.z - 1) * double(1l << 40), last", -4, 0.5, 2, -8);
    EXPECT_INT(p, "unpack32(longs.x), unpack32(longs.w)", -4, -1, 0, 2);
    EXPECT_INT(p, "shorts, words[int(gl_FragCoord.x) & 1]", -4, -400, p->x & 1 ? 7 : 0xfffc, p->x & 1 ? 7 : 2);
    EXPECT(p, "dFdx(vec2(halves))", 1, 0);
}

Test(wide, varyings)
{
    Draw *d =
        draw_new(VARYINGS("out") "layout(location = 0) in vec4 position; layout(location = 1) in vec4 value;"
                                 "void main() { gl_Position = position; halves = f16vec3(value); fixed_half = 2.5hf;"
                                 "reals = dvec3(value.x, 0.5, 1 + value.w / double(1l << 40)); last = 2 * value.y;"
                                 "longs = i64vec4(value) << i64vec4(0, 0, 0, 32);"
                                 "shorts = i16vec2(value) * i16vec2(1, 100);"
                                 "words = u16vec2[](u16vec2(ivec2(value.xw)), u16vec2(7)); }",
                 NULL);
    probe_once(d, FRAGMENT, VARYINGS("in"), read_varyings);
}

Test(wide, colour_outputs)
{
    static const char *const formats[][3] = {{"r16g16b16a16_sfloat", "r16g16_sint", "r16g16_uint"},
                                             {"r32g32b32a32_sfloat", "r32g32_sint", "r32g32_uint"}};
    Draw *d = draw_new(NULL, WIDE "layout(location = 0) out f16vec4 halves; layout(location = 1) out i16vec2 shorts;"
                                  "layout(location = 2) out u16vec2 words;"
                                  "void main() { ivec2 at = ivec2(gl_FragCoord); f16vec2 p = f16vec2(gl_FragCoord);"
                                  "halves = f16vec4(p * p.yx, -p.x, 0.25); shorts = i16vec2(at * 20000);"
                                  "words = u16vec2(-at); }");
    for (size_t variant = 0; variant <= COUNT(formats); variant++) {
        d->state.has_targets = variant < COUNT(formats);
        d->state.target_count = d->state.has_targets ? COUNT(formats[0]) : 0;
        for (size_t i = 0; i < d->state.target_count; i++)
            d->target_states[i] = (CodegenTarget){codegen_format_named(formats[variant][i]), .write_mask = 15};
        while (draw_next(d))
            for (unsigned pixel = 0; pixel < 64; pixel++) {
                unsigned x = pixel % 8, y = pixel / 8;
                const float *halves = draw_colour(d, 0, x, y)->f;
                CHECK(d, halves[1] == (x + 0.5) * (y + 0.5) && halves[2] == -(x + 0.5) && halves[3] == 0.25);
                CHECK(d, draw_colour(d, 1, x, y)->i[1] == (int16_t)(y * 20000));
                CHECK(d, draw_colour(d, 2, x, y)->u[0] == (uint16_t)-x);
            }
    }
}

enum { TEXTURES = 3, SIDE = 32, LEVELS = 4 };

/* A texel holds its level, plus 10 times its texture's number. Each pixel is four texels wide. */
static void sample_by_lane(Probe *p)
{
    unsigned choice = (p->x + 2 * p->y) % TEXTURES;
    EXPECT(p, "texture(CHOSEN, PLACE).x, texture(CHOSEN, PLACE, -1.0).x", 10 * choice + 2, 10 * choice + 1);
    EXPECT(p, "textureQueryLod(CHOSEN, PLACE / 2).y", 1);
    EXPECT(p, "texture(CHOSEN, PLACE * texture(CHOSEN, PLACE).a * 2).x", 10 * choice + 3);
    EXPECT(p, "dFdxFine(textureLod(CHOSEN, PLACE, 0).x)",
           10.0 * (((p->x | 1) + 2 * p->y) % TEXTURES) - 10.0 * (((p->x & ~1U) + 2 * p->y) % TEXTURES));
    EXPECT(p, "subpassLoad(attachments[nonuniformEXT(CHOICE)]).x", 10 * choice);
    EXPECT(p, "atomicAdd(sums[int(gl_FragCoord.y) * 8 + int(gl_FragCoord.x)], 1.5) + dFdx(gl_FragCoord.x)", 1);
}

Test(wide, the_lanes_of_a_quad_may_use_different_textures)
{
    static float texels[2 * SIDE * SIDE];
    const Corner corners[] = {{0.2F, 0.1F, 0, 1, {0}}, {1.3F, 7.9F, 0, 1, {0}}, {7.8F, 2.2F, 0, 1, {0}}};
    Draw *d = draw_new(NULL, NULL);
    draw_set_corners(d, 8, 8, corners, COUNT(corners));
    for (uint32_t binding = 0; binding < 2; binding++)
        for (uint32_t i = 0; i < TEXTURES; i++) {
            uint32_t levels = binding ? 1 : LEVELS;
            size_t count = 0;
            for (uint32_t level = 0; level < levels; level++)
                for (uint32_t k = 0; k < (uint32_t)SIDE * SIDE >> 2 * level; k++)
                    texels[count++] = (float)(10 * i + level);
            draw_bind(d, (SimResource){0, binding, i, binding ? SIM_INPUT_ATTACHMENT : SIM_COMBINED_IMAGE_SAMPLER,
                                       texels, 4 * count, SIM_R32F, .image = {SIM_2D, SIDE, SIDE, .levels = levels}});
        }
    draw_bind(d, (SimResource){0, 2, .size = 64 * sizeof(float)});
    probe_once(d, FRAGMENT,
               WIDE "layout(binding = 0) uniform sampler2D textures[];\n"
                    "layout(binding = 1, input_attachment_index = 0) uniform subpassInput attachments[3];\n"
                    "layout(binding = 2) buffer Sums { float sums[]; };\n"
                    "#define CHOICE (int(gl_FragCoord.x) + 2 * int(gl_FragCoord.y)) % 3\n"
                    "#define CHOSEN textures[nonuniformEXT(CHOICE)]\n#define PLACE (gl_FragCoord.xy / 8)",
               sample_by_lane);
}
