/*
 * A chore runs to its end even if its caller is gone.
 */
#include "daemon/chores.h"

#include "daemon/container.h"

#include <stdlib.h>

typedef struct {
    StoreChore work;
    Store *store;
    Waiter *waiter;
    CacheChore kind;
    CacheReport report;
} Chore;

static void pack_report(const Chore *chore, msgpack_packer *packer)
{
    const Store *store = chore->store;
    const CacheReport *report = &chore->report;
    bool verified = chore->kind == CACHE_VERIFY;

    msgpack_pack_map(packer, verified ? 13 : 10);
    pack_text_field(packer, "folder", store->settings->cache_dir);
    pack_uint_field(packer, "entries", report->entries);
    pack_uint_field(packer, "recipes", report->recipes);
    pack_uint_field(packer, "modules", report->modules);
    pack_uint_field(packer, "bytes", report->bytes);
    pack_uint_field(packer, "other_bytes", report->other_bytes);
    pack_uint_field(packer, "capacity", store->settings->cache_size);
    pack_uint_field(packer, "writable", store->is_writable);
    pack_uint_field(packer, "memory_entries", store->memory.table.count);
    pack_uint_field(packer, "memory_bytes", store->memory.bytes);
    if (verified) {
        pack_uint_field(packer, "damaged_entries", report->damaged_entries);
        pack_uint_field(packer, "damaged_inputs", report->damaged_inputs);
        pack_uint_field(packer, "replaced_database", report->replaced_database);
    }
}

static bool maintain(StoreChore *work, CacheDisk *disk, const Shelf *shelf)
{
    (void)shelf;
    Chore *chore = CONTAINER_OF(work, Chore, work);
    return !disk || cache_disk_maintain(disk, chore->kind, &chore->report);
}

static void on_done(StoreChore *work)
{
    Chore *chore = CONTAINER_OF(work, Chore, work);
    Ticket ticket = chore->waiter->ticket;

    if (chore->kind == CACHE_CLEAR)
        cache_memory_clear(&chore->store->memory);
    if (work->succeeded) {
        msgpack_packer packer = rpc_begin_reply(ticket.caller->replies, ticket.id);
        pack_report(chore, &packer);
    } else {
        RpcError error;
        store_blame(chore->store, work, &error);
        caller_refuse(ticket.caller, &ticket.id, &error);
    }
    caller_release(chore->waiter);
    free(chore);
}

void chores_start(Store *store, Ticket ticket, RpcCacheAction action)
{
    static const CacheChore kinds[RPC_CACHE_ACTION_COUNT] = {
        [RPC_CACHE_STATS] = CACHE_COUNT, [RPC_CACHE_VERIFY] = CACHE_VERIFY, [RPC_CACHE_CLEAR] = CACHE_CLEAR};

    Chore *chore = malloc(sizeof *chore);
    if (!chore) {
        caller_refuse(ticket.caller, &ticket.id, &(RpcError){RPC_INTERNAL, "out of memory"});
        return;
    }
    *chore = (Chore){.work = {.work = maintain, .done = on_done},
                     .store = store,
                     .waiter = caller_wait(ticket, 0),
                     .kind = kinds[action]};
    if (chore->waiter)
        store_maintain(store, &chore->work);
    else
        free(chore);
}
