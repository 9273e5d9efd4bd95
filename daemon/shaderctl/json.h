/*
 * A JSON file as MessagePack, and back. What it holds is not judged here, so that the daemon stays the one validator.
 */
#ifndef DAEMON_SHADERCTL_JSON_H
#define DAEMON_SHADERCTL_JSON_H

#include "protocol/error.h"

#include <msgpack.h>
#include <stdio.h>

/* The object points into `zone`. */
bool json_read_file(const char *path, msgpack_zone *zone, msgpack_object *object, RpcError *error);

/* On one line, and safe to print: text is escaped as in errors and may be cut, and bytes become a string of hex. */
void json_print(FILE *out, const msgpack_object *value);
void json_print_text(FILE *out, const char *text, size_t size);

#endif
