/* Checked access to the current instruction's operands and result. */
#include "codegen/spirv/translator.h"

static const char *const kind_names[] = {
    [ID_TYPE] = "a type",       [ID_VALUE] = "a value",
    [ID_POINTER] = "a pointer", [ID_TEXTURE] = "an image or sampler",
    [ID_LABEL] = "a label",     [ID_FUNCTION] = "a function",
};

static const char *const leaf_names[] = {[TYPE_BOOL] = "boolean", [TYPE_INT] = "integer", [TYPE_FLOAT] = "float"};

const char *spirv_string(const Translator *t, uint32_t index)
{
    spirv_word(t, index);
    const char *text = (const char *)(t->instruction + index);
    if (!memchr(text, 0, sizeof(uint32_t) * (t->length - index)))
        spirv_invalid(t, "a string has no end");
    return text;
}

/* An id of an unrolled loop has a value for each exit, and no phi to join them. Then the loop must stay a loop. */
static _Noreturn void fail_dominance(Translator *t, uint32_t number)
{
    if (t->has_unrolled) {
        t->hints->unroll++;
        longjmp(*t->hints->retry, 1);
    }
    spirv_invalid(t, "the definition of id %u does not dominate this use", number);
}

static bool is_in_frame(const Translator *t, const Id *id)
{
    return (id->at < t->functions_start) | (id->at - t->frame.start <= t->frame.end - t->frame.start);
}

static _Noreturn void fail_operand(Translator *t, const Id *id, IdKind kind)
{
    uint32_t number = (uint32_t)(id - t->ids);
    if (id->kind == ID_UNSET && t->lacking.count && id->at && id->at < min_u32(t->at, t->functions_start))
        spirv_unsupported(t, "id %u could not be declared", number);
    if (id->kind == ID_UNSET)
        spirv_invalid(t, "id %u is not defined here", number);
    if (id->kind != kind)
        spirv_invalid(t, "id %u is not %s", number, kind_names[kind]);
    if (!is_in_frame(t, id))
        spirv_invalid(t, "id %u belongs to another function", number);
    fail_dominance(t, number);
}

static inline const Id *checked(Translator *t, const Id *id, IdKind kind)
{
    bool is_global = kind == ID_TYPE || kind == ID_FUNCTION;
    if (id->kind != kind || (!is_global && !(is_in_frame(t, id) && ir_dominates(t->b, id->block))))
        fail_operand(t, id, kind);
    return id;
}

const Id *spirv_operand(Translator *t, uint32_t index, IdKind kind)
{
    return checked(t, spirv_id(t, spirv_word(t, index)), kind);
}

const Type *spirv_type(Translator *t, uint32_t index)
{
    return checked(t, spirv_id(t, spirv_word(t, index)), ID_TYPE)->type;
}

Label *spirv_label(Translator *t, uint32_t index)
{
    return checked(t, spirv_id(t, spirv_word(t, index)), ID_LABEL)->label;
}

Data spirv_data(Translator *t, uint32_t index)
{
    const Id *id = spirv_id(t, spirv_word(t, index));
    if (id->kind == ID_POINTER && id->type->is_data)
        return (Data){id->type, pointer_to_data(t, checked(t, id, ID_POINTER)->pointer, id->type)};
    return (Data){checked(t, id, ID_VALUE)->type, id->scalars};
}

const Value *spirv_data_of(Translator *t, uint32_t index, const Type *type)
{
    Data data = spirv_data(t, index);
    if (data.type != type && !spirv_same_shape(t, data.type, type))
        spirv_invalid(t, "id %u has the wrong type", t->instruction[index]);
    return data.scalars;
}

Data spirv_numbers_at_rest(Translator *t, uint32_t index, TypeKind leaf)
{
    Data data = spirv_data(t, index);
    if (!type_is_numbers(data.type) || data.type->leaf != leaf)
        spirv_invalid(t, "id %u is not a scalar or vector of %s type", t->instruction[index], leaf_names[leaf]);
    return data;
}

Data spirv_numbers(Translator *t, uint32_t index, TypeKind leaf)
{
    Data data = spirv_numbers_at_rest(t, index, leaf);
    if (data.type->width != 32)
        data.scalars = spirv_at_work(t, data);
    return data;
}

const Value *spirv_vector(Translator *t, uint32_t index, TypeKind leaf, uint32_t count)
{
    const Id *id = spirv_id(t, spirv_word(t, index));
    if (id->kind == ID_VALUE && id->type->plain_shape == type_plain_shape(leaf, count))
        return checked(t, id, ID_VALUE)->scalars;

    Data data = spirv_numbers(t, index, leaf);
    if (data.type->components != count)
        spirv_invalid(t, "id %u has %u components, not %u", t->instruction[index], data.type->components, count);
    return data.scalars;
}

Value spirv_scalar(Translator *t, uint32_t index, TypeKind leaf)
{
    return *spirv_vector(t, index, leaf, 1);
}

uint32_t spirv_constant(Translator *t, uint32_t index)
{
    const Node *node = ir_node(t->b->shader, spirv_scalar(t, index, TYPE_INT));
    if (node->op != IR_CONST)
        spirv_invalid(t, "id %u is not a constant", t->instruction[index]);
    return node->imm;
}

void spirv_expect_width(Translator *t, uint32_t first, uint32_t count, uint32_t width)
{
    for (uint32_t i = first; i < first + count && t->has_wide_types; i++) {
        const Type *type = spirv_data(t, i).type;
        if (type->width != width)
            spirv_invalid(t, "id %u has numbers of %u bits, not %u", t->instruction[i], type->width, width);
    }
}

uint32_t spirv_expect_result(Translator *t, TypeKind leaf, uint32_t count)
{
    if (!type_is_numbers(t->type) || t->type->leaf != leaf)
        spirv_invalid(t, "the result is not a scalar or vector of %s type", leaf_names[leaf]);
    if (count && t->type->components != count)
        spirv_invalid(t, "the result has %u components, not %u", t->type->components, count);
    t->result_is_at_work = t->has_wide_types;
    return t->type->components;
}

static _Noreturn void fail_result_type(const Translator *t)
{
    const Type *type = t->type;
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    if (type->kind >= TYPE_IMAGE && (t->op == SpvOpLoad || t->op == SpvOpFunctionCall))
        spirv_unsupported(t, "returning an image or sampler, or loading a whole array of them, is not supported");
    spirv_invalid(t, "the result's type cannot be held in a value");
}

void spirv_begin_result(Translator *t)
{
    t->type = spirv_type(t, 1);
    if (!t->type->is_data)
        fail_result_type(t);
    context_spend(t->context, t->type->scalars);
    t->result = NEW(t->context, Value, t->type->scalars);
    t->result_is_at_work = false;
    t->b->exact =
        t->ids[t->instruction[2]].decorations && spirv_decoration(t, t->instruction[2], SpvDecorationNoContraction);
}

Id *spirv_define(Translator *t, IdKind kind, const Type *type)
{
    /* The index has checked the result id. */
    Id *id = &t->ids[t->instruction[2]];
    id->kind = kind;
    id->type = type;
    id->block = t->frame.function ? t->b->block : GLOBAL_BLOCK;
    return id;
}

void spirv_end_result(Translator *t)
{
    if (t->result_is_at_work)
        spirv_to_rest(t, t->type, t->result, t->result);
    t->takes_doubles = false;
    t->extension = EXTEND_BY_TYPE;
    spirv_define(t, ID_VALUE, t->type)->scalars = t->result;
}

const Decoration *spirv_decoration(Translator *t, uint32_t id, SpvDecoration kind)
{
    for (uint32_t i = t->ids[id].decorations; i; i = t->decorations.items[i].next) {
        const Decoration *decoration = &t->decorations.items[i];
        if (decoration->kind == kind && decoration->member == NO_MEMBER)
            return decoration;
        context_spend(t->context, 1);
    }
    return NULL;
}

bool spirv_is_non_uniform(Translator *t, uint32_t index)
{
    return t->has_non_uniform && spirv_decoration(t, t->instruction[index], SpvDecorationNonUniform);
}

uint8_t spirv_access_bits(uint32_t decoration)
{
    switch (decoration) {
    case SpvDecorationNonWritable: return ACCESS_NON_WRITABLE;
    case SpvDecorationCoherent:
    case SpvDecorationVolatile: return ACCESS_COHERENT;
    case SpvDecorationAliased: return ACCESS_ALIASED;
    default: return 0;
    }
}
