/*
 * Linux's scheduling classes. glibc has no call for those of I/O, nor for a time slice.
 */
#include "daemon/priority.h"

#include <linux/ioprio.h>
#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LOW_NICE = 10, LONG_SLICE_NS = 20 * 1000 * 1000 };

/* The kernel's sched_attr, whose header clashes with glibc's. */
typedef struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice_ns, deadline_ns, period_ns;
} SchedulingAttributes;

void priority_idle_cpu(void)
{
    setpriority(PRIO_PROCESS, 0, PRIO_MAX);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
}

/* From Linux 6.12 on, a running thread keeps its core unless the one that wakes has a shorter time slice. */
void priority_low_cpu(void)
{
    SchedulingAttributes attributes = {.size = sizeof attributes,
                                       .policy = SCHED_BATCH,
                                       .nice = getpriority(PRIO_PROCESS, 0) + LOW_NICE,
                                       .slice_ns = LONG_SLICE_NS};
    if (sched_getscheduler(0) != SCHED_IDLE)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* The way back is to the class of the main thread, which never changes its own. */
void priority_set_idle_io(bool is_idle)
{
    long priority =
        is_idle ? IOPRIO_CLASS_IDLE << IOPRIO_CLASS_SHIFT : syscall(SYS_ioprio_get, IOPRIO_WHO_PROCESS, getpid());
    syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, priority >> IOPRIO_CLASS_SHIFT == IOPRIO_CLASS_NONE ? 0 : priority);
}
