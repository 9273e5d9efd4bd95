/*
 * The broker, as the event loop sees it: up or down, and asked things in rounds. A round is any number of requests that
 * go out together, so that a batch costs a few round trips whatever its size.
 */
#ifndef DAEMON_FARM_BROKER_H
#define DAEMON_FARM_BROKER_H

#include "daemon/farm/session.h"

#include <sys/queue.h>

typedef struct Broker Broker;
typedef struct Round Round;

typedef void RoundAnswer(Round *round, uint64_t tag, const Event *answer);

/* `problem` is NULL if all went well. The round may be begun again, or freed. */
typedef void RoundDone(Round *round, const char *problem);

/* All zeros is a round that has not begun. */
struct Round {
    Broker *broker; /* NULL unless it is under way */
    RoundAnswer *answer;
    RoundDone *done;
    uint64_t id;
    size_t unanswered;
    char first_subject[FARM_SUBJECT_SIZE];
    RpcError problem; /* the first that an answer showed, if the message is not empty */
    TAILQ_ENTRY(Round) link;
};

typedef struct {
    void (*changed)(Broker *broker);                      /* it is now up, or down; in that case no round is left */
    void (*received)(Broker *broker, const Event *event); /* whatever belongs to no round */
} BrokerHooks;

typedef enum { BROKER_FIRST_ATTEMPT, BROKER_UP, BROKER_DOWN } BrokerState;

struct Broker {
    uv_loop_t *loop;
    const Settings *settings;
    BrokerHooks hooks;
    char token[FARM_TOKEN_SIZE];
    BrokerState state;
    size_t payload;   /* the most that we put in a message */
    RpcError trouble; /* why it is down */

    Session session;
    bool is_connecting;
    uint64_t changed_at, heard_at;
    uint64_t failures;              /* since it was last up */
    char refusal[RPC_MESSAGE_SIZE]; /* the last one logged */
    TAILQ_HEAD(, Round) rounds;     /* the oldest first */
    uint64_t last_round;
};

bool broker_init(Broker *broker, uv_loop_t *loop, const Settings *settings, BrokerHooks hooks);

/* Connects, and gives up on a broker that is silent. Call it several times within the farm's timeout. */
void broker_tick(Broker *broker);

/* It goes down for good. */
void broker_close(Broker *broker);

/* Neither waits for an answer. That to the second goes to the hook, under the subject that broker_is_answer knows. */
void broker_tell(Broker *broker, const char *subject, Bytes body);
void broker_ask(Broker *broker, const char *subject, Bytes body);
bool broker_is_answer(const Event *event);

/* The broker must be up. */
void round_begin(Round *round, Broker *broker, RoundAnswer *answer, RoundDone *done);
void round_ask(Round *round, uint64_t tag, const char *subject, Bytes body);

/* After the last request. If there was none, the round is done before this returns. */
void round_await(Round *round);

/* The round goes on, and is then done with this problem, unless it has an earlier one. */
__attribute__((format(printf, 2, 3))) void round_fail(Round *round, const char *format, ...);

/* If it is under way, it then has no outcome. */
void round_cancel(Round *round);

Bytes bytes_of_text(const char *text);

/* Empty if memory ran out, which every reader refuses. */
Bytes bytes_of_buffer(const Buffer *buffer);

#endif
