/* The expansions of division, interpreted, against C's operators. */
#include "codegen/fold/fold.h"
#include "tests/codegen/fixture.h"

enum { UDIV, UMOD, SDIV, SREM, SMOD, KIND_COUNT };

static const struct {
    const char *name;
    Value (*build)(Builder *b, Value x, Value y);
} kinds[KIND_COUNT] = {{"udiv", ir_udiv}, {"umod", ir_umod}, {"sdiv", ir_sdiv}, {"srem", ir_srem}, {"smod", ir_smod}};

typedef struct {
    Value x, y, results[KIND_COUNT];
} Divisions;

static Divisions build_divisions(Builder *b, Value x, Value y)
{
    Divisions d = {.x = x, .y = y};
    for (int kind = 0; kind < KIND_COUNT; kind++)
        d.results[kind] = kinds[kind].build(b, x, y);
    return d;
}

/* A zero divisor may give anything that its facts allow. */
static void check_divisions(Builder *b, const Divisions *d, uint32_t input_x, uint32_t input_y)
{
    const uint32_t *bits = fixture_interpret(b, (Inputs){.x = input_x, .y = input_y});
    uint32_t x = bits[d->x], y = bits[d->y];
    if (y == 0)
        return;
    int64_t sx = (int32_t)x, sy = (int32_t)y;
    uint32_t want[KIND_COUNT] = {x / y, x % y, sx / sy, sx % sy, (sx % sy + sy) % sy};
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (bits[d->results[kind]] != want[kind])
            cr_assert_fail("%s 0x%x 0x%x is 0x%x, not 0x%x, as %%%u of\n%s", kinds[kind].name, x, y,
                           bits[d->results[kind]], want[kind], d->results[kind], fixture_ir(b));
}

/* A reciprocal's error shows first around the last multiples of the divisor. */
static void check_near_multiples(Builder *b, const Divisions *d, uint32_t divisor, uint32_t max)
{
    uint32_t size = min_u32(divisor, -divisor), tops[] = {max, min_u32(max, SIGN_BIT), random_below(max), divisor};
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        uint32_t unit = i == 1 ? size : divisor, multiple = unit ? tops[i] - tops[i] % unit : 0;
        uint32_t dividends[] = {tops[i], multiple, multiple - 1, -multiple, 1 - multiple, random_edge()};
        for (size_t k = 0; k < COUNT_OF(dividends); k++)
            check_divisions(b, d, dividends[k], divisor);
    }
}

static void check_constant_divisor(Builder *b, uint32_t divisor, uint32_t max)
{
    fixture_restart(b);
    Value x = ir_with_constant(b, IR_UMIN, fixture_build(b, "x"), max);
    Divisions d = build_divisions(b, x, ir_constant(b, divisor));
    check_near_multiples(b, &d, divisor, max);
}

IR_TEST(division, by_a_constant_is_exact)
{
    for (int divisor = -300; divisor <= 1000; divisor++)
        check_constant_divisor(b, (uint32_t)divisor, UINT32_MAX);
    for (int round = 0; round < 2000; round++)
        check_constant_divisor(b, random_edge(), UINT32_MAX);
}

IR_TEST(division, of_a_bounded_dividend_by_a_constant_is_exact)
{
    for (int round = 0; round < 6000; round++) {
        uint32_t divisor = round % 2 ? random_edge() : random_below(1000);
        check_constant_divisor(b, divisor, random_edge());
    }
}

IR_TEST(division, by_a_variable_is_exact)
{
    static const char *const operands[][2] = {
        {"x", "y"},  {"(and x 0xFFFF)", "(and y 255)"},    {"(shr x 1)", "y"}, {"x", "(shl 1 y)"}, {"x", "(shl 3 y)"},
        {"-7", "y"}, {"x", "(select (ucmp.lt y 9) 3 -5)"}, {"x", "x"},
    };
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        fixture_restart(b);
        Value x = fixture_build(b, operands[i][0]);
        Divisions d = build_divisions(b, x, fixture_build(b, operands[i][1]));
        for (int round = 0; round < (i ? 150 : 1500); round++)
            check_near_multiples(b, &d, random_edge(), UINT32_MAX);
    }
}

IR_TEST(division, of_two_constants_is_the_exact_constant)
{
    for (int round = 0; round < 2000; round++) {
        fixture_restart(b);
        Inputs in = random_inputs();
        Value x = ir_constant(b, in.x);
        Divisions d = build_divisions(b, x, ir_constant(b, in.y));
        check_divisions(b, &d, 0, 0);
        for (int kind = 0; kind < KIND_COUNT; kind++)
            cr_assert(ir_is(b->shader, d.results[kind], IR_CONST), "%s 0x%x 0x%x", kinds[kind].name, in.x, in.y);
    }
}

IR_TEST(division, takes_the_cheap_form_that_the_facts_allow)
{
    static const struct {
        int kind;
        const char *x, *y, *want;
    } cases[] = {
        {UDIV, "x", "16", "(shr x 4)"},
        {UMOD, "x", "16", "(and x 15)"},
        {SMOD, "x", "16", "(and x 15)"},
        {SDIV, "lane", "16", "(shr lane 4)"},
        {UDIV, "x", "(shl 1 y)", "(shr x y)"},
        {UDIV, "x", "3", "(shr (umulh x 0xAAAAAAAB) 1)"},
        {UDIV, "x", "641", "(umulh x 6700417)"},
        {UDIV, "lane", "3", "(shr (mul lane 43) 7)"},
        {UMOD, "lane", "65", "lane"},
        {UDIV, "(add.nowrap x y)", "3", "(shr (umulh (freeze (add.nowrap x y)) 0xAAAAAAAB) 1)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_restart(b);
        Value x = fixture_build(b, cases[i].x), got = kinds[cases[i].kind].build(b, x, fixture_build(b, cases[i].y));
        cr_expect_eq(got, fixture_build(b, cases[i].want), "%s %s %s is %%%u of\n%s", kinds[cases[i].kind].name,
                     cases[i].x, cases[i].y, got, fixture_ir(b));
    }
}
