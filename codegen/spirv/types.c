/* Type declarations. */
#include "codegen/spirv/translator.h"

enum { MAX_TYPE_DEPTH = 512, MAX_COMPONENTS = 4 };

IrType type_of_scalar(const Type *type, uint32_t index)
{
    while (type->has_bool && type->leaf != TYPE_BOOL) {
        if (type->kind != TYPE_STRUCT) {
            type = type->element;
            index %= type->scalars;
            continue;
        }
        uint32_t low = 0;
        for (uint32_t high = type->length; high - low > 1;)
            *(type->members[(low + high) / 2].first_scalar <= index ? &low : &high) = (low + high) / 2;
        index -= type->members[low].first_scalar;
        type = type->members[low].type;
    }
    return type->has_bool ? IR_BOOL : IR_B32;
}

bool spirv_same_shape(Translator *t, const Type *a, const Type *b)
{
    if (!a->is_data || !b->is_data || a->kind != b->kind || a->leaf != b->leaf || a->scalars != b->scalars ||
        a->length != b->length || a->width != b->width || a->storage != b->storage)
        return false;
    if (a->has_bool || b->has_bool) {
        context_spend(t->context, (uint64_t)a->scalars * (a->depth + 1));
        for (uint32_t i = 0; i < a->scalars; i++)
            if (type_of_scalar(a, i) != type_of_scalar(b, i))
                return false;
    }
    return true;
}

void spirv_fill(Translator *t, const Type *type, Value *values, IrOp op)
{
    context_spend(t->context, (uint64_t)type->scalars * (type->has_bool ? type->depth + 1 : 1));
    for (uint32_t i = 0; i < type->scalars; i++) {
        IrType scalar = type_of_scalar(type, i);
        values[i] = op == IR_UNDEF ? ir_undef(t->b, scalar) : ir_typed_constant(t->b, scalar, 0);
    }
}

static Type scalar_type(Translator *t, TypeKind kind)
{
    uint32_t width = kind == TYPE_BOOL ? 32 : spirv_word(t, 2);
    if (!is_power_of_two(width) || width < 8 || width > 64 || (kind == TYPE_INT && spirv_word(t, 3) > 1))
        spirv_invalid(t, "no such type of number exists");
    if (kind == TYPE_FLOAT && (width == 8 || t->length > 3))
        spirv_unsupported(t, "floats in other encodings than IEEE's are not supported");
    t->has_wide_types |= width != 32;
    t->b->shader->has_halves |= width == 16;
    return (Type){.kind = kind,
                  .leaf = kind,
                  .width = (uint8_t)width,
                  .is_signed = kind == TYPE_INT && t->instruction[3],
                  .components = 1,
                  .alignment = (uint8_t)(width / 8),
                  .size = width / 8,
                  .scalars = width == 64 ? 2 : 1,
                  .is_data = true,
                  .has_bool = kind == TYPE_BOOL};
}

static const Type *part_type(Translator *t, uint32_t index)
{
    const Type *type = spirv_type(t, index);
    if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION)
        spirv_invalid(t, "type %u cannot be part of another", t->instruction[index]);
    return type;
}

static Type repeated(TypeKind kind, const Type *element, uint32_t length)
{
    return (Type){.kind = kind,
                  .alignment = element->alignment,
                  .size = saturate_u32((uint64_t)element->size * length),
                  .scalars = saturate_u32((uint64_t)element->scalars * length),
                  .length = length,
                  .depth = element->depth + 1,
                  .element = element,
                  .is_data = element->is_data && kind != TYPE_RUNTIME_ARRAY,
                  .has_bool = element->has_bool};
}

static Type vector_or_matrix(Translator *t, TypeKind kind)
{
    const Type *element = spirv_type(t, 2);
    uint32_t length = spirv_word(t, 3);
    bool fits = kind == TYPE_VECTOR ? type_is_numbers(element) && element->kind != TYPE_VECTOR
                                    : element->kind == TYPE_VECTOR && element->leaf == TYPE_FLOAT;
    if (!fits || length < 2 || length > MAX_COMPONENTS)
        spirv_invalid(t, "it needs 2 to 4 %s", kind == TYPE_VECTOR ? "scalars" : "float vectors");
    Type type = repeated(kind, element, length);
    type.leaf = element->leaf;
    type.width = element->width;
    type.is_signed = element->is_signed;
    type.components = (uint8_t)(element->components * length);
    return type;
}

static Type array_type(Translator *t, TypeKind kind)
{
    uint32_t length = kind == TYPE_ARRAY ? spirv_constant(t, 3) : 0;
    if (kind == TYPE_ARRAY && length == 0) {
        /* Drivers accept this where specialization empties an array that the shader then does not use. */
        if (spirv_op_at(t, t->ids[t->instruction[3]].at) == SpvOpConstant)
            spirv_invalid(t, "the array's length is zero");
        length = 1;
    }
    Type type = repeated(kind, part_type(t, 2), length);
    const Decoration *stride = spirv_decoration(t, t->instruction[1], SpvDecorationArrayStride);
    type.stride = stride ? stride->operand : 0;
    return type;
}

static void decorate_member(Member *member, const Decoration *decoration)
{
    member->access |= spirv_access_bits(decoration->kind);
    member->row_major |= decoration->kind == SpvDecorationRowMajor;
    if (decoration->kind == SpvDecorationMatrixStride)
        member->matrix_stride = decoration->operand;
    if (decoration->kind == SpvDecorationOffset) {
        member->offset = decoration->operand;
        member->has_offset = true;
    }
}

static uint32_t padded(uint32_t size, uint32_t alignment)
{
    return saturate_u32((uint64_t)size + -size % max_u32(alignment, 1));
}

static Type struct_type(Translator *t)
{
    Type type = {.kind = TYPE_STRUCT, .length = t->length - 2, .is_data = true};
    type.members = NEW(t->context, Member, type.length);
    type.decorations = t->ids[t->instruction[1]].decorations;
    for (uint32_t i = 0; i < type.length; i++) {
        const Type *member = part_type(t, 2 + i);
        type.members[i] = (Member){
            .type = member, .first_scalar = type.scalars, .packed_offset = padded(type.size, member->alignment)};
        type.size = saturate_u32((uint64_t)type.members[i].packed_offset + member->size);
        type.alignment = (uint8_t)max_u32(type.alignment, member->alignment);
        type.scalars = saturate_u32((uint64_t)type.scalars + member->scalars);
        type.depth = max_u32(type.depth, member->depth + 1);
        type.is_data &= member->is_data;
        type.has_bool |= member->has_bool;
    }
    type.size = padded(type.size, type.alignment);

    for (uint32_t i = type.decorations; i; i = t->decorations.items[i].next) {
        const Decoration *decoration = &t->decorations.items[i];
        type.is_block |= decoration->kind == SpvDecorationBlock;
        type.is_buffer_block |= decoration->kind == SpvDecorationBufferBlock;
        if (decoration->member < type.length)
            decorate_member(&type.members[decoration->member], decoration);
        else if (decoration->member != NO_MEMBER)
            spirv_invalid(t, "member %u is decorated, but does not exist", decoration->member);
    }
    return type;
}

static Type image_type(Translator *t)
{
    enum { USED_WITHOUT_SAMPLER = 2 };
    Type type = {.kind = TYPE_IMAGE, .element = spirv_type(t, 2)};
    type.image.dim = spirv_word(t, 3);
    type.image.arrayed = spirv_word(t, 5);
    type.image.multisampled = spirv_word(t, 6);
    type.image.is_storage = spirv_word(t, 7) == USED_WITHOUT_SAMPLER && type.image.dim != SpvDimSubpassData;
    return type;
}

static Type sampled_image_type(Translator *t)
{
    const Type *image = spirv_type(t, 2);
    if (image->kind != TYPE_IMAGE)
        spirv_invalid(t, "id %u is not an image type", t->instruction[2]);
    return (Type){.kind = TYPE_SAMPLED_IMAGE, .element = image};
}

/* Until its own declaration, a forward pointer points to nothing. */
static Type pointer_type(Translator *t)
{
    static const Type nothing = {.kind = TYPE_VOID};
    Type type = {.kind = TYPE_POINTER, .storage = spirv_word(t, 2)};
    type.element = t->op == SpvOpTypePointer ? spirv_type(t, 3) : &nothing;
    if (t->instruction[2] > SpvStorageClassStorageBuffer && !type_is_address(&type))
        spirv_invalid(t, "storage class %u needs a capability that the module lacks", t->instruction[2]);
    type.scalars = spirv_pointer_dwords(t, type.storage);
    type.size = type.scalars * SCALAR_SIZE;
    type.alignment = type_is_address(&type) ? sizeof(uint64_t) : SCALAR_SIZE;
    type.is_data = type.scalars;
    const Decoration *stride = type.is_data ? spirv_decoration(t, t->instruction[1], SpvDecorationArrayStride) : NULL;
    type.stride = stride ? stride->operand : 0;
    return type;
}

static Type function_type(Translator *t)
{
    for (uint32_t i = 3; i < t->length; i++)
        part_type(t, i);
    return (Type){.kind = TYPE_FUNCTION, .element = spirv_type(t, 2), .length = t->length - 3};
}

bool spirv_declare_type(Translator *t)
{
    Type type;
    switch (t->op) {
    case SpvOpTypeVoid: type = (Type){.kind = TYPE_VOID}; break;
    case SpvOpTypeBool: type = scalar_type(t, TYPE_BOOL); break;
    case SpvOpTypeInt: type = scalar_type(t, TYPE_INT); break;
    case SpvOpTypeFloat: type = scalar_type(t, TYPE_FLOAT); break;
    case SpvOpTypeVector: type = vector_or_matrix(t, TYPE_VECTOR); break;
    case SpvOpTypeMatrix: type = vector_or_matrix(t, TYPE_MATRIX); break;
    case SpvOpTypeArray: type = array_type(t, TYPE_ARRAY); break;
    case SpvOpTypeRuntimeArray: type = array_type(t, TYPE_RUNTIME_ARRAY); break;
    case SpvOpTypeStruct: type = struct_type(t); break;
    case SpvOpTypeForwardPointer:
        if (spirv_id(t, spirv_word(t, 1))->kind != ID_UNSET ||
            spirv_op_at(t, t->ids[t->instruction[1]].at) != SpvOpTypePointer)
            spirv_invalid(t, "id %u is not a pointer type that is still to come", t->instruction[1]);
        type = pointer_type(t);
        break;
    case SpvOpTypePointer: type = pointer_type(t); break;
    case SpvOpTypeFunction: type = function_type(t); break;
    case SpvOpTypeImage: type = image_type(t); break;
    case SpvOpTypeSampler: type = (Type){.kind = TYPE_SAMPLER}; break;
    case SpvOpTypeSampledImage: type = sampled_image_type(t); break;
    default: return false;
    }
    if (type.depth > MAX_TYPE_DEPTH)
        spirv_fail(t, CODEGEN_LIMIT, "types nest beyond the limit of %d", MAX_TYPE_DEPTH);
    if (type_is_numbers(&type) && type.width == 32)
        type.plain_shape = type_plain_shape(type.leaf, type.components);

    Id *id = &t->ids[t->instruction[1]];
    if (id->kind == ID_TYPE && id->type->storage != type.storage)
        spirv_invalid(t, "its forward declaration has another storage class");
    id->type = memcpy(id->kind == ID_TYPE ? (Type *)id->type : NEW(t->context, Type, 1), &type, sizeof type);
    id->kind = ID_TYPE;
    return true;
}
