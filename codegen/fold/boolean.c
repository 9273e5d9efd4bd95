/* Rules for integer comparisons and selects. */
#include "codegen/fold/fold.h"

static bool is_equality(unsigned relation)
{
    return relation == REL_EQ || relation == REL_NE;
}

Value fold_compare(const Fold *f)
{
    bool is_signed = f->node->op == IR_SCMP;
    unsigned wanted = f->node->imm;
    unsigned possible = f->x.value == f->y.value ? REL_EQ : known_relations(f->x.facts, f->y.facts, is_signed);
    if (!(possible & wanted) || !(possible & ~wanted))
        return ir_bool(f->b, possible & wanted);

    /* One spelling for each test, so that equal ones are shared. */
    bool both_positive = facts_non_negative(f->x.facts) && facts_non_negative(f->y.facts);
    if (is_signed && (is_equality(wanted) || both_positive))
        return ir_compare(f->b, IR_UCMP, wanted, f->x.value, f->y.value);

    if (is_equality(wanted) && fold_constant_is(f, 0) && (f->x.node->op == IR_SUB || f->x.node->op == IR_XOR))
        return ir_compare(f->b, IR_UCMP, wanted, f->x.node->args[0], f->x.node->args[1]);
    return NO_VALUE;
}

/* A select hides poison in the arm that it does not take, and logic would not. */
static Value select_as_logic(Builder *b, Value condition, Value other, bool constant)
{
    if (ir_facts(b->shader, other)->may_poison)
        other = ir_unary(b, IR_FREEZE, other);
    return constant ? ir_binary(b, IR_OR, condition, other)
                    : ir_binary(b, IR_AND, ir_unary(b, IR_NOT, condition), other);
}

/* x < y ? x : y and its kin. */
static Value select_as_extreme(const Fold *f, Value yes, Value no)
{
    const Node *test = f->x.node;
    if ((test->op != IR_UCMP && test->op != IR_SCMP) || is_equality(test->imm))
        return NO_VALUE;
    bool in_order = test->args[0] == yes && test->args[1] == no;
    if (!in_order && !(test->args[0] == no && test->args[1] == yes))
        return NO_VALUE;
    static const IrOp extremes[2][2] = {{IR_UMAX, IR_UMIN}, {IR_SMAX, IR_SMIN}};
    return ir_binary(f->b, extremes[test->op == IR_SCMP][(bool)(test->imm & REL_LT) == in_order], yes, no);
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
    return select_as_extreme(f, arms[0], arms[1]);
}
