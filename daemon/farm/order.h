/*
 * One compile that is wanted of the farm, in the form in which it travels: a call with digests, and modules beside it.
 */
#ifndef DAEMON_FARM_ORDER_H
#define DAEMON_FARM_ORDER_H

#include "daemon/farm/messages.h"

#include <sys/queue.h>

typedef struct {
    CacheKey digest;
    Bytes bytes;
} OrderModule;

typedef struct Order {
    CacheKey key;
    void *owner;
    Buffer call;
    OrderModule modules[RPC_MAX_STAGES];
    size_t module_count, module_bytes;

    /* The submitter's own. */
    struct Order **slot; /* in its batch; NULL while it waits for one */
    TAILQ_ENTRY(Order) in_line;
    unsigned setbacks;
    bool travels_alone, resends_modules;
    uint64_t compile_ns; /* once a node has reported a result */
} Order;

/*
 * `call` is a "compile" call with its modules, and must outlive the order. `digests` has one for each stage. Returns
 * NULL when out of memory.
 */
Order *order_create(const CacheKey *key, const Buffer *call, const CacheKey *digests, void *owner);
void order_destroy(Order *order);

#endif
