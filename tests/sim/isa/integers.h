/* Integer operations that the scalar and vector units share. A search that finds no bit gives -1. */
#ifndef TESTS_SIM_ISA_INTEGERS_H
#define TESTS_SIM_ISA_INTEGERS_H

#include "tests/sim/bits.h"

static inline int count_ones(uint64_t value)
{
    return __builtin_popcountll(value);
}

static inline int lowest_one(uint64_t value)
{
    return value ? __builtin_ctzll(value) : -1;
}

static inline int leading_zeros(uint64_t value)
{
    return value ? __builtin_clzll(value) : -1;
}

static inline uint64_t reverse_bits(uint64_t value)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < 64; i++)
        reversed = reversed << 1 | bit(value, i);
    return reversed;
}

static inline int64_t median(int64_t a, int64_t b, int64_t c)
{
    return confine(c, least(a, b), greatest(a, b));
}

static inline uint32_t pack_halves(int64_t low, int64_t high)
{
    return (uint16_t)low | (uint32_t)(uint16_t)high << 16;
}

#endif
