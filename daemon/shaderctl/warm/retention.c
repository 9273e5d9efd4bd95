/*
 * Only the daemon knows what an entry takes, with its inputs and beside the folder's other files. The oldest entries go
 * first, so a run has lost some of its results if the cache holds fewer than it had.
 */
#include "daemon/shaderctl/warm/retention.h"

#include "protocol/params.h"

#include <inttypes.h>
#include <stdio.h>

static bool ask_for_report(Link *link, msgpack_object *report)
{
    Buffer call = {0};
    RpcError error;
    rpc_write_cache(&call, 1, RPC_CACHE_STATS);
    bool answered = link_connect(link, &error) && client_call(&link->client, &call, report, &error);
    buffer_free(&call);
    return answered;
}

static void judge(const msgpack_object *report, uint64_t results, char warning[RPC_MESSAGE_SIZE])
{
    bool has_disk = pack_find_number(report, "capacity") > 0;
    uint64_t entries = pack_find_number(report, has_disk ? "entries" : "memory_entries");

    if (has_disk && !pack_find_number(report, "writable"))
        snprintf(warning, RPC_MESSAGE_SIZE,
                 "the daemon cannot write to its disk cache, so new results are in memory only; see its log");
    else if (entries < results)
        snprintf(warning, RPC_MESSAGE_SIZE,
                 "the daemon's cache has kept only %" PRIu64 " of %" PRIu64 " results; raise its --cache-size", entries,
                 results);
}

void retention_check(Link *link, uint64_t results, char warning[RPC_MESSAGE_SIZE])
{
    msgpack_object report;
    *warning = '\0';
    if (ask_for_report(link, &report))
        judge(&report, results, warning);
    client_close(&link->client);
}
