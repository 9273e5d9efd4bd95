/* Running a wave, one instruction at a time. */
#ifndef TESTS_SIM_CORE_STEP_H
#define TESTS_SIM_CORE_STEP_H

#include "tests/sim/core/wave.h"

#include <stdio.h>

/* `trace` may be NULL. */
void sim_step(Wave *wave, FILE *trace);

/* The offset of the wave's pc from the entry, and the instruction there if it is known. */
void sim_print_position(const Wave *wave, char *text, size_t size);

#endif
