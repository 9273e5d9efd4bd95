/*
 * A hash table from keys to whatever holds a CacheNode. It owns no node, and inserting cannot fail.
 */
#ifndef CACHE_TABLE_H
#define CACHE_TABLE_H

#include "cache/key.h"

#include <stdbool.h>

typedef struct CacheNode {
    CacheKey key;
    struct CacheNode *next;
} CacheNode;

typedef struct {
    CacheNode **buckets;
    size_t bucket_count; /* a power of two */
    size_t count;
} CacheTable;

bool cache_table_init(CacheTable *table);
void cache_table_free(CacheTable *table);

CacheNode *cache_table_find(const CacheTable *table, const CacheKey *key);

/* The node's key must not be in the table. */
void cache_table_insert(CacheTable *table, CacheNode *node);
void cache_table_remove(CacheTable *table, CacheNode *node);

#endif
