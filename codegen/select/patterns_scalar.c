/* Patterns for the scalar unit: uniform integers, and lane masks. */
#include "codegen/select/patterns.h"

static bool is_short_shift(const Match *m)
{
    uint32_t amount;
    return match_constant(m, m->b, &amount) && amount >= 1 && amount <= 4;
}

static Operand shift_and_add(const Match *m)
{
    Operand x = select_as_scalar(m->s, m->a), y = select_as_scalar(m->s, m->c);
    return select_scalar_2(m->s, S_LSHL1_ADD_U32 + select_node(m->s, m->b)->imm - 1, x, y);
}

static bool is_own_negation(const Match *m)
{
    return ir_is_constant(m->s->shader, m->a, 0) && m->b == m->c;
}

static Operand field(const Match *m)
{
    uint32_t offset = select_node(m->s, m->b)->imm & 31, width = select_node(m->s, m->c)->imm & 31;
    return select_scalar_2(m->s, m->pattern->emit, select_as_scalar(m->s, m->a), mir_constant(width << 16 | offset));
}

/* The sources come first, since nothing may stand between the condition and its user. */
static Operand use_scc(Selector *s, Opcode op, Value condition, Operand x, Operand y)
{
    Operand sources[2] = {x, y};
    select_fit_literals(s, sources);
    select_scc(s, condition);
    return select_scalar(s, op, sources, 2);
}

static Operand add_carry(const Match *m)
{
    return use_scc(m->s, S_ADDC_U32, m->a, select_as_scalar(m->s, m->c), mir_constant(0));
}

static Operand choose(const Match *m)
{
    Operand x = select_as_scalar(m->s, m->b), y = select_as_scalar(m->s, m->c);
    return use_scc(m->s, x.size == 2 ? S_CSELECT_B64 : S_CSELECT_B32, m->a, x, y);
}

static Operand compare(const Match *m)
{
    Operand all = mir_constant(UINT32_MAX), none = mir_constant(0);
    all.size = none.size = m->s->p->mask_size;
    return use_scc(m->s, mir_mask_op(m->s->p, S_CSELECT_B32), m->value, all, none);
}

static bool has_uniform_condition(const Match *m)
{
    return m->s->analysis->spread[m->a] != SPREAD_DIVERGENT;
}

static Operand blend_masks(const Match *m)
{
    Selector *s = m->s;
    Operand condition = select_operand(s, m->a);
    Operand yes = select_scalar_2(s, mir_mask_op(s->p, S_AND_B32), select_operand(s, m->b), condition);
    Operand no = select_scalar_2(s, mir_mask_op(s->p, S_ANDN2_B32), select_operand(s, m->c), condition);
    return select_scalar_2(s, mir_mask_op(s->p, S_OR_B32), yes, no);
}

/* clang-format off */
static const Pattern and_rows[] = {{S_ANDN2_B32, "ca", .inner = IR_NOT}, {S_AND_B32, "ab", .inner = IR_NOP}};
static const Pattern or_rows[] = {{S_ORN2_B32, "ca", .inner = IR_NOT}, {S_OR_B32, "ab", .inner = IR_NOP}};
static const Pattern xor_rows[] = {{S_XOR_B32, "ab", .inner = IR_NOP}};
static const Pattern not_rows[] = {{S_NAND_B32, "ab", .inner = IR_AND},
                                   {S_NOR_B32, "ab", .inner = IR_OR},
                                   {S_XNOR_B32, "ab", .inner = IR_XOR},
                                   {S_NOT_B32, "a", .inner = IR_NOP}};

PatternTable mask_patterns = {
    [IR_AND] = and_rows,
    [IR_OR] = or_rows,
    [IR_XOR] = xor_rows,
    [IR_NOT] = not_rows,
    [IR_SELECT] = ROWS({.when = has_uniform_condition, .build = choose},
                       {.build = blend_masks}),
};

PatternTable scalar_patterns = {
    [IR_ADD] = ROWS({.inner = IR_SELECT, .when = match_is_carry, .build = add_carry},
                    {.inner = IR_SHL, .when = is_short_shift, .build = shift_and_add},
                    {S_ADD_U32, "ab", .inner = IR_NOP}),
    [IR_SUB] = ONE(S_SUB_U32, "ab"),
    [IR_MUL] = ONE(S_MUL_I32, "ab"),
    [IR_UMULH] = ONE(S_MUL_HI_U32, "ab"),
    [IR_SMULH] = ONE(S_MUL_HI_I32, "ab"),
    [IR_AND] = and_rows,
    [IR_OR] = or_rows,
    [IR_XOR] = xor_rows,
    [IR_NOT] = not_rows,
    [IR_SHL] = ONE(S_LSHL_B32, "ab"),
    [IR_SHR] = ONE(S_LSHR_B32, "ab"),
    [IR_SAR] = ONE(S_ASHR_I32, "ab"),
    [IR_UMIN] = ONE(S_MIN_U32, "ab"),
    [IR_UMAX] = ONE(S_MAX_U32, "ab"),
    [IR_SMIN] = ONE(S_MIN_I32, "ab"),
    [IR_SMAX] = ROWS({S_ABS_I32, "c", .inner = IR_SUB, .when = is_own_negation},
                     {S_MAX_I32, "ab", .inner = IR_NOP}),
    [IR_UBFE] = ROWS({S_BFE_U32, .build = field}),
    [IR_SBFE] = ROWS({S_BFE_I32, .build = field}),
    [IR_JOIN] = ONE(S_PACK_LL_B32_B16, "ab"),
    [IR_POPCOUNT] = ONE(S_BCNT1_I32_B32, "a"),
    [IR_REVERSE] = ONE(S_BREV_B32, "a"),
    [IR_CTZ] = ONE(S_FF1_I32_B32, "a"),
    [IR_CLZ] = ONE(S_FLBIT_I32_B32, "a"),
    [IR_CLS] = ONE(S_FLBIT_I32, "a"),
    [IR_UCMP] = ROWS({.build = compare}),
    [IR_SCMP] = ROWS({.build = compare}),
    [IR_SELECT] = ROWS({.build = choose}),
    [IR_FNEG] = ONE(S_XOR_B32, "aS"),
    [IR_FABS] = ONE(S_AND_B32, "aM"),
};
/* clang-format on */
