/* Instructions that only move scalars about. Most make no nodes. */
#include "codegen/spirv/translator.h"

enum { UNDEFINED_COMPONENT = UINT32_MAX };

Value spirv_pick(Builder *b, const Value *values, uint32_t count, uint32_t step, Value index)
{
    Value picked = values[0];
    for (size_t i = 1; i < count; i++)
        picked = ir_select(b, ir_test(b, IR_UCMP, REL_EQ, index, (uint32_t)i), values[i * step], picked);
    return picked;
}

static void copy_scalars(Value *to, const Value *from, uint32_t count)
{
    memcpy(to, from, count * sizeof(Value));
}

/* Any number of the result's kind of component. */
static Data numbers_like_result(Translator *t, uint32_t index)
{
    if (!type_is_numbers(t->type))
        spirv_invalid(t, "the result is not a scalar or vector");
    Data data = spirv_numbers_at_rest(t, index, t->type->leaf);
    if (data.type->width != t->type->width)
        spirv_invalid(t, "id %u has the wrong width", t->instruction[index]);
    return data;
}

static void construct(Translator *t)
{
    const Type *type = t->type;
    uint32_t filled = 0;
    if (type->kind < TYPE_VECTOR || (type->kind != TYPE_VECTOR && t->length - 3 != type->length))
        spirv_invalid(t, "the constituents do not match the type");
    for (uint32_t i = 0; i < t->length - 3; i++) {
        Data part;
        if (type->kind == TYPE_VECTOR) {
            part = numbers_like_result(t, 3 + i);
        } else {
            part.type = type->kind == TYPE_STRUCT ? type->members[i].type : type->element;
            part.scalars = spirv_data_of(t, 3 + i, part.type);
        }
        if (filled + part.type->scalars > type->scalars)
            spirv_invalid(t, "there are too many constituents");
        copy_scalars(t->result + filled, part.scalars, part.type->scalars);
        filled += part.type->scalars;
    }
    if (filled != type->scalars)
        spirv_invalid(t, "there are too few constituents");
}

/* Follows the literal indices from word `first` on. Returns the part's first scalar. */
static uint32_t find_part(const Translator *t, const Type **type, uint32_t first)
{
    uint32_t scalar = 0;
    for (uint32_t word = first; word < t->length; word++) {
        uint32_t index = t->instruction[word];
        const Type *whole = *type;
        if (index >= whole->length)
            spirv_invalid(t, "index %u is out of range", index);
        *type = whole->kind == TYPE_STRUCT ? whole->members[index].type : whole->element;
        scalar += whole->kind == TYPE_STRUCT ? whole->members[index].first_scalar : index * whole->element->scalars;
    }
    return scalar;
}

static void extract(Translator *t)
{
    Data whole = spirv_data(t, 3);
    uint32_t first = find_part(t, &whole.type, 4);
    if (whole.type != t->type && !spirv_same_shape(t, whole.type, t->type))
        spirv_invalid(t, "the result's type is not the part's");
    copy_scalars(t->result, whole.scalars + first, t->type->scalars);
}

static void insert(Translator *t)
{
    const Type *part = t->type;
    uint32_t first = find_part(t, &part, 5);
    copy_scalars(t->result, spirv_data_of(t, 4, t->type), t->type->scalars);
    copy_scalars(t->result + first, spirv_data_of(t, 3, part), part->scalars);
}

static void shuffle(Translator *t)
{
    Data x = numbers_like_result(t, 3), y = numbers_like_result(t, 4);
    uint32_t split = x.type->components, dwords = type_dwords(t->type);
    spirv_expect_end(t, 5U + t->type->components);
    for (uint32_t i = 0; i < t->type->scalars; i++) {
        uint32_t index = spirv_word(t, 5 + (i >> (dwords - 1))), part = i & (dwords - 1);
        if (index == UNDEFINED_COMPONENT)
            t->result[i] = ir_undef(t->b, type_of_scalar(t->type, i));
        else if (index < split + y.type->components)
            t->result[i] =
                index < split ? x.scalars[index * dwords + part] : y.scalars[(index - split) * dwords + part];
        else
            spirv_invalid(t, "component %u is out of range", index);
    }
}

static void extract_dynamic(Translator *t)
{
    Data vector = numbers_like_result(t, 3);
    if (t->type->components != 1)
        spirv_invalid(t, "the result is not a scalar");
    Value index = spirv_scalar(t, 4, TYPE_INT);
    for (uint32_t i = 0; i < t->type->scalars; i++)
        t->result[i] = spirv_pick(t->b, vector.scalars + i, vector.type->components, t->type->scalars, index);
}

static void insert_dynamic(Translator *t)
{
    Data component = numbers_like_result(t, 4);
    if (component.type->components != 1)
        spirv_invalid(t, "id %u is not a scalar", t->instruction[4]);
    Value index = spirv_scalar(t, 5, TYPE_INT);
    const Value *vector = spirv_data_of(t, 3, t->type);
    for (uint32_t i = 0, dwords = component.type->scalars; i < t->type->scalars; i++)
        t->result[i] = ir_select(t->b, ir_test(t->b, IR_UCMP, REL_EQ, index, i / dwords), component.scalars[i % dwords],
                                 vector[i]);
}

static void select_whole(Translator *t)
{
    Data condition = spirv_numbers(t, 3, TYPE_BOOL);
    const Value *x = spirv_data_of(t, 4, t->type), *y = spirv_data_of(t, 5, t->type);
    bool is_each = condition.type->components > 1;
    if (is_each && condition.type->components != t->type->components)
        spirv_invalid(t, "the condition and the result differ in size");
    for (uint32_t i = 0; i < t->type->scalars; i++)
        t->result[i] = ir_select(t->b, condition.scalars[is_each ? i / type_dwords(t->type) : 0], x[i], y[i]);
}

static bool has_plain_bits(const Type *type)
{
    return (type_is_numbers(type) && !type->has_bool) || type_is_address(type);
}

static void bitcast(Translator *t)
{
    Data source = spirv_data(t, 3);
    if (!has_plain_bits(t->type) || !has_plain_bits(source.type) || source.type->size != t->type->size)
        spirv_invalid(t, "it needs numbers of the same size");
    if (source.type->scalars == t->type->scalars)
        copy_scalars(t->result, source.scalars, t->type->scalars);
    else
        spirv_repack(t->b, source, t->type, t->result);
}

static void copy(Translator *t)
{
    copy_scalars(t->result, spirv_data_of(t, 3, t->type), t->type->scalars);
}

static void undefined(Translator *t)
{
    spirv_fill(t, t->type, t->result, IR_UNDEF);
}

static void (*const moves[])(Translator *) = {
    [SpvOpUndef] = undefined,
    [SpvOpConstantComposite] = construct,
    [SpvOpSpecConstantComposite] = construct,
    [SpvOpVectorExtractDynamic] = extract_dynamic,
    [SpvOpVectorInsertDynamic] = insert_dynamic,
    [SpvOpVectorShuffle] = shuffle,
    [SpvOpCompositeConstruct] = construct,
    [SpvOpCompositeExtract] = extract,
    [SpvOpCompositeInsert] = insert,
    [SpvOpCopyObject] = copy,
    [SpvOpBitcast] = bitcast,
    [SpvOpSelect] = select_whole,
    [SpvOpCopyLogical] = copy,
};

/* Returns false if the result is plain data. */
static bool move_opaque(Translator *t)
{
    const Type *type = spirv_type(t, 1);
    if (type->is_data && (t->op != SpvOpCopyObject || spirv_id(t, spirv_word(t, 3))->kind != ID_POINTER))
        return false;
    if (t->op == SpvOpSelect)
        spirv_unsupported(t, "selecting an image, or a pointer that is not variable, is not supported");
    if (t->op == SpvOpUndef)
        return true; /* optimisers leave these behind; a use finds the id undefined */
    if (t->op != SpvOpCopyObject)
        return false;

    Id source = *spirv_operand(t, 3, type->kind == TYPE_POINTER ? ID_POINTER : ID_TEXTURE);
    Id *id = spirv_define(t, source.kind, source.type);
    if (source.kind == ID_POINTER) {
        Pointer *pointer = memcpy(NEW(t->context, Pointer, 1), source.pointer, sizeof *pointer);
        pointer->handle.is_non_uniform |= spirv_is_non_uniform(t, 2);
        id->pointer = pointer;
    } else {
        Texture *texture = memcpy(NEW(t->context, Texture, 1), source.texture, sizeof *texture);
        texture->is_non_uniform |= spirv_is_non_uniform(t, 2);
        id->texture = texture;
    }
    return true;
}

bool spirv_composite(Translator *t)
{
    if (t->op >= COUNT_OF(moves) || !moves[t->op])
        return false;
    if (!move_opaque(t)) {
        spirv_begin_result(t);
        moves[t->op](t);
        spirv_end_result(t);
    }
    return true;
}
