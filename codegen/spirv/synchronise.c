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

    /* GLSL's barrier() orders shared memory, though old compilers did not say so. */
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
    bool is_shared = pointer->texel || variable->home == HOME_BUFFER || variable->storage == SpvStorageClassWorkgroup;
    if (!is_shared || pointer->in_descriptor_array ||
        (pointer->type->kind != TYPE_INT && pointer->type->kind != TYPE_FLOAT))
        spirv_invalid(t, "it needs a pointer to a number in a buffer, an image or shared memory");
    pointer->access |= ACCESS_COHERENT;
    return pointer;
}

static Value modify(Translator *t, const Pointer *pointer, AtomicOp op, Value data, Value comparand)
{
    if (pointer->texel)
        return spirv_image_atomic(t, pointer, op, data, comparand);
    Node node = {.op = IR_ATOMIC, .type = IR_B32, .aux = op, .args = {NO_VALUE, data, comparand}};
    node.args[0] = pointer_address(t, pointer, &node.imm);
    if (space_is_constant(ir_space(t->b->shader, &node)) && !t->must_retry)
        spirv_invalid(t, "the memory is read-only");
    return ir_build(t->b, node);
}

static Value atomic_result(Translator *t, const Pointer *pointer)
{
    static const AtomicOp arithmetic[] = {ATOMIC_ADD,  ATOMIC_SUB, ATOMIC_SMIN, ATOMIC_UMIN, ATOMIC_SMAX,
                                          ATOMIC_UMAX, ATOMIC_AND, ATOMIC_OR,   ATOMIC_XOR};
    Value value = NO_VALUE;
    switch (t->op) {
    case SpvOpAtomicLoad:
        if (pointer->texel)
            return spirv_texel_load(t, pointer);
        spirv_load(t, pointer, &value);
        return value;
    case SpvOpAtomicExchange: return modify(t, pointer, ATOMIC_SWAP, spirv_scalar(t, 6, t->type->kind), NO_VALUE);
    case SpvOpAtomicCompareExchange:
    case SpvOpAtomicCompareExchangeWeak:
        value = spirv_scalar(t, 7, TYPE_INT);
        return modify(t, pointer, ATOMIC_COMPARE_SWAP, value, spirv_scalar(t, 8, TYPE_INT));
    case SpvOpAtomicIIncrement: return modify(t, pointer, ATOMIC_ADD, ir_constant(t->b, 1), NO_VALUE);
    case SpvOpAtomicIDecrement: return modify(t, pointer, ATOMIC_SUB, ir_constant(t->b, 1), NO_VALUE);
    default: return modify(t, pointer, arithmetic[t->op - SpvOpAtomicIAdd], spirv_scalar(t, 6, TYPE_INT), NO_VALUE);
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
        Value value = spirv_scalar(t, 4, pointer->type->kind);
        if (pointer->texel)
            modify(t, pointer, ATOMIC_SWAP, value, NO_VALUE);
        else
            spirv_store(t, pointer, &value);
    } else {
        spirv_begin_result(t);
        spirv_expect_result(t, pointer->type->kind, 1);
        if (t->op > SpvOpAtomicExchange)
            spirv_expect_result(t, TYPE_INT, 1);
        t->result[0] = atomic_result(t, pointer);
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
    } else if (t->op >= SpvOpAtomicLoad && t->op <= SpvOpAtomicXor) {
        atomic(t);
    } else {
        return false;
    }
    return true;
}
