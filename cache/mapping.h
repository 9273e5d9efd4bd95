/*
 * SQLite maps the index of its log into memory, so whoever truncates that file would kill us with SIGBUS. With this
 * guard, the lost page reads as zeros, and the database counts as damaged.
 */
#ifndef CACHE_MAPPING_H
#define CACHE_MAPPING_H

#include <stdbool.h>

/* Takes over SIGBUS for the process. Outside the two calls below, it still kills. */
void cache_mapping_guard(void);

/* Around a thread's calls to SQLite. */
void cache_mapping_enter(void);
void cache_mapping_leave(void);

/* How many pages the process has lost. Connections share the mapping, so none that is older than a loss is sound. */
unsigned cache_mapping_losses(void);

#endif
