/*
 * Listening sockets, and the files of Unix ones.
 */
#ifndef DAEMON_LISTENER_H
#define DAEMON_LISTENER_H

#include "protocol/address.h"

#include <sys/stat.h>

typedef struct {
    Address address; /* with the port that the system chose, if 0 was asked for */
    int fd;
    struct stat file;
} Listener;

/* Takes the place of a socket that a dead daemon left. Of daemons that race for one address, exactly one wins. */
bool listener_open(Listener *listener, const Address *address, RpcError *error);

/* Removes the socket's file, unless another has taken its name. Call it before closing the socket. */
void listener_unlink(const Listener *listener);

#endif
