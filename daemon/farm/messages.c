/*
 * Each message's writer stands beside its reader.
 */
#include "daemon/farm/messages.h"

#include <string.h>

static const ScanLimits message_limits = {.bytes = UINT32_MAX, .depth = 8, .objects = 4096};

typedef bool MapReader(const msgpack_object *map, void *out);

static bool decode(Bytes message, const ScanLimits *limits, msgpack_zone *zone, msgpack_object *object)
{
    Scan scan;
    scan_start(&scan);
    return scan_resume(&scan, message.data, message.size, limits) == SCAN_COMPLETE &&
           msgpack_unpack((const char *)message.data, message.size, NULL, zone, object) == MSGPACK_UNPACK_SUCCESS;
}

static bool read_message(Bytes message, MapReader *read, void *out)
{
    msgpack_zone zone;
    msgpack_object map;
    if (!msgpack_zone_init(&zone, 512))
        return false;
    bool valid = decode(message, &message_limits, &zone, &map) && read(&map, out);
    msgpack_zone_destroy(&zone);
    return valid;
}

static bool read_number(const msgpack_object *map, const char *key, uint64_t *number)
{
    const msgpack_object *value = pack_find(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER);
    *number = value ? value->via.u64 : 0;
    return value;
}

static bool read_bytes(const msgpack_object *map, const char *key, Bytes *bytes)
{
    const msgpack_object *value = pack_find(map, key, MSGPACK_OBJECT_BIN);
    *bytes = value ? (Bytes){(const uint8_t *)value->via.bin.ptr, value->via.bin.size} : (Bytes){0};
    return value;
}

static bool read_key(const msgpack_object *map, const char *key, CacheKey *out)
{
    Bytes bytes;
    if (!read_bytes(map, key, &bytes) || bytes.size != CACHE_KEY_SIZE)
        return false;
    memcpy(out->bytes, bytes.data, CACHE_KEY_SIZE);
    return true;
}

static bool read_name(const msgpack_object *map, const char *key, char *name, size_t capacity)
{
    const msgpack_object *value = pack_find(map, key, MSGPACK_OBJECT_STR);
    *name = '\0';
    if (!value || value->via.str.size >= capacity || !names_is_plain(value->via.str.ptr, value->via.str.size))
        return false;
    *(char *)mempcpy(name, value->via.str.ptr, value->via.str.size) = '\0';
    return true;
}

/* A token becomes one part of a subject. */
static bool read_token(const msgpack_object *map, const char *key, char token[FARM_TOKEN_SIZE])
{
    return read_name(map, key, token, FARM_TOKEN_SIZE) && !strchr(token, '.');
}

static const msgpack_object_array *find_batch_list(const msgpack_object *map, const char *key)
{
    const msgpack_object *list = pack_find(map, key, MSGPACK_OBJECT_ARRAY);
    return list && list->via.array.size <= FARM_BATCH_SIZE ? &list->via.array : NULL;
}

void heartbeat_write(Buffer *out, const Heartbeat *heartbeat)
{
    msgpack_packer packer = pack_into(out);
    msgpack_pack_map(&packer, 9);
    pack_text_field(&packer, "token", heartbeat->token);
    pack_text_field(&packer, "name", heartbeat->name);
    pack_text_field(&packer, "compiler", heartbeat->compiler);
    pack_text_field(&packer, "release", heartbeat->release);
    pack_uint_field(&packer, "workers", heartbeat->workers);
    pack_uint_field(&packer, "batches", heartbeat->batches);
    pack_uint_field(&packer, "compiled", heartbeat->compiled);
    pack_uint_field(&packer, "valid_ms", heartbeat->valid_ms);
    pack_text(&packer, "draining");
    (heartbeat->is_draining ? msgpack_pack_true : msgpack_pack_false)(&packer);
}

static bool read_heartbeat(const msgpack_object *map, void *out)
{
    Heartbeat *heartbeat = out;
    const msgpack_object *draining = pack_find(map, "draining", MSGPACK_OBJECT_BOOLEAN);
    heartbeat->is_draining = draining && draining->via.boolean;
    return read_token(map, "token", heartbeat->token) && read_name(map, "name", heartbeat->name, FARM_NAME_SIZE) &&
           read_name(map, "compiler", heartbeat->compiler, IDENTITY_SIZE) &&
           read_name(map, "release", heartbeat->release, FARM_RELEASE_SIZE) &&
           read_number(map, "workers", &heartbeat->workers) && read_number(map, "batches", &heartbeat->batches) &&
           read_number(map, "compiled", &heartbeat->compiled) && read_number(map, "valid_ms", &heartbeat->valid_ms);
}

bool heartbeat_read(Bytes message, Heartbeat *heartbeat)
{
    return read_message(message, read_heartbeat, heartbeat);
}

void assignment_write(Buffer *out, const Assignment *assignment)
{
    msgpack_packer packer = pack_into(out);
    msgpack_pack_map(&packer, 3);
    pack_text_field(&packer, "submitter", assignment->submitter);
    pack_uint_field(&packer, "batch", assignment->batch);
    pack_text(&packer, "requests");
    msgpack_pack_array(&packer, assignment->count);
    for (size_t i = 0; i < assignment->count; i++) {
        msgpack_pack_map(&packer, 2);
        pack_bin_field(&packer, "key", assignment->keys[i].bytes, CACHE_KEY_SIZE);
        pack_bin_field(&packer, "call", assignment->calls[i].data, assignment->calls[i].size);
    }
}

static bool read_assignment(const msgpack_object *map, void *out)
{
    Assignment *assignment = out;
    const msgpack_object_array *requests = find_batch_list(map, "requests");
    if (!requests)
        return false;
    assignment->count = requests->size;
    for (size_t i = 0; i < requests->size; i++)
        if (!read_key(&requests->ptr[i], "key", &assignment->keys[i]) ||
            !read_bytes(&requests->ptr[i], "call", &assignment->calls[i]))
            return false;
    return read_token(map, "submitter", assignment->submitter) && read_number(map, "batch", &assignment->batch);
}

bool assignment_read(Bytes message, Assignment *assignment)
{
    return read_message(message, read_assignment, assignment);
}

bool assignment_read_call(Bytes call, const ScanLimits *limits, msgpack_zone *zone, RpcCompile *compile,
                          RpcError *error)
{
    msgpack_object object;
    RpcCall parts;
    if (!decode(call, limits, zone, &object))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the request is malformed, or past a limit on messages");
    return rpc_read_call(&object, &parts, error) && rpc_read_compile(&parts.params, zone, compile, error);
}

void report_write(Buffer *out, const Report *report)
{
    msgpack_packer packer = pack_into(out);
    msgpack_pack_map(&packer, 4);
    pack_uint_field(&packer, "batch", report->batch);
    pack_text_field(&packer, "node", report->node);
    pack_uint_field(&packer, "losses", report->losses);
    pack_text(&packer, "verdicts");
    msgpack_pack_array(&packer, report->count);
    for (const Verdict *verdict = report->verdicts; verdict < report->verdicts + report->count; verdict++) {
        msgpack_pack_map(&packer, verdict->compile_ns ? 1 : 2);
        if (verdict->compile_ns) {
            pack_uint_field(&packer, "compile_ns", verdict->compile_ns);
        } else {
            pack_text_field(&packer, "code", rpc_code_names[verdict->error.code]);
            pack_text_field(&packer, "message", verdict->error.message);
        }
    }
}

static bool read_verdict(const msgpack_object *map, Verdict *verdict)
{
    if (read_number(map, "compile_ns", &verdict->compile_ns))
        return verdict->compile_ns > 0;

    const msgpack_object *code = pack_find(map, "code", MSGPACK_OBJECT_STR);
    const msgpack_object *text = pack_find(map, "message", MSGPACK_OBJECT_STR);
    if (!code || !text)
        return false;
    size_t index = pack_find_name(code, rpc_code_names, RPC_CODE_COUNT);
    verdict->error.code = index < RPC_CODE_COUNT ? (RpcCode)index : RPC_INTERNAL;
    rpc_escape(verdict->error.message, RPC_MESSAGE_SIZE, text->via.str.ptr, text->via.str.size);
    return true;
}

static bool read_report(const msgpack_object *map, void *out)
{
    Report *report = out;
    const msgpack_object_array *verdicts = find_batch_list(map, "verdicts");
    if (!verdicts)
        return false;
    report->count = verdicts->size;
    for (size_t i = 0; i < verdicts->size; i++)
        if (!read_verdict(&verdicts->ptr[i], &report->verdicts[i]))
            return false;
    return read_number(map, "batch", &report->batch) && read_name(map, "node", report->node, FARM_NAME_SIZE) &&
           read_number(map, "losses", &report->losses);
}

bool report_read(Bytes message, Report *report)
{
    return read_message(message, read_report, report);
}

void head_write(Buffer *out, const Head *head)
{
    msgpack_packer packer = pack_into(out);
    msgpack_pack_map(&packer, 3U + (head->chunk_size > 0) + (*head->node != '\0'));
    pack_bin_field(&packer, "key", head->key.bytes, CACHE_KEY_SIZE);
    pack_bin_field(&packer, "digest", head->digest.bytes, CACHE_KEY_SIZE);
    if (*head->node)
        pack_text_field(&packer, "node", head->node);
    if (head->chunk_size > 0) {
        pack_uint_field(&packer, "size", head->size);
        pack_uint_field(&packer, "chunk_size", head->chunk_size);
    } else {
        pack_bin_field(&packer, "data", head->data, head->size);
    }
}

static bool read_head(const msgpack_object *map, void *out)
{
    Head *head = out;
    Bytes data;
    bool has_data = read_bytes(map, "data", &data);
    *head = (Head){.data = data.data, .size = data.size};
    read_name(map, "node", head->node, FARM_NAME_SIZE);
    return read_key(map, "key", &head->key) && read_key(map, "digest", &head->digest) &&
           (has_data || (read_number(map, "size", &head->size) && read_number(map, "chunk_size", &head->chunk_size) &&
                         head->chunk_size > 0));
}

bool head_read(Bytes message, Head *head)
{
    return read_message(message, read_head, head);
}
