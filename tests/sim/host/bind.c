/* Set tables and the kernarg segment. A slot that the job does not fill is all ones, which is no descriptor. */
#include "tests/sim/host/bind.h"

#include "tests/sim/bits.h"
#include "tests/sim/host/descriptors.h"

enum { ABI_VERSION = 1, SET_COUNT = 8, TABLE_ALIGNMENT = 16, IMAGE_DWORDS = 8, MAX_TABLE_SIZE = 1 << 26 };

typedef struct {
    uint64_t tables[SET_COUNT];
    uint32_t groups[3], padding;
    uint8_t push[256];
} Kernarg;

typedef struct {
    uint32_t set, binding, count, offset;
    SimResourceType type;
} Binding;

const char *const sim_type_names[SIM_RESOURCE_TYPE_COUNT] = {
    [SIM_STORAGE_BUFFER] = "storage_buffer",
    [SIM_UNIFORM_BUFFER] = "uniform_buffer",
    [SIM_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
    [SIM_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
    [SIM_STORAGE_IMAGE] = "storage_image",
    [SIM_SAMPLED_IMAGE] = "sampled_image",
    [SIM_SAMPLER] = "sampler",
    [SIM_COMBINED_IMAGE_SAMPLER] = "combined_image_sampler",
    [SIM_STORAGE_BUFFER_DYNAMIC] = "storage_buffer_dynamic",
    [SIM_UNIFORM_BUFFER_DYNAMIC] = "uniform_buffer_dynamic",
    [SIM_INPUT_ATTACHMENT] = "input_attachment",
};

static uint32_t stride_of(SimResourceType type)
{
    return type == SIM_COMBINED_IMAGE_SAMPLER ? 48 : type == SIM_STORAGE_IMAGE || type == SIM_SAMPLED_IMAGE ? 32 : 16;
}

/* Checks that the binding follows `previous`, if any, as the ABI says, and grows its table. */
static Binding read_binding(Packed entry, const Binding *previous, uint32_t table_sizes[SET_COUNT])
{
    Binding binding;
    binding.set = sim_number(sim_key(entry, ".set"));
    binding.binding = sim_number(sim_key(entry, ".binding"));
    binding.count = sim_number(sim_key(entry, ".count"));
    binding.offset = sim_number(sim_key(entry, ".offset"));
    binding.type = (SimResourceType)sim_choice(sim_key(entry, ".type"), sim_type_names, SIM_RESOURCE_TYPE_COUNT);

    uint64_t end = binding.offset + (uint64_t)binding.count * stride_of(binding.type);
    bool sorted = !previous || previous->set < binding.set ||
                  (previous->set == binding.set && previous->binding < binding.binding);
    if (!sorted || binding.set >= SET_COUNT || binding.offset != table_sizes[binding.set] || end > MAX_TABLE_SIZE ||
        sim_number(sim_key(entry, ".stride")) != stride_of(binding.type))
        sim_fail(entry.machine, "the note's set %u binding %u is out of order, or has the wrong offset or stride",
                 binding.set, binding.binding);
    table_sizes[binding.set] = (uint32_t)end;
    return binding;
}

static void describe(Machine *machine, const Binding *binding, const SimResource *resource, uint32_t *slot)
{
    /* As in Vulkan, a shader may use either half of a combined image and sampler. */
    bool half = binding->type == SIM_SAMPLED_IMAGE || binding->type == SIM_SAMPLER;
    if (resource->type != binding->type && !(half && resource->type == SIM_COMBINED_IMAGE_SAMPLER))
        sim_fail(machine, "set %u binding %u is a %s in the kernel, but not in the job", binding->set, binding->binding,
                 sim_type_names[binding->type]);

    switch (binding->type) {
    case SIM_COMBINED_IMAGE_SAMPLER:
        sim_describe_image(machine, resource, slot);
        sim_describe_sampler(&resource->sampler, slot + IMAGE_DWORDS);
        break;
    case SIM_STORAGE_IMAGE:
    case SIM_SAMPLED_IMAGE: sim_describe_image(machine, resource, slot); break;
    case SIM_SAMPLER: sim_describe_sampler(&resource->sampler, slot); break;
    default: sim_describe_buffer(machine, resource, slot); break;
    }
}

static uint64_t build_table(Machine *machine, uint32_t set, uint32_t size, const Binding *bindings, size_t count,
                            const SimJob *job)
{
    uint32_t *table = memset(sim_allocate(machine, size, 1), 0xff, size);
    for (const Binding *binding = bindings; binding < bindings + count; binding++)
        for (size_t i = 0; binding->set == set && i < job->resource_count; i++) {
            const SimResource *resource = &job->resources[i];
            if (resource->set == set && resource->binding == binding->binding && resource->index < binding->count)
                describe(machine, binding, resource,
                         table + (binding->offset + resource->index * stride_of(binding->type)) / 4);
        }

    char name[32];
    snprintf(name, sizeof name, "the table of set %u", set);
    return sim_map(machine, table, size, TABLE_ALIGNMENT, false, name)->address;
}

uint64_t sim_bind(Packed metadata, uint32_t kernarg_size, const SimJob *job)
{
    Machine *machine = metadata.machine;
    Kernarg *kernarg = sim_allocate(machine, 1, sizeof *kernarg);
    if (sim_number(sim_key(metadata, "shaderd.abi")) != ABI_VERSION)
        sim_fail(machine, "the code object is not of ABI version %d", ABI_VERSION);
    if (kernarg_size > sizeof *kernarg || job->push_size > sizeof kernarg->push)
        sim_fail(machine, "the kernel or the job has more than %zu bytes of push constants", sizeof kernarg->push);

    Packed entries = sim_key(metadata, "shaderd.bindings");
    size_t count = sim_length(entries);
    Binding *bindings = sim_allocate(machine, count, sizeof *bindings);
    uint32_t table_sizes[SET_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        bindings[i] = read_binding(sim_item(entries, i), i > 0 ? &bindings[i - 1] : NULL, table_sizes);

    sim_fill_junk(machine, kernarg, offsetof(Kernarg, push));
    for (uint32_t set = 0; set < SET_COUNT; set++)
        if (table_sizes[set] > 0)
            kernarg->tables[set] = build_table(machine, set, table_sizes[set], bindings, count, job);
    memcpy(kernarg->groups, job->groups, sizeof kernarg->groups);
    if (job->push_size > 0)
        memcpy(kernarg->push, job->push, job->push_size);
    return sim_map(machine, kernarg, kernarg_size, TABLE_ALIGNMENT, false, "the kernarg segment")->address;
}
