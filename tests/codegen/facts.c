/* Known bits, bounds and sign bits against ir_evaluate, and the spread of undef and poison. */
#include "codegen/analysis/facts.h"

#include "tests/codegen/fixture.h"

#define FACTS_FORMAT "{zeros %x, ones %x, max %x, sign bits %u}"
#define FACTS_FIELDS(facts) (facts).zeros, (facts).ones, (facts).max, (facts).sign_bits

enum { SET_SIZE = 3, ROUNDS = 4000 };

/* Some values, and facts that hold for them all. */
typedef struct {
    uint32_t values[SET_SIZE];
    Facts facts;
} Set;

static Set random_set(void)
{
    uint32_t base = random_edge(), varying = random_edge();
    Set set = {.facts = {.zeros = UINT32_MAX, .ones = UINT32_MAX, .sign_bits = 32}};
    for (int i = 0; i < SET_SIZE; i++) {
        uint32_t x = random_below(8) ? base ^ (random_edge() & varying) : random_edge();
        set.values[i] = x;
        set.facts.zeros &= ~x;
        set.facts.ones &= x;
        set.facts.max = max_u32(set.facts.max, x);
        set.facts.sign_bits = min_u32(set.facts.sign_bits, leading_zeros(x & SIGN_BIT ? ~x : x));
    }
    if (random_below(4) == 0) {
        set.facts.zeros &= random_edge();
        set.facts.ones &= random_edge();
    }
    facts_tighten(&set.facts);
    return set;
}

/* A select's condition is a boolean. */
static Set random_operand(IrOp op, unsigned index)
{
    return op == IR_SELECT && index == 0 ? (Set){{0, UINT32_MAX}, facts_unknown()} : random_set();
}

static void check_operation(IrOp op)
{
    Set sets[3];
    unsigned choices = 1;
    for (unsigned i = 0; i < 3; i++) {
        bool is_used = i < ir_ops[op].operand_count;
        sets[i] = is_used ? random_operand(op, i) : (Set){.facts = facts_unknown()};
        choices *= is_used ? SET_SIZE : 1;
    }
    Facts got = known_bits(op, &sets[0].facts, &sets[1].facts, &sets[2].facts);
    for (unsigned i = 0; i < choices; i++) {
        uint32_t args[3] = {sets[0].values[i % SET_SIZE], sets[1].values[i / SET_SIZE % SET_SIZE],
                            sets[2].values[i / SET_SIZE / SET_SIZE]};
        uint32_t bits = ir_evaluate(op, REL_LT, args);
        if (!facts_allow(&got, bits))
            cr_assert_fail("%s %x %x %x = %x, against " FACTS_FORMAT " from " FACTS_FORMAT FACTS_FORMAT FACTS_FORMAT,
                           ir_ops[op].name, args[0], args[1], args[2], bits, FACTS_FIELDS(got),
                           FACTS_FIELDS(sets[0].facts), FACTS_FIELDS(sets[1].facts), FACTS_FIELDS(sets[2].facts));
    }
}

Test(facts, hold_for_every_result_of_every_operation)
{
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        for (int round = 0; round < ROUNDS && ir_has(op, IR_EVALUATES); round++)
            check_operation(op);
}

Test(facts, of_either_value_hold_for_both)
{
    for (int round = 0; round < ROUNDS; round++) {
        Set x = random_set(), y = random_set();
        Facts got = known_either(&x.facts, &y.facts);
        for (int i = 0; i < SET_SIZE; i++)
            cr_assert(facts_allow(&got, x.values[i]) && facts_allow(&got, y.values[i]), "%x or %x: " FACTS_FORMAT,
                      x.values[i], y.values[i], FACTS_FIELDS(got));
    }
}

static unsigned relation_of(uint32_t x, uint32_t y, bool is_signed)
{
    return x == y ? REL_EQ : (is_signed ? (int32_t)x < (int32_t)y : x < y) ? REL_LT : REL_GT;
}

Test(facts, allow_every_relation_that_occurs)
{
    for (int round = 0; round < 10 * ROUNDS; round++) {
        Set x = random_set(), y = random_set();
        bool is_signed = round % 2;
        unsigned got = known_relations(&x.facts, &y.facts, is_signed), want = 0;
        for (int i = 0; i < SET_SIZE * SET_SIZE; i++)
            want |= relation_of(x.values[i / SET_SIZE], y.values[i % SET_SIZE], is_signed);
        cr_assert(!(want & ~got), "signed %d: relations %u, not within %u, from " FACTS_FORMAT FACTS_FORMAT, is_signed,
                  want, got, FACTS_FIELDS(x.facts), FACTS_FIELDS(y.facts));
    }
}

Test(facts, of_two_constants_allow_one_relation)
{
    for (int round = 0; round < ROUNDS; round++) {
        Inputs in = random_inputs();
        Facts x = facts_constant(in.x), y = facts_constant(in.y);
        cr_assert_eq(known_relations(&x, &y, in.p), relation_of(in.x, in.y, in.p), "%x, %x, signed %d", in.x, in.y,
                     in.p);
    }
}

enum { WIDTH = 4, MASK = (1 << WIDTH) - 1, FACT_COUNT = 3 * 3 * 3 * 3 };

/* Each of WIDTH bits from `shift` up is zero, one or unknown. The others are zero. */
static Facts nth_fact(unsigned n, unsigned shift)
{
    Facts facts = facts_unknown();
    facts.zeros = ~((uint32_t)MASK << shift);
    for (unsigned bit = shift; bit < shift + WIDTH; bit++, n /= 3) {
        facts.zeros |= (uint32_t)(n % 3 == 0) << bit;
        facts.ones |= (uint32_t)(n % 3 == 1) << bit;
    }
    facts_tighten(&facts);
    return facts;
}

static void check_exact(IrOp op, unsigned shift)
{
    for (unsigned pair = 0; pair < FACT_COUNT * FACT_COUNT; pair++) {
        Facts x = nth_fact(pair / FACT_COUNT, shift), y = nth_fact(pair % FACT_COUNT, shift), z = facts_unknown();
        uint32_t zeros = UINT32_MAX, ones = UINT32_MAX;
        for (uint32_t i = 0; i <= MASK; i++)
            for (uint32_t k = 0; k <= MASK && facts_allow(&x, i << shift); k++)
                if (facts_allow(&y, k << shift)) {
                    uint32_t bits = ir_evaluate(op, 0, (uint32_t[3]){i << shift, k << shift});
                    zeros &= ~bits;
                    ones &= bits;
                }
        Facts got = known_bits(op, &x, &y, &z);
        cr_assert(got.zeros == zeros && got.ones == ones,
                  "%s of " FACTS_FORMAT FACTS_FORMAT " gives " FACTS_FORMAT ", not zeros %x, ones %x", ir_ops[op].name,
                  FACTS_FIELDS(x), FACTS_FIELDS(y), FACTS_FIELDS(got), zeros, ones);
    }
}

Test(facts, of_logic_sums_and_differences_are_exactly_the_bits_that_all_results_share)
{
    static const IrOp ops[] = {IR_AND, IR_OR, IR_XOR, IR_NOT, IR_ADD, IR_SUB};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        check_exact(ops[i], 0);
        check_exact(ops[i], 32 - WIDTH);
    }
}

/* The values that a fact about `width` bits allows, at one of three places, and those facts exactly. */
typedef struct {
    uint32_t values[1 << WIDTH], count;
    Facts facts;
} Choices;

typedef enum { AT_BOTTOM, AT_TOP, SIGN_EXTENDED, PLACE_COUNT } Place;

static Choices nth_choices(unsigned n, unsigned width, Place place)
{
    Choices choices = {.facts = {.zeros = UINT32_MAX, .ones = UINT32_MAX, .sign_bits = 32}};
    Facts pattern = nth_fact(n, 0);
    for (uint32_t small = 0; small < 1U << width; small++) {
        if (!facts_allow(&pattern, small))
            continue;
        uint32_t top = small << (32 - width);
        uint32_t x = place == AT_BOTTOM ? small : place == AT_TOP ? top : shift_right_signed(top, 32 - width);
        choices.values[choices.count++] = x;
        choices.facts.zeros &= ~x;
        choices.facts.ones &= x;
        choices.facts.max = max_u32(choices.facts.max, x);
        choices.facts.sign_bits = min_u32(choices.facts.sign_bits, facts_constant(x).sign_bits);
    }
    return choices;
}

static void check_choices(IrOp op, const Choices *x, const Choices *y, const Choices *z)
{
    Facts got = known_bits(op, &x->facts, &y->facts, &z->facts);
    for (uint32_t i = 0; i < x->count; i++)
        for (uint32_t k = 0; k < y->count; k++)
            for (uint32_t m = 0; m < z->count; m++) {
                uint32_t args[3] = {x->values[i], y->values[k], z->values[m]};
                if (!facts_allow(&got, ir_evaluate(op, REL_LT, args)))
                    cr_assert_fail("%s %x %x %x is against " FACTS_FORMAT, ir_ops[op].name, args[0], args[1], args[2],
                                   FACTS_FIELDS(got));
            }
}

/* Every fact of each operand, at every place, against every value that it allows. Three operands get two bits each. */
static void check_exhaustively(IrOp op)
{
    static Choices all[PLACE_COUNT * FACT_COUNT];
    unsigned operands = ir_ops[op].operand_count, width = operands == 3 ? 2 : WIDTH, count = 0;
    for (Place place = 0; place < PLACE_COUNT; place++)
        for (unsigned n = 0; n < (operands == 3 ? 3 * 3 : FACT_COUNT); n++)
            all[count++] = nth_choices(n, width, place);

    const Choices absent = {.count = 1, .facts = facts_unknown()};
    for (unsigned i = 0; i < count; i++)
        for (unsigned k = 0; k < (operands > 1 ? count : 1); k++)
            for (unsigned m = 0; m < (operands > 2 ? count : 1); m++)
                check_choices(op, &all[i], operands > 1 ? &all[k] : &absent, operands > 2 ? &all[m] : &absent);
}

/* Nothing is claimed of a comparison, or of a float operation with several operands. */
Test(facts, hold_for_every_small_fact_of_every_integer_operation)
{
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (ir_has(op, IR_EVALUATES) && !ir_has(op, IR_COMPARES) && (op < IR_FADD || ir_ops[op].operand_count == 1))
            check_exhaustively(op);
}

Test(facts, allow_exactly_the_orders_of_every_small_fact)
{
    for (unsigned n = 0; n < PLACE_COUNT * FACT_COUNT * FACT_COUNT; n++) {
        Place place = n / FACT_COUNT / FACT_COUNT;
        Choices x = nth_choices(n % FACT_COUNT, WIDTH, place),
                y = nth_choices(n / FACT_COUNT % FACT_COUNT, WIDTH, place);
        for (int is_signed = 0; is_signed < 2; is_signed++) {
            unsigned got = known_relations(&x.facts, &y.facts, is_signed), want = 0;
            for (uint32_t i = 0; i < x.count * y.count; i++)
                want |= relation_of(x.values[i / y.count], y.values[i % y.count], is_signed);
            if (place == SIGN_EXTENDED ? want & ~got : want != got)
                cr_assert_fail("signed %d: relations %u, not %u, from " FACTS_FORMAT FACTS_FORMAT, is_signed, got, want,
                               FACTS_FIELDS(x.facts), FACTS_FIELDS(y.facts));
        }
    }
}

IR_TEST(facts, are_strong_enough_for_narrow_multiplies_and_aligned_addresses)
{
    static const struct {
        const char *expression;
        uint32_t max, sign_bits, low_zeros;
    } cases[] = {
        {"lane", 63, 26, 0},
        {"(umin x 47)", 47, 26, 0},
        {"(add (umin x 47) 1)", 48, 26, 0},
        {"(and (umin x 47) y)", 47, 26, 0},
        {"(sub 100 lane)", 100, 25, 0},
        {"(mul lane 12)", 756, 22, 2},
        {"(mul (shl x 2) (shl y 3))", 0xFFFFFFE0, 1, 5},
        {"(shl lane (and x 3))", 504, 23, 0},
        {"(shr x 8)", 0xFFFFFF, 8, 0},
        {"(sar x 8)", UINT32_MAX, 9, 0},
        {"(add (and x 255) -1)", UINT32_MAX, 23, 0},
        {"(mul (sar x 24) (sar y 24))", UINT32_MAX, 17, 0},
        {"(umulh x 1000)", 999, 22, 0},
        {"(ubfe x y 5)", 31, 27, 0},
        {"(sbfe x y 5)", UINT32_MAX, 28, 0},
        {"(smin (smax x 0) 9)", 9, 28, 0},
        {"(popcount x)", 32, 26, 0},
        {"(ctz x)", UINT32_MAX, 27, 0},
        {"(clz (or x 1))", 31, 27, 0},
        {"(select p 8 20)", 20, 27, 2},
        {"(sub (or lane 63) lane)", 63, 26, 0},
        {"(sub (or (umin x 99) 64) (umin y 64))", 127, 25, 0},
        {"(or (umin x 40) (umin y 3))", 43, 26, 0},
        {"(shl 1 (umin x 4))", 16, 27, 0},
        {"(shl 1 (umin x 5))", 32, 26, 0},
        {"(shl (umin x 5) 4)", 80, 25, 4},
        {"(shl (sar x 8) (and y 3))", UINT32_MAX, 6, 0},
        {"(shl x (or y 2))", 0xFFFFFFFC, 1, 2},
        {"(shr x (or y 8))", 0xFFFFFF, 8, 0},
        {"(shr (umin x 1000) 3)", 125, 25, 0},
        {"(sar (umin x 1000) y)", 1000, 22, 0},
        {"(sbfe x 3 (and y 7))", UINT32_MAX, 26, 0},
        {"(sbfe (shl x 2) 0 8)", UINT32_MAX, 25, 2},
        {"(sbfe (umin x 1000) y 16)", 1000, 22, 0},
        {"(smax x lane)", INT32_MAX, 1, 0},
        {"(smax lane (not x))", INT32_MAX, 1, 0},
        {"(smin (shr x 1) (umin y 47))", 47, 26, 0},
        {"(smulh (shr x 1) lane)", 31, 27, 0},
        {"(smulh (sar x 8) (sar y 8))", UINT32_MAX, 17, 0},
        {"(ctz (or x 16))", 4, 29, 0},
        {"(cls x)", UINT32_MAX, 27, 0},
        {"(reverse lane)", 0xFC000000, 1, 26},
        {"(bfi 15 (shl x 2) lane)", 60, 26, 2},
        {"(join (shl x 2) lane)", 0x3FFFFC, 10, 2},
        {"(frexp_exp x)", UINT32_MAX, 20, 0},
        {"(u2f x)", INT32_MAX, 1, 0},
        {"(freeze (add.nowrap lane 1))", 64, 25, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value value = fixture_build(b, cases[i].expression);
        Facts got = *ir_facts(b->shader, value);
        cr_expect(got.max <= cases[i].max && got.sign_bits >= cases[i].sign_bits &&
                      trailing_zeros(~got.zeros) >= cases[i].low_zeros,
                  "%s: " FACTS_FORMAT, cases[i].expression, FACTS_FIELDS(got));
    }
    for (int round = 0; round < 200; round++)
        fixture_interpret(b, random_inputs());
}

IR_TEST(facts, start_at_loads_lanes_and_the_targets_own_operations)
{
    Value lane = fixture_build(b, "lane"), x = fixture_build(b, "x");
    b->shader->interface->kernarg_size = ABI_PUSH_OFFSET;
    Value address = ir_build(b, (Node){.op = IR_ADDRESS, .aux = SPACE_BUFFER, .args = {NO_VALUE, x}});
    const struct {
        Node node;
        uint32_t wave, max;
    } cases[] = {
        {{IR_LOAD, .aux = 1, .args = {address}}, 32, 255},
        {{IR_LOAD, .aux = 2, .args = {address}}, 32, 65535},
        {{IR_LOAD, .args = {address}}, 32, UINT32_MAX},
        {{IR_INPUT, .imm = INPUT_LOCAL_ID_Z}, 32, 0},
        {{IR_INPUT, .imm = INPUT_LOCAL_ID_Z + 1}, 32, UINT32_MAX},
        {{IR_LANES_BELOW_LO, .args = {x, lane}}, 32, 63 + 31},
        {{IR_LANES_BELOW_LO, .args = {x, lane}}, 64, 63 + 32},
        {{IR_LANES_BELOW_HI, .args = {x, lane}}, 64, 63 + 31},
        {{IR_DOT, .args = {x, x, lane}}, 32, 63 + 4 * 255 * 255},
        {{IR_DOT, .imm = 1, .args = {x, x, lane}}, 32, UINT32_MAX},
        {{IR_REDUCE, .aux = IR_UMIN, .args = {lane}}, 32, 63},
        {{IR_REDUCE, .aux = IR_SMAX, .args = {lane}}, 32, 63},
        {{IR_REDUCE, .aux = IR_ADD, .args = {lane}}, 32, UINT32_MAX},
        {{IR_REDUCE, .aux = IR_FADD, .args = {lane}}, 32, UINT32_MAX},
        {{IR_READ_FIRST, .args = {lane}}, 32, 63},
        {{IR_SWAP_LANES, .args = {lane}}, 32, UINT32_MAX}, /* its source may be inactive */
    };
    cr_expect_eq(facts_of(b->shader, &(Node){IR_CONST, IR_B32, .imm = 5}).max, 5);
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Node node = cases[i / 2].node;
        node.type = IR_B32;
        b->shader->interface->wave = cases[i / 2].wave;
        fixture_switch(b, OPT_KNOWN_BITS, i % 2);
        cr_expect_eq(facts_of(b->shader, &node).max, i % 2 ? cases[i / 2].max : UINT32_MAX, "case %zu", i / 2);
    }
}

Test(facts, order_values_by_their_bounds_and_sign_bits_too)
{
    const Facts byte = {.max = UINT32_MAX, .sign_bits = 25}, one_bit = {0x7FFFFF7F, 0, 0x80000080, .sign_bits = 25};
    const Facts below_48 = {.zeros = ~63U, .max = 47, .sign_bits = 26};
    const struct {
        Facts x, y;
        unsigned relations;
    } cases[] = {
        {byte, facts_constant(-128), REL_GE},   {byte, facts_constant(127), REL_LE},
        {one_bit, facts_constant(128), REL_LT}, {below_48, facts_constant(48), REL_LT},
        {facts_constant(48), below_48, REL_GT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(known_relations(&cases[i].x, &cases[i].y, true), cases[i].relations, "case %zu", i);
}

/* The first word of the other two is an index, and no value. */
IR_TEST(facts, of_poison_stop_at_loads_lists_and_markers)
{
    Value poison = fixture_build(b, "(add.nowrap x y)");
    const Node nodes[] = {
        {IR_LOAD, IR_B32, .args = {poison}}, {IR_IMAGE_READ, IR_B128, .args = {poison}}, {IR_BREAK, .args = {poison}}};
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        cr_expect(!facts_of(b->shader, &nodes[i]).may_poison, "%s", ir_ops[nodes[i].op].name);
}

Test(facts, learn_and_say_whether_that_was_news)
{
    static const Facts more[] = {{.zeros = 2, .max = UINT32_MAX}, {.ones = 1, .max = UINT32_MAX}, {.max = 99}};
    Facts facts = {.max = 100};
    facts_tighten(&facts);
    for (size_t i = 0; i < 2 * COUNT_OF(more); i++)
        cr_expect_eq(facts_learn(&facts, &more[i / 2]), i % 2 == 0, "step %zu", i);
    cr_expect(facts_allow(&facts, 97) && !facts_allow(&facts, 101) && !facts_allow(&facts, 3) &&
              !facts_allow(&facts, 4));
}

IR_TEST(facts, of_undef_and_poison_reach_every_user_until_a_freeze)
{
    static const struct {
        const char *expression;
        bool may_undef, may_poison;
    } cases[] = {
        {"(shl (add x y) z)", false, false},
        {"undef", true, false},
        {"(and undef x)", false, false},
        {"(select p x undef)", true, false},
        {"(mul (select p x undef) y)", true, false},
        {"(freeze (select p x undef))", false, false},
        {"(add.nowrap x y)", false, true},
        {"(ucmp.lt (add.nowrap x y) z)", false, true},
        {"(select p (add.nowrap x y) undef)", true, true},
        {"(xor (freeze (add.nowrap x y)) z)", false, false},
    };
    fixture_switch(b, OPT_UNDEF, false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value value = fixture_build(b, cases[i].expression);
        Facts got = *ir_facts(b->shader, value);
        cr_expect(got.may_undef == cases[i].may_undef && got.may_poison == cases[i].may_poison,
                  "%s: undef %d, poison %d", cases[i].expression, got.may_undef, got.may_poison);
    }
}

IR_TEST(facts, of_a_loop_phi_do_not_come_from_its_first_value)
{
    Slot counter = ir_new_slot(b, ir_constant(b, 0));
    ir_open_loop(b, &counter, 1);
    Facts got = *ir_facts(b->shader, ir_read_slot(b, counter));
    cr_assert(facts_allow(&got, 4) && facts_allow(&got, INT32_MAX) && facts_allow(&got, SIGN_BIT), FACTS_FORMAT,
              FACTS_FIELDS(got));
    cr_assert(got.may_undef && got.may_poison);
}
