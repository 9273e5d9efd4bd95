/*
 * shaderctl replay. It runs a worker of its own under the file's limits, so it needs no daemon and can harm none.
 */
#include "daemon/crash_file.h"
#include "daemon/process.h"
#include "daemon/shaderctl/command.h"
#include "daemon/shaderctl/files.h"
#include "daemon/worker_command.h"
#include "protocol/clock.h"
#include "protocol/launch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

static bool take_result(const CommandLine *line, const msgpack_object *value, RpcError *error)
{
    RpcResult result;
    if (!rpc_read_result(value, &result, error))
        return false;
    log_line("this time it compiled, in %.0f us", result.compile_us);

    Buffer contents = {0};
    bool written = !line->output || command_write_result(line->output, &result, &contents, error);
    buffer_free(&contents);
    return written;
}

static bool rerun(CommandLine *line, const CrashFile *file, RpcError *error)
{
    char path[PATH_MAX];
    const char *program = launch_find_daemon(path);
    WorkerCommand command;
    pid_t pid;
    int socket, status;

    signal(SIGCHLD, SIG_DFL);
    int cause = process_spawn(program, worker_command(&command, &file->settings, false), &pid, &socket);
    if (cause != 0)
        return RPC_FAIL(error, RPC_INTERNAL, "cannot start %s: %s", program, strerror(cause));
    fcntl(socket, F_SETFL, O_NONBLOCK);

    Client *worker = &line->link.client;
    client_init(worker, socket);
    worker->timeout_ms = file->settings.max_compile_time;
    uint64_t deadline = clock_after(worker->timeout_ms);
    msgpack_object value;
    bool compiled = client_call(worker, &file->call, &value, error);
    process_end(pid, true, &status);
    if (compiled)
        return take_result(line, &value, error);

    if (worker->fd < 0 && clock_now() >= deadline)
        rpc_set_error(error, RPC_LIMIT, "the compile took more than %" PRIu64 " ms (max-compile-time)",
                      file->settings.max_compile_time);
    else if (worker->fd < 0)
        process_describe_end(status, error);
    return RPC_FAIL(error, error->code, "this time: %s: %s", rpc_code_names[error->code], error->message);
}

static bool replay(CommandLine *line, const Buffer *contents, RpcError *error)
{
    CrashFile file = {0};
    char identity[IDENTITY_SIZE];
    if (!crash_file_read(contents, &file, error))
        return RPC_FAIL(error, error->code, "%s: %s", line->files[0], error->message);

    log_line("%s: recorded because %s", line->files[0], file.cause);
    if (strcmp(file.compiler, identity_format(identity)) != 0)
        log_at(LOG_LEVEL_WARNING, "that was the compiler %s, and this is %s", file.compiler, identity);
    return rerun(line, &file, error);
}

bool command_replay(CommandLine *line, RpcError *error)
{
    if (line->output && files_are_same(line->files[0], line->output))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the output would overwrite the input, %s", line->files[0]);

    Buffer contents = {0};
    bool done = files_read(line->files[0], &contents, error) && replay(line, &contents, error);
    buffer_free(&contents);
    return done;
}
