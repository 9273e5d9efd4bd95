/*
 * A result and all that it points to. It is allocated with its request, so that running out of memory later can still
 * be reported.
 */
#ifndef PROTOCOL_LIBRARY_RESULT_H
#define PROTOCOL_LIBRARY_RESULT_H

#include "protocol/buffer.h"
#include "protocol/library/mailbox.h"
#include "protocol/object/object.h"

typedef struct {
    Letter letter;
    ShaderdResult shown;
    char *message, *warning;
    char source[24];
    Buffer data;
    msgpack_zone *zone;
    Object object;
} Result;

/* NULL when out of memory. */
Result *result_create(void);
void result_destroy(Result *result);

/* Of an error that came from the daemon, or was found in the request. */
ShaderdStatus result_status(RpcCode code);

void result_fail(Result *result, ShaderdStatus status, const char *message);
void result_warn(Result *result, const char *warning);

/* From the daemon's answer to "compile" or "get". */
void result_fill(Result *result, const msgpack_object *answer);

#endif
