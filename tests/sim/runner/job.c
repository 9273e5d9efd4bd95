/* Job and result files, each one MessagePack map. */
#include "tests/sim/runner/job.h"

#include "tests/sim/bits.h"
#include "tests/sim/host/bind.h"
#include "tests/sim/host/descriptors.h"

#include <errno.h>
#include <sys/stat.h>

static void close_file(void *file)
{
    fclose(file);
}

static FILE *open_file(Machine *machine, const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        sim_fail(machine, "cannot open %s: %s", path, strerror(errno));
    return sim_adopt(machine, file, close_file);
}

static Packed read_file(Machine *machine, const char *path)
{
    FILE *file = open_file(machine, path, "rb");
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        sim_fail(machine, "%s is not a regular file", path);

    size_t size = (size_t)status.st_size;
    void *bytes = sim_allocate(machine, size, 1);
    if (fread(bytes, 1, size, file) != size)
        sim_fail(machine, "cannot read %s", path);
    return sim_unpack(machine, bytes, size, "the job");
}

static CodegenStage read_stage(Packed packed)
{
    Packed list = sim_key(packed, "spec");
    CodegenStage stage = {.entry = sim_string(sim_key(packed, "entry")), .spec_count = sim_length(list)};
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

static SimSampler read_sampler(Packed packed)
{
    static const char *const filters[] = {"nearest", "linear"}, *const modes[] = {"clamp", "repeat"};
    static const char *const comparisons[] = {"never",   "less",      "equal",         "less_equal",
                                              "greater", "not_equal", "greater_equal", "always"};
    Packed compare = sim_key(packed, "compare");
    return (SimSampler){
        .linear = sim_choice(sim_key(packed, "filter"), filters, COUNT_OF(filters)),
        .linear_mipmap = sim_choice(sim_key(packed, "mipmap"), filters, COUNT_OF(filters)),
        .repeat = sim_choice(sim_key(packed, "address"), modes, COUNT_OF(modes)),
        .compare = compare.object ? (SimCompare)sim_choice(compare, comparisons, COUNT_OF(comparisons)) : SIM_NEVER,
    };
}

static SimResource read_resource(Packed packed)
{
    static const char *const formats[SIM_FORMAT_COUNT] = {"r32f",     "r32ui",   "r32i",  "rgba32f",
                                                          "rgba32ui", "rgba32i", "rgba8", "d32f"};
    SimResource resource = {
        .set = sim_number(sim_key(packed, "set")),
        .binding = sim_number(sim_key(packed, "binding")),
        .index = sim_number(sim_key(packed, "index")),
        .type = (SimResourceType)sim_choice(sim_key(packed, "type"), sim_type_names, SIM_RESOURCE_TYPE_COUNT),
    };
    SimResourceType type = resource.type;

    if (type != SIM_SAMPLER)
        resource.data = sim_binary(sim_key(packed, "data"), &resource.size);
    if (type != SIM_SAMPLER && type != SIM_STORAGE_BUFFER && type != SIM_UNIFORM_BUFFER)
        resource.format = (SimFormat)sim_choice(sim_key(packed, "format"), formats, COUNT_OF(formats));
    if (type == SIM_STORAGE_IMAGE || type == SIM_SAMPLED_IMAGE || type == SIM_COMBINED_IMAGE_SAMPLER)
        resource.image = read_image(sim_key(packed, "image"));
    if (type == SIM_SAMPLER || type == SIM_COMBINED_IMAGE_SAMPLER)
        resource.sampler = read_sampler(sim_key(packed, "sampler"));
    return resource;
}

Job sim_read_job(Machine *machine, const char *path)
{
    Packed root = read_file(machine, path);
    if (sim_key(root, "draw").object)
        sim_fail(machine, "the job is a draw, and the simulator runs only compute");

    Job job = {.stage = read_stage(sim_key(root, "compute"))};
    Packed push = sim_key(root, "push"), subgroup_size = sim_key(root, "subgroup_size");
    if (push.object)
        job.dispatch.push = sim_binary(push, &job.dispatch.push_size);
    if (subgroup_size.object)
        job.stage.wave = sim_number(subgroup_size);
    for (unsigned axis = 0; axis < 3; axis++)
        job.dispatch.groups[axis] = sim_number(sim_item(sim_key(root, "dispatch"), axis));

    Packed list = sim_key(root, "resources");
    job.dispatch.resource_count = sim_length(list);
    SimResource *resources = sim_allocate(machine, job.dispatch.resource_count, sizeof *resources);
    for (size_t i = 0; i < job.dispatch.resource_count; i++)
        resources[i] = read_resource(sim_item(list, i));
    job.dispatch.resources = resources;
    return job;
}

/* An error stays on the stream, which is checked once at the end. */
static int append(void *file, const char *bytes, size_t size)
{
    fwrite(bytes, 1, size, file);
    return 0;
}

static void pack_key(msgpack_packer *packer, const char *key)
{
    msgpack_pack_str_with_body(packer, key, strlen(key));
}

void sim_write_result(Machine *machine, const char *path, const SimJob *dispatch, uint64_t executed)
{
    FILE *file = open_file(machine, path, "wb");
    msgpack_packer packer;
    msgpack_packer_init(&packer, file, append);

    msgpack_pack_map(&packer, 3);
    pack_key(&packer, "resources");
    msgpack_pack_array(&packer, dispatch->resource_count);
    for (size_t i = 0; i < dispatch->resource_count; i++) {
        const SimResource *resource = &dispatch->resources[i];
        if (sim_is_writable(resource->type))
            msgpack_pack_bin_with_body(&packer, resource->data, resource->size);
        else
            msgpack_pack_nil(&packer);
    }
    pack_key(&packer, "targets");
    msgpack_pack_array(&packer, 0);
    pack_key(&packer, "executed");
    msgpack_pack_uint64(&packer, executed);

    if (fflush(file) != 0 || ferror(file))
        sim_fail(machine, "cannot write %s: %s", path, strerror(errno));
}
