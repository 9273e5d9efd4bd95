/* Typed access to msgpack-c's objects. */
#include "tests/sim/host/pack.h"

#include <string.h>

static void free_zone(void *zone)
{
    msgpack_zone_free(zone);
}

/*
 * msgpack-c reserves room for all the items that a header promises, before it reads one. So first walk the headers, and
 * see that the bytes hold every item. Extension types have no place in our files.
 */
static bool is_complete(const uint8_t *bytes, size_t size)
{
    /* For the first bytes 0xc0 to 0xdf: the bytes that follow, and what the number in them counts. */
    static const uint8_t widths[32] = {0, 0, 0, 0, 1, 2, 4, 0, 0, 0, 4, 8, 1, 2, 4, 8,
                                       1, 2, 4, 8, 0, 0, 0, 0, 0, 1, 2, 4, 2, 4, 2, 4};
    static const char counted[] = "-x--bbbxxx----------xxxxxbbbaamm"; /* bytes, array items, map pairs; x is refused */
    uint64_t at = 0;

    for (uint64_t items = 1; items > 0; items--) {
        if (at >= size)
            return false;
        unsigned first = bytes[at++];
        char kind = first < 0x80 || first >= 0xe0 ? '-' : first < 0xc0 ? "mabb"[first / 16 - 8] : counted[first - 0xc0];
        uint64_t count = first >= 0xc0 ? 0 : first % (kind == 'b' ? 32 : 16);
        for (unsigned width = first / 32 == 6 ? widths[first - 0xc0] : 0; width > 0; width--, at++)
            count = count << 8 | (at < size ? bytes[at] : 0);
        if (kind == 'x')
            return false;
        at += kind == 'b' ? count : 0;
        items += kind == 'a' ? count : kind == 'm' ? 2 * count : 0;
    }
    return at == size;
}

Packed sim_unpack(Machine *machine, const void *bytes, size_t size, const char *name)
{
    msgpack_object *object = sim_allocate(machine, 1, sizeof *object);
    msgpack_zone *zone = sim_adopt(machine, msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE), free_zone);
    if (!is_complete(bytes, size) || msgpack_unpack(bytes, size, NULL, zone, object) != MSGPACK_UNPACK_SUCCESS)
        sim_fail(machine, "%s is not one whole MessagePack value", name);
    return (Packed){machine, object, name};
}

static const msgpack_object_union *expect(Packed value, msgpack_object_type type, const char *description)
{
    if (!value.object)
        sim_fail(value.machine, "%s is missing", value.name);
    if (value.object->type != type)
        sim_fail(value.machine, "%s is not %s", value.name, description);
    return &value.object->via;
}

Packed sim_key(Packed map, const char *key)
{
    const msgpack_object_map *pairs = &expect(map, MSGPACK_OBJECT_MAP, "a map")->map;
    for (uint32_t i = 0; i < pairs->size; i++) {
        const msgpack_object *name = &pairs->ptr[i].key;
        if (name->type == MSGPACK_OBJECT_STR && name->via.str.size == strlen(key) &&
            memcmp(name->via.str.ptr, key, name->via.str.size) == 0)
            return (Packed){map.machine, &pairs->ptr[i].val, key};
    }
    return (Packed){map.machine, NULL, key};
}

size_t sim_length(Packed array)
{
    return expect(array, MSGPACK_OBJECT_ARRAY, "an array")->array.size;
}

Packed sim_item(Packed array, size_t index)
{
    if (index >= sim_length(array))
        sim_fail(array.machine, "%s has no item %zu", array.name, index);
    return (Packed){array.machine, &array.object->via.array.ptr[index], array.name};
}

size_t sim_pair_count(Packed map)
{
    return expect(map, MSGPACK_OBJECT_MAP, "a map")->map.size;
}

Packed sim_pair(Packed map, size_t index, Packed *key)
{
    if (index >= sim_pair_count(map))
        sim_fail(map.machine, "%s has no pair %zu", map.name, index);
    *key = (Packed){map.machine, &map.object->via.map.ptr[index].key, map.name};
    return (Packed){map.machine, &map.object->via.map.ptr[index].val, map.name};
}

bool sim_flag(Packed value)
{
    return value.object && expect(value, MSGPACK_OBJECT_BOOLEAN, "a boolean")->boolean;
}

uint64_t sim_wide_number(Packed value)
{
    return expect(value, MSGPACK_OBJECT_POSITIVE_INTEGER, "an unsigned integer")->u64;
}

uint32_t sim_number(Packed value)
{
    uint64_t number = sim_wide_number(value);
    if (number > UINT32_MAX)
        sim_fail(value.machine, "%s does not fit 32 bits", value.name);
    return (uint32_t)number;
}

static void *copy_terminated(Machine *machine, const char *bytes, size_t size)
{
    void *copy = sim_allocate(machine, size + 1, 1);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

const char *sim_string(Packed value)
{
    const msgpack_object_str *string = &expect(value, MSGPACK_OBJECT_STR, "a string")->str;
    return copy_terminated(value.machine, string->ptr, string->size);
}

void *sim_binary(Packed value, size_t *size)
{
    const msgpack_object_bin *binary = &expect(value, MSGPACK_OBJECT_BIN, "binary")->bin;
    *size = binary->size;
    return copy_terminated(value.machine, binary->ptr, binary->size);
}

size_t sim_choice(Packed value, const char *const *names, size_t count)
{
    const char *name = sim_string(value);
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    sim_fail(value.machine, "%s cannot be \"%s\"", value.name, name);
}
