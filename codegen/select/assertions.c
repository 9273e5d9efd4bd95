/* For testing: code that checks, in every active lane, what the compiler claims to know of a value. */
#include "codegen/select/selector.h"

static Operand holds(Selector *s, Opcode op, unsigned condition, Operand x, uint32_t bits)
{
    Operand mask = select_vector_2(s, op, x, mir_constant(bits));
    LIST_LAST(s->p->code).imm = condition;
    return mask;
}

static void trap_if(Selector *s, Operand lanes, Value value)
{
    Program *p = s->p;
    uint32_t after = p->label_count++;
    select_scalar_2(s, mir_mask_op(p, S_AND_B32), lanes, mir_exec(p));
    LIST_LAST(p->code).flags |= INST_GLUED;
    mir_append_bare(p, S_CBRANCH_SCC0, after)->flags = INST_WAVE_ONLY;
    mir_append_bare(p, S_TRAP, value & UINT8_MAX);
    select_label(s, P_LABEL, after);
}

/* Only demanded bits are as their definition says, so the bound and the sign bits need all of them. */
void select_assert_facts(Selector *s, Value value)
{
    const Facts *facts = ir_facts(s->shader, value);
    uint32_t demanded = demanded_bits(s->analysis, value), known = (facts->zeros | facts->ones) & demanded;
    Operand x = s->values[value];
    if (select_node(s, value)->type != IR_B32 || x.kind != OPERAND_TEMP)
        return;

    if (known) {
        Operand bits = select_vector_2(s, V_AND_B32, mir_constant(known), x);
        trap_if(s, holds(s, V_CMP_U32, CONDITION_LT | CONDITION_GT, bits, facts->ones & known), value);
    }
    if (demanded == UINT32_MAX && facts->max < ~facts->zeros)
        trap_if(s, holds(s, V_CMP_U32, CONDITION_GT, x, facts->max), value);
    if (demanded == UINT32_MAX && facts->sign_bits > 1) {
        Operand top = select_vector_2(s, V_ASHRREV_I32, mir_constant(32U - facts->sign_bits), x);
        trap_if(s, holds(s, V_CMP_U32, CONDITION_GT, select_vector_2(s, V_ADD_NC_U32, mir_constant(1), top), 1), value);
    }
}
