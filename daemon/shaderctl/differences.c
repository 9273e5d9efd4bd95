/*
 * This knows no field's meaning or default. It asks the key: a difference is waived if the cached request, with that
 * part and all that were waived before taken from the other, still has its own key. What cannot be waived is a cause.
 */
#include "daemon/shaderctl/differences.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TRIALS = 2000 }; /* after which the remaining differences all count */

/* A place in both requests. */
typedef struct Part {
    const msgpack_object *key; /* in a map; in a list, the value that names the element, or NULL to go by its index */
    const char *naming;        /* the key of that value */
    const msgpack_object *asked, *cached;
    struct Part *parts; /* NULL unless both are maps, or both lists of maps, and they differ */
    size_t part_count;
    bool is_waived;
} Part;

typedef struct {
    const Request *request;
    Codegen *codegen;
    msgpack_zone *zone, *trial_zone;
    Part whole;
    CacheKey key;
    size_t trials;
} Comparison;

static const msgpack_object empty_map = {.type = MSGPACK_OBJECT_MAP};

static bool are_equal(const msgpack_object *a, const msgpack_object *b)
{
    return a && b ? msgpack_object_equal(*a, *b) : a == b;
}

static size_t length_of(const msgpack_object *value)
{
    return value->type == MSGPACK_OBJECT_MAP ? value->via.map.size : value->via.array.size;
}

static bool holds_maps(const msgpack_object *list)
{
    return list->type == MSGPACK_OBJECT_ARRAY &&
           (list->via.array.size == 0 || list->via.array.ptr[0].type == MSGPACK_OBJECT_MAP);
}

/* The nth member or element, with `cached` as its value. */
static Part part_at(const msgpack_object *whole, size_t index)
{
    /* An attribute has a binding too, so its location comes first. */
    static const char *const namings[] = {"id", "location", "set", "binding"};
    if (whole->type == MSGPACK_OBJECT_MAP)
        return (Part){.key = &whole->via.map.ptr[index].key, .cached = &whole->via.map.ptr[index].val};

    Part part = {.cached = &whole->via.array.ptr[index]};
    for (size_t i = 0; i < sizeof namings / sizeof *namings && !part.key; i++)
        part.key = pack_find(part.cached, part.naming = namings[i], MSGPACK_OBJECT_POSITIVE_INTEGER);
    return part;
}

static void pair_up(Part *whole)
{
    size_t cached_count = whole->part_count = length_of(whole->cached);
    for (size_t i = 0; i < cached_count; i++)
        whole->parts[i] = part_at(whole->cached, i);

    for (size_t i = 0; i < length_of(whole->asked); i++) {
        Part asked = part_at(whole->asked, i), *part = whole->parts;
        while (part < whole->parts + cached_count && (part->asked || !are_equal(part->key, asked.key)))
            part++;
        if (part == whole->parts + cached_count)
            *(part = &whole->parts[whole->part_count++]) = (Part){.key = asked.key, .naming = asked.naming};
        part->asked = asked.cached;
    }
}

static bool divide(Comparison *comparison, Part *whole)
{
    /* No state is the same as an empty one, whose parts can be told apart. */
    if (whole->key && pack_is_text(whole->key, "state")) {
        whole->asked = whole->asked ? whole->asked : &empty_map;
        whole->cached = whole->cached ? whole->cached : &empty_map;
    }
    whole->is_waived = are_equal(whole->asked, whole->cached);
    if (whole->is_waived || !whole->asked || !whole->cached ||
        (whole->key && whole->naming && strcmp(whole->naming, "id") == 0))
        return true;
    if (!(whole->asked->type == MSGPACK_OBJECT_MAP && whole->cached->type == MSGPACK_OBJECT_MAP) &&
        !(holds_maps(whole->asked) && holds_maps(whole->cached)))
        return true;

    whole->parts =
        msgpack_zone_malloc(comparison->zone, (length_of(whole->asked) + length_of(whole->cached)) * sizeof(Part));
    if (!whole->parts)
        return false;
    pair_up(whole);
    for (size_t i = 0; i < whole->part_count; i++)
        if (!divide(comparison, &whole->parts[i]))
            return false;
    return true;
}

static const msgpack_object *value_of(const Part *part)
{
    return part->is_waived ? part->asked : part->cached;
}

/* The cached request, but for what is waived. */
static void pack_blend(msgpack_packer *packer, const Part *whole)
{
    if (whole->is_waived || !whole->parts) {
        msgpack_pack_object(packer, *value_of(whole));
        return;
    }
    bool is_map = whole->cached->type == MSGPACK_OBJECT_MAP;
    size_t count = 0;
    for (size_t i = 0; i < whole->part_count; i++)
        count += value_of(&whole->parts[i]) != NULL;

    (is_map ? msgpack_pack_map : msgpack_pack_array)(packer, count);
    for (const Part *part = whole->parts; part < whole->parts + whole->part_count; part++) {
        if (value_of(part) && is_map)
            msgpack_pack_object(packer, *part->key);
        if (value_of(part))
            pack_blend(packer, part);
    }
}

static bool key_of(Comparison *comparison, const Buffer *params, CacheKey *key)
{
    const CodegenRequest *input = &comparison->request->input;
    msgpack_zone *zone = comparison->trial_zone;
    msgpack_object map;
    RpcStage stages[RPC_MAX_STAGES];
    RpcCompile compile;
    Request request;
    RpcError error;

    msgpack_zone_clear(zone);
    if (msgpack_unpack((const char *)params->data, params->size, NULL, zone, &map) != MSGPACK_UNPACK_SUCCESS ||
        !rpc_read_compile(&map, zone, &compile, &error) || compile.stage_count != input->stage_count)
        return false;
    for (size_t i = 0; i < compile.stage_count; i++) {
        stages[i] = compile.stages[i];
        stages[i].spirv = input->stages[i].spirv;
        stages[i].spirv_size = input->stages[i].spirv_size;
    }
    compile.stages = stages;
    return request_make(&compile, zone, UINT64_MAX, &request, &error) &&
           request_key(&request, "", comparison->codegen, key, &error);
}

static bool key_of_blend(Comparison *comparison, CacheKey *key)
{
    Buffer params = {0};
    msgpack_packer packer = pack_into(&params);
    pack_blend(&packer, &comparison->whole);
    bool has_key = !params.failed && key_of(comparison, &params, key);
    buffer_free(&params);
    return has_key;
}

/* Returns whether it waived any. */
static bool waive(Comparison *comparison, Part *part)
{
    if (part->is_waived || comparison->trials == MOST_TRIALS)
        return false;
    CacheKey key;
    comparison->trials++;
    part->is_waived = true;
    if (key_of_blend(comparison, &key) && memcmp(&key, &comparison->key, sizeof key) == 0)
        return true;

    bool has_waived = part->is_waived = false;
    for (size_t i = 0; i < part->part_count; i++)
        has_waived |= waive(comparison, &part->parts[i]);
    return has_waived;
}

static void extend_path(char path[DIFFERENCE_PATH_SIZE], const Part *whole, size_t index)
{
    const Part *part = &whole->parts[index];
    size_t length = strlen(path), room = DIFFERENCE_PATH_SIZE - length;
    if (whole->cached->type == MSGPACK_OBJECT_MAP) {
        msgpack_object_str name = pack_is_word(part->key) ? part->key->via.str : (msgpack_object_str){1, "?"};
        snprintf(path + length, room, "%s%.*s", length ? "." : "", (int)name.size, name.ptr);
    } else if (part->key) {
        snprintf(path + length, room, "[%s=%" PRIu64 "]", part->naming, part->key->via.u64);
    } else {
        snprintf(path + length, room, "[%zu]", index);
    }
}

static void list_causes(const Part *whole, Difference where, Buffer *differences)
{
    if (whole->is_waived)
        return;
    where.asked = whole->asked;
    where.cached = whole->cached;
    if (!whole->parts) {
        buffer_append(differences, &where, sizeof where);
        return;
    }

    for (size_t i = 0; i < whole->part_count; i++) {
        Difference inner = where;
        if (strcmp(where.path, "stages") == 0)
            inner.stage = i;
        extend_path(inner.path, whole, i);
        list_causes(&whole->parts[i], inner, differences);
    }
}

bool differences_find(const Request *request, const Recipe *asked, const Recipe *cached, Codegen *codegen,
                      Buffer *differences)
{
    Comparison comparison = {.request = request,
                             .codegen = codegen,
                             .zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE),
                             .trial_zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE),
                             .whole = {.asked = asked->params, .cached = cached->params}};
    bool is_divided = comparison.zone && comparison.trial_zone && divide(&comparison, &comparison.whole);

    /* One waiver can allow another, as an attribute that leaves frees its buffer. */
    if (is_divided && key_of_blend(&comparison, &comparison.key))
        while (waive(&comparison, &comparison.whole))
            continue;
    if (is_divided)
        list_causes(&comparison.whole, (Difference){0}, differences);
    msgpack_zone_free(comparison.zone);
    msgpack_zone_free(comparison.trial_zone);
    return is_divided && !differences->failed;
}
