/*
 * A compile request in its canonical form. The daemon makes the key from this form and the worker compiles this form,
 * so two requests with one key have one outcome, be it a binary or an error.
 */
#ifndef DAEMON_REQUEST_H
#define DAEMON_REQUEST_H

#include "cache/key.h"
#include "codegen/compile.h"
#include "protocol/params.h"

typedef struct {
    const char *target;
    CodegenStage stage;
    CodegenEmit emit;
    RpcPriority priority;
    bool skip_cache;
} Request;

/* The request points into `params` and `zone`. */
bool request_read(const msgpack_object *params, msgpack_zone *zone, uint64_t max_module_size, Request *request,
                  RpcError *error);

CacheKey request_key(const Request *request, const char *identity);

#endif
