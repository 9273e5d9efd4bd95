/*
 * Keys, through OpenSSL's low-level calls. Its EVP interface would load providers at start, and allocate for each hash.
 */
#define OPENSSL_API_COMPAT 10101

#include "cache/key.h"

#include <endian.h>
#include <stdio.h>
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

void cache_key_add_digest(CacheKeyBuilder *builder, const uint8_t digest[CACHE_KEY_SIZE])
{
    SHA256_Update(&builder->hash, digest, CACHE_KEY_SIZE);
}

void cache_key_add_raw(CacheKeyBuilder *builder, const void *data, size_t size)
{
    SHA256_Update(&builder->hash, data, size);
}

CacheKey cache_key_finish(CacheKeyBuilder *builder)
{
    CacheKey key;
    SHA256_Final(key.bytes, &builder->hash);
    return key;
}

CacheKey cache_key_digest(const void *data, size_t size)
{
    CacheKeyBuilder builder;
    cache_key_begin(&builder);
    SHA256_Update(&builder.hash, data, size);
    return cache_key_finish(&builder);
}

const char *cache_key_format(const CacheKey *key, char text[CACHE_KEY_TEXT_SIZE])
{
    for (size_t i = 0; i < CACHE_KEY_SIZE; i++)
        snprintf(text + 2 * i, 3, "%02x", key->bytes[i]);
    return text;
}
