/*
 * The vector ALU. Every source is read for all lanes before any result is written. On the way in a value is moved
 * between lanes, cut to its bits, and modified; on the way out it is scaled, clamped, and merged into its register.
 */
#include "tests/sim/core/modifiers.h"
#include "tests/sim/core/units.h"

#include <fenv.h>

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
        values[lane] =
            low[source->broadcast ? lane / 4 * 4 + source->quad_lane : lane] | (high ? (uint64_t)high[lane] << 32 : 0);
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

/* What an operation gives, before any of it is written. */
typedef struct {
    uint64_t lanes, mask;
    uint64_t values[64];
} Outcome;

/* The type of the result says which group's rounding applies. */
static int host_rounding(FloatMode mode, char type)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    return !is_float(type) ? FE_TONEAREST : modes[type == 'f' ? mode.rounding32 : mode.rounding16];
}

static void evaluate(const Wave *wave, const Instruction *instruction, const Operand *sources, Outcome *outcome)
{
    uint64_t values[3][64] = {0}, mask_in = 0;
    *outcome = (Outcome){.lanes = sim_exec(wave)};

    for (unsigned i = 0; i < instruction->source_count; i++) {
        if (sources[i].type == 'm') {
            mask_in = sim_read_scalar(wave, &sources[i]);
            break;
        }
        if (i == 0 && instruction->shuffle.present)
            outcome->lanes = fetch_shuffled(wave, sources, &instruction->shuffle, 0, values[i]);
        else
            fetch(wave, &sources[i], values[i]);
        sim_prepare(wave->mode, instruction->op, &sources[i], values[i], wave->size);
    }

    char type = instruction->results[0].type;
    FloatMode mode = wave->mode;
    if (instruction->op->flags & TRUNCATES)
        mode.rounding32 = mode.rounding16 = ROUND_TOWARD_ZERO;
    int rounding = host_rounding(mode, type);
    if (rounding != FE_TONEAREST)
        fesetround(rounding);
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(outcome->lanes, lane))
            continue;
        Value inputs[] = {{values[0][lane]}, {values[1][lane]}, {values[2][lane]}};
        Alu alu = {mode, lane, bit(mask_in, lane), instruction->signs};
        Value result = {instruction->op->compute(inputs[0], inputs[1], inputs[2], &alu)};
        outcome->mask |= (uint64_t)(type == 'm' ? result.q != 0 : alu.flag) << lane;
        outcome->values[lane] = sim_finish(mode, instruction, result, inputs);
    }
    if (rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
}

static void commit(Wave *wave, const Operand *results, const Outcome *outcome)
{
    bool compares = results[0].type == 'm';
    for (unsigned lane = 0; !compares && lane < wave->size; lane++)
        if (bit(outcome->lanes, lane))
            write_result(wave, &results[0], lane, outcome->values[lane]);
    sim_write_scalar(wave, &results[compares ? 0 : 1], outcome->mask);
}

static void compute(Wave *wave, const Instruction *instruction)
{
    Outcome first, second;
    evaluate(wave, instruction, instruction->sources, &first);
    if (instruction->op->flags & PACKED) {
        Operand high[2] = {instruction->results[0]};
        high->shift = 16;
        evaluate(wave, instruction, instruction->high_halves, &second);
        commit(wave, high, &second);
    } else if (instruction->partner) {
        evaluate(wave, instruction->partner, instruction->partner->sources, &second);
        commit(wave, instruction->partner->results, &second);
    }
    commit(wave, instruction->results, &first);
}

static void permute(Wave *wave, const Instruction *instruction, uint64_t selectors, unsigned flip)
{
    const Operand *sources = instruction->sources;
    Shuffle shuffle = instruction->shuffle;
    for (unsigned lane = 0; lane < 16; lane++)
        shuffle.from[lane] = field(selectors, 4 * lane + 3, 4 * lane);

    uint64_t values[64];
    uint64_t lanes = fetch_shuffled(wave, &sources[0], &shuffle, flip, values);
    for (unsigned lane = 0; lane < wave->size; lane++)
        if (bit(lanes, lane))
            write_result(wave, &instruction->results[0], lane, values[lane]);
}

static void swap(Wave *wave, const Instruction *instruction)
{
    for (unsigned lane = 0; lane < wave->size; lane++) {
        uint32_t values[2] = {0};
        for (unsigned i = 0; i < 2; i++)
            sim_read_lane(wave, &instruction->results[i], lane, &values[i]);
        for (unsigned i = 0; i < 2 && bit(sim_exec(wave), lane); i++)
            sim_write_lane(wave, &instruction->results[i], lane, &values[1 - i]);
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
    case DO_PERMUTE_ROW:
        permute(wave, instruction, sim_read_scalar(wave, &source[1]) | sim_read_scalar(wave, &source[2]) << 32,
                instruction->op->detail);
        break;
    case DO_PERMUTE_HALVES:
        if (wave->size == 64) /* in wave32 it does nothing */
            permute(wave, instruction, UINT64_C(0xfedcba9876543210), 32);
        break;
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
