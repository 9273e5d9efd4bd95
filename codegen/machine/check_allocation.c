/*
 * Checks an allocation by what the finished code would do, with none of the allocator's analyses.
 *
 * A *place* is one dword of storage: a register, a lane that holds a spilled SGPR, or a slot in scratch memory. The
 * code is replayed into a list of reads and writes of places. A read is right if, on every path to it, the last write
 * of its place was of its own temporary. A search goes back along all those paths, back edges included, which gives the
 * answer of a forward fixpoint without keeping the contents of every place at every label.
 *
 * A search ends at the first fault and enters a block once, so a right allocation costs at most the number of blocks
 * for each register. There is no such bound on slots, so one that has a single tenant throughout needs no search.
 */
#include <stdlib.h>

#include "codegen/machine/check.h"
#include "codegen/machine/entry.h"
#include "codegen/machine/passes.h"
#include "codegen/machine/registers.h"

typedef enum { GRAPH_WAVE, GRAPH_LANE, GRAPH_COUNT } Graph;

/* The moments of one instruction. */
enum { TICK_EARLY, TICK_READ, TICK_WRITE, TICKS };

/* Block 0 and edge 0 mean none. */
enum { FIRST_BLOCK = 1, SEVERAL_EDGES = UINT32_MAX };

typedef struct {
    uint32_t from, to, next_in;
    uint32_t wait_start; /* from this time until `to`, the wave may run on without a lane that takes it */
} Edge;

typedef struct {
    uint32_t start, end;     /* times */
    uint32_t loop;           /* the header of the innermost one */
    uint32_t outer, repeats; /* of a header: the loop around it, and when its own ends */
    uint32_t first_in[GRAPH_COUNT], out[GRAPH_COUNT];
    uint32_t searched_for; /* the first read of the last search that passed its end */
} Block;

typedef struct {
    uint32_t place, time, temp;
    uint32_t tenancy; /* of a write: since when all writes of the place have been of this temporary */
    bool is_incoming; /* of a phi's next value, which is not the phi until its label */
} Access;

typedef LIST(Access) Accesses;

typedef struct {
    Checked code;
    const Program *p;
    uint32_t first_lane, first_slot;

    LIST(Block) blocks;
    LIST(Edge) edges;
    uint32_t *block_of; /* each instruction */

    Accesses reads, writes;
    Accesses wide_writes; /* those that reach inactive lanes too */
    uint32_t *born;       /* when each temporary is first written */
    bool *is_spilled_phi;
    WordList pending;
} Checker;

static uint32_t time_of(uint32_t at, unsigned tick)
{
    return at * TICKS + tick;
}

static Block *block_at(const Checker *c, uint32_t time)
{
    return &c->blocks.items[c->block_of[time / TICKS]];
}

static Graph graph_of(const Checker *c, uint32_t temp)
{
    return mir_temp(c->p, temp)->bank == BANK_VGPR ? GRAPH_LANE : GRAPH_WAVE;
}

/* The two graphs */

static void find_blocks(Checker *c, uint32_t *block_of_label)
{
    const Program *p = c->p;
    uint32_t loop = 0;
    bool has_jumped = true;
    LIST_PUSH(p->context, c->blocks, (Block){0});
    for (uint32_t at = 0; at < p->code.count; at++) {
        const Inst *inst = &p->code.items[at];
        bool is_label = inst->op == P_LABEL || inst->op == P_LOOP;
        uint32_t outer = loop;
        if (inst->op == P_LOOP)
            loop = c->blocks.count;
        if (is_label)
            block_of_label[inst->imm] = c->blocks.count;
        if (is_label || has_jumped)
            LIST_PUSH(p->context, c->blocks, (Block){.start = time_of(at, 0), .loop = loop, .outer = outer});
        c->block_of[at] = c->blocks.count - 1;
        LIST_LAST(c->blocks).end = time_of(at + 1, 0);
        has_jumped = !is_label && isa_has(inst->op, ISA_CONTROL);
        if (inst->op == P_REPEAT) {
            check_require(&c->code, at, loop && block_of_label[inst->imm] == loop, "loops nest");
            c->blocks.items[loop].repeats = time_of(at + 1, 0);
            loop = c->blocks.items[loop].outer;
        }
    }
}

/* A lane that leaves a loop waits through all of it, while the others go round. */
static uint32_t start_of_wait(const Checker *c, const Block *from, const Block *to)
{
    const Block *blocks = c->blocks.items;
    uint32_t start = from->end;
    for (uint32_t loop = from->loop; loop && blocks[loop].repeats <= to->start; loop = blocks[loop].outer)
        start = blocks[loop].start;
    return start;
}

static void add_edge(Checker *c, Graph graph, uint32_t from, uint32_t to, bool waits)
{
    Block *source = &c->blocks.items[from], *target = &c->blocks.items[to];
    Edge edge = {from, to, target->first_in[graph], waits ? start_of_wait(c, source, target) : target->start};
    source->out[graph] = source->out[graph] ? SEVERAL_EDGES : c->edges.count;
    target->first_in[graph] = c->edges.count;
    LIST_PUSH(c->p->context, c->edges, edge);
}

/* Edges leave only the blocks that a graph reaches. */
static void find_edges(Checker *c, Graph graph, const uint32_t *block_of_label)
{
    for (uint32_t block = FIRST_BLOCK; block < c->blocks.count; block++) {
        if (block != FIRST_BLOCK && !c->blocks.items[block].first_in[graph])
            continue;
        uint32_t at = c->blocks.items[block].end / TICKS - 1;
        const Inst *last = &c->p->code.items[at];
        bool is_for_lanes = last->op == P_LANES_GO || last->op == P_LANES_MAY_GO;
        bool is_for_wave = last->op == P_REPEAT || isa_is_branch(last->op);
        bool jumps =
            graph == GRAPH_WAVE ? is_for_wave : is_for_lanes || (is_for_wave && !(last->flags & INST_WAVE_ONLY));
        bool is_certain = last->op == S_BRANCH || last->op == P_REPEAT || last->op == P_LANES_GO;
        if (jumps && last->imm != NO_LABEL) {
            check_require(&c->code, at, block_of_label[last->imm] > block || last->op == P_REPEAT,
                          "only loops go back");
            add_edge(c, graph, block, block_of_label[last->imm], is_for_lanes);
        }
        if (!(jumps && is_certain) && last->op != S_ENDPGM && block + 1 < c->blocks.count)
            add_edge(c, graph, block, block + 1, false);
    }
}

/* Replaying */

static void add_accesses(Checker *c, Accesses *list, Access access, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++, access.place++)
        LIST_PUSH(c->p->context, *list, access);
}

static void add_write(Checker *c, Access write, uint32_t size)
{
    uint32_t at = write.time / TICKS;
    add_accesses(c, &c->writes, write, size);
    if (!write.is_incoming && !c->born[write.temp])
        c->born[write.temp] = write.time;
    if (c->code.modes[at] >= MODE_STRICT_WQM || c->p->code.items[at].op == V_WRITELANE_B32)
        add_accesses(c, &c->wide_writes, write, size);
}

/* The banks' counts keep them apart once the all-lane registers and the spilled SGPRs are put above the VGPRs. */
static Access access_register(const Checker *c, Operand operand, uint32_t time)
{
    static const uint32_t firsts[] = {[BANK_VGPR] = REGISTER_VGPR, [BANK_ALL_LANES] = REGISTER_ALL_LANES};
    const Temp *temp = mir_temp(c->p, operand.value);
    uint32_t first = firsts[temp->bank];
    bool is_vcc = temp->bank == BANK_SGPR && temp->reg == REGISTER_VCC && temp->size <= 2;
    check_require(&c->code, time / TICKS,
                  is_vcc || (temp->reg >= first && temp->reg + temp->size <= first + c->p->used[temp->bank]),
                  "a temporary lies within its bank's count");
    return (Access){.place = temp->reg + operand.offset, .time = time, .temp = operand.value};
}

static void replay_results(Checker *c, const Inst *inst, uint32_t time)
{
    for (const Operand *result = inst->operands; result < mir_sources(inst); result++)
        if (result->kind == OPERAND_TEMP)
            add_write(c, access_register(c, *result, time), result->size);
        else if (result->kind == OPERAND_REGISTER && (result->value < REGISTER_M0 || result->value >= REGISTER_VGPR))
            add_write(c, (Access){.place = result->value, .time = time}, result->size);
}

/* The hardware's writes come early, and those of the scratch set-up, which lowering adds, after them. */
static void replay_entry(Checker *c, const Inst *entry)
{
    for (unsigned i = 0; i < entry->def_count; i++)
        check_require(&c->code, 0, mir_temp(c->p, entry->operands[i].value)->reg == entry_register(c->p, i),
                      "an input is where the hardware puts it");
    replay_results(c, entry, TICK_READ);

    Program set_up = *c->p;
    set_up.code = (InstList){0};
    entry_set_up_scratch(&set_up);
    for (uint32_t i = 0; i < set_up.code.count; i++)
        replay_results(c, &set_up.code.items[i], TICK_WRITE);
}

static const Edge *only_edge_out(const Checker *c, Access move)
{
    uint32_t out = block_at(c, move.time)->out[graph_of(c, move.temp)];
    check_require(&c->code, move.time / TICKS, out && out != SEVERAL_EDGES, "a phi's move has one way on");
    return &c->edges.items[out];
}

/* The place is read from the instruction. An offset too large for its field has an s_mov of its own. */
static uint32_t place_of_slot(const Checker *c, const Inst *inst, uint32_t size, uint32_t at)
{
    const Program *p = c->p;
    if (inst->op == P_SPILL || inst->op == P_RELOAD) {
        check_require(&c->code, at, inst->imm + size <= p->spill_lanes, "a spill lane is within the count");
        return c->first_lane + inst->imm;
    }
    Operand base = mir_sources(inst)[1];
    uint32_t offset = inst->imm;
    if (base.kind == OPERAND_TEMP)
        offset += mir_sources(&p->code.items[c->born[base.value] / TICKS])->value;
    check_require(&c->code, at,
                  offset % sizeof(uint32_t) == 0 && offset + size * sizeof(uint32_t) <= p->interface->scratch_size,
                  "a slot is within scratch memory");
    return c->first_slot + offset / sizeof(uint32_t);
}

static void replay_slot(Checker *c, const Inst *inst, uint32_t at)
{
    SpillNote note = c->code.notes[at];
    uint32_t size = inst->operands[inst->def_count || inst->op == P_SPILL ? 0 : SOURCE_DATA].size;
    check_require(&c->code, at, size == mir_temp(c->p, note.temp)->size, "a slot is accessed whole");
    Access access = {.place = place_of_slot(c, inst, size, at), .temp = note.temp};
    access.time = time_of(at, inst->def_count ? TICK_READ : TICK_WRITE);
    access.is_incoming = note.role == SPILL_PHI_MOVE;
    if (inst->def_count)
        add_accesses(c, &c->reads, access, size);
    else
        add_write(c, access, size);
}

static void replay(Checker *c)
{
    const Program *p = c->p;
    uint32_t step = 0; /* a run of phi moves is one */
    replay_entry(c, p->code.items);
    for (uint32_t at = 1; at < p->code.count; at++) {
        const Inst *inst = &p->code.items[at];
        if (inst->op != P_PHI_MOVE || inst[-1].op != P_PHI_MOVE)
            step = at;
        for (const Operand *read = mir_first_read(inst); read < mir_operands_end(inst); read++)
            if (read->kind == OPERAND_TEMP)
                add_accesses(c, &c->reads, access_register(c, *read, time_of(step, TICK_READ)), read->size);
        replay_results(c, inst, time_of(at, isa_has(inst->op, ISA_WRITES_EARLY) ? TICK_EARLY : TICK_WRITE));

        if (inst->op == P_PHI_MOVE) {
            Operand phi = mir_whole(p, inst->imm);
            check_require(&c->code, at, inst->operands[0].size == phi.size, "a move fills its phi");
            Access move = access_register(c, phi, time_of(step, TICK_WRITE));
            move.is_incoming = true;
            add_write(c, move, phi.size);
        } else if (c->code.notes[at].temp) {
            replay_slot(c, inst, at);
        }
    }
}

/* A spilled phi has no instruction. Its slot becomes the phi at the label that its moves lead to. */
static void define_spilled_phis(Checker *c)
{
    bool *is_defined = NEW_ZEROED(c->p->context, bool, c->p->temps.count);
    for (uint32_t i = 0, count = c->writes.count; i < count; i++) {
        Access move = c->writes.items[i];
        if (!move.is_incoming || !c->is_spilled_phi[move.temp] || is_defined[move.temp])
            continue;
        is_defined[move.temp] = true;
        c->born[move.temp] = c->blocks.items[only_edge_out(c, move)->to].start;
        Access phi = {.place = move.place, .time = c->born[move.temp], .temp = move.temp};
        add_accesses(c, &c->writes, phi, mir_temp(c->p, move.temp)->size);
    }
}

/* Searching */

static int compare_words(uint32_t x, uint32_t y)
{
    return (x > y) - (x < y);
}

static int by_place_and_time(const void *left, const void *right)
{
    const Access *x = left, *y = right;
    return x->place != y->place ? compare_words(x->place, y->place) : compare_words(x->time, y->time);
}

static int by_temp_first(const void *left, const void *right)
{
    const Access *x = left, *y = right;
    return x->temp != y->temp ? compare_words(x->temp, y->temp) : by_place_and_time(x, y);
}

static void sort_accesses(Accesses *list, int (*compare)(const void *, const void *))
{
    if (list->count)
        qsort(list->items, list->count, sizeof(Access), compare);
}

/* The last write of a place in the times from `start` up to `end`, or NULL. */
static const Access *last_write(const Accesses *writes, uint32_t place, uint32_t start, uint32_t end)
{
    uint32_t low = 0, high = writes->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (by_place_and_time(&writes->items[middle], &(Access){.place = place, .time = end}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const Access *last = low ? &writes->items[low - 1] : NULL;
    return last && last->place == place && last->time >= start ? last : NULL;
}

/* `write` may be NULL. */
static _Noreturn void report(const Checker *c, const Access *victim, const Access *write, const char *fault)
{
    const Inst *code = c->p->code.items;
    const char *kind = "s";
    uint32_t first = 0, at = victim->time / TICKS;
    const struct {
        uint32_t first;
        const char *name;
    } kinds[] = {{REGISTER_ALL_LANES, "all-lane register "},
                 {REGISTER_VGPR, "v"},
                 {c->first_lane, "spill lane "},
                 {c->first_slot, "slot "}};
    for (size_t i = 0; i < COUNT_OF(kinds) && victim->place >= kinds[i].first; i++) {
        first = kinds[i].first;
        kind = kinds[i].name;
    }
    Text culprit = {.context = c->p->context};
    text_print(&culprit, "%s", fault);
    if (write)
        text_print(&culprit, " by instruction %u (%s)", write->time / TICKS,
                   isa_instructions[code[write->time / TICKS].op].mnemonic);
    context_fail(c->p->context, CODEGEN_INTERNAL, "machine instruction %u (%s) needs %%%u in %s%u, which %.*s", at,
                 isa_instructions[code[at].op].mnemonic, victim->temp, kind, victim->place - first,
                 (int)culprit.bytes.count, (const char *)culprit.bytes.items);
}

static void forbid(const Checker *c, const Access *victim, const Access *write)
{
    if (write)
        report(c, victim, write, "is overwritten");
}

static void check_wait(const Checker *c, const Access *victim, const Edge *edge)
{
    const Access *write = last_write(&c->wide_writes, victim->place, edge->wait_start, c->blocks.items[edge->to].start);
    if (write)
        report(c, victim, write, "is overwritten in inactive lanes");
}

/* An edge that has no move brings an undefined value, so phis are checked from their moves. */
static void check_move(const Checker *c, const Access *move)
{
    const Edge *edge = only_edge_out(c, *move);
    const Block *target = &c->blocks.items[edge->to];
    uint32_t born = c->born[move->temp];
    check_require(&c->code, move->time / TICKS, block_at(c, born) == target, "a move leads to its phi");
    forbid(c, move, last_write(&c->writes, move->place, move->time + 1, c->blocks.items[edge->from].end));
    check_wait(c, move, edge);
    forbid(c, move, last_write(&c->writes, move->place, target->start, born));
    const Access *phi = last_write(&c->writes, move->place, born, born + 1);
    check_require(&c->code, move->time / TICKS, phi && phi->temp == move->temp, "a phi's moves agree on its place");
}

static void check_writes(Checker *c)
{
    for (uint32_t i = 0; i < c->writes.count; i++) {
        Access *write = &c->writes.items[i];
        const Access *before = i && write[-1].place == write->place ? write - 1 : NULL;
        bool is_same_tenant = before && before->temp == write->temp;
        write->tenancy = is_same_tenant ? before->tenancy : write->time;
        if (before && before->time == write->time && !is_same_tenant)
            forbid(c, before, write);
        if (write->is_incoming)
            check_move(c, write);
    }
}

/* Looks at one block, before `end`. Returns whether the read's value is written there. */
static bool finds_value(const Checker *c, const Access *read, const Block *block, uint32_t end)
{
    const Access *write = last_write(&c->writes, read->place, block->start, end);
    if (write && (write->temp != read->temp || write->is_incoming))
        forbid(c, read, write);
    return write;
}

/* Whether nothing else is in the place from the value's birth to its last read, and round the loops between them. */
static bool is_only_tenant(const Checker *c, const Access *last_read)
{
    const Block *blocks = c->blocks.items;
    uint32_t born = c->born[last_read->temp], end = last_read->time;
    for (uint32_t loop = block_at(c, end)->loop; loop && blocks[loop].start > born; loop = blocks[loop].outer)
        end = blocks[loop].repeats;
    const Access *write = last_write(&c->writes, last_read->place, born, end);
    return write && write->temp == last_read->temp && write->tenancy < block_at(c, born)->end;
}

/* The wave may skip the arm that defines an SGPR. It then has no lane that cares, so such a path is no fault. */
static void search(Checker *c, const Access *read, uint32_t stamp)
{
    Graph graph = graph_of(c, read->temp);
    LIST_PUSH(c->p->context, c->pending, c->block_of[read->time / TICKS]);
    while (c->pending.count) {
        const Block *block = &c->blocks.items[c->pending.items[--c->pending.count]];
        for (uint32_t i = block->first_in[graph]; i; i = c->edges.items[i].next_in) {
            const Edge *edge = &c->edges.items[i];
            Block *from = &c->blocks.items[edge->from];
            bool is_before_birth = from->end <= c->born[read->temp];
            if (is_before_birth && graph == GRAPH_LANE)
                report(c, read, NULL, "some path leaves unwritten");
            check_wait(c, read, edge);
            if (!is_before_birth && from->searched_for != stamp && !finds_value(c, read, from, from->end))
                LIST_PUSH(c->p->context, c->pending, edge->from);
            from->searched_for = stamp;
        }
    }
}

/* The reads from `first` up to `end` are of one temporary in one place, and share a search. */
static void check_reads(Checker *c, uint32_t first, uint32_t end)
{
    const Access *reads = c->reads.items;
    uint32_t temp = reads[first].temp;
    if (c->is_spilled_phi[temp] && !c->born[temp])
        return; /* every edge brings it an undefined value */
    if (!c->born[temp] || c->born[temp] > reads[first].time)
        report(c, &reads[first], NULL, "nothing has written");

    bool is_settled = reads[first].place >= c->first_lane && is_only_tenant(c, &reads[end - 1]);
    const Block *searched = NULL;
    for (const Access *read = reads + first; read < reads + end; read++) {
        const Block *block = block_at(c, read->time);
        if (finds_value(c, read, block, read->time) || is_settled || block == searched)
            continue;
        search(c, read, first + 1);
        searched = block;
    }
}

/* Setting up */

static int by_address(const void *left, const void *right)
{
    uintptr_t x = (uintptr_t)((const SpillNote *)left)->operands, y = (uintptr_t)((const SpillNote *)right)->operands;
    return (x > y) - (x < y);
}

static void read_records(Checker *c)
{
    const Program *p = c->p;
    uint32_t count = p->spill_notes.count;
    SpillNote *notes = NEW(p->context, SpillNote, count);
    for (uint32_t i = 0; i < count; i++) {
        notes[i] = p->spill_notes.items[i];
        c->is_spilled_phi[notes[i].temp] |= notes[i].role == SPILL_PHI;
    }
    qsort(notes, count, sizeof *notes, by_address);

    Mode mode = MODE_EXACT;
    for (uint32_t at = 0; at < p->code.count; at++) {
        const Inst *inst = &p->code.items[at];
        const SpillNote *note =
            bsearch(&(SpillNote){.operands = inst->operands}, notes, count, sizeof *notes, by_address);
        check_require(&c->code, at, note || (inst->op != P_SPILL && inst->op != P_RELOAD), "a spill has its note");
        c->code.notes[at] = note ? *note : (SpillNote){0};
        mode = inst->mode == MODE_ANY ? mode : inst->mode;
        c->code.modes[at] = mode;
    }
}

void check_allocation(const Program *p)
{
    Context *context = p->context;
    Checker c = {.code.p = p, .p = p, .first_lane = REGISTER_END, .first_slot = REGISTER_END + p->spill_lanes};
    c.code.modes = NEW(context, uint8_t, p->code.count);
    c.code.notes = NEW(context, SpillNote, p->code.count);
    c.block_of = NEW(context, uint32_t, p->code.count);
    c.born = NEW_ZEROED(context, uint32_t, p->temps.count);
    c.is_spilled_phi = NEW_ZEROED(context, bool, p->temps.count);
    read_records(&c);

    uint32_t *block_of_label = NEW_ZEROED(context, uint32_t, p->label_count);
    find_blocks(&c, block_of_label);
    LIST_PUSH(context, c.edges, (Edge){0});
    find_edges(&c, GRAPH_WAVE, block_of_label);
    find_edges(&c, GRAPH_LANE, block_of_label);

    replay(&c);
    define_spilled_phis(&c);
    sort_accesses(&c.writes, by_place_and_time);
    sort_accesses(&c.wide_writes, by_place_and_time);
    sort_accesses(&c.reads, by_temp_first);
    check_writes(&c);

    const Access *reads = c.reads.items;
    for (uint32_t first = 0, end = 0; first < c.reads.count; first = end) {
        while (end < c.reads.count && reads[end].temp == reads[first].temp && reads[end].place == reads[first].place)
            end++;
        check_reads(&c, first, end);
    }
    if (p->has_lane_modes)
        check_lane_modes(&c.code);
}
