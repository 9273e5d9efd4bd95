/*
 * Undef and poison, by refinement: a rewrite may narrow what an expression can give, and never widen it. So where the
 * expression as written has one value, the folded one has that value, whatever its undefs read; where it is not poison,
 * neither is the folded one; and a value that the facts call clean is.
 */
#include "codegen/analysis/facts.h"
#include "tests/codegen/fixture.h"

enum { STEPS = 10, LEAVES = 8, MOST_NODES = 256 };

/* Ordered by how much each allows. */
typedef enum { ONE_VALUE, ANY_VALUE, POISON } State;

typedef struct {
    State state;
    uint32_t bits; /* what the hardware computes */
} Outcome;

static Outcome run_node(const Node *node, const Outcome *outcomes, Inputs in)
{
    Outcome x = outcomes[node->args[0]], y = outcomes[node->args[1]], z = outcomes[node->args[2]];
    switch (node->op) {
    case IR_CONST: return (Outcome){ONE_VALUE, node->imm};
    case IR_UNDEF: return (Outcome){ANY_VALUE, node->type == IR_BOOL ? -random_below(2) : random_edge()};
    case IR_INPUT: return (Outcome){ONE_VALUE, node->type == IR_BOOL ? -(uint32_t)in.p : node->imm ? in.y : in.x};
    case IR_FREEZE: return (Outcome){min_u32(x.state, ANY_VALUE), x.bits};
    default: break;
    }
    Outcome result = {max_u32(max_u32(x.state, y.state), z.state),
                      ir_evaluate(node->op, node->imm, (uint32_t[]){x.bits, y.bits, z.bits})};
    if (node->op == IR_SELECT && x.state == ONE_VALUE)
        return x.bits ? y : z;
    if (node->flags & NODE_NO_WRAP && (result.bits < x.bits || result.state == ANY_VALUE))
        result.state = POISON;
    return result;
}

typedef struct {
    Value plain, folded;
} Twin;

static Twin pick(const Builder *b, const Twin *twins, uint32_t count, IrType type)
{
    for (;;) {
        Twin twin = twins[count - 1 - random_below(random_below(2) ? 3 : count)];
        if (ir_type(b, twin.plain) == type)
            return twin;
    }
}

static Twin build_step(Builder *b, const Twin *twins, uint32_t count)
{
    static const IrOp ops[] = {IR_ADD,  IR_ADD,  IR_SUB,    IR_AND,    IR_OR,     IR_NOT,
                               IR_UCMP, IR_UCMP, IR_SELECT, IR_SELECT, IR_SELECT, IR_FREEZE};
    IrOp op = ops[random_below(COUNT_OF(ops))];
    IrType type = op >= IR_AND && op != IR_UCMP && random_below(2) ? IR_BOOL : IR_B32;
    Node plain = {
        .op = op, .type = op == IR_UCMP ? IR_BOOL : type, .flags = op == IR_ADD && random_below(4) ? NODE_NO_WRAP : 0};
    plain.imm = op == IR_UCMP ? 1 + random_below(6) : 0;
    Node folded = plain;
    for (unsigned i = 0; i < ir_ops[op].operand_count; i++) {
        Twin operand = pick(b, twins, count, op == IR_SELECT && i == 0 ? IR_BOOL : type);
        plain.args[i] = operand.plain;
        folded.args[i] = operand.folded;
    }
    Value written = ir_append(b, plain);
    return (Twin){written, ir_build(b, folded)};
}

static bool refines(Outcome folded, Outcome plain)
{
    return plain.state == ONE_VALUE ? folded.state != POISON && folded.bits == plain.bits : folded.state <= plain.state;
}

static void check_twins(Builder *b, const Twin *twins, Inputs in)
{
    Outcome outcomes[MOST_NODES] = {{ONE_VALUE, 0}};
    for (Value value = 1; value < b->shader->nodes.count; value++)
        outcomes[value] = run_node(ir_node(b->shader, value), outcomes, in);
    for (const Twin *twin = twins; twin < twins + LEAVES + STEPS; twin++)
        if (!refines(outcomes[twin->folded], outcomes[twin->plain]))
            cr_assert_fail("%%%u does not refine %%%u for %s in\n%s", twin->folded, twin->plain, fixture_inputs(b, in),
                           fixture_ir(b));
    for (Value value = 1; value < b->shader->nodes.count; value++)
        if (outcomes[value].state == POISON && !ir_facts(b->shader, value)->may_poison)
            cr_assert_fail("%%%u is poison for %s in\n%s", value, fixture_inputs(b, in), fixture_ir(b));
}

IR_TEST(refinement, holds_for_random_expressions_with_undef_and_poison)
{
    static const char *const leaves[LEAVES] = {"true", "false", "p", "0", "1", "undef", "y", "x"};
    for (int round = 0; round < 3000; round++) {
        fixture_restart(b);
        Twin twins[LEAVES + STEPS];
        for (uint32_t i = 0; i < LEAVES; i++)
            twins[i].plain = twins[i].folded = fixture_build(b, leaves[i]);
        for (uint32_t i = LEAVES; i < LEAVES + STEPS; i++)
            twins[i] = build_step(b, twins, i);
        cr_assert_leq(b->shader->nodes.count, MOST_NODES);

        /* Every input of two bits, extended with its sign so that sums wrap. */
        for (uint32_t n = 0; n < 32; n++)
            check_twins(b, twins, (Inputs){.x = n % 4 - 2, .y = n / 4 % 4 - 2, .p = n / 16});
    }
}

/* What a slot holds after `if (p) slot = first; else slot = second;`. An arm's own values are made inside it. */
static Value merge(Builder *b, const char *first, const char *second)
{
    fixture_switch(b, OPT_FLATTEN, false);
    Slot slot = ir_new_slot(b, ir_constant(b, 0));
    ir_open_if(b, fixture_build(b, "p"));
    ir_write_slot(b, slot, fixture_build(b, first));
    ir_else(b);
    ir_write_slot(b, slot, fixture_build(b, second));
    ir_close_if(b);
    return ir_read_slot(b, slot);
}

IR_TEST(refinement, drops_a_phi_with_undef_only_for_a_value_that_is_available_and_no_poison)
{
    Value x = fixture_build(b, "x"), poison = fixture_build(b, "(add.nowrap x y)");
    cr_expect_eq(merge(b, "x", "undef"), x);
    Value unset = fixture_build(b, "undef");
    cr_expect_eq(merge(b, "undef", "undef"), unset);
    cr_expect_eq(merge(b, "undef", "x"), x);
    cr_expect_eq(merge(b, "(add.nowrap x y)", "(add.nowrap x y)"), poison);

    static const struct {
        const char *first, *second;
        bool may_undef, may_poison;
    } phis[] = {
        {"(add.nowrap x y)", "undef", true, true},
        {"undef", "(add.nowrap x y)", true, true},
        {"(mul x y)", "undef", true, false},
        {"x", "y", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(phis); i++) {
        Value phi = merge(b, phis[i].first, phis[i].second);
        const Facts *facts = ir_facts(b->shader, phi);
        cr_expect(ir_is(b->shader, phi, IR_PHI) && facts->may_undef == phis[i].may_undef &&
                      facts->may_poison == phis[i].may_poison,
                  "case %zu", i);
    }

    Value bounded = merge(b, "lane", "7");
    cr_expect_eq(ir_facts(b->shader, bounded)->max, 63);
    fixture_switch(b, OPT_KNOWN_BITS, false);
    bounded = merge(b, "lane", "7");
    cr_expect_eq(ir_facts(b->shader, bounded)->max, UINT32_MAX);
    fixture_switch(b, OPT_UNDEF, false);
    cr_expect_neq(merge(b, "x", "undef"), x);
}

IR_TEST(refinement, keeps_a_freeze_of_undef_and_drops_a_store_of_it)
{
    cr_expect_eq(fixture_store(b, SPACE_BUFFER, NO_VALUE, fixture_build(b, "undef")), NO_VALUE);
    fixture_switch(b, OPT_UNDEF, false);
    cr_expect_neq(fixture_store(b, SPACE_BUFFER, NO_VALUE, fixture_build(b, "undef")), NO_VALUE);
    Value frozen = fixture_build(b, "(freeze (select p x undef))");
    cr_expect(ir_is(b->shader, frozen, IR_FREEZE));
}

IR_TEST(refinement, lets_undef_agree_with_a_value_on_either_side_of_it)
{
    Value x = fixture_build(b, "x");
    Slot slot = ir_new_slot(b, ir_constant(b, 0));
    BreakTarget block = ir_open_block(b);
    ir_write_slot(b, slot, x);
    ir_break_if(b, fixture_build(b, "p"), block);
    ir_write_slot(b, slot, ir_undef(b, IR_B32));
    ir_break_if(b, fixture_build(b, "q"), block);
    ir_write_slot(b, slot, x);
    ir_close_block(b);
    cr_expect_eq(ir_read_slot(b, slot), x);
}

IR_TEST(refinement, takes_an_undefined_condition_as_false_and_lets_logic_read_undef)
{
    Value x = fixture_build(b, "x"), y = fixture_build(b, "y"), unset = ir_undef(b, IR_BOOL);
    cr_expect_eq(ir_select(b, unset, x, y), y);
    fixture_switch(b, OPT_UNDEF, false);
    Value logic = fixture_build(b, "(select p (ucmp.lt (select q x undef) y) false)");
    cr_expect_eq(logic, fixture_build(b, "(and p (ucmp.lt (select q x undef) y))"));
}
