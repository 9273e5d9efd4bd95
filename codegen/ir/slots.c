/*
 * Mutable scalars. Each slot holds its current value, and a trail remembers what it held before each open region
 * first wrote it. So the cost of an edge or a merge depends on what changed, not on how many slots there are.
 */
#include "codegen/ir/slots.h"

/* One way into a region's end. It lists what has changed since the region opened, or since the edge before. */
struct Edge {
    struct Edge *next;
    bool is_relative;
    uint32_t count;
    struct {
        Slot slot;
        Value value;
    } changes[];
};

Slot ir_new_slot(Builder *b, Value initial)
{
    if (initial < b->latest_loop_end)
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
    if (region && slot < region->slot_count) {
        LIST_PUSH(b->context, b->journal, slot);
        if (state->logged_at <= region->trail_start) {
            LIST_PUSH(b->context, b->trail, (TrailEntry){slot, state->value, state->logged_at});
            state->logged_at = b->trail.count;
        }
    }
    state->value = value;
}

void slots_undo(Builder *b, const OpenRegion *region)
{
    while (b->trail.count > region->trail_start) {
        const TrailEntry *entry = &b->trail.items[--b->trail.count];
        b->slots.items[entry->slot] = (SlotState){.value = entry->value, .logged_at = entry->logged_at};
        LIST_PUSH(b->context, b->journal, entry->slot);
    }
}

void slots_dissolve(Builder *b, const OpenRegion *closed)
{
    const OpenRegion *outer = b->open.count ? &LIST_LAST(b->open) : NULL;
    uint32_t end = b->trail.count;
    b->trail.count = closed->trail_start;
    context_spend(b->context, end - closed->trail_start);
    for (uint32_t i = closed->trail_start; i < end; i++) {
        TrailEntry entry = b->trail.items[i];
        if (outer && entry.slot < outer->slot_count && entry.logged_at <= outer->trail_start) {
            b->trail.items[b->trail.count++] = entry;
            entry.logged_at = b->trail.count;
        }
        b->slots.items[entry.slot].logged_at = entry.logged_at;
    }
}

/* The shorter list wins: a long row of breaks would be quadratic with the one, and deep nesting with the other. */
void slots_record_edge(Builder *b, OpenRegion *target)
{
    uint32_t since_entry = b->trail.count - target->trail_start,
             since_edge = b->journal.count - target->journal_at_edge;
    bool is_relative = target->last_edge && since_edge < since_entry;
    uint32_t count = is_relative ? since_edge : since_entry;
    context_spend(b->context, count);

    Edge *edge = context_allocate(b->context, sizeof *edge + count * sizeof *edge->changes);
    *edge = (Edge){.is_relative = is_relative};
    for (uint32_t i = 0; i < count; i++) {
        Slot slot =
            is_relative ? b->journal.items[target->journal_at_edge + i] : b->trail.items[target->trail_start + i].slot;
        if (slot < target->slot_count) {
            edge->changes[edge->count].slot = slot;
            edge->changes[edge->count++].value = ir_read_slot(b, slot);
        }
    }

    *(target->last_edge ? &target->last_edge->next : &target->first_edge) = edge;
    target->last_edge = edge;
    target->journal_at_edge = b->journal.count;
    target->change_count += edge->count;
}

/* From edge `edge` on, a row of the merge has this value. */
typedef struct {
    uint32_t row, edge;
    Value value;
} Run;

typedef struct {
    Value latest;
    uint32_t listed_until; /* one past the last edge that listed it; 0 once it has gone back to its entry value */
} RowState;

typedef struct {
    Builder *b;
    Merge merge;
    RowState *rows;
    Run *runs;
    uint32_t *changed; /* the rows that are listed */
    uint32_t run_count, changed_count;
} Merger;

static void set_row(Merger *m, uint32_t row, uint32_t edge, Value value)
{
    if (m->rows[row].latest == value)
        return;
    m->rows[row].latest = value;
    m->runs[m->run_count++] = (Run){row, edge, value};
    m->merge.slots[row].count++;
}

static void apply_change(Merger *m, uint32_t edge, Slot slot, Value value)
{
    SlotState *state = &m->b->slots.items[slot];
    if (!state->row) {
        state->row = ++m->merge.count;
        m->merge.slots[state->row - 1] = (MergedSlot){.slot = slot};
        m->rows[state->row - 1] = (RowState){0};
        if (edge > 0)
            set_row(m, state->row - 1, 0, state->value);
    }
    uint32_t row = state->row - 1;
    if (!m->rows[row].listed_until)
        m->changed[m->changed_count++] = row;
    m->rows[row].listed_until = edge + 1;
    set_row(m, row, edge, value);
}

static void reset_unlisted(Merger *m, uint32_t edge)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < m->changed_count; i++) {
        uint32_t row = m->changed[i];
        if (m->rows[row].listed_until > edge) {
            m->changed[kept++] = row;
        } else {
            m->rows[row].listed_until = 0;
            set_row(m, row, edge, ir_read_slot(m->b, m->merge.slots[row].slot));
        }
    }
    m->changed_count = kept;
}

static void sort_runs_by_row(Merger *m)
{
    Value *words = NEW(m->b->context, Value, 2 * m->run_count);
    for (uint32_t row = 0; row < m->merge.count; row++) {
        MergedSlot *merged = &m->merge.slots[row];
        m->b->slots.items[merged->slot].row = 0;
        m->changed[row] = 0; /* now the runs placed so far */
        merged->values = words;
        words += 2 * merged->count;
    }
    for (const Run *run = m->runs; run < m->runs + m->run_count; run++) {
        const MergedSlot *merged = &m->merge.slots[run->row];
        uint32_t place = m->changed[run->row]++;
        merged->values[place] = run->value;
        merged->values[merged->count + place] = run->edge;
    }
}

Merge slots_merge(Builder *b, const OpenRegion *region)
{
    uint32_t changes = region->change_count, number = 0;
    if (!changes)
        return (Merge){0};

    /* A change may start a run before it, its own, and one after it. */
    LIST_RESERVE(b->context, b->merge_space,
                 (size_t)changes * (3 * sizeof(Run) + sizeof(RowState) + sizeof(uint32_t)) / sizeof(uint32_t));
    Merger m = {.b = b, .merge.slots = NEW(b->context, MergedSlot, changes), .changed = b->merge_space.items};
    m.rows = (RowState *)(m.changed + changes);
    m.runs = (Run *)(m.rows + changes);

    for (const Edge *edge = region->first_edge; edge; edge = edge->next, number++) {
        for (uint32_t i = 0; i < edge->count; i++)
            apply_change(&m, number, edge->changes[i].slot, edge->changes[i].value);
        if (!edge->is_relative)
            reset_unlisted(&m, number);
    }
    sort_runs_by_row(&m);
    return m.merge;
}
