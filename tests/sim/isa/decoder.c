/* Words, opcodes and operands: the parts that every encoding has. */
#include "tests/sim/isa/decoder.h"

enum { INLINE_ZERO = 128, INLINE_64 = 192, INLINE_MINUS_16 = 208, INLINE_FLOATS = 240 };

static const struct {
    uint16_t half;
    uint32_t single;
    uint64_t wide;
} inline_floats[] = {
    {0x3800, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf000000, 0xbfe0000000000000}, /* 0.5 */
    {0x3c00, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf800000, 0xbff0000000000000}, /* 1 */
    {0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc0000000, 0xc000000000000000}, /* 2 */
    {0x4400, 0x40800000, 0x4010000000000000}, {0xc400, 0xc0800000, 0xc010000000000000}, /* 4 */
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},                                           /* 1 / (2 pi) */
};

void sim_require(Decoder *decoder, bool condition, const char *problem)
{
    if (!condition)
        sim_fail(decoder->machine, "%s", problem);
}

uint32_t sim_next_word(Decoder *decoder)
{
    unsigned at = decoder->instruction->size;
    sim_require(decoder, at + 4 <= decoder->size, "the instruction runs past the end of the code");
    decoder->instruction->size += 4;
    return load_word(decoder->bytes + at);
}

uint64_t sim_both_words(Decoder *decoder, uint32_t word, Field reserved)
{
    uint64_t words = word | (uint64_t)sim_next_word(decoder) << 32;
    sim_require(decoder, !(words & reserved), "reserved bits are set, or those of a mode that is not modelled");
    return words;
}

const Opcode *sim_take_opcode(Decoder *decoder, Unit unit, Encoding encoding, unsigned code)
{
    const Opcode *op = sim_find_opcode(sim_features(decoder->machine)->generation, encoding, code);
    if (!op)
        sim_fail(decoder->machine, "unknown instruction 0x%08x: %s opcode 0x%x", load_word(decoder->bytes),
                 sim_encodings[encoding].name, code);
    decoder->instruction->unit = unit;
    decoder->instruction->op = op;
    return op;
}

static bool names_registers(unsigned code, unsigned count)
{
    if (code >= OPERAND_VGPR)
        return code + count <= OPERAND_CONSTANT;
    if (code < SGPR_COUNT)
        return code + count <= OPERAND_VCC + 2; /* a tuple may run on into VCC */
    if (code == OPERAND_VCC || code == OPERAND_EXEC || code == OPERAND_NULL)
        return count <= 2;
    return count == 1 && (code == OPERAND_VCC + 1 || code == OPERAND_EXEC + 1 || code == OPERAND_M0);
}

Operand sim_registers(Decoder *decoder, unsigned code, unsigned count)
{
    if (count == 0)
        return (Operand){0};
    code = code == decoder->dialect->null_code ? OPERAND_NULL : code == decoder->dialect->m0_code ? OPERAND_M0 : code;
    if (!names_registers(code, count))
        sim_fail(decoder->machine, "operand code %u does not start %u register(s) that a shader may use", code, count);
    if (code < SGPR_COUNT && code % least(count, 4) != 0)
        sim_fail(decoder->machine, "s[%u:%u] is misaligned", code, code + count - 1);
    return (Operand){.code = code, .count = count, .type = 'u'};
}

static unsigned dwords_of(const Decoder *decoder, char type)
{
    return type == 'm' ? decoder->wave_size / 32 : is_wide(type) ? 2 : 1;
}

Operand sim_result(Decoder *decoder, unsigned code, char type)
{
    Operand result = sim_registers(decoder, code, dwords_of(decoder, type));
    result.type = type;
    return result;
}

static Operand whole_source(Decoder *decoder, unsigned code, char type)
{
    Operand source = {.code = OPERAND_CONSTANT, .count = dwords_of(decoder, type), .type = type};

    if (code >= INLINE_ZERO && code <= INLINE_MINUS_16) {
        source.constant = code <= INLINE_64 ? code - INLINE_ZERO : (uint64_t)INLINE_64 - code;
    } else if (code >= INLINE_FLOATS && code < INLINE_FLOATS + COUNT_OF(inline_floats)) {
        unsigned row = code - INLINE_FLOATS;
        uint32_t narrow = type == 'h' ? inline_floats[row].half : inline_floats[row].single;
        source.constant = source.count == 2 ? inline_floats[row].wide : narrow;
    } else if (code == OPERAND_LITERAL) {
        if (!decoder->has_literal)
            decoder->literal = sim_next_word(decoder);
        decoder->has_literal = true;
        source.code = OPERAND_LITERAL;
        source.constant = type == 'l' ? (uint64_t)sign_extend(decoder->literal, 32) : decoder->literal;
        source.constant <<= is_double(type) ? 32 : 0;
    } else if (code >= OPERAND_VCCZ && code <= OPERAND_SCC) {
        source.code = code;
    } else {
        return sim_result(decoder, code, type);
    }
    source.constant &= low_bits(32 * source.count);
    return source;
}

Operand sim_source(Decoder *decoder, unsigned code, char type)
{
    Operand source = whole_source(decoder, code, type);
    if (is_short(type))
        source.width = 16;
    return source;
}

void sim_count_sources(Instruction *instruction)
{
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        if (instruction->sources[i].count > 0)
            instruction->source_count = i + 1;
}
