/* Rules for logic, shifts and bit fields. The logic rules serve booleans too. */
#include "codegen/fold/fold.h"

static bool are_complements(const Fold *f)
{
    if (f->y.node->op == IR_NOT && f->y.node->args[0] == f->x.value)
        return true;
    return ir_has(f->x.node->op, IR_COMPARES) && f->x.node->op == f->y.node->op &&
           f->x.node->args[0] == f->y.node->args[0] && f->x.node->args[1] == f->y.node->args[1] &&
           (f->x.node->imm ^ f->y.node->imm) == (f->x.node->op == IR_FCMP ? REL_ORDERED | REL_UNORDERED : REL_ORDERED);
}

/* Whether every bit that may be set in x is surely set in y. */
static bool is_subset(const Term *x, const Term *y)
{
    return x->value == y->value || (x->facts->zeros | y->facts->ones) == UINT32_MAX;
}

Value fold_and(const Fold *f)
{
    uint32_t amount;
    if (is_subset(&f->x, &f->y))
        return f->x.value;
    if (is_subset(&f->y, &f->x))
        return f->y.value;
    if (are_complements(f))
        return ir_typed_constant(f->b, f->node->type, 0);
    if (!f->has_constant || !is_low_mask(f->constant))
        return NO_VALUE;

    uint32_t width = 32 - leading_zeros(f->constant);
    bool is_shifted = term_has_constant(f, &f->x, IR_SHR, &amount) || term_has_constant(f, &f->x, IR_SAR, &amount);
    if (is_shifted && amount + width <= 32)
        return ir_field(f->b, IR_UBFE, f->x.node->args[0], amount, width);
    return NO_VALUE;
}

/* x | (~x & z) = x | z, which is what a flattened `x || z` leaves. */
static Value drop_needless_guard(const Fold *f)
{
    if (f->y.node->op == IR_AND)
        for (int i = 0; i < 2; i++) {
            Fold guard = {.x = f->x, .y = {.node = ir_node(f->b->shader, f->y.node->args[i])}};
            if (are_complements(&guard))
                return ir_binary(f->b, IR_OR, f->x.value, f->y.node->args[!i]);
        }
    return NO_VALUE;
}

Value fold_or(const Fold *f)
{
    if (is_subset(&f->x, &f->y))
        return f->y.value;
    if (is_subset(&f->y, &f->x))
        return f->x.value;
    if (are_complements(f))
        return ir_typed_constant(f->b, f->node->type, UINT32_MAX);
    return drop_needless_guard(f);
}

Value fold_xor(const Fold *f)
{
    if (f->x.value == f->y.value)
        return ir_typed_constant(f->b, f->node->type, 0);
    return fold_constant_is(f, UINT32_MAX) ? ir_unary(f->b, IR_NOT, f->x.value) : NO_VALUE;
}

Value fold_not(const Fold *f)
{
    Node inner = *f->x.node;
    if (inner.op == IR_NOT)
        return inner.args[0];
    if (!ir_has(inner.op, IR_COMPARES))
        return NO_VALUE;
    inner.imm ^= inner.op == IR_FCMP ? REL_ORDERED | REL_UNORDERED : REL_ORDERED;
    return ir_build(f->b, inner);
}

static Value shift_by_constant(const Fold *f, IrOp op, uint32_t amount)
{
    Value inner_value = f->x.node->args[0];
    uint32_t inner;
    if (amount == 0)
        return f->x.value;
    if (term_has_constant(f, &f->x, op, &inner)) {
        if (inner + amount > 31 && op != IR_SAR)
            return ir_constant(f->b, 0);
        return ir_with_constant(f->b, op, inner_value, min_u32(inner + amount, 31));
    }
    if (op == IR_SHL) {
        if (term_has_constant(f, &f->x, IR_MUL, &inner))
            return ir_with_constant(f->b, IR_MUL, inner_value, inner << amount);
        if (term_has_constant(f, &f->x, IR_SHR, &inner) && inner == amount)
            return ir_with_constant(f->b, IR_AND, inner_value, ~low_mask(amount));
        return NO_VALUE;
    }
    if (term_has_constant(f, &f->x, IR_SHL, &inner) && inner <= amount)
        return ir_field(f->b, op == IR_SHR ? IR_UBFE : IR_SBFE, inner_value, amount - inner, 32 - amount);
    if (op == IR_SHR && term_has_constant(f, &f->x, IR_AND, &inner) && is_low_mask(inner >> amount))
        return ir_field(f->b, IR_UBFE, inner_value, amount, 32 - leading_zeros(inner >> amount));
    return NO_VALUE;
}

Value fold_shift(const Fold *f)
{
    IrOp op = f->node->op;
    uint32_t mask;
    if (term_has_constant(f, &f->y, IR_AND, &mask) && (mask & 31) == 31)
        return ir_binary(f->b, op, f->x.value, f->y.node->args[0]);
    if (op == IR_SAR && facts_non_negative(f->x.facts))
        return ir_binary(f->b, IR_SHR, f->x.value, f->y.value);
    if (!f->has_constant)
        return NO_VALUE;
    if (f->constant > 31)
        return ir_with_constant(f->b, op, f->x.value, f->constant & 31);
    return shift_by_constant(f, op, f->constant);
}

Value fold_field(const Fold *f)
{
    const Node *width_node = ir_node(f->b->shader, f->node->args[2]);
    if (!f->has_constant || width_node->op != IR_CONST)
        return NO_VALUE;

    bool is_signed = f->node->op == IR_SBFE;
    uint32_t offset = f->constant & 31, width = width_node->imm & 31;
    uint32_t significant = is_signed ? 33U - f->x.facts->sign_bits : 32 - leading_zeros(f->x.facts->max);
    if (width == 0)
        return ir_constant(f->b, 0);
    if (offset + width >= significant)
        return ir_with_constant(f->b, is_signed ? IR_SAR : IR_SHR, f->x.value, offset);
    if (offset == 0 && !is_signed)
        return ir_with_constant(f->b, IR_AND, f->x.value, low_mask(width));
    return NO_VALUE;
}
