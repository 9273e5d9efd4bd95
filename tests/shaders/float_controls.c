/* Rounding modes, denormals, signed zeros, infinities and NaNs, for floats of each width. */
#include <fenv.h>

#include "tests/shaders/harness/wide.h"

typedef struct {
    bool truncates, flushes;
} Mode;

typedef struct {
    unsigned width, fraction_bits;
    double least_normal;
} Format;

static const Format formats[] = {{16, 10, 0x1p-14}, {32, 23, 0x1p-126}, {64, 52, 0x1p-1022}};

static double flushed(const Script *s, const Format *format, double value)
{
    return ((const Mode *)s->row)->flushes && fabs(value) < format->least_normal ? copysign(0, value) : value;
}

static double decode(const Script *s, const Format *format, uint64_t bits)
{
    unsigned width = format->width;
    return flushed(s, format, width == 16 ? half_value(bits) : width == 32 ? bits_float(bits) : bits_double(bits));
}

/* The bits of x * y + z, rounded once. */
static uint64_t fused(const Script *s, const Format *format, double x, double y, double z)
{
    bool truncates = ((const Mode *)s->row)->truncates;
    volatile double in = x, out;
    fesetround(truncates ? FE_TOWARDZERO : FE_TONEAREST);
    out = format->width == 16   ? half_value(half_bits((long double)in * y + z, truncates))
          : format->width == 32 ? (y == 1 && z == 0 ? (float)(in + z) : fmaf(in, y, z))
                                : fma(in, y, z);
    fesetround(FE_TONEAREST);
    double value = flushed(s, format, out);
    if (isnan(value))
        return 0;
    return format->width == 16 ? half_bits(value, false) : format->width == 32 ? float_bits(value) : double_bits(value);
}

/* Expects x * y + z of the instruction. Any NaN is reported as a flag and zero bits. */
static void expect_fused(Script *s, const Format *format, const char *id, double x, double y, double z)
{
    const char *type = unsigned_type(format->width), *is_nan = script_define(s, "OpIsNan %%bool %s", id);
    const char *bits = script_define(s, "OpBitcast %s %s", type, id);
    expect_bool(s, script_text(s, "OpCopyObject %%bool %s", is_nan), !!isnan((long double)x * y + z));
    expect_bits(s, script_define(s, "OpSelect %s %s %%no_bits%u %s", type, is_nan, format->width, bits), format->width,
                fused(s, format, x, y, z));
}

/* Defines %NAME and the width, as the given bits under a mask, with some more set. */
static double operand(Script *s, const Format *format, const char *name, const char *id, uint64_t bits, uint64_t mask,
                      uint64_t more)
{
    unsigned width = format->width;
    const char *type = unsigned_type(width);
    script_declare(s, script_text(s, "%%%s_mask%u = OpConstant %s %lu\n %%%s_more%u = OpConstant %s %lu", name, width,
                                  type, low_bits(mask, width), name, width, type, more));
    id = width == 64 ? id : script_define(s, "OpUConvert %s %s", type, id);
    id = script_define(s, "OpBitwiseAnd %s %s %%%s_mask%u", type, id, name, width);
    id = script_define(s, "OpBitwiseOr %s %s %%%s_more%u", type, id, name, width);
    script_line(s, script_text(s, "%%%s%u = OpBitcast %s %s", name, width, float_type(width), id));
    return decode(s, format, low_bits((bits & mask) | more, width));
}

static void arithmetic(Script *s, const Format *format, double *tiny, double *any)
{
    unsigned n = format->width;
    const char *type = float_type(n);
    uint64_t p = join(s->in.a, s->in.b), q = join(s->in.c, s->in.d), sign = 1ull << (n - 1);
    uint64_t unit = 1ull << format->fraction_bits, exponent = sign - unit;
    script_declare(
        s, script_text(s, "%%no_bits%u = OpConstant %s 0\n %%zero%u = OpConstant %s 0\n %%one%u = OpConstant %s 1", n,
                       unsigned_type(n), n, type, n, type));
    double small = *tiny = operand(s, format, "tiny", "%p", p, sign | (2 * unit - 1), 0);
    double other = operand(s, format, "other", "%q", q, sign | (4 * unit - 1), 0);
    double usual = operand(s, format, "usual", "%q", q, sign | (2 * unit - 1), sign / 2 - 4 * unit);
    double wild = *any = operand(s, format, "any", "%p", p, UINT64_MAX, 0);
    double zero = operand(s, format, "nought", "%q", q, sign, 0);
    double endless = operand(s, format, "endless", "%q", q, sign | unit / 2, exponent);

#define BINARY(op, x, y) script_define(s, "Op" op " %s %%" x "%u %%" y "%u", type, n, n)
    expect_fused(s, format, BINARY("FAdd", "tiny", "other"), small, 1, other);
    expect_fused(s, format, BINARY("FMul", "tiny", "usual"), small, usual, -0.0);
    expect_fused(s, format, BINARY("FMul", "tiny", "one"), small, 1, -0.0);
    expect_fused(s, format, BINARY("FSub", "any", "usual"), wild, 1, -usual);
    expect_fused(s, format, BINARY("FMul", "any", "any"), wild, wild, -0.0);
    expect_fused(s, format, script_define(s, "OpFNegate %s %%tiny%u", type, n), small, -1, -0.0);
    expect_fused(s, format, script_define(s, "OpExtInst %s %%glsl FAbs %%tiny%u", type, n), fabs(small), 1, 0);
    expect_fused(s, format, script_define(s, "OpExtInst %s %%glsl Fma %%usual%u %%any%u %%other%u", type, n, n, n),
                 usual, wild, other);

    expect_fused(s, format, BINARY("FAdd", "nought", "zero"), zero, 1, 0);
    expect_fused(s, format, BINARY("FSub", "zero", "nought"), zero, -1, 0);
    expect_fused(s, format, BINARY("FMul", "any", "zero"), wild, 0, -0.0);
    expect_fused(s, format, BINARY("FMul", "endless", "zero"), endless, 0, -0.0);
    expect_fused(s, format, BINARY("FSub", "endless", "endless"), endless, 1, -endless);
#undef BINARY
    expect_bool(s, script_text(s, "OpFOrdEqual %%bool %%endless%u %%endless%u", n, n), !isnan(endless));
}

static void convert_constants(Script *s, const Format *from, const Format *to)
{
    static const uint64_t bits[][4] = {
        {0x8001, 0x7bff, 0x3555, 0xfc00},
        {0x80000001, 0x477ff000, 0x3f803fff, 0x3600ffff},
        {0x37a00000ffffffff, 0x4800000000000000, 0xbff00ffffff00000, 0x3ec00fffffffffff},
    };
    for (size_t i = 0; i < COUNT(*bits); i++) {
        double value = decode(s, from, bits[from - formats][i]);
        const char *name = script_text(s, "%%from%u_to%u_%zu", from->width, to->width, i);
        uint64_t raw = bits[from - formats][i];
        script_declare(s,
                       script_text(s, "%s_in = OpSpecConstant %s !%u%s", name, float_type(from->width), (uint32_t)raw,
                                   from->width == 64 ? script_text(s, " !%u", (uint32_t)(raw >> 32)) : ""));
        script_declare(s, script_text(s, "%s = OpSpecConstantOp %s FConvert %s_in", name, float_type(to->width), name));
        expect_bits(s, script_define(s, "OpBitcast %s %s", unsigned_type(to->width), name), to->width,
                    fused(s, to, value, 1, -0.0));
    }
}

static void under_a_mode(Script *s)
{
    const Mode *mode = s->row;
    double tiny[COUNT(formats)], any[COUNT(formats)];
    script_declare(s, "OpExtension \"SPV_KHR_float_controls\"\n OpExecutionMode %main LocalSize 76 1 1");
    const char *const controls[] = {mode->truncates ? "RoundingModeRTZ" : "RoundingModeRTE",
                                    mode->flushes ? "DenormFlushToZero" : "DenormPreserve", "SignedZeroInfNanPreserve"};
    for (size_t i = 0; i < COUNT(controls); i++) {
        script_declare(s, script_text(s, "OpCapability %s", controls[i]));
        for (size_t k = 0; k < COUNT(formats); k++)
            script_declare(s, script_text(s, "OpExecutionMode %%main %s %u", controls[i], formats[k].width));
    }
    script_line(s, "%ab = OpCompositeConstruct %uvec2 %a %b\n %cd = OpCompositeConstruct %uvec2 %c %d\n"
                   "%p = OpBitcast %ulong %ab\n %q = OpBitcast %ulong %cd");
    for (size_t i = 0; i < COUNT(formats); i++)
        arithmetic(s, &formats[i], &tiny[i], &any[i]);

    for (size_t to = 0; to < COUNT(formats); to++)
        for (size_t from = 0; from < COUNT(formats); from++) {
            if (from == to)
                continue;
            const char *type = float_type(formats[to].width);
            unsigned width = formats[from].width;
            expect_fused(s, &formats[to], script_define(s, "OpFConvert %s %%any%u", type, width), any[from], 1, -0.0);
            expect_fused(s, &formats[to], script_define(s, "OpFConvert %s %%tiny%u", type, width), tiny[from], 1, -0.0);
            convert_constants(s, &formats[from], &formats[to]);
        }
}

Test(float_controls, truncating_with_denormals)
{
    shader_check(&(Shader){under_a_mode, &(Mode){.truncates = true}, WIDE_ASSEMBLY});
}

Test(float_controls, to_nearest_without_denormals)
{
    shader_check(&(Shader){under_a_mode, &(Mode){.flushes = true}, WIDE_ASSEMBLY});
}

static void with_own_rounding(Script *s)
{
    if (((const Mode *)s->row)->truncates)
        script_declare(s, "OpExtension \"SPV_KHR_float_controls\"\n OpCapability RoundingModeRTZ\n"
                          "OpExecutionMode %main LocalSize 76 1 1\n OpExecutionMode %main RoundingModeRTZ 16");
    script_line(s, "%whole = OpConvertSToF %double %a\n %step = OpFDiv %float %f1 %f16384\n"
                   "%scale = OpFConvert %double %step\n %real64 = OpFMul %double %whole %scale\n %real32 = OpFConvert "
                   "%float %real64");
    double real = (int32_t)s->in.a / 16384.0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned width = i & 2 ? 64 : 32;
        const char *half = script_define(s, "OpFConvert %%half %%real%u", width);
        script_declare(s, script_text(s, "OpDecorate %s FPRoundingMode %s", half, i & 1 ? "RTZ" : "RTE"));
        expect_float(s, script_text(s, "OpFConvert %%float %s", half),
                     half_value(half_bits(width == 64 ? real : (float)real, i & 1)));
    }
}

/* spirv-val allows the decoration only on what is stored to a buffer at once. */
Test(float_controls, a_conversion_may_have_its_own_rounding)
{
    shader_check(&(Shader){with_own_rounding, &(Mode){0}, WIDE_ASSEMBLY, .skips_validation = true});
}

Test(float_controls, a_conversion_may_round_to_nearest_where_all_else_truncates)
{
    shader_check(&(Shader){with_own_rounding, &(Mode){.truncates = true}, WIDE_ASSEMBLY, .skips_validation = true});
}
