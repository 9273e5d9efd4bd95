/*
 * JetStream's requests, which are messages like any other, with JSON in them. libnats has a call for each, but those
 * wait for their answers one by one.
 */
#ifndef DAEMON_FARM_JETSTREAM_H
#define DAEMON_FARM_JETSTREAM_H

#include "daemon/farm/broker.h"

#define JETSTREAM(rest) "$JS.API." rest

enum { STATUS_NOT_FOUND = 404, STATUS_TIMEOUT = 408, STATUS_NO_RESPONDERS = 503 };

/* JetStream's own numbers for errors. */
enum { JETSTREAM_NO_MESSAGE = 10057, JETSTREAM_STREAM_EXISTS = 10058, JETSTREAM_NO_STREAM = 10059 };

typedef struct {
    msgpack_zone *zone;
    msgpack_object value;
} Answer;

/*
 * Whether the answer holds no error. One that does fails the round, unless its number is `harmless`. Free the answer in
 * either case.
 */
bool answer_read(Answer *answer, Round *round, const Event *event, uint64_t harmless);
void answer_free(Answer *answer);

/* Such as "messages" in "state", or 0. */
uint64_t answer_number(const Answer *answer, const char *section, const char *key);

/* For a round of messages to a stream, each of which it must have stored. */
RoundAnswer jetstream_expect_stored;

#endif
