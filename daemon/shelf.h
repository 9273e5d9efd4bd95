/*
 * The bundles that are mounted. A thread reads from its own copy of the shelf, which keeps them open meanwhile. Only
 * the loop counts references, so only it may copy or change a shelf.
 */
#ifndef DAEMON_SHELF_H
#define DAEMON_SHELF_H

#include "cache/bundle.h"

#include <limits.h>

enum { SHELF_SIZE = 64, SHELF_TARGET_SIZE = 32 };

typedef struct {
    size_t references;
    Bundle *bundle;
    const void *owner;              /* whose leaving unmounts it; NULL if it stays */
    char target[SHELF_TARGET_SIZE]; /* the only one that is worth recompiling for; empty for all */
    bool awaits_recompiling;
    char path[PATH_MAX];
} Mount;

/* All zeros is empty. */
typedef struct {
    Mount *mounts[SHELF_SIZE];
    size_t count;
} Shelf;

/* The last release closes the bundle, and frees the mount. */
Mount *mount_retain(Mount *mount);
void mount_release(Mount *mount);

/* The shelf must have room. */
void shelf_add(Shelf *shelf, Mount *mount);
void shelf_remove_owned(Shelf *shelf, const void *owner);
void shelf_clear(Shelf *shelf);

/* Onto an empty one. */
void shelf_copy(Shelf *copy, const Shelf *shelf);

/* A new entry from the first bundle that has it sound, or NULL. Sets `damaged` to one that has it otherwise. */
CacheEntry *shelf_read(const Shelf *shelf, const CacheKey *key, const Mount **damaged);

#endif
