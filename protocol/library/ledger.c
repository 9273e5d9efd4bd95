/*
 * Lists that run through the requests, so that nothing here allocates or fails.
 */
#include "protocol/library/ledger.h"

#include "protocol/clock.h"

void ledger_init(Ledger *ledger)
{
    *ledger = (Ledger){0};
    TAILQ_INIT(&ledger->timed);
    for (size_t i = 0; i < RPC_PRIORITY_COUNT; i++)
        TAILQ_INIT(&ledger->waiting[i]);
}

static RequestList *queue_of(Ledger *ledger, const Request *request)
{
    return &ledger->waiting[request->compile.priority];
}

/* Searches from both ends at once: a bulk request belongs near the last, and an urgent one near the first. */
static void add_timed(RequestList *timed, Request *request)
{
    Request *early = TAILQ_FIRST(timed), *late = TAILQ_LAST(timed, RequestList);

    while (early && early->deadline <= request->deadline && late->deadline > request->deadline) {
        early = TAILQ_NEXT(early, by_deadline);
        late = TAILQ_PREV(late, RequestList, by_deadline);
    }
    if (!early)
        TAILQ_INSERT_TAIL(timed, request, by_deadline);
    else if (early->deadline > request->deadline)
        TAILQ_INSERT_BEFORE(early, request, by_deadline);
    else
        TAILQ_INSERT_AFTER(timed, late, request, by_deadline);
}

void ledger_add(Ledger *ledger, Request *request)
{
    ledger->count++;
    LIST_INSERT_HEAD(&ledger->buckets[request->order.id % LEDGER_BUCKETS], request, by_id);
    TAILQ_INSERT_TAIL(queue_of(ledger, request), request, in_queue);
    if (request->deadline != CLOCK_NEVER)
        add_timed(&ledger->timed, request);
}

void ledger_remove(Ledger *ledger, Request *request)
{
    ledger->count--;
    LIST_REMOVE(request, by_id);
    if (!request->call)
        TAILQ_REMOVE(queue_of(ledger, request), request, in_queue);
    if (request->deadline != CLOCK_NEVER)
        TAILQ_REMOVE(&ledger->timed, request, by_deadline);
}

Request *ledger_find(const Ledger *ledger, uint64_t id)
{
    Request *request = LIST_FIRST(&ledger->buckets[id % LEDGER_BUCKETS]);
    while (request && request->order.id != id)
        request = LIST_NEXT(request, by_id);
    return request;
}

Request *ledger_first_waiting(const Ledger *ledger, RpcPriority priority)
{
    return TAILQ_FIRST(&ledger->waiting[priority]);
}

Request *ledger_any_waiting(const Ledger *ledger)
{
    Request *request = NULL;
    for (size_t i = 0; !request && i < RPC_PRIORITY_COUNT; i++)
        request = TAILQ_FIRST(&ledger->waiting[i]);
    return request;
}

Request *ledger_first_timed(const Ledger *ledger)
{
    return TAILQ_FIRST(&ledger->timed);
}

void ledger_mark_sent(Ledger *ledger, Request *request, uint32_t call)
{
    TAILQ_REMOVE(queue_of(ledger, request), request, in_queue);
    request->call = call;
}

void ledger_mark_unsent(Ledger *ledger, Request *request)
{
    request->call = 0;
    TAILQ_INSERT_HEAD(queue_of(ledger, request), request, in_queue);
}

void ledger_make_urgent(Ledger *ledger, Request *request)
{
    if (!request->call) {
        TAILQ_REMOVE(queue_of(ledger, request), request, in_queue);
        TAILQ_INSERT_TAIL(&ledger->waiting[RPC_URGENT], request, in_queue);
    }
    request->compile.priority = RPC_URGENT;
}
