/*
 * shaderctl has the identity of the shaderd beside it, so it need not ask for that.
 */
#include "daemon/shaderctl/link.h"

#include "daemon/paths.h"
#include "protocol/launch.h"

enum { CALL_ATTEMPTS = 3 }; /* the user's daemon may be stopping just as we call */

bool link_connect(Link *link, RpcError *error)
{
    link->client.timeout_ms = link->timeout_ms;
    return (link->is_named || paths_user_socket(&link->address, error)) &&
           client_connect(&link->client, &link->address, &link->tls, error);
}

bool link_open(Link *link, RpcError *error)
{
    char path[PATH_MAX];
    return link_connect(link, error) ||
           (!link->is_named && error->code == RPC_NOT_FOUND &&
            launch_connect(&link->client, &link->address, launch_find_daemon(path), error));
}

bool link_call(Link *link, const Buffer *call, msgpack_object *value, RpcError *error)
{
    for (int attempt = 1;; attempt++) {
        if (link_open(link, error) && client_call(&link->client, call, value, error))
            return true;
        if (link->is_named || error->code != RPC_BUSY || attempt == CALL_ATTEMPTS)
            return false;
    }
}
