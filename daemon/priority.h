/*
 * Giving way to other work. Each call is about the calling thread, and a refusal is ignored.
 */
#ifndef DAEMON_PRIORITY_H
#define DAEMON_PRIORITY_H

#include <stdbool.h>

/* Runs only when a core has nothing else to do. There is no way back. */
void priority_idle_cpu(void);

/* Keeps its fair share, but does not push another thread aside when it wakes. */
void priority_batch_cpu(void);

/* While set, its reads and writes wait for everyone else's. */
void priority_set_idle_io(bool is_idle);

#endif
