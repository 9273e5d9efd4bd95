/* Rules for integer arithmetic. */
#include "codegen/fold/fold.h"

static bool is_negation(const Fold *f, const Term *term)
{
    return term->node->op == IR_SUB && ir_is_constant(f->b->shader, term->node->args[0], 0);
}

static Value add_difference(const Fold *f, const Term *difference, const Term *other)
{
    if (difference->node->op != IR_SUB)
        return NO_VALUE;
    const Value *args = difference->node->args;
    if (args[1] == other->value)
        return args[0];
    if (ir_is(f->b->shader, args[0], IR_CONST) && (other->node->op == IR_CONST || is_negation(f, difference)))
        return ir_binary(f->b, IR_SUB, ir_binary(f->b, IR_ADD, args[0], other->value), args[1]);
    return NO_VALUE;
}

/* Flipping the bits of a low mask that holds x is m - x, and there the constants merge. */
static Value add_to_complement(const Fold *f)
{
    uint32_t mask = UINT32_MAX;
    if (!f->has_constant || (f->x.node->op != IR_NOT && !term_has_constant(f, &f->x, IR_XOR, &mask)))
        return NO_VALUE;
    Term inner = fold_operand(f, &f->x, 0);
    if (!is_low_mask(mask) || !term_is_within(&inner, mask))
        return NO_VALUE;
    return ir_binary(f->b, IR_SUB, ir_constant(f->b, mask + f->constant), inner.value);
}

Value fold_add(const Fold *f)
{
    Value folded = add_to_complement(f);
    folded = folded ? folded : add_difference(f, &f->x, &f->y);
    return folded ? folded : add_difference(f, &f->y, &f->x);
}

Value fold_sub(const Fold *f)
{
    if (f->x.value == f->y.value)
        return ir_constant(f->b, 0);
    if (f->has_constant)
        return ir_with_constant(f->b, IR_ADD, f->x.value, -f->constant);
    if (f->x.node->op == IR_CONST && is_low_mask(f->x.node->imm) && term_is_within(&f->y, f->x.node->imm))
        return ir_binary(f->b, IR_XOR, f->y.value, f->x.value);
    if (f->x.node->op == IR_ADD)
        for (int i = 0; i < 2; i++)
            if (f->x.node->args[i] == f->y.value)
                return f->x.node->args[!i];
    if (f->y.node->op == IR_SUB && f->y.node->args[0] == f->x.value)
        return f->y.node->args[1];
    if (is_negation(f, &f->y))
        return ir_binary(f->b, IR_ADD, f->x.value, f->y.node->args[1]);
    return NO_VALUE;
}

static Value multiply_by_bit(const Fold *f, const Term *bit, const Term *other)
{
    if (bit->node->op == IR_SHL && ir_is_constant(f->b->shader, bit->node->args[0], 1))
        return ir_binary(f->b, IR_SHL, other->value, bit->node->args[1]);
    if (ir_is_flag(f->b->shader, bit->value, 1))
        return ir_select(f->b, bit->node->args[0], other->value, bit->node->args[2]);
    return NO_VALUE;
}

Value fold_mul(const Fold *f)
{
    uint32_t amount;
    if (!f->has_constant) {
        Value folded = multiply_by_bit(f, &f->x, &f->y);
        return folded ? folded : multiply_by_bit(f, &f->y, &f->x);
    }
    if (f->constant == 0)
        return f->y.value;
    if (f->constant == UINT32_MAX)
        return ir_negate(f->b, f->x.value);
    if (is_power_of_two(f->constant))
        return ir_with_constant(f->b, IR_SHL, f->x.value, trailing_zeros(f->constant));
    if (term_has_constant(f, &f->x, IR_SHL, &amount))
        return ir_with_constant(f->b, IR_MUL, f->x.node->args[0], f->constant << (amount & 31));
    return NO_VALUE;
}

Value fold_umulh(const Fold *f)
{
    if (f->has_constant && f->constant > 1 && is_power_of_two(f->constant))
        return ir_with_constant(f->b, IR_SHR, f->x.value, 32 - trailing_zeros(f->constant));
    return NO_VALUE;
}

Value fold_extreme(const Fold *f)
{
    IrOp op = f->node->op;
    bool is_min = op == IR_UMIN || op == IR_SMIN;
    unsigned relations = known_relations(f->x.facts, f->y.facts, op == IR_SMIN || op == IR_SMAX);
    if (f->x.value == f->y.value || !(relations & (is_min ? REL_GT : REL_LT)))
        return f->x.value;
    if (!(relations & (is_min ? REL_LT : REL_GT)))
        return f->y.value;
    return NO_VALUE;
}
