/*
 * The store. Work gathers while a lane is busy, so batches grow with the load. An entry is pinned in memory until it
 * is written: the writer needs no copy, and no request falls between the tiers.
 */
#include "daemon/store.h"

#include "daemon/container.h"
#include "daemon/log.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_WAITING_BYTES = 64 << 20, /* behind a disk slower than that, entries stay in memory only */
    MOST_WAITING_USES = 1024,      /* fewer than these wait for a write that is needed anyway */
    GATHER_MS = 10,                /* a commit costs as much as a compile, so entries share one */
    QUIET_MS = 60 * 1000,
};

static void start_reads(Store *store);
static void start_writes(Store *store);

static size_t change_count(const Buffer *changes)
{
    return changes->size / sizeof(CacheChange);
}

static void report_problem(Store *store, StoreLane *lane, const char *problem)
{
    if (!*problem)
        return;
    store->disk_problems++;
    if (uv_now(store->loop) < lane->quiet_until)
        return;
    lane->quiet_until = uv_now(store->loop) + QUIET_MS;
    log_line("%s the disk cache in %s: %s", lane == &store->reader ? "reading" : "writing", store->folder, problem);
}

static void write_batch(uv_work_t *work)
{
    Store *store = CONTAINER_OF(work, Store, writer.work);
    const Buffer *changes = &store->running_changes;
    cache_disk_write(store->writer.disk, (const CacheChange *)changes->data, change_count(changes));
    store->measured_bytes = cache_disk_bytes(store->writer.disk);
}

static void on_gathered(uv_timer_t *timer)
{
    start_writes(CONTAINER_OF(timer, Store, gathering));
}

static void write_if_due(Store *store)
{
    const Buffer *waiting = &store->waiting_changes;
    bool due = store->waiting_bytes > 0 || change_count(waiting) >= MOST_WAITING_USES || waiting->failed;
    if (due && !store->writer.busy && !uv_is_active((uv_handle_t *)&store->gathering))
        uv_timer_start(&store->gathering, on_gathered, GATHER_MS, 0);
}

static void after_writes(uv_work_t *work, int status)
{
    (void)status;
    Store *store = CONTAINER_OF(work, Store, writer.work);
    const CacheChange *changes = (const CacheChange *)store->running_changes.data;

    for (size_t i = 0; i < change_count(&store->running_changes); i++)
        if (changes[i].entry)
            changes[i].entry->pinned = false;
    buffer_clear(&store->running_changes);
    cache_memory_trim(&store->memory);

    store->disk_bytes = store->measured_bytes;
    report_problem(store, &store->writer, cache_disk_problem(store->writer.disk));
    store->writer.busy = false;
    write_if_due(store);
}

static void start_writes(Store *store)
{
    if (store->writer.busy)
        return;
    store->writer.busy = true;
    buffer_swap(&store->waiting_changes, &store->running_changes);
    store->waiting_bytes = 0;
    store->epoch++;
    uv_timer_stop(&store->gathering);
    uv_queue_work(store->loop, &store->writer.work, write_batch, after_writes);
}

/*
 * Gives the disk an entry to store, or tells it of a use. Only a new entry can push another out, so one use is enough
 * from one new entry to the next.
 */
static void note_change(Store *store, CacheEntry *entry, bool is_new)
{
    Buffer *waiting = &store->waiting_changes;
    if (!store->writer.disk || (!is_new && entry->stamp == store->epoch) ||
        store->waiting_bytes + waiting->size >= MOST_WAITING_BYTES)
        return;

    buffer_append(waiting, &(CacheChange){entry->node.key, is_new ? entry : NULL}, sizeof(CacheChange));
    if (is_new && !waiting->failed) {
        entry->pinned = true;
        store->waiting_bytes += sizeof *entry + entry->size;
        store->epoch++;
    }
    entry->stamp = store->epoch;
    write_if_due(store);
}

static void read_batch(uv_work_t *work)
{
    Store *store = CONTAINER_OF(work, Store, reader.work);
    for (StoreRead *read = STAILQ_FIRST(&store->running_reads); read; read = STAILQ_NEXT(read, link)) {
        read->entry = cache_disk_read(store->reader.disk, &read->key);
        if (*cache_disk_problem(store->reader.disk))
            snprintf(store->read_problem, sizeof store->read_problem, "%s", cache_disk_problem(store->reader.disk));
    }
}

static void after_reads(uv_work_t *work, int status)
{
    (void)status;
    Store *store = CONTAINER_OF(work, Store, reader.work);

    report_problem(store, &store->reader, store->read_problem);
    store->read_problem[0] = '\0';
    for (StoreRead *read; (read = STAILQ_FIRST(&store->running_reads));) {
        STAILQ_REMOVE_HEAD(&store->running_reads, link);
        CacheEntry *entry = read->entry ? cache_memory_adopt(&store->memory, read->entry) : NULL;
        if (entry)
            note_change(store, entry, false);
        if (read->owner)
            store->done(read->owner, entry);
        free(read);
    }
    cache_memory_trim(&store->memory);
    store->reader.busy = false;
    start_reads(store);
}

static void start_reads(Store *store)
{
    if (store->reader.busy || STAILQ_EMPTY(&store->waiting_reads))
        return;
    store->reader.busy = true;
    STAILQ_CONCAT(&store->running_reads, &store->waiting_reads);
    uv_queue_work(store->loop, &store->reader.work, read_batch, after_reads);
}

bool store_init(Store *store, uv_loop_t *loop, const char *folder, uint64_t disk_size, uint64_t memory_size,
                StoreDone *done)
{
    *store = (Store){.loop = loop, .folder = folder, .done = done};
    STAILQ_INIT(&store->waiting_reads);
    STAILQ_INIT(&store->running_reads);
    uv_timer_init(loop, &store->gathering);
    if (!cache_memory_init(&store->memory, memory_size))
        return false;
    if (disk_size == 0)
        return true;

    store->reader.disk = cache_disk_create(folder, disk_size);
    store->writer.disk = cache_disk_create(folder, disk_size);
    if (!store->reader.disk || !store->writer.disk)
        return false;
    /* Writing nothing opens the database, shrinks it if the cap has fallen, and shows a problem early. */
    store->disk_bytes = cache_disk_bytes(store->writer.disk);
    start_writes(store);
    return true;
}

bool store_flush(Store *store)
{
    if (store->waiting_changes.size > 0)
        start_writes(store);
    return !store->reader.busy && !store->writer.busy;
}

void store_close(Store *store)
{
    cache_disk_destroy(store->reader.disk);
    cache_disk_destroy(store->writer.disk);
    buffer_free(&store->waiting_changes);
    buffer_free(&store->running_changes);
    cache_memory_free(&store->memory);
    uv_close((uv_handle_t *)&store->gathering, NULL);
}

const CacheEntry *store_find(Store *store, const CacheKey *key, bool is_background)
{
    (void)is_background;
    CacheEntry *entry = cache_memory_find(&store->memory, key);
    if (entry)
        note_change(store, entry, false);
    return entry;
}

StoreRead *store_read(Store *store, const CacheKey *key, bool is_background, void *owner)
{
    (void)is_background;
    StoreRead *read = store->reader.disk ? malloc(sizeof *read) : NULL;
    if (!read)
        return NULL;
    *read = (StoreRead){.key = *key, .owner = owner};
    STAILQ_INSERT_TAIL(&store->waiting_reads, read, link);
    start_reads(store);
    return read;
}

void store_forget(StoreRead *read)
{
    read->owner = NULL;
}

void store_put(Store *store, const CacheKey *key, const void *data, size_t size, bool is_background)
{
    (void)is_background;
    CacheEntry *entry = cache_entry_create(key, data, size);
    if (!entry)
        return;
    entry = cache_memory_adopt(&store->memory, entry);
    if (!entry->pinned)
        note_change(store, entry, true);
    cache_memory_trim(&store->memory);
}
