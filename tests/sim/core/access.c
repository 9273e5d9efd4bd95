/*
 * Memory has no caches here, so a stale value cannot be read. Each dword remembers its last writer instead, and a read
 * that could have been stale on the hardware is an error.
 */
#include "tests/sim/core/access.h"

#include <inttypes.h>

Span sim_span(Wave *wave, uint64_t address, unsigned size)
{
    address = sim_address(address);
    Region *region = sim_region_at(wave->machine, address, size);
    return (Span){region, address - region->address, size};
}

static Counter write_counter(const Wave *wave, Span span)
{
    return span.region == &wave->group->lds ? COUNTER_LGKM : COUNTER_VS;
}

static uint64_t last_dword(Span span)
{
    return (span.offset + span.size - 1) / 4;
}

/* s_barrier does not wait for memory: a write reaches the other waves only if it was waited for first. */
static void check_released(Wave *wave, Span span, bool atomic)
{
    const Group *group = wave->group;
    Counter counter = write_counter(wave, span);

    for (uint64_t dword = span.offset / 4; span.region->writers && dword <= last_dword(span); dword++) {
        const Writer *writer = &span.region->writers[dword];
        bool across_barrier = writer->phase >= group->first_phase && writer->phase < group->phase;
        if (across_barrier && writer->wave != wave->index && !(atomic && writer->atomic) &&
            writer->ticket > group->released[writer->wave][counter])
            sim_fail(wave->machine,
                     "reads byte %" PRIu64 " of %s, which wave %u wrote with no wait (%s) before s_barrier", dword * 4,
                     span.region->name, writer->wave, counter == COUNTER_VS ? "vscnt" : "lgkmcnt");
    }
}

void sim_load(Wave *wave, Span span, void *bytes)
{
    check_released(wave, span, false);
    memcpy(bytes, span.region->bytes + span.offset, span.size);
}

void sim_load_scalar(Wave *wave, Span span, void *bytes)
{
    for (uint64_t dword = span.offset / 4; span.region->writers && dword <= last_dword(span); dword++)
        if (span.region->writers[dword].phase != 0)
            sim_fail(wave->machine,
                     "the dispatch has written byte %" PRIu64 " of %s, which the scalar cache cannot see", dword * 4,
                     span.region->name);
    memcpy(bytes, span.region->bytes + span.offset, span.size);
}

static void write_span(Wave *wave, Span span, const void *bytes, bool atomic, bool returns)
{
    if (!span.region->writers)
        sim_fail(wave->machine, "writes to %s, which is read-only", span.region->name);

    /* A returning atomic counts in vmcnt, where the use of its result orders it. */
    Counter counter = write_counter(wave, span);
    uint32_t ticket = returns && counter == COUNTER_VS ? 0 : wave->waits.issued[counter];
    if (counter == COUNTER_VS && !returns)
        wave->last_store = ticket;
    for (uint64_t dword = span.offset / 4; dword <= last_dword(span); dword++)
        span.region->writers[dword] = (Writer){wave->group->phase, ticket, wave->index, atomic};
    memcpy(span.region->bytes + span.offset, bytes, span.size);
}

void sim_store(Wave *wave, Span span, const void *bytes)
{
    write_span(wave, span, bytes, false, false);
}

static Value atomic_operand(const uint32_t dwords[2], unsigned size)
{
    return (Value){.l = sign_extend(dwords[0] | (uint64_t)dwords[1] << 32, 8 * size)};
}

void sim_atomic(Wave *wave, const Instruction *instruction, unsigned lane, Span span, uint32_t *returned)
{
    if (span.offset % span.size != 0)
        sim_fail(wave->machine, "an atomic at byte %" PRIu64 " of %s is misaligned", span.offset, span.region->name);
    check_released(wave, span, true);

    uint32_t old[2] = {0}, data[2] = {0}, data2[2] = {0};
    memcpy(old, span.region->bytes + span.offset, span.size);
    sim_read_lane(wave, &instruction->sources[SOURCE_DATA], lane, data);
    sim_read_lane(wave, &instruction->sources[SOURCE_DATA2], lane, data2);
    uint64_t updated = instruction->op->compute(atomic_operand(old, span.size), atomic_operand(data, span.size),
                                                atomic_operand(data2, span.size), &(Alu){.mode = wave->mode});
    write_span(wave, span, &updated, true, instruction->results[0].count > 0);
    memcpy(returned, old, span.size);
}

void sim_transfer(Wave *wave, const Instruction *instruction, unsigned lane, Span span, uint32_t *data)
{
    const Opcode *op = instruction->op;
    if (op->action == DO_ATOMIC) {
        sim_atomic(wave, instruction, lane, span, data);
    } else if (op->action == DO_STORE) {
        sim_store(wave, span, data);
    } else {
        uint32_t loaded = 0;
        sim_load(wave, span, &loaded);
        *data = op->flags & SIGNED ? (uint32_t)sign_extend(loaded, 8 * span.size) : loaded;
    }
}
