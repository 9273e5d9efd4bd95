/* What a vertex shader is given: attributes, indices and the parameters of the draw. */
#include "tests/graphics/harness/probe.h"

typedef enum { UNORM, SNORM, USCALED, SSCALED, SFLOAT, UFLOAT, UINT, SINT, NUMBER_COUNT } Number;
enum { AS_FLOAT, AS_UINT, AS_SINT, TYPE_COUNT };

/* Fields are listed from the lowest bit. */
typedef struct {
    const char *name, *suffix, *channels;
    uint8_t bits[4], alignment, numbers;
} Layout;

enum {
    INTEGERS = 1 << UINT | 1 << SINT,
    FIXED = 15 | INTEGERS,
    HALVES = FIXED | 1 << SFLOAT,
    WORDS = INTEGERS | 1 << SFLOAT
};

static const Layout layouts[] = {
    {"r8", "", "r", {8}, 1, FIXED},
    {"r8g8", "", "rg", {8, 8}, 1, FIXED},
    {"r8g8b8", "", "rgb", {8, 8, 8}, 1, FIXED},
    {"b8g8r8", "", "bgr", {8, 8, 8}, 1, FIXED},
    {"r8g8b8a8", "", "rgba", {8, 8, 8, 8}, 1, FIXED},
    {"b8g8r8a8", "", "bgra", {8, 8, 8, 8}, 1, FIXED},
    {"a8b8g8r8", "_pack32", "rgba", {8, 8, 8, 8}, 4, FIXED},
    {"a2r10g10b10", "_pack32", "bgra", {10, 10, 10, 2}, 4, FIXED},
    {"a2b10g10r10", "_pack32", "rgba", {10, 10, 10, 2}, 4, FIXED},
    {"b10g11r11", "_pack32", "rgb", {11, 11, 10}, 4, 1 << UFLOAT},
    {"r16", "", "r", {16}, 2, HALVES},
    {"r16g16", "", "rg", {16, 16}, 2, HALVES},
    {"r16g16b16", "", "rgb", {16, 16, 16}, 2, HALVES},
    {"r16g16b16a16", "", "rgba", {16, 16, 16, 16}, 2, HALVES},
    {"r32", "", "r", {32}, 4, WORDS},
    {"r32g32", "", "rg", {32, 32}, 4, WORDS},
    {"r32g32b32", "", "rgb", {32, 32, 32}, 4, WORDS},
    {"r32g32b32a32", "", "rgba", {32, 32, 32, 32}, 4, WORDS},
};

/* Of each type, two locations are read whole, and of four more one channel each. */
enum { LOCATIONS = 6, VERTICES = 24, DATA_SIZE = 4096 };

typedef struct {
    const Layout *layout;
    Number number;
    char name[40];
    uint32_t stride, offsets[LOCATIONS];
} Format;

static uint8_t data[DATA_SIZE];

static uint32_t field_at(size_t first_bit, unsigned bits)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < bits; i++)
        value |= (uint32_t)(data[(first_bit + i) / 8] >> (first_bit + i) % 8 & 1) << i;
    return value;
}

static double unsigned_float(uint32_t field, int exponent_bits, int fraction_bits)
{
    double scaled = ldexp(field, -fraction_bits), fraction = scaled - floor(scaled);
    int top = (1 << exponent_bits) - 1, exponent = (int)scaled & top;
    if (exponent == top)
        return fraction != 0 ? NAN : INFINITY;
    return exponent ? ldexp(1 + fraction, exponent - top / 2) : ldexp(fraction, 1 - top / 2);
}

static double decode(uint32_t field, int bits, Number number)
{
    double range = ldexp(1, bits), with_sign = field >= range / 2 ? field - range : field;
    int exponent_bits = bits == 32 ? 8 : 5;
    switch (number) {
    case UNORM: return field / (range - 1);
    case SNORM: return fmax(with_sign / (range / 2 - 1), -1);
    case SSCALED:
    case SINT: return with_sign;
    case SFLOAT: return copysign(unsigned_float(field, exponent_bits, bits - 1 - exponent_bits), with_sign);
    case UFLOAT: return unsigned_float(field, exponent_bits, bits - exponent_bits);
    default: return field;
    }
}

static double channel_of(const Format *format, unsigned vertex, unsigned location, unsigned channel)
{
    if (!format)
        return 0;
    const Layout *layout = format->layout;
    size_t bit = 8 * (size_t)(vertex * format->stride + format->offsets[location]);
    for (unsigned i = 0; layout->channels[i]; bit += layout->bits[i++])
        if (layout->channels[i] == "rgba"[channel])
            return decode(field_at(bit, layout->bits[i]), layout->bits[i], format->number);
    return channel == 3;
}

static void read_formats(Probe *p)
{
    static const char *const reads[TYPE_COUNT][3] = {{"f[0]", "f[1]", "f[2].x, f[3].y, f[4].z, f[5].w"},
                                                     {"u[0]", "u[1]", "u[2].x, u[3].y, u[4].z, u[5].w"},
                                                     {"s[0]", "s[1]", "s[2].x, s[3].y, s[4].z, s[5].w"}};
    const Format *formats = p->row;
    for (unsigned type = 0; type < TYPE_COUNT; type++)
        for (unsigned read = type == AS_SINT; read < 3; read++) {
            double want[4];
            for (unsigned i = 0; i < 4; i++)
                want[i] = channel_of(formats ? &formats[type] : NULL, p->x, read < 2 ? read : 2 + i, i);
            probe_expect(p, type == AS_FLOAT, reads[type][read], want, 4);
        }
}

/* Offsets and strides have no more alignment than the ABI asks for. Returns false if it has no such format. */
static bool describe(Format *format, const Layout *layout, Number number, bool is_dynamic)
{
    static const char *const numbers[] = {"unorm", "snorm", "uscaled", "sscaled", "sfloat", "ufloat", "uint", "sint"};
    static const uint32_t steps[LOCATIONS] = {0, 1, 2, 3, 4, 7};
    uint32_t size = (layout->bits[0] + layout->bits[1] + layout->bits[2] + layout->bits[3]) / 8U;
    uint32_t unit = is_dynamic && layout->alignment < 4 ? size : layout->alignment;

    *format = (Format){layout, number, .stride = 11 * unit};
    snprintf(format->name, sizeof format->name, "%s_%s%s", layout->name, numbers[number], layout->suffix);
    for (unsigned i = 0; i < LOCATIONS; i++)
        format->offsets[i] = steps[i] * unit;
    return layout->numbers >> number & 1 && unit % 3 != 0;
}

static void check_formats(bool is_dynamic)
{
    /* The first vertices meet the ends of each range. */
    static const uint8_t edges[] = {0x80, 0x00, 0x80, 0xff, 0xff, 0xff, 0xff, 0x7f, 0x00, 0x00, 0x00, 0x80, 0x01};
    for (uint32_t i = 0; i < DATA_SIZE; i++)
        data[i] = i < 8 * sizeof edges ? edges[i % sizeof edges] : (uint8_t)(i * i * 0x9E3779B9 >> 24);

    static Format all[TYPE_COUNT][COUNT(layouts) * NUMBER_COUNT];
    size_t counts[TYPE_COUNT] = {0};
    for (const Layout *layout = layouts; layout < layouts + COUNT(layouts); layout++)
        for (Number number = 0; number < NUMBER_COUNT; number++) {
            unsigned type = number == UINT ? AS_UINT : number == SINT ? AS_SINT : AS_FLOAT;
            counts[type] += describe(&all[type][counts[type]], layout, number, is_dynamic);
        }

    Draw *d = draw_new(NULL, NULL);
    Probe p = probe_new(d, VERTEX,
                        "layout(location = 0) in vec4 f[6]; layout(location = 6) in uvec4 u[6];"
                        "layout(location = 26) in ivec4 s[6];",
                        read_formats);
    p.tolerance = 1e-7;
    d->sim.vertex_count = VERTICES;
    d->state.dynamic = is_dynamic ? CODEGEN_DYNAMIC_VERTEX_INPUT : 0;
    for (size_t turn = 0; turn < counts[AS_FLOAT]; turn++) {
        static const uint32_t first_locations[] = {0, 6, 26}, bindings[] = {31, 0, 5};
        Format formats[TYPE_COUNT];
        draw_clear_vertex_input(d);
        for (unsigned type = 0; type < TYPE_COUNT; type++) {
            const Format *format = memcpy(&formats[type], &all[type][turn % counts[type]], sizeof(Format));
            draw_add_buffer(d, (SimVertexBuffer){bindings[type], data, sizeof data, .stride = format->stride});
            for (uint32_t i = 0; i < LOCATIONS; i++)
                draw_add_attribute(
                    d, (SimAttribute){first_locations[type] + i, bindings[type], format->offsets[i], format->name});
        }
        snprintf(d->label, sizeof d->label, "%s, %s, %s", formats[0].name, formats[1].name, formats[2].name);
        p.row = formats;
        probe_check(&p);
    }
}

Test(attributes, every_format_at_its_least_alignment)
{
    check_formats(false);
}

Test(attributes, every_format_that_a_dynamic_descriptor_can_give)
{
    check_formats(true);
}

/* Rates, and the draw's parameters */

static const uint32_t divisors[] = {1, 0, 2, 3};

/* Word n of the buffer is n. */
static const uint32_t *counting_words(void)
{
    static uint32_t words[DATA_SIZE];
    for (uint32_t i = 0; i < DATA_SIZE; i++)
        words[i] = i;
    return words;
}

static void read_rates(Probe *p)
{
    const SimDraw *sim = &p->d->sim;
    double elements[COUNT(divisors)];
    for (size_t i = 0; i < COUNT(divisors); i++)
        elements[i] = 2 * (sim->base_instance + (divisors[i] ? (p->y - sim->base_instance) / divisors[i] : 0)) + 1;
    EXPECT_INT(p, "stepped[0], stepped[1], stepped[2], stepped[3]", XYZW(elements));
    EXPECT_INT(p, "own, distant, still", 3 * p->x, 3 * p->x + 511, 9);
    EXPECT_INT(p, "first, rest", 3 * p->x + 1, 3 * p->x + 2, 3 * p->x + 3);
    EXPECT_INT(p, "gl_VertexIndex, gl_InstanceIndex", p->x, p->y);
    EXPECT_INT(p, "gl_BaseVertex, gl_BaseInstance, gl_DrawID", sim->base_vertex, sim->base_instance, sim->draw_index);
    EXPECT_INT(p, "stepped[gl_VertexIndex & 3]", elements[p->x & 3]);
}

Test(attributes, divisors_bases_and_indices)
{
    static const uint32_t indices[] = {40, 9, 200, 9, 10, 77, 41};
    Draw *d = draw_new(NULL, NULL);
    Probe p = probe_new(d, VERTEX,
                        "layout(location = 0) in uint stepped[4]; layout(location = 4) in uint own;"
                        "layout(location = 5) in uint distant; layout(location = 6) in uint still;"
                        "layout(location = 7) in uint first; layout(location = 7, component = 1) in uvec2 rest;",
                        read_rates);
    for (uint32_t i = 0; i < COUNT(divisors); i++) {
        draw_add_buffer(d, (SimVertexBuffer){i, counting_words(), DATA_SIZE, 8, true, divisors[i]});
        draw_add_attribute(d, (SimAttribute){i, i, 4, "r32_uint"});
    }
    draw_add_buffer(d, (SimVertexBuffer){4, counting_words(), 4 * DATA_SIZE, .stride = 12});
    draw_add_buffer(d, (SimVertexBuffer){5, counting_words(), DATA_SIZE, .stride = 0});
    draw_add_attribute(d, (SimAttribute){4, 4, 0, "r32_uint"});
    draw_add_attribute(d, (SimAttribute){5, 4, 2044, "r32_uint"});
    draw_add_attribute(d, (SimAttribute){6, 5, 36, "r32_uint"});
    draw_add_attribute(d, (SimAttribute){7, 4, 4, "r32g32b32_uint"});

    for (unsigned variant = 0; variant < 6; variant++) {
        bool is_indexed = variant % 3 == 2, has_bases = variant % 3 > 0;
        snprintf(d->label, sizeof d->label, "variant %u", variant);
        d->state.dynamic = variant < 3 ? 0 : CODEGEN_DYNAMIC_VERTEX_INPUT;
        d->sim.indices = is_indexed ? indices : NULL;
        d->sim.vertex_count = is_indexed ? COUNT(indices) : has_bases ? 5 : 140;
        d->sim.instance_count = has_bases ? 7 : 2;
        d->sim.base_vertex = is_indexed ? -9 : has_bases ? 100 : 0;
        d->sim.base_instance = has_bases;
        d->sim.draw_index = 5 * variant;
        probe_check(&p);
    }
}

static void read_by_location(Probe *p)
{
    EXPECT_INT(p, "pair, floatBitsToUint(single)", 2 * p->x, 2 * p->x + 1, 5 * p->x);
    EXPECT_INT(p, "floatBitsToUint(matrix[gl_VertexIndex & 1])", (3 + p->x % 2) * p->x, (3 + p->x % 2) * p->x + 1);
}

Test(attributes, without_state_each_location_has_its_own_binding)
{
    static const uint32_t words[] = {2, 5, 3, 4}; /* a stride */
    Draw *d = draw_new(NULL, NULL);
    Probe p = probe_new(d, VERTEX,
                        "layout(location = 3) in uvec2 pair; layout(location = 4) in float single;"
                        "layout(location = 5) in mat2 matrix;",
                        read_by_location);
    for (uint32_t i = 0; i < COUNT(words); i++) {
        size_t size = 4 * (words[i] * (d->sim.vertex_count - 1) + (i == 1 ? 1 : 2));
        draw_add_buffer(d, (SimVertexBuffer){3 + i, counting_words(), size, .stride = 4 * words[i]});
        draw_add_attribute(d, (SimAttribute){3 + i, 3 + i, 0, i == 1 ? "r32_uint" : "r32g32_uint"});
    }
    d->state.has_vertex_input = false;
    probe_check(&p);
}
