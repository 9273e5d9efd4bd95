/*
 * An answer's subject names its round and its tag. Only the oldest round is timed, from its last answer: the others may
 * be waiting behind it on a slow line. When it runs out of time the connection is dropped, which ends them all.
 */
#include "daemon/farm/broker.h"

#include "daemon/container.h"
#include "daemon/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define INBOX "_INBOX."

enum {
    LEAST_PAYLOAD = 64 << 10, /* holds a report with an error for each request */
    MOST_PAYLOAD = 1 << 20,
    HEADER_ROOM = 1024, /* for the headers that the broker adds to what it reads from a stream */
    QUICK_ATTEMPTS = 16,
    LONGEST_QUICK_PAUSE_MS = 1000,
    NO_ROUND = 0,
};

Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

Bytes bytes_of_buffer(const Buffer *buffer)
{
    return (Bytes){buffer->data, buffer->failed ? 0 : buffer->size};
}

void round_begin(Round *round, Broker *broker, RoundAnswer *answer, RoundDone *done)
{
    round->broker = broker;
    round->answer = answer;
    round->done = done;
    round->id = ++broker->last_round;
    round->unanswered = 0;
    *round->problem.message = '\0';
    if (TAILQ_EMPTY(&broker->rounds))
        broker->heard_at = uv_now(broker->loop);
    TAILQ_INSERT_TAIL(&broker->rounds, round, link);
}

static void ask(Broker *broker, uint64_t round, uint64_t tag, const char *subject, Bytes body)
{
    char reply[FARM_SUBJECT_SIZE];
    snprintf(reply, sizeof reply, INBOX "%s.%" PRIu64 ".%" PRIu64, broker->token, round, tag);
    session_publish(&broker->session, subject, reply, body);
}

void round_ask(Round *round, uint64_t tag, const char *subject, Bytes body)
{
    if (round->unanswered++ == 0)
        snprintf(round->first_subject, sizeof round->first_subject, "%s", subject);
    ask(round->broker, round->id, tag, subject, body);
}

void round_cancel(Round *round)
{
    Broker *broker = round->broker;
    if (!broker)
        return;
    if (round == TAILQ_FIRST(&broker->rounds))
        broker->heard_at = uv_now(broker->loop);
    TAILQ_REMOVE(&broker->rounds, round, link);
    round->broker = NULL;
}

static void end_round(Round *round)
{
    char problem[RPC_MESSAGE_SIZE];
    snprintf(problem, sizeof problem, "%s", round->problem.message);
    round_cancel(round);
    round->done(round, *problem ? problem : NULL);
}

void round_await(Round *round)
{
    if (round->unanswered == 0)
        end_round(round);
}

void round_fail(Round *round, const char *format, ...)
{
    char text[RPC_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!*round->problem.message)
        rpc_set_error(&round->problem, RPC_INTERNAL, "%s", text);
}

void broker_tell(Broker *broker, const char *subject, Bytes body)
{
    session_publish(&broker->session, subject, "", body);
}

void broker_ask(Broker *broker, const char *subject, Bytes body)
{
    ask(broker, NO_ROUND, 0, subject, body);
}

bool broker_is_answer(const Event *event)
{
    return strncmp(event->subject, INBOX, strlen(INBOX)) == 0;
}

static void go_down(Broker *broker)
{
    session_stop(&broker->session);
    broker->state = BROKER_DOWN;
    broker->is_connecting = false;
    broker->changed_at = uv_now(broker->loop);
    for (Round *round; (round = TAILQ_FIRST(&broker->rounds));) {
        round_fail(round, "%s", broker->trouble.message);
        end_round(round);
    }
    broker->hooks.changed(broker);
}

static void lose(Broker *broker, const char *cause)
{
    RpcError trouble;
    rpc_set_error(&trouble, RPC_INTERNAL, "%s the broker at %s: %s",
                  broker->state == BROKER_UP ? "lost" : "cannot connect to", broker->settings->farm.address, cause);
    if (strcmp(trouble.message, broker->trouble.message) != 0)
        log_at(LOG_LEVEL_WARNING, "farm: %s", trouble.message);
    broker->trouble = trouble;
    broker->failures++;
    go_down(broker);
}

static void go_up(Broker *broker, uint64_t payload)
{
    if (payload < LEAST_PAYLOAD) {
        lose(broker, "its max_payload is below 64 KiB");
        return;
    }
    broker->state = BROKER_UP;
    broker->failures = 0;
    broker->is_connecting = false;
    broker->payload = MIN(payload, MOST_PAYLOAD) - HEADER_ROOM;
    *broker->trouble.message = '\0';
    log_line("farm: connected to %s", broker->settings->farm.address);
    broker->hooks.changed(broker);
}

static void receive(Broker *broker, const Event *event)
{
    const char *numbers = broker_is_answer(event) ? strchr(event->subject + strlen(INBOX), '.') : NULL;
    char *rest = NULL;
    uint64_t id = numbers ? strtoull(numbers + 1, &rest, 10) : NO_ROUND;
    if (id == NO_ROUND) {
        broker->hooks.received(broker, event);
        return;
    }

    Round *round = TAILQ_FIRST(&broker->rounds);
    while (round && round->id != id)
        round = TAILQ_NEXT(round, link);
    if (!round || *rest != '.')
        return;
    if (round == TAILQ_FIRST(&broker->rounds))
        broker->heard_at = uv_now(broker->loop);
    round->answer(round, strtoull(rest + 1, NULL, 10), event);
    if (--round->unanswered == 0)
        end_round(round);
}

/* Whether the second text starts as the first does, up to the name of a stream or a key. */
static bool is_alike(const char *text, const char *other)
{
    size_t length = 0;
    while (text[length] && strncmp(text + length, FARM_STREAMS, strlen(FARM_STREAMS)) != 0 &&
           strspn(text + length, "0123456789abcdef") != 2 * CACHE_KEY_SIZE)
        length++;
    return strncmp(text, other, length) == 0;
}

/*
 * A request that permissions forbid gets no answer, only a complaint that quotes its subject. The library keeps just
 * the latest of those, so a round is taken to be refused if its subject is alike.
 */
static bool is_refused(const Round *round, const char *complaint)
{
    static const char lead[] = "Publish to \"";
    const char *quote = strstr(complaint, lead);
    return quote && is_alike(round->first_subject, quote + strlen(lead));
}

static void on_refusal(Broker *broker, const char *complaint)
{
    if (!is_alike(complaint, broker->refusal))
        log_at(LOG_LEVEL_WARNING, "farm: the broker says: %s", complaint);
    snprintf(broker->refusal, sizeof broker->refusal, "%s", complaint);

    /* Ending a round may end others, and begin new ones. */
    uint64_t last = broker->last_round;
    for (Round *round = TAILQ_FIRST(&broker->rounds); round && round->id <= last;) {
        if (is_refused(round, complaint)) {
            round_fail(round, "the broker says: %s", complaint);
            end_round(round);
            round = TAILQ_FIRST(&broker->rounds);
        } else {
            round = TAILQ_NEXT(round, link);
        }
    }
}

static void on_event(Session *session, const Event *event)
{
    Broker *broker = CONTAINER_OF(session, Broker, session);
    switch (event->kind) {
    case EVENT_CONNECTED: go_up(broker, event->number); break;
    case EVENT_MESSAGE: receive(broker, event); break;
    case EVENT_REFUSAL: on_refusal(broker, event->subject); break;
    case EVENT_LOST: lose(broker, event->subject); break;
    }
}

static void try_to_connect(Broker *broker)
{
    broker->is_connecting = true;
    broker->changed_at = uv_now(broker->loop);
    if (!session_start(&broker->session))
        lose(broker, "cannot start a thread");
}

/* An attempt with TLS costs tens of milliseconds, so a long outage gets fewer. */
static uint64_t pause_between_attempts(const Broker *broker)
{
    uint64_t timeout = broker->settings->farm.timeout;
    return broker->failures < QUICK_ATTEMPTS ? MIN(timeout / QUICK_ATTEMPTS, LONGEST_QUICK_PAUSE_MS) : timeout / 2;
}

void broker_tick(Broker *broker)
{
    uint64_t now = uv_now(broker->loop), timeout = broker->settings->farm.timeout;
    bool is_silent = broker->is_connecting ? now - broker->changed_at > timeout
                                           : !TAILQ_EMPTY(&broker->rounds) && now - broker->heard_at > timeout;
    if (is_silent)
        lose(broker, "no answer in time (farm-timeout)");
    else if (!broker->session.is_running && now - broker->changed_at >= pause_between_attempts(broker))
        try_to_connect(broker);
}

bool broker_init(Broker *broker, uv_loop_t *loop, const Settings *settings, BrokerHooks hooks)
{
    *broker = (Broker){.loop = loop, .settings = settings, .hooks = hooks};
    TAILQ_INIT(&broker->rounds);
    names_new_token(broker->token);
    if (!session_init(&broker->session, loop, settings, on_event))
        return false;

    char(*subjects)[FARM_SUBJECT_SIZE] = broker->session.subjects;
    snprintf(*subjects++, FARM_SUBJECT_SIZE, INBOX "%s.*.*", broker->token);
    snprintf(*subjects++, FARM_SUBJECT_SIZE, FARM_SUBJECT("report.%s"), broker->token);
    snprintf(*subjects++, FARM_SUBJECT_SIZE, FARM_SUBJECT("heartbeat"));
    if (settings->farm.is_node)
        snprintf(*subjects, FARM_SUBJECT_SIZE, FARM_SUBJECT("roll"));
    return true;
}

void broker_close(Broker *broker)
{
    rpc_set_error(&broker->trouble, RPC_BUSY, "the daemon is stopping");
    go_down(broker);
    session_close(&broker->session);
}
