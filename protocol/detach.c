/*
 * A go-between spawns the program and exits. It is cloned as vfork would, so that a large game's memory is not copied,
 * but with no exit signal. Only a process that never calls exec stays that quiet, hence the two steps.
 */
#include "protocol/detach.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 64 << 10 };

typedef struct {
    const char *path;
    char *const *arguments;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
} Spawn;

/* glibc's other name for clone. ThreadSanitizer replaces the usual one, and takes every child of it for a fork's. */
int clone_directly(int (*function)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

/* Exits with 0 or an errno. It runs in our memory, while the thread that cloned it is suspended. */
static int go_between(void *context)
{
    const Spawn *spawn = context;
    pid_t pid;
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    return posix_spawnp(&pid, spawn->path, &spawn->actions, &spawn->attributes, spawn->arguments, environ);
}

/* Returns 0 or an errno. Signals are blocked, lest one of our handlers run in the go-between. */
static int run_go_between(Spawn *spawn)
{
    alignas(max_align_t) char stack[STACK_SIZE];
    sigset_t all, before;
    int status = 0;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = clone_directly(go_between, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_FILES, spawn);
    int cause = pid < 0 ? errno : 0;
    if (pid > 0)
        waitpid(pid, &status, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause ? cause : WEXITSTATUS(status);
}

static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
}

/* If we run without standard streams, either descriptor may have a standard number, so `output` steps aside first. */
static int arrange_files(posix_spawn_file_actions_t *actions, int output, int log)
{
    int aside = log == STDERR_FILENO + 1 ? log + 1 : STDERR_FILENO + 1;
    bool failed = posix_spawn_file_actions_adddup2(actions, output, aside) ||
                  (log >= 0 ? posix_spawn_file_actions_adddup2(actions, log, STDERR_FILENO)
                            : posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)) ||
                  posix_spawn_file_actions_adddup2(actions, aside, STDOUT_FILENO) ||
                  posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
                  posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1) ||
                  posix_spawn_file_actions_addchdir_np(actions, "/");
    return failed ? ENOMEM : 0;
}

static int spawn_program(char *const *arguments, int output, int log)
{
    char absolute[PATH_MAX];
    Spawn spawn = {.path = arguments[0], .arguments = arguments};
    if (strchr(spawn.path, '/') && !(spawn.path = realpath(spawn.path, absolute)))
        return errno;

    posix_spawnattr_init(&spawn.attributes);
    posix_spawn_file_actions_init(&spawn.actions);
    reset_signals(&spawn.attributes);
    int cause = arrange_files(&spawn.actions, output, log);
    if (cause == 0)
        cause = run_go_between(&spawn);
    posix_spawn_file_actions_destroy(&spawn.actions);
    posix_spawnattr_destroy(&spawn.attributes);
    return cause;
}

int detach_program(char *const *arguments, int log, RpcError *error)
{
    int ends[2], cause;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        cause = errno;
    } else {
        cause = spawn_program(arguments, ends[1], log);
        close(ends[1]);
        if (cause == 0)
            return ends[0];
        close(ends[0]);
    }
    rpc_set_error(error, RPC_INTERNAL, "cannot start %s: %s", arguments[0], strerror(cause));
    return -1;
}
