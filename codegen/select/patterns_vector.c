/* Patterns for the vector unit. */
#include "codegen/analysis/facts.h"
#include "codegen/machine/notes.h"
#include "codegen/select/patterns.h"

static const Facts *facts(const Match *m, Value value)
{
    return ir_facts(m->s->shader, value);
}

static bool fit_u24(const Match *m)
{
    return facts(m, m->a)->max < 1U << 24 && facts(m, m->b)->max < 1U << 24;
}

/* The low bits of a product need only the low bits of its factors. */
static bool multiplies_u24(const Match *m)
{
    return fit_u24(m) || demanded_bits(m->s->analysis, m->value) < 1U << 24;
}

static bool fit_i24(const Match *m)
{
    return facts(m, m->a)->sign_bits > 8 && facts(m, m->b)->sign_bits > 8;
}

/* A product of halves fuses only if it has every half that the sum needs. */
static bool may_fuse_halves(const Match *m)
{
    return match_may_fuse(m) && m->inner->aux <= m->root->aux;
}

static bool dot_starts_at_zero(const Match *m)
{
    return !m->inner->aux && ir_is_constant(m->s->shader, m->inner->args[2], 0);
}

static Operand add_with_carry(const Match *m)
{
    const Selector *s = m->s;
    Operand sources[] = {select_operand(s, m->a), select_operand(s, m->b),
                         select_operand(s, select_node(s, m->c)->args[0])};
    return select_vector(m->s, V_ADD_CO_CI_U32, sources, 3);
}

/* min(max(a, b), c) is the median of the three if b <= c. */
static bool clamps(const Match *m)
{
    uint32_t bounds[3] = {0};
    if (!match_constant(m, m->b, &bounds[0]) || !match_constant(m, m->c, &bounds[1]))
        return false;
    if (m->root->op == IR_FMIN)
        return bits_float(bounds[0]) <= bits_float(bounds[1]);
    return ir_evaluate(m->root->op == IR_UMIN ? IR_UCMP : IR_SCMP, REL_LE, bounds);
}

static bool is_power_of_two_plus_one(const Match *m)
{
    uint32_t factor;
    return match_constant(m, m->b, &factor) && is_power_of_two(factor - 1);
}

static Operand shift_and_add(const Match *m)
{
    Operand x = select_operand(m->s, m->a);
    Operand amount = mir_constant(trailing_zeros(select_node(m->s, m->b)->imm - 1));
    return select_vector(m->s, V_LSHL_ADD_U32, (Operand[]){x, amount, x}, 3);
}

static bool producer_can_clamp(const Match *m)
{
    const Inst *producer = match_own_producer(m, m->a);
    return producer && isa_has(producer->op, ISA_FLOAT_OUT);
}

static Operand clamp_producer(const Match *m)
{
    Operand result = m->pattern->when ? m->s->values[m->a] : match_emit(m);
    m->s->p->code.items[mir_temp(m->s->p, result.value)->def].flags |= INST_CLAMP;
    return result;
}

static InstFlag scale_flag(const Match *m)
{
    uint32_t bits;
    float factor = match_constant(m, m->b, &bits) ? bits_float(bits) : 0;
    return factor == 2 ? INST_TIMES_2 : factor == 4 ? INST_TIMES_4 : factor == 0.5F ? INST_SCALED : 0;
}

/* The hardware ignores a scale unless it flushes denormals, and a scaled zero loses its sign. */
static bool producer_can_scale(const Match *m)
{
    const Inst *producer = scale_flag(m) ? match_own_producer(m, m->a) : NULL;
    return producer && isa_has(producer->op, ISA_FLOAT_OUT) && isa_format(producer->op) != FORMAT_VOP3P &&
           !(producer->flags & (INST_CLAMP | INST_SCALED)) && !(m->root->flags & (NODE_EXACT | NODE_STEADY)) &&
           !m->s->p->interface->float_mode.keeps_32_bit_denormals;
}

static Operand scale_producer(const Match *m)
{
    match_own_producer(m, m->a)->flags |= scale_flag(m);
    return m->s->values[m->a];
}

/* The addition of a sum that is compared with one of its terms, if it is still a plain one. */
static Inst *addition_of(const Match *m)
{
    const Selector *s = m->s;
    const Node *sum = select_node(s, m->b);
    if (m->root->imm != REL_GT || sum->op != IR_ADD || (sum->args[0] != m->a && sum->args[1] != m->a) ||
        sum->block != m->root->block)
        return NULL;
    Inst *addition = &s->p->code.items[mir_temp(s->p, s->values[m->b].value)->def];
    return addition->op == V_ADD_NC_U32 && !addition->flags ? addition : NULL;
}

static bool is_carry_out(const Match *m)
{
    return addition_of(m);
}

static Operand take_carry_out(const Match *m)
{
    Program *p = m->s->p;
    Operand carry = select_new_mask(m->s), *operands = NEW(p->context, Operand, 4);
    Inst *addition = addition_of(m);
    memcpy(operands, (Operand[]){addition->operands[0], carry, addition->operands[1], addition->operands[2]},
           4 * sizeof carry);
    Inst old = *addition;
    *addition = (Inst){.op = V_ADD_CO_U32, .def_count = 2, .source_count = 2, .operands = operands};
    mir_temp(p, carry.value)->def = (uint32_t)(addition - p->code.items);
    if (p->context->explains)
        notes_inherit(p, &old, addition, addition + 1);
    return carry;
}

/* The root's other operand, if it is `op` with a constant. */
static bool other_has_constant(const Match *m, IrOp op, uint32_t *constant)
{
    const Node *other = select_node(m->s, m->c);
    return other->op == op && match_constant(m, other->args[1], constant);
}

/* Reads the other operand's own first operand as c. */
static Operand emit_through_other(const Match *m)
{
    Match deeper = *m;
    deeper.c = select_node(m->s, m->c)->args[0];
    return match_emit(&deeper);
}

/* (a & b) | (c & ~b) */
static bool masks_complement(const Match *m)
{
    uint32_t mask, other;
    return match_constant(m, m->b, &mask) && other_has_constant(m, IR_AND, &other) && mask == ~other;
}

/* In (x & mask) | (y & ~mask), finds the three in the order that v_bfi_b32 takes them. */
static bool find_insertion(const Match *m, Value found[3])
{
    const Node *other = select_node(m->s, m->c);
    for (unsigned i = 0; i < 2 && other->op == IR_AND; i++) {
        const Node *inverse = select_node(m->s, other->args[i]);
        if (inverse->op != IR_NOT || (inverse->args[0] != m->a && inverse->args[0] != m->b))
            continue;
        found[0] = inverse->args[0];
        found[1] = found[0] == m->a ? m->b : m->a;
        found[2] = other->args[!i];
        return true;
    }
    return false;
}

static bool inserts_under_mask(const Match *m)
{
    Value found[3];
    return find_insertion(m, found);
}

static Operand insert_under_mask(const Match *m)
{
    Value found[3] = {NO_VALUE};
    find_insertion(m, found);
    Match leaves = *m;
    leaves.a = found[0];
    leaves.b = found[1];
    leaves.c = found[2];
    return match_emit(&leaves);
}

/* (a >> b) | (c << (32 - b)) */
static bool shifts_meet(const Match *m)
{
    uint32_t right, left;
    return match_constant(m, m->b, &right) && other_has_constant(m, IR_SHL, &left) && right + left == 32 && right % 32;
}

/* (x & 0xffff) == (x >> 16), in either order. */
static bool compares_halves(const Match *m)
{
    Part x = ir_part_of(m->s->shader, m->a), y = ir_part_of(m->s->shader, m->b);
    return relation_is_equality(m->root->imm) && !m->s->p->features->reads_parts && x.bytes == 2 && y.bytes == 2 &&
           x.whole == y.whole && x.first != y.first && x.is_signed == y.is_signed;
}

static Operand compare_with_rotation(const Match *m)
{
    Operand whole = select_operand(m->s, ir_part_of(m->s->shader, m->a).whole);
    Operand rotated = select_vector(m->s, V_ALIGNBIT_B32, (Operand[]){whole, whole, mir_constant(16)}, 3);
    Operand mask = select_vector_2(m->s, V_CMP_U32, whole, rotated);
    LIST_LAST(m->s->p->code).imm = m->root->imm;
    return mask;
}

/* What `value` saturates to 16 bits, or NO_VALUE. */
static Value saturated(const Match *m, Value value, bool is_signed)
{
    const Shader *shader = m->s->shader;
    const Node *upper = select_node(m->s, value), *lower = select_node(m->s, upper->args[0]);
    bool is_unsigned_min =
        upper->op == IR_UMIN || (upper->op == IR_SMIN && facts_non_negative(facts(m, upper->args[0])));
    if (!(is_signed ? upper->op == IR_SMIN : is_unsigned_min) ||
        !ir_is_constant(shader, upper->args[1], is_signed ? INT16_MAX : UINT16_MAX))
        return NO_VALUE;
    if (!is_signed)
        return upper->args[0];
    return lower->op == IR_SMAX && ir_is_constant(shader, lower->args[1], (uint32_t)INT16_MIN) ? lower->args[0]
                                                                                               : NO_VALUE;
}

static bool both_saturate(const Match *m)
{
    return saturated(m, m->a, false) && saturated(m, m->b, false);
}

static bool both_saturate_signed(const Match *m)
{
    return saturated(m, m->a, true) && saturated(m, m->b, true);
}

static Operand pack_saturated(const Match *m)
{
    bool is_signed = m->pattern->emit == V_CVT_PK_I16_I32;
    return select_vector_2(m->s, m->pattern->emit, select_operand(m->s, saturated(m, m->a, is_signed)),
                           select_operand(m->s, saturated(m, m->b, is_signed)));
}

static bool has_one_use(const Match *m)
{
    return m->s->analysis->uses[m->inner_value] == 1;
}

/* -(a * b) = a * -b, in every case. */
static Operand negate_product(const Match *m)
{
    Match negated = *m;
    negated.negates = !m->negates;
    return match_emit(&negated);
}

/* The conversion leaves its register's upper half as it was, and the pack does not read that. */
static Operand pack_halves(const Match *m)
{
    Operand x = select_source(m->s, V_CVT_F16_F32, m->a), y = select_source(m->s, V_CVT_F16_F32, m->b);
    Operand low = select_vector(m->s, V_CVT_F16_F32, &x, 1), high = select_vector(m->s, V_CVT_F16_F32, &y, 1);
    return select_vector_2(m->s, V_PACK_B32_F16, low, high);
}

static Operand pack_colours(const Match *m)
{
    Opcode op = V_CVT_PKRTZ_F16_F32 + m->root->imm - EXPORT_FLOAT16;
    return select_vector_2(m->s, op, select_source(m->s, op, m->a), select_source(m->s, op, m->b));
}

/* clang-format off */
PatternTable vector_patterns = {
    [IR_ADD] = ROWS({.inner = IR_ADD, WHEN(match_adds_carry), .build = add_with_carry},
                    {.order = "abc", .inner = IR_DOT, WHEN(dot_starts_at_zero), .build = select_dot},
                    {V_ADD_CO_CI_U32, "0ca", .inner = IR_SELECT, WHEN(match_is_carry)},
                    /* v_mul_lo_u32 is quarter rate, so these two save more than the one instruction. */
                    {V_MAD_U32_U24, "abc", .inner = IR_MUL, WHEN(multiplies_u24)},
                    {V_MAD_I32_I24, "abc", .inner = IR_MUL, WHEN(fit_i24)},
                    {V_BFM_B32, "b0", .inner = IR_SHL, WHEN(match_is_low_mask)},
                    {V_LSHL_ADD_U32, "abc", .inner = IR_SHL},
                    {V_ADD3_U32, "abc", .inner = IR_ADD},
                    {V_XAD_U32, "abc", .inner = IR_XOR},
                    {V_BCNT_U32_B32, "ac", .inner = IR_POPCOUNT},
                    {V_ADD_NC_U32, "ab", .inner = IR_NOP}),
    [IR_SUB] = ONE(V_SUB_NC_U32, "ab"),
    [IR_MUL] = ROWS({.inner = IR_AND, WHEN(match_spreads_signs), .build = select_half_signs},
                    {V_MUL_U32_U24, "ab", WHEN(multiplies_u24)},
                    {V_MUL_I32_I24, "ab", WHEN(fit_i24)},
                    {WHEN(is_power_of_two_plus_one), .build = shift_and_add},
                    {V_MUL_LO_U32, "ab", .inner = IR_NOP}),
    [IR_UMULH] = ROWS({V_MUL_HI_U32_U24, "ab", WHEN(fit_u24)},
                      {V_MUL_HI_U32, "ab", .inner = IR_NOP}),
    [IR_SMULH] = ONE(V_MUL_HI_I32, "ab"),
    [IR_AND] = ROWS({V_BFI_B32, "a0c", .inner = IR_NOT},
                    {V_AND_B32, "ab", .inner = IR_NOP}),
    [IR_OR] = ROWS({V_ALIGNBIT_B32, "cab", .inner = IR_SHR, WHEN(shifts_meet), .build = emit_through_other},
                   {V_BFI_B32, "bac", .inner = IR_AND, WHEN(masks_complement), .build = emit_through_other},
                   {V_BFI_B32, "abc", .inner = IR_AND, WHEN(inserts_under_mask), .build = insert_under_mask},
                   {V_LSHL_OR_B32, "abc", .inner = IR_SHL},
                   {V_AND_OR_B32, "abc", .inner = IR_AND},
                   {V_OR3_B32, "abc", .inner = IR_OR},
                   {V_OR_B32, "ab", .inner = IR_NOP}),
    [IR_XOR] = ROWS({V_XOR3_B32, "abc", .inner = IR_XOR},
                    {V_XOR_B32, "ab", .inner = IR_NOP}),
    [IR_NOT] = ROWS({V_XNOR_B32, "ab", .inner = IR_XOR},
                    {V_NOT_B32, "a", .inner = IR_NOP}),
    [IR_SHL] = ROWS({V_ADD_LSHL_U32, "abc", .inner = IR_ADD},
                    {V_LSHLREV_B32, "ba", .inner = IR_NOP}),
    [IR_SHR] = ONE(V_LSHRREV_B32, "ba"),
    [IR_SAR] = ONE(V_ASHRREV_I32, "ba"),
    [IR_UMIN] = ROWS({V_MED3_U32, "abc", .inner = IR_UMAX, WHEN(clamps)},
                     {V_MIN3_U32, "abc", .inner = IR_UMIN},
                     {V_MIN_U32, "ab", .inner = IR_NOP}),
    [IR_SMIN] = ROWS({V_MED3_I32, "abc", .inner = IR_SMAX, WHEN(clamps)},
                     {V_MIN3_I32, "abc", .inner = IR_SMIN},
                     {V_MIN_I32, "ab", .inner = IR_NOP}),
    [IR_FMIN] = ROWS({V_MED3_F32, "abc", .inner = IR_FMAX, WHEN(clamps)},
                     {V_MIN3_F32, "abc", .inner = IR_FMIN},
                     {V_MIN_F32, "ab", .inner = IR_NOP}),
    [IR_UMAX] = ROWS({V_MAX3_U32, "abc", .inner = IR_UMAX},
                     {V_MAX_U32, "ab", .inner = IR_NOP}),
    [IR_SMAX] = ROWS({V_MAX3_I32, "abc", .inner = IR_SMAX},
                     {V_MAX_I32, "ab", .inner = IR_NOP}),
    [IR_FMAX] = ROWS({V_MAX3_F32, "abc", .inner = IR_FMAX},
                     {V_MAX_F32, "ab", .inner = IR_NOP}),
    [IR_UBFE] = ONE(V_BFE_U32, "abc"),
    [IR_SBFE] = ONE(V_BFE_I32, "abc"),
    [IR_BFI] = ONE(V_BFI_B32, "abc"),
    [IR_POPCOUNT] = ONE(V_BCNT_U32_B32, "a0"),
    [IR_REVERSE] = ONE(V_BFREV_B32, "a"),
    [IR_CTZ] = ONE(V_FFBL_B32, "a"),
    [IR_CLZ] = ONE(V_FFBH_U32, "a"),
    [IR_CLS] = ONE(V_FFBH_I32, "a"),
    [IR_UCMP] = ROWS({WHEN(is_carry_out), .build = take_carry_out},
                     {WHEN(compares_halves), .build = compare_with_rotation},
                     {V_CMP_U32, "ab", .build = match_emit_comparison}),
    [IR_SCMP] = ROWS({V_CMP_I32, "ab", .build = match_emit_comparison}),
    [IR_FCMP] = ROWS({V_CMP_F32, "ab", .build = match_emit_comparison}),
    [IR_SELECT] = ONE(V_CNDMASK_B32, "cba"),

    [IR_FNEG] = ROWS({V_MUL_F32, "ab", .inner = IR_FMUL, WHEN(has_one_use), .build = negate_product},
                     {V_XOR_B32, "Sa", .inner = IR_NOP}),
    [IR_FABS] = ONE(V_AND_B32, "Ma"),
    [IR_FADD] = ROWS({.order = "abc", .inner = IR_FMUL, WHEN(match_has_half), .build = select_mixed},
                     {V_FMA_F32, "abc", .inner = IR_FMUL, WHEN(match_may_fuse)},
                     {.order = "a1b", WHEN(match_has_half), .build = select_mixed},
                     {V_ADD_F32, "ab", .inner = IR_NOP}),
    [IR_FMUL] = ROWS({WHEN(producer_can_scale), .build = scale_producer},
                     {.order = "ab0", WHEN(match_has_half), .build = select_mixed},
                     {V_MUL_F32, "ab", .inner = IR_NOP}),
    [IR_FMA] = ROWS({.order = "abc", WHEN(match_has_half), .build = select_mixed},
                    {V_FMA_F32, "abc", .inner = IR_NOP}),
    [IR_FSAT] = ROWS({WHEN(producer_can_clamp), .build = clamp_producer},
                     {V_ADD_F32, "a0", .build = clamp_producer}),
    [IR_FLOOR] = ONE(V_FLOOR_F32, "a"),
    [IR_CEIL] = ONE(V_CEIL_F32, "a"),
    [IR_TRUNC] = ONE(V_TRUNC_F32, "a"),
    [IR_ROUND_EVEN] = ONE(V_RNDNE_F32, "a"),
    [IR_FRACT] = ONE(V_FRACT_F32, "a"),
    [IR_RCP] = ONE(V_RCP_F32, "a"),
    [IR_RSQ] = ONE(V_RSQ_F32, "a"),
    [IR_SQRT] = ONE(V_SQRT_F32, "a"),
    [IR_EXP2] = ONE(V_EXP_F32, "a"),
    [IR_LOG2] = ONE(V_LOG_F32, "a"),
    [IR_SIN] = ONE(V_SIN_F32, "a"),
    [IR_COS] = ONE(V_COS_F32, "a"),
    [IR_LDEXP] = ONE(V_LDEXP_F32, "ab"),
    [IR_FREXP_MANT] = ONE(V_FREXP_MANT_F32, "a"),
    [IR_FREXP_EXP] = ONE(V_FREXP_EXP_I32_F32, "a"),
    [IR_F2U] = ONE(V_CVT_U32_F32, "a"),
    [IR_F2S] = ROWS({V_CVT_FLR_I32_F32, "a", .inner = IR_FLOOR},
                    {V_CVT_I32_F32, "a", .inner = IR_NOP}),
    [IR_U2F] = ROWS({WHEN(match_is_byte), .build = select_byte_conversion},
                    {V_CVT_F32_U32, "a", .inner = IR_NOP}),
    [IR_S2F] = ONE(V_CVT_F32_I32, "a"),
    [IR_PACK_HALVES] = ROWS({.build = pack_halves}),
    [IR_HALF_TO_FLOAT] = ROWS({.order = "a10", WHEN(match_is_high_half), .build = select_mixed},
                              {V_CVT_F32_F16, "a", .inner = IR_NOP}),
    [IR_TO_HALF] = ROWS({WHEN(match_is_mixed), .build = select_mixed_half},
                        {V_RCP_F16, .inner = IR_RCP, WHEN(match_takes_half), .build = select_half_function},
                        {V_RSQ_F16, .inner = IR_RSQ, WHEN(match_takes_half), .build = select_half_function},
                        {V_SQRT_F16, .inner = IR_SQRT, WHEN(match_takes_half), .build = select_half_function},
                        {V_CVT_F16_F32, "a", .inner = IR_NOP}),
    [IR_HALF_ADD] = ROWS({V_PK_FMA_F16, "abc", .inner = IR_HALF_MUL, WHEN(may_fuse_halves), .build = select_packed_halves},
                         {V_PK_ADD_F16, "ab", .build = select_packed_halves}),
    [IR_HALF_MUL] = ROWS({V_PK_MUL_F16, "ab", .build = select_packed_halves}),
    [IR_HALF_FMA] = ROWS({V_PK_FMA_F16, "abc", .build = select_packed_halves}),
    [IR_HALF_MIN] = ROWS({V_PK_MAX_F16, "ab", .inner = IR_HALF_MAX, WHEN(match_saturates_halves), .build = select_saturated_halves},
                         {V_PK_MIN_F16, "ab", .build = select_packed_halves}),
    [IR_HALF_MAX] = ROWS({V_PK_MAX_F16, "ab", .build = select_packed_halves}),
    [IR_JOIN] = ROWS({V_CVT_PK_U16_U32, WHEN(both_saturate), .build = pack_saturated},
                     {V_CVT_PK_I16_I32, WHEN(both_saturate_signed), .build = pack_saturated},
                     {.build = select_join}),
    [IR_DOT] = ROWS({.order = "abc", .build = select_dot}),
    [IR_TO_DOUBLE] = ROWS({V_CVT_F64_F32, .build = select_double_conversion}),
    [IR_CUBE_FACE] = ONE(V_CUBEID_F32, "abc"),
    [IR_CUBE_S] = ONE(V_CUBESC_F32, "abc"),
    [IR_CUBE_T] = ONE(V_CUBETC_F32, "abc"),
    [IR_CUBE_MAJOR] = ONE(V_CUBEMA_F32, "abc"),
    [IR_PACK_COLOURS] = ROWS({.build = pack_colours}),
    [IR_LANES_BELOW_LO] = ONE(V_MBCNT_LO_U32_B32, "ab"),
    [IR_LANES_BELOW_HI] = ONE(V_MBCNT_HI_U32_B32, "ab"),
};
/* clang-format on */
