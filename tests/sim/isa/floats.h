/* The GPU's floating-point rules, where they differ from C's or C leaves them open. */
#ifndef TESTS_SIM_ISA_FLOATS_H
#define TESTS_SIM_ISA_FLOATS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { KEEP_INPUT_DENORMALS = 1, KEEP_OUTPUT_DENORMALS = 2, QUIET_NAN_BIT = 1 << 22 };

/* Rounding is always to nearest even. */
typedef struct {
    uint8_t denormals32, denormals16;
    bool ieee, dx10_clamp;
} FloatMode;

typedef struct {
    float face, s, t, major; /* `major` is twice the coordinate of the major axis */
} CubeCoordinates;

static inline float sim_flush(float value)
{
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

uint16_t sim_flush_half(uint16_t half);
float sim_from_half(uint16_t half);
uint16_t sim_to_half(float value, bool toward_zero);

/* Truncates and saturates; a NaN gives 0. */
int64_t sim_to_integer(double value, int64_t low, int64_t high);

/* Scales by `high`, rounds to nearest even and saturates; a NaN gives 0. */
int64_t sim_to_normalised(float value, int64_t low, int64_t high);

float sim_min(float a, float b, FloatMode mode);
float sim_max(float a, float b, FloatMode mode);
float sim_median(float a, float b, float c, FloatMode mode);
float sim_fract(float value);

/* The sine of `turns` whole revolutions and `quarters` right angles. */
float sim_sine(float turns, unsigned quarters);

CubeCoordinates sim_cube(float x, float y, float z);

/* The steps of a correctly rounded division. `rescale` passes from the first to the second. */
float sim_divide_scale(float value, float denominator, float numerator, bool *rescale);
float sim_divide_fma(float a, float b, float c, bool rescale);
float sim_divide_fixup(float quotient, float denominator, float numerator);

#endif
