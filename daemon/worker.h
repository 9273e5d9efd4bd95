/*
 * A worker process: answers "compile" calls on the socket that is its standard input, one at a time, in the wire's own
 * format. The daemon fills in the result's key itself.
 */
#ifndef DAEMON_WORKER_H
#define DAEMON_WORKER_H

#include "daemon/settings.h"

enum { WORKER_FLAG_COUNT = 4, WORKER_FLAG_SIZE = 48 };

typedef struct {
    char flags[WORKER_FLAG_COUNT][WORKER_FLAG_SIZE];
    char *arguments[WORKER_FLAG_COUNT + 3];
} WorkerCommand;

/* The arguments that make shaderd a worker with these settings' limits. They point into `command`. */
char *const *worker_command(WorkerCommand *command, const Settings *settings, bool is_background);

/* Returns the exit status, once the daemon has hung up. */
int worker_run(const Settings *settings);

#endif
