/*
 * Compiles the inputs of mounted bundles that another compiler made, into the cache and in the background. It is a
 * client like any other, so what the cache already has costs a hit, and a game's request for the same key overtakes it.
 */
#ifndef DAEMON_RECOMPILER_H
#define DAEMON_RECOMPILER_H

#include "daemon/jobs.h"
#include "daemon/recipe.h"

enum { RECOMPILER_BATCH = 64 };

typedef struct {
    RpcCompile compile;
    RpcStage stages[RPC_MAX_STAGES];
    CacheEntry *modules[RPC_MAX_STAGES];
    CacheEntry *recipe;
    bool is_settled;
} Recompile;

typedef struct {
    Jobs *jobs;
    Codegen *codegen;
    const char *identity;
    Caller caller;
    Buffer replies;
    Tally tally; /* apart from the clients' */
    uv_timer_t timer;
    bool is_reading, is_stopped;

    /* While it is reading, a thread of libuv's pool owns the rest. */
    uv_work_t reading;
    Mount *mount;
    BundleRange unread;
    Recompile batch[RECOMPILER_BATCH];
    size_t count;
    msgpack_zone *zone;
    uint64_t done, lost;
} Recompiler;

void recompiler_init(Recompiler *recompiler, Jobs *jobs, Codegen *codegen, const char *identity);

/* Has it look for mounts that await it, on the loop's next turn. */
void recompiler_wake(Recompiler *recompiler);

void recompiler_stop(Recompiler *recompiler);

/* Once the loop has run out. */
void recompiler_free(Recompiler *recompiler);

#endif
