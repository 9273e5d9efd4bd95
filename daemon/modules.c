/*
 * Modules by digest. The daemon hashes what it keeps, so a client cannot put bytes under another module's name.
 */
#include "daemon/modules.h"

#include <inttypes.h>
#include <string.h>

_Static_assert((int)CACHE_KEY_SIZE == (int)RPC_DIGEST_SIZE, "a digest serves as a key");

enum { BACKGROUND_SHARE = 8 };

bool modules_init(Modules *modules, uint64_t capacity)
{
    return cache_memory_init(&modules->foreground, capacity - capacity / BACKGROUND_SHARE) &&
           cache_memory_init(&modules->background, capacity / BACKGROUND_SHARE);
}

void modules_clear(Modules *modules)
{
    cache_memory_clear(&modules->foreground);
    cache_memory_clear(&modules->background);
}

void modules_free(Modules *modules)
{
    cache_memory_free(&modules->foreground);
    cache_memory_free(&modules->background);
}

static void hash_stage(RpcStage *stage, CacheKey *digest)
{
    *digest = cache_key_digest(stage->spirv, stage->spirv_size);
    stage->digest = digest->bytes;
}

static void resolve_stage(Modules *modules, RpcStage *stage, CacheKey *digest)
{
    memcpy(digest->bytes, stage->digest, RPC_DIGEST_SIZE);
    const CacheEntry *module = cache_memory_find(&modules->foreground, digest);
    if (module || (module = cache_memory_find(&modules->background, digest))) {
        stage->spirv = module->data;
        stage->spirv_size = module->size;
    }
}

bool modules_resolve(Modules *modules, RpcCompile *compile, uint64_t most_bytes, msgpack_zone *zone, RpcError *error)
{
    RpcStage *stages = msgpack_zone_malloc(zone, compile->stage_count * sizeof *stages);
    CacheKey *digests = msgpack_zone_malloc(zone, compile->stage_count * sizeof *digests);
    if (!stages || !digests)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    uint64_t bytes = 0;
    for (size_t i = 0; i < compile->stage_count; i++) {
        stages[i] = compile->stages[i];
        if (stages[i].digest)
            resolve_stage(modules, &stages[i], &digests[i]);
        else if (!compile->skip_cache)
            hash_stage(&stages[i], &digests[i]);
        bytes += stages[i].spirv_size;
    }
    compile->stages = stages;
    return bytes <= most_bytes ||
           RPC_FAIL(error, RPC_LIMIT, "the modules have more than %" PRIu64 " bytes (max-message-size)", most_bytes);
}

void modules_keep(Modules *modules, const RpcCompile *compile)
{
    CacheMemory *memory = compile->priority == RPC_BACKGROUND ? &modules->background : &modules->foreground;
    CacheEntry *copies[RPC_MAX_STAGES];
    size_t count = 0;

    for (size_t i = 0; i < compile->stage_count && i < RPC_MAX_STAGES; i++) {
        const RpcStage *stage = &compile->stages[i];
        CacheKey digest;
        memcpy(digest.bytes, stage->digest, RPC_DIGEST_SIZE);
        if (!cache_memory_find(memory, &digest) &&
            (copies[count] = cache_entry_create(&digest, stage->spirv, stage->spirv_size)))
            count++;
    }
    if (count > 0)
        cache_memory_trim(memory);
    for (size_t i = 0; i < count; i++)
        cache_memory_adopt(memory, copies[i]);
}
