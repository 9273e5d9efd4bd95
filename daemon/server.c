/*
 * The event loop, and the steps of stopping. Connections close last, so a client that sees the end of its socket knows
 * that the cache is on disk and the workers are gone.
 */
#include "daemon/server.h"

#include "daemon/connection.h"
#include "daemon/listener.h"
#include "daemon/log.h"

#include <netinet/tcp.h>
#include <sys/resource.h>
#include <unistd.h>

enum { GRACE_MS = 3000 }; /* for compiles to finish and for clients to read, once we are stopping */

static const int stop_signals[] = {SIGTERM, SIGINT};
enum { SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals };

typedef enum { STEP_SERVING, STEP_FINISHING_JOBS, STEP_SENDING_REPLIES, STEP_CLOSING } Step;

typedef struct {
    const Settings *settings;
    uv_loop_t loop;
    Service service;
    Connections connections;
    Listener listeners[SETTINGS_MAX_LISTENERS];
    union uv_any_handle sockets[SETTINGS_MAX_LISTENERS];
    uv_signal_t signals[SIGNAL_COUNT];
    uv_prepare_t before_sleep;
    uv_timer_t timer; /* the idle timeout, and later the grace period */
    Step step;
    bool grace_is_over;
} Server;

static void on_connection(uv_poll_t *socket, int status, int events)
{
    (void)status;
    (void)events;
    uv_os_fd_t listening;
    uv_fileno((uv_handle_t *)socket, &listening);
    Peer peer = {.socket = accept4(listening, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    if (peer.socket < 0)
        return;
    setsockopt(peer.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    connections_accept(&CONTAINER_OF(socket->loop, Server, loop)->connections, peer);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    CONTAINER_OF(handle->loop, Server, loop)->service.stopping = true;
}

static void on_timer(uv_timer_t *timer)
{
    Server *server = CONTAINER_OF(timer, Server, timer);
    server->service.stopping = true;
    if (server->step != STEP_SERVING) {
        server->grace_is_over = true;
        jobs_abandon(&server->service.jobs);
    }
}

static void watch_for_idleness(Server *server)
{
    if (server->settings->idle_timeout == 0 || !TAILQ_EMPTY(&server->connections.all))
        uv_timer_stop(&server->timer);
    else if (!uv_is_active((uv_handle_t *)&server->timer))
        uv_timer_start(&server->timer, on_timer, server->settings->idle_timeout, 0);
}

static void stop_listening(Server *server)
{
    for (size_t i = 0; i < server->settings->listen_count; i++) {
        listener_unlink(&server->listeners[i]);
        uv_close(&server->sockets[i].handle, NULL);
        close(server->listeners[i].fd);
    }
    uv_timer_start(&server->timer, on_timer, GRACE_MS, 0);
    log_line("stopping");
}

static void close_handles(Server *server)
{
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        uv_close((uv_handle_t *)&server->signals[i], NULL);
        signal(stop_signals[i], SIG_IGN); /* a late one must not spoil the exit status */
    }
    uv_close((uv_handle_t *)&server->timer, NULL);
    uv_close((uv_handle_t *)&server->before_sleep, NULL);
}

static void before_sleep(uv_prepare_t *handle)
{
    Server *server = CONTAINER_OF(handle, Server, before_sleep);

    connections_run(&server->connections);
    if (!server->service.stopping) {
        watch_for_idleness(server);
        return;
    }
    if (server->step == STEP_SERVING) {
        stop_listening(server);
        server->step++;
    }
    if (server->step == STEP_FINISHING_JOBS && jobs_finish(&server->service.jobs))
        server->step++;
    if (server->step == STEP_SENDING_REPLIES &&
        (server->grace_is_over || !connections_have_backlog(&server->connections)))
        server->step++;
    if (server->step == STEP_CLOSING && connections_close(&server->connections))
        close_handles(server);
}

/* All or none. */
static bool open_listeners(Server *server, RpcError *error)
{
    const Settings *settings = server->settings;
    size_t count = 0;

    while (count < settings->listen_count && listener_open(&server->listeners[count], &settings->listen[count], error))
        count++;
    if (count == settings->listen_count)
        return true;
    while (count-- > 0) {
        listener_unlink(&server->listeners[count]);
        close(server->listeners[count].fd);
    }
    return false;
}

static void accept_on(Server *server, const Listener *listener, union uv_any_handle *socket)
{
    uv_poll_init(&server->loop, &socket->poll, listener->fd);
    uv_poll_start(&socket->poll, UV_READABLE, on_connection);

    char text[ADDRESS_TEXT_SIZE];
    log_line("listening on %s", address_format(&listener->address, text));
}

static void prepare_process(void)
{
    /* A client that hangs up, or a limit on the size of files, is an error to handle and no reason to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* If our parent ignored this, we could not learn how a worker ended. */
    signal(SIGCHLD, SIG_DFL);

    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

bool server_run(const Settings *settings, RpcError *error)
{
    Server server = {.settings = settings};
    prepare_process();
    int cause = uv_loop_init(&server.loop);
    if (cause != 0)
        return RPC_FAIL(error, RPC_INTERNAL, "cannot create the event loop: %s", uv_strerror(cause));

    /* Before the sockets exist, so that whoever sees one can stop us cleanly. */
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        uv_signal_init(&server.loop, &server.signals[i]);
        uv_signal_start(&server.signals[i], on_signal, stop_signals[i]);
    }
    uv_timer_init(&server.loop, &server.timer);
    uv_prepare_init(&server.loop, &server.before_sleep);

    bool listening = open_listeners(&server, error);
    if (listening) {
        if (!service_init(&server.service, &server.loop, settings))
            return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
        connections_init(&server.connections, &server.loop, &server.service);
        for (size_t i = 0; i < settings->listen_count; i++)
            accept_on(&server, &server.listeners[i], &server.sockets[i]);
        uv_prepare_start(&server.before_sleep, before_sleep);
    } else {
        close_handles(&server);
    }

    uv_run(&server.loop, UV_RUN_DEFAULT);
    service_free(&server.service);
    uv_loop_close(&server.loop);
    return listening;
}
