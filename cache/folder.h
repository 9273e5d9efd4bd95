/*
 * Folders that several processes may be setting up at once.
 */
#ifndef CACHE_FOLDER_H
#define CACHE_FOLDER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Creates the folder and its missing parents, for this user alone. Sets errno on failure. */
bool cache_folder_create(const char *path);

/*
 * Excludes other threads and processes that lock the same folder. Where the file system has no locks, or another
 * program keeps this one for seconds, it gives up: going on is better than hanging. Pass the outcome to the unlock.
 */
int cache_folder_lock(const char *path);
void cache_folder_unlock(int lock);

/* The room that a file takes: its blocks, or its length if that is more. */
uint64_t cache_folder_footprint(const struct stat *status);

/* Of the folder and all below it, but for those of its own files that `skips` names. It gives up on a huge tree. */
uint64_t cache_folder_bytes(const char *path, bool (*skips)(const char *name));

#endif
