/* Rules for selects. */
#include "codegen/fold/fold.h"

/* A select hides poison in the arm that it does not take, and logic would not. */
static Value select_as_logic(Builder *b, Value condition, Value other, bool constant)
{
    if (ir_facts(b->shader, other)->may_poison)
        other = ir_unary(b, IR_FREEZE, other);
    return constant ? ir_binary(b, IR_OR, condition, other)
                    : ir_binary(b, IR_AND, ir_unary(b, IR_NOT, condition), other);
}

/* x < y ? x : y and its kin. The test is no equality. */
static Value select_as_extreme(const Fold *f, Value yes, Value no)
{
    const Node *test = f->x.node;
    if (test->op != IR_UCMP && test->op != IR_SCMP)
        return NO_VALUE;
    bool in_order = test->args[0] == yes && test->args[1] == no;
    if (!in_order && !(test->args[0] == no && test->args[1] == yes))
        return NO_VALUE;
    static const IrOp extremes[2][2] = {{IR_UMAX, IR_UMIN}, {IR_SMAX, IR_SMIN}};
    return ir_binary(f->b, extremes[test->op == IR_SCMP][(bool)(test->imm & REL_LT) == in_order], yes, no);
}

/* Whether `other` is what `equal` is anyway, when the masked bits of x are zero. */
static Value spare_test_of_mask(const Fold *f, Value x, uint32_t mask, Value equal, Term other)
{
    uint32_t amount, high, step;
    if (ir_is_constant(f->b->shader, equal, 0) && term_has_constant(f, &other, IR_SHL, &amount) &&
        other.node->args[0] == x && ~mask << amount == 0)
        return other.value;

    /* Rounding up: (x & m) == 0 ? x : (x + m + 1) & ~m is (x + m) & ~m. */
    if (equal != x || !is_low_mask(mask) || !term_has_constant(f, &other, IR_AND, &high) || high != ~mask)
        return NO_VALUE;
    Term sum = fold_operand(f, &other, 0);
    if (!term_has_constant(f, &sum, IR_ADD, &step) || sum.node->args[0] != x || step - mask > 1)
        return NO_VALUE;
    return ir_with_constant(f->b, IR_AND, ir_with_constant(f->b, IR_ADD, x, mask), high);
}

/* Tests that only restate what one arm gives anyway. */
static Value spare_equality(const Fold *f, Value equal, Value other)
{
    const Value *sides = f->x.node->args;
    Term left = fold_term(f, sides[0]);
    uint32_t mask;
    if ((sides[0] == equal && sides[1] == other) || (sides[0] == other && sides[1] == equal))
        return other;
    if (ir_is_constant(f->b->shader, sides[1], 0) && term_has_constant(f, &left, IR_AND, &mask))
        return spare_test_of_mask(f, left.node->args[0], mask, equal, fold_term(f, other));
    return NO_VALUE;
}

/* c ? x + 1 : x is an addition with a carry. */
static Value select_as_carry(const Fold *f, const Value arms[2])
{
    for (int i = 0; i < 2; i++) {
        Term sum = fold_term(f, arms[i]);
        uint32_t step;
        if (term_has_constant(f, &sum, IR_ADD, &step) && step == 1 && sum.node->args[0] == arms[!i] &&
            (i == 0 || ir_has(f->x.node->op, IR_COMPARES)))
            return ir_binary(f->b, IR_ADD, arms[!i],
                             ir_bool_to_bits(f->b, i ? ir_unary(f->b, IR_NOT, f->x.value) : f->x.value));
    }
    return NO_VALUE;
}

Value fold_select(const Fold *f)
{
    Builder *b = f->b;
    const Shader *shader = b->shader;
    Value condition = f->x.value, arms[2] = {f->node->args[1], f->node->args[2]};
    if (arms[0] == arms[1])
        return arms[0];
    if (f->x.node->op == IR_NOT)
        return ir_select(b, f->x.node->args[0], arms[1], arms[0]);

    for (int i = 0; i < 2; i++) {
        Node arm = *ir_node(shader, arms[i]);
        Value other = arms[!i];
        if (arm.op == IR_UNDEF && context_wants(b->context, OPT_UNDEF))
            return ir_unary(b, IR_FREEZE, other);
        if (arm.op == IR_SELECT && arm.args[0] == condition) {
            arms[i] = arm.args[1 + i];
            return ir_select(b, condition, arms[0], arms[1]);
        }
        if (arm.type == IR_BOOL && (arm.op == IR_CONST || arms[i] == condition)) {
            bool constant = arm.op == IR_CONST ? arm.imm != 0 : i == 0;
            return select_as_logic(b, i ? ir_unary(b, IR_NOT, condition) : condition, other, constant);
        }
        /* glslang spells `a || b` as `!a ? b : a`. */
        if (ir_has(arm.op, IR_COMPARES) && ir_unary(b, IR_NOT, arms[i]) == condition)
            return select_as_logic(b, i ? arms[i] : condition, other, i != 0);
    }
    const Node *test = f->x.node;
    Value folded = test->op == IR_UCMP && relation_is_equality(test->imm)
                       ? spare_equality(f, arms[test->imm == REL_NE], arms[test->imm == REL_EQ])
                       : select_as_extreme(f, arms[0], arms[1]);
    return folded ? folded : select_as_carry(f, arms);
}
