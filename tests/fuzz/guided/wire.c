/*
 * The wire target: a client's bytes, through the inbox and the readers to a request and its key. Besides not breaking,
 * the outcome must be the same wherever the stream is cut into reads, and each refusal must make a readable reply.
 */
#include <string.h>

#include "daemon/request.h"
#include "tests/fuzz/guided/finding.h"

enum { MOST_MODULE_SIZE = 6 << 10 };

/* Low enough for a short input to pass each one. */
static const ScanLimits limits = {.bytes = 12 << 10, .depth = 12, .objects = 600};

/* A digest of what the daemon would do, in order. */
typedef uint64_t Outcome;

static void note(Outcome *outcome, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *outcome = (*outcome ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
}

static void check_refusal(const InboxMessage *message, const RpcError *error)
{
    require(error->code != RPC_INTERNAL, "the decoder finds no fault in itself", error->message);
    require(error->message[0], "a refusal has a cause", "");

    uint64_t id;
    Buffer reply = {0};
    rpc_write_error(&reply, rpc_peek_id(message->bytes, message->size, &id) ? &id : NULL, error);

    msgpack_unpacked unpacked;
    msgpack_object value;
    RpcError echo;
    msgpack_unpacked_init(&unpacked);
    require(msgpack_unpack_next(&unpacked, (const char *)reply.data, reply.size, NULL) == MSGPACK_UNPACK_SUCCESS &&
                !rpc_read_reply(&unpacked.data, &value, &echo) && echo.code == error->code &&
                strcmp(echo.message, error->message) == 0,
            "a client reads the refusal back", error->message);
    for (const char *letter = error->message; *letter; letter++)
        require((uint8_t)*letter >= ' ' && *letter != 0x7f, "a cause has no control character", "");
    msgpack_unpacked_destroy(&unpacked);
    buffer_free(&reply);
}

static bool read_call(const msgpack_object *message, msgpack_zone *zone, CacheKey *key, RpcError *error)
{
    static Codegen *codegen;
    codegen = codegen ? codegen : codegen_create();

    RpcCall call;
    Request request;
    if (!rpc_read_call(message, &call, error))
        return false;
    if (pack_is_text(&call.method, "compile"))
        return request_read(&call.params, zone, MOST_MODULE_SIZE, &request, error) &&
               request_key(&request, "fuzz", codegen, key, error);
    if (pack_is_text(&call.method, "get"))
        return rpc_read_get(&call.params, key->bytes, error);
    return rpc_read_nothing(&call.params, error);
}

/* What shaderctl would make of the message, were it a reply. */
static void read_reply(const msgpack_object *message)
{
    msgpack_object value;
    RpcResult result;
    RpcError error;
    if (rpc_read_reply(message, &value, &error))
        rpc_read_result(&value, &result, &error);
}

static void take_message(const InboxMessage *message, Outcome *outcome)
{
    CacheKey key = {0};
    RpcError error;
    read_reply(&message->object);
    if (rpc_is_notification(&message->object) || read_call(&message->object, message->zone, &key, &error)) {
        note(outcome, key.bytes, sizeof key.bytes);
        return;
    }
    check_refusal(message, &error);
    note(outcome, error.message, strlen(error.message));
}

/* An inbox's buffer and zone have room to spare, which would hide an overrun. These have next to none. */
static void take_tight_copy(const InboxMessage *message, Outcome *outcome)
{
    uint8_t *bytes = exact_copy(message->bytes, message->size);
    InboxMessage copy = {.bytes = bytes, .size = message->size, .zone = msgpack_zone_new(1)};
    require(msgpack_unpack((const char *)bytes, copy.size, NULL, copy.zone, &copy.object) == MSGPACK_UNPACK_SUCCESS,
            "the scan ends where msgpack-c does", "");
    take_message(&copy, outcome);
    msgpack_zone_free(copy.zone);
    free(bytes);
}

/* Returns false once no later message can be found. */
static bool drain(Inbox *inbox, void (*take)(const InboxMessage *, Outcome *), Outcome *outcome)
{
    InboxMessage message;
    RpcError error;
    for (InboxStatus status; (status = inbox_next(inbox, &message, &error)) != INBOX_WAITING;) {
        if (status == INBOX_MESSAGE) {
            take(&message, outcome);
            continue;
        }
        check_refusal(&message, &error);
        /* What is no array may be refused at its first byte, or first for a limit. Either ends the connection. */
        if (status == INBOX_BROKEN || !rpc_peek_id(message.bytes, message.size, &(uint64_t){0}))
            return false;
    }
    return true;
}

static Outcome receive(const uint8_t *data, size_t size, size_t piece, void (*take)(const InboxMessage *, Outcome *))
{
    Outcome outcome = 1;
    Inbox inbox;
    inbox_init(&inbox, &limits);
    for (size_t at = 0, room; at < size; at += room, piece += piece / 4) {
        uint8_t *space = inbox_space(&inbox, &room);
        room = room < piece ? room : piece;
        room = room < size - at ? room : size - at;
        memcpy(space, data + at, room);
        inbox_fill(&inbox, room);
        if (!drain(&inbox, take, &outcome))
            break;
    }
    inbox_free(&inbox);
    return outcome;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Pieces of four bytes or more grow, and smaller ones stay, which only a short input can afford. */
    size_t piece = size < 256 ? 1 + size % 8 : 4 + size % 8;
    require(receive(data, size, size, take_tight_copy) == receive(data, size, piece, take_message),
            "the outcome is the same however the bytes arrive", "");
    return 0;
}
