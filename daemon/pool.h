/*
 * The worker processes, and the queue in front of them. A worker that crashes or overruns its time fails the one task
 * that it had, and is replaced.
 */
#ifndef DAEMON_POOL_H
#define DAEMON_POOL_H

#include "daemon/channel.h"
#include "protocol/params.h"

#include <sys/queue.h>

typedef struct Task {
    const uint8_t *message; /* a "compile" call */
    size_t size;
    RpcPriority priority;

    /* The pool's own. */
    TAILQ_ENTRY(Task) link;
    bool queued;
    size_t attempts;
} Task;

/* Exactly one of `result` and `error` is NULL. It may be called from within pool_submit. */
typedef void PoolDone(Task *task, const RpcResult *result, const RpcError *error);

typedef struct {
    const char *program;
    char *const *arguments; /* must outlive the pool */
    size_t size;
    uint64_t time_limit_ms;
    PoolDone *done;
} PoolOptions;

typedef struct Worker Worker;

typedef struct {
    PoolOptions options;
    Worker *workers;
    TAILQ_HEAD(, Task) queues[RPC_PRIORITY_COUNT];
    size_t queued;
    uint64_t replaced; /* workers */
    bool closed;
} Pool;

bool pool_init(Pool *pool, uv_loop_t *loop, const PoolOptions *options);

/* Ends the workers, and fails every task, later ones too. Call pool_free once the loop has run out. */
void pool_close(Pool *pool);
void pool_free(Pool *pool);

void pool_submit(Pool *pool, Task *task);

/* Raises a task's priority to at least this, before or after it is submitted. */
void pool_promote(Pool *pool, Task *task, RpcPriority priority);

/* 0 while that worker is being replaced. */
pid_t pool_pid(const Pool *pool, size_t index);

#endif
