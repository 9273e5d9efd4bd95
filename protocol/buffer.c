/*
 * A growing array of bytes.
 */
#include "protocol/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_CAPACITY = 256, KEPT_CAPACITY = 1 << 20 };

bool buffer_reserve(Buffer *buffer, size_t extra)
{
    if (buffer->failed || extra <= buffer->capacity - buffer->size)
        return !buffer->failed;

    size_t capacity = buffer->capacity ? buffer->capacity * 2 : LEAST_CAPACITY;
    if (capacity - buffer->size < extra)
        capacity = buffer->size + extra;
    uint8_t *data = capacity > buffer->size ? realloc(buffer->data, capacity) : NULL;
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_append(Buffer *buffer, const void *data, size_t size)
{
    if (size == 0 || !buffer_reserve(buffer, size))
        return;
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
}

void buffer_clear(Buffer *buffer)
{
    if (buffer->capacity > KEPT_CAPACITY)
        buffer_free(buffer);
    buffer->size = 0;
    buffer->failed = false;
}

void buffer_swap(Buffer *a, Buffer *b)
{
    Buffer first = *a;
    *a = *b;
    *b = first;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
