/*
 * From Jansson's tree to msgpack-c's. Jansson bounds the depth, and so our recursion.
 */
#include "protocol/json.h"

#include <jansson.h>
#include <string.h>

static bool convert_text(const char *text, size_t size, msgpack_zone *zone, msgpack_object *out)
{
    char *copy = msgpack_zone_malloc(zone, size);
    if (!copy)
        return false;
    *out = (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {(uint32_t)size, memcpy(copy, text, size)}};
    return true;
}

static bool convert_array(json_t *array, msgpack_zone *zone, msgpack_object *out)
{
    size_t count = json_array_size(array);
    msgpack_object *elements = msgpack_zone_malloc(zone, count * sizeof *elements);
    if (!elements)
        return false;

    *out = (msgpack_object){MSGPACK_OBJECT_ARRAY, .via.array = {(uint32_t)count, elements}};
    for (size_t i = 0; i < count; i++)
        if (!json_to_msgpack(json_array_get(array, i), zone, &elements[i]))
            return false;
    return true;
}

static bool convert_object(json_t *object, msgpack_zone *zone, msgpack_object *out)
{
    size_t count = json_object_size(object);
    msgpack_object_kv *pair = msgpack_zone_malloc(zone, count * sizeof *pair);
    if (!pair)
        return false;

    *out = (msgpack_object){MSGPACK_OBJECT_MAP, .via.map = {(uint32_t)count, pair}};
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at), pair++)
        if (!convert_text(json_object_iter_key(at), json_object_iter_key_len(at), zone, &pair->key) ||
            !json_to_msgpack(json_object_iter_value(at), zone, &pair->val))
            return false;
    return true;
}

bool json_to_msgpack(json_t *value, msgpack_zone *zone, msgpack_object *out)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT: return convert_object(value, zone, out);
    case JSON_ARRAY: return convert_array(value, zone, out);
    case JSON_STRING: return convert_text(json_string_value(value), json_string_length(value), zone, out);
    case JSON_INTEGER:
        out->via.i64 = json_integer_value(value);
        out->type = out->via.i64 < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER;
        break;
    case JSON_REAL: *out = (msgpack_object){MSGPACK_OBJECT_FLOAT64, .via.f64 = json_real_value(value)}; break;
    case JSON_TRUE:
    case JSON_FALSE: *out = (msgpack_object){MSGPACK_OBJECT_BOOLEAN, .via.boolean = json_is_true(value)}; break;
    case JSON_NULL: *out = (msgpack_object){.type = MSGPACK_OBJECT_NIL}; break;
    }
    return true;
}

bool json_parse(const char *text, size_t size, msgpack_zone *zone, msgpack_object *object, RpcError *error)
{
    static const uint8_t byte_order_mark[] = {0xef, 0xbb, 0xbf};
    bool is_marked = size >= sizeof byte_order_mark && !memcmp(text, byte_order_mark, sizeof byte_order_mark);
    size_t start = is_marked ? sizeof byte_order_mark : 0;

    json_error_t fault;
    json_t *root =
        json_loadb(text + start, size - start, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!root)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "line %d, column %d: %s", fault.line, fault.column, fault.text);
    bool converted = json_to_msgpack(root, zone, object);
    json_decref(root);
    return converted || RPC_FAIL(error, RPC_INTERNAL, "out of memory");
}
