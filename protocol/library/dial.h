/*
 * From a client's options to a daemon that has said hello and mounted their bundles. This blocks, for names, files and
 * a daemon's start.
 */
#ifndef PROTOCOL_LIBRARY_DIAL_H
#define PROTOCOL_LIBRARY_DIAL_H

#include "protocol/client.h"
#include "protocol/include/shaderd.h"

/* A copy of the options. */
typedef struct {
    char *server, *daemon, *tls_ca, *tls_certificate, *tls_key;
    char **bundles; /* absolute paths */
    size_t bundle_count;
    uint64_t timeout_ms;
    bool is_valid;
    RpcError fault;
} Route;

/* What a daemon said of itself. One of the first release has none of the features. */
typedef struct {
    bool has_digest, has_deadline, has_cancel, has_promote;
    uint64_t in_flight, message_bytes;
    char warning[RPC_MESSAGE_SIZE]; /* of the first bundle that it did not mount whole */
} Greeting;

/* Fails only when out of memory. The route is to be freed even then. */
bool dial_init(Route *route, const ShaderdOptions *options);
void dial_free(Route *route);

bool dial(const Route *route, Client *client, Greeting *greeting, RpcError *error);

#endif
