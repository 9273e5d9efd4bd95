/*
 * Lists that run through the requests, and a binary heap of those that have a deadline.
 */
#include "protocol/library/ledger.h"

#include "protocol/clock.h"

#include <stdlib.h>

void ledger_init(Ledger *ledger)
{
    *ledger = (Ledger){0};
    for (size_t i = 0; i < RPC_PRIORITY_COUNT; i++)
        TAILQ_INIT(&ledger->waiting[i]);
}

void ledger_free(Ledger *ledger)
{
    free(ledger->timed);
}

static RequestList *queue_of(Ledger *ledger, const Request *request)
{
    return &ledger->waiting[request->compile.priority];
}

static void place_timed(Ledger *ledger, Request *request, size_t place)
{
    ledger->timed[place] = request;
    request->timed_place = place;
}

/* Fills the heap's hole at `place`, and moves the request up or down from there to where it belongs. */
static void sift_timed(Ledger *ledger, Request *request, size_t place)
{
    Request **heap = ledger->timed;

    for (; place > 0 && heap[(place - 1) / 2]->deadline > request->deadline; place = (place - 1) / 2)
        place_timed(ledger, heap[(place - 1) / 2], place);
    for (size_t child; (child = 2 * place + 1) < ledger->timed_count; place = child) {
        child += child + 1 < ledger->timed_count && heap[child + 1]->deadline < heap[child]->deadline;
        if (heap[child]->deadline >= request->deadline)
            break;
        place_timed(ledger, heap[child], place);
    }
    place_timed(ledger, request, place);
}

static bool add_timed(Ledger *ledger, Request *request)
{
    if (ledger->timed_count == ledger->timed_capacity) {
        size_t capacity = 2 * ledger->timed_capacity + 1;
        Request **larger = reallocarray(ledger->timed, capacity, sizeof *larger);
        if (!larger)
            return false;
        ledger->timed = larger;
        ledger->timed_capacity = capacity;
    }
    sift_timed(ledger, request, ledger->timed_count++);
    return true;
}

static void remove_timed(Ledger *ledger, const Request *request)
{
    Request *last = ledger->timed[--ledger->timed_count];
    if (last != request)
        sift_timed(ledger, last, request->timed_place);
}

bool ledger_add(Ledger *ledger, Request *request)
{
    ledger->count++;
    LIST_INSERT_HEAD(&ledger->buckets[request->order.id % LEDGER_BUCKETS], request, by_id);
    TAILQ_INSERT_TAIL(queue_of(ledger, request), request, in_queue);
    if (request->deadline == CLOCK_NEVER || add_timed(ledger, request))
        return true;
    request->deadline = CLOCK_NEVER;
    return false;
}

void ledger_remove(Ledger *ledger, Request *request)
{
    ledger->count--;
    LIST_REMOVE(request, by_id);
    if (!request->call)
        TAILQ_REMOVE(queue_of(ledger, request), request, in_queue);
    if (request->deadline != CLOCK_NEVER)
        remove_timed(ledger, request);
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
    return ledger->timed_count > 0 ? ledger->timed[0] : NULL;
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
