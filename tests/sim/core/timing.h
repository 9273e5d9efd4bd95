/* How long a wave would take if it ran alone. docs/simulator.md gives the model; no result depends on it. */
#ifndef TESTS_SIM_CORE_TIMING_H
#define TESTS_SIM_CORE_TIMING_H

#include "tests/sim/isa/instruction.h"

enum { MAX_OUTSTANDING = 64 };

/* All times are cycles since the wave began. */
typedef struct {
    uint64_t now;
    uint64_t ready[OPERAND_CONSTANT]; /* by operand code: when an ALU result can be read */
    uint64_t arrivals[COUNTER_COUNT][MAX_OUTSTANDING], scalar_arrival;
    unsigned issued[COUNTER_COUNT];
} Timing;

void sim_time_issue(Timing *timing, const Instruction *instruction, unsigned wave_size);
void sim_time_wait(Timing *timing, Counter counter, unsigned outstanding);

#endif
