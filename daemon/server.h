/*
 * The daemon's life: listening, serving, and stopping without losing work.
 */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "daemon/settings.h"

/* Serves until a signal, a "stop" call or the idle timeout. Returns false if it cannot start. */
bool server_run(const Settings *settings, RpcError *error);

#endif
