/*
 * Keys: the SHA-256 of a sequence of fields. Bytes and text carry their length, so two sequences never run together.
 */
#ifndef CACHE_KEY_H
#define CACHE_KEY_H

#include <openssl/sha.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_KEY_SIZE = SHA256_DIGEST_LENGTH, CACHE_KEY_TEXT_SIZE = 2 * CACHE_KEY_SIZE + 1 };

typedef struct {
    uint8_t bytes[CACHE_KEY_SIZE];
} CacheKey;

typedef struct {
    SHA256_CTX hash;
} CacheKeyBuilder;

void cache_key_begin(CacheKeyBuilder *builder);
void cache_key_add_number(CacheKeyBuilder *builder, uint64_t number);
void cache_key_add_bytes(CacheKeyBuilder *builder, const void *data, size_t size);

/* NULL differs from every string, the empty one too. */
void cache_key_add_text(CacheKeyBuilder *builder, const char *text);

void cache_key_add_digest(CacheKeyBuilder *builder, const uint8_t digest[CACHE_KEY_SIZE]);

/* Without their length, for the plain SHA-256 of data that comes in pieces. */
void cache_key_add_raw(CacheKeyBuilder *builder, const void *data, size_t size);

CacheKey cache_key_finish(CacheKeyBuilder *builder);

/* The plain SHA-256 of the data. */
CacheKey cache_key_digest(const void *data, size_t size);

/* In hexadecimal. Returns `text`. */
const char *cache_key_format(const CacheKey *key, char text[CACHE_KEY_TEXT_SIZE]);

#endif
