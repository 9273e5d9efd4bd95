/*
 * A session's unfinished requests: by id, by deadline, and, while they wait to be sent, by priority.
 */
#ifndef PROTOCOL_LIBRARY_LEDGER_H
#define PROTOCOL_LIBRARY_LEDGER_H

#include "protocol/library/request.h"

enum { LEDGER_BUCKETS = 2048 };

typedef TAILQ_HEAD(RequestList, Request) RequestList;

typedef struct {
    size_t count;
    RequestList waiting[RPC_PRIORITY_COUNT];
    Request **timed;
    size_t timed_count, timed_capacity;
    LIST_HEAD(, Request) buckets[LEDGER_BUCKETS];
} Ledger;

void ledger_init(Ledger *ledger);
void ledger_free(Ledger *ledger);

/* It waits, behind the others of its priority. Returns false if memory ran out, and it lost its deadline. */
bool ledger_add(Ledger *ledger, Request *request);
void ledger_remove(Ledger *ledger, Request *request);

/* Each of these gives NULL if there is none. */
Request *ledger_find(const Ledger *ledger, uint64_t id);
Request *ledger_first_waiting(const Ledger *ledger, RpcPriority priority);
Request *ledger_any_waiting(const Ledger *ledger);
Request *ledger_first_timed(const Ledger *ledger);

void ledger_mark_sent(Ledger *ledger, Request *request, uint32_t call);

/* A request that was sent waits again, ahead of the others. */
void ledger_mark_unsent(Ledger *ledger, Request *request);

void ledger_make_urgent(Ledger *ledger, Request *request);

#endif
