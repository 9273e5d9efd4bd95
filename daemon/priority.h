/*
 * Giving way to other work. Each call is about the calling thread, and a refusal is ignored.
 */
#ifndef DAEMON_PRIORITY_H
#define DAEMON_PRIORITY_H

#include <stdbool.h>

/* Runs only when a core has nothing else to do. There is no way back. */
void priority_idle_cpu(void);

/* Steps aside for a thread that wakes, but keeps about a tenth of a busy core. There is no way back either. */
void priority_low_cpu(void);

/* While set, its reads and writes wait for everyone else's. */
void priority_set_idle_io(bool is_idle);

#endif
