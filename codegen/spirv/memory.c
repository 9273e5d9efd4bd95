/* Loads and stores, of variables in registers and in memory alike. */
#include "codegen/spirv/translator.h"

enum {
    MAX_SELECTED_ELEMENTS = 16, /* a dynamic index among more needs scratch memory, */
    MAX_SELECTED_SCALARS = 64,  /* unless the whole variable is this small */
    MAX_SELECTED_CONSTANTS = 4, /* and among more constants, a table */
};

/* Variables with the same initializer share a table. */
static void place_table(Translator *t, Variable *variable)
{
    WordList *tables = &t->interface->tables;
    variable->space = SPACE_TABLE;
    for (uint32_t i = 0; i < t->tables.count; i++) {
        context_spend(t->context, 1);
        if (t->tables.items[i]->values == variable->values && t->tables.items[i]->type == variable->type) {
            variable->base = t->tables.items[i]->base;
            return;
        }
    }
    LIST_PUSH(t->context, t->tables, variable);
    variable->base = tables->count * SCALAR_SIZE;
    for (uint32_t i = 0; i < variable->type->scalars; i++)
        LIST_PUSH(t->context, *tables, ir_node(t->b->shader, variable->values[i])->imm);
}

static Value read_scalar(Translator *t, const Variable *variable, uint32_t index)
{
    if (variable->home == HOME_SLOTS)
        return ir_read_slot(t->b, variable->base + index);
    return variable->home == HOME_CONSTANT ? variable->values[index] : spirv_read_input(t, &variable->leaves[index]);
}

/* How many elements a pointer to registers may mean. Too many, and a private variable moves to scratch memory. */
static uint32_t candidate_count(Translator *t, const Pointer *pointer)
{
    if (!pointer->index)
        return 1;
    uint32_t count = min_u32(pointer->max_index, ir_facts(t->b->shader, pointer->index)->max) + 1;
    const Variable *variable = pointer->handle.variable;
    if (count <= MAX_SELECTED_ELEMENTS || variable->type->scalars <= MAX_SELECTED_SCALARS || variable->leaves)
        return count;
    t->hints->of_id[variable->id] |= HINT_SCRATCH;
    t->must_retry = true;
    return 2;
}

/* Two indices share one scale, so some candidates lie in other members. No valid index means those. */
static bool is_other_member(const Translator *t, Value candidate, Value like)
{
    return ir_type(t->b, candidate) != ir_type(t->b, like);
}

static void load_from_registers(Translator *t, const Pointer *pointer, Value *values)
{
    const Variable *variable = pointer->handle.variable;
    uint32_t first = pointer->offset / SCALAR_SIZE, count = candidate_count(t, pointer);
    context_spend(t->context, (uint64_t)pointer->type->scalars * count);
    if (!pointer->index) {
        for (uint32_t i = 0; i < pointer->type->scalars; i++)
            values[i] = read_scalar(t, variable, first + i);
        return;
    }

    Value *candidates = NEW(t->context, Value, count);
    for (uint32_t i = 0; i < pointer->type->scalars; i++) {
        for (uint32_t k = 0; k < count; k++) {
            candidates[k] = read_scalar(t, variable, first + i + k * (pointer->scale / SCALAR_SIZE));
            if (is_other_member(t, candidates[k], candidates[0]))
                candidates[k] = candidates[0];
        }
        values[i] = spirv_pick(t->b, candidates, count, 1, pointer->index);
    }
}

static void store_to_slots(Translator *t, const Pointer *pointer, const Value *values)
{
    Builder *b = t->b;
    const Variable *variable = pointer->handle.variable;
    uint32_t count = candidate_count(t, pointer);
    context_spend(t->context, (uint64_t)pointer->type->scalars * count);
    if (!pointer->index && !variable->leaves) {
        for (uint32_t i = 0; i < pointer->type->scalars; i++)
            ir_write_slot(b, variable->base + pointer->offset / SCALAR_SIZE + i, values[i]);
        return;
    }

    for (uint32_t k = 0; k < count; k++) {
        Slot first = variable->base + (pointer->offset + k * pointer->scale) / SCALAR_SIZE;
        Value is_meant = pointer->index ? ir_test(b, IR_UCMP, REL_EQ, pointer->index, k) : NO_VALUE;
        for (uint32_t i = 0; i < pointer->type->scalars; i++) {
            Value old = ir_read_slot(b, first + i);
            if (variable->leaves)
                variable->leaves[first + i - variable->base].is_written = true;
            if (!is_other_member(t, old, values[i]))
                ir_write_slot(b, first + i, is_meant ? ir_select(b, is_meant, values[i], old) : values[i]);
        }
    }
}

static void check_holds_data(const Translator *t, const Pointer *pointer)
{
    if (!pointer->type->is_data || pointer->in_descriptor_array || pointer->texel ||
        pointer->handle.variable->home == HOME_HANDLE)
        spirv_invalid(t, "what the pointer points to cannot be loaded or stored whole");
}

void spirv_load(Translator *t, const Pointer *pointer, Value *values)
{
    Variable *variable = pointer->handle.variable;
    check_holds_data(t, pointer);
    if (variable->home == HOME_SLOTS && !pointer->index) {
        Slot first = variable->base + pointer->offset / SCALAR_SIZE;
        for (uint32_t i = 0; i < pointer->type->scalars; i++)
            values[i] = ir_read_slot(t->b, first + i);
        return;
    }
    bool needs_table =
        variable->home == HOME_CONSTANT && pointer->index && pointer->max_index >= MAX_SELECTED_CONSTANTS;
    if (needs_table && variable->base == UNPLACED)
        place_table(t, variable);
    if (needs_table || variable->home >= HOME_MEMORY)
        spirv_transfer(t, pointer, values, NULL);
    else
        load_from_registers(t, pointer, values);
}

void spirv_store(Translator *t, const Pointer *pointer, const Value *values)
{
    const Variable *variable = pointer->handle.variable;
    check_holds_data(t, pointer);
    if (pointer->is_clamped)
        return;
    if (variable->home >= HOME_MEMORY)
        spirv_transfer(t, pointer, NULL, values);
    else if (variable->home == HOME_SLOTS)
        store_to_slots(t, pointer, values);
    else if (variable->home != HOME_CONSTANT || values != variable->values)
        spirv_invalid(t, "the variable is read-only");
}

/* The pointer at word `index`, with what the memory operands at word `operands` add. */
static const Pointer *accessed_pointer(Translator *t, uint32_t index, uint32_t operands)
{
    const Pointer *pointer = spirv_pointer(t, index);
    if (operands >= t->length)
        return pointer;

    enum {
        PUBLISHES = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask,
        WITH_OPERAND = SpvMemoryAccessAlignedMask | PUBLISHES,
        KNOWN = WITH_OPERAND | SpvMemoryAccessVolatileMask | SpvMemoryAccessNontemporalMask |
                SpvMemoryAccessNonPrivatePointerMask,
    };
    uint32_t mask = t->instruction[operands], end = operands + 1 + (uint32_t)__builtin_popcount(mask & WITH_OPERAND);
    if (mask & ~KNOWN)
        spirv_invalid(t, "the memory operands 0x%x do not belong to Vulkan", mask);
    if (t->op != SpvOpCopyMemory)
        spirv_expect_end(t, end);
    else if (index == 2 && operands == 3 && end < t->length)
        return accessed_pointer(t, index, end); /* the source has operands of its own */

    Pointer *copy = memcpy(NEW(t->context, Pointer, 1), pointer, sizeof *pointer);
    if (mask & (SpvMemoryAccessVolatileMask | PUBLISHES))
        copy->access |= ACCESS_COHERENT;
    if (mask & SpvMemoryAccessAlignedMask)
        copy->alignment = (uint8_t)min_u32(spirv_word(t, operands + 1), SCALAR_SIZE);
    return copy;
}

static void load_handle(Translator *t, const Pointer *pointer)
{
    Texture *texture = NEW_ZEROED(t->context, Texture, 1);
    texture->is_non_uniform = pointer->handle.is_non_uniform || spirv_is_non_uniform(t, 2);
    if (pointer->type->kind != TYPE_SAMPLER)
        texture->image = pointer->handle;
    if (pointer->type->kind != TYPE_IMAGE)
        texture->sampler = pointer->handle;
    spirv_define(t, ID_TEXTURE, pointer->type)->texture = texture;
}

static void load(Translator *t)
{
    const Pointer *pointer = accessed_pointer(t, 3, 4);
    if (pointer->handle.variable->home == HOME_HANDLE && pointer->type->kind >= TYPE_IMAGE) {
        load_handle(t, pointer);
        return;
    }
    spirv_begin_result(t);
    if (t->type != pointer->type && !spirv_same_shape(t, t->type, pointer->type))
        spirv_invalid(t, "the result's type is not what the pointer points to");
    spirv_load(t, pointer, t->result);
    spirv_end_result(t);
}

static void copy_memory(Translator *t)
{
    const Pointer *target = accessed_pointer(t, 1, 3), *source = accessed_pointer(t, 2, 3);
    if (!spirv_same_shape(t, target->type, source->type))
        spirv_invalid(t, "the two pointers point to different types");
    context_spend(t->context, source->type->scalars);
    Value *values = NEW(t->context, Value, source->type->scalars);
    spirv_load(t, source, values);
    spirv_store(t, target, values);
}

void spirv_memory_op(Translator *t)
{
    if (t->op == SpvOpLoad) {
        load(t);
    } else if (t->op == SpvOpStore) {
        const Pointer *pointer = accessed_pointer(t, 1, 3);
        spirv_store(t, pointer, spirv_data_of(t, 2, pointer->type));
    } else {
        copy_memory(t);
    }
}
