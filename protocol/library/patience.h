/*
 * When to try a daemon again after a setback, and when to stop trying. Having run out, patience stays out until a
 * daemon greets us, so that a game without one waits for the timeout once and not for each shader.
 */
#ifndef PROTOCOL_LIBRARY_PATIENCE_H
#define PROTOCOL_LIBRARY_PATIENCE_H

#include "protocol/clock.h"

#include <stdbool.h>

/* All zeros after progress. */
typedef struct {
    unsigned setbacks;
    uint64_t since;
    bool has_run_out;
} Patience;

/* Returns whether to try again. One setback is never too many, however long it took. */
static inline bool patience_bear(Patience *patience, uint64_t timeout_ms)
{
    if (patience->setbacks++ == 0)
        patience->since = clock_now();
    else if (clock_now() >= clock_add(patience->since, timeout_ms))
        patience->has_run_out = true;
    return !patience->has_run_out;
}

/* At once after the first setback, and then at doubling intervals. */
static inline uint64_t patience_next_try(const Patience *patience)
{
    enum { MOST_DOUBLINGS = 7 };
    if (patience->setbacks <= 1 || patience->has_run_out)
        return 0;
    return clock_after(1U << (patience->setbacks < MOST_DOUBLINGS ? patience->setbacks : MOST_DOUBLINGS));
}

#endif
