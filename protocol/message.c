/*
 * Envelopes and results. Calls are read strictly; replies may hold keys that we do not know.
 */
#include "protocol/message.h"

#include <string.h>

enum { TYPE_CALL, TYPE_REPLY, TYPE_NOTIFICATION };

const char *const rpc_source_names[RPC_SOURCE_COUNT] = {[RPC_COMPILED] = "compiled",
                                                        [RPC_MEMORY] = "memory",
                                                        [RPC_DISK] = "disk",
                                                        [RPC_BUNDLE] = "bundle",
                                                        [RPC_FARM] = "farm"};

static msgpack_packer begin_message(Buffer *out, unsigned type, const uint64_t *id)
{
    msgpack_packer packer = pack_into(out);
    msgpack_pack_array(&packer, 4);
    msgpack_pack_unsigned_int(&packer, type);
    if (id)
        msgpack_pack_uint64(&packer, *id);
    else
        msgpack_pack_nil(&packer);
    return packer;
}

msgpack_packer rpc_begin_call(Buffer *out, uint64_t id, const char *method)
{
    msgpack_packer packer = begin_message(out, TYPE_CALL, &id);
    pack_text(&packer, method);
    msgpack_pack_array(&packer, 1);
    return packer;
}

msgpack_packer rpc_begin_reply(Buffer *out, uint64_t id)
{
    msgpack_packer packer = begin_message(out, TYPE_REPLY, &id);
    msgpack_pack_nil(&packer);
    return packer;
}

void rpc_write_result(Buffer *out, uint64_t id, const RpcResult *result)
{
    msgpack_packer packer = rpc_begin_reply(out, id);
    msgpack_pack_map(&packer, 4);
    pack_bin_field(&packer, "binary", result->binary, result->binary_size);
    pack_bin_field(&packer, "key", result->key, sizeof result->key);
    pack_text_field(&packer, "source", rpc_source_names[result->source]);
    pack_text(&packer, "compile_us");
    msgpack_pack_double(&packer, result->compile_us);
}

void rpc_write_error(Buffer *out, const uint64_t *id, const RpcError *error)
{
    msgpack_packer packer = begin_message(out, TYPE_REPLY, id);
    msgpack_pack_map(&packer, 2);
    pack_text_field(&packer, "code", rpc_code_names[error->code]);
    pack_text_field(&packer, "message", error->message);
    msgpack_pack_nil(&packer);
}

/* The message's elements, if it has that type and so many of them. */
static const msgpack_object *elements_of(const msgpack_object *message, unsigned type, uint32_t count)
{
    if (message->type != MSGPACK_OBJECT_ARRAY || message->via.array.size != count)
        return NULL;
    const msgpack_object *elements = message->via.array.ptr;
    return elements[0].type == MSGPACK_OBJECT_POSITIVE_INTEGER && elements[0].via.u64 == type ? elements : NULL;
}

bool rpc_is_notification(const msgpack_object *message)
{
    return elements_of(message, TYPE_NOTIFICATION, 3) != NULL;
}

bool rpc_read_call(const msgpack_object *message, RpcCall *call, RpcError *error)
{
    const msgpack_object *elements = elements_of(message, TYPE_CALL, 4);
    if (!elements)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a request must be [0, id, method, [params]]");
    if (elements[1].type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a request's id must be an unsigned integer");
    if (elements[2].type != MSGPACK_OBJECT_STR)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a request's method must be a string");

    const msgpack_object_array *params = &elements[3].via.array;
    if (elements[3].type != MSGPACK_OBJECT_ARRAY || params->size > 1 ||
        (params->size == 1 && params->ptr[0].type != MSGPACK_OBJECT_MAP))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a request's params must be an array of one map");

    call->id = elements[1].via.u64;
    call->method = elements[2];
    call->params = params->size ? params->ptr[0] : (msgpack_object){.type = MSGPACK_OBJECT_MAP, .via.map = {0, NULL}};
    return true;
}

bool rpc_peek_id(const uint8_t *bytes, size_t size, uint64_t *id)
{
    enum { FIXARRAY = 0x90, UINT8 = 0xcc, UINT64 = 0xcf, ID_AT = 2 };

    if (size <= ID_AT || bytes[0] < FIXARRAY + 2 || bytes[0] > FIXARRAY + 15 || bytes[1] != TYPE_CALL)
        return false;
    uint8_t tag = bytes[ID_AT];
    if (tag < UINT8 || tag > UINT64) {
        *id = tag;
        return tag <= INT8_MAX;
    }

    size_t width = (size_t)1 << (tag - UINT8);
    if (size <= ID_AT + width)
        return false;
    *id = 0;
    for (size_t i = 1; i <= width; i++)
        *id = *id << 8 | bytes[ID_AT + i];
    return true;
}

bool rpc_read_reply_id(const msgpack_object *message, uint64_t *id)
{
    const msgpack_object *elements = elements_of(message, TYPE_REPLY, 4);
    if (!elements || elements[1].type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return false;
    *id = elements[1].via.u64;
    return true;
}

bool rpc_read_reply(const msgpack_object *message, msgpack_object *value, RpcError *error)
{
    const msgpack_object *elements = elements_of(message, TYPE_REPLY, 4);
    if (!elements)
        return RPC_FAIL(error, RPC_INTERNAL, "the peer sent a message that is not a reply");
    if (elements[2].type == MSGPACK_OBJECT_NIL) {
        *value = elements[3];
        return true;
    }

    const msgpack_object *code = pack_find(&elements[2], "code", MSGPACK_OBJECT_STR);
    const msgpack_object *text = pack_find(&elements[2], "message", MSGPACK_OBJECT_STR);
    if (!code || !text)
        return RPC_FAIL(error, RPC_INTERNAL, "the peer sent an error without a code and a message");
    size_t index = pack_find_name(code, rpc_code_names, RPC_CODE_COUNT);
    error->code = index < RPC_CODE_COUNT ? (RpcCode)index : RPC_INTERNAL;
    rpc_escape(error->message, sizeof error->message, text->via.str.ptr, text->via.str.size);
    return false;
}

bool rpc_read_result(const msgpack_object *value, RpcResult *result, RpcError *error)
{
    const msgpack_object *binary = pack_find(value, "binary", MSGPACK_OBJECT_BIN);
    const msgpack_object *key = pack_find(value, "key", MSGPACK_OBJECT_BIN);
    const msgpack_object *source = pack_find(value, "source", MSGPACK_OBJECT_STR);
    const msgpack_object *time = pack_find(value, "compile_us", MSGPACK_OBJECT_FLOAT64);
    size_t index = source ? pack_find_name(source, rpc_source_names, RPC_SOURCE_COUNT) : RPC_SOURCE_COUNT;
    if (!binary || !key || key->via.bin.size != RPC_KEY_SIZE || index == RPC_SOURCE_COUNT)
        return RPC_FAIL(error, RPC_INTERNAL, "the peer sent a result without a binary, a key or a known source");

    result->binary = (const uint8_t *)binary->via.bin.ptr;
    result->binary_size = binary->via.bin.size;
    memcpy(result->key, key->via.bin.ptr, RPC_KEY_SIZE);
    result->source = (RpcSource)index;
    result->compile_us = time ? time->via.f64 : 0;
    return true;
}
