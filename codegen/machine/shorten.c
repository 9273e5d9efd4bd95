/* Picks the 32-bit encodings, which have no modifiers, read a VGPR as their second source, and know only VCC as a mask.
 */
#include "codegen/machine/passes.h"

static void swap_sources(Inst *inst)
{
    Operand *sources = mir_sources(inst), first = sources[0];
    sources[0] = sources[1];
    sources[1] = first;
}

/* Returns whether the second source is a VGPR, after swapping the first two if that helps. */
static bool put_vgpr_second(Inst *inst)
{
    const Operand *sources = mir_sources(inst);
    if (mir_names_vgpr(sources[1]) || !mir_names_vgpr(sources[0]))
        return mir_names_vgpr(sources[1]);

    if (isa_format(inst->op) == FORMAT_VOPC)
        inst->imm = condition_swapped(inst->imm);
    else if (inst->op == V_SUB_F32 || inst->op == V_SUB_NC_U32)
        inst->op++;
    else if (!isa_has(inst->op, ISA_COMMUTES))
        return false;
    swap_sources(inst);
    return true;
}

static bool shorten_fma(Inst *inst)
{
    Operand *sources = mir_sources(inst);
    if (!put_vgpr_second(inst))
        return false;
    if (mir_same(sources[2], inst->operands[0])) {
        inst->op = V_FMAC_F32;
        inst->source_count = 2;
    } else if (mir_is_literal(sources[2]) && !mir_is_literal(sources[0])) {
        inst->op = V_FMAAK_F32;
    } else if (mir_is_literal(sources[0]) && mir_names_vgpr(sources[2])) {
        inst->op = V_FMAMK_F32;
        swap_sources(inst);
    }
    return inst->op != V_FMA_F32;
}

static bool shorten_vector(Inst *inst)
{
    if (inst->op == V_ADD_F32 && !inst->abs && (inst->neg == 1 || inst->neg == 2)) {
        if (inst->neg == 1)
            swap_sources(inst);
        inst->op = V_SUB_F32;
        inst->neg = 0;
    }
    if (inst->neg || inst->abs || inst->flags & (INST_CLAMP | INST_SCALED | INST_PARTS))
        return false;

    switch (isa_format(inst->op)) {
    case FORMAT_VOP1: return true;
    case FORMAT_VOPC: return (inst->operands[0].value == REGISTER_VCC || mir_sets_exec(inst)) && put_vgpr_second(inst);
    case FORMAT_VOP2:
        if (inst->op == V_CNDMASK_B32)
            return mir_is_register(mir_sources(inst)[2], REGISTER_VCC) && mir_names_vgpr(mir_sources(inst)[1]);
        return inst->op != V_ADD_CO_CI_U32 && put_vgpr_second(inst);
    default: return inst->op == V_FMA_F32 && shorten_fma(inst);
    }
}

static bool reaches_halves(const Program *p, const Inst *inst)
{
    for (const Operand *operand = inst->operands; operand < mir_operands_end(inst); operand++)
        if (mir_names_vgpr(*operand) && operand->value - REGISTER_VGPR >= p->features->half_vgprs)
            return false;
    return true;
}

void shorten_encodings(Program *p)
{
    for (Inst *inst = p->code.items; inst < p->code.items + p->code.count; inst++) {
        if (isa_is_vector_alu(inst->op) && !(inst->flags & INST_SHORT) &&
            (!isa_has(inst->op, ISA_HALF) || reaches_halves(p, inst)) && shorten_vector(inst)) {
            inst->flags |= INST_SHORT;
        } else if (inst->op == S_MOV_B32 && mir_is_literal(inst->operands[1]) &&
                   inst->operands[1].value + 0x8000 <= 0xFFFF) {
            inst->op = S_MOVK_I32;
            inst->imm = inst->operands[1].value & 0xFFFF;
            inst->source_count = 0;
        }
    }
}
