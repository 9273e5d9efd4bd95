/*
 * Liveness in one backward sweep, which ignores back edges. What it misses is simple: whatever is live into a loop's
 * header is live throughout the loop, and the allocator pins that.
 *
 * The sweep gives up as soon as more is live than could fit, so its cost is bounded by the size of the register file.
 */
#include "codegen/machine/registers.h"

typedef struct {
    uint32_t *temps;
    uint32_t count, limit;
    TempList snapshot; /* `temps` is NULL once the set has changed */
} LiveSet;

enum { NOT_LIVE = 0, DEFINED = UINT32_MAX };

typedef struct {
    Program *p;
    LiveSet wave, lanes;
    uint32_t *place; /* of each temporary in its set, from 1 */
} Liveness;

static LiveSet *set_of(Liveness *l, uint32_t temp)
{
    return mir_temp(l->p, temp)->bank == BANK_VGPR ? &l->lanes : &l->wave;
}

/*
 * Returns whether it was dead. An SGPR can be defined in an arm that the wave may skip, and used by those lanes later;
 * above its definition it is dead all the same.
 */
static bool revive(Liveness *l, LiveSet *set, uint32_t temp)
{
    if (l->place[temp] != NOT_LIVE)
        return false;
    set->temps[set->count++] = temp;
    l->place[temp] = set->count;
    set->snapshot.temps = NULL;
    return true;
}

/* Returns whether it was dead. */
static bool define(Liveness *l, uint32_t temp)
{
    uint32_t place = l->place[temp];
    if (place != NOT_LIVE) {
        LiveSet *set = set_of(l, temp);
        uint32_t last = set->temps[--set->count];
        set->temps[place - 1] = last;
        l->place[last] = place;
        set->snapshot.temps = NULL;
    }
    l->place[temp] = DEFINED;
    return place == NOT_LIVE;
}

static void add_all(Liveness *l, LiveSet *set, TempList list)
{
    if (list.temps != set->snapshot.temps)
        for (uint32_t i = 0; i < list.count; i++)
            revive(l, set, list.temps[i]);
}

static void replace(Liveness *l, LiveSet *set, TempList list)
{
    if (list.temps && list.temps == set->snapshot.temps)
        return;
    while (set->count)
        l->place[set->temps[--set->count]] = NOT_LIVE;
    set->snapshot.temps = NULL;
    add_all(l, set, list);
    if (set->count == list.count)
        set->snapshot = list;
}

static TempList snapshot(Liveness *l, LiveSet *set)
{
    if (!set->snapshot.temps) {
        uint32_t *copy = NEW(l->p->context, uint32_t, set->count);
        set->snapshot = (TempList){memcpy(copy, set->temps, set->count * sizeof *copy), set->count};
    }
    return set->snapshot;
}

static void follow_control(Liveness *l, const Inst *inst, LiveIn *live_in)
{
    LiveIn target = inst->op == P_REPEAT || inst->op == S_ENDPGM ? (LiveIn){0} : live_in[inst->imm];
    bool moves_wave = inst->op != P_LANES_GO && inst->op != P_LANES_MAY_GO,
         moves_lanes = !(inst->flags & INST_WAVE_ONLY);
    bool is_always = inst->op == S_BRANCH || inst->op == P_LANES_GO || inst->op == P_REPEAT || inst->op == S_ENDPGM;
    if (inst->op == P_LABEL || inst->op == P_LOOP) {
        live_in[inst->imm].wave = snapshot(l, &l->wave);
        live_in[inst->imm].lanes = snapshot(l, &l->lanes);
        return;
    }
    if (moves_wave)
        (is_always ? replace : add_all)(l, &l->wave, target.wave);
    if (moves_lanes)
        (is_always ? replace : add_all)(l, &l->lanes, target.lanes);
}

static void set_dies(Operand *operand, bool dies)
{
    operand->flags = (operand->flags & OPERAND_UPDATES) | (dies ? OPERAND_DIES : 0);
}

static void follow_operands(Liveness *l, const Inst *inst)
{
    Operand *operand = inst->operands;
    for (const Operand *reads = mir_first_read(inst); operand < reads; operand++)
        if (operand->kind == OPERAND_TEMP)
            set_dies(operand, define(l, operand->value));
    for (const Operand *end = mir_operands_end(inst); operand < end; operand++)
        if (operand->kind == OPERAND_TEMP)
            set_dies(operand,
                     l->place[operand->value] == NOT_LIVE && revive(l, set_of(l, operand->value), operand->value));
}

static LiveSet new_set(Program *p, uint32_t limit)
{
    /* One step can add a whole list, or an instruction's operands. */
    return (LiveSet){.temps = NEW(p->context, uint32_t, 2 * limit + UINT8_MAX), .limit = limit};
}

Bank find_liveness(Program *p, LiveIn *live_in)
{
    enum { VCC_SIZE = 2 };
    Liveness l = {.p = p, .place = NEW_ZEROED(p->context, uint32_t, p->temps.count)};
    l.wave = new_set(p, p->limits[BANK_SGPR] + VCC_SIZE + p->limits[BANK_ALL_LANES]);
    l.lanes = new_set(p, p->limits[BANK_VGPR]);

    for (uint32_t at = p->code.count; at-- > 0;) {
        const Inst *inst = &p->code.items[at];
        if (isa_has(inst->op, ISA_CONTROL))
            follow_control(&l, inst, live_in);
        else
            follow_operands(&l, inst);
        if (l.wave.count > l.wave.limit)
            return BANK_SGPR;
        if (l.lanes.count > l.lanes.limit)
            return BANK_VGPR;
    }
    if (l.wave.count || l.lanes.count)
        context_fail(p->context, CODEGEN_INTERNAL, "a temporary is used, but never defined");
    return ALL_FIT;
}
