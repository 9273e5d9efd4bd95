/*
 * An input of the SPIR-V target is settings, a module and perhaps another. Each module starts at a magic number, so a
 * plain .spv file is an input with no settings, and two of them in a row are a pair.
 */
#ifndef TESTS_FUZZ_GUIDED_PARTS_H
#define TESTS_FUZZ_GUIDED_PARTS_H

#include <stdint.h>
#include <string.h>

typedef struct {
    size_t starts[3]; /* of each module, and then the end of the last */
    size_t module_count;
} Parts;

static inline Parts parts_find(const uint8_t *data, size_t size)
{
    Parts parts = {0};
    for (size_t at = 0; at + 4 <= size && parts.module_count < 2; at += 4)
        if (memcmp(data + at, "\x03\x02\x23\x07", 4) == 0 || memcmp(data + at, "\x07\x23\x02\x03", 4) == 0)
            parts.starts[parts.module_count++] = at;
    parts.module_count += parts.module_count == 0;
    parts.starts[parts.module_count] = size;
    return parts;
}

#endif
