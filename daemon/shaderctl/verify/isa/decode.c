/*
 * From a word to its format, and from source codes to operands.
 */
#include "daemon/shaderctl/verify/isa/reading.h"

#include <string.h>

enum { BOTH = 1 << GFX10_3 | 1 << GFX11 };

typedef struct {
    uint8_t prefix_bits;
    uint16_t prefix;
    uint8_t generations, length;
    Format format;
    Unit unit;
} Encoding;

/* The first row that matches wins. */
static const Encoding encodings[] = {
    {7, 0x3f, BOTH, 1, FORMAT_VOP1, UNIT_VALU},
    {7, 0x3e, BOTH, 1, FORMAT_VOPC, UNIT_VALU},
    {1, 0, BOTH, 1, FORMAT_VOP2, UNIT_VALU},
    {9, 0x17d, BOTH, 1, FORMAT_SOP1, UNIT_SALU},
    {9, 0x17e, BOTH, 1, FORMAT_SOPC, UNIT_SALU},
    {9, 0x17f, BOTH, 1, FORMAT_SOPP, UNIT_SALU},
    {4, 0xb, BOTH, 1, FORMAT_SOPK, UNIT_SALU},
    {2, 2, BOTH, 1, FORMAT_SOP2, UNIT_SALU},
    {6, 0x35, BOTH, 2, FORMAT_VOP3, UNIT_VALU},
    {6, 0x3d, BOTH, 2, FORMAT_SMEM, UNIT_SMEM},
    {6, 0x32, 1 << GFX10_3, 1, FORMAT_VINTRP, UNIT_VALU},
    {6, 0x32, 1 << GFX11, 2, FORMAT_VOPD, UNIT_VALU},
    {8, 0xcc, BOTH, 2, FORMAT_VOP3P, UNIT_VALU},
    {8, 0xcd, 1 << GFX11, 2, FORMAT_VINTERP, UNIT_VALU},
    {8, 0xce, 1 << GFX11, 1, FORMAT_LDSDIR, UNIT_LDSDIR},
    {6, 0x36, BOTH, 2, FORMAT_DS, UNIT_LDS},
    {6, 0x37, BOTH, 2, FORMAT_FLAT, UNIT_VMEM},
    {6, 0x38, BOTH, 2, FORMAT_MUBUF, UNIT_VMEM},
    {6, 0x3a, BOTH, 2, FORMAT_MTBUF, UNIT_VMEM},
    {6, 0x3c, BOTH, 2, FORMAT_MIMG, UNIT_VMEM},
    {6, 0x3e, BOTH, 2, FORMAT_EXP, UNIT_EXPORT},
};

static void (*const readers[])(Reading *) = {
    [UNIT_SALU] = read_scalar, [UNIT_SMEM] = read_scalar, [UNIT_VALU] = read_vector,   [UNIT_LDSDIR] = read_vector,
    [UNIT_LDS] = read_memory,  [UNIT_VMEM] = read_memory, [UNIT_EXPORT] = read_memory,
};

void reading_take_shape(Reading *r, const Opcode *opcode)
{
    r->results = opcode->shape;
    r->sources = strchr(opcode->shape, ':') + 1;
}

bool reading_choose(Reading *r, Format format, unsigned code)
{
    const Opcode *opcode = opcodes_find(&r->decoder->index, format, code);
    if (!opcode)
        return false;
    r->inst->opcode = opcode;
    r->inst->name = r->family->generation == GFX11 && opcode->renamed ? opcode->renamed : opcode->name;
    r->inst->role = opcode->role;
    r->inst->traits = opcode->traits;
    reading_take_shape(r, opcode);
    return true;
}

void reading_refuse(Reading *r, const char *fault)
{
    if (!r->inst->fault)
        r->inst->fault = fault;
}

unsigned reading_size(const Reading *r, char letter)
{
    switch (letter) {
    case '\0':
    case ':':
    case '-': return 0;
    case 'm': return r->decoder->wave / 32;
    case 'w': return 256 / r->decoder->wave;
    case 'x': return 16;
    default: return letter >= '1' && letter <= '8' ? (unsigned)(letter - '0') : 1;
    }
}

static bool is_inline_constant(unsigned code)
{
    return (code >= 128 && code <= 208) || (code >= 240 && code <= 248);
}

/* The memory apertures, the exiting wave's id, VCCZ, EXECZ and SCC. */
static bool is_status(unsigned code)
{
    return (code >= 235 && code <= 239) || (code >= 251 && code <= 253);
}

void reading_add(Reading *r, unsigned code, unsigned size, unsigned flags)
{
    if (size == 0 || code == r->family->null_code)
        return;
    if (code >= REG_SCALARS && code < REG_VGPR && flags & OPERAND_WRITTEN) {
        reading_refuse(r, "its destination is not a register");
        return;
    }
    if (is_inline_constant(code))
        return;

    if (code == SOURCE_LITERAL && r->takes_literal)
        r->has_literal = true;
    else if (code == SOURCE_LITERAL)
        reading_refuse(r, "this encoding cannot hold a literal");
    else if (code >= REG_SCALARS && code < REG_VGPR && !is_status(code))
        reading_refuse(r, "an operand has a reserved code");
    /* What is no register moves down, lest a wide one seem to reach v0. */
    unsigned reg = code == r->family->m0_code ? REG_M0 : code >= REG_SCALARS && code < REG_VGPR ? code - 64 : code;
    r->inst->operands[r->inst->operand_count++] = (Operand){(uint16_t)reg, (uint8_t)size, (uint8_t)flags};
}

static void add_implicit_operands(Reading *r)
{
    unsigned traits = r->inst->traits, mask = reading_size(r, 'm');
    if (traits & READS_VCC)
        reading_add(r, REG_VCC, mask, OPERAND_READ | OPERAND_MASK | OPERAND_IMPLICIT);
    if (traits & READS_M0)
        reading_add(r, r->family->m0_code, 1, OPERAND_READ | OPERAND_IMPLICIT);
    if (traits & WRITES_EXEC)
        reading_add(r, REG_EXEC, mask, OPERAND_WRITTEN | OPERAND_MASK | OPERAND_IMPLICIT);
}

static const Encoding *find_encoding(Generation generation, uint32_t word)
{
    for (const Encoding *e = encodings; e < encodings + sizeof encodings / sizeof *encodings; e++)
        if (word >> (32 - e->prefix_bits) == e->prefix && e->generations >> generation & 1)
            return e;
    return NULL;
}

void decoder_init(Decoder *decoder, const Family *family, unsigned wave)
{
    decoder->family = family;
    decoder->wave = wave;
    opcodes_index(&decoder->index, family->generation);
}

void decoder_read(const Decoder *decoder, const uint32_t *words, size_t count, uint32_t at, Instruction *inst)
{
    Reading r = {.decoder = decoder, .family = decoder->family, .inst = inst};
    for (size_t i = 0; i < LONGEST_INSTRUCTION && at + i < count; i++)
        r.words[i] = words[at + i];

    const Instruction blank = {.name = ".long",
                               .at = at,
                               .length = 1,
                               .waits = {NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT},
                               .attribute = NO_ATTRIBUTE};
    const Encoding *encoding = find_encoding(r.family->generation, r.words[0]);
    *inst = blank;
    if (encoding) {
        inst->bits = r.words[0] | (uint64_t)r.words[1] << 32;
        inst->length = encoding->length;
        inst->format = encoding->format;
        inst->unit = encoding->unit;
        readers[inst->unit](&r);
        add_implicit_operands(&r);
        if (r.has_literal)
            inst->literal = r.words[inst->length++];
    }

    if (!inst->opcode || inst->length > count - at) {
        const char *fault = inst->opcode ? "the code ends within this instruction" : "this word starts no instruction";
        *inst = blank;
        inst->fault = fault;
    }
}
