/*
 * Rules for floats. Vulkan lets a compiler reassociate, and ignore NaNs, infinities and the sign of zero, except in
 * operations that are marked exact.
 */
#include <math.h>

#include "codegen/fold/fold.h"

enum { LARGE_ADDEND = 256, MAX_SIGN_DEPTH = 3 };

static bool is_exact(const Node *node)
{
    return node->flags & (NODE_EXACT | NODE_STEADY);
}

static bool constant_equals(const Fold *f, float x)
{
    return f->has_constant && bits_float(f->constant) == x;
}

Value fold_sign(const Fold *f)
{
    if (f->node->op == IR_FNEG)
        return f->x.node->op == IR_FNEG ? f->x.node->args[0] : NO_VALUE;
    if (f->x.node->op == IR_FNEG)
        return ir_unary(f->b, IR_FABS, f->x.node->args[0]);
    return facts_non_negative(f->x.facts) ? f->x.value : NO_VALUE;
}

static bool is_loose(const Term *term, IrOp op)
{
    return term->node->op == op && !is_exact(term->node);
}

/* (x + a) + b and b - (x + a). */
static Value merge_addends(const Fold *f)
{
    bool negates = f->x.node->op == IR_FNEG;
    Term sum = negates ? fold_operand(f, &f->x, 0) : f->x;
    uint32_t inner;
    if (!is_loose(&sum, IR_FADD) || !term_has_constant(f, &sum, IR_FADD, &inner))
        return NO_VALUE;

    /* Adding a large number and taking it away again is how shaders round, whether or not they say precise. */
    float first = bits_float(inner), total = bits_float(f->constant) + (negates ? -first : first);
    if (!(fabsf(first) < LARGE_ADDEND) || (total != 0 && !isnormal(total)))
        return NO_VALUE;
    return ir_with_float(f->b, IR_FADD, negates ? ir_unary(f->b, IR_FNEG, sum.node->args[0]) : sum.node->args[0],
                         total);
}

Value fold_fadd(const Fold *f)
{
    if (is_exact(f->node))
        return NO_VALUE;
    if (f->has_constant)
        return constant_equals(f, 0) ? f->x.value : merge_addends(f);
    if (f->y.node->op != IR_FNEG)
        return NO_VALUE;
    Term taken = fold_operand(f, &f->y, 0);
    if (taken.value == f->x.value)
        return ir_constant(f->b, 0);
    return is_loose(&taken, IR_FLOOR) && taken.node->args[0] == f->x.value ? ir_unary(f->b, IR_FRACT, f->x.value)
                                                                           : NO_VALUE;
}

static Value multiply_by_flag(const Fold *f, const Term *flag, const Term *other)
{
    if (!ir_is_flag(f->b->shader, flag->value, float_bits(1)))
        return NO_VALUE;
    return ir_select(f->b, flag->node->args[0], other->value, flag->node->args[2]);
}

static Value multiply_by_constant(const Fold *f)
{
    uint32_t inner;
    if (constant_equals(f, 0))
        return f->y.value;
    if (constant_equals(f, 1))
        return f->x.value;
    if (constant_equals(f, -1))
        return ir_unary(f->b, IR_FNEG, f->x.value);
    if (f->x.node->op == IR_FNEG)
        return ir_with_constant(f->b, IR_FMUL, f->x.node->args[0], f->constant ^ SIGN_BIT);
    if (is_loose(&f->x, IR_FMUL) && term_has_constant(f, &f->x, IR_FMUL, &inner)) {
        float product = bits_float(inner) * bits_float(f->constant);
        if (isnormal(product))
            return ir_with_float(f->b, IR_FMUL, f->x.node->args[0], product);
    }
    return NO_VALUE;
}

Value fold_fmul(const Fold *f)
{
    if (is_exact(f->node))
        return NO_VALUE;
    if (f->has_constant)
        return multiply_by_constant(f);
    if (f->x.value == f->y.value && is_loose(&f->x, IR_SQRT))
        return ir_unary(f->b, IR_FABS, f->x.node->args[0]);
    Value folded = multiply_by_flag(f, &f->x, &f->y);
    return folded ? folded : multiply_by_flag(f, &f->y, &f->x);
}

Value fold_fma(const Fold *f)
{
    Value addend = f->node->args[2];
    bool has_trivial_part = constant_equals(f, 0) || constant_equals(f, 1) || constant_equals(f, -1) ||
                            ir_is_constant(f->b->shader, addend, 0);
    return has_trivial_part && !is_exact(f->node) ? ir_fmad(f->b, f->x.value, f->y.value, addend) : NO_VALUE;
}

/* If it is a number at all. */
static bool is_never_negative(const Shader *shader, Value value, int depth)
{
    const Node *node = ir_node(shader, value);
    if (facts_non_negative(ir_facts(shader, value)) || depth == MAX_SIGN_DEPTH)
        return facts_non_negative(ir_facts(shader, value));
    switch (node->op) {
    case IR_FSAT:
    case IR_FRACT:
    case IR_EXP2: return true;
    case IR_FMAX:
        return is_never_negative(shader, node->args[1], depth + 1) ||
               is_never_negative(shader, node->args[0], depth + 1);
    case IR_FMUL:
    case IR_FADD:
    case IR_FMIN:
        return (node->op == IR_FMUL && node->args[0] == node->args[1]) ||
               (is_never_negative(shader, node->args[1], depth + 1) &&
                is_never_negative(shader, node->args[0], depth + 1));
    default: return false;
    }
}

Value fold_float_extreme(const Fold *f)
{
    bool is_min = f->node->op == IR_FMIN;
    uint32_t inner;
    if (f->x.value == f->y.value)
        return f->x.value;

    /* A NaN saturates to 0, as it does in min(max(x, 0), 1). In the other order it gives 1. */
    if (term_has_constant(f, &f->x, is_min ? IR_FMAX : IR_FMIN, &inner) && constant_equals(f, is_min ? 1 : 0) &&
        inner == float_bits(is_min ? 0 : 1) && (is_min || !(is_exact(f->node) || is_exact(f->x.node))))
        return ir_unary(f->b, IR_FSAT, f->x.node->args[0]);

    /* Saturation is free in the instruction before. */
    if (is_min && constant_equals(f, 1) && !is_exact(f->node) && is_never_negative(f->b->shader, f->x.value, 0))
        return ir_unary(f->b, IR_FSAT, f->x.value);
    return !is_min && constant_equals(f, 0) && f->x.node->op == IR_FSAT ? f->x.value : NO_VALUE;
}

Value fold_idempotent(const Fold *f)
{
    return f->x.node->op == f->node->op ? f->x.value : NO_VALUE;
}

Value fold_rcp(const Fold *f)
{
    if (is_exact(f->node) || is_exact(f->x.node))
        return NO_VALUE;
    switch (f->x.node->op) {
    case IR_RCP: return f->x.node->args[0];
    case IR_SQRT: return ir_unary(f->b, IR_RSQ, f->x.node->args[0]);
    case IR_RSQ: return ir_unary(f->b, IR_SQRT, f->x.node->args[0]);
    default: return NO_VALUE;
    }
}

Value fold_signed_to_float(const Fold *f)
{
    return facts_non_negative(f->x.facts) ? ir_unary(f->b, IR_U2F, f->x.value) : NO_VALUE;
}

Value fold_float_to_integer(const Fold *f)
{
    bool rounds_alike = f->x.node->op == IR_TRUNC || (f->x.node->op == IR_FLOOR && f->node->op == IR_F2U);
    return rounds_alike ? ir_unary(f->b, f->node->op, f->x.node->args[0]) : NO_VALUE;
}
