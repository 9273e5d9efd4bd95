/*
 * What the decoders of the formats share.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_ISA_READING_H
#define DAEMON_SHADERCTL_VERIFY_ISA_READING_H

#include "daemon/shaderctl/verify/isa/instruction.h"

enum { LONGEST_INSTRUCTION = 5 };

typedef struct {
    const Decoder *decoder;
    const Family *family;
    Instruction *inst;
    uint32_t words[LONGEST_INSTRUCTION]; /* zeros past the end of the code */
    const char *results, *sources;       /* the halves of the opcode's shape; the first ends at its colon */
    bool takes_literal, has_literal;
} Reading;

static inline unsigned reading_bits(const Reading *r, unsigned shift, unsigned width)
{
    return instruction_bits(r->inst, shift, width);
}

static inline unsigned reading_field(const Reading *r, Field field)
{
    return reading_bits(r, field.shift, field.width);
}

/* Looks the opcode up, and returns whether there is one. */
bool reading_choose(Reading *r, Format format, unsigned code);
void reading_take_shape(Reading *r, const Opcode *opcode);

/* The first fault stays. */
void reading_refuse(Reading *r, const char *fault);

/* The registers that a letter of a shape stands for; none at either half's end. */
unsigned reading_size(const Reading *r, char letter);

/* Adds the operand with a 9-bit source code, unless `size` is zero. */
void reading_add(Reading *r, unsigned code, unsigned size, unsigned flags);

void read_scalar(Reading *r);
void read_vector(Reading *r);
void read_memory(Reading *r);

#endif
