/*
 * Every instruction of gfx10.3 and gfx11, as a row of scalar.def, vector.def or memory.def:
 *
 *     OP(format, name, gfx10.3 code, gfx11 code, "destinations:sources", traits, any other fields of Opcode)
 *
 * Each operand is a letter, in the order of the format's fields:
 *
 *     1 to 8   so many registers; x is 16      h   half a register            m   a lane mask
 *     v        one VGPR, and nothing else      s   one scalar                 k   a literal
 *     w        8 registers, or 4 in wave64     -   a field that is passed over
 *
 * A buffer, flat or image row gives only its result and its data, so it is a load, a store or an atomic by which of the
 * two it has. In an image row, n is a register for each enabled channel and c half as many, and the sources after the
 * data are the parts of the address:
 *
 *     o offset    b bias    c comparand    d gradients    g packed gradients    x coordinates    l level    r ray
 */
#ifndef DAEMON_SHADERCTL_VERIFY_ISA_OPCODES_H
#define DAEMON_SHADERCTL_VERIFY_ISA_OPCODES_H

#include "daemon/shaderctl/verify/isa/chips.h"

typedef enum {
    FORMAT_SOP2,
    FORMAT_SOPK,
    FORMAT_SOP1,
    FORMAT_SOPC,
    FORMAT_SOPP,
    FORMAT_SMEM,
    FORMAT_VOP2,
    FORMAT_VOP1,
    FORMAT_VOPC,
    FORMAT_VOP3,
    FORMAT_VOP3P,
    FORMAT_VOPD,
    FORMAT_VINTRP,
    FORMAT_VINTERP,
    FORMAT_LDSDIR,
    FORMAT_DS,
    FORMAT_MUBUF,
    FORMAT_MTBUF,
    FORMAT_MIMG,
    FORMAT_FLAT, /* this and the next two by their segment field */
    FORMAT_SCRATCH,
    FORMAT_GLOBAL,
    FORMAT_EXP,
    FORMAT_COUNT,
} Format;

typedef enum {
    READS_DEST = 1 << 0,
    WRITES_SOURCE = 1 << 1, /* the first */
    WRITES_EXEC = 1 << 2,
    READS_VCC = 1 << 3,
    READS_M0 = 1 << 4,
    TRANSCENDENTAL = 1 << 5,
    SHORT_ONLY = 1 << 6, /* it has no VOP3 form */
    ONE_SCALAR = 1 << 7, /* on the constant bus */
    APART = 1 << 8,      /* its destination must not overlap a source */
    NO_MEMORY = 1 << 9,  /* it uses the LDS unit and not its contents */
    NO_ADDRESS = 1 << 10,
    HAS_SAMPLER = 1 << 11,
    VIA_SAMPLER = 1 << 12, /* it has no sampler, and returns in order with those that do */
    SAVES_EXEC = 1 << 13,  /* in its destination */
    CROSS_LANE = 1 << 14,  /* it may touch the registers of inactive lanes */
} Trait;

/* What a rule needs to recognise. */
typedef enum {
    ROLE_NONE,
    ROLE_JUMP, /* this and the next four have a target */
    ROLE_BRANCH,
    ROLE_BRANCH_ON_FLAG, /* SCC or VCC */
    ROLE_SKIP_EMPTY,     /* if EXEC is zero */
    ROLE_SKIP_FULL,      /* if it is not */
    ROLE_END,
    ROLE_CALL,
    ROLE_SET_PC,
    ROLE_GET_PC,
    ROLE_ADD,
    ROLE_ADD_CARRY,
    ROLE_WAIT,
    ROLE_WAIT_VM, /* this and the next three in the order of Counter */
    ROLE_WAIT_VS,
    ROLE_WAIT_LGKM,
    ROLE_WAIT_EXP,
    ROLE_WAIT_IDLE,
    ROLE_WAIT_ALU,
    ROLE_CLAUSE,
    ROLE_NOP,
    ROLE_DELAY,
    ROLE_BARRIER,
    ROLE_MESSAGE,
    ROLE_PADDING,
    ROLE_PERMLANE,
    ROLE_WIDE_MAD,
    ROLE_MATRIX,
    ROLE_RAY,
} Role;

typedef struct {
    Format format;
    const char *name, *renamed; /* the latter on gfx11, if it differs */
    int16_t codes[GENERATION_COUNT];
    const char *shape;
    unsigned traits;
    Role role;
    int8_t logic; /* of a bitwise operation: bit 2 a + b is its result for the source bits a and b */
} Opcode;

enum { OPCODE_CODES = 1024 };

/* One generation's rows by their codes. */
typedef struct {
    uint16_t rows[FORMAT_COUNT][OPCODE_CODES];
} OpcodeIndex;

void opcodes_index(OpcodeIndex *index, Generation generation);

/* NULL if there is none. */
const Opcode *opcodes_find(const OpcodeIndex *index, Format format, unsigned code);

#endif
