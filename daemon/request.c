/*
 * From the wire's compile request to the compiler's, and to its key.
 */
#include "daemon/request.h"

#include <inttypes.h>
#include <string.h>

enum { KEY_VERSION = 1 };

static bool check_target(const char *target, RpcError *error)
{
    for (size_t i = 0; codegen_target_name(i); i++)
        if (strcmp(target, codegen_target_name(i)) == 0)
            return true;

    rpc_set_error(error, RPC_INVALID_REQUEST, "unknown target \"%.64s\"; the targets are", target);
    for (size_t i = 0; codegen_target_name(i); i++)
        rpc_list_in_error(error, i, codegen_target_name(i));
    return false;
}

static bool check_request(const RpcCompile *compile, uint64_t max_module_size, RpcError *error)
{
    for (size_t i = 0; i < compile->stage_count; i++)
        if (compile->stages[i].spirv_size > max_module_size)
            return RPC_FAIL(error, RPC_LIMIT, "the module has %zu bytes, more than %" PRIu64 " (max-module-size)",
                            compile->stages[i].spirv_size, max_module_size);
    if (!check_target(compile->target, error))
        return false;
    if (compile->stage_count > 1)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "pipelines of two stages are not supported; send one compute shader");
    if (compile->buffers != RPC_DESCRIPTOR)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "\"buffers\": \"%s\" is not supported",
                        rpc_buffers_names[compile->buffers]);
    return true;
}

static bool read_stage(const RpcStage *given, msgpack_zone *zone, CodegenStage *stage, RpcError *error)
{
    CodegenSpec *specs = msgpack_zone_malloc(zone, given->spec_count * sizeof *specs);
    *stage = (CodegenStage){.spirv = given->spirv,
                            .spirv_size = given->spirv_size,
                            .entry = given->entry,
                            .wave = given->wave,
                            .specs = specs,
                            .spec_count = given->spec_count};
    void *scratch = msgpack_zone_malloc(zone, codegen_canonical_scratch(stage));
    if (!specs || !scratch)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    for (size_t i = 0; i < given->spec_count; i++)
        specs[i] = (CodegenSpec){.id = given->specs[i].id, .size = given->specs[i].size, .bits = given->specs[i].bits};
    const CodegenSpec *repeated = codegen_canonicalise(stage, scratch);
    return !repeated ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "specialization constant %" PRIu32 " is given twice", repeated->id);
}

bool request_read(const msgpack_object *params, msgpack_zone *zone, uint64_t max_module_size, Request *request,
                  RpcError *error)
{
    RpcCompile compile;
    if (!rpc_read_compile(params, zone, &compile, error) || !check_request(&compile, max_module_size, error))
        return false;

    *request = (Request){.target = compile.target,
                         .emit = compile.emit == RPC_ASM ? CODEGEN_EMIT_ASM : CODEGEN_EMIT_OBJECT,
                         .priority = compile.priority,
                         .skip_cache = compile.skip_cache};
    return read_stage(&compile.stages[0], zone, &request->stage, error);
}

CacheKey request_key(const Request *request, const char *identity)
{
    const CodegenStage *stage = &request->stage;
    CacheKeyBuilder key;

    cache_key_begin(&key);
    cache_key_add_number(&key, KEY_VERSION);
    cache_key_add_text(&key, identity);
    cache_key_add_text(&key, request->target);
    cache_key_add_number(&key, request->emit);

    cache_key_add_digest_of(&key, stage->spirv, stage->spirv_size);
    cache_key_add_text(&key, stage->entry);
    cache_key_add_number(&key, stage->wave);
    cache_key_add_number(&key, stage->spec_count);
    for (size_t i = 0; i < stage->spec_count; i++) {
        cache_key_add_number(&key, stage->specs[i].id);
        cache_key_add_number(&key, stage->specs[i].size);
        cache_key_add_number(&key, stage->specs[i].bits);
    }
    return cache_key_finish(&key);
}
