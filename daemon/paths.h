/*
 * Where things are when no flag says: the user's own daemon, cache and config file.
 */
#ifndef DAEMON_PATHS_H
#define DAEMON_PATHS_H

#include "protocol/address.h"

#include <limits.h>

/* The socket has the compiler's identity in its name. This creates its folder, and checks that it is private. */
bool paths_user_socket(Address *address, RpcError *error);

bool paths_user_cache(char path[PATH_MAX], RpcError *error);
bool paths_user_config(char path[PATH_MAX], RpcError *error);

/* What `path` means when it stands in `file`: "~/" is the user's home, and a relative one starts beside the file. */
void paths_anchor(const char *file, const char *path, char *out, size_t capacity);

#endif
