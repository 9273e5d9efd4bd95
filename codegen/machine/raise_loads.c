/*
 * Raises loads, so that many are in flight at once and other work hides them.
 *
 * There is no dependence graph. Each load in turn walks upwards, taking along the few instructions that compute its
 * address. It stops at a load that it needs or that can start as early, at a write that it might see, at the start of
 * its block, and where too many registers are live.
 */
#include "codegen/machine/schedule.h"

enum { MAX_SLICE = 32 }; /* instructions that a load may take along */

typedef struct {
    uint16_t window;  /* how far it may rise */
    uint16_t stops;   /* a bit for each Kind that it may not pass, if its memory can change */
    uint16_t carries; /* and for each that it may take along */
    uint16_t depth;   /* that it adds for its users */
} LoadRule;

static const LoadRule rules[KIND_COUNT] = {
    [KIND_SCALAR_LOAD] = {128, 0, 1 << KIND_PLAIN, 1},
    [KIND_VECTOR_LOAD] = {256, 1 << KIND_VECTOR_WRITE | 1 << KIND_FENCE, 1 << KIND_PLAIN | 1 << KIND_SCALAR_LOAD, 8},
    [KIND_SHARED_LOAD] = {32, 1 << KIND_SHARED_WRITE | 1 << KIND_FENCE, 1 << KIND_PLAIN, 1},
    [KIND_PARAMETER] = {32, 0, 0, 0},
};

typedef struct {
    uint32_t writer; /* the latest instruction that wrote it */
    uint32_t depth;
} Origin;

typedef struct {
    Schedule *s;
    Origin *origins;  /* of each temporary */
    uint32_t *wanted; /* equals `stamp` for an instruction that the rising load needs */
    uint32_t stamp;
    uint32_t deepest, depth_at_border, depth_at_write;
} Raiser;

static Kind kind_of_arithmetic(const Program *p, const Inst *inst)
{
    Operand result = inst->def_count ? inst->operands[0] : (Operand){0};
    if (result.kind == OPERAND_REGISTER || isa_has(inst->op, ISA_SETS_EXEC) || inst->flags & INST_WHOLE_QUADS ||
        (result.kind && mir_temp(p, result.value)->bank == BANK_ALL_LANES))
        return KIND_BORDER;
    bool is_free = result.kind && !(inst->flags & (INST_GLUED | INST_SUBGROUP)) && !(inst[-1].flags & INST_GLUED);
    return is_free ? KIND_PLAIN : KIND_FIXED;
}

static Kind kind_of(const Program *p, const Inst *inst)
{
    bool has_effect = isa_has(inst->op, ISA_EFFECT);
    if (mir_first_read(inst) != mir_sources(inst))
        return KIND_BORDER; /* an update is not SSA */
    if (isa_is_vector_alu(inst->op))
        return kind_of_arithmetic(p, inst);
    switch (isa_format(inst->op)) {
    case FORMAT_PSEUDO:
        if (inst->op == P_SPLIT)
            return rules[kind_of(p, inst - 1)].window ? KIND_SPLIT : KIND_FIXED;
        if (inst->op == P_COLLECT)
            return KIND_PLAIN;
        return inst->op == P_FENCE ? KIND_FENCE : KIND_BORDER;
    case FORMAT_SOPP: return inst->op == S_BARRIER ? KIND_FENCE : KIND_BORDER;
    case FORMAT_LDSDIR: return KIND_PARAMETER;
    case FORMAT_SMEM: return KIND_SCALAR_LOAD;
    case FORMAT_DS:
        return has_effect                                                  ? KIND_SHARED_WRITE
               : inst->op == DS_SWIZZLE_B32 || inst->op == DS_BPERMUTE_B32 ? KIND_FIXED
                                                                           : KIND_SHARED_LOAD;
    case FORMAT_EXP: return KIND_BORDER;
    default:
        if (isa_format(inst->op) < FORMAT_SMEM)
            return kind_of_arithmetic(p, inst);
        return !inst->source_count ? KIND_FENCE : has_effect ? KIND_VECTOR_WRITE : KIND_VECTOR_LOAD;
    }
}

/* Marks what it reads as wanted. Returns about how many more registers are live once it has run. */
static Pressure take_along(Raiser *r, const Inst *inst)
{
    const Temp *temps = r->s->p->temps.items;
    const Operand *operand = inst->operands;
    Pressure growth = 0;
    for (const Operand *end = mir_sources(inst); operand < end; operand++)
        if (operand->kind == OPERAND_TEMP)
            growth += pressure_of_temp(&temps[operand->value]);
    for (const Operand *end = mir_operands_end(inst); operand < end; operand++)
        if (operand->kind == OPERAND_TEMP) {
            r->wanted[r->origins[operand->value].writer] = r->stamp;
            growth -= r->s->reads[operand->value] == 1 ? pressure_of_temp(&temps[operand->value]) : 0;
        }
    return growth;
}

/* A bank that is over its room already must not grow. */
static bool has_room(const Schedule *s, Pressure live, Pressure growth)
{
    return !(pressure_excess(live + growth, s->room) & pressure_excess(live + growth, live));
}

/* `count` covers the load and its split. The places that it passes sink as it goes. */
static void raise_load(Raiser *r, uint32_t at, uint32_t count)
{
    const Schedule *s = r->s;
    Place *places = s->places, load = places[at], slice[MAX_SLICE + 4];
    const Inst *inst = &s->code[load.inst];
    const LoadRule *rule = &rules[load.kind];
    unsigned stops = 1 << KIND_BORDER | (inst->flags & INST_INVARIANT ? 0 : rule->stops);
    if (inst->flags & (INST_GLC | INST_ORDERED))
        stops |= 1U << load.kind;

    r->stamp++;
    Pressure growth = take_along(r, inst);
    Pressure crowd = load.live;
    uint32_t carried = 0;
    for (; carried < count; carried++)
        slice[carried] = places[at + count - 1 - carried];

    for (uint32_t end = at - min_u32(at - 1, rule->window); at > end;) {
        /* A split goes with its load, and a glued pair is one. */
        uint32_t size = 1 + (places[at - 1].kind == KIND_SPLIT || places[at - 1].is_glued);
        const Place *first = &places[at - size], *last = &places[at - 1];
        if ((stops >> first->kind | stops >> last->kind) & 1 ||
            (first->kind == load.kind && first->depth <= load.depth))
            break;
        bool is_wanted = r->wanted[first->inst] == r->stamp || r->wanted[last->inst] == r->stamp;
        if (is_wanted ? !(rule->carries >> first->kind & 1) || carried > MAX_SLICE : !has_room(s, first->live, growth))
            break;
        for (; size; size--) {
            Place place = places[--at];
            if (is_wanted) {
                growth += take_along(r, &s->code[place.inst]);
                slice[carried++] = place;
            } else {
                crowd = place.live += growth;
                places[at + carried] = place;
            }
        }
    }

    for (; carried; at++) {
        places[at] = slice[--carried];
        places[at].live = crowd;
    }
}

/* Notes where its sources come from, and returns its depth. */
static uint16_t follow_sources(Raiser *r, uint32_t at, Kind kind)
{
    const Inst *inst = &r->s->code[at];
    if (kind == KIND_BORDER)
        r->depth_at_border = r->deepest;
    else if (kind >= KIND_VECTOR_WRITE)
        r->depth_at_write = ++r->deepest;

    uint32_t depth = r->depth_at_border;
    if (rules[kind].stops && !(inst->flags & INST_INVARIANT))
        depth = max_u32(depth, r->depth_at_write);
    uint32_t *producer = r->s->producers[at].insts, *last = producer + 2;
    r->s->producers[at] = (Producers){{0}};
    for (const Operand *source = mir_sources(inst), *end = mir_operands_end(inst); source < end; source++) {
        Origin origin = r->origins[source->kind == OPERAND_TEMP ? source->value : 0];
        depth = max_u32(depth, origin.depth);
        *producer = max_u32(*producer, origin.writer);
        producer += producer < last;
    }

    Origin origin = {at, depth + rules[kind].depth};
    r->deepest = max_u32(r->deepest, origin.depth);
    for (const Operand *result = inst->operands, *end = mir_sources(inst); result < end; result++)
        if (result->kind == OPERAND_TEMP)
            r->origins[result->value] = origin;
    return (uint16_t)min_u32(depth - r->depth_at_border, UINT16_MAX);
}

void raise_loads(Schedule *s, const Pressure *live)
{
    Context *context = s->p->context;
    Raiser r = {.s = s, .origins = NEW_ZEROED(context, Origin, s->p->temps.count)};
    r.wanted = NEW_ZEROED(context, uint32_t, s->count);
    for (uint32_t at = 0; at < s->count; at++) {
        Kind kind = kind_of(s->p, &s->code[at]);
        bool is_glued = at && s->code[at - 1].flags & INST_GLUED;
        s->places[at] = (Place){at, kind, is_glued, follow_sources(&r, at, kind), live[at]};
        if (kind == KIND_SPLIT)
            raise_load(&r, at - 1, 2);
        else if (rules[kind].window && s->code[at + 1].op != P_SPLIT)
            raise_load(&r, at, 1);
    }
}
