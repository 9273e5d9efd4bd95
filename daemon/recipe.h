/*
 * A recipe says how a result came about, so that another compiler can make it again: the request in its canonical form
 * with digests for modules, the compiler, and the key. The disk cache and bundles hold the same bytes.
 */
#ifndef DAEMON_RECIPE_H
#define DAEMON_RECIPE_H

#include "cache/inputs.h"
#include "daemon/request.h"

typedef struct {
    const char *compiler;
    CacheKey key;
    RpcCompile compile;           /* of one or two stages, each with its digest and without its bytes */
    const msgpack_object *params; /* the same, as it was written */
} Recipe;

/* What a compile leaves behind, so that keeping its inputs repeats none of its work. */
typedef struct {
    Buffer call;                      /* as a worker got it */
    CacheKey digests[RPC_MAX_STAGES]; /* of its modules */
    Buffer packed;                    /* those that the worker packed, if it did; see worker.h */
} Origin;

/* For a request that has a key. The inputs point into `zone` and at the request's modules. Fails without memory. */
bool recipe_write(const Request *request, const char *compiler, const CacheKey *key, msgpack_zone *zone,
                  CacheInputs *inputs);

/* The same, from a compile of our own. A listing has none: it is read once, by a person. */
bool recipe_of_origin(const Origin *origin, const char *compiler, const CacheKey *key, msgpack_zone *zone,
                      CacheInputs *inputs);

/* The bytes may be anything. The recipe points into them and into `zone`. */
bool recipe_read(const void *bytes, size_t size, msgpack_zone *zone, Recipe *recipe, RpcError *error);

CacheKey recipe_module(const Recipe *recipe, size_t stage);

#endif
