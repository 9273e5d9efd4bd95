/* The GPU's floating-point rules, where they differ from C's or C leaves them open. */
#ifndef TESTS_SIM_ISA_FLOATS_H
#define TESTS_SIM_ISA_FLOATS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { KEEP_INPUT_DENORMALS = 1, KEEP_OUTPUT_DENORMALS = 2, QUIET_NAN_BIT = 1 << 22 };

#define WIDE_QUIET_NAN_BIT (UINT64_C(1) << 51)

/* As rsrc1 numbers them. */
typedef enum { ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN, ROUND_TOWARD_ZERO } Rounding;

/* The fields for 16-bit floats serve 64-bit ones too. */
typedef struct {
    uint8_t denormals32, denormals16;
    Rounding rounding32, rounding16;
    bool ieee, dx10_clamp;
} FloatMode;

typedef struct {
    float face, s, t, major; /* `major` is twice the coordinate of the major axis */
} CubeCoordinates;

static inline float sim_flush(float value)
{
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

static inline double sim_flush_wide(double value)
{
    return fabs(value) < DBL_MIN ? copysign(0, value) : value;
}

uint16_t sim_flush_half(uint16_t half);
float sim_from_half(uint16_t half);
uint16_t sim_to_half(double value, Rounding rounding);

/* Truncates and saturates; a NaN gives 0. */
int64_t sim_to_integer(double value, int64_t low, int64_t high);

/* Scales by `high`, rounds to nearest even and saturates; a NaN gives 0. */
int64_t sim_to_normalised(float value, int64_t low, int64_t high);

float sim_min(float a, float b, FloatMode mode);
float sim_max(float a, float b, FloatMode mode);
double sim_min_wide(double a, double b, FloatMode mode);
double sim_max_wide(double a, double b, FloatMode mode);
float sim_median(float a, float b, float c, FloatMode mode);

/* `below_one` is the greatest such number of the result's type. */
double sim_fract(double value, double below_one);

/* The exponent that goes with a mantissa from a half to one; 0 for what has none. */
int sim_exponent(double value);

/* The bit of v_cmp_class that a value answers to. */
unsigned sim_class(double value, bool quiet, double least_normal);

/* Spoils a 64-bit reciprocal or root by up to the 2^29 units of the last place that the ISA guide allows. */
double sim_estimate(double exact);

/* The sine of `turns` whole revolutions and `quarters` right angles. */
float sim_sine(float turns, unsigned quarters);

CubeCoordinates sim_cube(float x, float y, float z);

/* The steps of a correctly rounded division of `bits`-bit floats. `rescale` passes from the first to the second. */
double sim_divide_scale(double value, double denominator, double numerator, unsigned bits, bool *rescale);
long double sim_divide_fma(double a, double b, double c, unsigned bits, bool rescale);
double sim_divide_fixup(double quotient, double denominator, double numerator, unsigned bits);

#endif
