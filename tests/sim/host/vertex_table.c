/* A vertex buffer is given no more alignment than the ABI promises. A slot without one is all ones. */
#include "tests/sim/host/vertex_table.h"

#include "tests/sim/bits.h"
#include "tests/sim/host/descriptors.h"

enum { MAX_SLOTS = 32, MAX_STRIDE = 0x3fff, TABLE_ALIGNMENT = 16, FORMAT_R32F = 22, SELECT_XYZW = 07654 };

/* `codes` are RDNA2's for unorm, snorm, uscaled, sscaled, uint, sint and float; 0 where it has none. */
typedef struct {
    const char *channels;
    uint32_t size, component_size, selects;
    uint8_t codes[7];
} VertexLayout;

#define RUN_OF_6(first) first, (first) + 1, (first) + 2, (first) + 3, (first) + 4, (first) + 5

static const VertexLayout layouts[] = {
    {"r8", 1, 1, 01004, {RUN_OF_6(1)}},
    {"r8g8", 2, 1, 01054, {RUN_OF_6(14)}},
    {"r8g8b8", 3, 1, 0, {0}},
    {"b8g8r8", 3, 1, 0, {0}},
    {"r8g8b8a8", 4, 1, 07654, {RUN_OF_6(56)}},
    {"b8g8r8a8", 4, 1, 07456, {RUN_OF_6(56)}},
    {"a8b8g8r8", 4, 4, 07654, {RUN_OF_6(56)}},
    {"a2b10g10r10", 4, 4, 07654, {RUN_OF_6(50)}},
    {"a2r10g10b10", 4, 4, 07456, {RUN_OF_6(50)}},
    {"b10g11r11", 4, 4, 01654, {[6] = 36}},
    {"r16", 2, 2, 01004, {RUN_OF_6(7), 13}},
    {"r16g16", 4, 2, 01054, {RUN_OF_6(23), 29}},
    {"r16g16b16", 6, 2, 0, {0}},
    {"r16g16b16a16", 8, 2, 07654, {RUN_OF_6(65), 71}},
    {"r32", 4, 4, 01004, {[4] = 20, 21, 22}},
    {"r32g32", 8, 4, 01054, {[4] = 62, 63, 64}},
    {"r32g32b32", 12, 4, 01654, {[4] = 72, 73, 74}},
    {"r32g32b32a32", 16, 4, 07654, {[4] = 75, 76, 77}},
};

typedef struct {
    const VertexLayout *layout;
    uint32_t code;
} VertexFormat;

static VertexFormat format_named(Machine *machine, const char *name)
{
    static const char *const numbers[] = {"unorm", "snorm", "uscaled", "sscaled", "uint", "sint", "sfloat", "ufloat"};
    char channels[16], number[16];
    if (name && sscanf(name, "%15[^_]_%15[^_]", channels, number) == 2)
        for (const VertexLayout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
            for (size_t i = 0; strcmp(layout->channels, channels) == 0 && i < COUNT_OF(numbers); i++)
                if (strcmp(numbers[i], number) == 0)
                    return (VertexFormat){layout, layout->codes[least(i, COUNT_OF(layout->codes) - 1)]};
    sim_fail(machine, "an attribute cannot have the format \"%s\"", name ? name : "");
}

/* How many elements have their first `reach` bytes within the buffer. */
static uint32_t whole_elements(const SimVertexBuffer *buffer, uint64_t reach)
{
    if (buffer->stride == 0)
        return UINT32_MAX;
    return reach > buffer->size ? 0 : (uint32_t)((buffer->size - reach) / buffer->stride + 1);
}

static uint64_t map_buffer(Machine *machine, const SimVertexBuffer *buffer, uint32_t alignment)
{
    char name[32];
    snprintf(name, sizeof name, "vertex binding %u", buffer->binding);
    if (buffer->binding >= MAX_SLOTS || buffer->stride > MAX_STRIDE || (!buffer->data && buffer->size > 0))
        sim_fail(machine, "%s is out of range, has too long a stride, or has a size but no data", name);
    return sim_map(machine, (void *)buffer->data, buffer->size, alignment, false, name)->address;
}

/* Each returns the dwords of the table up to the last that it wrote. */
static size_t describe_binding(Machine *machine, const SimDraw *draw, const SimVertexBuffer *buffer, uint32_t *table)
{
    int64_t reach = 1, alignment = 1;
    for (size_t i = 0; i < draw->attribute_count; i++) {
        const SimAttribute *attribute = &draw->attributes[i];
        if (attribute->binding != buffer->binding)
            continue;
        const VertexLayout *layout = format_named(machine, attribute->format).layout;
        reach = greatest(reach, (int64_t)attribute->offset + layout->size);
        alignment = greatest(alignment, layout->component_size);
    }
    uint64_t address = map_buffer(machine, buffer, (uint32_t)alignment);
    sim_describe_elements(machine, address, buffer->stride, whole_elements(buffer, reach), FORMAT_R32F, SELECT_XYZW,
                          table + 4 * buffer->binding);
    return 4 * (buffer->binding + 1);
}

static size_t describe_attributes(Machine *machine, const SimDraw *draw, const SimVertexBuffer *buffer, uint32_t *table)
{
    enum { WIDEST_ALIGNMENT = 8 };
    uint64_t address = map_buffer(machine, buffer, WIDEST_ALIGNMENT);
    int64_t end = 0;

    for (size_t i = 0; i < draw->attribute_count; i++) {
        const SimAttribute *attribute = &draw->attributes[i];
        if (attribute->binding != buffer->binding)
            continue;
        VertexFormat format = format_named(machine, attribute->format);
        if (attribute->location >= MAX_SLOTS || format.code == 0)
            sim_fail(machine, "no descriptor can give %s at location %u", attribute->format, attribute->location);

        uint32_t *slot = table + 8 * attribute->location;
        sim_describe_elements(machine, address + attribute->offset, buffer->stride,
                              whole_elements(buffer, (uint64_t)attribute->offset + format.layout->size), format.code,
                              format.layout->selects, slot);
        slot[4] = buffer->per_instance;
        slot[5] = !buffer->per_instance ? sim_junk(machine) : buffer->divisor ? UINT32_MAX / buffer->divisor : 0;
        end = greatest(end, 8 * (attribute->location + 1));
    }
    return (size_t)end;
}

uint64_t sim_build_vertex_table(Packed form, const SimDraw *draw)
{
    static const char *const forms[] = {"buffers", "attributes"};
    Machine *machine = form.machine;
    bool by_attribute = sim_choice(form, forms, COUNT_OF(forms));

    size_t capacity = sizeof(uint32_t) * 8 * MAX_SLOTS;
    uint32_t *table = memset(sim_allocate(machine, capacity, 1), 0xff, capacity);
    int64_t dwords = 0;
    for (size_t i = 0; i < draw->vertex_buffer_count; i++)
        dwords = greatest(dwords, (by_attribute ? describe_attributes
                                                : describe_binding)(machine, draw, &draw->vertex_buffers[i], table));
    return sim_map(machine, table, dwords * sizeof *table, TABLE_ALIGNMENT, false, "the vertex table")->address;
}
