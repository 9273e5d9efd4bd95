/*
 * The pool. A worker's death shows as the end of its socket, so there is no handler for SIGCHLD. Workers start through
 * posix_spawn, which unlike libuv's fork does not slow down as the memory cache grows.
 */
#include "daemon/pool.h"

#include "daemon/log.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RESPAWN_INTERVAL_MS = 100 }; /* keeps a worker that cannot start from taking a core */

struct Worker {
    Pool *pool;
    Channel channel;
    uv_timer_t timer; /* the task's time limit; or, without a process, the time to start one */
    pid_t pid;
    uint64_t started_at;
    int spawn_error;
    Task *task;
    bool overran;
};

/* The place of each priority's queue. */
static const size_t ranks[RPC_PRIORITY_COUNT] = {[RPC_URGENT] = 0, [RPC_NORMAL] = 1, [RPC_BACKGROUND] = 2};
static const RpcError stopping = {RPC_BUSY, "the daemon is stopping"};

static void on_event(Channel *channel);
static void on_timer(uv_timer_t *timer);

static void enqueue(Pool *pool, Task *task, bool first)
{
    if (first)
        TAILQ_INSERT_HEAD(&pool->queues[ranks[task->priority]], task, link);
    else
        TAILQ_INSERT_TAIL(&pool->queues[ranks[task->priority]], task, link);
    task->queued = true;
    pool->queued++;
}

static Task *dequeue(Pool *pool, Task *task)
{
    TAILQ_REMOVE(&pool->queues[ranks[task->priority]], task, link);
    task->queued = false;
    pool->queued--;
    return task;
}

static Task *take_next(Pool *pool)
{
    for (size_t i = 0; i < RPC_PRIORITY_COUNT; i++)
        if (!TAILQ_EMPTY(&pool->queues[i]))
            return dequeue(pool, TAILQ_FIRST(&pool->queues[i]));
    return NULL;
}

static void fail_queued(Pool *pool, const RpcError *error)
{
    for (Task *task; (task = take_next(pool));)
        pool->options.done(task, NULL, error);
}

static void dispatch(Pool *pool)
{
    for (size_t i = 0; i < pool->options.size; i++) {
        Worker *worker = &pool->workers[i];
        if (!worker->pid || worker->task)
            continue;
        Task *task = worker->task = take_next(pool);
        if (!task)
            return;
        channel_send(&worker->channel, task->message, task->size);
        uv_timer_start(&worker->timer, on_timer, worker->channel.error ? 0 : pool->options.time_limit_ms, 0);
    }
}

/* Returns 0 or an errno. A group of its own keeps the terminal's Ctrl-C from the worker, so that it can finish. */
static int spawn_process(const PoolOptions *options, int socket, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    int cause = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (cause == 0)
        cause = posix_spawn(pid, options->program, &actions, &attributes, options->arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static int spawn(Worker *worker)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return errno;
    pid_t pid = 0;
    int cause = spawn_process(&worker->pool->options, sockets[1], &pid);
    close(sockets[1]);
    if (cause != 0) {
        close(sockets[0]);
        return cause;
    }

    worker->pid = pid;
    channel_init(&worker->channel, worker->timer.loop, UV_NAMED_PIPE, &inbox_wide_limits, on_event);
    uv_pipe_open(&worker->channel.pipe, sockets[0]);
    channel_set_reading(&worker->channel, true);
    return 0;
}

static bool has_workers(const Pool *pool)
{
    for (size_t i = 0; i < pool->options.size; i++)
        if (pool->workers[i].spawn_error == 0)
            return true;
    return false;
}

static void start(Worker *worker)
{
    int last_error = worker->spawn_error;
    worker->started_at = uv_now(worker->timer.loop);
    worker->overran = false;
    worker->spawn_error = spawn(worker);
    if (worker->spawn_error == 0) {
        dispatch(worker->pool);
        return;
    }

    RpcError error;
    rpc_set_error(&error, RPC_INTERNAL, "cannot start a worker: %s", strerror(worker->spawn_error));
    if (worker->spawn_error != last_error)
        log_line("%s", error.message);
    if (!has_workers(worker->pool))
        fail_queued(worker->pool, &error);
    uv_timer_start(&worker->timer, on_timer, RESPAWN_INTERVAL_MS, 0);
}

/* Returns the wait status. Killing a process that is already exiting does not change that. */
static int end_process(Worker *worker)
{
    int status = 0;
    kill(worker->pid, SIGKILL);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    worker->pid = 0;
    uv_timer_stop(&worker->timer);
    channel_close(&worker->channel);
    return status;
}

static void finish(Worker *worker, const RpcResult *result, const RpcError *error)
{
    Task *task = worker->task;
    worker->task = NULL;
    uv_timer_stop(&worker->timer);
    worker->pool->options.done(task, result, error);
}

static void replace(Worker *worker)
{
    Pool *pool = worker->pool;
    pid_t pid = worker->pid;
    int status = end_process(worker);

    RpcError error;
    if (worker->overran)
        rpc_set_error(&error, RPC_LIMIT, "the compile took more than %" PRIu64 " ms (max-compile-time)",
                      pool->options.time_limit_ms);
    else if (WIFSIGNALED(status))
        rpc_set_error(&error, RPC_CRASHED, "the compiler died of signal %d (%s)", WTERMSIG(status),
                      strsignal(WTERMSIG(status)));
    else
        rpc_set_error(&error, RPC_CRASHED, "the compiler exited with status %d", WEXITSTATUS(status));
    log_line("replacing worker %d: %s", pid, error.message);
    pool->replaced++;

    /* These errors mean that the worker died with the task unread, so it was not the task's doing. */
    bool unread = worker->channel.error == UV_EPIPE || worker->channel.error == UV_ECONNRESET;
    if (worker->task && unread && !worker->overran && worker->task->attempts++ < pool->options.size) {
        enqueue(pool, worker->task, true);
        worker->task = NULL;
    } else if (worker->task) {
        finish(worker, NULL, &error);
    }
}

/* Returns false if the worker is of no more use. */
static bool receive(Worker *worker)
{
    InboxMessage message;
    RpcError error;
    InboxStatus status;

    while ((status = inbox_next(&worker->channel.inbox, &message, &error)) == INBOX_MESSAGE && worker->task) {
        msgpack_object value;
        RpcResult result;
        if (rpc_read_reply(&message.object, &value, &error) && rpc_read_result(&value, &result, &error))
            finish(worker, &result, NULL);
        else
            finish(worker, NULL, &error);
    }
    return status == INBOX_WAITING;
}

static void on_event(Channel *channel)
{
    Worker *worker = CONTAINER_OF(channel, Worker, channel);

    if (channel->state == CHANNEL_CLOSED) {
        uint64_t age = uv_now(worker->timer.loop) - worker->started_at;
        channel_free(channel);
        if (!worker->pool->closed)
            uv_timer_start(&worker->timer, on_timer, age < RESPAWN_INTERVAL_MS ? RESPAWN_INTERVAL_MS - age : 0, 0);
        return;
    }
    if (channel->ended || channel->error || (!worker->overran && !receive(worker)))
        replace(worker);
    dispatch(worker->pool);
}

static void on_timer(uv_timer_t *timer)
{
    Worker *worker = CONTAINER_OF(timer, Worker, timer);

    if (!worker->pid) {
        start(worker);
        return;
    }
    /* Freeing a large process takes a while, so we do not wait here, but for its socket to end. */
    worker->overran = worker->channel.error == 0;
    kill(worker->pid, SIGKILL);
}

bool pool_init(Pool *pool, uv_loop_t *loop, const PoolOptions *options)
{
    *pool = (Pool){.options = *options, .workers = calloc(options->size, sizeof *pool->workers)};
    for (size_t i = 0; i < RPC_PRIORITY_COUNT; i++)
        TAILQ_INIT(&pool->queues[i]);
    if (!pool->workers)
        return false;

    for (size_t i = 0; i < options->size; i++) {
        pool->workers[i].pool = pool;
        uv_timer_init(loop, &pool->workers[i].timer);
        start(&pool->workers[i]);
    }
    return true;
}

void pool_close(Pool *pool)
{
    if (pool->closed)
        return;
    pool->closed = true;

    for (size_t i = 0; i < pool->options.size; i++) {
        Worker *worker = &pool->workers[i];
        if (worker->pid)
            end_process(worker);
        if (worker->task)
            finish(worker, NULL, &stopping);
        uv_close((uv_handle_t *)&worker->timer, NULL);
    }
    fail_queued(pool, &stopping);
}

void pool_free(Pool *pool)
{
    free(pool->workers);
}

void pool_submit(Pool *pool, Task *task)
{
    if (pool->closed) {
        pool->options.done(task, NULL, &stopping);
        return;
    }
    enqueue(pool, task, false);
    dispatch(pool);
}

void pool_promote(Pool *pool, Task *task, RpcPriority priority)
{
    if (ranks[priority] >= ranks[task->priority])
        return;

    bool queued = task->queued;
    if (queued)
        dequeue(pool, task);
    task->priority = priority;
    if (queued)
        enqueue(pool, task, false);
}

pid_t pool_pid(const Pool *pool, size_t index)
{
    return pool->workers[index].pid;
}
