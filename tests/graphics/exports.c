/* What a fragment shader gives: colours, depth, stencil and coverage. */
#include "tests/graphics/harness/probe.h"

enum { PIXELS = 64, RED = 1, GREEN = 2, BLUE = 4, ALPHA = 8, RGBA = 15 };
enum { ONE = 1, SOURCE_ALPHA = 6, SECOND_COLOUR = 15, SECOND_ALPHA = 17 }; /* VkBlendFactor */

/* Colours */

static const float floats[] = {0, 1, -1, 0.5F, 0.3337F, -0.7071F, 2.5F, -300.25F, 1e-3F, 0.9999F, 60000};
static const uint32_t integers[] = {0,   1,     3,     4,     127,   128,     255,     256,        511,
                                    512, 1023,  1024,  32767, 32768, 65535,   65536,   -1U,        -2U,
                                    -3U, -128U, -129U, -512U, -513U, -32768U, -32769U, 0x7fffffff, 0x80000000};

static uint32_t integer_at(unsigned pixel, unsigned target, unsigned channel)
{
    return integers[(pixel + 3 * target + 7 * channel) % COUNT(integers)];
}

static float float_at(unsigned pixel, unsigned target, unsigned channel)
{
    return floats[(pixel + 3 * target + 7 * channel) % COUNT(floats)];
}

static void bind_values(Draw *d, bool are_floats)
{
    static SimColour values[PIXELS][SIM_MAX_TARGETS];
    for (unsigned i = 0; i < PIXELS * SIM_MAX_TARGETS * 4; i++) {
        unsigned pixel = i / 4 / SIM_MAX_TARGETS, target = i / 4 % SIM_MAX_TARGETS, channel = i % 4;
        if (are_floats)
            values[pixel][target].f[channel] = float_at(pixel, target, channel);
        else
            values[pixel][target].u[channel] = integer_at(pixel, target, channel);
    }
    draw_bind(d, (SimResource){0, 0, 0, SIM_STORAGE_BUFFER, values, .size = sizeof values});
}

#define VALUES(type)                                                          \
    "layout(binding = 0) readonly buffer Values { " type " values[][8]; };\n" \
    "#define OWN values[int(gl_FragCoord.x) + 8 * int(gl_FragCoord.y)]\n"

/* Specialization constant 0 has a bit for each target that it leaves out. */
#define COPY_TO_TARGETS(type)                                       \
    VALUES(type)                                                    \
    "layout(constant_id = 0) const int SKIPPED = 0;\n"              \
    "layout(location = 0) out " type " o[8];\n"                     \
    "#define COPY(i) if ((SKIPPED >> i & 1) == 0) o[i] = OWN[i];\n" \
    "void main() { COPY(0) COPY(1) COPY(2) COPY(3) COPY(4) COPY(5) COPY(6) COPY(7) }"

typedef struct {
    const char *name;
    unsigned channels, bits, alpha_bits;
} Format;

static void set_target(Draw *d, unsigned target, const Format *format, unsigned write_mask)
{
    d->state.has_targets = true;
    d->state.target_count = SIM_MAX_TARGETS;
    d->target_states[target] =
        (CodegenTarget){format ? codegen_format_named(format->name) : 0, .write_mask = write_mask};
    cr_assert(!format || d->target_states[target].format, "%s", format ? format->name : "");
}

/* What the target would store must be within one step of the format; a float of 32 bits must be exact. */
static bool is_stored_right(const Format *format, const SimColour *got, unsigned pixel, unsigned target,
                            unsigned channel)
{
    double range = ldexp(1, (int)(channel == 3 ? format->alpha_bits : format->bits));
    uint32_t integer = integer_at(pixel, target, channel);
    if (strstr(format->name, "uint"))
        return got->u[channel] == fmin(integer, range - 1);
    if (strstr(format->name, "sint"))
        return got->i[channel] == fmax(fmin((int32_t)integer, range / 2 - 1), -range / 2);

    double want = float_at(pixel, target, channel), value = got->f[channel];
    if (strstr(format->name, "float"))
        return fabs(value - want) <= (format->bits == 32 ? 0 : fabs(want) / 1024);
    double least = strstr(format->name, "snorm") ? -1 : 0;
    return fabs(fmax(fmin(value, 1), least) - fmax(fmin(want, 1), least)) <= (1 - least) / range;
}

/* The channels in `needed` must be right, and those outside `allowed` untouched. */
static void check_target(const Draw *d, unsigned target, const Format *format, unsigned needed, unsigned allowed)
{
    for (unsigned pixel = 0; pixel < PIXELS; pixel++)
        for (unsigned channel = 0; channel < 4; channel++) {
            const SimColour *got = &d->colours[target][pixel];
            bool is_written = got->u[channel] != DRAW_UNWRITTEN;
            CHECK_THAT(d,
                       needed >> channel & 1 ? is_written && is_stored_right(format, got, pixel, target, channel)
                                             : !is_written || allowed >> channel & 1,
                       "target %u (%s), pixel %u, channel %u is 0x%x", target, format->name, pixel, channel,
                       got->u[channel]);
        }
}

/* Each format meets every write mask, and empty masks make gaps. */
static void check_formats(const char *shader, bool are_floats, const Format *formats, size_t count)
{
    Draw *d = draw_new(NULL, shader);
    bind_values(d, are_floats);
    for (size_t first = 0; first < count * 16; first += SIM_MAX_TARGETS) {
        const Format *chosen[SIM_MAX_TARGETS];
        for (unsigned target = 0; target < SIM_MAX_TARGETS; target++) {
            size_t format = (first + target) % count, turn = (first + target) / count;
            set_target(d, target, chosen[target] = &formats[format], (turn + 5 * format) % 16);
        }
        while (draw_next(d))
            for (unsigned target = 0; target < SIM_MAX_TARGETS; target++) {
                unsigned mask = d->target_states[target].write_mask;
                check_target(d, target, chosen[target], mask & chosen[target]->channels, mask);
            }
    }
}

Test(exports, float_and_normalised_formats_with_every_write_mask)
{
    static const Format formats[] = {
        {"r8_unorm", RED, 8, 0},
        {"r8g8_snorm", 3, 8, 0},
        {"b8g8r8a8_srgb", RGBA, 8, 8},
        {"a8b8g8r8_snorm_pack32", RGBA, 8, 8},
        {"r5g6b5_unorm_pack16", 7, 6, 0},
        {"a1r5g5b5_unorm_pack16", RGBA, 5, 1},
        {"b4g4r4a4_unorm_pack16", RGBA, 4, 4},
        {"a2r10g10b10_unorm_pack32", RGBA, 10, 2},
        {"b10g11r11_ufloat_pack32", 7, 11, 0},
        {"e5b9g9r9_ufloat_pack32", 7, 9, 0},
        {"r16_sfloat", RED, 16, 0},
        {"r16g16b16a16_sfloat", RGBA, 16, 16},
        {"r16g16_unorm", 3, 16, 0},
        {"r16g16b16a16_unorm", RGBA, 16, 16},
        {"r16_snorm", RED, 16, 0},
        {"r16g16b16a16_snorm", RGBA, 16, 16},
        {"r32_sfloat", RED, 32, 0},
        {"r32g32_sfloat", 3, 32, 0},
        {"r32g32b32a32_sfloat", RGBA, 32, 32},
    };
    check_formats(COPY_TO_TARGETS("vec4"), true, formats, COUNT(formats));
}

Test(exports, unsigned_formats_are_clamped)
{
    static const Format formats[] = {
        {"r8_uint", RED, 8, 0},
        {"b8g8r8a8_uint", RGBA, 8, 8},
        {"a2b10g10r10_uint_pack32", RGBA, 10, 2},
        {"r16g16b16a16_uint", RGBA, 16, 16},
        {"r32g32_uint", 3, 32, 0},
        {"r32g32b32a32_uint", RGBA, 32, 32},
    };
    check_formats(COPY_TO_TARGETS("uvec4"), false, formats, COUNT(formats));
}

Test(exports, signed_formats_are_clamped)
{
    static const Format formats[] = {
        {"r8g8_sint", 3, 8, 0},
        {"r8g8b8a8_sint", RGBA, 8, 8},
        {"a2r10g10b10_sint_pack32", RGBA, 10, 2},
        {"r16g16b16a16_sint", RGBA, 16, 16},
        {"r32_sint", RED, 32, 0},
        {"r32g32b32a32_sint", RGBA, 32, 32},
    };
    check_formats(COPY_TO_TARGETS("ivec4"), false, formats, COUNT(formats));
}

static const Format red_32 = {"r32_sfloat", RED, 32, 32}, rgba_32 = {"r32g32b32a32_sfloat", RGBA, 32, 32},
                    rgba_8 = {"r8g8b8a8_unorm", RGBA, 8, 8}, red_16 = {"r16_unorm", RED, 16, 16};

Test(exports, gaps_blending_and_dynamic_state)
{
    const Format *formats[SIM_MAX_TARGETS] = {&red_32, &rgba_8, &red_16, &rgba_32, &rgba_8, &red_32, &red_16, &rgba_32};
    static const struct {
        uint8_t skipped, unused;
        uint32_t dynamic;
        bool blends;
    } cases[] = {{0x01, 0x00, 0, false},
                 {0x7f, 0x00, 0, false},
                 {0x12, 0x45, 0, false},
                 {0xff, 0x00, 0, false},
                 {0x00, 0xff, 0, false},
                 {0x00, 0x10, 0, true},
                 {0x80, 0x00, CODEGEN_DYNAMIC_BLEND, false},
                 {0x00, 0x02, CODEGEN_DYNAMIC_WRITE_MASK, false}};
    Draw *d = draw_new(NULL, COPY_TO_TARGETS("vec4"));
    bind_values(d, true);
    while (draw_next(d))
        for (unsigned target = 0; target < SIM_MAX_TARGETS; target++)
            check_target(d, target, &rgba_32, RGBA, RGBA);

    for (size_t i = 0; i < COUNT(cases); i++) {
        snprintf(d->label, sizeof d->label, "case %zu", i);
        d->specs[0] = cases[i].skipped;
        d->state.dynamic = cases[i].dynamic;
        for (unsigned target = 0; target < SIM_MAX_TARGETS; target++) {
            set_target(d, target, cases[i].unused >> target & 1 ? NULL : formats[target],
                       cases[i].dynamic == CODEGEN_DYNAMIC_WRITE_MASK ? 0 : RGBA);
            d->target_states[target].blends = cases[i].blends;
            d->target_states[target].src_color = SOURCE_ALPHA;
        }
        unsigned blended = cases[i].blends || cases[i].dynamic == CODEGEN_DYNAMIC_BLEND ? ALPHA : 0;
        while (draw_next(d))
            for (unsigned target = 0; target < SIM_MAX_TARGETS; target++) {
                bool is_gap = (cases[i].skipped | cases[i].unused) >> target & 1;
                check_target(d, target, formats[target], is_gap ? 0 : formats[target]->channels | blended,
                             is_gap ? 0 : RGBA);
            }
    }
}

Test(exports, dual_source_blending)
{
    const Format *formats[] = {&rgba_8, &rgba_32, &red_32, &red_16};
    Draw *d = draw_new(NULL, VALUES("vec4") "layout(location = 0, index = 0) out vec4 first;\n"
                                            "layout(location = 0, index = 1) out vec4 second;\n"
                                            "void main() { first = OWN[0]; second = OWN[1]; }");
    bind_values(d, true);
    while (draw_next(d))
        for (unsigned source = 0; source < 2; source++)
            check_target(d, source, &rgba_32, RGBA, RGBA);

    enum { BY_COLOUR, BY_ALPHA, DYNAMIC, NOT_AT_ALL, WAYS };
    for (size_t i = 0; i < WAYS * COUNT(formats); i++) {
        const Format *format = formats[i / WAYS];
        size_t way = i % WAYS;
        snprintf(d->label, sizeof d->label, "way %zu", way);
        set_target(d, 0, format, RGBA);
        d->target_states[0].blends = way != DYNAMIC;
        d->target_states[0].dst_color = way == BY_COLOUR ? SECOND_COLOUR : way == BY_ALPHA ? SECOND_ALPHA : ONE;
        d->state.dynamic = way == DYNAMIC ? CODEGEN_DYNAMIC_BLEND : 0;
        while (draw_next(d)) {
            check_target(d, 0, format, format->channels, RGBA);
            if (way == NOT_AT_ALL)
                check_target(d, 1, format, 0, 0);
            else
                check_target(d, 1, format, format->channels | (way == BY_COLOUR ? 0 : ALPHA), RGBA);
        }
    }
}

/* Coverage, depth and stencil */

/* Target 0 need not store its alpha, or exist at all. */
Test(exports, alpha_to_coverage)
{
    const Format *formats[] = {&rgba_8, &red_32, &red_16, NULL};
    Draw *d = draw_new(NULL, "layout(location = 0) out vec4 first; layout(location = 1) out float second;\n"
                             "void main() { first = vec4(1, 1, 1, int(gl_FragCoord.x) % 5 / 4.0); second = 2; }");
    draw_set_samples(d, 4);
    d->sim.alpha_to_coverage = true;
    set_target(d, 1, &red_32, RGBA);
    for (size_t i = 0; i < 4 * COUNT(formats); i++) {
        snprintf(d->label, sizeof d->label, "case %zu", i);
        set_target(d, 0, formats[i / 4], i & 2 ? RGBA : 0);
        d->state.alpha_to_coverage = i & 1;
        d->state.dynamic = i & 1 ? 0 : CODEGEN_DYNAMIC_ALPHA_TO_COVERAGE;
        while (draw_next(d))
            for (unsigned sample = 0; sample < 4 * PIXELS; sample++)
                CHECK(d, (d->colours[1][sample].f[0] == 2) == (sample % 4 < sample / 4 % 8 % 5));
    }
}

enum { DEPTH = 1, STENCIL = 2, MASK = 4, COLOUR = 8, DISCARDS = 16, STORES = 32, PARTS = 64 };

#define TESTED_SHADER(layout)                                                \
    layout "layout(constant_id = 0) const int PARTS = 0;\n"                  \
           "layout(binding = 0) buffer Log { uint ran[]; };\n"               \
           "layout(location = 2) out float o;\n"                             \
           "void main() {\n"                                                 \
           "    int x = int(gl_FragCoord.x), y = int(gl_FragCoord.y);\n"     \
           "    if ((PARTS & 32) != 0) ran[x + 8 * y] = 1;\n"                \
           "    if ((PARTS & 16) != 0 && (y == 3 || y > 5)) discard;\n"      \
           "    if ((PARTS & 1) != 0) DEPTH = x / 8.0;\n"                    \
           "    if ((PARTS & 2) != 0) gl_FragStencilRefARB = 100 + x + y;\n" \
           "    if ((PARTS & 4) != 0) gl_SampleMask[0] = y + 1;\n"           \
           "    if ((PARTS & 8) != 0) o = x;\n"                              \
           "}"

/* The triangle lies at depth 0.5. */
static void check_tested_sample(const Draw *d, bool is_early, unsigned pixel, unsigned sample)
{
    unsigned parts = d->specs[0], x = pixel % 8, y = pixel / 8, at = 2 * pixel + sample;
    float depth = parts & DEPTH && !is_early ? (float)x / 8 : 0.5F;
    bool passes = depth < d->clear_depth;
    bool survives = !(parts & DISCARDS && (y == 3 || y > 5)) && (!(parts & MASK) || (y + 1) >> sample & 1);
    bool is_kept = passes && (is_early || survives);

    CHECK(d, d->depth[at] == (is_kept ? depth : d->clear_depth));
    CHECK(d, d->stencil[at] == (!is_kept ? 0 : parts & STENCIL && !is_early ? 100 + x + y : 9));
    CHECK(d, parts & COLOUR && passes && survives ? d->colours[2][at].f[0] == x
                                                  : d->colours[2][at].u[0] == DRAW_UNWRITTEN);
    CHECK(d, ((const uint32_t *)d->resources[0].data)[pixel] == (parts & STORES && (passes || !is_early)));
}

static void check_tests(const char *shader, bool is_early, unsigned always)
{
    Draw *d = draw_new(NULL, shader);
    draw_bind(d, (SimResource){0, 0, 0, SIM_STORAGE_BUFFER, .size = PIXELS * sizeof(uint32_t)});
    draw_set_samples(d, 2);
    d->sim.depth_test = SIM_LESS;
    d->sim.stencil_reference = 9;
    for (unsigned variant = 0; variant < 2 * PARTS; variant++) {
        d->specs[0] = variant / 2;
        d->clear_depth = variant % 2 ? 0.7F : 0.3F;
        snprintf(d->label, sizeof d->label, "parts 0x%x against %g", d->specs[0], d->clear_depth);
        while ((d->specs[0] & always) == always && draw_next(d))
            for (unsigned sample = 0; sample < 2 * PIXELS; sample++)
                check_tested_sample(d, is_early, sample / 2, sample % 2);
    }
}

Test(exports, depth_stencil_mask_discard_and_stores_in_every_combination)
{
    check_tests(TESTED_SHADER("#define DEPTH gl_FragDepth\n"), false, 0);
}

Test(exports, early_tests_come_before_everything)
{
    check_tests(TESTED_SHADER("layout(early_fragment_tests) in; float DEPTH;\n"), true, STENCIL);
}

/* The hardware may reject a pixel at its own depth only if the promise says that it cannot pass. */
Test(exports, conservative_depth)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        char shader[256];
        snprintf(shader, sizeof shader,
                 "layout(depth_%s) out float gl_FragDepth;\n"
                 "void main() { gl_FragDepth = gl_FragCoord.z + %d * floor(gl_FragCoord.x) / 16; }",
                 sign > 0 ? "greater" : "less", sign);
        Draw *d = draw_new(NULL, shader);
        d->clear_depth = 0.5F + 0.2F * (float)sign;
        for (d->sim.depth_test = SIM_LESS; d->sim.depth_test <= SIM_GREATER;
             d->sim.depth_test += SIM_GREATER - SIM_LESS)
            while (draw_next(d))
                for (int x = 0; x < 8; x++) {
                    float depth = 0.5F + (float)(sign * x) / 16;
                    CHECK(d, d->depth[x] == (d->sim.depth_test == SIM_LESS ? fminf : fmaxf)(depth, d->clear_depth));
                }
    }
}

Test(exports, stores_run_though_nothing_is_drawn)
{
    Draw *d = draw_new(NULL, "layout(binding = 0) buffer Log { uint count; };\n"
                             "void main() { if (gl_FragCoord.y < 2) discard; atomicAdd(count, 1); }");
    const uint32_t *count = draw_bind(d, (SimResource){0, 0, 0, SIM_STORAGE_BUFFER, .size = sizeof(uint32_t)});
    while (draw_next(d))
        CHECK(d, *count == 48);
}
