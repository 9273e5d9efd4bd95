/*
 * Where things are when no flag says: the user's own daemon, and the user's cache.
 */
#ifndef DAEMON_PATHS_H
#define DAEMON_PATHS_H

#include "protocol/address.h"

#include <limits.h>

/* The socket has the compiler's identity in its name. This creates its folder, and checks that it is private. */
bool paths_user_socket(Address *address, RpcError *error);

bool paths_user_cache(char path[PATH_MAX], RpcError *error);

#endif
