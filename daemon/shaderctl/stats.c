/*
 * shaderctl stats and shaderctl stop.
 */
#include "daemon/log.h"
#include "daemon/shaderctl/command.h"

#include <inttypes.h>
#include <stdio.h>

static void write_call(Buffer *call, const char *method)
{
    msgpack_packer packer = rpc_begin_call(call, 1, method);
    msgpack_pack_map(&packer, 0);
}

/* A counter or a list of them, under a plain name. A later daemon may send other things, which we leave out. */
static bool is_figure(const msgpack_object_kv *field)
{
    bool is_list = field->val.type == MSGPACK_OBJECT_ARRAY;
    const msgpack_object *values = is_list ? field->val.via.array.ptr : &field->val;

    for (uint32_t i = 0; i < (is_list ? field->val.via.array.size : 1); i++)
        if (values[i].type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return false;
    return pack_is_word(&field->key);
}

static void print_value(const msgpack_object *value, bool json)
{
    if (value->type != MSGPACK_OBJECT_ARRAY) {
        printf("%" PRIu64, value->via.u64);
        return;
    }
    fputs(json ? "[" : "", stdout);
    for (uint32_t i = 0; i < value->via.array.size; i++)
        printf("%s%" PRIu64, i == 0 ? "" : json ? ", " : " ", value->via.array.ptr[i].via.u64);
    fputs(json ? "]" : "", stdout);
}

static void print_figures(const msgpack_object_map *figures, bool json)
{
    const char *separator = "";

    fputs(json ? "{" : "", stdout);
    for (const msgpack_object_kv *field = figures->ptr; field < figures->ptr + figures->size; field++) {
        if (!is_figure(field))
            continue;
        fputs(separator, stdout);
        printf(json ? "\"%.*s\": " : "%-18.*s", (int)field->key.via.str.size, field->key.via.str.ptr);
        print_value(&field->val, json);
        separator = json ? ", " : "\n";
    }
    puts(json ? "}" : "");
}

bool command_stats(CommandLine *line, RpcError *error)
{
    Buffer call = {0};
    msgpack_object value;

    write_call(&call, "stats");
    bool answered = link_call(&line->link, &call, &value, error);
    buffer_free(&call);
    if (!answered)
        return false;
    if (value.type != MSGPACK_OBJECT_MAP || value.via.map.size == 0)
        return RPC_FAIL(error, RPC_INTERNAL, "the daemon sent no counters");
    print_figures(&value.via.map, line->json);
    return true;
}

bool command_stop(CommandLine *line, RpcError *error)
{
    Client *client = &line->link.client;
    if (!link_connect(&line->link, error)) {
        if (line->link.is_named || error->code != RPC_NOT_FOUND)
            return false;
        log_line("no daemon is running");
        return true;
    }

    Buffer call = {0};
    msgpack_object value;
    InboxMessage message;
    write_call(&call, "stop");
    bool stopping = client_call(client, &call, &value, error) || (client->fd >= 0 && error->code == RPC_BUSY);
    buffer_free(&call);

    /* Closing its connections is the last thing that a daemon does. */
    while (stopping && client_receive(client, &message, error))
        continue;
    return error->code == RPC_BUSY;
}
