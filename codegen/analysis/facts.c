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

static Facts phi_facts(const Shader *shader, const Node *phi)
{
    /* A loop's second edge is not there yet. NO_VALUE stands for it, of which nothing is known. */
    uint32_t count;
    const Value *operands = ir_operands(shader, phi, &count);
    Facts facts = *ir_facts(shader, operands[0]);
    for (uint32_t i = 1; i < count; i++) {
        const Facts *other = ir_facts(shader, operands[i]);
        bool may_undef = facts.may_undef || other->may_undef || !operands[i];
        bool may_poison = facts.may_poison || other->may_poison || !operands[i];
        facts = context_wants(shader->context, OPT_KNOWN_BITS) ? known_either(&facts, other) : facts_unknown();
        facts.may_undef = may_undef;
        facts.may_poison = may_poison;
    }
    return facts;
}

static bool chooses_an_operand(IrOp op)
{
    return op >= IR_UMIN && op <= IR_SMAX;
}

static Facts bits_of(const Shader *shader, const Node *node, const Facts *x, const Facts *y, const Facts *z)
{
    if (ir_has(node->op, IR_EVALUATES))
        return known_bits(node->op, x, y, z);
    switch (node->op) {
    case IR_INPUT: {
        uint32_t axis = node->imm - INPUT_LOCAL_ID_X;
        return axis < 3 ? at_most(shader->interface->group_size[axis] - 1) : facts_unknown();
    }
    case IR_COPY:
    case IR_FREEZE:
    case IR_ESCAPE:
    case IR_PREFER_SCALAR:
    case IR_ASSUME_UNIFORM:
    case IR_READ_FIRST: return *x;
    case IR_DOT:
        return node->imm ? facts_unknown() : at_most(saturate_u32((uint64_t)z->max + 4 * UINT8_MAX * UINT8_MAX));
    case IR_REDUCE: return chooses_an_operand(node->aux) ? *x : facts_unknown();
    case IR_LANES_BELOW_LO:
    case IR_LANES_BELOW_HI: {
        /* Only lanes of the upper half have all 32 of the lower below them. */
        uint32_t most = node->op == IR_LANES_BELOW_LO && shader->interface->wave == 64 ? 32 : 31;
        return at_most(saturate_u32((uint64_t)y->max + most));
    }
    default: return facts_unknown();
    }
}

static bool has_known_bits(IrOp op)
{
    bool is_float = op >= IR_FADD && op <= IR_HALF_MAX && op != IR_U2F && op != IR_FREXP_EXP;
    return !is_float && !ir_has(op, IR_COMPARES);
}

static Facts computed_facts(const Shader *shader, const Node *node)
{
    /* An absent operand is clean, and nothing else is known of it. */
    const Facts *x = ir_facts(shader, node->args[0]), *y = ir_facts(shader, node->args[1]),
                *z = ir_facts(shader, node->args[2]);
    Facts facts = has_known_bits(node->op) && context_wants(shader->context, OPT_KNOWN_BITS)
                      ? bits_of(shader, node, x, y, z)
                      : facts_unknown();
    bool spreads = node->op != IR_FREEZE;
    facts.may_undef = can_create_undef(node) | (spreads & (x->may_undef | y->may_undef | z->may_undef));
    facts.may_poison = can_create_poison(node) | (spreads & (x->may_poison | y->may_poison | z->may_poison));
    return facts;
}

Facts facts_of(const Shader *shader, const Node *node)
{
    if (ir_has(node->op, IR_EVALUATES))
        return computed_facts(shader, node);
    if (node->op == IR_CONST)
        return facts_constant(node->imm);
    if (node->op == IR_PHI)
        return phi_facts(shader, node);
    if (node->op == IR_LOAD && node->aux && context_wants(shader->context, OPT_KNOWN_BITS))
        return at_most(low_mask(8 * node->aux));
    if (node->type == IR_VOID || node->op == IR_LOAD || ir_has(node->op, IR_LISTED))
        return facts_unknown();
    return computed_facts(shader, node);
}

bool facts_learn(Facts *facts, const Facts *more)
{
    Facts old = *facts;
    facts->zeros |= more->zeros;
    facts->ones |= more->ones;
    facts->max = min_u32(facts->max, more->max);
    facts->sign_bits = (uint8_t)max_u32(facts->sign_bits, more->sign_bits);
    facts_tighten(facts);
    return facts->zeros != old.zeros || facts->ones != old.ones || facts->max != old.max;
}
