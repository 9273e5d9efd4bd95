/* Finds the layouts, attributes and targets of a module that has passed spirv-val. */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "tests/bench/radv/peer.h"

typedef enum { FLOAT, UNSIGNED, SIGNED } NumberKind;

static SpvOp opcode(const uint32_t *words)
{
    return words[0] & SpvOpCodeMask;
}

static void record_decoration(Id *id, const uint32_t *decoration)
{
    switch (decoration[0]) {
    case SpvDecorationDescriptorSet: id->set = decoration[1]; break;
    case SpvDecorationBinding:
        id->binding = decoration[1];
        id->has_binding = true;
        break;
    case SpvDecorationLocation:
        id->location = decoration[1];
        id->has_location = true;
        break;
    case SpvDecorationBufferBlock: id->buffer_block = true; break;
    }
}

Spirv reflect_load(const char *dir, const char *path)
{
    Spirv spirv = {0};
    spirv.words = peer_read_file(dir, path, &spirv.size);
    if (spirv.size < 20 || spirv.words[0] != SpvMagicNumber)
        peer_die("%s is not SPIR-V", path);
    spirv.bound = spirv.words[3];
    spirv.ids = peer_need(calloc(spirv.bound, sizeof *spirv.ids));

    const uint32_t *end = spirv.words + spirv.size / 4;
    for (const uint32_t *w = spirv.words + 5; w < end; w += w[0] >> 16, spirv.instructions++) {
        SpvOp op = opcode(w);
        if (w[0] >> 16 == 0 || w[0] >> 16 > end - w)
            peer_die("%s has a malformed instruction", path);
        if ((op >= SpvOpTypeVoid && op <= SpvOpTypePointer) || op == SpvOpTypeAccelerationStructureKHR)
            spirv.ids[w[1]].words = w;
        else if (op == SpvOpConstant || op == SpvOpSpecConstant || op == SpvOpVariable)
            spirv.ids[w[2]].words = w;
        else if (op == SpvOpDecorate)
            record_decoration(&spirv.ids[w[1]], w + 2);
        else if (op == SpvOpExecutionMode && w[2] == SpvExecutionModeDepthReplacing)
            spirv.writes_depth = true;
    }
    return spirv;
}

/* Returns the element type under any arrays and matrices, and how many elements there are. */
static const Id *element_type(const Spirv *spirv, uint32_t type, uint32_t *count)
{
    for (*count = 1;; type = spirv->ids[type].words[2]) {
        const uint32_t *w = spirv->ids[type].words;
        if (opcode(w) == SpvOpTypeMatrix)
            *count *= w[3];
        else if (opcode(w) == SpvOpTypeArray && spirv->ids[w[3]].words)
            *count *= spirv->ids[w[3]].words[3];
        else if (opcode(w) == SpvOpTypeArray || opcode(w) == SpvOpTypeRuntimeArray)
            *count *= UNSIZED_ARRAY_LENGTH;
        else
            return &spirv->ids[type];
    }
}

static VkDescriptorType descriptor_type(const Spirv *spirv, const Id *type, SpvStorageClass storage)
{
    const uint32_t *w = type->words;
    switch (opcode(w)) {
    case SpvOpTypeSampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case SpvOpTypeSampledImage:
        return spirv->ids[w[2]].words[3] == SpvDimBuffer ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                                                         : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case SpvOpTypeImage: {
        bool writable = w[7] == 2;
        if (w[3] == SpvDimSubpassData)
            return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
        if (w[3] == SpvDimBuffer)
            return writable ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
        return writable ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    }
    case SpvOpTypeAccelerationStructureKHR: return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    default:
        return storage == SpvStorageClassStorageBuffer || type->buffer_block ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                                             : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    }
}

static bool is_image_or_sampler(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
           type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static bool add_binding(Interface *io, const Id *variable, VkDescriptorType type, uint32_t count)
{
    uint32_t set = variable->set;
    if (set >= MAX_SETS || io->binding_count[set] == MAX_BINDINGS)
        return false;
    if (set >= io->set_count)
        io->set_count = set + 1;

    for (uint32_t i = 0; i < io->binding_count[set]; i++) {
        VkDescriptorSetLayoutBinding *alias = &io->bindings[set][i];
        if (alias->binding != variable->binding)
            continue;
        if (alias->descriptorCount < count)
            alias->descriptorCount = count;
        if (alias->descriptorType == type)
            return true;
        if (!is_image_or_sampler(alias->descriptorType) || !is_image_or_sampler(type))
            return false;
        alias->descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        return true;
    }
    io->bindings[set][io->binding_count[set]++] =
        (VkDescriptorSetLayoutBinding){variable->binding, type, count, VK_SHADER_STAGE_ALL, NULL};
    return true;
}

/* False unless the type is a scalar or vector of at most 32 bits a component. */
static bool number_shape(const Spirv *spirv, const Id *type, NumberKind *kind, uint32_t *components)
{
    const uint32_t *w = type->words;
    *components = 1;
    if (opcode(w) == SpvOpTypeVector) {
        *components = w[3];
        w = spirv->ids[w[2]].words;
    }
    if (opcode(w) != SpvOpTypeFloat && opcode(w) != SpvOpTypeInt)
        return false;
    *kind = opcode(w) == SpvOpTypeFloat ? FLOAT : w[3] ? SIGNED : UNSIGNED;
    return w[2] <= 32 && *components <= 4;
}

static const VkFormat formats_32[4][3] = {
    {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32_UINT, VK_FORMAT_R32_SINT},
    {VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32_SINT},
    {VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32_SINT},
    {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R32G32B32A32_SINT},
};

static bool add_attribute(Interface *io, uint32_t location, NumberKind kind, uint32_t components)
{
    uint32_t n = io->attribute_count;
    if (n == MAX_ATTRIBUTES || location >= MAX_ATTRIBUTES)
        return false;
    for (uint32_t i = 0; i < n; i++)
        if (io->attributes[i].location == location)
            return false;
    io->buffers[n] = (VkVertexInputBindingDescription){n, 4 * components, VK_VERTEX_INPUT_RATE_VERTEX};
    io->attributes[n] = (VkVertexInputAttributeDescription){location, n, formats_32[components - 1][kind], 0};
    io->attribute_count++;
    return true;
}

static bool add_target(Interface *io, uint32_t location, NumberKind kind, bool fp16)
{
    if (location >= MAX_TARGETS)
        return false;
    io->targets[location] = fp16 && kind == FLOAT ? VK_FORMAT_R16G16B16A16_SFLOAT : formats_32[3][kind];
    if (location >= io->target_count)
        io->target_count = location + 1;
    return true;
}

bool reflect_stage(Interface *io, const Spirv *spirv, VkShaderStageFlagBits stage, bool fp16)
{
    io->depth |= spirv->writes_depth;
    for (const Id *id = spirv->ids; id < spirv->ids + spirv->bound; id++) {
        if (!id->words || opcode(id->words) != SpvOpVariable)
            continue;
        SpvStorageClass storage = id->words[3];
        bool attribute = stage == VK_SHADER_STAGE_VERTEX_BIT && storage == SpvStorageClassInput;
        bool target = stage == VK_SHADER_STAGE_FRAGMENT_BIT && storage == SpvStorageClassOutput;
        if (!id->has_binding && !(id->has_location && (attribute || target)))
            continue;

        uint32_t count, components;
        NumberKind kind;
        const Id *type = element_type(spirv, spirv->ids[id->words[1]].words[3], &count);
        if (id->has_binding) {
            if (!add_binding(io, id, descriptor_type(spirv, type, storage), count))
                return false;
            continue;
        }
        if (!number_shape(spirv, type, &kind, &components))
            return false;
        for (uint32_t at = id->location; at < id->location + count; at++)
            if (!(attribute ? add_attribute(io, at, kind, components) : add_target(io, at, kind, fp16)))
                return false;
    }
    return true;
}
