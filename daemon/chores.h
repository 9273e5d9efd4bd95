/*
 * The method "cache".
 */
#ifndef DAEMON_CHORES_H
#define DAEMON_CHORES_H

#include "daemon/caller.h"
#include "daemon/store.h"

/* Replies once, now or later. */
void chores_start(Store *store, Ticket ticket, RpcCacheAction action);

#endif
