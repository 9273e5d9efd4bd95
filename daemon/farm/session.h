/*
 * One connection to the broker, from the attempt to its end. Any call of libnats may block, so all of them are here, on
 * a thread of their own. The event loop only appends to one buffer and reads another.
 */
#ifndef DAEMON_FARM_SESSION_H
#define DAEMON_FARM_SESSION_H

#include "daemon/farm/messages.h"
#include "daemon/settings.h"

#include <uv.h>

enum { SESSION_SUBSCRIPTIONS = 4 };

typedef enum {
    EVENT_CONNECTED, /* the number is the broker's limit on a payload */
    EVENT_MESSAGE,   /* the number is its place in a stream, if it was read from one */
    EVENT_REFUSAL,   /* the subject is the broker's complaint */
    EVENT_LOST,      /* the subject is the cause; also when connecting fails */
} EventKind;

/* It is valid during the call that it is given to. */
typedef struct {
    EventKind kind;
    const char *subject, *reply; /* either may be empty */
    Bytes body;
    unsigned status; /* from the broker itself, such as 404; otherwise 0 */
    uint64_t number;
} Event;

typedef struct Session Session;
typedef void SessionListener(Session *session, const Event *event);

struct Session {
    const Settings *settings;
    SessionListener *listener;
    char subjects[SESSION_SUBSCRIPTIONS][FARM_SUBJECT_SIZE]; /* to subscribe to; the last ones may be empty */
    bool is_running;                                         /* until its thread has ended */

    uv_thread_t thread;
    uv_async_t wake_loop;
    uv_timer_t prodding;
    bool is_closing;
    Buffer reading;

    uv_mutex_t lock; /* of the rest */
    uv_cond_t has_work;
    Buffer outgoing, incoming;
    bool must_stop, is_lost, has_ended;
};

bool session_init(Session *session, uv_loop_t *loop, const Settings *settings, SessionListener *listener);

/* It must not be running. */
bool session_start(Session *session);

/* `reply` may be empty. */
void session_publish(Session *session, const char *subject, const char *reply, Bytes body);

/* There are no more events. What was published is still sent, if that is quick. */
void session_stop(Session *session);

/* Stops it for good. The loop runs out once the thread has ended. */
void session_close(Session *session);

#endif
