/* Register allocation's three parts, and sets of registers. */
#ifndef CODEGEN_MACHINE_REGISTERS_H
#define CODEGEN_MACHINE_REGISTERS_H

#include "codegen/machine/mir.h"

/* Until lowering puts them above the VGPRs, the all-lane registers borrow numbers that no register has. */
enum { REGISTER_ALL_LANES = 128, REGISTER_WORDS = REGISTER_END / 64 };

typedef struct {
    uint64_t words[REGISTER_WORDS];
} RegisterSet;

/* The part of a run of at most 16 registers that lies in its first word, and the part in the next. */
static inline uint64_t run_head(uint32_t first, uint32_t size)
{
    return ((1ULL << size) - 1) << first % 64;
}

static inline uint64_t run_tail(uint32_t first, uint32_t size)
{
    return first % 64 + size > 64 ? (1ULL << (first + size) % 64) - 1 : 0;
}

static inline bool registers_overlap(const RegisterSet *set, uint32_t first, uint32_t size)
{
    uint64_t tail = run_tail(first, size);
    return set->words[first / 64] & run_head(first, size) || (tail && set->words[first / 64 + 1] & tail);
}

static inline void registers_add(RegisterSet *set, uint32_t first, uint32_t size)
{
    set->words[first / 64] |= run_head(first, size);
    if (run_tail(first, size))
        set->words[first / 64 + 1] |= run_tail(first, size);
}

static inline void registers_remove(RegisterSet *set, uint32_t first, uint32_t size)
{
    set->words[first / 64] &= ~run_head(first, size);
    if (run_tail(first, size))
        set->words[first / 64 + 1] &= ~run_tail(first, size);
}

static inline void registers_unite(RegisterSet *set, const RegisterSet *other)
{
    for (unsigned i = 0; i < REGISTER_WORDS; i++)
        set->words[i] |= other->words[i];
}

typedef struct {
    const uint32_t *temps;
    uint32_t count;
} TempList;

/* What is live at a label, by paths that take no back edge. */
typedef struct {
    TempList wave, lanes;
} LiveIn;

/* The two analyses return the bank that has too few registers, or this. */
#define ALL_FIT BANK_COUNT

/* Fills `live_in` for each label, and sets OPERAND_DIES. */
Bank find_liveness(Program *p, LiveIn *live_in);

/* A frugal colouring leaves no register unused to spare a wait. */
Bank colour_temps(Program *p, const LiveIn *live_in, bool is_frugal);

/* Sends temporaries to memory until no more than `budget` registers of the bank are live. */
void spill_temps(Program *p, Bank bank, uint32_t budget);

#endif
