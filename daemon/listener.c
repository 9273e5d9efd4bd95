/*
 * A socket file is stale if connecting to it is refused. That is also true between another daemon's bind and its
 * listen, so both steps, and the test, happen under a lock on the folder.
 */
#include "daemon/listener.h"

#include "cache/folder.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

static int open_socket(const Address *address)
{
    return socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool is_stale(const Address *address)
{
    int probe = open_socket(address);
    if (probe < 0)
        return false;
    bool refused = connect(probe, &address->any, address->size) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

/* This and the three below return NULL, or the cause of a failure. */
static const char *bind_and_listen(const Listener *listener)
{
    if (bind(listener->fd, &listener->address.any, listener->address.size) != 0 || listen(listener->fd, SOMAXCONN) != 0)
        return strerror(errno);
    return NULL;
}

/* The group is set first, so that no other ever has the right to connect. */
static const char *share(const char *path, gid_t group, mode_t mode)
{
    if (group != (gid_t)-1 && (lchown(path, (uid_t)-1, group) != 0 || chmod(path, mode) != 0))
        return errno == EPERM ? "this user is not in the socket-group" : strerror(errno);
    return NULL;
}

static const char *listen_unix(Listener *listener, gid_t group)
{
    const char *path = listener->address.local.sun_path, *cause = NULL;
    Address copy = listener->address;
    const char *folder = dirname(copy.local.sun_path);
    bool is_new = access(folder, F_OK) != 0;
    if (!cache_folder_create(folder))
        return strerror(errno);
    if (is_new && (cause = share(folder, group, S_IRWXU | S_IXGRP)))
        return cause;

    int lock = cache_folder_lock(folder);
    if (lstat(path, &listener->file) == 0) {
        if (!S_ISSOCK(listener->file.st_mode))
            cause = "a file that is not a socket has that name";
        else if (!is_stale(&listener->address))
            cause = "another daemon is listening there";
        else
            unlink(path);
    }
    /* On Linux the file takes its mode from the socket. */
    fchmod(listener->fd, S_IRUSR | S_IWUSR);
    if (!cause)
        cause = bind_and_listen(listener);
    if (!cause && lstat(path, &listener->file) == 0 &&
        (cause = share(path, group, S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP)))
        unlink(path);
    cache_folder_unlock(lock);
    return cause;
}

static const char *listen_tcp(Listener *listener)
{
    setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    const char *cause = bind_and_listen(listener);
    if (!cause)
        getsockname(listener->fd, &listener->address.any, &listener->address.size);
    return cause;
}

bool listener_open(Listener *listener, const Address *address, gid_t group, RpcError *error)
{
    *listener = (Listener){.address = *address, .fd = open_socket(address)};
    const char *cause;
    if (listener->fd < 0)
        cause = strerror(errno);
    else
        cause = address->any.sa_family == AF_UNIX ? listen_unix(listener, group) : listen_tcp(listener);
    if (!cause)
        return true;

    char text[ADDRESS_TEXT_SIZE];
    rpc_set_error(error, RPC_INTERNAL, "cannot listen on %s: %s", address_format(address, text), cause);
    if (listener->fd >= 0)
        close(listener->fd);
    return false;
}

bool listener_adopt(Listener *listener, int fd, bool is_tls, RpcError *error)
{
    Address *address = &listener->address;
    char text[ADDRESS_TEXT_SIZE];
    *listener = (Listener){.address = {.size = sizeof address->local, .is_tls = is_tls}, .fd = fd, .is_adopted = true};
    if (getsockname(fd, &address->any, &address->size) != 0)
        return RPC_FAIL(error, RPC_INTERNAL, "cannot use a socket from systemd: %s", strerror(errno));
    if (address->any.sa_family == AF_UNIX && address->local.sun_path[0] == '\0')
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "systemd passed an abstract socket, which every user could call");
    return is_tls || address_is_local(address) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST,
                    "systemd passed %s, which is beyond loopback and so needs TLS: set FileDescriptorName=tls",
                    address_format(address, text));
}

void listener_unlink(const Listener *listener)
{
    const char *path = listener->address.local.sun_path;
    struct stat now;
    if (!listener->is_adopted && listener->address.any.sa_family == AF_UNIX && lstat(path, &now) == 0 &&
        now.st_dev == listener->file.st_dev && now.st_ino == listener->file.st_ino)
        unlink(path);
}
