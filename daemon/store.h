/*
 * Both cache tiers, as the event loop sees them. Memory answers at once. The disk is read on one thread and written on
 * another, so that neither the loop nor a read waits for a commit.
 */
#ifndef DAEMON_STORE_H
#define DAEMON_STORE_H

#include "cache/disk.h"
#include "protocol/buffer.h"

#include <uv.h>

typedef struct StoreRead {
    CacheKey key;
    void *owner;
    STAILQ_ENTRY(StoreRead) link;
    CacheEntry *entry;
} StoreRead;

/* `entry` is NULL for a miss, and is valid only during the call. */
typedef void StoreDone(void *owner, const CacheEntry *entry);

/* One connection to the disk, which takes a batch of work at a time. */
typedef struct {
    CacheDisk *disk; /* NULL without a disk tier */
    uv_work_t work;
    bool busy;
    uint64_t quiet_until; /* a problem that lasts is logged now and then, not for each request */
} StoreLane;

typedef struct {
    uv_loop_t *loop;
    const char *folder;
    StoreDone *done;
    CacheMemory memory;

    StoreLane reader, writer;
    STAILQ_HEAD(, StoreRead) waiting_reads, running_reads;
    Buffer waiting_changes, running_changes; /* of CacheChange */
    uint64_t waiting_bytes;                  /* of the entries in waiting_changes */
    uint64_t epoch;                          /* an entry with this stamp has had its use noted */
    uv_timer_t gathering;

    char read_problem[CACHE_PROBLEM_SIZE]; /* belongs to the reader's thread */
    uint64_t measured_bytes;               /* belongs to the writer's thread */
    uint64_t disk_bytes;                   /* as of the last write */
    uint64_t disk_problems;
} Store;

/* A disk size of 0 means no disk tier. */
bool store_init(Store *store, uv_loop_t *loop, const char *folder, uint64_t disk_size, uint64_t memory_size,
                StoreDone *done);

/* Starts to write all that is unwritten. Returns true once no work is left: then the store can be closed. */
bool store_flush(Store *store);
void store_close(Store *store);

/* From memory. The entry is valid until the next call on the store. */
const CacheEntry *store_find(Store *store, const CacheKey *key, bool is_background);

/* From disk. Returns NULL, and has no outcome, if there is none to read. */
StoreRead *store_read(Store *store, const CacheKey *key, bool is_background, void *owner);

/* The read then has no outcome. */
void store_forget(StoreRead *read);

void store_put(Store *store, const CacheKey *key, const void *data, size_t size, bool is_background);

#endif
