/*
 * Sees each request through to exactly one result: it sends it when there is room, and again when the daemon lacks a
 * module, is busy or goes away. A result depends on its request alone, so sending twice is always safe.
 */
#ifndef PROTOCOL_LIBRARY_COURIER_H
#define PROTOCOL_LIBRARY_COURIER_H

#include "protocol/library/exchange.h"
#include "protocol/library/ledger.h"
#include "protocol/library/patience.h"

#include <poll.h>

typedef struct {
    Mailbox results;
    int ready; /* an eventfd that counts them */

    Ledger ledger;
    Exchange exchange;
    bool is_connected;
    const char *local_target;

    uint64_t timeout_ms;
    Patience patience;
    uint64_t dial_at;
    uint64_t send_at[RPC_PRIORITY_COUNT]; /* after "busy" */
    uint64_t silent_since;
    bool has_pinged;
} Courier;

void courier_init(Courier *courier, int ready, uint64_t timeout_ms);
void courier_free(Courier *courier);

void courier_accept(Courier *courier, Request *request);
void courier_cancel(Courier *courier, uint64_t id);
void courier_promote(Courier *courier, uint64_t id);

/* When it wants a connection, or CLOCK_NEVER. One of the two below reports how the dial went. */
uint64_t courier_next_dial(const Courier *courier);
void courier_connected(Courier *courier);
void courier_dial_failed(Courier *courier, const RpcError *error);

/* Does a little of all that is due. `socket` has the last poll's outcome, and gets the next. Returns when to come back.
 */
uint64_t courier_work(Courier *courier, struct pollfd *socket);

#endif
