/*
 * From the wire's compile request to the compiler's, and to its key.
 */
#include "daemon/request.h"

#include "daemon/state.h"

#include <inttypes.h>
#include <string.h>

enum { KEY_VERSION = 2 };

static bool check_target(const char *target, RpcError *error)
{
    if (codegen_chip_named(target))
        return true;

    rpc_set_error(error, RPC_INVALID_REQUEST, "unknown target \"%.64s\"; the targets are", target);
    for (size_t i = 0; codegen_target_name(i); i++)
        rpc_list_in_error(error, i, codegen_target_name(i));
    return false;
}

static bool check_request(const RpcCompile *compile, uint64_t max_module_size, RpcError *error)
{
    for (size_t i = 0; i < compile->stage_count; i++)
        if (compile->stages[i].digest && !compile->stages[i].spirv)
            return RPC_FAIL(error, RPC_MISSING_MODULE, "the daemon lacks the module of stage %zu; send its bytes", i);
    for (size_t i = 0; i < compile->stage_count; i++)
        if (compile->stages[i].spirv_size > max_module_size)
            return RPC_FAIL(error, RPC_LIMIT, "the module has %zu bytes, more than %" PRIu64 " (max-module-size)",
                            compile->stages[i].spirv_size, max_module_size);
    return check_target(compile->target, error);
}

static bool copy_stage(const RpcStage *given, msgpack_zone *zone, CodegenStage *stage, RpcError *error)
{
    static const CodegenStageKind kinds[] = {[RPC_ANY_STAGE] = CODEGEN_ANY_STAGE,
                                             [RPC_COMPUTE] = CODEGEN_COMPUTE,
                                             [RPC_VERTEX] = CODEGEN_VERTEX,
                                             [RPC_FRAGMENT] = CODEGEN_FRAGMENT};

    CodegenSpec *specs = msgpack_zone_malloc(zone, given->spec_count * sizeof *specs);
    if (!specs)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    for (size_t i = 0; i < given->spec_count; i++)
        specs[i] = (CodegenSpec){.id = given->specs[i].id, .size = given->specs[i].size, .bits = given->specs[i].bits};
    *stage = (CodegenStage){.spirv = given->spirv,
                            .spirv_size = given->spirv_size,
                            .entry = given->entry,
                            .wave = given->wave,
                            .specs = specs,
                            .spec_count = given->spec_count,
                            .kind = kinds[given->kind]};
    return true;
}

static bool canonicalise(CodegenStage *stage, msgpack_zone *zone, RpcError *error)
{
    void *scratch = msgpack_zone_malloc(zone, codegen_canonical_scratch(stage));
    if (!scratch)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    const CodegenSpec *repeated = codegen_canonicalise(stage, scratch);
    return !repeated ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "specialization constant %" PRIu32 " is given twice", repeated->id);
}

static bool refuse_count(size_t count, RpcError *error)
{
    return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"stages\" must hold one or two stages, not %zu", count);
}

/*
 * Three stages or more are most likely a sound pipeline with one that we lack, such as a geometry shader. This finds
 * that one, for the compiler to refuse by name.
 */
static bool find_foreign_stage(const RpcCompile *compile, msgpack_zone *zone, CodegenStage *stage, RpcError *error)
{
    for (size_t i = 0; i < compile->stage_count; i++) {
        if (!copy_stage(&compile->stages[i], zone, stage, error))
            return false;
        codegen_settle_stages(stage, 1);
        if (stage->kind == CODEGEN_ANY_STAGE)
            return true;
    }
    return refuse_count(compile->stage_count, error);
}

static bool read_stages(const RpcCompile *compile, msgpack_zone *zone, CodegenRequest *input, RpcError *error)
{
    size_t count = compile->stage_count;
    CodegenStage *stages = msgpack_zone_malloc(zone, RPC_MAX_STAGES * sizeof *stages);
    if (!stages)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    input->stages = stages;
    if (count == 0 || count > RPC_MAX_STAGES) {
        input->stage_count = 1;
        return find_foreign_stage(compile, zone, stages, error);
    }

    input->stage_count = count;
    for (size_t i = 0; i < count; i++)
        if (!copy_stage(&compile->stages[i], zone, &stages[i], error))
            return false;
    codegen_settle_stages(stages, count);
    for (size_t i = 0; i < count; i++)
        if (!canonicalise(&stages[i], zone, error))
            return false;
    return true;
}

/*
 * A capture always states a layout, and an engine need not. The layout is a compute shader's whole state, so there the
 * two requests can meet; a graphics pipeline's would differ in the rest, and is spared the look at its modules.
 */
static bool drop_implied_layout(CodegenRequest *input, msgpack_zone *zone, RpcError *error)
{
    CodegenState *state = &input->state;
    if (!state->has_layout || input->stage_count != 1 || input->stages->kind != CODEGEN_COMPUTE)
        return true;
    void *scratch = msgpack_zone_malloc(zone, codegen_layout_scratch(input->stages));
    if (!scratch)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    if (codegen_implies_layout(input->stages, state, scratch)) {
        state->has_layout = false;
        state->binding_count = 0;
    }
    return true;
}

bool request_make(const RpcCompile *compile, msgpack_zone *zone, uint64_t max_module_size, Request *request,
                  RpcError *error)
{
    static const CodegenEmit emits[RPC_EMIT_COUNT] = {
        [RPC_OBJECT] = CODEGEN_EMIT_OBJECT, [RPC_ASM] = CODEGEN_EMIT_ASM, [RPC_EXPLAIN] = CODEGEN_EMIT_EXPLANATION};
    if (!check_request(compile, max_module_size, error))
        return false;

    *request = (Request){.input.target = codegen_chip_named(compile->target)->name,
                         .input.emit = emits[compile->emit],
                         .given = *compile};
    if (compile->state && !state_read(compile->state, zone, &request->input.state, error))
        return false;
    request->input.state.buffers_are_pointers = compile->buffers == RPC_POINTER;
    return read_stages(compile, zone, &request->input, error) && drop_implied_layout(&request->input, zone, error);
}

bool request_read(const msgpack_object *params, msgpack_zone *zone, uint64_t max_module_size, Request *request,
                  RpcError *error)
{
    RpcCompile compile;
    return rpc_read_compile(params, zone, &compile, error) &&
           request_make(&compile, zone, max_module_size, request, error);
}

static bool succeeded(const CodegenResult *result, RpcError *error)
{
    static const RpcCode codes[] = {
        [CODEGEN_INVALID_REQUEST] = RPC_INVALID_REQUEST,
        [CODEGEN_INVALID_SPIRV] = RPC_INVALID_SPIRV,
        [CODEGEN_UNSUPPORTED] = RPC_UNSUPPORTED,
        [CODEGEN_LIMIT] = RPC_LIMIT,
        [CODEGEN_INTERNAL] = RPC_INTERNAL,
    };
    return result->status == CODEGEN_OK || RPC_FAIL(error, codes[result->status], "%s", result->message);
}

/* A digest that is known serves, unless the canonical module is a copy in another byte order. */
CacheKey request_module_digest(const Request *request, size_t index)
{
    const CodegenStage *stage = &request->input.stages[index];
    const RpcCompile *given = &request->given;
    for (size_t i = 0; i < given->stage_count; i++)
        if (given->stages[i].digest && given->stages[i].spirv == stage->spirv) {
            CacheKey digest;
            memcpy(digest.bytes, given->stages[i].digest, sizeof digest.bytes);
            return digest;
        }
    return cache_key_digest(stage->spirv, stage->spirv_size);
}

static void add_stage(CacheKeyBuilder *builder, const Request *request, size_t index)
{
    const CodegenStage *stage = &request->input.stages[index];
    CacheKey digest = request_module_digest(request, index);
    cache_key_add_digest(builder, digest.bytes);
    cache_key_add_number(builder, stage->kind);
    cache_key_add_text(builder, stage->entry);
    cache_key_add_number(builder, stage->wave);
    cache_key_add_number(builder, stage->spec_count);
    for (size_t i = 0; i < stage->spec_count; i++) {
        cache_key_add_number(builder, stage->specs[i].id);
        cache_key_add_number(builder, stage->specs[i].size);
        cache_key_add_number(builder, stage->specs[i].bits);
    }
}

bool request_key(const Request *request, const char *identity, Codegen *codegen, CacheKey *key, RpcError *error)
{
    const CodegenRequest *input = &request->input;
    CodegenResult state;
    codegen_state_key(codegen, input, &state);
    if (!succeeded(&state, error))
        return false;

    CacheKeyBuilder builder;
    cache_key_begin(&builder);
    cache_key_add_number(&builder, KEY_VERSION);
    cache_key_add_text(&builder, identity);
    cache_key_add_text(&builder, input->target);
    cache_key_add_number(&builder, input->emit);
    cache_key_add_number(&builder, request->given.stage_count);
    for (size_t i = 0; i < input->stage_count; i++)
        add_stage(&builder, request, i);
    cache_key_add_bytes(&builder, state.data, state.size);
    *key = cache_key_finish(&builder);
    return true;
}

bool request_compile(const Request *request, Codegen *codegen, CodegenResult *result, RpcError *error)
{
    CodegenStatus status = codegen_compile(codegen, &request->input, result);
    if (request->given.stage_count > RPC_MAX_STAGES && status != CODEGEN_UNSUPPORTED)
        return refuse_count(request->given.stage_count, error);
    return succeeded(result, error);
}
