/*
 * A daemon's ties to a farm: it submits background compiles, and with --farm-node it also does those of others.
 * Without --farm, none of this exists.
 */
#ifndef DAEMON_FARM_FARM_H
#define DAEMON_FARM_FARM_H

#include "daemon/jobs.h"

typedef struct Farm Farm;

typedef struct {
    uint64_t is_connected, nodes, compiles, hits, given_up, checks, mismatches;
} FarmFigures;

/* From now on the jobs use it. Connecting takes place in the background. Returns NULL when out of memory. */
Farm *farm_create(uv_loop_t *loop, const Settings *settings, Jobs *jobs, const char *identity);

/*
 * Ends our own orders, and has the node finish its batches, unless `is_late`. Ask on each turn of the loop until it is
 * done, which must be before the jobs finish.
 */
bool farm_finish(Farm *farm, bool is_late);

/* Once the loop has run out. */
void farm_destroy(Farm *farm);

/* The method "farm". It replies later, or else returns the error to refuse the call with. */
bool farm_call(Farm *farm, Ticket ticket, const msgpack_object *params, msgpack_zone *zone, RpcError *error);

/* All 0 without a farm. */
FarmFigures farm_figures(const Farm *farm);

#endif
