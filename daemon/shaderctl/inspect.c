/*
 * shaderctl inspect. It needs no daemon.
 */
#include "daemon/shaderctl/command.h"
#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/registers.h"
#include "protocol/frame.h"
#include "protocol/object/hardware.h"
#include "protocol/object/object.h"

#include <stdio.h>

typedef struct {
    const char *name; /* NULL at the end of a list */
    const ShaderdShader *shader;
    size_t code_bytes;
    uint32_t first_user_data;
} Stage;

typedef struct {
    Stage items[3];
} Stages;

static Stages list_stages(const Object *object)
{
    const ShaderdProgram *program = &object->program;
    Stages stages = {0};
    Stage *next = stages.items;

    if (program->compute)
        *next++ = (Stage){"compute", program->compute, object->text_size, REG_COMPUTE_USER_DATA};
    else if (program->vertex)
        *next++ = (Stage){"vertex", program->vertex, program->vertex->code_size, REG_USER_DATA_GS};
    if (program->fragment)
        *next = (Stage){"fragment", program->fragment, program->fragment->code_size, REG_USER_DATA_PS};
    return stages;
}

static void print_json_user_data(const Stage *stage)
{
    printf(", \"user_data\": [");
    for (size_t i = 0; i < stage->shader->user_data_count; i++) {
        const ShaderdUserData *entry = &stage->shader->user_data[i];
        UserData data = register_user_data(entry->mapping);
        printf("%s\n   {\"register\": %u, \"mapping\": %u, \"holds\": \"%s\", \"dword\": %u}", i ? "," : "",
               entry->offset - stage->first_user_data, entry->mapping, data.name, data.dword);
    }
    printf("]");
}

static void print_json_stage(const ShaderdProgram *program, const Stage *stage)
{
    const ShaderdShader *shader = stage->shader;
    const uint32_t *workgroup = program->workgroup_size;

    printf("{\"stage\": \"%s\", \"wave\": %u, \"vgprs\": %u, \"sgprs\": %u", stage->name, shader->wave, shader->vgprs,
           shader->sgprs);
    if (program->compute)
        printf(", \"workgroup_size\": [%u, %u, %u]", workgroup[0], workgroup[1], workgroup[2]);
    printf(", \"code_bytes\": %zu, \"lds_bytes\": %u, \"scratch_bytes\": %u", stage->code_bytes, shader->lds_size,
           shader->scratch_size);
    if (program->compute)
        printf(", \"kernarg_bytes\": %u", program->block_size);
    else
        print_json_user_data(stage);
    printf("}");
}

static void print_json_pipeline(const Object *object)
{
    char name[REGISTER_NAME_SIZE];
    printf(" \"metadata_version\": [%u, %u], \"user_data_limit\": %u, \"spill_threshold\": %u,",
           object->metadata_version[0], object->metadata_version[1], object->user_data_limit, object->spill_threshold);
    if (object->program.vertex)
        printf(" \"vertex_table\": \"%s\",", object_vertex_table_names[object->program.vertex_table]);

    printf("\n \"registers\": [");
    for (size_t i = 0; i < object->register_count; i++) {
        const ShaderdRegister *reg = &object->registers[i];
        printf("%s\n  {\"offset\": %u, \"name\": \"%s\", \"value\": %u}", i ? "," : "", reg->offset,
               register_name(reg->offset, name), reg->value);
    }
    puts("],");
}

static void print_json_binding(const ShaderdBinding *binding)
{
    printf("{\"set\": %u, \"binding\": %u, \"type\": \"%s\", \"count\": %u, \"offset\": %u, \"stride\": %u",
           binding->set, binding->binding, object_binding_names[binding->type], binding->count, binding->offset,
           binding->stride);
    if (object_is_dynamic(binding))
        printf(", \"dynamic_offset\": %u", binding->dynamic_offset);
    printf("%s}", binding->flags & SHADERD_IMMUTABLE_SAMPLERS ? ", \"immutable_samplers\": true" : "");
}

static void print_json(const Object *object)
{
    const ShaderdProgram *program = &object->program;
    Stages stages = list_stages(object);

    printf("{\"target\": \"%s\", \"abi\": %d,\n \"stages\": [", program->target, OBJECT_ABI_VERSION);
    for (const Stage *stage = stages.items; stage->name; stage++) {
        fputs(stage > stages.items ? ",\n  " : "", stdout);
        print_json_stage(program, stage);
    }
    puts("],");
    if (!program->compute)
        print_json_pipeline(object);

    printf(" \"bindings\": [");
    for (size_t i = 0; i < program->binding_count; i++) {
        fputs(i ? ", " : "", stdout);
        print_json_binding(&program->bindings[i]);
    }
    puts("]}");
}

static void print_stage(const ShaderdProgram *program, const Stage *stage)
{
    const ShaderdShader *shader = stage->shader;
    const uint32_t *workgroup = program->workgroup_size;

    printf("stage      %s, wave%u", stage->name, shader->wave);
    if (program->compute)
        printf(", workgroup %u x %u x %u", workgroup[0], workgroup[1], workgroup[2]);
    printf("\nregisters  %u VGPRs, %u SGPRs\n", shader->vgprs, shader->sgprs);
    printf("bytes      %zu code, %u LDS, %u scratch a lane", stage->code_bytes, shader->lds_size, shader->scratch_size);
    if (program->compute)
        printf(", %u kernarg", program->block_size);
    putchar('\n');
}

static void print_pipeline(const Object *object, const Stages *stages)
{
    char name[REGISTER_NAME_SIZE];
    printf("metadata   amdpal %u.%u; user-data limit %u, spill threshold %u\n", object->metadata_version[0],
           object->metadata_version[1], object->user_data_limit, object->spill_threshold);
    if (object->program.vertex)
        printf("vertices   a table of %s\n", object_vertex_table_names[object->program.vertex_table]);

    puts("\noffset     value  register");
    for (size_t i = 0; i < object->register_count; i++) {
        const ShaderdRegister *reg = &object->registers[i];
        UserData data = register_user_data(reg->value);
        printf("%6X  %08X  %s", reg->offset, reg->value, register_name(reg->offset, name));
        for (const Stage *stage = stages->items; stage->name; stage++)
            if (reg->offset - stage->first_user_data < USER_DATA_REGISTERS)
                printf(": %s, dword %u", data.name, data.dword);
        putchar('\n');
    }
}

static void print_binding(const ShaderdBinding *binding)
{
    printf("%3u  %7u  %5u  %6u  %6u  %s", binding->set, binding->binding, binding->count, binding->offset,
           binding->stride, object_binding_names[binding->type]);
    if (object_is_dynamic(binding))
        printf(", dynamic offset at %u", binding->dynamic_offset);
    puts(binding->flags & SHADERD_IMMUTABLE_SAMPLERS ? ", immutable samplers" : "");
}

static void print_text(const Object *object)
{
    const ShaderdProgram *program = &object->program;
    Stages stages = list_stages(object);

    printf("target     %s, ABI version %d\n", program->target, OBJECT_ABI_VERSION);
    for (const Stage *stage = stages.items; stage->name; stage++)
        print_stage(program, stage);
    if (!program->compute)
        print_pipeline(object, &stages);

    if (program->binding_count > 0)
        puts("\nset  binding  count  offset  stride  type");
    for (size_t i = 0; i < program->binding_count; i++)
        print_binding(&program->bindings[i]);
}

static bool decompress_if_needed(Buffer *file, RpcError *error)
{
    if (!frame_is_compressed(file->data, file->size))
        return true;
    Buffer contents = {0};
    bool done = frame_decompress(file->data, file->size, &contents, error);
    buffer_swap(file, &contents);
    buffer_free(&contents);
    return done;
}

static bool inspect(const CommandLine *line, Buffer *file, msgpack_zone *zone, RpcError *error)
{
    Object object;
    if (!files_read(line->files[0], file, error))
        return false;
    if (!decompress_if_needed(file, error) || !object_read(file->data, file->size, zone, &object, error))
        return RPC_FAIL(error, error->code, "%s: %s", line->files[0], error->message);
    (line->json ? print_json : print_text)(&object);
    return true;
}

bool command_inspect(CommandLine *line, RpcError *error)
{
    Buffer file = {0};
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    bool done = zone ? inspect(line, &file, zone, error) : RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    msgpack_zone_free(zone);
    buffer_free(&file);
    return done;
}
