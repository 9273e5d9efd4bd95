#include "codegen/rdna/isa.h"

enum {
    EFFECT = ISA_EFFECT,
    CONTROL = ISA_CONTROL,
    SETS_SCC = ISA_SETS_SCC,
    SETS_EXEC = ISA_SETS_EXEC,
    COMMUTES = ISA_COMMUTES,
    FLOAT_IN = ISA_FLOAT_IN,
    FLOAT = ISA_FLOAT_IN | ISA_FLOAT_OUT,
    SHORT_ONLY = ISA_SHORT_ONLY,
    TWO_OFFSETS = ISA_TWO_OFFSETS,
    WRITES_EARLY = ISA_WRITES_EARLY,
};

const InstructionInfo isa_instructions[OPCODE_COUNT] = {
#define INSTRUCTION(name, mnemonic, format, rdna2, traits) {mnemonic, FORMAT_##format, {rdna2}, traits},
#include "codegen/rdna/instructions.def"
#undef INSTRUCTION
};

enum { CODE_ZERO = 128, CODE_BELOW_ZERO = 192, CODE_FIRST_FLOAT = 240, GREATEST_INLINE = 64, LEAST_INLINE = -16 };

enum { MANTISSA = (1 << 23) - 1 };

/* All but the last are powers of two. */
static const struct {
    uint32_t bits;
    const char *name;
} inline_floats[] = {
    {0x3F000000, "0.5"},  {0xBF000000, "-0.5"}, {0x3F800000, "1.0"},  {0xBF800000, "-1.0"},       {0x40000000, "2.0"},
    {0xC0000000, "-2.0"}, {0x40800000, "4.0"},  {0xC0800000, "-4.0"}, {0x3E22F983, "0.15915494"},
};

unsigned isa_constant_code(uint32_t bits)
{
    if (bits <= GREATEST_INLINE)
        return CODE_ZERO + bits;
    if (bits >= (uint32_t)LEAST_INLINE)
        return CODE_BELOW_ZERO - bits;
    for (unsigned i = bits & MANTISSA ? COUNT_OF(inline_floats) - 1 : 0; i < COUNT_OF(inline_floats); i++)
        if (inline_floats[i].bits == bits)
            return CODE_FIRST_FLOAT + i;
    return REGISTER_LITERAL;
}

const char *isa_constant_name(uint32_t bits)
{
    unsigned code = isa_constant_code(bits);
    return code >= CODE_FIRST_FLOAT && code != REGISTER_LITERAL ? inline_floats[code - CODE_FIRST_FLOAT].name : NULL;
}
