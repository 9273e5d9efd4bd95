/* Set tables and dynamic offsets. A slot that the job does not fill is all ones, which is no descriptor. */
#include "tests/sim/host/bind.h"

#include "tests/sim/bits.h"
#include "tests/sim/host/descriptors.h"

enum { ABI_VERSION = 1, TABLE_ALIGNMENT = 16, IMAGE_DWORDS = 8, MAX_TABLE_SIZE = 1 << 26, MAX_DYNAMIC = 32 };

_Static_assert(offsetof(Arguments, push) == 80 && offsetof(Arguments, dynamic_offsets) == 336, "as docs/abi.md has it");

typedef struct {
    uint32_t binding, count, offset, first_dynamic;
    SimResourceType type;
    uint32_t immutable;
} Binding;

typedef struct {
    Binding *bindings;
    uint32_t count, table_size, dynamic_count;
} Layout;

typedef struct {
    Machine *machine;
    const SimJob *job;
    bool pointers;
    uint64_t *addresses; /* by resource; 0 until it is mapped */
} Binder;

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
    bool image = type == SIM_STORAGE_IMAGE || type == SIM_SAMPLED_IMAGE || type == SIM_INPUT_ATTACHMENT;
    return type == SIM_COMBINED_IMAGE_SAMPLER ? 48 : image ? 32 : 16;
}

/* Checks that the binding follows those of the layout as the ABI says. */
static void add_binding(Packed entry, uint32_t set, Layout *layout)
{
    Binding binding = {.first_dynamic = layout->dynamic_count};
    binding.binding = sim_number(sim_key(entry, ".binding"));
    binding.count = sim_number(sim_key(entry, ".count"));
    binding.offset = sim_number(sim_key(entry, ".offset"));
    binding.type = (SimResourceType)sim_choice(sim_key(entry, ".type"), sim_type_names, SIM_RESOURCE_TYPE_COUNT);
    binding.immutable = sim_flag(sim_key(entry, ".immutable_samplers"));

    uint64_t end = binding.offset + (uint64_t)binding.count * stride_of(binding.type);
    bool sorted = layout->count == 0 || layout->bindings[layout->count - 1].binding < binding.binding;
    if (!sorted || binding.offset != layout->table_size || end > MAX_TABLE_SIZE ||
        sim_number(sim_key(entry, ".stride")) != stride_of(binding.type))
        sim_fail(entry.machine, "the note's set %u binding %u is out of order, or has the wrong offset or stride", set,
                 binding.binding);

    if (sim_is_dynamic(binding.type)) {
        layout->dynamic_count += binding.count;
        if (layout->dynamic_count > MAX_DYNAMIC ||
            sim_number(sim_key(entry, ".dynamic_offset")) != 4 * (set * MAX_DYNAMIC + binding.first_dynamic))
            sim_fail(entry.machine, "the note's set %u binding %u has the wrong dynamic offset", set, binding.binding);
    }
    layout->table_size = (uint32_t)end;
    layout->bindings[layout->count++] = binding;
}

/* A set that an earlier code object has must be the same in this one. */
static void add_layouts(Packed metadata, Layout layouts[SET_COUNT])
{
    Machine *machine = metadata.machine;
    if (sim_number(sim_key(metadata, "shaderd.abi")) != ABI_VERSION)
        sim_fail(machine, "the code object is not of ABI version %d", ABI_VERSION);

    Packed entries = sim_key(metadata, "shaderd.bindings");
    size_t count = sim_length(entries), next = 0;
    Binding *bindings = sim_allocate(machine, count, sizeof *bindings);
    for (uint32_t set = 0; set < SET_COUNT; set++) {
        Layout layout = {.bindings = bindings + next}, *earlier = &layouts[set];
        for (; next < count && sim_number(sim_key(sim_item(entries, next), ".set")) == set; next++)
            add_binding(sim_item(entries, next), set, &layout);

        if (earlier->count == 0)
            *earlier = layout;
        if (layout.count > 0 && (layout.count != earlier->count ||
                                 memcmp(layout.bindings, earlier->bindings, layout.count * sizeof(Binding)) != 0))
            sim_fail(machine, "the two stages have different layouts for set %u", set);
    }
    if (next < count)
        sim_fail(machine, "the note's sets are out of order, or out of range");
}

static uint64_t address_of(const Binder *binder, const SimResource *resource)
{
    uint64_t *address = &binder->addresses[resource - binder->job->resources];
    if (*address == 0)
        *address = sim_map_resource(binder->machine, resource);
    return *address;
}

static void describe(const Binder *binder, const Binding *binding, const SimResource *resource, uint32_t *slot)
{
    Machine *machine = binder->machine;

    /* As in Vulkan, a shader may use either half of a combined image and sampler. */
    bool half = binding->type == SIM_SAMPLED_IMAGE || binding->type == SIM_SAMPLER;
    if (resource->type != binding->type && !(half && resource->type == SIM_COMBINED_IMAGE_SAMPLER))
        sim_fail(machine, "set %u binding %u is a %s in the kernel, but not in the job", resource->set,
                 binding->binding, sim_type_names[binding->type]);

    bool combined = binding->type == SIM_COMBINED_IMAGE_SAMPLER, image = stride_of(binding->type) >= 4 * IMAGE_DWORDS;
    if ((combined || binding->type == SIM_SAMPLER) && !binding->immutable)
        sim_describe_sampler(&resource->sampler, slot + (combined ? IMAGE_DWORDS : 0));
    if (binding->type == SIM_SAMPLER)
        return;

    if (resource->null)
        memset(slot, 0, (image ? IMAGE_DWORDS : 4) * sizeof *slot);
    else if (image)
        sim_describe_image(machine, resource, address_of(binder, resource), slot);
    else
        sim_describe_buffer(machine, resource, address_of(binder, resource), binder->pointers, slot);
}

static uint64_t build_table(const Binder *binder, uint32_t set, const Layout *layout, uint32_t *dynamic_offsets)
{
    Machine *machine = binder->machine;
    const SimJob *job = binder->job;
    uint32_t *table = memset(sim_allocate(machine, layout->table_size, 1), 0xff, layout->table_size);
    for (const Binding *binding = layout->bindings; binding < layout->bindings + layout->count; binding++)
        for (size_t i = 0; i < job->resource_count; i++) {
            const SimResource *resource = &job->resources[i];
            if (resource->set != set || resource->binding != binding->binding || resource->index >= binding->count)
                continue;
            describe(binder, binding, resource,
                     table + (binding->offset + resource->index * stride_of(binding->type)) / 4);
            if (sim_is_dynamic(binding->type))
                dynamic_offsets[binding->first_dynamic + resource->index] = resource->dynamic_offset;
        }

    char name[32];
    snprintf(name, sizeof name, "the table of set %u", set);
    return sim_map(machine, table, layout->table_size, TABLE_ALIGNMENT, false, name)->address;
}

static void write_address(const Binder *binder, const SimAddress *wanted, Arguments *arguments)
{
    const SimJob *job = binder->job;
    bool pushed = wanted->holder == SIM_PUSH_CONSTANTS;
    if (wanted->target >= job->resource_count || (!pushed && wanted->holder >= job->resource_count))
        sim_fail(binder->machine, "a device address names a resource that the job lacks");

    uint8_t *bytes = pushed ? arguments->push : job->resources[wanted->holder].data;
    size_t size = pushed ? sizeof arguments->push : job->resources[wanted->holder].size;
    uint64_t address = address_of(binder, &job->resources[wanted->target]) + wanted->target_offset;
    if (!bytes || size < sizeof address || wanted->holder_offset > size - sizeof address)
        sim_fail(binder->machine, "a device address does not fit at byte %zu of its holder", wanted->holder_offset);
    memcpy(bytes + wanted->holder_offset, &address, sizeof address);
}

static bool takes_pointers(Packed metadata)
{
    static const char *const forms[] = {"descriptor", "pointer"};
    Packed form = sim_key(metadata, "shaderd.buffers");
    return form.object && sim_choice(form, forms, COUNT_OF(forms));
}

Arguments *sim_bind(const Packed *metadata, size_t count, const SimJob *job)
{
    Machine *machine = metadata->machine;
    Layout layouts[SET_COUNT] = {0};
    Binder binder = {machine, job, takes_pointers(*metadata),
                     sim_allocate(machine, job->resource_count, sizeof(uint64_t))};
    for (size_t i = 0; i < count; i++) {
        add_layouts(metadata[i], layouts);
        if (takes_pointers(metadata[i]) != binder.pointers)
            sim_fail(machine, "only one of the two stages takes its buffers as pointers");
    }

    Arguments *arguments = sim_allocate(machine, 1, sizeof *arguments);
    sim_fill_junk(machine, arguments, sizeof *arguments);
    if (job->push_size > sizeof arguments->push)
        sim_fail(machine, "the job has more than %zu bytes of push constants", sizeof arguments->push);
    memset(arguments->push, 0, sizeof arguments->push);
    if (job->push_size > 0)
        memcpy(arguments->push, job->push, job->push_size);
    for (size_t i = 0; i < job->address_count; i++)
        write_address(&binder, &job->addresses[i], arguments);

    uint32_t *offsets = sim_allocate(machine, SET_COUNT * MAX_DYNAMIC, sizeof *offsets), offset_count = 0;
    sim_fill_junk(machine, offsets, sizeof *offsets * SET_COUNT * MAX_DYNAMIC);
    for (uint32_t set = 0; set < SET_COUNT; set++) {
        if (layouts[set].table_size > 0)
            arguments->tables[set] = build_table(&binder, set, &layouts[set], offsets + set * MAX_DYNAMIC);
        if (layouts[set].dynamic_count > 0)
            offset_count = (set + 1) * MAX_DYNAMIC;
    }
    if (offset_count > 0)
        arguments->dynamic_offsets =
            sim_map(machine, offsets, offset_count * sizeof *offsets, 4, false, "the dynamic offsets")->address;
    return arguments;
}
