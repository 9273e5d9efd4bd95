/* Integer division, by multiplying with a reciprocal. The expansions read their operands twice, so they freeze them. */
#include "codegen/fold/fold.h"

Value ir_negate(Builder *b, Value x)
{
    return ir_binary(b, IR_SUB, ir_constant(b, 0), x);
}

Value ir_abs(Builder *b, Value x)
{
    if (facts_non_negative(ir_facts(b->shader, x)))
        return x;
    x = ir_unary(b, IR_FREEZE, x);
    return ir_binary(b, IR_SMAX, x, ir_negate(b, x));
}

/*
 * With m = ceil(2^k / d), x * m >> k is the quotient as long as x * (m * d - 2^k) < 2^k (Granlund and Montgomery,
 * 1994). A small bound on x allows a small k, and so a cheaper multiply.
 */
static Value divide_by_constant(Builder *b, Value x, uint32_t divisor)
{
    uint64_t max = ir_facts(b->shader, x)->max;
    if (divisor == 0 || max < divisor)
        return ir_constant(b, 0);
    if (is_power_of_two(divisor))
        return ir_with_constant(b, IR_SHR, x, trailing_zeros(divisor));
    if (divisor > INT32_MAX)
        return ir_bool_to_bits(b, ir_test(b, IR_UCMP, REL_GE, x, divisor));

    uint32_t bits = 32 - leading_zeros(divisor);
    for (uint32_t shift = bits; shift < 32 + bits; shift++) {
        uint64_t power = 1ULL << shift, factor = power / divisor + 1;
        if (max * (factor * divisor - power) >= power)
            continue;
        if (shift >= 32)
            return ir_with_constant(b, IR_SHR, ir_with_constant(b, IR_UMULH, x, (uint32_t)factor), shift - 32);
        if (max * factor <= UINT32_MAX)
            return ir_with_constant(b, IR_SHR, ir_with_constant(b, IR_MUL, x, (uint32_t)factor), shift);
    }

    /* The factor needs 33 bits. Its top one adds x, which is done in halves so as not to overflow. */
    Value high = ir_with_constant(b, IR_UMULH, x, (uint32_t)((1ULL << (32 + bits)) / divisor + 1));
    Value half_rest = ir_with_constant(b, IR_SHR, ir_binary(b, IR_SUB, x, high), 1);
    return ir_with_constant(b, IR_SHR, ir_binary(b, IR_ADD, half_rest, high), bits - 1);
}

/* A float estimate of 2^32 / y from below, and one Newton step. A quotient from it is at most 2 too small. */
static Value reciprocal(Builder *b, Value y)
{
    enum { JUST_BELOW_2_TO_32 = 0x4F7FFFFE, TRUNCATION_MARGIN = 2 };
    uint32_t scale = JUST_BELOW_2_TO_32 - (b->has_own_float_mode ? TRUNCATION_MARGIN : 0);
    Value estimate = ir_with_constant(b, IR_FMUL, ir_unary(b, IR_RCP, ir_unary(b, IR_U2F, y)), scale);
    estimate = ir_unary(b, IR_PREFER_SCALAR, ir_unary(b, IR_F2U, estimate));
    Value error = ir_binary(b, IR_MUL, ir_negate(b, y), estimate);
    return ir_binary(b, IR_ADD, estimate, ir_binary(b, IR_UMULH, estimate, error));
}

static Value rest_of(Builder *b, Value x, Value y, Value quotient)
{
    return ir_binary(b, IR_SUB, x, ir_binary(b, IR_MUL, quotient, y));
}

static Value divide(Builder *b, Value x, Value y, bool wants_rest)
{
    x = ir_unary(b, IR_FREEZE, x);
    y = ir_unary(b, IR_FREEZE, y);
    Node dividend = *ir_node(b->shader, x), divisor = *ir_node(b->shader, y);
    if (divisor.op == IR_CONST) {
        if (dividend.op == IR_CONST && divisor.imm)
            return ir_constant(b, wants_rest ? dividend.imm % divisor.imm : dividend.imm / divisor.imm);
        if (!wants_rest)
            return divide_by_constant(b, x, divisor.imm);
        if (is_power_of_two(divisor.imm))
            return ir_with_constant(b, IR_AND, x, divisor.imm - 1);
        Value rest = rest_of(b, x, y, divide_by_constant(b, x, divisor.imm));
        ir_assume_max(b, rest, divisor.imm - 1);
        return rest;
    }
    if (divisor.op == IR_SHL && ir_is_constant(b->shader, divisor.args[0], 1))
        return wants_rest ? ir_binary(b, IR_AND, x, ir_with_constant(b, IR_ADD, y, UINT32_MAX))
                          : ir_binary(b, IR_SHR, x, divisor.args[1]);

    Value quotient = ir_binary(b, IR_UMULH, x, reciprocal(b, y));
    Value rest = rest_of(b, x, y, quotient);
    for (int step = 0; step < 2; step++) {
        if (!wants_rest) {
            Value is_short = ir_compare(b, IR_UCMP, REL_GE, rest, y);
            quotient = ir_binary(b, IR_ADD, quotient, ir_bool_to_bits(b, is_short));
        }
        /* When the rest is below y already, the difference wraps to something larger. */
        rest = ir_binary(b, IR_UMIN, rest, ir_binary(b, IR_SUB, rest, y));
    }
    return wants_rest ? rest : quotient;
}

Value ir_udiv(Builder *b, Value x, Value y)
{
    return divide(b, x, y, false);
}

Value ir_umod(Builder *b, Value x, Value y)
{
    return divide(b, x, y, true);
}

static Value divide_signed(Builder *b, Value x, Value y, bool wants_rest)
{
    x = ir_unary(b, IR_FREEZE, x);
    y = ir_unary(b, IR_FREEZE, y);
    Value x_size = ir_abs(b, x), y_size = ir_abs(b, y);
    ir_assume_max(b, x_size, SIGN_BIT);
    Value size = divide(b, x_size, y_size, wants_rest);
    Value sign = ir_with_constant(b, IR_SAR, wants_rest ? x : ir_binary(b, IR_XOR, x, y), 31);
    return ir_binary(b, IR_SUB, ir_binary(b, IR_XOR, size, sign), sign);
}

Value ir_sdiv(Builder *b, Value x, Value y)
{
    return divide_signed(b, x, y, false);
}

Value ir_srem(Builder *b, Value x, Value y)
{
    return divide_signed(b, x, y, true);
}

Value ir_smod(Builder *b, Value x, Value y)
{
    Node divisor = *ir_node(b->shader, y);
    if (divisor.op == IR_CONST && is_power_of_two(divisor.imm) && divisor.imm != SIGN_BIT)
        return ir_with_constant(b, IR_AND, x, divisor.imm - 1);

    Value rest = ir_srem(b, x, y);
    Value signs_differ = ir_test(b, IR_SCMP, REL_LT, ir_binary(b, IR_XOR, rest, y), 0);
    Value is_off = ir_binary(b, IR_AND, signs_differ, ir_test(b, IR_UCMP, REL_NE, rest, 0));
    return ir_select(b, is_off, ir_binary(b, IR_ADD, rest, y), rest);
}
