/*
 * A request stays in its slot until it has an outcome, so whatever goes wrong on the way, it is just sent again.
 *
 * Background work may wait for as long as a game keeps every core busy. So it is not a slow compile that times out,
 * but a daemon that does not answer "hello".
 */
#include "daemon/shaderctl/warm/sender.h"

#include "codegen/compile.h"

#include <poll.h>
#include <string.h>

enum {
    HELLO_ID = SENDER_FARM_WINDOW,
    WEIGHT_A_SLOT = 64 << 10, /* of the pipelines in flight, on average and beyond the last one */
    BATCH_SIZE = 128 << 10,   /* of the requests that are written at once, beyond the last one */
    RETRY_MS = 50,
    RESTART_MS = 10 * 1000, /* how long a daemon that has answered before may be away */
    LONGEST_NAP_MS = 20,
};
_Static_assert(SENDER_WINDOW >= 2 * MOST_TARGETS, "half the window holds a pipeline for every target");

static void write_hello(Buffer *out)
{
    msgpack_packer packer = rpc_begin_call(out, HELLO_ID, "hello");
    msgpack_pack_map(&packer, 0);
}

static bool lists(const msgpack_object *hello, const char *key, const char *name)
{
    const msgpack_object *list = pack_find(hello, key, MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++)
        if (pack_is_text(&list->via.array.ptr[i], name))
            return true;
    return false;
}

static void read_compiler(const msgpack_object *hello, char compiler[SENDER_COMPILER_SIZE])
{
    const msgpack_object *text = pack_find(hello, "compiler", MSGPACK_OBJECT_STR);
    *compiler = '\0';
    if (text)
        rpc_escape(compiler, SENDER_COMPILER_SIZE, text->via.str.ptr, text->via.str.size);
}

static bool settle_targets(const msgpack_object *hello, Targets *targets, RpcError *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < targets->count; i++) {
        const CodegenChip *chip = codegen_chip_named(targets->names[i]);
        const char *name = chip ? chip->name : targets->names[i];
        if (!lists(hello, "targets", name))
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "unknown target \"%.64s\"; see shaderctl targets", name);
        size_t same = 0;
        while (same < kept && strcmp(targets->names[same], name) != 0)
            same++;
        if (same == kept)
            targets->names[kept++] = name;
    }
    targets->count = kept;
    return true;
}

bool sender_open(Sender *sender, const SenderOptions *options, RpcError *error)
{
    msgpack_object hello;
    *sender = (Sender){.options = *options};
    write_hello(&sender->outbox);
    if (!link_call(options->link, &sender->outbox, &hello, error))
        return false;

    buffer_clear(&sender->outbox);
    read_compiler(&hello, sender->compiler);
    sender->takes_digests = lists(&hello, "features", "digest") && !options->skip_cache;
    sender->window = lists(&hello, "features", "farm") ? SENDER_FARM_WINDOW : SENDER_WINDOW;
    const msgpack_object *limits = pack_find(&hello, "limits", MSGPACK_OBJECT_MAP);
    uint64_t in_flight = limits ? pack_find_number(limits, "in_flight") : 0;
    sender->most_sent = in_flight == 0 || in_flight > sender->window ? sender->window : in_flight - (in_flight > 1);
    sender->allowance = sender->most_sent;
    return settle_targets(&hello, &sender->options.targets, error);
}

static void free_slot(Sender *sender, Slot *slot)
{
    sender->count--;
    sender->weight -= pipeline_weight(slot->pipeline);
    pipeline_release(slot->pipeline);
    *slot = (Slot){0};
}

void sender_close(Sender *sender)
{
    for (Slot *slot = sender->slots; slot < sender->slots + sender->window; slot++)
        if (slot->pipeline)
            free_slot(sender, slot);
    buffer_free(&sender->outbox);
    if (sender->options.link)
        client_close(&sender->options.link->client);
}

bool sender_has_room(const Sender *sender)
{
    return sender->count + sender->options.targets.count <= sender->window &&
           sender->weight < sender->window * WEIGHT_A_SLOT;
}

bool targets_suit(const Targets *targets, size_t index, const Pipeline *pipeline)
{
    return !pipeline->target || strcmp(pipeline->target, targets->names[index]) == 0;
}

RpcCompile sender_request(const Sender *sender, const Pipeline *pipeline, size_t target,
                          RpcStage stages[RPC_MAX_STAGES])
{
    const SenderOptions *options = &sender->options;
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        stages[i] = pipeline->stages[i];
        stages[i].wave = stages[i].wave ? stages[i].wave : options->wave;
    }
    return (RpcCompile){.target = options->targets.names[target],
                        .stages = stages,
                        .stage_count = pipeline->stage_count,
                        .state = pipeline->state.type == MSGPACK_OBJECT_NIL ? NULL : &pipeline->state,
                        .buffers = pipeline->has_buffers ? pipeline->buffers : options->buffers,
                        .priority = RPC_BACKGROUND,
                        .skip_cache = options->skip_cache};
}

static void write_request(Sender *sender, Slot *slot)
{
    RpcStage stages[RPC_MAX_STAGES];
    RpcCompile request = sender_request(sender, slot->pipeline, slot->target, stages);

    for (size_t i = 0; i < request.stage_count; i++) {
        Module *module = slot->pipeline->modules[i];
        if (sender->takes_digests && module->has_travelled && !slot->needs_bytes) {
            stages[i].spirv = NULL;
            stages[i].digest = module_digest(module);
        }
        module->has_travelled = true;
    }
    rpc_write_compile(&sender->outbox, (uint64_t)(slot - sender->slots), &request);
    slot->is_sent = true;
    sender->sent++;
}

void sender_submit(Sender *sender, Pipeline *pipeline)
{
    Slot *slot = sender->slots;
    for (size_t target = 0; target < sender->options.targets.count; target++) {
        if (!targets_suit(&sender->options.targets, target, pipeline))
            continue;
        while (slot->pipeline)
            slot++;
        *slot = (Slot){.pipeline = pipeline_retain(pipeline), .target = target};
        sender->count++;
        sender->weight += pipeline_weight(pipeline);
    }
}

static void settle(Sender *sender, Slot *slot, const msgpack_object *reply, uint64_t now)
{
    msgpack_object value;
    RpcResult result;
    RpcError error;
    bool has_result = rpc_read_reply(reply, &value, &error) && rpc_read_result(&value, &result, &error);

    slot->is_sent = false;
    sender->sent--;
    if (!has_result && error.code == RPC_BUSY) {
        sender->allowance = sender->sent > 0 ? sender->sent : 1;
        sender->resume_at = sender->sent > 0 ? now : now + RETRY_MS;
    } else if (!has_result && error.code == RPC_MISSING_MODULE && !slot->needs_bytes) {
        slot->needs_bytes = true;
    } else {
        Outcome outcome = {slot->pipeline, slot->target, has_result ? &result : NULL, has_result ? NULL : &error};
        sender->options.finished(sender->options.context, &outcome);
        sender->is_failing = false;
        sender->allowance += sender->allowance < sender->most_sent;
        free_slot(sender, slot);
    }
}

/* Another compiler has other keys: the cache would be half warm, and a bundle would name the wrong one. */
static bool check_compiler(const Sender *sender, const msgpack_object *reply, RpcError *error)
{
    msgpack_object hello;
    char compiler[SENDER_COMPILER_SIZE];
    if (!rpc_read_reply(reply, &hello, &(RpcError){0}))
        return true;
    read_compiler(&hello, compiler);
    return strcmp(compiler, sender->compiler) == 0 ||
           RPC_FAIL(error, RPC_INTERNAL, "the daemon's compiler has changed from %s to %s; run the command again",
                    sender->compiler, compiler);
}

static bool take_replies(Sender *sender, uint64_t now, RpcError *error)
{
    Client *client = &sender->options.link->client;
    InboxMessage reply;
    InboxStatus status;
    if (!client_read_some(client, error))
        return false;

    while ((status = inbox_next(&client->inbox, &reply, error)) == INBOX_MESSAGE) {
        uint64_t id;
        if (!rpc_read_reply_id(&reply.object, &id))
            return rpc_read_reply(&reply.object, &(msgpack_object){0}, error) &&
                   RPC_FAIL(error, RPC_INTERNAL, "the daemon sent a reply without an id");
        if (id > HELLO_ID || (id < HELLO_ID && !sender->slots[id].is_sent))
            return RPC_FAIL(error, RPC_INTERNAL, "the daemon answered a request that was not made");
        sender->heard_at = now;
        sender->is_pinging = false;
        if (id != HELLO_ID)
            settle(sender, &sender->slots[id], &reply.object, now);
        else if (!check_compiler(sender, &reply.object, error))
            return false;
    }
    return status == INBOX_WAITING;
}

static bool watch_silence(Sender *sender, uint64_t now, RpcError *error)
{
    uint64_t patience = sender->options.link->timeout_ms;
    if (patience == 0 || now - sender->heard_at < (sender->is_pinging ? patience : patience / 4))
        return true;
    if (sender->is_pinging)
        return RPC_FAIL(error, RPC_INTERNAL, "the daemon did not answer in time");
    write_hello(&sender->outbox);
    sender->is_pinging = true;
    sender->heard_at = now;
    return true;
}

static void refill_outbox(Sender *sender)
{
    buffer_clear(&sender->outbox);
    sender->written = 0;
    for (Slot *slot = sender->slots; slot < sender->slots + sender->window; slot++)
        if (slot->pipeline && !slot->is_sent && sender->sent < sender->allowance && sender->outbox.size < BATCH_SIZE)
            write_request(sender, slot);
}

static bool flush(Sender *sender, uint64_t now, RpcError *error)
{
    if (!watch_silence(sender, now, error))
        return false;
    do {
        if (!client_write_some(&sender->options.link->client, &sender->outbox, &sender->written, error))
            return false;
        if (sender->written < sender->outbox.size || now < sender->resume_at)
            return true;
        refill_outbox(sender);
    } while (sender->outbox.size > 0 || sender->outbox.failed);
    return true;
}

static bool exchange(Sender *sender, int timeout_ms, RpcError *error)
{
    const Client *client = &sender->options.link->client;
    if (!flush(sender, stopwatch_read(&sender->watch), error))
        return false;

    bool has_more = sender->written < sender->outbox.size;
    struct pollfd watched[] = {{.fd = client->fd, .events = POLLIN | (has_more ? POLLOUT : 0)},
                               {.fd = client->interrupt, .events = POLLIN}};
    /* Waking for each reply would cost a good part of a small compile. */
    size_t sent = sender->sent;
    bool naps = sent > sender->window / 2 && !has_more && poll(watched, 1, 0) == 0;
    if (naps)
        poll(NULL, 0, sender->nap_ms);
    poll(watched, 2, timeout_ms);
    if (!take_replies(sender, stopwatch_read(&sender->watch), error))
        return false;

    if (naps && sent - sender->sent >= sender->window / 4)
        sender->nap_ms /= 2;
    else if (naps && sender->nap_ms < LONGEST_NAP_MS)
        sender->nap_ms++;
    return true;
}

/* Gives up once it has failed for a while, with no outcome in between. */
static bool start_over(Sender *sender, const RpcError *error)
{
    uint64_t now = stopwatch_read(&sender->watch);
    client_close(&sender->options.link->client);
    buffer_clear(&sender->outbox);
    write_hello(&sender->outbox);
    sender->written = sender->sent = 0;
    for (Slot *slot = sender->slots; slot < sender->slots + sender->window; slot++)
        slot->is_sent = false;

    if (!sender->is_failing)
        sender->failing_since = now;
    sender->is_failing = true;
    sender->is_pinging = false;
    sender->heard_at = now;
    uint64_t timeout = sender->options.link->timeout_ms;
    return (error->code == RPC_BUSY || error->code == RPC_NOT_FOUND) &&
           now - sender->failing_since < (timeout && timeout < RESTART_MS ? timeout : RESTART_MS);
}

bool sender_step(Sender *sender, int timeout_ms, RpcError *error)
{
    Link *link = sender->options.link;
    if (link->client.fd < 0)
        poll(NULL, 0, timeout_ms < RETRY_MS ? timeout_ms : RETRY_MS);
    return ((link->client.fd >= 0 || link_open(link, error)) && exchange(sender, timeout_ms, error)) ||
           start_over(sender, error);
}
