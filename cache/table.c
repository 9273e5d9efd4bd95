/*
 * Chained buckets. A key is already a cryptographic hash, so its first bytes choose the bucket.
 */
#include "cache/table.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKET_COUNT = 256 };

static CacheNode **bucket_of(const CacheTable *table, const CacheKey *key)
{
    size_t hash;
    memcpy(&hash, key->bytes, sizeof hash);
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void link_node(CacheTable *table, CacheNode *node)
{
    CacheNode **bucket = bucket_of(table, &node->key);
    node->next = *bucket;
    *bucket = node;
}

/* Without the memory, chains just grow longer. */
static void grow(CacheTable *table)
{
    CacheTable old = *table;
    CacheNode **buckets = calloc(old.bucket_count * 2, sizeof *buckets);
    if (!buckets)
        return;

    table->buckets = buckets;
    table->bucket_count *= 2;
    for (size_t i = 0; i < old.bucket_count; i++)
        for (CacheNode *node = old.buckets[i], *next; node; node = next) {
            next = node->next;
            link_node(table, node);
        }
    free(old.buckets);
}

bool cache_table_init(CacheTable *table)
{
    *table =
        (CacheTable){.buckets = calloc(FIRST_BUCKET_COUNT, sizeof(CacheNode *)), .bucket_count = FIRST_BUCKET_COUNT};
    return table->buckets != NULL;
}

void cache_table_free(CacheTable *table)
{
    free(table->buckets);
    *table = (CacheTable){0};
}

CacheNode *cache_table_find(const CacheTable *table, const CacheKey *key)
{
    CacheNode *node = *bucket_of(table, key);
    while (node && memcmp(&node->key, key, sizeof *key) != 0)
        node = node->next;
    return node;
}

void cache_table_insert(CacheTable *table, CacheNode *node)
{
    if (table->count++ >= table->bucket_count)
        grow(table);
    link_node(table, node);
}

void cache_table_remove(CacheTable *table, CacheNode *node)
{
    CacheNode **link = bucket_of(table, &node->key);
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    table->count--;
}
