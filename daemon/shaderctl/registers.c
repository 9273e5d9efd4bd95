/*
 * Two tables of ranges, and the search that they share.
 */
#include "daemon/shaderctl/registers.h"

#include "protocol/object/hardware.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    uint32_t first, count;
    const char *name; /* NULL at the end of a table */
} Range;

static const Range registers[] = {
    {0x2c0a, 1, "SPI_SHADER_PGM_RSRC1_PS"},
    {0x2c0b, 1, "SPI_SHADER_PGM_RSRC2_PS"},
    {REG_USER_DATA_PS, USER_DATA_REGISTERS, "SPI_SHADER_USER_DATA_PS"},
    {0x2c8a, 1, "SPI_SHADER_PGM_RSRC1_GS"},
    {0x2c8b, 1, "SPI_SHADER_PGM_RSRC2_GS"},
    {REG_USER_DATA_GS, USER_DATA_REGISTERS, "SPI_SHADER_USER_DATA_GS"},
    {0xa08f, 1, "CB_SHADER_MASK"},
    {0xa191, 32, "SPI_PS_INPUT_CNTL"},
    {0xa1b1, 1, "SPI_VS_OUT_CONFIG"},
    {0xa1b3, 1, "SPI_PS_INPUT_ENA"},
    {0xa1b4, 1, "SPI_PS_INPUT_ADDR"},
    {0xa1b5, 1, "SPI_INTERP_CONTROL_0"},
    {0xa1b6, 1, "SPI_PS_IN_CONTROL"},
    {0xa1b8, 1, "SPI_BARYC_CNTL"},
    {0xa1c2, 1, "SPI_SHADER_IDX_FORMAT"},
    {0xa1c3, 1, "SPI_SHADER_POS_FORMAT"},
    {0xa1c4, 1, "SPI_SHADER_Z_FORMAT"},
    {0xa1c5, 1, "SPI_SHADER_COL_FORMAT"},
    {0xa1ff, 1, "GE_MAX_OUTPUT_PER_SUBGROUP"},
    {0xa203, 1, "DB_SHADER_CONTROL"},
    {0xa204, 1, "PA_CL_CLIP_CNTL"},
    {0xa206, 1, "PA_CL_VTE_CNTL"},
    {0xa207, 1, "PA_CL_VS_OUT_CNTL"},
    {0xa291, 1, "VGT_GS_ONCHIP_CNTL"},
    {0xa293, 1, "PA_SC_MODE_CNTL_1"},
    {0xa29b, 1, "VGT_GS_OUT_PRIM_TYPE"},
    {0xa2a1, 1, "VGT_PRIMITIVEID_EN"},
    {0xa2ab, 1, "VGT_ESGS_RING_ITEMSIZE"},
    {0xa2ad, 1, "VGT_REUSE_OFF"},
    {0xa2ce, 1, "VGT_GS_MAX_VERT_OUT"},
    {0xa2d3, 1, "GE_NGG_SUBGRP_CNTL"},
    {0xa2d5, 1, "VGT_SHADER_STAGES_EN"},
    {0xa2f9, 1, "PA_SU_VTX_CNTL"},
    {0xc266, 1, "VGT_GS_OUT_PRIM_TYPE"},
    {0},
};

static const Range mappings[] = {
    {0, 16, "set_tables"},
    {16, 2, "vertex_table"},
    {18, 2, "sample_locations"},
    {20, 64, "push_constants"},
    {84, 2, "dynamic_offsets"},
    {86, 1, "primitive_vertices"},
    {87, 1, "writes_viewport"},
    {0x10000000, 1, "global_table"},
    {0x10000002, 1, "spill_table"},
    {0x10000003, 1, "base_vertex"},
    {0x10000004, 1, "base_instance"},
    {0x10000005, 1, "draw_index"},
    {0x1000000b, 1, "view_index"},
    {0},
};

static const Range *find(const Range *ranges, uint32_t number)
{
    for (const Range *range = ranges; range->name; range++)
        if (number - range->first < range->count)
            return range;
    return NULL;
}

const char *register_name(uint32_t offset, char name[REGISTER_NAME_SIZE])
{
    const Range *range = find(registers, offset);
    if (!range || range->count == 1)
        return range ? range->name : "unknown";
    snprintf(name, REGISTER_NAME_SIZE, "%s_%" PRIu32, range->name, offset - range->first);
    return name;
}

UserData register_user_data(uint32_t mapping)
{
    const Range *range = find(mappings, mapping);
    return range ? (UserData){range->name, mapping - range->first} : (UserData){"unknown", 0};
}
