/*
 * The way of a request to its result: memory, then an identical request in flight, then the disk and the bundles, then
 * a worker. In the background, a farm comes before the worker.
 */
#ifndef DAEMON_JOBS_H
#define DAEMON_JOBS_H

#include "daemon/caller.h"
#include "daemon/crashes.h"
#include "daemon/farm/submitter.h"
#include "daemon/pool.h"
#include "daemon/store.h"
#include "daemon/worker_command.h"

/* An unprivileged process cannot get back a priority that it gave up, so each pool keeps its own. */
typedef enum { POOL_FOREGROUND, POOL_BACKGROUND, POOL_COUNT } PoolKind;

typedef struct {
    const Settings *settings;
    uv_loop_t *loop;
    Tally *tally;
    Store store;
    Pool pools[POOL_COUNT];
    WorkerCommand commands[POOL_COUNT];
    Crashes crashes;
    Submitter *submitter; /* NULL without a farm */
    CacheTable shared;    /* the jobs that a later request may join */
    size_t count;
    uint64_t bytes; /* of the jobs and their messages */
} Jobs;

bool jobs_init(Jobs *jobs, uv_loop_t *loop, const Settings *settings, Tally *tally);

/* Once no job is left, writes out the cache and ends the workers. Ask on each turn of the loop until it is done. */
bool jobs_finish(Jobs *jobs);

/* Fails the compiles that are left, so that jobs_finish need not wait for them. */
void jobs_abandon(Jobs *jobs);

/* After jobs_finish, once the loop has run out. */
void jobs_free(Jobs *jobs);

/* Each replies once, now or later. The stages must have their bytes. */
void jobs_compile(Jobs *jobs, Ticket ticket, const CacheKey *key, const RpcCompile *compile);
void jobs_get(Jobs *jobs, Ticket ticket, const CacheKey *key);

/* For an uncached compile that has just begun under another key. Without a key, it fails with the error. */
void jobs_rename(Ticket ticket, const CacheKey *key, const RpcError *error);

/* Each returns whether the caller had such a request in flight. */
bool jobs_cancel(Caller *caller, uint64_t id);
bool jobs_promote(Caller *caller, uint64_t id);

/* For the submitter. */
OrderDone jobs_take_order;

/* Drops the requests of a caller that is gone. */
void jobs_forget(Caller *caller);

#endif
