/*
 * The handler for SIGBUS. Once it returns, the access that faulted runs again.
 */
#include "cache/mapping.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local volatile sig_atomic_t is_inside;
static atomic_uint losses;
static size_t page_size;

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;

    if (is_inside && info->si_code == BUS_ADRERR &&
        mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
        losses++;
    } else {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = saved_errno;
}

void cache_mapping_guard(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, NULL);
}

void cache_mapping_enter(void)
{
    is_inside = true;
}

void cache_mapping_leave(void)
{
    is_inside = false;
}

unsigned cache_mapping_losses(void)
{
    return losses;
}
