/*
 * libnats is not let reconnect: whoever waits for an answer has to learn that it is lost, and a new session tells them.
 * The library is opened and closed with each session, because only closing it waits for the last of its callbacks.
 */
#include "daemon/farm/session.h"

#include "daemon/container.h"

#include <nats/nats.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_FLUSH_MS = 200, PROD_INTERVAL_MS = 20, PINGS_OUT = 2 };

/* Its default is to be ignored, and nothing else here uses it. */
#define PROD_SIGNAL SIGURG

/* In a buffer, each event is followed by its subject, its reply and its body. */
static void append_event(Buffer *buffer, const Event *event)
{
    buffer_append(buffer, event, sizeof *event);
    buffer_append(buffer, event->subject, strlen(event->subject) + 1);
    buffer_append(buffer, event->reply, strlen(event->reply) + 1);
    buffer_append(buffer, event->body.data, event->body.size);
}

static bool next_event(const Buffer *buffer, size_t *offset, Event *event)
{
    if (buffer->failed || *offset == buffer->size)
        return false;
    memcpy(event, buffer->data + *offset, sizeof *event);
    event->subject = (const char *)buffer->data + *offset + sizeof *event;
    event->reply = strchr(event->subject, '\0') + 1;
    event->body.data = (const uint8_t *)strchr(event->reply, '\0') + 1;
    *offset = (size_t)(event->body.data - buffer->data) + event->body.size;
    return true;
}

static void post(Session *session, const Event *event)
{
    uv_mutex_lock(&session->lock);
    append_event(&session->incoming, event);
    uv_mutex_unlock(&session->lock);
    uv_async_send(&session->wake_loop);
}

static void raise_flag(Session *session, bool *flag)
{
    uv_mutex_lock(&session->lock);
    *flag = true;
    uv_cond_signal(&session->has_work);
    uv_mutex_unlock(&session->lock);
}

/* On the library's threads. */

static uint64_t header_number(natsMsg *message, const char *key)
{
    const char *text;
    return natsMsgHeader_Get(message, key, &text) == NATS_OK ? strtoull(text, NULL, 10) : 0;
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *session)
{
    (void)connection;
    (void)subscription;
    const char *reply = natsMsg_GetReply(message);
    post(session, &(Event){.kind = EVENT_MESSAGE,
                           .subject = natsMsg_GetSubject(message),
                           .reply = reply ? reply : "",
                           .body = {(const uint8_t *)natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)},
                           .status = (unsigned)header_number(message, "Status"),
                           .number = header_number(message, JSSequence)});
    natsMsg_Destroy(message);
}

static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status, void *session)
{
    (void)subscription;
    const char *last = NULL;
    char text[RPC_MESSAGE_SIZE];
    natsConnection_GetLastError(connection, &last);
    if (!last || !*last)
        last = natsStatus_GetText(status);
    rpc_escape(text, sizeof text, last, strnlen(last, 255));
    post(session, &(Event){.kind = EVENT_REFUSAL, .subject = text, .reply = ""});
}

static void on_closed(natsConnection *connection, void *context)
{
    (void)connection;
    Session *session = context;
    raise_flag(session, &session->is_lost);
}

/*
 * Each subscription has a thread, which frees its undelivered messages after its last callback. Those leak if the
 * library has been closed by then, so the session waits until the threads are gone.
 */
typedef struct {
    natsSubscription *each[SESSION_SUBSCRIPTIONS];
    size_t thread_count;
    pthread_key_t farewell; /* only for its destructor */
    uv_sem_t gone;
} Subscriptions;

static void on_last_callback(void *context)
{
    Subscriptions *subscriptions = context;
    pthread_setspecific(subscriptions->farewell, &subscriptions->gone);
}

static void on_thread_exit(void *gone)
{
    uv_sem_post(gone);
}

/* On the session's thread. */

#define THEN(status, call) ((status) = (status) == NATS_OK ? (call) : (status))

static natsStatus set_security(natsOptions *options, const FarmSettings *farm)
{
    natsStatus status = NATS_OK;
    if (farm_settings_want_tls(farm))
        THEN(status, natsOptions_SetSecure(options, true));
    if (*farm->ca)
        THEN(status, natsOptions_LoadCATrustedCertificates(options, farm->ca));
    if (*farm->cert)
        THEN(status, natsOptions_LoadCertificatesChain(options, farm->cert, farm->key));
    if (*farm->credentials)
        THEN(status, natsOptions_SetUserCredentialsFromFiles(options, farm->credentials, NULL));
    return status;
}

static natsStatus connect_to_broker(Session *session, natsConnection **connection)
{
    const FarmSettings *farm = &session->settings->farm;
    int64_t timeout = (int64_t)farm->timeout;
    natsOptions *options = NULL;

    natsStatus status = natsOptions_Create(&options);
    THEN(status, natsOptions_SetURL(options, farm->url));
    THEN(status, natsOptions_SetName(options, "shaderd"));
    THEN(status, natsOptions_SetAllowReconnect(options, false));
    THEN(status, natsOptions_SetSendAsap(options, true));
    THEN(status, natsOptions_SetTimeout(options, timeout));
    THEN(status, natsOptions_SetWriteDeadline(options, timeout));
    THEN(status, natsOptions_SetPingInterval(options, timeout / PINGS_OUT));
    THEN(status, natsOptions_SetMaxPingsOut(options, PINGS_OUT));
    THEN(status, natsOptions_SetErrorHandler(options, on_error, session));
    THEN(status, natsOptions_SetClosedCB(options, on_closed, session));
    THEN(status, set_security(options, farm));
    THEN(status, natsConnection_Connect(connection, options));
    natsOptions_Destroy(options);
    return status;
}

static natsStatus send_all(natsConnection *connection, const Buffer *messages)
{
    natsStatus status = messages->failed ? NATS_NO_MEMORY : NATS_OK;
    Event event;
    for (size_t offset = 0; status == NATS_OK && next_event(messages, &offset, &event);) {
        int size = (int)event.body.size;
        status = *event.reply
                     ? natsConnection_PublishRequest(connection, event.subject, event.reply, event.body.data, size)
                     : natsConnection_Publish(connection, event.subject, event.body.data, size);
    }
    return status;
}

static natsStatus send_until_stopped(Session *session, natsConnection *connection)
{
    natsStatus status = NATS_OK;
    Buffer messages = {0};

    for (bool must_stop = false; status == NATS_OK && !must_stop; buffer_clear(&messages)) {
        uv_mutex_lock(&session->lock);
        while (session->outgoing.size == 0 && !session->outgoing.failed && !session->must_stop && !session->is_lost)
            uv_cond_wait(&session->has_work, &session->lock);
        buffer_swap(&messages, &session->outgoing);
        must_stop = session->must_stop;
        status = session->is_lost ? NATS_CONNECTION_CLOSED : NATS_OK;
        uv_mutex_unlock(&session->lock);
        THEN(status, send_all(connection, &messages));
    }
    buffer_free(&messages);
    return THEN(status, natsConnection_FlushTimeout(connection, LAST_FLUSH_MS));
}

/* The library's text starts with the place in its source, as "(conn.c:123): ". */
static void post_loss(Session *session, natsStatus status)
{
    natsStatus last;
    const char *text = nats_GetLastError(&last);
    const char *cause = text && last == status ? strstr(text, "): ") : NULL;
    cause = cause ? cause + strlen("): ") : natsStatus_GetText(status);
    post(session, &(Event){.kind = EVENT_LOST, .subject = cause, .reply = ""});
}

/* The library takes an interrupted wait for a lost connection, and a node that is told to stop still needs its own. */
static void leave_signals_to_loop(void)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
}

static natsStatus subscribe(Session *session, natsConnection *connection, Subscriptions *subscriptions)
{
    natsStatus status = NATS_OK;
    for (size_t i = 0; i < SESSION_SUBSCRIPTIONS && *session->subjects[i]; i++) {
        natsSubscription **each = &subscriptions->each[i];
        THEN(status, natsConnection_Subscribe(each, connection, session->subjects[i], on_message, session));
        THEN(status, natsSubscription_SetOnCompleteCB(*each, on_last_callback, subscriptions));
        subscriptions->thread_count += status == NATS_OK;
        /* Nearly all that arrives was asked for, and an answer that the library dropped would be waited for. */
        THEN(status, natsSubscription_SetPendingLimits(*each, -1, -1));
    }
    return status;
}

static void converse(Session *session, natsConnection *connection)
{
    Subscriptions subscriptions = {0};
    if (uv_sem_init(&subscriptions.gone, 0) != 0 || pthread_key_create(&subscriptions.farewell, on_thread_exit) != 0) {
        post_loss(session, NATS_NO_MEMORY);
        return;
    }
    natsStatus status = subscribe(session, connection, &subscriptions);
    if (status == NATS_OK) {
        uint64_t payload = (uint64_t)natsConnection_GetMaxPayload(connection);
        post(session, &(Event){.kind = EVENT_CONNECTED, .subject = "", .reply = "", .number = payload});
        status = send_until_stopped(session, connection);
    }
    post_loss(session, status);

    natsConnection_Close(connection);
    for (size_t i = 0; i < SESSION_SUBSCRIPTIONS; i++)
        natsSubscription_Destroy(subscriptions.each[i]);
    for (size_t i = 0; i < subscriptions.thread_count; i++)
        uv_sem_wait(&subscriptions.gone);
    pthread_key_delete(subscriptions.farewell);
    uv_sem_destroy(&subscriptions.gone);
}

static void run(void *argument)
{
    Session *session = argument;
    natsConnection *connection = NULL;

    leave_signals_to_loop();
    natsStatus opened = nats_Open(-1), status = opened;
    if (THEN(status, connect_to_broker(session, &connection)) == NATS_OK)
        converse(session, connection);
    else
        post_loss(session, status);
    natsConnection_Destroy(connection);
    if (opened == NATS_OK)
        nats_CloseAndWait(0);
    raise_flag(session, &session->has_ended);
    uv_async_send(&session->wake_loop);
}

/* On the loop. */

static void release(Session *session)
{
    uv_close((uv_handle_t *)&session->wake_loop, NULL);
    uv_close((uv_handle_t *)&session->prodding, NULL);
    uv_cond_destroy(&session->has_work);
    uv_mutex_destroy(&session->lock);
}

static void join(Session *session)
{
    uv_thread_join(&session->thread);
    uv_timer_stop(&session->prodding);
    buffer_free(&session->outgoing);
    buffer_free(&session->incoming);
    buffer_free(&session->reading);
    session->is_running = false;
    if (session->is_closing)
        release(session);
}

static void on_wake(uv_async_t *handle)
{
    Session *session = CONTAINER_OF(handle, Session, wake_loop);
    uv_mutex_lock(&session->lock);
    buffer_swap(&session->reading, &session->incoming);
    bool has_ended = session->has_ended;
    uv_mutex_unlock(&session->lock);

    Event event;
    for (size_t offset = 0; !session->must_stop && next_event(&session->reading, &offset, &event);)
        session->listener(session, &event);
    if (session->reading.failed && !session->must_stop)
        session->listener(session, &(Event){.kind = EVENT_LOST, .subject = "out of memory"});
    buffer_clear(&session->reading);
    if (has_ended && session->is_running)
        join(session);
}

/* libnats gives a TLS handshake no time limit, and has no call that ends an attempt to connect. A signal ends both. */
static void prod(uv_timer_t *timer)
{
    pthread_kill(CONTAINER_OF(timer, Session, prodding)->thread, PROD_SIGNAL);
}

static void on_prodded(int number)
{
    (void)number;
}

bool session_init(Session *session, uv_loop_t *loop, const Settings *settings, SessionListener *listener)
{
    *session = (Session){.settings = settings, .listener = listener};
    sigaction(PROD_SIGNAL, &(struct sigaction){.sa_handler = on_prodded}, NULL);
    return uv_mutex_init(&session->lock) == 0 && uv_cond_init(&session->has_work) == 0 &&
           uv_timer_init(loop, &session->prodding) == 0 && uv_async_init(loop, &session->wake_loop, on_wake) == 0;
}

bool session_start(Session *session)
{
    session->must_stop = session->is_lost = session->has_ended = false;
    session->is_running = uv_thread_create(&session->thread, run, session) == 0;
    return session->is_running;
}

void session_publish(Session *session, const char *subject, const char *reply, Bytes body)
{
    if (!session->is_running || session->must_stop)
        return;
    uv_mutex_lock(&session->lock);
    append_event(&session->outgoing, &(Event){.subject = subject, .reply = reply, .body = body});
    uv_mutex_unlock(&session->lock);
    uv_cond_signal(&session->has_work);
}

void session_stop(Session *session)
{
    if (!session->is_running || session->must_stop)
        return;
    raise_flag(session, &session->must_stop);
    uv_timer_start(&session->prodding, prod, LAST_FLUSH_MS, PROD_INTERVAL_MS);
}

void session_close(Session *session)
{
    session_stop(session);
    session->is_closing = true;
    if (!session->is_running)
        release(session);
}
