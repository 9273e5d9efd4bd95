/* What must be known of a loop before its body is walked: which variables it writes, and how often it runs. */
#include "codegen/spirv/translator.h"

typedef struct {
    uint32_t trips, weight; /* the weight is that of all copies together */
    uint32_t loop_copies;   /* the most trips, if the body holds a loop that stays one */
} UnrollLimit;

/* RADV's limits, and wider ones where unrolling is asked for or may keep an array in registers. */
static const UnrollLimit usual_limit = {32, 32 * 26, 0}, favoured_limit = {128, 4096, 4},
                         requested_limit = {1024, 32768, 8};

enum { MAX_TESTS = 4, MAX_PEEK_DEPTH = 6, NESTED_LOOP_FACTOR = 4, MAX_CALL_DEPTH = 4096, FUEL_PER_BLOCK = 6 };

struct LoopScan {
    LIST(Write) writes; /* of variables and parameters that are declared outside the loop's callees */
    uint32_t weight, exit_count;
    WordList indexed;
    bool has_inner_loop, copies_inner_loops;
    bool is_not_worth_unrolling;           /* as an earlier walk found */
    uint32_t tests[MAX_TESTS], test_count; /* the word offsets of branches that may leave */
    bool leaves_on[MAX_TESTS];
    Slot steady_slot; /* a counter that the latest dry run found standing still, or UNPLACED */
};

static bool is_function(const Translator *t, uint32_t id)
{
    return t->ids[id].kind == ID_FUNCTION;
}

/* Adds the globals that a callee writes. Returns its weight, with its own callees. */
static uint32_t scan_callee(Translator *t, LoopScan *scan, Function *function, uint32_t depth)
{
    if (function->visit == t->visit || depth > MAX_CALL_DEPTH)
        return function->total_weight;
    function->visit = t->visit;
    context_spend(t->context, function->summary.write_count);

    uint64_t weight = function->summary.weight;
    for (uint32_t i = 0; i < function->summary.write_count; i++) {
        Write write = t->writes.items[function->summary.first_write + i];
        uint32_t target = write.target;
        if (is_function(t, target))
            weight += scan_callee(t, scan, t->ids[target].function, depth + 1);
        else if (t->ids[target].at < t->functions_start && !write.only_indexes)
            LIST_PUSH(t->context, scan->writes, (Write){.target = target});
    }
    return function->total_weight = saturate_u32(weight);
}

static void scan_block(Translator *t, LoopScan *scan, const Label *label)
{
    uint64_t weight = (uint64_t)scan->weight + label->summary.weight;
    context_spend(t->context, FUEL_PER_BLOCK + label->summary.write_count);
    for (uint32_t i = 0; i < label->summary.write_count; i++) {
        Write write = t->writes.items[label->summary.first_write + i];
        if (is_function(t, write.target))
            weight += scan_callee(t, scan, t->ids[write.target].function, 0);
        else if (write.only_indexes)
            LIST_PUSH(t->context, scan->indexed, write.target);
        else
            LIST_PUSH(t->context, scan->writes, write);
    }
    scan->weight = saturate_u32(weight);
}

/* Some compilers leave a loop through a block that only branches. */
static bool goes_straight_to(Translator *t, const Label *label, const Label *merge)
{
    return label == merge || (spirv_op_at(t, label->terminator) == SpvOpBranch && cfg_successor(t, label, 0) == merge);
}

static const LoopScan *scan_loop(Translator *t, Label *header)
{
    if (header->loop)
        return header->loop;
    LoopScan *scan = header->loop = NEW_ZEROED(t->context, LoopScan, 1);
    spirv_seek(t, header->merge);
    const Label *merge = spirv_label(t, 1);

    t->scanned.count = 0;
    LIST_PUSH(t->context, t->scanned, header);
    header->visit = ++t->visit;
    for (uint32_t done = 0; done < t->scanned.count; done++) {
        Label *label = t->scanned.items[done], *next;
        scan_block(t, scan, label);
        scan->has_inner_loop |= label != header && label->merge && spirv_op_at(t, label->merge) == SpvOpLoopMerge;
        bool is_test = spirv_op_at(t, label->terminator) == SpvOpBranchConditional;
        for (uint32_t i = 0; (next = cfg_successor(t, label, i)); i++) {
            context_spend(t->context, 1);
            if (is_test && scan->test_count < MAX_TESTS && goes_straight_to(t, next, merge)) {
                scan->leaves_on[scan->test_count] = i == 0;
                scan->tests[scan->test_count++] = label->terminator;
            }
            scan->exit_count += next == merge;
            if (next != merge && next->visit != t->visit) {
                next->visit = t->visit;
                LIST_PUSH(t->context, t->scanned, next);
            }
        }
    }
    return scan;
}

static const Pointer *pointer_in_slots(const Translator *t, uint32_t id)
{
    const Id *entry = &t->ids[id];
    return entry->kind == ID_POINTER && entry->pointer->handle.variable->home == HOME_SLOTS ? entry->pointer : NULL;
}

/* The first slot of the phi at word `stop_at`, or the end of all the phis' slots. */
static uint32_t header_phi_slot(Translator *t, const Label *header, uint32_t stop_at)
{
    Slot slot = header->phi_slots;
    for (uint32_t at = header->start; header->has_phi && at < stop_at; at += t->length) {
        spirv_seek(t, at);
        if (t->op == SpvOpPhi)
            slot += spirv_type(t, 1)->scalars;
        else if (t->op != SpvOpLine && t->op != SpvOpNoLine && t->op != SpvOpExtInst)
            break;
    }
    return slot;
}

const Slot *loop_carried_slots(Translator *t, Label *header, uint32_t *count)
{
    const LoopScan *scan = scan_loop(t, header);
    WordList slots = {0};
    for (Slot slot = header->phi_slots, end = header_phi_slot(t, header, header->terminator); slot < end; slot++)
        if (slot != scan->steady_slot)
            LIST_PUSH(t->context, slots, slot);

    uint32_t mark = ++t->visit;
    context_spend(t->context, scan->writes.count);
    for (uint32_t i = 0; i < scan->writes.count; i++) {
        const Pointer *pointer = pointer_in_slots(t, scan->writes.items[i].target);
        Variable *variable = pointer ? pointer->handle.variable : NULL;
        if (!variable || variable->loop_mark == mark)
            continue;
        variable->loop_mark = mark;
        for (uint32_t k = 0; k < variable->type->scalars; k++)
            if (variable->base + k != scan->steady_slot)
                LIST_PUSH(t->context, slots, variable->base + k);
    }
    *count = slots.count;
    return slots.items;
}

void loop_check_carried(Translator *t, const Label *header)
{
    if (header->loop->steady_slot != UNPLACED && !ir_loop_carries_its_changes(t->b)) {
        t->hints->unroll = UNROLL_NONE;
        longjmp(*t->hints->retry, 1);
    }
}

/* A dry run of a loop's test, with one counter: a header phi, or a variable that the loop stores once. */
typedef struct {
    Translator *t;
    const Label *header;
    const LoopScan *scan;
    uint32_t counter, next; /* ids */
    uint32_t value;
    Slot slot;
} DryRun;

static bool constant_bits(const Translator *t, Value value, uint32_t *bits)
{
    *bits = ir_node(t->b->shader, value)->imm;
    return ir_is(t->b->shader, value, IR_CONST);
}

static bool start_counter(DryRun *run, uint32_t counter, uint32_t next, Slot slot, uint32_t *bits)
{
    if (run->counter || !next || !constant_bits(run->t, ir_read_slot(run->t->b, slot), bits))
        return false;
    run->counter = counter;
    run->next = next;
    run->value = *bits;
    run->slot = slot;
    return true;
}

static bool peek_variable(DryRun *run, uint32_t id, uint32_t *bits)
{
    Translator *t = run->t;
    const Id *entry = spirv_id(t, id);
    if (entry->root != id || entry->kind != ID_POINTER || entry->pointer->index || entry->pointer->type->scalars != 1)
        return false;
    const Variable *variable = entry->pointer->handle.variable;
    uint32_t scalar = entry->pointer->offset / sizeof(uint32_t), stores = 0, next = 0;
    if (variable->home == HOME_CONSTANT)
        return constant_bits(t, variable->values[scalar], bits);
    if (variable->home != HOME_SLOTS)
        return false;

    context_spend(t->context, run->scan->writes.count / 8);
    for (uint32_t i = 0; i < run->scan->writes.count; i++)
        if (run->scan->writes.items[i].target == id) {
            stores++;
            next = run->scan->writes.items[i].value;
        }
    if (stores == 0)
        return constant_bits(t, ir_read_slot(t->b, variable->base + scalar), bits);
    return stores == 1 && start_counter(run, id, next, variable->base + scalar, bits);
}

static bool peek_phi(DryRun *run, uint32_t id, uint32_t *bits)
{
    Translator *t = run->t;
    uint32_t at = t->at, next = 0;
    if (at >= run->header->terminator || spirv_type(t, 1)->scalars != 1)
        return false;
    for (uint32_t i = 3; i + 1 < t->length; i += 2)
        if (spirv_label(t, i + 1)->start >= run->header->start)
            next = t->instruction[i];
    Slot slot = header_phi_slot(t, run->header, at);
    return slot < t->b->slots.count && start_counter(run, id, next, slot, bits);
}

/* Blocks follow their dominators, so an id that is defined before the header has its value already. */
static bool peek(DryRun *run, uint32_t number, uint32_t depth, uint32_t *bits)
{
    Translator *t = run->t;
    const Id *id = spirv_id(t, number);
    context_spend(t->context, 1);
    if (id->at < run->header->start)
        return id->kind == ID_VALUE && id->type->scalars == 1 && constant_bits(t, id->scalars[0], bits);

    spirv_seek(t, id->at);
    if (run->counter && run->counter == (t->op == SpvOpLoad ? spirv_word(t, 3) : number)) {
        *bits = run->value;
        return true;
    }
    if (t->op == SpvOpLoad)
        return peek_variable(run, spirv_word(t, 3), bits);
    if (t->op == SpvOpPhi)
        return peek_phi(run, number, bits);

    uint32_t args[3] = {0}, count = t->length - 3;
    SpvOp op = t->op;
    if (depth == MAX_PEEK_DEPTH || count > 2 || !spirv_evaluate(op, args, bits))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!peek(run, t->words[id->at + 3 + i], depth + 1, &args[i]))
            return false;
    return spirv_evaluate(op, args, bits);
}

/* How many times the test runs until it leaves, or 0 if that is unknown or too often. */
static uint32_t count_tests(Translator *t, const Label *header, uint32_t test, uint32_t most_trips)
{
    DryRun run = {.t = t, .header = header, .scan = header->loop};
    uint32_t condition = t->words[run.scan->tests[test] + 1], holds, next;
    for (uint32_t trips = 0; trips <= most_trips && peek(&run, condition, 0, &holds); trips++) {
        if ((holds != 0) == run.scan->leaves_on[test])
            return trips + 1;
        if (!run.counter || !peek(&run, run.next, 0, &next))
            break;
        if (next == run.value) {
            header->loop->steady_slot = trips == 0 ? run.slot : UNPLACED;
            break;
        }
        run.value = next;
    }
    return 0;
}

static bool indexes_registers(Translator *t, const LoopScan *scan)
{
    context_spend(t->context, scan->indexed.count);
    for (uint32_t i = 0; i < scan->indexed.count; i++)
        if (pointer_in_slots(t, scan->indexed.items[i]))
            return true;
    return false;
}

bool loop_copies_inner_loops(Label *header)
{
    header->loop->is_not_worth_unrolling = !header->loop->copies_inner_loops;
    return header->loop->copies_inner_loops;
}

uint32_t loop_unroll_count(Translator *t, Label *header)
{
    const LoopScan *scan = scan_loop(t, header);
    header->loop->steady_slot = UNPLACED;
    spirv_seek(t, header->merge);
    uint32_t control = spirv_word(t, 3);
    if (!context_wants(t->context, OPT_UNROLL) || t->hints->unroll >= UNROLL_NONE ||
        (t->hints->unroll == UNROLL_SINGLE_EXIT && scan->exit_count > 1))
        return 0;

    /* Copies of whole loops seldom pay, whatever the hint, unless they keep an array in registers. */
    bool is_favoured = indexes_registers(t, scan);
    UnrollLimit limit = is_favoured ? favoured_limit : usual_limit;
    if (control & SpvLoopControlUnrollMask && (is_favoured || !scan->has_inner_loop))
        limit = requested_limit;
    uint64_t weight = ((uint64_t)scan->weight + 1) * (scan->has_inner_loop ? NESTED_LOOP_FACTOR : 1);
    uint32_t most_trips = min_u32(limit.trips, (uint32_t)(limit.weight / weight));
    most_trips = min_u32(most_trips, (uint32_t)(requested_limit.weight / weight / t->copies));

    /* A loop that runs once grows nothing, so it always goes. */
    bool is_large = t->b->shader->nodes.count > t->context->limits.nodes / 4;
    if (control & SpvLoopControlDontUnrollMask || is_large || scan->is_not_worth_unrolling || most_trips == 0)
        most_trips = 1;

    uint32_t least = 0;
    for (uint32_t test = 0; test < scan->test_count; test++) {
        uint32_t tests = count_tests(t, header, test, most_trips);
        if (tests && (!least || tests < least))
            least = tests;
    }
    header->loop->copies_inner_loops = least <= limit.loop_copies + 1;
    return least;
}
