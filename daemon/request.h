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
    RpcCompile given;     /* past RPC_MAX_STAGES, `input` has one of its stages, and compiling only finds the error */
} Request;

/* The request points into `zone`, and at whatever `compile` does. */
bool request_make(const RpcCompile *compile, msgpack_zone *zone, uint64_t max_module_size, Request *request,
                  RpcError *error);

/* The same, from the parameters of a call that holds its modules. */
bool request_read(const msgpack_object *params, msgpack_zone *zone, uint64_t max_module_size, Request *request,
                  RpcError *error);

/* The SHA-256 of the module of one of `input`'s stages. */
CacheKey request_module_digest(const Request *request, size_t index);

/* Fails if the compiler refuses the state. */
bool request_key(const Request *request, const char *identity, Codegen *codegen, CacheKey *key, RpcError *error);

bool request_compile(const Request *request, Codegen *codegen, CodegenResult *result, RpcError *error);

#endif
