/* Constants. Specialization makes the others plain constants too. */
#include <math.h>

#include "codegen/spirv/translator.h"

static uint64_t specialized(Translator *t, uint64_t default_bits)
{
    const Decoration *spec_id = spirv_decoration(t, t->instruction[2], SpvDecorationSpecId);
    if (!spec_id)
        return default_bits;

    context_spend(t->context, t->request->spec_count / 8);
    for (size_t i = 0; i < t->request->spec_count; i++) {
        const CodegenSpec *spec = &t->request->specs[i];
        if (spec->id != spec_id->operand)
            continue;
        if (spec->size != t->type->size)
            context_fail(t->context, CODEGEN_INVALID_REQUEST, "specialization constant %u takes %u bytes, not %u",
                         spec->id, t->type->size, spec->size);
        return spec->size < sizeof spec->bits ? spec->bits & low_mask(8 * spec->size) : spec->bits;
    }
    return default_bits;
}

static void declare_bool(Translator *t, bool value)
{
    spirv_expect_result(t, TYPE_BOOL, 1);
    t->result[0] = ir_bool(t->b, value);
}

static void declare_number(Translator *t)
{
    if (t->type->kind != TYPE_INT && t->type->kind != TYPE_FLOAT)
        spirv_invalid(t, "the type is not a number's");
    spirv_expect_end(t, 3 + t->type->scalars);
    uint64_t bits = spirv_word(t, 3) | (t->type->width == 64 ? (uint64_t)spirv_word(t, 4) << 32 : 0);
    if (t->op == SpvOpSpecConstant)
        bits = specialized(t, bits);
    for (uint32_t i = 0; i < t->type->scalars; i++)
        t->result[i] = ir_constant(t->b, (uint32_t)(bits >> 32 * i));
}

typedef struct {
    int width, fraction_bits, bias;
    bool truncates, flushes;
} FloatFormat;

static FloatFormat float_format(const Translator *t, const Type *type)
{
    const FloatMode *mode = &t->interface->float_mode;
    if (type->width == 32)
        return (FloatFormat){32, 23, 127, mode->truncates[FLOATS_32], !mode->keeps_32_bit_denormals};
    bool is_half = type->width == 16;
    return (FloatFormat){type->width, is_half ? 10 : 52, is_half ? 15 : 1023, mode->truncates[FLOATS_16_AND_64],
                         mode->flushes_other_denormals};
}

static uint64_t converted(uint64_t bits, FloatFormat from, FloatFormat to)
{
    uint64_t sign = (bits >> (from.width - 1) & 1) << (to.width - 1), unit = 1ULL << from.fraction_bits;
    uint64_t fraction = bits & (unit - 1), infinity = (2ULL * to.bias + 1) << to.fraction_bits;
    int field = (int)(bits >> from.fraction_bits) & (2 * from.bias + 1);
    if (field > 2 * from.bias)
        return sign | infinity | (uint64_t)(fraction != 0) << (to.fraction_bits - 1);
    if (!field && (from.flushes || !fraction))
        return sign;

    double size = ldexp((double)(field ? unit + fraction : fraction), field + !field - from.bias - from.fraction_bits);
    int exponent = ilogb(size) > -to.bias ? ilogb(size) : 1 - to.bias;
    if (exponent > to.bias)
        return sign | (infinity - to.truncates);
    double units = (to.truncates ? trunc : rint)(ldexp(size, to.fraction_bits - exponent));
    bits = ((uint64_t)(exponent + to.bias - 1) << to.fraction_bits) + (uint64_t)units;
    return sign | (to.flushes && !(bits >> to.fraction_bits) ? 0 : bits);
}

/* Vulkan has this one operation obey the float controls, of which the folder knows nothing. */
static void convert_floats(Translator *t)
{
    Data source = spirv_numbers_at_rest(t, 3, TYPE_FLOAT);
    uint32_t count = spirv_expect_result(t, TYPE_FLOAT, source.type->components), dwords = type_dwords(source.type);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        for (uint32_t k = 0; k < dwords; k++)
            bits |= (uint64_t)ir_node(t->b->shader, source.scalars[i * dwords + k])->imm << 32 * k;
        bits = converted(bits, float_format(t, source.type), float_format(t, t->type));
        for (uint32_t k = 0; k < type_dwords(t->type); k++)
            t->result[i * type_dwords(t->type) + k] = ir_constant(t->b, (uint32_t)(bits >> 32 * k));
    }
    t->result_is_at_work = false;
    spirv_end_result(t);
}

/* Runs the wrapped instruction, whose operands are constants and so fold. */
static void declare_operation(Translator *t)
{
    uint32_t at = t->at, op = spirv_word(t, 3);
    uint32_t *unwrapped = memcpy(NEW(t->context, uint32_t, t->length), t->instruction + 1, (t->length - 1) * sizeof op);
    memcpy(unwrapped, t->instruction, 3 * sizeof op);
    t->instruction = unwrapped;
    t->length--;
    t->op = op & SpvOpCodeMask;
    spirv_begin_result(t);
    if (t->op == SpvOpFConvert)
        convert_floats(t);
    else if (!(spirv_alu(t) || spirv_composite(t)))
        spirv_invalid(t, "it cannot be a specialization constant");

    spirv_seek(t, at);
    const Id *id = &t->ids[t->instruction[2]];
    for (uint32_t i = 0; i < id->type->scalars; i++)
        if (ir_node(t->b->shader, id->scalars[i])->block != GLOBAL_BLOCK)
            spirv_invalid(t, "the result is not a constant");
}

static void declare_plain(Translator *t)
{
    spirv_begin_result(t);
    switch (t->op) {
    case SpvOpConstantTrue: declare_bool(t, true); break;
    case SpvOpConstantFalse: declare_bool(t, false); break;
    case SpvOpSpecConstantTrue: declare_bool(t, specialized(t, true)); break;
    case SpvOpSpecConstantFalse: declare_bool(t, specialized(t, false)); break;
    case SpvOpConstant:
    case SpvOpSpecConstant: declare_number(t); break;
    default: spirv_fill(t, t->type, t->result, IR_CONST);
    }
    spirv_end_result(t);
}

bool spirv_declare_constant(Translator *t)
{
    switch (t->op) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpConstant:
    case SpvOpSpecConstant:
    case SpvOpConstantNull: declare_plain(t); return true;
    case SpvOpSpecConstantOp: declare_operation(t); return true;
    case SpvOpUndef: return spirv_composite(t);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: {
        const Decoration *built_in = spirv_decoration(t, t->instruction[2], SpvDecorationBuiltIn);
        spirv_composite(t);
        if (built_in && built_in->operand == SpvBuiltInWorkgroupSize) {
            spirv_expect_result(t, TYPE_INT, 3);
            if (t->type->width != 32)
                spirv_invalid(t, "the workgroup size has 32 bits");
            LIST_PUSH(t->context, t->group_size_ids, t->instruction[2]);
        }
        return true;
    }
    default: return false;
    }
}
