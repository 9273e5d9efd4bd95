/* ir_evaluate is the oracle of the other tests. Here it meets libm, and known answers at the edges. */
#include <float.h>
#include <math.h>

#include "tests/codegen/fixture.h"

enum { ROUNDS = 10000, QUIET_NAN = 0x7FC00000 };

static float flushed(float x)
{
    return fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

static uint32_t random_float(void)
{
    static const float edges[] = {0,   0.25F,   0.5F,      1,       1.5F,    2.5F,     126,
                                  128, 0x1p23F, 0x1p-140F, FLT_MIN, FLT_MAX, INFINITY, NAN};
    uint32_t bits = random_bits();
    switch (random_below(4)) {
    case 0: return float_bits(edges[bits % COUNT_OF(edges)]) | (bits & SIGN_BIT);
    case 1: return bits;
    default: return float_bits(ldexpf((float)(int32_t)bits, -(int)random_below(20) - 22));
    }
}

static double sine_of_turns(double turns)
{
    return sin(2 * M_PI * remainder(turns, 1));
}

static double cosine_of_turns(double turns)
{
    return cos(2 * M_PI * remainder(turns, 1));
}

static double reference(IrOp op, double x, double y, double z)
{
    switch (op) {
    case IR_FADD: return x + y;
    case IR_FMUL: return x * y;
    case IR_FMA: return fmaf(x, y, z);
    case IR_FLOOR: return floor(x);
    case IR_CEIL: return ceil(x);
    case IR_TRUNC: return trunc(x);
    case IR_ROUND_EVEN: return nearbyint(x);
    case IR_RCP: return 1 / x;
    case IR_SQRT: return sqrt(x);
    case IR_RSQ: return 1 / sqrt(x);
    case IR_EXP2: return exp2(x);
    case IR_LOG2: return log2(x);
    case IR_SIN: return sine_of_turns(x);
    default: return cosine_of_turns(x);
    }
}

static void check_against_libm(IrOp op, double relative_error, double absolute_error)
{
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t args[3];
        float in[3];
        for (int i = 0; i < 3; i++) {
            args[i] = random_float();
            in[i] = flushed(bits_float(args[i]));
        }
        float want = flushed((float)reference(op, in[0], in[1], in[2]));
        uint32_t got = ir_evaluate(op, 0, args);
        bool is_near = isfinite(want) && fabsf(bits_float(got) - want) < relative_error * fabsf(want) + absolute_error;
        cr_assert(is_near || got == (isnan(want) ? QUIET_NAN : float_bits(want)), "%s %a %a %a is %a, not %a",
                  ir_ops[op].name, in[0], in[1], in[2], bits_float(got), want);
    }
}

Test(evaluate, rounds_as_ieee_does_with_denormals_flushed_and_one_nan)
{
    static const IrOp ops[] = {IR_FADD, IR_FMUL, IR_FMA, IR_FLOOR, IR_CEIL, IR_TRUNC, IR_ROUND_EVEN, IR_RCP, IR_SQRT};
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        check_against_libm(ops[i], 0, 0);
}

/* libm's angle is rounded, so it misses the zeros of a sine by the absolute error. */
Test(evaluate, is_within_an_ulp_of_libm_for_transcendentals)
{
    check_against_libm(IR_RSQ, FLT_EPSILON, 0);
    check_against_libm(IR_EXP2, FLT_EPSILON, 0);
    check_against_libm(IR_LOG2, FLT_EPSILON, 0);
    check_against_libm(IR_SIN, FLT_EPSILON, 1e-15);
    check_against_libm(IR_COS, FLT_EPSILON, 1e-15);
}

IR_TEST(evaluate, gives_the_hardware_s_answers_at_the_edges)
{
    static const char *const cases[][2] = {
        {"(shl 1 33)", "2"},
        {"(sar -8 33)", "-4"},
        {"(umulh -1 -1)", "-2"},
        {"(smulh -1 1)", "-1"},
        {"(umin -1 1)", "1"},
        {"(smin -1 1)", "-1"},
        {"(ubfe -1 0 32)", "0"},
        {"(ubfe -1 28 8)", "15"},
        {"(sbfe 0x80 4 4)", "-8"},
        {"(sbfe 0x80000000 28 8)", "-8"},
        {"(bfi 0xF0 0x12 0x34)", "0x14"},
        {"(popcount -1)", "32"},
        {"(reverse 0x12345678)", "0x1E6A2C48"},
        {"(ctz 0)", "-1"},
        {"(clz 0)", "-1"},
        {"(clz 1)", "31"},
        {"(cls -1)", "-1"},
        {"(cls -2)", "31"},
        {"(ucmp.lt -1 0)", "false"},
        {"(scmp.lt -1 0)", "true"},
        {"(fcmp.eq 1 -0.0)", "true"},
        {"(fcmp.ne 0x7FC00000 1.0)", "false"},
        {"(fcmp.neq 0x7FC00000 1.0)", "true"},
        {"(fneg 1)", "0x80000001"},
        {"(fmin 0.0 -0.0)", "-0.0"},
        {"(fmax -0.0 0.0)", "0.0"},
        {"(fmin 0x7FC00000 2.0)", "2.0"},
        {"(fmax 2.0 0x7FC00000)", "2.0"},
        {"(fsat 0x7FC00000)", "0.0"},
        {"(fsat 1.5)", "1.0"},
        {"(fract -0.25)", "0.75"},
        {"(fract -1.0e-20)", "0x3F7FFFFF"},
        {"(fract 0x7F800000)", "0x7FC00000"},
        {"(ldexp 1.5 4)", "24.0"},
        {"(ldexp 1.0 0x7FFFFFFF)", "0x7F800000"},
        {"(ldexp 1.0 -127)", "0.0"},
        {"(frexp_mant -24.0)", "-0.75"},
        {"(frexp_exp -24.0)", "5"},
        {"(frexp_exp 0x7F800000)", "0"},
        {"(f2u -1.0)", "0"},
        {"(f2u 5.0e9)", "-1"},
        {"(f2s -1.9)", "-1"},
        {"(f2s 3.0e9)", "0x7FFFFFFF"},
        {"(f2s 0x7FC00000)", "0"},
        {"(u2f -1)", "4294967296.0"},
        {"(s2f 16777217)", "16777216.0"},
        {"(pack_halves 1.0 -2.0)", "0xC0003C00"},
        {"(pack_halves 65519.0 65520.0)", "0x7C007BFF"},
        {"(pack_halves 2049.0 2051.0)", "0x68026800"},
        {"(half_to_float 0xFFFF0001)", "0x33800000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value got = fixture_build(b, cases[i][0]);
        cr_expect_eq(got, fixture_build(b, cases[i][1]), "%s is 0x%x", cases[i][0], ir_node(b->shader, got)->imm);
    }
}

Test(evaluate, brings_every_half_back_from_its_float)
{
    for (uint32_t half = 0; half <= UINT16_MAX; half++) {
        uint32_t wide = ir_evaluate(IR_HALF_TO_FLOAT, 0, (uint32_t[3]){half});
        uint32_t want = (half & 0x7FFF) > 0x7C00 ? 0x7E00 : half;
        cr_assert_eq(ir_evaluate(IR_PACK_HALVES, 0, (uint32_t[3]){wide}), want, "half 0x%x, float 0x%x", half, wide);
    }
}

Test(evaluate, is_symmetric_for_operations_that_commute)
{
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        for (int round = 0; round < 1000 && ir_has(op, IR_COMMUTES | IR_COMPARES); round++) {
            uint32_t x = random_float(), y = random_float(), z = random_float(), relation = random_below(16);
            cr_assert_eq(ir_evaluate(op, relation, (uint32_t[3]){x, y, z}),
                         ir_evaluate(op, relation_swapped(relation), (uint32_t[3]){y, x, z}), "%s #%u 0x%x 0x%x 0x%x",
                         ir_ops[op].name, relation, x, y, z);
        }
}
