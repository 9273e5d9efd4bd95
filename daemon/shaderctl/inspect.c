/*
 * shaderctl inspect. It needs no daemon.
 */
#include "daemon/shaderctl/command.h"
#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/object.h"
#include "daemon/shaderctl/registers.h"

#include <inttypes.h>
#include <stdio.h>

#define U64 "%" PRIu64

static bool is_user_data(const ObjectStage *stage, const ObjectRegister *reg)
{
    return reg->offset - stage->user_data < USER_DATA_REGISTERS;
}

static void print_json_user_data(const Object *object, const ObjectStage *stage)
{
    const char *separator = "";
    printf(", \"user_data\": [");
    for (size_t i = 0; i < object->register_count; i++) {
        const ObjectRegister *reg = &object->registers[i];
        if (!is_user_data(stage, reg))
            continue;
        UserData data = register_user_data(reg->value);
        printf("%s\n   {\"register\": " U64 ", \"mapping\": " U64 ", \"holds\": \"%s\", \"dword\": " U64 "}", separator,
               reg->offset - stage->user_data, reg->value, data.name, data.dword);
        separator = ",";
    }
    printf("]");
}

static void print_json_stage(const Object *object, const ObjectStage *stage)
{
    printf("{\"stage\": \"%s\", \"wave\": " U64 ", \"vgprs\": " U64 ", \"sgprs\": " U64, stage->name, stage->wave,
           stage->vgprs, stage->sgprs);
    if (!object->is_graphics)
        printf(", \"workgroup_size\": [" U64 ", " U64 ", " U64 "]", object->workgroup[0], object->workgroup[1],
               object->workgroup[2]);
    printf(", \"code_bytes\": " U64 ", \"lds_bytes\": " U64 ", \"scratch_bytes\": " U64, stage->code_bytes,
           stage->lds_bytes, stage->scratch_bytes);
    if (object->is_graphics)
        print_json_user_data(object, stage);
    else
        printf(", \"kernarg_bytes\": " U64, object->kernarg_bytes);
    printf("}");
}

static void print_json_pipeline(const Object *object)
{
    char name[REGISTER_NAME_SIZE];
    printf(" \"metadata_version\": [" U64 ", " U64 "], \"user_data_limit\": " U64 ", \"spill_threshold\": " U64 ",",
           object->metadata_version[0], object->metadata_version[1], object->user_data_limit, object->spill_threshold);
    if (*object->vertex_table)
        printf(" \"vertex_table\": \"%s\",", object->vertex_table);

    printf("\n \"registers\": [");
    for (size_t i = 0; i < object->register_count; i++) {
        const ObjectRegister *reg = &object->registers[i];
        printf("%s\n  {\"offset\": " U64 ", \"name\": \"%s\", \"value\": " U64 "}", i ? "," : "", reg->offset,
               register_name(reg->offset, name), reg->value);
    }
    puts("],");
}

static void print_json_binding(const ObjectBinding *binding)
{
    printf("{\"set\": " U64 ", \"binding\": " U64 ", \"type\": \"%s\", \"count\": " U64 ", \"offset\": " U64
           ", \"stride\": " U64,
           binding->set, binding->binding, binding->type, binding->count, binding->offset, binding->stride);
    if (binding->is_dynamic)
        printf(", \"dynamic_offset\": " U64, binding->dynamic_offset);
    printf("%s}", binding->has_immutable_samplers ? ", \"immutable_samplers\": true" : "");
}

static void print_json(const Object *object)
{
    printf("{\"target\": \"%s\", \"abi\": " U64 ",\n \"stages\": [", object->target, object->abi);
    for (size_t i = 0; i < object->stage_count; i++) {
        fputs(i ? ",\n  " : "", stdout);
        print_json_stage(object, &object->stages[i]);
    }
    puts("],");
    if (object->is_graphics)
        print_json_pipeline(object);

    printf(" \"bindings\": [");
    for (size_t i = 0; i < object->binding_count; i++) {
        fputs(i ? ", " : "", stdout);
        print_json_binding(&object->bindings[i]);
    }
    puts("]}");
}

static void print_stage(const Object *object, const ObjectStage *stage)
{
    printf("stage      %s, wave" U64, stage->name, stage->wave);
    if (!object->is_graphics)
        printf(", workgroup " U64 " x " U64 " x " U64, object->workgroup[0], object->workgroup[1],
               object->workgroup[2]);
    printf("\nregisters  " U64 " VGPRs, " U64 " SGPRs\n", stage->vgprs, stage->sgprs);
    printf("bytes      " U64 " code, " U64 " LDS, " U64 " scratch a lane", stage->code_bytes, stage->lds_bytes,
           stage->scratch_bytes);
    if (!object->is_graphics)
        printf(", " U64 " kernarg", object->kernarg_bytes);
    putchar('\n');
}

static void print_pipeline(const Object *object)
{
    char name[REGISTER_NAME_SIZE];
    printf("metadata   amdpal " U64 "." U64 "; user-data limit " U64 ", spill threshold " U64 "\n",
           object->metadata_version[0], object->metadata_version[1], object->user_data_limit, object->spill_threshold);
    if (*object->vertex_table)
        printf("vertices   a table of %s\n", object->vertex_table);

    puts("\noffset     value  register");
    for (size_t i = 0; i < object->register_count; i++) {
        const ObjectRegister *reg = &object->registers[i];
        UserData data = register_user_data(reg->value);
        printf("%6" PRIX64 "  %08" PRIX64 "  %s", reg->offset, reg->value, register_name(reg->offset, name));
        for (size_t stage = 0; stage < object->stage_count; stage++)
            if (is_user_data(&object->stages[stage], reg))
                printf(": %s, dword " U64, data.name, data.dword);
        putchar('\n');
    }
}

static void print_binding(const ObjectBinding *binding)
{
    printf("%3" PRIu64 "  %7" PRIu64 "  %5" PRIu64 "  %6" PRIu64 "  %6" PRIu64 "  %s", binding->set, binding->binding,
           binding->count, binding->offset, binding->stride, binding->type);
    if (binding->is_dynamic)
        printf(", dynamic offset at " U64, binding->dynamic_offset);
    puts(binding->has_immutable_samplers ? ", immutable samplers" : "");
}

static void print_text(const Object *object)
{
    printf("target     %s, ABI version " U64 "\n", object->target, object->abi);
    for (size_t i = 0; i < object->stage_count; i++)
        print_stage(object, &object->stages[i]);
    if (object->is_graphics)
        print_pipeline(object);

    if (object->binding_count > 0)
        puts("\nset  binding  count  offset  stride  type");
    for (size_t i = 0; i < object->binding_count; i++)
        print_binding(&object->bindings[i]);
}

static bool decompress_if_needed(Buffer *file, RpcError *error)
{
    if (!files_is_compressed(file->data, file->size))
        return true;
    Buffer contents = {0};
    bool done = files_decompress(file->data, file->size, &contents, error);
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
