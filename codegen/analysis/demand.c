/*
 * Which nodes matter, and how often each is used.
 *
 * Effects are live, and so is whatever a live node reads. A region is live if it holds a live node or has a live phi;
 * then so are its condition and every break to it.
 */
#include "codegen/analysis/analysis.h"

typedef struct {
    const Shader *shader;
    Analysis *analysis;
    uint32_t *enclosing;            /* the region around each node */
    Value *last_break, *next_break; /* a list for each region */
    Value *pending;
    uint32_t pending_count;
} Demand;

static void use(Demand *d, Value value)
{
    if (value && d->analysis->uses[value]++ == 0)
        d->pending[d->pending_count++] = value;
}

static void use_region(Demand *d, uint32_t index)
{
    const Region *region = ir_region(d->shader, index);
    if (!index || d->analysis->uses[region->end])
        return;
    use(d, region->begin);
    use(d, region->middle);
    use(d, region->end);
    for (Value exit = d->last_break[index]; exit; exit = d->next_break[exit])
        use(d, exit);
}

static void find_enclosing_regions(Demand *d)
{
    const Shader *shader = d->shader;
    uint32_t open = 0;
    for (Value value = 1; value < shader->nodes.count; value++) {
        const Node *node = ir_node(shader, value);
        d->enclosing[value] = node->block == GLOBAL_BLOCK ? 0 : open;
        if (node->op == IR_BLOCK || node->op == IR_LOOP || node->op == IR_IF) {
            open = node->imm;
        } else if (node->op == IR_END) {
            open = d->enclosing[ir_region(shader, node->imm)->begin];
        } else if (node->op == IR_BREAK) {
            d->next_break[value] = d->last_break[node->imm];
            d->last_break[node->imm] = value;
        } else if (ir_has(node->op, IR_EFFECT)) {
            use(d, value);
        }
    }
}

void analyse_demand(const Shader *shader, Analysis *analysis)
{
    Context *context = shader->context;
    uint32_t count = shader->nodes.count;
    analysis->uses = NEW_ZEROED(context, uint32_t, count);
    analysis->channels = NEW_ZEROED(context, uint8_t, count);
    Demand d = {.shader = shader, .analysis = analysis};
    d.enclosing = NEW(context, uint32_t, count);
    d.last_break = NEW_ZEROED(context, Value, shader->regions.count);
    d.next_break = NEW(context, Value, count);
    d.pending = NEW(context, Value, count);
    find_enclosing_regions(&d);

    /* No code follows a loop without an end, so it must stay. */
    for (uint32_t index = 1; index < shader->regions.count; index++)
        if (ir_region(shader, index)->kind == IR_LOOP && !ir_region(shader, index)->edge_count)
            use_region(&d, index);

    while (d.pending_count) {
        Value value = d.pending[--d.pending_count];
        const Node *node = ir_node(shader, value);
        const Value *operands = ir_operands(shader, node, &count);
        for (uint32_t i = 0; i < count; i++)
            use(&d, operands[i]);
        use_region(&d, node->op == IR_PHI ? node->imm : d.enclosing[value]);
        if (node->op == IR_EXTRACT)
            analysis->channels[operands[0]] |= 1 << node->imm;
    }
}
