/*
 * The socket does not block. Each call that waits is a loop of one that does not and client_wait.
 */
#include "protocol/client.h"

#include "protocol/clock.h"
#include "protocol/message.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

void client_init(Client *client, int fd)
{
    *client = (Client){.fd = fd, .interrupt = -1};
    inbox_init(&client->inbox, &inbox_wide_limits);
}

void client_close(Client *client)
{
    tls_destroy(client->tls);
    tls_context_destroy(client->tls_context);
    if (client->fd >= 0)
        close(client->fd);
    inbox_free(&client->inbox);
    *client = (Client){.fd = -1, .interrupt = client->interrupt, .timeout_ms = client->timeout_ms};
    inbox_init(&client->inbox, &inbox_wide_limits);
}

static uint64_t end_of(uint64_t timeout_ms)
{
    return timeout_ms ? clock_after(timeout_ms) : CLOCK_NEVER;
}

bool client_wait(const Client *client, int fd, short events, uint64_t timeout_ms, RpcError *error)
{
    struct pollfd watched[] = {{.fd = fd, .events = events}, {.fd = client->interrupt, .events = POLLIN}};

    for (uint64_t end = end_of(timeout_ms); clock_now() < end;) {
        int count = poll(watched, 2, clock_poll_timeout(end));
        if (count < 0 && errno != EINTR)
            return RPC_FAIL(error, RPC_INTERNAL, "cannot wait for the daemon: %s", strerror(errno));
        if (count > 0)
            return !watched[1].revents || RPC_FAIL(error, RPC_CANCELLED, "the wait for the daemon was interrupted");
    }
    return fd < 0 || RPC_FAIL(error, RPC_INTERNAL, "the daemon did not answer in time");
}

static bool wait_for(const Client *client, short events, RpcError *error)
{
    return client_wait(client, client->fd, events, client->timeout_ms, error);
}

/* Returns 0 or an errno. A Unix socket whose backlog is full cannot be waited on, only tried again. */
static int connect_socket(Client *client, const Address *address)
{
    RpcError ignored;
    client->fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (client->fd < 0)
        return errno;
    if (address->any.sa_family != AF_UNIX)
        setsockopt(client->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    for (uint64_t end = end_of(client->timeout_ms); connect(client->fd, &address->any, address->size) != 0;) {
        int cause = errno;
        if (cause == EINPROGRESS) {
            if (!wait_for(client, POLLOUT, &ignored))
                return ETIMEDOUT;
            getsockopt(client->fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
        }
        if (cause != EAGAIN)
            return cause;
        if (clock_now() >= end || !client_wait(client, -1, 0, 1, &ignored))
            return ETIMEDOUT;
    }
    return 0;
}

static bool shake_hands(Client *client, const Address *address, RpcError *error)
{
    if (!(client->tls = tls_create(client->tls_context, client->fd, address->host)))
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    for (TlsStatus status; (status = tls_handshake(client->tls)) != TLS_DONE;) {
        if (status == TLS_FAILED)
            return RPC_FAIL(error, errno == EPROTO ? RPC_INTERNAL : RPC_BUSY, "the TLS handshake failed: %s",
                            tls_problem(client->tls));
        if (!wait_for(client, status == TLS_WANTS_READ ? POLLIN : POLLOUT, error))
            return false;
    }
    return true;
}

static bool open_connection(Client *client, Address address, const TlsFiles *files, RpcError *error)
{
    char text[ADDRESS_TEXT_SIZE];
    if (address.is_tls && !(client->tls_context = tls_context_create(TLS_CLIENT, files, error)))
        return false;
    if (!address_resolve(&address, error))
        return false;

    int cause = connect_socket(client, &address);
    if (cause == 0)
        return !address.is_tls || shake_hands(client, &address, error);
    RpcCode code = cause == ENOENT || cause == ECONNREFUSED ? RPC_NOT_FOUND : RPC_INTERNAL;
    return RPC_FAIL(error, cause == ECONNRESET ? RPC_BUSY : code, "no daemon answers at %s: %s",
                    address_format(&address, text), strerror(cause));
}

bool client_connect(Client *client, const Address *address, const TlsFiles *files, RpcError *error)
{
    client_close(client);
    if (open_connection(client, *address, files, error))
        return true;
    client_close(client);
    return false;
}

/* After a transfer that returned -1. */
static bool may_go_on(const Client *client, RpcError *error)
{
    if (errno == EAGAIN || errno == EINTR)
        return true;
    if (errno == EPROTO && client->tls)
        return RPC_FAIL(error, RPC_INTERNAL, "the TLS connection to the daemon failed: %s", tls_problem(client->tls));
    return RPC_FAIL(error, RPC_BUSY, "the connection to the daemon failed: %s", strerror(errno));
}

bool client_write_some(Client *client, const Buffer *messages, size_t *sent, RpcError *error)
{
    if (messages->failed)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    while (*sent < messages->size) {
        const uint8_t *rest = messages->data + *sent;
        size_t size = messages->size - *sent;
        ssize_t count = client->tls ? tls_send(client->tls, rest, size) : send(client->fd, rest, size, MSG_NOSIGNAL);
        if (count < 0)
            return may_go_on(client, error);
        *sent += (size_t)count;
    }
    return true;
}

static bool read_once(Client *client, bool *is_drained, RpcError *error)
{
    size_t size;
    uint8_t *space = inbox_space(&client->inbox, &size);
    if (!space)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    ssize_t count = client->tls ? tls_receive(client->tls, space, size) : recv(client->fd, space, size, 0);
    *is_drained = count < 0 && errno == EAGAIN;
    if (count < 0)
        return may_go_on(client, error);
    inbox_fill(&client->inbox, (size_t)count);
    return count > 0 || RPC_FAIL(error, RPC_BUSY, "the daemon closed the connection");
}

bool client_read_some(Client *client, RpcError *error)
{
    return read_once(client, &(bool){false}, error);
}

bool client_send(Client *client, const Buffer *message, RpcError *error)
{
    for (size_t sent = 0; client_write_some(client, message, &sent, error);) {
        if (sent == message->size)
            return true;
        if (!wait_for(client, POLLOUT, error))
            break;
    }
    return false;
}

bool client_receive(Client *client, InboxMessage *message, RpcError *error)
{
    InboxStatus status;
    while ((status = inbox_next(&client->inbox, message, error)) == INBOX_WAITING) {
        bool is_drained;
        if (!read_once(client, &is_drained, error) || (is_drained && !wait_for(client, POLLIN, error)))
            return false;
    }
    return status == INBOX_MESSAGE;
}

bool client_call(Client *client, const Buffer *call, msgpack_object *value, RpcError *error)
{
    /* A daemon that turned us away has said why, in an error or a TLS alert, even if it no longer reads. */
    InboxMessage reply;
    if ((client_send(client, call, error) || error->code == RPC_BUSY) && client_receive(client, &reply, error))
        return rpc_read_reply(&reply.object, value, error);
    client_close(client);
    return false;
}
