/* One backward sweep finds all dead code, because only phi moves read backwards, and those are never dead. */
#include "codegen/machine/passes.h"

/* Takes the definitions of an instruction off the count of live VGPRs. Returns whether any is read. */
static bool has_read_result(const Inst *inst, const bool *is_read, const Temp *temps, uint32_t *pressure)
{
    bool is_needed = false;
    for (const Operand *def = inst->operands, *end = def + inst->def_count; def < end; def++) {
        if (def->kind != OPERAND_TEMP) {
            is_needed |= def->value != REGISTER_NULL;
        } else if (def->flags & OPERAND_UPDATES) {
            is_needed = true;
        } else if (is_read[def->value]) {
            is_needed = true;
            *pressure -= temps[def->value].bank == BANK_VGPR ? def->size : 0;
        }
    }
    return is_needed;
}

uint32_t sweep_dead_code(Program *p)
{
    bool *is_read = NEW_ZEROED(p->context, bool, p->temps.count), is_needed = false;
    const Temp *temps = p->temps.items;
    Inst *code = p->code.items;
    uint32_t kept = p->code.count, pressure = 0, peak = 0;
    for (uint32_t at = p->code.count; at-- > 0;) {
        const Inst *inst = &code[at];
        is_needed = has_read_result(inst, is_read, temps, &pressure) ||
                    isa_has(inst->op, ISA_EFFECT | ISA_CONTROL | ISA_SETS_EXEC) ||
                    (inst->flags & INST_GLUED && is_needed);
        if (!is_needed)
            continue;

        for (const Operand *read = mir_first_read(inst), *end = mir_operands_end(inst); read < end; read++)
            if (read->kind == OPERAND_TEMP && !is_read[read->value]) {
                is_read[read->value] = true;
                pressure += temps[read->value].bank == BANK_VGPR ? temps[read->value].size : 0;
            }
        peak = max_u32(peak, pressure);
        code[--kept] = *inst;
    }
    p->code.items += kept;
    p->code.count -= kept;
    p->code.capacity -= kept;
    return peak;
}
