/*
 * The nodes are on the roster already. The backlog and the store's size come from the streams, which are empty as far
 * as this is concerned until the first node has created them.
 */
#include "daemon/farm/query.h"

#include "daemon/container.h"
#include "daemon/farm/jetstream.h"

#include <stdlib.h>
#include <string.h>

enum { JOBS, MODULES, RESULTS, STREAM_COUNT };

typedef struct {
    Query query;
    Round round;
    Answer answers[STREAM_COUNT];
} Status;

static void pack_nodes(msgpack_packer *packer, const Roster *roster)
{
    pack_text(packer, "nodes");
    msgpack_pack_array(packer, roster->count);
    for (size_t i = 0; i < roster->count; i++) {
        const Heartbeat *node = &roster->members[i].heartbeat;
        bool matches = strcmp(node->compiler, roster->identity) == 0;
        msgpack_pack_map(packer, 7);
        pack_text_field(packer, "name", node->name);
        pack_text_field(packer, "state", node->is_draining ? "draining" : matches ? "ready" : "mismatch");
        pack_text_field(packer, "compiler", node->compiler);
        pack_text_field(packer, "release", node->release);
        pack_uint_field(packer, "workers", node->workers);
        pack_uint_field(packer, "batches", node->batches);
        pack_uint_field(packer, "compiled", node->compiled);
    }
}

static void pack_backlog(msgpack_packer *packer, const Answer *jobs)
{
    const msgpack_object *state = pack_find(&jobs->value, "state", MSGPACK_OBJECT_MAP);
    const msgpack_object *queues = state ? pack_find(state, "subjects", MSGPACK_OBJECT_MAP) : NULL;
    uint32_t count = queues ? queues->via.map.size : 0;

    pack_text(packer, "backlog");
    msgpack_pack_array(packer, count);
    for (uint32_t i = 0; i < count; i++) {
        const msgpack_object_kv *each = &queues->via.map.ptr[i];
        char subject[FARM_SUBJECT_SIZE], identity[IDENTITY_SIZE];
        rpc_escape(subject, sizeof subject, each->key.via.str.ptr, each->key.via.str.size);
        const char *dot = strrchr(subject, '.');
        names_identity(dot ? dot + 1 : subject, identity);
        msgpack_pack_map(packer, 2);
        pack_text_field(packer, "compiler", names_is_plain(identity, strlen(identity)) ? identity : "unknown");
        pack_uint_field(packer, "batches", each->val.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? each->val.via.u64 : 0);
    }
}

static void pack_depot(msgpack_packer *packer, const char *key, const Answer *stream)
{
    pack_text(packer, key);
    msgpack_pack_map(packer, 3);
    pack_uint_field(packer, "messages", answer_number(stream, "state", "messages"));
    pack_uint_field(packer, "bytes", answer_number(stream, "state", "bytes"));
    pack_uint_field(packer, "capacity", answer_number(stream, "config", "max_bytes"));
}

static void on_answer(Round *round, uint64_t stream, const Event *event)
{
    Status *status = CONTAINER_OF(round, Status, round);
    if (stream < STREAM_COUNT && !status->answers[stream].zone)
        answer_read(&status->answers[stream], round, event, JETSTREAM_NO_STREAM);
}

static void on_done(Round *round, const char *problem)
{
    Status *status = CONTAINER_OF(round, Status, round);
    const Roster *roster = status->query.roster;
    if (!problem) {
        msgpack_packer packer = query_begin_reply(&status->query);
        msgpack_pack_map(&packer, 6);
        pack_text_field(&packer, "broker", roster->broker->settings->farm.address);
        pack_text_field(&packer, "compiler", roster->identity);
        pack_nodes(&packer, roster);
        pack_backlog(&packer, &status->answers[JOBS]);
        pack_depot(&packer, "modules", &status->answers[MODULES]);
        pack_depot(&packer, "results", &status->answers[RESULTS]);
    }
    for (size_t i = 0; i < STREAM_COUNT; i++)
        answer_free(&status->answers[i]);
    query_end(&status->query, problem);
}

static void start(Query *query)
{
    Round *round = &CONTAINER_OF(query, Status, query)->round;
    round_begin(round, query->roster->broker, on_answer, on_done);
    round_ask(round, JOBS, JETSTREAM("STREAM.INFO." FARM_JOBS), bytes_of_text("{\"subjects_filter\":\">\"}"));
    round_ask(round, MODULES, JETSTREAM("STREAM.INFO." FARM_MODULES), (Bytes){0});
    round_ask(round, RESULTS, JETSTREAM("STREAM.INFO." FARM_RESULTS), (Bytes){0});
    round_await(round);
}

Query *status_create(void)
{
    Status *status = calloc(1, sizeof *status);
    if (!status)
        return NULL;
    status->query.start = start;
    return &status->query;
}
