/* Value numbering: when an earlier node may answer for a new one. */
#include "tests/codegen/fixture.h"

static const char sum[] = "(add x y)";

IR_TEST(numbering, shares_equal_nodes_only)
{
    static const struct {
        const char *first, *second;
        bool are_shared;
    } cases[] = {
        {"(add x y)", "(add y x)", true},
        {"(sub x y)", "(sub y x)", false},
        {"(fma x y z)", "(fma y x z)", true},
        {"(fma x y z)", "(fma x z y)", false},
        {"(scmp.lt x y)", "(scmp.gt y x)", true},
        {"(scmp.lt x y)", "(scmp.le x y)", false},
        {"(add.nowrap x z)", "(add x z)", false},
        {"(fmul x y)", "(fmul.exact x y)", false},
        {"0", "false", false},
        {"(read_first lane)", "(read_first lane)", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value first = fixture_build(b, cases[i].first), second = fixture_build(b, cases[i].second);
        cr_expect_eq(first == second, cases[i].are_shared, "%s and %s", cases[i].first, cases[i].second);
    }
}

IR_TEST(numbering, survives_the_growth_of_its_table)
{
    Value x = fixture_build(b, "x"), values[1000];
    for (uint32_t i = 0; i < COUNT_OF(values); i++)
        values[i] = ir_with_constant(b, IR_XOR, x, i);
    for (uint32_t i = 0; i < COUNT_OF(values); i++)
        cr_assert_eq(ir_with_constant(b, IR_XOR, x, i), values[i], "x ^ %u", i);
}

IR_TEST(numbering, reaches_into_regions_but_not_across_or_out_of_them)
{
    fixture_switch(b, OPT_FLATTEN, false);
    Value before = fixture_build(b, "(mul x y)");
    ir_open_if(b, fixture_build(b, "p"));
    cr_assert_eq(fixture_build(b, "(mul x y)"), before);
    Value first = fixture_build(b, sum), constant = ir_constant(b, 77);
    ir_else(b);
    Value second = fixture_build(b, sum);
    cr_assert_neq(second, first);
    ir_close_if(b);
    Value after = fixture_build(b, sum);
    cr_assert(after != first && after != second, "%s", fixture_ir(b));
    cr_assert_eq(ir_constant(b, 77), constant);
    cr_assert_str_empty(fixture_ir_error(b));
}

IR_TEST(numbering, reaches_out_of_a_flattened_if)
{
    ir_open_if(b, fixture_build(b, "p"));
    Value inside = fixture_build(b, sum);
    ir_else(b);
    ir_close_if(b);
    cr_assert_eq(fixture_build(b, sum), inside, "%s", fixture_ir(b));
}

IR_TEST(numbering, reaches_a_finished_loop_only_through_an_escape)
{
    BreakTarget loop = ir_open_loop(b, NULL, 0);
    Value inside = fixture_build(b, sum);
    ir_break_if(b, fixture_build(b, "p"), loop);
    ir_close_loop(b);
    cr_assert_neq(fixture_build(b, sum), inside);

    Value user = ir_unary(b, IR_REVERSE, inside), escape = ir_node(b->shader, user)->args[0];
    cr_assert(ir_is(b->shader, escape, IR_ESCAPE) && ir_node(b->shader, escape)->args[0] == inside, "%s",
              fixture_ir(b));
    cr_assert_eq(ir_visible(b, inside), escape);
    cr_assert_str_empty(fixture_ir_error(b));
}

IR_TEST(numbering, shares_a_load_until_its_memory_may_change)
{
    static const struct {
        Space loaded;
        IrOp between;
        Space written;
        bool is_shared;
    } cases[] = {
        {SPACE_BUFFER, IR_NOP, 0, true},
        {SPACE_BUFFER, IR_STORE, SPACE_BUFFER, false},
        {SPACE_BUFFER, IR_STORE, SPACE_SHARED, true},
        {SPACE_SHARED, IR_STORE, SPACE_SHARED, false},
        {SPACE_SCRATCH, IR_STORE, SPACE_SCRATCH, false},
        {SPACE_CONSTANT_BUFFER, IR_STORE, SPACE_BUFFER, true},
        {SPACE_SHARED, IR_BARRIER, 0, false},
        {SPACE_BUFFER, IR_FENCE, 0, false},
        {SPACE_KERNARG, IR_BARRIER, 0, true},
        {SPACE_BUFFER, IR_LOOP, 0, false},
        {SPACE_CONSTANT_BUFFER, IR_LOOP, 0, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_restart(b);
        Value x = fixture_build(b, "x"), y = fixture_build(b, "y"), first = fixture_load(b, cases[i].loaded, x, 0);
        if (cases[i].between == IR_STORE)
            fixture_store(b, cases[i].written, y, y);
        else if (cases[i].between == IR_LOOP)
            ir_open_loop(b, NULL, 0);
        else if (cases[i].between != IR_NOP)
            ir_build(b, (Node){.op = cases[i].between});
        cr_expect_eq(fixture_load(b, cases[i].loaded, x, 0) == first, cases[i].is_shared, "%s", fixture_ir(b));
    }
}

IR_TEST(numbering, forgets_a_load_after_a_store_in_one_arm)
{
    Value x = fixture_build(b, "x"), first = fixture_load(b, SPACE_BUFFER, x, 0);
    ir_open_if(b, fixture_build(b, "p"));
    fixture_store(b, SPACE_BUFFER, x, x);
    ir_else(b);
    ir_close_if(b);
    cr_assert_neq(fixture_load(b, SPACE_BUFFER, x, 0), first, "%s", fixture_ir(b));
}

IR_TEST(numbering, never_shares_a_coherent_load)
{
    Value x = fixture_build(b, "x"), first = fixture_load(b, SPACE_BUFFER, x, NODE_COHERENT);
    cr_assert_neq(fixture_load(b, SPACE_BUFFER, x, NODE_COHERENT), first);
}
