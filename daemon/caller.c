/*
 * Every result and every error passes here, and so is counted once.
 */
#include "daemon/caller.h"

#include "daemon/log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

void caller_init(Caller *caller)
{
    TAILQ_INIT(&caller->waiters);
    for (RpcPriority priority = 0; priority < RPC_PRIORITY_COUNT; priority++)
        queue_init_line(&caller->lines[priority], priority);
}

void caller_reply(Ticket ticket, const RpcResult *result)
{
    uint64_t ns = uv_hrtime() - ticket.read_at_ns;
    rpc_write_result(ticket.caller->replies, ticket.id, result);
    histogram_add(&ticket.caller->tally->results[ticket.priority][result->source], ns);
    if (log_shows(LOG_LEVEL_DEBUG))
        log_at(LOG_LEVEL_DEBUG, "request %" PRIu64 " (%s): %s, %zu bytes, %" PRIu64 " us", ticket.id,
               rpc_priority_names[ticket.priority], rpc_source_names[result->source], result->binary_size, ns / 1000);
}

void caller_refuse(Caller *caller, const uint64_t *id, const RpcError *error)
{
    rpc_write_error(caller->replies, id, error);
    caller->tally->errors[error->code]++;
    log_at(LOG_LEVEL_DEBUG, "refused a request: %s: %s", rpc_code_names[error->code], error->message);
}

Waiter *caller_wait(Ticket ticket, size_t bytes)
{
    Caller *caller = ticket.caller;
    Waiter *waiter = malloc(sizeof *waiter);
    if (!waiter) {
        caller_refuse(caller, &ticket.id, &(RpcError){RPC_INTERNAL, "out of memory"});
        return NULL;
    }
    *waiter = (Waiter){.ticket = ticket, .bytes = bytes};
    TAILQ_INSERT_TAIL(&caller->waiters, waiter, in_caller);
    caller->in_flight++;
    caller->bytes_in_flight += bytes;
    return waiter;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void caller_release(Waiter *waiter)
{
    Caller *caller = waiter->ticket.caller;
    TAILQ_REMOVE(&caller->waiters, waiter, in_caller);
    caller->in_flight--;
    caller->bytes_in_flight -= waiter->bytes;
    caller->wake(caller);
    if (waiter->deadline)
        uv_close((uv_handle_t *)waiter->deadline, free_handle);
    free(waiter);
}
