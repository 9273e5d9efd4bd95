/*
 * The memory tier: entries by key, of which the least recently used go first. It serves one thread.
 */
#ifndef CACHE_MEMORY_H
#define CACHE_MEMORY_H

#include "cache/table.h"

#include <sys/queue.h>

typedef struct CacheEntry {
    CacheNode node;
    TAILQ_ENTRY(CacheEntry) by_age;
    bool pinned;               /* while set, the entry stays, and other threads may read its key and data */
    bool passing, missed_disk; /* these and the stamp are for the tier's user, and start as 0 */
    uint64_t stamp;
    size_t size;
    uint8_t data[];
} CacheEntry;

typedef struct {
    CacheTable table;
    TAILQ_HEAD(, CacheEntry) by_age; /* the oldest first */
    uint64_t bytes, capacity;        /* entries' headers included */
} CacheMemory;

/* Copies the data, unless it is NULL. Returns NULL when out of memory. Release with free(), unless a tier took it. */
CacheEntry *cache_entry_create(const CacheKey *key, const void *data, size_t size);

bool cache_memory_init(CacheMemory *memory, uint64_t capacity);
void cache_memory_free(CacheMemory *memory);

/* Counts as a use. */
CacheEntry *cache_memory_find(CacheMemory *memory, const CacheKey *key);

/* Takes the entry and returns it; or, if the tier has its key, frees it and returns the one that was there. */
CacheEntry *cache_memory_adopt(CacheMemory *memory, CacheEntry *entry);

/* Evicts down to the capacity, or to the oldest pinned entry. Adopting never evicts. */
void cache_memory_trim(CacheMemory *memory);

void cache_memory_evict(CacheMemory *memory, CacheEntry *entry);

/* Evicts all but the pinned. */
void cache_memory_clear(CacheMemory *memory);

#endif
