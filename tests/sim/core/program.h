/* Code in memory, and the settings that its waves start with. It does not matter which container they came from. */
#ifndef TESTS_SIM_CORE_PROGRAM_H
#define TESTS_SIM_CORE_PROGRAM_H

#include "tests/sim/isa/instruction.h"

typedef struct {
    const uint8_t *code;
    uint64_t address, size; /* of the executable segment */
    uint64_t entry;

    unsigned wave_size, vgpr_count;
    unsigned allocated_vgprs; /* inputs may arrive in more than the code declares */
    unsigned sgpr_count;      /* with VCC's two, if the code names VCC */
    unsigned shared_vgprs;    /* they follow the allocated ones, and the two halves of a wave64 see the same lanes */
    bool one_compute_unit;    /* a group keeps to one, where its memory operations stay in order */
    FloatMode mode;
    uint32_t lds_size, scratch_size; /* bytes a workgroup, and bytes a lane */
    uint64_t scratch_base;

    Instruction **decoded; /* by dword, filled on first use */
    unsigned sgprs_named;
    bool names_vcc;
} Program;

const Instruction *sim_fetch(Machine *machine, Program *program, uint64_t pc);

/* Fails if the instruction names a register that the program has not declared. */
void sim_check_registers(Machine *machine, Program *program, const Instruction *instruction);

#endif
