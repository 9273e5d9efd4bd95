/*
 * The way of a request to its result: memory, then an identical request in flight, then the disk, then a worker.
 */
#ifndef DAEMON_JOBS_H
#define DAEMON_JOBS_H

#include "daemon/pool.h"
#include "daemon/request.h"
#include "daemon/settings.h"
#include "daemon/store.h"

/* Whoever waits for replies. It must live while it has requests in flight. */
typedef struct Caller {
    Buffer *replies;
    size_t in_flight;
    size_t bytes_in_flight;              /* of the messages that jobs keep for it */
    void (*wake)(struct Caller *caller); /* after a reply to a request that was in flight; must not call back */
} Caller;

/* Where one reply goes. */
typedef struct {
    Caller *caller;
    uint64_t id;
} Ticket;

enum { JOBS_WORKER_FLAGS = 3, JOBS_FLAG_SIZE = 48 };

typedef struct {
    Store store;
    Pool pool;
    CacheTable shared; /* the jobs that a later request may join */
    size_t count;

    uint64_t compiles, errors;
    uint64_t replies[RPC_SOURCE_COUNT];

    char worker_flags[JOBS_WORKER_FLAGS][JOBS_FLAG_SIZE];
    char *worker_arguments[JOBS_WORKER_FLAGS + 3];
} Jobs;

bool jobs_init(Jobs *jobs, uv_loop_t *loop, const Settings *settings);

/* Once no job is left, writes out the cache and ends the workers. Ask on each turn of the loop until it is done. */
bool jobs_finish(Jobs *jobs);

/* Fails the compiles that are left, so that jobs_finish need not wait for them. */
void jobs_abandon(Jobs *jobs);

/* After jobs_finish, once the loop has run out. */
void jobs_free(Jobs *jobs);

/* Each replies once, now or later. */
void jobs_compile(Jobs *jobs, Ticket ticket, const CacheKey *key, const Request *request, const InboxMessage *message);
void jobs_get(Jobs *jobs, Ticket ticket, const CacheKey *key);

#endif
