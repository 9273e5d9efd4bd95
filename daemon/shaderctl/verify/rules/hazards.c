/*
 * The hazards of gfx11: sequences that the hardware does not interlock. Each is a few kinds of fact, with a function
 * that says what an instruction makes of them. gfx10.3 has none.
 *
 * Most are cured by s_waitcnt_depctr, or by an instruction that implies the same wait.
 */
#include "daemon/shaderctl/verify/rules/rules.h"

/* The fields of s_waitcnt_depctr. Only a wait for zero cures anything. */
typedef enum {
    SA_SDST = 0x0001,
    VA_VCC = 0x0002,
    VM_VSRC = 0x001c,
    VA_SDST = 0x0e00,
    VA_VDST = 0xf000,
} Dependency;

typedef enum {
    TRANSCENDENTAL_RESULT, /* the age counts VALUs since, and `detail` transcendentals */
    EXEC_COMPARED,
    MATRIX_RESULT,
    USED_BY_VALU,   /* the age counts VALUs since; `detail` is set if one was transcendental, or the user itself */
    USED_BY_MEMORY, /* `detail` is the access's counter */
    FIRST_WRITE,    /* the age counts VALUs since, in this and the next */
    FIRST_WRITE_THEN_EXEC,
    BOTH_WRITES, /* `detail` is the second register, and the age counts VALUs since that was written */
    READ_AS_MASK,
    MASK_REWRITTEN_BY_SALU,
    MASK_REWRITTEN_BY_VALU,
    NOT_AFTER_NOP,
    KIND_COUNT,
} Kind;

static bool uses(const Instruction *inst, unsigned flags, unsigned first, unsigned end)
{
    for (const Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
        if (operand->flags & flags && operand->reg >= first && operand->reg < end)
            return true;
    return false;
}

static bool reads(const Instruction *inst, unsigned reg)
{
    return instruction_use(inst, reg) & OPERAND_READ;
}

static bool writes(const Instruction *inst, unsigned reg)
{
    return instruction_use(inst, reg) & OPERAND_WRITTEN;
}

static unsigned parameter_wait(const Instruction *inst)
{
    return instruction_bits(inst, 16, 4);
}

/* Whether the counter is zero before the instruction issues. */
static bool drains(const Instruction *inst, Dependency counter)
{
    const unsigned any = OPERAND_READ | OPERAND_WRITTEN;

    switch (inst->unit) {
    case UNIT_VMEM: return counter != VM_VSRC;
    case UNIT_LDS:
    case UNIT_EXPORT: return counter == VA_VDST;
    case UNIT_SMEM: return counter & (SA_SDST | VA_SDST | VA_VCC);
    case UNIT_LDSDIR: return counter == VA_VDST && parameter_wait(inst) == 0;
    case UNIT_VALU: return counter == SA_SDST && uses(inst, OPERAND_WRITTEN, 0, REG_SCALARS);
    default: break;
    }
    if (inst->role == ROLE_WAIT_ALU)
        return (instruction_immediate(inst) & counter) == 0;
    if (counter == SA_SDST)
        return inst->role == ROLE_BRANCH_ON_FLAG;
    return (counter == VA_SDST && uses(inst, any, 0, REG_SGPRS)) ||
           (counter == VA_VCC && uses(inst, any, REG_VCC, REG_TRAP));
}

static void carry_transcendental(const Step *step, Fact fact)
{
    enum { MOST_VALUS = 5, MOST_TRANSCENDENTALS = 1 };
    const Instruction *inst = step->inst;
    if (drains(inst, VA_VDST))
        return;
    if (inst->unit == UNIT_VALU && reads(inst, fact.reg)) {
        flow_blame(step, fact, "trans-use", "it reads", "wrote too recently");
        return;
    }
    fact.age += inst->unit == UNIT_VALU;
    fact.detail += (inst->traits & TRANSCENDENTAL) != 0;
    if (fact.age <= MOST_VALUS && fact.detail <= MOST_TRANSCENDENTALS)
        flow_keep(step, fact);
}

static void carry_compare(const Step *step, Fact fact)
{
    if (step->inst->role == ROLE_PERMLANE)
        flow_blame(step, fact, "cmpx-permlane", "it obeys", "wrote with no VALU since");
    else if (step->inst->unit != UNIT_VALU)
        flow_keep(step, fact);
}

static void carry_matrix(const Step *step, Fact fact)
{
    const Instruction *inst = step->inst;
    for (unsigned factor = 1; inst->role == ROLE_MATRIX && factor <= 2 && factor < inst->operand_count; factor++)
        if (operand_holds(&inst->operands[factor], fact.reg))
            flow_blame(step, fact, "wmma-use", "it multiplies", "wrote with no VALU since");
    if (inst->unit != UNIT_VALU)
        flow_keep(step, fact);
}

/* Transcendentals finish out of turn, so after one a count of VALUs says nothing. */
static void carry_valu_use(const Step *step, Fact fact)
{
    enum { MOST_IN_FLIGHT = 15 };
    const Instruction *inst = step->inst;
    if (drains(inst, VA_VDST))
        return;
    if (inst->unit == UNIT_LDSDIR && writes(inst, fact.reg)) {
        if (fact.detail || parameter_wait(inst) > fact.age)
            flow_blame(step, fact, "ldsdir-valu", "its wait_vdst is too great to overwrite", "may still use");
        return;
    }
    fact.age += inst->unit == UNIT_VALU;
    fact.detail |= (inst->traits & TRANSCENDENTAL) != 0;
    if (fact.age < MOST_IN_FLIGHT)
        flow_keep(step, fact);
}

static void carry_memory_use(const Step *step, Fact fact)
{
    const Instruction *inst = step->inst;
    if (inst->unit == UNIT_VALU || inst->unit == UNIT_EXPORT || drains(inst, VM_VSRC) || inst->waits[fact.detail] == 0)
        return;
    if (inst->unit == UNIT_LDSDIR && writes(inst, fact.reg))
        flow_blame(step, fact, "ldsdir-memory", "it overwrites", "may still use");
    else
        flow_keep(step, fact);
}

static void pair_with_results(const Step *step, Fact first)
{
    const Instruction *inst = step->inst;
    for (const Operand *result = inst->operands; result < inst->operands + inst->operand_count; result++)
        for (unsigned reg = result->reg; operand_holds(result, reg); reg++)
            if (result->flags & OPERAND_WRITTEN && reg >= REG_VGPR)
                flow_keep(step, (Fact){.kind = BOTH_WRITES, .reg = first.reg, .detail = reg, .origin = first.origin});
}

/* A VALU writes one VGPR, a SALU writes EXEC, a VALU writes another, and a VALU reads both. */
static void carry_forwarding(const Step *step, Fact fact)
{
    enum { MOST_BETWEEN_WRITES = 2, MOST_BEFORE_READ = 4 };
    const Instruction *inst = step->inst;
    bool has_both = fact.kind == BOTH_WRITES;
    if (drains(inst, VA_VDST))
        return;

    if (inst->unit == UNIT_VALU) {
        if (has_both && reads(inst, fact.reg) && reads(inst, fact.detail)) {
            flow_blame(step, fact, "partial-forwarding", "it reads a newer result and", "wrote under another EXEC");
            return;
        }
        if (writes(inst, fact.reg) || (has_both && writes(inst, fact.detail)))
            return;
        if (fact.kind == FIRST_WRITE_THEN_EXEC)
            pair_with_results(step, fact);
        fact.age++;
    }
    if (fact.kind == FIRST_WRITE && inst->unit == UNIT_SALU && uses(inst, OPERAND_WRITTEN, REG_EXEC, REG_SCALARS))
        fact.kind = FIRST_WRITE_THEN_EXEC;
    if (fact.age <= (has_both ? MOST_BEFORE_READ : MOST_BETWEEN_WRITES))
        flow_keep(step, fact);
}

static bool is_alu(const Instruction *inst)
{
    return inst->unit == UNIT_SALU || inst->unit == UNIT_VALU;
}

/* The next VALU that reads any scalar register pushes the mask out. */
static void carry_mask(const Step *step, Fact fact)
{
    const Instruction *inst = step->inst;
    if (inst->unit == UNIT_VALU && uses(inst, OPERAND_READ, 0, REG_EXEC))
        return;
    if (is_alu(inst) && writes(inst, fact.reg)) {
        fact.kind = inst->unit == UNIT_SALU ? MASK_REWRITTEN_BY_SALU : MASK_REWRITTEN_BY_VALU;
        fact.origin = inst->at;
    }
    flow_keep(step, fact);
}

static void carry_rewritten_mask(const Step *step, Fact fact)
{
    const Instruction *inst = step->inst;
    if (fact.kind == MASK_REWRITTEN_BY_SALU
            ? drains(inst, SA_SDST)
            : drains(inst, VA_VDST) || drains(inst, fact.reg < REG_VCC ? VA_SDST : VA_VCC))
        return;
    if (is_alu(inst) && reads(inst, fact.reg))
        flow_blame(step, fact, "mask-write", "it reads", "rewrote after its use as a lane mask");
    else
        flow_keep(step, fact);
}

static void carry_no_nop(const Step *step, Fact fact)
{
    (void)fact;
    if (instruction_sends(step->inst, MESSAGE_DEALLOC_VGPRS) && flow_is_final(step))
        report(&step->program->reporter, step->inst, "dealloc-nop", "MSG_DEALLOC_VGPRS must follow an s_nop");
}

static void carry(const Step *step, Fact fact)
{
    static void (*const carriers[KIND_COUNT])(const Step *, Fact) = {
        [TRANSCENDENTAL_RESULT] = carry_transcendental,
        [EXEC_COMPARED] = carry_compare,
        [MATRIX_RESULT] = carry_matrix,
        [USED_BY_VALU] = carry_valu_use,
        [USED_BY_MEMORY] = carry_memory_use,
        [FIRST_WRITE] = carry_forwarding,
        [FIRST_WRITE_THEN_EXEC] = carry_forwarding,
        [BOTH_WRITES] = carry_forwarding,
        [READ_AS_MASK] = carry_mask,
        [MASK_REWRITTEN_BY_SALU] = carry_rewritten_mask,
        [MASK_REWRITTEN_BY_VALU] = carry_rewritten_mask,
        [NOT_AFTER_NOP] = carry_no_nop,
    };
    carriers[fact.kind](step, fact);
}

static void create_for_valu(const Step *step)
{
    const Instruction *inst = step->inst;
    bool is_transcendental = inst->traits & TRANSCENDENTAL;

    if (is_transcendental)
        flow_begin(step, (Fact){.kind = TRANSCENDENTAL_RESULT}, OPERAND_WRITTEN, REG_VGPR, REG_END);
    if (inst->traits & WRITES_EXEC)
        flow_begin(step, (Fact){.kind = EXEC_COMPARED}, OPERAND_WRITTEN, REG_EXEC, REG_EXEC + 1);
    if (inst->role == ROLE_MATRIX)
        flow_begin(step, (Fact){.kind = MATRIX_RESULT}, OPERAND_WRITTEN, REG_VGPR, REG_END);
    if (step->program->loads_parameters)
        flow_begin(step, (Fact){.kind = USED_BY_VALU, .detail = is_transcendental}, 0, REG_VGPR, REG_END);
    if (step->program->stage->wave == 64) {
        flow_begin(step, (Fact){.kind = FIRST_WRITE}, OPERAND_WRITTEN, REG_VGPR, REG_END);
        flow_begin(step, (Fact){.kind = READ_AS_MASK}, OPERAND_READ | OPERAND_MASK, 0, REG_TRAP);
    }
}

static void create(const Step *step)
{
    const Instruction *inst = step->inst;
    if (inst->unit == UNIT_VALU)
        create_for_valu(step);
    if ((inst->unit == UNIT_VMEM || inst->unit == UNIT_LDS) && step->program->loads_parameters) {
        Counter counter = inst->unit == UNIT_LDS ? COUNTER_LGKM : inst->returns ? COUNTER_VM : COUNTER_VS;
        flow_begin(step, (Fact){.kind = USED_BY_MEMORY, .detail = counter}, 0, REG_VGPR, REG_END);
    }
    if (inst->role != ROLE_NOP)
        flow_keep(step, (Fact){.kind = NOT_AFTER_NOP});
}

static void enter(const Step *step)
{
    flow_keep(step, (Fact){.kind = NOT_AFTER_NOP});
}

const Analysis hazard_analysis = {.enter = enter, .carry = carry, .create = create};
