/*
 * A request, from the call that submits it until its result leaves. The caller's thread only checks and copies it;
 * hashing and parsing are the session's.
 */
#ifndef PROTOCOL_LIBRARY_REQUEST_H
#define PROTOCOL_LIBRARY_REQUEST_H

#include "protocol/library/result.h"
#include "protocol/params.h"

#include <semaphore.h>
#include <sys/queue.h>

enum { REQUEST_MOST_STAGES = 16 }; /* more than we link, so that the daemon can name a stage that it lacks */

typedef enum { ORDER_SUBMIT, ORDER_CANCEL, ORDER_PROMOTE, ORDER_DIALED, ORDER_CLOSE } OrderKind;

/* What the session's thread is asked to do. */
typedef struct {
    Letter letter;
    OrderKind kind;
    uint64_t id;
} Order;

typedef struct Request {
    Order order;
    Result *result; /* has already failed, if the request is invalid */
    sem_t *waiter;  /* of a blocking call */
    uint64_t deadline;
    RpcCompile compile;
    RpcStage *stages;
    size_t module_bytes;
    const char *state;
    const uint8_t *key;

    /* The session's. */
    bool is_prepared;
    msgpack_zone *zone;
    msgpack_object parsed_state;
    uint32_t call;           /* its id on the wire; 0 while it waits to be sent */
    unsigned misses, losses; /* how often the daemon lacked a module, and how often a connection was lost under it */
    TAILQ_ENTRY(Request) in_queue;
    LIST_ENTRY(Request) by_id;
    size_t timed_place;
} Request;

/* NULL when out of memory. */
Request *request_create(const ShaderdRequest *given, uint64_t id);

/* Hashes the modules, and parses the state. */
bool request_prepare(Request *request, RpcError *error);

/* Leaves the result alone. */
void request_destroy(Request *request);

#endif
