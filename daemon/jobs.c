/*
 * A job is the work for one key, and the requests that wait for it. Its most urgent waiter leads it: the job has that
 * priority, and stands in that client's line. Whenever the waiters change, follow_leader() moves the job to match.
 *
 * A job that has begun in the background begins again when a more urgent request leads it, since a busy machine may not
 * run the first attempt for seconds. A job that loses its last waiter ends, unless it is being compiled for the cache
 * and nobody asked to cancel it: a client that missed a deadline will soon ask again.
 */
#include "daemon/jobs.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)CACHE_KEY_SIZE == (int)RPC_KEY_SIZE, "the wire carries the cache's keys");

enum { CALL_OVERHEAD = 512 }; /* a guess at a call without its modules, to spare growing the buffer */

typedef enum {
    JOB_SHARED,   /* an ordinary compile */
    JOB_UNCACHED, /* a compile that touches no tier, and that no request joins */
    JOB_GET,
} JobKind;

typedef struct Job {
    CacheNode node;
    Jobs *jobs;
    JobKind kind;
    TAILQ_HEAD(, Waiter) waiters;
    Waiter *leader;
    bool is_background;
    StoreRead *read;     /* while it waits for the disk */
    Order *order;        /* while it waits for the farm */
    Claim *claim;        /* if it is compiled to check the farm */
    Pool *pool;          /* while it waits for a worker */
    CrashRecord *record; /* while it waits for its crash file */
    Task task;
    Line own_line; /* for when it has no waiter to lend it one */
    Origin origin;
} Job;

static const RpcError out_of_memory = {RPC_INTERNAL, "out of memory"};
static const RpcError not_found = {RPC_NOT_FOUND, "no cached result has this key"};
static const RpcError cancelled = {RPC_CANCELLED, "the request was cancelled"};
static const RpcError too_late = {RPC_DEADLINE, "the request's deadline has passed"};

static void refuse(Ticket ticket, const RpcError *error)
{
    caller_refuse(ticket.caller, &ticket.id, error);
}

static RpcResult result_of(const CacheEntry *entry, RpcSource source)
{
    RpcResult result = {.binary = entry->data, .binary_size = entry->size, .source = source};
    memcpy(result.key, entry->node.key.bytes, sizeof result.key);
    return result;
}

static void destroy(Job *job)
{
    Jobs *jobs = job->jobs;
    if (job->read)
        store_forget(job->read);
    if (job->order)
        submitter_forget(jobs->submitter, job->order);
    if (job->pool)
        pool_withdraw(job->pool, &job->task);
    if (job->record)
        crashes_forget(job->record);
    if (job->kind == JOB_SHARED)
        cache_table_remove(&jobs->shared, &job->node);
    jobs->count--;
    jobs->bytes -= sizeof *job + job->task.size;
    buffer_free(&job->origin.call);
    buffer_free(&job->origin.packed);
    free(job->claim);
    free(job);
}

static void finish(Job *job, RpcResult *result, const RpcError *error)
{
    for (Waiter *waiter = TAILQ_FIRST(&job->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, in_job);
        if (result) {
            caller_reply(waiter->ticket, result);
            /* Those who joined get what they would have got a moment later. */
            result->source = RPC_MEMORY;
            result->compile_us = 0;
        } else {
            refuse(waiter->ticket, error);
        }
        caller_release(waiter);
    }
    destroy(job);
}

static void on_recorded(Crashes *crashes, void *owner, const RpcError *error)
{
    Job *job = owner;
    store_survey(&CONTAINER_OF(crashes, Jobs, crashes)->store);
    if (job) {
        job->record = NULL;
        finish(job, NULL, error);
    }
}

static void succeed(Job *job, RpcResult result)
{
    memcpy(result.key, job->node.key.bytes, sizeof result.key);
    if (job->kind == JOB_SHARED)
        store_put(&job->jobs->store, &job->node.key, result.binary, result.binary_size, job->is_background,
                  &job->origin);
    finish(job, &result, NULL);
}

static void on_compiled(Task *task, const Outcome *outcome)
{
    Job *job = CONTAINER_OF(task, Job, task);
    Jobs *jobs = job->jobs;
    job->pool = NULL;
    bool is_confirmed = job->claim && audit_confirm(job->claim, &job->node.key, outcome->result, outcome->error);
    if (outcome->ended_worker && job->kind == JOB_SHARED)
        crashes_strike(&jobs->crashes, &job->node.key, outcome->error);
    if (outcome->ended_worker)
        job->record = crashes_record(&jobs->crashes, &job->node.key, &job->origin.call, outcome->error, job);
    if (!outcome->result) {
        if (!job->record)
            finish(job, NULL, outcome->error);
        return;
    }

    RpcResult result = *outcome->result;
    buffer_append(&job->origin.packed, outcome->packed, outcome->packed_size);
    if (is_confirmed) {
        result.source = RPC_FARM;
        result.compile_us = job->claim->compile_us;
    } else {
        histogram_add(&jobs->tally->compiles, (uint64_t)(result.compile_us * 1000));
    }
    succeed(job, result);
}

static Line *line_of(const Waiter *waiter)
{
    return &waiter->ticket.caller->lines[waiter->ticket.priority];
}

/* This and the functions that call it may end the job. */
static void submit(Job *job)
{
    job->task.line = line_of(job->leader);
    job->pool = &job->jobs->pools[job->is_background ? POOL_BACKGROUND : POOL_FOREGROUND];
    pool_submit(job->pool, &job->task);
}

void jobs_take_order(void *owner, const OrderOutcome *outcome)
{
    Job *job = owner;
    job->order = NULL;
    if (outcome->claim && (job->claim = malloc(sizeof *job->claim)))
        *job->claim = *outcome->claim;

    if (outcome->result)
        succeed(job, *outcome->result);
    else if (outcome->error)
        finish(job, NULL, outcome->error);
    else
        submit(job);
}

static void farm_out_or_submit(Job *job)
{
    if (job->jobs->submitter && job->kind == JOB_SHARED && job->is_background)
        job->order = submitter_order(job->jobs->submitter, &job->node.key, &job->origin.call, job->origin.digests, job);
    if (!job->order)
        submit(job);
}

static void after_miss(Job *job)
{
    RpcError error;
    if (job->kind == JOB_GET)
        finish(job, NULL, &not_found);
    else if (job->kind == JOB_SHARED && crashes_bar(&job->jobs->crashes, &job->node.key, &error))
        finish(job, NULL, &error);
    else
        farm_out_or_submit(job);
}

static void on_read(void *owner, const CacheEntry *entry, RpcSource source)
{
    Job *job = owner;
    job->read = NULL;
    if (entry) {
        RpcResult result = result_of(entry, source);
        finish(job, &result, NULL);
    } else {
        after_miss(job);
    }
}

static void begin(Job *job)
{
    if (job->kind != JOB_UNCACHED)
        job->read = store_read(&job->jobs->store, &job->node.key, job->is_background, job);
    if (!job->read)
        after_miss(job);
}

static bool is_running(const Job *job)
{
    return job->pool && !job->task.queued;
}

static void follow_leader(Job *job)
{
    bool was_background = job->is_background;
    job->is_background = job->leader->ticket.priority == RPC_BACKGROUND;
    bool rises = was_background && !job->is_background;
    job->jobs->tally->promotions += rises;

    if (job->read && rises) {
        store_forget(job->read);
        begin(job);
    } else if (job->order && rises) {
        submitter_forget(job->jobs->submitter, job->order);
        job->order = NULL;
        submit(job);
    } else if (is_running(job) && !(rises && job->pool->options.is_background)) {
        job->task.line = line_of(job->leader);
    } else if (job->pool && job->task.line != line_of(job->leader)) {
        pool_withdraw(job->pool, &job->task);
        submit(job);
    }
}

static bool outranks(const Waiter *waiter, const Waiter *leader)
{
    return !leader || queue_rank(waiter->ticket.priority) < queue_rank(leader->ticket.priority);
}

/* `error` is NULL if the caller is gone. */
static void leave(Waiter *waiter, const RpcError *error)
{
    Job *job = waiter->job;
    bool led = waiter == job->leader;
    RpcPriority priority = waiter->ticket.priority;

    if (error)
        refuse(waiter->ticket, error);
    TAILQ_REMOVE(&job->waiters, waiter, in_job);
    caller_release(waiter);
    if (!led)
        return;

    job->leader = NULL;
    for (Waiter *each = TAILQ_FIRST(&job->waiters); each; each = TAILQ_NEXT(each, in_job)) {
        if (outranks(each, job->leader))
            job->leader = each;
        if (each->ticket.priority == priority)
            break;
    }
    if (job->leader) {
        follow_leader(job);
    } else if (is_running(job) && job->kind == JOB_SHARED && error != &cancelled) {
        queue_init_line(&job->own_line, priority);
        job->task.line = &job->own_line;
    } else {
        destroy(job);
    }
}

static void on_deadline(uv_timer_t *timer)
{
    leave(timer->data, &too_late);
}

/* Without a waiter, the request has been refused. */
static Waiter *add_waiter(Job *job, Ticket ticket, size_t bytes, const RpcCompile *compile)
{
    Waiter *waiter = caller_wait(ticket, bytes);
    if (waiter && compile && compile->has_deadline) {
        if (!(waiter->deadline = malloc(sizeof *waiter->deadline))) {
            refuse(ticket, &out_of_memory);
            caller_release(waiter);
            return NULL;
        }
        /* The loop's clock drops the fraction of a millisecond, and a deadline must not come early. */
        uv_update_time(job->jobs->loop);
        uv_timer_init(job->jobs->loop, waiter->deadline);
        waiter->deadline->data = waiter;
        uv_timer_start(waiter->deadline, on_deadline, compile->deadline_ms + (compile->deadline_ms < UINT64_MAX), 0);
    }
    if (waiter) {
        waiter->job = job;
        TAILQ_INSERT_TAIL(&job->waiters, waiter, in_job);
    }
    return waiter;
}

static size_t module_bytes(const RpcCompile *compile)
{
    size_t bytes = 0;
    for (size_t i = 0; i < compile->stage_count; i++)
        bytes += compile->stages[i].spirv_size;
    return bytes;
}

static void note_digests(Origin *origin, const RpcCompile *compile)
{
    for (size_t i = 0; i < compile->stage_count && i < RPC_MAX_STAGES; i++) {
        const RpcStage *stage = &compile->stages[i];
        if (stage->digest)
            memcpy(origin->digests[i].bytes, stage->digest, RPC_DIGEST_SIZE);
        else
            origin->digests[i] = cache_key_digest(stage->spirv, stage->spirv_size);
    }
}

/* A module that came by its digest is most likely on the disk already. worker.h has the form. */
static uint64_t stages_to_pack(const RpcCompile *compile)
{
    uint64_t stages = 0;
    for (size_t i = 0; i < compile->stage_count && i < RPC_MAX_STAGES; i++)
        stages |= (uint64_t)compile->stages[i].was_sent << i;
    return stages;
}

static void start(Jobs *jobs, Ticket ticket, const CacheKey *key, JobKind kind, const RpcCompile *compile)
{
    Buffer call = {0};
    if (compile && buffer_reserve(&call, module_bytes(compile) + CALL_OVERHEAD))
        rpc_write_compile(&call, kind == JOB_SHARED && jobs->store.has_disk ? stages_to_pack(compile) : 0, compile);
    Job *job = call.failed ? NULL : malloc(sizeof *job);
    if (!job) {
        buffer_free(&call);
        refuse(ticket, &out_of_memory);
        return;
    }

    *job = (Job){.node.key = *key,
                 .jobs = jobs,
                 .kind = kind,
                 .is_background = ticket.priority == RPC_BACKGROUND,
                 .task = {.message = call.data, .size = call.size},
                 .origin.call = call};
    TAILQ_INIT(&job->waiters);
    jobs->count++;
    jobs->bytes += sizeof *job + call.size;
    if (kind == JOB_SHARED)
        cache_table_insert(&jobs->shared, &job->node);
    if (kind == JOB_SHARED)
        note_digests(&job->origin, compile);

    job->leader = add_waiter(job, ticket, call.size, compile);
    if (job->leader)
        begin(job);
    else
        destroy(job);
}

static void offer_lead(Waiter *waiter)
{
    Job *job = waiter->job;
    if (waiter == job->leader || outranks(waiter, job->leader)) {
        job->leader = waiter;
        follow_leader(job);
    }
}

/* A warm-up is there to fill the disk, so one that is run again after a full disk must not pass over its results. */
static void store_again(Jobs *jobs, const CacheEntry *entry, const RpcCompile *compile)
{
    Origin origin = {0};
    rpc_write_compile(&origin.call, 0, compile);
    note_digests(&origin, compile);
    store_put(&jobs->store, &entry->node.key, entry->data, entry->size, true, &origin);
    buffer_free(&origin.call);
}

/* `compile` is NULL for a "get". */
static bool reply_from_memory(Jobs *jobs, Ticket ticket, const CacheKey *key, const RpcCompile *compile)
{
    bool is_background = ticket.priority == RPC_BACKGROUND;
    const CacheEntry *entry = store_find(&jobs->store, key, is_background);
    if (!entry)
        return false;
    RpcResult result = result_of(entry, RPC_MEMORY);
    caller_reply(ticket, &result);
    if (compile && is_background && entry->missed_disk)
        store_again(jobs, entry, compile);
    return true;
}

/* The less urgent a request, the sooner it is turned away. A client's first one counts as a step more urgent. */
static bool has_room(const Jobs *jobs, Ticket ticket, const RpcCompile *compile)
{
    if (ticket.priority == RPC_BACKGROUND && store_is_behind(&jobs->store))
        return false;
    size_t rank = queue_rank(ticket.priority);
    uint64_t quarters = 4 - rank + (rank > 0 && ticket.caller->in_flight == 0);
    return jobs->count == 0 || jobs->bytes + module_bytes(compile) <= jobs->settings->max_queue_size / 4 * quarters;
}

void jobs_compile(Jobs *jobs, Ticket ticket, const CacheKey *key, const RpcCompile *compile)
{
    if (!compile->skip_cache && reply_from_memory(jobs, ticket, key, compile))
        return;
    Job *same = compile->skip_cache ? NULL : (Job *)cache_table_find(&jobs->shared, key);

    if (compile->has_deadline && compile->deadline_ms == 0) {
        refuse(ticket, &too_late);
    } else if (same) {
        Waiter *waiter = add_waiter(same, ticket, 0, compile);
        if (waiter)
            offer_lead(waiter);
    } else if (has_room(jobs, ticket, compile)) {
        start(jobs, ticket, key, compile->skip_cache ? JOB_UNCACHED : JOB_SHARED, compile);
    } else {
        RpcError error;
        rpc_set_error(&error, RPC_BUSY, "the queue is too full for %s requests (max-queue-size); try again shortly",
                      rpc_priority_names[ticket.priority]);
        refuse(ticket, &error);
    }
}

void jobs_get(Jobs *jobs, Ticket ticket, const CacheKey *key)
{
    if (!reply_from_memory(jobs, ticket, key, NULL))
        start(jobs, ticket, key, JOB_GET, NULL);
}

void jobs_rename(Ticket ticket, const CacheKey *key, const RpcError *error)
{
    Waiter *newest = TAILQ_LAST(&ticket.caller->waiters, Waiters);
    if (!newest || newest->ticket.id != ticket.id || newest->ticket.read_at_ns != ticket.read_at_ns)
        return;
    if (key)
        newest->job->node.key = *key;
    else
        leave(newest, error);
}

/* The oldest, if the caller has used the id twice. */
static Waiter *find_waiter(const Caller *caller, uint64_t id)
{
    Waiter *waiter = TAILQ_FIRST(&caller->waiters);
    while (waiter && !(waiter->job && waiter->ticket.id == id))
        waiter = TAILQ_NEXT(waiter, in_caller);
    return waiter;
}

bool jobs_cancel(Caller *caller, uint64_t id)
{
    Waiter *waiter = find_waiter(caller, id);
    if (!waiter)
        return false;
    leave(waiter, &cancelled);
    return true;
}

bool jobs_promote(Caller *caller, uint64_t id)
{
    Waiter *waiter = find_waiter(caller, id);
    if (!waiter)
        return false;
    waiter->ticket.priority = RPC_URGENT;
    offer_lead(waiter);
    return true;
}

/* One's leaving can end others, so each search starts afresh. */
void jobs_forget(Caller *caller)
{
    for (Waiter *waiter = TAILQ_FIRST(&caller->waiters); waiter;) {
        if (waiter->job) {
            leave(waiter, NULL);
            waiter = TAILQ_FIRST(&caller->waiters);
        } else {
            waiter = TAILQ_NEXT(waiter, in_caller);
        }
    }
}

static bool init_pool(Jobs *jobs, PoolKind kind, size_t size)
{
    bool is_background = kind == POOL_BACKGROUND;
    /* Through /proc, a worker has our identity even after an upgrade has replaced the file. */
    PoolOptions options = {.program = "/proc/self/exe",
                           .arguments = worker_command(&jobs->commands[kind], jobs->settings, is_background),
                           .size = size,
                           .time_limit_ms = jobs->settings->max_compile_time,
                           .done = on_compiled,
                           .is_background = is_background};
    return pool_init(&jobs->pools[kind], jobs->loop, &options);
}

bool jobs_init(Jobs *jobs, uv_loop_t *loop, const Settings *settings, Tally *tally)
{
    *jobs = (Jobs){.settings = settings, .loop = loop, .tally = tally};
    crashes_init(&jobs->crashes, loop, settings, on_recorded);
    return cache_table_init(&jobs->shared) && init_pool(jobs, POOL_FOREGROUND, settings->workers) &&
           init_pool(jobs, POOL_BACKGROUND, settings->background_workers) &&
           store_init(&jobs->store, loop, settings, on_read);
}

bool jobs_finish(Jobs *jobs)
{
    if (jobs->count > 0 || jobs->crashes.recording > 0 || !store_flush(&jobs->store))
        return false;
    jobs_abandon(jobs);
    store_close(&jobs->store);
    return true;
}

void jobs_abandon(Jobs *jobs)
{
    for (PoolKind kind = 0; kind < POOL_COUNT; kind++)
        pool_close(&jobs->pools[kind]);
}

void jobs_free(Jobs *jobs)
{
    for (PoolKind kind = 0; kind < POOL_COUNT; kind++)
        pool_free(&jobs->pools[kind]);
    cache_table_free(&jobs->shared);
}
