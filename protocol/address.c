/*
 * Addresses, from and to text.
 */
#include "protocol/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool parse_unix(const char *path, Address *address, RpcError *error)
{
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address->local.sun_path)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a socket's path must have 1 to %zu bytes, and \"%s\" has %zu",
                        sizeof address->local.sun_path - 1, path, length);
    address->local.sun_family = AF_UNIX;
    memcpy(address->local.sun_path, path, length + 1);
    address->size = sizeof address->local;
    return true;
}

/* Both families keep the port in one place. A name has its port there too, until it is looked up. */
static void parse_host(Address *address, uint16_t port)
{
    const char *host = strcasecmp(address->host, "localhost") == 0 ? "127.0.0.1" : address->host;

    address->ipv4.sin_port = htons(port);
    if (inet_pton(AF_INET, host, &address->ipv4.sin_addr) == 1) {
        address->any.sa_family = AF_INET;
        address->size = sizeof address->ipv4;
    } else if (inet_pton(AF_INET6, host, &address->ipv6.sin6_addr) == 1) {
        address->any.sa_family = AF_INET6;
        address->size = sizeof address->ipv6;
    }
}

static bool parse_internet(const char *whole, const char *text, Address *address, RpcError *error)
{
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    unsigned long port = colon && isdigit((unsigned char)colon[1]) ? strtoul(colon + 1, &end, 10) : 0;
    if (!end || *end || port > UINT16_MAX)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"%s\" must end in a port from 0 to 65535", whole);

    int brackets = text[0] == '[' && colon[-1] == ']';
    int length =
        snprintf(address->host, ADDRESS_HOST_SIZE, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
    if (length == 0 || length >= ADDRESS_HOST_SIZE)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"%s\" needs a host of 1 to %d bytes", whole,
                        ADDRESS_HOST_SIZE - 1);
    parse_host(address, (uint16_t)port);
    return address->is_tls || address_is_local(address) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST,
                    "plain TCP is for loopback only (127.0.0.1, [::1] or localhost); \"%s\" needs TLS, as tls:%s",
                    address->host, text);
}

/* The text after the scheme, or NULL if it has another. */
static const char *after(const char *scheme, const char *text)
{
    return strncasecmp(text, scheme, strlen(scheme)) == 0 ? text + strlen(scheme) : NULL;
}

bool address_parse(const char *text, Address *address, RpcError *error)
{
    const char *path = after("unix:", text), *tcp = after("tcp:", text), *tls = after("tls:", text);

    memset(address, 0, sizeof *address);
    address->is_tls = tls != NULL;
    if (path)
        return parse_unix(path, address, error);
    if (tcp || tls)
        return parse_internet(text, tcp ? tcp : tls, address, error);
    return RPC_FAIL(error, RPC_INVALID_REQUEST, "an address is unix:PATH, tcp:HOST:PORT or tls:HOST:PORT, not \"%s\"",
                    text);
}

bool address_resolve(Address *address, RpcError *error)
{
    if (address->size > 0)
        return true;

    struct addrinfo *found;
    int cause = getaddrinfo(address->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (cause != 0)
        return RPC_FAIL(error, RPC_INTERNAL, "cannot find the host \"%s\": %s", address->host, gai_strerror(cause));

    /* A daemon that listens on 0.0.0.0 or on [::] has IPv4, but only the second has IPv6. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    in_port_t port = address->ipv4.sin_port;
    address->size = chosen->ai_addrlen;
    memcpy(&address->ipv6, chosen->ai_addr, chosen->ai_addrlen);
    address->ipv4.sin_port = port;
    freeaddrinfo(found);
    return true;
}

bool address_is_local(const Address *address)
{
    switch (address->any.sa_family) {
    case AF_UNIX: return true;
    case AF_INET: return ntohl(address->ipv4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    case AF_INET6: return IN6_IS_ADDR_LOOPBACK(&address->ipv6.sin6_addr);
    default: return false;
    }
}

const char *address_format(const Address *address, char text[ADDRESS_TEXT_SIZE])
{
    sa_family_t family = address->any.sa_family;
    if (family == AF_UNIX) {
        snprintf(text, ADDRESS_TEXT_SIZE, "unix:%.*s", (int)sizeof address->local.sun_path, address->local.sun_path);
        return text;
    }

    char digits[INET6_ADDRSTRLEN];
    const void *number = family == AF_INET6 ? (const void *)&address->ipv6.sin6_addr : &address->ipv4.sin_addr;
    const char *host = inet_ntop(family, number, digits, sizeof digits) ? digits : address->host;
    snprintf(text, ADDRESS_TEXT_SIZE, family == AF_INET6 ? "%s:[%s]:%u" : "%s:%s:%u", address->is_tls ? "tls" : "tcp",
             host, ntohs(address->ipv4.sin_port));
    return text;
}
