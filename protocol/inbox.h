/*
 * Cuts a stream of bytes into messages. The caller reads straight into the inbox, and a decoded message points into
 * it, so the bytes are not copied and a warm inbox allocates nothing.
 */
#ifndef PROTOCOL_INBOX_H
#define PROTOCOL_INBOX_H

#include "protocol/buffer.h"
#include "protocol/error.h"
#include "protocol/scan.h"

#include <msgpack.h>

typedef struct {
    Buffer buffer;
    size_t start; /* of the message being scanned */
    Scan scan;
    ScanLimits limits;
    bool skipping; /* the rest of a refused message */
    msgpack_zone *zone;
} Inbox;

/* Valid until the next call on its inbox. */
typedef struct {
    msgpack_object object;
    const uint8_t *bytes;
    size_t size;
    msgpack_zone *zone; /* for memory that should live just as long */
} InboxMessage;

typedef enum {
    INBOX_MESSAGE,
    INBOX_WAITING,
    INBOX_REFUSED, /* past a limit: only the bytes so far are given, and the inbox will skip the rest */
    INBOX_BROKEN,  /* no later message can be found */
} InboxStatus;

/* For a peer that needs no bounds of its own, such as a daemon's replies. */
extern const ScanLimits inbox_wide_limits;

void inbox_init(Inbox *inbox, const ScanLimits *limits);
void inbox_free(Inbox *inbox);

/* Where to read to, or NULL when out of memory. Say how much arrived with inbox_fill. */
uint8_t *inbox_space(Inbox *inbox, size_t *size);
void inbox_fill(Inbox *inbox, size_t size);

InboxStatus inbox_next(Inbox *inbox, InboxMessage *message, RpcError *error);

/* Whether bytes are here that inbox_next has not given out. */
bool inbox_has_bytes(const Inbox *inbox);

#endif
