/*
 * Nothing of the run goes into a bundle: no path, name or time.
 */
#include "daemon/shaderctl/bundler.h"

#include "daemon/recipe.h"
#include "daemon/shaderctl/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool bundler_open(Bundler *bundler, const char *path, bool strips, RpcError *error)
{
    *bundler = (Bundler){.path = path, .strips = strips, .draft = bundle_draft_create()};
    return bundler->draft ? files_check_writable(path, error) : RPC_FAIL(error, RPC_INTERNAL, "out of memory");
}

void bundler_close(Bundler *bundler)
{
    bundle_draft_destroy(bundler->draft);
}

static bool add(Bundler *bundler, const char *compiler, const RpcCompile *compile, const RpcResult *result,
                msgpack_zone *zone)
{
    Request request;
    CacheInputs inputs;
    CacheKey key;
    memcpy(key.bytes, result->key, sizeof key.bytes);
    if (zone && !request_make(compile, zone, UINT64_MAX, &request, &bundler->fault))
        return false;
    if (!zone || !recipe_write(&request, compiler, &key, zone, &inputs))
        return RPC_FAIL(&bundler->fault, RPC_INTERNAL, "out of memory");

    for (size_t i = 0; bundler->strips && i < inputs.module_count; i++)
        inputs.modules[i].spirv = NULL;
    bundle_draft_add_compiler(bundler->draft, compiler);
    bundle_draft_add(bundler->draft, BUNDLE_CODE, &key, result->binary, result->binary_size);
    bundle_draft_add_inputs(bundler->draft, &inputs);
    return true;
}

void bundler_add(Bundler *bundler, const char *compiler, const RpcCompile *compile, const RpcResult *result)
{
    if (bundler->has_fault)
        return;
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    bundler->has_fault = !add(bundler, compiler, compile, result, zone);
    msgpack_zone_free(zone);
}

bool bundler_finish(Bundler *bundler, RpcError *error)
{
    if (bundler->has_fault)
        return RPC_FAIL(error, bundler->fault.code, "cannot make %s: %s", bundler->path, bundler->fault.message);
    FILE *whole = tmpfile();
    if (!whole)
        return RPC_FAIL(error, RPC_INTERNAL, "cannot make a temporary file for the bundle: %s", strerror(errno));

    bool done =
        bundle_draft_write(bundler->draft, fileno(whole))
            ? files_copy(bundler->path, fileno(whole), error)
            : RPC_FAIL(error, RPC_INTERNAL, "cannot make %s: %s", bundler->path, bundle_draft_problem(bundler->draft));
    fclose(whole);
    return done;
}
