/* Creates pipelines, with everything that is not compilation done beforehand. */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "tests/bench/radv/peer.h"

bool pipeline_prepare(Recipe *recipe, const Driver *driver, const Options *options, const Job *job)
{
    Interface *io = &recipe->io;
    bool expressible = true;

    recipe->stage_count = job->stage_count;
    for (uint32_t i = 0; i < job->stage_count; i++) {
        Spirv *spirv = &recipe->spirv[i];
        VkPipelineShaderStageCreateInfo *stage = &recipe->stages[i];
        *spirv = reflect_load(options->corpus, job->modules[i].path);
        stage->sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
        stage->pName = job->modules[i].entry;
        stage->stage = job->stage_count == 1 ? VK_SHADER_STAGE_COMPUTE_BIT
                       : i == 0              ? VK_SHADER_STAGE_VERTEX_BIT
                                             : VK_SHADER_STAGE_FRAGMENT_BIT;
        VkShaderModuleCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = spirv->size, .pCode = spirv->words};
        driver_check(vkCreateShaderModule(driver->device, &info, NULL, &stage->module), "vkCreateShaderModule");
        expressible &= reflect_stage(io, spirv, stage->stage, options->fp16);
    }
    if (job->stage_count == 1 && options->wave) {
        recipe->subgroup_size.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;
        recipe->subgroup_size.requiredSubgroupSize = options->wave;
        recipe->stages[0].pNext = &recipe->subgroup_size;
    }

    for (uint32_t set = 0; set < io->set_count; set++) {
        VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = io->binding_count[set],
                                                .pBindings = io->bindings[set]};
        driver_check(vkCreateDescriptorSetLayout(driver->device, &info, NULL, &recipe->sets[set]),
                     "vkCreateDescriptorSetLayout");
    }
    /* RADV finds the push constants in use by itself, so the widest range costs nothing. */
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = io->set_count,
        .pSetLayouts = recipe->sets,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, driver->push_constant_bytes},
    };
    driver_check(vkCreatePipelineLayout(driver->device, &info, NULL, &recipe->layout), "vkCreatePipelineLayout");
    return expressible;
}

void pipeline_release(Recipe *recipe, VkDevice device)
{
    vkDestroyPipelineLayout(device, recipe->layout, NULL);
    for (uint32_t set = 0; set < recipe->io.set_count; set++)
        vkDestroyDescriptorSetLayout(device, recipe->sets[set], NULL);
    for (uint32_t i = 0; i < recipe->stage_count; i++) {
        vkDestroyShaderModule(device, recipe->stages[i].module, NULL);
        free(recipe->spirv[i].words);
        free(recipe->spirv[i].ids);
    }
}

static VkResult create_graphics(VkDevice device, const Recipe *recipe, VkPipelineCreateFlags flags,
                                VkPipeline *pipeline)
{
    static const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const Interface *io = &recipe->io;
    bool depth = io->depth || !io->target_count;
    VkPipelineColorBlendAttachmentState blend[MAX_TARGETS] = {0};
    for (uint32_t i = 0; i < io->target_count; i++)
        blend[i].colorWriteMask = io->targets[i] ? 0xf : 0;

    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &(VkPipelineRenderingCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                  .colorAttachmentCount = io->target_count,
                                                  .pColorAttachmentFormats = io->targets,
                                                  .depthAttachmentFormat =
                                                      depth ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_UNDEFINED},
        .flags = flags,
        .stageCount = recipe->stage_count,
        .pStages = recipe->stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                    .vertexBindingDescriptionCount = io->attribute_count,
                                                    .pVertexBindingDescriptions = io->buffers,
                                                    .vertexAttributeDescriptionCount = io->attribute_count,
                                                    .pVertexAttributeDescriptions = io->attributes},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){.sType =
                                                          VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pDepthStencilState = &(
            VkPipelineDepthStencilStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                   .depthTestEnable = depth,
                                                   .depthWriteEnable = depth,
                                                   .depthCompareOp = VK_COMPARE_OP_LESS},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                   .attachmentCount = io->target_count,
                                                   .pAttachments = blend},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                .dynamicStateCount = COUNT(dynamic),
                                                .pDynamicStates = dynamic},
        .layout = recipe->layout,
    };
    return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

bool pipeline_create(VkDevice device, const Recipe *recipe, VkPipelineCreateFlags flags, VkPipeline *pipeline)
{
    if (recipe->stage_count == 2)
        return create_graphics(device, recipe, flags, pipeline) == VK_SUCCESS;
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .flags = flags,
                                        .stage = recipe->stages[0],
                                        .layout = recipe->layout};
    return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, pipeline) == VK_SUCCESS;
}

void pipeline_hold_code_arena(VkDevice device)
{
#define OP(words, op) ((words) << SpvWordCountShift | (op))
    enum { MAIN = 1, VOID, SIGNATURE, BLOCK, BOUND };
    static const uint32_t code[] = {
        SpvMagicNumber,
        0x10000,
        0,
        BOUND,
        0,
        OP(2, SpvOpCapability),
        SpvCapabilityShader,
        OP(3, SpvOpMemoryModel),
        SpvAddressingModelLogical,
        SpvMemoryModelGLSL450,
        OP(4, SpvOpEntryPoint),
        SpvExecutionModelGLCompute,
        MAIN,
        'm',
        OP(6, SpvOpExecutionMode),
        MAIN,
        SpvExecutionModeLocalSize,
        1,
        1,
        1,
        OP(2, SpvOpTypeVoid),
        VOID,
        OP(3, SpvOpTypeFunction),
        SIGNATURE,
        VOID,
        OP(5, SpvOpFunction),
        VOID,
        MAIN,
        SpvFunctionControlMaskNone,
        SIGNATURE,
        OP(2, SpvOpLabel),
        BLOCK,
        OP(1, SpvOpReturn),
        OP(1, SpvOpFunctionEnd),
    };
#undef OP
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = sizeof code, .pCode = code};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "m"},
    };
    VkPipeline pipeline;
    driver_check(vkCreateShaderModule(device, &module, NULL, &info.stage.module), "vkCreateShaderModule");
    driver_check(vkCreatePipelineLayout(device, &layout, NULL, &info.layout), "vkCreatePipelineLayout");
    driver_check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline), "the empty pipeline");
}
