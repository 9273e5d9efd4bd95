/*
 * The bounded scan. One count of pending objects finds the end; the stack serves only to measure depth.
 */
#include "protocol/scan.h"

#include <stdbool.h>

/* The value of each container kind is the number of objects in one of its elements. */
typedef enum { KIND_BYTES, KIND_ARRAY, KIND_MAP, KIND_INVALID } Kind;

typedef struct {
    Kind kind;
    uint8_t length_size; /* bytes of a big-endian length after the tag */
    uint8_t fixed;       /* bytes or elements beyond that length */
} Format;

static Format format_of(uint8_t tag)
{
    static const Format formats[32] = {
        {KIND_BYTES, 0, 0}, {KIND_INVALID, 0, 0}, {KIND_BYTES, 0, 0}, {KIND_BYTES, 0, 0}, /* nil, false, true */
        {KIND_BYTES, 1, 0}, {KIND_BYTES, 2, 0},   {KIND_BYTES, 4, 0},                     /* bin */
        {KIND_BYTES, 1, 1}, {KIND_BYTES, 2, 1},   {KIND_BYTES, 4, 1},                     /* ext */
        {KIND_BYTES, 0, 4}, {KIND_BYTES, 0, 8},                                           /* float */
        {KIND_BYTES, 0, 1}, {KIND_BYTES, 0, 2},   {KIND_BYTES, 0, 4}, {KIND_BYTES, 0, 8}, /* uint */
        {KIND_BYTES, 0, 1}, {KIND_BYTES, 0, 2},   {KIND_BYTES, 0, 4}, {KIND_BYTES, 0, 8}, /* int */
        {KIND_BYTES, 0, 2}, {KIND_BYTES, 0, 3},   {KIND_BYTES, 0, 5},                     /* fixext 1, 2, 4 */
        {KIND_BYTES, 0, 9}, {KIND_BYTES, 0, 17},                                          /* fixext 8, 16 */
        {KIND_BYTES, 1, 0}, {KIND_BYTES, 2, 0},   {KIND_BYTES, 4, 0},                     /* str */
        {KIND_ARRAY, 2, 0}, {KIND_ARRAY, 4, 0},   {KIND_MAP, 2, 0},   {KIND_MAP, 4, 0},
    };

    if (tag < 0x80 || tag >= 0xe0)
        return (Format){KIND_BYTES, 0, 0};
    if (tag < 0xa0)
        return (Format){tag < 0x90 ? KIND_MAP : KIND_ARRAY, 0, tag & 0x0f};
    return tag < 0xc0 ? (Format){KIND_BYTES, 0, tag & 0x1f} : formats[tag - 0xc0];
}

void scan_start(Scan *scan)
{
    scan->size = 0;
    scan->pending = scan->objects = 1;
    scan->depth = 0;
}

/* Follows the nesting past one header that announced `children` objects. */
static bool track_depth(Scan *scan, Kind kind, uint64_t children, uint64_t limit)
{
    if (kind != KIND_BYTES) {
        if (scan->depth >= limit || scan->depth == SCAN_MAX_DEPTH)
            return false;
        scan->closes_at[scan->depth++] = scan->pending - children;
    }
    while (scan->depth > 0 && scan->closes_at[scan->depth - 1] == scan->pending)
        scan->depth--;
    return true;
}

ScanStatus scan_resume(Scan *scan, const uint8_t *data, size_t size, const ScanLimits *limits)
{
    while (scan->pending > 0 && scan->size < size) {
        const uint8_t *header = data + scan->size;
        Format format = format_of(header[0]);
        if (format.kind == KIND_INVALID)
            return SCAN_MALFORMED;
        if (format.length_size >= size - scan->size)
            return SCAN_INCOMPLETE;

        uint64_t length = 0;
        for (unsigned i = 1; i <= format.length_size; i++)
            length = length << 8 | header[i];
        length += format.fixed;

        uint64_t children = length * format.kind;
        scan->size += 1 + format.length_size + (format.kind == KIND_BYTES ? length : 0);
        scan->pending += children - 1;
        scan->objects += children;

        if (!limits)
            continue;
        if (scan->objects > limits->objects)
            return SCAN_TOO_MANY;
        if (scan->size + scan->pending > limits->bytes)
            return SCAN_TOO_LARGE;
        if (!track_depth(scan, format.kind, children, limits->depth))
            return SCAN_TOO_DEEP;
    }
    return scan->pending == 0 && scan->size <= size ? SCAN_COMPLETE : SCAN_INCOMPLETE;
}
