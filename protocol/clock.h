/*
 * Moments, in microseconds of the monotonic clock.
 */
#ifndef PROTOCOL_CLOCK_H
#define PROTOCOL_CLOCK_H

#include <limits.h>
#include <stdint.h>
#include <time.h>

#define CLOCK_NEVER UINT64_MAX

static inline uint64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static inline uint64_t clock_add(uint64_t moment, uint64_t milliseconds)
{
    return milliseconds < (CLOCK_NEVER - moment) / 1000 ? moment + milliseconds * 1000 : CLOCK_NEVER;
}

static inline uint64_t clock_after(uint64_t milliseconds)
{
    return clock_add(clock_now(), milliseconds);
}

/* Milliseconds, rounded up. */
static inline uint64_t clock_until(uint64_t moment)
{
    uint64_t now = clock_now();
    return moment > now ? (moment - now - 1) / 1000 + 1 : 0;
}

static inline int clock_poll_timeout(uint64_t moment)
{
    uint64_t milliseconds = clock_until(moment);
    return milliseconds < INT_MAX ? (int)milliseconds : INT_MAX;
}

#endif
