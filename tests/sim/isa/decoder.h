/* What the parts of the decoder share. */
#ifndef TESTS_SIM_ISA_DECODER_H
#define TESTS_SIM_ISA_DECODER_H

#include "tests/sim/bits.h"
#include "tests/sim/isa/dialect.h"
#include "tests/sim/isa/encodings.h"
#include "tests/sim/isa/instruction.h"

typedef struct {
    Machine *machine;
    const Dialect *dialect;
    const uint8_t *bytes;
    size_t size;
    unsigned wave_size;
    Instruction *instruction;
    bool has_literal;
    uint32_t literal;
} Decoder;

uint32_t sim_next_word(Decoder *decoder);
const Opcode *sim_take_opcode(Decoder *decoder, Unit unit, Encoding encoding, unsigned code);
void sim_require(Decoder *decoder, bool condition, const char *problem);

/* The word that was read, with the next above it. Fails if they set a reserved bit. */
uint64_t sim_both_words(Decoder *decoder, uint32_t word, Field reserved);

/* An operand that the opcode implies. */
static inline Operand sim_implicit(unsigned code)
{
    return (Operand){.code = code, .count = 1, .type = 'u'};
}

/* `count` registers from an operand field, which must name registers. */
Operand sim_registers(Decoder *decoder, unsigned code, unsigned count);

/* An ALU operand of a type from Opcode.types. A literal is read from after the words that were taken so far. */
Operand sim_result(Decoder *decoder, unsigned code, char type);
Operand sim_source(Decoder *decoder, unsigned code, char type);

void sim_count_sources(Instruction *instruction);

static inline const char *source_types(const Opcode *op)
{
    return strchr(op->types, ':') + 1;
}

void sim_decode_scalar(Decoder *decoder, uint32_t word);
void sim_decode_short_vector(Decoder *decoder, uint32_t word);
void sim_decode_vop3(Decoder *decoder, uint32_t word);
void sim_decode_vop3p(Decoder *decoder, uint32_t word);
void sim_decode_vopd(Decoder *decoder, uint32_t word);
void sim_decode_vinterp(Decoder *decoder, uint32_t word);
void sim_decode_ldsdir(Decoder *decoder, uint32_t word);
void sim_decode_smem(Decoder *decoder, uint32_t word);
void sim_decode_ds(Decoder *decoder, uint32_t word);
void sim_decode_mubuf(Decoder *decoder, uint32_t word);
void sim_decode_mtbuf(Decoder *decoder, uint32_t word);
void sim_decode_flat(Decoder *decoder, uint32_t word);
void sim_decode_mimg(Decoder *decoder, uint32_t word);
void sim_decode_vintrp(Decoder *decoder, uint32_t word);
void sim_decode_long_vintrp(Decoder *decoder, uint32_t word);
void sim_decode_exp(Decoder *decoder, uint32_t word);

#endif
