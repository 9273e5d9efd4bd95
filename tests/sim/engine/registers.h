/* The register file. It is all that the engines know of a pipeline. */
#ifndef TESTS_SIM_ENGINE_REGISTERS_H
#define TESTS_SIM_ENGINE_REGISTERS_H

#include "tests/sim/machine.h"

/* Each name, with its dword offset on RDNA2, if that has it. One that ends in _0, _X or _LO starts a run of registers.
 */
#define SIM_REGISTERS(X)                         \
    X(SPI_SHADER_PGM_LO_PS, 0x2c08)              \
    X(SPI_SHADER_PGM_RSRC1_PS, 0x2c0a)           \
    X(SPI_SHADER_PGM_RSRC2_PS, 0x2c0b)           \
    X(SPI_SHADER_USER_DATA_PS_0, 0x2c0c)         \
    X(SPI_SHADER_USER_DATA_ADDR_LO_GS, 0x2c82)   \
    X(SPI_SHADER_PGM_RSRC1_GS, 0x2c8a)           \
    X(SPI_SHADER_PGM_RSRC2_GS, 0x2c8b)           \
    X(SPI_SHADER_USER_DATA_GS_0, 0x2c8c)         \
    X(SPI_SHADER_PGM_LO_ES, 0x2cc8)              \
    X(COMPUTE_DISPATCH_INITIATOR, 0x2e00)        \
    X(COMPUTE_NUM_THREAD_X, 0x2e07)              \
    X(COMPUTE_PGM_LO, 0x2e0c)                    \
    X(COMPUTE_PGM_RSRC1, 0x2e12)                 \
    X(COMPUTE_PGM_RSRC2, 0x2e13)                 \
    X(COMPUTE_TMPRING_SIZE, 0x2e18)              \
    X(COMPUTE_PGM_RSRC3, 0x2e28)                 \
    X(COMPUTE_USER_DATA_0, 0x2e40)               \
    X(CB_TARGET_MASK, 0xa08e)                    \
    X(CB_SHADER_MASK, 0xa08f)                    \
    X(PA_CL_VPORT_XSCALE, 0xa10f)                \
    X(SPI_PS_INPUT_CNTL_0, 0xa191)               \
    X(SPI_VS_OUT_CONFIG, 0xa1b1)                 \
    X(SPI_PS_INPUT_ENA, 0xa1b3)                  \
    X(SPI_PS_INPUT_ADDR, 0xa1b4)                 \
    X(SPI_INTERP_CONTROL_0, 0xa1b5)              \
    X(SPI_PS_IN_CONTROL, 0xa1b6)                 \
    X(SPI_BARYC_CNTL, 0xa1b8)                    \
    X(SPI_TMPRING_SIZE, 0xa1ba)                  \
    X(SPI_SHADER_IDX_FORMAT, 0xa1c2)             \
    X(SPI_SHADER_POS_FORMAT, 0xa1c3)             \
    X(SPI_SHADER_Z_FORMAT, 0xa1c4)               \
    X(SPI_SHADER_COL_FORMAT, 0xa1c5)             \
    X(GE_MAX_OUTPUT_PER_SUBGROUP, 0xa1ff)        \
    X(DB_DEPTH_CONTROL, 0xa200)                  \
    X(DB_EQAA, 0xa201)                           \
    X(DB_SHADER_CONTROL, 0xa203)                 \
    X(PA_SU_SC_MODE_CNTL, 0xa205)                \
    X(PA_CL_VTE_CNTL, 0xa206)                    \
    X(PA_CL_VS_OUT_CNTL, 0xa207)                 \
    X(VGT_GS_ONCHIP_CNTL, 0xa291)                \
    X(PA_SC_MODE_CNTL_1, 0xa293)                 \
    X(VGT_GS_OUT_PRIM_TYPE, 0xa29b)              \
    X(VGT_ESGS_RING_ITEMSIZE, 0xa2ab)            \
    X(GE_NGG_SUBGRP_CNTL, 0xa2d3)                \
    X(VGT_SHADER_STAGES_EN, 0xa2d5)              \
    X(DB_ALPHA_TO_MASK, 0xa2dc)                  \
    X(PA_SC_AA_CONFIG, 0xa2f8)                   \
    X(PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0, 0xa2fe) \
    X(VGT_PRIMITIVE_TYPE, 0xc242)                \
    X(GE_CNTL, 0xc25b)                           \
    X(SPI_ATTRIBUTE_RING_BASE, 0xc446)

#define SIM_REGISTER_NAME(name, offset) name,
typedef enum { SIM_REGISTERS(SIM_REGISTER_NAME) } Register;
#undef SIM_REGISTER_NAME

enum { SHADER_REGISTERS = 0x2c00, CONTEXT_REGISTERS = 0xa000, CONFIG_REGISTERS = 0xc000, BANK_SIZE = 0x800 };

typedef struct {
    Machine *machine;
    uint32_t values[3 * BANK_SIZE];
    bool written[3 * BANK_SIZE];
} Registers;

/* By offset, as a command list or a code object names them. A register outside the three banks is dropped. */
void sim_write_offset(Registers *registers, uint32_t offset, uint32_t value);
bool sim_has_offset(const Registers *registers, uint32_t offset);

/* `index` counts from the named register. Reading one that nothing wrote is an error. */
bool sim_has(const Registers *registers, Register name, unsigned index);
uint32_t sim_get_at(const Registers *registers, Register name, unsigned index);
void sim_set_at(Registers *registers, Register name, unsigned index, uint32_t value);

static inline uint32_t sim_get(const Registers *registers, Register name)
{
    return sim_get_at(registers, name, 0);
}

static inline void sim_set(Registers *registers, Register name, uint32_t value)
{
    sim_set_at(registers, name, 0, value);
}

/* Fails unless the condition holds, with the register's name and value before the problem. */
void sim_expect(const Registers *registers, Register name, bool condition, const char *problem);

#endif
