/*
 * TLS connections that have not yet shown who they are. They are few, short-lived, and computed off the loop, so a
 * stranger can hold up neither a request nor a place.
 */
#ifndef DAEMON_HANDSHAKE_H
#define DAEMON_HANDSHAKE_H

#include "daemon/channel.h"
#include "daemon/tally.h"

#include <sys/queue.h>

typedef struct Handshake Handshake;

/* Takes over the peer. */
typedef void HandshakeDone(void *owner, Peer peer);

typedef struct {
    TlsContext *context;
    Tally *tally;
    uint64_t timeout_ms;
    TAILQ_HEAD(, Handshake) pending; /* the oldest first */
    size_t count;
    uv_timer_t timer;
    uint64_t quiet_until;
} Handshakes;

/* The context must live until the loop has run out. */
void handshakes_init(Handshakes *handshakes, uv_loop_t *loop, TlsContext *context, uint64_t timeout_ms, Tally *tally);
void handshakes_close(Handshakes *handshakes);

/* Takes over the socket. Only a client with a valid certificate comes to `done`. */
void handshakes_begin(Handshakes *handshakes, int socket, HandshakeDone *done, void *owner);

#endif
