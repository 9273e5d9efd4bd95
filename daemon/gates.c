/*
 * Opening sockets and accepting on them. No socket beyond loopback is ever served without TLS, whoever opened it.
 */
#include "daemon/gates.h"

#include "daemon/log.h"
#include "daemon/machine.h"
#include "daemon/paths.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { PAUSE_MS = 100, SPARE_FDS = 32 };

static void on_connection(uv_poll_t *poll, int status, int events);

static void close_listener(const Gate *gate)
{
    listener_unlink(&gate->listener);
    close(gate->listener.fd);
}

/* FileDescriptorName= in the socket unit says what a socket is for. */
static bool adopt(Gates *gates, int fd, const char *name, RpcError *error)
{
    Gate *gate = &gates->each[gates->count];
    bool has_tls = strcmp(name, "tls") == 0 || strcmp(name, "metrics-tls") == 0;
    gate->serves_metrics = strcmp(name, "metrics") == 0 || strcmp(name, "metrics-tls") == 0;

    if (gates->count == SETTINGS_MAX_LISTENERS)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "systemd passed more than %d sockets", SETTINGS_MAX_LISTENERS);
    if (sd_is_socket(fd, AF_UNSPEC, SOCK_STREAM, true) <= 0)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "systemd must pass listening sockets: ListenStream=, Accept=no");
    if (!listener_adopt(&gate->listener, fd, has_tls, error))
        return false;
    gates->count++;
    return true;
}

static bool adopt_all(Gates *gates, RpcError *error)
{
    char **names = NULL;
    int count = sd_listen_fds_with_names(true, &names);
    bool adopted =
        count >= 0 || RPC_FAIL(error, RPC_INTERNAL, "cannot take the sockets from systemd: %s", strerror(-count));

    for (int i = 0; i < count; i++) {
        adopted = adopted && adopt(gates, SD_LISTEN_FDS_START + i, names[i], error);
        free(names[i]);
    }
    free(names);
    return adopted;
}

static bool was_passed(const Gates *gates, const Address *address)
{
    char wanted[ADDRESS_TEXT_SIZE], text[ADDRESS_TEXT_SIZE];
    address_format(address, wanted);
    for (size_t i = 0; i < gates->count; i++)
        if (gates->each[i].listener.is_adopted &&
            strcmp(address_format(&gates->each[i].listener.address, text), wanted) == 0)
            return true;
    return false;
}

static bool open_one(Gates *gates, Address address, bool serves_metrics, const Settings *settings, RpcError *error)
{
    Gate *gate = &gates->each[gates->count];
    if (!address_resolve(&address, error))
        return false;
    if (was_passed(gates, &address))
        return true;
    if (!listener_open(&gate->listener, &address, settings->socket_group, error))
        return false;
    gate->serves_metrics = serves_metrics;
    gates->count++;
    return true;
}

static bool open_all(Gates *gates, const Settings *settings, RpcError *error)
{
    for (size_t i = 0; i < settings->listen_count; i++)
        if (!open_one(gates, settings->listen[i], false, settings, error))
            return false;

    bool serves_calls = false;
    for (size_t i = 0; i < gates->count; i++)
        serves_calls |= !gates->each[i].serves_metrics;
    Address users;
    if (!serves_calls && !(paths_user_socket(&users, error) && open_one(gates, users, false, settings, error)))
        return false;
    return !settings->has_metrics || open_one(gates, settings->metrics, true, settings, error);
}

static const char *given(const char *path)
{
    return *path ? path : NULL;
}

static bool load_tls(Gates *gates, const Settings *settings, RpcError *error)
{
    bool is_needed = false;
    for (size_t i = 0; i < gates->count; i++)
        is_needed |= gates->each[i].listener.address.is_tls;
    TlsFiles files = {given(settings->tls_cert), given(settings->tls_key), given(settings->tls_ca)};
    return !is_needed || (gates->tls = tls_context_create(TLS_SERVER, &files, error));
}

bool gates_open(Gates *gates, const Settings *settings, RpcError *error)
{
    if (adopt_all(gates, error) && open_all(gates, settings, error) && load_tls(gates, settings, error))
        return true;
    while (gates->count > 0)
        close_listener(&gates->each[--gates->count]);
    return false;
}

static void on_secured(void *owner, Peer peer)
{
    Gate *gate = owner;
    gate->all->admit(gate->all, peer, gate->serves_metrics);
}

static void start_accepting(uv_timer_t *pause)
{
    Gates *gates = CONTAINER_OF(pause, Gates, pause);
    for (size_t i = 0; i < gates->count; i++)
        uv_poll_start(&gates->each[i].poll, UV_READABLE, on_connection);
}

/* The client stays in the backlog, so trying again at once would spin. */
static void pause_gate(Gate *gate, int cause)
{
    log_at(LOG_LEVEL_DEBUG, "cannot accept a connection: %s", strerror(cause));
    uv_poll_stop(&gate->poll);
    uv_timer_start(&gate->all->pause, start_accepting, PAUSE_MS, 0);
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    (void)events;
    Gate *gate = CONTAINER_OF(poll, Gate, poll);
    const Address *address = &gate->listener.address;

    int socket = status < 0 ? -1 : accept4(gate->listener.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        if (status < 0 || (errno != EAGAIN && errno != ECONNABORTED))
            pause_gate(gate, status < 0 ? -status : errno);
        return;
    }
    /* Descriptors are dealt lowest first, so this leaves the last ones to the cache and to new workers. */
    if (socket >= gate->all->first_spare_fd) {
        close(socket);
        return;
    }

    if (address->any.sa_family != AF_UNIX)
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (address->is_tls)
        handshakes_begin(&gate->all->handshakes, socket, on_secured, gate);
    else
        gate->all->admit(gate->all, (Peer){.socket = socket}, gate->serves_metrics);
}

void gates_start(Gates *gates, uv_loop_t *loop, const Settings *settings, Tally *tally, GatesAdmit *admit)
{
    gates->admit = admit;
    gates->first_spare_fd = machine_descriptor_limit() - SPARE_FDS;
    handshakes_init(&gates->handshakes, loop, gates->tls, settings->client_timeout, tally);
    uv_timer_init(loop, &gates->pause);

    for (Gate *gate = gates->each; gate < gates->each + gates->count; gate++) {
        char text[ADDRESS_TEXT_SIZE];
        gate->all = gates;
        uv_poll_init(loop, &gate->poll, gate->listener.fd);
        log_line("%s on %s", gate->serves_metrics ? "serving metrics" : "listening",
                 address_format(&gate->listener.address, text));
    }
    start_accepting(&gates->pause);
}

void gates_close(Gates *gates)
{
    for (size_t i = 0; i < gates->count; i++) {
        uv_close((uv_handle_t *)&gates->each[i].poll, NULL);
        close_listener(&gates->each[i]);
    }
    handshakes_close(&gates->handshakes);
    uv_close((uv_handle_t *)&gates->pause, NULL);
}

void gates_free(Gates *gates)
{
    tls_context_destroy(gates->tls);
}
