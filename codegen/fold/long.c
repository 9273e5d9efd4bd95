#include "codegen/fold/long.h"

Long long_constant(Builder *b, uint64_t bits)
{
    Value low = ir_constant(b, (uint32_t)bits);
    return (Long){low, ir_constant(b, (uint32_t)(bits >> 32))};
}

static bool is_constant(const Builder *b, Long x, uint64_t *bits)
{
    *bits = (uint64_t)ir_node(b->shader, x.high)->imm << 32 | ir_node(b->shader, x.low)->imm;
    return ir_is(b->shader, x.low, IR_CONST) && ir_is(b->shader, x.high, IR_CONST);
}

static Long frozen(Builder *b, Long x)
{
    Value low = ir_unary(b, IR_FREEZE, x.low);
    return (Long){low, ir_unary(b, IR_FREEZE, x.high)};
}

Long long_extend(Builder *b, Value x, bool is_signed)
{
    return (Long){x, is_signed ? ir_with_constant(b, IR_SAR, x, 31) : ir_constant(b, 0)};
}

Long long_select(Builder *b, Value condition, Long x, Long y)
{
    Value low = ir_select(b, condition, x.low, y.low);
    return (Long){low, ir_select(b, condition, x.high, y.high)};
}

Value long_compare(Builder *b, IrOp op, unsigned relation, Long x, Long y)
{
    if (relation_is_equality(relation)) {
        Value low = ir_compare(b, IR_UCMP, relation, x.low, y.low);
        return ir_binary(b, relation == REL_EQ ? IR_AND : IR_OR, low, ir_compare(b, IR_UCMP, relation, x.high, y.high));
    }
    Value same_high = ir_compare(b, IR_UCMP, REL_EQ, x.high, y.high);
    Value by_low = ir_binary(b, IR_AND, same_high, ir_compare(b, IR_UCMP, relation, x.low, y.low));
    return ir_binary(b, IR_OR, by_low, ir_compare(b, op, relation & REL_NE, x.high, y.high));
}

static Long add(Builder *b, Long x, Long y)
{
    Long sum = {ir_binary(b, IR_ADD, x.low, y.low), NO_VALUE};
    sum.high = ir_binary(b, IR_ADD, x.high, y.high);
    if ((uint64_t)ir_facts(b->shader, x.low)->max + ir_facts(b->shader, y.low)->max > UINT32_MAX)
        sum.high = ir_binary(b, IR_ADD, sum.high, ir_bool_to_bits(b, ir_compare(b, IR_UCMP, REL_LT, sum.low, x.low)));
    return sum;
}

/* Recognises what `add` builds. Its addend's upper half is zero, or has been folded in. */
bool long_split_sum(const Shader *shader, Long sum, Long *base, Value *offset)
{
    const Node *low = ir_node(shader, sum.low), *high = ir_node(shader, sum.high);
    for (int i = 0; i < 2 && low->op == IR_ADD && high->op == IR_ADD; i++) {
        if (!ir_is_flag(shader, high->args[i], 1))
            continue;
        const Node *carry = ir_node(shader, ir_node(shader, high->args[i])->args[0]);
        bool is_first = carry->args[0] == sum.low;
        Value other = carry->args[is_first];
        if (carry->op != IR_UCMP || carry->args[!is_first] != sum.low || carry->imm != (is_first ? REL_LT : REL_GT) ||
            (other != low->args[0] && other != low->args[1]))
            continue;
        *base = (Long){other, high->args[!i]};
        *offset = low->args[other == low->args[0]];
        return true;
    }
    return false;
}

static Long subtract(Builder *b, Long x, Long y)
{
    Value low = ir_binary(b, IR_SUB, x.low, y.low), high = ir_binary(b, IR_SUB, x.high, y.high);
    return (Long){low, ir_binary(b, IR_SUB, high, ir_bool_to_bits(b, ir_compare(b, IR_UCMP, REL_LT, x.low, y.low)))};
}

static Long whole_product(Builder *b, Value x, Value y, IrOp high)
{
    Value low = ir_binary(b, IR_MUL, x, y);
    return (Long){low, ir_binary(b, high, x, y)};
}

static bool is_sign_extended(const Builder *b, Long x)
{
    const Node *high = ir_node(b->shader, x.high);
    if (high->op == IR_SAR)
        return high->args[0] == x.low && ir_is_constant(b->shader, high->args[1], 31);
    return ir_is_constant(b->shader, x.high, 0) && facts_non_negative(ir_facts(b->shader, x.low));
}

static Long shift(Builder *b, IrOp op, Long x, Value amount)
{
    /* `near` loses the bits that `far` gains. Two steps, because a shift by 32 would be none. */
    bool is_left = op == IR_SHL;
    Value near = is_left ? x.low : x.high, far = is_left ? x.high : x.low, one = ir_constant(b, 1);
    IrOp back = is_left ? IR_SHR : IR_SHL;
    Value halfway = ir_binary(b, back, near, one), carried = ir_binary(b, back, halfway, ir_unary(b, IR_NOT, amount));
    Value joined = ir_binary(b, IR_OR, ir_binary(b, is_left ? IR_SHL : IR_SHR, far, amount), carried);
    Value shifted = ir_binary(b, op, near, amount), fill = long_extend(b, near, op == IR_SAR).high;

    Value is_far = ir_test(b, IR_UCMP, REL_NE, ir_with_constant(b, IR_AND, amount, 32), 0);
    far = ir_select(b, is_far, shifted, joined);
    near = ir_select(b, is_far, fill, shifted);
    return is_left ? (Long){near, far} : (Long){far, near};
}

static Long multiply(Builder *b, Long x, Long y)
{
    uint64_t factor;
    if (is_constant(b, y, &factor) && factor && !(factor & (factor - 1)))
        return shift(b, IR_SHL, x, ir_constant(b, (uint32_t)__builtin_ctzll(factor)));
    if (is_sign_extended(b, x) && is_sign_extended(b, y))
        return whole_product(b, x.low, y.low, IR_SMULH);
    Long product = whole_product(b, x.low, y.low, IR_UMULH);
    product.high = ir_binary(b, IR_ADD, product.high, ir_binary(b, IR_MUL, x.low, y.high));
    product.high = ir_binary(b, IR_ADD, product.high, ir_binary(b, IR_MUL, x.high, y.low));
    return product;
}

Long long_binary(Builder *b, IrOp op, Long x, Long y)
{
    switch (op) {
    case IR_ADD: return add(b, x, y);
    case IR_SUB: return subtract(b, x, y);
    case IR_MUL: return multiply(b, x, y);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: return shift(b, op, x, y.low);
    case IR_UMIN:
    case IR_UMAX: return long_select(b, long_compare(b, IR_UCMP, op == IR_UMIN ? REL_LT : REL_GT, x, y), x, y);
    case IR_SMIN:
    case IR_SMAX: return long_select(b, long_compare(b, IR_SCMP, op == IR_SMIN ? REL_LT : REL_GT, x, y), x, y);
    default: {
        Value low = ir_binary(b, op, x.low, y.low);
        return (Long){low, ir_binary(b, op, x.high, y.high)};
    }
    }
}

/* All ones if negative. */
static Long sign_of(Builder *b, Long x)
{
    Value sign = ir_with_constant(b, IR_SAR, x.high, 31);
    return (Long){sign, sign};
}

static Long negated_if(Builder *b, Long x, Long sign)
{
    return subtract(b, long_binary(b, IR_XOR, x, sign), sign);
}

Long long_abs(Builder *b, Long x)
{
    x = frozen(b, x);
    return negated_if(b, x, sign_of(b, x));
}

Long long_high_product(Builder *b, Long x, Long y, bool is_signed)
{
    Long carried = long_extend(b, ir_binary(b, IR_UMULH, x.low, y.low), false);
    Long first = add(b, whole_product(b, x.high, y.low, IR_UMULH), carried);
    carried = long_extend(b, first.low, false);
    Long second = add(b, whole_product(b, x.low, y.high, IR_UMULH), carried);
    Long high = whole_product(b, x.high, y.high, IR_UMULH);
    high = add(b, high, long_extend(b, first.high, false));
    high = add(b, high, long_extend(b, second.high, false));
    if (!is_signed)
        return high;
    high = subtract(b, high, long_binary(b, IR_AND, y, sign_of(b, x)));
    return subtract(b, high, long_binary(b, IR_AND, x, sign_of(b, y)));
}

Value long_to_double(Builder *b, Long x, bool is_signed, bool for_float)
{
    enum { LOST_BITS = 11, EXACT_HIGH = 1 << 20 };
    if (for_float) {
        /* The bits that a double has no room for become one sticky bit. */
        Value lost = ir_with_constant(b, IR_AND, x.low, low_mask(LOST_BITS));
        Value sticky = ir_binary(b, IR_OR, x.low, ir_with_constant(b, IR_ADD, lost, low_mask(LOST_BITS)));
        Value size = is_signed ? ir_binary(b, IR_XOR, x.high, sign_of(b, x).high) : x.high;
        Value is_exact = ir_test(b, IR_UCMP, REL_LT, size, EXACT_HIGH);
        x.low = ir_select(b, is_exact, x.low, ir_with_constant(b, IR_AND, sticky, ~low_mask(LOST_BITS)));
    }
    Value high = ir_to_double(b, x.high, is_signed ? NUMBER_SINT : NUMBER_UINT), unit = ir_float(b, 0x1p32F);
    return ir_ternary(b, IR_FMA, high, unit, ir_to_double(b, x.low, NUMBER_UINT));
}

Long long_from_double(Builder *b, Value x, bool is_signed)
{
    Value whole = ir_unary(b, IR_TRUNC, x), high = ir_unary(b, IR_FLOOR, ir_with_float(b, IR_FMUL, whole, 0x1p-32F));
    Value low = ir_unary(b, IR_F2U, ir_ternary(b, IR_FMA, high, ir_float(b, -0x1p32F), whole));
    return (Long){low, ir_unary(b, is_signed ? IR_F2S : IR_F2U, high)};
}

/*
 * A double's reciprocal, made a little too small, gives the quotient's top 46 bits from below. The rest that is left
 * gives the others, less at most 1.
 */
static Long divide_by_doubles(Builder *b, Long x, Long y, bool wants_rest)
{
    Value reciprocal = ir_unary(b, IR_RCP, long_to_double(b, y, false, false));
    reciprocal = ir_ternary(b, IR_FMA, reciprocal, ir_float(b, -0x1p-48F), reciprocal);
    Long quotient = long_constant(b, 0);
    for (int step = 0; step < 2; step++) {
        Value estimate = ir_binary(b, IR_FMUL, long_to_double(b, x, false, false), reciprocal);
        Long part = step ? long_extend(b, ir_unary(b, IR_F2U, estimate), false) : long_from_double(b, estimate, false);
        quotient = add(b, quotient, part);
        x = subtract(b, x, multiply(b, part, y));
    }
    Value is_short = long_compare(b, IR_UCMP, REL_GE, x, y);
    if (wants_rest)
        return long_select(b, is_short, subtract(b, x, y), x);
    return add(b, quotient, long_extend(b, ir_bool_to_bits(b, is_short), false));
}

static Long divide(Builder *b, Long x, Long y, bool wants_rest)
{
    uint64_t dividend, divisor;
    if (ir_is_constant(b->shader, x.high, 0) && ir_is_constant(b->shader, y.high, 0))
        return long_extend(b, (wants_rest ? ir_umod : ir_udiv)(b, x.low, y.low), false);
    if (is_constant(b, y, &divisor) && is_constant(b, x, &dividend))
        return long_constant(b, !divisor ? 0 : wants_rest ? dividend % divisor : dividend / divisor);
    if (is_constant(b, y, &divisor) && divisor && !(divisor & (divisor - 1)))
        return wants_rest ? long_binary(b, IR_AND, x, long_constant(b, divisor - 1))
                          : shift(b, IR_SHR, x, ir_constant(b, (uint32_t)__builtin_ctzll(divisor)));
    x = frozen(b, x);
    return divide_by_doubles(b, x, frozen(b, y), wants_rest);
}

Long long_udiv(Builder *b, Long x, Long y)
{
    return divide(b, x, y, false);
}

Long long_umod(Builder *b, Long x, Long y)
{
    return divide(b, x, y, true);
}

static Long divide_signed(Builder *b, Long x, Long y, bool wants_rest)
{
    Long x_size = long_abs(b, x), size = divide(b, x_size, long_abs(b, y), wants_rest);
    return negated_if(b, size, sign_of(b, wants_rest ? x : long_binary(b, IR_XOR, x, y)));
}

Long long_sdiv(Builder *b, Long x, Long y)
{
    return divide_signed(b, x, y, false);
}

Long long_srem(Builder *b, Long x, Long y)
{
    return divide_signed(b, x, y, true);
}

Long long_smod(Builder *b, Long x, Long y)
{
    Long rest = long_srem(b, x, y);
    Value signs_differ = ir_test(b, IR_SCMP, REL_LT, ir_binary(b, IR_XOR, rest.high, y.high), 0);
    Value is_some = ir_test(b, IR_UCMP, REL_NE, ir_binary(b, IR_OR, rest.low, rest.high), 0);
    Value is_off = ir_binary(b, IR_AND, signs_differ, is_some);
    return long_select(b, is_off, add(b, rest, y), rest);
}
