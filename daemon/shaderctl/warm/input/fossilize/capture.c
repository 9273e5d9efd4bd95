#include "daemon/shaderctl/warm/input/fossilize/capture.h"

#include "daemon/shaderctl/warm/input/fossilize/encodings.h"

#include <inttypes.h>
#include <string.h>

/* Small objects that refer to each other many times over could otherwise fill any memory. */
enum { LARGEST_STATE_MIB = 4, MOST_HELD_MIB = 64 };

static void refuse_member(Capture *capture, const char *key, const char *wanted)
{
    CAPTURE_REFUSES(capture, "the capture is malformed: %s must be %s", key, wanted);
}

const json_t *capture_hold(Capture *capture, json_t *object, size_t weight)
{
    capture->held_weight += weight;
    if (json_array_append_new(capture->held, object) != 0)
        pipeline_lose(capture->pipeline, RPC_INTERNAL, "out of memory");
    if (capture->held_weight > MOST_HELD_MIB << 20)
        pipeline_lose(capture->pipeline, RPC_LIMIT, "the objects that it refers to are past the limit of %d MiB",
                      MOST_HELD_MIB);
    return capture_is_sound(capture) ? object : NULL;
}

uint64_t capture_hash(Capture *capture, const json_t *handle, const char *key)
{
    uint64_t hash;
    if (json_string_length(handle) == HASH_DIGITS && decode_hash(json_string_value(handle), &hash))
        return hash;
    if (handle)
        refuse_member(capture, key, "16 hex digits");
    return 0;
}

const json_t *capture_follow(Capture *capture, Tag tag, const json_t *handle, const char *key)
{
    uint64_t hash = capture_hash(capture, handle, key);
    if (hash == 0 || !capture_is_sound(capture))
        return NULL;

    RpcError error;
    const Decoded *decoded = objects_find(capture->objects, tag, hash, &error);
    if (decoded)
        return capture_hold(capture, json_incref(decoded->object), decoded->weight);
    pipeline_lose(capture->pipeline, error.code, "%s", error.message);
    return NULL;
}

static uint32_t to_number(Capture *capture, const json_t *value, const char *key)
{
    json_int_t number = json_integer_value(value);
    if (json_is_integer(value) && number >= 0 && number <= UINT32_MAX)
        return (uint32_t)number;
    refuse_member(capture, key, "a 32-bit number");
    return 0;
}

uint32_t capture_number(Capture *capture, const json_t *object, const char *key)
{
    return to_number(capture, json_object_get(object, key), key);
}

uint32_t capture_element(Capture *capture, const json_t *list, size_t index, const char *key)
{
    return to_number(capture, json_array_get(list, index), key);
}

double capture_real(Capture *capture, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_number(value))
        refuse_member(capture, key, "a number");
    return json_number_value(value);
}

uint32_t capture_optional(Capture *capture, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return value ? to_number(capture, value, key) : 0;
}

static const json_t *find_typed(Capture *capture, const json_t *object, const char *key, json_type type)
{
    const json_t *value = json_object_get(object, key);
    if (!value || json_typeof(value) == type)
        return value;
    refuse_member(capture, key, type == JSON_ARRAY ? "an array" : "an object");
    return NULL;
}

const json_t *capture_list(Capture *capture, const json_t *object, const char *key)
{
    return find_typed(capture, object, key, JSON_ARRAY);
}

const json_t *capture_block(Capture *capture, const json_t *object, const char *key)
{
    return find_typed(capture, object, key, JSON_OBJECT);
}

const json_t *capture_extension(Capture *capture, const json_t *object, Extension type)
{
    const json_t *chain = capture_list(capture, object, "pNext");
    for (size_t i = 0; i < json_array_size(chain) && capture_is_sound(capture); i++)
        if (capture_number(capture, json_array_get(chain, i), "sType") == (uint32_t)type)
            return json_array_get(chain, i);
    return NULL;
}

Value value_number(uint64_t number)
{
    return (Value){MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = number};
}

Value value_real(double real)
{
    return (Value){MSGPACK_OBJECT_FLOAT64, .via.f64 = real};
}

Value value_boolean(bool boolean)
{
    return (Value){MSGPACK_OBJECT_BOOLEAN, .via.boolean = boolean};
}

Value value_text(const char *text)
{
    return (Value){MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(text), text}};
}

Value value_name(Capture *capture, const json_t *object, const char *key, const char *const *names, size_t count)
{
    uint32_t number = capture_number(capture, object, key);
    if (number < count)
        return value_text(names[number]);
    CAPTURE_LACKS(capture, "the %s %" PRIu32 " is not supported", key, number);
    return (Value){0};
}

static void *allocate(Capture *capture, size_t size)
{
    if (capture->pipeline->zone_bytes + size > LARGEST_STATE_MIB << 20)
        pipeline_lose(capture->pipeline, RPC_LIMIT, "the state is past the limit of %d MiB", LARGEST_STATE_MIB);
    return capture_is_sound(capture) ? pipeline_allocate(capture->pipeline, size) : NULL;
}

Value value_map(Capture *capture, const Member *members, size_t count)
{
    msgpack_object_kv *pairs = allocate(capture, count * sizeof *pairs);
    Value map = {MSGPACK_OBJECT_MAP, .via.map.ptr = pairs};
    for (size_t i = 0; pairs && i < count; i++)
        if (members[i].value.type != MSGPACK_OBJECT_NIL)
            pairs[map.via.map.size++] = (msgpack_object_kv){value_text(members[i].key), members[i].value};
    return map;
}

Value value_list(Capture *capture, size_t capacity)
{
    return (Value){MSGPACK_OBJECT_ARRAY, .via.array.ptr = allocate(capture, capacity * sizeof(Value))};
}

void value_append(Value *list, Value element)
{
    if (list->via.array.ptr)
        list->via.array.ptr[list->via.array.size++] = element;
}
