/*
 * A client's own thread, which does all of its work. Orders go in by one mailbox and results come out by another; no
 * other state is shared.
 */
#ifndef PROTOCOL_LIBRARY_SESSION_H
#define PROTOCOL_LIBRARY_SESSION_H

#include "protocol/library/request.h"

typedef struct Session Session;

/* Returns NULL, with errno set, on failure. */
Session *session_start(const ShaderdOptions *options);
void session_end(Session *session);

/* Takes over an order from malloc, or that of a request. */
void session_post(Session *session, Order *order);

/* Returns NULL if no result is ready. */
Result *session_take(Session *session);
int session_descriptor(const Session *session);

#endif
