/*
 * Whoever waits for replies, and the requests that it has in flight.
 */
#ifndef DAEMON_CALLER_H
#define DAEMON_CALLER_H

#include "daemon/queue.h"
#include "daemon/tally.h"

typedef struct Caller Caller;

/* Where one reply goes. */
typedef struct {
    Caller *caller;
    uint64_t id;
    RpcPriority priority;
    uint64_t read_at_ns;
} Ticket;

/* A request in flight. */
typedef struct Waiter {
    Ticket ticket;
    size_t bytes; /* that are kept for its sake */
    TAILQ_ENTRY(Waiter) in_caller;

    /* For whoever will answer it. */
    struct Job *job; /* NULL unless it is a "compile" or a "get" */
    TAILQ_ENTRY(Waiter) in_job;
    struct uv_timer_s *deadline;
} Waiter;

/* It must live while it has requests in flight. */
struct Caller {
    Buffer *replies;
    Tally *tally;
    void (*wake)(Caller *caller); /* after a request has left flight; must not call back */
    bool is_owner;                /* may stop the daemon and clear its cache */
    bool is_own_user;             /* is known to have the daemon's rights to files, so gains none through it */

    TAILQ_HEAD(Waiters, Waiter) waiters;
    size_t in_flight, bytes_in_flight;
    Line lines[RPC_PRIORITY_COUNT];
};

/* Sets up the members that the lists need, and leaves those above them. */
void caller_init(Caller *caller);

void caller_reply(Ticket ticket, const RpcResult *result);

/* `id` is NULL for an error that belongs to no call. */
void caller_refuse(Caller *caller, const uint64_t *id, const RpcError *error);

/* Puts a request in flight. When out of memory, this refuses it and returns NULL. */
Waiter *caller_wait(Ticket ticket, size_t bytes);

/* Frees the waiter. Write its reply first, if it is to have one. */
void caller_release(Waiter *waiter);

#endif
