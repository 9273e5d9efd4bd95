/*
 * What a loop's phis turn out to be. Nothing is known of one while the body is built, so all that was derived from it
 * holds in every round. Its own facts then follow from those of its two operands, and a counter's from its step and
 * from the loop's test. That is too late for the folds, but not for selection.
 */
#include "codegen/ir/induction.h"

#include "codegen/analysis/facts.h"

enum { MAX_SEARCHED_REGIONS = 6 };

/* The greatest that a counter, which is not negative, can be when it passes this test. */
static uint32_t bound_by_test(const Shader *shader, const Node *branch, Value counter)
{
    const Node *test = ir_node(shader, branch->args[0]);
    bool is_first = test->args[0] == counter;
    if ((test->op != IR_UCMP && test->op != IR_SCMP) || (!is_first && test->args[1] != counter))
        return UINT32_MAX;
    unsigned stays = (is_first ? test->imm : relation_swapped(test->imm)) ^ (branch->aux ? 0 : REL_ORDERED);
    uint32_t limit = min_u32(ir_facts(shader, test->args[is_first])->max, test->op == IR_SCMP ? INT32_MAX : UINT32_MAX);
    return stays & REL_GT ? UINT32_MAX : limit - (limit && !(stays & REL_EQ));
}

/* The same, for every way to the back edge. */
static uint32_t bound_at_back_edge(const Builder *b, uint32_t loop, Value counter)
{
    const Shader *shader = b->shader;
    uint32_t bound = UINT32_MAX;
    for (uint32_t index = loop + 1; index < min_u32(shader->regions.count, loop + MAX_SEARCHED_REGIONS); index++) {
        const Region *region = ir_region(shader, index);
        /* An if's end is in its second arm, which dominates what follows only if the first leaves. */
        if (ir_dominates(b, ir_node(shader, region->end)->block))
            bound = min_u32(bound, bound_by_test(shader, ir_node(shader, region->begin), counter));
    }
    return bound;
}

static Facts counter_facts(const Builder *b, uint32_t loop, Value phi, const Facts *start, const Facts *step)
{
    uint32_t steady = low_mask(trailing_zeros(~step->zeros));
    uint64_t last = (uint64_t)bound_at_back_edge(b, loop, phi) + step->max;
    Facts facts = {.zeros = start->zeros & steady, .ones = start->ones & steady, .max = UINT32_MAX};
    if (facts_non_negative(start) && last <= INT32_MAX)
        facts.max = max_u32(start->max, (uint32_t)last);
    return facts;
}

static bool refine_phi(const Builder *b, uint32_t loop, Value phi)
{
    const Shader *shader = b->shader;
    Facts *facts = &shader->facts[phi], found = facts_of(shader, ir_node(shader, phi));
    bool is_news = facts_learn(facts, &found);
    if (!ir_is(shader, phi, IR_PHI))
        return is_news;

    const Value *edges = shader->lists.items + ir_node(shader, phi)->args[0];
    const Node *next = ir_node(shader, edges[1]);
    if (next->op == IR_ADD && (next->args[0] == phi || next->args[1] == phi)) {
        found =
            counter_facts(b, loop, phi, ir_facts(shader, edges[0]), ir_facts(shader, next->args[next->args[0] == phi]));
        is_news |= facts_learn(facts, &found);
    }
    return is_news;
}

void induction_refine(Builder *b, uint32_t loop)
{
    Shader *shader = b->shader;
    const Region *region = ir_region(shader, loop);
    Value body = region->begin + 1 + region->header_phi_count;
    bool is_worth_spreading = false;
    for (Value phi = region->begin + 1; phi < body; phi++)
        if (ir_type(b, phi) == IR_B32 && refine_phi(b, loop, phi))
            is_worth_spreading |= ir_facts(shader, phi)->zeros & (1 | 1U << 30);
    if (!is_worth_spreading)
        return;

    context_spend(b->context, shader->nodes.count - body);
    for (Value value = body; value < shader->nodes.count; value++) {
        const Node *node = ir_node(shader, value);
        if (node->type == IR_B32 && node->block != GLOBAL_BLOCK && !ir_has(node->op, IR_VECTOR_ONLY)) {
            Facts found = facts_of(shader, node);
            facts_learn(&shader->facts[value], &found);
        }
    }
}
