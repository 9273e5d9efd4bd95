/* Rules for comparisons. Most lead to a test against zero, which needs no literal and which SCC often holds already. */
#include "codegen/fold/fold.h"

static Value test_zero(Builder *b, Value x, bool wants_zero)
{
    return ir_test(b, IR_UCMP, wants_zero ? REL_EQ : REL_NE, x, 0);
}

/* A ballot equals that of `true` if no lane voted against. The same lanes must be active for all three. */
static Value test_vote(const Fold *f, const Term *vote, const Term *all)
{
    Builder *b = f->b;
    if (vote->node->imm != all->node->imm || !ir_is_constant(b->shader, all->node->args[0], UINT32_MAX) ||
        vote->node->block != b->block || all->node->block != b->block ||
        min_u32(vote->value, all->value) < b->latest_write[SPACE_SCRATCH])
        return NO_VALUE;
    Node against = *vote->node;
    against.args[0] = ir_unary(b, IR_NOT, against.args[0]);
    return test_zero(b, ir_build(b, against), f->node->imm == REL_EQ);
}

static Value fold_equality(const Fold *f)
{
    unsigned wanted = f->node->imm;
    const Node *x = f->x.node;
    uint32_t inner;
    if (x->op == IR_BALLOT && f->y.node->op == IR_BALLOT) {
        Value folded = test_vote(f, &f->x, &f->y);
        return folded ? folded : test_vote(f, &f->y, &f->x);
    }
    if (fold_constant_is(f, 0) && (x->op == IR_SUB || x->op == IR_XOR))
        return ir_compare(f->b, IR_UCMP, wanted, x->args[0], x->args[1]);
    if (f->has_constant && term_has_constant(f, &f->x, IR_ADD, &inner))
        return ir_test(f->b, IR_UCMP, wanted, x->args[0], f->constant - inner);
    if (f->has_constant && is_power_of_two(f->constant) && term_is_within(&f->x, f->constant))
        return test_zero(f->b, f->x.value, wanted == REL_NE);
    return NO_VALUE;
}

/* x > m asks whether any bit above a low mask is set. Where x is masked anyway, that costs nothing. */
static Value fold_unsigned_order(const Fold *f)
{
    unsigned wanted = f->node->imm;
    uint32_t low = f->constant - (wanted == REL_LT || wanted == REL_GE), mask;
    if (low == 0)
        return test_zero(f->b, f->x.value, wanted & REL_LT);
    if (is_low_mask(low) && f->constant > GREATEST_SMALL_CONSTANT && term_has_constant(f, &f->x, IR_AND, &mask))
        return test_zero(f->b, ir_with_constant(f->b, IR_AND, f->x.node->args[0], mask & ~low), wanted & REL_LT);
    return NO_VALUE;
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
    if (is_signed && (relation_is_equality(wanted) || both_positive))
        return ir_compare(f->b, IR_UCMP, wanted, f->x.value, f->y.value);
    if (relation_is_equality(wanted))
        return fold_equality(f);
    return !is_signed && f->has_constant ? fold_unsigned_order(f) : NO_VALUE;
}

/* The operation that lets one comparison stand for two with the same right side, or IR_NOP. A NaN loses to a number. */
static IrOp joining_operation(const Fold *f, const Node *test)
{
    bool is_any = f->node->op == IR_OR;
    if (test->op == IR_UCMP)
        return test->imm == (is_any ? REL_NE : REL_EQ) && ir_is_constant(f->b->shader, test->args[1], 0) ? IR_OR
                                                                                                         : IR_NOP;
    unsigned order = (is_any ? test->imm : ~test->imm) & (REL_NE | REL_UNORDERED);
    if (test->op != IR_FCMP || test->flags || ir_type(f->b, test->args[0]) != IR_B32)
        return IR_NOP;
    return order == REL_LT ? IR_FMIN : order == REL_GT ? IR_FMAX : IR_NOP;
}

/* The same test, with `shared` on the right if it is one of the sides. */
static Node with_right_side(const Node *test, Value shared)
{
    Node turned = *test;
    if (test->args[0] == shared) {
        turned.args[0] = test->args[1];
        turned.args[1] = shared;
        turned.imm = relation_swapped(test->imm);
    }
    return turned;
}

Value fold_joined_tests(const Fold *f)
{
    const Node *x = f->x.node, *y = f->y.node;
    if (!ir_has(x->op, IR_COMPARES) || x->op != y->op || x->flags != y->flags)
        return NO_VALUE;
    Value shared = x->args[x->args[1] == y->args[0] || x->args[1] == y->args[1]];
    Node test = with_right_side(x, shared), other = with_right_side(y, shared);
    if (test.imm != other.imm || test.args[1] != other.args[1])
        return NO_VALUE;
    IrOp op = joining_operation(f, &test);
    if (op == IR_NOP)
        return NO_VALUE;
    return ir_compare(f->b, test.op, test.imm, ir_binary(f->b, op, test.args[0], other.args[0]), test.args[1]);
}
