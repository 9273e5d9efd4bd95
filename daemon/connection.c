/*
 * One function, pump(), moves a connection on after any event.
 *
 * An error that has a request's id costs only that request. One that has none ends the connection, and gently: a socket
 * that is closed with input unread is reset, and the client might never see the error. So we go on reading, and
 * discard, until the client hangs up or a deadline passes.
 */
#include "daemon/connection.h"

#include "daemon/log.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_BACKLOG = 512 << 10, /* of replies, after which a client must read before we do */
    LINGER_MS = 2000,
    SWEEP_MS = 500,
};

typedef enum {
    PHASE_SERVING,
    PHASE_FINISHING, /* takes no more requests, and answers those in flight */
    PHASE_LINGERING, /* has said everything */
} Phase;

struct Connection {
    Connections *owner;
    Channel channel;
    Caller caller;
    Phase phase;
    bool admitted; /* if not, a place must come free before its first request or its deadline */
    bool woken;
    uint64_t deadline; /* 0 for none */
    TAILQ_ENTRY(Connection) in_all, in_woken;
};

static void wake(Caller *caller)
{
    Connection *connection = CONTAINER_OF(caller, Connection, caller);
    if (connection->woken)
        return;
    connection->woken = true;
    TAILQ_INSERT_TAIL(&connection->owner->woken, connection, in_woken);
}

/* Counts the connection against the limit, if there is a place for it. */
static bool admit(Connection *connection)
{
    Service *service = connection->owner->service;
    if (!connection->admitted && service->connections < service->settings->max_connections) {
        service->connections++;
        connection->admitted = true;
        connection->deadline = 0;
    }
    return connection->admitted;
}

static void refuse(Connection *connection, const InboxMessage *message, const RpcError *error, bool is_last)
{
    uint64_t id;
    bool has_id = rpc_peek_id(message->bytes, message->size, &id);
    caller_refuse(&connection->caller, has_id ? &id : NULL, error);
    if (is_last || !has_id)
        connection->phase = PHASE_FINISHING;
}

static void turn_away(Connection *connection, const InboxMessage *message)
{
    RpcError error;
    rpc_set_error(&error, RPC_LIMIT, "the daemon already has %" PRIu64 " connections (max-connections)",
                  connection->owner->service->settings->max_connections);
    refuse(connection, message, &error, true);
}

static void expire(Connection *connection)
{
    connection->deadline = 0;
    if (connection->phase != PHASE_SERVING) {
        channel_close(&connection->channel);
    } else if (connection->channel.state == CHANNEL_OPEN && !admit(connection)) {
        turn_away(connection, &(InboxMessage){0});
        wake(&connection->caller);
    }
}

static void on_sweep(uv_timer_t *timer)
{
    Connections *connections = CONTAINER_OF(timer, Connections, sweeper);
    bool any_deadline = false;

    for (Connection *each = TAILQ_FIRST(&connections->all); each; each = TAILQ_NEXT(each, in_all)) {
        if (each->deadline > uv_now(timer->loop))
            any_deadline = true;
        else if (each->deadline)
            expire(each);
    }
    if (!any_deadline)
        uv_timer_stop(timer);
}

static void set_deadline(Connection *connection)
{
    uv_timer_t *sweeper = &connection->owner->sweeper;
    connection->deadline = uv_now(sweeper->loop) + LINGER_MS;
    if (!uv_is_active((uv_handle_t *)sweeper))
        uv_timer_start(sweeper, on_sweep, SWEEP_MS, SWEEP_MS);
}

static bool has_room(const Connection *connection)
{
    const Settings *settings = connection->owner->service->settings;
    return connection->caller.in_flight < settings->max_in_flight &&
           connection->caller.bytes_in_flight < settings->max_message.bytes &&
           channel_backlog(&connection->channel) < MOST_BACKLOG;
}

/* Returns false when no whole message is left. */
static bool take_message(Connection *connection)
{
    Service *service = connection->owner->service;
    Channel *channel = &connection->channel;
    InboxMessage message;
    RpcError error;

    InboxStatus status = inbox_next(&channel->inbox, &message, &error);
    if (status == INBOX_WAITING) {
        if (channel->ended && message.size > 0) {
            rpc_set_error(&error, RPC_INVALID_REQUEST, "the stream ends within a message");
            refuse(connection, &message, &error, true);
        }
        if (channel->ended)
            connection->phase = PHASE_FINISHING;
        return false;
    }

    if (!admit(connection))
        turn_away(connection, &message);
    else if (status != INBOX_MESSAGE || !service_call(service, &connection->caller, &message, &error))
        refuse(connection, &message, &error, status == INBOX_BROKEN);
    return true;
}

static void wind_down(Connection *connection)
{
    Channel *channel = &connection->channel;

    inbox_free(&channel->inbox);
    if (connection->caller.in_flight > 0 || channel_backlog(channel) > 0)
        return;
    if (channel->ended) {
        channel_close(channel);
    } else if (connection->phase == PHASE_FINISHING) {
        connection->phase = PHASE_LINGERING;
        channel_finish(channel);
        set_deadline(connection);
    }
}

static void pump(Connection *connection)
{
    Channel *channel = &connection->channel;
    bool more = channel->error == 0;

    /* Flushing can make room again, and then no event would bring us back. */
    do {
        while (more && connection->phase == PHASE_SERVING && has_room(connection))
            more = take_message(connection);
        channel_flush(channel);
    } while (more && connection->phase == PHASE_SERVING && has_room(connection) && channel->error == 0);

    bool finishing = connection->phase != PHASE_SERVING;
    channel_set_reading(channel, !channel->ended && (finishing || has_room(connection)));
    if (channel->error)
        channel_close(channel);
    else if (finishing)
        wind_down(connection);
}

static void on_event(Channel *channel)
{
    Connection *connection = CONTAINER_OF(channel, Connection, channel);
    if (channel->state == CHANNEL_OPEN) {
        pump(connection);
        return;
    }
    jobs_forget(&connection->caller);
    connection->owner->service->connections -= connection->admitted;
    wake(&connection->caller);
}

void connections_init(Connections *connections, uv_loop_t *loop, Service *service)
{
    connections->service = service;
    TAILQ_INIT(&connections->all);
    TAILQ_INIT(&connections->woken);
    uv_timer_init(loop, &connections->sweeper);
}

void connections_accept(Connections *connections, Peer peer)
{
    Service *service = connections->service;
    Connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        peer_close(peer);
        return;
    }
    Channel *channel = &connection->channel;
    if (!channel_open(channel, connections->sweeper.loop, peer, &service->settings->max_message, on_event)) {
        free(connection);
        return;
    }

    connection->owner = connections;
    connection->caller = (Caller){.replies = &channel->output, .tally = &service->tally, .wake = wake};
    caller_init(&connection->caller);
    TAILQ_INSERT_TAIL(&connections->all, connection, in_all);
    if (!admit(connection))
        set_deadline(connection);
    pump(connection);
}

void connections_run(Connections *connections)
{
    for (Connection *connection; (connection = TAILQ_FIRST(&connections->woken));) {
        TAILQ_REMOVE(&connections->woken, connection, in_woken);
        connection->woken = false;

        if (connection->channel.state == CHANNEL_OPEN) {
            pump(connection);
        } else if (connection->channel.state == CHANNEL_CLOSED) {
            channel_free(&connection->channel);
            if (connection->caller.in_flight == 0) {
                TAILQ_REMOVE(&connections->all, connection, in_all);
                free(connection);
            }
        }
    }
}

bool connections_have_backlog(const Connections *connections)
{
    for (Connection *each = TAILQ_FIRST(&connections->all); each; each = TAILQ_NEXT(each, in_all))
        if (each->channel.state == CHANNEL_OPEN && channel_backlog(&each->channel) > 0)
            return true;
    return false;
}

bool connections_close(Connections *connections)
{
    for (Connection *each = TAILQ_FIRST(&connections->all); each; each = TAILQ_NEXT(each, in_all))
        channel_close(&each->channel);
    if (!TAILQ_EMPTY(&connections->all))
        return false;
    uv_close((uv_handle_t *)&connections->sweeper, NULL);
    return true;
}
