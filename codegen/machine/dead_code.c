/*
 * One backward sweep finds all dead code, because only phi moves read backwards, and those are never dead. It also
 * estimates what is live, as if both arms of a branch ran in every lane.
 */
#include "codegen/machine/passes.h"

/* A temporary whose last read is in a loop. If it comes from outside, it stays live to that loop's end. */
typedef struct {
    uint32_t temp, until;
} LastRead;

typedef struct {
    Context *context;
    const Temp *temps;
    Usage usage;
    Pressure live;
    LIST(LastRead) last_reads; /* each open loop's follow an entry for its end, which has no temporary */
    bool *is_defined;
    Pressure *changes; /* of what loops add, at each instruction; NULL without loops */
} Sweep;

/* Takes the definitions of an instruction off what is live. Returns whether any is read. */
static bool has_read_result(Sweep *s, const Inst *inst)
{
    bool is_needed = false;
    for (const Operand *def = inst->operands, *end = def + inst->def_count; def < end; def++) {
        if (def->kind != OPERAND_TEMP) {
            is_needed |= def->value != REGISTER_NULL;
        } else if (def->flags & OPERAND_UPDATES) {
            is_needed = true;
        } else if (s->usage.reads[def->value]) {
            is_needed = s->is_defined[def->value] = true;
            s->live -= pressure_of_temp(&s->temps[def->value]);
        }
    }
    return is_needed;
}

static void note_reads(Sweep *s, const Inst *inst, uint32_t at)
{
    for (const Operand *read = mir_first_read(inst), *end = mir_operands_end(inst); read < end; read++) {
        if (read->kind != OPERAND_TEMP || s->usage.reads[read->value]++)
            continue;
        s->live += pressure_of_temp(&s->temps[read->value]);
        if (s->last_reads.count)
            LIST_PUSH(s->context, s->last_reads, (LastRead){read->value, at});
    }
}

static void leave_loop(Sweep *s)
{
    LastRead *items = s->last_reads.items;
    uint32_t first = s->last_reads.count - 1;
    while (items[first].temp)
        first--;
    uint32_t end = items[first].until, kept = first;
    context_spend(s->context, s->last_reads.count - first);
    for (uint32_t i = first + 1; i < s->last_reads.count; i++) {
        if (s->is_defined[items[i].temp])
            continue;
        s->changes[items[i].until + 1] += pressure_of_temp(&s->temps[items[i].temp]);
        s->changes[end + 1] -= pressure_of_temp(&s->temps[items[i].temp]);
        items[kept++] = (LastRead){items[i].temp, end};
    }
    s->last_reads.count = first ? kept : 0;
}

static void find_peak(Sweep *s, uint32_t first, uint32_t end)
{
    Pressure held = 0;
    uint32_t sgprs = 0, vgprs = 0;
    for (uint32_t at = first; at < end; at++) {
        held += s->changes ? s->changes[at] : 0;
        s->usage.live[at] += held;
        sgprs = max_u32(sgprs, pressure_in(s->usage.live[at], BANK_SGPR));
        vgprs = max_u32(vgprs, pressure_in(s->usage.live[at], BANK_VGPR));
    }
    s->usage.peak = pressure_of(BANK_SGPR, sgprs) + pressure_of(BANK_VGPR, vgprs);
}

Usage sweep_dead_code(Program *p)
{
    Inst *code = p->code.items;
    uint32_t count = p->code.count, kept = count;
    Sweep s = {.context = p->context, .temps = p->temps.items};
    s.usage = (Usage){.reads = NEW_ZEROED(p->context, uint32_t, p->temps.count)};
    s.usage.live = NEW(p->context, Pressure, count);
    s.is_defined = NEW_ZEROED(p->context, bool, p->temps.count);

    bool is_needed = false;
    for (uint32_t at = count; at-- > 0;) {
        const Inst *inst = &code[at];
        is_needed = has_read_result(&s, inst) || isa_has(inst->op, ISA_EFFECT | ISA_CONTROL | ISA_SETS_EXEC) ||
                    (inst->flags & INST_GLUED && is_needed);
        if (!is_needed)
            continue;
        note_reads(&s, inst, --kept);
        if (inst->op == P_REPEAT) {
            s.changes = s.changes ? s.changes : NEW_ZEROED(p->context, Pressure, count + 1);
            LIST_PUSH(p->context, s.last_reads, (LastRead){.until = kept});
        } else if (inst->op == P_LOOP && s.last_reads.count) {
            leave_loop(&s);
        }
        s.usage.live[kept] = s.live;
        code[kept] = *inst;
    }
    find_peak(&s, kept, count);
    s.usage.live += kept;
    p->code.items += kept;
    p->code.count -= kept;
    p->code.capacity -= kept;
    return s.usage;
}
