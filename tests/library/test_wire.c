/*
 * What the library sends, and when. The test plays the daemon, one message at a time.
 */
#include "protocol/client.h"
#include "protocol/params.h"
#include "tests/library/expect.h"

#include <poll.h>
#include <unistd.h>
#include <zstd.h>

static int listener;
static Client peer;
static ShaderdClient *client;
static ShaderdStage stages[2];
static ShaderdRequest request;

/* Valid until the next one is heard. */
typedef struct {
    RpcCall call;
    RpcCompile compile;
    uint64_t subject;
} Heard;

static void set_up(void)
{
    Address address;
    RpcError error;
    fixture_set_up();
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    cr_assert(address_parse(fixture.address, &address, &error) && bind(listener, &address.any, address.size) == 0 &&
              listen(listener, 8) == 0);
    client_init(&peer, -1);
    stages[0] = fixture_stage("service_vertex");
    stages[1] = fixture_stage("service_fragment");
    request = fixture_request(stages, 1);
}

static void tear_down(void)
{
    shaderd_close(client);
    client_close(&peer);
    close(listener);
    fixture_tear_down();
}

TestSuite(wire, .init = set_up, .fini = tear_down);

static Heard hear(const char *method)
{
    Heard heard = {0};
    InboxMessage message;
    RpcError error;
    cr_assert(client_receive(&peer, &message, &error) && rpc_read_call(&message.object, &heard.call, &error), "%s",
              error.message);
    cr_assert(pack_is_text(&heard.call.method, method), "wanted %s, got %.*s", method,
              (int)heard.call.method.via.str.size, heard.call.method.via.str.ptr);
    if (strcmp(method, "compile") == 0)
        cr_assert(rpc_read_compile(&heard.call.params, message.zone, &heard.compile, &error), "%s", error.message);
    else if (strcmp(method, "hello") != 0)
        cr_assert(rpc_read_about(&heard.call.params, &heard.subject, &error), "%s", error.message);
    return heard;
}

static void say(Buffer *message)
{
    cr_assert(client_send(&peer, message, &(RpcError){0}));
    buffer_free(message);
}

static void refuse(uint64_t id, RpcCode code)
{
    Buffer out = {0};
    rpc_write_error(&out, &id, &(RpcError){code, "refused"});
    say(&out);
}

static void answer(uint64_t id)
{
    Buffer out = {0};
    char frame[64];
    msgpack_packer packer = rpc_begin_reply(&out, id);
    msgpack_pack_map(&packer, 4);
    pack_bin_field(&packer, "binary", frame, ZSTD_compress(frame, sizeof frame, "text", 4, 1));
    pack_bin_field(&packer, "key", (uint8_t[RPC_KEY_SIZE]){0}, RPC_KEY_SIZE);
    pack_text_field(&packer, "source", "tomorrow");
    pack_text_field(&packer, "a later key", "");
    say(&out);
}

static void pick_up(void)
{
    client_close(&peer);
    cr_assert_eq(poll(&(struct pollfd){listener, POLLIN, 0}, 1, PATIENCE_MS), 1);
    client_init(&peer, accept4(listener, NULL, NULL, SOCK_NONBLOCK));
    peer.timeout_ms = PATIENCE_MS;
}

/* Hangs up, and greets the next connection. */
static void greet(bool has_features, uint64_t in_flight)
{
    static const char *const features[] = {"digest", "deadline", "cancel", "promote"};
    size_t count = has_features ? sizeof features / sizeof *features : 0;
    Buffer out = {0};

    pick_up();
    msgpack_packer packer = rpc_begin_reply(&out, hear("hello").call.id);
    msgpack_pack_map(&packer, 3);
    pack_uint_field(&packer, "protocol", 1);
    pack_text(&packer, "limits");
    msgpack_pack_map(&packer, 1);
    pack_uint_field(&packer, "in_flight", in_flight);
    pack_text(&packer, "features");
    msgpack_pack_array(&packer, count);
    for (size_t i = 0; i < count; i++)
        pack_text(&packer, features[i]);
    say(&out);
}

static void expect_next(uint64_t id, ShaderdStatus status, const char *text)
{
    cr_assert_eq(expect_status(fixture_next_result(client), status, text), id);
}

/* `carried` has a bit for each stage that comes with its bytes. */
static uint64_t hear_compile(unsigned carried)
{
    Heard heard = hear("compile");
    for (size_t i = 0; i < heard.compile.stage_count; i++)
        cr_assert_eq(heard.compile.stages[i].spirv != NULL, carried >> i & 1, "stage %zu, wanted %u", i, carried);
    return heard.call.id;
}

Test(wire, a_module_travels_only_when_it_is_missing_and_then_once)
{
    client = fixture_open();
    uint64_t first = shaderd_submit(client, &request), second = shaderd_submit(client, &request);
    greet(true, 1024);
    uint64_t calls[] = {hear_compile(0), hear_compile(0)};
    refuse(calls[0], RPC_MISSING_MODULE);
    calls[0] = hear_compile(1);
    refuse(calls[1], RPC_MISSING_MODULE);
    answer(hear_compile(0));
    answer(calls[0]);
    expect_next(second, SHADERD_OK, "");
    expect_next(first, SHADERD_OK, "");

    request.stage_count = 2;
    shaderd_submit(client, &request);
    refuse(hear_compile(0), RPC_MISSING_MODULE);
    refuse(hear_compile(2), RPC_MISSING_MODULE);
    answer(hear_compile(3));
    ShaderdResult *result = expect_success(fixture_next_result(client));
    cr_assert(strcmp(result->source, "tomorrow") == 0 && strcmp(result->data, "text") == 0);
    shaderd_free(result);
}

Test(wire, a_daemon_of_the_first_release_gets_nothing_that_it_would_refuse)
{
    client = fixture_open();
    greet(false, 1024);
    request.deadline_ms = PATIENCE_MS;
    uint64_t id = shaderd_submit(client, &request);
    Heard heard = hear("compile");
    cr_assert(heard.compile.stages[0].spirv && !heard.compile.has_deadline);

    shaderd_promote(client, id);
    shaderd_cancel(client, id);
    expect_next(id, SHADERD_CANCELLED, "cancelled");
    shaderd_submit(client, &request);
    hear("compile");
}

Test(wire, urgent_and_promoted_requests_pass_bulk_work_that_fills_its_share)
{
    enum { IN_FLIGHT = 17, SHARE = 4, COUNT = 100 };
    uint64_t ids[COUNT], calls[SHARE];

    client = fixture_open();
    greet(true, IN_FLIGHT);
    request.priority = SHADERD_BACKGROUND;
    for (size_t i = 0; i < COUNT; i++)
        ids[i] = shaderd_submit(client, &request);
    for (size_t i = 0; i < SHARE; i++)
        calls[i] = hear_compile(0);

    request.priority = SHADERD_URGENT;
    shaderd_submit(client, &request);
    cr_assert_eq(hear("compile").compile.priority, RPC_URGENT);
    shaderd_promote(client, ids[2]);
    cr_assert_eq(hear("promote").subject, calls[2]);
    shaderd_promote(client, ids[COUNT - 1]);
    Heard promoted = hear("compile");
    cr_assert_eq(promoted.compile.priority, RPC_URGENT);
    answer(promoted.call.id);
    expect_next(ids[COUNT - 1], SHADERD_OK, "");
}

Test(wire, a_cancel_or_a_deadline_ends_a_request_once_and_tells_the_daemon)
{
    client = fixture_open();
    greet(true, 1024);
    request.deadline_ms = PATIENCE_MS;
    uint64_t id = shaderd_submit(client, &request);
    Heard heard = hear("compile");
    cr_assert(heard.compile.has_deadline && heard.compile.deadline_ms <= PATIENCE_MS && heard.compile.deadline_ms > 0);

    shaderd_cancel(client, id);
    expect_next(id, SHADERD_CANCELLED, "cancelled");
    cr_assert_eq(hear("cancel").subject, heard.call.id);
    answer(heard.call.id);
    answer(UINT64_MAX);
    shaderd_cancel(client, id);

    request.deadline_ms = 20;
    id = shaderd_submit(client, &request);
    expect_next(id, SHADERD_DEADLINE, "deadline");
}

Test(wire, deadlines_pass_in_order_and_close_returns_while_a_daemon_does_not_greet)
{
    static const uint64_t deadlines[] = {PATIENCE_MS * UINT64_C(9), 1, UINT64_MAX, 200, PATIENCE_MS * UINT64_C(8), 0};
    uint64_t ids[sizeof deadlines / sizeof *deadlines];

    client = shaderd_open(&(ShaderdOptions){sizeof(ShaderdOptions), fixture.address, .timeout_ms = UINT64_MAX});
    pick_up();
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        request.deadline_ms = deadlines[i];
        ids[i] = shaderd_submit(client, &request);
    }
    expect_next(ids[1], SHADERD_DEADLINE, "");
    expect_next(ids[3], SHADERD_DEADLINE, "");
    shaderd_cancel(client, ids[0]);
    expect_next(ids[0], SHADERD_CANCELLED, "");
}

Test(wire, a_request_is_sent_again_after_busy_garbage_and_half_a_reply)
{
    client = fixture_open();
    uint64_t id = shaderd_submit(client, &request);
    greet(true, 1024);
    refuse(hear_compile(0), RPC_BUSY);
    hear_compile(0);
    cr_assert_eq(write(peer.fd, "HTTP/1.1", 8), 8);
    greet(true, 1024);
    hear_compile(0);
    cr_assert_eq(write(peer.fd, "\x94\x01\x01", 3), 3);
    greet(true, 1024);
    answer(hear_compile(0));
    expect_next(id, SHADERD_OK, "");
}

Test(wire, a_request_that_ends_every_daemon_is_not_sent_for_ever)
{
    enum { MOST_LOSSES = 16 };
    client = fixture_open();
    uint64_t deadly = shaderd_submit(client, &request);
    request.priority = SHADERD_BACKGROUND;

    for (int i = 0; i < MOST_LOSSES; i++) {
        greet(true, 1024);
        hear_compile(0);
        uint64_t harmless = shaderd_submit(client, &request);
        answer(hear_compile(0));
        expect_next(harmless, SHADERD_OK, "");
    }
    client_close(&peer);
    expect_next(deadly, SHADERD_CRASHED, "went away");
}

Test(wire, a_daemon_that_falls_silent_is_asked_once_and_then_given_up)
{
    client = shaderd_open(&(ShaderdOptions){sizeof(ShaderdOptions), fixture.address, .timeout_ms = 1000});
    uint64_t id = shaderd_submit(client, &request);
    greet(true, 1024);
    hear_compile(0);
    hear("hello");
    expect_next(id, SHADERD_UNAVAILABLE, "did not answer");
}
