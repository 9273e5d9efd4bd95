/* A bump allocator that owns everything of one compile, and keeps its memory for the next. */
#ifndef CODEGEN_SUPPORT_ARENA_H
#define CODEGEN_SUPPORT_ARENA_H

#include <stddef.h>
#include <stdint.h>

#if defined(__SANITIZE_ADDRESS__)
#define ARENA_GUARDED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_GUARDED 1
#endif
#endif

/* Under AddressSanitizer, a poisoned gap follows each allocation. */
#ifdef ARENA_GUARDED
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 32 };
#else
enum { ARENA_GAP = 0 };
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    uint8_t *next;
    size_t left;
    ArenaChunk *chunks, *spare;
    size_t reserved, limit;
} Arena;

/* Starts a chunk with room for `size` bytes. Leaves `left` short of that when the limit or the system refuses. */
void arena_extend(Arena *arena, size_t size);

/* Forgets all allocations. */
void arena_reset(Arena *arena, size_t limit);
void arena_release(Arena *arena);

/* Returns uninitialised memory aligned to 8 bytes, or NULL. Even an empty allocation has an address of its own. */
static inline void *arena_allocate(Arena *arena, size_t size)
{
    size_t taken = ((size + !size + 7) & ~(size_t)7) + ARENA_GAP;
    if (taken >= arena->left) {
        arena_extend(arena, taken + 8);
        if (taken >= arena->left)
            return NULL;
    }
    void *memory = arena->next;
    arena->next += taken;
    arena->left -= taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

#endif
