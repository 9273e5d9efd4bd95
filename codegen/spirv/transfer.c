/* Moves data to and from memory, one dword or narrow number at a time. Selection merges dwords that lie side by side.
 */
#include "codegen/spirv/translator.h"

Value spirv_load_kernarg(Translator *t, uint32_t offset)
{
    if (t->interface->kernarg_size > MAX_PRELOADED_KERNARG) {
        Value segment = ir_global(t->b, (Node){.op = IR_ADDRESS, .aux = SPACE_KERNARG});
        return ir_build(t->b, (Node){.op = IR_LOAD, .type = IR_B32, .imm = offset, .args = {segment}});
    }
    Value *preloaded = &t->preloaded[offset / SCALAR_SIZE];
    return *preloaded ? *preloaded : (*preloaded = ir_argument(t->b, offset));
}

typedef struct {
    Translator *t;
    Value address;
    uint32_t bias;   /* from a pointer's offset to the instruction's */
    bool is_aligned; /* the address is a multiple of 4 */
    bool is_fixed_argument, may_change;
    Value *loaded;
    const Value *stored;
} Transfer;

static Node access_at(const Transfer *transfer, const Pointer *pointer, uint32_t offset, uint32_t size)
{
    return (Node){.flags = transfer->may_change && pointer->access & ACCESS_COHERENT ? NODE_COHERENT : 0,
                  .aux = (uint8_t)(size % SCALAR_SIZE),
                  .imm = offset,
                  .args = {transfer->address}};
}

/* Moves `count` numbers of `size` bytes as one access. */
static void move(Transfer *transfer, Node access, uint32_t count, uint32_t size)
{
    Builder *b = transfer->t->b;
    if (transfer->stored) {
        access.op = IR_STORE;
        access.args[1] = ir_pack(b, transfer->stored, count, 8 * size);
        transfer->stored += count;
        ir_build(b, access);
        return;
    }

    access.op = IR_LOAD;
    access.type = IR_B32;
    uint32_t skipped = transfer->is_fixed_argument ? access.imm % SCALAR_SIZE : 0;
    Value bits =
        transfer->is_fixed_argument ? spirv_load_kernarg(transfer->t, access.imm - skipped) : ir_build(b, access);
    for (uint32_t i = 0; i < count; i++, skipped += size)
        *transfer->loaded++ = skipped ? ir_with_constant(b, IR_SHR, bits, 8 * skipped) : bits;
}

/* Narrow numbers that fill an aligned dword travel together. Any wider access could cross the buffer's end. */
static void move_run(Transfer *transfer, const Pointer *pointer, uint32_t count, uint32_t size)
{
    uint32_t offset = pointer->offset + transfer->bias, in_dword = SCALAR_SIZE / size;
    context_spend(transfer->t->context, count);
    for (uint32_t done = 0, step; done < count; done += step, offset += step * size) {
        step = transfer->is_aligned && offset % SCALAR_SIZE == 0 && count - done >= in_dword ? in_dword : 1;
        move(transfer, access_at(transfer, pointer, offset, step * size), step, size);
    }
}

static void move_boolean(Transfer *transfer, const Pointer *pointer)
{
    Builder *b = transfer->t->b;
    Value bits = transfer->stored ? ir_bool_to_bits(b, *transfer->stored++) : NO_VALUE;
    Transfer one = *transfer;
    one.loaded = &bits;
    one.stored = transfer->stored ? &bits : NULL;
    move_run(&one, pointer, 1, SCALAR_SIZE);
    if (transfer->loaded)
        *transfer->loaded++ = ir_test(b, IR_UCMP, REL_NE, bits, 0);
}

static void move_parts(Transfer *transfer, const Pointer *pointer)
{
    Translator *t = transfer->t;
    const Type *type = pointer->type;
    bool is_leaf = type->kind <= TYPE_FLOAT || type->kind == TYPE_POINTER;
    const Type *number = is_leaf || type->kind == TYPE_STRUCT ? type : type->element;
    bool has_numbers = number->kind == TYPE_INT || number->kind == TYPE_FLOAT || number->kind == TYPE_POINTER;
    uint32_t size = has_numbers ? pointer_size_of(pointer, number) : 0;

    if (type->kind == TYPE_BOOL) {
        move_boolean(transfer, pointer);
    } else if (has_numbers && (is_leaf || pointer_element_stride(t, pointer) == size)) {
        move_run(transfer, pointer, type->scalars, min_u32(size, SCALAR_SIZE));
    } else {
        for (uint32_t i = 0; i < type->length && type->scalars; i++) {
            Pointer part = *pointer;
            context_spend(t->context, 1);
            pointer_step(t, &part, i);
            move_parts(transfer, &part);
        }
    }
}

void spirv_transfer(Translator *t, const Pointer *given, Value *loaded, const Value *stored)
{
    const Variable *variable = given->handle.variable;
    bool is_dword = given->type->plain_shape && given->type->scalars == 1 && !given->type->has_bool;
    if (loaded && is_dword && variable->storage == SpvStorageClassPushConstant && !given->index) {
        *loaded = spirv_load_kernarg(t, variable->base + given->offset);
        return;
    }

    Pointer pointer = *given;
    Waterfall waterfall = waterfall_for_pointer(t, &pointer, loaded ? pointer.type->scalars : 0);
    Transfer transfer = {.t = t, .loaded = loaded, .stored = stored};
    transfer.address = pointer_address(t, &pointer, &transfer.bias);
    transfer.bias -= pointer.offset;

    const Shader *shader = t->b->shader;
    Node address = *ir_node(shader, transfer.address);
    if (stored && space_is_constant(address.aux) && !t->must_retry)
        spirv_invalid(t, "the memory is read-only");
    t->has_stored_to_buffers |= stored && address.aux == SPACE_BUFFER;
    transfer.may_change = !space_is_constant(address.aux);
    transfer.is_fixed_argument = address.aux == SPACE_KERNARG && !address.args[1];
    transfer.is_aligned = pointer.handle.variable->home == HOME_ADDRESS
                              ? pointer.alignment >= SCALAR_SIZE && pointer.offset % SCALAR_SIZE == 0
                              : !address.args[1] || (ir_facts(shader, address.args[1])->zeros & 3) == 3;
    move_parts(&transfer, &pointer);
    waterfall_close(t, &waterfall, loaded);
}
