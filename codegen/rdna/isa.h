/* The instruction set: opcodes, formats, register numbers and inline constants. */
#ifndef CODEGEN_RDNA_ISA_H
#define CODEGEN_RDNA_ISA_H

#include "codegen/rdna/targets.h"
#include "codegen/support/bits.h"

typedef enum {
#define INSTRUCTION(name, ...) name,
#include "codegen/rdna/instructions.def"
#undef INSTRUCTION
    OPCODE_COUNT
} Opcode;

/* The comments give the sources of the memory formats. Any may be absent. */
typedef enum {
    FORMAT_PSEUDO,
    FORMAT_SOP1,
    FORMAT_SOP2,
    FORMAT_SOPC,
    FORMAT_SOPK,
    FORMAT_SOPP,
    FORMAT_VOP1,
    FORMAT_VOP2,
    FORMAT_VOPC,
    FORMAT_VOP3,
    FORMAT_VOP3P, /* `mask` picks halves for the low result, and then for the high, which `abs` negates */
    FORMAT_VINTERP,
    FORMAT_VINTRP,
    FORMAT_LDSDIR,
    FORMAT_SMEM,    /* base, offset */
    FORMAT_DS,      /* address, data, more data */
    FORMAT_MUBUF,   /* offset or index, descriptor, data, scalar offset */
    FORMAT_MTBUF,   /* the same; `mask` has the format */
    FORMAT_GLOBAL,  /* vector address, scalar address, data */
    FORMAT_SCRATCH, /* the same */
    FORMAT_MIMG,    /* image, sampler, data, then each address word */
    FORMAT_EXP,     /* four channels, or two if they are packed */
} Format;

enum { SELECT_HIGH_SHIFT = 3 };
enum { SOURCE_DATA = 2, SOURCE_SCALAR_OFFSET = 3, SOURCE_IMAGE_ADDRESS = 3 };

typedef enum {
    ISA_EFFECT = 1 << 0,
    ISA_CONTROL = 1 << 1,
    ISA_SETS_SCC = 1 << 2,
    ISA_SETS_EXEC = 1 << 3,
    ISA_COMMUTES = 1 << 4,
    ISA_FLOAT_IN = 1 << 5,  /* its sources take neg and abs */
    ISA_FLOAT_OUT = 1 << 6, /* its result takes clamp */
    ISA_SHORT_ONLY = 1 << 7,
    ISA_TWO_OFFSETS = 1 << 8,
    ISA_WRITES_EARLY = 1 << 9, /* its result must not share a source's register */
    ISA_TRANSCENDENTAL = 1 << 10,
    ISA_HALF = 1 << 11,         /* it has a 16-bit operand, which a 32-bit encoding may not reach in every VGPR */
    ISA_COMPARES = 1 << 12,     /* an LDS atomic whose data are what to compare with, then what to store */
    ISA_WIDE = 1 << 13,         /* its result has two dwords */
    ISA_TESTS_RESULT = 1 << 14, /* its SCC says that the result is not zero */
} IsaTrait;

/* The opcode of an instruction that a generation lacks. */
enum { ISA_ABSENT = UINT16_MAX };

typedef struct {
    const char *mnemonic, *rdna3_mnemonic; /* the second only if it differs */
    uint16_t opcodes[GENERATION_COUNT];
} InstructionInfo;

/* What every pass asks, in a table of its own that stays in the cache. */
typedef struct {
    uint16_t format, traits;
} InstructionClass;

extern const InstructionInfo isa_instructions[OPCODE_COUNT];
extern const InstructionClass isa_classes[OPCODE_COUNT];

/* A comparison holds for a set of these, which is also its number among the vector opcodes. */
typedef enum { CONDITION_LT = 1, CONDITION_EQ = 2, CONDITION_GT = 4, CONDITION_UNORDERED = 8 } Condition;

typedef enum { COUNTER_LGKM = 1, COUNTER_VM = 2, COUNTER_VS = 4 } Counters;

/* As RDNA2's source fields number them. RDNA3 swaps m0 and null. */
enum {
    REGISTER_SGPR_COUNT = 106,
    REGISTER_VCC = 106,
    REGISTER_M0 = 124,
    REGISTER_NULL = 125,
    REGISTER_EXEC = 126,
    REGISTER_LITERAL = 255,
    REGISTER_VGPR = 256,
    REGISTER_END = 512,
};

enum { MAX_SMEM_OFFSET = (1 << 20) - 1, MAX_BUFFER_OFFSET = 4095, MAX_DS_OFFSET = 65535, MAX_DS_PAIR_DWORD = 255 };
enum { HWREG_FLAT_SCRATCH_LO = 20, HWREG_FLAT_SCRATCH_HI = 21, MESSAGE_ALLOCATE = 9 };

/* Which part of a source an SDWA instruction reads: a nibble of `mask` for each of two sources. */
enum { PART_BYTE = 0, PART_SHORT = 4, PART_WHOLE = 6, PART_SIGNED = 8, PART_BITS = 4 };

/* DPP controls. One below 0x100 permutes each quad, with two bits a lane. */
enum { DPP_UNMOVED = 0xE4, DPP_ROW_SHIFT_RIGHT = 0x110, DPP_ROW_XOR = 0x160, DPP_ALL_ROWS = 0xF, DPP_ROW_LANES = 16 };

static inline unsigned condition_swapped(unsigned condition)
{
    unsigned order = condition & (CONDITION_LT | CONDITION_GT);
    return order == CONDITION_LT || order == CONDITION_GT ? condition ^ (CONDITION_LT | CONDITION_GT) : condition;
}

/* s_waitcnt's `imm` until it is encoded: how many of each kind may stay in flight. It leaves exports out. */
static inline uint32_t wait_immediate(uint32_t vm, uint32_t lgkm)
{
    return vm | lgkm << 8;
}

/* The bits to add for exports and parameter loads, and the count that they stand for. */
enum { MAX_EXPORT_WAIT = 7 };
static inline uint32_t wait_for_exports(uint32_t count)
{
    return (MAX_EXPORT_WAIT - count) << 16;
}

static inline uint32_t wait_export_count(uint32_t imm)
{
    return MAX_EXPORT_WAIT - (imm >> 16);
}

/* The counters of s_waitcnt_depctr, which waits for those whose bits it clears. Most are writes, by unit and bank. */
enum {
    DEPENDENCY_SCALAR_SGPR = 0x0001,
    DEPENDENCY_VECTOR_VCC = 0x0002,
    DEPENDENCY_MEMORY_SOURCES = 0x001C,
    DEPENDENCY_VECTOR_SGPR = 0x0E00,
    DEPENDENCY_VECTOR_VGPR = 0xF000,
};

static inline const char *isa_mnemonic(Opcode op, Generation generation)
{
    const InstructionInfo *info = &isa_instructions[op];
    return generation >= GENERATION_RDNA3 && info->rdna3_mnemonic ? info->rdna3_mnemonic : info->mnemonic;
}

static inline Format isa_format(Opcode op)
{
    return isa_classes[op].format;
}

static inline bool isa_has(Opcode op, unsigned traits)
{
    return isa_classes[op].traits & traits;
}

static inline bool isa_is_vector_alu(Opcode op)
{
    return isa_format(op) >= FORMAT_VOP1 && isa_format(op) <= FORMAT_VINTRP;
}

static inline bool isa_is_branch(Opcode op)
{
    return op >= S_BRANCH && op <= S_CBRANCH_EXECNZ;
}

static inline Opcode isa_inverse_branch(Opcode conditional)
{
    return S_CBRANCH_SCC0 + ((conditional - S_CBRANCH_SCC0) ^ 1);
}

/* An instruction's number as half of a VOPD, or ISA_ABSENT. Those from DUAL_SECOND_ONLY on cannot be the first half. */
enum { DUAL_SECOND_ONLY = 16 };
uint32_t isa_dual_opcode(Opcode op);

/* The source field that means these bits: an inline constant's, or REGISTER_LITERAL. */
unsigned isa_constant_code(uint32_t bits);

/* The text of an inline float constant, or NULL. */
const char *isa_constant_name(uint32_t bits);

#endif
