/*
 * shaderctl's way to a daemon: the one that --server names, or else the user's own, which it starts if need be.
 */
#ifndef DAEMON_SHADERCTL_LINK_H
#define DAEMON_SHADERCTL_LINK_H

#include "protocol/client.h"

typedef struct {
    Address address;
    bool is_named; /* by --server; otherwise the address is filled in on connecting */
    TlsFiles tls;
    uint64_t timeout_ms;
    Client client;
} Link;

/* Starts nothing. Fails with RPC_NOT_FOUND if no daemon is there. */
bool link_connect(Link *link, RpcError *error);

/* Connects, and starts the user's daemon if it must. */
bool link_open(Link *link, RpcError *error);

/* Opens, and makes one call. The result is valid until the link's next use. */
bool link_call(Link *link, const Buffer *call, msgpack_object *value, RpcError *error);

#endif
