/*
 * Clients' connections: taking messages from them at the pace that they take replies, and ending them in good order.
 */
#ifndef DAEMON_CONNECTION_H
#define DAEMON_CONNECTION_H

#include "daemon/service.h"

typedef struct Connection Connection;

typedef struct {
    Service *service;
    TAILQ_HEAD(, Connection) all, woken;
    uv_timer_t sweeper;
    bool is_trimmed; /* the heap, since the last event */
} Connections;

void connections_init(Connections *connections, uv_loop_t *loop, Service *service);
void connections_accept(Connections *connections, Peer peer);

/* Attends to those that got replies. Call it before the loop sleeps, so that one turn's replies leave in one write. */
void connections_run(Connections *connections);

bool connections_have_backlog(const Connections *connections);

/* Closes them all. Returns true once the last is gone, which takes further turns of the loop. */
bool connections_close(Connections *connections);

#endif
