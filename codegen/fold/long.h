/* 64-bit integers, as pairs of dwords. Expanding them at once lets every fold and fact work on each half. */
#ifndef CODEGEN_FOLD_LONG_H
#define CODEGEN_FOLD_LONG_H

#include "codegen/fold/fold.h"

typedef struct {
    Value low, high;
} Long;

Long long_constant(Builder *b, uint64_t bits);
Long long_extend(Builder *b, Value x, bool is_signed);
Long long_select(Builder *b, Value condition, Long x, Long y);

/* `op` is one of ADD, SUB, MUL, AND, OR, XOR, the shifts, the minima and the maxima. */
/* Whether it is `base` plus an unsigned 32-bit `offset`. */
bool long_split_sum(const Shader *shader, Long sum, Long *base, Value *offset);

Long long_binary(Builder *b, IrOp op, Long x, Long y);
Long long_high_product(Builder *b, Long x, Long y, bool is_signed);
Long long_abs(Builder *b, Long x);
Value long_compare(Builder *b, IrOp op, unsigned relation, Long x, Long y);

/* These are like their 32-bit namesakes. */
Long long_udiv(Builder *b, Long x, Long y);
Long long_umod(Builder *b, Long x, Long y);
Long long_sdiv(Builder *b, Long x, Long y);
Long long_srem(Builder *b, Long x, Long y);
Long long_smod(Builder *b, Long x, Long y);

/* With `for_float`, the double is one that rounds to the same float as the integer does. */
Value long_to_double(Builder *b, Long x, bool is_signed, bool for_float);
Long long_from_double(Builder *b, Value x, bool is_signed);

#endif
