/*
 * A socket on the event loop, with an inbox for what arrives and a buffer for what is to leave. It joins the daemon to
 * a client or to a worker.
 */
#ifndef DAEMON_CHANNEL_H
#define DAEMON_CHANNEL_H

#include "daemon/container.h"
#include "protocol/inbox.h"

#include <uv.h>

typedef struct Channel Channel;

/* Comes from the loop, never from within a call here: bytes arrived or left, or the state changed. */
typedef void ChannelEvent(Channel *channel);

typedef enum { CHANNEL_OPEN, CHANNEL_CLOSING, CHANNEL_CLOSED } ChannelState;

struct Channel {
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_pipe_t pipe;
        uv_tcp_t tcp;
    };
    ChannelEvent *on_event;
    ChannelState state;
    Inbox inbox;
    Buffer output;  /* append here, then flush */
    Buffer sending; /* what libuv is writing */
    uv_write_t write;
    bool reading;
    bool ended; /* the peer will send no more */
    int error;  /* the first of libuv's errors */
};

/* `type` is UV_NAMED_PIPE or UV_TCP. The caller then gives the stream its socket. */
void channel_init(Channel *channel, uv_loop_t *loop, uv_handle_type type, const ScanLimits *limits,
                  ChannelEvent *on_event);

/* The last event has the state CHANNEL_CLOSED. After it, call channel_free. */
void channel_close(Channel *channel);
void channel_free(Channel *channel);

void channel_set_reading(Channel *channel, bool reading);
void channel_flush(Channel *channel);

/* The same as appending and flushing, but copies only what the socket does not take at once. */
void channel_send(Channel *channel, const uint8_t *data, size_t size);

/* Bytes that the socket has yet to take. */
size_t channel_backlog(const Channel *channel);

#endif
