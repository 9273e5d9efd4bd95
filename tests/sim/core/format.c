/* The formats that buffers and images share, by RDNA2's codes. */
#include "tests/sim/core/format.h"

/* Each layout has a code for each number from `first` to `last`. */
static const struct {
    unsigned code;
    Number first, last;
    uint8_t widths[4];
} layouts[] = {
    {1, NUMBER_UNORM, NUMBER_SINT, {8}},
    {7, NUMBER_UNORM, NUMBER_FLOAT, {16}},
    {14, NUMBER_UNORM, NUMBER_SINT, {8, 8}},
    {20, NUMBER_UINT, NUMBER_FLOAT, {32}},
    {23, NUMBER_UNORM, NUMBER_FLOAT, {16, 16}},
    {36, NUMBER_FLOAT, NUMBER_FLOAT, {11, 11, 10}},
    {43, NUMBER_FLOAT, NUMBER_FLOAT, {10, 11, 11}},
    {44, NUMBER_UNORM, NUMBER_SINT, {2, 10, 10, 10}},
    {50, NUMBER_UNORM, NUMBER_SINT, {10, 10, 10, 2}},
    {56, NUMBER_UNORM, NUMBER_SINT, {8, 8, 8, 8}},
    {62, NUMBER_UINT, NUMBER_FLOAT, {32, 32}},
    {65, NUMBER_UNORM, NUMBER_FLOAT, {16, 16, 16, 16}},
    {72, NUMBER_UINT, NUMBER_FLOAT, {32, 32, 32}},
    {75, NUMBER_UINT, NUMBER_FLOAT, {32, 32, 32, 32}},
};

Format sim_format(Machine *machine, unsigned native)
{
    unsigned code = sim_common_format(machine, native);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (code - layouts[i].code > layouts[i].last - layouts[i].first)
            continue;
        Format format = {.number = layouts[i].first + code - layouts[i].code};
        memcpy(format.widths, layouts[i].widths, sizeof format.widths);
        while (format.channels < 4 && format.widths[format.channels] > 0)
            format.size += format.widths[format.channels++];
        format.size /= 8;
        return format;
    }
    sim_fail(machine, "the descriptor has format %u, which is not modelled", native);
}

/* The floats of 10 and 11 bits are halves without a sign and without their last bits. */
static unsigned bits_short_of_half(unsigned width)
{
    return width == 16 ? 0 : 15 - width;
}

uint32_t sim_widen(uint32_t bits, unsigned width, Number number)
{
    int64_t extended = sign_extend(bits, width);
    switch (number) {
    case NUMBER_UNORM: return as_bits((float)bits / (float)low_bits(width));
    case NUMBER_SNORM: return as_bits(fmaxf((float)extended / (float)low_bits(width - 1), -1));
    case NUMBER_USCALED: return as_bits((float)bits);
    case NUMBER_SSCALED: return as_bits((float)extended);
    case NUMBER_UINT: return bits;
    case NUMBER_SINT: return (uint32_t)extended;
    default: return width == 32 ? bits : as_bits(sim_from_half(bits << bits_short_of_half(width)));
    }
}

static uint64_t narrow(uint32_t bits, unsigned width, Number number)
{
    int64_t top = (int64_t)low_bits(width), signed_top = top / 2;
    float value = as_float(bits);
    switch (number) {
    case NUMBER_UNORM: return sim_to_normalised(value, 0, top);
    case NUMBER_SNORM: return sim_to_normalised(value, -signed_top, signed_top);
    case NUMBER_USCALED: return sim_to_integer(value, 0, top);
    case NUMBER_SSCALED: return sim_to_integer(value, -signed_top - 1, signed_top);
    case NUMBER_UINT: return least(bits, top);
    case NUMBER_SINT: return confine((int32_t)bits, -signed_top - 1, signed_top);
    default: break;
    }
    uint32_t half = sim_to_half(width < 16 && value < 0 ? 0 : value, ROUND_TOWARD_ZERO);
    return width == 32 ? bits : half >> bits_short_of_half(width);
}

/* No channel straddles two dwords. */
Texel sim_load_texel(Wave *wave, const Format *format, uint64_t address)
{
    uint32_t dwords[4] = {0};
    sim_load(wave, sim_span(wave, address, format->size), dwords);

    Texel texel = {0};
    for (unsigned i = 0, at = 0; i < format->channels; at += format->widths[i++])
        texel.channels[i] =
            sim_widen(dwords[at / 32] >> at % 32 & low_bits(format->widths[i]), format->widths[i], format->number);
    return texel;
}

void sim_store_texel(Wave *wave, const Format *format, uint64_t address, Texel texel)
{
    uint32_t dwords[4] = {0};
    for (unsigned i = 0, at = 0; i < format->channels; at += format->widths[i++])
        dwords[at / 32] |= (narrow(texel.channels[i], format->widths[i], format->number) & low_bits(format->widths[i]))
                           << at % 32;
    sim_store(wave, sim_span(wave, address, format->size), dwords);
}

Texel sim_select_channels(const Format *format, uint32_t selects, Texel texel)
{
    enum { SELECT_ONE = 1, SELECT_X = 4 };
    uint32_t one = is_integer(format) ? 1 : as_bits(1);

    Texel selected;
    for (unsigned i = 0; i < 4; i++) {
        unsigned select = field(selects, 3 * i + 2, 3 * i);
        selected.channels[i] = select >= SELECT_X ? texel.channels[select - SELECT_X] : select == SELECT_ONE ? one : 0;
    }
    return selected;
}

static Number short_number(const Format *format)
{
    return is_integer(format) ? format->number : NUMBER_FLOAT;
}

Texel sim_shorten(const Format *format, Texel texel)
{
    Texel pairs = {0};
    for (unsigned i = 0; i < 4; i++)
        pairs.channels[i / 2] |= (narrow(texel.channels[i], 16, short_number(format)) & 0xffff) << i % 2 * 16;
    return pairs;
}

Texel sim_lengthen(const Format *format, Texel pairs)
{
    Texel texel;
    for (unsigned i = 0; i < 4; i++)
        texel.channels[i] = sim_widen(pairs.channels[i / 2] >> i % 2 * 16 & 0xffff, 16, short_number(format));
    return texel;
}
