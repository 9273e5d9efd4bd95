/* Ties variables to bindings, of the request's layout or of the one that the modules imply, and loads descriptors. */
#include <stdlib.h>

#include "codegen/spirv/translator.h"

typedef struct {
    Variable *variable;
    uint32_t order; /* among all stages' */
    bool decides, is_written;
} Claim;

static bool binding_type_of(const Variable *variable, const Type *type, CodegenDescriptorType *result)
{
    const Type *image = type->kind == TYPE_SAMPLED_IMAGE ? type->element : type;
    if (variable->home == HOME_BUFFER) {
        bool is_storage = variable->storage == SpvStorageClassStorageBuffer || type->is_buffer_block;
        *result = is_storage ? CODEGEN_STORAGE_BUFFER : CODEGEN_UNIFORM_BUFFER;
        return type->kind == TYPE_STRUCT;
    }
    if (type->kind == TYPE_SAMPLER)
        *result = CODEGEN_SAMPLER;
    else if (image->image.dim == SpvDimSubpassData)
        *result = CODEGEN_INPUT_ATTACHMENT;
    else if (image->image.dim == SpvDimBuffer)
        *result = image->image.is_storage ? CODEGEN_STORAGE_TEXEL_BUFFER : CODEGEN_UNIFORM_TEXEL_BUFFER;
    else if (type != image)
        *result = CODEGEN_COMBINED_IMAGE_SAMPLER;
    else
        *result = image->image.is_storage ? CODEGEN_STORAGE_IMAGE : CODEGEN_SAMPLED_IMAGE;
    return type->kind == TYPE_SAMPLER || image->kind == TYPE_IMAGE;
}

/* A variable that makes no sense is an error only if it is used. */
static void find_needs(Translator *t, Variable *variable)
{
    const Decoration *set = spirv_decoration(t, variable->id, SpvDecorationDescriptorSet);
    const Decoration *number = spirv_decoration(t, variable->id, SpvDecorationBinding);
    Binding needs = {.set = set ? set->operand : 0, .binding = number ? number->operand : 0, .count = 1};

    const Type *type = variable->type;
    if (type->kind == TYPE_RUNTIME_ARRAY) {
        needs.count = t->interface->state->has_layout ? 1 : ABI_UNSIZED_COUNT;
        type = type->element;
    }
    for (; type->kind == TYPE_ARRAY; type = type->element)
        needs.count = saturate_u32((uint64_t)needs.count * type->length);
    if (number && needs.set < ABI_SET_COUNT && binding_type_of(variable, type, &needs.type))
        variable->needs = needs;
}

static bool share_binding(const Claim *a, const Claim *b)
{
    return a->variable->needs.set == b->variable->needs.set && a->variable->needs.binding == b->variable->needs.binding;
}

static int compare_claims(const void *left, const void *right)
{
    const Claim *a = left, *b = right;
    uint32_t a_keys[] = {a->variable->needs.set, a->variable->needs.binding, a->order};
    uint32_t b_keys[] = {b->variable->needs.set, b->variable->needs.binding, b->order};
    for (size_t i = 0; i < COUNT_OF(a_keys); i++)
        if (a_keys[i] != b_keys[i])
            return a_keys[i] < b_keys[i] ? -1 : 1;
    return 0;
}

static bool is_part_of_combined(CodegenDescriptorType type)
{
    return type == CODEGEN_SAMPLED_IMAGE || type == CODEGEN_SAMPLER || type == CODEGEN_COMBINED_IMAGE_SAMPLER;
}

static bool serves(CodegenDescriptorType given, CodegenDescriptorType needed)
{
    switch (given) {
    case CODEGEN_COMBINED_IMAGE_SAMPLER: return is_part_of_combined(needed);
    case CODEGEN_UNIFORM_BUFFER_DYNAMIC: return needed == CODEGEN_UNIFORM_BUFFER;
    case CODEGEN_STORAGE_BUFFER_DYNAMIC: return needed == CODEGEN_STORAGE_BUFFER;
    default: return given == needed;
    }
}

/* Makes one binding of the claims on one number. */
static Binding settle_claims(const Claim *claims, uint32_t count)
{
    Binding binding = claims[0].variable->needs;
    for (const Claim *claim = claims; claim < claims + count; claim++)
        if (claim->decides)
            binding = claim->variable->needs;
    for (const Claim *claim = claims; claim < claims + count; claim++) {
        const Binding *needs = &claim->variable->needs;
        if (needs->type != binding.type && is_part_of_combined(binding.type) && is_part_of_combined(needs->type))
            binding.type = CODEGEN_COMBINED_IMAGE_SAMPLER;
        if (serves(binding.type, needs->type))
            binding.count = max_u32(binding.count, needs->count);
    }
    return binding;
}

static Claim *gather_claims(Translator *translators, size_t stage_count, uint32_t *count)
{
    LIST(Claim) claims = {0};
    LIST_RESERVE(translators->context, claims, translators->globals.count + 1);
    for (Translator *t = translators; t < translators + stage_count; t++)
        for (uint32_t i = 0; i < t->globals.count; i++) {
            Variable *variable = t->globals.items[i];
            if (variable->home == HOME_BUFFER || variable->home == HOME_HANDLE)
                find_needs(t, variable);
            Claim claim = {.variable = variable,
                           .order = claims.count,
                           .decides = t->hints->of_id[variable->id] & HINT_DECIDES_BINDING,
                           .is_written = t->ids[variable->id].write_count > 0 || t->has_variable_pointers};
            if (variable->needs.count)
                LIST_PUSH(t->context, claims, claim);
        }
    qsort(claims.items, claims.count, sizeof *claims.items, compare_claims);
    *count = claims.count;
    return claims.items;
}

void spirv_bind_variables(Translator *translators, size_t count, PipelineState *state)
{
    Context *context = translators->context;
    Layout *layout = &state->layout;
    uint32_t claim_count;
    const Claim *claims = gather_claims(translators, count, &claim_count);
    if (!state->has_layout)
        layout->count = 0;

    for (uint32_t first = 0, end = 0; first < claim_count; first = end) {
        bool is_written = false;
        for (; end < claim_count && share_binding(&claims[end], &claims[first]); end++)
            is_written |= claims[end].is_written;
        if (!state->has_layout)
            LIST_PUSH(context, *layout, settle_claims(claims + first, end - first));

        const Binding *needs = &claims[first].variable->needs,
                      *binding = layout_find(layout, needs->set, needs->binding);
        for (uint32_t i = first; i < end; i++) {
            claims[i].variable->binding_is_written = is_written;
            claims[i].variable->base = binding ? (uint32_t)(binding - layout->items) : UNPLACED;
        }
    }
    if (!state->has_layout)
        layout_place_bindings(context, layout);
}

static _Noreturn void fail_unbound(Translator *t, const Variable *variable)
{
    const Decoration *set = spirv_decoration(t, variable->id, SpvDecorationDescriptorSet);
    if (set && set->operand >= ABI_SET_COUNT)
        spirv_fail(t, CODEGEN_LIMIT, "descriptor set %u is past the limit of %d sets", set->operand, ABI_SET_COUNT);

    spirv_invalid(t, "variable %u has no binding, or a type that no descriptor has", variable->id);
}

static void check_given_binding(const Translator *t, const Binding *needs, const Binding *given)
{
    const char *stage = stage_name(t->interface->stage);
    if (!given)
        context_fail(t->context, CODEGEN_INVALID_REQUEST,
                     "the %s shader uses set %u, binding %u, which the layout lacks", stage, needs->set,
                     needs->binding);
    if (!serves(given->type, needs->type) || given->count < needs->count)
        context_fail(t->context, CODEGEN_INVALID_REQUEST,
                     "the %s shader uses set %u, binding %u as %u of %s, but the layout has %u of %s", stage,
                     needs->set, needs->binding, needs->count, codegen_descriptor_type_name(needs->type), given->count,
                     codegen_descriptor_type_name(given->type));
}

/* Where declarations disagree, the one that is used decides on the next attempt. */
static void claim_binding(Translator *t, const Variable *variable)
{
    uint8_t *hint = &t->hints->of_id[variable->id];
    const Binding *needs = &variable->needs;
    if (*hint & HINT_DECIDES_BINDING && !t->must_retry && t->is_linked)
        context_fail(t->context, CODEGEN_INVALID_REQUEST,
                     "the stages use set %u, binding %u with two types of descriptor", needs->set, needs->binding);
    if (*hint & HINT_DECIDES_BINDING && !t->must_retry)
        spirv_invalid(t, "set %u, binding %u is used with two types of descriptor", needs->set, needs->binding);
    *hint |= HINT_DECIDES_BINDING;
    t->must_retry = true;
}

static const Binding *binding_of(Translator *t, const Variable *variable)
{
    const PipelineState *state = t->interface->state;
    if (!variable->needs.count)
        fail_unbound(t, variable);
    const Binding *binding = variable->base == UNPLACED ? NULL : &state->layout.items[variable->base];
    if (state->has_layout || !binding)
        check_given_binding(t, &variable->needs, binding);
    else if (!serves(binding->type, variable->needs.type))
        claim_binding(t, variable);
    return binding;
}

/* Loads element `index`, if there is one, of the array that `node` points to. */
static Value load_element(Builder *b, Node node, Value index, uint32_t stride)
{
    Value offset = index ? ir_with_constant(b, IR_MUL, index, stride) : NO_VALUE;
    if (ir_is(b->shader, offset, IR_CONST))
        node.imm += ir_node(b->shader, offset)->imm;
    else
        node.args[0] = offset;
    node.op = IR_DESCRIPTOR;
    return ir_build(b, node);
}

/* Immutable samplers join the constant tables when they are first used. */
static uint32_t place_samplers(Translator *t, const Binding *binding)
{
    const Layout *layout = &t->interface->state->layout;
    WordList *tables = &t->interface->tables;
    if (!t->sampler_tables)
        t->sampler_tables = NEW_ZEROED(t->context, uint32_t, layout->count);
    uint32_t *place = &t->sampler_tables[binding - layout->items];
    if (!*place) {
        *place = tables->count * SCALAR_SIZE + 1;
        for (size_t i = 0; i < (size_t)binding->count * ABI_SAMPLER_DWORDS; i++)
            LIST_PUSH(t->context, *tables, binding->samplers[i]);
    }
    return *place - 1;
}

Value spirv_descriptor(Translator *t, Handle handle, DescriptorPart part)
{
    Builder *b = t->b;
    bool wants_sampler = part == DESCRIPTOR_SAMPLER;
    const Binding *binding = binding_of(t, handle.variable);
    uint32_t stride = binding_stride(binding->type), small = binding_stride(CODEGEN_SAMPLER);
    Node node = {.type = part == DESCRIPTOR_ADDRESS ? IR_B64 : wants_sampler || stride == small ? IR_B128 : IR_B256};

    /* A table has no bounds check of its own. */
    Value index = handle.element;
    if (index)
        index = ir_with_constant(b, IR_UMIN, ir_unary(b, IR_ASSUME_UNIFORM, ir_unary(b, IR_FREEZE, index)),
                                 binding->count - 1);

    if (wants_sampler && binding->samplers) {
        node.aux = TABLE_CONSTANTS;
        node.imm = place_samplers(t, binding);
        return load_element(b, node, index, small);
    }
    if (binding_is_dynamic(binding->type)) {
        Node offset = {.type = IR_B32, .aux = TABLE_DYNAMIC_OFFSETS, .imm = binding->dynamic_offset};
        node.args[1] = load_element(b, offset, index, SCALAR_SIZE);
    }
    node.aux = (uint8_t)binding->set;
    node.imm = binding->offset;
    if (wants_sampler && binding->type == CODEGEN_COMBINED_IMAGE_SAMPLER)
        node.imm += ABI_COMBINED_SAMPLER_OFFSET;
    return load_element(b, node, index, stride);
}
