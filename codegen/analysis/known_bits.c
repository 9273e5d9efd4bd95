/*
 * Transfer functions for known bits, the unsigned bound and sign bits.
 *
 * They describe what the hardware computes, and never rely on a promise such as NODE_NO_WRAP. So a fact holds even
 * for poison, and no bounds check is lost to a shader that breaks its word.
 */
#include "codegen/analysis/facts.h"

static bool is_known(const Facts *x, uint32_t mask)
{
    return ((x->zeros | x->ones) & mask) == mask;
}

static Facts masks(uint32_t zeros, uint32_t ones, uint32_t sign_bits)
{
    return (Facts){.zeros = zeros, .ones = ones, .max = UINT32_MAX, .sign_bits = (uint8_t)sign_bits};
}

static Facts bounded(Facts facts, uint64_t max)
{
    facts.max = min_u32(facts.max, saturate_u32(max));
    return facts;
}

static Facts inverted(const Facts *x)
{
    return masks(x->ones, x->zeros, x->sign_bits);
}

static uint32_t common_sign_bits(const Facts *x, const Facts *y)
{
    return min_u32(x->sign_bits, y->sign_bits);
}

Facts known_either(const Facts *x, const Facts *y)
{
    return bounded(masks(x->zeros & y->zeros, x->ones & y->ones, common_sign_bits(x, y)), max_u32(x->max, y->max));
}

/* A bit of the sum is known where both inputs are, and the least and the greatest sum carry alike into it. */
static Facts sum(const Facts *x, const Facts *y, uint32_t carry)
{
    uint32_t least = x->ones + y->ones + carry, greatest = ~x->zeros + ~y->zeros + carry;
    uint32_t known = (x->zeros | x->ones) & (y->zeros | y->ones) & ~(least ^ greatest);
    return masks(~least & known, least & known, common_sign_bits(x, y) - 1);
}

static Facts difference(const Facts *x, const Facts *y)
{
    Facts complement = inverted(y), facts = sum(x, &complement, 1);
    return x->ones >= y->max ? bounded(facts, x->max - y->ones) : facts;
}

static Facts product(const Facts *x, const Facts *y)
{
    uint32_t known = low_mask(trailing_zeros(~((x->zeros | x->ones) & (y->zeros | y->ones))));
    uint32_t low = x->ones * y->ones, zeros = low_mask(trailing_zeros(~x->zeros) + trailing_zeros(~y->zeros));
    uint32_t sign_bits = max_u32(x->sign_bits + y->sign_bits, 33) - 33;
    return bounded(masks(zeros | (~low & known), low & known, sign_bits), (uint64_t)x->max * y->max);
}

static Facts shifted_left(const Facts *x, const Facts *amount)
{
    uint32_t least = amount->ones & 31, most = min_u32(amount->max, ~amount->zeros & 31);
    Facts facts = is_known(amount, 31) ? masks(x->zeros << least | low_mask(least), x->ones << least, 1)
                                       : masks(low_mask(trailing_zeros(~x->zeros) + least), 0, 1);
    facts.sign_bits = (uint8_t)(max_u32(x->sign_bits, most) - most);
    return bounded(facts, (uint64_t)x->max << most);
}

static Facts shifted_right(const Facts *x, const Facts *amount)
{
    uint32_t least = amount->ones & 31;
    Facts facts = is_known(amount, 31) ? masks(~(~x->zeros >> least), x->ones >> least, 1) : facts_unknown();
    return bounded(facts, x->max >> least);
}

static Facts shifted_right_signed(const Facts *x, const Facts *amount)
{
    if (facts_non_negative(x))
        return shifted_right(x, amount);
    uint32_t least = amount->ones & 31, sign_bits = min_u32(x->sign_bits + least, 32);
    if (!is_known(amount, 31))
        return masks(0, x->ones & SIGN_BIT, sign_bits);
    return masks(x->zeros >> least, shift_right_signed(x->ones, least), sign_bits);
}

static Facts unsigned_field(const Facts *x, const Facts *offset, const Facts *width)
{
    Facts facts = shifted_right(x, offset);
    facts.zeros |= ~low_mask(~width->zeros & 31);
    facts.ones &= low_mask(width->ones & 31);
    return facts;
}

static Facts signed_extreme(IrOp op, const Facts *x, const Facts *y)
{
    Facts facts = known_either(x, y);
    bool x_positive = facts_non_negative(x), y_positive = facts_non_negative(y);
    if (op == IR_SMIN)
        return x_positive && y_positive ? bounded(facts, min_u32(x->max, y->max)) : facts;
    return x_positive || y_positive ? bounded(facts, INT32_MAX) : facts;
}

static Facts transfer(IrOp op, const Facts *x, const Facts *y, const Facts *z)
{
    switch (op) {
    case IR_ADD: return bounded(sum(x, y, 0), (uint64_t)x->max + y->max);
    case IR_SUB: return difference(x, y);
    case IR_MUL: return product(x, y);
    case IR_UMULH: return bounded(facts_unknown(), (uint64_t)x->max * y->max >> 32);
    case IR_AND:
        return bounded(masks(x->zeros | y->zeros, x->ones & y->ones, common_sign_bits(x, y)), min_u32(x->max, y->max));
    case IR_OR:
        return bounded(masks(x->zeros & y->zeros, x->ones | y->ones, common_sign_bits(x, y)),
                       (uint64_t)x->max + y->max);
    case IR_XOR:
        return masks((x->zeros & y->zeros) | (x->ones & y->ones), (x->zeros & y->ones) | (x->ones & y->zeros),
                     common_sign_bits(x, y));
    case IR_NOT: return inverted(x);
    case IR_SHL: return shifted_left(x, y);
    case IR_SHR: return shifted_right(x, y);
    case IR_SAR: return shifted_right_signed(x, y);
    case IR_UMIN: return bounded(known_either(x, y), min_u32(x->max, y->max));
    case IR_UMAX: return known_either(x, y);
    case IR_SMIN:
    case IR_SMAX: return signed_extreme(op, x, y);
    case IR_UBFE: return unsigned_field(x, y, z);
    case IR_SBFE: return masks(0, 0, 33 - max_u32(~z->zeros & 31, 1));
    case IR_BFI:
        return masks((y->zeros | x->zeros) & (z->zeros | x->ones), (y->ones | x->zeros) & (z->ones | x->ones), 1);
    case IR_JOIN: return masks((x->zeros & 0xFFFF) | y->zeros << 16, (x->ones & 0xFFFF) | y->ones << 16, 1);
    case IR_POPCOUNT: return bounded(facts_unknown(), (uint32_t)__builtin_popcount(~x->zeros));
    case IR_CTZ:
    case IR_CLZ: return x->ones ? bounded(facts_unknown(), 31) : masks(0, 0, 27);
    case IR_CLS: return masks(0, 0, 27);
    case IR_SELECT: return known_either(y, z);
    case IR_FABS: return masks(SIGN_BIT, 0, 1);
    default: return facts_unknown();
    }
}

Facts known_bits(IrOp op, const Facts *x, const Facts *y, const Facts *z)
{
    Facts facts = transfer(op, x, y, z);
    facts_tighten(&facts);
    return facts;
}

typedef struct {
    int64_t low, high;
} Range;

static Range range_of(const Facts *x, bool is_signed)
{
    if (!is_signed || facts_non_negative(x))
        return (Range){x->ones, x->max};
    int64_t reach = (int64_t)1 << (32 - x->sign_bits);
    int64_t low = (int32_t)(x->ones | SIGN_BIT), high = (int32_t)(~x->zeros & (x->ones | ~SIGN_BIT));
    return (Range){low > -reach ? low : -reach, high < reach ? high : reach - 1};
}

unsigned known_relations(const Facts *x, const Facts *y, bool is_signed)
{
    Range a = range_of(x, is_signed), b = range_of(y, is_signed);
    bool may_equal = a.low <= b.high && b.low <= a.high && !(x->ones & y->zeros) && !(x->zeros & y->ones);
    return (a.low < b.high ? REL_LT : 0) | (may_equal ? REL_EQ : 0) | (a.high > b.low ? REL_GT : 0);
}
