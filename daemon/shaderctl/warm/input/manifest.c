/*
 * Listing only cuts the text of each pipeline out of the file. Reading is as strict as that of a request, and leaves
 * the state for the daemon to judge.
 */
#include "daemon/shaderctl/warm/input/manifest.h"

#include "daemon/shaderctl/json.h"
#include "daemon/shaderctl/spec.h"
#include "daemon/shaderctl/warm/input/json_stream.h"
#include "daemon/shaderctl/warm/input/modules.h"
#include "daemon/shaderctl/warm/input/stages.h"
#include "protocol/fields.h"
#include "protocol/json.h"

#include <inttypes.h>
#include <string.h>

#define MANIFEST_VERSION "1"

enum { PARSED_BYTES_PER_BYTE = 12 }; /* at most, as msgpack objects */

typedef struct {
    const char *module, *entry, *stage;
    unsigned wave;
    const msgpack_object *spec;
} GivenStage;

typedef struct {
    const char *name;
    FieldList stages;
    const msgpack_object *state;
    RpcBuffers buffers;
} GivenPipeline;

static const char *cut_text(const JsonStream *stream)
{
    return (const char *)stream->value.data;
}

static bool list_pipelines(Catalog *catalog, File file, JsonStream *stream, RpcError *error)
{
    while (catalog_pulse(catalog) && !json_stream_accept(stream, ']')) {
        if (!json_stream_cut(stream, error))
            return false;
        catalog_add(catalog, ITEM_MANIFEST, file, stream->value_line, cut_text(stream));
        if (!json_stream_accept(stream, ','))
            return json_stream_expect(stream, ']', error);
    }
    return true;
}

static bool check_version(JsonStream *stream, RpcError *error)
{
    return json_stream_cut(stream, error) &&
           (strcmp(cut_text(stream), MANIFEST_VERSION) == 0 ||
            RPC_FAIL(error, RPC_INVALID_REQUEST, "the manifest has version %.32s, and this shaderctl reads %s",
                     cut_text(stream), MANIFEST_VERSION));
}

static bool list_members(Catalog *catalog, File file, JsonStream *stream, bool *is_manifest, RpcError *error)
{
    if (!json_stream_accept(stream, '{'))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "a manifest is a JSON object with the key \"pipelines\"");
    do {
        if (!json_stream_cut(stream, error) || !json_stream_expect(stream, ':', error))
            return false;
        if (strcmp(cut_text(stream), "\"version\"") == 0) {
            if (!check_version(stream, error))
                return false;
        } else if (strcmp(cut_text(stream), "\"pipelines\"") == 0) {
            if (!json_stream_expect(stream, '[', error))
                return false;
            *is_manifest = true;
            if (!list_pipelines(catalog, file, stream, error))
                return false;
        } else {
            return RPC_FAIL(error, RPC_INVALID_REQUEST,
                            "line %" PRIu64 ": unknown key %.64s; a manifest has \"version\" and \"pipelines\"",
                            stream->value_line, cut_text(stream));
        }
    } while (json_stream_accept(stream, ','));

    return json_stream_expect(stream, '}', error) && json_stream_expect(stream, EOF, error) &&
           (*is_manifest || RPC_FAIL(error, RPC_INVALID_REQUEST, "the manifest lacks \"pipelines\""));
}

bool manifest_list(Catalog *catalog, File file, int fd, RpcError *error)
{
    JsonStream stream;
    bool is_manifest = false;
    bool is_whole = json_stream_open(&stream, fd, error) && list_members(catalog, file, &stream, &is_manifest, error);
    json_stream_close(&stream);
    if (is_manifest && !is_whole && !catalog->is_stopped)
        catalog_add_loss(catalog, file, error->code, "%s", error->message);
    return is_manifest;
}

static bool read_given_stage(const Input *input, void *out)
{
    static const Field fields[] = {
        {"module", fields_text, FIELD_AT(GivenStage, module), .required = true},
        {"entry", fields_text, FIELD_AT(GivenStage, entry)},
        {"stage", fields_text, FIELD_AT(GivenStage, stage)},
        {"wave", fields_unsigned, FIELD_AT(GivenStage, wave)},
        {"spec", fields_unread, FIELD_AT(GivenStage, spec)},
    };
    return FIELDS_READ(input, fields, out);
}

static bool parse(const Item *item, Pipeline *pipeline, GivenPipeline *given)
{
    static const Field fields[] = {
        {"name", fields_text, FIELD_AT(GivenPipeline, name)},
        {"stages", read_given_stage, FIELD_LIST_AT(GivenPipeline, stages, GivenStage), .required = true},
        {"state", fields_unread, FIELD_AT(GivenPipeline, state)},
        {"buffers", fields_name, FIELD_AT(GivenPipeline, buffers), FIELD_NAMES(rpc_buffers_names)},
    };

    json_error_t fault;
    json_t *tree = json_loads(item->text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    if (!tree)
        return pipeline_lose(pipeline, RPC_INVALID_REQUEST, "line %" PRIu64 ": %s",
                             item->number + (uint64_t)fault.line - 1, fault.text);
    const char *name = json_string_value(json_object_get(tree, "name"));
    if (name)
        pipeline->name = pipeline_print(pipeline, "%s (%s)", name, pipeline->name);

    msgpack_object value;
    bool is_converted = json_to_msgpack(tree, &pipeline->zone, &value);
    json_decref(tree);
    pipeline->zone_bytes += strlen(item->text) * PARSED_BYTES_PER_BYTE;
    if (!is_converted)
        return pipeline_lose(pipeline, RPC_INTERNAL, "out of memory");

    RpcError error;
    Input root = {.value = &value, .name = "the pipeline", .zone = &pipeline->zone, .error = &error};
    return FIELDS_READ(&root, fields, given) || pipeline_lose(pipeline, error.code, "%s", error.message);
}

/* From the manifest's folder. One written on Windows may have backslashes. */
static const char *resolve(Pipeline *pipeline, const char *manifest, const char *path, size_t length)
{
    const char *slash = strrchr(manifest, '/');
    size_t folder = length > 0 && path[0] != '/' && slash ? (size_t)(slash + 1 - manifest) : 0;
    char *joined = pipeline_allocate(pipeline, folder + length + 1);
    if (!joined)
        return "";
    memcpy(joined, manifest, folder);
    for (size_t i = 0; i < length; i++)
        joined[folder + i] = path[i] == '\\' ? '/' : path[i];
    joined[folder + length] = '\0';
    return joined;
}

/* As "ID=VALUE", which is what --spec takes. */
static const char *spell_spec(Pipeline *pipeline, const msgpack_object_kv *pair)
{
    const msgpack_object_union *value = &pair->val.via;
    const char *id = pipeline_print(pipeline, "%.*s", (int)pair->key.via.str.size, pair->key.via.str.ptr);

    switch (pair->val.type) {
    case MSGPACK_OBJECT_BOOLEAN: return pipeline_print(pipeline, "%s=%s", id, value->boolean ? "true" : "false");
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return pipeline_print(pipeline, "%s=%" PRId64, id, value->i64);
    case MSGPACK_OBJECT_FLOAT64: return pipeline_print(pipeline, "%s=%.17g", id, value->f64);
    case MSGPACK_OBJECT_STR: return pipeline_print(pipeline, "%s=%.*s", id, (int)value->str.size, value->str.ptr);
    default: return id;
    }
}

/* An id that the module lacks is left out, as Vulkan ignores it. */
static bool read_specs(const msgpack_object *map, const Module *module, Pipeline *pipeline, RpcStage *stage)
{
    if (map->type != MSGPACK_OBJECT_MAP)
        return pipeline_lose(pipeline, RPC_INVALID_REQUEST, "\"spec\" must be a map from ids to values");
    RpcSpec *specs = pipeline_allocate(pipeline, map->via.map.size * sizeof *specs);
    stage->specs = specs;

    for (uint32_t i = 0; i < map->via.map.size && !pipeline->is_lost; i++) {
        const char *spelling = spell_spec(pipeline, &map->via.map.ptr[i]);
        SpecText text;
        RpcError error;
        if (!spec_parse(spelling, &text, &error))
            return pipeline_lose(pipeline, error.code,
                                 "\"spec\" needs a 32-bit id with a number, true or false, not %s", spelling);
        CodegenSpecType type = codegen_spec_type(module->bytes, module->size, text.id);
        if (type.kind != CODEGEN_SPEC_ABSENT && !spec_convert(&text, type, &specs[stage->spec_count++], &error))
            return pipeline_lose(pipeline, error.code, "%s", error.message + strspn(error.message, "-"));
    }
    return !pipeline->is_lost;
}

/* NULL where the module leaves it open, which is then the daemon's to settle. */
static const StageInfo *find_stage(const GivenStage *given, const Module *module)
{
    const StageInfo *found = NULL;
    size_t count = 0;
    for (CodegenEntryPoint entry = {0}; codegen_next_entry_point(module->bytes, module->size, &entry);)
        if (!given->entry || strcmp(entry.name, given->entry) == 0) {
            found = stage_of_model(entry.model);
            count++;
        }
    return count == 1 ? found : NULL;
}

/* A stage past the second is only checked, so that one that we lack is refused by name. */
static void read_stage(Catalog *catalog, const char *manifest, const GivenStage *given, Pipeline *pipeline)
{
    const char *path = resolve(pipeline, manifest, given->module, strlen(given->module));
    RpcError error;
    Module *module = modules_load(catalog, path, &error);
    if (!module) {
        pipeline_lose(pipeline, error.code, "the module \"%s\": %s", path, error.message);
        return;
    }

    const StageInfo *info = given->stage ? stage_named(given->stage) : find_stage(given, module);
    if (given->stage && !info)
        pipeline_lose(pipeline, RPC_INVALID_REQUEST, "\"stage\" cannot be \"%.64s\"", given->stage);
    RpcStage stage = {.entry = given->entry, .wave = given->wave, .kind = info ? info->kind : RPC_ANY_STAGE};
    if ((!info || stage_check(info, pipeline)) && (!given->spec || read_specs(given->spec, module, pipeline, &stage)) &&
        pipeline->stage_count < RPC_MAX_STAGES)
        pipeline_add_stage(pipeline, stage, module, path);
}

static void read_state(const char *manifest, const msgpack_object *state, Pipeline *pipeline)
{
    if (state->type == MSGPACK_OBJECT_MAP) {
        pipeline->state = *state;
        return;
    }
    if (state->type != MSGPACK_OBJECT_STR) {
        pipeline_lose(pipeline, RPC_INVALID_REQUEST, "\"state\" must be a map, or the name of a file that holds one");
        return;
    }

    const char *path = resolve(pipeline, manifest, state->via.str.ptr, state->via.str.size);
    struct stat status;
    RpcError error;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_JSON_VALUE)
        pipeline_lose(pipeline, RPC_NOT_FOUND, "the state \"%s\" is not a file of at most 1 MiB", path);
    else if (json_read_file(path, &pipeline->zone, &pipeline->state, &error))
        pipeline->zone_bytes += (size_t)status.st_size * PARSED_BYTES_PER_BYTE;
    else
        pipeline_lose(pipeline, error.code, "%s", error.message);
}

void manifest_read(Catalog *catalog, const Item *item, Pipeline *pipeline)
{
    const char *manifest = pipeline->name;
    GivenPipeline given = {.buffers = RPC_BUFFERS_COUNT};
    pipeline->name = pipeline_print(pipeline, "%s:%" PRIu64, manifest, item->number);
    if (!parse(item, pipeline, &given))
        return;

    for (size_t i = 0; i < given.stages.count && !pipeline->is_lost; i++)
        read_stage(catalog, manifest, (const GivenStage *)given.stages.items + i, pipeline);
    if (given.stages.count == 0 || given.stages.count > RPC_MAX_STAGES)
        pipeline_lose(pipeline, RPC_INVALID_REQUEST, "\"stages\" must hold one or two stages, not %zu",
                      given.stages.count);
    if (given.state && !pipeline->is_lost)
        read_state(manifest, given.state, pipeline);
    pipeline->has_buffers = given.buffers != RPC_BUFFERS_COUNT;
    pipeline->buffers = given.buffers;
}
