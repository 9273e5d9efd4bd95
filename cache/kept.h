/*
 * The disk tier's tables of inputs. Only disk.c uses this, and an int that is returned is one of SQLite's result codes.
 */
#ifndef CACHE_KEPT_H
#define CACHE_KEPT_H

#include "cache/database.h"

/* For the entry that has just been inserted. They are left out if they would add more than `room` bytes. */
int kept_put(Database *database, CachePacker *packer, const CacheKey *key, const CacheInputs *inputs, uint64_t room);

/* One that is damaged goes, with the recipes that name it, or later entries would share it too. */
int kept_read_module(Database *database, const CacheKey *digest, CacheEntry **packed);

/* These two serve the calls of disk.h, and pass over what is damaged. */
int kept_list(Database *database, uint64_t *cursor, CacheRecipeVisitor *visit, void *context);
int kept_find(Database *database, const CacheInputs *like, CacheRecipeVisitor *visit, void *context);

#endif
