/*
 * The worker's loop. It keeps its compiler, its compressor and its buffers from one request to the next.
 * Replies wait while more calls do, so that a batch wakes the daemon once.
 */
#include "daemon/worker.h"

#include "cache/inputs.h"
#include "daemon/identity.h"
#include "daemon/log.h"
#include "daemon/request.h"
#include "daemon/sandbox.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <zstd.h>

enum { MOST_HELD_US = 5000 };

typedef struct {
    CodegenLimits limits;
    bool is_background;
    Codegen *codegen;
    ZSTD_CCtx *compressor;
    CachePacker packer;
    Inbox inbox;
    Buffer frames, replies;
    double held_us; /* of the compiles whose replies are unsent */
} Compiler;

static int64_t cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool compress(Compiler *compiler, const CodegenResult *code, RpcError *error)
{
    Buffer *frames = &compiler->frames;
    if (!buffer_reserve(frames, ZSTD_compressBound(code->size)))
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    size_t size = ZSTD_compress2(compiler->compressor, frames->data, frames->capacity, code->data, code->size);
    if (ZSTD_isError(size))
        return RPC_FAIL(error, RPC_INTERNAL, "zstd failed: %s", ZSTD_getErrorName(size));
    frames->size = size;
    return true;
}

/* Those that it has no memory for are left to the daemon. */
static void pack_modules(Compiler *compiler, const CodegenRequest *input, uint64_t stages)
{
    for (size_t i = 0; i < input->stage_count; i++) {
        if (!(stages >> i & 1))
            continue;
        CacheModule module = {.spirv = input->stages[i].spirv, .size = input->stages[i].spirv_size};
        CacheEntry *packed = cache_pack_module(&compiler->packer, &module);
        if (!packed)
            return;
        buffer_append(&compiler->frames, packed->data, packed->size);
        free(packed);
    }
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
    if (!compiled || !compress(compiler, &output, error))
        return false;

    if (compiler->is_background)
        pack_modules(compiler, &request.input, call.id);
    result->binary = compiler->frames.data;
    result->binary_size = compiler->frames.size;
    return true;
}

static bool send_replies(Compiler *compiler)
{
    Buffer *replies = &compiler->replies;
    if (replies->failed)
        return false;
    for (size_t sent = 0; sent < replies->size;) {
        ssize_t count = write(STDIN_FILENO, replies->data + sent, replies->size - sent);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    buffer_clear(replies);
    compiler->held_us = 0;
    return true;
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

/* Once a call has begun to arrive, the rest of it follows without our doing anything. */
static bool may_hold_replies(const Compiler *compiler)
{
    return inbox_has_bytes(&compiler->inbox) && compiler->held_us < MOST_HELD_US;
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
            rpc_write_result(&compiler->replies, id, &result);
        else
            rpc_write_error(&compiler->replies, &id, &error);
        compiler->held_us += result.compile_us;
        if (!may_hold_replies(compiler) && !send_replies(compiler))
            break;
        buffer_clear(&compiler->frames);
    }
}

/* The libraries' exit handlers might need what the sandbox denies. */
void worker_run(const Settings *settings)
{
    sandbox_enter(settings);

    Compiler compiler = {
        .limits = {.nodes = (uint32_t)settings->max_nodes,
                   .nesting = (uint32_t)settings->max_nesting,
                   .memory = settings->max_compile_memory},
        .is_background = settings->is_background,
        .codegen = codegen_create(),
        .compressor = ZSTD_createCCtx(),
    };
    inbox_init(&compiler.inbox, &inbox_wide_limits);
    if (!compiler.codegen || !compiler.compressor) {
        log_at(LOG_LEVEL_ERROR, "a worker has no memory to start with");
        _exit(EXIT_FAILURE);
    }
    ZSTD_CCtx_setParameter(compiler.compressor, ZSTD_c_compressionLevel, IDENTITY_ZSTD_LEVEL);
    ZSTD_CCtx_setParameter(compiler.compressor, ZSTD_c_checksumFlag, 1);
    serve(&compiler);
    _exit(EXIT_SUCCESS);
}
