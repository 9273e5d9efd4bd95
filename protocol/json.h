/*
 * JSON as MessagePack. What it holds is not judged here, so that the daemon stays the one validator.
 */
#ifndef PROTOCOL_JSON_H
#define PROTOCOL_JSON_H

#include "protocol/error.h"

#include <msgpack.h>

struct json_t;

/* In both, the object points into `zone`. The text may start with a byte order mark. */
bool json_parse(const char *text, size_t size, msgpack_zone *zone, msgpack_object *object, RpcError *error);

/* Fails only when memory runs out. */
bool json_to_msgpack(struct json_t *value, msgpack_zone *zone, msgpack_object *out);

#endif
