/*
 * The calls in flight on one connection.
 *
 * A daemon stops reading a connection that has too much in flight, and an urgent request would then wait in the socket.
 * So each lower priority may fill only a part of what the daemon allows, and the rest waits in the ledger.
 */
#ifndef PROTOCOL_LIBRARY_EXCHANGE_H
#define PROTOCOL_LIBRARY_EXCHANGE_H

#include "protocol/library/dial.h"
#include "protocol/library/request.h"

enum { EXCHANGE_CALLS = 256, EXCHANGE_KNOWN_MODULES = 256 };

typedef struct {
    bool is_open;
    Request *request; /* NULL if it has ended here, and only the daemon's reply is still to come */
    size_t module_bytes;
} Call;

/* All zeros but for the client, until a connection stands. */
typedef struct {
    Client client;
    Greeting greeting;
    Buffer outbox;
    size_t sent;
    Call calls[EXCHANGE_CALLS + 1]; /* by id; 0 is for calls whose replies do not matter */
    size_t call_count, module_bytes;
    uint8_t known[EXCHANGE_KNOWN_MODULES][RPC_DIGEST_SIZE]; /* modules that the daemon should have, by first byte */
} Exchange;

bool exchange_has_room(const Exchange *exchange, const Request *request);

/* Whether the daemon would read one more message. */
bool exchange_is_heard(const Exchange *exchange);

/* These four only write to the outbox. The first returns the call's id. */
uint32_t exchange_send(Exchange *exchange, Request *request);
void exchange_promote(Exchange *exchange, const Request *request);
void exchange_abandon(Exchange *exchange, const Request *request);
void exchange_ping(Exchange *exchange);

bool exchange_flush(Exchange *exchange, RpcError *error);

/* Closes the call that has this id. Returns its request, or NULL if nothing waits for that reply. */
Request *exchange_close_call(Exchange *exchange, uint64_t id);

/* The daemon has answered the request, so it has the modules. */
void exchange_note_modules(Exchange *exchange, const Request *request);

/* Whether it is worth sending again after "missing_module". */
bool exchange_can_supply(const Request *request);

/* Disconnects, and forgets everything. */
void exchange_reset(Exchange *exchange);

#endif
