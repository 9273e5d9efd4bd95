/*
 * Which bits of each value matter. One backward sweep tells each operand what its user needs, and lets the user read
 * past any operation that changes none of that.
 *
 * Only some operations need less than all of an operand. So a value is narrow only if each of its uses has said so,
 * and all other users, a loop's phis among them, need no visit.
 *
 * Afterwards a value may differ from its definition in the bits that nobody needs. Its facts describe the definition.
 */
#include "codegen/analysis/analysis.h"

enum { AMOUNT_BITS = 31, HALF_BITS = 0xFFFF };

static uint32_t up_to_highest(uint32_t bits)
{
    return low_mask(32 - leading_zeros(bits));
}

static bool constant_operand(const Shader *shader, const Node *node, unsigned index, uint32_t *bits)
{
    *bits = ir_node(shader, node->args[index])->imm;
    return ir_is(shader, node->args[index], IR_CONST);
}

/* Of a shift to the right or a field, whose top bit is copied if it is signed. */
static uint32_t field_demand(uint32_t wanted, uint32_t offset, uint32_t width, bool is_signed)
{
    uint32_t field = low_mask(min_u32(width, 32 - offset));
    return ((wanted & field) | (is_signed && wanted & ~field ? field ^ field >> 1 : 0)) << offset;
}

static uint32_t shift_demand(const Shader *shader, const Node *node, uint32_t wanted)
{
    uint32_t amount, width = 32;
    bool is_field = node->op == IR_UBFE || node->op == IR_SBFE;
    if (!constant_operand(shader, node, 1, &amount) || (is_field && !constant_operand(shader, node, 2, &width)))
        return node->op == IR_SHL ? up_to_highest(wanted) : UINT32_MAX;
    if (node->op == IR_SHL)
        return wanted >> amount % 32;
    return field_demand(wanted, amount % 32, is_field ? width % 32 : 32, node->op == IR_SAR || node->op == IR_SBFE);
}

uint32_t demanded_of_operand(const Shader *shader, const Node *node, unsigned index, uint32_t wanted)
{
    uint32_t constant;
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL: return up_to_highest(wanted);
    case IR_AND: return index == 0 && constant_operand(shader, node, 1, &constant) ? wanted & constant : wanted;
    case IR_OR: return index == 0 && constant_operand(shader, node, 1, &constant) ? wanted & ~constant : wanted;
    case IR_XOR:
    case IR_NOT:
    case IR_BFI: return wanted;
    case IR_SELECT: return index ? wanted : UINT32_MAX;
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
    case IR_UBFE:
    case IR_SBFE: return index ? AMOUNT_BITS : shift_demand(shader, node, wanted);
    case IR_JOIN: return index ? wanted >> 16 : wanted & HALF_BITS;
    case IR_HALF_TO_FLOAT: return HALF_BITS;
    case IR_STORE: return index && node->aux ? low_mask(8 * node->aux) : UINT32_MAX;
    default: return UINT32_MAX;
    }
}

/* An operand of `value` that equals it in the wanted bits, if there is one. */
static Value look_through(const Shader *shader, Value value, uint32_t wanted)
{
    const Node *node = ir_node(shader, value);
    uint32_t width;
    switch (node->op) {
    case IR_AND: return wanted & ~ir_facts(shader, node->args[1])->ones ? NO_VALUE : node->args[0];
    case IR_ADD: wanted = up_to_highest(wanted); /* fall through */
    case IR_OR:
    case IR_XOR:
        for (int i = 0; i < 2; i++)
            if (!(wanted & ~ir_facts(shader, node->args[i])->zeros))
                return node->args[!i];
        return NO_VALUE;
    case IR_SBFE:
        return ir_is_constant(shader, node->args[1], 0) && constant_operand(shader, node, 2, &width) &&
                       wanted <= low_mask(width % 32)
                   ? node->args[0]
                   : NO_VALUE;
    case IR_JOIN: return wanted <= HALF_BITS ? node->args[0] : NO_VALUE;
    default: return NO_VALUE;
    }
}

static void drop_use(const Shader *shader, Analysis *analysis, Value value, int depth)
{
    enum { MAX_DEPTH = 8 }; /* below that, selection's own sweep finds what is dead */
    const Node *node = ir_node(shader, value);
    if (!value || (analysis->uses[value] == 1 && (depth == MAX_DEPTH || !ir_has(node->op, IR_EVALUATES))))
        return;
    if (--analysis->uses[value] == 0)
        for (unsigned i = 0; i < ir_ops[node->op].operand_count; i++)
            drop_use(shader, analysis, node->args[i], depth + 1);
}

/* Where the copies of a sign or the zeros above a field do not matter, a plainer operation does. */
static void weaken(const Shader *shader, Analysis *analysis, Node *node, uint32_t wanted)
{
    uint32_t offset, width = 0;
    bool is_field = node->op == IR_UBFE || node->op == IR_SBFE;
    if ((!is_field && node->op != IR_SAR) || !constant_operand(shader, node, 1, &offset) ||
        (is_field && !constant_operand(shader, node, 2, &width)))
        return;
    if (wanted > low_mask(min_u32(is_field ? width % 32 : 32, 32 - offset % 32)))
        return;
    drop_use(shader, analysis, node->args[2], 0);
    node->op = IR_SHR;
    node->args[2] = NO_VALUE;
}

static void need_bits(Analysis *analysis, Value value, uint32_t bits)
{
    analysis->narrowing[value].bits |= bits;
    analysis->narrowing[value].uses++;
}

static void visit(const Shader *shader, Analysis *analysis, Value value)
{
    Node *node = ir_node(shader, value);
    uint32_t wanted = demanded_bits(analysis, value);
    if (wanted != UINT32_MAX)
        weaken(shader, analysis, node, wanted);

    for (unsigned i = 0; i < ir_ops[node->op].operand_count; i++) {
        uint32_t bits = demanded_of_operand(shader, node, i, wanted);
        if (bits == UINT32_MAX)
            continue;
        for (Value inner; (inner = look_through(shader, node->args[i], bits)); node->args[i] = inner) {
            context_spend(shader->context, 1);
            analysis->uses[inner]++;
            drop_use(shader, analysis, node->args[i], 0);
        }
        need_bits(analysis, node->args[i], bits);
    }
    if (ir_is(shader, node->args[0], IR_LOAD))
        LIST_PUSH(shader->context, analysis->cuts, value);
}

/* Of a value that is not needed whole. What comes round to a loop's phi has been passed already. */
static void visit_other(const Shader *shader, Analysis *analysis, Value value, const Node *node)
{
    if (node->op == IR_LOAD)
        LIST_PUSH(shader->context, analysis->cuts, value);
    if (node->op != IR_PHI || value < ir_region(shader, node->imm)->end)
        return;
    uint32_t count;
    const Value *operands = ir_operands(shader, node, &count);
    for (uint32_t i = 0; i < count; i++)
        need_bits(analysis, operands[i], demanded_bits(analysis, value));
}

void analyse_demanded_bits(const Shader *shader, Analysis *analysis)
{
    analysis->narrowing = NEW_ZEROED(shader->context, Narrowing, shader->nodes.count);
    if (!context_wants(shader->context, OPT_DEMANDED_BITS))
        return;
    for (uint32_t i = analysis->code.count; i-- > 0;) {
        Value value = analysis->code.items[i];
        const Node *node = ir_node(shader, value);
        if (!analysis->uses[value] || node->type == IR_BOOL)
            continue;
        if (ir_has(node->op, IR_NARROWS))
            visit(shader, analysis, value);
        else if (demanded_bits(analysis, value) != UINT32_MAX)
            visit_other(shader, analysis, value, node);
    }
}
