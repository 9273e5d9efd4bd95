/*
 * The cache's tiers, as the event loop sees them. Memory answers at once. The disk has a thread for writing. It and the
 * bundles have one for reading at each of two priorities, so that an urgent read waits neither for a commit nor for a
 * warm-up's reads.
 */
#ifndef DAEMON_STORE_H
#define DAEMON_STORE_H

#include "cache/disk.h"
#include "daemon/identity.h"
#include "daemon/lane.h"
#include "daemon/recipe.h"
#include "daemon/settings.h"
#include "daemon/shelf.h"
#include "protocol/message.h"

typedef struct Store Store;
typedef struct StoreRead StoreRead;

/* `entry` is NULL for a miss, and is valid only during the call. */
typedef void StoreDone(void *owner, const CacheEntry *entry, RpcSource source);

typedef struct StoreChore {
    bool (*work)(struct StoreChore *chore, CacheDisk *disk, const Shelf *shelf); /* on a thread; `disk` may be NULL */
    void (*done)(struct StoreChore *chore);

    /* The outcome. */
    bool succeeded;
    char problem[CACHE_PROBLEM_SIZE];

    STAILQ_ENTRY(StoreChore) link;
} StoreChore;

/* In both of these, the lane's thread owns the disk, the shelf, the problem and whatever is "running" while it is busy.
 */
typedef struct {
    Lane lane;
    Store *store;
    CacheDisk *disk;
    Shelf shelf;
    const Mount *damaged; /* a bundle of that shelf in which a result was */
    char problem[CACHE_PROBLEM_SIZE];
    STAILQ_HEAD(StoreReads, StoreRead) waiting, running;
    size_t waiting_count;
    uv_timer_t gathering;
} StoreReader;

typedef struct {
    Buffer changes; /* of CacheChange */
    uint64_t bytes; /* of their entries */
    Buffer calls;   /* of StoreCall */
    uint64_t call_bytes;
    bool has_foreground, needs_survey;
    STAILQ_HEAD(, StoreChore) chores;

    bool was_written;
    uint64_t folder_bytes; /* afterwards */
} StoreBatch;

typedef struct {
    Lane lane;
    CacheDisk *disk;
    Shelf shelf;
    char identity[IDENTITY_SIZE];
    char problem[CACHE_PROBLEM_SIZE];
    StoreBatch batches[2], *waiting, *running;
    uv_timer_t gathering;
    uint64_t surveyed_at;
} StoreWriter;

struct Store {
    uv_loop_t *loop;
    const Settings *settings;
    StoreDone *done;
    CacheMemory memory;
    Shelf shelf; /* whoever fills it empties it, which may be after store_close */

    bool has_disk;
    StoreReader readers[2]; /* the second is the background's */
    StoreWriter writer;
    uint64_t epoch; /* an entry with this stamp has had its use noted */

    uint64_t disk_bytes; /* as of the last write */
    uint64_t disk_problems;
    bool is_writable;     /* as of the last write */
    uint64_t quiet_until; /* a problem that lasts is logged now and then, not for each request */
};

bool store_init(Store *store, uv_loop_t *loop, const Settings *settings, StoreDone *done);

/* Starts to write all that is unwritten. Returns true once no work is left: then the store can be closed. */
bool store_flush(Store *store);
void store_close(Store *store);

/*
 * An entry that only the background has used leaves memory once it is on disk: a warm-up will not ask again, and must
 * not push out what a running game needs. One that the disk did not take has `missed_disk`, and may be put again.
 */

/* From memory. The entry is valid until the next call on the store. */
const CacheEntry *store_find(Store *store, const CacheKey *key, bool is_background);

/* From the disk or a bundle. Returns NULL, and has no outcome, if there is none to read. */
StoreRead *store_read(Store *store, const CacheKey *key, bool is_background, void *owner);

/* The read then has no outcome. */
void store_forget(StoreRead *read);

/* The disk keeps the inputs beside the result. This may take the origin's buffers, and leave them empty. */
void store_put(Store *store, const CacheKey *key, const void *data, size_t size, bool is_background, Origin *origin);

/* Whether so much waits to be written that work which can wait should. */
bool store_is_behind(const Store *store);

/* Makes room for a file that has been put in the cache's folder. */
void store_survey(Store *store);

/* Runs after all that is unwritten has been written. */
void store_maintain(Store *store, StoreChore *chore);

/* The error of a chore that failed. */
void store_blame(const Store *store, const StoreChore *chore, RpcError *error);

/* For a thread that owns the two: what a read gives, as a new entry. It sets `source` for a hit, and see shelf_read. */
CacheEntry *store_look_up(CacheDisk *disk, const Shelf *shelf, const CacheKey *key, RpcSource *source,
                          const Mount **damaged);

#endif
