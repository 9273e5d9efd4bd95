/*
 * From a zstd frame to a ShaderdResult.
 */
#include "protocol/library/result.h"

#include "protocol/frame.h"
#include "protocol/pack.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { ZONE_SIZE = 4 << 10 };

Result *result_create(void)
{
    Result *result = calloc(1, sizeof *result);
    if (result)
        result->shown = (ShaderdResult){.message = "", .warning = "", .source = result->source};
    return result;
}

void result_destroy(Result *result)
{
    if (!result)
        return;
    free(result->message);
    free(result->warning);
    buffer_free(&result->data);
    msgpack_zone_free(result->zone);
    free(result);
}

ShaderdStatus result_status(RpcCode code)
{
    switch (code) {
    case RPC_INVALID_REQUEST: return SHADERD_INVALID_REQUEST;
    case RPC_INVALID_SPIRV: return SHADERD_INVALID_SPIRV;
    case RPC_UNSUPPORTED: return SHADERD_UNSUPPORTED;
    case RPC_LIMIT: return SHADERD_LIMIT;
    case RPC_NOT_FOUND: return SHADERD_NOT_FOUND;
    case RPC_MISSING_MODULE: return SHADERD_MISSING_MODULE;
    case RPC_CANCELLED: return SHADERD_CANCELLED;
    case RPC_DEADLINE: return SHADERD_DEADLINE;
    case RPC_BUSY: return SHADERD_UNAVAILABLE;
    case RPC_CRASHED: return SHADERD_CRASHED;
    default: return SHADERD_INTERNAL;
    }
}

void result_fail(Result *result, ShaderdStatus status, const char *message)
{
    result->message = strdup(message);
    result->shown.status = status;
    result->shown.message = result->message ? result->message : "out of memory";
}

void result_warn(Result *result, const char *warning)
{
    if (*warning && (result->warning = strdup(warning)))
        result->shown.warning = result->warning;
}

static bool keep_data(Result *result, const void *data, size_t size, RpcError *error)
{
    if (!frame_is_compressed(data, size))
        buffer_append(&result->data, data, size);
    else if (!frame_decompress(data, size, &result->data, error))
        return false;

    buffer_append(&result->data, "", 1);
    if (result->data.failed)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    result->data.size--;
    return true;
}

static bool read_program(Result *result, RpcError *error)
{
    if (!(result->zone = msgpack_zone_new(ZONE_SIZE)))
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    if (!object_read(result->data.data, result->data.size, result->zone, &result->object, error))
        return false;
    result->shown.program = &result->object.program;
    return true;
}

static void conclude(Result *result, bool succeeded, const RpcError *error)
{
    if (!succeeded) {
        result_fail(result, result_status(error->code), error->message);
        return;
    }
    result->shown.data = result->data.data;
    result->shown.size = result->data.size;
}

/* Unlike rpc_read_result, it takes any source: a game keeps its library while the daemon is upgraded. */
static bool read_answer(Result *result, const msgpack_object *answer, RpcError *error)
{
    const msgpack_object *binary = pack_find(answer, "binary", MSGPACK_OBJECT_BIN);
    const msgpack_object *key = pack_find(answer, "key", MSGPACK_OBJECT_BIN);
    const msgpack_object *source = pack_find(answer, "source", MSGPACK_OBJECT_STR);
    const msgpack_object *time = pack_find(answer, "compile_us", MSGPACK_OBJECT_FLOAT64);
    if (!binary || !frame_is_compressed((const uint8_t *)binary->via.bin.ptr, binary->via.bin.size) || !source ||
        !key || key->via.bin.size != sizeof result->shown.key)
        return RPC_FAIL(error, RPC_INTERNAL, "the daemon sent a result without a zstd frame, a key or a source");

    memcpy(result->shown.key, key->via.bin.ptr, sizeof result->shown.key);
    rpc_escape(result->source, sizeof result->source, source->via.str.ptr, source->via.str.size);
    result->shown.compile_us = time ? time->via.f64 : 0;
    if (!keep_data(result, binary->via.bin.ptr, binary->via.bin.size, error))
        return false;

    /* A key does not say whether it is a listing's. */
    bool is_listing = result->data.size < SELFMAG || memcmp(result->data.data, ELFMAG, SELFMAG) != 0;
    return is_listing || read_program(result, error);
}

void result_fill(Result *result, const msgpack_object *answer)
{
    RpcError error;
    conclude(result, read_answer(result, answer, &error), &error);
}

ShaderdResult *shaderd_load(const void *data, size_t size)
{
    RpcError error;
    Result *result = result_create();
    if (!result)
        return NULL;
    conclude(result, keep_data(result, data, data ? size : 0, &error) && read_program(result, &error), &error);
    return &result->shown;
}

void shaderd_free(ShaderdResult *result)
{
    if (result)
        result_destroy((Result *)((char *)result - offsetof(Result, shown)));
}
