/*
 * A URL may hold a password, so no message quotes it.
 */
#include "daemon/farm/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A name, an IPv4 address or an IPv6 address in brackets, and perhaps a port. */
static bool is_host_and_port(const char *text)
{
    size_t length = *text == '[' ? strspn(text + 1, "0123456789abcdefABCDEF:.") + 1 : strcspn(text, ":");
    if (*text == '[' ? text[length++] != ']' : !names_is_plain(text, length))
        return false;
    const char *port = text + length + 1;
    return text[length] == '\0' || (text[length] == ':' && strspn(port, "0123456789") == strlen(port) &&
                                    strtoul(port, NULL, 10) - 1 < UINT16_MAX);
}

bool farm_settings_set_url(FarmSettings *farm, const char *text, RpcError *error)
{
    int scheme = strncmp(text, "nats://", 7) == 0 ? 7 : strncmp(text, "tls://", 6) == 0 ? 6 : 0;
    const char *at = strrchr(text, '@'), *host = at ? at + 1 : text + scheme;
    if (scheme == 0 || strlen(text) >= FARM_URL_SIZE || !is_host_and_port(host))
        return RPC_FAIL(error, RPC_INVALID_REQUEST,
                        "--farm needs nats://HOST:PORT or tls://HOST:PORT; USER:PASSWORD@ may precede the host");
    snprintf(farm->url, sizeof farm->url, "%s", text);
    snprintf(farm->address, sizeof farm->address, "%.*s%s", scheme, text, host);
    return true;
}

bool farm_settings_set_name(FarmSettings *farm, const char *text, RpcError *error)
{
    if (!names_is_node(text))
        return RPC_FAIL(error, RPC_INVALID_REQUEST,
                        "--farm-name needs up to %d letters, digits, dots, hyphens and underscores, not \"%.80s\"",
                        FARM_NAME_SIZE - 1, text);
    snprintf(farm->name, sizeof farm->name, "%s", text);
    return true;
}

bool farm_settings_check(const FarmSettings *farm, RpcError *error)
{
    if (!*farm->url)
        return !(farm->is_node || farm->is_required) ||
               RPC_FAIL(error, RPC_INVALID_REQUEST, "--%s needs --farm", farm->is_node ? "farm-node" : "require-farm");
    if (!*farm->cert != !*farm->key)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "--farm-cert and --farm-key go together");

    const char *const files[] = {farm->ca, farm->cert, farm->key, farm->credentials};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (*files[i] && access(files[i], R_OK) != 0)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "cannot read %s: %s", files[i], strerror(errno));
    return true;
}

bool farm_settings_want_tls(const FarmSettings *farm)
{
    return strncmp(farm->url, "tls:", 4) == 0 || *farm->ca || *farm->cert;
}
