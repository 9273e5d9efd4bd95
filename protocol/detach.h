/*
 * Starts a program that is no child of ours, so its end sends us no SIGCHLD and leaves us no zombie. Nor does it keep
 * anything of ours: no terminal, folder, descriptor, signal setting or scheduling policy.
 */
#ifndef PROTOCOL_DETACH_H
#define PROTOCOL_DETACH_H

#include "protocol/error.h"

/*
 * `arguments` end in NULL, and the first is a path or a name on the PATH. `log` gets the program's standard error, and
 * may be -1. Returns a pipe from its standard output, whose end shows that it has exited, or -1.
 */
int detach_program(char *const *arguments, int log, RpcError *error);

#endif
