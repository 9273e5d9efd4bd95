/*
 * The "state" of a compile request, as docs/pipelines.md defines it.
 */
#ifndef DAEMON_STATE_H
#define DAEMON_STATE_H

#include "codegen/state.h"
#include "protocol/error.h"

#include <msgpack.h>

/* Checks its form, and leaves its meaning to the compiler. The state points into `zone`. */
bool state_read(const msgpack_object *value, msgpack_zone *zone, CodegenState *state, RpcError *error);

#endif
