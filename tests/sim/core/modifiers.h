/* What happens to a value on its way into an ALU operation, and on its way out. */
#ifndef TESTS_SIM_CORE_MODIFIERS_H
#define TESTS_SIM_CORE_MODIFIERS_H

#include "tests/sim/isa/instruction.h"

/* Cuts each of the values to the source's bits, flushes it, and applies abs and neg. */
void sim_prepare(FloatMode mode, const Opcode *op, const Operand *source, uint64_t *values, unsigned count);

/* Chooses a NaN's bits, scales, clamps, rounds and flushes. `sources` are the three that the operation had. */
uint64_t sim_finish(FloatMode mode, const Instruction *instruction, Value result, const Value *sources);

#endif
