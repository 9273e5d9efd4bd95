/*
 * Any number of clients may start a daemon at once: one daemon gets the socket, the others exit, and everyone connects
 * to the winner.
 */
#include "protocol/launch.h"

#include "protocol/clock.h"
#include "protocol/detach.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define IDLE_TIMEOUT "5m"

enum { START_TIMEOUT_MS = 10 * 1000, START_PAUSE_MS = 1, LARGEST_LOG = 1 << 20 };

static const char daemon_name[] = "shaderd";

const char *launch_folder_from(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && value[0] == '/' ? value : NULL;
}

/* In a shared folder such as /tmp, another user could have made ours first, to answer in our daemon's place. */
static bool make_private_folder(const char *path)
{
    struct stat status;
    return (mkdir(path, S_IRWXU) == 0 || errno == EEXIST) && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

bool launch_user_socket(const char *identity, Address *address, RpcError *error)
{
    const char *parents[] = {launch_folder_from("XDG_RUNTIME_DIR"), launch_folder_from("TMPDIR"), "/tmp"};
    char folder[ADDRESS_TEXT_SIZE], text[2 * ADDRESS_TEXT_SIZE];

    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
        if (!parents[i])
            continue;
        snprintf(folder, sizeof folder, "%s/shaderd-%u", parents[i], geteuid());
        snprintf(text, sizeof text, "unix:%s/%s", folder, identity);
        if (address_parse(text, address, error) && make_private_folder(folder))
            return true;
    }
    return RPC_FAIL(error, RPC_INTERNAL, "%s is not a folder that is this user's alone; set XDG_RUNTIME_DIR", folder);
}

/* `way` leads from the folder of `neighbour` to the daemon's. */
static bool is_near(const char *neighbour, const char *way, char path[PATH_MAX])
{
    char real[PATH_MAX];
    struct stat status;
    if (!realpath(neighbour, real))
        return false;
    return snprintf(path, PATH_MAX, "%.*s/%s%s", (int)(strrchr(real, '/') - real), real, way, daemon_name) < PATH_MAX &&
           strcmp(path, real) != 0 && access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *launch_find_daemon(char path[PATH_MAX])
{
    Dl_info library;
    if (is_near("/proc/self/exe", "", path))
        return path;

    /* Where we are linked statically, the name is argv[0], which proves nothing. */
    bool is_shared = dladdr(daemon_name, &library) && library.dli_fname && strstr(library.dli_fname, "/libshaderd.so");
    if (is_shared && (is_near(library.dli_fname, "", path) || is_near(library.dli_fname, LIBDIR_TO_BINDIR "/", path)))
        return path;
    return daemon_name;
}

/* Reads a line, or as much of one as fits. */
static bool read_line(const Client *client, int fd, char *text, size_t capacity, RpcError *error)
{
    size_t used = 0;
    for (ssize_t count = 1; count > 0 && used < capacity - 1 && !memchr(text, '\n', used);) {
        if (!client_wait(client, fd, POLLIN, client->timeout_ms, error))
            return false;
        count = read(fd, text + used, capacity - 1 - used);
        used += count > 0 ? (size_t)count : 0;
    }
    text[used] = '\0';
    return true;
}

bool launch_ask_identity(const Client *client, const char *program, char identity[LAUNCH_IDENTITY_SIZE],
                         RpcError *error)
{
    char line[RPC_MESSAGE_SIZE], end = 0;
    int output = detach_program((char *const[]){(char *)program, "--version", NULL}, -1, error);
    if (output < 0)
        return false;
    bool answered = read_line(client, output, line, sizeof line, error);
    close(output);
    if (!answered)
        return false;

    const char *last = strstr(line, ", compiler ");
    return (last && sscanf(last, ", compiler %63[-.0-9a-z]%c", identity, &end) == 2 && end == ')') ||
           RPC_FAIL(error, RPC_INTERNAL, "%s is not shaderd, or cannot run here: its --version names no compiler",
                    program);
}

static bool has_exited(int output)
{
    char ignored[256];
    return poll(&(struct pollfd){.fd = output, .events = POLLIN}, 1, 0) > 0 &&
           read(output, ignored, sizeof ignored) == 0;
}

/* What the daemon logged from `start` on says why it exited. */
static bool wait_for_daemon(Client *client, const Address *address, int output, int log, off_t start, RpcError *error)
{
    for (uint64_t end = clock_after(START_TIMEOUT_MS); clock_now() < end;) {
        if (!client_wait(client, -1, 0, START_PAUSE_MS, error))
            return false;
        bool exited = has_exited(output);
        if (client_connect(client, address, NULL, error))
            return true;
        if (exited) {
            char text[RPC_MESSAGE_SIZE / 2] = "";
            bool said = log >= 0 && pread(log, text, sizeof text - 1, start) > 0;
            return RPC_FAIL(error, RPC_BUSY, "the daemon exited at once%s%.*s", said ? ": " : "",
                            (int)strcspn(text, "\n"), text);
        }
    }
    return RPC_FAIL(error, RPC_INTERNAL, "the daemon started, but does not listen on %s", address->local.sun_path);
}

/* A log that cannot be opened, as on a full disk, is no reason to go without a daemon. */
static bool start_daemon(Client *client, const Address *address, const char *program, RpcError *error)
{
    char path[ADDRESS_TEXT_SIZE], text[ADDRESS_TEXT_SIZE];
    snprintf(path, sizeof path, "%s.log", address->local.sun_path);
    int log = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    off_t start = log < 0 ? 0 : lseek(log, 0, SEEK_END);
    if (start > LARGEST_LOG && ftruncate(log, 0) == 0)
        start = 0;

    address_format(address, text);
    char *const arguments[] = {(char *)program, "--listen", text, "--idle-timeout", IDLE_TIMEOUT, NULL};
    int output = detach_program(arguments, log, error);
    bool started = output >= 0 && wait_for_daemon(client, address, output, log, start, error);
    if (output >= 0)
        close(output);
    if (log >= 0)
        close(log);
    return started;
}

bool launch_connect(Client *client, const Address *address, const char *program, RpcError *error)
{
    if (address->any.sa_family != AF_UNIX || address->local.sun_path[0] != '/')
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a daemon can be started only at unix:PATH, with an absolute path");
    return client_connect(client, address, NULL, error) ||
           (error->code == RPC_NOT_FOUND && start_daemon(client, address, program, error));
}
