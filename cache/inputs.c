/*
 * Modules are larger than their code, and would take most of a cache if they were kept as they came.
 */
#include "cache/inputs.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { ZSTD_LEVEL = 1 };

void cache_packer_free(CachePacker *packer)
{
    ZSTD_freeCCtx(packer->context);
    packer->context = NULL;
}

CacheEntry *cache_pack_module(CachePacker *packer, const CacheModule *module)
{
    if (module->packed)
        return cache_entry_create(&module->digest, module->packed, module->packed_size);
    if (!packer->context && !(packer->context = ZSTD_createCCtx()))
        return NULL;
    CacheEntry *packed = cache_entry_create(&module->digest, NULL, ZSTD_compressBound(module->size));
    if (!packed)
        return NULL;
    packed->size =
        ZSTD_compressCCtx(packer->context, packed->data, packed->size, module->spirv, module->size, ZSTD_LEVEL);
    if (!ZSTD_isError(packed->size))
        return packed;
    free(packed);
    return NULL;
}

CacheEntry *cache_unpack_module(const CacheEntry *packed, size_t largest)
{
    /* Its values for a fault and for an unknown size are the largest of all. */
    unsigned long long size = ZSTD_getFrameContentSize(packed->data, packed->size);
    CacheEntry *module = size <= largest ? cache_entry_create(&packed->node.key, NULL, size) : NULL;

    if (module && ZSTD_decompress(module->data, module->size, packed->data, packed->size) == size) {
        CacheKey digest = cache_key_digest(module->data, module->size);
        if (memcmp(&digest, &packed->node.key, sizeof digest) == 0)
            return module;
    }
    free(module);
    return NULL;
}
