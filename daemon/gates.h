/*
 * The ways in: the sockets that the settings name and those that systemd passes. A peer that comes out is connected,
 * and past its TLS handshake if its socket has TLS.
 */
#ifndef DAEMON_GATES_H
#define DAEMON_GATES_H

#include "daemon/handshake.h"
#include "daemon/listener.h"
#include "daemon/settings.h"

enum { GATES_MOST = 2 * SETTINGS_MAX_LISTENERS + 1 };

typedef struct Gates Gates;

/* Takes over the peer. */
typedef void GatesAdmit(Gates *gates, Peer peer, bool wants_metrics);

typedef struct {
    Gates *all;
    Listener listener;
    bool serves_metrics;
    uv_poll_t poll;
} Gate;

struct Gates {
    Gate each[GATES_MOST];
    size_t count;
    TlsContext *tls;
    Handshakes handshakes;
    GatesAdmit *admit;
    uv_timer_t pause;
    int first_spare_fd;
};

/* All or none. Without an address from either source, it is the user's socket. */
bool gates_open(Gates *gates, const Settings *settings, RpcError *error);

void gates_start(Gates *gates, uv_loop_t *loop, const Settings *settings, Tally *tally, GatesAdmit *admit);

/* After gates_start. Call gates_free once the loop has run out. */
void gates_close(Gates *gates);
void gates_free(Gates *gates);

#endif
