/*
 * Writes a bundle, whose bytes depend on what was added, and not on the order or on how often. The parts wait in a
 * temporary file, so memory does not grow with them. A failure stays, so a user may check once, at the end.
 */
#ifndef CACHE_BUNDLE_DRAFT_H
#define CACHE_BUNDLE_DRAFT_H

#include "cache/bundle.h"

typedef struct BundleDraft BundleDraft;

/* Returns NULL when out of memory. */
BundleDraft *bundle_draft_create(void);
void bundle_draft_destroy(BundleDraft *draft);

/* The first failure, or "". Two different pieces of code under one key are one. */
const char *bundle_draft_problem(const BundleDraft *draft);

/* A record as it is, such as another bundle's. */
void bundle_draft_add(BundleDraft *draft, BundleKind kind, const CacheKey *name, const void *data, size_t size);

void bundle_draft_add_compiler(BundleDraft *draft, const char *identity);

/* The recipe, and those of its modules that have their bytes. */
void bundle_draft_add_inputs(BundleDraft *draft, const CacheInputs *inputs);

/* Call it once, with an empty file that can also be read. */
bool bundle_draft_write(BundleDraft *draft, int fd);

#endif
