/*
 * MessagePack-RPC's envelopes, and the result that "compile" and "get" share. docs/protocol.md is the reference.
 */
#ifndef PROTOCOL_MESSAGE_H
#define PROTOCOL_MESSAGE_H

#include "protocol/error.h"
#include "protocol/inbox.h"
#include "protocol/pack.h"

enum { RPC_PROTOCOL_VERSION = 1, RPC_KEY_SIZE = 32 };

typedef struct {
    uint64_t id;
    msgpack_object method; /* a string */
    msgpack_object params; /* a map */
} RpcCall;

typedef enum { RPC_COMPILED, RPC_MEMORY, RPC_DISK, RPC_BUNDLE, RPC_FARM, RPC_SOURCE_COUNT } RpcSource;

extern const char *const rpc_source_names[RPC_SOURCE_COUNT];

typedef struct {
    const uint8_t *binary; /* one zstd frame */
    size_t binary_size;
    uint8_t key[RPC_KEY_SIZE];
    RpcSource source;
    double compile_us;
} RpcResult;

/* Whether it was compiled for this request, here or on a farm's node. */
static inline bool rpc_was_compiled(const RpcResult *result)
{
    return result->source == RPC_COMPILED || (result->source == RPC_FARM && result->compile_us > 0);
}

/* Each writes all but the last object of a message: a call's map of parameters, or a reply's result. */
msgpack_packer rpc_begin_call(Buffer *out, uint64_t id, const char *method);
msgpack_packer rpc_begin_reply(Buffer *out, uint64_t id);

void rpc_write_result(Buffer *out, uint64_t id, const RpcResult *result);

/* `id` is NULL for an error that belongs to no call. */
void rpc_write_error(Buffer *out, const uint64_t *id, const RpcError *error);

bool rpc_is_notification(const msgpack_object *message);
bool rpc_read_call(const msgpack_object *message, RpcCall *call, RpcError *error);

/* Finds the id in the first bytes of a call that cannot be decoded. */
bool rpc_peek_id(const uint8_t *bytes, size_t size, uint64_t *id);

/* Fails if the message is no reply, or is an error that belongs to no call. */
bool rpc_read_reply_id(const msgpack_object *message, uint64_t *id);

/* Fails with the peer's error, if the reply holds one. */
bool rpc_read_reply(const msgpack_object *message, msgpack_object *value, RpcError *error);
bool rpc_read_result(const msgpack_object *value, RpcResult *result, RpcError *error);

#endif
