/*
 * A request first goes with digests alone. After one "missing_module" it carries the modules that this connection has
 * not seen, so that a hundred variants of a new shader upload it once. After a second it carries them all.
 */
#include "protocol/library/exchange.h"

#include "protocol/clock.h"

#include <string.h>
#include <sys/param.h>

enum { CARRIES_NONE, CARRIES_UNKNOWN, CARRIES_ALL }; /* by a request's misses */
enum { MOST_UNSENT_BULK = 64 << 10 };

static const unsigned quarters[RPC_PRIORITY_COUNT] = {[RPC_URGENT] = 4, [RPC_NORMAL] = 2, [RPC_BACKGROUND] = 1};

bool exchange_has_room(const Exchange *exchange, const Request *request)
{
    if (exchange->call_count == 0)
        return true;

    /* One place stays free for "promote" and "cancel". */
    uint64_t calls = MIN(exchange->greeting.in_flight - 1, EXCHANGE_CALLS);
    unsigned share = quarters[request->compile.priority];
    if (exchange->call_count >= calls * share / 4)
        return false;
    return request->compile.priority == RPC_URGENT ||
           (exchange->outbox.size - exchange->sent < MOST_UNSENT_BULK &&
            exchange->module_bytes + request->module_bytes < exchange->greeting.message_bytes / 4 * share);
}

bool exchange_is_heard(const Exchange *exchange)
{
    return exchange->call_count < exchange->greeting.in_flight &&
           exchange->module_bytes < exchange->greeting.message_bytes;
}

static bool carries(const Exchange *exchange, const Request *request, const RpcStage *stage)
{
    if (!exchange->greeting.has_digest || request->misses >= CARRIES_ALL)
        return true;
    return request->misses == CARRIES_UNKNOWN &&
           memcmp(exchange->known[stage->digest[0]], stage->digest, RPC_DIGEST_SIZE) != 0;
}

void exchange_note_modules(Exchange *exchange, const Request *request)
{
    for (size_t i = 0; i < request->compile.stage_count && !request->compile.skip_cache; i++)
        memcpy(exchange->known[request->stages[i].digest[0]], request->stages[i].digest, RPC_DIGEST_SIZE);
}

bool exchange_can_supply(const Request *request)
{
    bool has_module = false;
    for (size_t i = 0; i < request->compile.stage_count; i++)
        has_module |= request->stages[i].spirv != NULL;
    return has_module && request->misses < CARRIES_ALL;
}

static void write_compile(Exchange *exchange, uint32_t id, const Request *request)
{
    RpcStage stages[REQUEST_MOST_STAGES];
    RpcCompile compile = request->compile;

    compile.stages = stages;
    for (size_t i = 0; i < compile.stage_count; i++) {
        stages[i] = request->stages[i];
        if (!carries(exchange, request, &stages[i]))
            stages[i].spirv = NULL;
    }
    if (request->misses > CARRIES_NONE)
        exchange_note_modules(exchange, request);
    compile.has_deadline = exchange->greeting.has_deadline && request->deadline != CLOCK_NEVER;
    compile.deadline_ms = clock_until(request->deadline);
    rpc_write_compile(&exchange->outbox, id, &compile);
}

static void write_get(Exchange *exchange, uint32_t id, const Request *request)
{
    msgpack_packer packer = rpc_begin_call(&exchange->outbox, id, "get");
    msgpack_pack_map(&packer, 1);
    pack_bin_field(&packer, "key", request->key, RPC_KEY_SIZE);
}

uint32_t exchange_send(Exchange *exchange, Request *request)
{
    uint32_t id = 1;
    while (exchange->calls[id].is_open)
        id++;
    exchange->calls[id] = (Call){.is_open = true, .request = request, .module_bytes = request->module_bytes};
    exchange->call_count++;
    exchange->module_bytes += request->module_bytes;
    (request->key ? write_get : write_compile)(exchange, id, request);
    return id;
}

void exchange_promote(Exchange *exchange, const Request *request)
{
    if (exchange->greeting.has_promote)
        rpc_write_about(&exchange->outbox, 0, "promote", request->call);
}

void exchange_abandon(Exchange *exchange, const Request *request)
{
    exchange->calls[request->call].request = NULL;
    if (exchange->greeting.has_cancel)
        rpc_write_about(&exchange->outbox, 0, "cancel", request->call);
}

void exchange_ping(Exchange *exchange)
{
    msgpack_packer packer = rpc_begin_call(&exchange->outbox, 0, "hello");
    msgpack_pack_map(&packer, 0);
}

bool exchange_flush(Exchange *exchange, RpcError *error)
{
    Buffer *outbox = &exchange->outbox;
    if (!client_write_some(&exchange->client, outbox, &exchange->sent, error))
        return false;

    size_t unsent = outbox->size - exchange->sent;
    if (unsent == 0) {
        buffer_clear(outbox);
        exchange->sent = 0;
    } else if (unsent < exchange->sent) {
        memcpy(outbox->data, outbox->data + exchange->sent, unsent);
        outbox->size = unsent;
        exchange->sent = 0;
    }
    return true;
}

Request *exchange_close_call(Exchange *exchange, uint64_t id)
{
    if (id > EXCHANGE_CALLS || !exchange->calls[id].is_open)
        return NULL;

    Call call = exchange->calls[id];
    exchange->calls[id] = (Call){0};
    exchange->call_count--;
    exchange->module_bytes -= call.module_bytes;
    return call.request;
}

void exchange_reset(Exchange *exchange)
{
    client_close(&exchange->client);
    buffer_free(&exchange->outbox);
    *exchange = (Exchange){.client = exchange->client};
}
