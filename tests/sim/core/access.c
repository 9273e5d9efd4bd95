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

uint32_t sim_atomic(Wave *wave, const Instruction *instruction, unsigned lane, Span span)
{
    if (span.offset % 4 != 0)
        sim_fail(wave->machine, "an atomic at byte %" PRIu64 " of %s is misaligned", span.offset, span.region->name);
    check_released(wave, span, true);

    Value old = {load_word(span.region->bytes + span.offset)}, data = {0}, data2 = {0};
    sim_read_lane(wave, &instruction->sources[SOURCE_DATA], lane, &data.u);
    sim_read_lane(wave, &instruction->sources[SOURCE_DATA2], lane, &data2.u);
    uint32_t updated = (uint32_t)instruction->op->compute(old, data, data2, &(Alu){.mode = wave->mode});
    write_span(wave, span, &updated, true, instruction->results[0].count > 0);
    return old.u;
}

uint32_t sim_transfer(Wave *wave, const Instruction *instruction, unsigned lane, Span span, uint32_t data)
{
    const Opcode *op = instruction->op;
    uint32_t loaded = 0;

    if (op->action == DO_ATOMIC)
        return sim_atomic(wave, instruction, lane, span);
    if (op->action == DO_STORE)
        sim_store(wave, span, &data);
    else
        sim_load(wave, span, &loaded);
    return op->flags & SIGNED ? (uint32_t)sign_extend(loaded, 8 * span.size) : loaded;
}
