/* VOP1, VOP2, VOPC, VOP3, VOP3P and VOPD, with SDWA and DPP. Each form names the operand codes, then adds its
 * modifiers. */
#include "tests/sim/isa/decoder.h"

enum { FIRST_VOP2 = 0x100, FIRST_VOP3_ONLY = 0x140, FIRST_VOP1 = 0x180 };
enum { FORM_DPP8 = 233, FORM_DPP8_FETCH_INACTIVE = 234, FORM_SDWA = 249, FORM_DPP16 = 250 };

typedef struct {
    unsigned result; /* the raw field: the opcode says whether it names a VGPR */
    unsigned mask;   /* where a comparison or a carry goes */
    unsigned sources[4];
    bool names_halves; /* the top bit of a 16-bit VGPR's number chooses its half */
} Codes;

static void name_half(Operand *operand)
{
    if (is_vgpr(operand) && is_short(operand->type) && bit(operand->code, 7)) {
        operand->code -= 128;
        operand->shift = 16;
    }
}

static void take_operands(Decoder *decoder, Codes codes)
{
    Instruction *instruction = decoder->instruction;
    const Opcode *op = instruction->op;

    for (unsigned i = 0; op->types[i] != ':'; i++) {
        unsigned code = op->action == DO_READ_LANE ? codes.result : OPERAND_VGPR + codes.result;
        if (op->types[i] == 'm')
            code = op->flags & WRITES_EXEC ? OPERAND_EXEC : codes.mask;
        instruction->results[i] = sim_result(decoder, code, op->types[i]);
    }
    if (op->flags & ACCUMULATES)
        codes.sources[2] = OPERAND_VGPR + codes.result;

    const char *types = source_types(op);
    for (unsigned i = 0; types[i]; i++) {
        unsigned code = types[i] == 'm' && op->flags & IMPLICIT_VCC ? OPERAND_VCC : codes.sources[i];
        sim_require(decoder, types[i] != 'm' || code < SCALAR_REGISTER_COUNT, "a lane mask must be a scalar register");
        instruction->sources[i] = sim_source(decoder, code, types[i]);
    }

    /* A 16-bit result leaves the other half of its register alone. */
    if (is_short(op->types[0])) {
        instruction->results[0].shift = op->flags & HIGH_HALF ? 16 : 0;
        instruction->results[0].width = 16;
        instruction->results[0].preserve = true;
    }
    if (codes.names_halves && !(op->flags & PACKED)) {
        name_half(&instruction->results[0]);
        for (unsigned i = 0; types[i]; i++)
            name_half(&instruction->sources[i]);
    }
    for (unsigned i = 0; op->flags & PACKED && types[i]; i++) {
        instruction->high_halves[i] = instruction->sources[i];
        instruction->high_halves[i].shift = 16;
    }
    if (op->action == DO_SWAP)
        instruction->results[1] = instruction->sources[0];
    if (op->action == DO_PERMUTE_HALVES)
        instruction->shuffle = (Shuffle){.present = true, .fetch_inactive = true, .lanes = UINT64_MAX};
}

static void modify_source(Decoder *decoder, unsigned index, bool negate, bool absolute)
{
    Operand *source = &decoder->instruction->sources[index];
    sim_require(decoder, is_float(source->type) || !(negate || absolute), "neg or abs on a source that is no float");
    source->negate = negate;
    source->absolute = absolute;
}

static void modify_result(Decoder *decoder, bool clamp, unsigned omod)
{
    Instruction *instruction = decoder->instruction;
    bool floating = is_float(instruction->op->types[0]);
    sim_require(decoder, !clamp || floating || instruction->op->flags & SATURATES, "this opcode takes no clamp");
    sim_require(decoder, omod == 0 || floating, "this opcode takes no output modifier");
    instruction->clamp = clamp;
    instruction->omod = omod;
}

static void check_constant_bus(Decoder *decoder)
{
    const Instruction *instruction = decoder->instruction;
    unsigned used = instruction->op->flags & (RELATIVE_SOURCE | RELATIVE_RESULT) ? 1 : 0;
    unsigned limit = instruction->op->flags & ONE_SCALAR ? 1 : 2;

    Operand sources[8], *end = sources;
    for (const Instruction *half = instruction; half; half = half->partner)
        for (const Operand *source = half->sources; source->count > 0; source++)
            *end++ = *source;
    for (const Operand *source = sources; source < end; source++) {
        bool counts = source->code < OPERAND_VGPR && source->code != OPERAND_NULL;
        for (const Operand *earlier = sources; earlier < source; earlier++)
            counts &=
                earlier->code != source->code || (earlier->count != source->count && source->code != OPERAND_LITERAL);
        used += counts;
    }
    if (used > limit)
        sim_fail(decoder->machine, "%u scalars on the constant bus, which carries %u", used, limit);
}

static void check_operands(Decoder *decoder)
{
    const Instruction *instruction = decoder->instruction;
    const Opcode *op = instruction->op;
    const Operand *sources = instruction->sources;

    if (op->action != DO_COMPUTE && op->action != DO_NOTHING) {
        bool wants_vgpr = op->action != DO_WRITE_LANE;
        sim_require(decoder, is_vgpr(&sources[0]) == wants_vgpr, "the first source is of the wrong register kind");
        sim_require(decoder, !is_vgpr(&sources[1]) && !is_vgpr(&sources[2]), "a lane must be selected by a scalar");
        sim_require(decoder, op->action == DO_PERMUTE_ROW || sources[1].code != OPERAND_LITERAL,
                    "a lane cannot be selected by a literal");
    }
    sim_require(decoder, !(op->flags & RELATIVE_SOURCE) || is_vgpr(&sources[0]), "the source must be a VGPR");
    check_constant_bus(decoder);
}

static bool is_plain(const Opcode *op)
{
    return op->action == DO_COMPUTE && !(op->flags & (LITERAL_FACTOR | LITERAL_ADDEND | PACKED)) &&
           !strpbrk(op->types, "qlde");
}

static void select_bits(Decoder *decoder, Operand *operand, unsigned selector)
{
    enum { WORD_0 = 4, DWORD = 6 };
    sim_require(decoder, selector <= DWORD, "reserved SDWA selector");
    operand->width = selector < WORD_0 ? 8 : selector < DWORD ? 16 : 32;
    operand->shift = selector < WORD_0 ? 8 * selector : selector < DWORD ? 16 * (selector - WORD_0) : 0;
}

static void decode_sdwa(Decoder *decoder, Codes codes, uint32_t word)
{
    enum { UNUSED_SIGN = 1, UNUSED_PRESERVE = 2 };
    Instruction *instruction = decoder->instruction;
    bool compares = instruction->op->types[0] == 'm';

    sim_require(decoder, decoder->dialect->has_sdwa, "this generation has no SDWA");
    sim_require(decoder, is_plain(instruction->op) && !(instruction->op->flags & ACCUMULATES),
                "this opcode has no SDWA form");
    sim_require(decoder, !bit(word, 22) && !bit(word, 30), "reserved bits are set");
    codes.sources[0] = field(word, 7, 0) + (bit(word, 23) ? 0 : OPERAND_VGPR);
    codes.sources[1] -= bit(word, 31) ? OPERAND_VGPR : 0;
    if (compares && bit(word, 15))
        codes.mask = field(word, 14, 8);
    take_operands(decoder, codes);
    sim_require(decoder, !decoder->has_literal, "SDWA takes no literal");
    sim_require(decoder, instruction->sources[1].count > 0 || field(word, 31, 27) == 0, "an unused source is set");

    for (unsigned i = 0; i < 2 && instruction->sources[i].count > 0; i++) {
        Operand *source = &instruction->sources[i];
        unsigned control = field(word, 23 + 8 * i, 16 + 8 * i);
        select_bits(decoder, source, field(control, 2, 0));
        source->extend = bit(control, 3);
        sim_require(decoder, !source->extend || !strchr("fh", source->type), "sext on a float");
        modify_source(decoder, i, bit(control, 4), bit(control, 5));
    }
    if (!compares) {
        unsigned unused = field(word, 12, 11);
        sim_require(decoder, unused <= UNUSED_PRESERVE, "reserved dst_unused");
        select_bits(decoder, &instruction->results[0], field(word, 10, 8));
        instruction->results[0].extend = unused == UNUSED_SIGN;
        instruction->results[0].preserve = unused == UNUSED_PRESERVE;
        modify_result(decoder, bit(word, 13), field(word, 15, 14));
    }
}

static unsigned dpp16_source(Decoder *decoder, unsigned control, unsigned lane)
{
    enum { SHIFT_LEFT = 0x100, SHIFT_RIGHT = 0x110, ROTATE_RIGHT = 0x120 };
    enum { MIRROR = 0x140, HALF_MIRROR = 0x141, SHARE = 0x150, XMASK = 0x160 };
    unsigned amount = control % 16, kind = control - amount;

    if (control < SHIFT_LEFT)
        return (lane & ~3U) + (control >> lane % 4 * 2 & 3);
    if (kind == SHIFT_LEFT && amount > 0)
        return lane + amount < 16 ? lane + amount : NO_LANE;
    if (kind == SHIFT_RIGHT && amount > 0)
        return lane >= amount ? lane - amount : NO_LANE;
    if (kind == ROTATE_RIGHT && amount > 0)
        return (lane - amount) % 16;
    if (control == MIRROR || control == HALF_MIRROR)
        return lane ^ (control == MIRROR ? 15 : 7);
    if (kind == SHARE || kind == XMASK)
        return kind == SHARE ? amount : lane ^ amount;
    sim_fail(decoder->machine, "DPP control 0x%x does not exist", control);
}

static bool is_dpp(unsigned form)
{
    return form == FORM_DPP16 || form == FORM_DPP8 || form == FORM_DPP8_FETCH_INACTIVE;
}

static void decode_dpp(Decoder *decoder, Codes codes, uint32_t word)
{
    Shuffle *shuffle = &decoder->instruction->shuffle;
    unsigned form = codes.sources[0];
    sim_require(decoder, is_plain(decoder->instruction->op) && !(decoder->instruction->op->flags & MIXED_SIGNS),
                "this opcode has no DPP form");
    codes.sources[0] = OPERAND_VGPR + field(word, 7, 0);
    take_operands(decoder, codes);

    if (form != FORM_DPP16) {
        *shuffle = (Shuffle){true, form == FORM_DPP8_FETCH_INACTIVE, .zero_missing = true, .lanes = UINT64_MAX};
        for (unsigned lane = 0; lane < 16; lane++)
            shuffle->from[lane] = (lane & 8) + (word >> (8 + lane % 8 * 3) & 7);
        return;
    }

    sim_require(decoder, !bit(word, 17), "reserved bits are set");
    *shuffle = (Shuffle){.present = true, .fetch_inactive = bit(word, 18), .zero_missing = bit(word, 19)};
    for (unsigned lane = 0; lane < 16; lane++)
        shuffle->from[lane] = dpp16_source(decoder, field(word, 16, 8), lane);
    for (unsigned lane = 0; lane < 64; lane++)
        shuffle->lanes |= (uint64_t)(bit(word, 28 + lane / 16) && bit(word, 24 + lane / 4 % 4)) << lane;
    modify_source(decoder, 0, bit(word, 20), bit(word, 21));
    modify_source(decoder, 1, bit(word, 22), bit(word, 23));
}

/* `second` is the one VGPR that a short form names among its sources. */
static Codes short_codes(const Opcode *op, unsigned result, unsigned first, unsigned second)
{
    Codes codes = {result, OPERAND_VCC, .sources = {first, OPERAND_VGPR + second, OPERAND_VCC}};
    if (op->flags & (LITERAL_FACTOR | LITERAL_ADDEND)) {
        codes.sources[2] = codes.sources[1];
        codes.sources[op->flags & LITERAL_FACTOR ? 1 : 2] = OPERAND_LITERAL;
    }
    return codes;
}

void sim_decode_short_vector(Decoder *decoder, uint32_t word)
{
    enum { VOPC = 0x3e, VOP1 = 0x3f }; /* the VOP2 opcodes that stand for the others */
    unsigned code = field(word, 30, 25), first = field(word, 8, 0);
    sim_require(decoder, code != VOP1 || !bit(word, 16), "unknown instruction: a VOP1 opcode above 0x7f");
    code = code == VOPC ? field(word, 24, 17) : code == VOP1 ? FIRST_VOP1 + field(word, 15, 9) : FIRST_VOP2 + code;
    const Opcode *op = sim_take_opcode(decoder, UNIT_VECTOR, ENCODING_VOP, code);

    Codes codes = short_codes(op, field(word, 24, 17), first, field(word, 16, 9));
    codes.names_halves = decoder->dialect->has_half_registers;
    if (first == FORM_SDWA || is_dpp(first))
        (first == FORM_SDWA ? decode_sdwa : decode_dpp)(decoder, codes, sim_next_word(decoder));
    else
        take_operands(decoder, codes);
    check_operands(decoder);
}

/* Sources of one position must lie in different banks. There are four of them, but two for the third position. */
static void check_banks(Decoder *decoder, const Instruction *x, const Instruction *y)
{
    for (unsigned i = 0; i < 3; i++)
        if (is_vgpr(&x->sources[i]) && is_vgpr(&y->sources[i]) &&
            (x->sources[i].code ^ y->sources[i].code) % (i < 2 ? 4 : 2) == 0)
            sim_fail(decoder->machine, "both halves read their source %u from one VGPR bank", i);
}

static void take_dual_half(Decoder *decoder, unsigned code, unsigned result, uint32_t word)
{
    const Opcode *op = sim_take_opcode(decoder, UNIT_VECTOR, ENCODING_VOPD, code);
    take_operands(decoder, short_codes(op, result, field(word, 8, 0), field(word, 16, 9)));
}

void sim_decode_vopd(Decoder *decoder, uint32_t word)
{
    Instruction *x = decoder->instruction, *y = sim_allocate(decoder->machine, 1, sizeof *y);
    uint32_t high = sim_next_word(decoder);
    sim_require(decoder, decoder->wave_size == 32, "VOPD needs wave32");
    take_dual_half(decoder, field(word, 25, 22), field(high, 31, 24), word);

    /* Either half may be the one to read the literal, which they share. */
    y->size = x->size;
    decoder->instruction = y;
    take_dual_half(decoder, field(word, 21, 17), field(high, 23, 17) << 1 | !bit(high, 24), high);
    sim_count_sources(y);
    decoder->instruction = x;
    x->size = y->size;
    x->partner = y;

    check_banks(decoder, x, y);
    check_constant_bus(decoder);
}

/* The long forms' own modifiers, which the caller then applies, replace those of a DPP word. */
static void take_long_operands(Decoder *decoder, Codes *codes)
{
    enum { DPP16_MODIFIERS = 0xf << 20 };
    if (!is_dpp(codes->sources[0]) || !decoder->dialect->has_long_dpp) {
        take_operands(decoder, *codes);
        return;
    }
    uint32_t word = sim_next_word(decoder);
    decode_dpp(decoder, *codes, codes->sources[0] == FORM_DPP16 ? word & ~(uint32_t)DPP16_MODIFIERS : word);
    codes->sources[0] = decoder->instruction->sources[0].code;

    const Operand *second = &decoder->instruction->sources[1];
    sim_require(decoder, !decoder->has_literal && (second->count == 0 || is_vgpr(second)),
                "with DPP, the second source must be a VGPR, and no source a literal");
}

static void select_halves(Decoder *decoder, unsigned op_sel)
{
    Instruction *instruction = decoder->instruction;
    const Opcode *op = instruction->op;

    if (op->action == DO_PERMUTE_ROW) {
        instruction->shuffle = (Shuffle){true, bit(op_sel, 0), bit(op_sel, 1), .lanes = UINT64_MAX};
        op_sel &= ~3U;
    }
    /* Without half registers, an opcode that also has a short form ignores op_sel. */
    bool selects = decoder->dialect->has_half_registers || op->code >= FIRST_VOP1 + 0x80 ||
                   (op->code >= FIRST_VOP3_ONLY && op->code < FIRST_VOP1);
    for (unsigned i = 0; i < 3; i++)
        if (selects && bit(op_sel, i) && is_short(instruction->sources[i].type)) {
            instruction->sources[i].shift = 16;
            op_sel &= ~(1U << i);
        }
    if (selects && bit(op_sel, 3) && is_short(op->types[0])) {
        instruction->results[0].shift = 16;
        if (op->flags & ACCUMULATES)
            instruction->sources[2].shift = 16;
        op_sel &= ~8U;
    }
    sim_require(decoder, op_sel == 0, "this opcode takes no such op_sel");
}

void sim_decode_vop3(Decoder *decoder, uint32_t word)
{
    const Opcode *op = sim_take_opcode(decoder, UNIT_VECTOR, ENCODING_VOP, field(word, 25, 16));
    uint32_t high = sim_next_word(decoder);
    bool short_only = op->flags & (LITERAL_FACTOR | LITERAL_ADDEND | PACKED) || op->action == DO_SWAP ||
                      op->action == DO_PERMUTE_HALVES || (op->action == DO_READ_LANE && !source_types(op)[1]);
    sim_require(decoder, !short_only, "this opcode has no VOP3 form");

    /* A second result takes the bits of abs and op_sel. */
    bool carries = op->types[0] != ':' && op->types[1] == 'm';
    Codes codes = {field(word, 7, 0), carries ? field(word, 14, 8) : field(word, 7, 0),
                   .sources = {field(high, 8, 0), field(high, 17, 9), field(high, 26, 18)}};
    take_long_operands(decoder, &codes);

    for (unsigned i = 0; i < 3; i++) {
        /* LLVM writes 0 in an unused field, and ACO the constant 0. */
        bool unused = decoder->instruction->sources[i].count == 0;
        sim_require(decoder, !unused || codes.sources[i] == 0 || codes.sources[i] == 128, "an unused source is set");
        modify_source(decoder, i, bit(high, 29 + i), !carries && bit(word, 8 + i));
    }
    modify_result(decoder, bit(word, 15), field(high, 28, 27));
    select_halves(decoder, carries ? 0 : field(word, 14, 11));
    check_operands(decoder);
}

/* The fields of VOP3P that have a bit for each source. */
typedef struct {
    unsigned select_low, select_high, negate_low, negate_high;
} Halves;

static void modify_packed(Decoder *decoder, Halves halves)
{
    Instruction *instruction = decoder->instruction;
    for (unsigned i = 0; i < 3; i++) {
        modify_source(decoder, i, bit(halves.negate_high, i), false);
        instruction->high_halves[i] = instruction->sources[i];
        instruction->high_halves[i].shift = 16 * bit(halves.select_high, i);
        modify_source(decoder, i, bit(halves.negate_low, i), false);
        instruction->sources[i].shift = 16 * bit(halves.select_low, i);
    }
}

/* op_sel_hi makes a source a half, op_sel picks which, and neg_hi is abs. */
static void modify_mixed(Decoder *decoder, Halves halves, Codes codes)
{
    Operand *sources = decoder->instruction->sources;
    for (unsigned i = 0; i < 3; i++) {
        if (bit(halves.select_high, i)) {
            sources[i] = sim_source(decoder, codes.sources[i], 'h');
            sources[i].shift = 16 * bit(halves.select_low, i);
        }
        modify_source(decoder, i, bit(halves.negate_low, i), bit(halves.negate_high, i));
    }
}

static void modify_dot(Decoder *decoder, Halves halves)
{
    if (decoder->instruction->op->flags & MIXED_SIGNS) {
        decoder->instruction->signs = halves.negate_low & 3;
        halves.negate_low &= ~3U;
    }
    sim_require(decoder,
                (halves.select_low | halves.negate_low | halves.negate_high) == 0 && halves.select_high % 4 == 3,
                "a dot product that selects or negates halves is not modelled");
}

void sim_decode_vop3p(Decoder *decoder, uint32_t word)
{
    const Opcode *op = sim_take_opcode(decoder, UNIT_VECTOR, ENCODING_VOP3P, field(word, 22, 16));
    uint32_t high = sim_next_word(decoder);
    Halves halves = {field(word, 13, 11), field(high, 28, 27) | bit(word, 14) << 2, field(high, 31, 29),
                     field(word, 10, 8)};
    Codes codes = {.result = field(word, 7, 0),
                   .sources = {field(high, 8, 0), field(high, 17, 9), field(high, 26, 18)}};
    take_long_operands(decoder, &codes);

    if (op->flags & PACKED)
        modify_packed(decoder, halves);
    else if (source_types(op)[0] == 'f')
        modify_mixed(decoder, halves, codes);
    else
        modify_dot(decoder, halves);
    modify_result(decoder, bit(word, 15), 0);
    check_operands(decoder);
}
