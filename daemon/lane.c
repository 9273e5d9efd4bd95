/*
 * The two semaphores hand the work's data to and fro, so it needs no lock.
 */
#include "daemon/lane.h"

#include "daemon/container.h"
#include "daemon/priority.h"

static void run(void *argument)
{
    Lane *lane = argument;
    if (lane->gives_way)
        priority_low_cpu();
    for (uv_sem_wait(&lane->started); !lane->closing; uv_sem_wait(&lane->started)) {
        lane->work(lane);
        uv_sem_post(&lane->finished);
        uv_async_send(&lane->wake_loop);
    }
}

static void on_wake(uv_async_t *handle)
{
    Lane *lane = CONTAINER_OF(handle, Lane, wake_loop);
    if (uv_sem_trywait(&lane->finished) != 0)
        return;
    lane->busy = false;
    lane->after(lane);
}

bool lane_init(Lane *lane, uv_loop_t *loop, LaneStep *work, LaneStep *after, bool gives_way)
{
    *lane = (Lane){.work = work, .after = after, .gives_way = gives_way};
    return uv_sem_init(&lane->started, 0) == 0 && uv_sem_init(&lane->finished, 0) == 0 &&
           uv_async_init(loop, &lane->wake_loop, on_wake) == 0 && uv_thread_create(&lane->thread, run, lane) == 0;
}

void lane_start(Lane *lane)
{
    lane->busy = true;
    uv_sem_post(&lane->started);
}

void lane_close(Lane *lane)
{
    lane->closing = true;
    uv_sem_post(&lane->started);
    uv_thread_join(&lane->thread);
    uv_sem_destroy(&lane->started);
    uv_sem_destroy(&lane->finished);
    uv_close((uv_handle_t *)&lane->wake_loop, NULL);
}
