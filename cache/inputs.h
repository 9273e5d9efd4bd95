/*
 * What a result was compiled from: a recipe, whose bytes mean nothing here, and the modules that it names.
 */
#ifndef CACHE_INPUTS_H
#define CACHE_INPUTS_H

#include "cache/memory.h"

enum { CACHE_MOST_MODULES = 2 };

typedef struct {
    CacheKey digest;
    const void *spirv; /* may be NULL where the module is only named */
    size_t size;
    const void *packed; /* the frame that cache_pack_module gives, if it is known already */
    size_t packed_size;
} CacheModule;

typedef struct {
    const void *recipe;
    size_t recipe_size;
    CacheModule modules[CACHE_MOST_MODULES];
    size_t module_count;
} CacheInputs;

/* The recipe is valid during the call. Returns whether to go on. */
typedef bool CacheRecipeVisitor(void *context, const void *recipe, size_t size);

/* Compresses modules, for one thread at a time. All zeros is ready for use. */
typedef struct {
    struct ZSTD_CCtx_s *context;
} CachePacker;

void cache_packer_free(CachePacker *packer);

/* A new entry under the module's digest, which holds one zstd frame. NULL when out of memory. */
CacheEntry *cache_pack_module(CachePacker *packer, const CacheModule *module);

/* The reverse. NULL unless the frame holds at most `largest` bytes, and their SHA-256 is the entry's key. */
CacheEntry *cache_unpack_module(const CacheEntry *packed, size_t largest);

#endif
