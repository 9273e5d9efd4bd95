/*
 * Mutable scalars. Each slot holds its current value, and a trail remembers what it held before each open region
 * first wrote it. So the cost of an edge or a merge depends on what changed, not on how many slots there are.
 */
#include "codegen/ir/slots.h"

Slot ir_new_slot(Builder *b, Value initial)
{
    initial = ir_visible(b, initial);
    LIST_PUSH(b->context, b->slots, (SlotState){.value = initial});
    return b->slots.count - 1;
}

void ir_write_slot(Builder *b, Slot slot, Value value)
{
    if (value < b->latest_loop_end)
        value = ir_visible(b, value);
    SlotState *state = &b->slots.items[slot];
    if (state->value == value)
        return;

    const OpenRegion *region = b->open.count ? &LIST_LAST(b->open) : NULL;
    if (region && slot < region->slot_count && state->logged_at <= region->trail_start) {
        LIST_PUSH(b->context, b->trail, (TrailEntry){slot, state->value, state->logged_at});
        state->logged_at = b->trail.count;
    }
    state->value = value;
}

void slots_record_edge(Builder *b, OpenRegion *target)
{
    uint32_t most = b->trail.count - target->trail_start;
    context_spend(b->context, most);
    Edge *edge = context_allocate(b->context, sizeof *edge + most * sizeof(SlotValue));
    *edge = (Edge){0};
    for (uint32_t i = target->trail_start; i < b->trail.count; i++) {
        const TrailEntry *entry = &b->trail.items[i];
        if (entry->slot < target->slot_count && entry->logged_at <= target->trail_start)
            edge->changes[edge->count++] = (SlotValue){entry->slot, ir_read_slot(b, entry->slot)};
    }

    if (target->last_edge)
        target->last_edge->next = edge;
    else
        target->first_edge = edge;
    target->last_edge = edge;
}

void slots_undo(Builder *b, const OpenRegion *region)
{
    while (b->trail.count > region->trail_start) {
        const TrailEntry *entry = &b->trail.items[--b->trail.count];
        b->slots.items[entry->slot] = (SlotState){.value = entry->value, .logged_at = entry->logged_at};
    }
}

Merge slots_merge(Builder *b, const OpenRegion *region)
{
    Merge merge = {0};
    SlotState *states = b->slots.items;
    for (const Edge *edge = region->first_edge; edge; edge = edge->next, merge.edge_count++)
        for (uint32_t i = 0; i < edge->count; i++)
            if (!states[edge->changes[i].slot].mark)
                states[edge->changes[i].slot].mark = ++merge.slot_count;

    size_t size = (size_t)merge.slot_count * merge.edge_count;
    context_spend(b->context, size);
    merge.slots = NEW(b->context, Slot, merge.slot_count);
    merge.values = NEW_ZEROED(b->context, Value, size);

    uint32_t column = 0;
    for (const Edge *edge = region->first_edge; edge; edge = edge->next, column++)
        for (uint32_t i = 0; i < edge->count; i++) {
            size_t row = states[edge->changes[i].slot].mark - 1;
            merge.slots[row] = edge->changes[i].slot;
            merge.values[row * merge.edge_count + column] = edge->changes[i].value;
        }

    Value *value = merge.values;
    for (uint32_t row = 0; row < merge.slot_count; row++) {
        SlotState *state = &states[merge.slots[row]];
        state->mark = 0;
        for (column = 0; column < merge.edge_count; column++, value++)
            if (!*value)
                *value = state->value;
    }
    return merge;
}
