/*
 * The commands that ask the daemon about itself: stats, cache and stop.
 */
#include "daemon/log.h"
#include "daemon/shaderctl/command.h"
#include "daemon/shaderctl/json.h"
#include "protocol/clock.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CLEAR_SCREEN "\033[H\033[J"

static const char *const rated_keys[] = {"compiles", "hits", "errors"};
enum { RATED_COUNT = sizeof rated_keys / sizeof *rated_keys };

/* `action` is NULL for a method without parameters. A link that is connected stays with its daemon. */
static bool ask(Link *link, const char *method, const char *action, msgpack_object *value, RpcError *error)
{
    Buffer call = {0};
    msgpack_packer packer = rpc_begin_call(&call, 1, method);
    msgpack_pack_map(&packer, action != NULL);
    if (action)
        pack_text_field(&packer, "action", action);

    bool answered =
        link->client.fd >= 0 ? client_call(&link->client, &call, value, error) : link_call(link, &call, value, error);
    buffer_free(&call);
    return answered &&
           (value->type == MSGPACK_OBJECT_MAP || RPC_FAIL(error, RPC_INTERNAL, "the daemon's answer is not a map"));
}

/* Text, a counter or a list of them, under a plain name. A later daemon may send other things, which we leave out. */
static bool is_figure(const msgpack_object_kv *field)
{
    bool is_list = field->val.type == MSGPACK_OBJECT_ARRAY;
    const msgpack_object *values = is_list ? field->val.via.array.ptr : &field->val;

    for (uint32_t i = 0; i < (is_list ? field->val.via.array.size : 1); i++)
        if (values[i].type != MSGPACK_OBJECT_POSITIVE_INTEGER && field->val.type != MSGPACK_OBJECT_STR)
            return false;
    return pack_is_word(&field->key);
}

static void print_text(const char *text, size_t size)
{
    char escaped[4 * PATH_MAX];
    rpc_escape(escaped, sizeof escaped, text, size);
    fputs(escaped, stdout);
}

static void print_value(const msgpack_object *value, bool json)
{
    if (json) {
        json_print(stdout, value);
    } else if (value->type == MSGPACK_OBJECT_STR) {
        print_text(value->via.str.ptr, value->via.str.size);
    } else if (value->type == MSGPACK_OBJECT_ARRAY) {
        for (uint32_t i = 0; i < value->via.array.size; i++)
            printf("%s%" PRIu64, i == 0 ? "" : " ", value->via.array.ptr[i].via.u64);
    } else {
        printf("%" PRIu64, value->via.u64);
    }
}

static void print_figures(const msgpack_object_map *figures, bool json)
{
    const char *separator = "";

    fputs(json ? "{" : "", stdout);
    for (const msgpack_object_kv *field = figures->ptr; field < figures->ptr + figures->size; field++) {
        if (!is_figure(field))
            continue;
        fputs(separator, stdout);
        printf(json ? "\"%.*s\": " : "%-17.*s ", (int)field->key.via.str.size, field->key.via.str.ptr);
        print_value(&field->val, json);
        separator = json ? ", " : "\n";
    }
    puts(json ? "}" : "");
}

static bool print_metrics(const msgpack_object *reply, RpcError *error)
{
    const msgpack_object *text = pack_find(reply, "text", MSGPACK_OBJECT_STR);
    if (!text)
        return RPC_FAIL(error, RPC_INTERNAL, "the daemon sent no metrics");

    for (const char *line = text->via.str.ptr, *end = line + text->via.str.size; line < end;) {
        const char *line_end = memchr(line, '\n', (size_t)(end - line));
        print_text(line, (size_t)((line_end ? line_end : end) - line));
        putchar('\n');
        line = line_end ? line_end + 1 : end;
    }
    return true;
}

typedef struct {
    uint64_t taken_at; /* 0 before the first */
    uint64_t counts[RATED_COUNT];
} Sample;

static void print_rates(const msgpack_object *figures, Sample *last)
{
    uint64_t now = clock_now();
    for (size_t i = 0; i < RATED_COUNT; i++) {
        uint64_t count = pack_find_number(figures, rated_keys[i]);
        if (last->taken_at)
            printf("%s/s%*s%.1f\n", rated_keys[i], 16 - (int)strlen(rated_keys[i]), "",
                   (double)(count - last->counts[i]) * 1e6 / (double)(now - last->taken_at));
        last->counts[i] = count;
    }
    last->taken_at = now;
    putchar('\n');
}

/* Returns false if a signal to stop came first. From the first pause on, only a pause takes those. */
static bool pause_for(uint64_t ms)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    fflush(stdout);
    bool was_stopped = sigtimedwait(&stops, NULL, &(struct timespec){ms / 1000, ms % 1000 * 1000000}) > 0;
    return !was_stopped;
}

bool command_stats(CommandLine *line, RpcError *error)
{
    bool is_dashboard = line->watch && !line->json && !line->prometheus;
    msgpack_object value;
    Sample last = {0};

    do {
        if (!ask(&line->link, line->prometheus ? "metrics" : "stats", NULL, &value, error))
            return false;
        if (is_dashboard && isatty(STDOUT_FILENO))
            fputs(CLEAR_SCREEN, stdout);
        if (!line->prometheus)
            print_figures(&value.via.map, line->json);
        else if (!print_metrics(&value, error))
            return false;
        if (is_dashboard)
            print_rates(&value, &last);
    } while (line->watch && !ferror(stdout) && pause_for(line->interval_ms));
    return true;
}

bool command_cache(CommandLine *line, RpcError *error)
{
    msgpack_object report;
    if (!ask(&line->link, "cache", line->files[0], &report, error))
        return false;
    print_figures(&report.via.map, line->json);
    if (pack_find_number(&report, "capacity") && !pack_find_number(&report, "writable"))
        log_at(LOG_LEVEL_WARNING,
               "the disk cannot be written, so new results are in memory only; see the daemon's log");

    if (pack_find_number(&report, "replaced_database"))
        return RPC_FAIL(error, RPC_INTERNAL, "the database was damaged, and has been replaced with an empty one");
    if (pack_find_number(&report, "damaged_inputs") && !pack_find_number(&report, "damaged_entries"))
        return RPC_FAIL(error, RPC_INTERNAL, "the damaged inputs have been dropped, and their results stay");
    return !pack_find_number(&report, "damaged_entries") ||
           RPC_FAIL(error, RPC_INTERNAL, "the damaged entries have been dropped, and will be compiled again");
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

    msgpack_object value;
    InboxMessage message;
    bool stopping = ask(&line->link, "stop", NULL, &value, error) || (client->fd >= 0 && error->code == RPC_BUSY);

    /* Closing its connections is the last thing that a daemon does. */
    while (stopping && client_receive(client, &message, error))
        continue;
    return error->code == RPC_BUSY;
}
