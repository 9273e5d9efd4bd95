/*
 * Where a daemon listens: "unix:PATH", "tcp:HOST:PORT" or "tls:HOST:PORT". Plain TCP has no authentication, so its
 * HOST must be loopback.
 */
#ifndef PROTOCOL_ADDRESS_H
#define PROTOCOL_ADDRESS_H

#include "protocol/error.h"

#include <netinet/in.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { ADDRESS_HOST_SIZE = 256, ADDRESS_TEXT_SIZE = ADDRESS_HOST_SIZE + 16 };

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    };
    socklen_t size; /* 0 while a host's name has not been looked up */
    bool is_tls;
    char host[ADDRESS_HOST_SIZE]; /* as it was written, for TLS to check the certificate against */
} Address;

/* Never blocks. */
bool address_parse(const char *text, Address *address, RpcError *error);

/* Looks up the host's name, if the address needs that. This can block for seconds. */
bool address_resolve(Address *address, RpcError *error);

/* Whether only this machine can reach it. */
bool address_is_local(const Address *address);

/* Returns `text`. */
const char *address_format(const Address *address, char text[ADDRESS_TEXT_SIZE]);

#endif
