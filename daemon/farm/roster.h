/*
 * The nodes whose last heartbeat still holds. A daemon that connects calls the roll, so that it need not wait for the
 * next ones.
 */
#ifndef DAEMON_FARM_ROSTER_H
#define DAEMON_FARM_ROSTER_H

#include "daemon/farm/broker.h"

typedef struct {
    Heartbeat heartbeat;
    uint64_t expires_at;
} Member;

typedef struct {
    Broker *broker;
    const char *identity; /* ours */
    Member *members;
    size_t count, capacity;
    size_t able;        /* members with our compiler */
    uint64_t able_at;   /* when there last was one, or else when the daemon started */
    uint64_t called_at; /* the roll */
} Roster;

void roster_init(Roster *roster, Broker *broker, const char *identity);
void roster_free(Roster *roster);

/* When the broker has come up or gone down. */
void roster_reset(Roster *roster);

void roster_hear(Roster *roster, Bytes message);
void roster_tick(Roster *roster);

/* Whether it is too early to say that a node is not there. */
bool roster_is_forming(const Roster *roster);

/* Why no node is able, with the compilers of those that are there. */
void roster_explain(const Roster *roster, RpcError *error);

#endif
