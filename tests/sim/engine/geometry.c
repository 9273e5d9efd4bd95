/*
 * A group takes primitives, across instances, until it or its vertices are full. Its lane n is vertex n, primitive n,
 * both or neither. A vertex that the group already has is not shaded again.
 */
#include "tests/sim/engine/geometry.h"

#include "tests/sim/engine/ring.h"

enum { MAX_GROUP_LANES = 256, MAX_POSITIONS = 4, MESSAGE_ALLOCATE = 9, NULL_PRIMITIVE_BIT = 31 };

/* Where the hardware puts a wave's inputs. */
enum { SGPR_GROUP_INFO = 2, SGPR_WAVE_INFO = 3, SGPR_SCRATCH_OFFSET = 5, SGPR_RING_OFFSET = 5, SGPR_USER_DATA = 8 };
enum { VGPR_PRIMITIVE = 0, VGPR_VERTEX_ID = 5, VGPR_INSTANCE_ID = 8 };

typedef struct {
    uint32_t vertex, instance;
} VertexId;

typedef struct {
    unsigned positions;
    bool primitives;
    uint32_t stores_before_done; /* as a ticket */
} Exported;

struct Geometry {
    Port port;
    Crew *crew;
    const SimDraw *draw;

    unsigned corners, max_vertices, max_primitives; /* `corners` is vertices a primitive */
    unsigned position_count, parameter_count;
    size_t position_offsets[MAX_POSITIONS]; /* within a Vertex */
    bool wants_instance, allocates_itself;
    Ring ring; /* without memory if parameters are exported, or there are none */

    uint32_t next_index, next_instance, group_number;
    unsigned vertex_count, primitive_count;
    VertexId ids[MAX_GROUP_LANES];
    uint32_t connections[MAX_GROUP_LANES]; /* as a primitive export takes them */

    bool allocated;
    Exported exported[MAX_GROUP_LANES / 32];
    Vertex vertices[MAX_GROUP_LANES];
    Primitive primitives[MAX_GROUP_LANES];
};

/* The wave's lanes among the group's first `count`. */
static unsigned share_of(const Wave *wave, unsigned count)
{
    return (unsigned)confine((int64_t)count - wave->index * wave->size, 0, wave->size);
}

static void take_message(Port *port, Wave *wave, unsigned message)
{
    Geometry *geometry = (Geometry *)port;
    uint32_t request = wave->sgprs[OPERAND_M0], needed = geometry->vertex_count | geometry->primitive_count << 12;
    if (message != MESSAGE_ALLOCATE)
        sim_fail(wave->machine, "message %u is not modelled", message);
    if (geometry->allocates_itself)
        sim_fail(wave->machine, "VGT_SHADER_STAGES_EN says that no GS_ALLOC_REQ is sent");
    if (wave->index != 0 || geometry->allocated)
        sim_fail(wave->machine, "only wave 0 may send GS_ALLOC_REQ, and only once");
    if (request != needed)
        sim_fail(wave->machine, "M0 is 0x%x, but the group's primitives and vertices make 0x%x", request, needed);
    geometry->allocated = true;
}

static void copy_channels(const Wave *wave, const Instruction *instruction, unsigned lane, void *channels)
{
    for (unsigned i = 0; i < 4; i++)
        if (bit(instruction->dmask, i))
            memcpy((uint32_t *)channels + i, &sim_lanes(wave, &instruction->sources[i], 0)[lane], sizeof(uint32_t));
}

static void export_primitives(Geometry *geometry, Wave *wave, const Instruction *instruction)
{
    unsigned count = share_of(wave, geometry->primitive_count);
    if (instruction->dmask != 1 || !instruction->done || geometry->exported[wave->index].primitives)
        sim_fail(wave->machine, "a wave exports its primitives once, with one channel and done");
    if (sim_exec(wave) != low_bits(count))
        sim_fail(wave->machine, "EXEC is not the wave's %u primitives", count);

    geometry->exported[wave->index].primitives = true;
    for (unsigned lane = 0; lane < count; lane++)
        copy_channels(wave, instruction, lane, &geometry->connections[wave->index * wave->size + lane]);
}

static size_t position_offset(Geometry *geometry, Wave *wave, const Instruction *instruction)
{
    unsigned index = instruction->target - TARGET_POS0;
    if (index >= geometry->position_count)
        sim_fail(wave->machine, "SPI_SHADER_POS_FORMAT declares only %u positions", geometry->position_count);
    if (index != geometry->exported[wave->index].positions++)
        sim_fail(wave->machine, "positions must be exported once each, in order");
    if (instruction->done != (index + 1 == geometry->position_count))
        sim_fail(wave->machine, "the last position export must have done, and no other");
    if (instruction->done && geometry->parameter_count == 0 && wave->last_store > wave->waits.retired[COUNTER_VS])
        sim_fail(wave->machine, "without parameters, pixels may start before a store is waited for (vscnt)");
    if (instruction->done && wave->last_swizzled_store > wave->waits.retired[COUNTER_VS])
        sim_fail(wave->machine, "pixels may start before a store to the attribute ring is waited for (vscnt)");
    geometry->exported[wave->index].stores_before_done = wave->waits.issued[COUNTER_VS];
    return geometry->position_offsets[index];
}

static size_t parameter_offset(const Geometry *geometry, Wave *wave, const Instruction *instruction)
{
    unsigned index = instruction->target - TARGET_PARAM0;
    if (index >= geometry->parameter_count)
        sim_fail(wave->machine, "SPI_VS_OUT_CONFIG declares only %u parameters", geometry->parameter_count);
    if (instruction->done)
        sim_fail(wave->machine, "a parameter export cannot have done");
    return offsetof(Vertex, parameters) + index * sizeof geometry->vertices->parameters[0];
}

static void take_export(Port *port, Wave *wave, const Instruction *instruction)
{
    Geometry *geometry = (Geometry *)port;
    bool parameter = instruction->target >= TARGET_PARAM0;
    if (is_pixel_target(instruction->target) || instruction->compressed)
        sim_fail(wave->machine, "this is a pixel shader's export");
    if (sim_exec(wave) == 0)
        sim_fail(wave->machine, "an export with no lane in EXEC can hang the chip");
    if (wave->index == 0 && !geometry->allocated && !parameter)
        sim_fail(wave->machine, "exports before GS_ALLOC_REQ");
    if (instruction->target == TARGET_PRIM) {
        export_primitives(geometry, wave, instruction);
        return;
    }

    unsigned count = share_of(wave, geometry->vertex_count);
    if (sim_exec(wave) != low_bits(count))
        sim_fail(wave->machine, "EXEC is not the wave's %u vertices", count);
    size_t offset =
        (parameter ? parameter_offset(geometry, wave, instruction) : position_offset(geometry, wave, instruction));
    for (unsigned lane = 0; lane < count; lane++)
        copy_channels(wave, instruction, lane, (char *)&geometry->vertices[wave->index * wave->size + lane] + offset);
}

static void take_end(Port *port, Wave *wave)
{
    const Geometry *geometry = (Geometry *)port;
    const Exported *exported = &geometry->exported[wave->index];
    if (wave->index == 0 && !geometry->allocated)
        sim_fail(wave->machine, "wave 0 ends without GS_ALLOC_REQ");
    if (share_of(wave, geometry->primitive_count) > 0 && !exported->primitives)
        sim_fail(wave->machine, "the wave ends without exporting its primitives");
    if (share_of(wave, geometry->vertex_count) > 0 && exported->positions < geometry->position_count)
        sim_fail(wave->machine, "the wave ends without exporting pos%u", exported->positions);
    if (exported->positions > 0 && wave->last_swizzled_store > exported->stores_before_done)
        sim_fail(wave->machine, "the wave stored to the attribute ring after its last position export");
}

static void read_topology(Geometry *geometry, const Registers *registers)
{
    enum { POINT_LIST = 1, LINE_LIST = 2, TRIANGLE_LIST = 4 };
    uint32_t type = field(sim_get(registers, VGT_PRIMITIVE_TYPE), 5, 0);
    sim_expect(registers, VGT_PRIMITIVE_TYPE, type == POINT_LIST || type == LINE_LIST || type == TRIANGLE_LIST,
               "is not a list");
    geometry->corners = (unsigned)least(type, 3);
    sim_expect(registers, VGT_GS_OUT_PRIM_TYPE,
               field(sim_get(registers, VGT_GS_OUT_PRIM_TYPE), 5, 0) + 1 == geometry->corners,
               "is not the draw's topology");
}

static void read_group_size(Geometry *geometry, const Registers *registers)
{
    bool in_ge = sim_features(registers->machine)->sizes_groups_in_ge;
    Register name = in_ge ? GE_CNTL : VGT_GS_ONCHIP_CNTL;
    uint32_t sizes = sim_get(registers, name);
    geometry->max_vertices = in_ge ? field(sizes, 17, 9) : field(sizes, 10, 0);
    geometry->max_primitives = in_ge ? field(sizes, 8, 0) : field(sizes, 21, 11);
    sim_expect(registers, name,
               geometry->max_vertices >= 3 && geometry->max_vertices <= MAX_GROUP_LANES &&
                   geometry->max_primitives > 0 && geometry->max_primitives <= MAX_GROUP_LANES &&
                   (in_ge || field(sizes, 31, 22) == geometry->max_primitives),
               "is no possible size of a group");
    sim_expect(registers, GE_MAX_OUTPUT_PER_SUBGROUP,
               field(sim_get(registers, GE_MAX_OUTPUT_PER_SUBGROUP), 9, 0) >= geometry->max_vertices,
               "is less than a group's vertices");
    sim_expect(registers, GE_NGG_SUBGRP_CNTL, field(sim_get(registers, GE_NGG_SUBGRP_CNTL), 8, 0) == 1, "amplifies");
    sim_expect(registers, VGT_ESGS_RING_ITEMSIZE, sim_get(registers, VGT_ESGS_RING_ITEMSIZE) == 1,
               "scales the vertex numbers");
}

static void read_outputs(Geometry *geometry, const Registers *registers)
{
    static const size_t optional[] = {offsetof(Vertex, misc), offsetof(Vertex, distances),
                                      offsetof(Vertex, distances[4])};
    uint32_t control = sim_get(registers, PA_CL_VS_OUT_CNTL), config = sim_get(registers, SPI_VS_OUT_CONFIG);

    geometry->position_offsets[geometry->position_count++] = offsetof(Vertex, position);
    for (unsigned i = 0; i < COUNT_OF(optional); i++)
        if (bit(control, 21 + i))
            geometry->position_offsets[geometry->position_count++] = optional[i];
    geometry->parameter_count = bit(config, 7) ? 0 : field(config, 5, 1) + 1;

    uint32_t used = field(control, 7, 0) | field(control, 15, 8),
             exported = bit(control, 22) * 0xf | bit(control, 23) * 0xf0;
    sim_expect(registers, PA_CL_VS_OUT_CNTL, !(used & ~exported) && (bit(control, 21) || !field(control, 19, 16)),
               "uses a value whose export it does not enable");
    sim_expect(registers, PA_CL_VS_OUT_CNTL, bit(control, 24) || geometry->position_count == 1, "lacks the side bus");
    sim_expect(registers, PA_CL_VS_OUT_CNTL, !bit(control, 17) && !bit(control, 20),
               "uses a value that is not modelled");
    sim_expect(registers, SPI_SHADER_POS_FORMAT,
               sim_get(registers, SPI_SHADER_POS_FORMAT) == (0x4444 & low_bits(4 * geometry->position_count)),
               "is not the positions that PA_CL_VS_OUT_CNTL enables");
    sim_expect(registers, SPI_SHADER_IDX_FORMAT, sim_get(registers, SPI_SHADER_IDX_FORMAT) == 1, "is not one dword");
}

Geometry *sim_create_geometry(Gpu *gpu, const SimDraw *draw)
{
    enum { STAGE_BITS = 0x21821ff, PASSTHROUGH = 0x2002010, NO_MESSAGE = 1 << 26 };
    const Registers *registers = &gpu->registers;
    uint32_t stages = sim_get(registers, VGT_SHADER_STAGES_EN);
    sim_expect(registers, VGT_SHADER_STAGES_EN, (stages & STAGE_BITS) == PASSTHROUGH,
               "is not a vertex shader as NGG in passthrough mode");
    sim_expect(registers, VGT_SHADER_STAGES_EN, !(stages & NO_MESSAGE) || gpu->machine.chip->may_skip_allocation,
               "skips GS_ALLOC_REQ on a chip that needs it");

    Geometry *geometry = sim_allocate(&gpu->machine, 1, sizeof *geometry);
    geometry->port = (Port){take_export, take_message, take_end};
    geometry->draw = draw;
    geometry->wants_instance = field(sim_get(registers, SPI_SHADER_PGM_RSRC2_GS), 17, 16) == 3;
    geometry->allocates_itself = stages & NO_MESSAGE;
    read_topology(geometry, registers);
    read_group_size(geometry, registers);
    read_outputs(geometry, registers);
    if (sim_features(&gpu->machine)->has_attribute_ring && geometry->parameter_count > 0)
        geometry->ring = sim_map_ring(gpu, geometry->parameter_count);
    geometry->crew =
        sim_create_crew(gpu, STAGE_VERTEX, (unsigned)greatest(geometry->max_vertices, geometry->max_primitives),
                        (geometry->wants_instance ? VGPR_INSTANCE_ID : VGPR_VERTEX_ID) + 1);
    return geometry;
}

static unsigned vertex_number(Geometry *geometry, uint32_t index)
{
    const uint32_t *indices = geometry->draw->indices;
    VertexId id = {indices ? indices[index] : index, geometry->next_instance};
    for (unsigned i = 0; indices && i < geometry->vertex_count; i++)
        if (geometry->ids[i].vertex == id.vertex && geometry->ids[i].instance == id.instance)
            return i;
    geometry->ids[geometry->vertex_count] = id;
    return geometry->vertex_count++;
}

static void gather_group(Geometry *geometry)
{
    enum { EDGE_FLAG = 1 << 9 };
    const SimDraw *draw = geometry->draw;
    geometry->vertex_count = geometry->primitive_count = 0;

    while (draw->vertex_count >= geometry->corners && geometry->next_instance < draw->instance_count &&
           geometry->primitive_count < geometry->max_primitives &&
           geometry->vertex_count + geometry->corners <= geometry->max_vertices) {
        uint32_t connection = 0;
        for (unsigned i = 0; i < geometry->corners; i++)
            connection |= (vertex_number(geometry, geometry->next_index++) | EDGE_FLAG) << 10 * i;
        geometry->connections[geometry->primitive_count++] = connection;

        if (draw->vertex_count - geometry->next_index < geometry->corners) {
            geometry->next_index = 0;
            geometry->next_instance++;
        }
    }
}

/* The fields that serve other modes keep their junk, and so does EXEC. */
static void start_wave(Geometry *geometry, Wave *wave, unsigned wave_count)
{
    const Registers *registers = &geometry->crew->gpu->registers;
    unsigned vertices = share_of(wave, geometry->vertex_count), primitives = share_of(wave, geometry->primitive_count);
    uint32_t *sgprs = wave->sgprs;

    sim_start_wave(geometry->crew, wave, low_bits(vertices), SGPR_USER_DATA);
    wave->port = &geometry->port;
    sim_fill_junk(wave->machine, &sgprs[OPERAND_EXEC], wave->size / 8);
    for (unsigned i = 0; i < 2; i++)
        if (sim_has(registers, SPI_SHADER_USER_DATA_ADDR_LO_GS, i))
            sgprs[i] = sim_get_at(registers, SPI_SHADER_USER_DATA_ADDR_LO_GS, i);
    sgprs[SGPR_GROUP_INFO] =
        (sgprs[SGPR_GROUP_INFO] & 0xfff) | geometry->vertex_count << 12 | geometry->primitive_count << 22;
    sgprs[SGPR_WAVE_INFO] =
        (sgprs[SGPR_WAVE_INFO] & 0xff0000) | vertices | primitives << 8 | wave->index << 24 | wave_count << 28;
    if (geometry->crew->gets_scratch_offset)
        sgprs[SGPR_SCRATCH_OFFSET] = sim_scratch_offset(wave);
    if (geometry->ring.memory)
        sgprs[SGPR_RING_OFFSET] = (sgprs[SGPR_RING_OFFSET] & ~UINT32_C(0x7fff)) | geometry->ring.place;

    unsigned first = wave->index * wave->size;
    for (unsigned lane = 0; lane < primitives; lane++)
        wave->vgprs[VGPR_PRIMITIVE][lane] = geometry->connections[first + lane];
    for (unsigned lane = 0; lane < vertices; lane++) {
        wave->vgprs[VGPR_VERTEX_ID][lane] = geometry->ids[first + lane].vertex;
        if (geometry->wants_instance)
            wave->vgprs[VGPR_INSTANCE_ID][lane] = geometry->ids[first + lane].instance;
    }
}

static unsigned assemble(Geometry *geometry)
{
    unsigned count = 0;
    for (unsigned i = 0; i < geometry->primitive_count; i++) {
        if (bit(geometry->connections[i], NULL_PRIMITIVE_BIT))
            continue;
        Primitive *primitive = &geometry->primitives[count++];
        primitive->vertex_count = geometry->corners;
        for (unsigned corner = 0; corner < geometry->corners; corner++) {
            unsigned number = field(geometry->connections[i], 10 * corner + 8, 10 * corner);
            if (number >= geometry->vertex_count)
                sim_fail(&geometry->crew->gpu->machine, "exported primitive %u names vertex %u of a group of %u", i,
                         number, geometry->vertex_count);
            primitive->vertices[corner] = &geometry->vertices[number];
        }
    }
    return count;
}

bool sim_next_primitives(Geometry *geometry, const Primitive **primitives, unsigned *count)
{
    gather_group(geometry);
    if (geometry->primitive_count == 0)
        return false;

    Crew *crew = geometry->crew;
    unsigned wave_size = crew->program.wave_size;
    unsigned wave_count =
        (unsigned)(greatest(geometry->vertex_count, geometry->primitive_count) + wave_size - 1) / wave_size;
    geometry->allocated = geometry->allocates_itself;
    if (geometry->ring.memory)
        sim_open_ring(&crew->gpu->machine, &geometry->ring, geometry->vertex_count);
    memset(geometry->exported, 0, sizeof geometry->exported);
    sim_fill_junk(&crew->gpu->machine, geometry->vertices, geometry->vertex_count * sizeof(Vertex));
    for (unsigned i = 0; i < wave_count; i++)
        start_wave(geometry, &crew->waves[i], wave_count);

    snprintf(crew->gpu->group_name, sizeof crew->gpu->group_name, "vertex group %u", geometry->group_number);
    sim_run_crew(crew, wave_count, geometry->group_number++ % 2);
    if (geometry->ring.memory)
        sim_read_ring(&geometry->ring, geometry->vertices, geometry->vertex_count);
    *primitives = geometry->primitives;
    *count = assemble(geometry);
    return true;
}
