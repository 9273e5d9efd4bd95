/* A job's pipeline, and its dispatch or draw. */
#include "tests/sim/vulkan/objects.h"

static const VkSpecializationInfo *specialization_of(Machine *machine, const CodegenStage *stage)
{
    VkSpecializationMapEntry *entries = sim_allocate(machine, stage->spec_count, sizeof *entries);
    for (size_t i = 0; i < stage->spec_count; i++)
        entries[i] = (VkSpecializationMapEntry){
            stage->specs[i].id, i * sizeof(CodegenSpec) + offsetof(CodegenSpec, bits), stage->specs[i].size};

    VkSpecializationInfo *info = sim_allocate(machine, 1, sizeof *info);
    *info = (VkSpecializationInfo){stage->spec_count, entries, stage->spec_count * sizeof(CodegenSpec), stage->specs};
    return info;
}

/* Returns NULL if the stage has no wave size, or the device lets that stage ask for none. */
static const void *required_size(const Run *run, unsigned wave, VkShaderStageFlagBits kind)
{
    const VkPhysicalDeviceVulkan13Properties *limits = &run->device->limits;
    if (wave != 0 && (wave < limits->minSubgroupSize || wave > limits->maxSubgroupSize))
        sim_fail(run->machine, "the device has no subgroups of %u", wave);
    if (wave == 0 || !(limits->requiredSubgroupSizeStages & kind))
        return NULL;

    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *info = sim_allocate(run->machine, 1, sizeof *info);
    info->sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;
    info->requiredSubgroupSize = wave;
    return info;
}

static VkPipelineShaderStageCreateInfo create_stage(const Run *run, const CodegenStage *stage,
                                                    VkShaderStageFlagBits kind)
{
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = stage->spirv_size,
                                     .pCode = stage->spirv};
    VkShaderModule module;
    VULKAN_CREATE(run, ShaderModule, SHADER_MODULE, &info, &module);
    return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             required_size(run, stage->wave, kind),
                                             0,
                                             kind,
                                             module,
                                             stage->entry,
                                             specialization_of(run->machine, stage)};
}

void vulkan_dispatch(Run *run, VkPipelineLayout layout)
{
    const uint32_t *groups = run->job->run.groups;
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = create_stage(run, run->job->stages, VK_SHADER_STAGE_COMPUTE_BIT),
                                        .layout = layout};
    VkPipeline pipeline;
    VULKAN_CHECK(run->machine, vkCreateComputePipelines, run->device->handle, VK_NULL_HANDLE, 1, &info, NULL,
                 &pipeline);
    vulkan_own(run, VK_OBJECT_TYPE_PIPELINE, pipeline);

    vulkan_upload(run);
    vkCmdBindPipeline(run->device->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(run->device->commands, groups[0], groups[1], groups[2]);
}

/* A job has a buffer for each attribute. */
static VkPipelineVertexInputStateCreateInfo bind_attributes(Run *run)
{
    const SimDraw *draw = run->job->run.draw;
    uint32_t count = (uint32_t)draw->attribute_count;
    VkVertexInputBindingDescription *bindings = sim_allocate(run->machine, count, sizeof *bindings);
    VkVertexInputAttributeDescription *attributes = sim_allocate(run->machine, count, sizeof *attributes);

    for (uint32_t i = 0; i < count; i++) {
        const SimVertexBuffer *buffer = &draw->vertex_buffers[i];
        bindings[i] = (VkVertexInputBindingDescription){
            i, buffer->stride, buffer->per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX};
        attributes[i] = (VkVertexInputAttributeDescription){draw->attributes[i].location, i,
                                                            (VkFormat)run->job->attribute_formats[i], 0};
        Storage *storage = vulkan_buffer(run, buffer->data, buffer->size, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
        vkCmdBindVertexBuffers(run->device->commands, i, 1, &storage->buffer, &(VkDeviceSize){0});
    }
    return (VkPipelineVertexInputStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, NULL, 0, count, bindings, count, attributes};
}

static VkPipeline create_graphics_pipeline(Run *run, VkPipelineLayout layout, VkRect2D area)
{
    const Job *job = run->job;
    uint32_t target_count = (uint32_t)job->target_count;
    VkFormat formats[SIM_MAX_TARGETS];
    VkPipelineColorBlendAttachmentState writes[SIM_MAX_TARGETS];
    for (uint32_t i = 0; i < target_count; i++) {
        formats[i] = (VkFormat)job->target_formats[i];
        writes[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 15};
    }

    VkPipelineShaderStageCreateInfo stages[2];
    stages[0] = create_stage(run, &job->stages[0], VK_SHADER_STAGE_VERTEX_BIT);
    stages[1] = create_stage(run, &job->stages[1], VK_SHADER_STAGE_FRAGMENT_BIT);
    VkPipelineVertexInputStateCreateInfo input = bind_attributes(run);
    VkPipelineInputAssemblyStateCreateInfo assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                       .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkViewport viewport = {0, 0, (float)area.extent.width, (float)area.extent.height, 0, 1};
    VkPipelineViewportStateCreateInfo viewports = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1, &viewport, 1, &area};
    VkPipelineRasterizationStateCreateInfo raster = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                     .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = target_count, .pAttachments = writes};
    VkPipelineRenderingCreateInfo rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .colorAttachmentCount = target_count,
                                               .pColorAttachmentFormats = formats};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &rendering,
        .stageCount = COUNT_OF(stages),
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewports,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .layout = layout,
    };
    VkPipeline pipeline;
    VULKAN_CHECK(run->machine, vkCreateGraphicsPipelines, run->device->handle, VK_NULL_HANDLE, 1, &info, NULL,
                 &pipeline);
    vulkan_own(run, VK_OBJECT_TYPE_PIPELINE, pipeline);
    return pipeline;
}

static VkRenderingAttachmentInfo create_target(Run *run, size_t index)
{
    const SimDraw *draw = run->job->run.draw;
    SimResource texels = {.data = draw->targets[index],
                          .size = sizeof(SimColour) * draw->width * draw->height,
                          .format = SIM_RGBA32UI,
                          .image = {SIM_2D, draw->width, .height = draw->height}};
    Storage *storage =
        vulkan_image(run, &texels, (VkFormat)run->job->target_formats[index], VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    storage->writable = true;
    return (VkRenderingAttachmentInfo){VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = storage->view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                       .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
}

void vulkan_draw(Run *run, VkPipelineLayout layout)
{
    const SimDraw *draw = run->job->run.draw;
    VkCommandBuffer commands = run->device->commands;
    VkRenderingAttachmentInfo targets[SIM_MAX_TARGETS];
    VkRenderingInfo rendering = {VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea.extent = {draw->width, draw->height},
                                 .layerCount = 1, .colorAttachmentCount = (uint32_t)run->job->target_count,
                                 .pColorAttachments = targets};
    for (size_t i = 0; i < run->job->target_count; i++)
        targets[i] = create_target(run, i);
    VkPipeline pipeline = create_graphics_pipeline(run, layout, rendering.renderArea);

    vulkan_upload(run);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBeginRendering(commands, &rendering);
    vkCmdDraw(commands, draw->vertex_count, draw->instance_count, 0, 0);
    vkCmdEndRendering(commands);
}
