/* From an encoding and its opcode field to a row. */
#ifndef TESTS_SIM_ISA_ENCODINGS_H
#define TESTS_SIM_ISA_ENCODINGS_H

#include "tests/sim/chip.h"
#include "tests/sim/isa/opcodes.h"

typedef enum {
    ENCODING_SOP1,
    ENCODING_SOP2,
    ENCODING_SOPK,
    ENCODING_SOPC,
    ENCODING_SOPP,
    ENCODING_VOP,
    ENCODING_VOP3P,
    ENCODING_VOPD,
    ENCODING_VINTRP,
    ENCODING_VINTERP,
    ENCODING_LDSDIR,
    ENCODING_EXP,
    ENCODING_SMEM,
    ENCODING_DS,
    ENCODING_MUBUF,
    ENCODING_FLAT,
    ENCODING_MTBUF,
    ENCODING_MIMG,
    ENCODING_COUNT,
} Encoding;

typedef struct {
    const char *name;
    const Opcode *tables[3];
} EncodingRows;

extern const EncodingRows sim_encodings[ENCODING_COUNT];
extern const Renumbering *const sim_renumberings[ENCODING_COUNT];

/* NULL if there is none. */
const Opcode *sim_find_opcode(Generation generation, Encoding encoding, unsigned code);

#endif
