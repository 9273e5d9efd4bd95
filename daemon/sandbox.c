/*
 * Resource limits, and a seccomp filter that lists the system calls allowed. Any other fails with EPERM and does not
 * kill, since another C library may try a call that it can do without.
 */
#include "daemon/sandbox.h"

#include "daemon/log.h"
#include "daemon/priority.h"

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SPARE_ADDRESS_SPACE = 64 << 20 };

static void lower_limit(int resource, uint64_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && most < limit.rlim_cur)
        limit.rlim_cur = most;
    limit.rlim_max = limit.rlim_cur;
    setrlimit(resource, &limit);
}

/* Measured, since a sanitizer has reserved terabytes by now. 0 if it is unknown. */
static uint64_t address_space_in_use(void)
{
    unsigned long pages = 0;
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return 0;
    int found = fscanf(file, "%lu", &pages);
    fclose(file);
    return found == 1 ? pages * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

/* When memory runs out, the kernel should take a worker and not the game. */
static void volunteer_for_oom(void)
{
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (!file)
        return;
    fputs("1000", file);
    fclose(file);
}

/* The compiler keeps to its own limit. This one allows for its arena's slack, and for buffers that grow by doubling. */
static void limit_resources(const Settings *settings)
{
    lower_limit(RLIMIT_AS, address_space_in_use() + 2 * settings->max_compile_memory + 4 * settings->max_message.bytes +
                               SPARE_ADDRESS_SPACE);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_NPROC, 0);
    lower_limit(RLIMIT_NOFILE, STDERR_FILENO + 1);
}

/* Returns 0 or a negative errno. */
static int filter_calls(void)
{
    /* clang-format off */
    static const int plain_calls[] = {
        SCMP_SYS(read), SCMP_SYS(write), SCMP_SYS(poll), SCMP_SYS(ppoll), SCMP_SYS(restart_syscall),
        SCMP_SYS(brk), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(madvise),
        SCMP_SYS(clock_gettime), SCMP_SYS(exit), SCMP_SYS(exit_group),
        SCMP_SYS(sysinfo), /* qsort asks for the size of memory */
        SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn), /* for abort */
        SCMP_SYS(futex), SCMP_SYS(sched_yield), SCMP_SYS(sigaltstack), /* for sanitizers */
    };
    /* clang-format on */
    const struct {
        int call;
        struct scmp_arg_cmp condition;
    } guarded_calls[] = {
        {SCMP_SYS(mmap), {2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0}},
        {SCMP_SYS(mprotect), {2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0}},
        {SCMP_SYS(tgkill), {0, SCMP_CMP_EQ, (scmp_datum_t)getpid(), 0}}, /* for abort */
    };

    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int outcome = filter ? 0 : -ENOSYS;
    for (size_t i = 0; i < sizeof plain_calls / sizeof *plain_calls && outcome == 0; i++)
        outcome = seccomp_rule_add(filter, SCMP_ACT_ALLOW, plain_calls[i], 0);
    for (size_t i = 0; i < sizeof guarded_calls / sizeof *guarded_calls && outcome == 0; i++)
        outcome = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, guarded_calls[i].call, 1, &guarded_calls[i].condition);
    if (outcome == 0)
        outcome = seccomp_load(filter);
    seccomp_release(filter);
    return outcome;
}

void sandbox_enter(const Settings *settings)
{
    /* Only the daemon enforces the time limit, so a compile must not outlive it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "shaderd-worker");
    closefrom(STDERR_FILENO + 1);
    volunteer_for_oom();
    limit_resources(settings);
    if (settings->is_background) {
        priority_set_idle_io(true);
        priority_idle_cpu();
    }

    int outcome = filter_calls();
    if (outcome != 0)
        log_at(LOG_LEVEL_WARNING, "a worker runs without seccomp: %s", strerror(-outcome));
}
