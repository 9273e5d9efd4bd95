/*
 * The worker's loop. It keeps its compiler, its compressor and its buffers from one request to the next.
 */
#include "daemon/worker.h"

#include "daemon/identity.h"
#include "daemon/log.h"
#include "daemon/request.h"
#include "protocol/client.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>
#include <zstd.h>

typedef struct {
    CodegenLimits limits;
    Codegen *codegen;
    ZSTD_CCtx *compressor;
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

static void serve(Compiler *compiler)
{
    const uint64_t id = 0;
    Client daemon;
    InboxMessage message;
    RpcError error;

    client_init(&daemon, STDIN_FILENO);
    while (client_receive(&daemon, &message, &error)) {
        RpcResult result = {.source = RPC_COMPILED};
        if (compile(compiler, &message, &result, &error))
            rpc_write_result(&compiler->reply, id, &result);
        else
            rpc_write_error(&compiler->reply, &id, &error);
        if (!client_send(&daemon, &compiler->reply, &error))
            break;
        buffer_clear(&compiler->frame);
        buffer_clear(&compiler->reply);
    }
    client_close(&daemon);
}

int worker_run(const Settings *settings)
{
    /* Only the daemon enforces the time limit, so a compile must not outlive it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "shaderd-worker");

    Compiler compiler = {
        .limits = {.nodes = (uint32_t)settings->max_nodes,
                   .nesting = (uint32_t)settings->max_nesting,
                   .memory = settings->max_compile_memory},
        .codegen = codegen_create(),
        .compressor = ZSTD_createCCtx(),
    };
    bool ready = compiler.codegen && compiler.compressor;
    if (ready) {
        ZSTD_CCtx_setParameter(compiler.compressor, ZSTD_c_compressionLevel, IDENTITY_ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(compiler.compressor, ZSTD_c_checksumFlag, 1);
        serve(&compiler);
    } else {
        log_line("a worker has no memory to start with");
    }

    buffer_free(&compiler.frame);
    buffer_free(&compiler.reply);
    ZSTD_freeCCtx(compiler.compressor);
    if (compiler.codegen)
        codegen_destroy(compiler.codegen);
    return ready ? EXIT_SUCCESS : EXIT_FAILURE;
}
