/*
 * The waits around lds_param_load, which runs beside the vector unit with no interlock.
 *
 * Before it, whatever used its destination must be done; its own field says how many vector instructions may remain.
 * After it, the result is counted in expcnt, in order, and v_interp has a field for that. A parameter is used in the
 * block that loads it, so no load is in flight at a label.
 */
#include "codegen/machine/passes.h"

enum { VGPR_COUNT = REGISTER_END - REGISTER_VGPR, MAX_UNFINISHED = 15 };

/* Loads and vector instructions go by their numbers, from 1. */
typedef struct {
    Program *p;
    uint32_t loads, finished_loads;
    uint32_t vectors, finished_vectors;
    uint32_t last_unordered; /* a transcendental, or what stands for the unknown code before a label */
    uint32_t loaded_by[VGPR_COUNT], used_by[VGPR_COUNT];
} Counts;

static uint8_t allowed_vectors(Counts *c, uint32_t vgpr)
{
    uint32_t user = c->used_by[vgpr];
    if (!context_fixes(c->p->context, HAZARD_LDSDIR_VALU))
        return MAX_UNFINISHED;
    if (c->last_unordered > c->finished_vectors && c->vectors - c->last_unordered < MAX_UNFINISHED)
        user = c->vectors;
    if (user <= c->finished_vectors)
        return MAX_UNFINISHED;
    if (user == c->vectors)
        c->finished_vectors = user;
    return (uint8_t)min_u32(c->vectors - user, MAX_UNFINISHED);
}

/* Returns how many loads may stay in flight. */
static uint32_t use_operands(Counts *c, const Inst *inst)
{
    uint32_t needed = 0;
    bool is_vector = isa_is_vector_alu(inst->op);
    for (const Operand *operand = inst->operands, *end = mir_operands_end(inst); operand < end; operand++)
        for (uint32_t i = 0; mir_names_vgpr(*operand) && i < operand->size; i++) {
            uint32_t vgpr = operand->value - REGISTER_VGPR + i;
            needed = max_u32(needed, c->loaded_by[vgpr]);
            if (is_vector)
                c->used_by[vgpr] = c->vectors;
        }
    if (needed <= c->finished_loads)
        return MAX_EXPORT_WAIT;
    c->finished_loads = needed;
    return min_u32(c->loads - needed, MAX_EXPORT_WAIT - 1);
}

static void follow(Counts *c, Inst *inst, bool is_second_half)
{
    Program *p = c->p;
    if (inst->op == LDS_PARAM_LOAD) {
        uint32_t vgpr = inst->operands[0].value - REGISTER_VGPR;
        inst->mask = allowed_vectors(c, vgpr);
        c->loaded_by[vgpr] = ++c->loads;
        return;
    }

    bool is_label = inst->op == P_LABEL || inst->op == P_LOOP;
    c->vectors += is_label || (isa_is_vector_alu(inst->op) && !is_second_half);
    if (is_label || isa_has(inst->op, ISA_TRANSCENDENTAL))
        c->last_unordered = c->vectors;
    else if (mir_drains_vector_unit(inst))
        c->finished_vectors = c->vectors;

    uint32_t allowed = use_operands(c, inst);
    if (inst->flags & INST_DUAL)
        allowed = min_u32(allowed, use_operands(c, inst + 1));
    if (isa_format(inst->op) == FORMAT_VINTERP)
        inst->mask = (uint8_t)allowed;
    else if (allowed < MAX_EXPORT_WAIT)
        mir_append_bare(p, S_WAITCNT,
                        wait_immediate(p->features->max_wait, p->features->max_wait) | wait_for_exports(allowed));
}

void wait_for_parameters(Program *p)
{
    InstList old = mir_take_code(p);
    Counts *c = NEW_ZEROED(p->context, Counts, 1);
    c->p = p;
    for (uint32_t at = 0; at < old.count; at++) {
        follow(c, &old.items[at], at && old.items[at - 1].flags & INST_DUAL);
        LIST_PUSH(p->context, p->code, old.items[at]);
    }
}
