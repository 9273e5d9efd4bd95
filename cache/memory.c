/*
 * The memory tier: a table for finding, and a list for age.
 */
#include "cache/memory.h"

#include <stdlib.h>
#include <string.h>

CacheEntry *cache_entry_create(const CacheKey *key, const void *data, size_t size)
{
    CacheEntry *entry = malloc(sizeof *entry + size);
    if (!entry)
        return NULL;
    *entry = (CacheEntry){.node.key = *key, .size = size};
    if (data)
        memcpy(entry->data, data, size);
    return entry;
}

bool cache_memory_init(CacheMemory *memory, uint64_t capacity)
{
    *memory = (CacheMemory){.capacity = capacity};
    TAILQ_INIT(&memory->by_age);
    return cache_table_init(&memory->table);
}

void cache_memory_free(CacheMemory *memory)
{
    for (CacheEntry *entry = TAILQ_FIRST(&memory->by_age), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, by_age);
        free(entry);
    }
    cache_table_free(&memory->table);
}

CacheEntry *cache_memory_find(CacheMemory *memory, const CacheKey *key)
{
    CacheEntry *entry = (CacheEntry *)cache_table_find(&memory->table, key);
    if (entry) {
        TAILQ_REMOVE(&memory->by_age, entry, by_age);
        TAILQ_INSERT_TAIL(&memory->by_age, entry, by_age);
    }
    return entry;
}

CacheEntry *cache_memory_adopt(CacheMemory *memory, CacheEntry *entry)
{
    CacheEntry *present = cache_memory_find(memory, &entry->node.key);
    if (present) {
        free(entry);
        return present;
    }
    cache_table_insert(&memory->table, &entry->node);
    TAILQ_INSERT_TAIL(&memory->by_age, entry, by_age);
    memory->bytes += sizeof *entry + entry->size;
    return entry;
}

void cache_memory_evict(CacheMemory *memory, CacheEntry *entry)
{
    TAILQ_REMOVE(&memory->by_age, entry, by_age);
    cache_table_remove(&memory->table, &entry->node);
    memory->bytes -= sizeof *entry + entry->size;
    free(entry);
}

void cache_memory_trim(CacheMemory *memory)
{
    CacheEntry *oldest = TAILQ_FIRST(&memory->by_age);
    while (memory->bytes > memory->capacity && !oldest->pinned) {
        CacheEntry *next = TAILQ_NEXT(oldest, by_age);
        cache_memory_evict(memory, oldest);
        oldest = next;
    }
}

void cache_memory_clear(CacheMemory *memory)
{
    for (CacheEntry *entry = TAILQ_FIRST(&memory->by_age), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, by_age);
        if (!entry->pinned)
            cache_memory_evict(memory, entry);
    }
}
