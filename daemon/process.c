/*
 * Processes start through posix_spawn, which unlike libuv's fork does not slow down as the memory cache grows.
 */
#include "daemon/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A group of its own keeps the terminal's Ctrl-C from the child, so that it can finish. */
static int spawn_on(int socket, const char *program, char *const *arguments, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    int cause = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (cause == 0)
        cause = posix_spawnp(pid, program, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

int process_spawn(const char *program, char *const *arguments, pid_t *pid, int *socket)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return errno;
    int cause = spawn_on(sockets[1], program, arguments, pid);
    close(sockets[1]);
    if (cause == 0)
        *socket = sockets[0];
    else
        close(sockets[0]);
    return cause;
}

bool process_end(pid_t pid, bool wait, int *status)
{
    pid_t ended;
    *status = 0;
    kill(pid, SIGKILL);
    while ((ended = waitpid(pid, status, wait ? 0 : WNOHANG)) < 0 && errno == EINTR)
        continue;
    return ended != 0;
}

void process_describe_end(int status, RpcError *error)
{
    if (WIFSIGNALED(status))
        rpc_set_error(error, RPC_CRASHED, "the compiler died of signal %d (%s)", WTERMSIG(status),
                      strsignal(WTERMSIG(status)));
    else
        rpc_set_error(error, RPC_CRASHED, "the compiler exited with status %d", WEXITSTATUS(status));
}

uint64_t process_cpu_ms(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (uint64_t)used.tv_sec * 1000 + (uint64_t)used.tv_nsec / 1000000;
}

bool process_is_runnable(pid_t pid)
{
    char path[32], line[128];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const char *after_name = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return after_name && strncmp(after_name, ") R", strlen(") R")) == 0;
}
