/*
 * Keys, through OpenSSL's low-level calls. Its EVP interface would load providers at start, and allocate for each hash.
 */
#define OPENSSL_API_COMPAT 10101

#include "cache/key.h"

#include <endian.h>
#include <string.h>

void cache_key_begin(CacheKeyBuilder *builder)
{
    SHA256_Init(&builder->hash);
}

void cache_key_add_number(CacheKeyBuilder *builder, uint64_t number)
{
    uint64_t little_endian = htole64(number);
    SHA256_Update(&builder->hash, &little_endian, sizeof little_endian);
}

void cache_key_add_bytes(CacheKeyBuilder *builder, const void *data, size_t size)
{
    cache_key_add_number(builder, size);
    SHA256_Update(&builder->hash, data, size);
}

void cache_key_add_text(CacheKeyBuilder *builder, const char *text)
{
    if (text)
        cache_key_add_bytes(builder, text, strlen(text));
    else
        cache_key_add_number(builder, UINT64_MAX);
}

void cache_key_add_digest_of(CacheKeyBuilder *builder, const void *data, size_t size)
{
    CacheKeyBuilder inner;
    cache_key_begin(&inner);
    SHA256_Update(&inner.hash, data, size);
    CacheKey digest = cache_key_finish(&inner);
    SHA256_Update(&builder->hash, digest.bytes, sizeof digest.bytes);
}

CacheKey cache_key_finish(CacheKeyBuilder *builder)
{
    CacheKey key;
    SHA256_Final(key.bytes, &builder->hash);
    return key;
}
