/* Instructions on integers of any width, where the 32-bit formula does not serve: 64 bits, carries and dot products. */
#include <spirv/unified1/GLSL.std.450.h>

#include "codegen/fold/long.h"
#include "codegen/spirv/translator.h"

enum { MAX_COMPONENTS = 4 };

typedef struct {
    Long items[MAX_COMPONENTS];
} Longs;

/* An operand of any width, extended to 64 bits. */
static Longs operand(Translator *t, uint32_t index, uint32_t count, bool is_signed)
{
    Data data = spirv_numbers_at_rest(t, index, TYPE_INT);
    if (data.type->components != count)
        spirv_invalid(t, "id %u has %u components, not %u", t->instruction[index], data.type->components, count);
    t->extension = is_signed ? EXTEND_SIGNED : EXTEND_UNSIGNED;
    const Value *lows = spirv_at_work(t, data);
    Longs longs = {0};
    for (uint32_t i = 0; i < count; i++)
        longs.items[i] =
            data.type->width == 64 ? (Long){lows[i], data.scalars[2 * i + 1]} : long_extend(t->b, lows[i], is_signed);
    return longs;
}

static void put(const Type *type, Value *result, size_t component, Long x)
{
    result[component * type_dwords(type)] = x.low;
    if (type->width == 64)
        result[2 * component + 1] = x.high;
}

static Long reversed(Builder *b, Long x)
{
    Value low = ir_unary(b, IR_REVERSE, x.high);
    return (Long){low, ir_unary(b, IR_REVERSE, x.low)};
}

static Long core_result(Translator *t, const AluRule *rule, Long x, Long y)
{
    Builder *b = t->b;
    switch (t->op) {
    case SpvOpUConvert:
    case SpvOpSConvert: return x;
    case SpvOpSNegate: return long_binary(b, IR_SUB, long_constant(b, 0), x);
    case SpvOpNot: return long_binary(b, IR_XOR, x, long_constant(b, UINT64_MAX));
    case SpvOpUDiv: return long_udiv(b, x, y);
    case SpvOpSDiv: return long_sdiv(b, x, y);
    case SpvOpUMod: return long_umod(b, x, y);
    case SpvOpSRem: return long_srem(b, x, y);
    case SpvOpSMod: return long_smod(b, x, y);
    case SpvOpBitReverse: return reversed(b, x);
    case SpvOpBitCount: {
        Value low = ir_unary(b, IR_POPCOUNT, x.low);
        return long_extend(b, ir_binary(b, IR_ADD, low, ir_unary(b, IR_POPCOUNT, x.high)), false);
    }
    default: return long_binary(b, rule->op, x, y);
    }
}

static void convert_floats(Translator *t, uint32_t count, bool is_signed)
{
    const Value *floats = spirv_vector(t, 3, TYPE_FLOAT, count);
    for (uint32_t i = 0; i < count; i++)
        put(t->type, t->result, i, long_from_double(t->b, ir_to_double(t->b, floats[i], NUMBER_FLOAT), is_signed));
}

void spirv_long_rule(Translator *t, const AluRule *rule, uint32_t count)
{
    Builder *b = t->b;
    bool is_signed = rule->extension == EXTEND_SIGNED;
    t->result_is_at_work = rule->to != TYPE_INT;
    if (rule->from == TYPE_FLOAT) {
        convert_floats(t, count, is_signed);
        return;
    }

    bool is_long = spirv_data(t, 3).type->width == 64;
    Longs x = operand(t, 3, count, is_signed), y = rule->operand_count > 1 ? operand(t, 4, count, is_signed) : x;
    for (uint32_t i = 0; i < count; i++) {
        if (rule->to == TYPE_BOOL)
            t->result[i] = long_compare(b, rule->op, rule->relation, x.items[i], y.items[i]);
        else if (rule->to == TYPE_FLOAT && is_long)
            t->result[i] = long_to_double(b, x.items[i], is_signed, t->type->width < 64);
        else if (rule->to == TYPE_FLOAT)
            t->result[i] = ir_to_double(b, x.items[i].low, is_signed ? NUMBER_SINT : NUMBER_UINT);
        else
            put(t->type, t->result, i, core_result(t, rule, x.items[i], y.items[i]));
    }
}

/* -1 if there is no such bit. */
static Long find_bit(Builder *b, uint32_t instruction, Long x)
{
    if (instruction == GLSLstd450FindILsb) {
        Value low = ir_unary(b, IR_CTZ, x.low);
        return long_extend(b, ir_binary(b, IR_UMIN, low, ir_with_constant(b, IR_OR, ir_unary(b, IR_CTZ, x.high), 32)),
                           true);
    }
    if (instruction == GLSLstd450FindSMsb)
        x = long_binary(b, IR_XOR, x, long_binary(b, IR_SAR, x, long_constant(b, 63)));
    Value low = ir_with_constant(b, IR_XOR, ir_unary(b, IR_CLZ, x.low), 31);
    Value top = ir_binary(b, IR_SMAX, low, ir_with_constant(b, IR_XOR, ir_unary(b, IR_CLZ, x.high), 63));
    return long_extend(b, ir_with_constant(b, IR_SMAX, top, UINT32_MAX), true);
}

static Long clamp(Builder *b, bool is_signed, Long x, Long least, Long most)
{
    return long_binary(b, is_signed ? IR_SMIN : IR_UMIN, long_binary(b, is_signed ? IR_SMAX : IR_UMAX, x, least), most);
}

void spirv_long_function(Translator *t, IrOp op, uint32_t argument_count, uint32_t count)
{
    Builder *b = t->b;
    uint32_t instruction = t->instruction[4];
    bool is_signed = t->extension == EXTEND_SIGNED;
    Longs x[3] = {0};
    for (uint32_t k = 0; k < argument_count; k++)
        x[k] = operand(t, 5 + k, count, is_signed);

    t->result_is_at_work = false;
    for (uint32_t i = 0; i < count; i++) {
        Long result = x[0].items[i];
        if (argument_count == 3) {
            result = clamp(b, is_signed, result, x[1].items[i], x[2].items[i]);
        } else if (argument_count == 2) {
            result = long_binary(b, op, result, x[1].items[i]);
        } else if (instruction == GLSLstd450SSign) {
            Long least = long_constant(b, UINT64_MAX);
            result = clamp(b, true, result, least, long_constant(b, 1));
        } else {
            result = instruction == GLSLstd450SAbs ? long_abs(b, result) : find_bit(b, instruction, result);
        }
        put(t->type, t->result, i, result);
    }
}

void spirv_long_bit_field(Translator *t, uint32_t count)
{
    Builder *b = t->b;
    bool inserts = t->op == SpvOpBitFieldInsert;
    Longs base = operand(t, 3, count, false), source = inserts ? operand(t, 4, count, false) : base;
    Long offset = operand(t, 4 + inserts, 1, false).items[0], width = operand(t, 5 + inserts, 1, false).items[0];
    Long spare = long_binary(b, IR_SUB, long_constant(b, 64), width), zero = long_constant(b, 0);
    Value is_empty = ir_test(b, IR_UCMP, REL_EQ, width.low, 0);

    t->result_is_at_work = false;
    for (uint32_t i = 0; i < count; i++) {
        /* An insertion is the difference within the field, applied to the base. */
        Long field = long_binary(b, IR_SHR, base.items[i], offset);
        if (inserts)
            field = long_binary(b, IR_XOR, field, source.items[i]);
        field = long_binary(b, IR_SHL, field, spare);
        field = long_select(b, is_empty, zero,
                            long_binary(b, t->op == SpvOpBitFieldSExtract ? IR_SAR : IR_SHR, field, spare));
        put(t->type, t->result, i,
            inserts ? long_binary(b, IR_XOR, base.items[i], long_binary(b, IR_SHL, field, offset)) : field);
    }
}

/* The result is a struct of the low parts and the high parts. */
void spirv_extended_arithmetic(Translator *t)
{
    Builder *b = t->b;
    const Type *part = t->type->kind == TYPE_STRUCT && t->type->length == 2 ? t->type->members[0].type : NULL;
    if (!part || !type_is_numbers(part) || part->leaf != TYPE_INT ||
        !spirv_same_shape(t, part, t->type->members[1].type))
        spirv_invalid(t, "the result is not a struct of two equal members");
    spirv_expect_width(t, 3, 2, part->width);
    bool is_signed = t->op == SpvOpSMulExtended, multiplies = t->op >= SpvOpUMulExtended;
    Longs x = operand(t, 3, part->components, is_signed), y = operand(t, 4, part->components, is_signed);

    for (uint32_t i = 0; i < part->components; i++) {
        Long a = x.items[i], c = y.items[i], high;
        Long low = long_binary(b, multiplies ? IR_MUL : t->op == SpvOpIAddCarry ? IR_ADD : IR_SUB, a, c);
        if (t->op == SpvOpISubBorrow)
            high = long_extend(b, ir_bool_to_bits(b, long_compare(b, IR_UCMP, REL_LT, a, c)), false);
        else if (part->width < 64)
            high = long_binary(b, IR_SHR, low, long_constant(b, part->width));
        else if (multiplies)
            high = long_high_product(b, a, c, is_signed);
        else
            high = long_extend(b, ir_bool_to_bits(b, long_compare(b, IR_UCMP, REL_LT, low, a)), false);
        put(part, t->result, i, low);
        put(part, t->result + part->scalars, i, high);
    }
}

/* Dot products */

static Long saturated_sum(Builder *b, Long x, Long y, uint32_t width, bool is_signed)
{
    /* At the top of 64 bits, every width overflows alike. */
    Long spare = long_constant(b, 64 - width), most = long_constant(b, is_signed ? INT64_MAX : UINT64_MAX);
    x = long_binary(b, IR_SHL, x, spare);
    y = long_binary(b, IR_SHL, y, spare);
    Long sum = long_binary(b, IR_ADD, x, y);
    Value overflows = long_compare(b, is_signed ? IR_SCMP : IR_UCMP, REL_LT, sum, x);
    if (is_signed) {
        overflows = ir_binary(b, IR_XOR, overflows, ir_test(b, IR_SCMP, REL_LT, y.high, 0));
        most = long_binary(b, IR_XOR, most, long_binary(b, IR_SAR, y, long_constant(b, 63)));
    }
    return long_binary(b, IR_SHR, long_select(b, overflows, most, sum), spare);
}

/* Four bytes in one dword, or none if the operand is other than that. */
static Value packed_bytes(Translator *t, uint32_t index)
{
    Data data = spirv_numbers_at_rest(t, index, TYPE_INT);
    if (data.type->components == 1 && data.type->width != 32)
        spirv_invalid(t, "a packed operand has 32 bits");
    if (data.type->components == 1)
        return data.scalars[0];
    return data.type->components == 4 && data.type->width == 8 ? ir_pack(t->b, data.scalars, 4, 8) : NO_VALUE;
}

static Longs factors(Translator *t, uint32_t index, uint32_t count, bool is_signed)
{
    if (spirv_data(t, index).type->components > 1)
        return operand(t, index, count, is_signed);
    Longs bytes;
    for (uint32_t i = 0; i < 4; i++)
        bytes.items[i] = long_extend(
            t->b, ir_field(t->b, is_signed ? IR_SBFE : IR_UBFE, packed_bytes(t, index), 8 * i, 8), is_signed);
    return bytes;
}

/* The opcodes go signed, unsigned and mixed, and then the same with a saturating sum. */
void spirv_integer_dot(Translator *t)
{
    enum { SIGNED, UNSIGNED, MIXED };
    Builder *b = t->b;
    uint32_t kind = (t->op - SpvOpSDot) % 3, width = t->type->width;
    bool accumulates = t->op >= SpvOpSDotAccSat;
    spirv_expect_result(t, TYPE_INT, 1);
    spirv_expect_width(t, 4, 1, spirv_data(t, 3).type->width);
    spirv_expect_width(t, 5, accumulates, width);
    t->result_is_at_work = false;
    Long start = accumulates ? operand(t, 5, 1, kind != UNSIGNED).items[0] : long_constant(b, 0),
         sum = long_constant(b, 0);

    Value x = packed_bytes(t, 3), y = packed_bytes(t, 4);
    if (x && y && kind != MIXED) {
        bool is_whole = width == 32 && accumulates;
        Node dot = {.op = IR_DOT,
                    .type = IR_B32,
                    .imm = kind == SIGNED,
                    .aux = is_whole,
                    .args = {x, y, is_whole ? start.low : sum.low}};
        sum = long_extend(b, ir_build(b, dot), kind == SIGNED);
        accumulates &= !is_whole;
    } else {
        uint32_t count = x ? 4 : spirv_data(t, 3).type->components;
        Longs left = factors(t, 3, count, kind != UNSIGNED), right = factors(t, 4, count, kind == SIGNED);
        for (uint32_t i = 0; i < count; i++)
            sum = long_binary(b, IR_ADD, sum, long_binary(b, IR_MUL, left.items[i], right.items[i]));
    }
    put(t->type, t->result, 0, accumulates ? saturated_sum(b, sum, start, width, kind != UNSIGNED) : sum);
}
