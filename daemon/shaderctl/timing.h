/*
 * shaderctl compile --time.
 */
#ifndef DAEMON_SHADERCTL_TIMING_H
#define DAEMON_SHADERCTL_TIMING_H

#include "protocol/params.h"

/* Compiles in this process, and prints each pass's time on standard error. */
bool timing_print(const RpcCompile *compile, msgpack_zone *zone, RpcError *error);

#endif
