/*
 * A decoded instruction: its name, its length, the registers that it reads and writes, and the few fields that rules
 * look at. It does not say what the instruction computes.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_ISA_INSTRUCTION_H
#define DAEMON_SHADERCTL_VERIFY_ISA_INSTRUCTION_H

#include "daemon/shaderctl/verify/isa/opcodes.h"

#include <stddef.h>

/* Registers have their source codes of gfx10.3, on either generation. The literal lies between the two banks. */
enum {
    REG_SGPRS = 106,
    REG_VCC = 106,
    REG_TRAP = 108,
    REG_M0 = 124,
    REG_NULL = 125,
    REG_EXEC = 126,
    REG_SCALARS = 128,
    REG_VGPR = 256,
    REG_END = 512,
};

typedef enum {
    OPERAND_READ = 1 << 0,
    OPERAND_WRITTEN = 1 << 1,
    OPERAND_MASK = 1 << 2,     /* of lanes */
    OPERAND_IMPLICIT = 1 << 3, /* the assembly does not name it */
} OperandFlag;

/* Inline constants and null are not operands, and neither is the EXEC that every vector instruction obeys. */
typedef struct {
    uint16_t reg;
    uint8_t size, flags;
} Operand;

typedef enum { UNIT_SALU, UNIT_SMEM, UNIT_VALU, UNIT_LDSDIR, UNIT_LDS, UNIT_VMEM, UNIT_EXPORT } Unit;
typedef enum { ACCESS_NONE, ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } Access;
typedef enum { COUNTER_VM, COUNTER_VS, COUNTER_LGKM, COUNTER_EXP, COUNTER_COUNT } Counter;

enum {
    TARGET_MRT0 = 0,
    TARGET_MRTZ = 8,
    TARGET_NULL = 9,
    TARGET_POS0 = 12,
    TARGET_PRIM = 20,
    TARGET_DUAL0 = 21,
    TARGET_PARAM0 = 32,
};

enum { SOURCE_LITERAL = 255 };
enum { MESSAGE_DEALLOC_VGPRS = 3, MESSAGE_GS_ALLOC_REQ = 9 };
enum { MOST_OPERANDS = 18, NO_WAIT = 0xff, NO_ATTRIBUTE = -1 };

typedef struct {
    const Opcode *opcode; /* NULL if the word starts no instruction */
    const char *name;
    const char *fault; /* why this encoding is illegal, if it is */
    uint32_t at;       /* in words */
    unsigned length;
    uint64_t bits; /* the first two words */
    uint32_t literal;
    Format format; /* of the encoding, which may be a longer one than the opcode's */
    Unit unit;
    Role role;
    unsigned traits;

    Operand operands[MOST_OPERANDS];
    unsigned operand_count;

    Access access;
    bool returns, is_gds, has_dlc;
    uint8_t waits[COUNTER_COUNT]; /* before it issues, each counter is at most this */
    int attribute;
    const Opcode *partner; /* the second half of a VOPD */
    struct {
        unsigned target, channels;
        bool done, compressed, valid_mask;
    } export;
} Instruction;

typedef struct {
    const Family *family;
    unsigned wave;
    OpcodeIndex index;
} Decoder;

void decoder_init(Decoder *decoder, const Family *family, unsigned wave);

/* `at` is below `count`. What cannot be decoded has a fault, no opcode and a length of 1. */
void decoder_read(const Decoder *decoder, const uint32_t *words, size_t count, uint32_t at, Instruction *inst);

static inline unsigned instruction_bits(const Instruction *inst, unsigned shift, unsigned width)
{
    return (unsigned)(inst->bits >> shift & ((UINT64_C(1) << width) - 1));
}

static inline unsigned instruction_immediate(const Instruction *inst)
{
    return instruction_bits(inst, 0, 16);
}

static inline bool instruction_sends(const Instruction *inst, unsigned message)
{
    return inst->role == ROLE_MESSAGE && inst->format == FORMAT_SOPP && instruction_bits(inst, 0, 8) == message;
}

static inline bool operand_holds(const Operand *operand, unsigned reg)
{
    return reg - operand->reg < operand->size;
}

/* The flags of all the operands that hold the register. */
static inline unsigned instruction_use(const Instruction *inst, unsigned reg)
{
    unsigned flags = 0;
    for (unsigned i = 0; i < inst->operand_count; i++)
        if (operand_holds(&inst->operands[i], reg))
            flags |= inst->operands[i].flags;
    return flags;
}

#endif
