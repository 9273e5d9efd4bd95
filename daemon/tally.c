/*
 * Histograms whose bounds span a memory hit and the longest compile.
 */
#include "daemon/tally.h"

const uint64_t histogram_bounds_us[HISTOGRAM_BOUND_COUNT] = {10,     25,      50,      100,     250,     500,    1000,
                                                             2500,   5000,    10000,   25000,   50000,   100000, 250000,
                                                             500000, 1000000, 2500000, 5000000, 10000000};

void histogram_add(Histogram *histogram, uint64_t ns)
{
    size_t bucket = 0;
    while (bucket < HISTOGRAM_BOUND_COUNT && ns > histogram_bounds_us[bucket] * 1000)
        bucket++;
    histogram->counts[bucket]++;
    histogram->count++;
    histogram->sum_ns += ns;
}

uint64_t tally_results_from(const Tally *tally, RpcSource source)
{
    uint64_t count = 0;
    for (size_t priority = 0; priority < RPC_PRIORITY_COUNT; priority++)
        count += tally->results[priority][source].count;
    return count;
}

uint64_t tally_errors(const Tally *tally)
{
    uint64_t count = 0;
    for (size_t code = 0; code < RPC_CODE_COUNT; code++)
        count += tally->errors[code];
    return count;
}
