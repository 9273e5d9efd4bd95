/*
 * Numbers that are not 32 bits wide, between the two forms that they take.
 *
 * At *rest*, in ids and variables, a narrow number is the low bits of a dword whose other bits may hold anything, and a
 * 64-bit one is two dwords. At *work*, in an instruction's formula, each component is one value: a narrow integer is
 * extended, a half is a float, and a double is a pair. A 64-bit integer at work is only its low dword, which suits an
 * index or a count; longs.c has its arithmetic.
 */
#include <math.h>

#include "codegen/spirv/translator.h"

static Value integer_at_work(const Translator *t, const Type *type, Value rest)
{
    if (type->width >= 32 || t->extension == EXTEND_NOT)
        return rest;
    bool is_signed = t->extension == EXTEND_BY_TYPE ? type->is_signed : t->extension == EXTEND_SIGNED;
    return ir_field(t->b, is_signed ? IR_SBFE : IR_UBFE, rest, 0, type->width);
}

const Value *spirv_at_work(Translator *t, Data data)
{
    const Type *type = data.type;
    if (type->width == 32)
        return data.scalars;
    if (type->width == 64 && type->leaf == TYPE_FLOAT && !t->takes_doubles)
        spirv_invalid(t, "it cannot take 64-bit floats");

    Value *values = NEW(t->context, Value, type->components);
    for (uint32_t i = 0; i < type->components; i++) {
        const Value *rest = data.scalars + (size_t)i * type_dwords(type);
        if (type->leaf == TYPE_INT)
            values[i] = integer_at_work(t, type, rest[0]);
        else
            values[i] = type->width == 16 ? ir_unary(t->b, IR_HALF_TO_FLOAT, rest[0]) : ir_pair(t->b, rest[0], rest[1]);
    }
    return values;
}

/* The nearest half, as a float, in steps that are exact under any rounding mode. */
static Value nearest_half(Builder *b, Value x)
{
    enum { SIGNIFICANT_BITS = 11, LEAST_EXPONENT = -24, TOO_LARGE = 65520 };
    Value last_place = ir_with_constant(b, IR_ADD, ir_unary(b, IR_FREXP_EXP, x), -SIGNIFICANT_BITS);
    last_place = ir_with_constant(b, IR_SMAX, last_place, LEAST_EXPONENT);
    Value units = ir_unary(b, IR_ROUND_EVEN, ir_binary(b, IR_LDEXP, x, ir_negate(b, last_place)));
    Value nearest = ir_binary(b, IR_LDEXP, units, last_place), infinity = ir_with_float(b, IR_FMUL, x, INFINITY);
    Value overflows = ir_test(b, IR_FCMP, REL_GE, ir_unary(b, IR_FABS, x), float_bits(TOO_LARGE));
    return ir_select(b, overflows, infinity, nearest);
}

static Value rounded_to_half(Translator *t, Value value)
{
    Builder *b = t->b;
    const Decoration *rounding =
        t->op == SpvOpFConvert ? spirv_decoration(t, t->instruction[2], SpvDecorationFPRoundingMode) : NULL;
    bool truncates = t->interface->float_mode.truncates[FLOATS_16_AND_64];
    if (ir_type(b, value) == IR_B64)
        value = ir_double_for_half(b, value);
    if (!rounding || rounding->operand == (truncates ? SpvFPRoundingModeRTZ : SpvFPRoundingModeRTE))
        return ir_unary(b, IR_TO_HALF, value);
    if (rounding->operand == SpvFPRoundingModeRTE)
        return ir_unary(b, IR_TO_HALF, nearest_half(b, value));
    if (rounding->operand != SpvFPRoundingModeRTZ)
        spirv_invalid(t, "Vulkan does not allow FPRoundingMode %u", rounding->operand);
    return ir_build(b, (Node){.op = IR_PACK_COLOURS, .type = IR_B32, .imm = EXPORT_FLOAT16, .args = {value, value}});
}

/* From the last component down, so that the two arrays may be one. */
void spirv_to_rest(Translator *t, const Type *type, const Value *values, Value *rest)
{
    Builder *b = t->b;
    for (size_t i = type->components; i-- > 0;) {
        Value value = values[i];
        if (type->width == 64 && type->leaf == TYPE_FLOAT) {
            value = ir_to_double(b, value, NUMBER_FLOAT);
            rest[2 * i + 1] = ir_dword_of(b, value, 1);
            rest[2 * i] = ir_dword_of(b, value, 0);
        } else if (type->width == 64) {
            rest[2 * i + 1] = ir_constant(b, 0);
            rest[2 * i] = value;
        } else if (type->width == 16 && type->leaf == TYPE_FLOAT) {
            rest[i] = rounded_to_half(t, value);
        } else {
            rest[i] = ir_type(b, value) == IR_B64 ? ir_from_double(b, value, NUMBER_FLOAT) : value;
        }
    }
}

void spirv_repack(Builder *b, Data from, const Type *type, Value *to)
{
    uint32_t old_bits = 8 * type->size / from.type->scalars, new_bits = 8 * type->size / type->scalars;
    for (uint32_t i = 0; i < type->scalars; i++) {
        const Value *first = from.scalars + i * new_bits / old_bits;
        if (new_bits >= old_bits)
            to[i] = ir_pack(b, first, new_bits / old_bits, old_bits);
        else
            to[i] = ir_with_constant(b, IR_SHR, *first, i * new_bits % old_bits);
    }
}
