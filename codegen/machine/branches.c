/*
 * Tidies control flow once the copies are known. Selection gives every edge a block and every if two arms; most stay
 * empty. Each instruction is compared with the last few that were kept, so one pass finds the cascades too.
 */
#include "codegen/machine/passes.h"

/* Skipping so few arithmetic instructions costs more than running them with no lanes. */
enum { MAX_UNSKIPPED = 6 };

typedef struct {
    Program *p;
    Inst *kept;
    uint32_t count;
    uint32_t *references; /* to each label */
} Tidy;

static bool is_label(const Inst *inst)
{
    return inst->op == P_LABEL || inst->op == P_LOOP;
}

static void remove_at(Tidy *t, uint32_t at)
{
    if (isa_is_branch(t->kept[at].op))
        t->references[t->kept[at].imm]--;
    memmove(t->kept + at, t->kept + at + 1, (--t->count - at) * sizeof(Inst));
}

/* The index after the last kept instruction before `end` that is not a label. Only so many labels are passed. */
static uint32_t skip_labels(const Tidy *t, uint32_t end)
{
    enum { MAX_PASSED = 16 };
    for (int passed = 0; passed < MAX_PASSED && end > 0 && t->kept[end - 1].op == P_LABEL; passed++)
        end--;
    return end;
}

static bool is_harmless_without_lanes(const Inst *inst)
{
    Format format = isa_format(inst->op);
    return format != FORMAT_PSEUDO && format < FORMAT_SMEM && !isa_has(inst->op, ISA_EFFECT | ISA_CONTROL) &&
           !mir_sets_exec(inst);
}

/* Returns whether it removed a branch to the label that is about to be placed. */
static bool remove_branch_to(Tidy *t, uint32_t label)
{
    uint32_t end = skip_labels(t, t->count), start = end;
    while (start > 0 && end - start < MAX_UNSKIPPED && is_harmless_without_lanes(&t->kept[start - 1]))
        start--;
    if (start == 0)
        return false;

    Inst *branch = &t->kept[start - 1];
    if (isa_is_branch(branch->op) && branch->imm == label && (start == end || branch->op == S_CBRANCH_EXECZ)) {
        remove_at(t, start - 1);
        return true;
    }
    if (start == end && start > 1 && branch->op == S_BRANCH && isa_is_branch(branch[-1].op) &&
        branch[-1].op != S_BRANCH && branch[-1].imm == label && end == t->count) {
        branch->op = isa_inverse_branch(branch[-1].op);
        remove_at(t, start - 2);
        return true;
    }
    return false;
}

static bool writes_only_exec(const Inst *inst)
{
    return inst->def_count && mir_is_register(inst->operands[0], REGISTER_EXEC);
}

static bool is_mask_op(const Tidy *t, const Inst *inst, Opcode op)
{
    return inst->op == mir_mask_op(t->p, op);
}

/* `exec &= compare` is what a compare does when exec is its destination. */
static bool fuse_with_compare(Tidy *t, const Inst *inst)
{
    Inst *compare = t->count ? &t->kept[t->count - 1] : NULL;
    bool inverts = is_mask_op(t, inst, S_ANDN2_B32);
    if (!compare || isa_format(compare->op) != FORMAT_VOPC || compare->flags & INST_PARTS ||
        (!inverts && !is_mask_op(t, inst, S_AND_B32)) || !mir_is_register(inst->operands[1], REGISTER_EXEC) ||
        !mir_same(inst->operands[2], compare->operands[0]) || !(inst->operands[2].flags & OPERAND_DIES))
        return false;
    compare->operands[0] = inst->operands[0];
    if (inverts)
        compare->imm ^=
            CONDITION_LT | CONDITION_EQ | CONDITION_GT | (isa_has(compare->op, ISA_FLOAT_IN) ? CONDITION_UNORDERED : 0);
    return true;
}

/* Returns whether the instruction has been absorbed. */
static bool simplify_exec_write(Tidy *t, Inst *inst)
{
    uint32_t end = skip_labels(t, t->count);
    if (end == 0)
        return false;
    Inst *last = &t->kept[end - 1];
    if (writes_only_exec(last) && !mir_reads_exec(inst)) {
        remove_at(t, end - 1);
        return simplify_exec_write(t, inst);
    }
    if (end != t->count)
        return false;

    /* An empty second arm: `exec ^= first; exec |= first` right after `exec |= second`. */
    if (is_mask_op(t, inst, S_OR_B32) && is_mask_op(t, last, S_XOR_B32) && writes_only_exec(last) &&
        mir_same(last->operands[2], inst->operands[2])) {
        remove_at(t, end - 1);
        return true;
    }
    /* An empty first arm: the saved mask is only used to take the other lanes. */
    bool saves = is_mask_op(t, last, S_AND_SAVEEXEC_B32) || is_mask_op(t, last, S_ANDN1_SAVEEXEC_B32);
    if (saves && inst->source_count == 2 && mir_same(inst->operands[1], last->operands[0]) &&
        inst->operands[1].flags & OPERAND_DIES && mir_same(inst->operands[2], last->operands[1])) {
        inst->operands[1] = inst->operands[0];
        remove_at(t, end - 1);
    }
    return fuse_with_compare(t, inst);
}

/* Whether `old` has left in SCC what the comparison would. */
static bool implies(const Inst *old, const Inst *comparison)
{
    Operand x = comparison->operands[0], y = comparison->operands[1];
    if (isa_format(old->op) == FORMAT_SOPC)
        return old->op == comparison->op && old->imm == comparison->imm && mir_same(old->operands[0], x) &&
               mir_same(old->operands[1], y);
    if (comparison->op != S_CMP_U32 || !old->def_count)
        return false;
    if (comparison->imm == (CONDITION_LT | CONDITION_GT))
        return isa_has(old->op, ISA_TESTS_RESULT) && mir_same(old->operands[0], x) && mir_same(y, mir_constant(0));

    /* A term is greater than its sum just when that carried. */
    return comparison->imm == CONDITION_GT && old->op == S_ADD_U32 && mir_same(old->operands[0], y) &&
           !mir_same(x, y) && (mir_same(old->operands[1], x) || mir_same(old->operands[2], x));
}

static bool overwrites(const Inst *inst, Operand operand)
{
    for (unsigned i = 0; i < inst->def_count && operand.kind == OPERAND_REGISTER; i++)
        if (operand.value - inst->operands[i].value < inst->operands[i].size)
            return true;
    return false;
}

/* A scalar comparison is done anew for each user, but SCC may hold it still. */
static bool repeats_comparison(const Tidy *t, const Inst *inst)
{
    enum { MAX_SEARCHED = 8 };
    for (uint32_t at = t->count; at-- > 0 && t->count - at <= MAX_SEARCHED;) {
        const Inst *old = &t->kept[at];
        if (isa_has(old->op, ISA_SETS_SCC | ISA_CONTROL))
            return implies(old, inst);
        if (overwrites(old, inst->operands[0]) || overwrites(old, inst->operands[1]))
            return false;
    }
    return false;
}

/* A comparison leaves zeros in inactive lanes, so a branch can test VCC itself. */
static void branch_on_vcc(Tidy *t, Inst *branch)
{
    const Inst *test = &t->kept[t->count - 1], *compare = test - 1;
    if (t->count < 2 || !is_mask_op(t, test, S_AND_B32) || !(test->operands[0].flags & OPERAND_DIES) ||
        !mir_is_register(test->operands[1], REGISTER_VCC) || !mir_is_register(test->operands[2], REGISTER_EXEC) ||
        isa_format(compare->op) != FORMAT_VOPC || !mir_is_register(compare->operands[0], REGISTER_VCC))
        return;
    branch->op += S_CBRANCH_VCCZ - S_CBRANCH_SCC0;
    t->count--;
}

/* Whether exec has just been restored from these registers, so that they hold it still. */
static bool holds_exec(const Tidy *t, Operand saved)
{
    enum { MAX_SEARCHED = 32 };
    for (uint32_t at = t->count; at-- > 0 && t->count - at <= MAX_SEARCHED;) {
        const Inst *old = &t->kept[at];
        if (mir_sets_exec(old) || isa_has(old->op, ISA_CONTROL))
            return is_mask_op(t, old, S_MOV_B32) && mir_same(old->operands[1], saved);
        if (overwrites(old, saved) || overwrites(old, mir_dword(saved, saved.size - 1U)))
            return false;
    }
    return false;
}

/* One if after another needs to save exec only once, and its comparison can then write exec itself. */
static bool reuse_saved_exec(Tidy *t, const Inst *inst)
{
    if (!holds_exec(t, inst->operands[0]))
        return false;
    Operand exec = mir_exec(t->p), operands[] = {exec, exec, inst->operands[1]};
    Opcode op = mir_mask_op(t->p, is_mask_op(t, inst, S_AND_SAVEEXEC_B32) ? S_AND_B32 : S_ANDN2_B32);
    return fuse_with_compare(t, &(Inst){.op = op, .def_count = 1, .source_count = 2, .operands = operands});
}

static bool is_needed(Tidy *t, Inst *inst)
{
    if (is_label(inst)) {
        while (inst->op == P_LABEL && t->references[inst->imm] && remove_branch_to(t, inst->imm))
            ;
        return t->references[inst->imm] > 0;
    }
    if (t->count && (t->kept[t->count - 1].op == S_BRANCH || t->kept[t->count - 1].op == S_ENDPGM)) {
        if (isa_is_branch(inst->op))
            t->references[inst->imm]--;
        return false;
    }
    if (isa_is_vector_alu(inst->op))
        return true;
    if (inst->op == S_CBRANCH_SCC0 || inst->op == S_CBRANCH_SCC1)
        branch_on_vcc(t, inst);
    if (is_mask_op(t, inst, S_AND_SAVEEXEC_B32) || is_mask_op(t, inst, S_ANDN1_SAVEEXEC_B32))
        return !reuse_saved_exec(t, inst);
    if (isa_format(inst->op) == FORMAT_SOPC)
        return !repeats_comparison(t, inst);
    return !writes_only_exec(inst) || !simplify_exec_write(t, inst);
}

void tidy_branches(Program *p)
{
    Tidy t = {.p = p, .kept = p->code.items, .references = NEW_ZEROED(p->context, uint32_t, p->label_count)};
    for (uint32_t at = 0; at < p->code.count; at++)
        if (isa_is_branch(p->code.items[at].op))
            t.references[p->code.items[at].imm]++;

    for (uint32_t at = 0; at < p->code.count; at++) {
        Inst inst = p->code.items[at];
        if (is_needed(&t, &inst))
            t.kept[t.count++] = inst;
    }
    p->code.count = t.count;
}
