/*
 * shaderctl compile, and shaderctl explain.
 */
#include "daemon/log.h"
#include "daemon/shaderctl/command.h"
#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/json.h"
#include "daemon/shaderctl/timing.h"
#include "protocol/frame.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    Buffer modules[RPC_MAX_STAGES];
    RpcStage stages[RPC_MAX_STAGES];
    msgpack_object state;
    msgpack_zone *zone;
} Scratch;

static CodegenSpecType type_in(const RpcStage *stage, uint32_t id)
{
    return codegen_spec_type(stage->spirv, stage->spirv_size, id);
}

static bool spares_input(const CommandLine *line, const char *path, RpcError *error)
{
    return !line->output || !files_are_same(path, line->output) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "the output would overwrite the input, %s", path);
}

/* A stage gets those --spec that its module has. */
static bool read_stage(const CommandLine *line, size_t index, Scratch *scratch, RpcError *error)
{
    Buffer *module = &scratch->modules[index];
    RpcStage *stage = &scratch->stages[index];
    RpcSpec *specs = msgpack_zone_malloc(scratch->zone, line->spec_count * sizeof *specs);
    if (!specs)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    if (!spares_input(line, line->files[index], error) || !files_read(line->files[index], module, error))
        return false;

    *stage = (RpcStage){
        .spirv = module->data, .spirv_size = module->size, .entry = line->entry, .wave = line->wave, .specs = specs};
    if (index == 0) {
        stage->kind = line->kind;
    } else if (line->fragment_entry) {
        stage->kind = RPC_FRAGMENT;
        stage->entry = line->fragment_entry;
    }
    for (size_t i = 0; i < line->spec_count; i++) {
        CodegenSpecType type = type_in(stage, line->specs[i].id);
        if (type.kind != CODEGEN_SPEC_ABSENT &&
            !spec_convert(&line->specs[i], type, &specs[stage->spec_count++], error))
            return false;
    }
    return true;
}

void command_warn_of_unused_specs(const CommandLine *line)
{
    for (size_t i = 0; i < line->spec_count; i++) {
        bool used = false;
        for (size_t stage = 0; stage < line->request.stage_count; stage++)
            used |= type_in(&line->request.stages[stage], line->specs[i].id).kind != CODEGEN_SPEC_ABSENT;
        if (!used)
            log_line("warning: --spec %s has no effect: the shader has no such constant", line->specs[i].text);
    }
}

bool command_write_result(const char *path, const RpcResult *result, Buffer *contents, RpcError *error)
{
    const char *extension = strrchr(path, '.');
    if (!frame_decompress(result->binary, result->binary_size, contents, error))
        return false;
    if (extension && strcasecmp(extension, ".zst") == 0)
        return files_write(path, result->binary, result->binary_size, error);
    return files_write(path, contents->data, contents->size, error);
}

static bool read_inputs(CommandLine *line, Scratch *scratch, RpcError *error)
{
    line->request.stages = scratch->stages;
    line->request.stage_count = line->file_count;
    for (size_t i = 0; i < line->file_count; i++)
        if (!read_stage(line, i, scratch, error))
            return false;
    if (!line->state)
        return true;
    line->request.state = &scratch->state;
    return spares_input(line, line->state, error) && json_read_file(line->state, scratch->zone, &scratch->state, error);
}

bool command_with_request(CommandLine *line, RequestUser *use, RpcError *error)
{
    Scratch scratch = {.zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE)};
    bool done = scratch.zone ? read_inputs(line, &scratch, error) && use(line, scratch.zone, error)
                             : RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    for (size_t i = 0; i < RPC_MAX_STAGES; i++)
        buffer_free(&scratch.modules[i]);
    msgpack_zone_free(scratch.zone);
    return done;
}

static bool compile_with(CommandLine *line, Buffer *call, Buffer *contents, RpcError *error)
{
    const RpcCompile *request = &line->request;
    char name[RPC_MESSAGE_SIZE];
    snprintf(name, sizeof name, line->file_count == 1 ? "%s" : "%s + %s", line->files[0], line->files[1]);

    msgpack_object value;
    RpcResult result;
    rpc_write_compile(call, 1, request);
    if (!link_call(&line->link, call, &value, error) || !rpc_read_result(&value, &result, error)) {
        if (line->link.client.fd < 0)
            return false;
        return RPC_FAIL(error, error->code, "%s: %s: %s", name, rpc_code_names[error->code], error->message);
    }
    command_warn_of_unused_specs(line);
    if (!command_write_result(line->output, &result, contents, error))
        return false;

    if (result.source == RPC_COMPILED)
        log_line("%s: compiled for %s in %.0f us; %zu bytes, %zu compressed", name, request->target, result.compile_us,
                 contents->size, result.binary_size);
    else
        log_line("%s: from the %s cache; %zu bytes, %zu compressed", name, rpc_source_names[result.source],
                 contents->size, result.binary_size);
    return true;
}

static bool compile(CommandLine *line, msgpack_zone *zone, RpcError *error)
{
    Buffer call = {0}, contents = {0};
    bool done = compile_with(line, &call, &contents, error);
    buffer_free(&call);
    buffer_free(&contents);
    return done && (!line->time || timing_print(&line->request, zone, error));
}

bool command_compile(CommandLine *line, RpcError *error)
{
    return command_with_request(line, compile, error);
}

bool command_explain(CommandLine *line, RpcError *error)
{
    line->request.emit = RPC_EXPLAIN;
    if (!line->output)
        line->output = "-";
    return command_compile(line, error);
}
