/* Job and result files, each one MessagePack map. */
#include "tests/sim/runner/job.h"

#include "tests/sim/bits.h"
#include "tests/sim/host/bind.h"
#include "tests/sim/host/descriptors.h"
#include "tests/sim/runner/descriptor_types.h"
#include "tests/sim/runner/files.h"

static CodegenStage read_stage(Packed packed, CodegenStageKind kind)
{
    Packed list = sim_key(packed, "spec");
    CodegenStage stage = {.entry = sim_string(sim_key(packed, "entry")), .spec_count = sim_length(list), .kind = kind};
    stage.spirv = sim_binary(sim_key(packed, "spirv"), &stage.spirv_size);

    CodegenSpec *specs = sim_allocate(packed.machine, stage.spec_count, sizeof *specs);
    for (size_t i = 0; i < stage.spec_count; i++) {
        size_t size;
        const void *data = sim_binary(sim_key(sim_item(list, i), "data"), &size);
        if (size > sizeof specs[i].bits)
            sim_fail(packed.machine, "a specialization constant has %zu bytes", size);
        specs[i] = (CodegenSpec){.id = sim_number(sim_key(sim_item(list, i), "id")), .size = (uint32_t)size};
        memcpy(&specs[i].bits, data, size);
    }
    stage.specs = specs;
    return stage;
}

static SimImage read_image(Packed packed)
{
    static const char *const dims[SIM_DIM_COUNT] = {"1d", "2d", "3d", "cube", "1d_array", "2d_array", "cube_array"};
    return (SimImage){
        .dim = (SimDim)sim_choice(sim_key(packed, "dim"), dims, COUNT_OF(dims)),
        .width = sim_number(sim_key(packed, "width")),
        .height = sim_number(sim_key(packed, "height")),
        .depth = sim_number(sim_key(packed, "depth")),
        .layers = sim_number(sim_key(packed, "layers")),
        .levels = sim_number(sim_key(packed, "levels")),
    };
}

static SimSampler read_sampler(Packed packed, bool *compares)
{
    static const char *const filters[] = {"nearest", "linear"}, *const modes[] = {"clamp", "repeat"};
    static const char *const comparisons[] = {"never",   "less",      "equal",         "less_equal",
                                              "greater", "not_equal", "greater_equal", "always"};
    Packed compare = sim_key(packed, "compare");
    *compares = compare.object != NULL;
    return (SimSampler){
        .linear = sim_choice(sim_key(packed, "filter"), filters, COUNT_OF(filters)),
        .linear_mipmap = sim_choice(sim_key(packed, "mipmap"), filters, COUNT_OF(filters)),
        .repeat = sim_choice(sim_key(packed, "address"), modes, COUNT_OF(modes)),
        .compare = compare.object ? (SimCompare)sim_choice(compare, comparisons, COUNT_OF(comparisons)) : SIM_NEVER,
    };
}

static SimFormat read_format(Packed packed)
{
    static const char *const formats[SIM_FORMAT_COUNT] = {"r32f",     "r32ui",   "r32i",  "rgba32f",
                                                          "rgba32ui", "rgba32i", "rgba8", "d32f"};
    return (SimFormat)sim_choice(sim_key(packed, "format"), formats, COUNT_OF(formats));
}

static SimResource read_resource(Packed packed, bool *compares)
{
    SimResource resource = {
        .set = sim_number(sim_key(packed, "set")),
        .binding = sim_number(sim_key(packed, "binding")),
        .index = sim_number(sim_key(packed, "index")),
        .type = (SimResourceType)sim_choice(sim_key(packed, "type"), sim_type_names, SIM_COMBINED_IMAGE_SAMPLER + 1),
    };
    SimResourceType type = resource.type;

    if (type != SIM_SAMPLER)
        resource.data = sim_binary(sim_key(packed, "data"), &resource.size);
    if (type != SIM_SAMPLER && type != SIM_STORAGE_BUFFER && type != SIM_UNIFORM_BUFFER)
        resource.format = read_format(packed);
    if (type == SIM_STORAGE_IMAGE || type == SIM_SAMPLED_IMAGE || type == SIM_COMBINED_IMAGE_SAMPLER)
        resource.image = read_image(sim_key(packed, "image"));
    if (type == SIM_SAMPLER || type == SIM_COMBINED_IMAGE_SAMPLER)
        resource.sampler = read_sampler(sim_key(packed, "sampler"), compares);
    return resource;
}

/* The VkFormat of 32-bit floats, unsigned integers or signed integers, by that order. */
static CodegenFormat format_of_dwords(size_t type, uint32_t components)
{
    static const CodegenFormat single[] = {100, 98, 99};
    return single[type] + 3 * (components - 1);
}

static void read_attributes(Packed list, Job *job, SimDraw *draw)
{
    static const char *const types[] = {"f32", "u32", "i32"};
    static const char *const formats[][4] = {
        {"r32_sfloat", "r32g32_sfloat", "r32g32b32_sfloat", "r32g32b32a32_sfloat"},
        {"r32_uint", "r32g32_uint", "r32g32b32_uint", "r32g32b32a32_uint"},
        {"r32_sint", "r32g32_sint", "r32g32b32_sint", "r32g32b32a32_sint"},
    };
    size_t count = sim_length(list);
    SimVertexBuffer *buffers = sim_allocate(list.machine, count, sizeof *buffers);
    SimAttribute *attributes = sim_allocate(list.machine, count, sizeof *attributes);
    job->attribute_formats = sim_allocate(list.machine, count, sizeof *job->attribute_formats);

    for (uint32_t i = 0; i < count; i++) {
        Packed item = sim_item(list, i);
        uint32_t components = sim_number(sim_key(item, "components"));
        if (components < 1 || components > 4)
            sim_fail(list.machine, "an attribute has %u components", components);
        buffers[i] = (SimVertexBuffer){.binding = i,
                                       .stride = 4 * components,
                                       .per_instance = sim_flag(sim_key(item, "per_instance")),
                                       .divisor = 1};
        buffers[i].data = sim_binary(sim_key(item, "data"), &buffers[i].size);
        attributes[i] = (SimAttribute){.location = sim_number(sim_key(item, "location")), .binding = i};
        size_t type = sim_choice(sim_key(item, "type"), types, COUNT_OF(types));
        attributes[i].format = formats[type][components - 1];
        job->attribute_formats[i] = format_of_dwords(type, components);
    }
    draw->vertex_buffers = buffers;
    draw->attributes = attributes;
    draw->vertex_buffer_count = draw->attribute_count = count;
}

static void read_targets(Packed list, Job *job, SimDraw *draw)
{
    size_t pixels = (size_t)draw->width * draw->height;
    job->target_count = sim_length(list);
    if (job->target_count > SIM_MAX_TARGETS)
        sim_fail(list.machine, "the draw has more than %d targets", SIM_MAX_TARGETS);

    for (size_t i = 0; i < job->target_count; i++) {
        size_t size;
        const void *clear = sim_binary(sim_key(sim_item(list, i), "clear"), &size);
        SimFormat format = read_format(sim_item(list, i));
        if (size != sizeof(SimColour) || format < SIM_RGBA32F || format > SIM_RGBA32I)
            sim_fail(list.machine, "target %zu or its clear value does not have four dwords", i);

        job->target_formats[i] = format_of_dwords(format - SIM_RGBA32F, 4);
        draw->targets[i] = sim_allocate(list.machine, pixels, sizeof(SimColour));
        for (size_t pixel = 0; pixel < pixels; pixel++)
            memcpy(&draw->targets[i][pixel], clear, size);
    }
}

static void read_draw(Packed packed, Job *job)
{
    SimDraw *draw = sim_allocate(packed.machine, 1, sizeof *draw);
    draw->width = sim_number(sim_key(packed, "width"));
    draw->height = sim_number(sim_key(packed, "height"));
    draw->vertex_count = sim_number(sim_key(packed, "vertex_count"));
    draw->instance_count = sim_number(sim_key(packed, "instance_count"));
    read_attributes(sim_key(packed, "attributes"), job, draw);
    read_targets(sim_key(packed, "targets"), job, draw);
    job->run.draw = draw;
}

static void derive_layout(Machine *machine, Job *job)
{
    const SimJob *run = &job->run;
    CodegenBinding *bindings = sim_allocate(machine, run->resource_count, sizeof *bindings), *end = bindings;
    for (size_t i = 0; i < run->resource_count; i++) {
        const SimResource *resource = &run->resources[i];
        CodegenBinding *binding = bindings;
        while (binding < end && (binding->set != resource->set || binding->binding != resource->binding))
            binding++;
        if (binding == end)
            *end++ =
                (CodegenBinding){resource->set, resource->binding, .type = codegen_descriptor_types[resource->type]};
        binding->count = (uint32_t)greatest(binding->count, (int64_t)resource->index + 1);
    }
    job->bindings = bindings;
    job->binding_count = (size_t)(end - bindings);
}

Job sim_read_job(Machine *machine, const char *path)
{
    Packed root = sim_read_packed(machine, path, "the job"), draw = sim_key(root, "draw");
    Job job = {0};
    if (draw.object) {
        job.stages[job.stage_count++] = read_stage(sim_key(root, "vertex"), CODEGEN_VERTEX);
        job.stages[job.stage_count++] = read_stage(sim_key(root, "fragment"), CODEGEN_FRAGMENT);
        read_draw(draw, &job);
    } else {
        job.stages[job.stage_count++] = read_stage(sim_key(root, "compute"), CODEGEN_COMPUTE);
        for (unsigned axis = 0; axis < 3; axis++)
            job.run.groups[axis] = sim_number(sim_item(sim_key(root, "dispatch"), axis));
    }

    Packed push = sim_key(root, "push"), subgroup_size = sim_key(root, "subgroup_size");
    if (push.object)
        job.run.push = sim_binary(push, &job.run.push_size);
    for (size_t i = 0; subgroup_size.object && i < job.stage_count; i++)
        job.stages[i].wave = sim_number(subgroup_size);

    Packed list = sim_key(root, "resources");
    job.run.resource_count = sim_length(list);
    SimResource *resources = sim_allocate(machine, job.run.resource_count, sizeof *resources);
    job.compares = sim_allocate(machine, job.run.resource_count, sizeof *job.compares);
    for (size_t i = 0; i < job.run.resource_count; i++)
        resources[i] = read_resource(sim_item(list, i), &job.compares[i]);
    job.run.resources = resources;
    derive_layout(machine, &job);
    return job;
}

void sim_write_result(Machine *machine, const char *path, const Job *job, const SimResult *counts)
{
    msgpack_packer *packer = sim_start_packing(machine, path);
    msgpack_pack_map(packer, counts ? 4 : 2);
    sim_pack_key(packer, "resources");
    msgpack_pack_array(packer, job->run.resource_count);
    for (size_t i = 0; i < job->run.resource_count; i++) {
        const SimResource *resource = &job->run.resources[i];
        if (sim_is_writable(resource->type))
            msgpack_pack_bin_with_body(packer, resource->data, resource->size);
        else
            msgpack_pack_nil(packer);
    }

    const SimDraw *draw = job->run.draw;
    sim_pack_key(packer, "targets");
    msgpack_pack_array(packer, job->target_count);
    for (size_t i = 0; i < job->target_count; i++)
        msgpack_pack_bin_with_body(packer, draw->targets[i], sizeof(SimColour) * draw->width * draw->height);

    if (counts) {
        sim_pack_key(packer, "executed");
        msgpack_pack_uint64(packer, counts->executed);
        sim_pack_key(packer, "cycles");
        msgpack_pack_uint64(packer, counts->cycles);
    }
    sim_finish_packing(machine, packer, path);
}
