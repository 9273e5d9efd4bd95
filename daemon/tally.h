/*
 * What the daemon has answered, and how fast.
 */
#ifndef DAEMON_TALLY_H
#define DAEMON_TALLY_H

#include "protocol/params.h"

enum { HISTOGRAM_BOUND_COUNT = 19 };

extern const uint64_t histogram_bounds_us[HISTOGRAM_BOUND_COUNT];

typedef struct {
    uint64_t counts[HISTOGRAM_BOUND_COUNT + 1]; /* above the bound before, up to its own; the last has no bound */
    uint64_t count, sum_ns;
} Histogram;

typedef struct {
    Histogram results[RPC_PRIORITY_COUNT][RPC_SOURCE_COUNT]; /* from reading a request to writing its result */
    Histogram compiles;                                      /* workers' CPU time */
    uint64_t errors[RPC_CODE_COUNT];
    uint64_t promotions, dropped_clients, refused_handshakes;
} Tally;

void histogram_add(Histogram *histogram, uint64_t ns);

uint64_t tally_results_from(const Tally *tally, RpcSource source);
uint64_t tally_errors(const Tally *tally);

#endif
