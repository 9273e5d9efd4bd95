/*
 * Keys and both tiers. An entry's bytes follow from its number, so a test can tell a right hit from a wrong one.
 */
#include "cache/disk.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ENTRY_SIZE = 3000, CAPACITY = 256 << 10, HEADER_SIZE = 100 };

typedef struct {
    char folder[64], file[128];
    CacheDisk *disk;
} Fixture;

static CacheKey key_of(unsigned number)
{
    CacheKeyBuilder builder;
    cache_key_begin(&builder);
    cache_key_add_number(&builder, number);
    return cache_key_finish(&builder);
}

static CacheEntry *entry_of(unsigned number)
{
    uint8_t data[ENTRY_SIZE];
    CacheKey key = key_of(number);
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = key.bytes[i % CACHE_KEY_SIZE] + (uint8_t)(i / CACHE_KEY_SIZE);
    return cache_entry_create(&key, data, sizeof data);
}

static bool memory_has(CacheMemory *memory, unsigned number)
{
    CacheKey key = key_of(number);
    return cache_memory_find(memory, &key) != NULL;
}

static Fixture set_up(void)
{
    Fixture fixture = {.folder = "/dev/shm/shaderd-cache-XXXXXX"}; /* a disk would make thousands of syncs */
    cr_assert(mkdtemp(fixture.folder));
    snprintf(fixture.file, sizeof fixture.file, "%s/" CACHE_DISK_FILE, fixture.folder);
    fixture.disk = cache_disk_create(fixture.folder, CAPACITY);
    return fixture;
}

static void reopen(Fixture *fixture, uint64_t capacity)
{
    cache_disk_destroy(fixture->disk);
    fixture->disk = cache_disk_create(fixture->folder, capacity);
}

static void tear_down(Fixture *fixture)
{
    cache_disk_destroy(fixture->disk);
    cr_assert(unlink(fixture->file) == 0 && rmdir(fixture->folder) == 0, "files are left in %s", fixture->folder);
}

static void put(CacheDisk *disk, unsigned number)
{
    CacheChange change = {.key = key_of(number), .entry = entry_of(number)};
    cache_disk_write(disk, &change, 1);
    free(change.entry);
}

/* Fails the test on a hit with the wrong bytes. */
static bool disk_has(CacheDisk *disk, unsigned number)
{
    CacheEntry *want = entry_of(number), *got = cache_disk_read(disk, &want->node.key);
    bool found = got != NULL;
    if (got && (got->size != want->size || memcmp(got->data, want->data, want->size) != 0))
        cr_assert_fail("entry %u came back changed", number);
    free(want);
    free(got);
    return found;
}

Test(key, fields_do_not_run_together)
{
    static const char *const pairs[][2] = {{"ab", ""}, {"a", "b"}, {"", "ab"}, {"ab", NULL}, {NULL, "ab"}};
    enum { COUNT = sizeof pairs / sizeof *pairs };
    CacheKey keys[COUNT];

    for (size_t i = 0; i < COUNT; i++) {
        CacheKeyBuilder builder;
        cache_key_begin(&builder);
        cache_key_add_text(&builder, pairs[i][0]);
        cache_key_add_text(&builder, pairs[i][1]);
        keys[i] = cache_key_finish(&builder);
        for (size_t j = 0; j < i; j++)
            cr_assert_arr_neq(&keys[i], &keys[j], sizeof *keys, "pairs %zu and %zu", i, j);
    }
}

Test(memory, keeps_the_most_recently_used_that_fit)
{
    enum { KEPT = 700, TOTAL = 2000 };
    CacheMemory memory;
    cr_assert(cache_memory_init(&memory, KEPT * (sizeof(CacheEntry) + ENTRY_SIZE)));

    for (unsigned i = 0; i < TOTAL; i++) {
        cache_memory_adopt(&memory, entry_of(i));
        cache_memory_trim(&memory);
        cr_assert(memory_has(&memory, 0));
    }
    for (unsigned i = 1; i < TOTAL; i++)
        cr_assert_eq(memory_has(&memory, i), i > TOTAL - KEPT, "entry %u", i);
    cache_memory_free(&memory);
}

Test(memory, holds_a_key_once_and_never_evicts_a_pinned_entry)
{
    CacheMemory memory;
    cr_assert(cache_memory_init(&memory, 0));
    CacheEntry *entry = cache_memory_adopt(&memory, entry_of(1));
    cr_assert_eq(cache_memory_adopt(&memory, entry_of(1)), entry);

    entry->pinned = true;
    cache_memory_trim(&memory);
    cr_assert(memory_has(&memory, 1));
    entry->pinned = false;
    cache_memory_trim(&memory);
    cr_assert(!memory_has(&memory, 1) && memory.bytes == 0);
    cache_memory_free(&memory);
}

Test(disk, stays_within_its_capacity_and_keeps_what_is_used)
{
    enum { TOTAL = 10 * CAPACITY / ENTRY_SIZE };
    Fixture fixture = set_up();

    for (unsigned i = 0; i < TOTAL; i++) {
        put(fixture.disk, i);
        if (i % 10 == 0)
            cache_disk_write(fixture.disk, &(CacheChange){.key = key_of(0)}, 1);
        cr_assert_leq(cache_disk_bytes(fixture.disk), CAPACITY, "after entry %u", i);
    }
    reopen(&fixture, CAPACITY);
    cr_assert(disk_has(fixture.disk, 0) && !disk_has(fixture.disk, 1));
    for (unsigned i = TOTAL - CAPACITY / 3 / ENTRY_SIZE; i < TOTAL; i++)
        cr_assert(disk_has(fixture.disk, i), "entry %u", i);

    reopen(&fixture, CAPACITY / 2);
    cache_disk_write(fixture.disk, NULL, 0);
    cr_assert_leq(cache_disk_bytes(fixture.disk), CAPACITY / 2);
    cr_assert(disk_has(fixture.disk, TOTAL - 1));
    tear_down(&fixture);
}

Test(disk, an_entry_too_large_for_it_evicts_nothing)
{
    static const uint8_t data[CAPACITY];
    Fixture fixture = set_up();
    CacheChange huge = {.key = key_of(2)};
    huge.entry = cache_entry_create(&huge.key, data, sizeof data);

    put(fixture.disk, 1);
    cache_disk_write(fixture.disk, &huge, 1);
    cr_assert(disk_has(fixture.disk, 1) && !disk_has(fixture.disk, 2));
    free(huge.entry);
    tear_down(&fixture);
}

/* Changes each byte of SQLite's header in turn. Later rounds change a byte, zero a page or cut, all over the file. */
static void damage(const char *file, unsigned round)
{
    static const uint8_t zeros[4096];
    struct stat status;
    int fd = open(file, O_RDWR);
    cr_assert(fd >= 0 && fstat(fd, &status) == 0);
    off_t at = round < HEADER_SIZE ? round : (off_t)round * 7919 % status.st_size;
    uint8_t byte = 0;

    if (round < HEADER_SIZE || round % 3 == 0) {
        cr_assert_eq(pread(fd, &byte, 1, at), 1);
        byte ^= 0x55;
        cr_assert_eq(pwrite(fd, &byte, 1, at), 1);
    } else if (round % 3 == 1) {
        cr_assert_gt(pwrite(fd, zeros, sizeof zeros, at), 0);
    } else {
        cr_assert_eq(ftruncate(fd, at), 0);
    }
    close(fd);
}

Test(disk, damage_gives_misses_and_never_wrong_bytes_and_then_heals)
{
    enum { COUNT = 6 };

    for (unsigned round = 0; round < HEADER_SIZE + 150; round++) {
        Fixture fixture = set_up();
        for (unsigned i = 0; i < COUNT; i++)
            put(fixture.disk, i);
        reopen(&fixture, CAPACITY);
        damage(fixture.file, round);

        for (unsigned i = 0; i < COUNT; i++)
            if (!disk_has(fixture.disk, i)) {
                put(fixture.disk, i);
                cr_assert(disk_has(fixture.disk, i), "round %u, entry %u: %s", round, i,
                          cache_disk_problem(fixture.disk));
            }
        put(fixture.disk, COUNT);
        cr_assert(disk_has(fixture.disk, COUNT), "round %u", round);
        tear_down(&fixture);
    }
}

Test(disk, two_users_of_a_folder_follow_each_other_to_a_new_database)
{
    Fixture fixture = set_up();
    CacheDisk *other = cache_disk_create(fixture.folder, CAPACITY);
    char path[PATH_MAX];

    put(fixture.disk, 1);
    cr_assert(disk_has(other, 1));
    for (const char *const *suffix = (const char *const[]){"", "-wal", "-shm", NULL}; *suffix; suffix++) {
        snprintf(path, sizeof path, "%s%s", fixture.file, *suffix);
        cr_assert_eq(unlink(path), 0);
    }
    put(fixture.disk, 2);
    cr_assert(disk_has(other, 2) && !disk_has(other, 1));
    cache_disk_destroy(other);
    cr_assert(disk_has(fixture.disk, 2));
    tear_down(&fixture);
}
