/*
 * A job is the work for one key, and the requests that wait for it. It runs to its end even if they all hang up, since
 * the cache can use the result.
 */
#include "daemon/jobs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)CACHE_KEY_SIZE == (int)RPC_KEY_SIZE, "the wire carries the cache's keys");

typedef enum {
    JOB_SHARED,   /* an ordinary compile */
    JOB_UNCACHED, /* a compile that touches no tier, and that no request joins */
    JOB_GET,
} JobKind;

typedef struct Waiter {
    Ticket ticket;
    struct Waiter *next;
} Waiter;

typedef struct {
    CacheNode node;
    Jobs *jobs;
    JobKind kind;
    Waiter first, *last;
    StoreRead read;
    Task task;
    uint8_t message[];
} Job;

static const RpcError out_of_memory = {RPC_INTERNAL, "out of memory"};
static const RpcError not_found = {RPC_NOT_FOUND, "no cached result has this key"};

static void reply(Jobs *jobs, Ticket ticket, const RpcResult *result, const RpcError *error)
{
    if (result) {
        rpc_write_result(ticket.caller->replies, ticket.id, result);
        jobs->replies[result->source]++;
    } else {
        rpc_write_error(ticket.caller->replies, &ticket.id, error);
        jobs->errors++;
    }
}

static RpcResult result_of(const CacheEntry *entry, RpcSource source)
{
    RpcResult result = {.binary = entry->data, .binary_size = entry->size, .source = source};
    memcpy(result.key, entry->node.key.bytes, sizeof result.key);
    return result;
}

static void finish(Job *job, RpcResult *result, const RpcError *error)
{
    Jobs *jobs = job->jobs;
    job->first.ticket.caller->bytes_in_flight -= job->task.size;

    for (Waiter *waiter = &job->first, *next; waiter; waiter = next) {
        Caller *caller = waiter->ticket.caller;
        reply(jobs, waiter->ticket, result, error);
        caller->in_flight--;
        caller->wake(caller);

        next = waiter->next;
        if (waiter != &job->first)
            free(waiter);
        /* Those who joined get what they would have got a moment later. */
        if (result) {
            result->source = RPC_MEMORY;
            result->compile_us = 0;
        }
    }

    if (job->kind == JOB_SHARED)
        cache_table_remove(&jobs->shared, &job->node);
    jobs->count--;
    free(job);
}

static void on_compiled(Task *task, const RpcResult *compiled, const RpcError *error)
{
    Job *job = CONTAINER_OF(task, Job, task);
    if (!compiled) {
        finish(job, NULL, error);
        return;
    }

    RpcResult result = *compiled;
    memcpy(result.key, job->node.key.bytes, sizeof result.key);
    job->jobs->compiles++;
    if (job->kind == JOB_SHARED)
        store_put(&job->jobs->store, &job->node.key, result.binary, result.binary_size);
    finish(job, &result, NULL);
}

static void on_read(StoreRead *read, const CacheEntry *entry)
{
    Job *job = CONTAINER_OF(read, Job, read);

    if (entry) {
        RpcResult result = result_of(entry, RPC_DISK);
        finish(job, &result, NULL);
    } else if (job->kind == JOB_GET) {
        finish(job, NULL, &not_found);
    } else {
        pool_submit(&job->jobs->pool, &job->task);
    }
}

static void start(Jobs *jobs, Ticket ticket, const CacheKey *key, JobKind kind, Task task)
{
    Job *job = malloc(sizeof *job + task.size);
    if (!job) {
        reply(jobs, ticket, NULL, &out_of_memory);
        return;
    }
    *job = (Job){.node.key = *key, .jobs = jobs, .kind = kind, .first.ticket = ticket, .task = task};
    job->last = &job->first;
    job->read.key = &job->node.key;
    if (task.size > 0)
        job->task.message = memcpy(job->message, task.message, task.size);

    jobs->count++;
    ticket.caller->in_flight++;
    ticket.caller->bytes_in_flight += task.size;
    if (kind == JOB_SHARED)
        cache_table_insert(&jobs->shared, &job->node);
    if (kind == JOB_UNCACHED)
        pool_submit(&jobs->pool, &job->task);
    else
        store_read(&jobs->store, &job->read);
}

static bool reply_from_memory(Jobs *jobs, Ticket ticket, const CacheKey *key)
{
    const CacheEntry *entry = store_find(&jobs->store, key);
    if (!entry)
        return false;
    RpcResult result = result_of(entry, RPC_MEMORY);
    reply(jobs, ticket, &result, NULL);
    return true;
}

static bool join(Jobs *jobs, Ticket ticket, const CacheKey *key, RpcPriority priority)
{
    Job *job = (Job *)cache_table_find(&jobs->shared, key);
    if (!job)
        return false;

    Waiter *waiter = malloc(sizeof *waiter);
    if (!waiter) {
        reply(jobs, ticket, NULL, &out_of_memory);
        return true;
    }
    *waiter = (Waiter){.ticket = ticket};
    job->last->next = waiter;
    job->last = waiter;
    ticket.caller->in_flight++;
    pool_promote(&jobs->pool, &job->task, priority);
    return true;
}

void jobs_compile(Jobs *jobs, Ticket ticket, const CacheKey *key, const Request *request, const InboxMessage *message)
{
    Task task = {.message = message->bytes, .size = message->size, .priority = request->priority};

    if (request->skip_cache)
        start(jobs, ticket, key, JOB_UNCACHED, task);
    else if (!reply_from_memory(jobs, ticket, key) && !join(jobs, ticket, key, request->priority))
        start(jobs, ticket, key, JOB_SHARED, task);
}

void jobs_get(Jobs *jobs, Ticket ticket, const CacheKey *key)
{
    if (!reply_from_memory(jobs, ticket, key))
        start(jobs, ticket, key, JOB_GET, (Task){0});
}

static char *const *worker_arguments(Jobs *jobs, const Settings *settings)
{
    const struct {
        const char *name;
        uint64_t value;
    } flags[JOBS_WORKER_FLAGS] = {{"max-nodes", settings->max_nodes},
                                  {"max-nesting", settings->max_nesting},
                                  {"max-compile-memory", settings->max_compile_memory}};

    char **next = jobs->worker_arguments;
    *next++ = "shaderd";
    *next++ = "--worker";
    for (size_t i = 0; i < JOBS_WORKER_FLAGS; i++) {
        snprintf(jobs->worker_flags[i], JOBS_FLAG_SIZE, "--%s=%" PRIu64, flags[i].name, flags[i].value);
        *next++ = jobs->worker_flags[i];
    }
    return jobs->worker_arguments;
}

bool jobs_init(Jobs *jobs, uv_loop_t *loop, const Settings *settings)
{
    *jobs = (Jobs){0};
    /* Through /proc, a worker has our identity even after an upgrade has replaced the file. */
    PoolOptions pool = {.program = "/proc/self/exe",
                        .arguments = worker_arguments(jobs, settings),
                        .size = settings->workers,
                        .time_limit_ms = settings->max_compile_time,
                        .done = on_compiled};

    return cache_table_init(&jobs->shared) && pool_init(&jobs->pool, loop, &pool) &&
           store_init(&jobs->store, loop, settings->cache_dir, settings->cache_size, settings->memory_cache_size,
                      on_read);
}

bool jobs_finish(Jobs *jobs)
{
    if (jobs->count > 0 || !store_flush(&jobs->store))
        return false;
    pool_close(&jobs->pool);
    store_close(&jobs->store);
    return true;
}

void jobs_abandon(Jobs *jobs)
{
    pool_close(&jobs->pool);
}

void jobs_free(Jobs *jobs)
{
    pool_free(&jobs->pool);
    cache_table_free(&jobs->shared);
}
