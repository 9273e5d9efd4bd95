/*
 * A bundle's bytes, as docs/bundles.md gives them: a header, a sorted index of records, and the data that those point
 * to. Only the reader and the writer use this.
 */
#ifndef CACHE_BUNDLE_FORMAT_H
#define CACHE_BUNDLE_FORMAT_H

#include "cache/bundle.h"

#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the header and the records are read as they lie");

#define BUNDLE_MAGIC "\x89SHDRBN\n"

typedef struct {
    char magic[8];
    uint32_t version, record_count;
    uint64_t size;
    CacheKey digest; /* of all that follows the header */
    uint64_t seal;
} BundleHeader;

enum { BUNDLE_ROW_SIZE = 64, BUNDLE_LARGEST_DATA = 1 << 28 };
_Static_assert(sizeof(BundleHeader) == BUNDLE_ROW_SIZE && sizeof(BundleRecord) == BUNDLE_ROW_SIZE, "no padding");

/* The header and each record end in a checksum of their other bytes. */
static inline uint64_t bundle_seal(const void *row)
{
    return XXH3_64bits(row, BUNDLE_ROW_SIZE - sizeof(uint64_t));
}

/* Of all that follows the header. Sets errno on failure. */
bool bundle_digest_file(int fd, CacheKey *digest);

/* Recipes with the same modules stand together, since their names begin alike. */
enum { BUNDLE_FAMILY_SIZE = CACHE_KEY_SIZE / 2 };
CacheKey bundle_family(const CacheInputs *inputs);

#endif
