/*
 * The event loop, and the steps of stopping. Connections close last, so a client that sees the end of its socket knows
 * that the cache is on disk and the workers are gone.
 */
#include "daemon/server.h"

#include "daemon/connection.h"
#include "daemon/gates.h"
#include "daemon/log.h"
#include "daemon/scrape.h"

#include <stdlib.h>
#include <sys/time.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum {
    GRACE_MS = 3000,       /* for compiles to finish and for clients to read, once we are stopping */
    FAREWELL_MS = 750,     /* after that, for a node to hand in what it has */
    LAST_MOMENT_MS = 4750, /* for everything else, such as a disk that does not answer */
    PINGS_PER_WATCHDOG = 3,
};

static const int stop_signals[] = {SIGTERM, SIGINT};
enum { SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals };

typedef enum { STEP_SERVING, STEP_LEAVING_FARM, STEP_FINISHING_JOBS, STEP_SENDING_REPLIES, STEP_CLOSING } Step;

typedef struct {
    const Settings *settings;
    uv_loop_t loop;
    Service service;
    Gates gates;
    Connections connections;
    Scrapes scrapes;
    uv_signal_t signals[SIGNAL_COUNT];
    uv_prepare_t before_sleep;
    uv_timer_t timer; /* the idle timeout, and later the grace period */
    uv_timer_t watchdog;
    Step step;
    bool grace_is_over, farewell_is_over;
} Server;

static void on_peer(Gates *gates, Peer peer, bool wants_metrics)
{
    Server *server = CONTAINER_OF(gates, Server, gates);
    if (wants_metrics)
        scrapes_accept(&server->scrapes, peer);
    else
        connections_accept(&server->connections, peer);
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
        server->farewell_is_over = server->grace_is_over;
        server->grace_is_over = true;
        jobs_abandon(&server->service.jobs);
    }
}

/* The loop sends it, so a loop that is stuck sends none. */
static void ping_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(false, "WATCHDOG=1");
}

static void watch_for_idleness(Server *server)
{
    if (server->settings->idle_timeout == 0 || !TAILQ_EMPTY(&server->connections.all))
        uv_timer_stop(&server->timer);
    else if (!uv_is_active((uv_handle_t *)&server->timer))
        uv_timer_start(&server->timer, on_timer, server->settings->idle_timeout, 0);
}

/* The kernel then kills the workers, and the database is as safe as after any crash. */
static void on_last_moment(int number)
{
    static const char line[] = "shaderd: error: stopping took too long; leaving the rest undone\n";
    (void)number;
    (void)!write(STDERR_FILENO, line, sizeof line - 1);
    _exit(EXIT_FAILURE);
}

static void set_last_moment(long ms)
{
    signal(SIGALRM, on_last_moment);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {ms / 1000, ms % 1000 * 1000}}, NULL);
}

static void stop_listening(Server *server)
{
    set_last_moment(LAST_MOMENT_MS);
    gates_close(&server->gates);
    service_stop(&server->service);
    scrapes_close(&server->scrapes);
    uv_timer_start(&server->timer, on_timer, GRACE_MS, FAREWELL_MS);
    sd_notify(false, "STOPPING=1");
    log_line("stopping");
}

static void close_handles(Server *server)
{
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        uv_close((uv_handle_t *)&server->signals[i], NULL);
        signal(stop_signals[i], SIG_IGN); /* a late one must not spoil the exit status */
    }
    uv_close((uv_handle_t *)&server->timer, NULL);
    uv_close((uv_handle_t *)&server->watchdog, NULL);
    uv_close((uv_handle_t *)&server->before_sleep, NULL);
}

static bool leave_farm(Server *server)
{
    if (!server->service.farm)
        return true;
    bool has_left = farm_finish(server->service.farm, server->farewell_is_over);
    connections_run(&server->connections); /* for the replies to those who waited for the farm */
    return has_left;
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
    if (server->step == STEP_LEAVING_FARM && leave_farm(server))
        server->step++;
    if (server->step == STEP_FINISHING_JOBS && jobs_finish(&server->service.jobs))
        server->step++;
    if (server->step == STEP_SENDING_REPLIES &&
        (server->grace_is_over || !connections_have_backlog(&server->connections)))
        server->step++;
    if (server->step == STEP_CLOSING && connections_close(&server->connections))
        close_handles(server);
}

static void prepare_process(void)
{
    /* A client that hangs up, or a limit on the size of files, is an error to handle and no reason to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* If our parent ignored this, we could not learn how a worker ended. */
    signal(SIGCHLD, SIG_DFL);
}

static void start_serving(Server *server)
{
    connections_init(&server->connections, &server->loop, &server->service);
    scrapes_init(&server->scrapes, &server->loop, &server->service);
    gates_start(&server->gates, &server->loop, server->settings, &server->service.tally, on_peer);
    uv_prepare_start(&server->before_sleep, before_sleep);

    uint64_t watchdog_us;
    if (sd_watchdog_enabled(false, &watchdog_us) > 0)
        uv_timer_start(&server->watchdog, ping_watchdog, 0, watchdog_us / 1000 / PINGS_PER_WATCHDOG + 1);
    sd_notify(false, "READY=1");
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
    uv_timer_init(&server.loop, &server.watchdog);
    uv_prepare_init(&server.loop, &server.before_sleep);

    bool listening = gates_open(&server.gates, settings, error);
    if (!listening)
        close_handles(&server);
    else if (service_init(&server.service, &server.loop, settings))
        start_serving(&server);
    else
        return RPC_FAIL(error, RPC_INTERNAL, "cannot start: out of memory or of threads");

    uv_run(&server.loop, UV_RUN_DEFAULT);
    set_last_moment(0);
    gates_free(&server.gates);
    service_free(&server.service);
    uv_loop_close(&server.loop);
    return listening;
}
