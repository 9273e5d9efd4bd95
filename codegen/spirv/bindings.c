/* The descriptor set layouts that a module implies, and the loading of descriptors from them. */
#include <stdlib.h>

#include "codegen/spirv/translator.h"

typedef struct {
    Binding binding;
    Variable *variable;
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
    else if (image->image.dim == SpvDimBuffer)
        *result = image->image.is_storage ? CODEGEN_STORAGE_TEXEL_BUFFER : CODEGEN_UNIFORM_TEXEL_BUFFER;
    else if (type != image)
        *result = CODEGEN_COMBINED_IMAGE_SAMPLER;
    else
        *result = image->image.is_storage ? CODEGEN_STORAGE_IMAGE : CODEGEN_SAMPLED_IMAGE;
    return type->kind == TYPE_SAMPLER || image->kind == TYPE_IMAGE;
}

/* A variable without a claim is an error only if it is used. */
static bool make_claim(Translator *t, Variable *variable, Claim *claim)
{
    const Decoration *set = spirv_decoration(t, variable->id, SpvDecorationDescriptorSet);
    const Decoration *number = spirv_decoration(t, variable->id, SpvDecorationBinding);
    *claim = (Claim){.binding = {.set = set ? set->operand : 0, .count = 1}, .variable = variable};

    const Type *type = variable->type;
    for (; type->kind == TYPE_ARRAY; type = type->element)
        claim->binding.count = saturate_u32((uint64_t)claim->binding.count * type->length);
    if (!number || claim->binding.set >= ABI_SET_COUNT)
        return false;
    claim->binding.binding = number->operand;
    return binding_type_of(variable, type, &claim->binding.type);
}

static int compare_claims(const void *left, const void *right)
{
    const Claim *a = left, *b = right;
    uint32_t a_keys[] = {a->binding.set, a->binding.binding, a->variable->id};
    uint32_t b_keys[] = {b->binding.set, b->binding.binding, b->variable->id};
    for (size_t i = 0; i < COUNT_OF(a_keys); i++)
        if (a_keys[i] != b_keys[i])
            return a_keys[i] < b_keys[i] ? -1 : 1;
    return 0;
}

static bool is_part_of_combined(CodegenDescriptorType type)
{
    return type == CODEGEN_SAMPLED_IMAGE || type == CODEGEN_SAMPLER || type == CODEGEN_COMBINED_IMAGE_SAMPLER;
}

/* Makes one binding of the claims on one number. */
static void settle_claims(Translator *t, const Claim *claims, uint32_t count)
{
    Binding binding = claims[0].binding;
    bool is_written = false;
    for (uint32_t i = 0; i < count; i++) {
        if (t->hints->of_id[claims[i].variable->id] & HINT_DECIDES_BINDING)
            binding = claims[i].binding;
        is_written |= t->ids[claims[i].variable->id].write_count > 0;
    }

    for (const Claim *claim = claims; claim < claims + count; claim++) {
        bool combines = is_part_of_combined(binding.type) && is_part_of_combined(claim->binding.type);
        if (combines && claim->binding.type != binding.type)
            binding.type = CODEGEN_COMBINED_IMAGE_SAMPLER;
        claim->variable->fits_binding = combines || claim->binding.type == binding.type;
        claim->variable->binding_is_written = is_written;
        claim->variable->base = t->interface->bindings.count;
        if (claim->variable->fits_binding)
            binding.count = max_u32(binding.count, claim->binding.count);
    }
    LIST_PUSH(t->context, t->interface->bindings, binding);
}

void spirv_lay_out_bindings(Translator *t)
{
    Claim *claims = NEW(t->context, Claim, t->globals.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < t->globals.count; i++) {
        Variable *variable = t->globals.items[i];
        if (variable->home == HOME_BUFFER || variable->home == HOME_HANDLE)
            count += make_claim(t, variable, &claims[count]);
    }
    qsort(claims, count, sizeof *claims, compare_claims);

    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && claims[end].binding.set == claims[first].binding.set &&
               claims[end].binding.binding == claims[first].binding.binding)
            end++;
        settle_claims(t, claims + first, end - first);
    }
    layout_place_bindings(t->context, &t->interface->bindings);
}

static _Noreturn void fail_unbound(Translator *t, const Variable *variable)
{
    const Decoration *set = spirv_decoration(t, variable->id, SpvDecorationDescriptorSet);
    if (set && set->operand >= ABI_SET_COUNT)
        spirv_fail(t, CODEGEN_LIMIT, "descriptor set %u is past the limit of %d sets", set->operand, ABI_SET_COUNT);
    if (variable->type->kind == TYPE_RUNTIME_ARRAY)
        spirv_unsupported(t, "unsized descriptor arrays (RuntimeDescriptorArray) are not supported");
    spirv_invalid(t, "variable %u has no binding, or a type that no descriptor has", variable->id);
}

static const Binding *binding_of(Translator *t, const Variable *variable)
{
    if (variable->base == UNPLACED)
        fail_unbound(t, variable);
    const Binding *binding = &t->interface->bindings.items[variable->base];
    if (!variable->fits_binding) {
        uint8_t *hint = &t->hints->of_id[variable->id];
        if (*hint & HINT_DECIDES_BINDING && !t->must_retry)
            spirv_invalid(t, "set %u, binding %u is used with two types of descriptor", binding->set, binding->binding);
        *hint |= HINT_DECIDES_BINDING;
        t->must_retry = true;
    }
    return binding;
}

Value spirv_descriptor(Translator *t, Handle handle, bool wants_sampler)
{
    Builder *b = t->b;
    const Binding *binding = binding_of(t, handle.variable);
    uint32_t stride = binding_stride(binding->type);
    Node node = {.op = IR_DESCRIPTOR, .aux = (uint8_t)binding->set, .imm = binding->offset};
    node.type = wants_sampler || stride == binding_stride(CODEGEN_STORAGE_BUFFER) ? IR_B128 : IR_B256;
    if (wants_sampler && binding->type == CODEGEN_COMBINED_IMAGE_SAMPLER)
        node.imm += ABI_COMBINED_SAMPLER_OFFSET;

    if (handle.element) {
        /* The table has no bounds check of its own. */
        Value element = ir_unary(b, IR_ASSUME_UNIFORM, ir_unary(b, IR_FREEZE, handle.element));
        Value offset = ir_with_constant(b, IR_MUL, ir_with_constant(b, IR_UMIN, element, binding->count - 1), stride);
        if (ir_is(b->shader, offset, IR_CONST))
            node.imm += ir_node(b->shader, offset)->imm;
        else
            node.args[0] = offset;
    }
    return ir_build(b, node);
}
