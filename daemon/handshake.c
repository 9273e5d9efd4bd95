/*
 * The loop waits for the socket, and each step then runs on libuv's thread pool.
 *
 * A refused client is read until it hangs up. Closing with input unread would reset the connection, and the client
 * might never see the alert that says what is wrong with its certificate.
 */
#include "daemon/handshake.h"

#include "daemon/log.h"
#include "protocol/address.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_PENDING = 256, QUIET_MS = 1000 };

struct Handshake {
    Handshakes *all; /* NULL once it has ended */
    Peer peer;
    HandshakeDone *done;
    void *owner;
    uint64_t deadline;
    uv_poll_t poll;
    uv_work_t step;
    bool is_stepping; /* the pool's thread then owns the peer and the status */
    TlsStatus status;
    TAILQ_ENTRY(Handshake) link;
};

static void on_ready(uv_poll_t *poll, int status, int events);

static void on_closed(uv_handle_t *handle)
{
    free(CONTAINER_OF(handle, Handshake, poll));
}

static void unlist(Handshake *handshake)
{
    TAILQ_REMOVE(&handshake->all->pending, handshake, link);
    handshake->all->count--;
    handshake->all = NULL;
}

static void drop(Handshake *handshake)
{
    if (handshake->all)
        unlist(handshake);
    if (handshake->is_stepping) {
        uv_cancel((uv_req_t *)&handshake->step);
        return;
    }
    uv_close((uv_handle_t *)&handshake->poll, on_closed);
    peer_close(handshake->peer);
}

/* Strangers must not be able to fill the log. */
static void note_refusal(const Handshake *handshake, const char *cause)
{
    Handshakes *all = handshake->all;
    uint64_t now = uv_now(all->timer.loop);
    LogLevel level = now < all->quiet_until ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARNING;
    if (level == LOG_LEVEL_WARNING)
        all->quiet_until = now + QUIET_MS;
    all->tally->refused_handshakes++;

    Address peer = {.size = sizeof peer.ipv6, .is_tls = true};
    char text[ADDRESS_TEXT_SIZE];
    bool is_known = getpeername(handshake->peer.socket, &peer.any, &peer.size) == 0;
    log_at(level, "refused %s: %s", is_known ? address_format(&peer, text) : "a TLS client", cause);
}

static void give_up(Handshake *handshake, const char *cause)
{
    if (handshake->is_stepping || handshake->status != TLS_FAILED)
        note_refusal(handshake, cause);
    drop(handshake);
}

static void take_step(uv_work_t *work)
{
    Handshake *handshake = CONTAINER_OF(work, Handshake, step);
    handshake->status = tls_handshake(handshake->peer.tls);
}

static void after_step(uv_work_t *work, int status)
{
    (void)status;
    Handshake *handshake = CONTAINER_OF(work, Handshake, step);
    handshake->is_stepping = false;

    if (!handshake->all) {
        drop(handshake);
    } else if (handshake->status == TLS_DONE) {
        unlist(handshake);
        uv_close((uv_handle_t *)&handshake->poll, on_closed);
        handshake->done(handshake->owner, handshake->peer);
    } else {
        if (handshake->status == TLS_FAILED) {
            note_refusal(handshake, tls_problem(handshake->peer.tls));
            shutdown(handshake->peer.socket, SHUT_WR);
        }
        uv_poll_start(&handshake->poll, handshake->status == TLS_WANTS_WRITE ? UV_WRITABLE : UV_READABLE, on_ready);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)events;
    Handshake *handshake = CONTAINER_OF(poll, Handshake, poll);

    if (status < 0) {
        give_up(handshake, "the connection failed");
    } else if (handshake->status == TLS_FAILED) {
        char discarded[TLS_RECORD_SIZE];
        ssize_t count = recv(handshake->peer.socket, discarded, sizeof discarded, 0);
        if (count == 0 || (count < 0 && errno != EAGAIN))
            drop(handshake);
    } else {
        uv_poll_stop(poll);
        handshake->is_stepping = true;
        uv_queue_work(poll->loop, &handshake->step, take_step, after_step);
    }
}

static void on_timer(uv_timer_t *timer)
{
    Handshakes *all = CONTAINER_OF(timer, Handshakes, timer);
    uint64_t now = uv_now(timer->loop);
    Handshake *oldest;

    while ((oldest = TAILQ_FIRST(&all->pending)) && oldest->deadline <= now)
        give_up(oldest, "the handshake took too long (client-timeout)");
    if (oldest)
        uv_timer_start(timer, on_timer, oldest->deadline - now, 0);
}

void handshakes_init(Handshakes *handshakes, uv_loop_t *loop, TlsContext *context, uint64_t timeout_ms, Tally *tally)
{
    *handshakes = (Handshakes){.context = context, .timeout_ms = timeout_ms, .tally = tally};
    TAILQ_INIT(&handshakes->pending);
    uv_timer_init(loop, &handshakes->timer);
}

void handshakes_close(Handshakes *handshakes)
{
    for (Handshake *oldest; (oldest = TAILQ_FIRST(&handshakes->pending));)
        drop(oldest);
    uv_close((uv_handle_t *)&handshakes->timer, NULL);
}

void handshakes_begin(Handshakes *handshakes, int socket, HandshakeDone *done, void *owner)
{
    uv_timer_t *timer = &handshakes->timer;
    Peer peer = {.socket = socket, .tls = tls_create(handshakes->context, socket, NULL)};
    Handshake *handshake = peer.tls ? malloc(sizeof *handshake) : NULL;
    if (handshake)
        *handshake = (Handshake){.all = handshakes,
                                 .peer = peer,
                                 .done = done,
                                 .owner = owner,
                                 .deadline = uv_now(timer->loop) + handshakes->timeout_ms,
                                 .status = TLS_WANTS_READ};
    if (!handshake || uv_poll_init(timer->loop, &handshake->poll, socket) != 0) {
        peer_close(peer);
        free(handshake);
        return;
    }

    /* An honest client is quick, so it is the oldest that goes. */
    if (handshakes->count == MOST_PENDING)
        give_up(TAILQ_FIRST(&handshakes->pending), "too many handshakes are under way");
    TAILQ_INSERT_TAIL(&handshakes->pending, handshake, link);
    handshakes->count++;
    uv_poll_start(&handshake->poll, UV_READABLE, on_ready);
    if (!uv_is_active((uv_handle_t *)timer))
        uv_timer_start(timer, on_timer, handshakes->timeout_ms, 0);
}
