/*
 * The modules that clients have sent lately, by digest, so that they need not send them again.
 */
#ifndef DAEMON_MODULES_H
#define DAEMON_MODULES_H

#include "cache/memory.h"
#include "protocol/params.h"

typedef struct {
    CacheMemory foreground, background; /* apart, lest a warm-up push out a running game's */
} Modules;

bool modules_init(Modules *modules, uint64_t capacity);
void modules_clear(Modules *modules);
void modules_free(Modules *modules);

/*
 * Gives each stage its bytes, if the module is known, and its digest, unless the request skips the cache. The bytes are
 * valid until modules_keep. Fails if together they pass `most_bytes`, as they could not have in a message.
 */
bool modules_resolve(Modules *modules, RpcCompile *compile, uint64_t most_bytes, msgpack_zone *zone, RpcError *error);

/* For a resolved request. Its modules stay at least until a later one brings others. */
void modules_keep(Modules *modules, const RpcCompile *compile);

#endif
