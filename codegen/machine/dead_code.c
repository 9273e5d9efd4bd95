/* One backward sweep finds all dead code, because only phi moves read backwards, and those are never dead. */
#include "codegen/machine/passes.h"

static bool is_needed(const Inst *inst, const bool *is_read, bool next_is_needed)
{
    if (isa_has(inst->op, ISA_EFFECT | ISA_CONTROL) || mir_sets_exec(inst) ||
        (inst->flags & INST_GLUED && next_is_needed))
        return true;
    for (unsigned i = 0; i < inst->def_count; i++)
        if (inst->operands[i].kind == OPERAND_TEMP && (is_read[inst->operands[i].value] || mir_reads(inst, i)))
            return true;
    return false;
}

static uint32_t vgprs_of(const Program *p, uint32_t temp)
{
    return mir_temp(p, temp)->bank == BANK_VGPR ? mir_temp(p, temp)->size : 0;
}

uint32_t sweep_dead_code(Program *p)
{
    bool *is_read = NEW_ZEROED(p->context, bool, p->temps.count), needed = false;
    uint32_t kept = p->code.count, pressure = 0, peak = 0;
    for (uint32_t at = p->code.count; at-- > 0;) {
        const Inst *inst = &p->code.items[at];
        needed = is_needed(inst, is_read, needed);
        if (!needed)
            continue;

        for (unsigned i = 0; i < mir_operand_count(inst); i++) {
            uint32_t temp = inst->operands[i].value;
            if (inst->operands[i].kind != OPERAND_TEMP)
                continue;
            if (!mir_reads(inst, i)) {
                pressure -= is_read[temp] ? vgprs_of(p, temp) : 0;
            } else if (!is_read[temp]) {
                is_read[temp] = true;
                pressure += vgprs_of(p, temp);
            }
        }
        peak = max_u32(peak, pressure);
        p->code.items[--kept] = *inst;
    }
    p->code.items += kept;
    p->code.count -= kept;
    p->code.capacity -= kept;
    return peak;
}
