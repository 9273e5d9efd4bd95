/*
 * Each map of a request is a table of fields here. The pipeline state is left for the daemon to read, since its names
 * and types are the compiler's.
 */
#include "protocol/params.h"

#include "protocol/fields.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

const char *const rpc_buffers_names[RPC_BUFFERS_COUNT] = {[RPC_DESCRIPTOR] = "descriptor", [RPC_POINTER] = "pointer"};
const char *const rpc_emit_names[RPC_EMIT_COUNT] = {
    [RPC_OBJECT] = "object", [RPC_ASM] = "asm", [RPC_EXPLAIN] = "explain"};
const char *const rpc_priority_names[RPC_PRIORITY_COUNT] = {
    [RPC_NORMAL] = "normal", [RPC_URGENT] = "urgent", [RPC_BACKGROUND] = "background"};
const char *const rpc_cache_action_names[RPC_CACHE_ACTION_COUNT] = {
    [RPC_CACHE_STATS] = "stats", [RPC_CACHE_VERIFY] = "verify", [RPC_CACHE_CLEAR] = "clear"};
const char *const rpc_stage_names[RPC_STAGE_NAME_COUNT] = {"compute", "vertex", "fragment"};

/* The same value, as the start of the paths in its errors. */
static Input as_root(const Input *input, const char *name)
{
    return (Input){.value = input->value, .name = name, .zone = input->zone, .error = input->error};
}

static bool read_spec(const Input *input, void *out)
{
    typedef struct {
        uint64_t id;
        msgpack_object_bin data;
    } Given;
    static const Field fields[] = {
        {"id", fields_unsigned, FIELD_AT(Given, id), .required = true},
        {"data", fields_binary, FIELD_AT(Given, data), .required = true},
    };

    Input root = as_root(input, "an element of \"spec\"");
    Given given = {0};
    uint64_t bits = 0;
    if (!FIELDS_READ(&root, fields, &given))
        return false;
    if (given.id > UINT32_MAX)
        return RPC_FAIL(input->error, RPC_INVALID_REQUEST, "the specialization id %" PRIu64 " does not fit 32 bits",
                        given.id);
    if (given.data.size == 0 || given.data.size > sizeof bits)
        return RPC_FAIL(input->error, RPC_INVALID_REQUEST,
                        "specialization constant %" PRIu64 " has %" PRIu32 " bytes of data; 1 to 8 are possible",
                        given.id, given.data.size);
    memcpy(&bits, given.data.ptr, given.data.size);
    *(RpcSpec *)out = (RpcSpec){.id = (uint32_t)given.id, .size = given.data.size, .bits = le64toh(bits)};
    return true;
}

static bool read_wave(const Input *input, void *out)
{
    const unsigned *wave = out;
    return fields_unsigned(input, out) &&
           (*wave == 32 || *wave == 64 || FIELDS_FAIL(input, RPC_INVALID_REQUEST, "must be 32 or 64, not %u", *wave));
}

static bool read_kind(const Input *input, void *out)
{
    static const char *const lacking[] = {
        "tessellation_control",
        "tessellation_evaluation",
        "geometry",
        "task",
        "mesh",
        "raygen",
        "any_hit",
        "closest_hit",
        "miss",
        "intersection",
        "callable",
    };

    size_t index = pack_find_name(input->value, lacking, COUNT_OF_TABLE(lacking));
    if (index < COUNT_OF_TABLE(lacking))
        return RPC_FAIL(input->error, RPC_UNSUPPORTED, "the stage \"%s\" is not supported", lacking[index]);
    if (!fields_choose(input, rpc_stage_names, RPC_STAGE_NAME_COUNT, &index))
        return false;
    *(RpcStageKind *)out = (RpcStageKind)(RPC_COMPUTE + index);
    return true;
}

static bool read_digest(const Input *input, void *out)
{
    msgpack_object_bin given;
    if (!fields_binary(input, &given))
        return false;
    *(const uint8_t **)out = (const uint8_t *)given.ptr;
    return given.size == RPC_DIGEST_SIZE ||
           FIELDS_FAIL(input, RPC_INVALID_REQUEST, "must have %d bytes, not %" PRIu32, RPC_DIGEST_SIZE, given.size);
}

static bool read_stage(const Input *input, void *out)
{
    typedef struct {
        RpcStage stage;
        msgpack_object_bin spirv;
        FieldList specs;
    } Given;
    static const Field fields[] = {
        {"spirv", fields_binary, FIELD_AT(Given, spirv)},
        {"digest", read_digest, FIELD_AT(Given, stage.digest)},
        {"entry", fields_text, FIELD_AT(Given, stage.entry)},
        {"wave", read_wave, FIELD_AT(Given, stage.wave)},
        {"spec", read_spec, FIELD_LIST_AT(Given, specs, RpcSpec)},
        {"stage", read_kind, FIELD_AT(Given, stage.kind)},
    };

    Input root = as_root(input, "a stage");
    Given given = {0};
    if (!FIELDS_READ(&root, fields, &given))
        return false;
    bool has_spirv = pack_find(input->value, "spirv", MSGPACK_OBJECT_BIN) != NULL;
    if (has_spirv == (given.stage.digest != NULL))
        return FIELDS_FAIL(&root, RPC_INVALID_REQUEST, "%s",
                           has_spirv ? "has both \"spirv\" and \"digest\"" : "lacks \"spirv\" or \"digest\"");
    given.stage.was_sent = has_spirv;
    given.stage.spirv = given.spirv.ptr;
    given.stage.spirv_size = given.spirv.size;
    given.stage.specs = given.specs.items;
    given.stage.spec_count = given.specs.count;
    *(RpcStage *)out = given.stage;
    return true;
}

static Input params_input(const msgpack_object *params, msgpack_zone *zone, RpcError *error)
{
    return (Input){.value = params, .name = "the request", .zone = zone, .error = error};
}

static bool read_deadline(const Input *input, void *out)
{
    RpcCompile *compile = out;
    compile->has_deadline = true;
    return fields_unsigned(input, &compile->deadline_ms);
}

bool rpc_read_compile(const msgpack_object *params, msgpack_zone *zone, RpcCompile *compile, RpcError *error)
{
    typedef struct {
        RpcCompile compile;
        FieldList stages;
        bool cache;
    } Given;
    static const Field fields[] = {
        {"target", fields_text, FIELD_AT(Given, compile.target), .required = true},
        {"stages", read_stage, FIELD_LIST_AT(Given, stages, RpcStage), .required = true},
        {"state", fields_unread, FIELD_AT(Given, compile.state)},
        {"buffers", fields_name, FIELD_AT(Given, compile.buffers), FIELD_NAMES(rpc_buffers_names)},
        {"emit", fields_name, FIELD_AT(Given, compile.emit), FIELD_NAMES(rpc_emit_names)},
        {"priority", fields_name, FIELD_AT(Given, compile.priority), FIELD_NAMES(rpc_priority_names)},
        {"cache", fields_boolean, FIELD_AT(Given, cache)},
        {"deadline_ms", read_deadline, .offset = offsetof(Given, compile), .size = sizeof(uint64_t)},
    };

    Input root = params_input(params, zone, error);
    Given given = {.cache = true};
    if (!FIELDS_READ(&root, fields, &given))
        return false;
    *compile = given.compile;
    compile->stages = given.stages.items;
    compile->stage_count = given.stages.count;
    compile->skip_cache = !given.cache;
    return true;
}

bool rpc_read_get(const msgpack_object *params, uint8_t key[RPC_KEY_SIZE], RpcError *error)
{
    static const Field fields[] = {{"key", fields_binary, .required = true}};
    Input root = params_input(params, NULL, error);
    msgpack_object_bin given = {0};

    if (!FIELDS_READ(&root, fields, &given))
        return false;
    if (given.size != RPC_KEY_SIZE)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"key\" must have %d bytes, not %" PRIu32, RPC_KEY_SIZE,
                        given.size);
    memcpy(key, given.ptr, RPC_KEY_SIZE);
    return true;
}

bool rpc_read_about(const msgpack_object *params, uint64_t *subject, RpcError *error)
{
    static const Field fields[] = {{"id", fields_unsigned, .size = sizeof *subject, .required = true}};
    Input root = params_input(params, NULL, error);
    return FIELDS_READ(&root, fields, subject);
}

bool rpc_read_cache(const msgpack_object *params, RpcCacheAction *action, RpcError *error)
{
    static const Field fields[] = {
        {"action", fields_name, .size = sizeof *action, .required = true, FIELD_NAMES(rpc_cache_action_names)}};
    Input root = params_input(params, NULL, error);
    return FIELDS_READ(&root, fields, action);
}

bool rpc_read_mount(const msgpack_object *params, msgpack_zone *zone, RpcMount *mount, RpcError *error)
{
    static const Field fields[] = {
        {"path", fields_text, FIELD_AT(RpcMount, path), .required = true},
        {"target", fields_text, FIELD_AT(RpcMount, target)},
    };
    Input root = params_input(params, zone, error);
    *mount = (RpcMount){0};
    return FIELDS_READ(&root, fields, mount);
}

bool rpc_read_recipes(const msgpack_object *params, uint64_t *cursor, RpcError *error)
{
    static const Field fields[] = {{"cursor", fields_unsigned, .size = sizeof *cursor}};
    Input root = params_input(params, NULL, error);
    *cursor = 0;
    return FIELDS_READ(&root, fields, cursor);
}

bool rpc_read_module(const msgpack_object *params, const uint8_t **digest, RpcError *error)
{
    static const Field fields[] = {{"digest", read_digest, .required = true}};
    Input root = params_input(params, NULL, error);
    return FIELDS_READ(&root, fields, digest);
}

bool rpc_read_nothing(const msgpack_object *params, RpcError *error)
{
    Input root = params_input(params, NULL, error);
    return fields_read(&root, NULL, 0, NULL);
}

static void write_stage(msgpack_packer *packer, const RpcStage *stage)
{
    msgpack_pack_map(packer, 2U + (stage->entry != NULL) + (stage->wave != 0) + (stage->kind != RPC_ANY_STAGE));
    if (stage->digest && !stage->spirv)
        pack_bin_field(packer, "digest", stage->digest, RPC_DIGEST_SIZE);
    else
        pack_bin_field(packer, "spirv", stage->spirv, stage->spirv_size);
    if (stage->entry)
        pack_text_field(packer, "entry", stage->entry);
    if (stage->wave)
        pack_uint_field(packer, "wave", stage->wave);
    if (stage->kind != RPC_ANY_STAGE)
        pack_text_field(packer, "stage", rpc_stage_names[stage->kind - RPC_COMPUTE]);

    pack_text(packer, "spec");
    msgpack_pack_array(packer, stage->spec_count);
    for (size_t i = 0; i < stage->spec_count; i++) {
        uint64_t bits = htole64(stage->specs[i].bits);
        msgpack_pack_map(packer, 2);
        pack_uint_field(packer, "id", stage->specs[i].id);
        pack_bin_field(packer, "data", &bits, stage->specs[i].size);
    }
}

void rpc_pack_compile(msgpack_packer *packer, const RpcCompile *compile)
{
    msgpack_pack_map(packer, 6U + (compile->state != NULL) + compile->has_deadline);
    pack_text_field(packer, "target", compile->target);
    pack_text_field(packer, "buffers", rpc_buffers_names[compile->buffers]);
    pack_text_field(packer, "emit", rpc_emit_names[compile->emit]);
    pack_text_field(packer, "priority", rpc_priority_names[compile->priority]);
    pack_text(packer, "cache");
    (compile->skip_cache ? msgpack_pack_false : msgpack_pack_true)(packer);
    if (compile->has_deadline)
        pack_uint_field(packer, "deadline_ms", compile->deadline_ms);
    if (compile->state) {
        pack_text(packer, "state");
        msgpack_pack_object(packer, *compile->state);
    }

    pack_text(packer, "stages");
    msgpack_pack_array(packer, compile->stage_count);
    for (size_t i = 0; i < compile->stage_count; i++)
        write_stage(packer, &compile->stages[i]);
}

void rpc_write_compile(Buffer *out, uint64_t id, const RpcCompile *compile)
{
    msgpack_packer packer = rpc_begin_call(out, id, "compile");
    rpc_pack_compile(&packer, compile);
}

void rpc_write_cache(Buffer *out, uint64_t id, RpcCacheAction action)
{
    msgpack_packer packer = rpc_begin_call(out, id, "cache");
    msgpack_pack_map(&packer, 1);
    pack_text_field(&packer, "action", rpc_cache_action_names[action]);
}

void rpc_write_mount(Buffer *out, uint64_t id, const RpcMount *mount)
{
    msgpack_packer packer = rpc_begin_call(out, id, "mount");
    msgpack_pack_map(&packer, 1U + (mount->target != NULL));
    pack_text_field(&packer, "path", mount->path);
    if (mount->target)
        pack_text_field(&packer, "target", mount->target);
}

void rpc_write_about(Buffer *out, uint64_t id, const char *method, uint64_t subject)
{
    msgpack_packer packer = rpc_begin_call(out, id, method);
    msgpack_pack_map(&packer, 1);
    pack_uint_field(&packer, "id", subject);
}
