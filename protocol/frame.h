/*
 * The zstd frame in which a result travels and is stored.
 */
#ifndef PROTOCOL_FRAME_H
#define PROTOCOL_FRAME_H

#include "protocol/buffer.h"
#include "protocol/error.h"

bool frame_is_compressed(const uint8_t *data, size_t size);

/* Of the first of several frames. Bytes that are no frame count as one. */
size_t frame_size(const uint8_t *frames, size_t size);

/* Takes exactly one frame, and appends what it holds. */
bool frame_decompress(const uint8_t *frame, size_t size, Buffer *contents, RpcError *error);

#endif
