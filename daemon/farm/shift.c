/*
 * A shift is a caller like any client, so its compiles run in the daemon's own confined workers. They bypass the cache,
 * which may hold another node's result. The key is computed here: a submitter must not choose where a result is stored.
 */
#include "daemon/farm/shift.h"

#include "daemon/container.h"
#include "daemon/farm/depot.h"
#include "daemon/farm/jetstream.h"
#include "daemon/log.h"
#include "daemon/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_DELIVERIES = 3 };

struct Shift {
    Shifts *shifts;
    char receipt[FARM_SUBJECT_SIZE]; /* the subject for acknowledgements */
    Buffer message;
    Assignment assignment;
    msgpack_zone *zone;
    RpcCompile requests[FARM_BATCH_SIZE]; /* without a target if it has its verdict already */
    Errand errand;
    bool is_compiling;
    Caller caller;
    Buffer replies;
    Report report;
    TAILQ_ENTRY(Shift) link;
};

static void acknowledge(Shifts *shifts, const char *receipt, const char *word)
{
    broker_tell(shifts->broker, receipt, bytes_of_text(word));
}

static void destroy(Shift *shift)
{
    shift->is_compiling = false;
    jobs_forget(&shift->caller);
    errand_clear(&shift->errand);
    TAILQ_REMOVE(&shift->shifts->all, shift, link);
    shift->shifts->count--;
    buffer_free(&shift->message);
    buffer_free(&shift->replies);
    msgpack_zone_free(shift->zone);
    free(shift);
}

static void end(Shift *shift, const char *word)
{
    Shifts *shifts = shift->shifts;
    acknowledge(shifts, shift->receipt, word);
    destroy(shift);
    shifts->ended(shifts);
}

static void send_report(Shift *shift)
{
    char subject[FARM_SUBJECT_SIZE];
    Buffer message = {0};
    snprintf(subject, sizeof subject, FARM_SUBJECT("report.%s"), shift->assignment.submitter);
    report_write(&message, &shift->report);
    broker_tell(shift->shifts->broker, subject, bytes_of_buffer(&message));
    bool was_sent = !message.failed;
    buffer_free(&message);
    end(shift, was_sent ? "+ACK" : "-NAK");
}

/* The submitter hears of the problem, if the broker is still there, and may try again. */
static void report_problem(Shift *shift, const char *problem)
{
    if (shift->shifts->broker->state == BROKER_UP)
        log_at(LOG_LEVEL_WARNING, "farm: cannot finish a batch: %s", problem);
    for (Verdict *verdict = shift->report.verdicts; verdict < shift->report.verdicts + shift->report.count; verdict++) {
        verdict->compile_ns = 0;
        rpc_set_error(&verdict->error, RPC_BUSY, "%s", problem);
    }
    send_report(shift);
}

static void after_storing(Round *round, const char *problem)
{
    Shift *shift = CONTAINER_OF(round, Shift, errand.round);
    if (problem)
        report_problem(shift, problem);
    else
        send_report(shift);
}

static void take_reply(Shift *shift, const msgpack_object *reply)
{
    uint64_t index;
    msgpack_object value;
    RpcResult result;
    if (!rpc_read_reply_id(reply, &index) || index >= shift->report.count)
        return;

    Verdict *verdict = &shift->report.verdicts[index];
    if (!rpc_read_reply(reply, &value, &verdict->error) || !rpc_read_result(&value, &result, &verdict->error))
        return;
    verdict->compile_ns = (uint64_t)MAX(result.compile_us * 1000, 1);
    shift->shifts->compiled++;
    depot_put(&depot_of_results, &shift->errand.round, &shift->assignment.keys[index],
              (Bytes){result.binary, result.binary_size}, shift->shifts->name);
}

static void store_results(Shift *shift)
{
    const char *replies = (const char *)shift->replies.data;
    size_t size = shift->replies.failed ? 0 : shift->replies.size;
    msgpack_object reply;

    shift->is_compiling = false;
    round_begin(&shift->errand.round, shift->shifts->broker, jetstream_expect_stored, after_storing);
    for (size_t offset = 0; offset < size && msgpack_unpack(replies, size, &offset, shift->zone, &reply) > 0;)
        take_reply(shift, &reply);
    round_await(&shift->errand.round);
}

static void collect(uv_timer_t *timer)
{
    Shifts *shifts = CONTAINER_OF(timer, Shifts, collecting);
    for (Shift *shift = TAILQ_FIRST(&shifts->all), *next; shift; shift = next) {
        next = TAILQ_NEXT(shift, link);
        if (shift->is_compiling && shift->caller.in_flight == 0)
            store_results(shift);
    }
}

static void on_reply(Caller *caller)
{
    Shift *shift = CONTAINER_OF(caller, Shift, caller);
    if (shift->is_compiling && caller->in_flight == 0)
        uv_timer_start(&shift->shifts->collecting, collect, 0, 0);
}

static CacheKey digest_of(const RpcStage *stage)
{
    CacheKey digest;
    memcpy(digest.bytes, stage->digest, sizeof digest.bytes);
    return digest;
}

static bool add_module(Shift *shift, RpcStage *stage, RpcError *error)
{
    CacheKey digest = digest_of(stage);
    const Item *item = errand_find(&shift->errand, &digest);
    if (item->state == ITEM_TOO_LARGE)
        return RPC_FAIL(error, RPC_LIMIT, "the batch's modules are too large (max-message-size)");
    if (item->state != ITEM_WHOLE)
        return RPC_FAIL(error, RPC_MISSING_MODULE, "the farm's store lacks a module");
    stage->spirv = item->bytes.data;
    stage->spirv_size = item->bytes.size;
    return true;
}

static bool start_compile(Shift *shift, size_t index, RpcError *error)
{
    Shifts *shifts = shift->shifts;
    RpcCompile compile = shift->requests[index];
    RpcStage stages[RPC_MAX_STAGES];
    for (size_t i = 0; i < compile.stage_count; i++) {
        stages[i] = compile.stages[i];
        if (!add_module(shift, &stages[i], error))
            return false;
    }
    compile.stages = stages;
    compile.priority = RPC_NORMAL;
    compile.skip_cache = true;
    compile.has_deadline = false;

    Request request;
    CacheKey key;
    if (!request_make(&compile, shift->zone, shifts->broker->settings->max_module_size, &request, error) ||
        !request_key(&request, shifts->identity, shifts->codegen, &key, error))
        return false;
    if (memcmp(&key, &shift->assignment.keys[index], sizeof key) != 0)
        return RPC_FAIL(error, RPC_INTERNAL, "the request has another key here, in release " SHADERD_VERSION);

    Ticket ticket = {.caller = &shift->caller, .id = index, .priority = compile.priority, .read_at_ns = uv_hrtime()};
    jobs_compile(shifts->jobs, ticket, &key, &compile);
    return true;
}

static void keep_modules(Shifts *shifts, const Errand *errand)
{
    for (const Item *item = errand->items; item < errand->items + errand->count; item++) {
        CacheEntry *entry = NULL;
        if (item->state == ITEM_WHOLE && !cache_memory_find(&shifts->modules, &item->key))
            entry = cache_entry_create(&item->key, item->bytes.data, item->bytes.size);
        if (entry)
            cache_memory_adopt(&shifts->modules, entry);
    }
    cache_memory_trim(&shifts->modules);
}

static void after_fetching(Errand *errand, const char *problem)
{
    Shift *shift = CONTAINER_OF(errand, Shift, errand);
    if (problem) {
        report_problem(shift, problem);
        return;
    }
    for (size_t i = 0; i < shift->assignment.count; i++)
        if (shift->requests[i].target)
            start_compile(shift, i, &shift->report.verdicts[i].error);
    keep_modules(shift->shifts, errand);
    errand_clear(errand);
    shift->is_compiling = true;
    on_reply(&shift->caller);
}

/* A module that is here is copied, since another shift may push it out while this one waits for the rest. */
static void want_module(Shift *shift, const RpcStage *stage)
{
    CacheKey digest = digest_of(stage);
    Item *item = errand_add(&shift->errand, &digest);
    const CacheEntry *kept = item->state == ITEM_ABSENT ? cache_memory_find(&shift->shifts->modules, &digest) : NULL;
    if (kept && buffer_reserve(&item->bytes, kept->size + 1)) {
        buffer_append(&item->bytes, kept->data, kept->size);
        item->state = ITEM_WHOLE;
    }
}

static bool read_request(Shift *shift, size_t index, RpcError *error)
{
    const ScanLimits *limits = &shift->shifts->broker->settings->max_message;
    RpcCompile compile;
    if (!assignment_read_call(shift->assignment.calls[index], limits, shift->zone, &compile, error))
        return false;
    for (size_t i = 0; i < compile.stage_count; i++)
        if (i == RPC_MAX_STAGES || !compile.stages[i].digest)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "a job has one or two stages, each with a digest");

    shift->requests[index] = compile;
    for (size_t i = 0; i < compile.stage_count; i++)
        want_module(shift, &compile.stages[i]);
    return true;
}

/* A receipt is $JS.ACK.STREAM.CONSUMER.DELIVERIES and four more parts, or else has a domain and an account before. */
static uint64_t count_deliveries(const char *receipt)
{
    const char *stream = strstr(receipt, "." FARM_JOBS ".");
    const char *count = stream ? strchr(strchr(stream + 1, '.') + 1, '.') : NULL;
    return count ? strtoull(count + 1, NULL, 10) : 0;
}

static void begin(Shift *shift)
{
    Report *report = &shift->report;
    uint64_t deliveries = count_deliveries(shift->receipt);
    report->batch = shift->assignment.batch;
    snprintf(report->node, sizeof report->node, "%s", shift->shifts->name);

    if (deliveries > MOST_DELIVERIES) {
        report->losses = deliveries - 1;
        log_at(LOG_LEVEL_WARNING, "farm: giving up a batch that was lost %" PRIu64 " times", report->losses);
        send_report(shift);
        return;
    }
    report->count = shift->assignment.count;
    for (size_t i = 0; i < report->count; i++)
        if (read_request(shift, i, &report->verdicts[i].error))
            rpc_set_error(&report->verdicts[i].error, RPC_BUSY, "out of memory"); /* if no reply replaces it */
    depot_fetch(&depot_of_modules, shift->shifts->broker, &shift->errand, after_fetching);
}

void shifts_decline(Shifts *shifts, const Event *delivery)
{
    acknowledge(shifts, delivery->reply, "-NAK");
}

void shifts_take(Shifts *shifts, const Event *delivery)
{
    Shift *shift = calloc(1, sizeof *shift);
    if (!shift) {
        shifts_decline(shifts, delivery);
        return;
    }
    shift->shifts = shifts;
    shift->caller = (Caller){.replies = &shift->replies, .tally = shifts->jobs->tally, .wake = on_reply};
    caller_init(&shift->caller);
    snprintf(shift->receipt, sizeof shift->receipt, "%s", delivery->reply);
    buffer_append(&shift->message, delivery->body.data, delivery->body.size);
    TAILQ_INSERT_TAIL(&shifts->all, shift, link);
    shifts->count++;

    if (shift->message.failed || !(shift->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE))) {
        end(shift, "-NAK");
    } else if (!assignment_read(bytes_of_buffer(&shift->message), &shift->assignment)) {
        log_at(LOG_LEVEL_WARNING, "farm: dropping a message of the queue that is no batch");
        end(shift, "+ACK");
    } else {
        begin(shift);
    }
}

void shifts_renew(Shifts *shifts)
{
    for (Shift *shift = TAILQ_FIRST(&shifts->all); shift; shift = TAILQ_NEXT(shift, link))
        acknowledge(shifts, shift->receipt, "+WPI");
}

void shifts_abandon(Shifts *shifts)
{
    for (Shift *shift = TAILQ_FIRST(&shifts->all), *next; shift; shift = next) {
        next = TAILQ_NEXT(shift, link);
        acknowledge(shifts, shift->receipt, "-NAK");
        destroy(shift);
    }
}

bool shifts_init(Shifts *shifts)
{
    TAILQ_INIT(&shifts->all);
    uv_timer_init(shifts->broker->loop, &shifts->collecting);
    shifts->codegen = codegen_create();
    return shifts->codegen && cache_memory_init(&shifts->modules, shifts->broker->settings->module_cache_size);
}

void shifts_close(Shifts *shifts)
{
    shifts_abandon(shifts);
    uv_close((uv_handle_t *)&shifts->collecting, NULL);
}

void shifts_free(Shifts *shifts)
{
    cache_memory_free(&shifts->modules);
    codegen_destroy(shifts->codegen);
}
