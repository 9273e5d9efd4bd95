#include "codegen/support/arena.h"

#include <stdlib.h>

/* The first chunk outlives resets. Pages that no compile has touched cost nothing. */
enum { FIRST_CHUNK_SIZE = 32 << 20, LATER_CHUNK_SIZE = 4 << 20 };

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    uint8_t bytes[];
};

static void start_chunk(Arena *arena, ArenaChunk *chunk)
{
    size_t allowed = arena->limit - arena->reserved;
    arena->next = chunk->bytes;
    arena->left = chunk->size < allowed ? chunk->size : allowed;
    arena->reserved += arena->left;
}

void arena_extend(Arena *arena, size_t size)
{
    size_t usual = arena->chunks ? LATER_CHUNK_SIZE : FIRST_CHUNK_SIZE;
    size_t chunk_size = size > usual ? size : usual;

    /* What the old chunk has left is never touched, so it does not count. */
    arena->reserved -= arena->left;
    arena->left = 0;
    if (size > arena->limit - arena->reserved)
        return;

    ArenaChunk *chunk = malloc(sizeof *chunk + chunk_size);
    if (!chunk)
        return;
    *chunk = (ArenaChunk){.older = arena->chunks, .size = chunk_size};
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk_size);
    arena->chunks = chunk;
    start_chunk(arena, chunk);
}

static void free_newest(Arena *arena)
{
    ArenaChunk *chunk = arena->chunks;
    arena->chunks = chunk->older;
    free(chunk);
}

void arena_reset(Arena *arena, size_t limit)
{
    ArenaChunk *first = arena->chunks;
    if (first)
        ASAN_POISON_MEMORY_REGION(first->bytes, first->size - arena->left);
    while (arena->chunks && (arena->chunks->older || arena->chunks->size != FIRST_CHUNK_SIZE))
        free_newest(arena);

    *arena = (Arena){.chunks = arena->chunks, .limit = limit};
    if (!arena->chunks)
        return;
    if (arena->chunks != first)
        ASAN_POISON_MEMORY_REGION(arena->chunks->bytes, arena->chunks->size);
    start_chunk(arena, arena->chunks);
}

void arena_release(Arena *arena)
{
    while (arena->chunks)
        free_newest(arena);
    *arena = (Arena){0};
}
