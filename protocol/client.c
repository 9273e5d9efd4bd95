/*
 * Blocking sends and receives.
 */
#include "protocol/client.h"

#include "protocol/message.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

void client_init(Client *client, int fd)
{
    client->fd = fd;
    inbox_init(&client->inbox, &inbox_wide_limits);
}

void client_close(Client *client)
{
    if (client->fd >= 0)
        close(client->fd);
    inbox_free(&client->inbox);
    client_init(client, -1);
}

int client_connect(Client *client, const Address *address, uint64_t timeout_ms)
{
    client_close(client);
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;

    struct timeval timeout = {.tv_sec = (time_t)(timeout_ms / 1000),
                              .tv_usec = (suseconds_t)(timeout_ms % 1000 * 1000)};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (address->any.sa_family != AF_UNIX)
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    if (connect(fd, &address->any, address->size) != 0) {
        int cause = errno == EAGAIN || errno == EINPROGRESS ? ETIMEDOUT : errno;
        close(fd);
        return cause;
    }
    client->fd = fd;
    return 0;
}

static bool fail_transfer(RpcError *error)
{
    if (errno == EAGAIN)
        return RPC_FAIL(error, RPC_INTERNAL, "the daemon did not answer in time");
    return RPC_FAIL(error, RPC_BUSY, "the connection to the daemon failed: %s", strerror(errno));
}

bool client_send(Client *client, const Buffer *message, RpcError *error)
{
    if (message->failed)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    for (size_t sent = 0; sent < message->size;) {
        ssize_t count = send(client->fd, message->data + sent, message->size - sent, MSG_NOSIGNAL);
        if (count >= 0)
            sent += (size_t)count;
        else if (errno != EINTR)
            return fail_transfer(error);
    }
    return true;
}

bool client_receive(Client *client, InboxMessage *message, RpcError *error)
{
    InboxStatus status;
    while ((status = inbox_next(&client->inbox, message, error)) == INBOX_WAITING) {
        size_t size;
        uint8_t *space = inbox_space(&client->inbox, &size);
        if (!space)
            return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

        ssize_t count = recv(client->fd, space, size, 0);
        if (count == 0)
            return RPC_FAIL(error, RPC_BUSY, "the daemon closed the connection");
        if (count > 0)
            inbox_fill(&client->inbox, (size_t)count);
        else if (errno != EINTR)
            return fail_transfer(error);
    }
    return status == INBOX_MESSAGE;
}

bool client_call(Client *client, const Buffer *call, msgpack_object *value, RpcError *error)
{
    InboxMessage reply;
    if (client_send(client, call, error) && client_receive(client, &reply, error))
        return rpc_read_reply(&reply.object, value, error);
    client_close(client);
    return false;
}
