/*
 * s_delay_alu. A vector instruction whose source is not ready stalls the whole unit, unless this hint has let another
 * wave go first. Only speed depends on it, so the sweep follows the order of the code and ignores branches.
 *
 * A hint has two slots. The second may speak for an instruction a little later, so most dependences cost half a hint.
 */
#include "codegen/machine/passes.h"

/* The values of a slot: how many instructions ago a source was written. */
enum { DELAY_VECTOR = 0, DELAY_TRANSCENDENTAL = 4, DELAY_SCALAR_CYCLE = 9 };
enum { SKIP_SHIFT = 4, SECOND_SHIFT = 7, MAX_SKIP = 5 };

/* After so many more of its kind, a result is ready. Wave64 issues each instruction twice. */
enum { VECTOR_DEPTH = 4, TRANSCENDENTAL_DEPTH = 3, TRANSCENDENTAL_IN_VECTORS = 10 };

/* Instructions, by their number among those of a kind, from 1. */
typedef struct {
    uint32_t vector, transcendental;
} Clocks;

typedef struct {
    Program *p;
    Clocks now, finished;
    Clocks written[REGISTER_END];
    uint32_t open_hint; /* the index after a hint whose second slot is free, or 0 */
    uint32_t passed;    /* instructions since that hint */
} Delayer;

static void need_register(const Delayer *d, uint32_t reg, Clocks *needed)
{
    Clocks written = d->written[reg];
    if (!written.transcendental)
        needed->vector = max_u32(needed->vector, written.vector);
    else if ((d->now.vector - written.vector) * d->p->mask_size < TRANSCENDENTAL_IN_VECTORS)
        needed->transcendental = max_u32(needed->transcendental, written.transcendental);
}

/* Returns whether it reads what `last`, a scalar instruction, wrote. */
static bool find_needs(const Delayer *d, const Inst *inst, const Inst *last, Clocks *needed)
{
    bool follows_scalar = false, is_last_scalar = last->def_count && isa_format(last->op) < FORMAT_VOP1;
    const Operand *first = inst->op == V_FMAC_F32 ? inst->operands : mir_first_read(inst);
    for (const Operand *read = first, *end = mir_operands_end(inst); read < end; read++) {
        if (read->kind != OPERAND_REGISTER)
            continue;
        need_register(d, read->value, needed);
        if (read->size > 1)
            need_register(d, read->value + 1, needed);
        follows_scalar |= is_last_scalar && read->value - last->operands[0].value < last->operands[0].size;
    }
    return follows_scalar;
}

static void add_delay(Delayer *d, uint32_t slot)
{
    Program *p = d->p;
    if (d->open_hint && d->passed <= MAX_SKIP) {
        p->code.items[d->open_hint - 1].imm |= d->passed << SKIP_SHIFT | slot << SECOND_SHIFT;
        d->open_hint = 0;
        return;
    }
    mir_append_bare(p, S_DELAY_ALU, slot);
    d->open_hint = p->code.count;
    d->passed = 0;
}

/* Each kind finishes in order. */
static void delay_for(Delayer *d, const Inst *halves, unsigned count)
{
    Clocks needed = {0};
    bool follows_scalar = false;
    for (unsigned i = 0; i < count; i++)
        follows_scalar |= find_needs(d, &halves[i], halves - 1, &needed);

    uint32_t vectors = d->now.vector + 1 - needed.vector, others = d->now.transcendental + 1 - needed.transcendental;
    bool for_vector = needed.vector > d->finished.vector && vectors * d->p->mask_size <= VECTOR_DEPTH;
    bool for_other = needed.transcendental > d->finished.transcendental && others <= TRANSCENDENTAL_DEPTH;
    if (for_vector && for_other)
        d->open_hint = 0;
    if (for_other) {
        add_delay(d, DELAY_TRANSCENDENTAL + others);
        d->finished.transcendental = needed.transcendental;
    }
    if (for_vector) {
        add_delay(d, DELAY_VECTOR + vectors);
        d->finished.vector = needed.vector;
    }
    if (follows_scalar && !for_vector && !for_other)
        add_delay(d, DELAY_SCALAR_CYCLE);
}

/* An arithmetic operand has one dword or two. */
static void note_results(Delayer *d, const Inst *inst, Clocks when)
{
    for (const Operand *result = inst->operands, *end = mir_sources(inst); result < end; result++)
        d->written[result->value] = d->written[result->value + result->size - 1] = when;
}

static void issue_vector(Delayer *d, const Inst *halves, unsigned count)
{
    bool is_transcendental = isa_has(halves->op, ISA_TRANSCENDENTAL);
    d->now.transcendental += is_transcendental;
    d->now.vector += !is_transcendental;
    for (unsigned i = 0; i < count; i++)
        note_results(d, &halves[i], (Clocks){d->now.vector, is_transcendental ? d->now.transcendental : 0});
}

void insert_delays(Program *p)
{
    InstList old = mir_take_code(p);
    Delayer *d = NEW_ZEROED(p->context, Delayer, 1);
    d->p = p;
    for (const Inst *inst = old.items; inst < old.items + old.count;) {
        unsigned count = inst->flags & INST_DUAL ? 2 : 1;
        if (isa_is_vector_alu(inst->op)) {
            if (inst > old.items)
                delay_for(d, inst, count);
            issue_vector(d, inst, count);
        } else if (mir_drains_vector_unit(inst)) {
            d->finished = d->now;
        } else if (isa_has(inst->op, ISA_CONTROL)) {
            d->open_hint = 0;
        } else if (isa_format(inst->op) < FORMAT_VOP1) {
            note_results(d, inst, (Clocks){0});
        }
        d->passed++;
        for (; count; count--)
            LIST_PUSH(p->context, p->code, *inst++);
    }
}
