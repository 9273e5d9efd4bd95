/*
 * Orders wait in line for a batch. A batch looks for its results in the store, deposits the modules of those that it
 * did not find, is queued for the nodes, and after a node's report looks in the store again.
 *
 * Every step can be repeated without harm, so there is one remedy for whatever goes wrong: the batch is dissolved, and
 * its orders go back in line with a setback counted against each.
 */
#include "daemon/farm/submitter.h"

#include "daemon/container.h"
#include "daemon/farm/depot.h"
#include "daemon/farm/jetstream.h"
#include "daemon/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GATHER_MS = 2,
    BATCH_MODULE_BYTES = 8 << 20, /* unless one order has more */
    REQUEST_OVERHEAD = 128,       /* in an assignment, beside a call; also covers the assignment's own keys */
    MOST_SETBACKS = 4,
    TIMEOUTS_PER_REPORT = 30, /* a batch can be lost without a trace, as when someone deletes the queue */
    DEPOSITED_BYTES = 1 << 20,
};

typedef enum { BATCH_AT_BROKER, BATCH_WANTS_NODE, BATCH_QUEUED } BatchState;

typedef struct Batch {
    Submitter *submitter;
    uint64_t id, queued_at;
    BatchState state;
    Order *orders[FARM_BATCH_SIZE]; /* NULL for one that has left */
    size_t count;
    Errand errand;
    TAILQ_ENTRY(Batch) link;
} Batch;

#define FOR_EACH_ORDER(batch, order)                                                                \
    for (Order **slot = (batch)->orders, *(order); slot < (batch)->orders + (batch)->count; slot++) \
        if (((order) = *slot))

static const RpcError stopping = {RPC_BUSY, "the daemon is stopping"};

static void on_gathered(uv_timer_t *timer);

static const FarmSettings *settings_of(const Submitter *submitter)
{
    return &submitter->broker->settings->farm;
}

static void join_line(Submitter *submitter, Order *order)
{
    TAILQ_INSERT_TAIL(&submitter->line, order, in_line);
    if (++submitter->line_length == FARM_BATCH_SIZE)
        uv_timer_start(&submitter->gathering, on_gathered, 0, 0);
    else if (!uv_is_active((uv_handle_t *)&submitter->gathering))
        uv_timer_start(&submitter->gathering, on_gathered, GATHER_MS, 0);
}

/* From its batch, or from the line. */
static void take_out(Submitter *submitter, Order *order)
{
    if (order->slot) {
        *order->slot = NULL;
        order->slot = NULL;
    } else {
        TAILQ_REMOVE(&submitter->line, order, in_line);
        submitter->line_length--;
    }
}

void submitter_forget(Submitter *submitter, Order *order)
{
    take_out(submitter, order);
    order_destroy(order);
}

static void conclude(Submitter *submitter, Order *order, OrderOutcome outcome)
{
    void *owner = order->owner;
    submitter_forget(submitter, order);
    submitter->done(owner, &outcome);
}

static void deliver(Submitter *submitter, Order *order, const Item *item)
{
    RpcResult result = {.binary = item->bytes.data,
                        .binary_size = item->bytes.size,
                        .source = RPC_FARM,
                        .compile_us = (double)order->compile_ns / 1000};
    Claim claim = {.audit = &submitter->audit, .digest = item->head.digest, .compile_us = result.compile_us};
    memcpy(claim.node, item->head.node, sizeof claim.node);
    submitter->compiled += order->compile_ns > 0;
    submitter->hits += order->compile_ns == 0;
    bool is_checked = audit_wants(&submitter->audit, claim.node);
    conclude(submitter, order, is_checked ? (OrderOutcome){.claim = &claim} : (OrderOutcome){.result = &result});
}

static void hand_back(Submitter *submitter, Order *order, const RpcError *error)
{
    conclude(submitter, order, (OrderOutcome){.error = settings_of(submitter)->is_required ? error : NULL});
}

static void give_up(Submitter *submitter, Order *order, const char *cause)
{
    if (strcmp(cause, submitter->complaint.message) != 0)
        log_at(LOG_LEVEL_WARNING, "farm: %s; %s", cause,
               settings_of(submitter)->is_required ? "requests fail (require-farm)" : "compiling here");
    rpc_set_error(&submitter->complaint, RPC_INTERNAL, "%s", cause);
    submitter->given_up++;

    RpcError error;
    rpc_set_error(&error, RPC_INTERNAL, "%s (require-farm)", cause);
    hand_back(submitter, order, &error);
}

static void set_back(Submitter *submitter, Order *order, const char *cause)
{
    order->compile_ns = 0;
    if (++order->setbacks == MOST_SETBACKS) {
        give_up(submitter, order, cause);
        return;
    }
    take_out(submitter, order);
    join_line(submitter, order);
}

static void destroy(Batch *batch)
{
    errand_clear(&batch->errand);
    TAILQ_REMOVE(&batch->submitter->batches, batch, link);
    free(batch);
}

static void dissolve(Batch *batch, const char *cause)
{
    FOR_EACH_ORDER (batch, order)
        set_back(batch->submitter, order, cause);
    destroy(batch);
}

/* Closes the gaps, and returns whether any order is left. If not, the batch is gone. */
static bool compact(Batch *batch)
{
    size_t count = 0;
    FOR_EACH_ORDER (batch, order) {
        order->slot = &batch->orders[count++];
        *order->slot = order;
    }
    batch->count = count;
    if (count == 0)
        destroy(batch);
    return count > 0;
}

static bool is_deposited(Submitter *submitter, const OrderModule *module)
{
    return cache_memory_find(&submitter->deposited, &module->digest);
}

static void note_deposited(Submitter *submitter, const OrderModule *module)
{
    CacheEntry *entry = cache_entry_create(&module->digest, "", 0);
    if (entry)
        cache_memory_adopt(&submitter->deposited, entry);
    cache_memory_trim(&submitter->deposited);
}

static void after_queueing(Round *round, const char *problem)
{
    Batch *batch = CONTAINER_OF(round, Batch, errand.round);
    if (problem)
        dissolve(batch, problem);
}

static void after_depositing(Round *round, const char *problem)
{
    Batch *batch = CONTAINER_OF(round, Batch, errand.round);
    Submitter *submitter = batch->submitter;
    if (problem) {
        cache_memory_clear(&submitter->deposited);
        dissolve(batch, problem);
        return;
    }
    if (!compact(batch))
        return;

    Assignment assignment = {.batch = batch->id, .count = batch->count};
    memcpy(assignment.submitter, submitter->broker->token, sizeof assignment.submitter);
    for (size_t i = 0; i < batch->count; i++) {
        assignment.keys[i] = batch->orders[i]->key;
        assignment.calls[i] = bytes_of_buffer(&batch->orders[i]->call);
    }
    Buffer message = {0};
    assignment_write(&message, &assignment);

    char subject[FARM_SUBJECT_SIZE], queue[IDENTITY_SIZE];
    snprintf(subject, sizeof subject, FARM_SUBJECT("job.%s"), names_queue(submitter->roster->identity, queue));
    batch->state = BATCH_QUEUED;
    batch->queued_at = uv_now(submitter->broker->loop);
    round_begin(round, submitter->broker, jetstream_expect_stored, after_queueing);
    round_ask(round, 0, subject, bytes_of_buffer(&message));
    buffer_free(&message);
    round_await(round);
}

/* A module counts as deposited once it is on its way, since what another batch sends later arrives later. */
static void deposit_modules(Errand *errand, const char *problem)
{
    Batch *batch = CONTAINER_OF(errand, Batch, errand);
    Submitter *submitter = batch->submitter;
    if (problem) {
        dissolve(batch, problem);
        return;
    }

    round_begin(&errand->round, submitter->broker, jetstream_expect_stored, after_depositing);
    FOR_EACH_ORDER (batch, order)
        for (const OrderModule *module = order->modules; module < order->modules + order->module_count; module++) {
            if (is_deposited(submitter, module))
                continue;
            const Item *item = errand_find(errand, &module->digest);
            if (order->resends_modules || !item || item->state == ITEM_ABSENT)
                depot_put(&depot_of_modules, &errand->round, &module->digest, module->bytes, "");
            note_deposited(submitter, module);
        }
    round_await(&errand->round);
}

static void look_for_modules(Batch *batch)
{
    batch->state = BATCH_AT_BROKER;
    errand_clear(&batch->errand);
    FOR_EACH_ORDER (batch, order)
        for (const OrderModule *module = order->modules; module < order->modules + order->module_count; module++)
            if (!order->resends_modules && !is_deposited(batch->submitter, module))
                errand_add(&batch->errand, &module->digest);
    depot_look(&depot_of_modules, batch->submitter->broker, &batch->errand, deposit_modules);
}

/* Whether to wait for a broker or a node that is not there. Compiling here is no loss, unless it is forbidden. */
static bool is_patient(const Submitter *submitter)
{
    const FarmSettings *settings = settings_of(submitter);
    return roster_is_forming(submitter->roster) ||
           (settings->is_required && uv_now(submitter->broker->loop) - submitter->roster->able_at < settings->timeout);
}

static void review_batch(Batch *batch)
{
    Submitter *submitter = batch->submitter;
    uint64_t longest_wait = TIMEOUTS_PER_REPORT * settings_of(submitter)->timeout;
    if (batch->state == BATCH_AT_BROKER)
        return;

    if (submitter->broker->state != BROKER_UP) {
        dissolve(batch, submitter->broker->trouble.message);
    } else if (submitter->roster->able == 0 && !is_patient(submitter)) {
        RpcError absence;
        roster_explain(submitter->roster, &absence);
        FOR_EACH_ORDER (batch, order)
            give_up(submitter, order, absence.message);
        destroy(batch);
    } else if (batch->state == BATCH_WANTS_NODE && submitter->roster->able > 0) {
        look_for_modules(batch);
    } else if (batch->state == BATCH_QUEUED && uv_now(submitter->broker->loop) - batch->queued_at > longest_wait) {
        dissolve(batch, "no node reported on a batch in time");
    }
}

static void after_fetching(Errand *errand, const char *problem)
{
    Batch *batch = CONTAINER_OF(errand, Batch, errand);
    if (problem) {
        dissolve(batch, problem);
        return;
    }
    FOR_EACH_ORDER (batch, order) {
        const Item *item = errand_find(errand, &order->key);
        if (item->state == ITEM_WHOLE)
            deliver(batch->submitter, order, item);
        else if (order->compile_ns)
            set_back(batch->submitter, order, "results leave the store before they are read (farm-store-size)");
    }
    errand_clear(errand);
    batch->state = BATCH_WANTS_NODE;
    if (compact(batch))
        review_batch(batch);
}

static void fetch_results(Batch *batch)
{
    batch->state = BATCH_AT_BROKER;
    errand_clear(&batch->errand);
    FOR_EACH_ORDER (batch, order)
        errand_add(&batch->errand, &order->key);
    if (batch->submitter->has_store)
        depot_fetch(&depot_of_results, batch->submitter->broker, &batch->errand, after_fetching);
    else
        after_fetching(&batch->errand, NULL);
}

static void resend_modules(Submitter *submitter, Order *order)
{
    for (size_t i = 0; i < order->module_count; i++) {
        CacheEntry *entry = cache_memory_find(&submitter->deposited, &order->modules[i].digest);
        if (entry)
            cache_memory_evict(&submitter->deposited, entry);
    }
    order->resends_modules = true;
    set_back(submitter, order, "modules leave the store before they are read (farm-store-size)");
}

/* Even a plain error is found again here if it may be: that takes no node's word, and applies our own limits. */
static void take_error(Submitter *submitter, Order *order, const char *node, const RpcError *error)
{
    char key[FARM_KEY_TEXT_SIZE];
    RpcError named;
    rpc_set_error(&named, error->code, "node %s: %s", node, error->message);

    switch (error->code) {
    case RPC_MISSING_MODULE: resend_modules(submitter, order); break;
    case RPC_BUSY: set_back(submitter, order, named.message); break;
    case RPC_INVALID_REQUEST:
    case RPC_INVALID_SPIRV:
    case RPC_UNSUPPORTED: hand_back(submitter, order, error); break;
    default:
        log_at(LOG_LEVEL_WARNING, "farm: job %s failed on %s", names_key(&order->key, key), named.message);
        submitter->given_up++;
        hand_back(submitter, order, &named);
    }
}

/* One request may be what takes the nodes down, and the others should not share its fate. */
static void take_loss(Batch *batch, Order *order, uint64_t losses)
{
    char key[FARM_KEY_TEXT_SIZE], cause[RPC_MESSAGE_SIZE];
    snprintf(cause, sizeof cause, "job %s was lost by nodes %" PRIu64 " times", names_key(&order->key, key), losses);
    order->travels_alone = true;
    (batch->count > 1 ? set_back : give_up)(batch->submitter, order, cause);
}

void submitter_hear_report(Submitter *submitter, Bytes message)
{
    Report report;
    if (!report_read(message, &report))
        return;
    Batch *batch = TAILQ_FIRST(&submitter->batches);
    while (batch && (batch->id != report.batch || batch->state != BATCH_QUEUED))
        batch = TAILQ_NEXT(batch, link);
    if (!batch || (report.losses == 0 && report.count != batch->count))
        return;

    *submitter->complaint.message = '\0';
    FOR_EACH_ORDER (batch, order) {
        const Verdict *verdict = &report.verdicts[order->slot - batch->orders];
        if (report.losses > 0)
            take_loss(batch, order, report.losses);
        else if (!(order->compile_ns = verdict->compile_ns))
            take_error(submitter, order, report.node, &verdict->error);
    }
    fetch_results(batch);
}

static void fill(Batch *batch)
{
    Submitter *submitter = batch->submitter;
    size_t call_bytes = REQUEST_OVERHEAD, module_bytes = 0;

    for (Order *order; batch->count < FARM_BATCH_SIZE && (order = TAILQ_FIRST(&submitter->line));) {
        call_bytes += order->call.size + REQUEST_OVERHEAD;
        module_bytes += order->module_bytes;
        bool fits = call_bytes <= submitter->broker->payload;
        if (batch->count > 0 &&
            (!fits || module_bytes > BATCH_MODULE_BYTES || order->travels_alone || batch->orders[0]->travels_alone))
            return;
        if (!fits) {
            give_up(submitter, order, "a request's state is larger than the broker's max_payload");
            return;
        }
        take_out(submitter, order);
        order->slot = &batch->orders[batch->count++];
        *order->slot = order;
    }
}

static void start_batch(Submitter *submitter)
{
    Batch *batch = calloc(1, sizeof *batch);
    if (!batch) {
        give_up(submitter, TAILQ_FIRST(&submitter->line), "out of memory");
        return;
    }
    batch->submitter = submitter;
    batch->id = ++submitter->last_batch;
    TAILQ_INSERT_TAIL(&submitter->batches, batch, link);
    fill(batch);
    fetch_results(batch);
}

static bool can_start_batches(const Submitter *submitter)
{
    return submitter->broker->state == BROKER_UP && !submitter->probe.broker;
}

/* Leaves fewer than `least` in line, if it can start batches. */
static void serve_line(Submitter *submitter, size_t least)
{
    const Broker *broker = submitter->broker;
    while (can_start_batches(submitter) && submitter->line_length >= least)
        start_batch(submitter);
    while (broker->state != BROKER_UP && submitter->line_length > 0 && !is_patient(submitter))
        give_up(submitter, TAILQ_FIRST(&submitter->line), broker->trouble.message);
}

static void on_gathered(uv_timer_t *timer)
{
    Submitter *submitter = CONTAINER_OF(timer, Submitter, gathering);
    serve_line(submitter, submitter->line_length >= FARM_BATCH_SIZE ? FARM_BATCH_SIZE : 1);
    if (can_start_batches(submitter) && submitter->line_length > 0)
        uv_timer_start(timer, on_gathered, GATHER_MS, 0);
}

void submitter_review(Submitter *submitter)
{
    submitter->has_store |= submitter->roster->count > 0;
    for (Batch *batch = TAILQ_FIRST(&submitter->batches), *next; batch; batch = next) {
        next = TAILQ_NEXT(batch, link);
        review_batch(batch);
    }
    if (!uv_is_active((uv_handle_t *)&submitter->gathering))
        serve_line(submitter, 1);
}

static void on_probe_answer(Round *round, uint64_t tag, const Event *event)
{
    (void)tag;
    Answer answer;
    CONTAINER_OF(round, Submitter, probe)->has_store |= answer_read(&answer, round, event, JETSTREAM_NO_STREAM);
    answer_free(&answer);
}

static void after_probing(Round *round, const char *problem)
{
    Submitter *submitter = CONTAINER_OF(round, Submitter, probe);
    if (submitter->broker->state != BROKER_UP)
        return;
    if (problem)
        log_at(LOG_LEVEL_WARNING, "farm: cannot find the store: %s", problem);
    submitter_review(submitter);
}

/* Across the broker's accounts, a read of a stream that does not exist gets no answer at all, so this asks first. */
void submitter_reset(Submitter *submitter)
{
    cache_memory_clear(&submitter->deposited);
    submitter->has_store = false;
    if (submitter->broker->state == BROKER_UP) {
        round_begin(&submitter->probe, submitter->broker, on_probe_answer, after_probing);
        round_ask(&submitter->probe, 0, JETSTREAM("STREAM.INFO." FARM_RESULTS), (Bytes){0});
        round_await(&submitter->probe);
    }
    submitter_review(submitter);
}

Order *submitter_order(Submitter *submitter, const CacheKey *key, const Buffer *call, const CacheKey *digests,
                       void *owner)
{
    Order *order = submitter->is_stopped ? NULL : order_create(key, call, digests, owner);
    if (order)
        join_line(submitter, order);
    return order;
}

bool submitter_init(Submitter *submitter, Broker *broker, const Roster *roster, OrderDone *done)
{
    *submitter = (Submitter){
        .broker = broker, .roster = roster, .done = done, .audit.percent = broker->settings->farm.check_percent};
    TAILQ_INIT(&submitter->line);
    TAILQ_INIT(&submitter->batches);
    uv_timer_init(broker->loop, &submitter->gathering);
    return cache_memory_init(&submitter->deposited, DEPOSITED_BYTES);
}

void submitter_stop(Submitter *submitter)
{
    submitter->is_stopped = true;
    for (Batch *batch = TAILQ_FIRST(&submitter->batches), *next; batch; batch = next) {
        next = TAILQ_NEXT(batch, link);
        FOR_EACH_ORDER (batch, order)
            conclude(submitter, order, (OrderOutcome){.error = &stopping});
        destroy(batch);
    }
    while (submitter->line_length > 0)
        conclude(submitter, TAILQ_FIRST(&submitter->line), (OrderOutcome){.error = &stopping});
    uv_close((uv_handle_t *)&submitter->gathering, NULL);
}

void submitter_free(Submitter *submitter)
{
    cache_memory_free(&submitter->deposited);
    audit_free(&submitter->audit);
}
