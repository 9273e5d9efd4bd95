/*
 * The daemon's flags. Each numeric one is a row that serves the parser, the help and "hello".
 */
#include "daemon/settings.h"

#include "daemon/arguments.h"
#include "daemon/paths.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <uv.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define TIB (UINT64_C(1) << 40)
#define DAY (UINT64_C(24) * 60 * 60 * 1000)

enum { MOST_DEFAULT_WORKERS = 32 };

typedef enum {
    LISTEN,
    CACHE_DIR,
    WORKERS,
    BACKGROUND_WORKERS,
    IDLE_TIMEOUT,
    CACHE_SIZE,
    MEMORY_CACHE_SIZE,
    MODULE_CACHE_SIZE,
    MAX_MESSAGE_SIZE,
    MAX_MESSAGE_DEPTH,
    MAX_MESSAGE_OBJECTS,
    MAX_MODULE_SIZE,
    MAX_NESTING,
    MAX_NODES,
    MAX_COMPILE_MEMORY,
    MAX_COMPILE_TIME,
    MAX_CONNECTIONS,
    MAX_IN_FLIGHT,
    MAX_QUEUE_SIZE,
    HELP,
    VERSION,
    WORKER,
    BACKGROUND_WORKER,
    FLAG_COUNT,
} Flag;

static const Option options[FLAG_COUNT] = {
    [LISTEN] = {"listen", "ADDRESS", "unix:PATH or tcp:HOST:PORT, on loopback; may repeat (default: the user's)", 0},
    [CACHE_DIR] = {"cache-dir", "DIR", "the disk cache's folder (default: ~/.cache/shaderd)", 0},
    [WORKERS] = {"workers", "N", "compiler processes (default: one a core, up to 32)", 0},
    [BACKGROUND_WORKERS] = {"background-workers", "N", "more of them, at idle priority (default: as --workers)", 0},
    [IDLE_TIMEOUT] = {"idle-timeout", "TIME", "exit after so long without clients; 0 is never", 0},
    [CACHE_SIZE] = {"cache-size", "SIZE", "of the disk cache; 0 turns it off", 0},
    [MEMORY_CACHE_SIZE] = {"memory-cache-size", "SIZE", "of the memory cache", 0},
    [MODULE_CACHE_SIZE] = {"module-cache-size", "SIZE", "of the modules kept for requests by digest", 0},
    [MAX_MESSAGE_SIZE] = {"max-message-size", "SIZE", "of one message", 0},
    [MAX_MESSAGE_DEPTH] = {"max-message-depth", "N", "nested arrays and maps in a message", 0},
    [MAX_MESSAGE_OBJECTS] = {"max-message-objects", "N", "objects in a message", 0},
    [MAX_MODULE_SIZE] = {"max-module-size", "SIZE", "of one SPIR-V module", 0},
    [MAX_NESTING] = {"max-nesting", "N", "levels of control flow", 0},
    [MAX_NODES] = {"max-nodes", "N", "IR nodes after inlining and unrolling", 0},
    [MAX_COMPILE_MEMORY] = {"max-compile-memory", "SIZE", "for one compile", 0},
    [MAX_COMPILE_TIME] = {"max-compile-time", "TIME", "for one compile", 0},
    [MAX_CONNECTIONS] = {"max-connections", "N", "clients at once", 0},
    [MAX_IN_FLIGHT] = {"max-in-flight", "N", "unanswered requests, after which a connection is not read", 0},
    [MAX_QUEUE_SIZE] = {"max-queue-size", "SIZE", "of all waiting requests, after which the answer is busy", 0},
    [HELP] = {"help", NULL, "print this help", 'h'},
    [VERSION] = {"version", NULL, "print the versions and the compiler's identity", 0},
    [WORKER] = {"worker", NULL, "compile for the daemon on standard input; the daemon passes this", 0},
    [BACKGROUND_WORKER] = {"background-worker", NULL, "the same, at idle priority", 0},
};

typedef struct {
    size_t offset; /* 0 for a flag that is not a number */
    Range range;
    const char *initial;
    const char *limit; /* its key in "hello" */
} Number;

#define AT(member) offsetof(Settings, member)

static const Number numbers[FLAG_COUNT] = {
    [WORKERS] = {AT(workers), {QUANTITY_COUNT, 1, 1024}, NULL, NULL},
    [BACKGROUND_WORKERS] = {AT(background_workers), {QUANTITY_COUNT, 1, 1024}, NULL, NULL},
    [IDLE_TIMEOUT] = {AT(idle_timeout), {QUANTITY_MILLISECONDS, 0, 365 * DAY}, "0", NULL},
    [CACHE_SIZE] = {AT(cache_size), {QUANTITY_BYTES, 0, 16 * TIB}, "1G", "disk_cache_bytes"},
    [MEMORY_CACHE_SIZE] = {AT(memory_cache_size), {QUANTITY_BYTES, 0, TIB}, "64M", "memory_cache_bytes"},
    [MODULE_CACHE_SIZE] = {AT(module_cache_size), {QUANTITY_BYTES, 0, TIB}, "32M", "module_cache_bytes"},
    [MAX_MESSAGE_SIZE] = {AT(max_message.bytes), {QUANTITY_BYTES, KIB, 1024 * MIB}, "64M", "message_bytes"},
    [MAX_MESSAGE_DEPTH] = {AT(max_message.depth), {QUANTITY_COUNT, 3, SCAN_MAX_DEPTH}, "16", "message_depth"},
    [MAX_MESSAGE_OBJECTS] = {AT(max_message.objects), {QUANTITY_COUNT, 16, 1 << 22}, "65536", "message_objects"},
    [MAX_MODULE_SIZE] = {AT(max_module_size), {QUANTITY_BYTES, 1, 256 * MIB}, "16M", "module_bytes"},
    [MAX_NESTING] = {AT(max_nesting), {QUANTITY_COUNT, 1, 1023}, "1023", "nesting"},
    [MAX_NODES] = {AT(max_nodes), {QUANTITY_COUNT, 1, 100000000}, "2000000", "nodes"},
    [MAX_COMPILE_MEMORY] = {AT(max_compile_memory), {QUANTITY_BYTES, KIB, TIB}, "512M", "compile_bytes"},
    [MAX_COMPILE_TIME] = {AT(max_compile_time), {QUANTITY_MILLISECONDS, 1, DAY}, "10s", "compile_ms"},
    [MAX_CONNECTIONS] = {AT(max_connections), {QUANTITY_COUNT, 1, 1 << 20}, "4096", "connections"},
    [MAX_IN_FLIGHT] = {AT(max_in_flight), {QUANTITY_COUNT, 1, 1 << 20}, "1024", "in_flight"},
    [MAX_QUEUE_SIZE] = {AT(max_queue_size), {QUANTITY_BYTES, KIB, TIB}, "256M", "queue_bytes"},
};

static bool set_number(Settings *settings, Flag flag, const char *text, RpcError *error)
{
    uint64_t *member = (uint64_t *)((char *)settings + numbers[flag].offset);
    return arguments_read_quantity(&options[flag], text, &numbers[flag].range, member, error);
}

static bool set_flag(Settings *settings, Flag flag, const char *text, RpcError *error)
{
    switch (flag) {
    case LISTEN:
        if (settings->listen_count == SETTINGS_MAX_LISTENERS)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "--listen can be given %d times", SETTINGS_MAX_LISTENERS);
        return address_parse(text, &settings->listen[settings->listen_count++], error);
    case CACHE_DIR:
        return snprintf(settings->cache_dir, PATH_MAX, "%s", text) < PATH_MAX ||
               RPC_FAIL(error, RPC_INVALID_REQUEST, "--cache-dir is too long");
    case HELP: settings->mode = MODE_HELP; return true;
    case VERSION: settings->mode = MODE_VERSION; return true;
    case WORKER:
    case BACKGROUND_WORKER:
        settings->mode = MODE_WORK;
        settings->is_background = flag == BACKGROUND_WORKER;
        return true;
    default: return set_number(settings, flag, text, error);
    }
}

bool settings_parse(Settings *settings, char *const *arguments, RpcError *error)
{
    *settings = (Settings){.workers = MIN(uv_available_parallelism(), MOST_DEFAULT_WORKERS)};
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (numbers[flag].initial && !set_number(settings, flag, numbers[flag].initial, error))
            return false;

    Arguments rest = {.next = arguments};
    const char *text;
    for (int flag; (flag = arguments_next(&rest, options, FLAG_COUNT, &text, error)) != ARGUMENTS_END;) {
        if (flag == ARGUMENTS_OPERAND)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "unexpected argument \"%s\"", text);
        if (flag == ARGUMENTS_WRONG || !set_flag(settings, (Flag)flag, text, error))
            return false;
    }
    if (settings->background_workers == 0)
        settings->background_workers = settings->workers;
    return true;
}

bool settings_choose_paths(Settings *settings, RpcError *error)
{
    return (settings->listen_count > 0 || paths_user_socket(&settings->listen[settings->listen_count++], error)) &&
           (settings->cache_dir[0] || settings->cache_size == 0 || paths_user_cache(settings->cache_dir, error));
}

void settings_print_help(void)
{
    puts("Usage: shaderd [OPTION]...\n"
         "Compiles SPIR-V to AMD code objects for MessagePack-RPC clients, and caches the results.\n");
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        arguments_print_option(&options[flag], numbers[flag].initial);
}

void settings_pack_limits(const Settings *settings, msgpack_packer *packer)
{
    size_t count = 0;
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        count += numbers[flag].limit != NULL;

    msgpack_pack_map(packer, count);
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (numbers[flag].limit)
            pack_uint_field(packer, numbers[flag].limit,
                            *(const uint64_t *)((const char *)settings + numbers[flag].offset));
}
