/* The state of a wave and of its workgroup, and access to registers. */
#ifndef TESTS_SIM_CORE_WAVE_H
#define TESTS_SIM_CORE_WAVE_H

#include "tests/sim/bits.h"
#include "tests/sim/core/program.h"
#include "tests/sim/core/timing.h"
#include "tests/sim/core/waits.h"

enum { MAX_GROUP_WAVES = 32, MAX_ATTRIBUTES = 32, MAX_WAVE_QUADS = 16 };

typedef struct {
    Region lds;

    /* A phase is the time between two barriers. Its number is never used again, even by another workgroup. */
    uint32_t first_phase, phase;
    uint32_t released[MAX_GROUP_WAVES][COUNTER_COUNT]; /* what each wave had retired at the last barrier */
} Group;

typedef enum { WAVE_RUNNING, WAVE_AT_BARRIER, WAVE_ENDED } WaveState;

typedef struct Wave Wave;

/* The fixed-function hardware that a graphics wave talks to. */
typedef struct Port {
    void (*take_export)(struct Port *port, Wave *wave, const Instruction *instruction);
    void (*take_message)(struct Port *port, Wave *wave, unsigned message); /* may be NULL */
    void (*take_end)(struct Port *port, Wave *wave);
} Port;

typedef struct {
    uint32_t coefficients[MAX_ATTRIBUTES][4][COEFFICIENT_COUNT];
} Attributes;

/* What a pixel wave finds in LDS. */
typedef struct {
    uint32_t primitive_mask; /* what M0 must hold */
    unsigned attribute_count;
    const Attributes *quads[MAX_WAVE_QUADS]; /* NULL for a quad that the wave lacks */
} Interpolants;

struct Wave {
    Machine *machine;
    Program *program;
    Group *group;
    Port *port;                       /* NULL in a dispatch */
    const Interpolants *interpolants; /* NULL unless it shades pixels */
    uint64_t invocations;             /* the lanes that may write memory */
    unsigned index, size;

    WaveState state;
    uint64_t pc, next_pc;
    uint32_t sgprs[SCALAR_REGISTER_COUNT]; /* by operand code, so with VCC, M0 and EXEC */
    uint32_t (*vgprs)[64];
    bool scc, freed_vgprs;
    FloatMode mode;
    Waits waits;
    uint32_t handed_over[COUNTER_COUNT]; /* what its compute unit has taken, and so orders before all later accesses */
    uint32_t last_store;                 /* the ticket of the last one outside scratch */
    uint32_t last_swizzled_store;        /* which only the attribute ring takes */
    Timing timing;

    unsigned clause_left;
    Unit clause_unit; /* UNIT_SCALAR until its first instruction */

    uint8_t *scratch;         /* one lane after another */
    uint64_t scratch_address; /* what FLAT_SCRATCH must be set to */
    uint32_t flat_scratch[2];
};

void sim_create_wave(Wave *wave, Machine *machine, Program *program, Group *group, unsigned index);

/* Puts the wave at the entry, with those lanes in EXEC and junk in everything else. */
void sim_reset_wave(Wave *wave, uint64_t invocations);

void sim_await(Wave *wave, Counter counter, unsigned outstanding);

/* Does the waits that are part of the instruction. */
void sim_await_own(Wave *wave, const Instruction *instruction);

/* An operand that is no VGPR. One that does not exist reads as 0, and ignores writes. */
uint64_t sim_read_scalar(const Wave *wave, const Operand *operand);
void sim_write_scalar(Wave *wave, const Operand *operand, uint64_t value);

static inline uint64_t sim_exec(const Wave *wave)
{
    return (wave->sgprs[OPERAND_EXEC] | (uint64_t)wave->sgprs[OPERAND_EXEC + 1] << 32) & low_bits(wave->size);
}

/* The lanes of one dword of a VGPR operand. */
static inline uint32_t *sim_lanes(const Wave *wave, const Operand *operand, unsigned dword)
{
    return wave->vgprs[operand->code - OPERAND_VGPR + dword];
}

/* One lane's dwords. An operand that does not exist has none. */
void sim_read_lane(const Wave *wave, const Operand *operand, unsigned lane, uint32_t *dwords);
void sim_write_lane(Wave *wave, const Operand *operand, unsigned lane, const uint32_t *dwords);

#endif
