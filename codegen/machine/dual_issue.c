/*
 * VOPD: in wave32, two simple vector instructions can issue as one, if they are independent and read different banks.
 *
 * Each instruction that could be a half looks among the last few that are still single, and rises to the oldest that
 * fits. How far it may rise is known from when each of its registers was last read and written.
 */
#include "codegen/machine/passes.h"

enum { MAX_SINGLES = 4, MAX_RISE = 16, BANKS = 4, NO_BANK = BANKS };

/* Places count from 1. */
typedef struct {
    const Program *p;
    Inst *code;
    uint32_t last_write[REGISTER_END], last_use[REGISTER_END];
    uint32_t singles[MAX_SINGLES], single_count;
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

/* Returns the place of the partner, or 0. */
static uint32_t take_partner(Pairing *s, uint32_t place)
{
    const Inst *inst = &s->code[place - 1];
    uint32_t bound = max_u32(s->last_use[inst->operands[0].value], place - min_u32(place, MAX_RISE));
    for (const Operand *source = mir_sources(inst); source < mir_operands_end(inst); source++)
        if (source->kind == OPERAND_REGISTER)
            bound = max_u32(bound, s->last_write[source->value]);

    for (uint32_t i = 0; i < s->single_count; i++) {
        uint32_t single = s->singles[i];
        if (single > bound && can_pair(s->p, &s->code[single - 1], inst)) {
            memmove(s->singles + i, s->singles + i + 1, (--s->single_count - i) * sizeof *s->singles);
            return single;
        }
    }
    if (s->single_count == MAX_SINGLES)
        memmove(s->singles, s->singles + 1, --s->single_count * sizeof *s->singles);
    s->singles[s->single_count++] = place;
    return 0;
}

static void note_operands(Pairing *s, const Inst *inst, uint32_t place)
{
    for (unsigned i = 0; i < mir_operand_count(inst); i++) {
        Operand operand = inst->operands[i];
        for (uint32_t reg = operand.value; operand.kind == OPERAND_REGISTER && reg < operand.value + operand.size;
             reg++) {
            s->last_use[reg] = max_u32(s->last_use[reg], place);
            if (i < mir_written_count(inst))
                s->last_write[reg] = place;
        }
    }
}

static void append_pair(Program *p, const Inst *x, const Inst *y)
{
    bool swaps = isa_dual_opcode(x->op) >= DUAL_SECOND_ONLY;
    LIST_PUSH(p->context, p->code, *(swaps ? y : x));
    LIST_LAST(p->code).flags |= INST_DUAL;
    LIST_PUSH(p->context, p->code, *(swaps ? x : y));
}

void pair_instructions(Program *p)
{
    InstList old = mir_take_code(p);
    Pairing *s = NEW_ZEROED(p->context, Pairing, 1);
    uint32_t *partners = NEW_ZEROED(p->context, uint32_t, old.count + 1);
    s->p = p;
    s->code = old.items;
    for (uint32_t place = 1; place <= old.count; place++) {
        const Inst *inst = &old.items[place - 1];
        uint32_t partner = is_half(inst) ? take_partner(s, place) : 0;
        if (partner) {
            partners[partner] = place;
            partners[place] = partner;
        }
        if (stops_rising(inst))
            s->single_count = 0;
        else if (s->single_count)
            note_operands(s, inst, partner ? partner : place);
    }

    for (uint32_t place = 1; place <= old.count; place++) {
        if (!partners[place])
            LIST_PUSH(p->context, p->code, old.items[place - 1]);
        else if (partners[place] > place)
            append_pair(p, &old.items[place - 1], &old.items[partners[place] - 1]);
    }
}
