/*
 * A worker process: answers "compile" calls on the socket that is its standard input, one at a time, in the wire's own
 * format. The daemon passes on a client's message as it came, and fills in the result's key itself.
 */
#ifndef DAEMON_WORKER_H
#define DAEMON_WORKER_H

#include "daemon/settings.h"

/* Returns the exit status, once the daemon has hung up. */
int worker_run(const Settings *settings);

#endif
