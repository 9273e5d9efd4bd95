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

enum { CROWD = 40 }; /* of tasks, which is enough for a full batch */

typedef struct {
    Pool pool;
    unsigned finished;
} Trial;

typedef struct Probe {
    Task task;
    RpcPriority priority;
    unsigned client;
    struct Probe *withdraws; /* when it finishes itself */
    Trial *trial;
    unsigned place;
    size_t queued; /* by then */
    RpcError outcome;
} Probe;

static void on_done(Task *task, const Outcome *outcome)
{
    Probe *probe = CONTAINER_OF(task, Probe, task);
    cr_assert(!outcome->result && outcome->error);
    probe->outcome = *outcome->error;
    probe->place = probe->trial->finished++;
    probe->queued = probe->trial->pool.queue.count;
    if (probe->withdraws) {
        pool_withdraw(&probe->trial->pool, &probe->withdraws->task);
        probe->trial->finished++;
    }
}

static Probe probe_of(const char *line, RpcPriority priority)
{
    return (Probe){.task = {.message = (const uint8_t *)line, .size = strlen(line)}, .priority = priority};
}

/* Runs the probes through one worker, which is of the background if the last probe is. */
static void run(const char *program, uint64_t time_limit_ms, Probe *probes, unsigned count)
{
    char *const arguments[] = {"sh", "-c", WORKER, NULL};
    bool is_background = probes[count - 1].priority == RPC_BACKGROUND;
    uv_loop_t loop;
    Trial trial = {0};
    Pool *pool = &trial.pool;
    Line lines[2][RPC_PRIORITY_COUNT];
    for (RpcPriority priority = 0; priority < RPC_PRIORITY_COUNT; priority++) {
        queue_init_line(&lines[0][priority], priority);
        queue_init_line(&lines[1][priority], priority);
    }

    signal(SIGPIPE, SIG_IGN);
    cr_assert_eq(uv_loop_init(&loop), 0);
    cr_assert(pool_init(pool, &loop, &(PoolOptions){program, arguments, 1, time_limit_ms, on_done, is_background}));
    for (unsigned i = 0; i < count; i++) {
        probes[i].trial = &trial;
        probes[i].task.line = &lines[probes[i].client][probes[i].priority];
        pool_submit(pool, &probes[i].task);
    }
    while (trial.finished < count)
        uv_run(&loop, UV_RUN_ONCE);

    pool_close(pool);
    uv_run(&loop, UV_RUN_DEFAULT);
    pool_free(pool);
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
    run("/bin/sh", UINT32_MAX, probes, 5);
    expect(&probes[0], RPC_CRASHED, "signal 11");
    expect(&probes[1], RPC_NOT_FOUND, "ok");
    expect(&probes[2], RPC_CRASHED, "status 3");
    expect(&probes[3], RPC_CRASHED, "signal 9");
    expect(&probes[4], RPC_NOT_FOUND, "ok");
}

Test(pool, a_worker_that_hangs_is_killed_at_the_time_limit)
{
    Probe probes[] = {probe_of("hang\n", RPC_NORMAL), probe_of("hang\n", RPC_NORMAL)};
    run("/bin/sh", 50, probes, 2);
    expect(&probes[0], RPC_LIMIT, "max-compile-time");
    expect(&probes[1], RPC_LIMIT, "50 ms");
}

Test(pool, the_queue_goes_by_priority_and_then_by_age)
{
    static const RpcPriority priorities[] = {RPC_BACKGROUND, RPC_BACKGROUND, RPC_NORMAL,
                                             RPC_URGENT,     RPC_NORMAL,     RPC_URGENT};
    static const unsigned places[] = {0, 5, 3, 1, 4, 2}; /* the first finds the worker idle */
    Probe probes[6];

    for (size_t i = 0; i < 6; i++)
        probes[i] = probe_of("answer\n", priorities[i]);
    run("/bin/sh", UINT32_MAX, probes, 6);
    for (size_t i = 0; i < 6; i++)
        cr_assert_eq(probes[i].place, places[i], "task %zu finished in place %u", i, probes[i].place);
}

Test(pool, clients_take_turns_within_a_priority)
{
    static const unsigned places[] = {0, 1, 3, 5, 6, 2, 4};
    Probe probes[7];

    for (size_t i = 0; i < 7; i++) {
        probes[i] = probe_of("answer\n", RPC_NORMAL);
        probes[i].client = i >= 5;
    }
    run("/bin/sh", UINT32_MAX, probes, 7);
    for (size_t i = 0; i < 7; i++)
        cr_assert_eq(probes[i].place, places[i], "task %zu finished in place %u", i, probes[i].place);
}

/* The first finds the worker idle, and the next 16 are a batch. */
static void fill_crowd(Probe probes[CROWD], RpcPriority priority)
{
    for (size_t i = 0; i < CROWD; i++)
        probes[i] = probe_of("answer\n", priority);
}

Test(pool, only_the_background_takes_batches_and_they_shrink_toward_the_end)
{
    Probe probes[CROWD];
    fill_crowd(probes, RPC_NORMAL);
    run("/bin/sh", UINT32_MAX, probes, CROWD);
    cr_assert_eq(probes[1].queued, CROWD - 2);

    fill_crowd(probes, RPC_BACKGROUND);
    run("/bin/sh", UINT32_MAX, probes, CROWD);
    cr_assert_eq(probes[1].queued, CROWD - 17);
    cr_assert_eq(probes[CROWD - 2].queued, 1);
}

Test(pool, a_batch_that_ends_its_worker_fails_only_the_task_at_fault)
{
    static const struct {
        const char *task;
        uint64_t time_limit_ms;
        RpcCode code;
    } faults[] = {
        {"crash\n", UINT32_MAX, RPC_CRASHED}, {"babble\n", UINT32_MAX, RPC_CRASHED}, {"hang\n", 300, RPC_LIMIT}};

    for (size_t fault = 0; fault < sizeof faults / sizeof *faults; fault++) {
        Probe probes[CROWD];
        fill_crowd(probes, RPC_BACKGROUND);
        probes[5] = probe_of(faults[fault].task, RPC_BACKGROUND);
        run("/bin/sh", faults[fault].time_limit_ms, probes, CROWD);
        for (size_t i = 0; i < CROWD; i++) {
            expect(&probes[i], i == 5 ? faults[fault].code : RPC_NOT_FOUND, "");
            cr_assert_eq(probes[i].place, i);
        }
    }
}

Test(pool, a_task_that_is_withdrawn_from_a_batch_has_no_outcome_and_harms_no_other)
{
    static const char *const tasks[] = {"answer\n", "crash\n"};

    for (size_t task = 0; task < sizeof tasks / sizeof *tasks; task++) {
        Probe probes[CROWD];
        fill_crowd(probes, RPC_BACKGROUND);
        probes[5] = probe_of(tasks[task], RPC_BACKGROUND);
        probes[1].withdraws = &probes[5];
        run("/bin/sh", UINT32_MAX, probes, CROWD);
        for (size_t i = 0; i < CROWD; i++)
            cr_assert_str_eq(probes[i].outcome.message, i == 5 ? "" : "ok", "task %zu", i);
    }
}

Test(pool, tasks_fail_when_no_worker_can_start_or_stay)
{
    Probe probe = probe_of("answer\n", RPC_NORMAL);
    run("/nonexistent/worker", UINT32_MAX, &probe, 1);
    expect(&probe, RPC_INTERNAL, "cannot start a worker");

    probe = probe_of("answer\n", RPC_NORMAL);
    run("/bin/false", UINT32_MAX, &probe, 1);
    expect(&probe, RPC_CRASHED, "status 1");
}
