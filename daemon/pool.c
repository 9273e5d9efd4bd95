/*
 * The pool. A worker's death shows as the end of its socket, so there is no handler for SIGCHLD. Nothing here waits for
 * a process while the daemon serves: one at idle priority can take seconds to die.
 *
 * A wake-up costs a good part of a small compile, so a background worker takes a batch of tasks and answers several at
 * once. If it then ends, we cannot tell which task was at fault: none fails, and each runs again alone.
 */
#include "daemon/pool.h"

#include "daemon/log.h"
#include "daemon/process.h"
#include "protocol/frame.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    RESPAWN_INTERVAL_MS = 100, /* keeps a worker that cannot start from taking a core */
    REAP_INTERVAL_MS = 1,
    WITHDRAWN_MS = 20, /* most compiles end sooner than a new worker would be warm */
    RETIRE_MS = 30 * 1000,
    SPARE_ATTEMPTS = 3, /* beyond one for each worker, all of which may be dead */
    MOST_BATCH_TASKS = 16,
    MOST_BATCH_BYTES = 256 << 10, /* which the socket takes at once */
    BATCHES_AHEAD = 2,            /* for each worker, so that batches shrink as the queue runs out */
};

/* Each state has its own use for the timer. */
typedef enum {
    WORKER_ABSENT, /* the pause before another may start */
    WORKER_IDLE,   /* retirement */
    WORKER_BUSY,   /* the time limit */
    WORKER_DYING,  /* the next look at whether it is gone */
} WorkerState;

typedef enum { END_DIED, END_OVERRAN, END_DISMISSED } End;

struct Worker {
    Pool *pool;
    WorkerState state;
    End end;
    Channel channel;
    uv_timer_t timer;
    pid_t pid;
    int spawn_error;
    uint64_t started_at;
    Task *tasks[MOST_BATCH_TASKS]; /* in the order of their replies; NULL once answered or withdrawn */
    size_t task_count, answered;
    uint64_t cpu_before_ms; /* the next task; kept only in the background */
};

static const RpcError stopping = {RPC_BUSY, "the daemon is stopping"};

static void on_event(Channel *channel);
static void on_timer(uv_timer_t *timer);

static void set_timer(Worker *worker, uint64_t ms)
{
    uv_timer_start(&worker->timer, on_timer, ms, 0);
}

static void fail_queued(Pool *pool, const RpcError *error)
{
    for (Task *task; (task = queue_pop(&pool->queue));)
        pool->options.done(task, &(Outcome){.error = error});
}

static Task *take_task(Worker *worker, size_t index)
{
    Task *task = worker->tasks[index];
    worker->tasks[index] = NULL;
    return task;
}

static bool has_tasks(const Worker *worker)
{
    for (size_t i = worker->answered; i < worker->task_count; i++)
        if (worker->tasks[i])
            return true;
    return false;
}

static void finish_next(Worker *worker, const Outcome *outcome)
{
    Task *task = worker->answered < worker->task_count ? take_task(worker, worker->answered++) : NULL;
    if (task)
        worker->pool->options.done(task, outcome);
}

static void await_reply(Worker *worker)
{
    const PoolOptions *options = &worker->pool->options;
    worker->state = WORKER_BUSY;
    if (options->is_background)
        worker->cpu_before_ms = process_cpu_ms(worker->pid);
    set_timer(worker, has_tasks(worker) ? options->time_limit_ms : WITHDRAWN_MS);
}

static void become_idle(Worker *worker)
{
    worker->state = WORKER_IDLE;
    if (worker->pool->options.is_background)
        set_timer(worker, RETIRE_MS);
    else
        uv_timer_stop(&worker->timer);
}

static int spawn(Worker *worker)
{
    const PoolOptions *options = &worker->pool->options;
    Peer peer = {0};
    int cause = process_spawn(options->program, options->arguments, &worker->pid, &peer.socket);
    if (cause != 0)
        return cause;
    if (!channel_open(&worker->channel, worker->timer.loop, peer, &inbox_wide_limits, on_event)) {
        process_end(worker->pid, true, &(int){0});
        return ENOMEM;
    }
    setsockopt(peer.socket, SOL_SOCKET, SO_SNDBUF, &(int){MOST_BATCH_BYTES}, sizeof(int));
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
    worker->spawn_error = spawn(worker);
    if (worker->spawn_error == 0) {
        log_at(LOG_LEVEL_DEBUG, "started worker %d", worker->pid);
        become_idle(worker);
        return;
    }

    RpcError error;
    rpc_set_error(&error, RPC_INTERNAL, "cannot start a worker: %s", strerror(worker->spawn_error));
    if (worker->spawn_error != last_error)
        log_at(LOG_LEVEL_ERROR, "%s", error.message);
    set_timer(worker, RESPAWN_INTERVAL_MS);
    if (!has_workers(worker->pool))
        fail_queued(worker->pool, &error);
}

static void return_batch(Worker *worker)
{
    while (worker->task_count > worker->answered) {
        Task *task = take_task(worker, --worker->task_count);
        if (task) {
            task->goes_alone = true;
            queue_push_first(&worker->pool->queue, task);
        }
    }
}

/* Reaping starts once the channel has closed. */
static void end(Worker *worker, End cause)
{
    Pool *pool = worker->pool;
    worker->state = WORKER_DYING;
    worker->end = cause;
    kill(worker->pid, SIGKILL);
    uv_timer_stop(&worker->timer);
    channel_close(&worker->channel);

    /* A task that was still unread is not at fault. worker.c sees to it that this is exact. */
    bool unread = cause == END_DIED && worker->channel.error == ECONNRESET;
    if (worker->task_count > 1)
        return_batch(worker);
    else if (has_tasks(worker) && unread && ++worker->tasks[0]->attempts < pool->options.size + SPARE_ATTEMPTS)
        queue_push_first(&pool->queue, take_task(worker, 0));
}

static void fill_batch(Worker *worker)
{
    Pool *pool = worker->pool;
    size_t share = pool->options.is_background ? pool->queue.count / (BATCHES_AHEAD * pool->options.size) : 1;
    Task *first = queue_pop(&pool->queue);
    size_t bytes = first->size;

    worker->tasks[0] = first;
    worker->task_count = 1;
    worker->answered = 0;
    while (worker->task_count < MIN(share, MOST_BATCH_TASKS) && !first->goes_alone) {
        Task *task = queue_pop(&pool->queue);
        bytes += task->size;
        if (task->goes_alone || bytes > MOST_BATCH_BYTES) {
            queue_push_first(&pool->queue, task);
            break;
        }
        worker->tasks[worker->task_count++] = task;
    }
}

static void assign(Worker *worker)
{
    fill_batch(worker);
    await_reply(worker);
    for (size_t i = 0; i < worker->task_count; i++)
        channel_send(&worker->channel, worker->tasks[i]->message, worker->tasks[i]->size);
    if (worker->channel.error) {
        worker->channel.error = ECONNRESET;
        end(worker, END_DIED);
    }
}

static void dispatch(Pool *pool)
{
    Worker *const past_last = pool->workers + pool->options.size;

    for (Worker *worker = pool->workers; worker < past_last && pool->queue.count > 0; worker++)
        if (worker->state == WORKER_IDLE)
            assign(worker);
    for (Worker *worker = pool->workers; worker < past_last && pool->queue.count > 0; worker++) {
        if (worker->state == WORKER_ABSENT && !uv_is_active((uv_handle_t *)&worker->timer))
            start(worker);
        if (worker->state == WORKER_IDLE)
            assign(worker);
    }
}

static void reap(Worker *worker)
{
    Pool *pool = worker->pool;
    int status;
    if (!process_end(worker->pid, false, &status)) {
        set_timer(worker, REAP_INTERVAL_MS);
        return;
    }

    uint64_t age = uv_now(worker->timer.loop) - worker->started_at;
    worker->state = WORKER_ABSENT;
    set_timer(worker, worker->end == END_DIED ? RESPAWN_INTERVAL_MS - MIN(age, RESPAWN_INTERVAL_MS) : 0);
    if (worker->end == END_DISMISSED)
        return;

    RpcError error;
    if (worker->end == END_OVERRAN)
        rpc_set_error(&error, RPC_LIMIT, "the compile took more than %" PRIu64 " ms (max-compile-time)",
                      pool->options.time_limit_ms);
    else
        process_describe_end(status, &error);
    log_at(LOG_LEVEL_WARNING, "replacing worker %d: %s", worker->pid, error.message);
    pool->replaced++;
    finish_next(worker, &(Outcome){.error = &error, .ended_worker = true});
}

static void take_reply(Worker *worker, const msgpack_object *reply)
{
    msgpack_object value;
    RpcResult result;
    RpcError error;
    if (!rpc_read_reply(reply, &value, &error) || !rpc_read_result(&value, &result, &error)) {
        finish_next(worker, &(Outcome){.error = &error});
        return;
    }
    size_t size = result.binary_size;
    result.binary_size = frame_size(result.binary, size);
    finish_next(worker, &(Outcome){.result = &result,
                                   .packed = result.binary + result.binary_size,
                                   .packed_size = size - result.binary_size});
}

/* Returns false if the worker is of no more use. */
static bool receive(Worker *worker)
{
    InboxMessage message;
    RpcError error;
    InboxStatus status;
    size_t answered_before = worker->answered;

    while ((status = inbox_next(&worker->channel.inbox, &message, &error)) == INBOX_MESSAGE &&
           worker->answered < worker->task_count)
        take_reply(worker, &message.object);
    if (worker->answered > answered_before)
        (worker->answered < worker->task_count ? await_reply : become_idle)(worker);
    return status == INBOX_WAITING;
}

static void on_event(Channel *channel)
{
    Worker *worker = CONTAINER_OF(channel, Worker, channel);

    if (channel->state == CHANNEL_CLOSED) {
        channel_free(channel);
        if (!worker->pool->closed)
            reap(worker);
        return;
    }
    /* Writing fails only while a part of the task is unsent. */
    if (channel->error && channel_backlog(channel) > 0)
        channel->error = ECONNRESET;
    if (channel->ended || channel->error || !receive(worker))
        end(worker, END_DIED);
    dispatch(worker->pool);
}

/* What is left of the time limit when its timer has run out. */
static uint64_t time_left(const Worker *worker)
{
    const PoolOptions *options = &worker->pool->options;
    if (!options->is_background || !process_is_runnable(worker->pid))
        return 0;
    uint64_t used = process_cpu_ms(worker->pid) - worker->cpu_before_ms;
    return options->time_limit_ms - MIN(used, options->time_limit_ms);
}

static void on_time_limit(Worker *worker)
{
    uint64_t left = has_tasks(worker) ? time_left(worker) : 0;
    if (left > 0) {
        set_timer(worker, left);
        return;
    }
    end(worker, has_tasks(worker) ? END_OVERRAN : END_DISMISSED);
    dispatch(worker->pool);
}

static void on_timer(uv_timer_t *timer)
{
    Worker *worker = CONTAINER_OF(timer, Worker, timer);

    switch (worker->state) {
    case WORKER_ABSENT:
        if (!worker->pool->options.is_background)
            start(worker);
        dispatch(worker->pool);
        break;
    case WORKER_IDLE: end(worker, END_DISMISSED); break;
    case WORKER_BUSY: on_time_limit(worker); break;
    case WORKER_DYING: reap(worker); break;
    }
}

bool pool_init(Pool *pool, uv_loop_t *loop, const PoolOptions *options)
{
    *pool = (Pool){.options = *options, .workers = calloc(options->size, sizeof *pool->workers)};
    queue_init(&pool->queue);
    if (!pool->workers)
        return false;

    for (size_t i = 0; i < options->size; i++) {
        pool->workers[i].pool = pool;
        uv_timer_init(loop, &pool->workers[i].timer);
        if (!options->is_background)
            start(&pool->workers[i]);
    }
    return true;
}

void pool_close(Pool *pool)
{
    if (pool->closed)
        return;
    pool->closed = true;

    for (size_t i = 0; i < pool->options.size; i++)
        if (pool_pid(pool, i))
            end(&pool->workers[i], END_DISMISSED);
    for (size_t i = 0; i < pool->options.size; i++) {
        Worker *worker = &pool->workers[i];
        if (worker->state == WORKER_DYING)
            process_end(worker->pid, true, &(int){0});
        worker->state = WORKER_ABSENT;
        finish_next(worker, &(Outcome){.error = &stopping});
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
        pool->options.done(task, &(Outcome){.error = &stopping});
        return;
    }
    queue_push(&pool->queue, task);
    dispatch(pool);
}

void pool_withdraw(Pool *pool, Task *task)
{
    if (task->queued) {
        queue_remove(&pool->queue, task);
        return;
    }
    for (Worker *worker = pool->workers; worker < pool->workers + pool->options.size; worker++)
        for (size_t i = worker->answered; i < worker->task_count; i++) {
            if (worker->tasks[i] != task)
                continue;
            worker->tasks[i] = NULL;
            if (worker->state == WORKER_BUSY && !has_tasks(worker))
                set_timer(worker, WITHDRAWN_MS);
        }
}

pid_t pool_pid(const Pool *pool, size_t index)
{
    const Worker *worker = &pool->workers[index];
    return worker->state == WORKER_IDLE || worker->state == WORKER_BUSY ? worker->pid : 0;
}
