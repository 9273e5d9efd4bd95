/*
 * Cancels and deadlines end a request here and at once, whatever the daemon does; it is then told, to save its work.
 */
#include "protocol/library/courier.h"

#include <sys/eventfd.h>
#include <sys/param.h>

enum {
    BULK_A_TURN = 8,  /* requests hashed before the loop looks for an urgent one again */
    MOST_LOSSES = 16, /* after which we take a request for the cause of them */
};

static const RpcPriority by_urgency[RPC_PRIORITY_COUNT] = {RPC_URGENT, RPC_NORMAL, RPC_BACKGROUND};

void courier_init(Courier *courier, int ready, uint64_t timeout_ms)
{
    *courier = (Courier){.ready = ready, .timeout_ms = timeout_ms};
    ledger_init(&courier->ledger);
    client_init(&courier->exchange.client, -1);
    courier->exchange.client.timeout_ms = timeout_ms;
}

/* Hands over the result, which has been filled. */
static void finish(Courier *courier, Request *request)
{
    Result *result = request->result;
    sem_t *waiter = request->waiter;

    /* While there is no connection, the greeting may be the dialer's. */
    if (courier->is_connected)
        result_warn(result, courier->exchange.greeting.warning);
    ledger_remove(&courier->ledger, request);
    request_destroy(request);
    if (waiter) {
        sem_post(waiter);
    } else {
        mailbox_post(&courier->results, &result->letter);
        eventfd_write(courier->ready, 1);
    }
}

static void fail(Courier *courier, Request *request, ShaderdStatus status, const char *message)
{
    result_fail(request->result, status, message);
    finish(courier, request);
}

static void withdraw(Courier *courier, Request *request, ShaderdStatus status, const char *message)
{
    if (request->call)
        exchange_abandon(&courier->exchange, request);
    fail(courier, request, status, message);
}

void courier_accept(Courier *courier, Request *request)
{
    if (courier->ledger.count == 0 && !courier->patience.has_run_out)
        courier->patience = (Patience){0};
    if (!ledger_add(&courier->ledger, request))
        fail(courier, request, SHADERD_INTERNAL, "out of memory");
    else if (request->result->shown.status != SHADERD_OK)
        finish(courier, request);
}

void courier_cancel(Courier *courier, uint64_t id)
{
    Request *request = ledger_find(&courier->ledger, id);
    if (request && !request->waiter)
        withdraw(courier, request, SHADERD_CANCELLED, "the request was cancelled");
}

void courier_promote(Courier *courier, uint64_t id)
{
    Request *request = ledger_find(&courier->ledger, id);
    if (!request || request->compile.priority == RPC_URGENT)
        return;
    ledger_make_urgent(&courier->ledger, request);
    if (request->call)
        exchange_promote(&courier->exchange, request);
}

/* Returns the next deadline. */
static uint64_t expire(Courier *courier)
{
    Request *request;
    while ((request = ledger_first_timed(&courier->ledger)) && request->deadline <= clock_now())
        withdraw(courier, request, SHADERD_DEADLINE, "the deadline passed");
    return request ? request->deadline : CLOCK_NEVER;
}

uint64_t courier_next_dial(const Courier *courier)
{
    return courier->is_connected || courier->ledger.count == 0 ? CLOCK_NEVER : courier->dial_at;
}

void courier_connected(Courier *courier)
{
    courier->is_connected = true;
    if (courier->patience.has_run_out)
        courier->patience = (Patience){0};
}

static void give_up(Courier *courier, const RpcError *error)
{
    ShaderdStatus status = error->code == RPC_INVALID_REQUEST ? SHADERD_INVALID_REQUEST : SHADERD_UNAVAILABLE;
    for (Request *request; (request = ledger_any_waiting(&courier->ledger));)
        fail(courier, request, status, error->message);
}

static void dial_again(Courier *courier, const RpcError *error)
{
    if (!patience_bear(&courier->patience, courier->timeout_ms))
        give_up(courier, error);
    courier->dial_at = patience_next_try(&courier->patience);
}

void courier_dial_failed(Courier *courier, const RpcError *error)
{
    if (error->code == RPC_BUSY || error->code == RPC_NOT_FOUND || error->code == RPC_LIMIT)
        dial_again(courier, error);
    else
        give_up(courier, error);
}

/* Whatever was in flight waits again. */
static void disconnect(Courier *courier)
{
    for (uint32_t id = EXCHANGE_CALLS; id > 0; id--) {
        Request *request = exchange_close_call(&courier->exchange, id);
        if (!request)
            continue;
        ledger_mark_unsent(&courier->ledger, request);
        request->misses = 0;
        if (++request->losses == MOST_LOSSES)
            fail(courier, request, SHADERD_CRASHED, "the daemon went away each time that it was given this request");
    }
    exchange_reset(&courier->exchange);
    courier->is_connected = false;
}

static void settle(Courier *courier, Request *request, const msgpack_object *reply)
{
    msgpack_object answer;
    RpcError error;

    if (rpc_read_reply(reply, &answer, &error)) {
        courier->patience = (Patience){0};
        exchange_note_modules(&courier->exchange, request);
        result_fill(request->result, &answer);
        finish(courier, request);
    } else if (error.code == RPC_MISSING_MODULE && exchange_can_supply(request)) {
        request->misses++;
        ledger_mark_unsent(&courier->ledger, request);
    } else if (error.code == RPC_BUSY && patience_bear(&courier->patience, courier->timeout_ms)) {
        courier->send_at[request->compile.priority] = patience_next_try(&courier->patience);
        ledger_mark_unsent(&courier->ledger, request);
    } else {
        if (error.code != RPC_BUSY)
            courier->patience = (Patience){0};
        fail(courier, request, result_status(error.code), error.message);
    }
}

static bool receive(Courier *courier, RpcError *error)
{
    Client *client = &courier->exchange.client;
    InboxMessage reply;
    InboxStatus status;
    uint64_t id;

    if (!client_read_some(client, error))
        return false;
    while ((status = inbox_next(&client->inbox, &reply, error)) == INBOX_MESSAGE) {
        if (!rpc_read_reply_id(&reply.object, &id))
            return rpc_read_reply(&reply.object, &(msgpack_object){0}, error) &&
                   RPC_FAIL(error, RPC_INTERNAL, "the daemon sent a reply without an id");
        Request *request = exchange_close_call(&courier->exchange, id);
        if (request)
            settle(courier, request, &reply.object);
    }
    return status == INBOX_WAITING;
}

static bool choose_target(Courier *courier, Request *request, RpcError *error)
{
    if (request->compile.target || request->key)
        return true;
    if (!courier->local_target)
        courier->local_target = shaderd_find_target(NULL);
    request->compile.target = courier->local_target;
    return courier->local_target ||
           RPC_FAIL(error, RPC_UNSUPPORTED,
                    "the request names no target, and sysfs shows no GPU that shaderd has one for");
}

static void send_request(Courier *courier, Request *request)
{
    RpcError error;
    if (choose_target(courier, request, &error) && request_prepare(request, &error))
        ledger_mark_sent(&courier->ledger, request, exchange_send(&courier->exchange, request));
    else
        fail(courier, request, result_status(error.code), error.message);
}

/* Urgent requests leave before any other is hashed. Returns when to come back. */
static uint64_t send_waiting(Courier *courier)
{
    uint64_t next = CLOCK_NEVER;

    for (size_t i = 0; i < RPC_PRIORITY_COUNT; i++) {
        RpcPriority priority = by_urgency[i];
        Request *request;
        unsigned count = 0;
        while ((request = ledger_first_waiting(&courier->ledger, priority)) &&
               exchange_has_room(&courier->exchange, request)) {
            if (courier->send_at[priority] > clock_now()) {
                next = MIN(next, courier->send_at[priority]);
                break;
            }
            send_request(courier, request);
            if (++count == BULK_A_TURN)
                break;
        }
        if (count > 0)
            return 0;
        /* Lower priorities would keep taking the room that this one waits for. */
        if (request && !exchange_has_room(&courier->exchange, request))
            break;
    }
    return next;
}

/* A compile may take long, but a living daemon answers "hello". Leaves in `next` when to look again. */
static bool check_pulse(Courier *courier, uint64_t *next, RpcError *error)
{
    uint64_t due = clock_add(courier->silent_since, courier->timeout_ms / 2 + 1);

    if (due <= clock_now()) {
        if (courier->has_pinged)
            return RPC_FAIL(error, RPC_BUSY, "the daemon has stopped answering");
        exchange_ping(&courier->exchange);
        courier->has_pinged = true;
        courier->silent_since = clock_now();
    }
    *next = MIN(*next, due);
    return true;
}

static bool converse(Courier *courier, short events, uint64_t *next, RpcError *error)
{
    Exchange *exchange = &courier->exchange;

    if (events || exchange->call_count == 0 || !exchange_is_heard(exchange)) {
        courier->silent_since = clock_now();
        courier->has_pinged = false;
    }
    if (events & ~POLLOUT && !receive(courier, error))
        return false;
    *next = send_waiting(courier);
    return (exchange->call_count == 0 || check_pulse(courier, next, error)) && exchange_flush(exchange, error);
}

uint64_t courier_work(Courier *courier, struct pollfd *socket)
{
    const Exchange *exchange = &courier->exchange;
    uint64_t deadline = expire(courier), next = CLOCK_NEVER;
    RpcError error;

    if (courier->is_connected && !converse(courier, socket->revents, &next, &error)) {
        disconnect(courier);
        dial_again(courier, &error);
    }
    *socket = (struct pollfd){.fd = -1};
    if (courier->is_connected)
        *socket = (struct pollfd){exchange->client.fd, POLLIN | (exchange->outbox.size ? POLLOUT : 0), 0};
    return MIN(deadline, next);
}

void courier_free(Courier *courier)
{
    disconnect(courier);
    give_up(courier, &(RpcError){RPC_BUSY, "the client was closed"});
    ledger_free(&courier->ledger);
    for (Letter *letter; (letter = mailbox_take(&courier->results));)
        result_destroy((Result *)letter);
}
