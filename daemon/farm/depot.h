/*
 * The broker's two stores of bytes by key: modules, and results. An item of any size is a head, and as many chunks as
 * the limit on a payload needs. A full stream drops its oldest messages, so any part may be gone: an item that does not
 * add up to its digest is simply not there.
 */
#ifndef DAEMON_FARM_DEPOT_H
#define DAEMON_FARM_DEPOT_H

#include "daemon/farm/broker.h"

typedef struct {
    const char *stream, *subject;
    bool holds_modules; /* then a key is the item's digest, and a head holds no bytes, so that looking costs little */
} Depot;

extern const Depot depot_of_modules, depot_of_results;

typedef enum { ITEM_ABSENT, ITEM_TOO_LARGE, ITEM_LISTED, ITEM_WHOLE } ItemState;

typedef struct {
    CacheKey key;
    ItemState state; /* one that starts as anything but absent is left alone */
    Head head;       /* without its data */
    uint64_t place;  /* of the head, in its stream */
    Buffer bytes;
} Item;

typedef struct Errand Errand;
typedef void ErrandDone(Errand *errand, const char *problem);

/* All zeros is an errand without items. */
struct Errand {
    Round round;
    Item items[FARM_BATCH_MODULES];
    size_t count;

    Broker *broker;
    const Depot *depot;
    ErrandDone *done;
    uint64_t room; /* for the items' bytes; 0 if only their heads are wanted */
    size_t next_item;
    uint64_t next_chunk;
};

/* The item of that key. The first adds it if it is new. */
Item *errand_add(Errand *errand, const CacheKey *key);
Item *errand_find(Errand *errand, const CacheKey *key);

/* Cancels it, and drops its items. */
void errand_clear(Errand *errand);

/* Either may be done before it returns. The first leaves items listed; the second leaves them whole. */
void depot_look(const Depot *depot, Broker *broker, Errand *errand, ErrandDone *done);
void depot_fetch(const Depot *depot, Broker *broker, Errand *errand, ErrandDone *done);

/* For a round that has begun with jetstream_expect_stored. `node` is empty for a module. */
void depot_put(const Depot *depot, Round *round, const CacheKey *key, Bytes bytes, const char *node);

#endif
