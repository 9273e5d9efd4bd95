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

static Facts shifted_by(IrOp op, const Facts *x, uint32_t amount)
{
    if (op == IR_SHL)
        return bounded(
            masks(x->zeros << amount | low_mask(amount), x->ones << amount, max_u32(x->sign_bits, amount) - amount),
            (uint64_t)x->max << amount);
    if (op == IR_SHR || facts_non_negative(x))
        return bounded(masks(~(~x->zeros >> amount), x->ones >> amount, 1), x->max >> amount);
    return masks(x->zeros >> amount, shift_right_signed(x->ones, amount), min_u32(x->sign_bits + amount, 32));
}

/* What all possible amounts share. Where nothing is known of x, the least amount says it all. */
static Facts shifted(IrOp op, const Facts *x, const Facts *amount)
{
    uint32_t least = amount->ones & 31, free = ~(amount->zeros | amount->ones) & 31;
    Facts facts = shifted_by(op, x, least);
    if (!free || (x->max == UINT32_MAX && !x->ones && x->sign_bits == 1))
        return facts;
    for (uint32_t more = free; more; more = (more - 1) & free)
        if (least + more <= amount->max) {
            Facts other = shifted_by(op, x, least + more);
            facts = known_either(&facts, &other);
        }
    return facts;
}

static Facts unsigned_field(const Facts *x, const Facts *offset, const Facts *width)
{
    Facts facts = shifted(IR_SHR, x, offset);
    facts.zeros |= ~low_mask(~width->zeros & 31);
    facts.ones &= low_mask(width->ones & 31);
    return facts;
}

static Facts signed_field(const Facts *x, const Facts *offset, const Facts *width)
{
    uint32_t bits = ~width->zeros & 31;
    if (!is_known(width, 31) || !bits)
        return masks(0, 0, 33 - max_u32(bits, 1));
    Facts low = shifted(IR_SAR, x, offset), high = shifted_by(IR_SHL, &low, 32 - bits);
    facts_tighten(&high);
    return shifted_by(IR_SAR, &high, 32 - bits);
}

/* The result is one of the two, and at least the greater of their least values. */
static Facts unsigned_maximum(const Facts *x, const Facts *y)
{
    Facts facts = known_either(x, y);
    facts.ones |= ~low_mask(32 - leading_zeros(~max_u32(x->ones, y->ones)));
    return facts;
}

static Facts signed_extreme(IrOp op, const Facts *x, const Facts *y)
{
    Facts facts = known_either(x, y);
    bool x_positive = facts_non_negative(x), y_positive = facts_non_negative(y);
    if (op == IR_SMAX)
        return x_positive || y_positive ? bounded(facts, INT32_MAX) : facts;
    facts.ones |= (x->ones | y->ones) & SIGN_BIT;
    return x_positive && y_positive ? bounded(facts, min_u32(x->max, y->max)) : facts;
}

static Facts signed_high_product(const Facts *x, const Facts *y)
{
    if (facts_non_negative(x) && facts_non_negative(y))
        return bounded(facts_unknown(), (uint64_t)x->max * y->max >> 32);
    return masks(0, 0, min_u32(x->sign_bits + y->sign_bits - 1U, 32));
}

static Facts reversed(const Facts *x)
{
    return masks(ir_evaluate(IR_REVERSE, 0, (uint32_t[3]){x->zeros}),
                 ir_evaluate(IR_REVERSE, 0, (uint32_t[3]){x->ones}), 1);
}

/* A search that may find no bit gives -1 to 31. */
static Facts found_bit(uint32_t ones, uint32_t furthest)
{
    return ones ? bounded(facts_unknown(), furthest) : masks(0, 0, 27);
}

static Facts transfer(IrOp op, const Facts *x, const Facts *y, const Facts *z)
{
    switch (op) {
    case IR_ADD: return bounded(sum(x, y, 0), (uint64_t)x->max + y->max);
    case IR_SUB: return difference(x, y);
    case IR_MUL: return product(x, y);
    case IR_UMULH: return bounded(facts_unknown(), (uint64_t)x->max * y->max >> 32);
    case IR_SMULH: return signed_high_product(x, y);
    case IR_AND:
        return bounded(masks(x->zeros | y->zeros, x->ones & y->ones, common_sign_bits(x, y)), min_u32(x->max, y->max));
    case IR_OR:
        return bounded(masks(x->zeros & y->zeros, x->ones | y->ones, common_sign_bits(x, y)),
                       (uint64_t)x->max + y->max);
    case IR_XOR:
        return masks((x->zeros & y->zeros) | (x->ones & y->ones), (x->zeros & y->ones) | (x->ones & y->zeros),
                     common_sign_bits(x, y));
    case IR_NOT: return inverted(x);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: return shifted(op, x, y);
    case IR_UMIN: return bounded(known_either(x, y), min_u32(x->max, y->max));
    case IR_UMAX: return unsigned_maximum(x, y);
    case IR_SMIN:
    case IR_SMAX: return signed_extreme(op, x, y);
    case IR_UBFE: return unsigned_field(x, y, z);
    case IR_SBFE: return signed_field(x, y, z);
    case IR_BFI:
        return masks((y->zeros | x->zeros) & (z->zeros | x->ones), (y->ones | x->zeros) & (z->ones | x->ones), 1);
    case IR_JOIN: return masks((x->zeros & 0xFFFF) | y->zeros << 16, (x->ones & 0xFFFF) | y->ones << 16, 1);
    case IR_POPCOUNT: return bounded(facts_unknown(), (uint32_t)__builtin_popcount(~x->zeros));
    case IR_REVERSE: return reversed(x);
    case IR_CTZ: return found_bit(x->ones, trailing_zeros(x->ones));
    case IR_CLZ: return found_bit(x->ones, leading_zeros(x->ones));
    case IR_CLS: return found_bit(0, 0);
    case IR_FREXP_EXP: return masks(0, 0, 20); /* of a double too */
    case IR_SELECT: return known_either(y, z);
    case IR_FABS:
    case IR_U2F: return masks(SIGN_BIT, 0, 1);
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
