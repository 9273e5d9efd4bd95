/*
 * The code against what its stage declares.
 */
#include "daemon/shaderctl/verify/rules/rules.h"

static void check_registers(const Program *p, const Instruction *inst, const VerifyResources *declared)
{
    unsigned sgprs = declared->sgprs - (p->uses_vcc && declared->sgprs >= 2 ? 2 : 0);

    for (const Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++) {
        unsigned last = operand->reg + operand->size - 1U;
        if (operand->reg >= REG_VGPR && last - REG_VGPR >= declared->vgprs)
            report(&p->reporter, inst, "registers", "it uses %s, and the stage declares %u VGPRs",
                   report_register(last).text, declared->vgprs);
        if (last < REG_SGPRS && last >= sgprs)
            report(&p->reporter, inst, "registers", "it uses %s, and the stage declares %u SGPRs%s",
                   report_register(last).text, sgprs, sgprs < declared->sgprs ? " besides VCC" : "");
        if (operand->reg >= REG_TRAP && operand->reg < REG_M0)
            report(&p->reporter, inst, "registers", "it uses %s, which is the trap handler's",
                   report_register(operand->reg).text);
    }
}

void check_resources(const Program *p, const Instruction *inst)
{
    const VerifyResources *declared = p->stage->resources;
    const VerifyInterface *interface = p->stage->interface;

    if (inst->attribute != NO_ATTRIBUTE && p->stage->kind != VERIFY_FRAGMENT)
        report(&p->reporter, inst, "resources", "only a fragment stage has attributes");
    else if (inst->attribute != NO_ATTRIBUTE && interface && (unsigned)inst->attribute >= interface->attributes)
        report(&p->reporter, inst, "resources", "it reads attribute %d, and the stage declares %u", inst->attribute,
               interface->attributes);
    if (!declared || inst->fault)
        return;

    check_registers(p, inst, declared);
    if (inst->unit == UNIT_LDS && inst->access != ACCESS_NONE && !inst->is_gds && !declared->has_lds)
        report(&p->reporter, inst, "resources", "the stage declares no LDS");
    if (inst->format == FORMAT_SCRATCH && !declared->has_scratch)
        report(&p->reporter, inst, "resources", "the stage declares no scratch memory");
}
