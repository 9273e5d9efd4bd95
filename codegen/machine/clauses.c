/* s_clause keeps other waves from coming between loads that are likely to touch the same cache lines. */
#include "codegen/machine/passes.h"

enum { LONGEST_CLAUSE = 32 };

static bool is_vector_load(const Inst *inst)
{
    Format format = isa_format(inst->op);
    return format >= FORMAT_MUBUF && format <= FORMAT_MIMG && !isa_has(inst->op, ISA_EFFECT);
}

/* Of one kind, and through one descriptor or base. */
static bool continues(const Inst *first, const Inst *next)
{
    const Operand *own = mir_sources(first), *other = mir_sources(next);
    bool is_image = isa_format(first->op) == FORMAT_MIMG;
    return is_vector_load(next) && isa_format(next->op) == isa_format(first->op) && own[1].kind == other[1].kind &&
           mir_same(own[!is_image], other[!is_image]) && next->op != IMAGE_GET_RESINFO &&
           first->op != IMAGE_GET_RESINFO;
}

void form_clauses(Program *p)
{
    InstList old = mir_take_code(p);
    const Inst *uncopied = old.items, *end = old.items + old.count;
    for (const Inst *first = old.items, *next; first < end; first = next) {
        next = first + 1;
        while (is_vector_load(first) && next - first < LONGEST_CLAUSE && continues(first, next))
            next++;
        if (next - first > 1) {
            mir_append_all(p, uncopied, first);
            mir_append_bare(p, S_CLAUSE, (uint32_t)(next - first) - 1);
            uncopied = first;
        }
    }
    mir_append_all(p, uncopied, end);
}
