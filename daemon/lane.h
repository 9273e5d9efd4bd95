/*
 * A thread that does one piece of blocking work at a time for the event loop. Unlike one of libuv's pool, it never
 * waits behind other kinds of work, and it may change its own priority.
 */
#ifndef DAEMON_LANE_H
#define DAEMON_LANE_H

#include <stdbool.h>
#include <uv.h>

typedef struct Lane Lane;
typedef void LaneStep(Lane *lane);

struct Lane {
    LaneStep *work;  /* on the thread */
    LaneStep *after; /* then on the loop */
    bool busy;       /* until `after` is called */

    uv_thread_t thread;
    uv_sem_t started, finished;
    uv_async_t wake_loop;
    bool gives_way, closing;
};

/* One that gives way has a low CPU priority. */
bool lane_init(Lane *lane, uv_loop_t *loop, LaneStep *work, LaneStep *after, bool gives_way);

/* The lane must not be busy. */
void lane_start(Lane *lane);

/* It must not be busy. */
void lane_close(Lane *lane);

#endif
