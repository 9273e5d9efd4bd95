/*
 * Starting the user's daemon. Any number of shaderctl may do so at once: one daemon gets the socket, the others exit,
 * and everyone connects to the winner.
 */
#include "daemon/shaderctl/link.h"

#include "daemon/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define IDLE_TIMEOUT "5m"

enum {
    CALL_ATTEMPTS = 3, /* the user's daemon may be stopping just as we call */
    START_ATTEMPTS = 20 * 1000,
    START_PAUSE_NS = 500 * 1000,
    LARGEST_LOG = 1 << 20,
};

bool link_connect(Link *link, RpcError *error)
{
    if (!link->is_named && !paths_user_socket(&link->address, error))
        return false;

    char text[ADDRESS_TEXT_SIZE];
    int cause = client_connect(&link->client, &link->address, link->timeout_ms);
    return cause == 0 || RPC_FAIL(error, cause == ENOENT || cause == ECONNREFUSED ? RPC_NOT_FOUND : RPC_INTERNAL,
                                  "no daemon answers at %s: %s", address_format(&link->address, text), strerror(cause));
}

/* The shaderd beside this program has its identity. Without one, the PATH is searched. */
static const char *find_daemon(char path[PATH_MAX])
{
    static const char name[] = "shaderd";
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof name);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (!slash)
        return name;
    memcpy(slash + 1, name, sizeof name);
    return access(path, X_OK) == 0 ? path : name;
}

/* The daemon keeps nothing of ours: no terminal, no folder, and no pipe for whose end a caller might be waiting. */
static bool spawn_daemon(const Address *address, int log, pid_t *pid, RpcError *error)
{
    char path[PATH_MAX], text[ADDRESS_TEXT_SIZE];
    const char *program = find_daemon(path);
    address_format(address, text);
    char *const arguments[] = {(char *)program, "--listen", text, "--idle-timeout", IDLE_TIMEOUT, NULL};

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &none);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&actions, "/");

    int cause = posix_spawnp(pid, program, &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause == 0 || RPC_FAIL(error, RPC_INTERNAL, "cannot start %s: %s", program, strerror(cause));
}

/* What the daemon logged from `start` on says why it exited. */
static bool wait_for_daemon(Link *link, pid_t pid, int log, off_t start, RpcError *error)
{
    for (int attempt = 0; attempt < START_ATTEMPTS; attempt++) {
        nanosleep(&(struct timespec){.tv_nsec = START_PAUSE_NS}, NULL);
        bool exited = waitpid(pid, NULL, WNOHANG) != 0;
        if (client_connect(&link->client, &link->address, link->timeout_ms) == 0)
            return true;
        if (exited) {
            char text[RPC_MESSAGE_SIZE / 2] = "";
            bool said = pread(log, text, sizeof text - 1, start) > 0;
            return RPC_FAIL(error, RPC_BUSY, "the daemon exited at once%s%.*s", said ? ": " : "",
                            (int)strcspn(text, "\n"), text);
        }
    }
    return RPC_FAIL(error, RPC_INTERNAL, "the daemon started, but does not listen on %s", link->address.local.sun_path);
}

static bool start_daemon(Link *link, RpcError *error)
{
    char path[ADDRESS_TEXT_SIZE];
    snprintf(path, sizeof path, "%s.log", link->address.local.sun_path);
    int log = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (log < 0)
        return RPC_FAIL(error, RPC_INTERNAL, "cannot open the daemon's log %s: %s", path, strerror(errno));

    off_t start = lseek(log, 0, SEEK_END);
    if (start > LARGEST_LOG && ftruncate(log, 0) == 0)
        start = 0;
    pid_t pid;
    bool started = spawn_daemon(&link->address, log, &pid, error) && wait_for_daemon(link, pid, log, start, error);
    close(log);
    return started;
}

bool link_call(Link *link, const Buffer *call, msgpack_object *value, RpcError *error)
{
    for (int attempt = 1;; attempt++) {
        bool connected = link_connect(link, error);
        if (!connected && !link->is_named && error->code == RPC_NOT_FOUND)
            connected = start_daemon(link, error);
        if (connected && client_call(&link->client, call, value, error))
            return true;
        if (link->is_named || error->code != RPC_BUSY || attempt == CALL_ATTEMPTS)
            return false;
    }
}
