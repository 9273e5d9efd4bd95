/* SMEM, DS, MUBUF, MTBUF, global, scratch and MIMG. */
#include "tests/sim/isa/decoder.h"
#include "tests/sim/isa/integers.h"

const DimShape sim_dims[8] = {
    [DIM_1D] = {"1D", 1, false, false},
    [DIM_2D] = {"2D", 2, false, false},
    [DIM_3D] = {"3D", 3, false, false},
    [DIM_CUBE] = {"CUBE", 2, true, false},
    [DIM_1D_ARRAY] = {"1D_ARRAY", 1, true, false},
    [DIM_2D_ARRAY] = {"2D_ARRAY", 2, true, false},
    [DIM_MSAA] = {"2D_MSAA", 2, false, true},
    [DIM_MSAA_ARRAY] = {"2D_MSAA_ARRAY", 2, true, true},
};

static Operand vgprs(Decoder *decoder, uint32_t word, unsigned low, unsigned count)
{
    return sim_registers(decoder, OPERAND_VGPR + field(word, low + 7, low), count);
}

static unsigned data_dwords(const Opcode *op)
{
    return op->flags & SHORT_DATA ? (op->detail + 1) / 2 : op->flags & FORMATTED ? op->detail : (op->detail + 3) / 4;
}

static void select_half(Instruction *instruction)
{
    const Opcode *op = instruction->op;
    Operand *data = op->action == DO_STORE ? &instruction->sources[SOURCE_DATA] : &instruction->results[0];
    if (op->flags & (LOW_HALF | HIGH_HALF)) {
        data->width = 16;
        data->shift = op->flags & HIGH_HALF ? 16 : 0;
    }
}

static void forbid_bits(Decoder *decoder, uint32_t set)
{
    sim_require(decoder, set == 0, "reserved bits are set, or those of a mode that is not modelled");
}

void sim_decode_smem(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    const Opcode *op = sim_take_opcode(decoder, UNIT_SCALAR_MEMORY, ENCODING_SMEM, field(word, 25, 18));
    uint32_t high = sim_both_words(decoder, word, decoder->dialect->smem.reserved) >> 32;

    sim_require(decoder, field(word, 12, 6) < OPERAND_M0, "a scalar load cannot write M0 or EXEC");
    instruction->results[0] = sim_registers(decoder, field(word, 12, 6), data_dwords(op));
    instruction->sources[SOURCE_BASE] = sim_registers(decoder, 2 * field(word, 5, 0), op->flags & BUFFERED ? 4 : 2);
    instruction->sources[SOURCE_SCALAR] = sim_registers(decoder, field(high, 31, 25), 1);
    instruction->offset = (int32_t)sign_extend(high, 21);
    sim_require(decoder, instruction->offset >= 0 || !(op->flags & BUFFERED), "the offset is negative");
}

void sim_decode_ds(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    const Opcode *op = sim_take_opcode(decoder, UNIT_LDS, ENCODING_DS, field(word, 25, 18));
    uint32_t high = sim_next_word(decoder);
    unsigned dwords = data_dwords(op);

    forbid_bits(decoder, field(word, 17, 16));
    instruction->offset = (int32_t)field(word, 15, 0);
    if (op->flags & PAIRED) {
        unsigned scale = op->detail * (op->flags & STRIDE_64 ? 64 : 1);
        instruction->offset = (int32_t)(field(word, 7, 0) * scale);
        instruction->offset2 = (int32_t)(field(word, 15, 8) * scale);
    }

    if (op->action == DO_COUNT_LANES) {
        instruction->results[0] = vgprs(decoder, high, 24, 1);
        return;
    }

    /* A swizzle has no address, and keeps its data in that field. */
    instruction->sources[op->action == DO_SWIZZLE ? SOURCE_DATA : SOURCE_ADDRESS] =
        op->flags & BY_LANE ? sim_implicit(OPERAND_M0) : vgprs(decoder, high, 0, 1);
    if (op->action != DO_LOAD && op->action != DO_SWIZZLE)
        instruction->sources[SOURCE_DATA] = vgprs(decoder, high, 8, dwords);
    if (op->flags & TWO_DATA)
        instruction->sources[SOURCE_DATA2] = vgprs(decoder, high, 16, dwords);
    if (op->action == DO_ATOMIC ? op->flags & RETURNS : op->action != DO_STORE)
        instruction->results[0] = vgprs(decoder, high, 24, op->flags & PAIRED ? 2 * dwords : dwords);
    select_half(instruction);
}

/* The data and result of a vector memory instruction, whose fields start at bits `data` and `result` of `high`. */
static void take_data(Decoder *decoder, uint32_t high, unsigned data, unsigned result, unsigned dwords, bool glc,
                      bool dlc)
{
    Instruction *instruction = decoder->instruction;
    const Opcode *op = instruction->op;
    bool writes = op->action == DO_STORE || op->action == DO_ATOMIC;

    sim_require(decoder, !(writes && dlc && decoder->dialect->hangs_on_dlc_writes),
                "dlc on a store or an atomic can hang gfx10.3");
    if (writes)
        instruction->sources[SOURCE_DATA] = vgprs(decoder, high, data, dwords);
    if (op->flags & TWO_DATA)
        instruction->sources[SOURCE_DATA2] =
            sim_registers(decoder, instruction->sources[SOURCE_DATA].code + dwords, dwords);
    if (!writes || (op->action == DO_ATOMIC && glc))
        instruction->results[0] = vgprs(decoder, high, result, dwords);
    select_half(instruction);
}

static void take_buffer_operands(Decoder *decoder, uint64_t words)
{
    Instruction *instruction = decoder->instruction;
    const Dialect *dialect = decoder->dialect;
    uint32_t high = words >> 32;

    instruction->offset = (int32_t)field(words, 11, 0);
    instruction->short_data = instruction->op->flags & SHORT_DATA;
    instruction->has_offset = words & dialect->buffer.has_offset;
    instruction->has_index = words & dialect->buffer.has_index;
    instruction->sources[SOURCE_ADDRESS] = vgprs(decoder, high, 0, instruction->has_index + instruction->has_offset);
    instruction->sources[SOURCE_BASE] = sim_registers(decoder, 4 * field(high, 20, 16), 4);
    sim_require(decoder, field(high, 31, 24) != OPERAND_LITERAL, "soffset cannot be a literal");
    instruction->sources[SOURCE_SCALAR] = sim_source(decoder, field(high, 31, 24), 'u');
    take_data(decoder, high, 8, 8, data_dwords(instruction->op), words & dialect->buffer.glc,
              words & dialect->buffer.dlc);
}

void sim_decode_mubuf(Decoder *decoder, uint32_t word)
{
    const Opcode *op = sim_take_opcode(decoder, UNIT_BUFFER, ENCODING_MUBUF, field(word, 25, 18));
    uint64_t words = sim_both_words(decoder, word, decoder->dialect->buffer.reserved);
    if (op->action == DO_NOTHING)
        forbid_bits(decoder, field(word, 15, 0));
    else
        take_buffer_operands(decoder, words);
}

void sim_decode_mtbuf(Decoder *decoder, uint32_t word)
{
    uint64_t words = sim_both_words(decoder, word, decoder->dialect->buffer.typed_reserved);
    sim_take_opcode(decoder, UNIT_BUFFER, ENCODING_MTBUF, sim_extract(words, decoder->dialect->buffer.typed_opcode));
    decoder->instruction->format = field(word, 25, 19);
    sim_require(decoder, decoder->instruction->format != 0, "the format is 0, which is invalid");
    take_buffer_operands(decoder, words);
}

/* Without a bit for its VGPR, scratch takes an offset from one side at most. */
static void take_scratch_address(Decoder *decoder, uint64_t words)
{
    enum { NO_ADDRESS = 0x7f };
    Field has_vgpr = decoder->dialect->flat.has_vgpr;
    unsigned scalar = field(words, 54, 48);
    bool is_null = scalar == decoder->dialect->null_code;

    Operand *sources = decoder->instruction->sources;
    sources[SOURCE_ADDRESS] = vgprs(decoder, words >> 32, 0, has_vgpr ? (words & has_vgpr) != 0 : is_null);
    sources[SOURCE_BASE] = sim_registers(decoder, scalar, !is_null && (has_vgpr || scalar != NO_ADDRESS));
}

/* The 64-bit address comes from either side. */
static void take_global_address(Decoder *decoder, uint64_t words)
{
    unsigned scalar = field(words, 54, 48);
    bool is_null = scalar == decoder->dialect->null_code;
    forbid_bits(decoder, sim_extract(words, decoder->dialect->flat.has_vgpr));
    decoder->instruction->sources[SOURCE_ADDRESS] = vgprs(decoder, words >> 32, 0, is_null ? 2 : 1);
    decoder->instruction->sources[SOURCE_BASE] = sim_registers(decoder, scalar, is_null ? 0 : 2);
}

void sim_decode_flat(Decoder *decoder, uint32_t word)
{
    enum { SCRATCH = 1, GLOBAL = 2 };
    const Dialect *dialect = decoder->dialect;
    unsigned segment = sim_extract(word, dialect->flat.segment);
    sim_require(decoder, segment == SCRATCH || segment == GLOBAL, "unknown instruction: flat addressing");

    Unit unit = segment == SCRATCH ? UNIT_SCRATCH : UNIT_GLOBAL;
    const Opcode *op = sim_take_opcode(decoder, unit, ENCODING_FLAT, field(word, 25, 18));
    uint64_t words = sim_both_words(decoder, word, dialect->flat.reserved);
    bool exists = op->action == DO_ATOMIC ? segment == GLOBAL : op->action != DO_NOTHING && !(op->flags & FORMATTED);
    sim_require(decoder, exists, "unknown instruction: this segment has no such opcode");

    (segment == SCRATCH ? take_scratch_address : take_global_address)(decoder, words);
    decoder->instruction->offset = (int32_t)sign_extend(word, count_ones(dialect->flat.offset));
    take_data(decoder, words >> 32, 8, 24, data_dwords(op), words & dialect->flat.glc, words & dialect->flat.dlc);
}

/* With a16, the coordinates and what follows them go two to a register. */
static unsigned image_address_count(const Instruction *instruction)
{
    const Opcode *op = instruction->op;
    const DimShape *shape = &sim_dims[instruction->dim];
    if (op->action == DO_QUERY)
        return 1;
    unsigned before = count_ones(op->flags & (HAS_OFFSET | HAS_BIAS | HAS_REFERENCE)) +
                      (op->flags & HAS_GRADIENTS ? 2 * shape->axes : 0);
    unsigned rest = shape->axes + takes_layer(op, instruction->dim) + shape->multisampled +
                    count_ones(op->flags & (HAS_LEVEL | HAS_MIN_LEVEL));
    return before + (instruction->short_address ? (rest + 1) / 2 : rest);
}

/* With NSA, each further word names four more registers. Those that have no name follow the last that has. */
static void take_image_address(Decoder *decoder, unsigned first, unsigned extra_words)
{
    Instruction *instruction = decoder->instruction;
    unsigned count = image_address_count(instruction);
    /* LLVM gives image_get_lod an array's layer and ACO does not. Only in 1D does that change the length. */
    count +=
        instruction->op->action == DO_QUERY_LEVEL && instruction->dim == DIM_1D_ARRAY && count == 1 && extra_words > 0;
    unsigned named = extra_words > 0 ? (unsigned)least(count, decoder->dialect->image_address_slots) : 1;
    if (extra_words != (named + 2) / 4)
        sim_fail(decoder->machine, "%u NSA word(s) do not fit an address of %u dwords", extra_words, count);

    uint32_t names = 0;
    for (unsigned i = 0, number = first; i < count; i++, number++) {
        if (i > 0 && i < named) {
            names = i % 4 == 1 ? sim_next_word(decoder) : names >> 8;
            number = names & 0xff;
        }
        instruction->sources[SOURCE_ADDRESS + i] = sim_registers(decoder, OPERAND_VGPR + number, 1);
    }
}

static unsigned image_data_dwords(Decoder *decoder)
{
    const Opcode *op = decoder->instruction->op;
    unsigned dmask = decoder->instruction->dmask, halved = decoder->instruction->short_data;

    sim_require(decoder, dmask != 0, "dmask is 0");
    sim_require(decoder, !halved || (op->action != DO_ATOMIC && op->action != DO_QUERY && op->action != DO_QUERY_LEVEL),
                "this opcode takes no d16");
    if (op->action == DO_GATHER) {
        sim_require(decoder, count_ones(dmask) == 1, "a gather's dmask must name one channel");
        return 4 >> halved;
    }
    if (op->action == DO_ATOMIC) {
        sim_require(decoder, dmask == (op->flags & TWO_DATA ? 3 : 1), "dmask does not fit a 32-bit atomic");
        return 1;
    }
    return (count_ones(dmask) + halved) >> halved;
}

void sim_decode_mimg(Decoder *decoder, uint32_t word)
{
    Instruction *instruction = decoder->instruction;
    const Dialect *dialect = decoder->dialect;
    const Opcode *op =
        sim_take_opcode(decoder, UNIT_IMAGE, ENCODING_MIMG,
                        sim_extract(word, dialect->image.opcode) | sim_extract(word, dialect->image.opcode_top) << 7);
    uint64_t words = sim_both_words(decoder, word, dialect->image.reserved);
    uint32_t high = words >> 32;
    bool samples = op->action == DO_SAMPLE || op->action == DO_GATHER || op->action == DO_QUERY_LEVEL;

    instruction->dim = (Dim)sim_extract(words, dialect->image.dim);
    instruction->dmask = field(word, 11, 8);
    instruction->unnormalised = words & dialect->image.unnormalised;
    instruction->short_address = words & dialect->image.a16;
    instruction->short_data = words & dialect->image.d16;

    const DimShape *shape = &sim_dims[instruction->dim];
    bool needs_levels = samples || (op->flags & HAS_LEVEL && op->action != DO_QUERY);
    sim_require(decoder, !(shape->multisampled && needs_levels), "a multisampled image has no levels to read");
    sim_require(decoder, op->action != DO_GATHER || shape->axes == 2, "a gather needs two axes");
    sim_require(decoder, instruction->unnormalised || (op->action != DO_STORE && op->action != DO_ATOMIC),
                "an image store or atomic needs unorm");

    take_image_address(decoder, field(high, 7, 0), sim_extract(words, dialect->image.extra_words));
    instruction->sources[SOURCE_BASE] = sim_registers(decoder, 4 * field(high, 20, 16), 8);
    instruction->sources[SOURCE_SCALAR] =
        sim_registers(decoder, 4 * sim_extract(words, dialect->image.sampler), samples ? 4 : 0);
    take_data(decoder, high, 8, 8, image_data_dwords(decoder), words & dialect->image.glc, words & dialect->image.dlc);
}
