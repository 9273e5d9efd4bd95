/* Constants. Specialization makes the others plain constants too. */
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
    if (!(spirv_alu(t) || spirv_composite(t)))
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
