/*
 * How much of the machine this process may use.
 */
#ifndef DAEMON_MACHINE_H
#define DAEMON_MACHINE_H

#include <stdint.h>

typedef struct {
    uint64_t cores;
    uint64_t memory; /* in bytes */
} Machine;

/* By the hardware, the CPU affinity and the control groups. */
Machine machine_measure(void);

/* Applies the limits of the groups that the file `membership` lists, and of all above them, in either version. */
void machine_apply_groups(Machine *machine, const char *membership, const char *mount);

/* Raises it first, as far as is allowed. */
int machine_descriptor_limit(void);

#endif
