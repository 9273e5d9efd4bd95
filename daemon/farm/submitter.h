/*
 * Gets compiles done by the farm. Every order ends: with a result, or handed back to be compiled here, or with an error
 * where --require-farm forbids that.
 */
#ifndef DAEMON_FARM_SUBMITTER_H
#define DAEMON_FARM_SUBMITTER_H

#include "cache/memory.h"
#include "daemon/farm/audit.h"
#include "daemon/farm/order.h"
#include "daemon/farm/roster.h"

/* At most one is not NULL. Without a result or an error, the owner is to compile. */
typedef struct {
    const RpcResult *result;
    const RpcError *error;
    const Claim *claim; /* to hold against that compile */
} OrderOutcome;

/* The order is gone by then. It is never called from within submitter_order. */
typedef void OrderDone(void *owner, const OrderOutcome *outcome);

typedef struct Submitter {
    Broker *broker;
    const Roster *roster;
    OrderDone *done;
    Audit audit;
    CacheMemory deposited; /* empty entries, for the modules that the broker is thought to have */
    Round probe;           /* for the store, which no broker has before its first node */
    bool has_store;

    TAILQ_HEAD(, Order) line;
    size_t line_length;
    TAILQ_HEAD(, Batch) batches;
    uint64_t last_batch;
    uv_timer_t gathering;
    bool is_stopped;

    uint64_t compiled, hits, given_up;
    RpcError complaint; /* the last one logged */
} Submitter;

bool submitter_init(Submitter *submitter, Broker *broker, const Roster *roster, OrderDone *done);

/* Fails the orders that are left, as busy, and takes no more. Free it once the loop has run out. */
void submitter_stop(Submitter *submitter);
void submitter_free(Submitter *submitter);

/* As order_create. Returns NULL, and has no outcome, if the owner is to compile at once. */
Order *submitter_order(Submitter *submitter, const CacheKey *key, const Buffer *call, const CacheKey *digests,
                       void *owner);

/* The order then has no outcome. */
void submitter_forget(Submitter *submitter, Order *order);

/* When the broker has come up or gone down. */
void submitter_reset(Submitter *submitter);

/* Call it when the roster has changed, and several times within the farm's timeout. */
void submitter_review(Submitter *submitter);

void submitter_hear_report(Submitter *submitter, Bytes message);

#endif
