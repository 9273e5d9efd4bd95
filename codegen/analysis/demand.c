/*
 * Which nodes matter, and how often each is used.
 *
 * Effects are live, and so is whatever a live node reads. Stores to shared and private memory count only once
 * something loads from there. A region is live if it holds a live node or has a live phi; then so are its condition and
 * every break to it.
 */
#include "codegen/analysis/analysis.h"

typedef struct {
    const Shader *shader;
    Analysis *analysis;
    uint32_t *enclosing; /* the region around each node */
    Value *last_break;   /* of each region */
    Value unread_stores[SPACE_COUNT];
    Value *next; /* in either kind of list */
    Value *pending;
    uint32_t pending_count;
} Demand;

/* Without a branch, which could not be predicted. NO_VALUE counts as used already. */
static void use(Demand *d, Value value)
{
    d->pending[d->pending_count] = value;
    d->pending_count += d->analysis->uses[value]++ == 0;
}

static void use_region(Demand *d, uint32_t index)
{
    const Region *region = ir_region(d->shader, index);

    d->analysis->has_loops |= region->kind == IR_LOOP;
    use(d, region->begin);
    use(d, region->middle);
    use(d, region->end);
    for (Value exit = d->last_break[index]; exit; exit = d->next[exit])
        use(d, exit);
}

static void note_load(Demand *d, const Node *load)
{
    Space space = ir_space(d->shader, load);
    d->analysis->tables |= (unsigned)(space == SPACE_TABLE) << TABLE_CONSTANTS;
    d->analysis->loads_arguments |= space == SPACE_KERNARG && load->block != GLOBAL_BLOCK;
    for (Value *store = &d->unread_stores[space]; *store; *store = d->next[*store])
        use(d, *store);
}

static void note_descriptor(Demand *d, Value value, const Node *node)
{
    d->analysis->tables |= 1U << node->aux;
    if (!node->args[0] && !node->args[1])
        LIST_PUSH(d->shader->context, d->analysis->descriptors, value);
}

static void follow_other(Demand *d, Value value, const Node *node)
{
    uint32_t count;
    const Value *operands = ir_operands(d->shader, node, &count);
    for (uint32_t i = 0; i < count; i++)
        use(d, operands[i]);
    if (node->op == IR_EXTRACT)
        d->analysis->channels[operands[0]] |= 1 << node->imm;
    else if (node->op == IR_DESCRIPTOR)
        note_descriptor(d, value, node);
    else if (node->op == IR_LOAD || node->op == IR_ATOMIC)
        note_load(d, node);
}

static void follow(Demand *d, Value value)
{
    const Node *node = ir_node(d->shader, value);
    uint32_t region = node->op == IR_PHI ? node->imm : d->enclosing[value];
    if (!d->analysis->uses[ir_region(d->shader, region)->end])
        use_region(d, region);
    if (!ir_has(node->op, IR_EVALUATES)) {
        follow_other(d, value, node);
        return;
    }
    use(d, node->args[0]);
    use(d, node->args[1]);
    use(d, node->args[2]);
}

static void list_live_nodes(const Shader *shader, Analysis *analysis)
{
    Value *globals = NEW(shader->context, Value, shader->nodes.count),
          *code = NEW(shader->context, Value, shader->nodes.count);
    uint32_t global_count = 0, code_count = 0;
    for (Value value = 1; value < shader->nodes.count; value++) {
        /* Without branches, which could not be predicted. */
        bool is_live = analysis->uses[value], is_global = ir_node(shader, value)->block == GLOBAL_BLOCK;
        globals[global_count] = code[code_count] = value;
        global_count += is_live & is_global;
        code_count += is_live & !is_global;
    }
    analysis->globals = (WordList){globals, global_count, global_count};
    analysis->code = (WordList){code, code_count, code_count};
}

static void find_enclosing_regions(Demand *d)
{
    const Shader *shader = d->shader;
    uint32_t open = 0;
    for (Value value = 1; value < shader->nodes.count; value++) {
        const Node *node = ir_node(shader, value);
        d->enclosing[value] = node->block == GLOBAL_BLOCK ? 0 : open;
        if (!ir_has(node->op, IR_MARKER | IR_EFFECT))
            continue;
        if (node->op == IR_BLOCK || node->op == IR_LOOP || node->op == IR_IF) {
            open = node->imm;
        } else if (node->op == IR_END) {
            open = d->enclosing[ir_region(shader, node->imm)->begin];
        } else if (node->op == IR_BREAK) {
            d->next[value] = d->last_break[node->imm];
            d->last_break[node->imm] = value;
        } else if (node->op == IR_STORE && ir_space(shader, node) != SPACE_BUFFER) {
            d->next[value] = d->unread_stores[ir_space(shader, node)];
            d->unread_stores[ir_space(shader, node)] = value;
        } else if (node->op != IR_ELSE) {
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
    d.next = NEW(context, Value, count);
    d.pending = NEW(context, Value, count);
    analysis->uses[NO_VALUE] = 1;
    find_enclosing_regions(&d);

    /* No code follows a loop without an end, so it must stay. */
    for (uint32_t index = 1; index < shader->regions.count; index++)
        if (ir_region(shader, index)->kind == IR_LOOP && !ir_region(shader, index)->edge_count)
            use_region(&d, index);

    while (d.pending_count)
        follow(&d, d.pending[--d.pending_count]);
    analysis->uses[NO_VALUE] = 0;
    list_live_nodes(shader, analysis);
}
