#include "codegen/support/arena.h"

#include <stdlib.h>

/* Pages that no compile has touched cost nothing, so chunks can be large. */
enum { CHUNK_SIZE = 16 << 20, MOST_KEPT = 256 << 20 };

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    uint8_t bytes[];
};

static void push(ArenaChunk **list, ArenaChunk *chunk)
{
    chunk->older = *list;
    *list = chunk;
}

static ArenaChunk *pop(ArenaChunk **list)
{
    ArenaChunk *chunk = *list;
    *list = chunk->older;
    return chunk;
}

static void free_all(ArenaChunk **list)
{
    while (*list)
        free(pop(list));
}

static ArenaChunk *take_chunk(Arena *arena, size_t size)
{
    if (arena->spare && arena->spare->size >= size)
        return pop(&arena->spare);
    size = size > CHUNK_SIZE ? size : CHUNK_SIZE;
    ArenaChunk *chunk = malloc(sizeof *chunk + size);
    if (chunk) {
        chunk->size = size;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    }
    return chunk;
}

void arena_extend(Arena *arena, size_t size)
{
    /* What the old chunk has left is never touched, so it does not count. */
    arena->reserved -= arena->left;
    arena->left = 0;
    size_t allowed = arena->limit - arena->reserved;
    ArenaChunk *chunk = size <= allowed ? take_chunk(arena, size) : NULL;
    if (!chunk)
        return;
    push(&arena->chunks, chunk);
    arena->next = chunk->bytes;
    arena->left = chunk->size < allowed ? chunk->size : allowed;
    arena->reserved += arena->left;
}

/* Keeps the chunks that the last compile used, in their order. So a large compile holds memory until a small one. */
void arena_reset(Arena *arena, size_t limit)
{
    if (arena->chunks)
        free_all(&arena->spare);
    size_t used = arena->reserved - arena->left;
    while (arena->chunks) {
        ArenaChunk *chunk = pop(&arena->chunks);
        ASAN_POISON_MEMORY_REGION(chunk->bytes, used < chunk->size ? used : chunk->size);
        push(&arena->spare, chunk);
    }
    if (used > MOST_KEPT)
        free_all(&arena->spare);
    *arena = (Arena){.spare = arena->spare, .limit = limit};
}

void arena_release(Arena *arena)
{
    free_all(&arena->chunks);
    free_all(&arena->spare);
    *arena = (Arena){0};
}
