/*
 * Reads a bundle, which may be damaged, be changed meanwhile, or be anything at all. What fails its checksum is as if
 * it were not there. Every call that reads may block, and any number of threads may share an open bundle.
 */
#ifndef CACHE_BUNDLE_H
#define CACHE_BUNDLE_H

#include "cache/inputs.h"

enum { BUNDLE_VERSION = 1, BUNDLE_PROBLEM_SIZE = 128 };

typedef enum {
    BUNDLE_COMPILER, /* an identity that some recipe has */
    BUNDLE_CODE,     /* named by its key */
    BUNDLE_RECIPE,
    BUNDLE_MODULE, /* packed, and named by its digest */
    BUNDLE_KIND_COUNT,
} BundleKind;

typedef struct {
    CacheKey name;
    uint32_t kind, size;
    uint64_t offset, checksum; /* of the data, which records may share */
    uint64_t seal;
} BundleRecord;

typedef struct {
    const BundleRecord *begin, *end;
} BundleRange;

typedef struct Bundle Bundle;

bool bundle_has_magic(const uint8_t *bytes, size_t size);

/*
 * Returns NULL if nothing can be read. `problem` then says why; otherwise it says what is seen to be lost, or is empty.
 * Only the index is read, and it stays in memory.
 */
Bundle *bundle_open(const char *path, char problem[BUNDLE_PROBLEM_SIZE]);
void bundle_close(Bundle *bundle);

/* What the header says of the file. Two bundles with one digest have the same contents, unless one is damaged. */
uint64_t bundle_size(const Bundle *bundle);
const CacheKey *bundle_digest(const Bundle *bundle);

/* Reads the whole file, and compares it with those. */
bool bundle_is_whole(const Bundle *bundle);

size_t bundle_count(const Bundle *bundle, BundleKind kind);

/* In the order of their names. */
BundleRange bundle_records(const Bundle *bundle, BundleKind kind);
BundleRange bundle_recipes_like(const Bundle *bundle, const CacheInputs *like);

/* NULL if there is none. */
const BundleRecord *bundle_find(const Bundle *bundle, BundleKind kind, const CacheKey *name);

/* A new entry under the record's name. NULL if the record is NULL, or its data is damaged. */
CacheEntry *bundle_read(const Bundle *bundle, const BundleRecord *record);

/* The same, and unpacks it. */
CacheEntry *bundle_read_module(const Bundle *bundle, const CacheKey *digest, size_t largest);

#endif
