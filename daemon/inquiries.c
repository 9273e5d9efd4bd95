/*
 * Each is a chore of the store, so it sees every result that came before it.
 */
#include "daemon/inquiries.h"

#include "daemon/container.h"

#include <stdlib.h>

enum { PAGE_BYTES = 128 << 10, PROBE_BYTES = 4 << 20 }; /* of recipes, beyond the last one */

typedef struct {
    StoreChore chore;
    const Store *store;
    Waiter *waiter;

    CacheKey key;
    CacheInputs like;
    uint64_t cursor;

    RpcSource source; /* RPC_COMPILED for a miss */
    CacheEntry *module;
    Buffer recipes; /* packed one after another */
    size_t recipe_count, most_bytes;
} Inquiry;

static bool has_room(const Inquiry *inquiry)
{
    return inquiry->recipes.size < inquiry->most_bytes;
}

static bool add_recipe(void *context, const void *recipe, size_t size)
{
    Inquiry *inquiry = context;
    msgpack_packer packer = pack_into(&inquiry->recipes);
    msgpack_pack_bin_with_body(&packer, recipe, size);
    inquiry->recipe_count++;
    return has_room(inquiry);
}

static void start(Store *store, Ticket ticket, Inquiry inquiry)
{
    Inquiry *copy = malloc(sizeof *copy);
    if (!copy) {
        caller_refuse(ticket.caller, &ticket.id, &(RpcError){RPC_INTERNAL, "out of memory"});
        return;
    }
    *copy = inquiry;
    copy->store = store;
    /* So that a connection cannot have a thousand such replies made at once. */
    copy->waiter = caller_wait(ticket, inquiry.most_bytes);
    if (copy->waiter)
        store_maintain(store, &copy->chore);
    else
        free(copy);
}

static void finish(Inquiry *inquiry)
{
    caller_release(inquiry->waiter);
    buffer_free(&inquiry->recipes);
    free(inquiry->module);
    free(inquiry);
}

/* Begins a map with the recipes and so many more fields, or else refuses the call. */
static bool begin_reply(const Inquiry *inquiry, size_t more, msgpack_packer *packer)
{
    Ticket ticket = inquiry->waiter->ticket;
    if (inquiry->recipes.failed || !inquiry->chore.succeeded) {
        RpcError error = {RPC_INTERNAL, "out of memory"};
        if (!inquiry->chore.succeeded)
            store_blame(inquiry->store, &inquiry->chore, &error);
        caller_refuse(ticket.caller, &ticket.id, &error);
        return false;
    }
    *packer = rpc_begin_reply(ticket.caller->replies, ticket.id);
    msgpack_pack_map(packer, 2 + more);
    pack_text(packer, "recipes");
    msgpack_pack_array(packer, inquiry->recipe_count);
    buffer_append(ticket.caller->replies, inquiry->recipes.data, inquiry->recipes.size);
    pack_text(packer, "more");
    (has_room(inquiry) ? msgpack_pack_false : msgpack_pack_true)(packer);
    return true;
}

static bool list_recipes(StoreChore *chore, CacheDisk *disk, const Shelf *shelf)
{
    (void)shelf;
    Inquiry *inquiry = CONTAINER_OF(chore, Inquiry, chore);
    return !disk || cache_disk_list_recipes(disk, &inquiry->cursor, add_recipe, inquiry);
}

static void after_listing(StoreChore *chore)
{
    Inquiry *inquiry = CONTAINER_OF(chore, Inquiry, chore);
    msgpack_packer packer;
    if (begin_reply(inquiry, 1, &packer))
        pack_uint_field(&packer, "cursor", inquiry->cursor);
    finish(inquiry);
}

void inquiries_list_recipes(Store *store, Ticket ticket, uint64_t cursor)
{
    start(
        store, ticket,
        (Inquiry){.chore = {.work = list_recipes, .done = after_listing}, .cursor = cursor, .most_bytes = PAGE_BYTES});
}

static bool read_module(StoreChore *chore, CacheDisk *disk, const Shelf *shelf)
{
    (void)shelf;
    Inquiry *inquiry = CONTAINER_OF(chore, Inquiry, chore);
    inquiry->module = disk ? cache_disk_read_module(disk, &inquiry->key) : NULL;
    return true;
}

static void after_module(StoreChore *chore)
{
    Inquiry *inquiry = CONTAINER_OF(chore, Inquiry, chore);
    Ticket ticket = inquiry->waiter->ticket;
    if (inquiry->module) {
        msgpack_packer packer = rpc_begin_reply(ticket.caller->replies, ticket.id);
        msgpack_pack_map(&packer, 1);
        pack_bin_field(&packer, "frame", inquiry->module->data, inquiry->module->size);
    } else {
        caller_refuse(ticket.caller, &ticket.id, &(RpcError){RPC_NOT_FOUND, "the cache no longer has the module"});
    }
    finish(inquiry);
}

void inquiries_read_module(Store *store, Ticket ticket, const CacheKey *digest)
{
    start(store, ticket,
          (Inquiry){.chore = {.work = read_module, .done = after_module}, .key = *digest, .most_bytes = PROBE_BYTES});
}

static void find_in_bundle(Inquiry *inquiry, const Bundle *bundle)
{
    BundleRange alike = bundle_recipes_like(bundle, &inquiry->like);
    for (const BundleRecord *record = alike.begin; record < alike.end && has_room(inquiry); record++) {
        CacheEntry *recipe = bundle_read(bundle, record);
        if (recipe)
            add_recipe(inquiry, recipe->data, recipe->size);
        free(recipe);
    }
}

static bool probe(StoreChore *chore, CacheDisk *disk, const Shelf *shelf)
{
    Inquiry *inquiry = CONTAINER_OF(chore, Inquiry, chore);
    const Mount *damaged;
    if (inquiry->source == RPC_COMPILED)
        free(store_look_up(disk, shelf, &inquiry->key, &inquiry->source, &damaged));
    if (inquiry->source != RPC_COMPILED)
        return true;

    bool is_searched = !disk || cache_disk_find_recipes(disk, &inquiry->like, add_recipe, inquiry);
    for (size_t i = 0; i < shelf->count; i++)
        find_in_bundle(inquiry, shelf->mounts[i]->bundle);
    return is_searched || inquiry->recipe_count > 0;
}

static void after_probe(StoreChore *chore)
{
    Inquiry *inquiry = CONTAINER_OF(chore, Inquiry, chore);
    bool is_hit = inquiry->source != RPC_COMPILED;
    msgpack_packer packer;
    if (begin_reply(inquiry, 2U + is_hit, &packer)) {
        pack_text_field(&packer, "compiler", inquiry->store->writer.identity);
        pack_bin_field(&packer, "key", inquiry->key.bytes, CACHE_KEY_SIZE);
        if (is_hit)
            pack_text_field(&packer, "source", rpc_source_names[inquiry->source]);
    }
    finish(inquiry);
}

void inquiries_probe(Store *store, Ticket ticket, const Request *request, const CacheKey *key)
{
    Inquiry inquiry = {.chore = {.work = probe, .done = after_probe},
                       .key = *key,
                       .source = cache_table_find(&store->memory.table, key) ? RPC_MEMORY : RPC_COMPILED,
                       .most_bytes = PROBE_BYTES};
    inquiry.like.module_count = request->input.stage_count;
    for (size_t i = 0; i < inquiry.like.module_count; i++)
        inquiry.like.modules[i].digest = request_module_digest(request, i);
    start(store, ticket, inquiry);
}
