/* The import target's part for bundles. */
#ifndef TESTS_FUZZ_GUIDED_BUNDLES_H
#define TESTS_FUZZ_GUIDED_BUNDLES_H

#include "cache/bundle.h"

/* Makes the checksums of the header and of each record right, as a bundle's author could. */
void bundles_reseal(uint8_t *bytes, size_t size);

/* Does with the file what a daemon, "bundle verify" and "why-miss" would. */
void bundles_examine(const char *path);

#endif
