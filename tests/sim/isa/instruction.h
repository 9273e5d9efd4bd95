/* A decoded instruction. Nothing past the decoder knows an encoding. */
#ifndef TESTS_SIM_ISA_INSTRUCTION_H
#define TESTS_SIM_ISA_INSTRUCTION_H

#include "tests/sim/chip.h"
#include "tests/sim/isa/opcodes.h"

/* Operand codes, as RDNA2 has them. */
enum {
    SGPR_COUNT = 106,
    OPERAND_VCC = 106,
    OPERAND_M0 = 124,
    OPERAND_NULL = 125,
    OPERAND_EXEC = 126,
    SCALAR_REGISTER_COUNT = 128,
    OPERAND_VCCZ = 251,
    OPERAND_EXECZ = 252,
    OPERAND_SCC = 253,
    OPERAND_LITERAL = 255,
    OPERAND_VGPR = 256,
    OPERAND_CONSTANT = 512, /* inline or immediate: it takes no place on the constant bus */
};

typedef struct {
    uint64_t constant; /* for OPERAND_LITERAL and OPERAND_CONSTANT, as wide as the operand */
    uint16_t code;
    uint8_t count;        /* dwords; 0 if there is no such operand */
    char type;            /* a letter of Opcode.types */
    uint8_t shift, width; /* the bits that are read or written; a width of 0 means all */
    bool negate, absolute;
    bool extend;    /* the sign fills the bits above */
    bool preserve;  /* a result leaves the other bits alone */
    bool broadcast; /* each quad reads its lane `quad_lane` */
    uint8_t quad_lane;
} Operand;

typedef enum {
    UNIT_SCALAR,
    UNIT_VECTOR,
    UNIT_INTERPOLATOR,
    UNIT_EXPORT,
    UNIT_SCALAR_MEMORY,
    UNIT_LDS,
    UNIT_BUFFER,
    UNIT_GLOBAL,
    UNIT_SCRATCH,
    UNIT_IMAGE,
} Unit;

/* The sources of a memory instruction. An image has one address operand a dword. */
enum {
    SOURCE_DATA,
    SOURCE_DATA2,
    SOURCE_BASE,   /* a descriptor, or a scalar address */
    SOURCE_SCALAR, /* a sampler, or a scalar offset */
    SOURCE_ADDRESS,
    MAX_SOURCES = SOURCE_ADDRESS + 13,
};

/* As in the `dim` field. An image descriptor's type is 8 more. */
typedef enum { DIM_1D, DIM_2D, DIM_3D, DIM_CUBE, DIM_1D_ARRAY, DIM_2D_ARRAY, DIM_MSAA, DIM_MSAA_ARRAY } Dim;

typedef struct {
    const char *name;
    unsigned axes; /* coordinates within a layer */
    bool layered, multisampled;
} DimShape;

extern const DimShape sim_dims[8];

/* image_get_lod takes a cube's face, but no array's layer. */
static inline bool takes_layer(const Opcode *op, Dim dim)
{
    return op->action == DO_QUERY_LEVEL ? dim == DIM_CUBE : sim_dims[dim].layered;
}

/* Where lds_param_load puts a coefficient. */
static inline unsigned quad_lane_of(Coefficient coefficient)
{
    return (coefficient + 1) % COEFFICIENT_COUNT;
}

enum { NO_LANE = 0xff };

/* How the first source moves between lanes, in DPP and v_permlane. */
typedef struct {
    bool present;
    bool fetch_inactive;
    bool zero_missing; /* a lane with nothing to read gets 0, and is not skipped */
    uint8_t from[16];  /* within the row of 16 lanes, or NO_LANE */
    uint64_t lanes;    /* those that may be written */
} Shuffle;

/* Where an export goes. */
enum {
    TARGET_MRT0 = 0,
    TARGET_MRTZ = 8,
    TARGET_NULL,
    TARGET_POS0 = 12,
    TARGET_PRIM = 20,
    TARGET_EVEN_BLEND,
    TARGET_ODD_BLEND,
    TARGET_PARAM0 = 32
};

static inline bool is_pixel_target(unsigned target)
{
    return target <= TARGET_NULL || target == TARGET_EVEN_BLEND || target == TARGET_ODD_BLEND;
}

typedef struct Instruction {
    const Opcode *op;
    Unit unit;
    unsigned size; /* in bytes */
    Operand results[2], sources[MAX_SOURCES];
    unsigned source_count; /* no source from here on exists */

    Operand high_halves[3];            /* the sources of a packed operation's second half */
    const struct Instruction *partner; /* the second half of VOPD */
    bool clamp;
    uint8_t signs;
    uint8_t omod;
    Shuffle shuffle;

    int32_t offset, offset2; /* in bytes */
    bool has_index, has_offset;
    uint8_t dmask;
    Dim dim;
    bool unnormalised, short_address; /* a16: two coordinates a register */
    bool short_data;                  /* d16: two channels a register */
    uint8_t format;                   /* of a typed buffer access; 0 if the descriptor gives it */

    uint8_t attribute, channel;
    Coefficient coefficient;

    /* A wait that is part of the instruction: a bit for each counter, and how much may stay outstanding. */
    uint8_t awaited, outstanding[COUNTER_COUNT];

    uint8_t target; /* an export's channels are in `dmask`, and its registers are the first four sources */
    bool compressed, done, valid_mask;
} Instruction;

static inline bool is_vgpr(const Operand *operand)
{
    return operand->code >= OPERAND_VGPR && operand->code < OPERAND_CONSTANT;
}

/* Fails unless the bytes start with a valid instruction that the simulator has. */
void sim_decode(Machine *machine, const uint8_t *bytes, size_t size, unsigned wave_size, Instruction *instruction);

/* Both write close to LLVM's syntax, and cut the text to fit. */
void sim_print_register(unsigned code, unsigned count, char *text, size_t size);
void sim_print(const Instruction *instruction, char *text, size_t size);

#endif
