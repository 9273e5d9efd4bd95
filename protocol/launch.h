/*
 * The user's own daemon: where its program and its socket are, and starting it.
 */
#ifndef PROTOCOL_LAUNCH_H
#define PROTOCOL_LAUNCH_H

#include "protocol/client.h"

#include <limits.h>

enum { LAUNCH_IDENTITY_SIZE = 64 };

/* The value of an environment variable, if it is an absolute path: the XDG specification has others ignored. */
const char *launch_folder_from(const char *variable);

/* The socket has the compiler's identity in its name. This creates its folder, and checks that it is private. */
bool launch_user_socket(const char *identity, Address *address, RpcError *error);

/* The shaderd beside this program, or else the one installed with this library, or else a name for the PATH. */
const char *launch_find_daemon(char path[PATH_MAX]);

/* In these two, the client's timeout and interrupt apply. The first runs the program to ask it. */
bool launch_ask_identity(const Client *client, const char *program, char identity[LAUNCH_IDENTITY_SIZE],
                         RpcError *error);

/* Connects to a Unix socket, and first starts the program there if nothing listens. */
bool launch_connect(Client *client, const Address *address, const char *program, RpcError *error);

#endif
