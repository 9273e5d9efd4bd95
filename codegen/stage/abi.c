#include "codegen/stage/abi.h"

static const struct {
    const char *name;
    uint32_t stride;
} binding_types[] = {
    [BINDING_UNIFORM_BUFFER] = {"uniform_buffer", 16},
    [BINDING_STORAGE_BUFFER] = {"storage_buffer", 16},
    [BINDING_UNIFORM_TEXEL_BUFFER] = {"uniform_texel_buffer", 16},
    [BINDING_STORAGE_TEXEL_BUFFER] = {"storage_texel_buffer", 16},
    [BINDING_SAMPLED_IMAGE] = {"sampled_image", 32},
    [BINDING_STORAGE_IMAGE] = {"storage_image", 32},
    [BINDING_SAMPLER] = {"sampler", 16},
    [BINDING_COMBINED_IMAGE_SAMPLER] = {"combined_image_sampler", 48},
};

const char *binding_type_name(BindingType type)
{
    return binding_types[type].name;
}

uint32_t binding_stride(BindingType type)
{
    return binding_types[type].stride;
}

void abi_lay_out_bindings(Context *context, Interface *interface)
{
    uint64_t sizes[ABI_SET_COUNT] = {0};
    for (uint32_t i = 0; i < interface->bindings.count; i++) {
        Binding *binding = &interface->bindings.items[i];
        binding->offset = (uint32_t)sizes[binding->set];
        sizes[binding->set] += (uint64_t)binding->count * binding_stride(binding->type);
        if (sizes[binding->set] > ABI_MAX_TABLE_SIZE)
            context_fail(context, CODEGEN_LIMIT, "the descriptors of set %u exceed the limit of %d bytes", binding->set,
                         ABI_MAX_TABLE_SIZE);
    }
}
