/*
 * Where a daemon listens: "unix:PATH" or "tcp:HOST:PORT". The wire has no authentication, so HOST must be loopback.
 */
#ifndef PROTOCOL_ADDRESS_H
#define PROTOCOL_ADDRESS_H

#include "protocol/error.h"

#include <netinet/in.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { ADDRESS_TEXT_SIZE = 128 };

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    };
    socklen_t size;
} Address;

bool address_parse(const char *text, Address *address, RpcError *error);

/* Returns `text`. */
const char *address_format(const Address *address, char text[ADDRESS_TEXT_SIZE]);

#endif
