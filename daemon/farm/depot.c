/*
 * An item's head has the subject DEPOT.KEY.0, and its chunks count from 1. A stream keeps the last message of each
 * subject, and a "direct get" reads it without a consumer.
 */
#include "daemon/farm/depot.h"

#include "daemon/container.h"
#include "daemon/farm/jetstream.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    HEAD_ROOM = 512,
    LEAST_CHUNK = 4096,    /* bounds the requests that a head can ask of its reader */
    ROUND_BYTES = 4 << 20, /* the broker drops a client for which it holds too much */
};

const Depot depot_of_modules = {FARM_MODULES, FARM_SUBJECT("module"), true};
const Depot depot_of_results = {FARM_RESULTS, FARM_SUBJECT("result"), false};

static bool is_same(const CacheKey *a, const CacheKey *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

Item *errand_find(Errand *errand, const CacheKey *key)
{
    for (Item *item = errand->items; item < errand->items + errand->count; item++)
        if (is_same(&item->key, key))
            return item;
    return NULL;
}

Item *errand_add(Errand *errand, const CacheKey *key)
{
    Item *item = errand_find(errand, key);
    if (!item) {
        item = &errand->items[errand->count++];
        *item = (Item){.key = *key};
    }
    return item;
}

void errand_clear(Errand *errand)
{
    round_cancel(&errand->round);
    while (errand->count > 0)
        buffer_free(&errand->items[--errand->count].bytes);
}

static void ask_for(Errand *errand, size_t index, uint64_t part)
{
    char subject[FARM_SUBJECT_SIZE], key[FARM_KEY_TEXT_SIZE];
    snprintf(subject, sizeof subject, JETSTREAM("DIRECT.GET.%s.%s.%s.%" PRIu64), errand->depot->stream,
             errand->depot->subject, names_key(&errand->items[index].key, key), part);
    round_ask(&errand->round, index + part * FARM_BATCH_MODULES, subject, (Bytes){0});
}

static uint64_t chunk_count(const Head *head)
{
    return head->chunk_size && head->size ? (head->size - 1) / head->chunk_size + 1 : 0;
}

static void on_chunk(Round *round, uint64_t tag, const Event *answer)
{
    Errand *errand = CONTAINER_OF(round, Errand, round);
    size_t index = tag % FARM_BATCH_MODULES;
    uint64_t chunk = tag / FARM_BATCH_MODULES - 1;
    Item *item = &errand->items[index];
    if (index >= errand->count || item->state != ITEM_LISTED || chunk >= chunk_count(&item->head))
        return;

    uint64_t offset = chunk * item->head.chunk_size;
    if (answer->body.size == MIN(item->head.chunk_size, item->head.size - offset))
        memcpy(item->bytes.data + offset, answer->body.data, answer->body.size);
    else
        item->state = ITEM_ABSENT;
}

static void check_digests(Errand *errand)
{
    for (Item *item = errand->items; item < errand->items + errand->count; item++)
        if (item->state == ITEM_LISTED) {
            CacheKey digest = cache_key_digest(item->bytes.data, item->bytes.size);
            item->state = is_same(&digest, &item->head.digest) ? ITEM_WHOLE : ITEM_ABSENT;
        }
}

static void fetch_more(Round *round, const char *problem)
{
    Errand *errand = CONTAINER_OF(round, Errand, round);
    if (problem || errand->next_item == errand->count) {
        if (!problem)
            check_digests(errand);
        errand->done(errand, problem);
        return;
    }

    round_begin(round, errand->broker, on_chunk, fetch_more);
    for (uint64_t bytes = 0; errand->next_item < errand->count && bytes < ROUND_BYTES;) {
        const Item *item = &errand->items[errand->next_item];
        if (item->state == ITEM_LISTED && errand->next_chunk < chunk_count(&item->head)) {
            ask_for(errand, errand->next_item, ++errand->next_chunk);
            bytes += MIN(item->head.chunk_size, item->head.size);
        } else {
            errand->next_item++;
            errand->next_chunk = 0;
        }
    }
    round_await(round);
}

static bool is_sound(const Depot *depot, const Item *item)
{
    const Head *head = &item->head;
    return is_same(&head->key, &item->key) && (head->chunk_size == 0 || head->chunk_size >= LEAST_CHUNK) &&
           (depot->holds_modules ? is_same(&head->digest, &item->key) : *head->node != '\0');
}

static void make_room(Errand *errand, Item *item)
{
    const Head *head = &item->head;
    if (head->size >= errand->room || !buffer_reserve(&item->bytes, head->size + 1)) {
        item->state = ITEM_TOO_LARGE;
        return;
    }
    errand->room -= head->size;
    item->bytes.size = head->size;
    if (head->chunk_size == 0 && head->size > 0)
        memcpy(item->bytes.data, head->data, head->size);
}

static void on_head(Round *round, uint64_t tag, const Event *answer)
{
    Errand *errand = CONTAINER_OF(round, Errand, round);
    Item *item = tag < errand->count ? &errand->items[tag] : NULL;
    if (!item || item->state != ITEM_ABSENT || !head_read(answer->body, &item->head) || !is_sound(errand->depot, item))
        return;
    item->state = ITEM_LISTED;
    item->place = answer->number;
    if (errand->room > 0)
        make_room(errand, item);
    item->head.data = NULL;
}

static void after_looking(Round *round, const char *problem)
{
    Errand *errand = CONTAINER_OF(round, Errand, round);
    errand->done(errand, problem);
}

static void read_heads(const Depot *depot, Broker *broker, Errand *errand, ErrandDone *done)
{
    errand->broker = broker;
    errand->depot = depot;
    errand->done = done;
    errand->next_item = errand->next_chunk = 0;
    round_begin(&errand->round, broker, on_head, errand->room > 0 ? fetch_more : after_looking);
    for (size_t i = 0; i < errand->count; i++)
        if (errand->items[i].state == ITEM_ABSENT)
            ask_for(errand, i, 0);
    round_await(&errand->round);
}

void depot_look(const Depot *depot, Broker *broker, Errand *errand, ErrandDone *done)
{
    errand->room = 0;
    read_heads(depot, broker, errand, done);
}

void depot_fetch(const Depot *depot, Broker *broker, Errand *errand, ErrandDone *done)
{
    errand->room = broker->settings->max_message.bytes;
    read_heads(depot, broker, errand, done);
}

static void put_part(const Depot *depot, Round *round, const CacheKey *key, uint64_t part, Bytes bytes)
{
    char subject[FARM_SUBJECT_SIZE], text[FARM_KEY_TEXT_SIZE];
    snprintf(subject, sizeof subject, "%s.%s.%" PRIu64, depot->subject, names_key(key, text), part);
    round_ask(round, 0, subject, bytes);
}

/* The head goes last, so that whoever sees it finds the chunks. */
void depot_put(const Depot *depot, Round *round, const CacheKey *key, Bytes bytes, const char *node)
{
    size_t payload = round->broker->payload;
    Head head = {.key = *key,
                 .digest = depot->holds_modules ? *key : cache_key_digest(bytes.data, bytes.size),
                 .size = bytes.size,
                 .chunk_size = depot->holds_modules || bytes.size > payload - HEAD_ROOM ? payload : 0,
                 .data = bytes.data};
    snprintf(head.node, sizeof head.node, "%s", node);
    for (uint64_t i = 0; i < chunk_count(&head); i++)
        put_part(depot, round, key, i + 1, (Bytes){bytes.data + i * payload, MIN(payload, bytes.size - i * payload)});

    Buffer message = {0};
    head_write(&message, &head);
    put_part(depot, round, key, 0, bytes_of_buffer(&message));
    buffer_free(&message);
}
