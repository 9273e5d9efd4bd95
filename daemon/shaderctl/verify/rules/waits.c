/*
 * Wait counters. A fact is an unfinished event that holds a register, and its age is how many events have since joined
 * its queue. A queue finishes in order, so a wait for N ends the facts of age N and more, whatever else the counter
 * counts. Scalar loads finish in any order, and so never age.
 *
 * Each fact follows one lane, since a register that is held in the lanes of one arm of a branch is free in the other.
 */
#include "daemon/shaderctl/verify/rules/rules.h"

typedef enum {
    EVENT_LOAD,
    EVENT_SAMPLE,
    EVENT_RAY,
    EVENT_LDS,
    EVENT_GDS,
    EVENT_SCALAR,
    EVENT_MESSAGE,
    EVENT_PARAMETER,
    EVENT_GDS_SOURCES,
    EVENT_COLOUR_EXPORT,
    EVENT_POSITION_EXPORT,
    EVENT_PRIMITIVE_EXPORT,
    EVENT_PARAMETER_EXPORT,
    EVENT_COUNT,
    ANY_LANE, /* no event: what is known of a lane, for the facts that begin here to start from */
} Event;

typedef struct {
    Counter counter;
    bool in_order;
    bool holds_sources; /* and EXEC, against writes; the others hold their destinations against any use */
} EventRule;

static const EventRule events[EVENT_COUNT] = {
    [EVENT_LOAD] = {COUNTER_VM, true, false},
    [EVENT_SAMPLE] = {COUNTER_VM, true, false},
    [EVENT_RAY] = {COUNTER_VM, true, false},
    [EVENT_LDS] = {COUNTER_LGKM, true, false},
    [EVENT_GDS] = {COUNTER_LGKM, true, false},
    [EVENT_SCALAR] = {COUNTER_LGKM, false, false},
    [EVENT_MESSAGE] = {COUNTER_LGKM, true, false},
    [EVENT_PARAMETER] = {COUNTER_EXP, true, false},
    [EVENT_GDS_SOURCES] = {COUNTER_EXP, true, true},
    [EVENT_COLOUR_EXPORT] = {COUNTER_EXP, true, true},
    [EVENT_POSITION_EXPORT] = {COUNTER_EXP, true, true},
    [EVENT_PRIMITIVE_EXPORT] = {COUNTER_EXP, true, true},
    [EVENT_PARAMETER_EXPORT] = {COUNTER_EXP, true, true},
};

static const char *const counter_names[COUNTER_COUNT] = {"vmcnt", "vscnt", "lgkmcnt", "expcnt"};

enum {
    VECTOR_LOADS = 1 << EVENT_LOAD | 1 << EVENT_SAMPLE | 1 << EVENT_RAY,
    OLDEST = 63,
    MOST_EXPORTS = 7,     /* in flight: the next one stalls */
    LDS_CONTENTS = 0xffff /* in place of a register */
};

static Event export_event(unsigned target)
{
    return target >= TARGET_PARAM0                         ? EVENT_PARAMETER_EXPORT
           : target == TARGET_PRIM                         ? EVENT_PRIMITIVE_EXPORT
           : target >= TARGET_POS0 && target < TARGET_PRIM ? EVENT_POSITION_EXPORT
                                                           : EVENT_COLOUR_EXPORT;
}

/* A bit for each event that the instruction begins. Stores hold no register, and are left out. */
static unsigned events_of(const Instruction *inst)
{
    switch (inst->unit) {
    case UNIT_SALU: return inst->role == ROLE_MESSAGE ? 1 << EVENT_MESSAGE : 0;
    case UNIT_SMEM: return 1 << EVENT_SCALAR;
    case UNIT_LDSDIR: return 1 << EVENT_PARAMETER;
    case UNIT_LDS: return inst->is_gds ? 1 << EVENT_GDS | 1 << EVENT_GDS_SOURCES : 1 << EVENT_LDS;
    case UNIT_EXPORT: return 1U << export_event(inst->export.target);
    case UNIT_VMEM:
        if (inst->format == FORMAT_FLAT)
            return 1U << EVENT_LDS | (unsigned)inst->returns << EVENT_LOAD;
        if (!inst->returns)
            return 0;
        if (inst->role == ROLE_RAY)
            return 1 << EVENT_RAY;
        return inst->traits & (HAS_SAMPLER | VIA_SAMPLER) ? 1 << EVENT_SAMPLE : 1 << EVENT_LOAD;
    default: return 0;
    }
}

static unsigned queue_of(const Program *p, Event event)
{
    bool is_ordered = !p->stage->resources || !p->stage->resources->unordered_memory;
    return is_ordered && VECTOR_LOADS >> event & 1 ? VECTOR_LOADS : 1U << event;
}

/* The two halves of a WGP share the LDS and not its queue, and s_barrier waits for nothing. */
static bool breaks_barrier(const Step *step, Fact fact)
{
    const VerifyResources *resources = step->program->stage->resources;
    if (fact.reg != LDS_CONTENTS || step->inst->role != ROLE_BARRIER || !resources || !resources->wgp_mode)
        return false;
    if (flow_is_final(step))
        report(&step->program->reporter, step->inst, "lgkmcnt", "the LDS access at 0x%x may not have finished",
               4 * fact.origin);
    return true;
}

/* Whether the instruction's use of the register comes to nothing in a lane that is not active. */
static bool spares_inactive_lanes(const Instruction *inst, unsigned reg, unsigned use)
{
    return inst->unit >= UNIT_VALU && inst->unit != UNIT_LDSDIR && !(inst->traits & CROSS_LANE) &&
           (reg >= REG_VGPR || !(use & OPERAND_WRITTEN));
}

static bool clashes(const Step *step, Fact fact)
{
    const EventRule *rule = &events[fact.kind];
    unsigned use = instruction_use(step->inst, fact.reg);
    /* Every wave begins with a lane, which shares its whole path. That one answers for the scalar unit. */
    if (!use || (!fact.lane.active && (fact.lane.was_idle || spares_inactive_lanes(step->inst, fact.reg, use))))
        return false;

    /* A later event of the same kind writes later, so it may have the same destination. */
    bool follows = rule->in_order && events_of(step->inst) == 1U << fact.kind;
    bool reads = use & OPERAND_READ && !rule->holds_sources, overwrites = use & OPERAND_WRITTEN && !follows;
    if (reads || overwrites)
        flow_blame(step, fact, counter_names[rule->counter], reads ? "it reads" : "it overwrites",
                   rule->holds_sources ? "may not have read yet" : "may not have written yet");
    return reads || overwrites;
}

static bool stays_in_flight(const Step *step, Fact *fact)
{
    const EventRule *rule = &events[fact->kind];
    if (fact->age >= step->inst->waits[rule->counter] || breaks_barrier(step, *fact) || clashes(step, *fact))
        return false;
    fact->age += rule->in_order && events_of(step->inst) & queue_of(step->program, fact->kind) && fact->age < OLDEST;
    return rule->counter != COUNTER_EXP || fact->age < MOST_EXPORTS;
}

/* A scalar register is held against every lane, and a VGPR against those that take part. */
static void begin_events(const Step *step, Lane lane)
{
    const Instruction *inst = step->inst;
    bool holds_vgprs = lane.active || step->program->family->loads_hold_all_lanes;

    for (unsigned begun = events_of(inst); begun; begun &= begun - 1) {
        Fact fact = {.kind = __builtin_ctz(begun), .origin = inst->at, .lane = lane};
        bool holds_sources = events[fact.kind].holds_sources;
        fact.lane.was_idle &= fact.kind == EVENT_SCALAR;
        flow_begin(step, fact, holds_sources ? OPERAND_READ : OPERAND_WRITTEN, 0, holds_vgprs ? REG_END : REG_SCALARS);
        for (fact.reg = REG_EXEC; holds_sources && fact.reg < REG_EXEC + step->program->stage->wave / 32; fact.reg++)
            flow_keep(step, fact);
        fact.reg = LDS_CONTENTS;
        if (fact.kind == EVENT_LDS && inst->unit == UNIT_LDS && inst->access != ACCESS_NONE && lane.active)
            flow_keep(step, fact);
    }
}

static void carry(const Step *step, Fact fact)
{
    if (fact.kind != ANY_LANE && !stays_in_flight(step, &fact))
        return;

    Lane outcomes[MOST_OUTCOMES];
    unsigned count = lane_step(&fact.lane, step->inst, step->program->stage->wave, outcomes);
    for (unsigned i = 0; i < count; i++) {
        fact.lane = outcomes[i];
        /* Joined, lanes that wait at different depths would forget the masks that will bring them back. */
        fact.detail = lane_group(&fact.lane);
        flow_keep(step, fact);
        if (fact.kind == ANY_LANE)
            begin_events(step, fact.lane);
    }
}

static void enter(const Step *step)
{
    flow_keep(step, (Fact){.kind = ANY_LANE, .lane.was_idle = true});
    flow_keep(step, (Fact){.kind = ANY_LANE, .lane.active = true});
}

const Analysis wait_analysis = {.enter = enter, .carry = carry};
