#ifndef CODEGEN_IR_INDUCTION_H
#define CODEGEN_IR_INDUCTION_H

#include "codegen/ir/build.h"

/* Improves the facts of a loop's values. The builder must be at its back edge, and its phis have both operands. */
void induction_refine(Builder *b, uint32_t loop);

#endif
