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
    CodegenRequest input; /* without limits */
    size_t given_stages;  /* past RPC_MAX_STAGES, `input` has one of them, and compiling it only finds the error */
    RpcPriority priority;
    bool skip_cache;
} Request;

/* The request points into `params` and `zone`. */
bool request_read(const msgpack_object *params, msgpack_zone *zone, uint64_t max_module_size, Request *request,
                  RpcError *error);

/* Fails if the compiler refuses the state. */
bool request_key(const Request *request, const char *identity, Codegen *codegen, CacheKey *key, RpcError *error);

bool request_compile(const Request *request, Codegen *codegen, CodegenResult *result, RpcError *error);

#endif
