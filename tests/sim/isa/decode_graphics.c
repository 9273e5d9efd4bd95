/* VINTRP, with its VOP3 form; VINTERP and LDSDIR, which replace it on RDNA3; and EXP. */
#include "tests/sim/isa/decoder.h"

/* `source` is a VGPR's number, or the coefficient that a move copies. */
static void take_interpolation(Decoder *decoder, unsigned code, unsigned result, unsigned source)
{
    Instruction *instruction = decoder->instruction;
    const Opcode *op = sim_take_opcode(decoder, UNIT_INTERPOLATOR, ENCODING_VINTRP, code);
    bool moves = !source_types(op)[0];

    sim_require(decoder, !moves || source < COEFFICIENT_COUNT, "no such coefficient");
    instruction->coefficient = (Coefficient)(moves ? source : op->detail);
    instruction->results[0] = sim_result(decoder, OPERAND_VGPR + result, op->types[0]);
    if (!moves)
        instruction->sources[0] = sim_source(decoder, OPERAND_VGPR + source, 'f');
    if (op->flags & ACCUMULATES)
        instruction->sources[1] = instruction->results[0];
    instruction->sources[2] = sim_implicit(OPERAND_M0);
}

void sim_decode_vintrp(Decoder *decoder, uint32_t word)
{
    take_interpolation(decoder, field(word, 17, 16), field(word, 25, 18), field(word, 7, 0));
    decoder->instruction->attribute = field(word, 15, 10);
    decoder->instruction->channel = field(word, 9, 8);
}

void sim_decode_long_vintrp(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    uint32_t high = sim_next_word(decoder);
    take_interpolation(decoder, field(word, 17, 16), field(word, 7, 0), field(high, 16, 9));
    instruction->attribute = field(high, 5, 0);
    instruction->channel = field(high, 7, 6);

    Operand *weight = &instruction->sources[0];
    sim_require(decoder, bit(high, 17) == (weight->count > 0), "the source is of the wrong kind");
    sim_require(decoder, !(word & 0x7d00) && !(high & 0xb8000100) && (weight->count > 0 || !bit(word, 15)),
                "reserved bits are set, or those of a mode that is not modelled");
    weight->absolute = bit(word, 9);
    weight->negate = bit(high, 30);
    instruction->clamp = bit(word, 15);
}

void sim_decode_vinterp(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    const Opcode *op = sim_take_opcode(decoder, UNIT_VECTOR, ENCODING_VINTERP, field(word, 22, 16));
    uint32_t high = sim_both_words(decoder, word, UINT64_C(3) << 59) >> 32;

    for (unsigned i = 0; i < 4; i++) {
        Operand *operand = i < 3 ? &instruction->sources[i] : &instruction->results[0];
        unsigned code = i < 3 ? field(high, 9 * i + 8, 9 * i) : OPERAND_VGPR + field(word, 7, 0);
        sim_require(decoder, code >= OPERAND_VGPR, "each source must be a VGPR");
        *operand = sim_source(decoder, code, i < 3 ? source_types(op)[i] : op->types[0]);
        sim_require(decoder, is_short(operand->type) || !bit(word, 11 + i), "this opcode takes no such op_sel");
        operand->shift = 16 * bit(word, 11 + i);
        operand->negate = i < 3 && bit(high, 29 + i);
        operand->preserve = i == 3;
    }
    instruction->sources[0].broadcast = true;
    instruction->sources[0].quad_lane = quad_lane_of((Coefficient)op->detail);
    instruction->sources[2].broadcast = op->detail == COEFFICIENT_P10;
    instruction->sources[2].quad_lane = quad_lane_of(COEFFICIENT_P0);
    instruction->clamp = bit(word, 15);
    instruction->awaited = 1 << COUNTER_EXP;
    instruction->outstanding[COUNTER_EXP] = field(word, 10, 8);
}

/* Its wait_vdst cures a hazard, which is the static checker's concern. */
void sim_decode_ldsdir(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    sim_take_opcode(decoder, UNIT_INTERPOLATOR, ENCODING_LDSDIR, field(word, 21, 20));
    instruction->results[0] = sim_result(decoder, OPERAND_VGPR + field(word, 7, 0), 'b');
    instruction->sources[0] = sim_implicit(OPERAND_M0);
    instruction->attribute = field(word, 15, 10);
    instruction->channel = field(word, 9, 8);
}

void sim_decode_exp(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    sim_take_opcode(decoder, UNIT_EXPORT, ENCODING_EXP, 0);
    uint32_t high = sim_both_words(decoder, word, decoder->dialect->exp.reserved) >> 32;

    instruction->dmask = field(word, 3, 0);
    instruction->target = field(word, 9, 4);
    instruction->compressed = bit(word, 10);
    instruction->done = bit(word, 11);
    instruction->valid_mask = bit(word, 12);
    sim_require(decoder, bit(decoder->dialect->export_targets, instruction->target), "no such export target");

    for (unsigned channel = 0; channel < 4; channel++) {
        unsigned source = instruction->compressed ? channel / 2 : channel;
        if (bit(instruction->dmask, channel))
            instruction->sources[source] = sim_registers(decoder, OPERAND_VGPR + (high >> 8 * source & 0xff), 1);
    }
}
