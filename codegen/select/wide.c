/* Patterns for the types that are not one 32-bit number: doubles, packed halves and packed bytes. */
#include "codegen/fold/fold.h"
#include "codegen/select/patterns.h"

enum { SIGN_OF_HALF = 15 };

/* Doubles */

Operand select_tuple(Selector *s, Value value, const Node *node)
{
    Program *p = s->p;
    if (!select_is_scalar(s, value))
        return select_collect(s, node->args, 2);
    Operand operands[5] = {{0}};
    uint32_t count = ir_ops[node->op].operand_count;
    for (uint32_t i = 0; i < count; i++)
        operands[1 + i] = select_as_scalar(s, node->args[i]);
    if (node->op == IR_BUFFER)
        operands[++count] = mir_constant(p->features->raw_buffer_word);
    operands[0] = mir_new_temp(p, BANK_SGPR, count);
    mir_append(p, P_COLLECT, 1, operands, 1 + count);
    return operands[0];
}

static Operand change_sign(const Match *m)
{
    Operand source = select_source(m->s, V_MAX_F64, m->a);
    source.flags = m->root->op == IR_FABS ? OPERAND_ABS : source.flags ^ OPERAND_NEG;
    return select_vector_2(m->s, V_MAX_F64, source, source);
}

/* Each family goes float, unsigned, signed. */
Operand select_double_conversion(const Match *m)
{
    NumberKind kind = m->root->imm;
    Opcode op = m->pattern->emit + (kind == NUMBER_FLOAT ? 0 : kind == NUMBER_UINT ? 1 : 2);
    Operand source = select_source(m->s, op, m->a);
    return select_vector(m->s, op, &source, 1);
}

/* clang-format off */
PatternTable double_patterns = {
    [IR_FCMP] = ROWS({V_CMP_F64, "ab", .build = match_emit_comparison}),
    [IR_FNEG] = ROWS({.build = change_sign}),
    [IR_FABS] = ROWS({.build = change_sign}),
    [IR_FADD] = ROWS({V_FMA_F64, "abc", .inner = IR_FMUL, WHEN(match_may_fuse)},
                     {V_ADD_F64, "ab", .inner = IR_NOP}),
    [IR_FMUL] = ONE(V_MUL_F64, "ab"),
    [IR_FMA] = ONE(V_FMA_F64, "abc"),
    [IR_FMIN] = ONE(V_MIN_F64, "ab"),
    [IR_FMAX] = ONE(V_MAX_F64, "ab"),
    [IR_FLOOR] = ONE(V_FLOOR_F64, "a"),
    [IR_CEIL] = ONE(V_CEIL_F64, "a"),
    [IR_TRUNC] = ONE(V_TRUNC_F64, "a"),
    [IR_ROUND_EVEN] = ONE(V_RNDNE_F64, "a"),
    [IR_FRACT] = ONE(V_FRACT_F64, "a"),
    [IR_RCP] = ONE(V_RCP_F64, "a"),
    [IR_RSQ] = ONE(V_RSQ_F64, "a"),
    [IR_LDEXP] = ONE(V_LDEXP_F64, "ab"),
    [IR_FREXP_MANT] = ONE(V_FREXP_MANT_F64, "a"),
    [IR_FREXP_EXP] = ONE(V_FREXP_EXP_I32_F64, "a"),
    [IR_FROM_DOUBLE] = ROWS({V_CVT_F32_F64, .build = select_double_conversion}),
};
/* clang-format on */

/* Packed instructions */

/* The sources of one, with its `mask` and its two sets of modifiers. */
typedef struct {
    Operand sources[3];
    uint8_t count, selects, neg, abs;
} Packed;

static Half half_of(const Selector *s, Value value, bool is_high)
{
    return context_wants(s->p->context, OPT_PATTERNS) ? ir_half_of(s->shader, value, is_high)
                                                      : (Half){value, is_high, false};
}

/* These instructions read an inline constant in their own ways, and LLVM cannot write all their literals. */
static void add_source(Selector *s, Packed *packed, Operand source, bool low_from_high, bool high_from_high)
{
    if (source.kind == OPERAND_CONSTANT && source.value != 0)
        source = select_in_sgpr(s, source);
    packed->selects |= (low_from_high | high_from_high << SELECT_HIGH_SHIFT) << packed->count;
    packed->sources[packed->count++] = source;
}

static Operand emit_packed(Selector *s, Opcode op, const Packed *packed)
{
    Operand result = select_vector(s, op, packed->sources, packed->count);
    Inst *inst = &LIST_LAST(s->p->code);
    inst->mask = packed->selects;
    inst->neg = packed->neg;
    inst->abs = packed->abs;
    return result;
}

Operand select_packed_halves(const Match *m)
{
    Selector *s = m->s;
    Packed packed = {0};
    for (const char *name = m->pattern->order; *name; name++) {
        Value value = match_leaf(m, *name);
        Half low = half_of(s, value, false), high = m->root->aux == BOTH_HALVES ? half_of(s, value, true) : low;
        if (low.source != high.source) {
            uint32_t signs = 0;
            const Node *node = select_node(s, value);
            bool flips =
                node->op == IR_XOR && match_constant(m, node->args[1], &signs) && !(signs & ~BOTH_HALVES_SIGNS);
            low = (Half){flips ? node->args[0] : value, false, flips && signs >> SIGN_OF_HALF & 1};
            high = (Half){low.source, true, flips && signs & SIGN_BIT};
        }
        packed.neg |= low.is_negated << packed.count;
        packed.abs |= high.is_negated << packed.count;
        add_source(s, &packed, select_operand(s, low.source), low.is_high, high.is_high);
    }
    return emit_packed(s, m->pattern->emit, &packed);
}

/* min(max(a, 0), 1), in each half that matters. */
bool match_saturates_halves(const Match *m)
{
    uint32_t used = m->root->aux == LOW_HALF ? UINT16_MAX : UINT32_MAX, least, most;
    return m->inner->aux <= m->root->aux && match_constant(m, m->b, &least) && match_constant(m, m->c, &most) &&
           !(least & used) && !((most ^ BOTH_HALVES_ONE) & used) && match_may_fuse(m);
}

Operand select_saturated_halves(const Match *m)
{
    Inst *producer = match_own_producer(m, m->a);
    IrOp op = select_node(m->s, m->a)->op;
    if (producer && op >= IR_HALF_ADD && op <= IR_HALF_FMA) {
        producer->flags |= INST_CLAMP;
        return m->s->values[m->a];
    }
    Operand result = select_packed_halves(m);
    LIST_LAST(m->s->p->code).flags |= INST_CLAMP;
    return result;
}

Operand select_join(const Match *m)
{
    enum { LOW_BYTES = 0x0100, HIGH_BYTES = 0x0302, OF_FIRST_SOURCE = 0x0404 };
    Half halves[2] = {half_of(m->s, m->a, false), half_of(m->s, m->b, false)};
    for (int i = 0; i < 2; i++)
        if (halves[i].is_negated)
            halves[i] = (Half){i ? m->b : m->a, false, false};
    uint32_t bytes = (halves[0].is_high ? HIGH_BYTES : LOW_BYTES) |
                     ((halves[1].is_high ? HIGH_BYTES : LOW_BYTES) + OF_FIRST_SOURCE) << 16;
    Operand sources[] = {select_operand(m->s, halves[1].source), select_operand(m->s, halves[0].source),
                         mir_constant(bytes)};
    return select_vector(m->s, V_PERM_B32, sources, 3);
}

Operand select_dot(const Match *m)
{
    const Node *dot = m->pattern->inner ? m->inner : m->root;
    Packed packed = {0};
    for (const char *name = m->pattern->order; *name; name++)
        add_source(m->s, &packed, select_operand(m->s, match_leaf(m, *name)), false, true);
    packed.neg = dot->imm && m->s->p->features->dot_signs_are_modifiers ? 3 : 0;
    Operand result = emit_packed(m->s, dot->imm ? V_DOT4_I32_I8 : V_DOT4_U32_U8, &packed);
    LIST_LAST(m->s->p->code).flags |= dot->aux ? INST_CLAMP : 0;
    return result;
}

static bool has_default_mode(const Match *m)
{
    const FloatMode *mode = &m->s->p->interface->float_mode;
    return !mode->truncates[FLOATS_32] && !mode->truncates[FLOATS_16_AND_64] && !mode->flushes_other_denormals;
}

/* Mixed precision: a float multiply-add whose sources may each be a half. */

static Value without_signs(const Selector *s, Value value)
{
    while (ir_is(s->shader, value, IR_FNEG) || ir_is(s->shader, value, IR_FABS))
        value = select_node(s, value)->args[0];
    return value;
}

/* A conversion that has other users is worth skipping too: they may well do the same. */
bool match_has_half(const Match *m)
{
    if (!m->s->shader->has_halves)
        return false;
    for (const char *name = m->pattern->order; *name; name++)
        if (ir_is(m->s->shader, without_signs(m->s, match_leaf(m, *name)), IR_HALF_TO_FLOAT))
            return !m->pattern->inner || match_may_fuse(m);
    return false;
}

bool match_is_high_half(const Match *m)
{
    return half_of(m->s, m->a, false).is_high;
}

static void add_mixed_source(Selector *s, Packed *packed, Value value, Operand source, bool is_half)
{
    Half half = is_half ? half_of(s, value, false) : (Half){0};
    packed->abs |= (source.flags & OPERAND_ABS ? 1 : 0) << packed->count;
    packed->neg |= ((source.flags & OPERAND_NEG) != 0) != (half.is_negated && !(source.flags & OPERAND_ABS))
                       ? 1 << packed->count
                       : 0;
    source.flags = 0;
    if (!is_half && source.kind == OPERAND_CONSTANT && source.value == float_bits(1))
        packed->sources[packed->count++] = source;
    else
        add_source(s, packed, is_half ? select_operand(s, half.source) : source, half.is_high, is_half);
}

/* In `order`, 1 is the factor and 0 the addend that change nothing. */
Operand select_mixed(const Match *m)
{
    Selector *s = m->s;
    Packed packed = {0};
    for (const char *name = m->pattern->order; *name; name++) {
        Value value = match_leaf(m, *name);
        const Node *bare = select_node(s, without_signs(s, value));
        Operand source = value ? select_source(s, V_FMA_F32, value) : mir_constant(*name == '1' ? float_bits(1) : 0);
        if (*name == '0' || (*name == 'b' && m->negates))
            source.flags ^= OPERAND_NEG;
        if (m->root->op == IR_HALF_TO_FLOAT && value)
            add_mixed_source(s, &packed, value, (Operand){0}, true);
        else
            add_mixed_source(s, &packed, bare->args[0], source, bare->op == IR_HALF_TO_FLOAT);
    }
    return emit_packed(s, V_FMA_MIX_F32, &packed);
}

/* Rounding once in place of twice is within what an inexact result may do. */
bool match_is_mixed(const Match *m)
{
    const Inst *producer = match_own_producer(m, m->a);
    return producer && producer->op == V_FMA_MIX_F32 && !(producer->flags & INST_CLAMP) &&
           !((m->root->flags | select_node(m->s, m->a)->flags) & (NODE_EXACT | NODE_STEADY)) && has_default_mode(m);
}

Operand select_mixed_half(const Match *m)
{
    match_own_producer(m, m->a)->op = V_FMA_MIXLO_F16;
    return m->s->values[m->a];
}

/* A function of a half that gives a half. */
bool match_takes_half(const Match *m)
{
    const Node *widened = select_node(m->s, m->a);
    return widened->op == IR_HALF_TO_FLOAT && m->s->values[widened->args[0]].kind == OPERAND_TEMP &&
           has_default_mode(m) && match_may_fuse(m);
}

Operand select_half_function(const Match *m)
{
    return select_vector(m->s, m->pattern->emit, &m->s->values[select_node(m->s, m->a)->args[0]], 1);
}

/* ((x >> 15) & 0x10001) * 0xffff fills each half with its sign. */
bool match_spreads_signs(const Match *m)
{
    const Shader *shader = m->s->shader;
    const Node *shift = select_node(m->s, m->a);
    return ir_is_constant(shader, m->c, UINT16_MAX) && ir_is_constant(shader, m->b, 0x10001) && shift->op == IR_SHR &&
           ir_is_constant(shader, shift->args[1], SIGN_OF_HALF);
}

Operand select_half_signs(const Match *m)
{
    Packed packed = {.sources = {mir_constant(SIGN_OF_HALF)}, .count = 1};
    add_source(m->s, &packed, select_operand(m->s, select_node(m->s, m->a)->args[0]), false, true);
    return emit_packed(m->s, V_PK_ASHRREV_I16, &packed);
}
