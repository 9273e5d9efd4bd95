/*
 * An s_clause holds a bounded run of one kind of instruction, which is entered only from the top.
 */
#include "daemon/shaderctl/verify/rules/rules.h"

/* Equal for instructions that may share a clause; zero for one that no clause may hold. */
static unsigned clause_kind(const Family *family, const Instruction *inst)
{
    bool is_image = inst->format == FORMAT_MIMG, samples = inst->traits & (HAS_SAMPLER | VIA_SAMPLER);

    switch (inst->unit) {
    case UNIT_SMEM:
    case UNIT_VALU:
    case UNIT_LDS: return inst->unit;
    case UNIT_VMEM:
        if (inst->access == ACCESS_NONE)
            return 0;
        if (!family->clauses_by_access)
            return inst->unit | (inst->format == FORMAT_FLAT) << 4;
        return inst->unit | (inst->format == FORMAT_FLAT) << 4 | is_image << 5 | samples << 6 |
               (inst->role == ROLE_RAY) << 7 | inst->access << 8;
    default: return 0;
    }
}

void check_clause(const Program *p, const Instruction *clause)
{
    if (clause->role != ROLE_CLAUSE)
        return;
    unsigned length = instruction_bits(clause, 0, 6) + 1, kind = 0;
    if (length < 2 || length > p->family->longest_clause) {
        report(&p->reporter, clause, "clause", "its length is %u, and must be 2 to %u", length,
               p->family->longest_clause);
        return;
    }

    Instruction inst = *clause;
    for (unsigned i = 0; i < length; i++) {
        uint32_t at = inst.at + inst.length;
        if (at >= p->end || p->marks[at] & MARK_TARGET) {
            report(&p->reporter, clause, "clause", at >= p->end ? "the code ends within it" : "a branch leads into it");
            return;
        }
        program_read(p, at, &inst);
        if (i == 0)
            kind = clause_kind(p->family, &inst);
        bool is_filler = inst.role == ROLE_NOP || inst.role == ROLE_DELAY;
        if (kind == 0 || (clause_kind(p->family, &inst) != kind && !is_filler)) {
            report(&p->reporter, clause, "clause", "%s at 0x%x does not belong in it", inst.name, 4 * at);
            return;
        }
    }
}
