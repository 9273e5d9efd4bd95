/*
 * The pool, with shell scripts for workers that misbehave as the real one cannot be made to. A task is one line, and
 * "answer" replies to it with an error that has the message "ok".
 */
#include "daemon/pool.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#define WORKER                                                                                    \
    "ulimit -c 0; while read -r task; do case $task in "                                          \
    "answer) printf '\\224\\001\\000\\202\\244code\\251not_found\\247message\\242ok\\300' >&0;; " \
    "crash) kill -SEGV $$;; exit) exit 3;; babble) printf '\\301' >&0;; hang) exec sleep 1000;; esac; done"

typedef struct {
    Task task;
    unsigned *finished; /* counts for the whole test */
    unsigned place;
    RpcError outcome;
} Probe;

static void on_done(Task *task, const RpcResult *result, const RpcError *error)
{
    Probe *probe = CONTAINER_OF(task, Probe, task);
    cr_assert(!result && error);
    probe->outcome = *error;
    probe->place = (*probe->finished)++;
}

static Probe probe_of(const char *line, RpcPriority priority)
{
    return (Probe){.task = {.message = (const uint8_t *)line, .size = strlen(line), .priority = priority}};
}

/* Runs the probes through one worker. The last is promoted to `last_priority` while it is queued. */
static void run(const char *program, uint64_t time_limit_ms, Probe *probes, unsigned count, RpcPriority last_priority)
{
    char *const arguments[] = {"sh", "-c", WORKER, NULL};
    unsigned finished = 0;
    uv_loop_t loop;
    Pool pool;

    signal(SIGPIPE, SIG_IGN);
    cr_assert_eq(uv_loop_init(&loop), 0);
    cr_assert(pool_init(&pool, &loop, &(PoolOptions){program, arguments, 1, time_limit_ms, on_done}));
    for (unsigned i = 0; i < count; i++) {
        probes[i].finished = &finished;
        pool_submit(&pool, &probes[i].task);
    }
    pool_promote(&pool, &probes[count - 1].task, last_priority);
    while (finished < count)
        uv_run(&loop, UV_RUN_ONCE);

    pool_close(&pool);
    uv_run(&loop, UV_RUN_DEFAULT);
    pool_free(&pool);
    cr_assert_eq(uv_loop_close(&loop), 0);
}

static void expect(const Probe *probe, RpcCode code, const char *text)
{
    cr_assert(probe->outcome.code == code && strstr(probe->outcome.message, text), "wanted \"%s\", got %s: %s", text,
              rpc_code_names[probe->outcome.code], probe->outcome.message);
}

Test(pool, a_worker_that_dies_or_babbles_fails_only_its_own_task)
{
    Probe probes[] = {probe_of("crash\n", RPC_NORMAL), probe_of("answer\n", RPC_NORMAL), probe_of("exit\n", RPC_NORMAL),
                      probe_of("babble\n", RPC_NORMAL), probe_of("answer\n", RPC_NORMAL)};
    run("/bin/sh", UINT32_MAX, probes, 5, RPC_NORMAL);
    expect(&probes[0], RPC_CRASHED, "signal 11");
    expect(&probes[1], RPC_NOT_FOUND, "ok");
    expect(&probes[2], RPC_CRASHED, "status 3");
    expect(&probes[3], RPC_CRASHED, "signal 9");
    expect(&probes[4], RPC_NOT_FOUND, "ok");
}

Test(pool, a_worker_that_hangs_is_killed_at_the_time_limit)
{
    Probe probes[] = {probe_of("hang\n", RPC_NORMAL), probe_of("hang\n", RPC_NORMAL)};
    run("/bin/sh", 50, probes, 2, RPC_NORMAL);
    expect(&probes[0], RPC_LIMIT, "max-compile-time");
    expect(&probes[1], RPC_LIMIT, "50 ms");
}

Test(pool, the_queue_goes_by_priority_and_then_by_age)
{
    static const RpcPriority priorities[] = {RPC_BACKGROUND, RPC_BACKGROUND, RPC_NORMAL,
                                             RPC_URGENT,     RPC_NORMAL,     RPC_BACKGROUND};
    static const unsigned places[] = {0, 5, 3, 1, 4, 2}; /* the first finds the worker idle */
    Probe probes[6];

    for (size_t i = 0; i < 6; i++)
        probes[i] = probe_of("answer\n", priorities[i]);
    run("/bin/sh", UINT32_MAX, probes, 6, RPC_URGENT);
    for (size_t i = 0; i < 6; i++)
        cr_assert_eq(probes[i].place, places[i], "task %zu finished in place %u", i, probes[i].place);
}

Test(pool, tasks_fail_when_no_worker_can_start_or_stay)
{
    Probe probe = probe_of("answer\n", RPC_NORMAL);
    run("/nonexistent/worker", UINT32_MAX, &probe, 1, RPC_NORMAL);
    expect(&probe, RPC_INTERNAL, "cannot start a worker");

    probe = probe_of("answer\n", RPC_NORMAL);
    run("/bin/false", UINT32_MAX, &probe, 1, RPC_NORMAL);
    expect(&probe, RPC_CRASHED, "status 1");
}
