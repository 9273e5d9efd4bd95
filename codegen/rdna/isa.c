#include "codegen/rdna/isa.h"

enum {
    EFFECT = ISA_EFFECT,
    CONTROL = ISA_CONTROL,
    SETS_SCC = ISA_SETS_SCC,
    TESTS_RESULT = ISA_SETS_SCC | ISA_TESTS_RESULT,
    SETS_EXEC = ISA_SETS_EXEC,
    COMMUTES = ISA_COMMUTES,
    FLOAT_IN = ISA_FLOAT_IN,
    FLOAT = ISA_FLOAT_IN | ISA_FLOAT_OUT,
    SHORT_ONLY = ISA_SHORT_ONLY,
    TWO_OFFSETS = ISA_TWO_OFFSETS,
    WIDE = ISA_WIDE,
    WRITES_EARLY = ISA_WRITES_EARLY,
    TRANSCENDENTAL = ISA_TRANSCENDENTAL,
    HALF = ISA_HALF,
    COMPARES = ISA_COMPARES,
    ABSENT = ISA_ABSENT,
};

#define SAME NULL

const InstructionInfo isa_instructions[OPCODE_COUNT] = {
#define INSTRUCTION(name, mnemonic, format, rdna2, rdna3, rdna3_mnemonic, traits) \
    {mnemonic, rdna3_mnemonic, {rdna2, rdna3}},
#include "codegen/rdna/instructions.def"
#undef INSTRUCTION
};

const InstructionClass isa_classes[OPCODE_COUNT] = {
#define INSTRUCTION(name, mnemonic, format, rdna2, rdna3, rdna3_mnemonic, traits) {FORMAT_##format, traits},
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

uint32_t isa_dual_opcode(Opcode op)
{
    switch (op) {
    case V_FMAC_F32: return 0;
    case V_FMAAK_F32: return 1;
    case V_FMAMK_F32: return 2;
    case V_MUL_F32: return 3;
    case V_ADD_F32: return 4;
    case V_SUB_F32: return 5;
    case V_SUBREV_F32: return 6;
    case V_MOV_B32: return 8;
    case V_CNDMASK_B32: return 9;
    case V_MAX_F32: return 10;
    case V_MIN_F32: return 11;
    case V_ADD_NC_U32: return 16;
    case V_LSHLREV_B32: return 17;
    case V_AND_B32: return 18;
    default: return ISA_ABSENT;
    }
}
