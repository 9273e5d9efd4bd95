/*
 * The vector ALU. Every source is read for all lanes before any result is written. On the way in a value is moved
 * between lanes, cut to its bits, and modified; on the way out it is scaled, clamped, and merged into its register.
 */
#include "tests/sim/core/units.h"

#include <math.h>

#define SIGN_BIT UINT32_C(0x80000000)
#define DEFAULT_NAN UINT32_C(0xffc00000)

static void fetch(const Wave *wave, const Operand *source, uint64_t *values)
{
    if (!is_vgpr(source)) {
        uint64_t value = sim_read_scalar(wave, source);
        for (unsigned lane = 0; lane < wave->size; lane++)
            values[lane] = value;
        return;
    }
    const uint32_t *low = sim_lanes(wave, source, 0), *high = source->count == 2 ? sim_lanes(wave, source, 1) : NULL;
    for (unsigned lane = 0; lane < wave->size; lane++)
        values[lane] = low[lane] | (high ? (uint64_t)high[lane] << 32 : 0);
}

/* Returns the lanes that go on to write a result. `flip` turns a row of 16 lanes into the row that it reads. */
static uint64_t fetch_shuffled(const Wave *wave, const Operand *source, const Shuffle *shuffle, unsigned flip,
                               uint64_t *values)
{
    uint64_t exec = sim_exec(wave), lanes = exec & shuffle->lanes;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        unsigned within = shuffle->from[lane % 16], from = ((lane & ~15U) ^ flip) + within;
        bool readable = within != NO_LANE && (shuffle->fetch_inactive || bit(exec, from));
        values[lane] = readable ? sim_lanes(wave, source, 0)[from] : 0;
        if (!readable && !shuffle->zero_missing)
            lanes &= ~(UINT64_C(1) << lane);
    }
    return lanes;
}

static void prepare(const Wave *wave, const Opcode *op, const Operand *source, uint64_t *values)
{
    bool flush = source->type == 'f' && (op->flags & FLUSHES || !(wave->mode.denormals32 & KEEP_INPUT_DENORMALS));
    if (!flush && !source->width && source->type != 'h' && !source->negate && !source->absolute)
        return;

    for (unsigned lane = 0; lane < wave->size; lane++) {
        uint32_t bits = (uint32_t)values[lane];
        if (source->width > 0)
            bits = field(bits, source->shift + source->width - 1, source->shift);
        if (source->extend)
            bits = (uint32_t)sign_extend(bits, source->width);
        if (source->type == 'w' || source->type == 's')
            bits = source->type == 's' ? (uint32_t)sign_extend(bits, 16) : field(bits, 15, 0);
        if (source->type == 'h')
            bits = as_bits(sim_from_half(wave->mode.denormals16 & KEEP_INPUT_DENORMALS ? bits : sim_flush_half(bits)));
        if (flush)
            bits = as_bits(sim_flush(as_float(bits)));
        values[lane] = (source->absolute ? bits & ~SIGN_BIT : bits) ^ (source->negate ? SIGN_BIT : 0);
    }
}

/* The first NaN among the sources passes through, made quiet. */
static float choose_nan(const Instruction *instruction, const uint64_t *sources)
{
    for (unsigned i = 0; i < 3 && i < instruction->source_count; i++)
        if (strchr("fhb", instruction->sources[i].type) && isnan(as_float((uint32_t)sources[i])))
            return as_float((uint32_t)sources[i] | QUIET_NAN_BIT);
    return as_float(DEFAULT_NAN);
}

static uint32_t finish_float(const Instruction *instruction, FloatMode mode, float value)
{
    static const float scales[] = {1, 2, 4, 0.5F};
    bool half = instruction->results[0].type == 'h';
    bool keeps_denormals = (half ? mode.denormals16 : mode.denormals32) & KEEP_OUTPUT_DENORMALS;

    /* The hardware ignores omod in IEEE mode and when denormals are kept. It turns -0 into +0. */
    if (instruction->omod && !mode.ieee && !keeps_denormals && !isnan(value))
        value = sim_flush(value * scales[instruction->omod]) + 0.0F;
    if (instruction->clamp && (mode.dx10_clamp || !isnan(value)))
        value = value > 0 ? fminf(value, 1) : 0;

    if (half)
        return keeps_denormals ? sim_to_half(value, false) : sim_flush_half(sim_to_half(value, false));
    return as_bits(keeps_denormals && !(instruction->op->flags & FLUSHES) ? value : sim_flush(value));
}

static uint64_t finish(const Wave *wave, const Instruction *instruction, uint64_t result, const uint64_t *sources)
{
    char type = instruction->results[0].type;
    float value = as_float((uint32_t)result);
    if (type == 'f' || type == 'h')
        return finish_float(instruction, wave->mode, isnan(value) ? choose_nan(instruction, sources) : value);
    if (instruction->clamp)
        return (uint64_t)(type == 'i' ? confine((int64_t)result, INT32_MIN, INT32_MAX)
                                      : confine((int64_t)result, 0, UINT32_MAX));
    return result;
}

static void write_result(Wave *wave, const Operand *result, unsigned lane, uint64_t value)
{
    uint32_t *low = &sim_lanes(wave, result, 0)[lane];
    if (result->width > 0) {
        uint64_t kept = result->preserve ? *low & ~(low_bits(result->width) << result->shift) : 0;
        value = result->extend ? (uint64_t)sign_extend(value, result->width) : value & low_bits(result->width);
        value = kept | value << result->shift;
    }
    *low = (uint32_t)value;
    if (result->count == 2)
        sim_lanes(wave, result, 1)[lane] = (uint32_t)(value >> 32);
    for (unsigned i = 0; i < result->count; i++)
        if (result->code - OPERAND_VGPR + i >= wave->program->allocated_vgprs) /* a shared one */
            sim_lanes(wave, result, i)[lane ^ 32] = sim_lanes(wave, result, i)[lane];
}

static void compute(Wave *wave, const Instruction *instruction)
{
    const Opcode *op = instruction->op;
    const Operand *results = instruction->results;
    uint64_t lanes = sim_exec(wave), mask_in = 0, mask_out = 0;
    uint64_t values[3][64] = {0};

    for (unsigned i = 0; i < instruction->source_count; i++) {
        const Operand *source = &instruction->sources[i];
        if (source->type == 'm') {
            mask_in = sim_read_scalar(wave, source);
            break;
        }
        if (i == 0 && instruction->shuffle.present)
            lanes = fetch_shuffled(wave, source, &instruction->shuffle, 0, values[i]);
        else
            fetch(wave, source, values[i]);
        prepare(wave, op, source, values[i]);
    }

    bool compares = results[0].type == 'm';
    Alu alu = {.mode = wave->mode};
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(lanes, lane))
            continue;
        uint64_t sources[] = {values[0][lane], values[1][lane], values[2][lane]};
        alu.lane = lane;
        alu.flag = bit(mask_in, lane);
        uint64_t result = op->compute((Value){sources[0]}, (Value){sources[1]}, (Value){sources[2]}, &alu);
        mask_out |= (uint64_t)(compares ? result != 0 : alu.flag) << lane;
        if (!compares)
            write_result(wave, &results[0], lane, finish(wave, instruction, result, sources));
    }
    sim_write_scalar(wave, &results[compares ? 0 : 1], mask_out);
}

static void permute_rows(Wave *wave, const Instruction *instruction)
{
    const Operand *sources = instruction->sources;
    uint64_t selectors = sim_read_scalar(wave, &sources[1]) | sim_read_scalar(wave, &sources[2]) << 32;
    Shuffle shuffle = instruction->shuffle;
    for (unsigned lane = 0; lane < 16; lane++)
        shuffle.from[lane] = field(selectors, 4 * lane + 3, 4 * lane);

    uint64_t values[64];
    uint64_t lanes = fetch_shuffled(wave, &sources[0], &shuffle, instruction->op->detail, values);
    for (unsigned lane = 0; lane < wave->size; lane++)
        if (bit(lanes, lane))
            write_result(wave, &instruction->results[0], lane, values[lane]);
}

static void swap(Wave *wave, const Instruction *instruction)
{
    uint32_t *a = sim_lanes(wave, &instruction->results[0], 0), *b = sim_lanes(wave, &instruction->results[1], 0);
    for (unsigned lane = 0; lane < wave->size; lane++)
        if (bit(sim_exec(wave), lane)) {
            uint32_t old = a[lane];
            a[lane] = b[lane];
            b[lane] = old;
        }
}

static unsigned chosen_lane(const Wave *wave, const Instruction *instruction)
{
    if (instruction->source_count > 1)
        return sim_read_scalar(wave, &instruction->sources[1]) & (wave->size - 1);
    return sim_exec(wave) ? __builtin_ctzll(sim_exec(wave)) : 0;
}

void sim_run_vector(Wave *wave, const Instruction *instruction)
{
    const Operand *result = &instruction->results[0], *source = &instruction->sources[0];
    switch (instruction->op->action) {
    case DO_COMPUTE: compute(wave, instruction); break;
    case DO_PERMUTE_ROW: permute_rows(wave, instruction); break;
    case DO_SWAP: swap(wave, instruction); break;
    case DO_READ_LANE:
        sim_write_scalar(wave, result, sim_lanes(wave, source, 0)[chosen_lane(wave, instruction)]);
        break;
    case DO_WRITE_LANE:
        write_result(wave, result, chosen_lane(wave, instruction), sim_read_scalar(wave, source));
        break;
    default: break;
    }
}
