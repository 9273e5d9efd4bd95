/*
 * Requests that crashed a worker or overran. Each leaves a file, and one that keeps doing so is barred for a while: an
 * engine that asks again every frame must not keep the workers from everything else.
 */
#ifndef DAEMON_CRASHES_H
#define DAEMON_CRASHES_H

#include "cache/key.h"
#include "daemon/settings.h"

#include <uv.h>

enum { CRASHES_REMEMBERED = 64 };

typedef struct Crashes Crashes;
typedef struct CrashRecord CrashRecord;

/* The error now names the file, or why there is none. `owner` is NULL if the record was forgotten. */
typedef void CrashesDone(Crashes *crashes, void *owner, const RpcError *error);

typedef struct {
    CacheKey key;
    unsigned strikes;
    uint64_t struck_at;
    RpcError error;
} Offender;

struct Crashes {
    uv_loop_t *loop;
    const Settings *settings;
    CrashesDone *done;
    size_t recording;
    Offender offenders[CRASHES_REMEMBERED];
    size_t offender_count;
};

void crashes_init(Crashes *crashes, uv_loop_t *loop, const Settings *settings, CrashesDone *done);

/* Writes the file off the loop. Returns NULL, and has no outcome, when out of memory. */
CrashRecord *crashes_record(Crashes *crashes, const CacheKey *key, const Buffer *call, const RpcError *error,
                            void *owner);
void crashes_forget(CrashRecord *record);

void crashes_strike(Crashes *crashes, const CacheKey *key, const RpcError *error);

/* If the key is barred, gives the error to answer with. */
bool crashes_bar(const Crashes *crashes, const CacheKey *key, RpcError *error);

#endif
