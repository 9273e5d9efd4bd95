/*
 * Rules for floats. Vulkan lets a compiler reassociate, and ignore NaNs, infinities and the sign of zero, except in
 * operations that are marked exact.
 */
#include <math.h>

#include "codegen/fold/fold.h"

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

Value fold_fadd(const Fold *f)
{
    return constant_equals(f, 0) && !is_exact(f->node) ? f->x.value : NO_VALUE;
}

Value fold_fmul(const Fold *f)
{
    uint32_t inner;
    if (!f->has_constant || is_exact(f->node))
        return NO_VALUE;
    if (constant_equals(f, 0))
        return f->y.value;
    if (constant_equals(f, 1))
        return f->x.value;
    if (constant_equals(f, -1))
        return ir_unary(f->b, IR_FNEG, f->x.value);
    if (f->x.node->op == IR_FNEG)
        return ir_with_constant(f->b, IR_FMUL, f->x.node->args[0], f->constant ^ SIGN_BIT);
    if (term_has_constant(f, &f->x, IR_FMUL, &inner) && !is_exact(f->x.node)) {
        float product = bits_float(inner) * bits_float(f->constant);
        if (isnormal(product))
            return ir_with_float(f->b, IR_FMUL, f->x.node->args[0], product);
    }
    return NO_VALUE;
}

Value fold_fma(const Fold *f)
{
    Value addend = f->node->args[2];
    bool has_trivial_part = constant_equals(f, 0) || constant_equals(f, 1) || constant_equals(f, -1) ||
                            ir_is_constant(f->b->shader, addend, 0);
    return has_trivial_part && !is_exact(f->node) ? ir_fmad(f->b, f->x.value, f->y.value, addend) : NO_VALUE;
}

Value fold_float_extreme(const Fold *f)
{
    bool is_min = f->node->op == IR_FMIN;
    uint32_t inner;
    if (f->x.value == f->y.value)
        return f->x.value;

    /* A NaN saturates to 0, as it does in min(max(x, 0), 1). In the other order it gives 1. */
    if (term_has_constant(f, &f->x, is_min ? IR_FMAX : IR_FMIN, &inner) && constant_equals(f, is_min ? 1 : 0) &&
        inner == float_bits(is_min ? 0 : 1) && (is_min || !is_exact(f->node)))
        return ir_unary(f->b, IR_FSAT, f->x.node->args[0]);
    return NO_VALUE;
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
