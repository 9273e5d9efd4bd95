/*
 * A client's "farm" call, which takes some rounds with the broker. It runs to its end even if its caller is gone.
 */
#ifndef DAEMON_FARM_QUERY_H
#define DAEMON_FARM_QUERY_H

#include "daemon/caller.h"
#include "daemon/farm/roster.h"

typedef struct Query Query;

struct Query {
    void (*start)(Query *query); /* once the broker is up */
    const Roster *roster;
    Waiter *waiter;
    STAILQ_ENTRY(Query) link;
};

/* Each is one allocation, or NULL. A purge has a key or else a node. */
Query *status_create(void);
Query *purge_create(const CacheKey *key, const char *node);

/* Write the result with the packer, and then end the query without a problem. */
msgpack_packer query_begin_reply(const Query *query);

/* Frees it. */
void query_end(Query *query, const char *problem);

#endif
