/*
 * Finds where a MessagePack object ends, and bounds it, before msgpack-c sees it: that library reserves gigabytes on
 * the word of a five-byte header. The scan allocates nothing, and resumes where it stopped when more bytes arrive.
 */
#ifndef PROTOCOL_SCAN_H
#define PROTOCOL_SCAN_H

#include <stddef.h>
#include <stdint.h>

enum { SCAN_MAX_DEPTH = 31 }; /* msgpack-c's own stack holds no more */

typedef struct {
    uint64_t bytes;
    uint64_t depth; /* of arrays and maps; at most SCAN_MAX_DEPTH */
    uint64_t objects;
} ScanLimits;

typedef enum {
    SCAN_COMPLETE,
    SCAN_INCOMPLETE,
    SCAN_MALFORMED, /* the byte at `size` starts no object */
    SCAN_TOO_LARGE,
    SCAN_TOO_DEEP,
    SCAN_TOO_MANY,
} ScanStatus;

typedef struct {
    uint64_t size;    /* up to the next header, which may lie beyond the bytes that have arrived */
    uint64_t pending; /* objects that were announced and have not begun */
    uint64_t objects;
    uint32_t depth;
    uint64_t closes_at[SCAN_MAX_DEPTH]; /* the value of `pending` that ends each open container */
} Scan;

void scan_start(Scan *scan);

/*
 * `data` is the object so far, from its first byte. A limit is reported as soon as a header implies it. The scan can
 * then go on with NULL for `limits`, to find the end of an object that is being thrown away.
 */
ScanStatus scan_resume(Scan *scan, const uint8_t *data, size_t size, const ScanLimits *limits);

#endif
