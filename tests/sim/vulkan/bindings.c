/* A job's resources as descriptor sets, and its push constants. */
#include "tests/sim/host/bind.h"
#include "tests/sim/host/descriptors.h"
#include "tests/sim/vulkan/objects.h"

enum { PUSH_SIZE = 128 };

/* The types that a job file can have. */
static const struct {
    VkDescriptorType type;
    VkBufferUsageFlags buffer_usage;
    VkImageUsageFlags image_usage;
} kinds[] = {
    [SIM_STORAGE_BUFFER] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, 0},
    [SIM_UNIFORM_BUFFER] = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, 0},
    [SIM_STORAGE_TEXEL_BUFFER] = {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT, 0},
    [SIM_UNIFORM_TEXEL_BUFFER] = {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT, 0},
    [SIM_STORAGE_IMAGE] = {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 0, VK_IMAGE_USAGE_STORAGE_BIT},
    [SIM_SAMPLED_IMAGE] = {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 0, VK_IMAGE_USAGE_SAMPLED_BIT},
    [SIM_SAMPLER] = {VK_DESCRIPTOR_TYPE_SAMPLER, 0, 0},
    [SIM_COMBINED_IMAGE_SAMPLER] = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 0, VK_IMAGE_USAGE_SAMPLED_BIT},
};

static const VkFormat formats[SIM_FORMAT_COUNT] = {
    [SIM_R32F] = VK_FORMAT_R32_SFLOAT,
    [SIM_R32UI] = VK_FORMAT_R32_UINT,
    [SIM_R32I] = VK_FORMAT_R32_SINT,
    [SIM_RGBA32F] = VK_FORMAT_R32G32B32A32_SFLOAT,
    [SIM_RGBA32UI] = VK_FORMAT_R32G32B32A32_UINT,
    [SIM_RGBA32I] = VK_FORMAT_R32G32B32A32_SINT,
    [SIM_RGBA8] = VK_FORMAT_R8G8B8A8_UNORM,
    [SIM_D32F] = VK_FORMAT_D32_SFLOAT,
};

static VkSampler create_sampler(const Run *run, const SimSampler *sampler, bool compares)
{
    VkFilter filter = sampler->linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerAddressMode mode =
        sampler->repeat ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter,
        .minFilter = filter,
        .mipmapMode = sampler->linear_mipmap ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = mode,
        .addressModeV = mode,
        .addressModeW = mode,
        .compareEnable = compares,
        .compareOp = (VkCompareOp)sampler->compare,
        .maxLod = VK_LOD_CLAMP_NONE,
    };
    VkSampler handle;
    VULKAN_CREATE(run, Sampler, SAMPLER, &info, &handle);
    return handle;
}

/* Vulkan reads only the one of the three descriptions that suits the type. */
static void write_descriptor(Run *run, VkDescriptorSet set, size_t index)
{
    const SimResource *resource = &run->job->run.resources[index];
    SimResourceType type = resource->type;
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
    VkBufferView texels = VK_NULL_HANDLE;

    if (type != SIM_SAMPLER) {
        Storage *storage = kinds[type].image_usage
                               ? vulkan_image(run, resource, formats[resource->format], kinds[type].image_usage)
                               : vulkan_buffer(run, resource->data, resource->size, kinds[type].buffer_usage);
        storage->writable = sim_is_writable(type);
        image.imageView = storage->view;
        buffer.buffer = storage->buffer;
    }
    if (type == SIM_SAMPLER || type == SIM_COMBINED_IMAGE_SAMPLER)
        image.sampler = create_sampler(run, &resource->sampler, run->job->compares[index]);
    if (type == SIM_STORAGE_TEXEL_BUFFER || type == SIM_UNIFORM_TEXEL_BUFFER) {
        VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = buffer.buffer,
                                       .format = formats[resource->format], .range = VK_WHOLE_SIZE};
        VULKAN_CREATE(run, BufferView, BUFFER_VIEW, &info, &texels);
    }

    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  NULL,
                                  set,
                                  resource->binding,
                                  resource->index,
                                  1,
                                  kinds[type].type,
                                  &image,
                                  &buffer,
                                  &texels};
    vkUpdateDescriptorSets(run->device->handle, 1, &write, 0, NULL);
}

static VkDescriptorSetLayout create_set_layout(const Run *run, uint32_t set)
{
    const Job *job = run->job;
    VkDescriptorSetLayoutBinding *bindings = sim_allocate(run->machine, job->binding_count, sizeof *bindings);
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    for (const CodegenBinding *binding = job->bindings; binding < job->bindings + job->binding_count; binding++)
        if (binding->set == set)
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                binding->binding, (VkDescriptorType)binding->type, binding->count, VK_SHADER_STAGE_ALL, NULL};

    VkDescriptorSetLayout layout;
    VULKAN_CREATE(run, DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, &info, &layout);
    return layout;
}

static void allocate_sets(const Run *run, const VkDescriptorSetLayout *layouts, VkDescriptorSet *sets)
{
    VkDescriptorPoolSize sizes[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        sizes[i] = (VkDescriptorPoolSize){kinds[i].type, (uint32_t)run->job->run.resource_count + 1};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = SET_COUNT,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorSetCount = SET_COUNT,
                                        .pSetLayouts = layouts};
    VULKAN_CREATE(run, DescriptorPool, DESCRIPTOR_POOL, &pool, &info.descriptorPool);
    VULKAN_CHECK(run->machine, vkAllocateDescriptorSets, run->device->handle, &info, sets);
}

VkPipelineLayout vulkan_bind(Run *run)
{
    const SimJob *job = &run->job->run;
    VkDescriptorSetLayout set_layouts[SET_COUNT];
    VkDescriptorSet sets[SET_COUNT];
    for (uint32_t set = 0; set < SET_COUNT; set++)
        set_layouts[set] = create_set_layout(run, set);
    allocate_sets(run, set_layouts, sets);
    for (size_t i = 0; i < job->resource_count; i++) {
        if (job->resources[i].set >= SET_COUNT)
            sim_fail(run->machine, "set %u is out of range", job->resources[i].set);
        write_descriptor(run, sets[job->resources[i].set], i);
    }

    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, PUSH_SIZE};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, SET_COUNT, set_layouts, 1, &range};
    VkPipelineLayout layout;
    VULKAN_CREATE(run, PipelineLayout, PIPELINE_LAYOUT, &info, &layout);
    vkCmdBindDescriptorSets(run->device->commands,
                            job->draw ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0,
                            SET_COUNT, sets, 0, NULL);

    uint8_t push[PUSH_SIZE] = {0};
    if (job->push_size > sizeof push)
        sim_fail(run->machine, "the job has more than %d bytes of push constants", PUSH_SIZE);
    if (job->push_size > 0)
        memcpy(push, job->push, job->push_size);
    vkCmdPushConstants(run->device->commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof push, push);
    return layout;
}
