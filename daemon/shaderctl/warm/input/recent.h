/*
 * What was decoded lately, within a fixed budget. Pipelines that are near each other share most modules and layouts.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_RECENT_H
#define DAEMON_SHADERCTL_WARM_INPUT_RECENT_H

#include "daemon/shaderctl/warm/pipeline.h"

#include <jansson.h>

enum { RECENT_SLOT_BITS = 10, RECENT_SLOTS = 1 << RECENT_SLOT_BITS };

typedef struct {
    bool is_file; /* then the rest are a device and an inode, and otherwise an archive's tag and hash */
    uint64_t space, id;
} RecentKey;

/* It owns one of the three. A fault is kept too, since finding it again may mean inflating a bomb again. */
typedef struct {
    Module *module;
    json_t *object;
    RpcError *fault;
    size_t weight; /* about how much memory that takes */
} Decoded;

/* All zeros is empty. */
typedef struct {
    struct {
        RecentKey key;
        Decoded value;
    } slots[RECENT_SLOTS];
    size_t weight, hand;
} Recent;

/* What either returns is valid until the next recent_keep. The first returns NULL for a key that it lacks. */
const Decoded *recent_find(const Recent *recent, RecentKey key);
const Decoded *recent_keep(Recent *recent, RecentKey key, Decoded value);

void recent_clear(Recent *recent);

#endif
