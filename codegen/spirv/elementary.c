#include "codegen/spirv/elementary.h"

#include <spirv/unified1/GLSL.std.450.h>

static const float PI = 3.14159265358979F, LOG2_E = 1.44269504088896F, LN_2 = 0.693147180559945F;

static Value scaled(Builder *b, Value x, float factor)
{
    return ir_with_float(b, IR_FMUL, x, factor);
}

static Value from(Builder *b, float constant, Value x)
{
    return ir_with_float(b, IR_FADD, ir_unary(b, IR_FNEG, x), constant);
}

static Value is_below(Builder *b, Value x, float bound)
{
    return ir_test(b, IR_FCMP, REL_LT, x, float_bits(bound));
}

static Value with_sign_of(Builder *b, Value size, Value sign)
{
    return ir_ternary(b, IR_BFI, ir_constant(b, ~SIGN_BIT), size, sign);
}

/* The coefficients start with the highest power. */
static Value polynomial(Builder *b, Value x, const float *coefficients, size_t count)
{
    Value sum = ir_float(b, coefficients[0]);
    for (size_t i = 1; i < count; i++)
        sum = ir_ternary(b, IR_FMA, sum, x, ir_float(b, coefficients[i]));
    return sum;
}

static Value signed_abs(Builder *b, const Value *x)
{
    return ir_abs(b, x[0]);
}

static Value float_sign(Builder *b, const Value *x)
{
    Value is_zero = ir_test(b, IR_FCMP, REL_EQ, x[0], 0);
    return ir_select(b, is_zero, x[0], with_sign_of(b, ir_float(b, 1), x[0]));
}

static Value integer_sign(Builder *b, const Value *x)
{
    return ir_with_constant(b, IR_SMIN, ir_with_constant(b, IR_SMAX, x[0], UINT32_MAX), 1);
}

static Value radians(Builder *b, const Value *x)
{
    return scaled(b, x[0], PI / 180);
}

static Value degrees(Builder *b, const Value *x)
{
    return scaled(b, x[0], 180 / PI);
}

static Value sine(Builder *b, const Value *x)
{
    return ir_unary(b, IR_SIN, scaled(b, x[0], 0.5F / PI));
}

static Value cosine(Builder *b, const Value *x)
{
    return ir_unary(b, IR_COS, scaled(b, x[0], 0.5F / PI));
}

static Value tangent(Builder *b, const Value *x)
{
    Value opposite = sine(b, x);
    return ir_fdiv(b, opposite, cosine(b, x));
}

/* The angle of (x, y) in the first quadrant. The series is 4.4.49 of Abramowitz and Stegun, good to 2e-8. */
static Value first_quadrant_angle(Builder *b, Value y, Value x)
{
    static const float series[] = {0.0028662257F,  -0.0161657367F, 0.0429096138F,
                                   -0.0752896400F, 0.1065626393F,  -0.1420889944F,
                                   0.1999355085F,  -0.3333314528F, 1};
    Value smaller = ir_binary(b, IR_FMIN, x, y), larger = ir_binary(b, IR_FMAX, x, y);

    /* Saturating makes 0 of the NaN from 0 / 0. */
    Value ratio = ir_unary(b, IR_FSAT, ir_fdiv(b, smaller, larger));
    Value sum = polynomial(b, ir_binary(b, IR_FMUL, ratio, ratio), series, COUNT_OF(series));
    Value angle = ir_binary(b, IR_FMUL, sum, ratio), is_steep = ir_compare(b, IR_FCMP, REL_GT, y, x);
    return ir_select(b, is_steep, from(b, PI / 2, angle), angle);
}

static Value arc_tangent(Builder *b, const Value *x)
{
    Value size = ir_unary(b, IR_FABS, x[0]);
    return with_sign_of(b, first_quadrant_angle(b, size, ir_float(b, 1)), x[0]);
}

static Value arc_tangent_2(Builder *b, const Value *x)
{
    /* The reciprocal of a very large number would be flushed to zero. */
    Value rise = ir_unary(b, IR_FABS, x[0]), run = ir_unary(b, IR_FABS, x[1]), whole = ir_float(b, 1);
    Value is_moderate = is_below(b, ir_binary(b, IR_FMAX, rise, run), 0x1p100F);
    Value factor = ir_select(b, is_moderate, whole, ir_float(b, 0.25F));
    rise = ir_binary(b, IR_FMUL, rise, factor);
    Value angle = first_quadrant_angle(b, rise, ir_binary(b, IR_FMUL, run, factor));
    Value is_left = ir_test(b, IR_SCMP, REL_LT, x[1], 0);
    return with_sign_of(b, ir_select(b, is_left, from(b, PI, angle), angle), x[0]);
}

static Value arc_sine(Builder *b, const Value *x)
{
    Value size = ir_unary(b, IR_FABS, x[0]), negated = ir_unary(b, IR_FNEG, x[0]);
    Value adjacent = ir_unary(b, IR_SQRT, ir_ternary(b, IR_FMA, negated, x[0], ir_float(b, 1)));
    return with_sign_of(b, first_quadrant_angle(b, size, adjacent), x[0]);
}

/* 4.4.46 of Abramowitz and Stegun, good to 2e-8. */
static Value arc_cosine(Builder *b, const Value *x)
{
    static const float series[] = {-0.0012624911F, 0.0066700901F, -0.0170881256F, 0.0308918810F,
                                   -0.0501743046F, 0.0889789874F, -0.2145988016F, 1.5707963050F};
    Value size = ir_unary(b, IR_FABS, x[0]), sum = polynomial(b, size, series, COUNT_OF(series));
    Value angle = ir_binary(b, IR_FMUL, sum, ir_unary(b, IR_SQRT, from(b, 1, size)));
    Value is_negative = is_below(b, x[0], 0);
    return ir_select(b, is_negative, from(b, PI, angle), angle);
}

static Value exponential(Builder *b, const Value *x)
{
    return ir_unary(b, IR_EXP2, scaled(b, x[0], LOG2_E));
}

static Value natural_log(Builder *b, Value x)
{
    return scaled(b, ir_unary(b, IR_LOG2, x), LN_2);
}

static Value logarithm(Builder *b, const Value *x)
{
    return natural_log(b, x[0]);
}

static Value power(Builder *b, const Value *x)
{
    if (ir_is_constant(b->shader, x[1], float_bits(1)))
        return x[0];
    if (ir_is_constant(b->shader, x[1], float_bits(2)))
        return ir_binary(b, IR_FMUL, x[0], x[0]);
    if (ir_is_constant(b->shader, x[1], float_bits(0.5F)))
        return ir_unary(b, IR_SQRT, x[0]);
    return ir_unary(b, IR_EXP2, ir_binary(b, IR_FMUL, ir_unary(b, IR_LOG2, x[0]), x[1]));
}

static Value hyperbolic(Builder *b, Value x, float sign)
{
    Value exponent = scaled(b, x, LOG2_E), rising = ir_unary(b, IR_EXP2, exponent);
    Value falling = scaled(b, ir_unary(b, IR_EXP2, ir_unary(b, IR_FNEG, exponent)), sign);
    return scaled(b, ir_binary(b, IR_FADD, rising, falling), 0.5F);
}

static Value hyperbolic_sine(Builder *b, const Value *x)
{
    return hyperbolic(b, x[0], -1);
}

static Value hyperbolic_cosine(Builder *b, const Value *x)
{
    return hyperbolic(b, x[0], 1);
}

/* Beyond 10 the result is 1 to float precision, and the exponential would overflow. */
static Value hyperbolic_tangent(Builder *b, const Value *x)
{
    Value growth = ir_unary(b, IR_EXP2, scaled(b, ir_with_float(b, IR_FMIN, x[0], 10), 2 * LOG2_E));
    Value numerator = ir_with_float(b, IR_FADD, growth, -1);
    return ir_fdiv(b, numerator, ir_with_float(b, IR_FADD, growth, 1));
}

static Value log_of_root_sum(Builder *b, Value x, float addend)
{
    Value root = ir_unary(b, IR_SQRT, ir_ternary(b, IR_FMA, x, x, ir_float(b, addend)));
    return natural_log(b, ir_binary(b, IR_FADD, x, root));
}

static Value area_sine(Builder *b, const Value *x)
{
    return with_sign_of(b, log_of_root_sum(b, ir_unary(b, IR_FABS, x[0]), 1), x[0]);
}

static Value area_cosine(Builder *b, const Value *x)
{
    return log_of_root_sum(b, x[0], -1);
}

static Value area_tangent(Builder *b, const Value *x)
{
    Value numerator = ir_with_float(b, IR_FADD, x[0], 1);
    return scaled(b, natural_log(b, ir_fdiv(b, numerator, from(b, 1, x[0]))), 0.5F);
}

static Value float_clamp(Builder *b, const Value *x)
{
    return ir_binary(b, IR_FMIN, ir_binary(b, IR_FMAX, x[0], x[1]), x[2]);
}

static Value unsigned_clamp(Builder *b, const Value *x)
{
    return ir_binary(b, IR_UMIN, ir_binary(b, IR_UMAX, x[0], x[1]), x[2]);
}

static Value signed_clamp(Builder *b, const Value *x)
{
    return ir_binary(b, IR_SMIN, ir_binary(b, IR_SMAX, x[0], x[1]), x[2]);
}

/* This form is exact at both ends. */
static Value mix(Builder *b, const Value *x)
{
    return ir_fmad(b, x[1], x[2], ir_fmad(b, ir_unary(b, IR_FNEG, x[0]), x[2], x[0]));
}

static Value step(Builder *b, const Value *x)
{
    Value is_before = ir_compare(b, IR_FCMP, REL_LT, x[1], x[0]), zero = ir_float(b, 0);
    return ir_select(b, is_before, zero, ir_float(b, 1));
}

static Value smooth_step(Builder *b, const Value *x)
{
    static const float falling[] = {-2, 3};
    Value distance = ir_fsub(b, x[2], x[0]);
    Value part = ir_unary(b, IR_FSAT, ir_fdiv(b, distance, ir_fsub(b, x[1], x[0])));
    Value square = ir_binary(b, IR_FMUL, part, part);
    return ir_binary(b, IR_FMUL, square, polynomial(b, part, falling, COUNT_OF(falling)));
}

/* The hardware counts from the top, and gives -1 for no bit. */
static Value position_from_bottom(Builder *b, Value from_top)
{
    Value is_none = ir_test(b, IR_SCMP, REL_LT, from_top, 0);
    return ir_select(b, is_none, from_top, ir_with_constant(b, IR_XOR, from_top, 31));
}

static Value unsigned_top_bit(Builder *b, const Value *x)
{
    return position_from_bottom(b, ir_unary(b, IR_CLZ, x[0]));
}

static Value signed_top_bit(Builder *b, const Value *x)
{
    return position_from_bottom(b, ir_unary(b, IR_CLS, x[0]));
}

static const Elementary functions[GLSLstd450Count] = {
    [GLSLstd450Round] = {1, TYPE_FLOAT, .op = IR_ROUND_EVEN},
    [GLSLstd450RoundEven] = {1, TYPE_FLOAT, .op = IR_ROUND_EVEN},
    [GLSLstd450Trunc] = {1, TYPE_FLOAT, .op = IR_TRUNC},
    [GLSLstd450FAbs] = {1, TYPE_FLOAT, .op = IR_FABS},
    [GLSLstd450SAbs] = {1, TYPE_INT, .expand = signed_abs, .is_signed = true},
    [GLSLstd450FSign] = {1, TYPE_FLOAT, .expand = float_sign},
    [GLSLstd450SSign] = {1, TYPE_INT, .expand = integer_sign, .is_signed = true},
    [GLSLstd450Floor] = {1, TYPE_FLOAT, .op = IR_FLOOR},
    [GLSLstd450Ceil] = {1, TYPE_FLOAT, .op = IR_CEIL},
    [GLSLstd450Fract] = {1, TYPE_FLOAT, .op = IR_FRACT},
    [GLSLstd450Radians] = {1, TYPE_FLOAT, .expand = radians},
    [GLSLstd450Degrees] = {1, TYPE_FLOAT, .expand = degrees},
    [GLSLstd450Sin] = {1, TYPE_FLOAT, .expand = sine},
    [GLSLstd450Cos] = {1, TYPE_FLOAT, .expand = cosine},
    [GLSLstd450Tan] = {1, TYPE_FLOAT, .expand = tangent},
    [GLSLstd450Asin] = {1, TYPE_FLOAT, .expand = arc_sine},
    [GLSLstd450Acos] = {1, TYPE_FLOAT, .expand = arc_cosine},
    [GLSLstd450Atan] = {1, TYPE_FLOAT, .expand = arc_tangent},
    [GLSLstd450Sinh] = {1, TYPE_FLOAT, .expand = hyperbolic_sine},
    [GLSLstd450Cosh] = {1, TYPE_FLOAT, .expand = hyperbolic_cosine},
    [GLSLstd450Tanh] = {1, TYPE_FLOAT, .expand = hyperbolic_tangent},
    [GLSLstd450Asinh] = {1, TYPE_FLOAT, .expand = area_sine},
    [GLSLstd450Acosh] = {1, TYPE_FLOAT, .expand = area_cosine},
    [GLSLstd450Atanh] = {1, TYPE_FLOAT, .expand = area_tangent},
    [GLSLstd450Atan2] = {2, TYPE_FLOAT, .expand = arc_tangent_2},
    [GLSLstd450Pow] = {2, TYPE_FLOAT, .expand = power},
    [GLSLstd450Exp] = {1, TYPE_FLOAT, .expand = exponential},
    [GLSLstd450Log] = {1, TYPE_FLOAT, .expand = logarithm},
    [GLSLstd450Exp2] = {1, TYPE_FLOAT, .op = IR_EXP2},
    [GLSLstd450Log2] = {1, TYPE_FLOAT, .op = IR_LOG2},
    [GLSLstd450Sqrt] = {1, TYPE_FLOAT, .op = IR_SQRT},
    [GLSLstd450InverseSqrt] = {1, TYPE_FLOAT, .op = IR_RSQ},
    [GLSLstd450FMin] = {2, TYPE_FLOAT, .op = IR_FMIN},
    [GLSLstd450UMin] = {2, TYPE_INT, .op = IR_UMIN},
    [GLSLstd450SMin] = {2, TYPE_INT, .op = IR_SMIN, .is_signed = true},
    [GLSLstd450FMax] = {2, TYPE_FLOAT, .op = IR_FMAX},
    [GLSLstd450UMax] = {2, TYPE_INT, .op = IR_UMAX},
    [GLSLstd450SMax] = {2, TYPE_INT, .op = IR_SMAX, .is_signed = true},
    [GLSLstd450FClamp] = {3, TYPE_FLOAT, .expand = float_clamp},
    [GLSLstd450UClamp] = {3, TYPE_INT, .expand = unsigned_clamp},
    [GLSLstd450SClamp] = {3, TYPE_INT, .expand = signed_clamp, .is_signed = true},
    [GLSLstd450FMix] = {3, TYPE_FLOAT, .expand = mix},
    [GLSLstd450Step] = {2, TYPE_FLOAT, .expand = step},
    [GLSLstd450SmoothStep] = {3, TYPE_FLOAT, .expand = smooth_step},
    [GLSLstd450Fma] = {3, TYPE_FLOAT, .op = IR_FMA},
    [GLSLstd450FindILsb] = {1, TYPE_INT, .op = IR_CTZ},
    [GLSLstd450FindSMsb] = {1, TYPE_INT, .expand = signed_top_bit, .is_signed = true},
    [GLSLstd450FindUMsb] = {1, TYPE_INT, .expand = unsigned_top_bit},
    [GLSLstd450NMin] = {2, TYPE_FLOAT, .op = IR_FMIN},
    [GLSLstd450NMax] = {2, TYPE_FLOAT, .op = IR_FMAX},
    [GLSLstd450NClamp] = {3, TYPE_FLOAT, .expand = float_clamp},
};

const Elementary *elementary_function(uint32_t instruction)
{
    return instruction < GLSLstd450Count && functions[instruction].argument_count ? &functions[instruction] : NULL;
}
