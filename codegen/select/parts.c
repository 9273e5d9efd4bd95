/* Instructions that read a byte or a short of a register, in place of the one that would cut it out. */
#include "codegen/select/patterns.h"

static bool has_sdwa_form(Opcode op)
{
    Format format = isa_format(op);
    return (format == FORMAT_VOP1 || format == FORMAT_VOP2 || format == FORMAT_VOPC) &&
           !isa_has(op, ISA_FLOAT_IN | ISA_WIDE | ISA_HALF) && op != V_ADD_CO_CI_U32;
}

/* Replaces the sources that are parts, and says which parts. SDWA has no room for a literal. */
bool match_reads_parts(const Match *m, Opcode op, Operand *sources, uint8_t *parts)
{
    const Selector *s = m->s;
    if (!s->p->features->reads_parts || !has_sdwa_form(op) || mir_is_literal(sources[0]) ||
        mir_is_literal(sources[1]) || !context_wants(s->p->context, OPT_PATTERNS))
        return false;

    bool has_part = false;
    for (unsigned i = 0; m->pattern->order[i]; i++) {
        Part part = ir_part_of(s->shader, match_leaf(m, m->pattern->order[i]));
        unsigned code = PART_WHOLE;
        if (s->values[part.whole].kind == OPERAND_TEMP) {
            code = (part.bytes == 1 ? PART_BYTE : PART_SHORT) + part.first / part.bytes +
                   (part.is_signed ? PART_SIGNED : 0);
            sources[i] = s->values[part.whole];
            has_part = true;
        }
        *parts |= code << PART_BITS * i;
    }
    return has_part;
}

bool match_is_byte(const Match *m)
{
    Part part = ir_part_of(m->s->shader, m->a);
    return part.bytes == 1 && !part.is_signed;
}

Operand select_byte_conversion(const Match *m)
{
    Part part = ir_part_of(m->s->shader, m->a);
    Operand whole = select_operand(m->s, part.whole);
    return select_vector(m->s, V_CVT_F32_UBYTE0 + part.first, &whole, 1);
}
