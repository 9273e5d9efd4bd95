/*
 * Everything is fetched before anything is compiled, since in a full cache each new result evicts an old one's inputs.
 * The least recently used come first, so the new results age in the order of the old.
 */
#include "daemon/shaderctl/warm/refresh.h"

#include "daemon/recipe.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Link *link;
    Inputs *inputs;
    Targets *targets;
    bool takes_any_target, has_failed;
    uint64_t unusable;
    RpcError *error;
} Refresh;

/* Frees the call. */
static bool ask(Refresh *refresh, Buffer *call, msgpack_object *value, RpcError *error)
{
    Client *client = &refresh->link->client;
    bool answered =
        client->fd >= 0 ? client_call(client, call, value, error) : link_call(refresh->link, call, value, error);
    buffer_free(call);
    return answered;
}

static bool count_bare_entries(Refresh *refresh)
{
    Buffer call = {0};
    msgpack_object report;
    rpc_write_cache(&call, 1, RPC_CACHE_STATS);
    if (!ask(refresh, &call, &report, refresh->error))
        return false;
    uint64_t entries = pack_find_number(&report, "entries"), recipes = pack_find_number(&report, "recipes");
    refresh->unusable = entries > recipes ? entries - recipes : 0;
    return true;
}

static CacheEntry *fetch_module(void *context, const CacheKey *digest)
{
    Refresh *refresh = context;
    if (refresh->has_failed)
        return NULL;

    Buffer call = {0};
    msgpack_object value;
    msgpack_packer packer = rpc_begin_call(&call, 1, "module");
    msgpack_pack_map(&packer, 1);
    pack_bin_field(&packer, "digest", digest->bytes, sizeof digest->bytes);
    if (!ask(refresh, &call, &value, refresh->error)) {
        refresh->has_failed = refresh->error->code != RPC_NOT_FOUND;
        return NULL;
    }
    const msgpack_object *frame = pack_find(&value, "frame", MSGPACK_OBJECT_BIN);
    return frame ? cache_entry_create(digest, frame->via.bin.ptr, frame->via.bin.size) : NULL;
}

/* Returns whether the recipe is to be taken. */
static bool choose(Refresh *refresh, const CacheEntry *stored)
{
    Targets *targets = refresh->targets;
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    Recipe recipe;
    RpcError error;
    bool is_read = zone && recipe_read(stored->data, stored->size, zone, &recipe, &error);
    const CodegenChip *chip = is_read ? codegen_chip_named(recipe.compile.target) : NULL;
    bool is_usable = chip && strcmp(chip->name, recipe.compile.target) == 0;
    msgpack_zone_free(zone);

    refresh->unusable += !is_usable;
    for (size_t i = 0; is_usable && i < targets->count; i++)
        if (codegen_chip_named(targets->names[i]) == chip)
            return true;
    if (!is_usable || !refresh->takes_any_target || targets->count == MOST_TARGETS)
        return false;
    targets->names[targets->count++] = chip->name;
    return true;
}

/* The page is copied first, since it lasts only until the link's next use. Returns whether to go on. */
static bool take_page(Refresh *refresh, const msgpack_object_array *page)
{
    RecipeSource source = {.name = "cache", .keeps_targets = true, .read_module = fetch_module, .context = refresh};
    size_t count = page->size;
    CacheEntry **copies = calloc(count + 1, sizeof *copies);
    bool has_memory = copies != NULL, goes_on = true;

    for (size_t i = 0; i < count && has_memory; i++) {
        msgpack_object_bin bytes =
            page->ptr[i].type == MSGPACK_OBJECT_BIN ? page->ptr[i].via.bin : (msgpack_object_bin){0};
        CacheKey name = cache_key_digest(bytes.ptr, bytes.size);
        has_memory = (copies[i] = cache_entry_create(&name, bytes.ptr, bytes.size));
    }
    for (size_t i = 0; copies && i < count; i++) {
        if (has_memory && goes_on && choose(refresh, copies[i]))
            goes_on = inputs_add_recipe(refresh->inputs, copies[i], &source) && !refresh->has_failed;
        free(copies[i]);
    }
    free(copies);
    if (!has_memory)
        refresh->has_failed = !RPC_FAIL(refresh->error, RPC_INTERNAL, "out of memory");
    return has_memory && goes_on;
}

bool refresh_list(Link *link, Inputs *inputs, Targets *targets, uint64_t *unusable, RpcError *error)
{
    Refresh refresh = {
        .link = link, .inputs = inputs, .targets = targets, .takes_any_target = targets->count == 0, .error = error};
    if (!count_bare_entries(&refresh))
        return false;

    uint64_t cursor = 0;
    for (bool has_more = true; has_more;) {
        Buffer call = {0};
        msgpack_object value;
        msgpack_packer packer = rpc_begin_call(&call, 1, "recipes");
        msgpack_pack_map(&packer, 1);
        pack_uint_field(&packer, "cursor", cursor);
        if (!ask(&refresh, &call, &value, error))
            return false;

        const msgpack_object *page = pack_find(&value, "recipes", MSGPACK_OBJECT_ARRAY);
        const msgpack_object *more = pack_find(&value, "more", MSGPACK_OBJECT_BOOLEAN);
        if (!page || !more)
            return RPC_FAIL(error, RPC_INTERNAL, "the daemon sent no list of recipes");
        has_more = more->via.boolean && pack_find_number(&value, "cursor") > cursor;
        cursor = pack_find_number(&value, "cursor");
        has_more &= take_page(&refresh, &page->via.array);
    }
    *unusable = refresh.unusable;
    return !refresh.has_failed;
}
