/*
 * Spilling. Each temporary's life is taken as one interval of the code, which overestimates but needs no sets, however
 * much is live. Wherever too many overlap, those that hold their registers longest for each use go to memory for good.
 *
 * VGPRs go to scratch memory and SGPRs to the lanes of spare VGPRs. Descriptors and push constants are just loaded
 * again.
 */
#include "codegen/machine/registers.h"

enum { MAX_TEMP_SIZE = 16, LOOP_WEIGHT_SHIFT = 3, MAX_WEIGHTED_DEPTH = 4, REMAKE_BONUS = 4 };

typedef struct {
    uint32_t start, end; /* `end` is 0 until the temporary is seen */
    uint32_t def;        /* a phi's moves start its interval, but do not define it */
    uint32_t next_ending, mentions;
    float uses;
    bool is_defined, is_spilled;
    bool is_staged; /* a phi whose old value is read after its moves have written the new one */
    uint32_t slot;
} Interval;

typedef struct {
    Program *p;
    Bank bank;
    Interval *intervals;
    uint32_t temp_count;
    WordList by_start;
    uint32_t *first_ending; /* at each instruction */
    WordList heap;
} Spiller;

static bool can_remake(const Program *p, uint32_t temp)
{
    return mir_temp(p, temp)->source.base;
}

typedef struct {
    WordList open;  /* loops, by the index of their header */
    uint32_t *ends; /* by the same */
} Loops;

static void note_mention(Spiller *s, const Loops *loops, uint32_t temp, uint32_t at, bool defines)
{
    Interval *interval = &s->intervals[temp];
    if (mir_temp(s->p, temp)->bank != s->bank)
        return;
    if (!interval->end) {
        interval->start = at;
        LIST_PUSH(s->p->context, s->by_start, temp);
    }
    if (defines)
        interval->def = at;
    interval->end = max_u32(interval->end, at + 1);
    interval->mentions++;
    interval->uses += (float)(1U << LOOP_WEIGHT_SHIFT * min_u32(loops->open.count, MAX_WEIGHTED_DEPTH));

    /* A use in a loop that began after the definition lasts to that loop's end. */
    uint32_t low = 0, high = loops->open.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (loops->open.items[middle] > interval->def)
            high = middle;
        else
            low = middle + 1;
    }
    if (interval->is_defined && low < loops->open.count)
        interval->end = max_u32(interval->end, loops->ends[loops->open.items[low]] + 1);
    interval->is_defined |= defines;
}

static void find_intervals(Spiller *s)
{
    Program *p = s->p;
    Loops loops = {.ends = NEW(p->context, uint32_t, p->code.count)};
    LIST_RESERVE(p->context, loops.open, 1);
    for (uint32_t at = 0; at < p->code.count; at++) {
        if (p->code.items[at].op == P_LOOP)
            LIST_PUSH(p->context, loops.open, at);
        else if (p->code.items[at].op == P_REPEAT)
            loops.ends[loops.open.items[--loops.open.count]] = at;
    }

    for (uint32_t at = 0; at < p->code.count; at++) {
        const Inst *inst = &p->code.items[at];
        if (inst->op == P_LOOP)
            LIST_PUSH(p->context, loops.open, at);
        loops.open.count -= inst->op == P_REPEAT;
        for (unsigned i = 0; i < mir_operand_count(inst); i++)
            if (inst->operands[i].kind == OPERAND_TEMP)
                note_mention(s, &loops, inst->operands[i].value, at, !mir_reads(inst, i));
        if (inst->op != P_PHI_MOVE)
            continue;

        Operand source = inst->operands[0];
        if (source.kind == OPERAND_TEMP && mir_temp(p, source.value)->is_loop_phi &&
            mir_temp(p, inst->imm)->is_loop_phi)
            s->intervals[source.value].is_staged = true;
        note_mention(s, &loops, inst->imm, at, false);
    }

    for (uint32_t i = 0; i < s->by_start.count; i++) {
        Interval *interval = &s->intervals[s->by_start.items[i]];
        interval->next_ending = s->first_ending[interval->end - 1];
        s->first_ending[interval->end - 1] = s->by_start.items[i];
    }
}

static float gain_of(const Spiller *s, uint32_t temp)
{
    const Interval *interval = &s->intervals[temp];
    return (float)(interval->end - interval->start) * (can_remake(s->p, temp) ? REMAKE_BONUS : 1) / interval->uses;
}

static void push_candidate(Spiller *s, uint32_t temp)
{
    LIST_PUSH(s->p->context, s->heap, temp);
    uint32_t *heap = s->heap.items, at = s->heap.count - 1;
    for (; at > 0 && gain_of(s, heap[(at - 1) / 2]) < gain_of(s, temp); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = temp;
}

static uint32_t pop_candidate(Spiller *s)
{
    uint32_t *heap = s->heap.items, best = heap[0], last = heap[--s->heap.count], at = 0;
    for (uint32_t child = 1; child < s->heap.count; at = child, child = 2 * child + 1) {
        child += child + 1 < s->heap.count && gain_of(s, heap[child + 1]) > gain_of(s, heap[child]);
        if (gain_of(s, heap[child]) <= gain_of(s, last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return best;
}

static void choose_victims(Spiller *s, uint32_t budget)
{
    Program *p = s->p;
    uint32_t pressure = 0, next = 0;
    for (uint32_t at = 0; at < p->code.count; at++) {
        for (; next < s->by_start.count && s->intervals[s->by_start.items[next]].start == at; next++) {
            uint32_t temp = s->by_start.items[next];
            const Interval *interval = &s->intervals[temp];
            pressure += mir_temp(p, temp)->size;
            if (!mir_temp(p, temp)->never_spills && interval->end - interval->start > 2)
                push_candidate(s, temp);
        }
        for (uint32_t temp = s->first_ending[at]; temp; temp = s->intervals[temp].next_ending)
            pressure -= s->intervals[temp].is_spilled ? 0 : mir_temp(p, temp)->size;

        while (pressure > budget && s->heap.count) {
            uint32_t temp = pop_candidate(s);
            if (s->intervals[temp].end <= at + 1)
                continue;
            s->intervals[temp].is_spilled = true;
            pressure -= mir_temp(p, temp)->size;
        }
    }
}

/* In dwords. A staged phi has its own slot, and then the one that its moves write. */
static uint32_t slot_size(const Spiller *s, uint32_t temp)
{
    if (!s->intervals[temp].is_spilled || can_remake(s->p, temp))
        return 0;
    return mir_temp(s->p, temp)->size * (s->intervals[temp].is_staged ? 2U : 1U);
}

static void assign_slots(Spiller *s)
{
    Program *p = s->p;
    WordList unused[MAX_TEMP_SIZE + 1] = {{0}};
    uint32_t top = s->bank == BANK_SGPR ? p->spill_lanes : p->interface->scratch_size / sizeof(uint32_t);
    uint32_t next = 0, released = 0;
    for (uint32_t at = 0; at < p->code.count; at++) {
        for (; next < s->by_start.count && s->intervals[s->by_start.items[next]].start == at; next++) {
            uint32_t temp = s->by_start.items[next], size = slot_size(s, temp);
            s->intervals[temp].slot =
                unused[size].count ? unused[size].items[--unused[size].count] : (top += size) - size;
        }
        /* A run of phi moves is one step, so it must not reuse the slots that it reads. */
        for (; p->code.items[at].op != P_PHI_MOVE && released <= at; released++)
            for (uint32_t temp = s->first_ending[released]; temp; temp = s->intervals[temp].next_ending)
                if (slot_size(s, temp))
                    LIST_PUSH(p->context, unused[slot_size(s, temp)], s->intervals[temp].slot);
    }

    if (s->bank == BANK_SGPR)
        p->spill_lanes = top;
    else if (top > ABI_MAX_SCRATCH_SIZE / sizeof(uint32_t))
        context_fail(p->context, CODEGEN_LIMIT, "spills and private memory exceed the limit of %d bytes an invocation",
                     ABI_MAX_SCRATCH_SIZE);
    else
        p->interface->scratch_size = top * sizeof(uint32_t);
}

static Operand new_short_temp(Program *p, Bank bank, uint32_t size)
{
    Operand temp = mir_new_temp(p, bank, size);
    mir_temp(p, temp.value)->never_spills = true;
    return temp;
}

/* For check_allocation.c, which could not otherwise tell whose value a slot is to hold. */
static void leave_note(Program *p, const Inst *inst, uint32_t temp, SpillRole role)
{
    if (p->context->debug.validate)
        LIST_PUSH(p->context, p->spill_notes, (SpillNote){inst->operands, temp, role});
}

static void access_slot(Spiller *s, Operand value, uint32_t slot, bool stores)
{
    Program *p = s->p;
    if (s->bank == BANK_SGPR) {
        EMIT(p, stores ? P_SPILL : P_RELOAD, !stores, value)->imm = slot;
        return;
    }
    uint32_t offset = slot * sizeof(uint32_t), imm = offset & p->features->max_flat_offset;
    Operand base = {0}, none = {0};
    if (offset != imm) {
        base = new_short_temp(p, BANK_SGPR, 1);
        EMIT(p, S_MOV_B32, 1, base, mir_constant(offset - imm));
    }
    if (stores)
        EMIT(p, SCRATCH_STORE_DWORD + value.size - 1, 0, none, base, value)->imm = imm;
    else
        EMIT(p, SCRATCH_LOAD_DWORD + value.size - 1, 1, value, none, base, none)->imm = imm;
}

static bool is_spilled(const Spiller *s, Operand operand)
{
    return operand.kind == OPERAND_TEMP && operand.value < s->temp_count && s->intervals[operand.value].is_spilled;
}

/* The base is loaded again too, unless it is in a register here anyway. */
static Operand remake(Spiller *s, uint32_t temp, uint32_t at)
{
    Program *p = s->p;
    Temp old = *mir_temp(p, temp);
    const Interval *kept = &s->intervals[old.source.base];
    bool is_at_hand = mir_temp(p, old.source.base)->never_spills || (!kept->is_spilled && kept->end > at);
    Operand base = is_at_hand ? mir_whole(p, old.source.base) : remake(s, old.source.base, at);
    Operand result = new_short_temp(p, BANK_SGPR, old.size);
    EMIT(p, S_LOAD_DWORD + trailing_zeros(old.size), 1, result, base, (Operand){0})->imm = old.source.offset;
    return result;
}

static uint32_t reload(Spiller *s, uint32_t temp, uint32_t at)
{
    if (can_remake(s->p, temp))
        return remake(s, temp, at).value;
    Operand result = new_short_temp(s->p, s->bank, mir_temp(s->p, temp)->size);
    access_slot(s, result, s->intervals[temp].slot, false);
    leave_note(s->p, &LIST_LAST(s->p->code), temp, SPILL_ACCESS);
    return result.value;
}

/* The spilled temporaries that an instruction's results must be stored as, or 0. */
typedef struct {
    uint32_t temps[MAX_ENTRY_VALUES];
} Results;

static void rename_temp(const Inst *inst, uint32_t old, uint32_t fresh)
{
    for (Operand *operand = inst->operands, *end = mir_operands_end(inst); operand < end; operand++)
        if (operand->kind == OPERAND_TEMP && operand->value == old)
            operand->value = fresh;
}

/* Gives the instruction new, short-lived temporaries for its spilled ones, and reloads those that it reads. */
static Results rename_operands(Spiller *s, const Inst *inst, uint32_t at)
{
    Results results;
    Operand *operands = inst->operands;
    for (unsigned i = 0; i < inst->def_count; i++) {
        bool stores = is_spilled(s, operands[i]) && !can_remake(s->p, operands[i].value);
        results.temps[i] = stores ? operands[i].value : 0;
    }
    for (unsigned i = 0; i < mir_operand_count(inst); i++) {
        uint32_t old = operands[i].value;
        if (!is_spilled(s, operands[i]))
            continue;
        uint32_t fresh =
            mir_reads(inst, i) ? reload(s, old, at) : new_short_temp(s->p, s->bank, operands[i].size).value;
        rename_temp(inst, old, fresh);

        /* A result is not in its slot until after a glued pair, so the second must take it from its register. */
        if (i < inst->def_count && inst->flags & INST_GLUED)
            rename_temp(inst + 1, old, fresh);
    }
    return results;
}

static void store_results(Spiller *s, const Inst *inst, const Results *results)
{
    for (unsigned i = 0; i < inst->def_count; i++) {
        if (!results->temps[i])
            continue;
        access_slot(s, mir_whole(s->p, inst->operands[i].value), s->intervals[results->temps[i]].slot, true);
        leave_note(s->p, &LIST_LAST(s->p->code), results->temps[i], SPILL_ACCESS);
    }
}

/* Reloads go before a glued pair, and stores after it. */
static uint32_t rewrite_plain(Spiller *s, const Inst *code, uint32_t at)
{
    uint32_t count = code[at].flags & INST_GLUED ? 2 : 1;
    Results results[2];
    for (uint32_t i = 0; i < count; i++)
        results[i] = rename_operands(s, &code[at + i], at);
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(s->p->context, s->p->code, code[at + i]);
    for (uint32_t i = 0; i < count; i++)
        store_results(s, &code[at + i], &results[i]);
    return at + count;
}

static void store_incoming(Spiller *s, const Inst *move, uint32_t at)
{
    Program *p = s->p;
    const Interval *phi = &s->intervals[move->imm];
    rename_operands(s, move, at);
    Operand source = move->operands[0];
    if (s->bank == BANK_VGPR && !mir_is_vgpr(p, source)) {
        source = new_short_temp(p, BANK_VGPR, 1);
        EMIT(p, V_MOV_B32, 1, source, move->operands[0]);
    }
    access_slot(s, source, phi->slot + (phi->is_staged ? source.size : 0), true);
    leave_note(p, &LIST_LAST(p->code), move->imm, SPILL_PHI_MOVE);
}

/* More VGPR phis can take their values at once than there are SGPRs, so a reload for one goes on to a VGPR. */
static void reload_incoming(Spiller *s, const Inst *move, uint32_t at)
{
    Program *p = s->p;
    Operand *source = move->operands;
    bool changes_bank = is_spilled(s, *source) && mir_temp(p, move->imm)->bank != s->bank;
    rename_operands(s, move, at);
    if (!changes_bank)
        return;
    Operand copy = mir_new_temp(p, BANK_VGPR, 1);
    EMIT(p, V_MOV_B32, 1, copy, *source);
    *source = copy;
}

/* A spilled phi is its slot. The stores go first, one at a time, and the other moves stay one parallel copy. */
static uint32_t rewrite_moves(Spiller *s, const Inst *code, uint32_t first)
{
    uint32_t end = first;
    for (; code[end].op == P_PHI_MOVE; end++)
        if (s->intervals[code[end].imm].is_spilled)
            store_incoming(s, &code[end], first);
    for (uint32_t at = first; at < end; at++)
        if (!s->intervals[code[at].imm].is_spilled)
            reload_incoming(s, &code[at], first);
    for (uint32_t at = first; at < end; at++)
        if (!s->intervals[code[at].imm].is_spilled)
            LIST_PUSH(s->p->context, s->p->code, code[at]);
    return end;
}

static uint32_t rewrite_phis(Spiller *s, const Inst *code, uint32_t first)
{
    uint32_t end = first;
    for (; code[end].op == P_PHI; end++)
        if (!is_spilled(s, code[end].operands[0]))
            LIST_PUSH(s->p->context, s->p->code, code[end]);
        else
            leave_note(s->p, &code[end], code[end].operands[0].value, SPILL_PHI);
    for (uint32_t at = first; at < end; at++) {
        Operand phi = code[at].operands[0];
        const Interval *interval = &s->intervals[phi.value];
        if (!interval->is_spilled || !interval->is_staged)
            continue;
        Operand value = new_short_temp(s->p, s->bank, phi.size);
        access_slot(s, value, interval->slot + phi.size, false);
        leave_note(s->p, &LIST_LAST(s->p->code), phi.value, SPILL_ACCESS);
        access_slot(s, value, interval->slot, true);
        leave_note(s->p, &LIST_LAST(s->p->code), phi.value, SPILL_ACCESS);
    }
    return end;
}

/* Each mention of a victim costs an access and perhaps its base. A list that doubled would leave its copies behind. */
static void reserve_accesses(const Spiller *s, uint32_t old_count)
{
    Program *p = s->p;
    size_t accesses = 0;
    for (uint32_t temp = 0; temp < s->temp_count; temp++)
        accesses += s->intervals[temp].is_spilled ? s->intervals[temp].mentions : 0;
    LIST_RESERVE(p->context, p->code, old_count + 2 * accesses);
    LIST_RESERVE(p->context, p->temps, 2 * accesses);
}

void spill_temps(Program *p, Bank bank, uint32_t budget)
{
    Spiller s = {.p = p, .bank = bank, .temp_count = p->temps.count};
    s.intervals = NEW_ZEROED(p->context, Interval, p->temps.count);
    s.first_ending = NEW_ZEROED(p->context, uint32_t, p->code.count);
    find_intervals(&s);
    choose_victims(&s, budget);
    assign_slots(&s);

    InstList old = mir_take_code(p);
    reserve_accesses(&s, old.count);
    for (uint32_t at = 0; at < old.count;) {
        Opcode op = old.items[at].op;
        at = (op == P_PHI_MOVE ? rewrite_moves : op == P_PHI ? rewrite_phis : rewrite_plain)(&s, old.items, at);
    }
}
