/*
 * A node's work on one batch: fetch the modules, compile, store the results, report, and only then acknowledge. If it
 * stops anywhere on the way, the broker delivers the batch again.
 */
#ifndef DAEMON_FARM_SHIFT_H
#define DAEMON_FARM_SHIFT_H

#include "codegen/compile.h"
#include "daemon/farm/broker.h"
#include "daemon/jobs.h"

typedef struct Shift Shift;

/* What a node's shifts share. */
typedef struct Shifts {
    Broker *broker;
    Jobs *jobs;
    const char *identity, *name;
    void (*ended)(struct Shifts *shifts); /* one of them has, by itself */

    Codegen *codegen; /* only for keys */
    CacheMemory modules;
    uv_timer_t collecting;
    TAILQ_HEAD(, Shift) all;
    size_t count;
    uint64_t compiled;
} Shifts;

/* Sets up the members below the first group. */
bool shifts_init(Shifts *shifts);

/* Free them once the loop has run out. */
void shifts_close(Shifts *shifts);
void shifts_free(Shifts *shifts);

/* Starts one, for a message from the queue. */
void shifts_take(Shifts *shifts, const Event *delivery);

/* Gives a message back to the queue. */
void shifts_decline(Shifts *shifts, const Event *delivery);

/* Tells the broker that the batches are still being worked on. */
void shifts_renew(Shifts *shifts);

void shifts_abandon(Shifts *shifts);

#endif
