/*
 * One pull is out at a time, for one batch, so a slow node holds little and a fast one comes back often. A pull
 * expires, and the broker says so; if it does not, the queue is gone, and the node sets it up again.
 */
#include "daemon/farm/node.h"

#include "daemon/container.h"
#include "daemon/farm/jetstream.h"
#include "daemon/farm/streams.h"
#include "daemon/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    BEATS_PER_TIMEOUT = 4,
    LEAST_BATCHES = 2, /* one compiles while the other travels */
    WORKERS_PER_BATCH = 4,
};

static uint64_t now(const Node *node)
{
    return uv_now(node->broker->loop);
}

static uint64_t timeout(const Node *node)
{
    return node->broker->settings->farm.timeout;
}

static void beat(Node *node, uint64_t valid_ms)
{
    Heartbeat heartbeat = {.release = SHADERD_VERSION,
                           .workers = node->broker->settings->workers,
                           .batches = node->shifts.count,
                           .compiled = node->shifts.compiled,
                           .valid_ms = valid_ms,
                           .is_draining = node->is_draining};
    memcpy(heartbeat.token, node->broker->token, sizeof heartbeat.token);
    memcpy(heartbeat.name, node->name, sizeof heartbeat.name);
    snprintf(heartbeat.compiler, sizeof heartbeat.compiler, "%s", node->shifts.identity);

    Buffer message = {0};
    heartbeat_write(&message, &heartbeat);
    broker_tell(node->broker, FARM_SUBJECT("heartbeat"), bytes_of_buffer(&message));
    buffer_free(&message);
    node->beaten_at = now(node);
}

static void pull(Node *node)
{
    size_t room = LEAST_BATCHES + node->broker->settings->workers / WORKERS_PER_BATCH;
    if (node->state != NODE_READY || node->broker->state != BROKER_UP || node->is_pulling || node->is_draining ||
        node->shifts.count >= room)
        return;

    char subject[FARM_SUBJECT_SIZE], queue[IDENTITY_SIZE], json[64];
    snprintf(subject, sizeof subject, JETSTREAM("CONSUMER.MSG.NEXT." FARM_JOBS ".%s"),
             names_queue(node->shifts.identity, queue));
    snprintf(json, sizeof json, "{\"batch\":1,\"expires\":%" PRIu64 "000000}", timeout(node) / 2);
    broker_ask(node->broker, subject, bytes_of_text(json));
    node->is_pulling = true;
    node->pulled_at = now(node);
}

static void on_shift_ended(Shifts *shifts)
{
    pull(CONTAINER_OF(shifts, Node, shifts));
}

static void lose_queue(Node *node)
{
    round_cancel(&node->setup);
    node->state = NODE_WITHOUT_QUEUE;
    node->is_pulling = false;
}

static void fail_setup(Node *node, const char *problem)
{
    if (node->broker->state == BROKER_UP && strcmp(problem, node->complaint.message) != 0)
        log_at(LOG_LEVEL_ERROR, "farm: cannot set up the streams: %s", problem);
    rpc_set_error(&node->complaint, RPC_INTERNAL, "%s", problem);
    lose_queue(node);
}

static void after_configuring(Round *round, const char *problem)
{
    Node *node = CONTAINER_OF(round, Node, setup);
    if (problem) {
        fail_setup(node, problem);
        return;
    }
    log_line("farm: node %s takes jobs for compiler %s", node->name, node->shifts.identity);
    *node->complaint.message = '\0';
    node->state = NODE_READY;
    beat(node, timeout(node));
    pull(node);
}

static void after_creating(Round *round, const char *problem)
{
    Node *node = CONTAINER_OF(round, Node, setup);
    if (problem)
        fail_setup(node, problem);
    else
        streams_configure(round, node->broker, node->shifts.identity, after_configuring);
}

static void set_up(Node *node)
{
    if (node->broker->state != BROKER_UP || node->state != NODE_WITHOUT_QUEUE || node->is_draining)
        return;
    node->state = NODE_SETTING_UP;
    streams_create(&node->setup, node->broker, after_creating);
}

void node_reset(Node *node)
{
    shifts_abandon(&node->shifts);
    lose_queue(node);
    set_up(node);
}

void node_tick(Node *node)
{
    if (node->is_pulling && now(node) - node->pulled_at > timeout(node) + timeout(node) / 2)
        lose_queue(node);
    bool owes_answer = node->roll_calls > 1;
    node->roll_calls = 0;
    if (!owes_answer && now(node) - node->beaten_at < timeout(node) / BEATS_PER_TIMEOUT)
        return;
    node->beaten_at = now(node);
    shifts_renew(&node->shifts);
    if (node->state == NODE_READY)
        beat(node, timeout(node));
    set_up(node);
}

/* After a restart of the broker every daemon calls the roll, and every daemon hears each answer. So one a tick. */
void node_hear_roll_call(Node *node)
{
    node->roll_calls++;
    if (node->state == NODE_READY && node->roll_calls == 1)
        beat(node, timeout(node));
}

void node_hear_queue(Node *node, const Event *event)
{
    bool is_batch = !broker_is_answer(event) && *event->reply;
    node->is_pulling = false;
    if (is_batch && node->is_draining)
        shifts_decline(&node->shifts, event);
    else if (is_batch)
        shifts_take(&node->shifts, event);
    else if (event->status != STATUS_TIMEOUT)
        lose_queue(node);
    pull(node);
}

bool node_init(Node *node, Broker *broker, Jobs *jobs, const char *identity)
{
    *node = (Node){
        .broker = broker,
        .shifts = {.broker = broker, .jobs = jobs, .identity = identity, .name = node->name, .ended = on_shift_ended}};
    if (*broker->settings->farm.name)
        memcpy(node->name, broker->settings->farm.name, sizeof node->name);
    else
        names_of_host(node->name);
    return shifts_init(&node->shifts);
}

bool node_drain(Node *node)
{
    bool is_news = !node->is_draining;
    node->is_draining = true;
    if (is_news && node->state == NODE_READY)
        beat(node, timeout(node));
    return node->shifts.count == 0;
}

void node_close(Node *node)
{
    shifts_close(&node->shifts);
    lose_queue(node);
    beat(node, 0);
}

void node_free(Node *node)
{
    shifts_free(&node->shifts);
}
