/* The core instructions on integers, floats, booleans and vectors. */
#include "tests/shaders/harness/script.h"

static uint32_t low_mask(uint32_t count)
{
    return (uint32_t)((1ull << count) - 1);
}

SHADER_TEST(arithmetic, integers_wrap)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c, d = s->in.d;
    expect_uint(s, "uvec4(a + b, a - b, a * b, -int(a))", a + b, a - b, a * b, -a);
    expect_uint(s, "uvec4(a * b + c, a + b + c, (a << 3) + b, (a + b) << 2)", a * b + c, a + b + c, (a << 3) + b,
                (a + b) << 2);
    expect_uint(s, "uvec4(a * 7u, a * 64u, 100u - a, a + 0x12345678u)", a * 7, a * 64, 100 - a, a + 0x12345678);
    expect_uint(s, "(a & 0xffffffu) * (b >> 8) + c", (a & 0xffffff) * (b >> 8) + c);
    expect_uint(s, "(a & 0x1ffffffu) * (b >> 8)", (a & 0x1ffffff) * (b >> 8));
    expect_int(s, "(int(a) >> 8) * (int(b) >> 8)", (uint32_t)((int32_t)a >> 8) * (uint32_t)((int32_t)b >> 8));

    uint64_t product = (uint64_t)a * b, signed_product = (uint64_t)((int64_t)(int32_t)a * (int32_t)b);
    script_line(s, "uint high, low; int signed_high, signed_low; uvec2 carry;");
    script_line(s, "umulExtended(a, b, high, low); imulExtended(int(a), int(b), signed_high, signed_low);");
    expect_uint(s, "uvec4(high, low, signed_high, signed_low)", product >> 32, a * b, signed_product >> 32, a * b);
    expect_uint(s, "uaddCarry(uvec2(a, c), uvec2(b, d), carry)", a + b, c + d);
    expect_uint(s, "carry", a + b < a, c + d < c);
    expect_uint(s, "usubBorrow(uvec2(a, c), uvec2(b, d), carry)", a - b, c - d);
    expect_uint(s, "carry", a < b, c < d);
}

SHADER_TEST(arithmetic, division_is_exact)
{
    static const uint32_t divisors[] = {1, 2, 3, 7, 10, 64, 641, 0x10001, 0x7fffffff, 0x80000000, 0x80000001, ~0u};
    static const int32_t signed_divisors[] = {2, 3, 7, 16, 1000, INT32_MAX, -2, -3, -16, -641};
    uint32_t a = s->in.a, b = s->in.b ? s->in.b : 5, small = s->in.c % 13 + 1;
    script_line(s, "uint divisor = b != 0u ? b : 5u, small = c % 13u + 1u;");
    uint32_t quotients[] = {a / b, a / small};
    expect_uint(s, "uvec4(a / divisor, a % divisor, a / small, a % small)", quotients[0], a % b, quotients[1],
                a % small);
    int32_t signed_b = b == ~0u ? -2 : (int32_t)b, quotient = (int32_t)a / signed_b;
    expect_int(s, "int(a) / (divisor == ~0u ? -2 : int(divisor))", quotient);
    for (size_t i = 0; i < COUNT(divisors); i++) {
        uint32_t n = divisors[i], whole = a / n;
        expect_uint(s, script_text(s, "uvec2(a / %uu, a %% %uu)", n, n), whole, a % n);
    }
    for (size_t i = 0; i < COUNT(signed_divisors); i++) {
        int32_t whole = (int32_t)a / signed_divisors[i];
        expect_int(s, script_text(s, "int(a) / %d", signed_divisors[i]), whole);
    }
}

SHADER_TEST(arithmetic, bits_and_fields)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c, n = b & 31;
    expect_uint(s, "uvec4(a & b, a | b, a ^ b, ~a)", a & b, a | b, a ^ b, ~a);
    expect_uint(s, "uvec4(a & ~b, ~(a ^ b), a & b | c, a & b | c & ~b)", a & ~b, ~(a ^ b), (a & b) | c,
                (a & b) | (c & ~b));
    expect_uint(s, "uvec3(a << (b & 31u), a >> (b & 31u), int(a) >> (b & 31u))", a << n, a >> n, (int32_t)a >> n);
    expect_uint(s, "uvec3(a << 8 >> 16, int(a << 8) >> 16, a >> 5 & 63u)", a << 8 >> 16, (int32_t)(a << 8) >> 16,
                a >> 5 & 63);

    uint32_t reversed = 0;
    for (unsigned i = 0; i < 32; i++)
        reversed |= (a >> i & 1) << (31 - i);
    expect_uint(s, "uvec2(bitCount(a), bitfieldReverse(a))", __builtin_popcount(a), reversed);

    /* The hardware takes a width modulo 32, so 0 and 32 need care. */
    uint32_t count = c % 4 == 0 ? 32 : c % 4 == 1 ? 0 : c % 33, offset = s->in.d % (33 - count);
    uint32_t field = (uint32_t)((uint64_t)a >> offset) & low_mask(count),
             mask = (uint32_t)((uint64_t)low_mask(count) << offset);
    script_line(
        s, "int count = int(c % 4u == 0u ? 32u : c % 4u == 1u ? 0u : c % 33u), offset = int(d % uint(33 - count));");
    expect_uint(s, "bitfieldExtract(a, offset, count)", field);
    expect_int(s, "bitfieldExtract(int(a), offset, count)",
               count && field >> (count - 1) ? field | ~low_mask(count) : field);
    expect_uint(s, "bitfieldInsert(a, b, offset, count)", (a & ~mask) | ((uint32_t)((uint64_t)b << offset) & mask));
    expect_uint(s, "bitfieldExtract(uvec2(a, b), 4, 9)", a >> 4 & 511, b >> 4 & 511);
    expect_uint(s, "bitfieldInsert(uvec2(a, b), uvec2(c), 24, 8)", (a & 0xffffff) | c << 24, (b & 0xffffff) | c << 24);
}

SHADER_TEST(arithmetic, comparisons_and_booleans)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c, d = s->in.d;
    int32_t i = (int32_t)a, j = (int32_t)b;
    float x = s->in.x, y = s->in.y;
    script_line(s, "int i = int(a), j = int(b);");
    expect_bool(s, "bvec4(a < b, a <= b, a > b, a >= b)", (a < b), a <= b, (a > b), a >= b);
    expect_bool(s, "bvec4(i < j, i <= j, i > j, i >= j)", (i < j), i <= j, (i > j), i >= j);
    expect_bool(s, "bvec4(x < y, x <= y, x > y, x >= y)", (x < y), x <= y, (x > y), x >= y);
    expect_bool(s, "bvec4(a == b, a != b, x == y, x != y)", a == b, a != b, x == y, x != y);

    /* One boolean is uniform, one varies by lane, and the operands are either. */
    bool p = a < c, q = s->group & 1, r = s->id % 3 == 0;
    script_line(s, "bool p = a < c, q = (group & 1u) != 0u, r = id % 3u == 0u;");
    expect_bool(s, "bvec4(p && q, p || q, p ^^ q, p == q)", p && q, p || q, p != q, p == q);
    expect_bool(s, "bvec4(r && !q, !r || p, r != q, !(r == p))", r && !q, !r || p, r != q, r != p);
    expect_bool(s, "bvec3(p ? q : r, q ? r : p, r ? p : q)", p ? q : r, q ? r : p, r ? p : q);
    expect_bool(s, "bvec2(any(bvec3(p, q, r)), all(bvec3(p, q, r)))", p || q || r, p && q && r);
    expect_bool(s, "not(lessThan(uvec2(a, c), uvec2(b, d)))", a >= b, c >= d);
    expect_uint(s, "mix(uvec3(a), uvec3(b, c, d), bvec3(p, q, r))", p ? b : a, q ? c : a, r ? d : a);
    expect_float(s, "vec3(p, q, r)", p, q, r);

    uint32_t special = a % 3 ? 0x7f800000 | (b & 0x80400000) : float_bits(x);
    script_line(s, "float special = a % 3u != 0u ? uintBitsToFloat(0x7f800000u | b & 0x80400000u) : x;");
    expect_bool(s, "bvec2(isnan(special), isinf(special))", !!isnan(bits_float(special)), !!isinf(bits_float(special)));
}

SHADER_TEST(arithmetic, floats_and_conversions)
{
    float x = s->in.x, y = s->in.y, z = s->in.z, w = s->in.w;
    uint32_t a = s->in.a;
    expect_float(s, "vec4(x + y, x - y, x * y, -x)", x + y, x - y, x * y, -x);
    expect_float(s, "vec4(x * y + z, z - x * y, -abs(x) * y, 0.5 - x * 4.0)", x * y + z, z - x * y, -fabsf(x) * y,
                 0.5 - x * 4);
    expect_float(s, "x * 1000.0 + 123.0", x * 1000 + 123);
    expect_float(s, "vec3(x, y, z) * w", x * w, y * w, z * w);
    expect_float(s, "dot(vec4(x, y, z, w), vec4(w, x, y, z))", x * w + y * x + z * y + w * z);
    expect_near(s, "vec3(x / y, 1.0 / z, x / 3.0)", 5e-7, x / y, 1 / z, x / 3);
    /* The quotient is never whole, where one rounding error would move the result by all of y. */
    expect_near(s, "mod(x + 0.03125, y)", 1e-6, x + 0.03125 - y * floor((x + 0.03125) / y));

    expect_float(s, "vec2(a >> 8, int(a) >> 8)", a >> 8, (int32_t)a >> 8);
    expect_near(s, "vec2(a, int(a))", 2e-7, a, (int32_t)a);
    expect_int(s, "ivec2(x * 3.0, x * 268435456.0)", (int32_t)(x * 3), (int32_t)(x * 0x1p28f));
    expect_uint(s, "uvec2(abs(x) * 3.0, abs(x) * 805306368.0)", (uint32_t)(fabsf(x) * 3),
                (uint32_t)(fabsf(x) * 0x3p28f));
    expect_uint(s, "floatBitsToUint(-x) ^ 1u", float_bits(-x) ^ 1);
}

SHADER_TEST(arithmetic, precise_products_are_not_fused)
{
    float p = bits_float(0x3f800000 | s->in.a >> 9), q = bits_float(0x3f800000 | s->in.b >> 9);
    script_line(s, "float p = uintBitsToFloat(0x3f800000u | a >> 9), q = uintBitsToFloat(0x3f800000u | b >> 9);");
    script_line(s, "precise float difference = p * q - 2.0, sum = (p + 4096.0) - 4096.0;");
    expect_float(s, "vec2(difference, sum)", p * q - 2.0f, (p + 4096.0f) - 4096.0f);
}

SHADER_TEST(arithmetic, vector_components)
{
    float v[] = {s->in.x, s->in.y, s->in.z, s->in.w};
    script_line(s, "vec4 v = vec4(x, y, z, w);");
    expect_float(s, "v.wzxx", v[3], v[2], v[0], v[0]);
    expect_float(s, "vec2(v[a & 3u], (v * 2.0)[b % 3u])", v[s->in.a & 3], v[s->in.b % 3] * 2);
    script_line(s, "v[c & 3u] = 9.0; v.zx = v.xz;");
    v[s->in.c & 3] = 9;
    expect_float(s, "v", v[2], v[1], v[0], v[3]);
}

SHADER_TEST(arithmetic, remainders_take_the_right_sign, .file = "assembly/values.spvasm")
{
    int32_t a = (int32_t)s->in.a, b = (int32_t)((s->in.b & ~2u) | 4), rest = a % b;
    script_line(s, "%even = OpBitwiseAnd %uint %b %u4294967293\n %divisor = OpBitwiseOr %uint %even %u4");
    script_line(s, "%minus_8 = OpSNegate %int %i8");
    expect_int(s, "OpSRem %int %a %divisor", rest);
    expect_int(s, "OpSMod %int %a %divisor", rest && (rest < 0) != (b < 0) ? rest + b : rest);
    expect_int(s, "OpSRem %int %a %i8", a % 8);
    expect_int(s, "OpSRem %int %a %i7", a % 7);
    expect_int(s, "OpSMod %int %a %i8", a & 7);
    expect_int(s, "OpSMod %int %a %i7", (a % 7 + 7) % 7);
    expect_int(s, "OpSMod %int %a %minus_8", a & 7 ? (a & 7) - 8 : 0);

    double x = s->in.x + 0.03125, y = s->in.y;
    script_declare(s, "%nudge = OpConstant %float 0.03125");
    script_line(s, "%dividend = OpFAdd %float %x %nudge");
    expect_near(s, "OpFRem %float %dividend %y", 1e-6, fmod(x, y));
    expect_near(s, "OpFMod %float %dividend %y", 1e-6, x - y * floor(x / y));
}

SHADER_TEST(arithmetic, nans_are_unordered, .file = "assembly/values.spvasm")
{
    static const char *const relations[] = {"Equal",         "NotEqual",    "LessThan",
                                            "LessThanEqual", "GreaterThan", "GreaterThanEqual"};
    bool nan = s->in.a & 1;
    float x = s->in.x, y = s->in.y;
    bool holds[] = {x == y, x != y, (x < y), x <= y, (x > y), x >= y};
    script_line(s, "%maybe = OpFunctionCall %float %nan_if_odd %a %x");
    for (size_t i = 0; i < COUNT(relations); i++) {
        expect_bool(s, script_text(s, "OpFOrd%s %%bool %%maybe %%y", relations[i]), !nan && holds[i]);
        expect_bool(s, script_text(s, "OpFUnord%s %%bool %%maybe %%y", relations[i]), nan || holds[i]);
    }
    expect_float(s, "OpExtInst %float %glsl NMin %maybe %y", nan ? y : fminf(x, y));
    expect_float(s, "OpExtInst %float %glsl NMax %y %maybe", nan ? y : fmaxf(x, y));
    expect_float(s, "OpExtInst %float %glsl NClamp %maybe %f1 %f2", nan ? 1 : fminf(fmaxf(x, 1), 2));
}

SHADER_TEST(arithmetic, instructions_that_glslang_never_emits, .file = "assembly/values.spvasm",
            .environment = "vulkan1.2")
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c, d = s->in.d, v[] = {a, b, c, d};
    script_line(s, "%v = OpCompositeConstruct %uvec4 %a %b %c %d\n %at = OpBitwiseAnd %uint %c %u3");
    expect_uint(s, "OpVectorExtractDynamic %uint %v %at", v[c & 3]);
    v[c & 3] = 9;
    expect_uint(s, "OpVectorInsertDynamic %uvec4 %v %u9 %at", v[0], v[1], v[2], v[3]);
    script_line(s, "%holed = OpVectorShuffle %uvec3 %v %null_pair 3 0xffffffff 5");
    expect_uint(s, "OpCompositeInsert %uvec3 %b %holed 1", d, b, 0);
    script_line(s,
                "%half = OpCompositeInsert %uvec2 %a %undefined_pair 0\n %pair = OpCompositeInsert %uvec2 %b %half 1");
    expect_uint(s, "OpCompositeConstruct %uvec4 %c %pair %d", c, a, b, d);
    expect_int(s, "OpBitcast %ivec2 %pair", a, b);
    expect_int(s, "OpShiftRightLogical %int %a %i4", a >> 4);
    expect_uint(s, "OpShiftRightArithmetic %uint %a %i4", (int32_t)a >> 4);

    script_line(s, "%less = OpULessThan %bool %a %b\n %filled = OpCompositeInsert %Nest %c %null_nest 1 2 0");
    script_line(s, "%chosen = OpSelect %Nest %less %filled %fixed_nest\n %copy = OpCopyObject %Nest %chosen");
    expect_uint(s, "OpCompositeExtract %uvec2 %copy 1 2", a < b ? c : 3, a < b ? 0 : 4);
    expect_bool(s, "OpCompositeExtract %bool %copy 0", a >= b);
    expect_uint(s, "OpSelect %uvec2 %less %pair %null_pair", a < b ? a : 0, a < b ? b : 0);

    script_declare(s, "%too_large = OpConstant %float 1e6\n %too_small = OpConstant %float 1e-6");
    script_line(s, "%large = OpFMul %float %x %too_large\n %huge = OpFMul %float %large %f2");
    script_line(s, "%tiny = OpFMul %float %x %too_small\n %sizes = OpCompositeConstruct %vec3 %x %huge %tiny");
    expect_float(s, "OpQuantizeToF16 %vec3 %sizes", s->in.x, copysign(INFINITY, s->in.x), 0);
}
