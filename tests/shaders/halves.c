/* Arithmetic on 16-bit floats, and conversions to them. */
#include "tests/shaders/harness/wide.h"

typedef struct {
    long double x, y;
} Pair;

static Pair finite_halves(uint32_t bits)
{
    return (Pair){half_value(bits & FINITE_HALF), half_value(bits >> 16 & FINITE_HALF)};
}

static void expect_half(Script *s, const char *expression, long double exact)
{
    expect_float(s, script_text(s, "float(%s)", expression), half_rounded(exact));
}

static void expect_pair(Script *s, const char *expression, long double x, long double y)
{
    expect_float(s, script_text(s, "vec2(%s)", expression), half_rounded(x), half_rounded(y));
}

static long double limited(long double x, long double least, long double most)
{
    return fminl(fmaxl(x, least), most);
}

SHADER_TEST(halves, clamps_and_signs_work_on_pairs, WIDE_GLSL)
{
    Pair p = finite_halves(s->in.a), q = finite_halves(s->in.b);
    script_line(s, "f16vec2 p = finite_halves(a), q = finite_halves(b);");
    expect_pair(s, "clamp(p, 0.0hf, 1.0hf)", limited(p.x, 0, 1), limited(p.y, 0, 1));
    expect_pair(s, "clamp(p * q.yx, 0.0hf, 1.0hf)", limited(p.x * q.y, 0, 1), limited(p.y * q.x, 0, 1));
    expect_pair(s, "clamp(q, -abs(p), abs(p))", limited(q.x, -fabsl(p.x), fabsl(p.x)),
                limited(q.y, -fabsl(p.y), fabsl(p.y)));
    expect_pair(s, "abs(f16vec3(p.yx, q.y)).yz", fabsl(p.x), fabsl(q.y));
    expect_pair(s, "f16vec2(-p.y, q.x) + p", p.x - p.y, q.x + p.y);
}

SHADER_TEST(halves, arithmetic_rounds_once, WIDE_GLSL)
{
    Pair p = finite_halves(s->in.a), q = finite_halves(s->in.b), r = finite_halves(s->in.c);
    script_line(s, "f16vec2 p = finite_halves(a), q = finite_halves(b), r = finite_halves(c);");
    expect_half(s, "p.x + q.y", p.x + q.y);
    expect_half(s, "p.y - q.x", p.y - q.x);
    expect_half(s, "-p.y * abs(q.y)", -p.y * fabsl(q.y));
    expect_half(s, "fma(p.y, -q.x, r.y)", r.y - p.y * q.x);
    expect_half(s, "p.x * 0.333251953125hf", p.x * 0.333251953125L);

    expect_pair(s, "p + q", p.x + q.x, p.y + q.y);
    expect_pair(s, "p.yx - q.xx", p.y - q.x, p.x - q.x);
    expect_pair(s, "f16vec2(-p.x, p.y) * f16vec2(q.y, -q.x)", -p.x * q.y, -p.y * q.x);
    expect_pair(s, "f16vec2(p.y, -r.x) * q", p.y * q.x, -r.x * q.y);
    expect_pair(s, "f16vec2(-p.x, r.y) + f16vec2(q.y, p.x)", q.y - p.x, r.y + p.x);
    expect_pair(s, "-abs(p.yx) * q.y", -fabsl(p.y) * q.y, -fabsl(p.x) * q.y);
    expect_pair(s, "fma(-p, q.yx, r.yy)", r.y - p.x * q.y, r.y - p.y * q.x);
    expect_pair(s, "fma(p, f16vec2(2, -0.5), f16vec2(1))", 2 * p.x + 1, 1 - p.y / 2);
    expect_pair(s, "p - f16vec2(0, 3)", p.x, p.y - 3);
    expect_pair(s, "min(p, -q.yx)", fminl(p.x, -q.y), fminl(p.y, -q.x));
    expect_pair(s, "max(p.yx, 0.0hf)", fmaxl(p.y, 0), fmaxl(p.x, 0));
    expect_pair(s, "clamp(p, -1.0hf, 2.5hf)", fminl(fmaxl(p.x, -1), 2.5), fminl(fmaxl(p.y, -1), 2.5));
    expect_pair(s, "(f16vec3(p, r.x) * f16vec3(q.y, r)).zy", r.x * r.y, p.y * r.x);
    expect_pair(s, "mix(p, q, lessThan(r, p))", r.x < p.x ? q.x : p.x, r.y < p.y ? q.y : p.y);
    expect_uint(s, "packFloat2x16(-p.yx)", half_bits(-p.y, false) | (uint32_t)half_bits(-p.x, false) << 16);
    expect_bool(s, "bvec3(p.x < q.y, p.y == q.y, -p.y >= abs(r.x))", p.x < q.y, p.y == q.y, -p.y >= fabsl(r.x));

    /* These products are exact, so it does not matter whether they fuse. */
    float x = s->in.x, y = s->in.y, z = s->in.z;
    script_line(s, "f16vec2 small = f16vec2(x, y), whole = f16vec2(a & 15u, b & 15u);");
    expect_pair(s, "small * whole + r", x * (s->in.a & 15) + r.x, y * (s->in.b & 15) + r.y);
    expect_pair(s, "r.yx - small.yx * whole", r.y - y * (s->in.a & 15), r.x - x * (s->in.b & 15));

    expect_float(s, "fma(float(p.y), x, -float(q.x))", fmaf(p.y, x, -q.x));
    expect_float(s, "fma(-abs(float(p.x)), float(-q.y), z)", fmaf(fabsl(p.x), q.y, z));
    expect_float(s, "abs(float(-p.y)) * y - float(r.y)", fmaf(fabsl(p.y), y, -r.y));
    expect_float(s, "z - float(p.x) * float(q.y)", fmaf(-p.x, q.y, z));
    expect_float(s, "vec3(float(p.y) + x, y - float(q.y), float(r.y) * 3.0)", p.y + x, y - q.y, r.y * 3);
    expect_uint(s, "floatBitsToUint(float(p.y))", float_bits(p.y));

    script_line(s, "f16vec2 sum = p; for (uint i = 0u; i < (d & 3u); i++) sum = sum.yx - q;");
    Pair sum = p;
    for (uint32_t i = 0; i < (s->in.d & 3); i++)
        sum = (Pair){half_rounded(sum.y - q.x), half_rounded(sum.x - q.y)};
    expect_pair(s, "sum", sum.x, sum.y);
}

static void functions(Script *s)
{
    static const struct {
        const char *name;
        double (*function)(double);
    } exact[] = {{"floor", floor}, {"ceil", ceil}, {"trunc", trunc}, {"roundEven", nearbyint}},
      close[] = {{"sin", sin},   {"cos", cos},   {"exp", exp},   {"exp2", exp2}, {"log", log},
                 {"log2", log2}, {"sqrt", sqrt}, {"atan", atan}, {"tanh", tanh}, {"asinh", asinh}};
    Pair p = finite_halves(s->in.a);
    double x = s->in.x, y = s->in.y, z = s->in.z, length = sqrt(x * x + y * y + z * z);
    for (size_t i = 0; i < COUNT(exact); i++)
        expect_half(s, script_text(s, "%s(p.y)", exact[i].name), exact[i].function(p.y));
    for (size_t i = 0; i < COUNT(close); i++)
        expect_near(s, script_text(s, "float(%s(abs(v.x)))", close[i].name), 1e-3, close[i].function(fabs(x)));
    expect_near(s, "vec4(v.x / v.y, inversesqrt(abs(v.y)), pow(abs(v.x), v.z), atan(v.y, v.x))", 1e-3, x / y,
                1 / sqrt(fabs(y)), fmin(pow(fabs(x), z), 65504) == 65504 ? INFINITY : pow(fabs(x), z), atan2(y, x));
    expect_near(s, "vec4(normalize(v), length(v))", 2e-3, x / length, y / length, z / length, length);
    expect_near(s, "vec3(dot(v, v), mix(v.x, v.y, 0.25hf), cross(v, f16vec3(1, 2, 0)).z)", 2e-3, length * length,
                0.75 * x + 0.25 * y, 2 * x - y);
    expect_pair(s, "f16mat2(1, 2, -1, 3) * v.xy", x - y, 2 * x + 3 * y);
    expect_pair(s, "f16vec2(fract(v.x), sign(p.y))", x - floor(x), (p.y > 0) - (p.y < 0));
    expect_half(s, "ldexp(p.x, int(b % 41u) - 20)", ldexpl(p.x, (int)(s->in.b % 41) - 20));

    int exponent;
    script_line(s, "int exponent; float16_t whole;");
    expect_half(s, "frexp(p.y, exponent)", frexpl(p.y, &exponent));
    expect_int(s, "exponent", exponent);
    expect_half(s, "modf(p.x, whole)", p.x - truncl(p.x));
    expect_half(s, "whole", truncl(p.x));

    double any = half_value(s->in.b);
    script_line(s, "float16_t special = uint16BitsToFloat16(uint16_t(b));");
    expect_bool(s, "bvec2(isnan(special), isinf(special))", !!isnan(any), !!isinf(any));
}

SHADER_TEST(halves, functions_and_conversions, WIDE_GLSL)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c;
    Pair p = finite_halves(a);
    script_line(s, "f16vec2 p = finite_halves(a); f16vec3 v = f16vec3(x, y, z);");
    functions(s);

    expect_pair(s, "f16vec2(int(b) >> 14, c >> 15)", (int32_t)b >> 14, c >> 15);
    expect_pair(s, "f16vec2(int16_t(b), uint8_t(c))", (int16_t)b, (uint8_t)c);
    expect_half(s, "float16_t(int64_t(join(b, c)) >> 46)", (int64_t)join(b, c) >> 46);
    expect_int(s, "ivec3(p.x, int16_t(p.y / 4.0hf), uint8_t(abs(v.x)))", truncl(p.x), trunc(half_rounded(p.y / 4)),
               truncf(fabsf(s->in.x)));
    expect_long(s, "int64_t(p.y)", (int64_t)p.y);
    expect_double(s, "double(p.y)", p.y);

    /* Halfway to the next half, and one step to either side: through a float, the doubles would all become the tie. */
    double tie = (half_value(a & FINITE_HALF) + half_value((a & FINITE_HALF) + 1)) / 2;
    tie = isinf(tie) ? copysign(65520, tie) : tie;
    script_line(s, "float unit = ldexp(1.0, max(int(a >> 10 & 30u), 1) - 26);\n"
                   "float tie = float(p.x) + ((a & 0x8000u) != 0u ? -unit : unit);");
    for (int step = -1; step <= 1; step++) {
        expect_half(s, script_text(s, "float16_t(intBitsToFloat(floatBitsToInt(tie) + %d))", step),
                    bits_float(float_bits(tie) + step));
        expect_half(s, script_text(s, "float16_t(int64BitsToDouble(doubleBitsToInt64(double(tie)) + %d))", step),
                    bits_double(double_bits(tie) + step));
    }
    expect_half(s, "float16_t(uint64BitsToDouble(join(b, c & 0xffefffffu)))", bits_double(join(b, c & 0xffefffff)));
}
