/*
 * Worker processes of one CPU priority, and the queue in front of them. A worker that crashes or overruns its time
 * fails one task at most, and is replaced.
 */
#ifndef DAEMON_POOL_H
#define DAEMON_POOL_H

#include "daemon/channel.h"
#include "daemon/queue.h"

typedef struct {
    const RpcResult *result; /* exactly one of these two is NULL */
    const RpcError *error;
    const uint8_t *packed; /* with a result, the modules that the task asked to have packed */
    size_t packed_size;
    bool ended_worker; /* the task crashed it, or overran */
} Outcome;

/* It may be called from within pool_submit. */
typedef void PoolDone(Task *task, const Outcome *outcome);

typedef struct {
    const char *program;
    char *const *arguments; /* must outlive the pool */
    size_t size;
    uint64_t time_limit_ms;
    PoolDone *done;
    /*
     * Such workers start when there is work, take it in batches when there is much, and end when there is none. Waiting
     * for a core is not held against them.
     */
    bool is_background;
} PoolOptions;

typedef struct Worker Worker;

typedef struct {
    PoolOptions options;
    Worker *workers;
    Queue queue;
    uint64_t replaced; /* workers */
    bool closed;
} Pool;

bool pool_init(Pool *pool, uv_loop_t *loop, const PoolOptions *options);

/* Ends the workers, and fails every task, later ones too. Call pool_free once the loop has run out. */
void pool_close(Pool *pool);
void pool_free(Pool *pool);

void pool_submit(Pool *pool, Task *task);

/* Takes a task back, which then has no outcome. A worker left with none is killed unless it is nearly done. */
void pool_withdraw(Pool *pool, Task *task);

/* 0 if that worker has no process at present. */
pid_t pool_pid(const Pool *pool, size_t index);

#endif
