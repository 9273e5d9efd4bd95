/* For scripts on numbers that are not 32 bits wide. Their `file` is wide.glsl or assembly/wide.spvasm. */
#ifndef TESTS_SHADERS_HARNESS_WIDE_H
#define TESTS_SHADERS_HARNESS_WIDE_H

#include "tests/shaders/harness/script.h"

#define WIDE_GLSL .file = "wide.glsl", .environment = "vulkan1.2"
#define WIDE_ASSEMBLY .file = "assembly/wide.spvasm"

enum { FINITE_HALF = 0xfbff }; /* a mask */

/* GLSL expressions. A double must match in every bit. */
void expect_long(Script *s, const char *expression, uint64_t want);
void expect_double(Script *s, const char *expression, double want);

/* An id of an unsigned integer, in assembly. Only the low `width` bits of `want` count. */
void expect_bits(Script *s, const char *id, unsigned width, uint64_t want);

/* The assembly's names for types. */
const char *unsigned_type(unsigned width);
const char *float_type(unsigned width);

/* The value of a half's bits, and the half that a number rounds to. */
double half_value(uint32_t bits);
uint16_t half_bits(long double value, bool truncates);
double half_rounded(long double value);

static inline uint64_t join(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

static inline uint64_t low_bits(uint64_t value, unsigned count)
{
    return count < 64 ? value & ((1ull << count) - 1) : value;
}

static inline int64_t sign_extended(uint64_t value, unsigned width)
{
    return width ? (int64_t)(value << (64 - width)) >> (64 - width) : 0;
}

static inline uint64_t double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double bits_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
