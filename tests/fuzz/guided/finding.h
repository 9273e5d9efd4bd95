/* What the coverage-guided targets share. libFuzzer saves the input of a run that aborts. */
#ifndef TESTS_FUZZ_GUIDED_FINDING_H
#define TESTS_FUZZ_GUIDED_FINDING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
// NOLINTEND(readability-identifier-naming)

static inline void require(bool holds, const char *claim, const char *detail)
{
    if (holds)
        return;
    fprintf(stderr, "finding: it is not true that %s: %s\n", claim, detail);
    abort();
}

/* A block of exactly that size, so that AddressSanitizer sees a read past its end. */
static inline void *exact_copy(const void *bytes, size_t size)
{
    void *copy = malloc(size + !size);
    require(copy, "there is memory for a copy", "");
    return __builtin_memcpy(copy, bytes, size);
}

#endif
