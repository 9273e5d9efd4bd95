/* One instruction issues at a time, in order, once its ALU sources are ready. Memory is met only at a wait. */
#include "tests/sim/core/timing.h"

#include "tests/sim/bits.h"

enum { QUARTER_RATE_PASSES = 4 };

/* From the last cycle of issue to the result. A unit that works on lanes issues 32 of them a cycle. */
static const struct {
    unsigned latency;
    bool on_lanes;
} units[] = {
    [UNIT_SCALAR] = {2, false},         [UNIT_VECTOR] = {5, true},   [UNIT_INTERPOLATOR] = {5, true},
    [UNIT_EXPORT] = {16, true},         [UNIT_LDS] = {20, true},     [UNIT_BUFFER] = {320, true},
    [UNIT_SCALAR_MEMORY] = {30, false}, [UNIT_GLOBAL] = {320, true}, [UNIT_SCRATCH] = {320, true},
    [UNIT_IMAGE] = {320, true},
};

static void stall(Timing *timing, uint64_t until)
{
    timing->now = timing->now > until ? timing->now : until;
}

static Counter counter_of(const Instruction *instruction)
{
    if (instruction->unit == UNIT_EXPORT || instruction->unit == UNIT_LDS)
        return instruction->unit == UNIT_EXPORT ? COUNTER_EXP : COUNTER_LGKM;
    return instruction->results[0].count > 0 ? COUNTER_VM : COUNTER_VS;
}

static void await_sources(Timing *timing, const Instruction *instruction)
{
    for (const Operand *source = instruction->sources; source < instruction->sources + instruction->source_count;
         source++)
        for (unsigned i = 0; i < source->count && source->code < OPERAND_CONSTANT && source->code != OPERAND_NULL; i++)
            stall(timing, timing->ready[source->code + i]);
}

void sim_time_issue(Timing *timing, const Instruction *instruction, unsigned wave_size)
{
    await_sources(timing, instruction);
    if (instruction->partner)
        await_sources(timing, instruction->partner);

    Unit unit = instruction->unit;
    timing->now +=
        (units[unit].on_lanes ? wave_size / 32 : 1) * (instruction->op->flags & QUARTER_RATE ? QUARTER_RATE_PASSES : 1);
    uint64_t arrival = timing->now - 1 + units[unit].latency;

    if (unit < UNIT_EXPORT) {
        for (const Operand *result = instruction->results; result < instruction->results + 2; result++)
            for (unsigned i = 0; i < result->count; i++)
                timing->ready[result->code + i] = arrival;
        if (instruction->partner)
            timing->ready[instruction->partner->results[0].code] = arrival;
    } else if (unit == UNIT_SCALAR_MEMORY) {
        timing->scalar_arrival = arrival;
    } else if (instruction->op->action != DO_NOTHING) {
        Counter counter = counter_of(instruction);
        timing->arrivals[counter][timing->issued[counter]++ % MAX_OUTSTANDING] = arrival;
    }
}

void sim_time_wait(Timing *timing, Counter counter, unsigned outstanding)
{
    if (timing->issued[counter] > outstanding && outstanding < MAX_OUTSTANDING - 1)
        stall(timing, timing->arrivals[counter][(timing->issued[counter] - outstanding - 1) % MAX_OUTSTANDING]);
    if (counter == COUNTER_LGKM && outstanding == 0)
        stall(timing, timing->scalar_arrival);
}
