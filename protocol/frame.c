/*
 * Decompresses as a stream, since a frame need not state its size, and a damaged one may lie.
 */
#include "protocol/frame.h"

#include <string.h>
#include <zstd.h>

enum { LARGEST_CONTENTS = 256 << 20, LEAST_STEP = 4 << 10, LARGEST_FIRST_STEP = 1 << 20 };

bool frame_is_compressed(const uint8_t *data, size_t size)
{
    static const uint8_t magic[] = {0x28, 0xb5, 0x2f, 0xfd};
    return size >= sizeof magic && memcmp(data, magic, sizeof magic) == 0;
}

size_t frame_size(const uint8_t *frames, size_t size)
{
    size_t first = ZSTD_findFrameCompressedSize(frames, size);
    return ZSTD_isError(first) ? size : first;
}

/* Returns NULL or the fault. */
static const char *decompress(ZSTD_DCtx *context, ZSTD_inBuffer *input, Buffer *contents)
{
    unsigned long long stated = ZSTD_getFrameContentSize(input->src, input->size);

    for (size_t step = stated < LARGEST_FIRST_STEP ? stated + 1 : LEAST_STEP;; step = LEAST_STEP) {
        if (contents->size > LARGEST_CONTENTS)
            return "it holds too much for a code object";
        if (!context || !buffer_reserve(contents, step))
            return "out of memory";

        ZSTD_outBuffer output = {.dst = contents->data + contents->size, .size = contents->capacity - contents->size};
        size_t wanted = ZSTD_decompressStream(context, &output, input);
        if (ZSTD_isError(wanted))
            return ZSTD_getErrorName(wanted);
        contents->size += output.pos;
        if (wanted == 0)
            return input->pos < input->size ? "other bytes follow it" : NULL;
        if (input->pos == input->size && output.pos < output.size)
            return "it is cut short";
    }
}

bool frame_decompress(const uint8_t *frame, size_t size, Buffer *contents, RpcError *error)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    const char *fault = decompress(context, &(ZSTD_inBuffer){.src = frame, .size = size}, contents);
    ZSTD_freeDCtx(context);
    return !fault || RPC_FAIL(error, RPC_INTERNAL, "cannot decompress the zstd frame: %s", fault);
}
