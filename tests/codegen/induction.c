/* What a loop's phis are known to be, against running the loop; and what moves out of a loop. */
#include <stdio.h>

#include "codegen/analysis/facts.h"
#include "tests/codegen/fixture.h"

/* Where the test of `for (i = start;; i = next) if (leaves) break;` stands. */
typedef enum { AT_TOP, NEGATED_BY_ARM, IN_A_BRANCH, WITHOUT_A_BREAK, AS_A_CONTINUE, AFTER_FOUR_IFS } Shape;

typedef struct {
    const char *start, *leaves, *next;
    Shape shape;
} Loop;

typedef struct {
    Value counter, derived;
} Built;

static void build_branch(Builder *b, Value condition)
{
    ir_open_if(b, condition);
    fixture_store(b, SPACE_BUFFER, NO_VALUE, ir_constant(b, 1));
    ir_else(b);
    ir_close_if(b);
}

static Built build_loop(Builder *b, const Loop *loop)
{
    fixture_restart(b);
    fixture_switch(b, OPT_FLATTEN, false);
    Slot slot = ir_new_slot(b, fixture_build(b, loop->start));
    BreakTarget exit = ir_open_loop(b, &slot, 1);
    Atom atoms[2] = {{"i", ir_read_slot(b, slot)}};
    Value leaves = fixture_build_with(b, loop->leaves, atoms), other = fixture_build(b, "q");
    for (int i = 0; i < 4 && loop->shape == AFTER_FOUR_IFS; i++)
        build_branch(b, other);

    if (loop->shape == WITHOUT_A_BREAK) {
        build_branch(b, leaves);
    } else if (loop->shape == IN_A_BRANCH) {
        ir_open_if(b, other);
        ir_break_if(b, leaves, exit);
        ir_else(b);
        ir_close_if(b);
    } else if (loop->shape == AS_A_CONTINUE) {
        ir_break_if(b, leaves, ir_open_block(b));
        ir_close_block(b);
    } else {
        ir_break_if(b, loop->shape == NEGATED_BY_ARM ? ir_unary(b, IR_NOT, leaves) : leaves, exit);
        ir_node(b->shader, LIST_LAST(b->shader->regions).begin)->aux = loop->shape == NEGATED_BY_ARM;
    }
    Built built = {atoms->value, fixture_build_with(b, "(shl i 2)", atoms)};
    ir_write_slot(b, slot, fixture_build_with(b, loop->next, atoms));
    ir_close_loop(b);
    return built;
}

IR_TEST(induction, finds_bounds_and_steady_bits)
{
    static const uint32_t any = UINT32_MAX;
    const struct {
        Loop loop;
        uint32_t max, low_zeros, low_ones;
    } cases[] = {
        {{"0", "(ucmp.ge i 100)", "(add i 1)", AT_TOP}, 100, 0, 0},
        {{"0", "(ucmp.gt i 100)", "(add i 1)", AT_TOP}, 101, 0, 0},
        {{"0", "(scmp.ge i 100)", "(add i 4)", AT_TOP}, 103, 2, 0},
        {{"1", "(ucmp.ge i lane)", "(add i 2)", AT_TOP}, 64, 0, 1},
        {{"0", "(ucmp.le (and x 255) i)", "(add i lane)", AT_TOP}, 254 + 63, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(add (and x 7) i)", AT_TOP}, 106, 0, 0},
        {{"lane", "(ucmp.le lane i)", "(add i 2)", AT_TOP}, 64, 0, 0},
        {{"lane", "(ucmp.ge i 100)", "(add lane i)", AT_TOP}, 99 + 63, 0, 0},
        {{"500", "(ucmp.ge i 100)", "(add i 1)", AT_TOP}, 500, 0, 0},
        {{"0", "(scmp.ge i x)", "(add i 1)", AT_TOP}, INT32_MAX, 0, 0},
        {{"0", "(scmp.ge i 0)", "(add i 1)", AT_TOP}, 1, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(add i 1)", NEGATED_BY_ARM}, 100, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(add i 1)", AFTER_FOUR_IFS}, 100, 0, 0},
        {{"7", "(ucmp.ge i 100)", "(and x 31)", AT_TOP}, 31, 0, 0},
        {{"8", "(ucmp.ge i 100)", "i", AT_TOP}, 8, 3, 0},

        {{"0", "(scmp.gt i x)", "(add i 1)", AT_TOP}, any, 0, 0},
        {{"0", "(scmp.ge i x)", "(add i 2)", AT_TOP}, any - 1, 1, 0},
        {{"0", "(ucmp.ge i x)", "(add i 1)", AT_TOP}, any, 0, 0},
        {{"0", "(ucmp.eq i 100)", "(add i 3)", AT_TOP}, any, 0, 0},
        {{"0", "(ucmp.lt i 100)", "(add i 1)", AT_TOP}, any, 0, 0},
        {{"0", "(fcmp.nlt i 100)", "(add i 1)", AT_TOP}, any, 0, 0},
        {{"0", "(ucmp.ge lane (and y 7))", "(add i 1)", AT_TOP}, any, 0, 0},
        {{"0", "(ucmp.le lane (and y 7))", "(add i 1)", AT_TOP}, any, 0, 0},
        {{"x", "(scmp.ge i 100)", "(add i 1)", AT_TOP}, any, 0, 0},
        {{"-4", "(scmp.ge i 100)", "(add i 1)", AT_TOP}, any, 0, 0},
        {{"0", "(scmp.ge i 100)", "(add i -1)", AT_TOP}, any, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(mul i 3)", AT_TOP}, any, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(add (shl x 2) 1)", AT_TOP}, any - 2, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(add x 1)", AT_TOP}, any, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(add i 1)", IN_A_BRANCH}, any, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(add i 1)", WITHOUT_A_BREAK}, any, 0, 0},
        {{"0", "(ucmp.ge i 100)", "(add i 1)", AS_A_CONTINUE}, any, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Built built = build_loop(b, &cases[i].loop);
        Facts got = *ir_facts(b->shader, built.counter);
        cr_expect(got.max == cases[i].max && trailing_zeros(~got.zeros) == cases[i].low_zeros &&
                      trailing_zeros(~got.ones) == cases[i].low_ones,
                  "case %zu: at most 0x%x, zeros 0x%x, ones 0x%x", i, got.max, got.zeros, got.ones);
    }
}

IR_TEST(induction, tells_the_body_unless_known_bits_are_off)
{
    Built built = build_loop(b, &(Loop){"0", "(ucmp.ge i 100)", "(add i 1)", AT_TOP});
    cr_expect_eq(ir_facts(b->shader, built.derived)->max, 400);
    built = build_loop(b, &(Loop){"0", "(ucmp.ge i x)", "(add i 2)", AT_TOP});
    cr_expect_eq(ir_facts(b->shader, built.derived)->zeros, 7);
    built = build_loop(b, &(Loop){"8", "(ucmp.ge i x)", "i", AT_TOP});
    cr_expect_eq(ir_facts(b->shader, built.derived)->max, 32);

    fixture_switch(b, OPT_KNOWN_BITS, false);
    Slot slot = ir_new_slot(b, ir_constant(b, 0));
    ir_open_loop(b, &slot, 1);
    Value counter = ir_read_slot(b, slot);
    ir_write_slot(b, slot, ir_with_constant(b, IR_ADD, counter, 2));
    ir_close_loop(b);
    cr_expect_eq(ir_facts(b->shader, counter)->zeros, 0);
}

static int64_t fuel_to_close(Builder *b, const char *start, const char *next)
{
    fixture_restart(b);
    Slot slot = ir_new_slot(b, fixture_build(b, start));
    ir_open_loop(b, &slot, 1);
    Atom atoms[2] = {{"i", ir_read_slot(b, slot)}};
    ir_write_slot(b, slot, fixture_build_with(b, next, atoms));
    int64_t before = b->context->fuel;
    ir_close_loop(b);
    return before - b->context->fuel;
}

IR_TEST(induction, sweeps_the_body_again_only_for_a_number_that_is_small_or_even)
{
    int64_t plain = fuel_to_close(b, "1", "(add i 2)");
    cr_expect_gt(fuel_to_close(b, "0", "(add i 2)"), plain);
    int64_t boolean = fuel_to_close(b, "true", "(or (not i) true)");
    cr_expect_eq(fuel_to_close(b, "false", "(and (not i) false)"), boolean);
}

/* Near the ends of both ranges, where a counter may step over its limit and wrap. */
static uint32_t near_an_end(void)
{
    static const uint32_t ends[] = {0, 0, 20, SIGN_BIT};
    uint32_t end = ends[random_below(COUNT_OF(ends))];
    return end + random_below(17) - 8;
}

IR_TEST(induction, holds_in_every_round_of_random_loops)
{
    static const char *const relations[] = {"lt", "eq", "le", "gt", "ne", "ge"};
    for (int round = 0; round < 4000; round++) {
        uint32_t start = near_an_end(), limit = near_an_end(),
                 step = random_below(4) ? 1 + random_below(8) : near_an_end();
        unsigned relation = 1 + random_below(COUNT_OF(relations));
        IrOp test = random_below(2) ? IR_UCMP : IR_SCMP;
        char texts[3][48];
        snprintf(texts[0], sizeof *texts, "%u", start);
        snprintf(texts[1], sizeof *texts, "(%s.%s i %u)", ir_ops[test].name, relations[relation - 1], limit);
        snprintf(texts[2], sizeof *texts, "(add i %u)", step);
        Built built = build_loop(b, &(Loop){texts[0], texts[1], texts[2], AT_TOP});

        for (uint32_t i = start, trips = 0; trips < 40; i += step, trips++) {
            if (!facts_allow(ir_facts(b->shader, built.counter), i) ||
                !facts_allow(ir_facts(b->shader, built.derived), i << 2))
                cr_assert_fail("from %s by %s until %s, i reaches %u in\n%s", texts[0], texts[2], texts[1], i,
                               fixture_ir(b));
            if (ir_evaluate(test, relation, (uint32_t[3]){i, limit}))
                break;
        }
    }
}

/* Returns how many of the expression's nodes stand before the loop afterwards. */
static unsigned count_hoisted(Builder *b, const char *expression, bool is_in_branch)
{
    fixture_restart(b);
    Slot slot = ir_new_slot(b, ir_constant(b, 0));
    BreakTarget exit = ir_open_loop(b, &slot, 1);
    Atom atoms[2] = {{"i", ir_read_slot(b, slot)}};
    ir_break_if(b, fixture_build_with(b, "(ucmp.ge i z)", atoms), exit);
    if (is_in_branch)
        ir_open_if(b, fixture_build_with(b, "(ucmp.eq i y)", atoms));
    fixture_store(b, SPACE_BUFFER, atoms->value, fixture_build_with(b, expression, atoms));
    if (is_in_branch && ir_else(b))
        ir_close_if(b);
    ir_write_slot(b, slot, fixture_build_with(b, "(add i 1)", atoms));
    ir_close_loop(b);

    Analysis analysis = {0};
    analyse_demand(b->shader, &analysis);
    hoist_invariants(b->shader, &analysis);
    unsigned count = 0;
    while (!ir_is(b->shader, analysis.code.items[count], IR_LOOP))
        cr_assert_eq(ir_loop_of(b->shader, analysis.code.items[count++]), 0);
    return count;
}

IR_TEST(hoisting, takes_arithmetic_that_every_round_would_repeat)
{
    cr_expect_eq(count_hoisted(b, "(add (sqrt (mul x y)) i)", false), 2);
    cr_expect_eq(count_hoisted(b, "(add (sqrt (mul x y)) i)", true), 0);
    cr_expect_eq(count_hoisted(b, "(sqrt (mul x i))", false), 0);
    cr_expect_eq(count_hoisted(b, "(select (ucmp.lt x y) (fneg x) (fabs y))", false), 0);
    cr_expect_eq(count_hoisted(b, "(read_first lane)", false), 0);
#define FOUR(x) "(sin (cos (sin (cos " x "))))"
    cr_expect_eq(count_hoisted(b, FOUR(FOUR(FOUR(FOUR("x")))), false), 12);
}
