/*
 * Linux's scheduling classes. glibc has no call for those of I/O.
 */
#include "daemon/priority.h"

#include <linux/ioprio.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

void priority_idle_cpu(void)
{
    setpriority(PRIO_PROCESS, 0, PRIO_MAX);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
}

void priority_batch_cpu(void)
{
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

/* The way back is to the class of the main thread, which never changes its own. */
void priority_set_idle_io(bool is_idle)
{
    long priority =
        is_idle ? IOPRIO_CLASS_IDLE << IOPRIO_CLASS_SHIFT : syscall(SYS_ioprio_get, IOPRIO_WHO_PROCESS, getpid());
    syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, priority >> IOPRIO_CLASS_SHIFT == IOPRIO_CLASS_NONE ? 0 : priority);
}
