/*
 * Sweeps the blocks whose facts have changed, in the order of their addresses, until none has. Code from a compiler
 * takes a sweep more than its loops are deep. A hostile graph could take far more, so work and memory are bounded.
 */
#include "daemon/shaderctl/verify/flow.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t base, per_word, most;
} Budget;

/* In facts carried past an instruction, and in facts stored. Real shaders take up to 200 and 1.5 a word. */
static const Budget work_budget = {1 << 26, 1 << 10, INT64_C(1) << 31}, room_budget = {1 << 21, 4, 1 << 23};

enum { DECODING_WORK = 4 };

/* Sorted by key. */
typedef struct {
    Fact *items;
    uint32_t count, capacity;
} Facts;

typedef struct {
    Facts facts;
    bool reached, changed;
} Entry;

struct Flow {
    const Program *program;
    const Analysis *analysis;
    Entry *entries; /* of each block */
    Facts now, next;
    uint32_t sweep_end, again_start, again_end; /* the blocks of this sweep, and of the next */
    int64_t work_left, room_left;
    bool is_final, out_of_memory;
};

static bool is_stuck(const Flow *flow)
{
    return flow->out_of_memory || flow->work_left < 0 || flow->room_left < 0;
}

static uint64_t key(const Fact *fact)
{
    return (uint64_t)fact->kind << 34 | (uint64_t)fact->reg << 18 | (uint64_t)fact->detail << 2 |
           fact->lane.was_idle << 1 | fact->lane.active;
}

/* Returns whether that changed the first. */
static bool merge(Fact *fact, const Fact *other)
{
    bool is_younger = other->age < fact->age;
    if (other->age <= fact->age) {
        fact->age = other->age;
        fact->origin = other->origin;
    }
    return lane_join(&fact->lane, &other->lane) || is_younger;
}

static bool reserve(Flow *flow, Facts *facts, uint32_t count)
{
    if (count <= facts->capacity)
        return true;
    uint32_t capacity = count + facts->capacity / 2;
    Fact *items = realloc(facts->items, capacity * sizeof *items);
    flow->out_of_memory |= !items;
    if (items) {
        flow->room_left -= capacity - facts->capacity;
        *facts = (Facts){items, facts->count, capacity};
    }
    return items;
}

void flow_keep(const Step *step, Fact fact)
{
    Flow *flow = step->flow;
    Facts *facts = &flow->next;
    uint32_t at = facts->count;
    while (at > 0 && key(&facts->items[at - 1]) > key(&fact))
        at--;
    flow->work_left -= 1 + (facts->count - at) / 8;

    if (at > 0 && key(&facts->items[at - 1]) == key(&fact)) {
        merge(&facts->items[at - 1], &fact);
    } else if (reserve(flow, facts, facts->count + 1)) {
        if (at < facts->count)
            memmove(facts->items + at + 1, facts->items + at, (facts->count - at) * sizeof fact);
        facts->items[at] = fact;
        facts->count++;
    }
}

void flow_begin(const Step *step, Fact fact, unsigned flags, unsigned first, unsigned end)
{
    const Instruction *inst = step->inst;
    fact.origin = inst->at;
    for (const Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
        for (fact.reg = operand->reg; operand_holds(operand, fact.reg); fact.reg++)
            if ((operand->flags & flags) == flags && fact.reg >= first && fact.reg < end)
                flow_keep(step, fact);
}

bool flow_is_final(const Step *step)
{
    return step->flow->is_final;
}

void flow_blame(const Step *step, Fact fact, const char *rule, const char *verb, const char *state)
{
    if (!flow_is_final(step))
        return;
    Instruction origin;
    program_read(step->program, fact.origin, &origin);
    report(&step->program->reporter, step->inst, rule, "%s %s, which %s at 0x%x %s", verb,
           report_register(fact.reg).text, origin.name, 4 * fact.origin, state);
}

static void copy(Flow *flow, Facts *to, const Facts *from)
{
    to->count = reserve(flow, to, from->count) ? from->count : 0;
    if (to->count > 0)
        memcpy(to->items, from->items, to->count * sizeof(Fact));
}

static void advance(Flow *flow)
{
    Facts spare = flow->now;
    flow->now = flow->next;
    flow->next = spare;
    flow->next.count = 0;
}

/* Leaves the facts at the block's end in `now`, and its last instruction in `inst`. */
static void walk(Flow *flow, uint32_t index, Instruction *inst)
{
    const Block *block = &flow->program->blocks[index];
    const Step step = {flow->program, inst, flow};
    uint32_t at = block->start;

    copy(flow, &flow->now, &flow->entries[index].facts);
    do {
        program_read(flow->program, at, inst);
        for (uint32_t i = 0; i < flow->now.count; i++)
            flow->analysis->carry(&step, flow->now.items[i]);
        if (flow->analysis->create)
            flow->analysis->create(&step);
        advance(flow);
        flow->work_left -= DECODING_WORK;
        at += inst->length;
    } while (at <= block->last && !is_stuck(flow));
}

/* Joins `now` into a block's entry, and returns whether that changed it. */
static bool join(Flow *flow, Entry *entry, bool has_lanes)
{
    const Step step = {flow->program, NULL, flow};
    const Facts *old = &entry->facts;
    bool changed = !entry->reached;
    uint32_t i = 0;

    for (uint32_t k = 0; k < flow->now.count; k++) {
        Fact fact = flow->now.items[k];
        if (!has_lanes && fact.lane.active)
            continue;
        for (; i < old->count && key(&old->items[i]) < key(&fact); i++)
            flow_keep(&step, old->items[i]);
        if (i < old->count && key(&old->items[i]) == key(&fact)) {
            changed |= merge(&old->items[i], &fact);
        } else {
            flow_keep(&step, fact);
            changed = true;
        }
    }
    for (; i < old->count; i++)
        flow_keep(&step, old->items[i]);

    if (changed)
        copy(flow, &entry->facts, &flow->next);
    flow->next.count = 0;
    entry->reached = true;
    return changed;
}

static void follow(Flow *flow, uint32_t from, uint32_t to, bool has_lanes)
{
    if (to == NO_BLOCK || !join(flow, &flow->entries[to], has_lanes))
        return;
    flow->entries[to].changed = true;
    uint32_t *end = to > from ? &flow->sweep_end : &flow->again_end;
    if (to >= *end)
        *end = to + 1;
    if (to <= from && to < flow->again_start)
        flow->again_start = to;
}

static void sweep(Flow *flow)
{
    uint32_t index = flow->again_start;
    flow->sweep_end = flow->again_end;
    flow->again_start = NO_BLOCK;
    flow->again_end = 0;

    for (; index < flow->sweep_end && !is_stuck(flow); index++) {
        flow->work_left--;
        if (!flow->entries[index].changed)
            continue;
        Instruction last;
        flow->entries[index].changed = false;
        walk(flow, index, &last);
        follow(flow, index, flow->program->blocks[index].next, last.role != ROLE_SKIP_FULL);
        follow(flow, index, flow->program->blocks[index].taken, last.role != ROLE_SKIP_EMPTY);
    }
}

static void solve(Flow *flow)
{
    flow->again_start = NO_BLOCK;
    flow->analysis->enter(&(Step){flow->program, NULL, flow});
    advance(flow);
    follow(flow, 0, 0, true);
    while (flow->again_start != NO_BLOCK && !is_stuck(flow))
        sweep(flow);

    flow->is_final = true;
    for (uint32_t index = 0; index < flow->program->block_count && !is_stuck(flow); index++) {
        Instruction last;
        if (flow->entries[index].reached)
            walk(flow, index, &last);
    }
}

static int64_t allow(const Budget *budget, const Program *program)
{
    int64_t amount = budget->base + budget->per_word * program->end;
    return amount < budget->most ? amount : budget->most;
}

bool flow_run(const Program *program, const Analysis *analysis, RpcError *error)
{
    Flow flow = {.program = program,
                 .analysis = analysis,
                 .entries = calloc(program->block_count, sizeof(Entry)),
                 .work_left = allow(&work_budget, program),
                 .room_left = allow(&room_budget, program)};
    if (!flow.entries)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    solve(&flow);
    for (uint32_t index = 0; index < program->block_count; index++)
        free(flow.entries[index].facts.items);
    free(flow.entries);
    free(flow.now.items);
    free(flow.next.items);
    if (flow.out_of_memory)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    return !is_stuck(&flow) ||
           RPC_FAIL(error, RPC_LIMIT, "the code keeps too much in flight on too many paths to check");
}
