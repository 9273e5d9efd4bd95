/*
 * Wait counters. Nothing stalls for a load, so the code must wait before it reads or overwrites the result.
 *
 * Vector and LDS loads return in order, so each has a queue, and the wait lets all younger loads stay in flight. Scalar
 * loads return in any order, and only a count of zero covers one. Queues merge at labels by age. A loop drains what it
 * issued before it repeats, so one pass suffices.
 *
 * An export reads its VGPRs and exec later, so writing either waits for it.
 */
#include "codegen/machine/passes.h"
#include "codegen/machine/registers.h"

enum { QUEUE_VM, QUEUE_LDS, QUEUE_COUNT, MAX_DEPTH = 63, VGPR_WORDS = 4, NO_WAIT = UINT8_MAX };

typedef struct {
    uint64_t words[VGPR_WORDS];
} Vgprs;

/* The registers that each outstanding load will write, oldest first. */
typedef struct {
    Vgprs *loads;
    uint32_t depth;
} Queue;

typedef struct {
    RegisterSet busy; /* all that is in the queues, and the SGPRs of scalar loads */
    Queue queues[QUEUE_COUNT];
    RegisterSet exported;
    bool is_exporting;
    uint8_t unfinished; /* the Counters that a fence would have to drain */
} Flight;

typedef struct {
    Program *p;
    Flight now;
    Flight **at_label;
    uint32_t *loop_start;                /* of a label that has been placed */
    uint32_t issued_at[QUEUE_COUNT + 1]; /* the latest load of each queue, and the latest scalar one */
} Waiter;

typedef struct {
    uint8_t counts[QUEUE_COUNT];
    bool for_exports;
} Wait;

static void find_busy_vgprs(Flight *flight)
{
    uint64_t *busy = flight->busy.words + REGISTER_VGPR / 64;
    memset(busy, 0, sizeof(Vgprs));
    for (const Queue *queue = flight->queues; queue < flight->queues + QUEUE_COUNT; queue++)
        for (uint32_t i = 0; i < queue->depth; i++)
            for (unsigned k = 0; k < VGPR_WORDS; k++)
                busy[k] |= queue->loads[i].words[k];
}

static Vgprs vgprs_of(Operand operand)
{
    RegisterSet set = {0};
    Vgprs vgprs;
    registers_add(&set, operand.value, operand.size);
    memcpy(vgprs.words, set.words + REGISTER_VGPR / 64, sizeof vgprs);
    return vgprs;
}

static void wait_for_operand(const Flight *flight, Operand operand, Wait *wait)
{
    if (operand.value < REGISTER_VGPR) {
        wait->counts[QUEUE_LDS] = 0;
        return;
    }
    Vgprs wanted = vgprs_of(operand);
    for (unsigned q = 0; q < QUEUE_COUNT; q++) {
        const Queue *queue = &flight->queues[q];
        for (uint32_t age = 0; age < min_u32(queue->depth, wait->counts[q]); age++)
            for (unsigned k = 0; k < VGPR_WORDS; k++)
                if (queue->loads[queue->depth - 1 - age].words[k] & wanted.words[k])
                    wait->counts[q] = (uint8_t)age;
    }
}

static void emit_wait(Waiter *w, Wait wait)
{
    if (wait.counts[QUEUE_VM] == NO_WAIT && wait.counts[QUEUE_LDS] == NO_WAIT && !wait.for_exports)
        return;
    uint32_t most = w->p->features->max_wait;
    mir_append_bare(w->p, S_WAITCNT,
                    wait_immediate(min_u32(wait.counts[QUEUE_VM], most), min_u32(wait.counts[QUEUE_LDS], most)) |
                        (wait.for_exports ? wait_for_exports(0) : 0));
    if (wait.for_exports) {
        w->now.exported = (RegisterSet){0};
        w->now.is_exporting = false;
    }

    for (unsigned q = 0; q < QUEUE_COUNT; q++) {
        Queue *queue = &w->now.queues[q];
        uint32_t depth = min_u32(queue->depth, wait.counts[q]);
        memmove(queue->loads, queue->loads + queue->depth - depth, depth * sizeof(Vgprs));
        queue->depth = depth;
    }
    if (wait.counts[QUEUE_LDS] == 0) {
        memset(w->now.busy.words, 0, REGISTER_VGPR / 8);
        w->now.unfinished &= ~COUNTER_LGKM;
    }
    find_busy_vgprs(&w->now);
}

static void unite(Vgprs *set, const Vgprs *other)
{
    for (unsigned k = 0; k < VGPR_WORDS; k++)
        set->words[k] |= other->words[k];
}

static void enqueue(Queue *queue, Vgprs results)
{
    /* Past the counter's range, the two oldest are waited for as one. */
    if (queue->depth == MAX_DEPTH) {
        unite(&queue->loads[1], &queue->loads[0]);
        memmove(queue->loads, queue->loads + 1, --queue->depth * sizeof(Vgprs));
    }
    queue->loads[queue->depth++] = results;
}

static void issue_export(Flight *flight, const Inst *inst)
{
    flight->is_exporting = true;
    for (unsigned i = 0; i < inst->source_count; i++)
        if (inst->operands[i].kind)
            registers_add(&flight->exported, inst->operands[i].value, 1);
}

static void issue(Waiter *w, const Inst *inst)
{
    Format format = isa_format(inst->op);
    unsigned q = format == FORMAT_DS ? QUEUE_LDS : format == FORMAT_SMEM ? QUEUE_COUNT : QUEUE_VM;
    if (format == FORMAT_DS)
        w->now.unfinished |= COUNTER_LGKM;
    else if (!inst->def_count && inst->source_count && format != FORMAT_SCRATCH)
        w->now.unfinished |= COUNTER_VS;

    if (inst->def_count) {
        registers_add(&w->now.busy, inst->operands[0].value, inst->operands[0].size);
        w->issued_at[q] = w->p->code.count;
    }
    if (q != QUEUE_COUNT && inst->def_count)
        enqueue(&w->now.queues[q], vgprs_of(inst->operands[0]));
    else if (q == QUEUE_LDS && w->now.queues[q].depth)
        enqueue(&w->now.queues[q], (Vgprs){0});
}

/* `flight`'s queues must have room for `other`'s. */
static void merge(Flight *flight, const Flight *other)
{
    registers_unite(&flight->busy, &other->busy);
    registers_unite(&flight->exported, &other->exported);
    flight->is_exporting |= other->is_exporting;
    flight->unfinished |= other->unfinished;
    for (unsigned q = 0; q < QUEUE_COUNT; q++) {
        Queue *queue = &flight->queues[q];
        const Queue *added = &other->queues[q];
        if (added->depth > queue->depth) {
            uint32_t more = added->depth - queue->depth;
            memmove(queue->loads + more, queue->loads, queue->depth * sizeof(Vgprs));
            memset(queue->loads, 0, more * sizeof(Vgprs));
            queue->depth = added->depth;
        }
        for (uint32_t age = 1; age <= added->depth; age++)
            unite(&queue->loads[queue->depth - age], &added->loads[added->depth - age]);
    }
}

static void save_for_label(Waiter *w, uint32_t label)
{
    Flight *old = w->at_label[label], *saved = w->at_label[label] = NEW_ZEROED(w->p->context, Flight, 1);
    for (unsigned q = 0; q < QUEUE_COUNT; q++)
        saved->queues[q].loads =
            NEW(w->p->context, Vgprs, max_u32(w->now.queues[q].depth, old ? old->queues[q].depth : 0));
    merge(saved, &w->now);
    if (old)
        merge(saved, old);
}

static void follow_control(Waiter *w, const Inst *inst)
{
    Flight *now = &w->now;
    if (inst->op == P_LOOP) {
        w->loop_start[inst->imm] = w->p->code.count + 1;
        now->unfinished = COUNTER_LGKM | COUNTER_VS;
    } else if (inst->op == P_LABEL && w->at_label[inst->imm]) {
        merge(now, w->at_label[inst->imm]);
    } else if (isa_is_branch(inst->op) && !w->loop_start[inst->imm]) {
        save_for_label(w, inst->imm);
    } else if (isa_is_branch(inst->op)) {
        uint32_t start = w->loop_start[inst->imm];
        bool has_scalar = w->issued_at[QUEUE_COUNT] > start && (now->busy.words[0] | now->busy.words[1]);
        bool has_lds = w->issued_at[QUEUE_LDS] > start && now->queues[QUEUE_LDS].depth;
        bool has_vm = w->issued_at[QUEUE_VM] > start && now->queues[QUEUE_VM].depth;
        emit_wait(w, (Wait){.counts = {
                                [QUEUE_VM] = has_vm ? 0 : NO_WAIT, [QUEUE_LDS] = has_lds || has_scalar ? 0 : NO_WAIT}});
    }

    if (inst->op == S_BRANCH || inst->op == S_ENDPGM) {
        now->busy = now->exported = (RegisterSet){0};
        now->is_exporting = false;
        now->queues[QUEUE_VM].depth = now->queues[QUEUE_LDS].depth = now->unfinished = 0;
    }
}

static void drain(Waiter *w, Counters counters)
{
    bool has_vm = counters & COUNTER_VM && w->now.queues[QUEUE_VM].depth,
         has_lds = counters & w->now.unfinished & COUNTER_LGKM;
    emit_wait(w, (Wait){.counts = {[QUEUE_VM] = has_vm ? 0 : NO_WAIT, [QUEUE_LDS] = has_lds ? 0 : NO_WAIT}});
    if (counters & w->now.unfinished & COUNTER_VS)
        EMIT(w->p, S_WAITCNT_VSCNT, 0, mir_register(REGISTER_NULL, 1));
    w->now.unfinished &= ~counters;
}

static bool is_idle(const Flight *flight)
{
    return !(flight->busy.words[0] | flight->busy.words[1] | flight->queues[QUEUE_VM].depth |
             flight->queues[QUEUE_LDS].depth | flight->is_exporting);
}

static void wait_for_operands(Waiter *w, const Inst *inst)
{
    Wait wait = {.counts = {NO_WAIT, NO_WAIT}};
    const Operand *result = inst->def_count ? inst->operands : NULL;
    wait.for_exports = w->now.is_exporting && result &&
                       (mir_sets_exec(inst) || registers_overlap(&w->now.exported, result->value, result->size));
    bool must_wait = wait.for_exports;
    for (const Operand *operand = inst->operands, *end = mir_operands_end(inst); operand < end; operand++)
        if (operand->kind == OPERAND_REGISTER && registers_overlap(&w->now.busy, operand->value, operand->size)) {
            wait_for_operand(&w->now, *operand, &wait);
            must_wait = true;
        }
    if (must_wait)
        emit_wait(w, wait);
}

void insert_waits(Program *p)
{
    InstList old = mir_take_code(p);
    Waiter w = {.p = p, .at_label = NEW_ZEROED(p->context, Flight *, p->label_count)};
    w.loop_start = NEW_ZEROED(p->context, uint32_t, p->label_count);
    for (unsigned q = 0; q < QUEUE_COUNT; q++)
        w.now.queues[q].loads = NEW(p->context, Vgprs, MAX_DEPTH);

    for (const Inst *inst = old.items; inst < old.items + old.count; inst++) {
        if (inst->op == P_FENCE) {
            drain(&w, inst->imm);
            continue;
        }
        if (isa_has(inst->op, ISA_CONTROL))
            follow_control(&w, inst);
        else if (!is_idle(&w.now))
            wait_for_operands(&w, inst);
        LIST_PUSH(p->context, p->code, *inst);
        if (inst->op == EXP)
            issue_export(&w.now, inst);
        else if (isa_format(inst->op) >= FORMAT_SMEM)
            issue(&w, inst);
    }
}
