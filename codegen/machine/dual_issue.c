/*
 * VOPD: in wave32, two simple vector instructions can issue as one, if they are independent and read different banks.
 *
 * Each instruction that could be a half looks among the last few that are still single, and rises to the oldest that
 * fits. How far it may rise is known from when each of its registers was last read and written.
 */
#include "codegen/machine/passes.h"

enum { MAX_SINGLES = 4, MAX_RISE = 16, BANKS = 4, NO_BANK = BANKS };

/* A time is an instruction's number in the old order, from 1. One that has risen takes its partner's. */
typedef struct {
    Inst *inst;
    uint32_t time;
} Single;

typedef struct {
    const Program *p;
    uint32_t last_write[REGISTER_END], last_use[REGISTER_END];
    Single singles[MAX_SINGLES];
    uint32_t single_count;
} Pairing;

static bool is_half(const Inst *inst)
{
    return (inst->flags & (INST_SHORT | INST_DPP)) == INST_SHORT && isa_dual_opcode(inst->op) != ISA_ABSENT;
}

static bool stops_rising(const Inst *inst)
{
    return isa_format(inst->op) >= FORMAT_VINTERP || isa_has(inst->op, ISA_EFFECT | ISA_CONTROL) || mir_sets_exec(inst);
}

static uint32_t bank_of(const Inst *inst, unsigned index)
{
    if (index >= inst->source_count || !mir_names_vgpr(mir_sources(inst)[index]))
        return NO_BANK;
    return mir_sources(inst)[index].value % BANKS;
}

/* Addends have only two banks. */
static uint32_t addend_bank(const Inst *inst)
{
    if (inst->op == V_FMAC_F32)
        return inst->operands[0].value % 2;
    return inst->op == V_FMAMK_F32 ? bank_of(inst, 2) % 2 : NO_BANK;
}

static bool clash(uint32_t a, uint32_t b)
{
    return a == b && a != NO_BANK;
}

static bool share_no_bank(const Inst *x, const Inst *y)
{
    return !clash(bank_of(x, 0), bank_of(y, 0)) &&
           !clash(bank_of(x, mir_vgpr_source(x)), bank_of(y, mir_vgpr_source(y))) &&
           !clash(addend_bank(x), addend_bank(y));
}

static bool scalars_fit(const Program *p, const Inst *x, const Inst *y)
{
    Operand sources[6];
    memcpy(sources, mir_sources(x), x->source_count * sizeof *sources);
    memcpy(sources + x->source_count, mir_sources(y), y->source_count * sizeof *sources);
    for (unsigned i = 0; i < x->source_count; i++)
        for (unsigned k = 0; k < y->source_count && mir_is_literal(sources[i]); k++)
            if (mir_is_literal(mir_sources(y)[k]) && !mir_same(sources[i], mir_sources(y)[k]))
                return false;
    return mir_constant_bus_use(p, sources, x->source_count + y->source_count) <= p->features->constant_bus;
}

static bool commute(const Inst *inst)
{
    Operand *sources = mir_sources(inst), first = sources[0];
    if (!isa_has(inst->op, ISA_COMMUTES) || !mir_names_vgpr(first))
        return false;
    sources[0] = sources[1];
    sources[1] = first;
    return true;
}

static bool can_pair(const Program *p, const Inst *x, const Inst *y)
{
    if ((x->operands[0].value ^ y->operands[0].value) % 2 == 0 ||
        min_u32(isa_dual_opcode(x->op), isa_dual_opcode(y->op)) >= DUAL_SECOND_ONLY)
        return false;
    return (share_no_bank(x, y) || ((commute(y) || commute(x)) && share_no_bank(x, y))) && scalars_fit(p, x, y);
}

static void remove_single(Pairing *s, uint32_t index)
{
    for (s->single_count--; index < s->single_count; index++)
        s->singles[index] = s->singles[index + 1];
}

static void join(Pairing *s, uint32_t index, Inst *inst)
{
    Inst *first = s->singles[index].inst, risen = *inst;
    bool goes_first = isa_dual_opcode(first->op) >= DUAL_SECOND_ONLY;
    for (; inst > first + !goes_first; inst--)
        inst[0] = inst[-1];
    *inst = risen;
    first->flags |= INST_DUAL;

    remove_single(s, index);
    for (; index < s->single_count; index++)
        s->singles[index].inst++;
}

/* Returns the instruction's time. */
static uint32_t seek_partner(Pairing *s, Inst *inst, uint32_t time)
{
    uint32_t bound = max_u32(s->last_use[inst->operands[0].value], time - min_u32(time, MAX_RISE));
    for (const Operand *source = mir_sources(inst), *end = mir_operands_end(inst); source < end; source++)
        if (source->kind == OPERAND_REGISTER)
            bound = max_u32(bound, s->last_write[source->value]);

    for (uint32_t i = 0; i < s->single_count; i++) {
        Single single = s->singles[i];
        if (single.time > bound && can_pair(s->p, single.inst, inst)) {
            join(s, i, inst);
            return single.time;
        }
    }
    if (s->single_count == MAX_SINGLES)
        remove_single(s, 0);
    s->singles[s->single_count++] = (Single){inst, time};
    return time;
}

static void note_operands(Pairing *s, const Inst *inst, uint32_t time)
{
    const Operand *unwritten = inst->operands + mir_written_count(inst);
    for (const Operand *operand = inst->operands, *end = mir_operands_end(inst); operand < end; operand++) {
        if (operand->kind != OPERAND_REGISTER)
            continue;
        uint32_t reg = operand->value + operand->size;
        do {
            reg--;
            s->last_use[reg] = max_u32(s->last_use[reg], time);
            if (operand < unwritten)
                s->last_write[reg] = time;
        } while (reg > operand->value);
    }
}

void pair_instructions(Program *p)
{
    Pairing *s = NEW_ZEROED(p->context, Pairing, 1);
    s->p = p;
    for (uint32_t at = 0; at < p->code.count; at++) {
        Inst inst = p->code.items[at];
        uint32_t time = at + 1;
        if (is_half(&inst))
            time = seek_partner(s, &p->code.items[at], time);
        else if (s->single_count && (stops_rising(&inst) || time - s->singles[s->single_count - 1].time > MAX_RISE))
            s->single_count = 0;
        if (s->single_count)
            note_operands(s, &inst, time);
    }
}
