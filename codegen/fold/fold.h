/*
 * Algebraic rules. A rule sees a node before it is appended, with any constant on the right, and returns an equal
 * value or NO_VALUE.
 *
 * Folding ends because each rule returns an operand, or builds nodes whose operands are older or whose operation is
 * cheaper.
 */
#ifndef CODEGEN_FOLD_FOLD_H
#define CODEGEN_FOLD_FOLD_H

#include "codegen/analysis/facts.h"
#include "codegen/ir/build.h"

/* A greater number takes a literal of its own. */
enum { GREATEST_SMALL_CONSTANT = 64 };

/* An operand. Building may move the arrays, but the arena keeps the old ones readable. */
typedef struct {
    Value value;
    const Node *node;
    const Facts *facts;
} Term;

typedef struct {
    Builder *b;
    const Node *node;
    Term x, y;
    bool has_constant; /* y is one */
    uint32_t constant;
} Fold;

typedef Value FoldRule(const Fold *f);

Value fold_node(Builder *b, const Node *node);

/* Whether `term` is `something op constant`. */
static inline bool term_has_constant(const Fold *f, const Term *term, IrOp op, uint32_t *constant)
{
    if (term->node->op != op || !ir_is(f->b->shader, term->node->args[1], IR_CONST))
        return false;
    *constant = ir_node(f->b->shader, term->node->args[1])->imm;
    return true;
}

static inline Term fold_term(const Fold *f, Value value)
{
    return (Term){value, ir_node(f->b->shader, value), ir_facts(f->b->shader, value)};
}

static inline Term fold_operand(const Fold *f, const Term *term, unsigned index)
{
    return fold_term(f, term->node->args[index]);
}

static inline bool term_is_within(const Term *term, uint32_t mask)
{
    return (term->facts->zeros | mask) == UINT32_MAX;
}

static inline bool fold_constant_is(const Fold *f, uint32_t bits)
{
    return f->has_constant && f->constant == bits;
}

/* integer.c */
FoldRule fold_add, fold_sub, fold_mul, fold_umulh, fold_extreme;
/* masks.c */
FoldRule fold_and, fold_or, fold_xor, fold_not;
/* shifts.c */
FoldRule fold_shift, fold_field;
/* compare.c, select.c */
FoldRule fold_compare, fold_joined_tests, fold_select;
/* float.c */
FoldRule fold_sign, fold_fadd, fold_fmul, fold_fma, fold_float_extreme, fold_idempotent, fold_rcp, fold_signed_to_float,
    fold_float_to_integer;

/* halves.c */
FoldRule fold_join, fold_to_half, fold_half_arithmetic;

#define BOTH_HALVES_ONE 0x3C003C00U
#define BOTH_HALVES_SIGNS 0x80008000U

/* Where one half of a value comes from. */
typedef struct {
    Value source;
    bool is_high, is_negated;
} Half;
Half ir_half_of(const Shader *shader, Value value, bool is_high);

/* One dword of 1, 2 or 4 parts, each the low `bits` of a value. */
Value ir_pack(Builder *b, const Value *parts, uint32_t count, uint32_t bits);

/* doubles.c. Every operation on a double goes to the first. */
Value fold_double(Builder *b, const Node *node);
Value ir_pair(Builder *b, Value low, Value high);
Value ir_dword_of(Builder *b, Value pair, uint32_t dword);
Value ir_to_double(Builder *b, Value x, NumberKind from);
Value ir_from_double(Builder *b, Value x, NumberKind to);
Value ir_double_for_half(Builder *b, Value x); /* a float that rounds to the same half */

/* Division has no instruction, and is expanded as it is built (divide.c). A zero divisor gives some value. */
Value ir_udiv(Builder *b, Value x, Value y);
Value ir_umod(Builder *b, Value x, Value y);
Value ir_sdiv(Builder *b, Value x, Value y);
Value ir_srem(Builder *b, Value x, Value y); /* has the sign of x */
Value ir_smod(Builder *b, Value x, Value y); /* has the sign of y */
Value ir_negate(Builder *b, Value x);
Value ir_abs(Builder *b, Value x);

#endif
