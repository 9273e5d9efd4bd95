/*
 * A child process whose standard input is a socket to its parent.
 */
#ifndef DAEMON_PROCESS_H
#define DAEMON_PROCESS_H

#include "protocol/error.h"

#include <stdint.h>
#include <sys/types.h>

/* Returns 0 or an errno. */
int process_spawn(const char *program, char *const *arguments, pid_t *pid, int *socket);

/* Kills it, and returns whether it is gone, with its wait status. Killing one that is exiting does not change that. */
bool process_end(pid_t pid, bool wait, int *status);

/* The error for a compiler that ended with this wait status. */
void process_describe_end(int status, RpcError *error);

uint64_t process_cpu_ms(pid_t pid);

/* Whether it has work to do, though it may be waiting for a core. */
bool process_is_runnable(pid_t pid);

#endif
