/*
 * What a worker can and cannot do. The sandbox is for good, so each attempt has a process of its own.
 */
#include "daemon/sandbox.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool can_map(size_t size, int protection)
{
    return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

static bool use_memory(void)
{
    return can_map(512 << 20, PROT_READ | PROT_WRITE);
}

static bool use_too_much_memory(void)
{
    return can_map((size_t)4 << 30, PROT_READ | PROT_WRITE);
}

static bool map_code(void)
{
    return can_map(4096, PROT_READ | PROT_EXEC);
}

static bool look_at_files(void)
{
    return access("/dev/null", F_OK) == 0 || open("/dev/null", O_RDONLY) >= 0;
}

static bool make_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
}

static bool make_process(void)
{
    return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) >= 0;
}

static pid_t test_process;

static bool signal_another(void)
{
    return kill(test_process, 0) == 0 || tgkill(test_process, test_process, 0) == 0;
}

static bool give_up(void)
{
    abort();
}

static int status_of(bool (*attempt)(void))
{
    Settings settings;
    RpcError error;
    int status;
    cr_assert(settings_parse(&settings, (char *[]){NULL}, &error));
    test_process = getpid();

    pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, SIG_DFL);
        sandbox_enter(&settings);
        _exit(attempt());
    }
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

Test(sandbox, a_worker_has_its_memory_and_nothing_else)
{
    bool (*const denied[])(void) = {use_too_much_memory, map_code,     look_at_files,
                                    make_socket,         make_process, signal_another};
    cr_assert_eq(status_of(use_memory), W_EXITCODE(true, 0));
    for (size_t i = 0; i < sizeof denied / sizeof *denied; i++)
        cr_assert_eq(status_of(denied[i]), W_EXITCODE(false, 0), "attempt %zu", i);
}

Test(sandbox, a_failed_assertion_still_shows_as_one)
{
    int status = status_of(give_up);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT, "status %#x", status);
}
