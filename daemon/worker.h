/*
 * A worker process: answers "compile" calls on the socket that is its standard input, in order, in the wire's own
 * format. The daemon fills in the result's key itself.
 */
#ifndef DAEMON_WORKER_H
#define DAEMON_WORKER_H

#include "daemon/settings.h"

/* Exits once the daemon has hung up. */
_Noreturn void worker_run(const Settings *settings);

#endif
