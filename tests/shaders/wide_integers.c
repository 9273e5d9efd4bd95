/* The corners of integers that are not 32 bits wide. */
#include "tests/shaders/harness/wide.h"

__extension__ typedef __int128 Huge;
__extension__ typedef unsigned __int128 UnsignedHuge;

static const unsigned widths[] = {8, 16, 32, 64};

static void divide(Script *s, const char *dividend, uint64_t x, const char *divisor, uint64_t y)
{
    expect_long(s, script_text(s, "(%s) / (%s)", dividend, divisor), x / y);
    expect_long(s, script_text(s, "(%s) %% (%s)", dividend, divisor), x % y);
}

SHADER_TEST(wide_integers, long_division_and_rounding, WIDE_GLSL)
{
    uint32_t a = s->in.a, b = s->in.b, c = s->in.c, d = s->in.d;
    uint64_t p = join(a, b), q = join(c, d) >> s->in.a % 64;
    q += !q;
    script_line(s, "uint64_t p = join(a, b), q = max(join(c, d) >> a % 64u, 1ul), multiple = p - p % q;");
    divide(s, "p", p, "q", q);
    divide(s, "multiple - (d & 1u)", p - p % q - (d & 1), "q", q);
    divide(s, "~0ul - (a & 3u)", UINT64_MAX - (a & 3), "c % 7u + 1ul", c % 7 + 1);
    divide(s, "p", p, "1000000007ul", 1000000007);
    divide(s, "p", p, "1ul << 37", 1ull << 37);
    expect_long(s, "p / (~0ul - c)", p / (UINT64_MAX - c));

    int64_t n = (int64_t)p, m = (int64_t)q == -1 ? 3 : (int64_t)q;
    m = b & 1 && m != 1 ? (int64_t)(0 - (uint64_t)m) : m;
    script_line(s, "int64_t n = int64_t(p), m = q == ~0ul ? 3l : int64_t(q); m = (b & 1u) != 0u && m != 1l ? -m : m;");
    expect_long(s, "n / m", n / m);
    expect_long(s, "n % m", n % m && (n % m < 0) != (m < 0) ? n % m + m : n % m);
    expect_long(s, "n / -8l", n / -8);

    /* A float's tie, and its neighbours, which a double cannot tell from it. */
    uint64_t tie = ((uint64_t)(a | 0x80000000) >> 7 | 1) << (b % 16 + 24), near = tie + c % 3 - 1;
    script_line(s, "uint64_t near = (uint64_t((a | 0x80000000u) >> 7 | 1u) << b % 16u + 24u) + c % 3u - 1ul;");
    expect_float(s, "vec4(p, n, q, m)", (float)p, (float)n, (float)q, (float)m);
    expect_float(s, "vec3(near, int64_t(near), int64_t(-near))", (float)near, (float)(int64_t)near,
                 (float)(int64_t)(0 - near));
    expect_double(s, "double(p)", (double)p);
    expect_double(s, "double(m)", (double)m);

    double real = ldexp((double)(n >> 1), -(int)(d % 70));
    script_line(s, "double real = ldexp(double(n >> 1), -int(d % 70u));");
    expect_long(s, "int64_t(real)", (int64_t)real);
    expect_long(s, "int64_t(float(real))", (int64_t)(float)real);
    expect_long(s, "uint64_t(abs(real) * 3.0)", (uint64_t)(fabs(real) * 3));
    expect_long(s, "uint64_t(abs(float(real)) * 2.0)", (uint64_t)(fabsf((float)real) * 2));
}

/* Defines %pN and %qN for each width N. The narrow ones have other bits above them in their registers. */
static void define_operands(Script *s)
{
    script_line(s, "%ab = OpCompositeConstruct %uvec2 %a %b\n %cd = OpCompositeConstruct %uvec2 %c %d\n"
                   "%p64 = OpBitcast %ulong %ab\n %q64 = OpBitcast %ulong %cd");
    for (unsigned width = 8; width < 64; width *= 2)
        script_line(s, script_text(s, "%%p%u = OpUConvert %s %%p64\n %%q%u = OpUConvert %s %%q64", width,
                                   unsigned_type(width), width, unsigned_type(width)));
}

static void extended_arithmetic(Script *s, unsigned width, uint64_t p, uint64_t q)
{
    const char *type = unsigned_type(width);
    const struct {
        const char *name;
        UnsignedHuge whole;
    } rows[] = {
        {"IAddCarry", (UnsignedHuge)p + q},
        {"ISubBorrow", low_bits(p - q, width) | (UnsignedHuge)(p < q) << width},
        {"UMulExtended", (UnsignedHuge)p * q},
        {"SMulExtended", (Huge)sign_extended(p, width) * sign_extended(q, width)},
    };
    script_declare(s, script_text(s, "%%Two%u = OpTypeStruct %s %s", width, type, type));
    for (size_t i = 0; i < COUNT(rows); i++) {
        const char *both = script_define(s, "Op%s %%Two%u %%p%u %%q%u", rows[i].name, width, width, width);
        for (unsigned part = 0; part < 2; part++)
            expect_bits(s, script_define(s, "OpCompositeExtract %s %s %u", type, both, part), width,
                        (uint64_t)(rows[i].whole >> part * width));
    }
}

static void bit_fields(Script *s, unsigned width, uint64_t p, uint64_t q)
{
    const char *type = unsigned_type(width);
    unsigned count = s->in.d % (width + 1), offset = s->in.b % (width + 1 - count);
    script_line(s, script_text(s, "%%count%u = OpUMod %%uint %%d %%u%u", width, width + 1));
    const char *room = script_define(s, "OpISub %%uint %%u%u %%count%u", width + 1, width);
    script_line(s, script_text(s, "%%offset%u = OpUMod %%uint %%b %s", width, room));

    uint64_t field = low_bits(p >> offset % 64, count), reversed = 0;
    const char *place = script_text(s, "%%offset%u %%count%u", width, width);
    expect_bits(s, script_define(s, "OpBitFieldUExtract %s %%p%u %s", type, width, place), width, field);
    expect_bits(s, script_define(s, "OpBitFieldSExtract %s %%p%u %s", type, width, place), width,
                sign_extended(field, count));
    expect_bits(s, script_define(s, "OpBitFieldInsert %s %%p%u %%q%u %s", type, width, width, place), width,
                p ^ (field ^ low_bits(q, count)) << offset % 64);

    int lowest = -1, highest = -1, highest_signed = -1;
    for (int bit = 0; bit < (int)width; bit++) {
        bool is_set = p >> bit & 1;
        reversed = 2 * reversed + is_set;
        lowest = is_set && lowest < 0 ? bit : lowest;
        highest = is_set ? bit : highest;
        highest_signed = is_set != (sign_extended(p, width) < 0) ? bit : highest_signed;
    }
    expect_bits(s, script_define(s, "OpBitReverse %s %%p%u", type, width), width, reversed);
    expect_uint(s, script_text(s, "OpBitCount %%uint %%p%u", width), __builtin_popcountll(p));
    expect_bits(s, script_define(s, "OpExtInst %s %%glsl FindILsb %%p%u", type, width), width, lowest);
    expect_bits(s, script_define(s, "OpExtInst %s %%glsl FindUMsb %%p%u", type, width), width, highest);
    expect_bits(s, script_define(s, "OpExtInst %s %%glsl FindSMsb %%p%u", type, width), width, highest_signed);
}

/* Vulkan allows most of these only on 32 bits, but translators from other languages emit them. */
SHADER_TEST(wide_integers, carries_and_bits_of_every_width, WIDE_ASSEMBLY, .skips_validation = true)
{
    define_operands(s);
    for (size_t i = 0; i < COUNT(widths); i++) {
        uint64_t p = low_bits(join(s->in.a, s->in.b), widths[i]), q = low_bits(join(s->in.c, s->in.d), widths[i]);
        extended_arithmetic(s, widths[i], p, q);
        bit_fields(s, widths[i], p, q);
    }
}

SHADER_TEST(wide_integers, an_exponent_counts_with_all_its_bits, WIDE_ASSEMBLY)
{
    /* Either a small exponent, or one far below the least with the same low dword. */
    script_line(s, "%low = OpBitFieldSExtract %uint %a %u0 %u5\n %small = OpSConvert %ulong %low\n"
                   "%bit = OpBitwiseAnd %uint %b %u1\n %long_bit = OpUConvert %ulong %bit\n"
                   "%far = OpShiftLeftLogical %ulong %long_bit %u40\n %power = OpISub %ulong %small %far\n"
                   "%single = OpConvertUToF %float %u3\n %twin = OpConvertUToF %double %u3");
    double wanted = s->in.b & 1 ? 0 : ldexp(3, (int)sign_extended(s->in.a & 31, 5));
    expect_float(s, "OpExtInst %float %glsl Ldexp %single %power", wanted);
    const char *scaled = script_define(s, "OpExtInst %%double %%glsl Ldexp %%twin %%power");
    expect_float(s, script_text(s, "OpFConvert %%float %s", scaled), wanted);
}

/* The selector keeps two low bits and the top one. A signed type's literals are sign-extended. */
static void switch_on(Script *s, const char *type, unsigned width, bool is_signed)
{
    uint64_t top = 1ull << (width - 1), mask = top | 3, cases[] = {1, top | 1, top, 2}, taken = 0;
    uint64_t selector = (join(s->in.a, s->in.b) | ~low_bits(UINT64_MAX, width)) & mask;
    script_declare(s, script_text(s, "%s_mask = OpConstant %s %lu", type, unsigned_type(width), mask));
    script_line(s, script_text(s, "%s_bits = OpBitwiseAnd %s %%p%u %s_mask", type, type, width, type));
    script_line(s, script_text(s, "OpSelectionMerge %s_end None\n OpSwitch %s_bits %s_0", type, type, type));
    const char *targets = "", *results = script_text(s, "OpPhi %%uint %%u0 %s_0", type);
    for (size_t i = 0; i < COUNT(cases); i++) {
        targets = is_signed ? script_text(s, "%s %ld %s_%zu", targets, sign_extended(cases[i], width), type, i + 1)
                            : script_text(s, "%s %lu %s_%zu", targets, cases[i], type, i + 1);
        results = script_text(s, "%s %%u%zu %s_%zu", results, i + 1, type, i + 1);
        taken = selector == cases[i] ? i + 1 : taken;
    }
    script_line(s, script_text(s, "%s %s_0 = OpLabel\n OpBranch %s_end", targets, type, type));
    for (size_t i = 1; i <= COUNT(cases); i++)
        script_line(s, script_text(s, "%s_%zu = OpLabel\n OpBranch %s_end", type, i, type));
    script_line(s, script_text(s, "%s_end = OpLabel", type));
    expect_uint(s, results, taken);
}

static void bitcasts(Script *s)
{
    static const char *const types[] = {"%ushort4", "%double", "%half4", "%vec2", "%ushort4"};
    uint32_t a = s->in.a, b = s->in.b;
    const char *value = "%p64";
    for (size_t i = 0; i < COUNT(types); i++)
        value = script_define(s, "OpBitcast %s %s", types[i], value);
    expect_uint(s, script_text(s, "OpUConvert %%uvec4 %s", value), a & 0xffff, a >> 16, b & 0xffff, b >> 16);

    script_line(s, "%bytes = OpBitcast %uchar4 %a\n %shorts = OpBitcast %ushort2 %bytes\n"
                   "%mixed = OpCompositeConstruct %uchar2 %q8 %p8\n"
                   "%turned = OpVectorShuffle %uchar4 %bytes %mixed 3 4 1 0\n"
                   "%spread = OpCompositeConstruct %ushort4 %q16 %shorts %p16");
    uint32_t c = s->in.c, turned = a >> 24 | (c & 255) << 8 | (a >> 8 & 255) << 16 | a << 24;
    expect_uint(s, "OpUConvert %uvec4 %bytes", a & 255, a >> 8 & 255, a >> 16 & 255, a >> 24);
    expect_uint(s, "OpBitcast %uint %turned", turned);
    expect_uint(s, script_text(s, "OpUConvert %%uvec2 %s", script_define(s, "OpBitcast %%ushort2 %%turned")),
                turned & 0xffff, turned >> 16);
    expect_bits(s, script_define(s, "OpBitcast %%ushort %%mixed"), 16, (c & 255) | a << 8);
    expect_uint(s, script_text(s, "OpUConvert %%uvec2 %s", script_define(s, "OpBitcast %%uchar2 %%q16")), c & 255,
                c >> 8 & 255);
    expect_bits(s, script_define(s, "OpBitcast %%ulong %%spread"), 64, join((c & 0xffff) | a << 16, a >> 16 | a << 16));
}

static void specialization(Script *s)
{
    script_declare(s, "OpDecorate %k8 SpecId 1\n OpDecorate %k16 SpecId 2\n OpDecorate %k64 SpecId 3\n"
                      "OpDecorate %k_half SpecId 4\n OpDecorate %k_double SpecId 5\n OpDecorate %k_left SpecId 6\n"
                      "%k8 = OpSpecConstant %char 1\n %k16 = OpSpecConstant %ushort 1\n"
                      "%k64 = OpSpecConstant %long 1\n %k_left = OpSpecConstant %long -5000000000\n"
                      "%k_half = OpSpecConstant %half 1\n %k_double = OpSpecConstant %double 1");
    static const struct {
        const char *operation;
        unsigned width;
        uint64_t want;
    } rows[] = {
        {"SConvert %k8", 64, -3},
        {"UConvert %k8", 16, 0xfd},
        {"SConvert %k16", 32, -2},
        {"UConvert %k16", 64, 0xfffe},
        {"UConvert %k64", 8, 0xef},
        {"IMul %k16 %k16", 16, 4},
        {"IAdd %k64 %k_left", 64, 0x123456789abcdef - 5000000000},
        {"SDiv %k64 %k_left", 64, 0x123456789abcdef / -5000000000},
        {"SRem %k64 %k_left", 64, 0x123456789abcdef % -5000000000},
        {"ShiftRightArithmetic %k_left %u33", 64, -1},
        {"ShiftRightLogical %k8 %u1", 8, 0x7e},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        script_declare(s, script_text(s, "%%known%zu = OpSpecConstantOp %s %s", i, unsigned_type(rows[i].width),
                                      rows[i].operation));
        expect_bits(s, script_text(s, "%%known%zu", i), rows[i].width, rows[i].want);
    }
    script_declare(s, "%from_half = OpSpecConstantOp %float FConvert %k_half\n"
                      "%from_double = OpSpecConstantOp %float FConvert %k_double\n"
                      "%to_half = OpSpecConstantOp %half FConvert %k_double\n"
                      "%to_double = OpSpecConstantOp %double FConvert %k_half\n"
                      "%is_less = OpSpecConstantOp %bool SLessThan %k_left %k64");
    expect_float(s, "OpCompositeConstruct %vec2 %from_half %from_double", -2.5, 0.1f);
    expect_float(s, "OpFConvert %float %to_half", half_rounded(0.1));
    expect_bits(s, script_define(s, "OpBitcast %%ulong %%to_double"), 64, double_bits(-2.5));
    expect_bool(s, "OpCopyObject %bool %is_less", true);
}

SHADER_TEST(wide_integers, switches_bitcasts_and_constants, WIDE_ASSEMBLY, .environment = "vulkan1.2",
            .specs = {
                {1, 1, 0xfd}, {2, 2, 0xfffe}, {3, 8, 0x123456789abcdef}, {4, 2, 0xc100}, {5, 8, 0x3fb999999999999a}})
{
    define_operands(s);
    switch_on(s, "%uchar", 8, false);
    switch_on(s, "%char", 8, true);
    switch_on(s, "%ushort", 16, false);
    switch_on(s, "%short", 16, true);
    switch_on(s, "%long", 64, true);
    bitcasts(s);
    specialization(s);
}

/* Both factors have `count` numbers of `width` bits. */
typedef struct {
    const char *factors, *format;
    unsigned count, width, result_width;
} Dot;

static void dot_products(Script *s, const Dot *dot)
{
    static const char *const names[] = {"SDot", "UDot", "SUDot"};
    uint64_t p = join(s->in.a, s->in.b), q = join(s->in.c, s->in.d);
    unsigned width = dot->result_width;
    for (size_t kind = 0; kind < COUNT(names); kind++) {
        bool is_signed = kind != 1;
        Huge sum = 0, most = low_bits(UINT64_MAX, width - is_signed), least = is_signed ? -most - 1 : 0;
        for (unsigned i = 0; i < dot->count; i++) {
            uint64_t x = low_bits(p >> i * dot->width, dot->width), y = low_bits(q >> i * dot->width, dot->width);
            sum +=
                (is_signed ? (Huge)sign_extended(x, dot->width) : x) * (kind ? (Huge)y : sign_extended(y, dot->width));
        }
        expect_bits(s, script_define(s, "Op%s %s %s %s", names[kind], unsigned_type(width), dot->factors, dot->format),
                    width, (uint64_t)sum);

        /* If the products can overflow by themselves, the saturated sum is undefined. */
        if (width <= 2 * dot->width)
            continue;
        uint64_t start = low_bits(width == 64 ? p : s->in.d, width);
        sum += is_signed ? (Huge)sign_extended(start, width) : start;
        expect_bits(s,
                    script_define(s, "Op%sAccSat %s %s %s %s", names[kind], unsigned_type(width), dot->factors,
                                  width == 64 ? "%p64" : "%d", dot->format),
                    width,
                    (uint64_t)(sum > most    ? most
                               : sum < least ? least
                                             : sum));
    }
}

SHADER_TEST(wide_integers, dot_products_wrap_or_saturate, WIDE_ASSEMBLY, .environment = "vulkan1.3")
{
    static const Dot dots[] = {
        {"%a %c", "PackedVectorFormat4x8Bit", 4, 8, 32},
        {"%a %c", "PackedVectorFormat4x8Bit", 4, 8, 16},
        {"%a %c", "PackedVectorFormat4x8Bit", 4, 8, 64},
        {"%p4x8 %q4x8", "", 4, 8, 32},
        {"%p4x8 %q4x8", "", 4, 8, 8},
        {"%p2x8 %q2x8", "", 2, 8, 32},
        {"%p4x16 %q4x16", "", 4, 16, 32},
        {"%p4x16 %q4x16", "", 4, 16, 64},
        {"%ab %cd", "", 2, 32, 64},
    };
    script_declare(s, "OpCapability DotProduct\n OpCapability DotProductInputAll\n"
                      "OpCapability DotProductInput4x8Bit\n OpCapability DotProductInput4x8BitPacked");
    define_operands(s);
    script_line(s, "%p4x8 = OpBitcast %uchar4 %a\n %q4x8 = OpBitcast %uchar4 %c\n"
                   "%p2x8 = OpBitcast %uchar2 %p16\n %q2x8 = OpBitcast %uchar2 %q16\n"
                   "%p4x16 = OpBitcast %ushort4 %ab\n %q4x16 = OpBitcast %ushort4 %cd");
    for (size_t i = 0; i < COUNT(dots); i++)
        dot_products(s, &dots[i]);
}
