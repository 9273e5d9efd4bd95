/* Small integer helpers. */
#ifndef CODEGEN_SUPPORT_BITS_H
#define CODEGEN_SUPPORT_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SIGN_BIT 0x80000000U

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline uint32_t saturate_u32(uint64_t x)
{
    return x > UINT32_MAX ? UINT32_MAX : (uint32_t)x;
}

static inline uint32_t divide_up(uint32_t x, uint32_t unit)
{
    return (x + unit - 1) / unit;
}

static inline uint32_t align_up(uint32_t x, uint32_t unit)
{
    return divide_up(x, unit) * unit;
}

static inline uint32_t leading_zeros(uint32_t x)
{
    return x ? (uint32_t)__builtin_clz(x) : 32;
}

static inline uint32_t trailing_zeros(uint32_t x)
{
    return x ? (uint32_t)__builtin_ctz(x) : 32;
}

static inline uint32_t low_mask(uint32_t bits)
{
    return bits >= 32 ? UINT32_MAX : (1U << bits) - 1;
}

static inline bool is_power_of_two(uint32_t x)
{
    return x && !(x & (x - 1));
}

/* Zero is not a mask. */
static inline bool is_low_mask(uint32_t x)
{
    return x && !(x & (x + 1));
}

static inline uint32_t shift_right_signed(uint32_t x, uint32_t amount)
{
    return x & SIGN_BIT ? ~(~x >> amount) : x >> amount;
}

static inline uint32_t float_bits(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float bits_float(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

#endif
