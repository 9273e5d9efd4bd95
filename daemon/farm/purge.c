/*
 * A result is removed by deleting its head; its chunks, if any, age out. Subjects hold keys, so that a lookup is quick.
 * To find one node's results, then, the whole stream is read, a stretch at a time.
 */
#include "daemon/farm/query.h"

#include "daemon/container.h"
#include "daemon/farm/depot.h"
#include "daemon/farm/jetstream.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STRETCH = 32 }; /* even of the largest messages, no more than the broker will hold for a client */

typedef struct {
    Query query;
    char node[FARM_NAME_SIZE]; /* empty if the errand has a key */
    Errand errand;
    uint64_t next, last; /* places in the stream that are still to be read */
    uint64_t doomed[STRETCH];
    size_t doomed_count;
    uint64_t removed;
} Purge;

static Purge *purge_of(Round *round)
{
    return CONTAINER_OF(round, Purge, errand.round);
}

static void read_stretch(Round *round, const char *problem);

static void on_deleted(Round *round, uint64_t tag, const Event *event)
{
    (void)tag;
    Answer answer;
    purge_of(round)->removed += answer_read(&answer, round, event, JETSTREAM_NO_MESSAGE);
    answer_free(&answer);
}

static void delete_doomed(Round *round, const char *problem)
{
    Purge *purge = purge_of(round);
    if (problem) {
        query_end(&purge->query, problem);
        return;
    }
    round_begin(round, purge->query.roster->broker, on_deleted, read_stretch);
    while (purge->doomed_count > 0) {
        char json[64];
        snprintf(json, sizeof json, "{\"seq\":%" PRIu64 ",\"no_erase\":true}", purge->doomed[--purge->doomed_count]);
        round_ask(round, 0, JETSTREAM("STREAM.MSG.DELETE." FARM_RESULTS), bytes_of_text(json));
    }
    round_await(round);
}

static void on_message(Round *round, uint64_t place, const Event *event)
{
    Purge *purge = purge_of(round);
    Head head;
    if (purge->doomed_count < STRETCH && head_read(event->body, &head) && strcmp(head.node, purge->node) == 0)
        purge->doomed[purge->doomed_count++] = place;
}

static void read_stretch(Round *round, const char *problem)
{
    Purge *purge = purge_of(round);
    if (problem || purge->next == 0 || purge->next > purge->last) {
        if (!problem) {
            msgpack_packer packer = query_begin_reply(&purge->query);
            msgpack_pack_map(&packer, 1);
            pack_uint_field(&packer, "removed", purge->removed);
        }
        query_end(&purge->query, problem);
        return;
    }
    round_begin(round, purge->query.roster->broker, on_message, delete_doomed);
    for (size_t i = 0; i < STRETCH && purge->next <= purge->last; i++, purge->next++) {
        char json[64];
        snprintf(json, sizeof json, "{\"seq\":%" PRIu64 "}", purge->next);
        round_ask(round, purge->next, JETSTREAM("DIRECT.GET." FARM_RESULTS), bytes_of_text(json));
    }
    round_await(round);
}

static void on_extent(Round *round, uint64_t tag, const Event *event)
{
    (void)tag;
    Answer answer;
    answer_read(&answer, round, event, JETSTREAM_NO_STREAM);
    purge_of(round)->next = answer_number(&answer, "state", "first_seq");
    purge_of(round)->last = answer_number(&answer, "state", "last_seq");
    answer_free(&answer);
}

static void start_by_node(Query *query)
{
    Round *round = &CONTAINER_OF(query, Purge, query)->errand.round;
    round_begin(round, query->roster->broker, on_extent, read_stretch);
    round_ask(round, 0, JETSTREAM("STREAM.INFO." FARM_RESULTS), (Bytes){0});
    round_await(round);
}

static void after_looking(Errand *errand, const char *problem)
{
    Purge *purge = purge_of(&errand->round);
    if (errand->items[0].state == ITEM_LISTED)
        purge->doomed[purge->doomed_count++] = errand->items[0].place;
    delete_doomed(&errand->round, problem);
}

static void start_by_key(Query *query)
{
    depot_look(&depot_of_results, query->roster->broker, &CONTAINER_OF(query, Purge, query)->errand, after_looking);
}

Query *purge_create(const CacheKey *key, const char *node)
{
    Purge *purge = calloc(1, sizeof *purge);
    if (!purge)
        return NULL;
    purge->query.start = key ? start_by_key : start_by_node;
    if (key)
        errand_add(&purge->errand, key);
    else
        snprintf(purge->node, sizeof purge->node, "%s", node);
    return &purge->query;
}
