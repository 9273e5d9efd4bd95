/*
 * Whether the daemon still has what a warm-up gave it.
 */
#ifndef DAEMON_SHADERCTL_WARM_RETENTION_H
#define DAEMON_SHADERCTL_WARM_RETENTION_H

#include "daemon/shaderctl/link.h"

/* Waits until they are written, and says what is amiss, or else "". A daemon that cannot be asked gives no warning. */
void retention_check(Link *link, uint64_t results, char warning[RPC_MESSAGE_SIZE]);

#endif
