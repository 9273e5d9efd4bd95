/*
 * The disk tier: checksummed entries and their inputs in SQLite, within a size cap. Every call may block.
 *
 * A CacheDisk serves one thread at a time; any number of them, in any processes, may share a folder. It opens the
 * database when it needs it, and replaces one that is damaged. Whatever else goes wrong costs only a miss or an
 * unwritten entry, and is kept as the disk's "problem".
 */
#ifndef CACHE_DISK_H
#define CACHE_DISK_H

#include "cache/inputs.h"

/* The format's version is in the name, so that daemons of two formats can share a folder. */
#define CACHE_DISK_FILE "cache-v1.sqlite"

enum { CACHE_PROBLEM_SIZE = 256 };

typedef struct CacheDisk CacheDisk;

typedef struct {
    CacheKey key;
    CacheEntry *entry;         /* to store under the key; NULL just notes a use of it */
    const CacheInputs *inputs; /* may be NULL; they stay as long as the entry, unless they are too large */
    bool is_too_large;         /* set by the write, which then left the entry out */
} CacheChange;

typedef enum {
    CACHE_COUNT,
    CACHE_VERIFY, /* checks every page and every entry, and drops what is damaged */
    CACHE_CLEAR,
} CacheChore;

/* How things stand after a chore. */
typedef struct {
    uint64_t entries, recipes, modules, bytes, other_bytes;
    uint64_t damaged_entries, damaged_inputs;
    bool replaced_database;
} CacheReport;

/* Does no I/O. Returns NULL when out of memory. */
CacheDisk *cache_disk_create(const char *folder, uint64_t capacity);
void cache_disk_destroy(CacheDisk *disk);

/* A new entry, or NULL. Reading does not count as a use, and so never waits for a writer. */
CacheEntry *cache_disk_read(CacheDisk *disk, const CacheKey *key);

/* The least recently used first. The cursor starts as 0, and a later call goes on after the last that was visited. */
bool cache_disk_list_recipes(CacheDisk *disk, uint64_t *cursor, CacheRecipeVisitor *visit, void *context);

/* Those with the same modules as `like`, the newest first. */
bool cache_disk_find_recipes(CacheDisk *disk, const CacheInputs *like, CacheRecipeVisitor *visit, void *context);

/* A new entry that holds the module packed, or NULL. This writes, if the module is damaged. */
CacheEntry *cache_disk_read_module(CacheDisk *disk, const CacheKey *digest);

/* Applies the changes in order, if there are any, and evicts down to the capacity. */
bool cache_disk_write(CacheDisk *disk, CacheChange *changes, size_t count);

/* Measures the folder's other files. Later writes make room for them, and nothing here ever deletes one. */
void cache_disk_survey(CacheDisk *disk);

bool cache_disk_maintain(CacheDisk *disk, CacheChore chore, CacheReport *report);

/* What went wrong in the last read, write or chore, or "". */
const char *cache_disk_problem(const CacheDisk *disk);

/* The size of the folder, with its other files as last surveyed. */
uint64_t cache_disk_bytes(const CacheDisk *disk);

#endif
