/*
 * Reads go straight into the inbox, and each turn of the loop makes just one, of bounded size: a client that sends
 * without pause holds up the others for that long. Writes are tried at once.
 */
#include "daemon/channel.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_READ = 64 << 10 };

static void on_ready(uv_poll_t *poll, int status, int events);

void peer_close(Peer peer)
{
    tls_destroy(peer.tls);
    close(peer.socket);
}

static void note_error(Channel *channel, int error)
{
    if (channel->error == 0 && error != EAGAIN && error != EINTR)
        channel->error = error;
}

static void update_poll(Channel *channel)
{
    int events = (channel->reading ? UV_READABLE : 0) | (channel->sending.size > 0 ? UV_WRITABLE : 0);
    if (events != channel->polled_events && channel->state == CHANNEL_OPEN)
        note_error(channel, -uv_poll_start(&channel->poll, events, on_ready));
    channel->polled_events = events;
}

bool channel_open(Channel *channel, uv_loop_t *loop, Peer peer, const ScanLimits *limits, ChannelEvent *on_event)
{
    *channel = (Channel){.peer = peer, .on_event = on_event};
    inbox_init(&channel->inbox, limits);
    if (uv_poll_init(loop, &channel->poll, peer.socket) == 0)
        return true;
    peer_close(peer);
    return false;
}

static void on_closed(uv_handle_t *handle)
{
    Channel *channel = CONTAINER_OF(handle, Channel, poll);
    channel->state = CHANNEL_CLOSED;
    channel->on_event(channel);
}

void channel_close(Channel *channel)
{
    if (channel->state != CHANNEL_OPEN)
        return;
    channel->state = CHANNEL_CLOSING;
    uv_close((uv_handle_t *)&channel->poll, on_closed);
    peer_close(channel->peer);
}

void channel_free(Channel *channel)
{
    inbox_free(&channel->inbox);
    buffer_free(&channel->output);
    buffer_free(&channel->sending);
}

/* A peer that has only stopped sending is still owed its replies. A Unix socket can tell the two apart. */
static void note_end(Channel *channel)
{
    struct pollfd socket = {.fd = channel->peer.socket};
    channel->ended = true;
    if (poll(&socket, 1, 0) == 1 && socket.revents & POLLHUP)
        note_error(channel, EPIPE);
}

static void read_some(Channel *channel)
{
    const Peer *peer = &channel->peer;
    size_t size;
    uint8_t *space = inbox_space(&channel->inbox, &size);
    if (!space) {
        note_error(channel, ENOMEM);
        return;
    }

    size = MIN(size, MOST_READ);
    ssize_t count = peer->tls ? tls_receive(peer->tls, space, size) : recv(peer->socket, space, size, 0);
    if (count > 0) {
        inbox_fill(&channel->inbox, (size_t)count);
        channel->bytes_read += (size_t)count;
    } else if (count == 0) {
        note_end(channel);
    } else {
        note_error(channel, errno);
    }
}

/* Returns how many bytes the socket took. */
static size_t write_some(Channel *channel, const uint8_t *data, size_t size)
{
    const Peer *peer = &channel->peer;
    size_t sent = 0;

    while (sent < size && channel->error == 0) {
        ssize_t count = peer->tls ? tls_send(peer->tls, data + sent, size - sent)
                                  : send(peer->socket, data + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0) {
            note_error(channel, errno);
            break;
        }
        sent += (size_t)count;
    }
    channel->bytes_written += sent;
    return sent;
}

/* Leaves what the socket did not take of the output, from `offset` on, for when it has room. */
static void hold_output(Channel *channel, size_t offset)
{
    if (channel->output.failed)
        note_error(channel, ENOMEM);
    if (channel->error || offset == channel->output.size) {
        buffer_clear(&channel->output);
    } else {
        buffer_swap(&channel->output, &channel->sending);
        channel->sending_from = offset;
    }
    update_poll(channel);
}

void channel_flush(Channel *channel)
{
    const Buffer *output = &channel->output;
    if (channel->sending.size == 0 && channel->state == CHANNEL_OPEN)
        hold_output(channel, output->failed ? 0 : write_some(channel, output->data, output->size));
}

static void resume_sending(Channel *channel)
{
    Buffer *sending = &channel->sending;
    size_t from = channel->sending_from;
    channel->sending_from += write_some(channel, sending->data + from, sending->size - from);
    if (channel->sending_from < sending->size)
        return;
    buffer_clear(sending);
    channel->sending_from = 0;
    channel_flush(channel);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    Channel *channel = CONTAINER_OF(poll, Channel, poll);

    /* libuv has one status for every error of the socket. */
    if (status < 0) {
        int cause = 0;
        getsockopt(channel->peer.socket, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
        note_error(channel, cause ? cause : EIO);
    }
    if (events & UV_WRITABLE && channel->sending.size > 0)
        resume_sending(channel);
    if (events & UV_READABLE && channel->reading)
        read_some(channel);
    channel->on_event(channel);
}

void channel_set_reading(Channel *channel, bool reading)
{
    channel->reading = reading;
    update_poll(channel);
}

void channel_send(Channel *channel, const uint8_t *data, size_t size)
{
    size_t sent = channel_backlog(channel) == 0 ? write_some(channel, data, size) : 0;
    buffer_append(&channel->output, data + sent, size - sent);
    if (channel->sending.size == 0)
        hold_output(channel, 0);
}

void channel_finish(Channel *channel)
{
    if (channel->peer.tls)
        tls_finish(channel->peer.tls);
    shutdown(channel->peer.socket, SHUT_WR);
}

size_t channel_backlog(const Channel *channel)
{
    return channel->output.size + channel->sending.size - channel->sending_from;
}

void channel_shrink(Channel *channel)
{
    if (!inbox_has_bytes(&channel->inbox))
        inbox_free(&channel->inbox);
    if (channel_backlog(channel) == 0) {
        buffer_free(&channel->output);
        buffer_free(&channel->sending);
    }
}
