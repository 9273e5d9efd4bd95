/*
 * Descriptors that are loaded once, at entry, with neighbours in one load. Otherwise each block that uses one loads it
 * for itself, and waits for it there. They hold SGPRs for long, so only some get to.
 */
#include "codegen/select/selector.h"

enum {
    DWORD = sizeof(uint32_t),
    MAX_CANDIDATES = 24,
    MOST_IN_ONE_LOAD = 16,
    SLOT_DWORDS = 4,
    LOOP_WEIGHT = 2,
    SGPR_SIXTEENTHS = 5
};

typedef struct {
    uint32_t table, offset, dwords, weight;
    bool is_chosen;
    Operand loaded;
} Candidate;

typedef struct {
    Candidate items[MAX_CANDIDATES]; /* in the order of memory */
    uint32_t count;
} Candidates;

static Candidate candidate_of(const Node *node)
{
    return (Candidate){.table = node->aux, .offset = node->imm, .dwords = ir_type_dwords(node->type)};
}

/* Returns the index of the first that is not before `wanted`. */
static uint32_t find(const Candidates *all, const Candidate *wanted, bool *is_there)
{
    uint32_t at = 0;
    const Candidate *items = all->items;
    while (at < all->count &&
           (items[at].table != wanted->table ? items[at].table < wanted->table : items[at].offset < wanted->offset))
        at++;
    *is_there = at < all->count && items[at].table == wanted->table && items[at].offset == wanted->offset;
    return at;
}

static void gather(const Selector *s, Candidates *all)
{
    WordList descriptors = s->analysis->descriptors;
    for (uint32_t i = 0; i < descriptors.count; i++) {
        Candidate wanted = candidate_of(select_node(s, descriptors.items[i]));
        bool is_there;
        uint32_t at = find(all, &wanted, &is_there);
        if (wanted.table == TABLE_CONSTANTS || (!is_there && all->count == MAX_CANDIDATES))
            continue;
        if (!is_there) {
            memmove(all->items + at + 1, all->items + at, (all->count++ - at) * sizeof wanted);
            all->items[at] = wanted;
        }
        all->items[at].dwords = max_u32(all->items[at].dwords, wanted.dwords);
        all->items[at].weight += ir_loop_of(s->shader, descriptors.items[i]) ? LOOP_WEIGHT : 1;
    }
}

/* The small ones first. A fragment shader has many textures, and scheduling serves those that it needs once. */
static void choose(const Selector *s, Candidates *all)
{
    uint32_t room = s->p->limits[BANK_SGPR] * SGPR_SIXTEENTHS / 16,
             least_weight = 1 + (s->p->interface->stage == CODEGEN_FRAGMENT);
    for (int takes_large = 0; takes_large < 2; takes_large++)
        for (Candidate *c = all->items; c < all->items + all->count; c++)
            if ((c->dwords > SLOT_DWORDS) == takes_large && c->weight >= least_weight && c->dwords <= room) {
                c->is_chosen = true;
                room -= c->dwords;
            }
}

/* How many of the chosen, from `first` on, fill a load of some size without a gap. */
static uint32_t count_neighbours(const Selector *s, const Candidate *first, const Candidate *end, uint32_t *dwords)
{
    uint32_t count = 1, filled = *dwords = first->dwords, most = min_u32(MOST_IN_ONE_LOAD, s->p->limits[BANK_SGPR] / 3);
    for (const Candidate *c = first + 1; c < end && c->is_chosen && c->table == first->table &&
                                         c->offset == first->offset + filled * DWORD && filled % SLOT_DWORDS == 0;
         c++) {
        filled += c->dwords;
        if (is_power_of_two(filled) && filled <= most) {
            count = (uint32_t)(c - first) + 1;
            *dwords = filled;
        }
    }
    return count;
}

void select_preload_descriptors(Selector *s)
{
    if (!s->preloads)
        return;
    Candidates all;
    all.count = 0;
    gather(s, &all);
    choose(s, &all);

    for (Candidate *first = all.items, *end = first + all.count, *next; first < end; first = next) {
        next = first + 1;
        if (!first->is_chosen || first->offset > MAX_SMEM_OFFSET)
            continue;
        uint32_t dwords;
        next = first + count_neighbours(s, first, end, &dwords);
        Operand whole = select_reloadable(s, s->tables[first->table], first->offset, dwords);
        for (Candidate *c = first; c < next; c++)
            c->loaded = mir_dword(whole, (c->offset - first->offset) / DWORD);
    }

    for (uint32_t i = 0; i < s->analysis->descriptors.count; i++) {
        Value value = s->analysis->descriptors.items[i];
        Candidate wanted = candidate_of(select_node(s, value));
        bool is_there;
        uint32_t at = find(&all, &wanted, &is_there);
        if (is_there && all.items[at].loaded.kind) {
            s->values[value] = all.items[at].loaded;
            s->values[value].size = (uint8_t)wanted.dwords;
        }
    }
}
