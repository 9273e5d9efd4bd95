/*
 * The store. Work gathers while a lane is busy, so batches grow with the load. An entry is pinned in memory until it
 * is written: the writer needs no copy, and no request falls between the tiers.
 *
 * The writer and the background's reader have a low CPU priority. An idle one could be starved while it
 * holds one of SQLite's locks.
 */
#include "daemon/store.h"

#include "cache/mapping.h"
#include "daemon/container.h"
#include "daemon/log.h"
#include "daemon/priority.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_WAITING_BYTES =
        64 << 20,              /* behind a disk slower than that, entries stay in memory only, or lose their inputs */
    FULL_CALL_BYTES = 2 << 20, /* so many are written at once, and hold back the background meanwhile */
    MOST_WAITING_USES = 1024,  /* fewer than these wait for a write that is needed anyway */
    MOST_READS = 32,           /* in a batch, whose first waits for its last */
    GATHER_MS = 10,            /* a commit costs as much as a compile, so entries share one */
    BACKGROUND_GATHER_MS = 50, /* and the more of them, the fewer pages of the index each rewrites */
    READ_GATHER_MS = 1,        /* in the background, where waking a thread costs more than a read */
    SURVEY_MS = 1000,
    QUIET_MS = 60 * 1000,
};

struct StoreRead {
    CacheKey key;
    void *owner; /* NULL once it is forgotten */
    CacheEntry *entry;
    RpcSource source;
    STAILQ_ENTRY(StoreRead) link;
};

/* The loop only hands a call on. Finding its inputs is the writer's work. */
typedef struct {
    size_t change;
    Origin origin;
    CacheInputs inputs;
} StoreCall;

static void read_if_due(StoreReader *reader);

static size_t change_count(const StoreBatch *batch)
{
    return batch->changes.size / sizeof(CacheChange);
}

static void keep_problem(char problem[CACHE_PROBLEM_SIZE], const CacheDisk *disk)
{
    if (disk && *cache_disk_problem(disk))
        snprintf(problem, CACHE_PROBLEM_SIZE, "%s", cache_disk_problem(disk));
}

static bool is_time_to_warn(Store *store)
{
    bool is_time = uv_now(store->loop) >= store->quiet_until;
    if (is_time)
        store->quiet_until = uv_now(store->loop) + QUIET_MS;
    return is_time;
}

static void report_problem(Store *store, char problem[CACHE_PROBLEM_SIZE])
{
    if (!*problem)
        return;
    store->disk_problems++;
    if (is_time_to_warn(store))
        log_at(LOG_LEVEL_WARNING, "the disk cache in %s: %s", store->settings->cache_dir, problem);
    problem[0] = '\0';
}

static bool write_changes(StoreWriter *writer, StoreBatch *batch)
{
    CacheChange *changes = (CacheChange *)batch->changes.data;
    StoreCall *calls = (StoreCall *)batch->calls.data;
    size_t call_count = batch->calls.size / sizeof *calls;
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);

    for (size_t i = 0; zone && i < call_count; i++) {
        CacheChange *change = &changes[calls[i].change];
        if (recipe_of_origin(&calls[i].origin, writer->identity, &change->key, zone, &calls[i].inputs))
            change->inputs = &calls[i].inputs;
    }
    bool was_written = cache_disk_write(writer->disk, changes, change_count(batch));

    for (size_t i = 0; i < call_count; i++) {
        buffer_free(&calls[i].origin.call);
        buffer_free(&calls[i].origin.packed);
    }
    msgpack_zone_free(zone);
    return was_written;
}

static void write_batch(Lane *lane)
{
    StoreWriter *writer = CONTAINER_OF(lane, StoreWriter, lane);
    StoreBatch *batch = writer->running;

    priority_set_idle_io(!batch->has_foreground);
    if (writer->disk && batch->needs_survey)
        cache_disk_survey(writer->disk);
    batch->was_written = writer->disk && write_changes(writer, batch);
    keep_problem(writer->problem, writer->disk);

    for (StoreChore *chore = STAILQ_FIRST(&batch->chores); chore; chore = STAILQ_NEXT(chore, link)) {
        chore->succeeded = chore->work(chore, writer->disk, &writer->shelf);
        keep_problem(chore->problem, writer->disk);
    }
    batch->folder_bytes = writer->disk ? cache_disk_bytes(writer->disk) : 0;
}

static void start_writes(Store *store)
{
    StoreWriter *writer = &store->writer;
    if (writer->lane.busy)
        return;

    StoreBatch *batch = writer->waiting;
    writer->waiting = writer->running;
    writer->running = batch;
    batch->needs_survey |= uv_now(store->loop) - writer->surveyed_at >= SURVEY_MS;
    if (batch->needs_survey)
        writer->surveyed_at = uv_now(store->loop);
    store->epoch++;
    uv_timer_stop(&writer->gathering);
    shelf_copy(&writer->shelf, &store->shelf);
    lane_start(&writer->lane);
    read_if_due(&store->readers[1]);
}

static void on_gathered(uv_timer_t *timer)
{
    start_writes(CONTAINER_OF(timer, Store, writer.gathering));
}

static void write_if_due(Store *store)
{
    StoreWriter *writer = &store->writer;
    const StoreBatch *batch = writer->waiting;
    bool due = batch->bytes > 0 || change_count(batch) >= MOST_WAITING_USES || batch->changes.failed ||
               batch->needs_survey || !STAILQ_EMPTY(&batch->chores);
    uint64_t ms = batch->call_bytes >= FULL_CALL_BYTES ? 0 : batch->has_foreground ? GATHER_MS : BACKGROUND_GATHER_MS;
    if (due && !writer->lane.busy &&
        (!uv_is_active((uv_handle_t *)&writer->gathering) || uv_timer_get_due_in(&writer->gathering) > ms))
        uv_timer_start(&writer->gathering, on_gathered, ms, 0);
}

/* A full disk still takes a batch without entries, so only one with entries shows that all is well again. */
static void note_writability(Store *store, const StoreBatch *batch)
{
    const char *folder = store->settings->cache_dir;
    if (store->is_writable && !batch->was_written) {
        log_at(LOG_LEVEL_WARNING, "cannot write to the disk cache in %s: %s; serving new results from memory", folder,
               store->writer.problem);
        store->quiet_until = uv_now(store->loop) + QUIET_MS;
        store->is_writable = false;
    } else if (!store->is_writable && batch->was_written && batch->bytes > 0) {
        log_line("the disk cache in %s can be written again", folder);
        store->is_writable = true;
    }
}

static void after_writes(Lane *lane)
{
    Store *store = CONTAINER_OF(lane, Store, writer.lane);
    StoreBatch *batch = store->writer.running;
    const CacheChange *changes = (const CacheChange *)batch->changes.data;

    for (size_t i = 0; i < change_count(batch); i++) {
        CacheEntry *entry = changes[i].entry;
        if (!entry)
            continue;
        entry->pinned = false;
        entry->missed_disk = !batch->was_written;
        if (entry->passing && batch->was_written && !changes[i].is_too_large)
            cache_memory_evict(&store->memory, entry);
    }
    cache_memory_trim(&store->memory);
    store->disk_bytes = batch->folder_bytes;
    note_writability(store, batch);
    report_problem(store, store->writer.problem);

    for (StoreChore *chore; (chore = STAILQ_FIRST(&batch->chores));) {
        STAILQ_REMOVE_HEAD(&batch->chores, link);
        chore->done(chore);
    }
    shelf_clear(&store->writer.shelf);
    buffer_clear(&batch->changes);
    buffer_clear(&batch->calls);
    batch->bytes = batch->call_bytes = 0;
    batch->has_foreground = batch->needs_survey = false;
    write_if_due(store);
}

/* For the batch's last change. */
static void keep_call(StoreBatch *batch, Origin *origin)
{
    if (batch->call_bytes >= MOST_WAITING_BYTES || !buffer_reserve(&batch->calls, sizeof(StoreCall)))
        return;
    buffer_append(&batch->calls, &(StoreCall){.change = change_count(batch) - 1, .origin = *origin}, sizeof(StoreCall));
    batch->call_bytes += origin->call.size + origin->packed.size;
    origin->call = origin->packed = (Buffer){0};
}

/* Gives the disk an entry and its call to store, or without them tells it of a use. */
static void note_change(Store *store, const CacheKey *key, CacheEntry *entry, Origin *origin)
{
    StoreBatch *batch = store->writer.waiting;
    if (!store->has_disk || batch->bytes + batch->changes.size >= MOST_WAITING_BYTES)
        return;

    buffer_append(&batch->changes, &(CacheChange){.key = *key, .entry = entry}, sizeof(CacheChange));
    if (entry && !batch->changes.failed) {
        entry->pinned = true;
        entry->missed_disk = false;
        entry->stamp = ++store->epoch;
        batch->bytes += sizeof *entry + entry->size;
        batch->has_foreground |= !entry->passing;
        keep_call(batch, origin);
    }
    write_if_due(store);
}

/* Only a new entry can push another out, so one use is enough from one new entry to the next. */
static void note_use(Store *store, CacheEntry *entry)
{
    if (entry->stamp != store->epoch)
        note_change(store, &entry->node.key, NULL, NULL);
    entry->stamp = store->epoch;
}

static bool is_background_reader(const StoreReader *reader)
{
    return reader != reader->store->readers;
}

CacheEntry *store_look_up(CacheDisk *disk, const Shelf *shelf, const CacheKey *key, RpcSource *source,
                          const Mount **damaged)
{
    CacheEntry *entry = disk ? cache_disk_read(disk, key) : NULL;
    if (entry)
        *source = RPC_DISK;
    else if ((entry = shelf_read(shelf, key, damaged)))
        *source = RPC_BUNDLE;
    return entry;
}

static void read_batch(Lane *lane)
{
    StoreReader *reader = CONTAINER_OF(lane, StoreReader, lane);
    if (is_background_reader(reader))
        priority_set_idle_io(true);
    for (StoreRead *read = STAILQ_FIRST(&reader->running); read; read = STAILQ_NEXT(read, link)) {
        read->entry = store_look_up(reader->disk, &reader->shelf, &read->key, &read->source, &reader->damaged);
        keep_problem(reader->problem, reader->disk);
    }
}

static void start_reads(StoreReader *reader)
{
    if (reader->lane.busy)
        return;

    size_t count = 0;
    for (StoreRead *read; count < MOST_READS && (read = STAILQ_FIRST(&reader->waiting));) {
        STAILQ_REMOVE_HEAD(&reader->waiting, link);
        reader->waiting_count--;
        if (read->owner) {
            STAILQ_INSERT_TAIL(&reader->running, read, link);
            count++;
        } else {
            free(read);
        }
    }
    if (count > 0) {
        shelf_copy(&reader->shelf, &reader->store->shelf);
        lane_start(&reader->lane);
    }
}

static void on_reads_gathered(uv_timer_t *timer)
{
    start_reads(CONTAINER_OF(timer, StoreReader, gathering));
}

/* Each job begins with a read, so holding reads back keeps a warm-up from outrunning the disk. */
static void read_if_due(StoreReader *reader)
{
    if (is_background_reader(reader) && reader->store->writer.waiting->call_bytes >= FULL_CALL_BYTES)
        return;
    if (!is_background_reader(reader) || reader->waiting_count >= MOST_READS)
        start_reads(reader);
    else if (reader->waiting_count > 0 && !uv_is_active((uv_handle_t *)&reader->gathering))
        uv_timer_start(&reader->gathering, on_reads_gathered, READ_GATHER_MS, 0);
}

static void finish_read(Store *store, StoreRead *read, bool is_background)
{
    CacheEntry *entry = read->entry;
    if (entry && !is_background)
        entry = cache_memory_adopt(&store->memory, entry);
    if (entry && read->source == RPC_DISK)
        note_use(store, entry);
    if (read->owner)
        store->done(read->owner, entry, read->source);
    if (is_background)
        free(entry);
    free(read);
}

static void report_damage(Store *store, const Mount *mount)
{
    store->disk_problems++;
    if (is_time_to_warn(store))
        log_at(LOG_LEVEL_WARNING, "ignored a damaged result in %s", mount->path);
}

static void after_reads(Lane *lane)
{
    StoreReader *reader = CONTAINER_OF(lane, StoreReader, lane);
    struct StoreReads finished = STAILQ_HEAD_INITIALIZER(finished);

    report_problem(reader->store, reader->problem);
    if (reader->damaged)
        report_damage(reader->store, reader->damaged);
    reader->damaged = NULL;
    shelf_clear(&reader->shelf);
    STAILQ_CONCAT(&finished, &reader->running);
    read_if_due(reader);
    for (StoreRead *read = STAILQ_FIRST(&finished), *next; read; read = next) {
        next = STAILQ_NEXT(read, link);
        finish_read(reader->store, read, is_background_reader(reader));
    }
    cache_memory_trim(&reader->store->memory);
}

/* Without a disk tier the lanes still serve bundles and chores. */
static bool init_disk(const Store *store, CacheDisk **disk)
{
    return !store->has_disk || (*disk = cache_disk_create(store->settings->cache_dir, store->settings->cache_size));
}

static bool init_reader(Store *store, StoreReader *reader)
{
    reader->store = store;
    STAILQ_INIT(&reader->waiting);
    STAILQ_INIT(&reader->running);
    uv_timer_init(store->loop, &reader->gathering);
    return init_disk(store, &reader->disk) &&
           lane_init(&reader->lane, store->loop, read_batch, after_reads, is_background_reader(reader));
}

static bool init_writer(Store *store, StoreWriter *writer)
{
    writer->waiting = &writer->batches[0];
    writer->running = &writer->batches[1];
    STAILQ_INIT(&writer->waiting->chores);
    STAILQ_INIT(&writer->running->chores);
    uv_timer_init(store->loop, &writer->gathering);
    identity_format(writer->identity);
    return init_disk(store, &writer->disk) && lane_init(&writer->lane, store->loop, write_batch, after_writes, true);
}

bool store_init(Store *store, uv_loop_t *loop, const Settings *settings, StoreDone *done)
{
    bool has_disk = settings->cache_size > 0;
    *store = (Store){
        .loop = loop, .settings = settings, .done = done, .has_disk = has_disk, .is_writable = has_disk, .epoch = 1};
    if (!cache_memory_init(&store->memory, settings->memory_cache_size) || !init_reader(store, &store->readers[0]) ||
        !init_reader(store, &store->readers[1]) || !init_writer(store, &store->writer))
        return false;
    if (!has_disk)
        return true;

    cache_mapping_guard();
    /* Writing nothing opens the database, shrinks it if the cap has fallen, and shows a problem early. */
    store->disk_bytes = cache_disk_bytes(store->writer.disk);
    store->writer.waiting->needs_survey = store->writer.waiting->has_foreground = true;
    start_writes(store);
    return true;
}

bool store_flush(Store *store)
{
    start_reads(&store->readers[1]);
    StoreBatch *batch = store->writer.waiting;
    batch->has_foreground = true;
    if (batch->changes.size > 0 || !STAILQ_EMPTY(&batch->chores))
        start_writes(store);
    return !store->readers[0].lane.busy && !store->readers[1].lane.busy && !store->writer.lane.busy;
}

void store_close(Store *store)
{
    for (size_t i = 0; i < 2; i++) {
        lane_close(&store->readers[i].lane);
        uv_close((uv_handle_t *)&store->readers[i].gathering, NULL);
        cache_disk_destroy(store->readers[i].disk);
        buffer_free(&store->writer.batches[i].changes);
        buffer_free(&store->writer.batches[i].calls);
    }
    lane_close(&store->writer.lane);
    cache_disk_destroy(store->writer.disk);
    uv_close((uv_handle_t *)&store->writer.gathering, NULL);
    cache_memory_free(&store->memory);
}

const CacheEntry *store_find(Store *store, const CacheKey *key, bool is_background)
{
    CacheEntry *entry = cache_memory_find(&store->memory, key);
    if (entry) {
        entry->passing &= is_background;
        note_use(store, entry);
    }
    return entry;
}

StoreRead *store_read(Store *store, const CacheKey *key, bool is_background, void *owner)
{
    StoreReader *reader = &store->readers[is_background];
    StoreRead *read = store->has_disk || store->shelf.count > 0 ? malloc(sizeof *read) : NULL;
    if (!read)
        return NULL;
    *read = (StoreRead){.key = *key, .owner = owner};
    STAILQ_INSERT_TAIL(&reader->waiting, read, link);
    reader->waiting_count++;
    read_if_due(reader);
    return read;
}

void store_forget(StoreRead *read)
{
    read->owner = NULL;
}

void store_put(Store *store, const CacheKey *key, const void *data, size_t size, bool is_background, Origin *origin)
{
    CacheEntry *entry = cache_entry_create(key, data, size);
    if (!entry)
        return;
    entry->passing = is_background;
    entry->missed_disk = store->has_disk;
    entry = cache_memory_adopt(&store->memory, entry);
    if (!entry->pinned)
        note_change(store, key, entry, origin);
    cache_memory_trim(&store->memory);
}

bool store_is_behind(const Store *store)
{
    return store->has_disk && store->writer.waiting->bytes > MOST_WAITING_BYTES / 2;
}

void store_survey(Store *store)
{
    if (!store->has_disk)
        return;
    store->writer.waiting->needs_survey = true;
    write_if_due(store);
}

void store_maintain(Store *store, StoreChore *chore)
{
    STAILQ_INSERT_TAIL(&store->writer.waiting->chores, chore, link);
    store->writer.waiting->has_foreground = true;
    start_writes(store);
}

void store_blame(const Store *store, const StoreChore *chore, RpcError *error)
{
    rpc_set_error(error, RPC_INTERNAL, "the disk cache in %s: %s", store->settings->cache_dir, chore->problem);
}
