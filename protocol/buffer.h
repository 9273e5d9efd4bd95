/*
 * A growing array of bytes. Running out of memory sets a flag that stays, so a writer checks once, at the end.
 */
#ifndef PROTOCOL_BUFFER_H
#define PROTOCOL_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty buffer. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} Buffer;

/* Makes room for at least `extra` bytes past the size. */
bool buffer_reserve(Buffer *buffer, size_t extra);
void buffer_append(Buffer *buffer, const void *data, size_t size);

/* Empties the buffer. It keeps its memory, unless an unusually large message made that grow. */
void buffer_clear(Buffer *buffer);
void buffer_swap(Buffer *a, Buffer *b);
void buffer_free(Buffer *buffer);

#endif
