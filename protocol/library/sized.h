/*
 * The structs that a caller fills, which may come from an older or a newer header than ours.
 */
#ifndef PROTOCOL_LIBRARY_SIZED_H
#define PROTOCOL_LIBRARY_SIZED_H

#include "protocol/error.h"
#include "protocol/include/shaderd.h"

#define SIZED_UP_TO(Type, member) (offsetof(Type, member) + sizeof(((Type *)0)->member))

/* What each had in the first release. These never change. */
#define SIZED_LEAST_ShaderdArguments SIZED_UP_TO(ShaderdArguments, global_table)
#define SIZED_LEAST_ShaderdOptions SIZED_UP_TO(ShaderdOptions, timeout_ms)
#define SIZED_LEAST_ShaderdRequest SIZED_UP_TO(ShaderdRequest, deadline_ms)
#define SIZED_LEAST_ShaderdStage SIZED_UP_TO(ShaderdStage, wave)

/* Members that the caller lacks become zero. Those that we lack must be zero, since they would ask for something. */
#define SIZED_READ(Type, out, given, error) sized_read(#Type, SIZED_LEAST_##Type, sizeof(Type), out, given, error)

bool sized_read(const char *name, size_t least, size_t size, void *out, const void *given, RpcError *error);

#endif
