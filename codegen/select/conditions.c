/*
 * Uniform conditions. SCC does not last, so a scalar comparison is done again for each user, which costs no more than
 * testing its mask.
 */
#include "codegen/select/selector.h"

enum { MAX_CHAIN_DEPTH = 4 };

static void append_comparison(Selector *s, Opcode op, unsigned relation, Operand x, Operand y)
{
    Operand sources[2] = {x, y};
    select_fit_literals(s, sources);
    mir_append(s->p, op, 0, sources, 2)->imm = relation;
}

/* Logic sets SCC to "not zero" by itself, and one bit has a test of its own. Returns whether it did one of those. */
static bool test_bits(Selector *s, const Node *test, bool may_invert, bool *inverts)
{
    Value value = test->args[0];
    const Node *logic = select_node(s, value), *mask = select_node(s, logic->args[1]);
    if (!relation_is_equality(test->imm) || !ir_is_constant(s->shader, test->args[1], 0) ||
        (logic->op != IR_AND && logic->op != IR_OR) || s->analysis->uses[value] > 1 ||
        !context_wants(s->p->context, OPT_PATTERNS))
        return false;
    bool is_one_bit = logic->op == IR_AND && mask->op == IR_CONST && is_power_of_two(mask->imm);
    if (!is_one_bit && test->imm == REL_EQ && !may_invert)
        return false;

    Operand x = select_as_scalar(s, logic->args[0]);
    if (is_one_bit)
        append_comparison(s, S_BITCMP_B32, test->imm, x, mir_constant(trailing_zeros(mask->imm)));
    else
        select_scalar_2(s, logic->op == IR_AND ? S_AND_B32 : S_OR_B32, x, select_as_scalar(s, logic->args[1]));
    *inverts = !is_one_bit && test->imm == REL_EQ;
    return true;
}

/* Returns whether SCC holds the opposite. "Not zero" is preferred, as the instruction before may have said it. */
static bool compare(Selector *s, const Node *test, bool may_invert)
{
    bool inverts = may_invert && test->imm == REL_EQ && ir_is_constant(s->shader, test->args[1], 0);
    if (test_bits(s, test, may_invert, &inverts))
        return inverts;
    Operand x = select_as_scalar(s, test->args[0]);
    append_comparison(s, test->op == IR_SCMP ? S_CMP_I32 : S_CMP_U32, inverts ? REL_NE : test->imm, x,
                      select_as_scalar(s, test->args[1]));
    return inverts;
}

bool select_scc(Selector *s, Value condition, bool may_invert)
{
    Program *p = s->p;
    const Node *node = select_node(s, condition);
    bool is_scalar = select_is_scalar(s, condition), inverts = false;
    if (is_scalar && ir_has(node->op, IR_COMPARES)) {
        inverts = compare(s, node, may_invert);
    } else if (is_scalar && (node->op == IR_AND || node->op == IR_OR)) {
        Opcode op = mir_mask_op(p, node->op == IR_AND ? S_AND_B32 : S_OR_B32);
        select_scalar_2(s, op, select_operand(s, node->args[0]), select_operand(s, node->args[1]));
    } else {
        select_scalar_2(s, mir_mask_op(p, S_AND_B32), select_operand(s, condition), mir_exec(p));
    }
    LIST_LAST(p->code).flags |= INST_GLUED;
    return inverts;
}

/* Scalar comparisons, joined by logic that has no other use. */
static bool is_chain(const Selector *s, Value value, int depth)
{
    const Node *node = select_node(s, value);
    if (ir_has(node->op, IR_COMPARES))
        return select_is_scalar(s, value);
    return (node->op == IR_AND || node->op == IR_OR) && s->analysis->uses[value] == 1 && depth < MAX_CHAIN_DEPTH &&
           is_chain(s, node->args[0], depth + 1) && is_chain(s, node->args[1], depth + 1);
}

/* A branch for each comparison is cheaper than turning them into masks. */
void select_branch(Selector *s, Value condition, bool holds, uint32_t label)
{
    Program *p = s->p;
    const Node *node = select_node(s, condition);
    if (ir_has(node->op, IR_COMPARES) || !context_wants(p->context, OPT_BRANCHES) || !is_chain(s, condition, 0)) {
        bool inverts = select_scc(s, condition, true);
        mir_append_bare(p, holds != inverts ? S_CBRANCH_SCC1 : S_CBRANCH_SCC0, label);
        select_label(s, P_LABEL, p->label_count++);
        return;
    }
    bool decides = node->op == IR_OR; /* the value with which the first operand settles it */
    uint32_t after = p->label_count++;
    select_branch(s, node->args[0], decides, decides == holds ? label : after);
    select_branch(s, node->args[1], holds, label);
    select_label(s, P_LABEL, after);
}
