/*
 * A new node's facts: where known bits start, and how undef and poison spread.
 *
 * Undef comes from unset variables and reaches code only through phis and selects. Poison comes from a broken promise
 * not to wrap. Whatever reads either may be either, until a freeze.
 */
#include "codegen/analysis/facts.h"

static Facts at_most(uint32_t max)
{
    Facts facts = {.max = max};
    facts_tighten(&facts);
    return facts;
}

static Facts phi_bits(const Shader *shader, const Value *operands, uint32_t count)
{
    /* A loop's second edge is not there yet. NO_VALUE stands for it, of which nothing is known. */
    Facts facts = *ir_facts(shader, operands[0]);
    for (uint32_t i = 1; i < count; i++)
        facts = known_either(&facts, ir_facts(shader, operands[i]));
    return facts;
}

static Facts bits_of(const Shader *shader, const Node *node, const Value *operands, uint32_t count)
{
    switch (node->op) {
    case IR_PHI: return phi_bits(shader, operands, count);
    case IR_INPUT:
        return node->imm >= INPUT_LOCAL_ID_X ? at_most(shader->interface->group_size[node->imm - INPUT_LOCAL_ID_X] - 1)
                                             : facts_unknown();
    case IR_FREEZE:
    case IR_ESCAPE:
    case IR_PREFER_SCALAR:
    case IR_ASSUME_UNIFORM:
    case IR_READ_FIRST: return *ir_facts(shader, operands[0]);
    case IR_LANES_BELOW_LO:
    case IR_LANES_BELOW_HI: {
        /* Only lanes of the upper half have all 32 of the lower below them. */
        uint32_t most = node->op == IR_LANES_BELOW_LO && shader->interface->wave == 64 ? 32 : 31;
        return at_most(saturate_u32((uint64_t)ir_facts(shader, operands[1])->max + most));
    }
    default:
        if (!ir_has(node->op, IR_EVALUATES))
            return facts_unknown();
        return known_bits(node->op, ir_facts(shader, node->args[0]), ir_facts(shader, node->args[1]),
                          ir_facts(shader, node->args[2]));
    }
}

Facts facts_of(const Shader *shader, const Node *node)
{
    if (node->op == IR_CONST)
        return facts_constant(node->imm);
    if (node->type == IR_VOID)
        return facts_unknown();

    uint32_t count;
    const Value *operands = ir_operands(shader, node, &count);
    Facts facts =
        context_wants(shader->context, OPT_KNOWN_BITS) ? bits_of(shader, node, operands, count) : facts_unknown();

    bool is_open_phi = node->op == IR_PHI && !operands[count - 1];
    facts.may_undef = node->op == IR_UNDEF || is_open_phi;
    facts.may_poison = node->flags & NODE_NO_WRAP || is_open_phi;
    if (node->op == IR_FREEZE || node->op == IR_LOAD)
        return facts;
    for (uint32_t i = 0; i < count; i++) {
        facts.may_undef |= ir_facts(shader, operands[i])->may_undef;
        facts.may_poison |= ir_facts(shader, operands[i])->may_poison;
    }
    return facts;
}
