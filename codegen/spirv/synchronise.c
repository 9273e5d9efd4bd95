/* Barriers and atomics. */
#include "codegen/spirv/translator.h"

enum {
    ACQUIRES = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask |
               SpvMemorySemanticsSequentiallyConsistentMask,
    RELEASES = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask |
               SpvMemorySemanticsSequentiallyConsistentMask,
    BUFFER_MEMORY = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask,
};

/* One wave sees its own accesses in order. */
static bool spans_waves(const Translator *t, uint32_t scope)
{
    if (scope == SpvScopeWorkgroup)
        return interface_invocations(t->interface) > t->interface->wave;
    return scope != SpvScopeSubgroup && scope != SpvScopeInvocation;
}

/* `sides` says whether to acquire, release or both. Even a fence without bits keeps the compiler's order. */
static void fence(Translator *t, uint32_t scope, uint32_t semantics, uint32_t sides)
{
    uint32_t bits = 0;
    if (scope > SpvScopeShaderCallKHR)
        spirv_invalid(t, "there is no scope %u", scope);
    if (!(semantics & sides))
        return;
    if (semantics & SpvMemorySemanticsWorkgroupMemoryMask && spans_waves(t, scope) && spans_waves(t, SpvScopeWorkgroup))
        bits |= FENCE_SHARED;
    if (semantics & BUFFER_MEMORY && spans_waves(t, scope)) {
        bits |= FENCE_BUFFERS;
        if (sides != RELEASES && semantics & ACQUIRES)
            bits |= scope == SpvScopeWorkgroup ? FENCE_SEE_WORKGROUP : FENCE_SEE_WORKGROUP | FENCE_SEE_DEVICE;
    }
    ir_build(t->b, (Node){.op = IR_FENCE, .imm = bits});
}

static void control_barrier(Translator *t)
{
    uint32_t execution = spirv_constant(t, 1), scope = spirv_constant(t, 2), semantics = spirv_constant(t, 3);
    if (execution != SpvScopeWorkgroup && execution != SpvScopeSubgroup)
        spirv_invalid(t, "the execution scope must be Workgroup or Subgroup");

    /* GLSL's barrier() orders shared memory, though old compilers did not say so. Shaders trust it with buffers too. */
    if (t->has_stored_to_buffers && scope == SpvScopeWorkgroup)
        semantics |= SpvMemorySemanticsUniformMemoryMask;
    fence(t, execution, SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsReleaseMask, RELEASES);
    fence(t, scope, semantics, RELEASES);
    if (spans_waves(t, execution))
        ir_build(t->b, (Node){.op = IR_BARRIER});
    fence(t, scope, semantics, ACQUIRES);
}

static const Pointer *atomic_pointer(Translator *t, uint32_t index)
{
    Pointer *pointer = NEW(t->context, Pointer, 1);
    *pointer = *spirv_pointer(t, index);
    const Variable *variable = pointer->handle.variable;
    bool is_shared = pointer->texel || (variable->home >= HOME_ADDRESS && variable->home <= HOME_BUFFER) ||
                     variable->storage == SpvStorageClassWorkgroup;
    if (!is_shared || pointer->in_descriptor_array ||
        (pointer->type->kind != TYPE_INT && pointer->type->kind != TYPE_FLOAT))
        spirv_invalid(t, "it needs a pointer to a number in a buffer, an image or shared memory");
    if (pointer->type->width < 32 || (pointer->texel && pointer->type->width > 32))
        spirv_unsupported(t, "this atomic of %u bits is not supported", pointer->type->width);
    pointer->access |= ACCESS_COHERENT;
    return pointer;
}

/* A number at rest. */
typedef struct {
    Value dwords[2];
} Number;

static Value as_operand(Builder *b, const Type *type, Number x)
{
    return type->width == 64 && x.dwords[0] ? ir_pair(b, x.dwords[0], x.dwords[1]) : x.dwords[0];
}

/* One access to the whole number. */
static Number access(Translator *t, const Pointer *given, Node node, Number data, Number comparand)
{
    Builder *b = t->b;
    const Type *type = given->type;
    Pointer pointer = *given;
    Waterfall waterfall = waterfall_for_pointer(t, &pointer, type->scalars);
    node.type = type->width == 64 ? IR_B64 : IR_B32;
    node.args[0] = pointer_address(t, &pointer, &node.imm);
    node.args[1] = as_operand(b, type, data);
    node.args[2] = as_operand(b, type, comparand);
    if (node.op == IR_ATOMIC && space_is_constant(ir_space(b->shader, &node)) && !t->must_retry)
        spirv_invalid(t, "the memory is read-only");

    Value old = ir_build(b, node);
    Number result = {{old}};
    for (uint32_t i = 0; i < 2 && type->width == 64; i++)
        result.dwords[i] = ir_extract(b, old, i);
    waterfall_close(t, &waterfall, result.dwords);
    return result;
}

static Number modify(Translator *t, const Pointer *pointer, AtomicOp op, Number data, Number comparand)
{
    if (pointer->texel)
        return (Number){{spirv_image_atomic(t, pointer, op, data.dwords[0], comparand.dwords[0])}};
    return access(t, pointer, (Node){.op = IR_ATOMIC, .aux = op}, data, comparand);
}

static Number constant(Builder *b, uint32_t bits)
{
    Value low = ir_constant(b, bits);
    return (Number){{low, ir_constant(b, 0)}};
}

static Number load(Translator *t, const Pointer *pointer)
{
    Number value = {0};
    if (pointer->texel)
        value.dwords[0] = spirv_texel_load(t, pointer);
    else if (pointer->type->width == 64) /* two loads would not be one */
        value = access(t, pointer, (Node){.op = IR_LOAD, .flags = NODE_COHERENT}, value, value);
    else
        spirv_load(t, pointer, value.dwords);
    return value;
}

/* Swaps the result in, until no other lane has come between. A helper lane's swap never happens, so it gives up. */
static Number modify_float(Translator *t, const Pointer *pointer, IrOp op, Number data)
{
    Builder *b = t->b;
    const Type *type = pointer->type;
    Number old = load(t, pointer), wanted = {0};
    Slot *slots = NEW(t->context, Slot, 2);
    for (uint32_t i = 0; i < type->scalars; i++)
        slots[i] = ir_new_slot(b, old.dwords[i]);

    BreakTarget loop = ir_open_loop(b, slots, type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++)
        old.dwords[i] = ir_read_slot(b, slots[i]);
    Value before = as_operand(b, type, old), after = ir_binary(b, op, before, as_operand(b, type, data));
    spirv_to_rest(t, type, &after, wanted.dwords);
    Number seen = modify(t, pointer, ATOMIC_COMPARE_SWAP, wanted, old);
    Value is_done = ir_bool(b, true);
    for (uint32_t i = 0; i < type->scalars; i++) {
        is_done = ir_binary(b, IR_AND, is_done, ir_compare(b, IR_UCMP, REL_EQ, seen.dwords[i], old.dwords[i]));
        ir_write_slot(b, slots[i], seen.dwords[i]);
    }
    if (t->interface->stage == CODEGEN_FRAGMENT)
        is_done = ir_binary(b, IR_OR, is_done, ir_build(b, (Node){.op = IR_IS_HELPER, .type = IR_BOOL}));
    ir_break_if(b, is_done, loop);
    ir_close_loop(b);

    for (uint32_t i = 0; i < type->scalars; i++)
        old.dwords[i] = ir_read_slot(b, slots[i]);
    ir_drop_slots(b, slots[0]);
    return old;
}

static Number operand(Translator *t, const Pointer *pointer, uint32_t index)
{
    Number number = {0};
    memcpy(number.dwords, spirv_data_of(t, index, pointer->type), pointer->type->scalars * sizeof(Value));
    return number;
}

static Number atomic_result(Translator *t, const Pointer *pointer)
{
    static const AtomicOp arithmetic[] = {ATOMIC_ADD,  ATOMIC_SUB, ATOMIC_SMIN, ATOMIC_UMIN, ATOMIC_SMAX,
                                          ATOMIC_UMAX, ATOMIC_AND, ATOMIC_OR,   ATOMIC_XOR};
    Number none = {0};
    if (t->op > SpvOpAtomicExchange)
        spirv_expect_result(t, t->op > SpvOpAtomicXor ? TYPE_FLOAT : TYPE_INT, 1);
    switch (t->op) {
    case SpvOpAtomicLoad: return load(t, pointer);
    case SpvOpAtomicExchange: return modify(t, pointer, ATOMIC_SWAP, operand(t, pointer, 6), none);
    case SpvOpAtomicCompareExchange:
    case SpvOpAtomicCompareExchangeWeak:
        return modify(t, pointer, ATOMIC_COMPARE_SWAP, operand(t, pointer, 7), operand(t, pointer, 8));
    case SpvOpAtomicIIncrement: return modify(t, pointer, ATOMIC_ADD, constant(t->b, 1), none);
    case SpvOpAtomicIDecrement: return modify(t, pointer, ATOMIC_SUB, constant(t->b, 1), none);
    case SpvOpAtomicFMinEXT: return modify_float(t, pointer, IR_FMIN, operand(t, pointer, 6));
    case SpvOpAtomicFMaxEXT: return modify_float(t, pointer, IR_FMAX, operand(t, pointer, 6));
    case SpvOpAtomicFAddEXT:
        if (pointer->handle.variable->storage == SpvStorageClassWorkgroup && pointer->type->width == 32)
            return modify(t, pointer, ATOMIC_FLOAT_ADD, operand(t, pointer, 6), none);
        return modify_float(t, pointer, IR_FADD, operand(t, pointer, 6));
    default: return modify(t, pointer, arithmetic[t->op - SpvOpAtomicIAdd], operand(t, pointer, 6), none);
    }
}

static void atomic(Translator *t)
{
    uint32_t first = t->op == SpvOpAtomicStore ? 1 : 3;
    const Pointer *pointer = atomic_pointer(t, first);
    uint32_t scope = spirv_constant(t, first + 1), semantics = spirv_constant(t, first + 2);

    /* An ordered atomic orders its own kind of memory, named or not. */
    bool is_in_workgroup = pointer->handle.variable->storage == SpvStorageClassWorkgroup;
    semantics |= is_in_workgroup ? SpvMemorySemanticsWorkgroupMemoryMask : BUFFER_MEMORY;

    fence(t, scope, semantics, RELEASES);
    if (t->op == SpvOpAtomicStore) {
        Number value = operand(t, pointer, 4);
        if (pointer->texel || pointer->type->width == 64)
            modify(t, pointer, ATOMIC_SWAP, value, (Number){0});
        else
            spirv_store(t, pointer, value.dwords);
    } else {
        spirv_begin_result(t);
        if (!spirv_same_shape(t, t->type, pointer->type))
            spirv_invalid(t, "the result's type is not what the pointer points to");
        Number result = atomic_result(t, pointer);
        memcpy(t->result, result.dwords, t->type->scalars * sizeof(Value));
        t->result_is_at_work = false;
        spirv_end_result(t);
    }
    fence(t, scope, semantics, ACQUIRES);
}

bool spirv_synchronise(Translator *t)
{
    if (t->op == SpvOpControlBarrier) {
        control_barrier(t);
    } else if (t->op == SpvOpMemoryBarrier) {
        uint32_t scope = spirv_constant(t, 1), semantics = spirv_constant(t, 2);
        /* Old compilers name the memory and no ordering. */
        fence(t, scope, semantics & (ACQUIRES | RELEASES) ? semantics : semantics | ACQUIRES, ACQUIRES | RELEASES);
    } else if (spirv_is_atomic(t->op)) {
        atomic(t);
    } else {
        return false;
    }
    return true;
}
