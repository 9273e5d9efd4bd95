/*
 * The state stays as it was given, and is not reduced as for a key: what one compiler ignores may matter to the next.
 */
#include "daemon/recipe.h"

#include "protocol/fields.h"
#include "protocol/frame.h"

#include <string.h>

_Static_assert((int)CACHE_MOST_MODULES == (int)RPC_MAX_STAGES, "each stage has a module");
_Static_assert((int)CODEGEN_COMPUTE == (int)RPC_COMPUTE && (int)CODEGEN_VERTEX == (int)RPC_VERTEX &&
                   (int)CODEGEN_FRAGMENT == (int)RPC_FRAGMENT,
               "kinds convert by a cast");

static const ScanLimits limits = {.bytes = 16 << 20, .depth = 16, .objects = 1 << 17};

static bool name_stage(const CodegenStage *stage, const CacheModule *module, msgpack_zone *zone, RpcStage *named)
{
    RpcSpec *specs = msgpack_zone_malloc(zone, stage->spec_count * sizeof *specs);
    for (size_t i = 0; specs && i < stage->spec_count; i++)
        specs[i] = (RpcSpec){.id = stage->specs[i].id, .size = stage->specs[i].size, .bits = stage->specs[i].bits};
    *named = (RpcStage){.digest = module->digest.bytes,
                        .entry = stage->entry,
                        .wave = stage->wave,
                        .specs = specs,
                        .spec_count = stage->spec_count,
                        .kind = (RpcStageKind)stage->kind};
    return specs != NULL;
}

bool recipe_write(const Request *request, const char *compiler, const CacheKey *key, msgpack_zone *zone,
                  CacheInputs *inputs)
{
    const CodegenRequest *input = &request->input;
    RpcStage stages[RPC_MAX_STAGES];

    *inputs = (CacheInputs){.module_count = input->stage_count};
    for (size_t i = 0; i < input->stage_count; i++) {
        const CodegenStage *stage = &input->stages[i];
        inputs->modules[i] = (CacheModule){
            .digest = request_module_digest(request, i), .spirv = stage->spirv, .size = stage->spirv_size};
        if (!name_stage(stage, &inputs->modules[i], zone, &stages[i]))
            return false;
    }

    Buffer bytes = {0};
    msgpack_packer packer = pack_into(&bytes);
    msgpack_pack_map(&packer, 3);
    pack_text_field(&packer, "compiler", compiler);
    pack_bin_field(&packer, "key", key->bytes, sizeof key->bytes);
    pack_text(&packer, "request");
    rpc_pack_compile(&packer, &(RpcCompile){.target = input->target,
                                            .stages = stages,
                                            .stage_count = input->stage_count,
                                            .state = request->given.state,
                                            .buffers = request->given.buffers});

    void *copy = bytes.failed ? NULL : msgpack_zone_malloc_no_align(zone, bytes.size);
    if (copy)
        memcpy(copy, bytes.data, bytes.size);
    inputs->recipe = copy;
    inputs->recipe_size = bytes.size;
    buffer_free(&bytes);
    return copy != NULL;
}

static void attach_frames(const Buffer *packed, uint64_t stages, CacheInputs *inputs)
{
    for (size_t i = 0, at = 0; i < inputs->module_count && at < packed->size; i++) {
        if (!(stages >> i & 1))
            continue;
        inputs->modules[i].packed = packed->data + at;
        inputs->modules[i].packed_size = frame_size(packed->data + at, packed->size - at);
        at += inputs->modules[i].packed_size;
    }
}

bool recipe_of_origin(const Origin *origin, const char *compiler, const CacheKey *key, msgpack_zone *zone,
                      CacheInputs *inputs)
{
    msgpack_object message;
    RpcCall call;
    RpcCompile compile;
    RpcError error;
    if (msgpack_unpack((const char *)origin->call.data, origin->call.size, NULL, zone, &message) !=
            MSGPACK_UNPACK_SUCCESS ||
        !rpc_read_call(&message, &call, &error) || !rpc_read_compile(&call.params, zone, &compile, &error) ||
        compile.emit != RPC_OBJECT || compile.stage_count > RPC_MAX_STAGES)
        return false;

    RpcStage stages[RPC_MAX_STAGES];
    for (size_t i = 0; i < compile.stage_count; i++) {
        stages[i] = compile.stages[i];
        stages[i].digest = origin->digests[i].bytes;
    }
    compile.stages = stages;

    Request request;
    if (!request_make(&compile, zone, UINT64_MAX, &request, &error) ||
        !recipe_write(&request, compiler, key, zone, inputs))
        return false;
    attach_frames(&origin->packed, call.id, inputs);
    return true;
}

static bool read_key(const Input *input, void *out)
{
    msgpack_object_bin given;
    if (!fields_binary(input, &given))
        return false;
    if (given.size != CACHE_KEY_SIZE)
        return FIELDS_FAIL(input, RPC_INVALID_REQUEST, "must have %d bytes", CACHE_KEY_SIZE);
    memcpy(out, given.ptr, CACHE_KEY_SIZE);
    return true;
}

static bool has_form_of_recipe(const RpcCompile *compile)
{
    for (size_t i = 0; i < compile->stage_count; i++)
        if (!compile->stages[i].digest)
            return false;
    return compile->stage_count > 0 && compile->stage_count <= RPC_MAX_STAGES && compile->emit == RPC_OBJECT &&
           !compile->skip_cache && !compile->has_deadline;
}

bool recipe_read(const void *bytes, size_t size, msgpack_zone *zone, Recipe *recipe, RpcError *error)
{
    static const Field fields[] = {
        {"compiler", fields_text, FIELD_AT(Recipe, compiler), .required = true},
        {"key", read_key, FIELD_AT(Recipe, key), .required = true},
        {"request", fields_unread, FIELD_AT(Recipe, params), .required = true},
    };

    Scan scan;
    msgpack_object map;
    scan_start(&scan);
    if (scan_resume(&scan, bytes, size, &limits) != SCAN_COMPLETE ||
        msgpack_unpack(bytes, size, NULL, zone, &map) != MSGPACK_UNPACK_SUCCESS)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the recipe is not MessagePack within the limits");

    Input root = {.value = &map, .name = "the recipe", .zone = zone, .error = error};
    *recipe = (Recipe){0};
    return FIELDS_READ(&root, fields, recipe) && rpc_read_compile(recipe->params, zone, &recipe->compile, error) &&
           (has_form_of_recipe(&recipe->compile) ||
            RPC_FAIL(error, RPC_INVALID_REQUEST, "the recipe's request is not in its canonical form"));
}

CacheKey recipe_module(const Recipe *recipe, size_t stage)
{
    CacheKey digest;
    memcpy(digest.bytes, recipe->compile.stages[stage].digest, sizeof digest.bytes);
    return digest;
}
