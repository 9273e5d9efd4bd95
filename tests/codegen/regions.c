/* Uniformity and demand, on the smallest regions that show each rule. */
#include "tests/codegen/fixture.h"

static const char uniform[] = "(ucmp.lt x 9)", divergent[] = "(ucmp.lt lane 9)";

static Value keep(Builder *b, Value value)
{
    fixture_store(b, SPACE_BUFFER, NO_VALUE, value);
    return value;
}

/* Gives a new slot a value in each arm of an if that stays, and returns what the slot then holds. */
static Value build_merge(Builder *b, const char *condition, const char *first, const char *second)
{
    fixture_switch(b, OPT_FLATTEN, false);
    Slot slot = ir_new_slot(b, fixture_build(b, "undef"));
    ir_open_if(b, fixture_build(b, condition));
    ir_write_slot(b, slot, fixture_build(b, first));
    ir_else(b);
    ir_write_slot(b, slot, fixture_build(b, second));
    ir_close_if(b);
    return ir_read_slot(b, slot);
}

typedef struct {
    Value phi, step, after;
} Counter;

/* for (i = 0; i < limit; i += step) */
static Counter build_counter(Builder *b, const char *limit, const char *step)
{
    Slot slot = ir_new_slot(b, ir_constant(b, 0));
    BreakTarget loop = ir_open_loop(b, &slot, 1);
    Counter counter = {.phi = ir_read_slot(b, slot)};
    ir_break_if(b, ir_compare(b, IR_UCMP, REL_GE, counter.phi, fixture_build(b, limit)), loop);
    counter.step = ir_binary(b, IR_ADD, counter.phi, fixture_build(b, step));
    ir_write_slot(b, slot, counter.step);
    ir_close_loop(b);
    counter.after = ir_read_slot(b, slot);
    return counter;
}

IR_TEST(uniformity, spreads_from_operands_and_from_the_vector_unit)
{
    static const struct {
        const char *expression;
        Spread want;
    } cases[] = {
        {"(mul x y)", SPREAD_SCALAR},
        {"(mul x lane)", SPREAD_DIVERGENT},
        {"(add (rcp x) y)", SPREAD_UNIFORM},
        {"(ubfe x 3 4)", SPREAD_SCALAR},
        {"(ubfe x y 4)", SPREAD_UNIFORM},
        {"(prefer_scalar (rcp x))", SPREAD_SCALAR},
        {"(prefer_scalar lane)", SPREAD_DIVERGENT},
        {"(read_first lane)", SPREAD_SCALAR},
        {"(lanes_below_lo x 0)", SPREAD_DIVERGENT},
        {"(select (ucmp.lt lane 9) x y)", SPREAD_DIVERGENT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_restart(b);
        Value value = keep(b, fixture_build(b, cases[i].expression));
        Spread got = fixture_analyse(b).spread[value];
        cr_expect_eq(got, cases[i].want, "%s has spread %d", cases[i].expression, got);
    }
}

IR_TEST(uniformity, of_a_load_depends_on_its_space_and_address)
{
    static const Spread at_uniform_address[SPACE_COUNT] = {
        [SPACE_BUFFER] = SPREAD_UNIFORM, [SPACE_SHARED] = SPREAD_UNIFORM, [SPACE_SCRATCH] = SPREAD_DIVERGENT};
    for (Space space = 0; space < SPACE_COUNT; space++) {
        Value same = keep(b, fixture_load(b, space, fixture_build(b, "x"), 0));
        Value different = keep(b, fixture_load(b, space, fixture_build(b, "lane"), 0));
        const uint8_t *spread = fixture_analyse(b).spread;
        cr_expect_eq(spread[same], at_uniform_address[space], "space %d", space);
        cr_expect_eq(spread[different], SPREAD_DIVERGENT, "space %d", space);
    }
}

IR_TEST(uniformity, of_a_phi_needs_a_uniform_branch_and_uniform_operands)
{
    Value scalar = keep(b, build_merge(b, uniform, "1", "y"));
    Value by_branch = keep(b, build_merge(b, divergent, "1", "y"));
    Value by_operand = keep(b, build_merge(b, uniform, "1", "lane"));
    Analysis a = fixture_analyse(b);
    cr_assert_eq(a.spread[scalar], SPREAD_SCALAR);
    cr_assert_eq(a.spread[by_branch], SPREAD_DIVERGENT);
    cr_assert_eq(a.spread[by_operand], SPREAD_DIVERGENT);
    cr_assert(a.flow[ir_node(b->shader, by_branch)->imm].is_divergent);
    cr_assert(!a.flow[ir_node(b->shader, by_operand)->imm].is_divergent);
}

IR_TEST(uniformity, of_a_counter_ends_with_a_loop_that_lanes_leave_at_different_times)
{
    static const struct {
        const char *limit, *step;
        Spread inside, after;
    } cases[] = {
        {"x", "1", SPREAD_SCALAR, SPREAD_SCALAR},
        {"lane", "1", SPREAD_SCALAR, SPREAD_DIVERGENT},
        {"x", "lane", SPREAD_DIVERGENT, SPREAD_DIVERGENT},
        {"x", "(rcp y)", SPREAD_UNIFORM, SPREAD_UNIFORM},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_restart(b);
        Counter counter = build_counter(b, cases[i].limit, cases[i].step);
        keep(b, counter.after);
        const uint8_t *spread = fixture_analyse(b).spread;
        cr_expect(spread[counter.phi] == cases[i].inside && spread[counter.after] == cases[i].after,
                  "spread %d inside and %d after\n%s", spread[counter.phi], spread[counter.after], fixture_ir(b));
    }
}

IR_TEST(uniformity, is_lost_along_a_long_chain_of_loop_phis)
{
    Slot slots[12];
    Value phis[COUNT_OF(slots)];
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        slots[i] = ir_new_slot(b, ir_constant(b, 0));
    BreakTarget loop = ir_open_loop(b, slots, COUNT_OF(slots));
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        phis[i] = ir_read_slot(b, slots[i]);
    Value user = keep(b, ir_unary(b, IR_REVERSE, phis[0]));
    ir_break_if(b, fixture_build(b, uniform), loop);
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        ir_write_slot(b, slots[i], i + 1 < COUNT_OF(slots) ? phis[i + 1] : fixture_build(b, "lane"));
    ir_close_loop(b);
    cr_assert_eq(fixture_analyse(b).spread[user], SPREAD_DIVERGENT, "%s", fixture_ir(b));
}

IR_TEST(uniformity, is_lost_by_a_uniform_break_under_a_divergent_if)
{
    BreakTarget loop = ir_open_loop(b, NULL, 0);
    uint32_t outer_if = b->shader->regions.count;
    Value inside = fixture_load(b, SPACE_BUFFER, NO_VALUE, NODE_COHERENT);
    ir_open_if(b, fixture_build(b, divergent));
    ir_break_if(b, fixture_build(b, uniform), loop);
    ir_else(b);
    ir_close_if(b);
    ir_close_loop(b);
    Value after = keep(b, ir_visible(b, inside));

    Analysis a = fixture_analyse(b);
    cr_assert(a.flow[ir_loop_of(b->shader, inside)].is_divergent && a.flow[outer_if].is_crossed);
    cr_assert(a.spread[inside] == SPREAD_UNIFORM && a.escapes[inside]);
    cr_assert_eq(a.spread[after], SPREAD_DIVERGENT);
}

IR_TEST(uniformity, is_lost_by_a_uniform_break_out_of_a_loop_that_other_lanes_have_left)
{
    BreakTarget block = ir_open_block(b), loop = ir_open_loop(b, NULL, 0);
    keep(b, fixture_build(b, "y"));
    ir_open_if(b, fixture_build(b, uniform));
    Value exit = b->shader->nodes.count;
    ir_break(b, block);
    ir_else(b);
    ir_break_if(b, fixture_build(b, divergent), loop);
    ir_close_loop(b);
    keep(b, fixture_build(b, "z"));
    ir_close_block(b);
    cr_assert_eq(fixture_analyse(b).spread[exit], SPREAD_DIVERGENT, "%s", fixture_ir(b));
}

IR_TEST(demand, keeps_a_store_that_nothing_loads_only_in_a_buffer)
{
    for (Space space = SPACE_BUFFER; space < SPACE_COUNT; space++) {
        fixture_restart(b);
        Value store = fixture_store(b, space, NO_VALUE, fixture_build(b, "x"));
        Value load = fixture_load(b, space, fixture_build(b, "y"), 0);
        cr_expect_eq(fixture_analyse(b).uses[store], space == SPACE_BUFFER, "space %d", space);
        keep(b, load);
        cr_expect(fixture_analyse(b).uses[store], "space %d", space);
    }
}

IR_TEST(demand, counts_the_uses_by_live_nodes_only)
{
    Value sum = fixture_build(b, "(add x y)"), dead = fixture_build(b, "(reverse (add x y))");
    Value load = fixture_load(b, SPACE_BUFFER, dead, 0), square = keep(b, ir_binary(b, IR_MUL, sum, sum));
    const uint32_t *uses = fixture_analyse(b).uses;
    cr_assert(uses[sum] == 2 && uses[square] == 1 && !uses[dead] && !uses[load], "%s", fixture_ir(b));
}

IR_TEST(demand, keeps_a_branch_only_for_a_live_phi)
{
    Value dead = build_merge(b, uniform, "1", "y"), live = keep(b, build_merge(b, divergent, "1", "y"));
    Value dead_condition = fixture_build(b, uniform), live_condition = fixture_build(b, divergent);
    const uint32_t *uses = fixture_analyse(b).uses;
    cr_assert(!uses[dead] && !uses[dead_condition] && uses[live] && uses[live_condition], "%s", fixture_ir(b));
}

IR_TEST(demand, drops_a_loop_that_feeds_only_itself)
{
    Counter dead = build_counter(b, "x", "1"), live = build_counter(b, "y", "2");
    keep(b, live.after);
    const uint32_t *uses = fixture_analyse(b).uses;
    cr_assert(!uses[dead.phi] && !uses[dead.step] && uses[live.step], "%s", fixture_ir(b));
    cr_assert(!uses[ir_region(b->shader, ir_loop_of(b->shader, dead.phi))->begin]);
}

IR_TEST(demand, keeps_a_loop_without_an_exit)
{
    ir_open_loop(b, NULL, 0);
    uint32_t loop = b->loop;
    ir_close_loop(b);
    cr_assert(fixture_analyse(b).uses[ir_region(b->shader, loop)->begin]);
}

IR_TEST(demand, knows_the_channels_that_live_nodes_read)
{
    Value tuple = ir_build(b, (Node){.op = IR_DESCRIPTOR, .type = IR_B128});
    ir_extract(b, tuple, 0);
    keep(b, ir_extract(b, tuple, 1));
    keep(b, ir_extract(b, tuple, 3));
    cr_assert_eq(fixture_analyse(b).channels[tuple], 0xA);
}

IR_TEST(regions, merge_with_undef_needs_no_phi_if_the_other_value_is_clean_and_available)
{
    Value clean = fixture_build(b, "(add x y)");
    fixture_build(b, "(add.nowrap x y)");
    cr_assert_eq(build_merge(b, uniform, "(add x y)", "undef"), clean);
    cr_assert(ir_is(b->shader, build_merge(b, uniform, "(add.nowrap x y)", "undef"), IR_PHI));
    cr_assert(ir_is(b->shader, build_merge(b, uniform, "(mul x y)", "undef"), IR_PHI));
    cr_assert_str_empty(fixture_ir_error(b));
}
