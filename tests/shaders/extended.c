/*
 * GLSL.std.450, but for what matrices.c covers and the NaN forms in arithmetic.c. Tolerances are near Vulkan's bounds,
 * which are loose for trigonometry.
 */
#include "tests/shaders/harness/script.h"

static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

static double sign(double value)
{
    return (value > 0) - (value < 0);
}

static int highest_bit(uint32_t bits)
{
    return bits ? 31 - __builtin_clz(bits) : -1;
}

SHADER_TEST(extended, rounding_and_ranges)
{
    double x = s->in.x, y = s->in.y, z = s->in.z, low = fmin(y, z), high = fmax(y, z);
    expect_float(s, "vec4(floor(x), ceil(x), trunc(x), fract(x))", floor(x), ceil(x), trunc(x), x - floor(x));
    expect_float(s, "roundEven(vec2(x, floor(y) + 0.5))", rint(x), rint(floor(y) + 0.5));
    expect_float(s, "round(x + 0.03125)", round(x + 0.03125));
    expect_float(s, "vec3(abs(x), sign(x), sign(x - y))", fabs(x), sign(x), sign(x - y));
    expect_float(s, "vec2(min(x, y), max(x, y))", fmin(x, y), fmax(x, y));
    expect_float(s, "vec2(clamp(x, min(y, z), max(y, z)), clamp(x * y, 0.0, 1.0))", clamp(x, low, high),
                 clamp(x * y, 0, 1));
    expect_float(s, "vec3(mix(x, y, z), step(x, y), fma(x, y, z))", x * (1 - z) + y * z, y >= x, x * y + z);
    double t = clamp((x - y) / (fabs(z) + 1), 0, 1);
    expect_near(s, "smoothstep(y, y + abs(z) + 1.0, x)", 2e-6, t * t * (3 - 2 * t));
}

SHADER_TEST(extended, integers)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c;
    int32_t i = (int32_t)a, j = (int32_t)b, k = (int32_t)c;
    script_line(s, "int i = int(a), j = int(b), k = int(c);");
    expect_uint(s, "uvec3(min(a, b), max(a, b), clamp(a, min(b, c), max(b, c)))", fmin(a, b), fmax(a, b),
                clamp(a, fmin(b, c), fmax(b, c)));
    expect_int(s, "ivec3(min(i, j), max(i, j), clamp(i, min(j, k), max(j, k)))", fmin(i, j), fmax(i, j),
               clamp(i, fmin(j, k), fmax(j, k)));
    expect_int(s, "ivec3(abs(i), sign(i), clamp(i, -5, 300))", fabs((double)i), sign(i), clamp(i, -5, 300));
    expect_int(s, "ivec3(findLSB(a), findMSB(a), findMSB(i))", __builtin_ffs(i) - 1, highest_bit(a),
               highest_bit(i < 0 ? ~a : a));
}

SHADER_TEST(extended, trigonometry)
{
    double x = s->in.x, y = s->in.y;
    expect_near(s, "vec2(radians(x), degrees(x))", 1e-6, x * M_PI / 180, x * 180 / M_PI);
    expect_near(s, "vec2(sin(x * 0.75), cos(x * 0.75))", 0x1p-11, sin(x * 0.75), cos(x * 0.75));
    expect_near(s, "tan(x * 0.25)", 1e-3, tan(x / 4));
    expect_near(s, "vec2(asin(x * 0.25), acos(x * 0.25))", 5e-4, asin(x / 4), acos(x / 4));
    expect_near(s, "vec3(atan(x), atan(x * 1000.0), atan(y, x))", 3e-4, atan(x), atan(x * 1000), atan2(y, x));
    expect_near(s, "vec2(atan(y, floor(abs(x) * 0.125)), atan(floor(abs(y) * 0.125), abs(x)))", 3e-4, atan2(y, 0), 0);
    expect_near(s, "vec4(sinh(x), cosh(x), tanh(x), tanh(x * 100.0))", 1e-5, sinh(x), cosh(x), tanh(x), tanh(x * 100));
    expect_near(s, "vec3(asinh(x), acosh(abs(x) + 1.0), atanh(x * 0.234375))", 2e-5, asinh(x), acosh(fabs(x) + 1),
                atanh(x * 0.234375));
}

SHADER_TEST(extended, powers)
{
    double x = s->in.x, y = s->in.y, size = fabs(x);
    expect_near(s, "vec4(exp(x), exp2(x), log(abs(x)), log2(abs(x)))", 2e-6, exp(x), exp2(x), log(size), log2(size));
    expect_near(s, "vec3(pow(abs(x), y), pow(abs(x), 2.0), pow(2.0, y))", 1e-5, pow(size, y), x * x, exp2(y));
    expect_near(s, "vec2(sqrt(abs(x)), inversesqrt(abs(x)))", 1e-6, sqrt(size), 1 / sqrt(size));

    int exponent;
    double fraction = frexp(x, &exponent);
    script_line(s, "ivec2 exponent; vec2 whole;");
    expect_float(s, "frexp(vec2(x, floor(abs(y) * 0.125)), exponent)", fraction, 0);
    expect_int(s, "exponent", exponent, 0);
    expect_float(s, "modf(vec2(x, y), whole)", x - trunc(x), y - trunc(y));
    expect_float(s, "whole", trunc(x), trunc(y));
    expect_float(s, "ldexp(x, int(a % 200u) - 100)", ldexp(x, (int)(s->in.a % 200) - 100));
}

SHADER_TEST(extended, both_forms_of_modf_and_frexp, .file = "assembly/values.spvasm")
{
    double x = s->in.x, y = s->in.y;
    int exponents[2];
    double fractions[] = {frexp(x, &exponents[0]), frexp(y, &exponents[1])};
    script_line(s, "%v = OpCompositeConstruct %vec2 %x %y\n %split = OpExtInst %Split %glsl ModfStruct %v");
    expect_float(s, "OpCompositeExtract %vec2 %split 0", x - trunc(x), y - trunc(y));
    expect_float(s, "OpCompositeExtract %vec2 %split 1", trunc(x), trunc(y));
    expect_float(s, "OpExtInst %vec2 %glsl Modf %v %whole_part", x - trunc(x), y - trunc(y));
    expect_float(s, "OpLoad %vec2 %whole_part", trunc(x), trunc(y));
    expect_float(s, "OpExtInst %vec2 %glsl Frexp %v %exponent", fractions[0], fractions[1]);
    expect_int(s, "OpLoad %ivec2 %exponent", exponents[0], exponents[1]);
}

SHADER_TEST(extended, geometry)
{
    double x = s->in.x, y = s->in.y, z = s->in.z, w = s->in.w;
    double length = sqrt(x * x + y * y + z * z), dot = x * w + y * x + z * y, side = dot < 0 ? 1 : -1;
    script_line(s, "vec3 p = vec3(x, y, z), q = vec3(w, x, y);");
    expect_near(s, "vec3(length(p), length(x), length(vec4(p, w)))", 1e-6, length, fabs(x), hypot(length, w));
    expect_near(s, "vec2(distance(p.xy, q.xy), distance(x, y))", 1e-6, hypot(x - w, y - x), fabs(x - y));
    expect_near(s, "vec4(normalize(p), normalize(x))", 1e-6, x / length, y / length, z / length, sign(x));
    expect_float(s, "cross(p, q)", y * y - z * x, z * w - x * y, x * x - y * w);
    expect_float(s, "vec4(faceforward(p, p, q), faceforward(x, y, z))", side * x, side * y, side * z,
                 y * z < 0 ? x : -x);
    expect_float(s, "reflect(p, q)", x - 2 * dot * w, y - 2 * dot * x, z - 2 * dot * y);

    double eta = fabs(z) / 2, cosine = y / 4, k = 1 - eta * eta * (1 - cosine * cosine);
    expect_near(s, "refract(vec2(x, y * 0.25), vec2(0.0, 1.0), abs(z) * 0.5)", 1e-5, k < 0 ? 0 : eta * x,
                k < 0 ? 0 : -sqrt(k));
}

static uint32_t pack(const double *values, unsigned count, bool is_signed)
{
    unsigned width = 32 / count;
    uint32_t packed = 0, mask = (1u << width) - 1;
    for (unsigned i = 0; i < count; i++)
        packed |= ((uint32_t)lrint(clamp(values[i], -is_signed, 1) * (mask >> is_signed)) & mask) << i * width;
    return packed;
}

static double unpack(uint32_t packed, unsigned index, unsigned width, bool is_signed)
{
    uint32_t top = packed >> index * width << (32 - width), mask = (1u << width) - 1;
    double value = is_signed ? (double)((int32_t)top >> (32 - width)) : (double)(top >> (32 - width));
    return fmax(value / (mask >> is_signed), -1);
}

/* For a normal number that half precision holds exactly. */
static uint32_t half_bits(float value)
{
    uint32_t bits = float_bits(value);
    return (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - (112 << 10));
}

static double half_value(uint32_t bits)
{
    return ldexp((bits & 0x8000 ? -1.0 : 1.0) * (1024 + (bits & 1023)), (int)(bits >> 10 & 31) - 25);
}

SHADER_TEST(extended, packing)
{
    /* Of such values only 0.5 would land on a tie, and 3/8 of an operand is never that. */
    double v[] = {s->in.x * 0.375, s->in.y * 0.375, s->in.z * 0.375, s->in.w * 0.375};
    uint32_t a = s->in.a;
    script_line(s, "vec4 v = vec4(x, y, z, w) * 0.375;");
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        const char *norm = is_signed ? "Snorm" : "Unorm";
        expect_uint(s, script_text(s, "pack%s4x8(v)", norm), pack(v, 4, is_signed));
        expect_uint(s, script_text(s, "pack%s2x16(v.xy)", norm), pack(v, 2, is_signed));
        expect_near(s, script_text(s, "unpack%s4x8(a)", norm), 3e-7, unpack(a, 0, 8, is_signed),
                    unpack(a, 1, 8, is_signed), unpack(a, 2, 8, is_signed), unpack(a, 3, 8, is_signed));
        expect_near(s, script_text(s, "unpack%s2x16(a)", norm), 3e-7, unpack(a, 0, 16, is_signed),
                    unpack(a, 1, 16, is_signed));
    }
    expect_uint(s, "packHalf2x16(vec2(x, y))", half_bits(s->in.x) | half_bits(s->in.y) << 16);
    uint32_t normal = (a & 0xf7fff7ff) | 0x04000400;
    expect_float(s, "unpackHalf2x16(a & 0xf7fff7ffu | 0x04000400u)", half_value(normal), half_value(normal >> 16));
}
