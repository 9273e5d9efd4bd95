/* Each rule beside its near misses, and seeded expressions that folding must not change the value of. */
#include "tests/codegen/fixture.h"

/* Without `after`, the expression must stay as it is. */
typedef struct {
    const char *before, *after;
} Rewrite;

#define STAYS NULL
#define CHECK_REWRITES(b, cases, keeps_bits) check_rewrites(b, cases, COUNT_OF(cases), keeps_bits)

static Value build_unfolded(Builder *b, const char *expression)
{
    fixture_switch(b, OPT_FOLD, false);
    Value value = fixture_build(b, expression);
    fixture_switch(b, OPT_FOLD, true);
    return value;
}

/* Equal expressions are one value, so values can be compared. */
static void check_rewrites(Builder *b, const Rewrite *cases, size_t count, bool keeps_bits)
{
    for (const Rewrite *c = cases; c < cases + count; c++) {
        fixture_restart(b);
        const char *after = c->after ? c->after : c->before;
        Value got = fixture_build(b, c->before), want = build_unfolded(b, after), plain = build_unfolded(b, c->before);
        cr_expect_eq(got, want, "%s is %%%u, not %s, in\n%s", c->before, got, after, fixture_ir(b));
        for (int round = 0; keeps_bits && round < 200; round++) {
            Inputs inputs = random_inputs();
            const uint32_t *bits = fixture_interpret(b, inputs);
            cr_assert_eq(bits[got], bits[plain], "%s changes for %s", c->before, fixture_inputs(b, inputs));
        }
    }
}

IR_TEST(folds, simplify_arithmetic)
{
    static const Rewrite cases[] = {
        {"(add 0 x)", "x"},
        {"(add 3 (add x 4))", "(add x 7)"},
        {"(add (xor x 4) 3)", STAYS},
        {"(add (sub x y) y)", "x"},
        {"(add (sub x y) x)", STAYS},
        {"(add (sub 5 x) 2)", "(sub 7 x)"},
        {"(add y (sub 0 x))", "(sub y x)"},
        {"(add y (sub 1 x))", STAYS},
        {"(sub x x)", "0"},
        {"(sub x 3)", "(add x -3)"},
        {"(sub (add x y) x)", "y"},
        {"(sub x (sub x y))", "y"},
        {"(sub x (sub y x))", STAYS},
        {"(sub x (sub 0 y))", "(add x y)"},
        {"(mul x 0)", "0"},
        {"(mul x 1)", "x"},
        {"(mul x -1)", "(sub 0 x)"},
        {"(mul x 8)", "(shl x 3)"},
        {"(mul x 0x12345)", STAYS},
        {"(mul (shl x 2) 1001)", "(mul x 4004)"},
        {"(umulh x 16)", "(shr x 28)"},
        {"(umulh x 1)", "0"},
        {"(smulh x 16)", STAYS},
        {"(umin x x)", "x"},
        {"(umin lane 63)", "lane"},
        {"(umin lane 62)", STAYS},
        {"(umax lane 63)", "63"},
        {"(smax lane 0)", "lane"},
        {"(smax x 0)", STAYS},
        {"(smin (smin x 5) -5)", "(smin x -5)"},
    };
    CHECK_REWRITES(b, cases, true);
}

IR_TEST(folds, simplify_masks_shifts_and_fields)
{
    static const Rewrite cases[] = {
        {"(and lane 63)", "lane"},
        {"(and lane 31)", STAYS},
        {"(and lane 64)", "0"},
        {"(and x (not x))", "0"},
        {"(and x (not y))", STAYS},
        {"(or x (not x))", "-1"},
        {"(or lane 63)", "63"},
        {"(or x (and (not x) y))", "(or x y)"},
        {"(or x (and (not z) y))", STAYS},
        {"(xor x x)", "0"},
        {"(xor x -1)", "(not x)"},
        {"(not (not x))", "x"},
        {"(and (shr x 4) 255)", "(ubfe x 4 8)"},
        {"(and (shr x 4) 256)", STAYS},
        {"(and (shr x 4) 0xEF)", STAYS},
        {"(and (sar x 24) 255)", "(shr x 24)"},
        {"(and (sar x 25) 255)", STAYS},
        {"(shr (and x 0xFF0) 4)", "(ubfe x 4 8)"},
        {"(shr (and x 0xFF0) 3)", STAYS},
        {"(shl x 32)", "x"},
        {"(shl x 33)", "(shl x 1)"},
        {"(shl x (and y 31))", "(shl x y)"},
        {"(shl x (and y 15))", STAYS},
        {"(shl (shl x 15) 16)", "(shl x 31)"},
        {"(shl (shl x 16) 16)", "0"},
        {"(sar (sar x 16) 16)", "(sar x 31)"},
        {"(shl (mul x 1001) 2)", "(mul x 4004)"},
        {"(shl (shr x 4) 4)", "(and x -16)"},
        {"(shl (shr x 4) 5)", STAYS},
        {"(shr (shl x 8) 16)", "(ubfe x 8 16)"},
        {"(sar (shl x 24) 24)", "(sbfe x 0 8)"},
        {"(shr (shl x 9) 8)", STAYS},
        {"(sar lane y)", "(shr lane y)"},
        {"(ubfe x 0 8)", "(and x 255)"},
        {"(sbfe x 24 8)", "(sar x 24)"},
        {"(sbfe x 23 8)", STAYS},
        {"(sbfe x 3 32)", "0"},
    };
    CHECK_REWRITES(b, cases, true);
}

IR_TEST(folds, simplify_comparisons_and_selects)
{
    static const Rewrite cases[] = {
        {"(ucmp.gt 3 x)", "(ucmp.lt x 3)"},
        {"(ucmp.le x x)", "true"},
        {"(fcmp.le x x)", STAYS},
        {"(ucmp.lt lane 64)", "true"},
        {"(ucmp.lt lane 63)", STAYS},
        {"(ucmp.eq (shl x 1) 7)", "false"},
        {"(scmp.lt lane 9)", "(ucmp.lt lane 9)"},
        {"(scmp.lt x 9)", STAYS},
        {"(scmp.ne x y)", "(ucmp.ne x y)"},
        {"(ucmp.eq (sub x y) 0)", "(ucmp.eq x y)"},
        {"(scmp.lt (sub x y) 0)", STAYS},
        {"(not (scmp.lt x y))", "(scmp.ge x y)"},
        {"(not (fcmp.lt x y))", "(fcmp.nlt x y)"},
        {"(or (ucmp.lt x y) (ucmp.ge x y))", "true"},
        {"(or (ucmp.lt x y) (scmp.ge x y))", STAYS},
        {"(or (fcmp.lt x y) (fcmp.ge x y))", STAYS},
        {"(select p x x)", "x"},
        {"(select (not p) x y)", "(select p y x)"},
        {"(select p (select p x y) z)", "(select p x z)"},
        {"(select p (select q x y) z)", STAYS},
        {"(select p q false)", "(and p q)"},
        {"(select p true q)", "(or p q)"},
        {"(select p p q)", "(or p q)"},
        {"(select (ucmp.ge x y) q (ucmp.lt x y))", "(or (ucmp.lt x y) q)"},
        {"(select (ucmp.lt x y) x y)", "(umin x y)"},
        {"(select (scmp.le x y) y x)", "(smax x y)"},
        {"(select (ucmp.lt x y) x z)", STAYS},
        {"(select (fcmp.lt x y) x y)", STAYS},
        {"(add (select p 1 2) 10)", "(select p 11 12)"},
        {"(add (select p 1 x) 10)", STAYS},
        {"(ucmp.ne (select p 1 0) 0)", "p"},
    };
    CHECK_REWRITES(b, cases, true);
}

IR_TEST(folds, simplify_floats)
{
    static const Rewrite cases[] = {
        {"(fneg (fneg x))", "x"},
        {"(fabs (fneg x))", "(fabs x)"},
        {"(fneg (fabs x))", STAYS},
        {"(fadd x 0.0)", "x"},
        {"(fmul x 0.0)", "0.0"},
        {"(fmul x 1.0)", "x"},
        {"(fmul x -1.0)", "(fneg x)"},
        {"(fmul (fneg x) 3.0)", "(fmul x -3.0)"},
        {"(fmul (fmul x 3.0) 5.0)", "(fmul x 15.0)"},
        {"(fmul (fmul x 1.0e30) 1.0e30)", STAYS},
        {"(fma x 1.0 y)", "(fadd x y)"},
        {"(fma x y 0.0)", "(fmul x y)"},
        {"(fmin (fmax x 0.0) 1.0)", "(fsat x)"},
        {"(fmax (fmin x 1.0) 0.0)", "(fsat x)"},
        {"(fmin (fmax x 0.0) 2.0)", STAYS},
        {"(floor (floor x))", "(floor x)"},
        {"(rcp (sqrt x))", "(rsq x)"},
        {"(rcp (rcp x))", "x"},
        {"(s2f lane)", "(u2f lane)"},
        {"(s2f x)", STAYS},
    };
    CHECK_REWRITES(b, cases, false);
}

IR_TEST(folds, leave_exact_floats_alone)
{
    static const Rewrite cases[] = {
        {"(fadd.exact x 0.0)", STAYS},
        {"(fmul.exact x 0.0)", STAYS},
        {"(fmul.exact x 1.0)", STAYS},
        {"(fmul.exact (fmul x 3.0) 5.0)", STAYS},
        {"(fmul (fmul.exact x 3.0) 5.0)", STAYS},
        {"(fma.exact x y 0.0)", STAYS},
        {"(fmax.exact (fmin.exact x 1.0) 0.0)", STAYS},
        {"(rcp.exact (sqrt x))", STAYS},
        {"(rcp (rcp.exact x))", STAYS},
    };
    CHECK_REWRITES(b, cases, true);
}

IR_TEST(folds, choose_one_value_for_undef_and_never_expose_poison)
{
    static const Rewrite cases[] = {
        {"(and undef 255)", "0"},
        {"(or undef x)", "x"},
        {"(freeze undef)", "0"},
        {"(freeze (add x y))", "(add x y)"},
        {"(freeze (freeze (add.nowrap x y)))", "(freeze (add.nowrap x y))"},
        {"(select p x undef)", "x"},
        {"(select p undef (add.nowrap x y))", "(freeze (add.nowrap x y))"},
        {"(select p (ucmp.lt (add.nowrap x y) z) false)", "(and p (freeze (ucmp.lt (add.nowrap x y) z)))"},
        {"(add.nowrap (add x 3) 4)", "(add x 7)"},
    };
    CHECK_REWRITES(b, cases, false);
    Value frozen = fixture_build(b, "(freeze (add.nowrap x y))");
    cr_assert(ir_is(b->shader, frozen, IR_FREEZE), "%s", fixture_ir(b));
}

/* One expression, as it was written and as the builder made it. */
typedef struct {
    Value plain, folded;
} Twin;

enum { STEPS = 16, LEAVES = 10 };

typedef struct {
    Twin twins[LEAVES + STEPS];
    uint32_t count;
} Pool;

static void add_leaf(Pool *pool, Value value)
{
    pool->twins[pool->count++] = (Twin){value, value};
}

/* Rules match neighbours, so new values are the likeliest. */
static Twin pick(const Builder *b, const Pool *pool, IrType type)
{
    for (;;) {
        uint32_t reach = random_below(2) ? 3 : pool->count;
        Twin twin = pool->twins[pool->count - 1 - random_below(reach)];
        if (ir_type(b, twin.plain) == type)
            return twin;
    }
}

static void add_step(Builder *b, Pool *pool, IrOp op)
{
    bool has_any_type = op == IR_AND || op == IR_OR || op == IR_XOR || op == IR_NOT || op == IR_SELECT;
    IrType type = has_any_type && random_below(2) ? IR_BOOL : IR_B32;
    Node plain = {.op = op, .type = type};
    if (ir_has(op, IR_COMPARES)) {
        plain.type = IR_BOOL;
        plain.imm = 1 + random_below(op == IR_FCMP ? 14 : 6);
    }

    Node folded = plain;
    for (unsigned i = 0; i < ir_ops[op].operand_count; i++) {
        Twin operand = pick(b, pool, op == IR_SELECT && i == 0 ? IR_BOOL : type);
        if (i > 0 && type == IR_B32 && random_below(3) == 0)
            operand.plain = operand.folded = ir_constant(b, random_edge());
        plain.args[i] = operand.plain;
        folded.args[i] = operand.folded;
    }
    Twin *twin = &pool->twins[pool->count++];
    twin->plain = ir_append(b, plain);
    twin->folded = ir_build(b, folded);
}

static void check_random_expressions(Builder *b, const IrOp *ops, uint32_t op_count)
{
    static const char *const leaves[LEAVES - 2] = {"true", "false", "p", "q", "0", "lane", "y", "x"};
    for (int round = 0; round < 4000; round++) {
        fixture_restart(b);
        Pool pool = {0};
        add_leaf(&pool, ir_constant(b, random_edge()));
        add_leaf(&pool, ir_constant(b, random_below(32)));
        for (size_t i = 0; i < COUNT_OF(leaves); i++)
            add_leaf(&pool, fixture_build(b, leaves[i]));
        for (int step = 0; step < STEPS; step++)
            add_step(b, &pool, ops[random_below(op_count)]);
        ir_validate(b->shader);

        for (int run = 0; run < 12; run++) {
            Inputs inputs = random_inputs();
            const uint32_t *bits = fixture_interpret(b, inputs);
            for (const Twin *twin = pool.twins; twin < pool.twins + pool.count; twin++)
                if (bits[twin->plain] != bits[twin->folded])
                    cr_assert_fail("%%%u is 0x%x, but folds to %%%u, which is 0x%x, for %s in\n%s", twin->plain,
                                   bits[twin->plain], twin->folded, bits[twin->folded], fixture_inputs(b, inputs),
                                   fixture_ir(b));
        }
    }
}

#define CHECK_RANDOM(b, ...) check_random_expressions(b, (IrOp[]){__VA_ARGS__}, COUNT_OF(((IrOp[]){__VA_ARGS__})))

IR_TEST(folds, keep_the_value_of_random_arithmetic)
{
    CHECK_RANDOM(b, IR_ADD, IR_ADD, IR_SUB, IR_SUB, IR_MUL, IR_SHL, IR_UMULH, IR_UMIN, IR_UMAX, IR_SMIN, IR_SMAX);
}

IR_TEST(folds, keep_the_value_of_random_masks_and_shifts)
{
    CHECK_RANDOM(b, IR_AND, IR_AND, IR_OR, IR_XOR, IR_NOT, IR_SHL, IR_SHR, IR_SAR, IR_UBFE, IR_SBFE);
}

IR_TEST(folds, keep_the_value_of_random_conditions)
{
    CHECK_RANDOM(b, IR_UCMP, IR_SCMP, IR_FCMP, IR_SELECT, IR_SELECT, IR_SELECT, IR_AND, IR_OR, IR_XOR, IR_NOT, IR_SUB);
}

IR_TEST(folds, keep_the_value_of_random_mixes_of_all_scalar_operations)
{
    IrOp ops[IR_OP_COUNT] = {IR_BFI};
    uint32_t count = 1;
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (ir_has(op, IR_EVALUATES) && !ir_has(op, IR_VECTOR_ONLY))
            ops[count++] = op;
    check_random_expressions(b, ops, count);
}
