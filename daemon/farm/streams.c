/*
 * The queue is in memory: submitters hand in their batches again after a restart, so old copies would only be compiled
 * twice. It has no limit on deliveries, since a batch that ran out of them would stay in the stream and nobody would be
 * told. Nodes count them instead.
 */
#include "daemon/farm/streams.h"

#include "daemon/farm/depot.h"
#include "daemon/farm/jetstream.h"

#include <inttypes.h>
#include <stdio.h>

#define NS_PER_MS UINT64_C(1000000)
#define HOUR_NS (NS_PER_MS * 1000 * 60 * 60)
#define DEFAULT_STORE_SIZE (UINT64_C(1) << 30)

enum { JSON_SIZE = 512, QUEUE_BYTES = 64 << 20, MOST_PULLS = 4096 };

static void on_answer(Round *round, uint64_t harmless, const Event *event)
{
    Answer answer;
    answer_read(&answer, round, event, harmless);
    answer_free(&answer);
}

static void ask_for_depot(Round *round, const char *verb, const Depot *depot, uint64_t store_size)
{
    char subject[FARM_SUBJECT_SIZE], json[JSON_SIZE];
    snprintf(subject, sizeof subject, JETSTREAM("STREAM.%s.%s"), verb, depot->stream);
    snprintf(json, sizeof json,
             "{\"name\":\"%s\",\"subjects\":[\"%s.*.*\"],\"storage\":\"file\",\"max_bytes\":%" PRIu64
             ",\"discard\":\"old\",\"max_msgs_per_subject\":1,\"allow_direct\":true}",
             depot->stream, depot->subject, store_size / 2);
    round_ask(round, JETSTREAM_STREAM_EXISTS, subject, bytes_of_text(json));
}

static void ask_for_depots(Round *round, const char *verb, uint64_t store_size)
{
    ask_for_depot(round, verb, &depot_of_modules, store_size);
    ask_for_depot(round, verb, &depot_of_results, store_size);
}

void streams_create(Round *round, Broker *broker, RoundDone *done)
{
    uint64_t store_size = broker->settings->farm.store_size;
    char json[JSON_SIZE];
    snprintf(json, sizeof json,
             "{\"name\":\"%s\",\"subjects\":[\"%s\"],\"storage\":\"memory\",\"retention\":\"workqueue\","
             "\"max_bytes\":%d,\"discard\":\"new\",\"max_age\":%" PRIu64 "}",
             FARM_JOBS, FARM_SUBJECT("job.*"), QUEUE_BYTES, HOUR_NS);

    round_begin(round, broker, on_answer, done);
    round_ask(round, JETSTREAM_STREAM_EXISTS, JETSTREAM("STREAM.CREATE." FARM_JOBS), bytes_of_text(json));
    ask_for_depots(round, "CREATE", store_size ? store_size : DEFAULT_STORE_SIZE);
    round_await(round);
}

void streams_configure(Round *round, Broker *broker, const char *identity, RoundDone *done)
{
    const FarmSettings *settings = &broker->settings->farm;
    char subject[FARM_SUBJECT_SIZE], json[JSON_SIZE], queue[IDENTITY_SIZE];
    names_queue(identity, queue);
    snprintf(subject, sizeof subject, JETSTREAM("CONSUMER.DURABLE.CREATE." FARM_JOBS ".%s"), queue);
    snprintf(json, sizeof json,
             "{\"stream_name\":\"%s\",\"config\":{\"durable_name\":\"%s\",\"filter_subject\":\"%s.%s\","
             "\"ack_policy\":\"explicit\",\"ack_wait\":%" PRIu64 ",\"max_ack_pending\":-1,\"max_waiting\":%d,"
             "\"inactive_threshold\":%" PRIu64 "}}",
             FARM_JOBS, queue, FARM_SUBJECT("job"), queue, settings->timeout * NS_PER_MS, MOST_PULLS, HOUR_NS);

    round_begin(round, broker, on_answer, done);
    round_ask(round, 0, subject, bytes_of_text(json));
    if (settings->store_size)
        ask_for_depots(round, "UPDATE", settings->store_size);
    round_await(round);
}
