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
static Operand choose_by_scc(Selector *s, Value condition, Operand x, Operand y)
{
    Operand sources[2] = {x, y};
    select_fit_literals(s, sources);
    bool inverts = select_scc(s, condition, true);
    return select_scalar_2(s, x.size == 2 ? S_CSELECT_B64 : S_CSELECT_B32, sources[inverts], sources[!inverts]);
}

static Operand add_by_scc(Selector *s, Value carry, Operand x, Operand y)
{
    Operand sources[2] = {x, y};
    select_fit_literals(s, sources);
    select_scc(s, carry, false);
    return select_scalar(s, S_ADDC_U32, sources, 2);
}

static Operand add_carry(const Match *m)
{
    return add_by_scc(m->s, m->a, select_as_scalar(m->s, m->c), mir_constant(0));
}

static Operand add_with_carry(const Match *m)
{
    Operand x = select_as_scalar(m->s, m->a);
    return add_by_scc(m->s, select_node(m->s, m->c)->args[0], x, select_as_scalar(m->s, m->b));
}

static Operand choose(const Match *m)
{
    Operand x = select_as_scalar(m->s, m->b);
    return choose_by_scc(m->s, m->a, x, select_as_scalar(m->s, m->c));
}

static Operand compare(const Match *m)
{
    return choose_by_scc(m->s, m->value, mir_all_lanes(m->s->p), mir_no_lanes(m->s->p));
}

static bool is_scalar_test(const Match *m)
{
    return select_is_scalar(m->s, m->inner_value);
}

/* A comparison chooses the other mask, or the constant that settles the logic. */
static Operand guard_mask(const Match *m)
{
    Selector *s = m->s;
    Operand other = select_operand(s, m->c);
    return m->root->op == IR_AND ? choose_by_scc(s, m->inner_value, other, mir_no_lanes(s->p))
                                 : choose_by_scc(s, m->inner_value, mir_all_lanes(s->p), other);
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
static const Pattern xor_rows[] = {{S_XOR_B32, "ab", .inner = IR_NOP}};
static const Pattern not_rows[] = {{S_NAND_B32, "ab", .inner = IR_AND},
                                   {S_NOR_B32, "ab", .inner = IR_OR},
                                   {S_XNOR_B32, "ab", .inner = IR_XOR},
                                   {S_NOT_B32, "a", .inner = IR_NOP}};

PatternTable mask_patterns = {
    [IR_AND] = ROWS({.inner = IR_UCMP, WHEN(is_scalar_test), .build = guard_mask},
                    {.inner = IR_SCMP, WHEN(is_scalar_test), .build = guard_mask},
                    {S_ANDN2_B32, "ca", .inner = IR_NOT},
                    {S_AND_B32, "ab", .inner = IR_NOP}),
    [IR_OR] = ROWS({.inner = IR_UCMP, WHEN(is_scalar_test), .build = guard_mask},
                   {.inner = IR_SCMP, WHEN(is_scalar_test), .build = guard_mask},
                   {S_ORN2_B32, "ca", .inner = IR_NOT},
                   {S_OR_B32, "ab", .inner = IR_NOP}),
    [IR_XOR] = xor_rows,
    [IR_NOT] = not_rows,
    [IR_SELECT] = ROWS({WHEN(has_uniform_condition), .build = choose},
                       {.build = blend_masks}),
};

PatternTable scalar_patterns = {
    [IR_ADD] = ROWS({.inner = IR_ADD, WHEN(match_adds_carry), .build = add_with_carry},
                    {S_BFM_B32, "b0", .inner = IR_SHL, WHEN(match_is_low_mask)},
                    {.inner = IR_SELECT, WHEN(match_is_carry), .build = add_carry},
                    {.inner = IR_SHL, WHEN(is_short_shift), .build = shift_and_add},
                    {S_ADD_U32, "ab", .inner = IR_NOP}),
    [IR_SUB] = ONE(S_SUB_U32, "ab"),
    [IR_MUL] = ONE(S_MUL_I32, "ab"),
    [IR_UMULH] = ONE(S_MUL_HI_U32, "ab"),
    [IR_SMULH] = ONE(S_MUL_HI_I32, "ab"),
    [IR_AND] = ROWS({S_ANDN2_B32, "ca", .inner = IR_NOT},
                    {S_AND_B32, "ab", .inner = IR_NOP}),
    [IR_OR] = ROWS({S_ORN2_B32, "ca", .inner = IR_NOT},
                   {S_OR_B32, "ab", .inner = IR_NOP}),
    [IR_XOR] = xor_rows,
    [IR_NOT] = not_rows,
    [IR_SHL] = ONE(S_LSHL_B32, "ab"),
    [IR_SHR] = ONE(S_LSHR_B32, "ab"),
    [IR_SAR] = ONE(S_ASHR_I32, "ab"),
    [IR_UMIN] = ONE(S_MIN_U32, "ab"),
    [IR_UMAX] = ONE(S_MAX_U32, "ab"),
    [IR_SMIN] = ONE(S_MIN_I32, "ab"),
    [IR_SMAX] = ROWS({S_ABS_I32, "c", .inner = IR_SUB, WHEN(is_own_negation)},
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
