/* Arithmetic, logic, comparisons and conversions, one component at a time. */
#include <math.h>

#include "codegen/spirv/translator.h"

static Value unchanged(Builder *b, Value x, Value unused)
{
    (void)b;
    (void)unused;
    return x;
}

static Value negate(Builder *b, Value x, Value unused)
{
    (void)unused;
    return ir_negate(b, x);
}

static Value float_rest(Builder *b, Value x, Value y, IrOp rounding)
{
    Value quotient = ir_unary(b, rounding, ir_fdiv(b, x, y));
    return ir_ternary(b, IR_FMA, ir_unary(b, IR_FNEG, y), quotient, x);
}

static Value frem(Builder *b, Value x, Value y)
{
    return float_rest(b, x, y, IR_TRUNC);
}

static Value fmod_floored(Builder *b, Value x, Value y)
{
    return float_rest(b, x, y, IR_FLOOR);
}

static Value logical_equal(Builder *b, Value x, Value y)
{
    return ir_unary(b, IR_NOT, ir_binary(b, IR_XOR, x, y));
}

static Value is_nan(Builder *b, Value x, Value unused)
{
    (void)unused;
    return ir_compare(b, IR_FCMP, REL_UNORDERED, x, x);
}

static Value is_infinite(Builder *b, Value x, Value unused)
{
    (void)unused;
    return ir_test(b, IR_FCMP, REL_EQ, ir_unary(b, IR_FABS, x), float_bits(INFINITY));
}

/* What is too small for a normal half becomes zero. */
static Value quantize_to_half(Builder *b, Value x, Value unused)
{
    (void)unused;
    Value rounded = ir_unary(b, IR_HALF_TO_FLOAT, ir_with_constant(b, IR_PACK_HALVES, x, 0));
    Value is_tiny = ir_test(b, IR_FCMP, REL_LT, ir_unary(b, IR_FABS, x), float_bits(0x1p-14F));
    return ir_select(b, is_tiny, ir_with_constant(b, IR_AND, x, SIGN_BIT), rounded);
}

#define INT_OP(count, ...)                     \
    {                                          \
        count, TYPE_INT, TYPE_INT, __VA_ARGS__ \
    }
#define FLOAT_OP(count, ...)                       \
    {                                              \
        count, TYPE_FLOAT, TYPE_FLOAT, __VA_ARGS__ \
    }
#define BOOL_OP(count, ...)                      \
    {                                            \
        count, TYPE_BOOL, TYPE_BOOL, __VA_ARGS__ \
    }
#define INT_TEST(compare, holds)                                                                    \
    {                                                                                               \
        2, TYPE_INT, TYPE_BOOL, .op = (compare), .relation = (holds),                               \
                                .extension = (compare) == IR_SCMP ? EXTEND_SIGNED : EXTEND_UNSIGNED \
    }
#define FLOAT_TEST(holds)                                            \
    {                                                                \
        2, TYPE_FLOAT, TYPE_BOOL, .op = IR_FCMP, .relation = (holds) \
    }

/* clang-format off */
static const AluRule rules[] = {
    [SpvOpConvertFToU] = {1, TYPE_FLOAT, TYPE_INT, .op = IR_F2U},
    [SpvOpConvertFToS] = {1, TYPE_FLOAT, TYPE_INT, .op = IR_F2S, .extension = EXTEND_SIGNED},
    [SpvOpConvertSToF] = {1, TYPE_INT, TYPE_FLOAT, .op = IR_S2F, .extension = EXTEND_SIGNED},
    [SpvOpConvertUToF] = {1, TYPE_INT, TYPE_FLOAT, .op = IR_U2F, .extension = EXTEND_UNSIGNED},
    [SpvOpUConvert] = INT_OP(1, .expand = unchanged, .extension = EXTEND_UNSIGNED),
    [SpvOpSConvert] = INT_OP(1, .expand = unchanged, .extension = EXTEND_SIGNED),
    [SpvOpFConvert] = FLOAT_OP(1, .expand = unchanged),
    [SpvOpQuantizeToF16] = FLOAT_OP(1, .expand = quantize_to_half),

    [SpvOpSNegate] = INT_OP(1, .expand = negate, .extension = EXTEND_NOT),
    [SpvOpIAdd] = INT_OP(2, .op = IR_ADD, .extension = EXTEND_NOT),
    [SpvOpISub] = INT_OP(2, .op = IR_SUB, .extension = EXTEND_NOT),
    [SpvOpIMul] = INT_OP(2, .op = IR_MUL, .extension = EXTEND_NOT),
    [SpvOpUDiv] = INT_OP(2, .expand = ir_udiv, .extension = EXTEND_UNSIGNED),
    [SpvOpSDiv] = INT_OP(2, .expand = ir_sdiv, .extension = EXTEND_SIGNED),
    [SpvOpUMod] = INT_OP(2, .expand = ir_umod, .extension = EXTEND_UNSIGNED),
    [SpvOpSRem] = INT_OP(2, .expand = ir_srem, .extension = EXTEND_SIGNED),
    [SpvOpSMod] = INT_OP(2, .expand = ir_smod, .extension = EXTEND_SIGNED),
    [SpvOpShiftRightLogical] = INT_OP(2, .op = IR_SHR, .extension = EXTEND_UNSIGNED),
    [SpvOpShiftRightArithmetic] = INT_OP(2, .op = IR_SAR, .extension = EXTEND_SIGNED),
    [SpvOpShiftLeftLogical] = INT_OP(2, .op = IR_SHL, .extension = EXTEND_NOT),
    [SpvOpBitwiseOr] = INT_OP(2, .op = IR_OR, .extension = EXTEND_NOT),
    [SpvOpBitwiseXor] = INT_OP(2, .op = IR_XOR, .extension = EXTEND_NOT),
    [SpvOpBitwiseAnd] = INT_OP(2, .op = IR_AND, .extension = EXTEND_NOT),
    [SpvOpNot] = INT_OP(1, .op = IR_NOT, .extension = EXTEND_NOT),
    [SpvOpBitReverse] = INT_OP(1, .op = IR_REVERSE, .extension = EXTEND_NOT),
    [SpvOpBitCount] = INT_OP(1, .op = IR_POPCOUNT, .extension = EXTEND_UNSIGNED),

    [SpvOpFNegate] = FLOAT_OP(1, .op = IR_FNEG),
    [SpvOpFAdd] = FLOAT_OP(2, .op = IR_FADD),
    [SpvOpFSub] = FLOAT_OP(2, .expand = ir_fsub),
    [SpvOpFMul] = FLOAT_OP(2, .op = IR_FMUL),
    [SpvOpFDiv] = FLOAT_OP(2, .expand = ir_fdiv),
    [SpvOpFRem] = FLOAT_OP(2, .expand = frem),
    [SpvOpFMod] = FLOAT_OP(2, .expand = fmod_floored),
    [SpvOpIsNan] = {1, TYPE_FLOAT, TYPE_BOOL, .expand = is_nan},
    [SpvOpIsInf] = {1, TYPE_FLOAT, TYPE_BOOL, .expand = is_infinite},

    [SpvOpLogicalEqual] = BOOL_OP(2, .expand = logical_equal),
    [SpvOpLogicalNotEqual] = BOOL_OP(2, .op = IR_XOR),
    [SpvOpLogicalOr] = BOOL_OP(2, .op = IR_OR),
    [SpvOpLogicalAnd] = BOOL_OP(2, .op = IR_AND),
    [SpvOpLogicalNot] = BOOL_OP(1, .op = IR_NOT),

    [SpvOpIEqual] = INT_TEST(IR_UCMP, REL_EQ),
    [SpvOpINotEqual] = INT_TEST(IR_UCMP, REL_NE),
    [SpvOpUGreaterThan] = INT_TEST(IR_UCMP, REL_GT),
    [SpvOpSGreaterThan] = INT_TEST(IR_SCMP, REL_GT),
    [SpvOpUGreaterThanEqual] = INT_TEST(IR_UCMP, REL_GE),
    [SpvOpSGreaterThanEqual] = INT_TEST(IR_SCMP, REL_GE),
    [SpvOpULessThan] = INT_TEST(IR_UCMP, REL_LT),
    [SpvOpSLessThan] = INT_TEST(IR_SCMP, REL_LT),
    [SpvOpULessThanEqual] = INT_TEST(IR_UCMP, REL_LE),
    [SpvOpSLessThanEqual] = INT_TEST(IR_SCMP, REL_LE),
    [SpvOpFOrdEqual] = FLOAT_TEST(REL_EQ),
    [SpvOpFUnordEqual] = FLOAT_TEST(REL_EQ | REL_UNORDERED),
    [SpvOpFOrdNotEqual] = FLOAT_TEST(REL_NE),
    [SpvOpFUnordNotEqual] = FLOAT_TEST(REL_NE | REL_UNORDERED),
    [SpvOpFOrdLessThan] = FLOAT_TEST(REL_LT),
    [SpvOpFUnordLessThan] = FLOAT_TEST(REL_LT | REL_UNORDERED),
    [SpvOpFOrdGreaterThan] = FLOAT_TEST(REL_GT),
    [SpvOpFUnordGreaterThan] = FLOAT_TEST(REL_GT | REL_UNORDERED),
    [SpvOpFOrdLessThanEqual] = FLOAT_TEST(REL_LE),
    [SpvOpFUnordLessThanEqual] = FLOAT_TEST(REL_LE | REL_UNORDERED),
    [SpvOpFOrdGreaterThanEqual] = FLOAT_TEST(REL_GE),
    [SpvOpFUnordGreaterThanEqual] = FLOAT_TEST(REL_GE | REL_UNORDERED),
};
/* clang-format on */

static const AluRule *rule_of(SpvOp op)
{
    return op < COUNT_OF(rules) && rules[op].operand_count ? &rules[op] : NULL;
}

bool spirv_evaluate(SpvOp op, const uint32_t args[3], uint32_t *result)
{
    const AluRule *rule = rule_of(op);
    if (op == SpvOpBitcast || op == SpvOpCopyObject)
        *result = args[0];
    else if (op == SpvOpUDiv || op == SpvOpSDiv)
        *result = args[1] && !((args[0] | args[1]) & SIGN_BIT) ? args[0] / args[1] : 0;
    else if (rule && !rule->expand)
        *result = ir_evaluate(rule->op, rule->relation, args);
    else
        return false;
    return true;
}

/* Whether 64 bits meet an integer, where no double's operation takes a 32-bit one. */
static bool needs_longs(Translator *t, const AluRule *rule)
{
    bool is_long_result = t->type->width == 64;
    return rule->from == TYPE_INT ? is_long_result || spirv_data(t, 3).type->width == 64
                                  : is_long_result && rule->to == TYPE_INT;
}

/* Only a conversion, a count of bits and the amount of a shift may have widths of their own. */
static void check_widths(Translator *t, const AluRule *rule)
{
    if (t->op == SpvOpQuantizeToF16 && t->type->width != 32)
        spirv_invalid(t, "it needs 32-bit floats");
    if ((t->op >= SpvOpConvertFToU && t->op <= SpvOpFConvert) || t->op == SpvOpBitCount)
        return;
    bool shifts = t->op >= SpvOpShiftRightLogical && t->op <= SpvOpShiftLeftLogical;
    const Type *model = rule->to == TYPE_BOOL ? spirv_data(t, 3).type : t->type;
    spirv_expect_width(t, 3, shifts ? 1 : rule->operand_count, model->width);
}

static void apply_rule(Translator *t, const AluRule *rule)
{
    if (t->has_wide_types && spirv_half_arithmetic(t))
        return;
    uint32_t count = spirv_expect_result(t, rule->to, 0);
    spirv_expect_end(t, 3 + rule->operand_count);
    if (t->has_wide_types)
        check_widths(t, rule);
    t->extension = rule->extension;
    t->takes_doubles = true;
    if (t->has_wide_types && needs_longs(t, rule)) {
        spirv_long_rule(t, rule, count);
        return;
    }

    const Value *x = spirv_vector(t, 3, rule->from, count);
    const Value *y = rule->operand_count > 1 ? spirv_vector(t, 4, rule->from, count) : NULL;
    IrType type = rule->to == TYPE_BOOL ? IR_BOOL : IR_B32;
    bool never_wraps = t->op == SpvOpIAdd && t->type->width == 32 &&
                       spirv_decoration(t, t->instruction[2], SpvDecorationNoUnsignedWrap);

    for (uint32_t i = 0; i < count; i++) {
        Value second = y ? y[i] : NO_VALUE;
        Node node = {rule->op, type, never_wraps ? NODE_NO_WRAP : 0, .imm = rule->relation, .args = {x[i], second}};
        t->result[i] = rule->expand ? rule->expand(t->b, x[i], second) : ir_construct(t->b, &node);
        if (t->op == SpvOpBitReverse)
            t->result[i] = ir_with_constant(t->b, IR_SHR, t->result[i], 32U - t->type->width);
        else if (t->must_flush && t->op == SpvOpFNegate)
            t->result[i] = ir_with_float(t->b, IR_FMUL, t->result[i], 1);
    }
}

static void any_or_all(Translator *t)
{
    Data vector = spirv_numbers(t, 3, TYPE_BOOL);
    spirv_expect_result(t, TYPE_BOOL, 1);
    t->result[0] = vector.scalars[0];
    for (uint32_t i = 1; i < vector.type->scalars; i++)
        t->result[0] = ir_binary(t->b, t->op == SpvOpAny ? IR_OR : IR_AND, t->result[0], vector.scalars[i]);
}

/* The hardware reads five bits of a field's width, and SPIR-V allows 32. */
static void bit_field(Translator *t)
{
    Builder *b = t->b;
    bool inserts = t->op == SpvOpBitFieldInsert;
    uint32_t count = spirv_expect_result(t, TYPE_INT, 0);
    spirv_expect_width(t, 3, 1 + inserts, t->type->width);
    if (t->type->width == 64) {
        spirv_long_bit_field(t, count);
        return;
    }
    const Value *base = spirv_vector(t, 3, TYPE_INT, count),
                *source = inserts ? spirv_vector(t, 4, TYPE_INT, count) : base;
    Value offset = spirv_scalar(t, 4 + inserts, TYPE_INT), width = spirv_scalar(t, 5 + inserts, TYPE_INT);
    Value is_whole = ir_test(b, IR_UCMP, REL_GT, width, 31);

    for (uint32_t i = 0; i < count; i++) {
        Value part;
        if (inserts) {
            Value ones = ir_with_constant(b, IR_ADD, ir_binary(b, IR_SHL, ir_constant(b, 1), width), UINT32_MAX);
            Value mask = ir_binary(b, IR_SHL, ones, offset);
            part = ir_ternary(b, IR_BFI, mask, ir_binary(b, IR_SHL, source[i], offset), base[i]);
        } else {
            part = ir_ternary(b, t->op == SpvOpBitFieldUExtract ? IR_UBFE : IR_SBFE, base[i], offset, width);
        }
        t->result[i] = ir_select(b, is_whole, source[i], part);
    }
}

static void (*special_of(SpvOp op))(Translator *)
{
    if (op == SpvOpAny || op == SpvOpAll)
        return any_or_all;
    if (op >= SpvOpIAddCarry && op <= SpvOpSMulExtended)
        return spirv_extended_arithmetic;
    if (op >= SpvOpSDot && op <= SpvOpSUDotAccSat)
        return spirv_integer_dot;
    return op >= SpvOpBitFieldInsert && op <= SpvOpBitFieldUExtract ? bit_field : NULL;
}

bool spirv_alu(Translator *t)
{
    const AluRule *rule = rule_of(t->op);
    if (!rule && !special_of(t->op))
        return false;
    spirv_begin_result(t);
    if (rule)
        apply_rule(t, rule);
    else
        special_of(t->op)(t);
    spirv_end_result(t);
    return true;
}
