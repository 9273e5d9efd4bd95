/* Floating-point rules, after the pseudocode of the RDNA 2 ISA guide. */
#include "tests/sim/isa/floats.h"

#include "tests/sim/bits.h"

#include <float.h>
#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET_BIT = 0x200 };

uint16_t sim_flush_half(uint16_t half)
{
    return half & HALF_INFINITY ? half : half & HALF_SIGN;
}

float sim_from_half(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & HALF_SIGN) << 16, exponent = field(half, 14, 10), fraction = field(half, 9, 0);
    if (exponent == 0)
        return as_float(sign | as_bits(ldexpf((float)fraction, -24)));
    return as_float(sign | (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
}

uint16_t sim_to_half(double value, Rounding rounding)
{
    uint16_t sign = signbit(value) ? HALF_SIGN : 0;
    if (isnan(value))
        return sign | HALF_INFINITY | HALF_QUIET_BIT | field(as_wide_bits(value), 51, 42);
    if (isinf(value) || value == 0)
        return sign | (value == 0 ? 0 : HALF_INFINITY);

    /* Count units of the last place. A count that rounds up to 2,048 carries into the exponent by itself. */
    int exponent = (int)greatest(ilogb(value), -14);
    double units = ldexp(fabs(value), 10 - exponent);
    bool nearest = rounding == ROUND_NEAREST_EVEN, outward = rounding == (sign ? ROUND_DOWN : ROUND_UP);
    int64_t magnitude = (exponent + 14) * 1024 + (int64_t)(nearest ? roundeven(units) : outward ? ceil(units) : units);
    return sign | least(magnitude, nearest || outward ? HALF_INFINITY : HALF_INFINITY - 1);
}

int64_t sim_to_integer(double value, int64_t low, int64_t high)
{
    return isnan(value) ? 0 : (int64_t)fmin(fmax(value, (double)low), (double)high);
}

int64_t sim_to_normalised(float value, int64_t low, int64_t high)
{
    return sim_to_integer(nearbyint(value * (double)high), low, high);
}

static bool is_signalling(float value)
{
    return isnan(value) && !(as_bits(value) & QUIET_NAN_BIT);
}

static bool is_wide_signalling(double value)
{
    return isnan(value) && !(as_wide_bits(value) & WIDE_QUIET_NAN_BIT);
}

/* A NaN loses, unless it signals in IEEE mode; -0 is below +0. */
static double choose(double a, double b, bool lower, bool signals)
{
    if (signals)
        return NAN;
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    bool a_is_lower = a < b || (a == b && signbit(a));
    return a_is_lower == lower ? a : b;
}

float sim_min(float a, float b, FloatMode mode)
{
    return (float)choose(a, b, true, mode.ieee && (is_signalling(a) || is_signalling(b)));
}

float sim_max(float a, float b, FloatMode mode)
{
    return (float)choose(a, b, false, mode.ieee && (is_signalling(a) || is_signalling(b)));
}

double sim_min_wide(double a, double b, FloatMode mode)
{
    return choose(a, b, true, mode.ieee && (is_wide_signalling(a) || is_wide_signalling(b)));
}

double sim_max_wide(double a, double b, FloatMode mode)
{
    return choose(a, b, false, mode.ieee && (is_wide_signalling(a) || is_wide_signalling(b)));
}

float sim_median(float a, float b, float c, FloatMode mode)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return sim_min(sim_min(a, b, mode), c, mode);
    float top = sim_max(sim_max(a, b, mode), c, mode);
    return top == a ? sim_max(b, c, mode) : top == b ? sim_max(a, c, mode) : sim_max(a, b, mode);
}

double sim_fract(double value, double below_one)
{
    double fraction = value - floor(value);
    return fraction > below_one ? below_one : fraction;
}

int sim_exponent(double value)
{
    return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

unsigned sim_class(double value, bool quiet, double least_normal)
{
    if (isnan(value))
        return quiet;
    unsigned rank = isinf(value) ? 3 : fabs(value) >= least_normal ? 2 : value != 0;
    return signbit(value) ? 5 - rank : 6 + rank;
}

double sim_estimate(double exact)
{
    return isfinite(exact) && exact != 0 ? as_double(as_wide_bits(exact) ^ low_bits(29)) : exact;
}

float sim_sine(float turns, unsigned quarters)
{
    if (turns == 0 && quarters == 0)
        return turns;

    /* Reduce to a quarter turn either side of zero while that is exact, so that the zeros of the sine are too. */
    double angle = remainder(remainder(turns, 1) + quarters / 4.0, 1);
    if (fabs(angle) > 0.25)
        angle = copysign(0.5, angle) - angle;
    return (float)sin(2 * M_PI * angle) + 0.0F;
}

CubeCoordinates sim_cube(float x, float y, float z)
{
    if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
        return z < 0 ? (CubeCoordinates){5, -x, -y, 2 * z} : (CubeCoordinates){4, x, -y, 2 * z};
    if (fabsf(y) >= fabsf(x))
        return y < 0 ? (CubeCoordinates){3, x, -z, 2 * y} : (CubeCoordinates){2, x, z, 2 * y};
    return x < 0 ? (CubeCoordinates){1, z, -y, 2 * x} : (CubeCoordinates){0, -z, -y, 2 * x};
}

typedef struct {
    double least_normal;
    int digits, scale, huge_excess, vanishing_excess;
} Division;

static Division division_of(unsigned bits)
{
    return bits == 32 ? (Division){FLT_MIN, 23, 64, 96, -150} : (Division){DBL_MIN, 53, 128, 768, -1075};
}

static int exponent_field(double value, Division division)
{
    return fabs(value) < division.least_normal ? 0
                                               : ilogb(fmin(fabs(value), DBL_MAX)) - ilogb(division.least_normal) + 1;
}

double sim_divide_scale(double value, double denominator, double numerator, unsigned bits, bool *rescale)
{
    Division division = division_of(bits);
    int above = exponent_field(numerator, division), below = exponent_field(denominator, division);
    bool tiny_reciprocal = fabsl(1.0L / denominator) < division.least_normal;
    bool tiny_quotient = fabsl((long double)numerator / denominator) < division.least_normal;
    bool huge_quotient = above - below >= division.huge_excess;

    *rescale = false;
    if (numerator == 0 || denominator == 0)
        return NAN;
    if (huge_quotient || tiny_quotient) {
        /* Only one side is scaled, so the quotient must be scaled back. */
        *rescale = true;
        if (huge_quotient || tiny_reciprocal)
            return value == denominator ? ldexp(value, huge_quotient ? division.scale : -division.scale) : value;
        return value == numerator ? ldexp(value, division.scale) : value;
    }
    if (tiny_reciprocal)
        return ldexp(value, -division.scale);
    return below == 0 || above <= division.digits ? ldexp(value, division.scale) : value;
}

long double sim_divide_fma(double a, double b, double c, unsigned bits, bool rescale)
{
    int scale = division_of(bits).scale;
    if (!rescale)
        return bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    return ldexpl(fmal(a, b, c), fabs(c) >= 2 ? scale : -scale);
}

double sim_divide_fixup(double quotient, double denominator, double numerator, unsigned bits)
{
    Division division = division_of(bits);
    bool vanishes =
        exponent_field(numerator, division) - exponent_field(denominator, division) < division.vanishing_excess;
    bool special = !isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0;
    if (special || !isfinite(quotient) || vanishes)
        return numerator / denominator;
    return !signbit(numerator) == !signbit(denominator) ? fabs(quotient) : -fabs(quotient);
}
