/*
 * The worker's loop. It keeps its compiler, its compressor and its buffers from one request to the next.
 */
#include "daemon/worker.h"

#include "daemon/identity.h"
#include "daemon/log.h"
#include "daemon/request.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>
#include <zstd.h>

typedef struct {
    CodegenLimits limits;
    Codegen *codegen;
    ZSTD_CCtx *compressor;
    Inbox inbox;
    Buffer frame, reply;
} Compiler;

static int64_t cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool compress(Compiler *compiler, const CodegenResult *code, RpcResult *result, RpcError *error)
{
    Buffer *frame = &compiler->frame;
    if (!buffer_reserve(frame, ZSTD_compressBound(code->size)))
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    result->binary = frame->data;
    result->binary_size = ZSTD_compress2(compiler->compressor, frame->data, frame->capacity, code->data, code->size);
    return !ZSTD_isError(result->binary_size) ||
           RPC_FAIL(error, RPC_INTERNAL, "zstd failed: %s", ZSTD_getErrorName(result->binary_size));
}

static bool compile(Compiler *compiler, const InboxMessage *message, RpcResult *result, RpcError *error)
{
    RpcCall call;
    Request request;
    if (!rpc_read_call(&message->object, &call, error) ||
        !request_read(&call.params, message->zone, UINT64_MAX, &request, error))
        return false;

    request.input.limits = compiler->limits;
    CodegenResult output;
    int64_t start = cpu_nanoseconds();
    bool compiled = request_compile(&request, compiler->codegen, &output, error);
    result->compile_us = (double)(cpu_nanoseconds() - start) / 1000;
    return compiled && compress(compiler, &output, result, error);
}

/*
 * A blocked read can take its bytes even after SIGKILL was sent, and the daemon would then blame the task for the
 * death. So the wait is in poll, which takes nothing.
 */
static bool receive(Inbox *inbox, InboxMessage *message)
{
    RpcError error;
    InboxStatus status;

    while ((status = inbox_next(inbox, message, &error)) == INBOX_WAITING) {
        size_t size;
        uint8_t *space = inbox_space(inbox, &size);
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1) < 0 && errno == EINTR)
            continue;
        ssize_t count = space ? read(STDIN_FILENO, space, size) : 0;
        if (count <= 0)
            return false;
        inbox_fill(inbox, (size_t)count);
    }
    return status == INBOX_MESSAGE;
}

static bool send_reply(const Buffer *reply)
{
    for (size_t sent = 0; sent < reply->size && !reply->failed;) {
        ssize_t count = write(STDIN_FILENO, reply->data + sent, reply->size - sent);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return !reply->failed;
}

static void serve(Compiler *compiler)
{
    const uint64_t id = 0;
    InboxMessage message;
    RpcError error;

    while (receive(&compiler->inbox, &message)) {
        if (rpc_is_notification(&message.object))
            continue;
        RpcResult result = {.source = RPC_COMPILED};
        if (compile(compiler, &message, &result, &error))
            rpc_write_result(&compiler->reply, id, &result);
        else
            rpc_write_error(&compiler->reply, &id, &error);
        if (!send_reply(&compiler->reply))
            break;
        buffer_clear(&compiler->frame);
        buffer_clear(&compiler->reply);
    }
}

char *const *worker_command(WorkerCommand *command, const Settings *settings, bool is_background)
{
    const struct {
        const char *name;
        uint64_t value;
    } flags[WORKER_FLAG_COUNT] = {{"max-nodes", settings->max_nodes},
                                  {"max-nesting", settings->max_nesting},
                                  {"max-compile-memory", settings->max_compile_memory},
                                  {"max-message-size", settings->max_message.bytes}};

    char **next = command->arguments;
    *next++ = "shaderd";
    *next++ = is_background ? "--background-worker" : "--worker";
    for (size_t i = 0; i < WORKER_FLAG_COUNT; i++) {
        snprintf(command->flags[i], WORKER_FLAG_SIZE, "--%s=%" PRIu64, flags[i].name, flags[i].value);
        *next++ = command->flags[i];
    }
    *next = NULL;
    return command->arguments;
}

int worker_run(const Settings *settings)
{
    /* Only the daemon enforces the time limit, so a compile must not outlive it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "shaderd-worker");

    if (settings->is_background)
        sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});

    Compiler compiler = {
        .limits = {.nodes = (uint32_t)settings->max_nodes,
                   .nesting = (uint32_t)settings->max_nesting,
                   .memory = settings->max_compile_memory},
        .codegen = codegen_create(),
        .compressor = ZSTD_createCCtx(),
    };
    inbox_init(&compiler.inbox, &inbox_wide_limits);
    bool ready = compiler.codegen && compiler.compressor;
    if (ready) {
        ZSTD_CCtx_setParameter(compiler.compressor, ZSTD_c_compressionLevel, IDENTITY_ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(compiler.compressor, ZSTD_c_checksumFlag, 1);
        serve(&compiler);
    } else {
        log_at(LOG_LEVEL_ERROR, "a worker has no memory to start with");
    }

    inbox_free(&compiler.inbox);
    buffer_free(&compiler.frame);
    buffer_free(&compiler.reply);
    ZSTD_freeCCtx(compiler.compressor);
    if (compiler.codegen)
        codegen_destroy(compiler.codegen);
    return ready ? EXIT_SUCCESS : EXIT_FAILURE;
}
