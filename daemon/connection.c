/*
 * One function, pump(), moves a connection on after any event.
 *
 * An error that has a request's id costs only that request. One that has none ends the connection, and gently: a socket
 * that is closed with input unread is reset, and the client might never see the error. So we go on reading, and
 * discard, until the client hangs up or a deadline passes.
 *
 * A sweep now and then finds those that hold on to something for nothing: half a message, unread replies, or a place.
 */
#include "daemon/connection.h"

#include "daemon/log.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_BACKLOG = 512 << 10, /* of replies, after which a client must read before we do */
    LINGER_MS = 2000,
    SWEEP_MS = 500,
    CROWD = 64,                 /* of connections, among whom a buffer goes as soon as it is empty */
    SHRINK_MS = 2000,           /* of idleness, after which its buffers go */
    LEAST_PROGRESS = 256 << 10, /* in each client-timeout, so that a trickle does not count */
};

typedef enum {
    PHASE_SERVING,
    PHASE_FINISHING, /* takes no more requests, and answers those in flight */
    PHASE_LINGERING, /* has said everything */
} Phase;

typedef enum {
    ACTIVITY_IDLE,
    ACTIVITY_WAITING,  /* for us */
    ACTIVITY_STALLING, /* we wait for it to send the rest of a message, or to read */
} Activity;

struct Connection {
    Connections *owner;
    Channel channel;
    Caller caller;
    Phase phase;
    bool admitted; /* if not, a place must come free before its first request or its deadline */
    bool woken;
    uint64_t deadline; /* 0 for none */
    Activity activity;
    uint64_t since;       /* when that began, or last made progress */
    uint64_t bytes_moved; /* by then */
    int64_t expiry;       /* of its certificate */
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

static bool is_open(const Connection *connection)
{
    return connection->channel.state == CHANNEL_OPEN;
}

static uint64_t time_spent(const Connection *connection, Activity activity)
{
    return connection->activity == activity ? uv_now(connection->owner->sweeper.loop) - connection->since : 0;
}

static void give_up_place(Connection *connection)
{
    connection->owner->service->connections -= connection->admitted;
    connection->admitted = false;
}

static void drop(Connection *connection, const char *cause)
{
    log_at(LOG_LEVEL_DEBUG, "dropped a client that %s", cause);
    connection->owner->service->tally.dropped_clients++;
    give_up_place(connection);
    channel_close(&connection->channel);
}

static void drop_the_idlest(Connections *connections)
{
    Connection *idlest = NULL;
    uint64_t longest = connections->service->settings->client_timeout - 1;

    for (Connection *each = TAILQ_FIRST(&connections->all); each; each = TAILQ_NEXT(each, in_all))
        if (each->admitted && is_open(each) && time_spent(each, ACTIVITY_IDLE) > longest) {
            idlest = each;
            longest = time_spent(each, ACTIVITY_IDLE);
        }
    if (idlest)
        drop(idlest, "was idle while another needed its place");
}

/* Counts the connection against the limit, if there is a place for it. */
static bool admit(Connection *connection)
{
    Service *service = connection->owner->service;
    if (connection->admitted)
        return true;
    if (service->connections == service->settings->max_connections)
        drop_the_idlest(connection->owner);
    if (service->connections < service->settings->max_connections) {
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
    } else if (!admit(connection)) {
        turn_away(connection, &(InboxMessage){0});
        wake(&connection->caller);
    }
}

static void inspect(Connection *connection)
{
    const Settings *settings = connection->owner->service->settings;
    uint64_t idle = time_spent(connection, ACTIVITY_IDLE);

    if (connection->deadline && connection->deadline <= uv_now(connection->owner->sweeper.loop))
        expire(connection);
    else if (time_spent(connection, ACTIVITY_STALLING) >= settings->client_timeout)
        drop(connection, "stalled (client-timeout)");
    else if (settings->client_idle_timeout > 0 && idle >= settings->client_idle_timeout)
        drop(connection, "was idle (client-idle-timeout)");
    else if (time(NULL) > connection->expiry)
        drop(connection, "outlived its certificate");
    else if (idle >= SHRINK_MS)
        channel_shrink(&connection->channel);
}

static void on_sweep(uv_timer_t *timer)
{
    Connections *connections = CONTAINER_OF(timer, Connections, sweeper);
    bool all_rest = true;
    for (Connection *each = TAILQ_FIRST(&connections->all); each; each = TAILQ_NEXT(each, in_all)) {
        if (is_open(each))
            inspect(each);
        all_rest &= time_spent(each, ACTIVITY_IDLE) >= SHRINK_MS;
    }
    /* What a burst of requests freed lies between the cache's entries, where free() does not give it back. */
    if (all_rest && !connections->is_trimmed)
        malloc_trim(0);
    connections->is_trimmed |= all_rest;
    if (TAILQ_EMPTY(&connections->all))
        uv_timer_stop(timer);
}

static void start_sweeping(Connections *connections)
{
    uint64_t interval = MIN(SWEEP_MS, connections->service->settings->client_timeout);
    if (!uv_is_active((uv_handle_t *)&connections->sweeper))
        uv_timer_start(&connections->sweeper, on_sweep, interval, interval);
}

static void set_deadline(Connection *connection)
{
    connection->deadline = uv_now(connection->owner->sweeper.loop) + LINGER_MS;
}

static void note_activity(Connection *connection, bool took_message)
{
    const Channel *channel = &connection->channel;
    bool is_mid_message = channel->reading && (inbox_has_bytes(&channel->inbox) || channel->inbox.skipping);
    Activity activity = connection->caller.in_flight > 0 ? ACTIVITY_WAITING : ACTIVITY_IDLE;
    if (is_mid_message || channel_backlog(channel) > 0)
        activity = ACTIVITY_STALLING;

    uint64_t bytes_moved = channel->bytes_read + channel->bytes_written;
    if (activity != connection->activity || bytes_moved - connection->bytes_moved >= LEAST_PROGRESS ||
        (took_message && channel_backlog(channel) == 0)) {
        connection->activity = activity;
        connection->since = uv_now(channel->poll.loop);
        connection->bytes_moved = bytes_moved;
    }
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
    bool more = channel->error == 0, took_message = false;
    connection->owner->is_trimmed = false;

    /* Flushing can make room again, and then no event would bring us back. */
    do {
        while (more && connection->phase == PHASE_SERVING && has_room(connection))
            took_message |= more = take_message(connection);
        channel_flush(channel);
    } while (more && connection->phase == PHASE_SERVING && has_room(connection) && channel->error == 0);

    bool finishing = connection->phase != PHASE_SERVING;
    channel_set_reading(channel, !channel->ended && (finishing || has_room(connection)));
    if (channel->error)
        channel_close(channel);
    else if (finishing)
        wind_down(connection);
    note_activity(connection, took_message);
    if (connection->owner->service->connections > CROWD)
        channel_shrink(channel);
}

static void on_event(Channel *channel)
{
    Connection *connection = CONTAINER_OF(channel, Connection, channel);
    if (channel->state == CHANNEL_OPEN) {
        pump(connection);
        return;
    }
    service_forget(connection->owner->service, &connection->caller);
    give_up_place(connection);
    wake(&connection->caller);
}

void connections_init(Connections *connections, uv_loop_t *loop, Service *service)
{
    connections->service = service;
    TAILQ_INIT(&connections->all);
    TAILQ_INIT(&connections->woken);
    uv_timer_init(loop, &connections->sweeper);
}

/* Plain TCP is on loopback, and cannot tell one user from another. */
static void grant_rights(Caller *caller, Peer peer)
{
    Address local = {.size = sizeof local.local};
    struct ucred user;
    if (peer.tls || getsockname(peer.socket, &local.any, &local.size) != 0)
        return;
    caller->is_own_user = local.any.sa_family == AF_UNIX &&
                          getsockopt(peer.socket, SOL_SOCKET, SO_PEERCRED, &user, &(socklen_t){sizeof user}) == 0 &&
                          (user.uid == 0 || user.uid == geteuid());
    caller->is_owner = caller->is_own_user || local.any.sa_family != AF_UNIX;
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
    grant_rights(&connection->caller, peer);
    connection->since = uv_now(channel->poll.loop);
    connection->expiry = peer.tls ? tls_peer_expiry(peer.tls) : INT64_MAX;
    caller_init(&connection->caller);
    TAILQ_INSERT_TAIL(&connections->all, connection, in_all);
    start_sweeping(connections);
    if (!admit(connection))
        set_deadline(connection);
    pump(connection);
}

void connections_run(Connections *connections)
{
    for (Connection *connection; (connection = TAILQ_FIRST(&connections->woken));) {
        TAILQ_REMOVE(&connections->woken, connection, in_woken);
        connection->woken = false;

        if (is_open(connection)) {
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
        if (is_open(each) && channel_backlog(&each->channel) > 0)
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
