/*
 * The thread's loop. It waits only in poll: a dial has a thread of its own, so that deadlines pass and cancels work
 * while a daemon starts.
 */
#include "protocol/library/session.h"

#include "protocol/library/courier.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct Session {
    Mailbox orders;
    int wake, interrupt; /* eventfds: for the loop, and for a dial */
    Order dialed, close;
    pthread_t thread, dialer;
    pthread_mutex_t taking; /* among the callers that take results */

    bool is_dialing, dial_succeeded;
    RpcError dial_error;
    Route route;
    Courier courier;
};

void session_post(Session *session, Order *order)
{
    if (mailbox_post(&session->orders, &order->letter))
        eventfd_write(session->wake, 1);
}

Result *session_take(Session *session)
{
    if (eventfd_read(session->courier.ready, &(eventfd_t){0}) != 0)
        return NULL;
    pthread_mutex_lock(&session->taking);
    Letter *letter = mailbox_take(&session->courier.results);
    pthread_mutex_unlock(&session->taking);
    return (Result *)letter;
}

int session_descriptor(const Session *session)
{
    return session->courier.ready;
}

/* The exchange is the dialer's until it has posted `dialed`. */
static void *run_dialer(void *context)
{
    Session *session = context;
    Exchange *exchange = &session->courier.exchange;
    session->dial_succeeded = dial(&session->route, &exchange->client, &exchange->greeting, &session->dial_error);
    session_post(session, &session->dialed);
    return NULL;
}

static void start_dial(Session *session)
{
    session->is_dialing = pthread_create(&session->dialer, NULL, run_dialer, session) == 0;
    if (!session->is_dialing)
        courier_dial_failed(&session->courier, &(RpcError){RPC_BUSY, "cannot start a thread to connect"});
}

static void finish_dial(Session *session)
{
    pthread_join(session->dialer, NULL);
    session->is_dialing = false;
    if (session->dial_succeeded)
        courier_connected(&session->courier);
    else
        courier_dial_failed(&session->courier, &session->dial_error);
}

/* Returns false at the order to close, which is the callers' last. */
static bool obey_orders(Session *session)
{
    for (Order *order; (order = (Order *)mailbox_take(&session->orders));) {
        switch (order->kind) {
        case ORDER_SUBMIT: courier_accept(&session->courier, (Request *)order); break;
        case ORDER_DIALED: finish_dial(session); break;
        case ORDER_CLOSE: return false;
        case ORDER_CANCEL:
        case ORDER_PROMOTE:
            (order->kind == ORDER_CANCEL ? courier_cancel : courier_promote)(&session->courier, order->id);
            free(order);
            break;
        }
    }
    return true;
}

static void *run(void *context)
{
    Session *session = context;
    Courier *courier = &session->courier;
    struct pollfd watched[] = {{.fd = session->wake, .events = POLLIN}, {.fd = -1}};

    /* Otherwise waking us could take the core from the frame that does it. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    pthread_setname_np(pthread_self(), "libshaderd");

    for (start_dial(session); obey_orders(session);) {
        uint64_t wake_at = courier_work(courier, &watched[1]);
        uint64_t dial_at = session->is_dialing ? CLOCK_NEVER : courier_next_dial(courier);
        if (dial_at <= clock_now())
            start_dial(session);

        wake_at = session->is_dialing || wake_at < dial_at ? wake_at : dial_at;
        if (poll(watched, 2, clock_poll_timeout(wake_at)) <= 0)
            watched[1].revents = 0;
        else if (watched[0].revents)
            eventfd_read(session->wake, &(eventfd_t){0});
    }
    if (session->is_dialing) {
        eventfd_write(session->interrupt, 1);
        pthread_join(session->dialer, NULL);
    }
    return NULL;
}

/* Our threads take none of the program's signals, but a fault in one must still reach its crash handler. */
static int start_thread(Session *session)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked, before;

    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int cause = pthread_create(&session->thread, NULL, run, session);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

static void destroy(Session *session)
{
    const int descriptors[] = {session->wake, session->interrupt, session->courier.ready};
    courier_free(&session->courier);
    dial_free(&session->route);
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    pthread_mutex_destroy(&session->taking);
    free(session);
}

Session *session_start(const ShaderdOptions *options)
{
    Session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->dialed.kind = ORDER_DIALED;
    session->close.kind = ORDER_CLOSE;
    pthread_mutex_init(&session->taking, NULL);

    bool has_route = dial_init(&session->route, options);
    int ready = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE);
    session->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    session->interrupt = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    courier_init(&session->courier, ready, session->route.timeout_ms);
    session->courier.exchange.client.interrupt = session->interrupt;

    bool is_equipped = has_route && ready >= 0 && session->wake >= 0 && session->interrupt >= 0;
    int cause = is_equipped ? start_thread(session) : errno;
    if (is_equipped && cause == 0)
        return session;
    destroy(session);
    errno = cause;
    return NULL;
}

void session_end(Session *session)
{
    session_post(session, &session->close);
    pthread_join(session->thread, NULL);
    destroy(session);
}
