/*
 * Each map on the wire is a table of fields here. One function checks a map against its table; the rest check values.
 */
#include "protocol/params.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { QUOTED_SIZE = 64 }; /* how much of a client's text an error repeats */

const char *const rpc_buffers_names[RPC_BUFFERS_COUNT] = {[RPC_DESCRIPTOR] = "descriptor", [RPC_POINTER] = "pointer"};
const char *const rpc_emit_names[RPC_EMIT_COUNT] = {[RPC_OBJECT] = "object", [RPC_ASM] = "asm"};
const char *const rpc_priority_names[RPC_PRIORITY_COUNT] = {
    [RPC_NORMAL] = "normal", [RPC_URGENT] = "urgent", [RPC_BACKGROUND] = "background"};

typedef struct {
    const char *key;
    msgpack_object_type type;
    bool required;
    const char *const *choices; /* if not NULL, the string must be one of these */
    size_t choice_count;
} Field;

enum { TARGET, STAGES, BUFFERS, EMIT, PRIORITY, CACHE, COMPILE_FIELD_COUNT };
static const Field compile_fields[COMPILE_FIELD_COUNT] = {
    [TARGET] = {.key = "target", .type = MSGPACK_OBJECT_STR, .required = true},
    [STAGES] = {.key = "stages", .type = MSGPACK_OBJECT_ARRAY, .required = true},
    [BUFFERS] = {"buffers", MSGPACK_OBJECT_STR, false, rpc_buffers_names, RPC_BUFFERS_COUNT},
    [EMIT] = {"emit", MSGPACK_OBJECT_STR, false, rpc_emit_names, RPC_EMIT_COUNT},
    [PRIORITY] = {"priority", MSGPACK_OBJECT_STR, false, rpc_priority_names, RPC_PRIORITY_COUNT},
    [CACHE] = {.key = "cache", .type = MSGPACK_OBJECT_BOOLEAN},
};

enum { SPIRV, ENTRY, WAVE, SPEC, STAGE_FIELD_COUNT };
static const Field stage_fields[STAGE_FIELD_COUNT] = {
    [SPIRV] = {.key = "spirv", .type = MSGPACK_OBJECT_BIN, .required = true},
    [ENTRY] = {.key = "entry", .type = MSGPACK_OBJECT_STR},
    [WAVE] = {.key = "wave", .type = MSGPACK_OBJECT_POSITIVE_INTEGER},
    [SPEC] = {.key = "spec", .type = MSGPACK_OBJECT_ARRAY},
};

enum { ID, DATA, SPEC_FIELD_COUNT };
static const Field spec_fields[SPEC_FIELD_COUNT] = {
    [ID] = {.key = "id", .type = MSGPACK_OBJECT_POSITIVE_INTEGER, .required = true},
    [DATA] = {.key = "data", .type = MSGPACK_OBJECT_BIN, .required = true},
};

static const char *type_name(msgpack_object_type type)
{
    static const char *const names[] = {
        [MSGPACK_OBJECT_NIL] = "nil",
        [MSGPACK_OBJECT_BOOLEAN] = "a boolean",
        [MSGPACK_OBJECT_POSITIVE_INTEGER] = "an unsigned integer",
        [MSGPACK_OBJECT_NEGATIVE_INTEGER] = "a negative integer",
        [MSGPACK_OBJECT_FLOAT32] = "a float",
        [MSGPACK_OBJECT_FLOAT64] = "a float",
        [MSGPACK_OBJECT_STR] = "a string",
        [MSGPACK_OBJECT_ARRAY] = "an array",
        [MSGPACK_OBJECT_MAP] = "a map",
        [MSGPACK_OBJECT_BIN] = "binary data",
        [MSGPACK_OBJECT_EXT] = "an extension",
    };
    return names[type];
}

static const char *quote(const msgpack_object *text, char out[QUOTED_SIZE])
{
    rpc_escape(out, QUOTED_SIZE, text->via.str.ptr, text->via.str.size);
    return out;
}

/* The index of a field's value among its choices; the first if it was left out. */
static size_t choice_of(const Field *field, const msgpack_object *value)
{
    return value ? pack_find_name(value, field->choices, field->choice_count) : 0;
}

static bool check_value(const Field *field, const msgpack_object *value, RpcError *error)
{
    if (value->type != field->type)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"%s\" must be %s, not %s", field->key, type_name(field->type),
                        type_name(value->type));
    if (!field->choices || choice_of(field, value) < field->choice_count)
        return true;

    char quoted[QUOTED_SIZE];
    rpc_set_error(error, RPC_INVALID_REQUEST, "\"%s\" cannot be \"%s\"; the choices are", field->key,
                  quote(value, quoted));
    for (size_t i = 0; i < field->choice_count; i++)
        rpc_list_in_error(error, i, field->choices[i]);
    return false;
}

/* Gives the value of each field, or NULL for one that was left out. */
static bool read_map(const msgpack_object *map, const char *what, const Field *fields, size_t count,
                     const msgpack_object **values, RpcError *error)
{
    if (map->type != MSGPACK_OBJECT_MAP)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s must be a map, not %s", what, type_name(map->type));
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;

    for (uint32_t pair = 0; pair < map->via.map.size; pair++) {
        const msgpack_object *key = &map->via.map.ptr[pair].key;
        if (key->type != MSGPACK_OBJECT_STR)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "a key of %s is %s, not a string", what, type_name(key->type));

        size_t i = 0;
        while (i < count && !pack_is_text(key, fields[i].key))
            i++;
        char quoted[QUOTED_SIZE];
        if (i == count || values[i])
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s key \"%s\" in %s", i == count ? "unknown" : "repeated",
                            quote(key, quoted), what);
        values[i] = &map->via.map.ptr[pair].val;
        if (!check_value(&fields[i], values[i], error))
            return false;
    }

    for (size_t i = 0; i < count; i++)
        if (fields[i].required && !values[i])
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "%s lacks \"%s\"", what, fields[i].key);
    return true;
}

static bool read_name(const Field *field, const msgpack_object *value, msgpack_zone *zone, const char **name,
                      RpcError *error)
{
    const msgpack_object_str *text = &value->via.str;
    if (memchr(text->ptr, '\0', text->size))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"%s\" holds a zero byte", field->key);

    char *copy = msgpack_zone_malloc(zone, (size_t)text->size + 1);
    if (!copy)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    memcpy(copy, text->ptr, text->size);
    copy[text->size] = '\0';
    *name = copy;
    return true;
}

static bool read_spec(const msgpack_object *map, RpcSpec *spec, RpcError *error)
{
    const msgpack_object *values[SPEC_FIELD_COUNT];
    if (!read_map(map, "an element of \"spec\"", spec_fields, SPEC_FIELD_COUNT, values, error))
        return false;

    uint64_t id = values[ID]->via.u64, bits = 0;
    const msgpack_object_bin *data = &values[DATA]->via.bin;
    if (id > UINT32_MAX)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the specialization id %" PRIu64 " does not fit 32 bits", id);
    if (data->size == 0 || data->size > sizeof bits)
        return RPC_FAIL(error, RPC_INVALID_REQUEST,
                        "specialization constant %" PRIu64 " has %" PRIu32 " bytes of data; 1 to 8 are possible", id,
                        data->size);
    memcpy(&bits, data->ptr, data->size);
    *spec = (RpcSpec){.id = (uint32_t)id, .size = data->size, .bits = le64toh(bits)};
    return true;
}

static bool read_specs(const msgpack_object_array *list, msgpack_zone *zone, RpcStage *stage, RpcError *error)
{
    RpcSpec *specs = msgpack_zone_malloc(zone, list->size * sizeof *specs);
    if (!specs)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    for (uint32_t i = 0; i < list->size; i++)
        if (!read_spec(&list->ptr[i], &specs[i], error))
            return false;
    stage->specs = specs;
    stage->spec_count = list->size;
    return true;
}

static bool read_stage(const msgpack_object *map, msgpack_zone *zone, RpcStage *stage, RpcError *error)
{
    const msgpack_object *values[STAGE_FIELD_COUNT];
    if (!read_map(map, "a stage", stage_fields, STAGE_FIELD_COUNT, values, error))
        return false;

    *stage = (RpcStage){.spirv = values[SPIRV]->via.bin.ptr, .spirv_size = values[SPIRV]->via.bin.size};
    if (values[WAVE]) {
        uint64_t wave = values[WAVE]->via.u64;
        if (wave != 32 && wave != 64)
            return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"wave\" must be 32 or 64, not %" PRIu64, wave);
        stage->wave = (unsigned)wave;
    }
    return (!values[ENTRY] || read_name(&stage_fields[ENTRY], values[ENTRY], zone, &stage->entry, error)) &&
           (!values[SPEC] || read_specs(&values[SPEC]->via.array, zone, stage, error));
}

bool rpc_read_compile(const msgpack_object *params, msgpack_zone *zone, RpcCompile *compile, RpcError *error)
{
    const msgpack_object *values[COMPILE_FIELD_COUNT];
    if (!read_map(params, "the request", compile_fields, COMPILE_FIELD_COUNT, values, error))
        return false;

    const msgpack_object_array *stages = &values[STAGES]->via.array;
    if (stages->size == 0 || stages->size > RPC_MAX_STAGES)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"stages\" must hold one or two stages, not %" PRIu32,
                        stages->size);
    *compile = (RpcCompile){
        .stage_count = stages->size,
        .buffers = (RpcBuffers)choice_of(&compile_fields[BUFFERS], values[BUFFERS]),
        .emit = (RpcEmit)choice_of(&compile_fields[EMIT], values[EMIT]),
        .priority = (RpcPriority)choice_of(&compile_fields[PRIORITY], values[PRIORITY]),
        .skip_cache = values[CACHE] && !values[CACHE]->via.boolean,
    };
    for (uint32_t i = 0; i < stages->size; i++)
        if (!read_stage(&stages->ptr[i], zone, &compile->stages[i], error))
            return false;
    return read_name(&compile_fields[TARGET], values[TARGET], zone, &compile->target, error);
}

bool rpc_read_get(const msgpack_object *params, uint8_t key[RPC_KEY_SIZE], RpcError *error)
{
    static const Field field = {.key = "key", .type = MSGPACK_OBJECT_BIN, .required = true};
    const msgpack_object *value;

    if (!read_map(params, "the request", &field, 1, &value, error))
        return false;
    if (value->via.bin.size != RPC_KEY_SIZE)
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "\"key\" must have %d bytes, not %" PRIu32, RPC_KEY_SIZE,
                        value->via.bin.size);
    memcpy(key, value->via.bin.ptr, RPC_KEY_SIZE);
    return true;
}

bool rpc_read_nothing(const msgpack_object *params, RpcError *error)
{
    return read_map(params, "the request", NULL, 0, NULL, error);
}

static void write_stage(msgpack_packer *packer, const RpcStage *stage)
{
    msgpack_pack_map(packer, 2U + (stage->entry != NULL) + (stage->wave != 0));
    pack_bin_field(packer, stage_fields[SPIRV].key, stage->spirv, stage->spirv_size);
    if (stage->entry)
        pack_text_field(packer, stage_fields[ENTRY].key, stage->entry);
    if (stage->wave)
        pack_uint_field(packer, stage_fields[WAVE].key, stage->wave);

    pack_text(packer, stage_fields[SPEC].key);
    msgpack_pack_array(packer, stage->spec_count);
    for (size_t i = 0; i < stage->spec_count; i++) {
        uint64_t bits = htole64(stage->specs[i].bits);
        msgpack_pack_map(packer, SPEC_FIELD_COUNT);
        pack_uint_field(packer, spec_fields[ID].key, stage->specs[i].id);
        pack_bin_field(packer, spec_fields[DATA].key, &bits, stage->specs[i].size);
    }
}

void rpc_write_compile(Buffer *out, uint64_t id, const RpcCompile *compile)
{
    msgpack_packer packer = rpc_begin_call(out, id, "compile");
    msgpack_pack_map(&packer, COMPILE_FIELD_COUNT);
    pack_text_field(&packer, compile_fields[TARGET].key, compile->target);
    pack_text_field(&packer, compile_fields[BUFFERS].key, rpc_buffers_names[compile->buffers]);
    pack_text_field(&packer, compile_fields[EMIT].key, rpc_emit_names[compile->emit]);
    pack_text_field(&packer, compile_fields[PRIORITY].key, rpc_priority_names[compile->priority]);
    pack_text(&packer, compile_fields[CACHE].key);
    (compile->skip_cache ? msgpack_pack_false : msgpack_pack_true)(&packer);

    pack_text(&packer, compile_fields[STAGES].key);
    msgpack_pack_array(&packer, compile->stage_count);
    for (size_t i = 0; i < compile->stage_count; i++)
        write_stage(&packer, &compile->stages[i]);
}
