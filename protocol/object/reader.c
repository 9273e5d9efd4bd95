/*
 * Values of the metadata note, each checked for its type and range.
 */
#include "protocol/object/reader.h"

#include "protocol/pack.h"

#include <inttypes.h>
#include <string.h>

void *reader_allocate(const Reader *reader, size_t count, size_t size)
{
    void *memory = msgpack_zone_malloc(reader->zone, count * size);
    if (memory)
        return memset(memory, 0, count * size);
    rpc_set_error(reader->error, RPC_INTERNAL, "out of memory");
    return NULL;
}

const msgpack_object *reader_find(const Reader *reader, const msgpack_object *map, const char *key,
                                  msgpack_object_type type)
{
    const msgpack_object *value = pack_find(map, key, type);
    if (!value)
        rpc_set_error(reader->error, RPC_INTERNAL, "damaged, or not from shaderd: the metadata has no valid \"%s\"",
                      key);
    return value;
}

const msgpack_object *reader_list(const Reader *reader, const msgpack_object *map, const char *key, uint32_t count)
{
    const msgpack_object *list = reader_find(reader, map, key, MSGPACK_OBJECT_ARRAY);
    if (list && list->via.array.size == count)
        return list->via.array.ptr;
    if (list)
        (void)ELF_DAMAGED(reader->error, "\"%s\" has %" PRIu32 " elements, not %" PRIu32, key, list->via.array.size,
                          count);
    return NULL;
}

bool reader_tuple(const Reader *reader, const msgpack_object *map, const char *key, uint32_t *numbers, uint32_t count)
{
    const msgpack_object *elements = reader_list(reader, map, key, count);
    for (uint32_t i = 0; elements && i < count; i++)
        if (!reader_number(reader, &elements[i], key, &numbers[i]))
            return false;
    return elements != NULL;
}

bool reader_choice(const Reader *reader, const msgpack_object *map, const char *key, const char *const *names,
                   size_t count, size_t *index)
{
    const msgpack_object *value = reader_find(reader, map, key, MSGPACK_OBJECT_STR);
    if (!value)
        return false;
    *index = pack_find_name(value, names, count);
    return *index < count || ELF_DAMAGED(reader->error, "\"%s\" has an unknown value", key);
}

bool reader_number(const Reader *reader, const msgpack_object *value, const char *what, uint32_t *number)
{
    if (value->type != MSGPACK_OBJECT_POSITIVE_INTEGER || value->via.u64 > UINT32_MAX)
        return ELF_DAMAGED(reader->error, "\"%s\" holds something other than a 32-bit number", what);
    *number = (uint32_t)value->via.u64;
    return true;
}

bool reader_numbers(const Reader *reader, const msgpack_object *map, const NoteNumber *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const msgpack_object *value = reader_find(reader, map, numbers[i].key, MSGPACK_OBJECT_POSITIVE_INTEGER);
        if (!value || !reader_number(reader, value, numbers[i].key, numbers[i].value))
            return false;
    }
    return true;
}
