/*
 * Addresses, from and to text. No name is ever looked up.
 */
#include "protocol/address.h"

#include <arpa/inet.h>
#include <ctype.h>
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

static bool parse_loopback(const char *host, uint16_t port, Address *address)
{
    struct in_addr ipv4;
    struct in6_addr ipv6;

    if (inet_pton(AF_INET, strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host, &ipv4) == 1) {
        address->ipv4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = ipv4};
        address->size = sizeof address->ipv4;
        return ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    if (inet_pton(AF_INET6, host, &ipv6) != 1)
        return false;
    address->ipv6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = ipv6};
    address->size = sizeof address->ipv6;
    return IN6_IS_ADDR_LOOPBACK(&ipv6);
}

static bool parse_tcp(const char *text, Address *address, RpcError *error)
{
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    unsigned long port = colon && isdigit((unsigned char)colon[1]) ? strtoul(colon + 1, &end, 10) : 0;
    if (!end || *end || port > UINT16_MAX)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"tcp:%s\" must end in a port from 0 to 65535", text);

    char host[ADDRESS_TEXT_SIZE];
    int brackets = text[0] == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
    if (!parse_loopback(host, (uint16_t)port, address))
        return RPC_FAIL(error, RPC_INVALID_REQUEST,
                        "TCP is for loopback only (127.0.0.1, [::1] or localhost), not for \"%s\"", host);
    return true;
}

bool address_parse(const char *text, Address *address, RpcError *error)
{
    memset(address, 0, sizeof *address);
    if (strncmp(text, "unix:", strlen("unix:")) == 0)
        return parse_unix(text + strlen("unix:"), address, error);
    if (strncmp(text, "tcp:", strlen("tcp:")) == 0)
        return parse_tcp(text + strlen("tcp:"), address, error);
    return RPC_FAIL(error, RPC_INVALID_REQUEST, "an address is unix:PATH or tcp:HOST:PORT, not \"%s\"", text);
}

const char *address_format(const Address *address, char text[ADDRESS_TEXT_SIZE])
{
    char host[INET_ADDRSTRLEN];

    if (address->any.sa_family == AF_UNIX)
        snprintf(text, ADDRESS_TEXT_SIZE, "unix:%s", address->local.sun_path);
    else if (address->any.sa_family == AF_INET6)
        snprintf(text, ADDRESS_TEXT_SIZE, "tcp:[::1]:%u", ntohs(address->ipv6.sin6_port));
    else if (inet_ntop(AF_INET, &address->ipv4.sin_addr, host, sizeof host))
        snprintf(text, ADDRESS_TEXT_SIZE, "tcp:%s:%u", host, ntohs(address->ipv4.sin_port));
    return text;
}
