/*
 * One table of the settings that a worker shares with its daemon.
 */
#include "daemon/worker_command.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *name;
    size_t offset;
} limits[WORKER_LIMIT_COUNT] = {
    {"max-nodes", offsetof(Settings, max_nodes)},
    {"max-nesting", offsetof(Settings, max_nesting)},
    {"max-compile-memory", offsetof(Settings, max_compile_memory)},
    {"max-compile-time", offsetof(Settings, max_compile_time)},
    {"max-message-size", offsetof(Settings, max_message.bytes)},
};

static uint64_t value_of(const Settings *settings, size_t index)
{
    return *(const uint64_t *)((const char *)settings + limits[index].offset);
}

char *const *worker_command(WorkerCommand *command, const Settings *settings, bool is_background)
{
    char **next = command->arguments;
    *next++ = "shaderd";
    *next++ = is_background ? "--background-worker" : "--worker";
    for (size_t i = 0; i < WORKER_LIMIT_COUNT; i++) {
        const char *unit = limits[i].offset == offsetof(Settings, max_compile_time) ? "ms" : "";
        snprintf(command->flags[i], WORKER_FLAG_SIZE, "--%s=%" PRIu64 "%s", limits[i].name, value_of(settings, i),
                 unit);
        *next++ = command->flags[i];
    }
    *next = NULL;
    return command->arguments;
}

void worker_pack_limits(const Settings *settings, msgpack_packer *packer)
{
    msgpack_pack_map(packer, WORKER_LIMIT_COUNT);
    for (size_t i = 0; i < WORKER_LIMIT_COUNT; i++)
        pack_uint_field(packer, limits[i].name, value_of(settings, i));
}

bool worker_read_limits(const msgpack_object *map, Settings *settings)
{
    for (size_t i = 0; i < WORKER_LIMIT_COUNT; i++) {
        const msgpack_object *value = pack_find(map, limits[i].name, MSGPACK_OBJECT_POSITIVE_INTEGER);
        if (!value)
            return false;
        *(uint64_t *)((char *)settings + limits[i].offset) = value->via.u64;
    }
    return true;
}
