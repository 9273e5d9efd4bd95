/*
 * A game's own shaderd may be of any version, so its identity, which names its socket, is asked of the program itself.
 * It is asked on every dial, since the program may have been upgraded.
 */
#include "protocol/library/dial.h"

#include "protocol/launch.h"
#include "protocol/library/sized.h"
#include "protocol/params.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_MS = 10 * 1000 };

static bool copy_text(char **copy, const char *text)
{
    return !text || (*copy = strdup(text));
}

/* The daemon has another working folder, and the game may change its own. */
static bool copy_path(char **copy, const char *path)
{
    char folder[PATH_MAX];
    if (path[0] == '/' || !getcwd(folder, sizeof folder))
        return copy_text(copy, path);
    if (asprintf(copy, "%s/%s", folder, path) < 0)
        *copy = NULL;
    return *copy != NULL;
}

static bool copy_bundles(Route *route, const ShaderdOptions *options)
{
    if (options->bundle_count > 0 && !(route->bundles = calloc(options->bundle_count, sizeof *route->bundles)))
        return false;
    for (size_t i = 0; i < options->bundle_count && route->is_valid; i++)
        if (!options->bundles || !options->bundles[i])
            route->is_valid = RPC_FAIL(&route->fault, RPC_INVALID_REQUEST, "bundle %zu of the options is NULL", i);
        else if (!copy_path(&route->bundles[route->bundle_count++], options->bundles[i]))
            return false;
    return true;
}

bool dial_init(Route *route, const ShaderdOptions *options)
{
    ShaderdOptions ours = {0};
    *route = (Route){0};
    route->is_valid = !options || SIZED_READ(ShaderdOptions, &ours, options, &route->fault);
    route->timeout_ms = ours.timeout_ms ? ours.timeout_ms : DEFAULT_TIMEOUT_MS;
    return copy_text(&route->server, ours.server) && copy_text(&route->daemon, ours.daemon) &&
           copy_text(&route->tls_ca, ours.tls_ca) && copy_text(&route->tls_certificate, ours.tls_certificate) &&
           copy_text(&route->tls_key, ours.tls_key) && copy_bundles(route, &ours);
}

void dial_free(Route *route)
{
    free(route->server);
    free(route->daemon);
    free(route->tls_ca);
    free(route->tls_certificate);
    free(route->tls_key);
    for (size_t i = 0; i < route->bundle_count; i++)
        free(route->bundles[i]);
    free(route->bundles);
}

static bool reach(const Route *route, Client *client, RpcError *error)
{
    char path[PATH_MAX], identity[LAUNCH_IDENTITY_SIZE];
    Address address;

    if (!route->server) {
        const char *program = route->daemon ? route->daemon : launch_find_daemon(path);
        return launch_ask_identity(client, program, identity, error) && launch_user_socket(identity, &address, error) &&
               launch_connect(client, &address, program, error);
    }
    if (!address_parse(route->server, &address, error))
        return false;
    if (route->daemon)
        return launch_connect(client, &address, route->daemon, error);
    /* A game may exit while this thread still uses OpenSSL. */
    if (address.is_tls)
        OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
    return client_connect(client, &address, &(TlsFiles){route->tls_certificate, route->tls_key, route->tls_ca}, error);
}

static bool has_feature(const msgpack_object *hello, const char *name)
{
    const msgpack_object *features = pack_find(hello, "features", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; features && i < features->via.array.size; i++)
        if (pack_is_text(&features->via.array.ptr[i], name))
            return true;
    return false;
}

static uint64_t number_in(const msgpack_object *map, const char *key)
{
    const msgpack_object *number = map ? pack_find(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER) : NULL;
    return number ? number->via.u64 : UINT64_MAX;
}

static bool greet(Client *client, Greeting *greeting, RpcError *error)
{
    Buffer call = {0};
    msgpack_object hello;
    msgpack_packer packer = rpc_begin_call(&call, 0, "hello");
    msgpack_pack_map(&packer, 0);
    bool answered = client_call(client, &call, &hello, error);
    buffer_free(&call);
    if (!answered)
        return false;
    if (number_in(&hello, "protocol") != RPC_PROTOCOL_VERSION)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "the server does not speak version %d of shaderd's protocol",
                        RPC_PROTOCOL_VERSION);

    const msgpack_object *limits = pack_find(&hello, "limits", MSGPACK_OBJECT_MAP);
    *greeting = (Greeting){.has_digest = has_feature(&hello, "digest"),
                           .has_deadline = has_feature(&hello, "deadline"),
                           .has_cancel = has_feature(&hello, "cancel"),
                           .has_promote = has_feature(&hello, "promote"),
                           .in_flight = number_in(limits, "in_flight"),
                           .message_bytes = number_in(limits, "message_bytes")};
    return true;
}

/* A game runs without its bundles, only more slowly at first. So only a lost connection or "busy" fails the dial. */
static bool mount_bundles(const Route *route, Client *client, Greeting *greeting, RpcError *error)
{
    RpcMount mount = {.target = route->bundle_count > 0 ? shaderd_find_target(NULL) : NULL};
    for (size_t i = 0; i < route->bundle_count; i++) {
        Buffer call = {0};
        msgpack_object answer;
        mount.path = route->bundles[i];
        rpc_write_mount(&call, 0, &mount);
        bool is_mounted = client_call(client, &call, &answer, error);
        buffer_free(&call);
        if (!is_mounted && (client->fd < 0 || error->code == RPC_BUSY))
            return false;

        const msgpack_object *text = is_mounted ? pack_find(&answer, "warning", MSGPACK_OBJECT_STR) : NULL;
        if (!*greeting->warning && !is_mounted)
            memcpy(greeting->warning, error->message, sizeof greeting->warning);
        else if (!*greeting->warning && text)
            rpc_escape(greeting->warning, sizeof greeting->warning, text->via.str.ptr, text->via.str.size);
    }
    return true;
}

bool dial(const Route *route, Client *client, Greeting *greeting, RpcError *error)
{
    if (!route->is_valid) {
        *error = route->fault;
        return false;
    }
    if (reach(route, client, error) && greet(client, greeting, error) && mount_bundles(route, client, greeting, error))
        return true;
    client_close(client);
    return false;
}
