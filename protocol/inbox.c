/*
 * Framing: the scan finds a message's end, and only then does msgpack-c decode it.
 */
#include "protocol/inbox.h"

#include <inttypes.h>
#include <string.h>

enum { READ_SIZE = 64 << 10, LEAST_READ_SIZE = 16 << 10, ZONE_SIZE = 4 << 10 };

const ScanLimits inbox_wide_limits = {.bytes = 1 << 30, .depth = SCAN_MAX_DEPTH, .objects = 1 << 22};

void inbox_init(Inbox *inbox, const ScanLimits *limits)
{
    *inbox = (Inbox){.limits = *limits};
    scan_start(&inbox->scan);
}

void inbox_free(Inbox *inbox)
{
    buffer_free(&inbox->buffer);
    msgpack_zone_free(inbox->zone);
    inbox->zone = NULL;
    inbox->start = 0;
}

bool inbox_has_bytes(const Inbox *inbox)
{
    return inbox->start < inbox->buffer.size;
}

uint8_t *inbox_space(Inbox *inbox, size_t *size)
{
    Buffer *buffer = &inbox->buffer;

    if (buffer->capacity - buffer->size < LEAST_READ_SIZE) {
        if (inbox->start > 0) {
            buffer->size -= inbox->start;
            memmove(buffer->data, buffer->data + inbox->start, buffer->size);
            inbox->start = 0;
        }
        buffer_reserve(buffer, READ_SIZE);
    }
    *size = buffer->failed ? 0 : buffer->capacity - buffer->size;
    return buffer->failed ? NULL : buffer->data + buffer->size;
}

void inbox_fill(Inbox *inbox, size_t size)
{
    inbox->buffer.size += size;
}

static ScanStatus scan_unread(Inbox *inbox, const ScanLimits *limits)
{
    if (!inbox_has_bytes(inbox))
        return SCAN_INCOMPLETE;
    return scan_resume(&inbox->scan, inbox->buffer.data + inbox->start, inbox->buffer.size - inbox->start, limits);
}

/* Drops what has arrived of a refused message. */
static ScanStatus skip(Inbox *inbox)
{
    ScanStatus status = scan_unread(inbox, NULL);
    size_t unread = inbox->buffer.size - inbox->start;
    size_t dropped = inbox->scan.size < unread ? inbox->scan.size : unread;

    inbox->start += dropped;
    inbox->scan.size -= dropped;
    if (status == SCAN_COMPLETE) {
        inbox->skipping = false;
        scan_start(&inbox->scan);
    }
    return status;
}

static InboxStatus decode(Inbox *inbox, InboxMessage *message, RpcError *error)
{
    size_t offset = 0;
    message->size = inbox->scan.size;
    inbox->start += message->size;
    scan_start(&inbox->scan);

    if (!inbox->zone)
        inbox->zone = msgpack_zone_new(ZONE_SIZE);
    message->zone = inbox->zone;
    if (inbox->zone && msgpack_unpack((const char *)message->bytes, message->size, &offset, inbox->zone,
                                      &message->object) == MSGPACK_UNPACK_SUCCESS)
        return INBOX_MESSAGE;
    rpc_set_error(error, RPC_INTERNAL, "out of memory for a message of %zu bytes", message->size);
    return INBOX_BROKEN;
}

static InboxStatus refuse(Inbox *inbox, RpcError *error, const char *what, uint64_t limit, const char *setting)
{
    inbox->skipping = true;
    rpc_set_error(error, RPC_LIMIT, "the message has more than %" PRIu64 " %s (%s)", limit, what, setting);
    return INBOX_REFUSED;
}

static bool starts_array(uint8_t tag)
{
    return (tag & 0xf0) == 0x90 || tag == 0xdc || tag == 0xdd;
}

InboxStatus inbox_next(Inbox *inbox, InboxMessage *message, RpcError *error)
{
    const ScanLimits *limits = &inbox->limits;
    *message = (InboxMessage){0};
    if (inbox->zone)
        msgpack_zone_clear(inbox->zone);

    ScanStatus status = inbox->skipping ? skip(inbox) : SCAN_INCOMPLETE;
    if (!inbox_has_bytes(inbox)) {
        buffer_clear(&inbox->buffer);
        inbox->start = 0;
        return INBOX_WAITING;
    }
    if (!inbox->skipping) {
        message->bytes = inbox->buffer.data + inbox->start;
        message->size = inbox->buffer.size - inbox->start;
        status = scan_unread(inbox, limits);

        /* Another protocol's first byte may announce a long string, for whose end we would wait in vain. */
        if (status <= SCAN_INCOMPLETE && !starts_array(message->bytes[0])) {
            rpc_set_error(error, RPC_INVALID_REQUEST,
                          "not MessagePack-RPC: a message is an array, but this starts with the byte 0x%02x",
                          message->bytes[0]);
            return INBOX_BROKEN;
        }
    }

    switch (status) {
    case SCAN_COMPLETE: return decode(inbox, message, error);
    case SCAN_INCOMPLETE: return INBOX_WAITING;
    case SCAN_TOO_LARGE: return refuse(inbox, error, "bytes", limits->bytes, "max-message-size");
    case SCAN_TOO_DEEP: return refuse(inbox, error, "levels of depth", limits->depth, "max-message-depth");
    case SCAN_TOO_MANY: return refuse(inbox, error, "objects", limits->objects, "max-message-objects");
    case SCAN_MALFORMED: break;
    }
    rpc_set_error(error, RPC_INVALID_REQUEST, "malformed MessagePack: no object starts with the byte 0xc1");
    return INBOX_BROKEN;
}
