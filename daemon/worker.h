/*
 * A worker process: answers "compile" calls on the socket that is its standard input, in order, in the wire's own
 * format. The daemon fills in the result's key itself.
 *
 * Compressing a module for the disk costs a third of its compile, so a background worker does that too, at its idle
 * priority. Bit i of a call's id asks for stage i of the canonical request, whose frame then follows that of the code.
 */
#ifndef DAEMON_WORKER_H
#define DAEMON_WORKER_H

#include "daemon/settings.h"

/* Exits once the daemon has hung up. */
_Noreturn void worker_run(const Settings *settings);

#endif
