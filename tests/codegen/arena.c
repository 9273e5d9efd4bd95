/* The arena's limit, and what it keeps between compiles. */
#include "codegen/support/arena.h"

#include <criterion/criterion.h>
#include <string.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

Test(arena, gives_aligned_memory_that_does_not_overlap)
{
    enum { COUNT = 100 };
    Arena arena = {0};
    uint8_t *blocks[COUNT];
    arena_reset(&arena, MIB);
    for (int size = 0; size < COUNT; size++) {
        blocks[size] = arena_allocate(&arena, size);
        cr_assert(blocks[size] && (uintptr_t)blocks[size] % 8 == 0, "size %d", size);
        memset(blocks[size], size, size);
    }
    for (int size = 0; size < COUNT; size++)
        for (int i = 0; i < size; i++)
            cr_assert_eq(blocks[size][i], size, "size %d, byte %d", size, i);
    arena_release(&arena);
}

/* Returns how many bytes the arena gave before it refused. */
static size_t exhaust(Arena *arena, size_t limit, size_t size)
{
    size_t total = 0;
    arena_reset(arena, limit);
    for (uint8_t *block; total <= limit && (block = arena_allocate(arena, size)); total += size)
        block[0] = block[size - 1] = 1;
    return total;
}

Test(arena, gives_nearly_all_of_each_limit_and_no_more)
{
    static const struct {
        size_t limit, size;
    } cases[] = {{64 * KIB, 4 * KIB}, {50 * MIB, 3 * MIB},   {0, 8},
                 {MIB, 16 * KIB},     {100 * MIB, 33 * MIB}, {MIB, 2 * MIB}};
    Arena arena = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t limit = cases[i].limit, size = cases[i].size, total = exhaust(&arena, limit, size);
        cr_assert(total <= limit && total + size >= limit, "%zu bytes of %zu, in blocks of %zu", total, limit, size);
    }
    arena_release(&arena);
}

Test(arena, starts_at_the_same_memory_after_a_reset)
{
    Arena arena = {0};
    arena_reset(&arena, MIB);
    void *first = arena_allocate(&arena, 8);
    cr_assert_not_null(first);
    cr_assert_gt(exhaust(&arena, 50 * MIB, MIB), 40 * MIB);
    arena_reset(&arena, MIB);
    cr_assert_eq(arena_allocate(&arena, 8), first);
    arena_release(&arena);
}

/* Liveness tells its lists apart by their addresses. */
Test(arena, an_empty_allocation_has_an_address_of_its_own)
{
    Arena arena = {0};
    arena_reset(&arena, 1 << 20);
    void *empty = arena_allocate(&arena, 0), *next = arena_allocate(&arena, 4);
    cr_assert(empty && next && empty != next);
    arena_release(&arena);
}
