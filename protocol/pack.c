/*
 * Short forms of msgpack-c's calls.
 */
#include "protocol/pack.h"

#include <ctype.h>
#include <string.h>

static int append(void *buffer, const char *data, size_t size)
{
    buffer_append(buffer, data, size);
    return 0;
}

msgpack_packer pack_into(Buffer *buffer)
{
    return (msgpack_packer){.data = buffer, .callback = append};
}

void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

void pack_text_field(msgpack_packer *packer, const char *key, const char *text)
{
    pack_text(packer, key);
    pack_text(packer, text);
}

void pack_uint_field(msgpack_packer *packer, const char *key, uint64_t value)
{
    pack_text(packer, key);
    msgpack_pack_uint64(packer, value);
}

void pack_bin_field(msgpack_packer *packer, const char *key, const void *data, size_t size)
{
    pack_text(packer, key);
    msgpack_pack_bin_with_body(packer, data, size);
}

bool pack_is_text(const msgpack_object *object, const char *text)
{
    size_t size = strlen(text);
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size == size &&
           memcmp(object->via.str.ptr, text, size) == 0;
}

bool pack_is_word(const msgpack_object *object)
{
    if (object->type != MSGPACK_OBJECT_STR)
        return false;
    for (uint32_t i = 0; i < object->via.str.size; i++)
        if (!isalnum((unsigned char)object->via.str.ptr[i]) && object->via.str.ptr[i] != '_')
            return false;
    return object->via.str.size > 0;
}

size_t pack_find_name(const msgpack_object *object, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && !pack_is_text(object, names[index]))
        index++;
    return index;
}

const msgpack_object *pack_find(const msgpack_object *map, const char *key, msgpack_object_type type)
{
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *field = &map->via.map.ptr[i];
        if (pack_is_text(&field->key, key))
            return field->val.type == type ? &field->val : NULL;
    }
    return NULL;
}

uint64_t pack_find_number(const msgpack_object *map, const char *key)
{
    const msgpack_object *number = pack_find(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER);
    return number ? number->via.u64 : 0;
}
