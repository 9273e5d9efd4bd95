/*
 * The daemon's flags. docs/service.md lists them.
 */
#ifndef DAEMON_SETTINGS_H
#define DAEMON_SETTINGS_H

#include "protocol/address.h"
#include "protocol/pack.h"
#include "protocol/scan.h"

#include <limits.h>

enum { SETTINGS_MAX_LISTENERS = 16 };

typedef enum { MODE_SERVE, MODE_WORK, MODE_HELP, MODE_VERSION } Mode;

/* Sizes are in bytes and times in milliseconds. */
typedef struct {
    Mode mode;
    Address listen[SETTINGS_MAX_LISTENERS];
    size_t listen_count;
    char cache_dir[PATH_MAX];
    bool is_background; /* of a worker */
    uint64_t workers, background_workers, idle_timeout;
    uint64_t cache_size, memory_cache_size, module_cache_size;
    ScanLimits max_message;
    uint64_t max_module_size, max_nesting, max_nodes, max_compile_memory, max_compile_time;
    uint64_t max_connections, max_in_flight, max_queue_size;
} Settings;

/* `arguments` starts after the program's name, and ends in NULL. A failure is wrong usage. */
bool settings_parse(Settings *settings, char *const *arguments, RpcError *error);

/* Fills in the address and the cache folder, if no flag gave them. */
bool settings_choose_paths(Settings *settings, RpcError *error);

void settings_print_help(void);

/* Writes the map of limits for "hello". */
void settings_pack_limits(const Settings *settings, msgpack_packer *packer);

#endif
