#include "tests/shaders/harness/wide.h"

void expect_long(Script *s, const char *expression, uint64_t want)
{
    expect_uint(s, script_text(s, "unpack32(uint64_t(%s))", expression), (uint32_t)want, want >> 32);
}

void expect_double(Script *s, const char *expression, double want)
{
    expect_long(s, script_text(s, "doubleBitsToUint64(%s)", expression), double_bits(want));
}

void expect_bits(Script *s, const char *id, unsigned width, uint64_t want)
{
    if (width == 64)
        expect_uint(s, script_text(s, "OpBitcast %%uvec2 %s", id), (uint32_t)want, want >> 32);
    else
        expect_uint(s, script_text(s, "Op%s %%uint %s", width == 32 ? "CopyObject" : "UConvert", id),
                    low_bits(want, width));
}

const char *unsigned_type(unsigned width)
{
    return width == 8 ? "%uchar" : width == 16 ? "%ushort" : width == 32 ? "%uint" : "%ulong";
}

const char *float_type(unsigned width)
{
    return width == 16 ? "%half" : width == 32 ? "%float" : "%double";
}

double half_value(uint32_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

uint16_t half_bits(long double value, bool truncates)
{
    enum { INFINITE = 0x7c00, QUIET = 0x200 };
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    long double size = fabsl(value);
    if (isnan(value))
        return INFINITE | QUIET;
    if (size >= 0x1p16L)
        return sign | (INFINITE - (truncates && !isinf(value)));

    int exponent = size < 0x1p-14L ? -14 : ilogbl(size);
    long double units = ldexpl(size, 10 - exponent);
    return sign | (((exponent + 14) << 10) + (int)(truncates ? truncl(units) : nearbyintl(units)));
}

double half_rounded(long double value)
{
    return half_value(half_bits(value, false));
}
