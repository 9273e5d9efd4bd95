/*
 * Fills the gaps in dependent arithmetic. Where the next instruction would wait for its operands, the first of the few
 * after it that need not wait goes ahead.
 */
#include "codegen/machine/schedule.h"

enum { WINDOW = 8 };

/* In cycles, from the end of an instruction's issue until another can read its result. */
enum { SCALAR_LATENCY = 1, VECTOR_LATENCY = 4 };
static const uint16_t load_latencies[KIND_COUNT] = {
    [KIND_SCALAR_LOAD] = 29, [KIND_VECTOR_LOAD] = 319, [KIND_SHARED_LOAD] = 19, [KIND_PARAMETER] = 19};

typedef struct {
    const Schedule *s;
    uint32_t *ready; /* when each instruction's results can be read; all ones until it has issued */
    uint32_t now;
} Clock;

static uint32_t earliest_start(const Clock *clock, const Place *place)
{
    const uint32_t *producers = clock->s->producers[place->inst].insts, *ready = clock->ready;
    return max_u32(max_u32(ready[producers[0]], ready[producers[1]]), ready[producers[2]]);
}

static void issue(Clock *clock, const Place *place, uint32_t start)
{
    Program *p = clock->s->p;
    const Inst *inst = &clock->s->code[place->inst];
    uint32_t ready = start;
    if (isa_format(inst->op) != FORMAT_PSEUDO) {
        bool is_vector = isa_is_vector_alu(inst->op);
        clock->now =
            max_u32(clock->now, start) + (!is_vector ? 1 : p->mask_size << 2 * isa_has(inst->op, ISA_TRANSCENDENTAL));
        ready = clock->now + (is_vector ? VECTOR_LATENCY : SCALAR_LATENCY + load_latencies[place->kind]);
    }
    clock->ready[place->inst] = ready;
    p->code.items[p->code.count++] = *inst;
}

/* Returns the place that can start first, if that is before `*start`. A comparison stays by the branch that it may
 * join. */
static Place *find_filler(const Clock *clock, Place *stalled, uint32_t *start)
{
    const Schedule *s = clock->s;
    Place *best = stalled;
    for (Place *place = stalled + 1;
         place <= stalled + WINDOW && place[1].kind != KIND_BORDER && place->kind != KIND_BORDER; place++) {
        if (place->kind == KIND_VECTOR_WRITE && s->p->has_lane_modes)
            break; /* beyond it, the lanes may have to change again */
        if (place->kind != KIND_PLAIN)
            continue;
        uint32_t own_start = earliest_start(clock, place);
        if (own_start < *start && s->code[place->inst].op != P_COLLECT) {
            best = place;
            *start = own_start;
            if (own_start <= clock->now)
                break;
        }
    }
    return best;
}

void interleave_arithmetic(const Schedule *s)
{
    Program *p = s->p;
    Clock clock = {.s = s, .ready = NEW(p->context, uint32_t, s->count)};
    memset(clock.ready, UINT8_MAX, s->count * sizeof *clock.ready);
    clock.ready[0] = 0;

    for (Place *next = s->places, *end = next + s->count; next < end; next++) {
        uint32_t start = earliest_start(&clock, next);
        if (start > clock.now && next + 2 < end && next->kind != KIND_BORDER && next->kind != KIND_SPLIT &&
            !next->is_glued && pressure_in(next->live, BANK_VGPR) < pressure_in(s->room, BANK_VGPR)) {
            Place *filler = find_filler(&clock, next, &start), chosen = *filler;
            for (; filler > next; filler--) {
                filler[0] = filler[-1];
                filler->live += pressure_of(BANK_VGPR, 1);
            }
            *next = chosen;
        }
        issue(&clock, next, start);
    }
}
