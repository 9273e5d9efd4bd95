/*
 * The meaning of each arithmetic operation, in the float mode that our kernels run in.
 *
 * Folded constants end up in the output, which must not depend on the host. So only correctly rounded functions come
 * from libm, and every NaN is the same one.
 */
#include <math.h>

#include "codegen/ir/ir.h"

enum { QUIET_NAN = 0x7FC00000, EXPONENT_MASK = 0x7F800000, SERIES_TERMS = 24 };
static const double LN_2 = 0.6931471805599453094, TURN = 6.2831853071795864769;

static float flushed(uint32_t bits)
{
    return bits_float(bits & EXPONENT_MASK ? bits : bits & SIGN_BIT);
}

uint32_t ir_rounded(double x)
{
    return isnan(x) ? QUIET_NAN : float_bits(flushed(float_bits((float)x)));
}

static double exp2_series(double x)
{
    if (!(fabs(x) < 200))
        return x < 0 ? 0 : x * INFINITY;
    double whole = floor(x), power = (x - whole) * LN_2, sum = 1;
    for (int n = SERIES_TERMS; n > 0; n--)
        sum = 1 + sum * power / n;
    return ldexp(sum, (int)whole);
}

static double log2_series(double x)
{
    if (x == 0)
        return -INFINITY;
    if (x < 0 || !isfinite(x))
        return x < 0 ? NAN : x;
    int exponent;
    double mantissa = 2 * frexp(x, &exponent), ratio = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int n = SERIES_TERMS; n >= 0; n--)
        sum = sum * ratio * ratio + 1.0 / (2 * n + 1);
    return exponent - 1 + 2 * ratio * sum / LN_2;
}

static double sine_series(double turns)
{
    turns -= rint(turns);
    if (fabs(turns) > 0.25)
        turns = copysign(0.5, turns) - turns;
    double angle = turns * TURN, sum = 1;
    for (int n = SERIES_TERMS; n > 0; n -= 2)
        sum = 1 - sum * angle * angle / (n * (n + 1));
    return angle * sum;
}

static uint32_t to_half(double x)
{
    uint32_t sign = signbit(x) ? 0x8000 : 0;
    double size = fabs(x);
    if (!(size < 65520))
        return isnan(x) ? 0x7E00 : sign | 0x7C00;
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return sign | (((uint32_t)(exponent + 14) << 10) + (uint32_t)rint(ldexp(size, 10 - exponent)));
}

static double from_half(uint32_t half)
{
    int exponent = (int)(half >> 10 & 31);
    uint32_t mantissa = half & 0x3FF;
    double size = exponent ? ldexp(0x400 + mantissa, exponent - 25) : ldexp(mantissa, -24);
    if (exponent == 31)
        size = mantissa ? NAN : INFINITY;
    return half & 0x8000 ? -size : size;
}

/* A NaN loses to a number, and -0 is below +0. */
static float least(float x, float y)
{
    if (x == y)
        return signbit(x) ? x : y;
    return x < y || isnan(y) ? x : y;
}

static double clamped(double x, double low, double high)
{
    return isnan(x) ? 0 : fmin(fmax(x, low), high);
}

static uint32_t evaluate_half(IrOp op, const uint32_t args[3], uint32_t shift)
{
    double x = from_half(args[0] >> shift), y = from_half(args[1] >> shift);
    switch (op) {
    case IR_HALF_ADD: return to_half(x + y);
    case IR_HALF_MUL: return to_half(x * y);
    case IR_HALF_MIN: return to_half(least((float)x, (float)y));
    case IR_HALF_MAX: return to_half(-least((float)-x, (float)-y));
    default: return to_half(x * y + from_half(args[2] >> shift));
    }
}

static uint32_t evaluate_float(IrOp op, const uint32_t args[3])
{
    float x = flushed(args[0]), y = flushed(args[1]);
    int exponent = 0;
    switch (op) {
    case IR_FADD: return ir_rounded(x + y);
    case IR_FMUL: return ir_rounded(x * y);
    case IR_FMA: return ir_rounded(fmaf(x, y, flushed(args[2])));
    case IR_FMIN: return ir_rounded(least(x, y));
    case IR_FMAX: return ir_rounded(-least(-x, -y));
    case IR_FSAT: return ir_rounded(x > 0 ? least(x, 1) : 0);
    case IR_FLOOR: return ir_rounded(floorf(x));
    case IR_CEIL: return ir_rounded(ceilf(x));
    case IR_TRUNC: return ir_rounded(truncf(x));
    case IR_ROUND_EVEN: return ir_rounded(rintf(x));
    case IR_FRACT: return ir_rounded(isfinite(x) ? least(x - floorf(x), 0x1.fffffep-1F) : NAN);
    case IR_RCP: return ir_rounded(1 / x);
    case IR_RSQ: return ir_rounded(1 / sqrt((double)x));
    case IR_SQRT: return ir_rounded(sqrtf(x));
    case IR_EXP2: return ir_rounded(exp2_series(x));
    case IR_LOG2: return ir_rounded(log2_series(x));
    case IR_SIN: return ir_rounded(sine_series(x));
    case IR_COS: return ir_rounded(sine_series((double)(x - rintf(x)) + 0.25));
    case IR_LDEXP: return ir_rounded(ldexp(x, (int)clamped((int32_t)args[1], -512, 512)));
    case IR_FREXP_MANT: return ir_rounded(frexpf(x, &exponent));
    case IR_FREXP_EXP: return isfinite(x) && x != 0 ? (uint32_t)(ilogbf(x) + 1) : 0;
    case IR_F2U: return (uint32_t)clamped(x, 0, UINT32_MAX);
    case IR_F2S: return (uint32_t)(int32_t)clamped(x, INT32_MIN, INT32_MAX);
    case IR_U2F: return ir_rounded(args[0]);
    case IR_S2F: return ir_rounded((int32_t)args[0]);
    case IR_PACK_HALVES: return to_half(x) | to_half(y) << 16;
    case IR_HALF_TO_FLOAT: return ir_rounded(from_half(args[0]));
    case IR_TO_HALF: return to_half(x);
    default: return evaluate_half(op, args, 0) | evaluate_half(op, args, 16) << 16;
    }
}

bool ir_holds(unsigned relations, double x, double y)
{
    unsigned relation = (x < y ? REL_LT : 0) | (x == y ? REL_EQ : 0) | (x > y ? REL_GT : 0);
    return relations & (relation ? relation : REL_UNORDERED);
}

static uint32_t holds(unsigned relations, double x, double y)
{
    return ir_holds(relations, x, y) ? UINT32_MAX : 0;
}

static uint32_t reversed(uint32_t x)
{
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    x = (x >> 4 & 0x0F0F0F0F) | (x & 0x0F0F0F0F) << 4;
    return __builtin_bswap32(x);
}

static uint32_t signed_field(uint32_t x, uint32_t offset, uint32_t width)
{
    return width ? shift_right_signed(shift_right_signed(x, offset) << (32 - width), 32 - width) : 0;
}

static uint32_t found_bit(uint32_t position)
{
    return position == 32 ? UINT32_MAX : position;
}

uint32_t ir_evaluate(IrOp op, uint32_t imm, const uint32_t args[3])
{
    uint32_t x = args[0], y = args[1], z = args[2];
    int32_t signed_x = (int32_t)x, signed_y = (int32_t)y;
    switch (op) {
    case IR_ADD: return x + y;
    case IR_SUB: return x - y;
    case IR_MUL: return x * y;
    case IR_UMULH: return (uint32_t)((uint64_t)x * y >> 32);
    case IR_SMULH: return (uint32_t)((uint64_t)((int64_t)signed_x * signed_y) >> 32);
    case IR_AND: return x & y;
    case IR_OR: return x | y;
    case IR_XOR: return x ^ y;
    case IR_NOT: return ~x;
    case IR_SHL: return x << (y & 31);
    case IR_SHR: return x >> (y & 31);
    case IR_SAR: return shift_right_signed(x, y & 31);
    case IR_UMIN: return min_u32(x, y);
    case IR_UMAX: return max_u32(x, y);
    case IR_SMIN: return signed_x < signed_y ? x : y;
    case IR_SMAX: return signed_x > signed_y ? x : y;
    case IR_UBFE: return x >> (y & 31) & low_mask(z & 31);
    case IR_SBFE: return signed_field(x, y & 31, z & 31);
    case IR_BFI: return (x & y) | (~x & z);
    case IR_JOIN: return (x & 0xFFFF) | y << 16;
    case IR_POPCOUNT: return (uint32_t)__builtin_popcount(x);
    case IR_REVERSE: return reversed(x);
    case IR_CTZ: return found_bit(trailing_zeros(x));
    case IR_CLZ: return found_bit(leading_zeros(x));
    case IR_CLS: return found_bit(leading_zeros(x & SIGN_BIT ? ~x : x));
    case IR_UCMP: return holds(imm, x, y);
    case IR_SCMP: return holds(imm, signed_x, signed_y);
    case IR_FCMP: return holds(imm, flushed(x), flushed(y));
    case IR_SELECT: return x ? y : z;
    case IR_FNEG: return x ^ SIGN_BIT;
    case IR_FABS: return x & ~SIGN_BIT;
    default: return evaluate_float(op, args);
    }
}
