/*
 * Each code object has 4 GiB to itself, which also holds the tables that its stages find by a 32-bit address. Those
 * addresses have their top bit set, so that a wrong extension shows.
 */
#include "tests/sim/host/pipeline.h"

#include "tests/sim/host/bind.h"
#include "tests/sim/host/client.h"
#include "tests/sim/host/relocatable.h"
#include "tests/sim/host/stage.h"
#include "tests/sim/host/vertex_table.h"

#define FIRST_WINDOW UINT64_C(0x600000000000)
#define WINDOW_STRIDE (UINT64_C(1) << 36)
#define CODE_PLACE UINT32_C(0x80000100)
#define GLOBAL_TABLE_PLACE UINT32_C(0xe0000010)
#define SPILL_TABLE_PLACE UINT32_C(0xf0000004)

enum { GLOBAL_TABLE = 0x10000000, SPILL_TABLE = GLOBAL_TABLE + 2, BASE_VERTEX, BASE_INSTANCE, DRAW_INDEX };
enum { VIEW_INDEX = GLOBAL_TABLE + 11 };
enum { ENTRY_COUNT = sizeof(Arguments) / 4, NO_SPILL_TABLE = 0xffff, MAX_USER_SGPRS = 32, LDS_GRANULE = 512 };

static const struct {
    const char *key, *entry_point;
} hardware_stages[STAGE_COUNT] = {
    [STAGE_VERTEX] = {".gs", "_amdgpu_gs_main"},
    [STAGE_PIXEL] = {".ps", "_amdgpu_ps_main"},
};

typedef struct {
    Relocatable object;
    Packed note; /* the one item of amdpal.pipelines */
    uint64_t window;
    uint32_t entry_limit, spill_threshold;
} Pipeline;

static Pipeline load_pipeline(Gpu *gpu, const void *elf, size_t size, uint64_t window)
{
    Pipeline pipeline = {.object = sim_read_relocatable(&gpu->machine, elf, size), .window = window};
    Packed version = sim_key(pipeline.object.metadata, "amdpal.version");
    if (sim_number(sim_item(version, 0)) != 2)
        sim_fail(&gpu->machine, "the pipeline's metadata is not of version 2");

    pipeline.note = sim_item(sim_key(pipeline.object.metadata, "amdpal.pipelines"), 0);
    pipeline.entry_limit = sim_number(sim_key(pipeline.note, ".user_data_limit"));
    pipeline.spill_threshold = sim_number(sim_key(pipeline.note, ".spill_threshold"));
    if (pipeline.entry_limit > ENTRY_COUNT ||
        (pipeline.spill_threshold != NO_SPILL_TABLE && pipeline.spill_threshold >= pipeline.entry_limit))
        sim_fail(&gpu->machine, "the note's .user_data_limit or .spill_threshold is out of range");

    Packed values = sim_key(pipeline.note, ".registers");
    for (size_t i = 0; i < sim_pair_count(values); i++) {
        Packed key, value = sim_pair(values, i, &key);
        if (sim_has_offset(&gpu->registers, sim_number(key)))
            sim_fail(&gpu->machine, "register 0x%x is set twice", sim_number(key));
        sim_write_offset(&gpu->registers, sim_number(key), sim_number(value));
    }

    Bytes text = pipeline.object.text;
    void *code = memcpy(sim_allocate(&gpu->machine, text.size, 1), text.bytes, text.size);
    sim_map_at(&gpu->machine, window + CODE_PLACE, code, text.size, false, "the pipeline's text");
    return pipeline;
}

/* As in PAL's, the scratch descriptor has swizzling on, so the code must cut the address out. */
static void map_global_table(Machine *machine, const Pipeline *pipeline)
{
    enum { RING_DWORD = 44, RING_ELEMENTS = 1 << 16, RING_CONTROL = 07654 | 63 << 12 | 2 << 21 };
    const Features *features = sim_features(machine);
    size_t size = sizeof(uint32_t) * (features->has_attribute_ring ? RING_DWORD + 4 : 4);
    uint32_t *table = sim_allocate(machine, size, 1);
    sim_fill_junk(machine, table, size);

    if (!features->sets_up_scratch) {
        table[0] = (uint32_t)SCRATCH_BASE;
        table[1] = (uint32_t)(SCRATCH_BASE >> 32) | UINT32_C(1) << 31;
    }
    if (features->has_attribute_ring) {
        const uint32_t ring[] = {(uint32_t)RING_BASE, (uint32_t)(RING_BASE >> 32) | 16 << 16 | UINT32_C(3) << 30,
                                 RING_ELEMENTS, RING_CONTROL};
        memcpy(table + RING_DWORD, ring, sizeof ring);
    }
    sim_map_at(machine, pipeline->window + GLOBAL_TABLE_PLACE, table, size, false, "the global table");
}

static void map_tables(Machine *machine, const Pipeline *pipeline, Arguments *arguments)
{
    uint32_t first = pipeline->spill_threshold;
    map_global_table(machine, pipeline);
    if (first != NO_SPILL_TABLE)
        sim_map_at(machine, pipeline->window + SPILL_TABLE_PLACE + 4 * first, (char *)arguments + 4 * first,
                   4 * (pipeline->entry_limit - first), false, "the spilled user data");
}

static uint32_t user_value(const Pipeline *pipeline, Stage stage, uint32_t mapping, const Arguments *arguments,
                           const SimDraw *draw)
{
    if (mapping < pipeline->entry_limit)
        return load_word((const char *)arguments + 4 * mapping);
    if (mapping == GLOBAL_TABLE)
        return GLOBAL_TABLE_PLACE;
    if (mapping == SPILL_TABLE && pipeline->spill_threshold != NO_SPILL_TABLE)
        return SPILL_TABLE_PLACE;
    if (stage == STAGE_VERTEX && mapping == VIEW_INDEX && draw->view_mask)
        return __builtin_ctz(draw->view_mask);
    if (stage == STAGE_VERTEX && mapping >= BASE_VERTEX && mapping <= DRAW_INDEX)
        return mapping == BASE_VERTEX     ? (uint32_t)draw->base_vertex
               : mapping == BASE_INSTANCE ? draw->base_instance
                                          : draw->draw_index;
    sim_fail(pipeline->note.machine, "the %s stage cannot have the user-data mapping 0x%x", hardware_stages[stage].key,
             mapping);
}

static void set_user_data(Gpu *gpu, const Pipeline *pipeline, Stage stage, const Arguments *arguments,
                          const SimDraw *draw)
{
    Register first = sim_stages[stage].user_data;
    sim_expect(&gpu->registers, first, sim_get(&gpu->registers, first) == GLOBAL_TABLE, "is not the global table");
    for (unsigned i = 0; i < MAX_USER_SGPRS; i++)
        if (sim_has(&gpu->registers, first, i)) {
            uint32_t mapping = sim_get_at(&gpu->registers, first, i);
            sim_set_at(&gpu->registers, first, i, user_value(pipeline, stage, mapping, arguments, draw));
        }
}

static void load_stage(Gpu *gpu, const Pipeline *pipeline, Stage stage)
{
    enum { ORDERED_MEMORY_BIT = 25 };
    const Registers *registers = &gpu->registers;
    const StageRegisters *names = &sim_stages[stage];
    Packed note = sim_key(sim_key(pipeline->note, ".hardware_stages"), hardware_stages[stage].key);
    const char *entry_point = hardware_stages[stage].entry_point;

    sim_choice(sim_key(note, ".entry_point"), &entry_point, 1);
    uint64_t address = pipeline->window + CODE_PLACE;
    sim_place_code(gpu, stage, address, pipeline->object.text.size,
                   address + sim_find_entry(&pipeline->object, entry_point));

    unsigned wave_size = sim_wave_size(gpu, stage);
    sim_expect(registers, names->wave32, sim_number(sim_key(note, ".wavefront_size")) == wave_size,
               "is not the note's .wavefront_size");
    sim_expect(registers, names->rsrc1, bit(sim_get(registers, names->rsrc1), ORDERED_MEMORY_BIT),
               "does not ask for ordered memory returns");
    sim_read_counts(gpu, stage, note, "rsrc1");

    Limits *limits = &gpu->limits[stage];
    uint32_t rsrc2 = sim_get(registers, names->rsrc2);
    limits->lds_size = sim_number(sim_key(note, ".lds_size"));
    limits->scratch_size = sim_number(sim_key(note, ".scratch_memory_size"));
    limits->scratch_base = SCRATCH_BASE;
    sim_expect(registers, names->rsrc2,
               limits->lds_size <= LDS_GRANULE * (stage == STAGE_VERTEX ? field(rsrc2, 26, 19) : 0),
               "has less LDS than the note");
    sim_expect(registers, names->rsrc2, limits->scratch_size <= bit(rsrc2, 0) * MAX_WAVE_SCRATCH / wave_size,
               "cannot give the note's scratch");
}

void sim_run_pipeline(Gpu *gpu, const SimJob *job)
{
    const SimDraw *draw = job->draw;
    Pipeline vertex = load_pipeline(gpu, job->elf, job->elf_size, FIRST_WINDOW), pixel = vertex;
    if (draw->fragment_elf)
        pixel = load_pipeline(gpu, draw->fragment_elf, draw->fragment_elf_size, FIRST_WINDOW + WINDOW_STRIDE);
    load_stage(gpu, &vertex, STAGE_VERTEX);
    load_stage(gpu, &pixel, STAGE_PIXEL);
    sim_expect(&gpu->registers, SPI_PS_IN_CONTROL,
               field(sim_get(&gpu->registers, SPI_PS_IN_CONTROL), 5, 0) <=
                   sim_number(sim_key(pixel.note, ".num_interpolants")),
               "has more attributes than the note's .num_interpolants");

    Arguments *arguments = sim_bind((Packed[]){vertex.object.metadata, pixel.object.metadata}, 2, job);
    arguments->vertex_table = sim_build_vertex_table(sim_key(vertex.object.metadata, "shaderd.vertex_table"), draw);
    sim_set_client_state(&gpu->registers, draw, arguments->sample_locations);
    arguments->primitive_vertices = 3 - draw->topology;
    arguments->writes_viewport = bit(sim_get(&gpu->registers, PA_CL_VS_OUT_CNTL), 19);

    map_tables(&gpu->machine, &vertex, arguments);
    if (draw->fragment_elf)
        map_tables(&gpu->machine, &pixel, arguments);
    set_user_data(gpu, &pixel, STAGE_PIXEL, arguments, draw);

    SimDraw view = *draw;
    Registers mapped = gpu->registers;
    do {
        gpu->registers = mapped;
        set_user_data(gpu, &vertex, STAGE_VERTEX, arguments, &view);
        sim_draw(gpu, &view);
    } while (view.view_mask &= view.view_mask - 1);
}
