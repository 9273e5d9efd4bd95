/*
 * Opens and closes regions: markers, dominators and phis.
 *
 * A region that turns out to be needless is dissolved as it closes. Its markers become NOPs, since nothing can be
 * taken out of the array.
 */
#include "codegen/ir/induction.h"
#include "codegen/ir/slots.h"

/* Running both arms of an if costs less than branching, up to this many nodes. */
enum { FLATTEN_MAX_COST = 10, FLATTEN_MAX_SPAN = 64 };

/* Makes `block` current. The chain of its dominators mostly stands already. */
static void enter_block(Builder *b, uint32_t block)
{
    Block *blocks = b->shader->blocks.items;
    uint32_t common = block;
    for (; !blocks[common].dominates_current; common = blocks[common].dominator) {
        context_spend(b->context, 1);
        blocks[common].dominates_current = true;
    }
    for (uint32_t left = b->block; left != common; left = blocks[left].dominator)
        blocks[left].dominates_current = false;
    b->block = block;
    b->reachable = true;
}

static void start_block(Builder *b, uint32_t dominator)
{
    Shader *shader = b->shader;
    LIST_PUSH(b->context, shader->blocks, (Block){.dominator = dominator, .loop = b->loop});
    enter_block(b, shader->blocks.count - 1);
}

static Value append_marker(Builder *b, IrOp op, uint32_t region)
{
    return ir_append(b, (Node){.op = op, .imm = region});
}

static void erase(Builder *b, Value marker)
{
    Node *node = ir_node(b->shader, marker);
    *node = (Node){.op = IR_NOP, .block = node->block};
}

static BreakTarget open_region(Builder *b, IrOp kind, Value condition)
{
    uint32_t region = b->shader->regions.count;
    Value begin = ir_append(b, (Node){.op = kind, .imm = region, .args = {condition}});
    LIST_PUSH(b->context, b->shader->regions, (Region){.kind = kind, .begin = begin, .outer_loop = b->loop});
    LIST_PUSH(
        b->context, b->open,
        (OpenRegion){
            .region = region, .entry_block = b->block, .trail_start = b->trail.count, .slot_count = b->slots.count});
    return b->open.count;
}

/* Returns the edge's number. */
static uint32_t add_edge(Builder *b, OpenRegion *target)
{
    if (!target->first_edge)
        target->end_dominator = b->block;
    while (!ir_dominates(b, target->end_dominator))
        target->end_dominator = b->shader->blocks.items[target->end_dominator].dominator;
    slots_record_edge(b, target);
    return ir_region(b->shader, target->region)->edge_count++;
}

/* Closes the innermost region, once it has all its edges. */
static Merge pop_region(Builder *b, OpenRegion *closed)
{
    *closed = b->open.items[--b->open.count];
    slots_undo(b, closed);
    return slots_merge(b, closed);
}

/* The one value that all edges agree on, if there is one. An undef agrees with anything that is available and clean. */
static Value common_value(const Builder *b, const Value *values, uint32_t count)
{
    bool skips_undef = context_wants(b->context, OPT_UNDEF), skipped = false;
    Value common = NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        if (skips_undef && ir_is(b->shader, values[i], IR_UNDEF))
            skipped = true;
        else if (common && values[i] != common)
            return NO_VALUE;
        else
            common = values[i];
    }
    if (!common)
        return values[0];
    if (skipped && (ir_facts(b->shader, common)->may_poison || !ir_dominates(b, ir_node(b->shader, common)->block)))
        return NO_VALUE;
    return common;
}

static Value select_by_arm(Builder *b, Node branch, const MergedSlot *merged)
{
    const Value *values = merged->values;
    return merged->count == 1 ? values[0] : ir_select(b, branch.args[0], values[branch.aux], values[!branch.aux]);
}

/* A boolean phi is dear when the branch diverges, and most only restate the condition. */
static bool is_better_as_select(const Builder *b, const Region *region, const Value *values)
{
    return region->kind == IR_IF && region->edge_count == 2 && ir_type(b, values[0]) == IR_BOOL &&
           ir_dominates(b, ir_node(b->shader, values[0])->block) &&
           ir_dominates(b, ir_node(b->shader, values[1])->block) && context_wants(b->context, OPT_FLATTEN);
}

/* Appends the END marker and the phis. */
static void join(Builder *b, const OpenRegion *closed, Merge merge)
{
    Value end = append_marker(b, IR_END, closed->region);
    Region *region = ir_region(b->shader, closed->region);
    region->end = end;
    if (region->kind == IR_LOOP)
        b->latest_loop_end = end;
    b->reachable = false;
    if (!region->edge_count)
        return;
    start_block(b, closed->end_dominator);

    /* Phis come first, because writing a slot may append an ESCAPE. */
    Value *results = NEW(b->context, Value, merge.count);
    for (uint32_t row = 0; row < merge.count; row++) {
        const MergedSlot *merged = &merge.slots[row];
        results[row] = common_value(b, merged->values, merged->count);
        if (!results[row] && !is_better_as_select(b, region, merged->values)) {
            Node phi = {.op = IR_PHI, .type = ir_type(b, merged->values[0]), .imm = closed->region};
            results[row] = ir_listed(b, phi, merged->values, merged->count);
            region->phi_count++;
        }
    }
    for (uint32_t row = 0; row < merge.count; row++) {
        if (!results[row])
            results[row] = select_by_arm(b, *ir_node(b->shader, region->begin), &merge.slots[row]);
        ir_write_slot(b, merge.slots[row].slot, results[row]);
    }
}

static bool may_flatten(const Builder *b, const Region *region)
{
    if (region->edge_count != 2 || b->shader->nodes.count - region->begin > FLATTEN_MAX_SPAN ||
        !context_wants(b->context, OPT_FLATTEN))
        return false;

    uint32_t cost = 0;
    for (Value value = region->begin + 1; value < b->shader->nodes.count; value++) {
        const Node *node = ir_node(b->shader, value);
        if (value == region->middle || node->op == IR_NOP || node->block == GLOBAL_BLOCK)
            continue;
        bool is_safe = node->op == IR_DEMOTE || (node->op == IR_LOAD && ir_space(b->shader, node) == SPACE_KERNARG);
        /* What is uniform among the lanes of one arm need not be among all. */
        if ((!ir_has(node->op, IR_PURE) && !is_safe) || node->op == IR_ASSUME_UNIFORM)
            return false;
        cost += node->op != IR_ADDRESS && node->op != IR_FNEG && node->op != IR_FABS;
    }
    return cost <= FLATTEN_MAX_COST;
}

/* A demotion moves to the end, and takes its arm's condition along. */
static void move_demotion(Builder *b, Value value, Value condition, bool inverts)
{
    Value own = ir_node(b->shader, value)->args[0];
    erase(b, value);
    condition = ir_binary(b, IR_AND, inverts ? ir_unary(b, IR_NOT, condition) : condition, own);
    ir_build(b, (Node){.op = IR_DEMOTE, .args = {condition}});
}

static void flatten(Builder *b, const OpenRegion *closed, Merge merge)
{
    Region *region = ir_region(b->shader, closed->region);
    Node branch = *ir_node(b->shader, region->begin);
    region->kind = IR_NOP;
    erase(b, region->begin);
    erase(b, region->middle);
    for (Value value = region->begin; value < b->shader->nodes.count; value++)
        if (ir_node(b->shader, value)->block != GLOBAL_BLOCK)
            ir_node(b->shader, value)->block = branch.block;

    enter_block(b, branch.block);
    for (Value value = region->begin, end = b->shader->nodes.count; value < end; value++)
        if (ir_is(b->shader, value, IR_DEMOTE))
            move_demotion(b, value, branch.args[0], (value > region->middle) != branch.aux);
    for (uint32_t row = 0; row < merge.count; row++)
        ir_write_slot(b, merge.slots[row].slot, select_by_arm(b, branch, &merge.slots[row]));
}

static bool is_empty(const Shader *shader, Value after, Value before)
{
    for (Value value = after + 1; value < before; value++)
        if (ir_node(shader, value)->block != GLOBAL_BLOCK && !ir_is(shader, value, IR_NOP))
            return false;
    return true;
}

/* An if whose work is all in its second arm turns around, since a first arm alone is cheaper. */
static void swap_arms(Builder *b, uint32_t index, Merge merge)
{
    Region *region = ir_region(b->shader, index);
    erase(b, region->middle);
    ir_node(b->shader, region->begin)->aux ^= 1;
    region->middle = append_marker(b, IR_ELSE, index);
    for (uint32_t row = 0; row < merge.count; row++) {
        Value *first = merge.slots[row].values, *last = first + merge.slots[row].count - 1, was_first = *first;
        *first = *last;
        *last = was_first;
    }
}

static void finish_if(Builder *b, const OpenRegion *closed, Merge merge)
{
    const Region *region = ir_region(b->shader, closed->region);
    if (may_flatten(b, region)) {
        flatten(b, closed, merge);
        return;
    }
    if (region->edge_count == 2 && is_empty(b->shader, region->begin, region->middle))
        swap_arms(b, closed->region, merge);
    join(b, closed, merge);
}

/* Ends the innermost region's last arm. */
static void fall_out(Builder *b)
{
    OpenRegion *open = &LIST_LAST(b->open);
    ir_region(b->shader, open->region)->last_falls = b->reachable;
    if (b->reachable)
        add_edge(b, open);
}

void ir_open_if(Builder *b, Value condition)
{
    open_region(b, IR_IF, ir_visible(b, condition));
    start_block(b, b->block);
}

bool ir_else(Builder *b)
{
    OpenRegion *open = &LIST_LAST(b->open);
    uint32_t index = open->region;
    bool falls = b->reachable;
    Node last = LIST_LAST(b->shader->nodes);
    if (falls)
        add_edge(b, open);
    slots_undo(b, open);

    Value middle = append_marker(b, IR_ELSE, index);
    ir_region(b->shader, index)->middle = middle;
    ir_region(b->shader, index)->first_falls = falls;
    start_block(b, open->entry_block);
    if (falls)
        return true;

    ir_close_if(b);
    if (last.op == IR_BREAK && last.imm == LIST_LAST(b->open).region)
        LIST_LAST(b->open).latest_break_if = index;
    return false;
}

void ir_close_if(Builder *b)
{
    OpenRegion closed;
    fall_out(b);
    Merge merge = pop_region(b, &closed);
    finish_if(b, &closed, merge);
}

void ir_break(Builder *b, BreakTarget target)
{
    OpenRegion *open = &b->open.items[target - 1];
    context_spend(b->context, b->open.count - target); /* later passes visit each region that it crosses */
    uint32_t edge = add_edge(b, open);
    ir_append(b, (Node){.op = IR_BREAK, .imm = open->region, .args = {edge}});
    b->reachable = false;
}

void ir_break_if(Builder *b, Value condition, BreakTarget target)
{
    ir_open_if(b, condition);
    ir_break(b, target);
    ir_else(b);
}

BreakTarget ir_open_block(Builder *b)
{
    return open_region(b, IR_BLOCK, NO_VALUE);
}

/* `block { if (c) { A; break } B }` is `if (c) A else B`, which needs fewer masks and may flatten. */
static void turn_break_into_else(Builder *b, OpenRegion *closed)
{
    closed->region = closed->latest_break_if;
    Region *inner = ir_region(b->shader, closed->region);
    erase(b, inner->middle - 1);
    erase(b, inner->end);
    inner->first_falls = true;
    inner->edge_count = 2;
}

void ir_close_block(Builder *b)
{
    OpenRegion closed;
    Region *region = ir_region(b->shader, LIST_LAST(b->open).region);
    if (b->reachable && !region->edge_count) {
        region->kind = IR_NOP;
        erase(b, region->begin);
        slots_dissolve(b, &b->open.items[--b->open.count]);
        return;
    }

    const Node *last = &LIST_LAST(b->shader->nodes);
    if (!b->reachable && last->op == IR_BREAK && last->imm == LIST_LAST(b->open).region) {
        erase(b, b->shader->nodes.count - 1);
        region->last_falls = b->reachable = true;
    } else {
        fall_out(b);
    }

    Merge merge = pop_region(b, &closed);
    uint32_t breaks = region->edge_count - region->last_falls;
    bool is_if = breaks == 1 && region->last_falls && closed.latest_break_if && context_wants(b->context, OPT_FLATTEN);
    if (breaks && !is_if) {
        join(b, &closed, merge);
        return;
    }

    region->kind = IR_NOP;
    erase(b, region->begin);
    if (is_if) {
        turn_break_into_else(b, &closed);
        finish_if(b, &closed, merge);
        return;
    }
    for (uint32_t row = 0; row < merge.count; row++)
        ir_write_slot(b, merge.slots[row].slot, merge.slots[row].values[0]);
}

BreakTarget ir_open_loop(Builder *b, const Slot *carried, uint32_t count)
{
    BreakTarget target = open_region(b, IR_LOOP, NO_VALUE);
    LIST_LAST(b->open).carried = carried;
    b->loop = LIST_LAST(b->open).region;
    ir_region(b->shader, b->loop)->header_phi_count = count;
    start_block(b, b->block);
    ir_forget_memory(b);

    for (uint32_t i = 0; i < count; i++) {
        Value edges[] = {ir_read_slot(b, carried[i]), NO_VALUE, 0, 1};
        Node phi = {.op = IR_PHI, .type = ir_type(b, edges[0]), .imm = b->loop};
        ir_write_slot(b, carried[i], ir_listed(b, phi, edges, 2));
    }
    return target;
}

bool ir_loop_carries_its_changes(const Builder *b)
{
    const OpenRegion *open = &LIST_LAST(b->open);
    return !b->reachable || b->trail.count - open->trail_start == ir_region(b->shader, open->region)->header_phi_count;
}

void ir_close_loop(Builder *b)
{
    const OpenRegion *open = &LIST_LAST(b->open);
    Region *region = ir_region(b->shader, open->region);
    if (!ir_loop_carries_its_changes(b))
        context_fail(b->context, CODEGEN_INVALID_SPIRV, "a loop changes a value outside its own construct");

    for (uint32_t i = 0; i < region->header_phi_count; i++) {
        Value phi = region->begin + 1 + i;
        Node *node = ir_node(b->shader, phi);
        Value *edges = b->shader->lists.items + node->args[0];
        edges[1] = b->reachable ? ir_read_slot(b, open->carried[i]) : phi;
        if (edges[1] == phi || edges[1] == edges[0])
            *node = (Node){.op = IR_COPY, .type = node->type, .args = {edges[0]}, .block = node->block};
    }

    b->loop = region->outer_loop;
    if (!b->reachable) {
        region->kind = ir_node(b->shader, region->begin)->op = IR_BLOCK;
        region->header_phi_count = 0;
        ir_close_block(b);
        return;
    }
    if (context_wants(b->context, OPT_KNOWN_BITS))
        induction_refine(b, open->region);
    OpenRegion closed;
    region->last_falls = true;
    Merge merge = pop_region(b, &closed);
    join(b, &closed, merge);
}
