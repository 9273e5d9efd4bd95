/* Rules for shifts and bit fields. */
#include "codegen/fold/fold.h"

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
