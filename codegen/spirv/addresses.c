/*
 * Pointers as data, for device addresses and variable pointers. A pointer stays a record for as long as it can, and
 * turns into these dwords only when something stores, selects, converts or compares it:
 *
 *   PhysicalStorageBuffer   the address
 *   StorageBuffer           the buffer's address and size, which keep the access robust, and a byte offset
 *   Workgroup               a byte offset, plus 1 so that 0 is the null pointer
 */
#include "codegen/fold/long.h"
#include "codegen/spirv/translator.h"

enum { BUFFER_WORDS = 3 };

uint32_t spirv_pointer_dwords(const Translator *t, SpvStorageClass storage)
{
    if (storage == SpvStorageClassPhysicalStorageBuffer)
        return 2;
    if (!t->has_variable_pointers)
        return 0;
    return storage == SpvStorageClassStorageBuffer ? BUFFER_WORDS + 1 : storage == SpvStorageClassWorkgroup;
}

const Pointer *pointer_from_data(Translator *t, Data data)
{
    const Type *type = data.type;
    if (type->kind != TYPE_POINTER)
        spirv_invalid(t, "it needs a pointer");
    Variable *anywhere = NEW(t->context, Variable, 1);
    Pointer *pointer = NEW(t->context, Pointer, 1);
    *anywhere = (Variable){.type = type->element, .storage = type->storage, .space = SPACE_BUFFER};
    *pointer = (Pointer){.handle.variable = anywhere, .type = type->element, .scale = 1};

    /* It may lead into any member of the module's buffers. Only a whole block still shows which are coherent. */
    if (t->has_coherent && type->storage != SpvStorageClassWorkgroup &&
        !(type_is_address(type) && type->element->is_block))
        pointer->access = ACCESS_COHERENT;
    if (type->storage == SpvStorageClassPhysicalStorageBuffer) {
        anywhere->home = HOME_ADDRESS;
        memcpy(pointer->base, data.scalars, 2 * sizeof(Value));
    } else if (type->storage == SpvStorageClassStorageBuffer) {
        anywhere->home = HOME_DESCRIBED;
        memcpy(pointer->base, data.scalars, BUFFER_WORDS * sizeof(Value));
        pointer->index = data.scalars[BUFFER_WORDS];
    } else {
        anywhere->home = HOME_MEMORY;
        anywhere->space = SPACE_SHARED;
        pointer->index = ir_with_constant(t->b, IR_ADD, data.scalars[0], UINT32_MAX);
    }
    return pointer;
}

static Value byte_offset(Builder *b, const Pointer *pointer, uint32_t more)
{
    Value constant = ir_constant(b, pointer->offset + more);
    return pointer->index ? ir_binary(b, IR_ADD, ir_with_constant(b, IR_MUL, pointer->index, pointer->scale), constant)
                          : constant;
}

static void add_to_address(Builder *b, Pointer *pointer, Long bytes)
{
    Long sum = long_binary(b, IR_ADD, (Long){pointer->base[0], pointer->base[1]}, bytes);
    pointer->base[0] = sum.low;
    pointer->base[1] = sum.high;
}

void pointer_buffer_words(Translator *t, const Pointer *given, Value words[3])
{
    Pointer pointer = *given;
    memcpy(words, pointer.base, sizeof pointer.base);
    if (pointer.handle.variable->home != HOME_BUFFER)
        return;
    Waterfall waterfall = waterfall_for_pointer(t, &pointer, BUFFER_WORDS);
    Value descriptor = spirv_descriptor(t, pointer.handle, DESCRIPTOR_WHOLE);
    for (uint32_t i = 0; i < BUFFER_WORDS; i++)
        words[i] = ir_extract(t->b, descriptor, i);
    waterfall_close(t, &waterfall, words);
}

const Value *pointer_to_data(Translator *t, const Pointer *given, const Type *type)
{
    Builder *b = t->b;
    Pointer pointer = *given;
    Variable *variable = pointer.handle.variable;
    Value *words = NEW(t->context, Value, BUFFER_WORDS + 1);
    spirv_check_usable(t, variable);
    if (variable->storage != type->storage || pointer.in_descriptor_array)
        spirv_invalid(t, "this pointer cannot be a value");
    if (pointer.row_major && pointer.type->kind == TYPE_VECTOR)
        spirv_invalid(t, "a pointer to a column of a row-major matrix cannot be a value");

    if (variable->home == HOME_ADDRESS) {
        add_to_address(b, &pointer, long_extend(b, byte_offset(b, &pointer, 0), false));
        memcpy(words, pointer.base, 2 * sizeof(Value));
    } else if (variable->home == HOME_MEMORY) {
        words[0] = byte_offset(b, &pointer, variable->base + 1);
    } else {
        pointer_buffer_words(t, &pointer, words);
        words[BUFFER_WORDS] = byte_offset(b, &pointer, 0);
    }
    return words;
}

void pointer_step_far(Translator *t, Pointer *pointer, uint32_t word, uint32_t stride)
{
    Builder *b = t->b;
    Data index = spirv_data(t, word);
    Value low = spirv_scalar(t, word, TYPE_INT);
    Long steps = index.type->width == 64 ? (Long){low, index.scalars[1]} : long_extend(b, low, true);
    add_to_address(b, pointer, long_binary(b, IR_MUL, steps, long_constant(b, stride)));
}

/* Unlike a step, a difference needs no ArrayStride on the pointer's type. It then counts by the pointee's size. */
static uint32_t difference_unit(const Translator *t, const Type *type)
{
    const Type *pointee = type->element;
    if (type->storage != SpvStorageClassStorageBuffer || type->stride || !pointee->is_data)
        return pointer_stride(t, type);
    bool is_spaced = pointee->kind == TYPE_ARRAY && pointee->stride;
    return is_spaced ? saturate_u32((uint64_t)pointee->length * pointee->stride) : pointee->size;
}

static void compare(Translator *t)
{
    Builder *b = t->b;
    Data x = spirv_data(t, 3);
    const Value *y = spirv_data_of(t, 4, x.type);
    if (x.type->kind != TYPE_POINTER)
        spirv_invalid(t, "it needs pointers");
    if (t->op == SpvOpPtrDiff) {
        uint32_t offset = x.type->storage == SpvStorageClassStorageBuffer ? BUFFER_WORDS : 0;
        Value bytes = ir_binary(b, IR_SUB, x.scalars[offset], y[offset]);
        Long steps = long_extend(b, ir_sdiv(b, bytes, ir_constant(b, difference_unit(t, x.type))), true);
        spirv_expect_result(t, TYPE_INT, 1);
        t->result_is_at_work = false;
        memcpy(t->result, (Value[]){steps.low, steps.high}, t->type->scalars * sizeof(Value));
        return;
    }

    spirv_expect_result(t, TYPE_BOOL, 1);
    Value is_equal = ir_bool(b, true);
    for (uint32_t i = 0; i < x.type->scalars; i++)
        is_equal = ir_binary(b, IR_AND, is_equal, ir_compare(b, IR_UCMP, REL_EQ, x.scalars[i], y[i]));
    t->result[0] = t->op == SpvOpPtrEqual ? is_equal : ir_unary(b, IR_NOT, is_equal);
}

static void convert(Translator *t)
{
    bool is_to_pointer = t->op == SpvOpConvertUToPtr;
    Data source = spirv_data(t, 3);
    const Type *pointer = is_to_pointer ? t->type : source.type, *number = is_to_pointer ? source.type : t->type;
    if (!type_is_address(pointer) || number->kind != TYPE_INT)
        spirv_invalid(t, "it needs a device address and an integer");
    t->extension = EXTEND_UNSIGNED;
    t->result[0] = is_to_pointer ? *spirv_at_work(t, source) : source.scalars[0];
    if (t->type->scalars == 2)
        t->result[1] = source.type->scalars == 2 ? source.scalars[1] : ir_constant(t->b, 0);
}

bool spirv_address_op(Translator *t)
{
    bool converts = t->op == SpvOpConvertUToPtr || t->op == SpvOpConvertPtrToU;
    if (!converts && (t->op < SpvOpPtrEqual || t->op > SpvOpPtrDiff))
        return false;
    spirv_begin_result(t);
    (converts ? convert : compare)(t);
    spirv_end_result(t);
    return true;
}
