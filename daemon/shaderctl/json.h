/*
 * A JSON file as MessagePack. What it holds is not judged here, so that the daemon stays the one validator.
 */
#ifndef DAEMON_SHADERCTL_JSON_H
#define DAEMON_SHADERCTL_JSON_H

#include "protocol/error.h"

#include <msgpack.h>

/* The object points into `zone`. */
bool json_read_file(const char *path, msgpack_zone *zone, msgpack_object *object, RpcError *error);

#endif
