/* Rules for 16-bit values. One lies in the low half of a dword, whose upper half may hold anything, or its neighbour.
 */
#include "codegen/fold/fold.h"

enum { HALF_BITS = 16, HALF_SIGN = 0x8000, MAX_STEPS = 8 };

Half ir_half_of(const Shader *shader, Value value, bool is_high)
{
    Half half = {value, is_high, false};
    for (int step = 0; step < MAX_STEPS; step++) {
        const Node *node = ir_node(shader, half.source);
        bool has_constant = ir_has(node->op, IR_EVALUATES) && ir_is(shader, node->args[1], IR_CONST);
        uint32_t constant = has_constant ? ir_node(shader, node->args[1])->imm : 0;
        uint32_t own_bits = constant >> (half.is_high ? HALF_BITS : 0) & low_mask(HALF_BITS);
        if (node->op == IR_JOIN)
            half = (Half){node->args[half.is_high], false, half.is_negated};
        else if ((node->op == IR_SHR || node->op == IR_SAR) && constant == HALF_BITS && !half.is_high)
            half = (Half){node->args[0], true, half.is_negated};
        else if (node->op == IR_XOR && has_constant && !(own_bits & ~HALF_SIGN))
            half = (Half){node->args[0], half.is_high, half.is_negated != (own_bits != 0)};
        else if (node->op == IR_AND && own_bits == low_mask(HALF_BITS))
            half.source = node->args[0];
        else
            break;
    }
    return half;
}

static Value in_low_half(Builder *b, Half half)
{
    return half.is_high ? ir_with_constant(b, IR_SHR, half.source, HALF_BITS) : half.source;
}

/* Signs change after the join, where a packed instruction does it for nothing. */
Value fold_join(const Fold *f)
{
    Half low = ir_half_of(f->b->shader, f->x.value, false), high = ir_half_of(f->b->shader, f->y.value, false);
    uint32_t signs = (low.is_negated ? HALF_SIGN : 0) | (high.is_negated ? SIGN_BIT : 0);
    if (low.source == high.source && !low.is_high && high.is_high)
        return ir_with_constant(f->b, IR_XOR, low.source, signs);
    if (!signs || low.source == high.source)
        return NO_VALUE;
    Value first = in_low_half(f->b, low), joined = ir_binary(f->b, IR_JOIN, first, in_low_half(f->b, high));
    return ir_with_constant(f->b, IR_XOR, joined, signs);
}

Value fold_to_half(const Fold *f)
{
    return f->x.node->op == IR_HALF_TO_FLOAT && !f->b->has_own_float_mode ? f->x.node->args[0] : NO_VALUE;
}

/* x + 0, x * 1 and x * 0, in each half that matters. */
Value fold_half_arithmetic(const Fold *f)
{
    uint32_t used = f->node->aux == LOW_HALF ? low_mask(HALF_BITS) : UINT32_MAX;
    if (!f->has_constant || f->node->flags & (NODE_EXACT | NODE_STEADY))
        return NO_VALUE;
    if (!(f->constant & used & ~BOTH_HALVES_SIGNS))
        return f->node->op == IR_HALF_ADD ? f->x.value : f->y.value;
    return f->node->op == IR_HALF_MUL && !((f->constant ^ BOTH_HALVES_ONE) & used) ? f->x.value : NO_VALUE;
}

Value ir_pack(Builder *b, const Value *parts, uint32_t count, uint32_t bits)
{
    if (count == 1)
        return parts[0];
    if (bits == HALF_BITS)
        return ir_binary(b, IR_JOIN, parts[0], parts[1]);
    if (count == 2) {
        Value mask = ir_constant(b, low_mask(bits));
        Value low = ir_binary(b, IR_AND, parts[0], mask);
        return ir_binary(b, IR_OR, low, ir_with_constant(b, IR_SHL, parts[1], bits));
    }

    /* Bytes that were unpacked from one dword need no work. */
    bool is_whole = true;
    for (uint32_t i = 1; i < count; i++) {
        const Node *part = ir_node(b->shader, parts[i]);
        is_whole &=
            part->op == IR_SHR && part->args[0] == parts[0] && ir_is_constant(b->shader, part->args[1], i * bits);
    }
    if (is_whole)
        return parts[0];
    Value low = ir_pack(b, parts, 2, bits);
    return ir_binary(b, IR_JOIN, low, ir_pack(b, parts + 2, count - 2, bits));
}
