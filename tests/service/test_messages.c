/*
 * Requests, addresses and the text of errors. test_wire.py checks the same wire from outside.
 */
#include "protocol/address.h"
#include "protocol/params.h"

#include <criterion/criterion.h>
#include <string.h>

static const RpcSpec specs[] = {{.id = 9, .size = 2, .bits = 0xfffe},
                                {.id = UINT32_MAX, .size = 8, .bits = UINT64_MAX}};
static const RpcStage stages[] = {
    {.spirv = "abcd", .spirv_size = 4, .entry = "start", .wave = 64, .specs = specs, .spec_count = 2},
    {.spirv = "", .spirv_size = 0, .kind = RPC_FRAGMENT}};
static const msgpack_object state = {MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = 7};
static const RpcCompile example = {
    .target = "gfx1033",
    .state = &state,
    .stages = stages,
    .stage_count = 2,
    .buffers = RPC_POINTER,
    .emit = RPC_ASM,
    .priority = RPC_BACKGROUND,
    .skip_cache = true,
};

static bool read_compile(const Buffer *bytes, msgpack_zone *zone, RpcCompile *compile, RpcError *error)
{
    Scan scan;
    size_t offset = 0;
    msgpack_object message;
    RpcCall call;

    scan_start(&scan);
    if (scan_resume(&scan, bytes->data, bytes->size, &inbox_wide_limits) != SCAN_COMPLETE)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "not one object");
    cr_assert_eq(msgpack_unpack((const char *)bytes->data, scan.size, &offset, zone, &message), MSGPACK_UNPACK_SUCCESS);
    return rpc_read_call(&message, &call, error) && rpc_read_compile(&call.params, zone, compile, error);
}

Test(params, a_compile_request_reads_as_it_was_written)
{
    Buffer bytes = {0};
    msgpack_zone *zone = msgpack_zone_new(64);
    RpcCompile got = {0};
    RpcError error;

    rpc_write_compile(&bytes, 5, &example);
    cr_assert(read_compile(&bytes, zone, &got, &error), "%s", error.message);
    cr_assert_str_eq(got.target, "gfx1033");
    cr_assert(got.buffers == RPC_POINTER && got.emit == RPC_ASM && got.priority == RPC_BACKGROUND && got.skip_cache);
    cr_assert(got.stage_count == 2 && got.stages[0].wave == 64 && got.stages[1].wave == 0 && !got.stages[1].entry);
    cr_assert(got.stages[0].kind == RPC_ANY_STAGE && got.stages[1].kind == RPC_FRAGMENT);
    cr_assert(got.state && msgpack_object_equal(*got.state, state));
    cr_assert_str_eq(got.stages[0].entry, "start");
    cr_assert(got.stages[0].spirv_size == 4 && got.stages[0].spec_count == 2);
    cr_assert_arr_eq(got.stages[0].spirv, "abcd", 4);
    cr_assert_arr_eq(got.stages[0].specs, specs, sizeof specs);
    msgpack_zone_free(zone);
    buffer_free(&bytes);
}

Test(params, any_one_changed_byte_gives_a_request_or_an_error_in_plain_text)
{
    Buffer bytes = {0};
    msgpack_zone *zone = msgpack_zone_new(4096);
    rpc_write_compile(&bytes, 5, &example);

    for (size_t at = 0; at < bytes.size; at++)
        for (unsigned change = 1; change <= UINT8_MAX; change++) {
            RpcCompile got;
            RpcError error;
            char escaped[RPC_MESSAGE_SIZE];
            bytes.data[at] ^= change;
            if (!read_compile(&bytes, zone, &got, &error)) {
                rpc_escape(escaped, sizeof escaped, error.message, strlen(error.message));
                if (error.code != RPC_INVALID_REQUEST || strcmp(escaped, error.message) != 0)
                    cr_assert_fail("byte %zu ^ %#x: %s", at, change, escaped);
            }
            bytes.data[at] ^= change;
            msgpack_zone_clear(zone);
        }
    msgpack_zone_free(zone);
    buffer_free(&bytes);
}

Test(message, an_id_of_any_width_is_found_once_its_bytes_are_there)
{
    static const uint64_t ids[] = {0, 127, 128, 255, 256, 65536, UINT32_MAX, UINT64_MAX};

    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        Buffer bytes = {0};
        uint64_t id;
        rpc_begin_call(&bytes, ids[i], "");
        size_t end_of_id = bytes.size - 2;
        cr_assert(rpc_peek_id(bytes.data, end_of_id, &id) && id == ids[i], "id %zu", i);
        cr_assert_not(rpc_peek_id(bytes.data, end_of_id - 1, &id), "id %zu", i);
        buffer_free(&bytes);
    }
}

Test(error, escaping_keeps_printable_utf8_and_nothing_else)
{
    static const char *const cases[][2] = {
        {"plain \\ text", "plain \\ text"},
        {"\xc3\xa9\xe2\x82\xac\xf0\x9f\x99\x82", "\xc3\xa9\xe2\x82\xac\xf0\x9f\x99\x82"},
        {"a\n\x1b[2J\x7f", "a\\x0a\\x1b[2J\\x7f"},
        {"\xc2\x9b", "\\xc2\\x9b"},
        {"\xc0\xaf", "\\xc0\\xaf"},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},
        {"\xe2\x82", "\\xe2\\x82"},
    };

    char out[64];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rpc_escape(out, sizeof out, cases[i][0], strlen(cases[i][0]));
        cr_assert_str_eq(out, cases[i][1], "case %zu", i);
    }
    rpc_escape(out, 4, "a\xe2\x82\xac", 4);
    cr_assert_str_eq(out, "a");
}

Test(address, only_tls_goes_beyond_loopback)
{
    static const char *const cases[][2] = {
        {"unix:a/b:c", "unix:a/b:c"},
        {"tcp:127.0.0.1:0", "tcp:127.0.0.1:0"},
        {"tcp:127.9.9.9:65535", "tcp:127.9.9.9:65535"},
        {"tcp:localhost:80", "tcp:127.0.0.1:80"},
        {"tcp:[::1]:80", "tcp:[::1]:80"},
        {"tcp:::1:80", "tcp:[::1]:80"},
        {"TCP:LocalHost:80", "tcp:127.0.0.1:80"},
        {"tls:0.0.0.0:80", "tls:0.0.0.0:80"},
        {"tls:[2001:db8::1]:80", "tls:[2001:db8::1]:80"},
        {"tls:example.invalid:80", "tls:example.invalid:80"},
        {"tls::80", NULL},
        {"tcp:0.0.0.0:80", NULL},
        {"tcp:[::]:80", NULL},
        {"tcp:192.0.2.1:80", NULL},
        {"tcp:example.invalid:80", NULL},
        {"tcp:127.0.0.1:65536", NULL},
        {"tcp:127.0.0.1:-1", NULL},
        {"tcp:127.0.0.1", NULL},
        {"tcp::80", NULL},
        {"tcp:[:80", NULL},
        {"unix:", NULL},
        {"socket", NULL},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Address address;
        RpcError error;
        char text[ADDRESS_TEXT_SIZE];
        cr_assert_eq(address_parse(cases[i][0], &address, &error), cases[i][1] != NULL, "%s", cases[i][0]);
        if (cases[i][1])
            cr_assert_str_eq(address_format(&address, text), cases[i][1]);
    }
}
