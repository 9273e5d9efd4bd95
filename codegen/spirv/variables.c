/* Declares variables, and chooses where each one lives. */
#include "codegen/spirv/translator.h"

/* Larger variables always live in scratch memory. Smaller ones than the second never do. */
enum { MAX_SLOT_SCALARS = 1024, SMALL_SCALARS = 16, HOPEFUL_ATTEMPTS = 3, MEMORY_ALIGNMENT = 16 };

static uint64_t private_size(const Type *type)
{
    return (uint64_t)type->scalars * sizeof(uint32_t);
}

uint32_t spirv_take_shared(Translator *t, uint64_t size, uint32_t alignment)
{
    /* Alignment allows wide accesses, but must not cost a shader that needs every byte. */
    bool has_room = t->declared_shared_size <= ABI_MAX_SHARED_SIZE;
    uint32_t base = align_up(t->interface->shared_size,
                             has_room && size > sizeof base ? MEMORY_ALIGNMENT : max_u32(alignment, sizeof base));
    if (base + size > ABI_MAX_SHARED_SIZE)
        spirv_fail(t, CODEGEN_LIMIT, "shared memory exceeds the limit of %d bytes", ABI_MAX_SHARED_SIZE);
    t->interface->shared_size = align_up(base + (uint32_t)size, sizeof base);
    return base;
}

static uint32_t take_scratch(Translator *t, uint64_t size)
{
    uint32_t base = t->scratch_top;
    if (base + size > ABI_MAX_SCRATCH_SIZE)
        spirv_fail(t, CODEGEN_LIMIT, "private memory exceeds the limit of %d bytes an invocation",
                   ABI_MAX_SCRATCH_SIZE);
    t->scratch_top += (uint32_t)size;
    t->interface->scratch_size = max_u32(t->interface->scratch_size, t->scratch_top);
    return base;
}

/* The value of a variable that is only ever set to one constant. Before that it is undefined, so may as well hold it.
 */
static const Value *lifelong_value(Translator *t, const Variable *variable)
{
    const Id *id = &t->ids[variable->id];
    if (!id->write_count)
        return variable->values;
    const Id *stored = id->only_store ? spirv_id(t, id->only_store) : NULL;
    bool is_constant = stored && stored->kind == ID_VALUE && stored->at < t->functions_start;
    bool agrees = is_constant && (!variable->values || variable->values == stored->scalars);
    return agrees && stored->type == variable->type ? stored->scalars : NULL;
}

/* `values` holds the initializer, if there is one. */
static void place_private(Translator *t, Variable *variable)
{
    const Type *type = variable->type;
    const Value *initial = variable->values, *constant = lifelong_value(t, variable);
    if (!type->is_data)
        return; /* without a home, which is an error only if it is used */
    for (uint32_t i = 0; constant && i < type->scalars; i++)
        if (ir_node(t->b->shader, constant[i])->block != GLOBAL_BLOCK)
            constant = NULL;
    context_spend(t->context, initial || constant ? type->scalars : 0);
    if (constant) {
        variable->home = HOME_CONSTANT;
        variable->values = constant;
        return;
    }

    uint32_t most = t->hints->attempt > HOPEFUL_ATTEMPTS ? SMALL_SCALARS : MAX_SLOT_SCALARS;
    if (type->scalars > most || t->hints->of_id[variable->id] & HINT_SCRATCH) {
        variable->home = HOME_MEMORY;
        variable->space = SPACE_SCRATCH;
        variable->base = take_scratch(t, private_size(type));
        if (initial)
            spirv_store(t, t->ids[variable->id].pointer, initial);
        return;
    }

    if (!initial && type->has_bool) {
        Value *undefined = NEW(t->context, Value, type->scalars);
        spirv_fill(t, type, undefined, IR_UNDEF);
        initial = undefined;
    }
    variable->home = HOME_SLOTS;
    variable->is_usable = true;
    variable->base = t->b->slots.count;
    context_spend(t->context, type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++)
        ir_new_slot(t->b, initial ? initial[i] : ir_undef(t->b, IR_B32));
}

/* Each invocation clears every n-th dword. */
static void clear_shared(Translator *t, uint32_t size)
{
    Builder *b = t->b;
    Slot *next = NEW(t->context, Slot, 1);
    *next = ir_new_slot(b, ir_with_constant(b, IR_MUL, spirv_local_index(t), sizeof(uint32_t)));

    BreakTarget loop = ir_open_loop(b, next, 1);
    Value offset = ir_read_slot(b, *next);
    ir_break_if(b, ir_test(b, IR_UCMP, REL_GE, offset, size), loop);
    Value address = ir_build(b, (Node){.op = IR_ADDRESS, .aux = SPACE_SHARED, .args = {NO_VALUE, offset}});
    ir_build(b, (Node){.op = IR_STORE, .args = {address, ir_constant(b, 0)}});
    ir_write_slot(b, *next,
                  ir_with_constant(b, IR_ADD, offset, interface_invocations(t->interface) * sizeof(uint32_t)));
    ir_close_loop(b);

    ir_build(b, (Node){.op = IR_FENCE, .imm = FENCE_SHARED});
    ir_build(b, (Node){.op = IR_BARRIER});
}

/* These take memory before any code has shown that this entry point uses them. */
static bool takes_memory_at_entry(const Variable *variable)
{
    if (variable->storage == SpvStorageClassPrivate)
        return variable->type->is_data && variable->type->scalars > MAX_SLOT_SCALARS;
    return variable->storage == SpvStorageClassWorkgroup && variable->home == HOME_MEMORY && variable->values;
}

void spirv_place_globals(Translator *t)
{
    for (uint32_t i = 0; i < t->globals.count; i++) {
        Variable *variable = t->globals.items[i];
        spirv_seek(t, t->ids[variable->id].at);
        if (t->entry_points.count > 1 && takes_memory_at_entry(variable) &&
            !(t->hints->of_id[variable->id] & HINT_USED))
            variable->is_left_out = true;
        else if (variable->storage == SpvStorageClassPrivate)
            place_private(t, variable);
        else if (variable->space == SPACE_SHARED && variable->home == HOME_MEMORY && variable->values)
            spirv_check_usable(t, variable);
    }
    /* Vulkan allows shared memory no initializer but zero. */
    if (t->interface->shared_size)
        clear_shared(t, t->interface->shared_size);
}

/* The bytes that a type spans in an explicit layout. */
static uint64_t laid_out_size(Translator *t, const Type *type, const Member *member)
{
    uint64_t size = 0;
    context_spend(t->context, 1);
    switch (type->kind) {
    case TYPE_STRUCT:
        for (const Member *inner = type->members; inner < type->members + type->length; inner++) {
            uint64_t end = inner->offset + laid_out_size(t, inner->type, inner);
            size = end > size ? end : size;
        }
        break;
    case TYPE_ARRAY:
        size = (uint64_t)type->stride * (type->length - 1) + laid_out_size(t, type->element, member);
        break;
    case TYPE_MATRIX: {
        uint32_t rows = type->element->length, lines = member->row_major ? rows : type->length;
        size = (uint64_t)member->matrix_stride * (lines - 1) + type->size / lines;
        break;
    }
    default: size = type->size;
    }
    return saturate_u32(size);
}

static void place_push_constants(Translator *t, Variable *variable)
{
    if (variable->type->kind != TYPE_STRUCT)
        spirv_invalid(t, "the push constants are not a struct");
    uint64_t size = laid_out_size(t, variable->type, &(Member){0});
    if (size > ABI_MAX_PUSH_SIZE)
        spirv_fail(t, CODEGEN_LIMIT, "the push constants exceed the limit of %d bytes", ABI_MAX_PUSH_SIZE);
    variable->base = ABI_PUSH_OFFSET;
    t->interface->kernarg_size = max_u32(t->interface->kernarg_size, ABI_PUSH_OFFSET + align_up((uint32_t)size, 4));
}

/* Blocks in shared memory would all overlay each other. The layout of a lone one cannot be observed. */
static void place_shared(Translator *t, Variable *variable)
{
    if (variable->type->is_block && t->has_shared_block)
        spirv_unsupported(t, "shared blocks that overlay each other are not supported");
    t->has_shared_block |= variable->type->is_block;
    variable->base = spirv_take_shared(t, variable->type->size, variable->type->alignment);
}

static _Noreturn void fail_storage_class(const Translator *t, const Variable *variable)
{
    if (variable->storage == SpvStorageClassOutput && interface_is_graphics(t->interface))
        spirv_invalid(t, "variable %u is not in the entry point's interface", variable->id);
    spirv_unsupported(t, "in a %s shader, this use of the storage class %s is not supported",
                      stage_name(t->interface->stage), spirv_name(NAMES_STORAGE_CLASS, variable->storage));
}

/* Memory is given out at the first use, since other entry points' variables need none. */
void spirv_check_usable(Translator *t, Variable *variable)
{
    variable->is_usable = true;
    if (variable->home == HOME_SLOTS)
        return;
    if (variable->is_left_out) {
        t->hints->of_id[variable->id] |= HINT_USED;
        t->must_retry = true;
        variable->home = HOME_MEMORY;
        variable->space = variable->storage == SpvStorageClassPrivate ? SPACE_SCRATCH : SPACE_SHARED;
        variable->base = 0;
    }
    if (variable->home == HOME_NONE && !variable->type->is_data)
        spirv_unsupported(t, "a variable that holds a pointer, an image or an unsized array is not supported");
    if (variable->home == HOME_NONE)
        fail_storage_class(t, variable);
    if (variable->home == HOME_INPUT && !variable->leaves)
        spirv_describe_interface(t, variable);
    if (variable->home != HOME_MEMORY || variable->base != UNPLACED)
        return;
    if (!variable->type->is_data)
        spirv_invalid(t, "variable %u has no size", variable->id);
    if (variable->space == SPACE_SHARED)
        place_shared(t, variable);
    else
        place_push_constants(t, variable);
}

static void choose_global_home(Translator *t, Variable *variable)
{
    switch (variable->storage) {
    case SpvStorageClassUniformConstant: variable->home = HOME_HANDLE; break;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: variable->home = HOME_BUFFER; break;
    case SpvStorageClassPushConstant:
        variable->home = HOME_MEMORY;
        variable->space = SPACE_KERNARG;
        break;
    case SpvStorageClassWorkgroup:
        variable->home = interface_is_graphics(t->interface) ? HOME_NONE : HOME_MEMORY;
        variable->space = SPACE_SHARED;
        t->declared_shared_size =
            saturate_u32((uint64_t)t->declared_shared_size + variable->type->size + MEMORY_ALIGNMENT);
        break;
    case SpvStorageClassInput: variable->home = HOME_INPUT; break;
    default: break;
    }
}

void spirv_declare_variable(Translator *t)
{
    const Type *pointer_type = spirv_type(t, 1);
    if (pointer_type->kind != TYPE_POINTER || pointer_type->storage != spirv_word(t, 3))
        spirv_invalid(t, "the type is not a pointer to the variable's storage class");
    Variable *variable = NEW(t->context, Variable, 1);
    *variable = (Variable){
        .id = t->instruction[2], .type = pointer_type->element, .storage = spirv_word(t, 3), .base = UNPLACED};
    if ((variable->storage == SpvStorageClassFunction) != (t->frame.function != 0))
        spirv_invalid(t, "variables of the Function storage class, and only those, belong in functions");
    if (t->frame.function && t->at > t->ids[t->frame.function].function->entry->terminator)
        spirv_invalid(t, "variables belong in their function's first block");
    spirv_expect_end(t, 5);
    if (t->length > 4)
        variable->values = spirv_data_of(t, 4, variable->type);

    Pointer *pointer = NEW(t->context, Pointer, 1);
    *pointer = (Pointer){.handle.variable = variable, .type = variable->type};
    for (uint32_t i = t->ids[variable->id].decorations; i; i = t->decorations.items[i].next) {
        context_spend(t->context, 1);
        pointer->access |= spirv_access_bits(t->decorations.items[i].kind);
    }
    variable->access = pointer->access;
    if (t->frame.function) {
        spirv_define(t, ID_POINTER, pointer_type)->pointer = pointer;
        place_private(t, variable);
        return;
    }
    choose_global_home(t, variable);
    bool is_zeroed = variable->values && spirv_op_at(t, t->ids[t->instruction[4]].at) == SpvOpConstantNull;
    if (variable->values && variable->home != HOME_NONE && !(is_zeroed && variable->space == SPACE_SHARED))
        spirv_invalid(t, "its storage class does not allow this initializer");
    pointer->in_descriptor_array = (variable->home == HOME_BUFFER || variable->home == HOME_HANDLE) &&
                                   (variable->type->kind == TYPE_ARRAY || variable->type->kind == TYPE_RUNTIME_ARRAY);
    spirv_define(t, ID_POINTER, pointer_type)->pointer = pointer;
    LIST_PUSH(t->context, t->globals, variable);
}
