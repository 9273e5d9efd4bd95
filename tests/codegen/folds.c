/* Each rule beside its near misses, and seeded expressions that folding must not change the value of. */
#include "tests/codegen/fixture.h"

/* Without `after`, the expression must stay as it is. */
typedef struct {
    const char *before, *after;
} Rewrite;

#define STAYS NULL
#define CHECK_REWRITES(b, cases, keeps_bits) check_rewrites(b, cases, COUNT_OF(cases), keeps_bits)

/* Equal expressions are one value, so values can be compared. */
static void check_rewrites(Builder *b, const Rewrite *cases, size_t count, bool keeps_bits)
{
    for (const Rewrite *c = cases; c < cases + count; c++) {
        fixture_restart(b);
        const char *after = c->after ? c->after : c->before;
        Value got = fixture_build(b, c->before), want = fixture_build_unfolded(b, after),
              plain = fixture_build_unfolded(b, c->before);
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
        {"(umin (or x 64) 5)", "5"},
        {"(smin x x)", "x"},
        {"(umin lane (or x 64))", "lane"},
        {"(smin (or x 0x80000000) lane)", "(or x 0x80000000)"},
        {"(smax (or x 0x80000000) lane)", "lane"},
        {"(umax (or x 0x80000000) lane)", "(or x 0x80000000)"},
        {"(add (not x) 5)", "(sub 4 x)"},
        {"(add (not x) y)", STAYS},
        {"(add (xor lane 63) 2)", "(sub 65 lane)"},
        {"(add (xor lane 31) 2)", STAYS},
        {"(add (xor (and x 5) 13) 2)", STAYS},
        {"(add (or lane 127) 2)", "129"},
        {"(sub 63 lane)", "(xor lane 63)"},
        {"(sub 31 lane)", STAYS},
        {"(sub 13 (and x 5))", STAYS},
        {"(sub (shr x 1) (and y 1))", STAYS},
        {"(sub x (bfi 0 y z))", STAYS},
        {"(sub -1 x)", "(not x)"},
        {"(sub (add x y) y)", "x"},
        {"(sub (xor x y) y)", STAYS},
        {"(sub x (xor x y))", STAYS},
        {"(add (sub x y) 3)", STAYS},
        {"(add (sub 0 x) (not y))", "(sub (not y) x)"},
        {"(add y (sub x y))", "x"},
        {"(mul x (shl 1 y))", "(shl x y)"},
        {"(mul (shl 1 y) (not x))", "(shl (not x) y)"},
        {"(mul x (shl 2 y))", STAYS},
        {"(mul x (shr 1 y))", STAYS},
        {"(mul x (select p 1 0))", "(select p x 0)"},
        {"(mul x (select p 1 2))", STAYS},
        {"(umulh x 2)", "(shr x 31)"},
        {"(umulh x 24)", STAYS},
        {"(umulh x y)", STAYS},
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
        {"(sbfe (sar x 20) 4 8)", "(sar x 24)"},
        {"(sbfe (sar x 19) 4 8)", STAYS},
        {"(ubfe (shr x 20) 4 8)", "(shr x 24)"},
        {"(ubfe x y 8)", STAYS},
        {"(ubfe x 8 y)", STAYS},
        {"(and (shr x 4) (decoy 255 y))", STAYS},
        {"(shl x (and y (decoy 31 z)))", STAYS},
        {"(and (decoy 0 x) (decoy 7 x))", STAYS},
        {"(and x x)", "x"},
        {"(or x x)", "x"},
        {"(and lane (or x 63))", "lane"},
        {"(and (or x 63) (and y 7))", "(and y 7)"},
        {"(or lane (or x 63))", "(or x 63)"},
        {"(or (or x 63) (and y 7))", "(or x 63)"},
        {"(and (sar x 4) 255)", "(ubfe x 4 8)"},
        {"(and (sar x 31) 255)", "(shr (sar x 31) 24)"},
        {"(and (sar x 31) 63)", STAYS},
        {"(and (sar x 30) 255)", STAYS},
        {"(and (sar x 31) 254)", STAYS},
        {"(and (sbfe x 0 8) 255)", STAYS}, /* demanded bits do that */
        {"(or x (and y (not x)))", "(or x y)"},
        {"(or x (xor (not x) y))", STAYS},
        {"(or (and (add x 32) -16) (and x 15))", "(add x 32)"},
        {"(or (and x 15) (and (add x 32) -16))", "(add x 32)"},
        {"(or (and (add x 40) -16) (and x 15))", STAYS},
        {"(or (and (add y 32) -16) (and x 15))", STAYS},
        {"(or (and (add x 32) -32) (and x 15))", STAYS},
        {"(or (and (add x 1) -15) (and x 14))", STAYS},
        {"(or (and (xor x 32) -16) (and x 15))", STAYS},
        {"(or (and (add.nowrap x 32) -16) (and x 15))", STAYS},
        {"(or (xor (add x 32) -16) (and x 15))", STAYS},
        {"(or (and (add x 32) -16) (xor x 15))", STAYS},
        {"(or (and x 0xF0F) (and x 0xFFFFF0F0))", "x"},
        {"(xor (and x 255) 255)", "(and (not x) 255)"},
        {"(xor (and x 255) 127)", STAYS},
        {"(xor (or x 255) 255)", STAYS},
        {"(shl x 31)", STAYS},
        {"(shr (shr x 16) 16)", "0"},
        {"(shr (shl x 8) 8)", "(and x 0xFFFFFF)"},
        {"(sar (and x -256) 8)", STAYS},
        {"(shl (sar x 4) 4)", STAYS},
        {"(shl (and x 0xFF0) 4)", STAYS},
        {"(shl x (or y 31))", STAYS},
        {"(shl lane y)", STAYS},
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
        {"(add (select p x 1) 10)", STAYS},
        {"(add (select p 1 2) (not x))", STAYS},
        {"(not (select p 1 2))", "(select p -2 -3)"},
        {"(ucmp.ne (xor x y) 0)", "(ucmp.ne x y)"},
        {"(ucmp.eq (xor x y) 1)", STAYS},
        {"(ucmp.eq (or x y) 0)", STAYS},
        {"(ucmp.eq (add x 3) 10)", "(ucmp.eq x 7)"},
        {"(ucmp.eq (add x 3) (not y))", STAYS},
        {"(ucmp.lt (add x 3) 10)", STAYS},
        {"(ucmp.eq (and x 8) 8)", "(ucmp.ne (and x 8) 0)"},
        {"(ucmp.ne (and x 8) 8)", "(ucmp.eq (and x 8) 0)"},
        {"(ucmp.eq (and x 12) 8)", STAYS},
        {"(ucmp.eq (and x 12) 12)", STAYS},
        {"(ucmp.eq (and x 1) y)", STAYS},
        {"(ucmp.gt x 0)", "(ucmp.ne x 0)"},
        {"(ucmp.lt x 1)", "(ucmp.eq x 0)"},
        {"(ucmp.ge x 1)", "(ucmp.ne x 0)"},
        {"(ucmp.le x 1)", STAYS},
        {"(scmp.gt x 0)", STAYS},
        {"(scmp.lt lane x)", STAYS},
        {"(scmp.lt lane (shr x 1))", "(ucmp.lt lane (shr x 1))"},
        {"(ucmp.gt (and x 0xFF0) 255)", "(ucmp.ne (and x 0xF00) 0)"},
        {"(ucmp.lt (and x 0xFF0) 256)", "(ucmp.eq (and x 0xF00) 0)"},
        {"(ucmp.gt (and x 0xFF0) 256)", STAYS},
        {"(ucmp.lt (and x 0xFF0) 64)", STAYS},
        {"(ucmp.gt (xor x 0xFF0) 255)", STAYS},
        {"(or (ucmp.ne x 0) (ucmp.ne y 0))", "(ucmp.ne (or x y) 0)"},
        {"(and (ucmp.eq x 0) (ucmp.eq y 0))", "(ucmp.eq (or x y) 0)"},
        {"(or (ucmp.eq x 0) (ucmp.eq y 0))", STAYS},
        {"(and (ucmp.ne x 0) (ucmp.ne y 0))", STAYS},
        {"(or (ucmp.ne x 1) (ucmp.ne y 1))", STAYS},
        {"(or (ucmp.ne x 0) (ucmp.ne y 1))", STAYS},
        {"(or (ucmp.ne x 0) (ucmp.eq y 0))", STAYS},
        {"(or (ucmp.ne x 0) (fcmp.ne y 0))", STAYS},
        {"(or (scmp.lt x 3) (scmp.lt y 3))", STAYS},
        {"(or (fcmp.lt x 2.0) (fcmp.lt y 2.0))", "(fcmp.lt (fmin x y) 2.0)"},
        {"(or (fcmp.lt x z) (fcmp.lt y z))", "(fcmp.lt (fmin x y) z)"},
        {"(or (fcmp.gt z x) (fcmp.gt z y))", "(fcmp.lt (fmin x y) z)"},
        {"(or (fcmp.lt x z) (fcmp.lt z y))", STAYS},
        {"(or (fcmp.gt x 1.0) (fcmp.lt y 2.0))", STAYS},
        {"(or (fcmp.ge x 1.0) (fcmp.ge y 1.0))", "(fcmp.ge (fmax x y) 1.0)"},
        {"(and (fcmp.nlt x 1.0) (fcmp.nlt y 1.0))", "(fcmp.nlt (fmin x y) 1.0)"},
        {"(and (fcmp.lt x 1.0) (fcmp.lt y 1.0))", STAYS},
        {"(or (fcmp.nge x 1.0) (fcmp.nge y 1.0))", STAYS},
        {"(or (fcmp.eq x 1.0) (fcmp.eq y 1.0))", STAYS},
        {"(or (fcmp.exact_lt x 1.0) (fcmp.exact_lt y 1.0))", STAYS},
        {"(or (fcmp.lt x 1.0) (fcmp.exact_lt y 1.0))", STAYS},
        {"(or (fcmp.lt x y) (fcmp.nlt x y))", "true"},
        {"(or (ucmp.lt x z) (ucmp.ge y z))", STAYS},
        {"(or (ucmp.lt x y) (ucmp.ge x z))", STAYS},
        {"(select (ucmp.eq x y) x y)", "y"},
        {"(select (ucmp.eq x y) y x)", "x"},
        {"(select (ucmp.ne x y) x y)", "x"},
        {"(select (ucmp.eq x y) x z)", STAYS},
        {"(select (ucmp.eq x y) y z)", STAYS},
        {"(select (ucmp.eq x y) z x)", STAYS},
        {"(select (ucmp.eq x y) z y)", STAYS},
        {"(select (fcmp.eq x y) x y)", STAYS},
        {"(select (ucmp.lt x y) y z)", STAYS},
        {"(select (ucmp.lt x y) z x)", STAYS},
        {"(select (ucmp.lt x y) z y)", STAYS},
        {"(select (ucmp.gt x y) x y)", "(umax x y)"},
        {"(select (scmp.lt x y) x y)", "(smin x y)"},
        {"(select (ucmp.eq (and x 0xFFFF) 0) 0 (shl x 16))", "(shl x 16)"},
        {"(select (ucmp.eq (and x 0xFFFF) 0) 0 (shl x 15))", STAYS},
        {"(select (ucmp.eq (and x 0xFFFF) 0) 1 (shl x 16))", STAYS},
        {"(select (ucmp.eq (and x 0xFFFF) 0) 0 (shl y 16))", STAYS},
        {"(select (ucmp.eq (and x 0xFFFF) 0) 0 (shr x 16))", STAYS},
        {"(select (ucmp.eq (and x 0xFFFF) 3) 0 (shl x 16))", STAYS},
        {"(select (ucmp.eq (umin x 0xFFFF) 0) 0 (shl x 16))", STAYS},
        {"(select (ucmp.eq (and x 15) 0) x (and (add x 16) -16))", "(and (add x 15) -16)"},
        {"(select (ucmp.ne (and x 15) 0) (and (add x 15) -16) x)", "(and (add x 15) -16)"},
        {"(select (ucmp.eq (and x 15) 0) x (and (add x 17) -16))", STAYS},
        {"(select (ucmp.eq (and x 15) 0) x (and (add x 14) -16))", STAYS},
        {"(select (ucmp.eq (and x 15) 0) y (and (add x 16) -16))", STAYS},
        {"(select (ucmp.eq (and x 15) 0) x (and (add y 16) -16))", STAYS},
        {"(select (ucmp.eq (and x 15) 0) x (and (add x 16) -32))", STAYS},
        {"(select (ucmp.eq (and x 15) 0) x (and (xor x 16) -16))", STAYS},
        {"(select (ucmp.eq (and x 15) 0) x (or (add x 16) -16))", STAYS},
        {"(select (ucmp.eq (and x 14) 0) x (and (add x 15) -15))", STAYS},
        {"(select p (add x 1) x)", "(add x (select p 1 0))"},
        {"(select (ucmp.lt y z) x (add x 1))", "(add x (select (ucmp.ge y z) 1 0))"},
        {"(select p x (add x 1))", STAYS},
        {"(select p (add x 2) x)", STAYS},
        {"(select p (add x 1) y)", STAYS},
        {"(select p (xor x 1) x)", STAYS},
        {"(select p z (select p x y))", "(select p z y)"},
        {"(select p (xor p q) q)", STAYS},
        {"(select (xor p q) (not (xor p q)) q)", STAYS},
        {"(select p q p)", "(and p q)"},
        {"(select p q true)", "(or (not p) q)"},
        {"(select (ucmp.ge x y) (ucmp.lt x y) q)", "(and (ucmp.lt x y) q)"},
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
        {"(fabs lane)", "lane"},
        {"(fabs (fabs x))", "(fabs x)"},
        {"(fadd x 1.0)", STAYS},
        {"(fadd (fadd x 1.0) 2.0)", "(fadd x 3.0)"},
        {"(fadd (fadd x 1.0) -1.0)", "x"},
        {"(fadd (fneg (fadd x 1.0)) 3.0)", "(fadd (fneg x) 2.0)"},
        {"(fadd (fadd x 255.0) -255.0)", "x"},
        {"(fadd (fadd x 256.0) -256.0)", STAYS}, /* it rounds */
        {"(fadd (fadd x 2.0e-38) -1.5e-38)", STAYS},
        {"(fadd (fadd x y) 2.0)", STAYS},
        {"(fadd (fmul x 3.0) 2.0)", STAYS},
        {"(fadd x (fneg x))", "0.0"},
        {"(fadd x (fabs x))", STAYS},
        {"(fadd x (fneg y))", STAYS},
        {"(fadd x (fneg (floor x)))", "(fract x)"},
        {"(fadd x (fneg (floor y)))", STAYS},
        {"(fadd x (fneg (ceil x)))", STAYS},
        {"(fmul (fmul x y) 5.0)", STAYS},
        {"(fmul (sqrt x) (sqrt x))", "(fabs x)"},
        {"(fmul (sqrt x) (sqrt y))", STAYS},
        {"(fmul (rsq x) (rsq x))", STAYS},
        {"(fmul x (select p 1.0 0))", "(select p x 0)"},
        {"(fmul (select p 1.0 0) (rcp x))", "(select p (rcp x) 0)"},
        {"(fmul x (select p 2.0 0))", STAYS},
        {"(fma x 0.0 y)", "y"},
        {"(fma x -1.0 y)", "(fadd y (fneg x))"},
        {"(fma x 2.0 y)", STAYS},
        {"(fmin x x)", "x"},
        {"(fmin (fmax x 0.5) 1.0)", "(fsat (fmax x 0.5))"},
        {"(fmin (fmax x -0.5) 1.0)", STAYS},
        {"(fmax (fmin x 2.0) 0.0)", STAYS},
        {"(fmin (fadd x 0.5) 1.0)", STAYS},
        {"(fmin (fabs x) 1.0)", "(fsat (fabs x))"},
        {"(fmin (fabs x) 2.0)", STAYS},
        {"(fmax (fabs x) 1.0)", STAYS},
        {"(fmin (exp2 x) 1.0)", "(fsat (exp2 x))"},
        {"(fmin (log2 x) 1.0)", STAYS},
        {"(fmin (fmul x x) 1.0)", "(fsat (fmul x x))"},
        {"(fmin (fadd x x) 1.0)", STAYS},
        {"(fmin (fmul x y) 1.0)", STAYS},
        {"(fmin (fmax (fract x) (rcp y)) 1.0)", "(fsat (fmax (fract x) (rcp y)))"},
        {"(fmin (fadd (fract x) (exp2 y)) 1.0)", "(fsat (fadd (fract x) (exp2 y)))"},
        {"(fmin (fadd (fract x) (rcp y)) 1.0)", STAYS},
        {"(fmin (fadd (rcp x) (fract y)) 1.0)", STAYS},
        {"(fmin (fmul (fadd (fmul (fabs x) 3.0) 2.0) 3.0) 1.0)", "(fsat (fmul (fadd (fmul (fabs x) 3.0) 2.0) 3.0))"},
        {"(fmin (fmul (fadd (fmul (exp2 x) 3.0) 2.0) 3.0) 1.0)", STAYS}, /* too deep */
        {"(fmax (fsat x) 0.0)", "(fsat x)"},
        {"(fmax (fsat x) 0.5)", STAYS},
        {"(fmin (fsat x) 0.0)", STAYS},
        {"(fmax (rcp x) 0.0)", STAYS},
        {"(floor (fract x))", STAYS},
        {"(rcp (rsq x))", "(sqrt x)"},
        {"(f2s (trunc x))", "(f2s x)"},
        {"(f2u (floor x))", "(f2u x)"},
        {"(f2s (floor x))", STAYS},
        {"(f2u (ceil x))", STAYS},
    };
    CHECK_REWRITES(b, cases, false);
}

IR_TEST(folds, simplify_halves)
{
    static const Rewrite cases[] = {
        {"(join x (shr x 16))", "x"},
        {"(join (and x 0xFFFF) (sar x 16))", "x"},
        {"(join (xor x 0x8000) (xor (shr x 16) 0x8000))", "(xor x 0x80008000)"},
        {"(join x (shr (xor x 0x80001234) 16))", "(xor x 0x80000000)"},
        {"(join x (shr (join y (shr x 16)) 16))", "x"},
        {"(join (xor x 0x8000) y)", "(xor (join x y) 0x8000)"},
        {"(join (shr x 16) (shr (xor y 0x80000000) 16))", "(xor (join (shr x 16) (shr y 16)) 0x80000000)"},
        {"(join (xor x 0x8000) x)", STAYS},
        {"(join (xor x 0x4000) (shr x 16))", STAYS},
        {"(join (xor x y) (shr x 16))", STAYS},
        {"(join (and x 0xFFFE) (shr x 16))", STAYS},
        {"(join (or x 0xFFFF) (shr x 16))", STAYS},
        {"(join x (shr x 15))", STAYS},
        {"(join x (shl x 16))", STAYS},
        {"(join x (shr y 16))", STAYS},
        {"(join x x)", STAYS},
        {"(join (shr x 16) (shr x 16))", STAYS},
        {"(join x (shr (sar x 16) 16))", STAYS},
        {"(to_half (half_to_float x))", "x"},
        {"(to_half (fneg x))", STAYS},
        {"(half_add x 0x80000000)", "x"},
        {"(half_add x 0x3C000000)", STAYS},
        {"(half_add.low x 0x3C000000)", "x"},
        {"(half_add x 0x3C003C00)", STAYS},
        {"(half_add x y)", STAYS},
        {"(half_mul x 0)", "0"},
        {"(half_mul x 0x3C003C00)", "x"},
        {"(half_mul x 0x3C00)", STAYS},
        {"(half_mul.low x 0x3C00)", "x"},
        {"(half_mul.exact x 0)", STAYS},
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
        {"(fmax (fmin.exact x 1.0) 0.0)", STAYS},
        {"(rcp.exact (sqrt x))", STAYS},
        {"(rcp (rcp.exact x))", STAYS},
        {"(fadd.steady x 0.0)", STAYS},
        {"(fadd.exact (fadd x 1.0) 2.0)", STAYS},
        {"(fadd (fadd.exact x 1.0) 2.0)", STAYS},
        {"(fadd x (fneg (floor.exact x)))", STAYS},
        {"(fmul (sqrt.exact x) (sqrt.exact x))", STAYS},
        {"(fmin.exact (fabs x) 1.0)", STAYS},
    };
    CHECK_REWRITES(b, cases, true);
}

IR_TEST(folds, evaluate_no_floats_in_a_mode_of_the_shaders_own)
{
    static const char *const expressions[] = {"(fadd 1.0 3.0)", "(rcp (select p 1.0 3.0))",
                                              "(to_half (half_to_float x))"};
    static const IrOp ops[] = {IR_FADD, IR_RCP, IR_TO_HALF};
    b->has_own_float_mode = true;
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        Value value = fixture_build(b, expressions[i]);
        cr_expect(ir_is(b->shader, value, ops[i]), "%s", expressions[i]);
    }
}

IR_TEST(folds, need_no_known_bits_for_a_product_with_zero)
{
    fixture_switch(b, OPT_KNOWN_BITS, false);
    Value product = fixture_build(b, "(mul x 0)");
    cr_expect_eq(product, ir_constant(b, 0));
}

/* Some take a series, and a hostile module could ask for millions. */
IR_TEST(folds, charge_more_fuel_for_evaluating_floats)
{
    int64_t start = b->context->fuel;
    fixture_build(b, "(not 1)");
    int64_t middle = b->context->fuel;
    fixture_build(b, "(sin 1)");
    cr_expect_gt(middle - b->context->fuel, start - middle);
}

static bool becomes_vote(Builder *b, Value x, Value y, Relation relation)
{
    Value test = ir_compare(b, IR_UCMP, relation, x, y);
    const Node *node = ir_node(b->shader, test), *ballot = ir_node(b->shader, node->args[0]);
    if (!ir_is_constant(b->shader, node->args[1], 0))
        return false;
    cr_expect(node->imm == relation && ballot->op == IR_BALLOT && ballot->args[0] == fixture_build(b, "(not p)"));
    return true;
}

IR_TEST(folds, turn_a_full_ballot_into_a_vote_while_the_same_lanes_are_active)
{
    Value some = fixture_build(b, "(ballot p)"), all = fixture_build(b, "(ballot true)");
    cr_expect(becomes_vote(b, some, all, REL_EQ));
    cr_expect(becomes_vote(b, all, fixture_build(b, "(ballot p)"), REL_NE));
    cr_expect(!becomes_vote(b, some, fixture_build(b, "(ballot q)"), REL_EQ));
    cr_expect(!becomes_vote(b, some, fixture_build(b, "(ballot.upper true)"), REL_EQ));
    cr_expect(!becomes_vote(b, all, fixture_build(b, "(not x)"), REL_EQ));
    cr_expect(!becomes_vote(b, fixture_build(b, "(not x)"), fixture_build(b, "(ballot true)"), REL_EQ));

    ir_open_loop(b, NULL, 0);
    Value first = fixture_build(b, "(ballot p)");
    cr_expect(becomes_vote(b, first, fixture_build(b, "(ballot true)"), REL_EQ));
    some = fixture_build(b, "(ballot p)");
    all = fixture_build(b, "(ballot true)");

    ir_open_if(b, fixture_build(b, "q"));
    cr_expect(!becomes_vote(b, some, fixture_build(b, "(ballot true)"), REL_EQ));
    cr_expect(!becomes_vote(b, all, fixture_build(b, "(ballot p)"), REL_EQ));
    all = fixture_build(b, "(ballot true)");
    ir_build(b, (Node){.op = IR_DEMOTE, .args = {fixture_build(b, "q")}});
    cr_expect(!becomes_vote(b, all, fixture_build(b, "(ballot p)"), REL_EQ));
}

IR_TEST(folds, choose_one_value_for_undef_and_never_expose_poison)
{
    static const Rewrite cases[] = {
        {"(and undef 255)", "0"},
        {"(or undef x)", "x"},
        {"(or x undef)", "x"},
        {"(read_first 7)", "7"},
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
