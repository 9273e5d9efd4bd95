/*
 * The disk tier: checksummed entries in SQLite, within a size cap. Every call may block.
 *
 * A CacheDisk serves one thread at a time; any number of them, in any processes, may share a folder. It opens the
 * database when it needs it, and replaces one that is damaged. Whatever else goes wrong costs only a miss or an
 * unwritten entry, and is kept as the disk's "problem".
 */
#ifndef CACHE_DISK_H
#define CACHE_DISK_H

#include "cache/memory.h"

/* The format's version is in the name, so that daemons of two formats can share a folder. */
#define CACHE_DISK_FILE "cache-v1.sqlite"

enum { CACHE_PROBLEM_SIZE = 256 };

typedef struct CacheDisk CacheDisk;

typedef struct {
    CacheKey key;
    CacheEntry *entry; /* to store under the key; NULL just notes a use of it */
} CacheChange;

/* Does no I/O. Returns NULL when out of memory. */
CacheDisk *cache_disk_create(const char *folder, uint64_t capacity);
void cache_disk_destroy(CacheDisk *disk);

/* A new entry, or NULL. Reading does not count as a use, and so never waits for a writer. */
CacheEntry *cache_disk_read(CacheDisk *disk, const CacheKey *key);

/* Applies the changes in order, if there are any, and evicts down to the capacity. */
void cache_disk_write(CacheDisk *disk, const CacheChange *changes, size_t count);

/* What went wrong in the last read or write, or "". */
const char *cache_disk_problem(const CacheDisk *disk);

/* The size of all the tier's files. */
uint64_t cache_disk_bytes(const CacheDisk *disk);

#endif
