/*
 * One end of a connection, for a program that can block: shaderctl, and a worker.
 */
#ifndef PROTOCOL_CLIENT_H
#define PROTOCOL_CLIENT_H

#include "protocol/address.h"
#include "protocol/inbox.h"

typedef struct {
    int fd; /* -1 while not connected */
    Inbox inbox;
} Client;

/* Takes over a connected socket, or -1. */
void client_init(Client *client, int fd);
void client_close(Client *client);

/* Returns 0 or an errno. The timeout bounds the wait to connect, and each later wait; 0 means none. */
int client_connect(Client *client, const Address *address, uint64_t timeout_ms);

/* A lost connection is RPC_BUSY, since trying again may help. */
bool client_send(Client *client, const Buffer *message, RpcError *error);
bool client_receive(Client *client, InboxMessage *message, RpcError *error);

/*
 * Sends a call and waits for its result, which is valid until the client's next use. After a failure the client is
 * still connected only if the error is the daemon's own answer.
 */
bool client_call(Client *client, const Buffer *call, msgpack_object *value, RpcError *error);

#endif
