#include "codegen/object/registers.h"

#include "codegen/machine/entry.h"

/* Dword offsets. A stage's RSRC2 follows its RSRC1, and its user data follows that. */
enum {
    SPI_SHADER_PGM_RSRC1_PS = 0x2C0A,
    SPI_SHADER_PGM_RSRC1_GS = 0x2C8A,
    CB_SHADER_MASK = 0xA08F,
    SPI_PS_INPUT_CNTL_0 = 0xA191,
    SPI_VS_OUT_CONFIG = 0xA1B1,
    SPI_PS_INPUT_ENA = 0xA1B3,
    SPI_PS_INPUT_ADDR = 0xA1B4,
    SPI_INTERP_CONTROL_0 = 0xA1B5,
    SPI_PS_IN_CONTROL = 0xA1B6,
    SPI_BARYC_CNTL = 0xA1B8,
    SPI_SHADER_IDX_FORMAT = 0xA1C2,
    SPI_SHADER_POS_FORMAT = 0xA1C3,
    SPI_SHADER_Z_FORMAT = 0xA1C4,
    SPI_SHADER_COL_FORMAT = 0xA1C5,
    GE_MAX_OUTPUT_PER_SUBGROUP = 0xA1FF,
    DB_SHADER_CONTROL = 0xA203,
    PA_CL_CLIP_CNTL = 0xA204,
    PA_CL_VTE_CNTL = 0xA206,
    PA_CL_VS_OUT_CNTL = 0xA207,
    VGT_GS_ONCHIP_CNTL = 0xA291,
    PA_SC_MODE_CNTL_1 = 0xA293,
    VGT_PRIMITIVEID_EN = 0xA2A1,
    VGT_ESGS_RING_ITEMSIZE = 0xA2AB,
    VGT_REUSE_OFF = 0xA2AD,
    VGT_GS_MAX_VERT_OUT = 0xA2CE,
    GE_NGG_SUBGRP_CNTL = 0xA2D3,
    VGT_SHADER_STAGES_EN = 0xA2D5,
    PA_SU_VTX_CNTL = 0xA2F9,
};

static void set(Registers *registers, uint32_t offset, uint32_t value)
{
    LIST_PUSH(registers->context, registers->list, (Register){offset, value});
}

static uint32_t when(bool holds, uint32_t bits)
{
    return holds ? bits : 0;
}

uint32_t registers_common_rsrc1(const Program *p)
{
    enum { TRUNCATE = 3 << 12, KEEP_DENORMALS = 3 << 16, OTHER_WIDTHS_SHIFT = 2, DX10_CLAMP = 1 << 21 };
    FloatMode mode = p->interface->float_mode;
    uint32_t floats =
        when(mode.truncates[FLOATS_32], TRUNCATE) | when(mode.keeps_32_bit_denormals, KEEP_DENORMALS) |
        (when(mode.truncates[FLOATS_16_AND_64], TRUNCATE) | when(!mode.flushes_other_denormals, KEEP_DENORMALS))
            << OTHER_WIDTHS_SHIFT;
    return (divide_up(object_vgpr_count(p), 8 / p->mask_size) - 1) | floats | DX10_CLAMP;
}

uint32_t registers_common_rsrc2(const Program *p)
{
    enum { USER_SGPRS_SHIFT = 1, USER_SGPRS_TOP_SHIFT = 27 };
    uint32_t count = entry_user_sgprs(p);
    return (p->interface->scratch_size != 0) | count % 32 << USER_SGPRS_SHIFT | count / 32 << USER_SGPRS_TOP_SHIFT;
}

static void set_program(const Program *p, Registers *registers, uint32_t rsrc1, uint32_t more_rsrc2)
{
    enum { ORDERED_MEMORY = 1 << 25, PROVOKING_VERTICES = 1 << 27 };
    set(registers, rsrc1,
        registers_common_rsrc1(p) | ORDERED_MEMORY | when(entry_has(p, INPUT_PROVOKING_VERTICES), PROVOKING_VERTICES));
    set(registers, rsrc1 + 1, registers_common_rsrc2(p) | more_rsrc2);
    for (uint32_t i = 0; i < p->entry.user_count; i++)
        if (p->entry.mappings[i] != MAPPING_NONE)
            set(registers, rsrc1 + 2 + i, p->entry.mappings[i]);
}

/* A distance that clips also culls. */
static uint32_t vertex_output_control(const VertexInterface *vertex)
{
    enum { CULL_SHIFT = 8, POINT_SIZE = 1 << 16 | 1 << 21, DISTANCE_EXPORTS_SHIFT = 22, SIDE_BUS = 1 << 24 };
    enum { LAYER = 1 << 18 | 1 << 21, VIEWPORT = 1 << 19 | 1 << 21 };
    uint32_t distances = vertex->clip_count + vertex->cull_count;
    return low_mask(vertex->clip_count) | low_mask(distances) << CULL_SHIFT | when(vertex->has_point_size, POINT_SIZE) |
           when(vertex->has_layer, LAYER) | when(vertex->has_viewport, VIEWPORT) |
           low_mask(divide_up(distances, CHANNELS)) << DISTANCE_EXPORTS_SHIFT |
           when(vertex->position_count > 1, SIDE_BUS);
}

static void set_vertex_stage(const Program *p, Registers *registers)
{
    enum { WANTS_INSTANCE_ID = 3 << 16, NO_PARAMETERS = 1 << 7, FOUR_CHANNELS_EACH = 0x4444, CLIP_SPACE = 0x43F };
    enum { PASSTHROUGH_NGG = 2 << 3 | 1 << 13 | 2 << 15 | 1 << 25, WAVE32 = 1 << 22, NO_REQUEST = 1 << 26 };
    enum { CLIPS_LINEAR_ATTRIBUTES = 1 << 24, VULKAN_PIXEL_GRID = 1 | 2 << 1 | 5 << 3 };
    const VertexInterface *vertex = &p->interface->vertex;
    CodegenTopology topology = p->interface->state->vertex.topology;

    set_program(p, registers, SPI_SHADER_PGM_RSRC1_GS, when(entry_has(p, INPUT_INSTANCE_ID), WANTS_INSTANCE_ID));
    set(registers, SPI_VS_OUT_CONFIG, vertex->parameter_count ? (vertex->parameter_count - 1U) << 1 : NO_PARAMETERS);
    set(registers, SPI_SHADER_IDX_FORMAT, 1);
    set(registers, SPI_SHADER_POS_FORMAT, FOUR_CHANNELS_EACH & low_mask(4 * vertex->position_count));
    set(registers, GE_MAX_OUTPUT_PER_SUBGROUP, NGG_GROUP_SIZE);
    set(registers, PA_CL_CLIP_CNTL, CLIPS_LINEAR_ATTRIBUTES);
    set(registers, PA_SU_VTX_CNTL, VULKAN_PIXEL_GRID);
    set(registers, VGT_REUSE_OFF, 0);
    set(registers, PA_CL_VTE_CNTL, CLIP_SPACE);
    set(registers, PA_CL_VS_OUT_CNTL, vertex_output_control(vertex));
    set(registers, VGT_GS_ONCHIP_CNTL, NGG_GROUP_SIZE | NGG_GROUP_SIZE << 11 | NGG_GROUP_SIZE << 22);
    if (topology != CODEGEN_ANY_TOPOLOGY)
        set(registers, p->features->primitive_type_register, topology - CODEGEN_POINTS);
    set(registers, VGT_PRIMITIVEID_EN, 0);
    set(registers, VGT_ESGS_RING_ITEMSIZE, 1);
    set(registers, VGT_GS_MAX_VERT_OUT, 1);
    set(registers, GE_NGG_SUBGRP_CNTL, 1);
    set(registers, VGT_SHADER_STAGES_EN,
        PASSTHROUGH_NGG | when(p->interface->wave == 32, WAVE32) |
            when(!p->features->needs_export_request, NO_REQUEST));
}

/* A shader that writes memory must run even for pixels that would fail the tests, unless it asks for them early. */
static uint32_t depth_control(const Program *p)
{
    enum { DEPTH_AND_STENCIL = 3, MASK_CHANNEL = 4, SAMPLE_MASK = 1 << 8, EARLY_THEN_LATE = 1 << 4, DISCARDS = 1 << 6 };
    enum { RUNS_IF_TILE_FAILS = 1 << 9, RUNS_WITHOUT_TARGETS = 1 << 10, TESTS_FIRST = 1 << 12, PROMISE_SHIFT = 13 };
    const FragmentInterface *fragment = &p->interface->fragment;
    uint32_t order = fragment->tests_early
                         ? EARLY_THEN_LATE | TESTS_FIRST | when(p->writes_memory, RUNS_WITHOUT_TARGETS)
                     : p->writes_memory ? RUNS_IF_TILE_FAILS
                                        : EARLY_THEN_LATE;
    return order | (fragment->depth_channels & DEPTH_AND_STENCIL) |
           when(fragment->depth_channels & MASK_CHANNEL, SAMPLE_MASK) | when(p->demotes, DISCARDS) |
           when(fragment->depth_channels & 1, (uint32_t)fragment->depth_promise << PROMISE_SHIFT);
}

static void set_attributes(const Program *p, Registers *registers)
{
    enum { FLAT = 1 << 10, UNCHANGED = 0x20 | FLAT, IN_API_ORDER = 1 << 11, POINT_COORDINATE = 0x20 | 1 << 17 };
    enum { ALLOWS_FLAT = 1 };
    static const uint32_t shadings[] = {[SHADING_FLAT] = FLAT, [SHADING_PER_VERTEX] = UNCHANGED | IN_API_ORDER};
    enum { SPRITES = 1 << 1 | 2 << 2 | 3 << 5 | 0 << 8 | 1 << 11, ALWAYS_CENTROIDS = 1 << 14, WAVE32 = 1 << 15 };
    const FragmentInterface *fragment = &p->interface->fragment;
    bool has_sprites = false;
    for (uint32_t i = 0; i < fragment->attribute_count; i++) {
        PixelAttribute attribute = fragment->attributes[i];
        has_sprites |= attribute.is_point_coordinate;
        set(registers, SPI_PS_INPUT_CNTL_0 + i,
            attribute.is_point_coordinate ? POINT_COORDINATE : attribute.parameter | shadings[attribute.shading]);
    }
    set(registers, SPI_PS_INPUT_ENA, entry_pixel_fields(p));
    set(registers, SPI_PS_INPUT_ADDR, entry_pixel_fields(p));
    set(registers, SPI_INTERP_CONTROL_0, ALLOWS_FLAT | when(has_sprites, SPRITES));
    set(registers, SPI_PS_IN_CONTROL,
        fragment->attribute_count | ALWAYS_CENTROIDS | when(p->interface->wave == 32, WAVE32));
}

static void set_fragment_stage(const Program *p, Registers *registers)
{
    enum { POSITION_AT_SAMPLE = 2 << 16, ITERATES_SAMPLES = 1 << 16 };
    static const uint8_t depth_formats[] = {EXPORT_NONE, EXPORT_32_R, EXPORT_32_GR, EXPORT_32_ABGR, EXPORT_32_ABGR};
    const FragmentInterface *fragment = &p->interface->fragment;
    bool only_discards = p->demotes && !fragment->colour_formats && !fragment->depth_channels;

    set_program(p, registers, SPI_SHADER_PGM_RSRC1_PS, 0);
    set(registers, CB_SHADER_MASK, fragment->colour_channels);
    set_attributes(p, registers);
    set(registers, SPI_BARYC_CNTL, when(fragment->runs_per_sample, POSITION_AT_SAMPLE));
    set(registers, SPI_SHADER_Z_FORMAT, depth_formats[32 - leading_zeros(fragment->depth_channels)]);
    set(registers, SPI_SHADER_COL_FORMAT, only_discards ? EXPORT_32_R : fragment->colour_formats);
    set(registers, DB_SHADER_CONTROL, depth_control(p));
    set(registers, PA_SC_MODE_CNTL_1, when(fragment->runs_per_sample, ITERATES_SAMPLES));
}

void registers_of_stage(const Program *p, Registers *registers)
{
    (p->interface->stage == CODEGEN_VERTEX ? set_vertex_stage : set_fragment_stage)(p, registers);
}
