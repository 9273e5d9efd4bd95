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

/* For a request that has a key. The inputs point into `zone` and at the request's modules. Fails without memory. */
bool recipe_write(const Request *request, const char *compiler, const CacheKey *key, msgpack_zone *zone,
                  CacheInputs *inputs);

/* The same, from a "compile" call of our own that holds its modules. A listing has none: it is read once, by a person.
 */
bool recipe_of_call(const CacheEntry *call, const char *compiler, msgpack_zone *zone, CacheInputs *inputs);

/* The bytes may be anything. The recipe points into them and into `zone`. */
bool recipe_read(const void *bytes, size_t size, msgpack_zone *zone, Recipe *recipe, RpcError *error);

CacheKey recipe_module(const Recipe *recipe, size_t stage);

#endif
