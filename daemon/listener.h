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
    bool is_adopted;
    struct stat file;
} Listener;

/*
 * Takes the place of a socket that a dead daemon left. Of daemons that race for one address, exactly one wins. A Unix
 * socket is for this user, and for `group` unless that is -1.
 */
bool listener_open(Listener *listener, const Address *address, gid_t group, RpcError *error);

/* For a socket that is listening already, and whose file is another's. It fails if strangers could call. */
bool listener_adopt(Listener *listener, int fd, bool is_tls, RpcError *error);

/* Removes the socket's file, unless another has taken its name. Call it before closing the socket. */
void listener_unlink(const Listener *listener);

#endif
