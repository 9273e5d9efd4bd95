/* Bit fields, and words at any alignment. The host is little-endian, as the GPU is. */
#ifndef TESTS_SIM_BITS_H
#define TESTS_SIM_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint32_t field(uint64_t word, unsigned high, unsigned low)
{
    return (uint32_t)(word >> low & low_bits(high - low + 1));
}

static inline bool bit(uint64_t word, unsigned index)
{
    return word >> index & 1;
}

static inline int64_t sign_extend(uint64_t value, unsigned width)
{
    return width == 0 ? 0 : (int64_t)(value << (64 - width)) >> (64 - width);
}

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t confine(int64_t value, int64_t low, int64_t high)
{
    return least(greatest(value, low), high);
}

/* Each group of four lanes that has any. */
static inline uint64_t whole_quads(uint64_t lanes)
{
    lanes |= lanes >> 1;
    return ((lanes | lanes >> 2) & UINT64_C(0x1111111111111111)) * 15;
}

static inline uint32_t load_word(const void *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline float as_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t as_bits(float value)
{
    return load_word(&value);
}

static inline double as_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t as_wide_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
