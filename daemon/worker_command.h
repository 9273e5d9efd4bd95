/*
 * The limits on one compile, as a worker's command line and as a crash file's note.
 */
#ifndef DAEMON_WORKER_COMMAND_H
#define DAEMON_WORKER_COMMAND_H

#include "daemon/settings.h"

enum { WORKER_LIMIT_COUNT = 5, WORKER_FLAG_SIZE = 48 };

typedef struct {
    char flags[WORKER_LIMIT_COUNT][WORKER_FLAG_SIZE];
    char *arguments[WORKER_LIMIT_COUNT + 3];
} WorkerCommand;

/* The arguments that make shaderd a worker. They point into `command`. */
char *const *worker_command(WorkerCommand *command, const Settings *settings, bool is_background);

/* A map by the flags' names. Reading fails if it lacks one, and sets no other member of the settings. */
void worker_pack_limits(const Settings *settings, msgpack_packer *packer);
bool worker_read_limits(const msgpack_object *map, Settings *settings);

#endif
