/*
 * A key has one slot. To make room, a hand goes round and empties the others.
 */
#include "daemon/shaderctl/warm/input/recent.h"

#include <stdlib.h>

enum { BUDGET = 3 << 20 };

static size_t slot_of(RecentKey key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (key.space * golden_ratio ^ key.id) * golden_ratio >> (64 - RECENT_SLOT_BITS);
}

static void empty(Recent *recent, size_t slot)
{
    Decoded *value = &recent->slots[slot].value;
    module_release(value->module);
    json_decref(value->object);
    free(value->fault);
    recent->weight -= value->weight;
    *value = (Decoded){0};
}

const Decoded *recent_find(const Recent *recent, RecentKey key)
{
    size_t slot = slot_of(key);
    RecentKey held = recent->slots[slot].key;
    const Decoded *value = &recent->slots[slot].value;
    bool matches = held.is_file == key.is_file && held.space == key.space && held.id == key.id;
    return matches && (value->module || value->object || value->fault) ? value : NULL;
}

const Decoded *recent_keep(Recent *recent, RecentKey key, Decoded value)
{
    size_t slot = slot_of(key);
    empty(recent, slot);
    while (recent->weight > 0 && recent->weight + value.weight > BUDGET)
        empty(recent, recent->hand++ % RECENT_SLOTS);

    recent->weight += value.weight;
    recent->slots[slot].key = key;
    recent->slots[slot].value = value;
    return &recent->slots[slot].value;
}

void recent_clear(Recent *recent)
{
    for (size_t slot = 0; slot < RECENT_SLOTS; slot++)
        empty(recent, slot);
}
