/*
 * Time that stands still while the process is stopped, so that a pause neither spoils the rate nor looks like a silent
 * daemon. Read it several times a second: a longer gap is taken for a pause.
 */
#ifndef DAEMON_SHADERCTL_WARM_STOPWATCH_H
#define DAEMON_SHADERCTL_WARM_STOPWATCH_H

#include "protocol/clock.h"

/* All zeros starts at the first reading. */
typedef struct {
    uint64_t last, elapsed;
} Stopwatch;

/* In milliseconds. */
static inline uint64_t stopwatch_read(Stopwatch *watch)
{
    enum { LONGEST_GAP_MS = 500 };
    uint64_t now = clock_now() / 1000, gap = watch->last ? now - watch->last : 0;
    watch->last = now;
    return watch->elapsed += gap < LONGEST_GAP_MS ? gap : LONGEST_GAP_MS;
}

#endif
