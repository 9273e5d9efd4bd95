#include "codegen/stage/layout.h"

#include <math.h>
#include <stdlib.h>

#include "codegen/support/bits.h"

static const struct {
    const char *name;
    uint32_t stride;
} types[CODEGEN_DESCRIPTOR_TYPE_COUNT] = {
    [CODEGEN_SAMPLER] = {"sampler", 16},
    [CODEGEN_COMBINED_IMAGE_SAMPLER] = {"combined_image_sampler", 48},
    [CODEGEN_SAMPLED_IMAGE] = {"sampled_image", 32},
    [CODEGEN_STORAGE_IMAGE] = {"storage_image", 32},
    [CODEGEN_UNIFORM_TEXEL_BUFFER] = {"uniform_texel_buffer", 16},
    [CODEGEN_STORAGE_TEXEL_BUFFER] = {"storage_texel_buffer", 16},
    [CODEGEN_UNIFORM_BUFFER] = {"uniform_buffer", 16},
    [CODEGEN_STORAGE_BUFFER] = {"storage_buffer", 16},
    [CODEGEN_UNIFORM_BUFFER_DYNAMIC] = {"uniform_buffer_dynamic", 16},
    [CODEGEN_STORAGE_BUFFER_DYNAMIC] = {"storage_buffer_dynamic", 16},
    [CODEGEN_INPUT_ATTACHMENT] = {"input_attachment", 32},
};

const char *codegen_descriptor_type_name(CodegenDescriptorType type)
{
    return (unsigned)type < COUNT_OF(types) ? types[type].name : NULL;
}

uint32_t binding_stride(CodegenDescriptorType type)
{
    return types[type].stride;
}

void layout_place_bindings(Context *context, Layout *layout)
{
    uint64_t sizes[ABI_SET_COUNT] = {0}, dynamic_buffers[ABI_SET_COUNT] = {0};
    for (uint32_t i = 0; i < layout->count; i++) {
        Binding *binding = &layout->items[i];
        uint32_t set = binding->set;
        binding->offset = (uint32_t)sizes[set];
        sizes[set] += (uint64_t)binding->count * binding_stride(binding->type);
        if (sizes[set] > ABI_MAX_TABLE_SIZE)
            context_fail(context, CODEGEN_LIMIT, "the descriptors of set %u exceed the limit of %d bytes", set,
                         ABI_MAX_TABLE_SIZE);
        if (!binding_is_dynamic(binding->type))
            continue;
        binding->dynamic_offset = (set * ABI_SET_DYNAMIC_BUFFERS + (uint32_t)dynamic_buffers[set]) * sizeof(uint32_t);
        dynamic_buffers[set] += binding->count;
        if (dynamic_buffers[set] > ABI_SET_DYNAMIC_BUFFERS)
            context_fail(context, CODEGEN_LIMIT, "set %u exceeds the limit of %d dynamic buffers", set,
                         ABI_SET_DYNAMIC_BUFFERS);
    }
}

/* With eight bits of fraction. A NaN gives `least`. */
static uint32_t fixed_point(float x, float least, float most)
{
    return (uint32_t)(int32_t)(fminf(fmaxf(x, least), most) * 256);
}

/* Returns false if a field has no such value. */
static bool encode_sampler(const CodegenSampler *sampler, uint32_t *words)
{
    static const uint8_t address_modes[] = {0, 1, 2, 6, 3};
    enum { LAST_COMPARE_OP = 7, LAST_BORDER_COLOR = 5, ANISOTROPIC = 2, MOST_ANISOTROPY = 16 };
    if ((sampler->mag_filter | sampler->min_filter | sampler->mipmap_mode) > 1 ||
        sampler->compare_op > LAST_COMPARE_OP || sampler->border_color > LAST_BORDER_COLOR)
        return false;

    uint32_t ratio = 31 - leading_zeros((uint32_t)fminf(fmaxf(sampler->max_anisotropy, 1), MOST_ANISOTROPY));
    uint32_t filter = ratio ? ANISOTROPIC : 0;
    words[0] = ratio << 9 | (uint32_t)sampler->compare_op << 12 | (uint32_t)sampler->unnormalized << 15;
    words[1] = fixed_point(sampler->min_lod, 0, 15) | fixed_point(sampler->max_lod, 0, 15) << 12;
    words[2] = (fixed_point(sampler->lod_bias, -32, 31) & low_mask(14)) | (filter | sampler->mag_filter) << 20 |
               (filter | sampler->min_filter) << 22 | (1U + sampler->mipmap_mode) << 26;
    words[3] = sampler->border_color / 2U << 30; /* Vulkan has a float and an integer form of each */
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (sampler->address_modes[axis] >= COUNT_OF(address_modes))
            return false;
        words[0] |= (uint32_t)address_modes[sampler->address_modes[axis]] << 3 * axis;
    }
    return true;
}

static _Noreturn void fail_binding(Context *context, uint32_t set, uint32_t binding, const char *cause)
{
    context_fail(context, CODEGEN_INVALID_REQUEST, "set %u, binding %u %s", set, binding, cause);
}

static Binding read_binding(Context *context, const CodegenBinding *given)
{
    Binding binding = {.set = given->set, .binding = given->binding, .type = given->type, .count = given->count};
    if (given->set >= ABI_SET_COUNT)
        context_fail(context, CODEGEN_LIMIT, "descriptor set %u is past the limit of %d sets", given->set,
                     ABI_SET_COUNT);
    if (!codegen_descriptor_type_name(given->type))
        fail_binding(context, given->set, given->binding, "has an unknown type");
    if (!given->samplers)
        return binding;

    if (given->type != CODEGEN_SAMPLER && given->type != CODEGEN_COMBINED_IMAGE_SAMPLER)
        fail_binding(context, given->set, given->binding, "has immutable samplers, but a type without samplers");
    uint32_t *words = NEW(context, uint32_t, (size_t)given->count * ABI_SAMPLER_DWORDS);
    for (size_t i = 0; i < given->count; i++)
        if (!encode_sampler(&given->samplers[i], words + i * ABI_SAMPLER_DWORDS))
            fail_binding(context, given->set, given->binding, "has a sampler with a value out of range");
    binding.samplers = words;
    return binding;
}

static int compare_bindings(const void *left, const void *right)
{
    const Binding *a = left, *b = right;
    uint64_t a_key = (uint64_t)a->set << 32 | a->binding, b_key = (uint64_t)b->set << 32 | b->binding;
    return (a_key > b_key) - (a_key < b_key);
}

Layout layout_of_state(Context *context, const CodegenState *state)
{
    Binding *all = NEW(context, Binding, state->binding_count);
    for (size_t i = 0; i < state->binding_count; i++)
        all[i] = read_binding(context, &state->bindings[i]);
    qsort(all, state->binding_count, sizeof *all, compare_bindings);

    /* A count of 0 only reserves a number. */
    Layout layout = {0};
    for (size_t i = 0; i < state->binding_count; i++) {
        if (i > 0 && compare_bindings(&all[i - 1], &all[i]) == 0)
            fail_binding(context, all[i].set, all[i].binding, "is in the layout twice");
        if (all[i].count)
            LIST_PUSH(context, layout, all[i]);
    }
    layout_place_bindings(context, &layout);
    return layout;
}

const Binding *layout_find(const Layout *layout, uint32_t set, uint32_t binding)
{
    Binding key = {.set = set, .binding = binding};
    return layout->count ? bsearch(&key, layout->items, layout->count, sizeof key, compare_bindings) : NULL;
}
