/* Floating-point rules, after the pseudocode of the RDNA 2 ISA guide. */
#include "tests/sim/isa/floats.h"

#include "tests/sim/bits.h"

#include <float.h>
#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET_BIT = 0x200 };

static int exponent_field(float value)
{
    return (int)field(as_bits(value), 30, 23);
}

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

uint16_t sim_to_half(float value, bool toward_zero)
{
    uint16_t sign = signbit(value) ? HALF_SIGN : 0;
    if (isnan(value))
        return sign | HALF_INFINITY | HALF_QUIET_BIT | field(as_bits(value), 22, 13);
    if (isinf(value))
        return sign | HALF_INFINITY;

    /* Count units of the last place. A count that rounds up to 2,048 carries into the exponent by itself. */
    int exponent = (int)greatest(exponent_field(value) - 127, -14);
    double units = ldexp(fabsf(value), 10 - exponent);
    int64_t magnitude = (exponent + 14) * 1024 + (int64_t)(toward_zero ? units : nearbyint(units));
    return sign | least(magnitude, toward_zero ? HALF_INFINITY - 1 : HALF_INFINITY);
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

/* A NaN loses, unless it signals in IEEE mode; -0 is below +0. */
static float choose(float a, float b, bool lower, FloatMode mode)
{
    if (mode.ieee && (is_signalling(a) || is_signalling(b)))
        return NAN;
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    bool a_is_lower = a < b || (a == b && signbit(a));
    return a_is_lower == lower ? a : b;
}

float sim_min(float a, float b, FloatMode mode)
{
    return choose(a, b, true, mode);
}

float sim_max(float a, float b, FloatMode mode)
{
    return choose(a, b, false, mode);
}

float sim_median(float a, float b, float c, FloatMode mode)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return sim_min(sim_min(a, b, mode), c, mode);
    float top = sim_max(sim_max(a, b, mode), c, mode);
    return top == a ? sim_max(b, c, mode) : top == b ? sim_max(a, c, mode) : sim_max(a, b, mode);
}

float sim_fract(float value)
{
    float fraction = value - floorf(value);
    return fraction == 1 ? nextafterf(1, 0) : fraction;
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

float sim_divide_scale(float value, float denominator, float numerator, bool *rescale)
{
    bool tiny_reciprocal = fabs(1.0 / denominator) < FLT_MIN;
    bool tiny_quotient = fabs((double)numerator / denominator) < FLT_MIN;
    bool huge_quotient = exponent_field(numerator) - exponent_field(denominator) >= 96;

    *rescale = false;
    if (numerator == 0 || denominator == 0)
        return NAN;
    if (huge_quotient || tiny_quotient) {
        /* Only one side is scaled, so the quotient must be scaled back. */
        *rescale = true;
        if (huge_quotient || tiny_reciprocal)
            return value == denominator ? ldexpf(value, huge_quotient ? 64 : -64) : value;
        return value == numerator ? ldexpf(value, 64) : value;
    }
    if (tiny_reciprocal)
        return ldexpf(value, -64);
    return exponent_field(denominator) == 0 || exponent_field(numerator) <= 23 ? ldexpf(value, 64) : value;
}

float sim_divide_fma(float a, float b, float c, bool rescale)
{
    return rescale ? (float)ldexp(fma(a, b, c), exponent_field(c) > 127 ? 64 : -64) : fmaf(a, b, c);
}

float sim_divide_fixup(float quotient, float denominator, float numerator)
{
    int excess = exponent_field(numerator) - exponent_field(denominator);
    bool special = !isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0;
    if (special || excess < -150 || !isfinite(quotient))
        return numerator / denominator;
    return !signbit(numerator) == !signbit(denominator) ? fabsf(quotient) : -fabsf(quotient);
}
