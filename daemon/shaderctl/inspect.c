/*
 * shaderctl inspect. It needs no daemon.
 */
#include "daemon/shaderctl/command.h"
#include "daemon/shaderctl/files.h"
#include "daemon/shaderctl/object.h"

#include <inttypes.h>
#include <stdio.h>

#define U64 "%" PRIu64

static void print_json(const Object *object)
{
    printf("{\"target\": \"%s\", \"abi\": " U64 ",\n", object->target, object->abi);
    printf(" \"stages\": [{\"stage\": \"compute\", \"wave\": " U64 ", \"vgprs\": " U64 ", \"sgprs\": " U64 ",",
           object->wave, object->vgprs, object->sgprs);
    printf(" \"workgroup_size\": [" U64 ", " U64 ", " U64 "],", object->workgroup[0], object->workgroup[1],
           object->workgroup[2]);
    printf(" \"code_bytes\": " U64 ", \"lds_bytes\": " U64 ", \"scratch_bytes\": " U64 ", \"kernarg_bytes\": " U64
           "}],\n",
           object->code_bytes, object->lds_bytes, object->scratch_bytes, object->kernarg_bytes);

    printf(" \"bindings\": [");
    for (size_t i = 0; i < object->binding_count; i++) {
        const ObjectBinding *binding = &object->bindings[i];
        printf("%s{\"set\": " U64 ", \"binding\": " U64 ", \"type\": \"%s\", \"count\": " U64 ", \"offset\": " U64
               ", \"stride\": " U64 "}",
               i ? ", " : "", binding->set, binding->binding, binding->type, binding->count, binding->offset,
               binding->stride);
    }
    puts("]}");
}

static void print_text(const Object *object)
{
    printf("target     %s, ABI version " U64 "\n", object->target, object->abi);
    printf("stage      compute, wave" U64 ", workgroup " U64 " x " U64 " x " U64 "\n", object->wave,
           object->workgroup[0], object->workgroup[1], object->workgroup[2]);
    printf("registers  " U64 " VGPRs, " U64 " SGPRs\n", object->vgprs, object->sgprs);
    printf("bytes      " U64 " code, " U64 " LDS, " U64 " scratch a lane, " U64 " kernarg\n", object->code_bytes,
           object->lds_bytes, object->scratch_bytes, object->kernarg_bytes);

    if (object->binding_count > 0)
        puts("\nset  binding  count  offset  stride  type");
    for (size_t i = 0; i < object->binding_count; i++) {
        const ObjectBinding *binding = &object->bindings[i];
        printf("%3" PRIu64 "  %7" PRIu64 "  %5" PRIu64 "  %6" PRIu64 "  %6" PRIu64 "  %s\n", binding->set,
               binding->binding, binding->count, binding->offset, binding->stride, binding->type);
    }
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
