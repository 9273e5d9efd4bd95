/*
 * Each setting is one row, which serves the flags, the config file, the help and "hello".
 */
#include "daemon/settings.h"

#include "daemon/arguments.h"
#include "daemon/config.h"
#include "daemon/paths.h"

#include <grp.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define TIB (UINT64_C(1) << 40)
#define DAY (UINT64_C(24) * 60 * 60 * 1000)

enum { MOST_DEFAULT_WORKERS = 32, OWN_DESCRIPTORS = 96 };

typedef enum {
    KIND_NUMBER,
    KIND_PATH,
    KIND_BUNDLE,
    KIND_LISTEN,
    KIND_METRICS,
    KIND_GROUP,
    KIND_LOG_LEVEL,
    KIND_SWITCH,
    KIND_FARM,
    KIND_FARM_NAME,
    /* The rest are only flags. */
    KIND_CONFIG,
    KIND_HELP,
    KIND_VERSION,
    KIND_WORKER,
    KIND_BACKGROUND_WORKER,
} Kind;

typedef struct {
    Option option;
    const char *initial;
    const char *limit; /* its key in "hello" */
    size_t offset;     /* of a number, a path or a switch */
    Range range;
    Kind kind;
} Row;

#define PATH(member) .kind = KIND_PATH, .offset = offsetof(Settings, member)
#define SWITCH(member) .kind = KIND_SWITCH, .offset = offsetof(Settings, member)
#define COUNT(member, least, most) .offset = offsetof(Settings, member), .range = {QUANTITY_COUNT, least, most}
#define BYTES(member, least, most) .offset = offsetof(Settings, member), .range = {QUANTITY_BYTES, least, most}
#define TIME(member, least, most) .offset = offsetof(Settings, member), .range = {QUANTITY_MILLISECONDS, least, most}

/* clang-format off */
static const Row rows[] = {
    {{"config", "FILE", "lines of flag = value (default: ~/.config/shaderd/shaderd.conf, if it exists)", 0},
     .kind = KIND_CONFIG},
    {{"listen", "ADDRESS", "unix:PATH, tcp:LOOPBACK:PORT or tls:HOST:PORT; may repeat (default: the user's)", 0},
     .kind = KIND_LISTEN},
    {{"socket-group", "NAME", "a group that may use the Unix sockets too", 0}, .kind = KIND_GROUP},
    {{"tls-cert", "FILE", "the daemon's certificate", 0}, PATH(tls_cert)},
    {{"tls-key", "FILE", "that certificate's key", 0}, PATH(tls_key)},
    {{"tls-ca", "FILE", "the authority that signs clients' certificates", 0}, PATH(tls_ca)},
    {{"metrics", "ADDRESS", "serve Prometheus metrics there, over HTTP", 0}, .kind = KIND_METRICS},
    {{"log-level", "LEVEL", "error, warning, info or debug", 0}, "info", .kind = KIND_LOG_LEVEL},
    {{"cache-dir", "DIR", "the disk cache's folder (default: ~/.cache/shaderd)", 0}, PATH(cache_dir)},
    {{"bundle", "FILE", "serve results from this bundle too; may repeat", 0}, .kind = KIND_BUNDLE},
    {{"workers", "N", "compiler processes (default: one a core, as memory allows, up to 32)", 0},
     COUNT(workers, 1, 1024)},
    {{"background-workers", "N", "more of them, at idle priority (default: as --workers)", 0},
     COUNT(background_workers, 1, 1024)},
    {{"idle-timeout", "TIME", "exit after so long without clients; 0 is never", 0},
     "0", TIME(idle_timeout, 0, 365 * DAY)},
    {{"client-timeout", "TIME", "drop a client that stalls so long within a message, a reply or a handshake", 0},
     "30s", "client_ms", TIME(client_timeout, 1, DAY)},
    {{"client-idle-timeout", "TIME", "drop a client that asks nothing for so long; 0 is never", 0},
     "1h", "client_idle_ms", TIME(client_idle_timeout, 0, 365 * DAY)},
    {{"cache-size", "SIZE", "of the disk cache; 0 turns it off", 0},
     "1G", "disk_cache_bytes", BYTES(cache_size, 0, 16 * TIB)},
    {{"memory-cache-size", "SIZE", "of the memory cache", 0},
     "64M", "memory_cache_bytes", BYTES(memory_cache_size, 0, TIB)},
    {{"module-cache-size", "SIZE", "of the modules kept for requests by digest", 0},
     "32M", "module_cache_bytes", BYTES(module_cache_size, 0, TIB)},
    {{"max-message-size", "SIZE", "of one message", 0},
     "64M", "message_bytes", BYTES(max_message.bytes, KIB, 1024 * MIB)},
    {{"max-message-depth", "N", "nested arrays and maps in a message", 0},
     "16", "message_depth", COUNT(max_message.depth, 3, SCAN_MAX_DEPTH)},
    {{"max-message-objects", "N", "objects in a message", 0},
     "65536", "message_objects", COUNT(max_message.objects, 16, 1 << 22)},
    {{"max-module-size", "SIZE", "of one SPIR-V module", 0},
     "16M", "module_bytes", BYTES(max_module_size, 1, 256 * MIB)},
    {{"max-nesting", "N", "levels of control flow", 0},
     "1023", "nesting", COUNT(max_nesting, 1, 1023)},
    {{"max-nodes", "N", "IR nodes after inlining and unrolling", 0},
     "2000000", "nodes", COUNT(max_nodes, 1, 100000000)},
    {{"max-compile-memory", "SIZE", "for one compile", 0},
     "512M", "compile_bytes", BYTES(max_compile_memory, KIB, TIB)},
    {{"max-compile-time", "TIME", "for one compile", 0},
     "10s", "compile_ms", TIME(max_compile_time, 1, DAY)},
    {{"max-connections", "N", "clients at once", 0},
     "4096", "connections", COUNT(max_connections, 1, 1 << 20)},
    {{"max-in-flight", "N", "unanswered requests, after which a connection is not read", 0},
     "1024", "in_flight", COUNT(max_in_flight, 1, 1 << 20)},
    {{"max-queue-size", "SIZE", "of all waiting requests, after which the answer is busy", 0},
     "256M", "queue_bytes", BYTES(max_queue_size, KIB, TIB)},
    {{"farm", "URL", "send background compiles to a farm, through the broker at nats://HOST:PORT or tls://...", 0},
     .kind = KIND_FARM},
    {{"farm-node", NULL, "also compile for the farm", 0}, SWITCH(farm.is_node)},
    {{"require-farm", NULL, "fail what the farm cannot do, and do not compile it here", 0}, SWITCH(farm.is_required)},
    {{"farm-name", "NAME", "this node's name (default: the host's)", 0}, .kind = KIND_FARM_NAME},
    {{"farm-ca", "FILE", "an authority to trust for the broker's certificate, beside the system's", 0}, PATH(farm.ca)},
    {{"farm-cert", "FILE", "a certificate to show the broker", 0}, PATH(farm.cert)},
    {{"farm-key", "FILE", "that certificate's key", 0}, PATH(farm.key)},
    {{"farm-credentials", "FILE", "a NATS .creds file", 0}, PATH(farm.credentials)},
    {{"farm-timeout", "TIME", "after which a silent broker or node is lost", 0},
     "10s", TIME(farm.timeout, 100, DAY / 24)},
    {{"farm-check", "PERCENT", "of the farm's results to compile here too, and compare", 0},
     "1", COUNT(farm.check_percent, 0, 100)},
    {{"farm-store-size", "SIZE", "a node gives the broker's store this size (default: as it is, or 1G at first)", 0},
     BYTES(farm.store_size, MIB, 16 * TIB)},
    {{"help", NULL, "print this help", 'h'}, .kind = KIND_HELP},
    {{"version", NULL, "print the versions and the compiler's identity", 0}, .kind = KIND_VERSION},
    {{"worker", NULL, "compile for the daemon on standard input; the daemon passes this", 0}, .kind = KIND_WORKER},
    {{"background-worker", NULL, "the same, at idle priority", 0}, .kind = KIND_BACKGROUND_WORKER},
};
/* clang-format on */

enum { ROW_COUNT = sizeof rows / sizeof *rows };
_Static_assert(ROW_COUNT <= 64, "a bit stands for each row");

typedef struct {
    Settings *settings;
    Settings overridden; /* takes the values that a flag beats, which must still be valid */
    const char *path;
    uint64_t keys_given;
} ConfigReader;

static bool set_path(char path[PATH_MAX], const Row *row, const char *text, RpcError *error)
{
    return snprintf(path, PATH_MAX, "%s", text) < PATH_MAX ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "--%s is too long", row->option.name);
}

static bool set_group(Settings *settings, const char *text, RpcError *error)
{
    const struct group *group = getgrnam(text);
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (!group && (*end || number >= SETTINGS_NO_GROUP))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "--socket-group needs a group that exists, not \"%s\"", text);
    settings->socket_group = group ? group->gr_gid : (gid_t)number;
    return true;
}

static bool set_log_level(Settings *settings, const char *text, RpcError *error)
{
    for (settings->log_level = 0; settings->log_level < LOG_LEVEL_COUNT; settings->log_level++)
        if (strcasecmp(text, log_level_names[settings->log_level]) == 0)
            return true;
    return RPC_FAIL(error, RPC_INVALID_REQUEST, "--log-level needs error, warning, info or debug, not \"%s\"", text);
}

static bool set_switch(bool *is_on, const Row *row, const char *text, RpcError *error)
{
    *is_on = strcasecmp(text, "yes") == 0 || strcasecmp(text, "true") == 0;
    return *is_on || strcasecmp(text, "no") == 0 || strcasecmp(text, "false") == 0 ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "--%s needs yes or no, not \"%s\"", row->option.name, text);
}

static bool set(Settings *settings, const Row *row, const char *text, RpcError *error)
{
    void *member = (char *)settings + row->offset;

    switch (row->kind) {
    case KIND_NUMBER: return arguments_read_quantity(&row->option, text, &row->range, member, error);
    case KIND_PATH: return set_path(member, row, text, error);
    case KIND_BUNDLE:
        if (settings->bundle_count == SETTINGS_MAX_BUNDLES)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "--bundle can be given %d times", SETTINGS_MAX_BUNDLES);
        return set_path(settings->bundles[settings->bundle_count++], row, text, error);
    case KIND_LISTEN:
        if (settings->listen_count == SETTINGS_MAX_LISTENERS)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "--listen can be given %d times", SETTINGS_MAX_LISTENERS);
        return address_parse(text, &settings->listen[settings->listen_count++], error);
    case KIND_METRICS: return settings->has_metrics = address_parse(text, &settings->metrics, error);
    case KIND_GROUP: return set_group(settings, text, error);
    case KIND_LOG_LEVEL: return set_log_level(settings, text, error);
    case KIND_SWITCH: return set_switch(member, row, text, error);
    case KIND_FARM: return farm_settings_set_url(&settings->farm, text, error);
    case KIND_FARM_NAME: return farm_settings_set_name(&settings->farm, text, error);
    case KIND_CONFIG: return set_path(settings->config, row, text, error);
    case KIND_HELP: settings->mode = MODE_HELP; break;
    case KIND_VERSION: settings->mode = MODE_VERSION; break;
    case KIND_BACKGROUND_WORKER: settings->is_background = true; /* fall through */
    case KIND_WORKER: settings->mode = MODE_WORK; break;
    }
    return true;
}

bool settings_parse(Settings *settings, char *const *arguments, RpcError *error)
{
    Option options[ROW_COUNT];
    *settings = (Settings){.socket_group = SETTINGS_NO_GROUP};
    for (size_t i = 0; i < ROW_COUNT; i++) {
        options[i] = rows[i].option;
        if (rows[i].initial && !set(settings, &rows[i], rows[i].initial, error))
            return false;
    }

    Arguments rest = {.next = arguments};
    const char *text;
    for (int index; (index = arguments_next(&rest, options, ROW_COUNT, &text, error)) != ARGUMENTS_END;) {
        if (index == ARGUMENTS_OPERAND)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "unexpected argument \"%s\"", text);
        if (index == ARGUMENTS_WRONG || !set(settings, &rows[index], options[index].value ? text : "yes", error))
            return false;
        settings->flags_given |= UINT64_C(1) << index;
    }
    return true;
}

/* The daemon may start anywhere, so a path in a file starts from that file's folder. */
static const char *anchor(const ConfigReader *reader, const Row *row, const char *value, char out[2 * PATH_MAX])
{
    bool is_socket = (row->kind == KIND_LISTEN || row->kind == KIND_METRICS) && strncasecmp(value, "unix:", 5) == 0;
    if (!is_socket && row->kind != KIND_PATH && row->kind != KIND_BUNDLE)
        return value;
    char *path = stpcpy(out, is_socket ? "unix:" : "");
    paths_anchor(reader->path, value + (path - out), path, PATH_MAX + 1);
    return out;
}

static bool set_from_file(void *context, const char *key, const char *value, RpcError *error)
{
    ConfigReader *reader = context;
    const Row *row = rows;
    while (row < rows + ROW_COUNT && (row->kind >= KIND_CONFIG || strcmp(row->option.name, key) != 0))
        row++;
    if (row == rows + ROW_COUNT)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "unknown key \"%s\"", key);

    uint64_t bit = UINT64_C(1) << (row - rows);
    if (reader->keys_given & bit && row->kind != KIND_LISTEN && row->kind != KIND_BUNDLE)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s is set a second time", key);
    if (!*value)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s needs a value: %s", key,
                        row->option.value ? row->option.value : "yes or no");
    reader->keys_given |= bit;

    char anchored[2 * PATH_MAX];
    Settings *settings = reader->settings->flags_given & bit ? &reader->overridden : reader->settings;
    /* The message names the flag, and here it is a key. */
    return set(settings, row, anchor(reader, row, value, anchored), error) ||
           RPC_FAIL(error, error->code, "%s", error->message + strspn(error->message, "-"));
}

bool settings_read_config(Settings *settings, RpcError *error)
{
    char users[PATH_MAX];
    bool is_named = settings->config[0] != '\0';
    if (!is_named && (!paths_user_config(users, error) || access(users, F_OK) != 0))
        return true;

    ConfigReader reader = {.settings = settings, .path = is_named ? settings->config : users};
    return config_read(reader.path, set_from_file, &reader, error);
}

/* There is memory for every worker of both pools to reach its limit at once. */
void settings_fit(Settings *settings, Machine machine)
{
    uint64_t by_memory = MAX(machine.memory / (2 * settings->max_compile_memory), 1);
    if (settings->workers == 0)
        settings->workers = MIN(MIN(machine.cores, by_memory), MOST_DEFAULT_WORKERS);
    if (settings->background_workers == 0)
        settings->background_workers = settings->workers;
}

bool settings_settle(Settings *settings, RpcError *error)
{
    uint64_t descriptors = (uint64_t)machine_descriptor_limit();
    uint64_t own = MIN(OWN_DESCRIPTORS + settings->workers + settings->background_workers, descriptors - 1);
    if (settings->max_connections > descriptors - own) {
        settings->max_connections = descriptors - own;
        log_line("the limit on open files allows only %" PRIu64 " connections", settings->max_connections);
    }
    /* Without a disk cache, the folder is only for crash files. */
    return settings->cache_dir[0] || paths_user_cache(settings->cache_dir, error) || settings->cache_size == 0;
}

void settings_print_help(void)
{
    puts("Usage: shaderd [OPTION]...\n"
         "Compiles SPIR-V to AMD code objects for MessagePack-RPC clients, and caches the results.\n");
    for (const Row *row = rows; row < rows + ROW_COUNT; row++)
        arguments_print_option(&row->option, row->initial);
}

void settings_pack_limits(const Settings *settings, msgpack_packer *packer)
{
    size_t count = 0;
    for (const Row *row = rows; row < rows + ROW_COUNT; row++)
        count += row->limit != NULL;

    msgpack_pack_map(packer, count);
    for (const Row *row = rows; row < rows + ROW_COUNT; row++)
        if (row->limit)
            pack_uint_field(packer, row->limit, *(const uint64_t *)((const char *)settings + row->offset));
}
