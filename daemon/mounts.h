/*
 * Putting bundles on the store's shelf: those of the settings, and the method "mount".
 */
#ifndef DAEMON_MOUNTS_H
#define DAEMON_MOUNTS_H

#include "daemon/recompiler.h"

typedef struct {
    Store *store;
    const char *identity;
    Recompiler recompiler;
    LIST_HEAD(, Opening) openings;
} Mounts;

/* A bundle of the settings that cannot be read is logged and left out, as a cache that cannot be read would be. */
void mounts_init(Mounts *mounts, Jobs *jobs, Codegen *codegen, const char *identity);

/* Ends the recompiling. Free it once the loop has run out. */
void mounts_stop(Mounts *mounts);
void mounts_free(Mounts *mounts);

/* Replies later, or else fails. The bundle stays until the caller is forgotten. */
bool mounts_call(Mounts *mounts, Ticket ticket, const RpcMount *params, RpcError *error);
void mounts_forget(Mounts *mounts, const Caller *caller);

#endif
