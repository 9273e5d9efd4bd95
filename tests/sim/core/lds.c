/* The local data share, and the lane shuffles that use its crossbar. */
#include "tests/sim/core/access.h"
#include "tests/sim/core/units.h"

/* Out of range, a dword reads as 0 and a write to it vanishes. */
static void transfer(Wave *wave, const Instruction *instruction, unsigned lane, uint32_t address, const Operand *source,
                     uint32_t *loaded)
{
    const Opcode *op = instruction->op;
    Region *lds = &wave->group->lds;
    unsigned alignment = op->detail == 12 ? 16 : op->detail, piece = sim_piece_size(op);
    if (address % alignment != 0)
        sim_fail(wave->machine, "LDS address %u in lane %u is not aligned to %u bytes", address, lane, alignment);

    uint32_t data[4] = {0};
    sim_read_lane(wave, source, lane, data);
    for (unsigned i = 0; i * piece < op->detail; i++) {
        Span span = {lds, (uint64_t)address + 4 * i, piece};
        if (span.offset + piece > lds->size)
            continue;
        sim_transfer(wave, instruction, lane, span, &data[i]);
        memcpy(&loaded[i], &data[i], greatest(piece, 4));
    }
}

static void access_lanes(Wave *wave, const Instruction *instruction)
{
    const Operand *sources = instruction->sources;
    uint64_t exec = sim_exec(wave);

    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(exec, lane))
            continue;
        uint32_t base = instruction->op->flags & BY_LANE ? field(wave->sgprs[OPERAND_M0], 15, 0) + 4 * lane
                                                         : sim_lanes(wave, &sources[SOURCE_ADDRESS], 0)[lane];
        uint32_t loaded[4] = {0};
        transfer(wave, instruction, lane, base + instruction->offset, &sources[SOURCE_DATA], loaded);
        if (instruction->op->flags & PAIRED)
            transfer(wave, instruction, lane, base + instruction->offset2, &sources[SOURCE_DATA2],
                     loaded + instruction->op->detail / 4);
        sim_write_lane(wave, &instruction->results[0], lane, loaded);
    }
}

/* As ACO has it, the address is the offset alone. Every lane gets the old value. */
static void count_lanes(Wave *wave, const Instruction *instruction)
{
    Span span = {&wave->group->lds, (uint64_t)instruction->offset, 4};
    if (span.offset % 4 != 0 || span.offset + 4 > span.region->size)
        sim_fail(wave->machine, "the counter is misaligned, or outside LDS");

    Value old = {0}, count = {__builtin_popcountll(sim_exec(wave))};
    sim_load(wave, span, &old.u);
    uint32_t updated = (uint32_t)instruction->op->compute(old, count, (Value){0}, &(Alu){0});
    sim_store(wave, span, &updated);
    for (unsigned lane = 0; lane < wave->size; lane++)
        if (bit(sim_exec(wave), lane))
            sim_write_lane(wave, &instruction->results[0], lane, &old.u);
}

static unsigned swizzled_lane(Wave *wave, unsigned pattern, unsigned lane)
{
    enum { QUAD = 0x8000, ROTATE = 0xc000, FFT = 0xe000 };
    unsigned low = field(pattern, 4, 0), middle = field(pattern, 9, 5);

    if (pattern < QUAD)
        return ((lane & low) | middle) ^ field(pattern, 14, 10);
    if (pattern < ROTATE)
        return (lane & ~3U) + (pattern >> lane % 4 * 2 & 3);
    if (pattern < FFT)
        return (lane & low) | ((bit(pattern, 10) ? lane - middle : lane + middle) & ~low);
    sim_fail(wave->machine, "the FFT swizzle is not modelled");
}

/* A shuffle stays within its own 32 lanes, and an inactive lane supplies 0. */
static void shuffle_lanes(Wave *wave, const Instruction *instruction)
{
    const uint32_t *data = sim_lanes(wave, &instruction->sources[SOURCE_DATA], 0);
    Action action = instruction->op->action;
    uint64_t exec = sim_exec(wave);
    uint32_t shuffled[64] = {0};

    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(exec, lane))
            continue;
        uint32_t address = 0;
        sim_read_lane(wave, &instruction->sources[SOURCE_ADDRESS], lane, &address);
        unsigned other =
            action == DO_SWIZZLE ? swizzled_lane(wave, instruction->offset, lane) : (address + instruction->offset) / 4;
        other = (lane & 32) + other % 32;
        if (action == DO_PUSH)
            shuffled[other] = data[lane];
        else if (bit(exec, other))
            shuffled[lane] = data[other];
    }
    for (unsigned lane = 0; lane < wave->size; lane++)
        if (bit(exec, lane))
            sim_write_lane(wave, &instruction->results[0], lane, &shuffled[lane]);
}

void sim_run_lds(Wave *wave, const Instruction *instruction)
{
    Action action = instruction->op->action;
    if (action == DO_PULL || action == DO_PUSH || action == DO_SWIZZLE)
        shuffle_lanes(wave, instruction);
    else if (action == DO_COUNT_LANES)
        count_lanes(wave, instruction);
    else
        access_lanes(wave, instruction);
}
