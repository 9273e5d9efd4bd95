/*
 * What status.c and purge.c have in common.
 */
#include "daemon/farm/query.h"

#include <stdlib.h>

msgpack_packer query_begin_reply(const Query *query)
{
    return rpc_begin_reply(query->waiter->ticket.caller->replies, query->waiter->ticket.id);
}

void query_end(Query *query, const char *problem)
{
    if (problem) {
        RpcError error;
        rpc_set_error(&error, RPC_INTERNAL, "%s", problem);
        caller_refuse(query->waiter->ticket.caller, &query->waiter->ticket.id, &error);
    }
    caller_release(query->waiter);
    free(query);
}
