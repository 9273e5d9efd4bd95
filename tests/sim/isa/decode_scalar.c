/* SOP1, SOP2, SOPC, SOPK and SOPP. Implicit operands and immediates become ordinary sources. */
#include "tests/sim/isa/decoder.h"

enum { S_CODE_END = 0x1f };

static Operand immediate(uint32_t word, char type)
{
    uint32_t value = type == 'i' ? (uint32_t)sign_extend(word, 16) : field(word, 15, 0);
    return (Operand){.constant = value, .code = OPERAND_CONSTANT, .count = 1, .type = type};
}

static void take_operands(Decoder *decoder, const Opcode *op, unsigned result, unsigned first, unsigned second)
{
    Instruction *instruction = decoder->instruction;
    const char *types = source_types(op);
    if (op->types[0] != ':')
        instruction->results[0] = sim_result(decoder, result, op->types[0]);
    if (types[0])
        instruction->sources[0] = sim_source(decoder, first, types[0]);
    if (types[0] && types[1])
        instruction->sources[1] = sim_source(decoder, second, types[1]);
}

static void decode_sop1(Decoder *decoder, uint32_t word)
{
    const Opcode *op = sim_take_opcode(decoder, UNIT_SCALAR, ENCODING_SOP1, field(word, 15, 8));
    unsigned result = field(word, 22, 16);
    take_operands(decoder, op, result, field(word, 7, 0), op->flags & ACCUMULATES ? result : OPERAND_EXEC);
    bool needs_register = op->flags & RELATIVE_SOURCE || (op->action == DO_JUMP && source_types(op)[0]);
    sim_require(decoder, !needs_register || field(word, 7, 0) < SCALAR_REGISTER_COUNT, "the source must be a register");
    if (op->flags & (SAVES_EXEC | WRITES_EXEC))
        decoder->instruction->results[1] = decoder->instruction->sources[1];
}

static void decode_sopk(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    const Opcode *op = sim_take_opcode(decoder, UNIT_SCALAR, ENCODING_SOPK, field(word, 27, 23));
    const char *types = source_types(op);
    Operand named = sim_registers(decoder, field(word, 22, 16), 1);

    if (op->types[0] != ':')
        instruction->results[0] = named;
    instruction->sources[0] = named;
    instruction->sources[strlen(types) - 1] = immediate(word, types[0]);
}

static void decode_sopp(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    sim_require(decoder, field(word, 22, 16) != S_CODE_END, "execution reached s_code_end");
    const Opcode *op = sim_take_opcode(decoder, UNIT_SCALAR, ENCODING_SOPP, field(word, 22, 16));

    char type = source_types(op)[0];
    sim_require(decoder, type || field(word, 15, 0) == 0, "reserved bits are set");
    if (type)
        instruction->sources[0] = immediate(word, type);
    if (op->action == DO_BRANCH_IF || op->action == DO_BRANCH_UNLESS)
        instruction->sources[1] = sim_implicit(op->detail);
    if (op->action == DO_WAIT) {
        instruction->awaited = 1 << COUNTER_VM | 1 << COUNTER_EXP | 1 << COUNTER_LGKM;
        instruction->outstanding[COUNTER_VM] = sim_extract(word, decoder->dialect->wait.vm);
        instruction->outstanding[COUNTER_EXP] = sim_extract(word, decoder->dialect->wait.exp);
        instruction->outstanding[COUNTER_LGKM] = sim_extract(word, decoder->dialect->wait.lgkm);
    }
}

void sim_decode_scalar(Decoder *decoder, uint32_t word)
{
    enum { SOPK = 0x60, SOP1 = 0x7d, SOPC = 0x7e, SOPP = 0x7f }; /* the SOP2 opcodes that stand for the others */
    unsigned code = field(word, 29, 23);

    if (code == SOPP) {
        decode_sopp(decoder, word);
    } else if (code == SOP1) {
        decode_sop1(decoder, word);
    } else if (code >= SOPK && code != SOPC) {
        decode_sopk(decoder, word);
    } else {
        const Opcode *op = code == SOPC ? sim_take_opcode(decoder, UNIT_SCALAR, ENCODING_SOPC, field(word, 22, 16))
                                        : sim_take_opcode(decoder, UNIT_SCALAR, ENCODING_SOP2, code);
        take_operands(decoder, op, field(word, 22, 16), field(word, 7, 0), field(word, 15, 8));
    }
}
