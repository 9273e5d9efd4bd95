/*
 * Reads go straight into the inbox. Writes are tried at once, and only a remainder goes through libuv's queue.
 */
#include "daemon/channel.h"

static void note_error(Channel *channel, int error)
{
    if (channel->error == 0)
        channel->error = error;
}

void channel_init(Channel *channel, uv_loop_t *loop, uv_handle_type type, const ScanLimits *limits,
                  ChannelEvent *on_event)
{
    *channel = (Channel){.on_event = on_event};
    inbox_init(&channel->inbox, limits);
    if (type == UV_TCP) {
        uv_tcp_init(loop, &channel->tcp);
        uv_tcp_nodelay(&channel->tcp, 1);
    } else {
        uv_pipe_init(loop, &channel->pipe, 0);
    }
}

static void on_closed(uv_handle_t *handle)
{
    Channel *channel = CONTAINER_OF(handle, Channel, handle);
    channel->state = CHANNEL_CLOSED;
    channel->on_event(channel);
}

void channel_close(Channel *channel)
{
    if (channel->state != CHANNEL_OPEN)
        return;
    channel->state = CHANNEL_CLOSING;
    uv_close(&channel->handle, on_closed);
}

void channel_free(Channel *channel)
{
    inbox_free(&channel->inbox);
    buffer_free(&channel->output);
    buffer_free(&channel->sending);
}

/* libuv turns an empty buffer into the error UV_ENOBUFS. */
static void on_space(uv_handle_t *handle, size_t suggested, uv_buf_t *space)
{
    (void)suggested;
    space->base = (char *)inbox_space(&CONTAINER_OF(handle, Channel, handle)->inbox, &space->len);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *space)
{
    (void)space;
    Channel *channel = CONTAINER_OF(stream, Channel, stream);
    if (count >= 0)
        inbox_fill(&channel->inbox, (size_t)count);
    else if (count == UV_EOF)
        channel->ended = true;
    else
        note_error(channel, (int)count);
    channel->on_event(channel);
}

void channel_set_reading(Channel *channel, bool reading)
{
    if (reading == channel->reading || channel->state != CHANNEL_OPEN)
        return;
    channel->reading = reading;
    note_error(channel, reading ? uv_read_start(&channel->stream, on_space, on_read) : uv_read_stop(&channel->stream));
}

static void on_written(uv_write_t *write, int status)
{
    Channel *channel = CONTAINER_OF(write, Channel, write);
    note_error(channel, status);
    buffer_clear(&channel->sending);
    if (channel->state != CHANNEL_OPEN)
        return;
    channel_flush(channel);
    channel->on_event(channel);
}

/* Returns how many bytes the socket took. */
static size_t try_write(Channel *channel, const uint8_t *data, size_t size)
{
    int count = uv_try_write(&channel->stream, &(uv_buf_t){.base = (char *)data, .len = size}, 1);
    if (count < 0 && count != UV_EAGAIN)
        note_error(channel, count);
    return count > 0 ? (size_t)count : 0;
}

/* Hands the output, from `offset` on, to libuv. */
static void queue_output(Channel *channel, size_t offset)
{
    if (channel->output.failed)
        note_error(channel, UV_ENOMEM);
    if (channel->error || offset == channel->output.size) {
        buffer_clear(&channel->output);
        return;
    }
    buffer_swap(&channel->output, &channel->sending);
    uv_buf_t rest = {.base = (char *)channel->sending.data + offset, .len = channel->sending.size - offset};
    note_error(channel, uv_write(&channel->write, &channel->stream, &rest, 1, on_written));
}

void channel_flush(Channel *channel)
{
    const Buffer *output = &channel->output;
    if (channel->sending.size == 0 && channel->state == CHANNEL_OPEN)
        queue_output(channel, output->size && !output->failed ? try_write(channel, output->data, output->size) : 0);
}

void channel_send(Channel *channel, const uint8_t *data, size_t size)
{
    size_t sent = channel_backlog(channel) == 0 ? try_write(channel, data, size) : 0;
    buffer_append(&channel->output, data + sent, size - sent);
    if (channel->sending.size == 0)
        queue_output(channel, 0);
}

size_t channel_backlog(const Channel *channel)
{
    return channel->output.size + channel->sending.size;
}
