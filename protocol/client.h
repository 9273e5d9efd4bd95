/*
 * The calling end of a connection, plain or TLS. Nothing here raises a signal.
 *
 * A failure for which trying again may help, such as a lost connection, is RPC_BUSY.
 */
#ifndef PROTOCOL_CLIENT_H
#define PROTOCOL_CLIENT_H

#include "protocol/address.h"
#include "protocol/inbox.h"
#include "protocol/tls.h"

typedef struct {
    int fd;              /* -1 while not connected */
    int interrupt;       /* -1, or a descriptor that fails every wait once it is readable; outlasts a connection */
    uint64_t timeout_ms; /* of each wait; 0 means none. It too outlasts a connection */
    TlsContext *tls_context;
    Tls *tls;
    Inbox inbox;
} Client;

/* Takes over a connected socket, or -1. If that socket blocks, so does every call here, without a timeout. */
void client_init(Client *client, int fd);
void client_close(Client *client);

/* Only a TLS address reads `files`. Fails with RPC_NOT_FOUND if nothing listens there. */
bool client_connect(Client *client, const Address *address, const TlsFiles *files, RpcError *error);

/* Waits for poll's events on any descriptor. With -1 for that, it sleeps, and the time's end is no failure. */
bool client_wait(const Client *client, int fd, short events, uint64_t timeout_ms, RpcError *error);

/*
 * For a caller that polls the socket itself. The first sends what it can from `*sent` on, and advances that. The second
 * reads once into the inbox. To move nothing is no failure.
 */
bool client_write_some(Client *client, const Buffer *messages, size_t *sent, RpcError *error);
bool client_read_some(Client *client, RpcError *error);

bool client_send(Client *client, const Buffer *message, RpcError *error);
bool client_receive(Client *client, InboxMessage *message, RpcError *error);

/*
 * Sends a call and waits for its result, which is valid until the client's next use. After a failure the client is
 * still connected only if the error is the daemon's own answer.
 */
bool client_call(Client *client, const Buffer *call, msgpack_object *value, RpcError *error);

#endif
