/*
 * What confines a worker. It compiles untrusted modules, so it can only use memory and the streams that it was given.
 */
#ifndef DAEMON_SANDBOX_H
#define DAEMON_SANDBOX_H

#include "daemon/settings.h"

/* For the calling process, and for good. Where the kernel has no seccomp, it warns and keeps the other limits. */
void sandbox_enter(const Settings *settings);

#endif
