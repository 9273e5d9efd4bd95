/* The execution units. Each runs one instruction whose registers are known to be declared and ready. */
#ifndef TESTS_SIM_CORE_UNITS_H
#define TESTS_SIM_CORE_UNITS_H

#include "tests/sim/core/wave.h"

void sim_run_scalar(Wave *wave, const Instruction *instruction);
void sim_run_vector(Wave *wave, const Instruction *instruction);
void sim_run_interpolator(Wave *wave, const Instruction *instruction);
void sim_run_scalar_memory(Wave *wave, const Instruction *instruction);
void sim_run_lds(Wave *wave, const Instruction *instruction);
void sim_run_buffer(Wave *wave, const Instruction *instruction);
void sim_run_global(Wave *wave, const Instruction *instruction);
void sim_run_scratch(Wave *wave, const Instruction *instruction);
void sim_run_image(Wave *wave, const Instruction *instruction);

/* Whether it accesses a swizzled buffer. */
bool sim_is_swizzled(const Wave *wave, const Instruction *instruction);

#endif
