/*
 * The daemon's settings, from flags and from the config file. docs/service.md lists them.
 */
#ifndef DAEMON_SETTINGS_H
#define DAEMON_SETTINGS_H

#include "daemon/farm/settings.h"
#include "daemon/log.h"
#include "daemon/machine.h"
#include "protocol/address.h"
#include "protocol/pack.h"
#include "protocol/scan.h"

#include <limits.h>

enum { SETTINGS_MAX_LISTENERS = 16, SETTINGS_MAX_BUNDLES = 16 };

#define SETTINGS_NO_GROUP ((gid_t)-1)

typedef enum { MODE_SERVE, MODE_WORK, MODE_HELP, MODE_VERSION } Mode;

/* Sizes are in bytes and times in milliseconds. A path is empty if it was not given. */
typedef struct {
    Mode mode;
    bool is_background; /* of a worker */
    uint64_t flags_given;
    char config[PATH_MAX];
    LogLevel log_level;

    Address listen[SETTINGS_MAX_LISTENERS], metrics;
    size_t listen_count;
    bool has_metrics;
    gid_t socket_group;
    char tls_cert[PATH_MAX], tls_key[PATH_MAX], tls_ca[PATH_MAX];

    char cache_dir[PATH_MAX], bundles[SETTINGS_MAX_BUNDLES][PATH_MAX];
    size_t bundle_count;
    uint64_t cache_size, memory_cache_size, module_cache_size;
    uint64_t workers, background_workers;
    uint64_t idle_timeout, client_timeout, client_idle_timeout;

    ScanLimits max_message;
    uint64_t max_module_size, max_nesting, max_nodes, max_compile_memory, max_compile_time;
    uint64_t max_connections, max_in_flight, max_queue_size;

    FarmSettings farm;
} Settings;

/* `arguments` starts after the program's name, and ends in NULL. In these two, a failure is wrong usage. */
bool settings_parse(Settings *settings, char *const *arguments, RpcError *error);

/* Sets what no flag did. Only a file that --config names has to exist. */
bool settings_read_config(Settings *settings, RpcError *error);

/* Sizes the pools that were not given a size. */
void settings_fit(Settings *settings, Machine machine);

/* Chooses the cache's folder if none was given, and has the limit on connections fit that on descriptors. */
bool settings_settle(Settings *settings, RpcError *error);

void settings_print_help(void);

/* Writes the map of limits for "hello". */
void settings_pack_limits(const Settings *settings, msgpack_packer *packer);

#endif
