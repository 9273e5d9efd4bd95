/*
 * shaderctl farm: asks the daemon, which has the broker's address and the credentials.
 */
#include "daemon/farm/names.h"
#include "daemon/shaderctl/command.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB (1024.0 * 1024.0)

typedef struct {
    char text[4 * FARM_NAME_SIZE];
} Text;

static Text text_of(const msgpack_object *object)
{
    Text text;
    bool is_text = object && object->type == MSGPACK_OBJECT_STR;
    rpc_escape(text.text, sizeof text.text, is_text ? object->via.str.ptr : "", is_text ? object->via.str.size : 0);
    return text;
}

static Text text_at(const msgpack_object *map, const char *key)
{
    return text_of(pack_find(map, key, MSGPACK_OBJECT_STR));
}

static uint64_t number_at(const msgpack_object *map, const char *key)
{
    const msgpack_object *number = map ? pack_find(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER) : NULL;
    return number ? number->via.u64 : 0;
}

static msgpack_object_array list_at(const msgpack_object *map, const char *key)
{
    const msgpack_object *list = pack_find(map, key, MSGPACK_OBJECT_ARRAY);
    return list ? list->via.array : (msgpack_object_array){0};
}

/* Jansson's calls take NULL for a value that memory ran out for. */
static json_t *to_json(const msgpack_object *object)
{
    json_t *json;
    switch (object->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER: return json_integer((json_int_t)(object->via.u64 & INT64_MAX));
    case MSGPACK_OBJECT_STR: return json_string(text_of(object).text);
    case MSGPACK_OBJECT_ARRAY:
        json = json_array();
        for (uint32_t i = 0; i < object->via.array.size; i++)
            json_array_append_new(json, to_json(&object->via.array.ptr[i]));
        return json;
    case MSGPACK_OBJECT_MAP:
        json = json_object();
        for (uint32_t i = 0; i < object->via.map.size; i++)
            json_object_set_new(json, text_of(&object->via.map.ptr[i].key).text, to_json(&object->via.map.ptr[i].val));
        return json;
    default: return json_null();
    }
}

static void print_json(const msgpack_object *reply)
{
    json_t *json = to_json(reply);
    json_dumpf(json, stdout, 0);
    putchar('\n');
    json_decref(json);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(text_at(a, "name").text, text_at(b, "name").text);
}

static void print_nodes(msgpack_object_array nodes)
{
    if (nodes.size == 0) {
        puts("\nThere is no node.");
        return;
    }
    int width = (int)strlen("NODE");
    for (const msgpack_object *node = nodes.ptr; node < nodes.ptr + nodes.size; node++)
        if ((int)strlen(text_at(node, "name").text) > width)
            width = (int)strlen(text_at(node, "name").text);

    qsort(nodes.ptr, nodes.size, sizeof *nodes.ptr, compare_names);
    printf("\n%-*s  STATE     WORKERS  BATCHES  COMPILED  RELEASE  COMPILER\n", width, "NODE");
    for (const msgpack_object *node = nodes.ptr; node < nodes.ptr + nodes.size; node++)
        printf("%-*s  %-8s  %7" PRIu64 "  %7" PRIu64 "  %8" PRIu64 "  %-7s  %s\n", width, text_at(node, "name").text,
               text_at(node, "state").text, number_at(node, "workers"), number_at(node, "batches"),
               number_at(node, "compiled"), text_at(node, "release").text, text_at(node, "compiler").text);
}

static void print_status(const msgpack_object *status)
{
    static const char *const depots[] = {"modules", "results"};
    printf("broker    %s\ncompiler  %s\n", text_at(status, "broker").text, text_at(status, "compiler").text);
    for (size_t i = 0; i < sizeof depots / sizeof *depots; i++) {
        const msgpack_object *depot = pack_find(status, depots[i], MSGPACK_OBJECT_MAP);
        printf("%-9s %" PRIu64 " messages, %.1f of %.1f MiB\n", depots[i], number_at(depot, "messages"),
               (double)number_at(depot, "bytes") / MIB, (double)number_at(depot, "capacity") / MIB);
    }

    msgpack_object_array backlog = list_at(status, "backlog");
    if (backlog.size == 0)
        puts("backlog   none");
    for (uint32_t i = 0; i < backlog.size; i++)
        printf("backlog   %" PRIu64 " batches for %s\n", number_at(&backlog.ptr[i], "batches"),
               text_at(&backlog.ptr[i], "compiler").text);
    print_nodes(list_at(status, "nodes"));
}

static bool read_key(const char *text, uint8_t key[RPC_KEY_SIZE])
{
    if (strlen(text) != 2 * RPC_KEY_SIZE || strspn(text, "0123456789abcdefABCDEF") != 2 * RPC_KEY_SIZE)
        return false;
    for (size_t i = 0; i < RPC_KEY_SIZE; i++)
        key[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return true;
}

bool command_check_farm(const CommandLine *line, RpcError *error)
{
    const char *action = line->file_count > 0 ? line->files[0] : "";
    bool is_purge = strcmp(action, "purge") == 0;
    if (!is_purge && strcmp(action, "status") != 0)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "farm needs status or purge");
    if ((line->node != NULL) + (line->key != NULL) != is_purge)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "farm purge takes --node or --key, and farm status neither");
    return !line->key || read_key(line->key, (uint8_t[RPC_KEY_SIZE]){0}) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "--key needs %d hexadecimal digits", 2 * RPC_KEY_SIZE);
}

bool command_farm(CommandLine *line, RpcError *error)
{
    bool is_purge = line->node || line->key;
    uint8_t key[RPC_KEY_SIZE];
    Buffer call = {0};
    msgpack_packer packer = rpc_begin_call(&call, 1, "farm");
    msgpack_pack_map(&packer, 1U + is_purge);
    pack_text_field(&packer, "action", line->files[0]);
    if (line->node)
        pack_text_field(&packer, "node", line->node);
    if (line->key && read_key(line->key, key))
        pack_bin_field(&packer, "key", key, sizeof key);

    msgpack_object reply;
    bool answered = link_call(&line->link, &call, &reply, error);
    buffer_free(&call);
    if (answered && line->json)
        print_json(&reply);
    else if (answered && is_purge)
        printf("removed %" PRIu64 "\n", number_at(&reply, "removed"));
    else if (answered)
        print_status(&reply);
    return answered;
}
