/*
 * A socket on the event loop, with an inbox for what arrives and a buffer for what is to leave. It joins the daemon to
 * a client or to a worker.
 */
#ifndef DAEMON_CHANNEL_H
#define DAEMON_CHANNEL_H

#include "daemon/container.h"
#include "protocol/inbox.h"
#include "protocol/tls.h"

#include <uv.h>

typedef struct Channel Channel;

/* Comes from the loop, never from within a call here: bytes arrived or left, or the state changed. */
typedef void ChannelEvent(Channel *channel);

typedef enum { CHANNEL_OPEN, CHANNEL_CLOSING, CHANNEL_CLOSED } ChannelState;

/* A connected socket. */
typedef struct {
    int socket;
    Tls *tls; /* NULL, or past its handshake */
} Peer;

struct Channel {
    uv_poll_t poll;
    int polled_events;
    Peer peer;
    ChannelEvent *on_event;
    ChannelState state;
    Inbox inbox;
    Buffer output;  /* append here, then flush */
    Buffer sending; /* what the socket took only a part of */
    size_t sending_from;
    uint64_t bytes_read, bytes_written;
    bool reading;
    bool ended; /* the peer will send no more */
    int error;  /* the first errno; EPIPE also for a peer that is known to be gone */
};

void peer_close(Peer peer);

/* Takes over the peer, and closes it on failure. */
bool channel_open(Channel *channel, uv_loop_t *loop, Peer peer, const ScanLimits *limits, ChannelEvent *on_event);

/* The last event has the state CHANNEL_CLOSED. After it, call channel_free. */
void channel_close(Channel *channel);
void channel_free(Channel *channel);

void channel_set_reading(Channel *channel, bool reading);
void channel_flush(Channel *channel);

/* The same as appending and flushing, but copies only what the socket does not take at once. */
void channel_send(Channel *channel, const uint8_t *data, size_t size);

/* Ends our side of the stream. There must be no backlog. */
void channel_finish(Channel *channel);

/* Bytes that the socket has yet to take. */
size_t channel_backlog(const Channel *channel);

/* Gives back the memory of the buffers that are empty. */
void channel_shrink(Channel *channel);

#endif
