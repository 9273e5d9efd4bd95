/* Where the two generations encode the same thing differently. */
#ifndef TESTS_SIM_ISA_DIALECT_H
#define TESTS_SIM_ISA_DIALECT_H

#include "tests/sim/bits.h"
#include "tests/sim/chip.h"

/* A field is the mask of its bits, within an instruction's first two words. They need not be neighbours. */
typedef uint64_t Field;

typedef struct {
    unsigned null_code, m0_code;
    bool has_sdwa, has_long_dpp;
    bool has_half_registers; /* any 16-bit operand may be the upper half of a VGPR */
    bool hangs_on_dlc_writes;
    uint64_t export_targets;
    unsigned image_address_slots; /* with NSA; the last starts a run of all the rest */

    struct {
        Field vm, exp, lgkm;
    } wait;
    struct {
        Field reserved;
    } smem, exp;
    struct {
        Field glc, dlc, has_offset, has_index, typed_opcode, reserved, typed_reserved;
    } buffer;
    struct {
        Field glc, dlc, offset, segment, has_vgpr, reserved;
    } flat;
    struct {
        Field glc, dlc, opcode, opcode_top, extra_words, dim, unnormalised, a16, d16, sampler, reserved;
    } image;
} Dialect;

extern const Dialect sim_dialects[GENERATION_COUNT];

uint32_t sim_extract(uint64_t words, Field field);

#endif
