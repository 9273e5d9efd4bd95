/* The matcher. */
#include "codegen/select/patterns.h"

enum { MOST_FUSING_USERS = 2 };

/* Some patterns change the instruction before them, and take over its result. */
static bool took_over_operand(const Selector *s, Value value)
{
    return mir_same(s->values[value], s->values[select_node(s, value)->args[0]]);
}

/*
 * Absorbing a node moves its work down to the root. Only arithmetic is absorbed, which has no place in the chain of
 * effects. It must be in the root's block, and have no other user or be a product, which each user can do for nothing.
 */
static bool may_absorb(const Match *m, Value value)
{
    const Selector *s = m->s;
    const Node *node = select_node(s, value);
    bool is_free = m->root->type == IR_B32 && (node->op == IR_FMUL || node->op == IR_FNEG);
    return s->analysis->uses[value] <= (is_free ? MOST_FUSING_USERS : 1) && node->block == m->root->block &&
           !took_over_operand(s, value);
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
    m->inner_value = value;
    m->a = m->inner->args[0];
    m->b = m->inner->args[1];
    m->c = m->root->args[!position];
    return !m->pattern->when || m->pattern->when(m);
}

Inst *match_own_producer(const Match *m, Value value)
{
    const Selector *s = m->s;
    const Node *node = select_node(s, value);
    if (s->analysis->uses[value] != 1 || !ir_has(node->op, IR_EVALUATES) || !mir_is_vgpr(s->p, s->values[value]))
        return NULL;
    return &s->p->code.items[mir_temp(s->p, s->values[value].value)->def];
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
    /* The later operand first, which in a sum of products continues the chain, unless only the other would vanish. */
    if (pattern->inner) {
        const uint32_t *uses = m->s->analysis->uses;
        bool commutes = ir_has(m->root->op, IR_COMMUTES);
        unsigned first = commutes && (uses[m->root->args[1]] == 1 || uses[m->root->args[0]] > 1);
        return match_inner(m, first) || (commutes && match_inner(m, !first));
    }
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
    Value value = match_leaf(m, name);
    return isa_is_vector_alu(op) ? select_source(m->s, op, value) : select_as_scalar(m->s, value);
}

Operand match_emit(const Match *m)
{
    Opcode op = m->pattern->emit;
    Operand sources[3] = {{0}};
    unsigned count = 0;
    for (; m->pattern->order[count]; count++)
        sources[count] = source_named(m, op, m->pattern->order[count]);
    if (!isa_is_vector_alu(op))
        return select_scalar(m->s, m->root->type == IR_BOOL ? mir_mask_op(m->s->p, op) : op, sources, count);

    if (m->negates)
        sources[strchr(m->pattern->order, 'b') - m->pattern->order].flags ^= OPERAND_NEG;
    uint8_t parts = 0;
    bool reads_parts = match_reads_parts(m, op, sources, &parts);
    Operand result = select_vector(m->s, op, sources, count);
    if (reads_parts) {
        LIST_LAST(m->s->p->code).flags |= INST_PARTS;
        LIST_LAST(m->s->p->code).mask = parts;
    }
    return result;
}

Operand match_emit_comparison(const Match *m)
{
    Operand mask = match_emit(m);
    LIST_LAST(m->s->p->code).imm = m->root->imm;
    return mask;
}

const NamedTable pattern_tables[PATTERN_TABLE_COUNT] = {
    [PATTERNS_VECTOR] = {"vector", &vector_patterns},
    [PATTERNS_SCALAR] = {"scalar", &scalar_patterns},
    [PATTERNS_MASK] = {"mask", &mask_patterns},
    [PATTERNS_DOUBLE] = {"double", &double_patterns},
};

static PatternTableKind table_for(const Selector *s, Value value, const Node *root)
{
    if (select_node(s, root->args[0])->type == IR_B64)
        return PATTERNS_DOUBLE;
    if (root->type == IR_BOOL && mask_patterns[root->op])
        return PATTERNS_MASK;
    return select_is_scalar(s, value) ? PATTERNS_SCALAR : PATTERNS_VECTOR;
}

Operand select_by_pattern(Selector *s, Value value)
{
    const Node *root = select_node(s, value);
    s->chosen.table = &pattern_tables[table_for(s, value, root)];
    const Pattern *rows = (*s->chosen.table->rows)[root->op];
    if (!rows)
        context_fail(s->p->context, CODEGEN_INTERNAL, "no pattern selects %s", ir_ops[root->op].name);

    Match m = {.s = s, .pattern = rows, .value = value, .root = root};
    IrOp operand_ops[2] = {IR_NOP, IR_NOP};
    for (int i = 0; i < 2; i++)
        operand_ops[i] = select_node(s, root->args[i])->op;
    while (!is_worth_trying(m.pattern, operand_ops) || !matches(&m))
        m.pattern++;
    s->chosen.row = m.pattern;
    return m.pattern->build ? m.pattern->build(&m) : match_emit(&m);
}
