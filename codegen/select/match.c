/* The matcher. */
#include "codegen/select/patterns.h"

/*
 * Absorbing a node moves its work down to the root. Only arithmetic is absorbed, which has no place in the chain of
 * effects. It must have no other user, and be in the root's block and on the root's unit, or the work would grow.
 */
static bool may_absorb(const Match *m, Value value)
{
    const Selector *s = m->s;
    return s->analysis->uses[value] == 1 && select_node(s, value)->block == m->root->block &&
           (m->root->type == IR_BOOL || select_is_scalar(s, value) == select_is_scalar(s, m->value));
}

static bool match_inner(Match *m, unsigned position)
{
    Value value = m->root->args[position];
    m->negates = m->pattern->inner == IR_FMUL && ir_is(m->s->shader, value, IR_FNEG) && may_absorb(m, value);
    if (m->negates)
        value = select_node(m->s, value)->args[0];

    m->inner = select_node(m->s, value);
    if (m->inner->op != m->pattern->inner || !may_absorb(m, value))
        return false;
    m->a = m->inner->args[0];
    m->b = m->inner->args[1];
    m->c = m->root->args[!position];
    return !m->pattern->when || m->pattern->when(m);
}

/* A product may hide behind a negation. */
static bool is_worth_trying(const Pattern *pattern, const IrOp operand_ops[2])
{
    return !pattern->inner || pattern->inner == operand_ops[0] || pattern->inner == operand_ops[1] ||
           pattern->inner == IR_FMUL;
}

static bool matches(Match *m)
{
    const Pattern *pattern = m->pattern;

    if ((pattern->inner || pattern->when) && !context_wants(m->s->p->context, OPT_PATTERNS))
        return false;
    /* The later operand first: in a sum of products, that continues the chain. */
    if (pattern->inner)
        return (ir_has(m->root->op, IR_COMMUTES) && match_inner(m, 1)) || match_inner(m, 0);
    m->negates = false;
    m->a = m->root->args[0];
    m->b = m->root->args[1];
    m->c = m->root->args[2];
    return !pattern->when || pattern->when(m);
}

static Operand source_named(const Match *m, Opcode op, char name)
{
    if (name < 'a')
        return mir_constant(name == '0' ? 0 : name == 'S' ? SIGN_BIT : ~SIGN_BIT);
    Value value = name == 'a' ? m->a : name == 'b' ? m->b : m->c;
    if (!isa_is_vector_alu(op))
        return select_as_scalar(m->s, value);
    Operand source = select_source(m->s, op, value);
    if (m->negates && name == 'b')
        source.flags ^= OPERAND_NEG;
    return source;
}

Operand match_emit(const Match *m)
{
    Opcode op = m->pattern->emit;
    Operand sources[3] = {{0}};
    unsigned count = 0;
    for (; m->pattern->order[count]; count++)
        sources[count] = source_named(m, op, m->pattern->order[count]);
    if (isa_is_vector_alu(op))
        return select_vector(m->s, op, sources, count);
    return select_scalar(m->s, m->root->type == IR_BOOL ? mir_mask_op(m->s->p, op) : op, sources, count);
}

Operand match_emit_comparison(const Match *m)
{
    Operand mask = match_emit(m);
    LIST_LAST(m->s->p->code).imm = m->root->imm;
    return mask;
}

Operand select_by_pattern(Selector *s, Value value)
{
    const Node *root = select_node(s, value);
    const Pattern *rows = select_is_scalar(s, value) ? scalar_patterns[root->op] : vector_patterns[root->op];
    if (root->type == IR_BOOL && mask_patterns[root->op])
        rows = mask_patterns[root->op];
    if (select_node(s, root->args[0])->type == IR_B64)
        rows = double_patterns[root->op];
    if (!rows)
        context_fail(s->p->context, CODEGEN_INTERNAL, "no pattern selects %s", ir_ops[root->op].name);

    Match m = {.s = s, .pattern = rows, .value = value, .root = root};
    IrOp operand_ops[2] = {IR_NOP, IR_NOP};
    for (int i = 0; i < 2; i++)
        operand_ops[i] = select_node(s, root->args[i])->op;
    while (!is_worth_trying(m.pattern, operand_ops) || !matches(&m))
        m.pattern++;
    return m.pattern->build ? m.pattern->build(&m) : match_emit(&m);
}
