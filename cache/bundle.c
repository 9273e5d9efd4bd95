/*
 * A record's seal ties its name to the checksum of its data, so no damage can pair a key with other code. The file is
 * read and not mapped, or whoever cut it short would kill us.
 */
#include "cache/bundle_format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 32 << 10, RECORDS_A_READ = READ_SIZE / BUNDLE_ROW_SIZE };

struct Bundle {
    int fd;
    uint64_t file_size;
    BundleHeader header;
    BundleRecord *records; /* the sound ones */
    size_t count, capacity;
};

__attribute__((format(printf, 2, 3))) static bool complain(char problem[BUNDLE_PROBLEM_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, BUNDLE_PROBLEM_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

static bool cannot_read(char problem[BUNDLE_PROBLEM_SIZE])
{
    char text[BUNDLE_PROBLEM_SIZE / 2];
    return complain(problem, "cannot read it: %s", strerror_r(errno, text, sizeof text));
}

/* Returns how many bytes there were, or -1. */
static ssize_t read_at(int fd, uint64_t offset, void *out, size_t size)
{
    size_t done = 0;
    for (ssize_t count = 1; count != 0 && done < size;) {
        count = pread(fd, (uint8_t *)out + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            return -1;
        done += count > 0 ? (size_t)count : 0;
    }
    return (ssize_t)done;
}

bool bundle_has_magic(const uint8_t *bytes, size_t size)
{
    return size >= sizeof BUNDLE_MAGIC - 1 && memcmp(bytes, BUNDLE_MAGIC, sizeof BUNDLE_MAGIC - 1) == 0;
}

static bool read_header(Bundle *bundle, char problem[BUNDLE_PROBLEM_SIZE])
{
    BundleHeader *header = &bundle->header;
    struct stat status;
    if (bundle->fd < 0 || fstat(bundle->fd, &status) != 0)
        return cannot_read(problem);
    if (!S_ISREG(status.st_mode))
        return complain(problem, "it is not a regular file");
    bundle->file_size = (uint64_t)status.st_size;

    ssize_t size = read_at(bundle->fd, 0, header, sizeof *header);
    if (size < 0)
        return cannot_read(problem);
    if (!bundle_has_magic((const uint8_t *)header, (size_t)size))
        return complain(problem, "it is not a bundle");
    if (size < BUNDLE_ROW_SIZE || header->seal != bundle_seal(header))
        return complain(problem, "its header is %s", size < BUNDLE_ROW_SIZE ? "cut short" : "damaged");
    return header->version == BUNDLE_VERSION ||
           complain(problem, "it has version %" PRIu32 " of the format, and this shaderd reads version %d",
                    header->version, BUNDLE_VERSION);
}

/* By kind, and then by so many bytes of the name. */
static int compare(const BundleRecord *record, uint32_t kind, const CacheKey *name, size_t length)
{
    return record->kind != kind ? (record->kind > kind) - (record->kind < kind) : memcmp(&record->name, name, length);
}

static bool is_sound(const Bundle *bundle, const BundleRecord *record)
{
    return record->seal == bundle_seal(record) && record->kind < BUNDLE_KIND_COUNT &&
           record->size <= BUNDLE_LARGEST_DATA &&
           (bundle->count == 0 ||
            compare(&bundle->records[bundle->count - 1], record->kind, &record->name, CACHE_KEY_SIZE) < 0);
}

/* Memory grows with the sound records, whatever the header claims. */
static bool make_room(Bundle *bundle)
{
    if (bundle->capacity - bundle->count >= RECORDS_A_READ)
        return true;
    size_t capacity = 2 * bundle->count + RECORDS_A_READ;
    BundleRecord *records = reallocarray(bundle->records, capacity, sizeof *records);
    if (!records)
        return false;
    bundle->records = records;
    bundle->capacity = capacity;
    return true;
}

static bool read_index(Bundle *bundle, char problem[BUNDLE_PROBLEM_SIZE])
{
    uint64_t total = bundle->header.record_count, first = 0;
    ssize_t size;
    do {
        BundleRecord some[RECORDS_A_READ];
        size = read_at(bundle->fd, (1 + first) * BUNDLE_ROW_SIZE, some,
                       MIN(total - first, RECORDS_A_READ) * BUNDLE_ROW_SIZE);
        if (size < 0 || !make_room(bundle))
            return cannot_read(problem);
        for (ssize_t i = 0; i < size / BUNDLE_ROW_SIZE; i++, first++)
            if (is_sound(bundle, &some[i]))
                bundle->records[bundle->count++] = some[i];
    } while (size == READ_SIZE);
    return true;
}

Bundle *bundle_open(const char *path, char problem[BUNDLE_PROBLEM_SIZE])
{
    Bundle *bundle = calloc(1, sizeof *bundle);
    if (!bundle) {
        cannot_read(problem);
        return NULL;
    }
    /* A FIFO must not hold us up. */
    bundle->fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (!read_header(bundle, problem) || !read_index(bundle, problem)) {
        bundle_close(bundle);
        return NULL;
    }

    const BundleHeader *header = &bundle->header;
    problem[0] = '\0';
    if (bundle->file_size < header->size)
        complain(problem, "it is cut short, to %" PRIu64 " of %" PRIu64 " bytes", bundle->file_size, header->size);
    else if (bundle->count < header->record_count)
        complain(problem, "its index is damaged, in %zu of %" PRIu32 " records", header->record_count - bundle->count,
                 header->record_count);
    return bundle;
}

void bundle_close(Bundle *bundle)
{
    if (!bundle)
        return;
    if (bundle->fd >= 0)
        close(bundle->fd);
    free(bundle->records);
    free(bundle);
}

uint64_t bundle_size(const Bundle *bundle)
{
    return bundle->header.size;
}

const CacheKey *bundle_digest(const Bundle *bundle)
{
    return &bundle->header.digest;
}

bool bundle_digest_file(int fd, CacheKey *digest)
{
    CacheKeyBuilder builder;
    uint8_t piece[READ_SIZE];
    ssize_t size;

    cache_key_begin(&builder);
    for (uint64_t at = BUNDLE_ROW_SIZE; (size = read_at(fd, at, piece, sizeof piece)) > 0; at += (uint64_t)size)
        cache_key_add_raw(&builder, piece, (size_t)size);
    *digest = cache_key_finish(&builder);
    return size == 0;
}

bool bundle_is_whole(const Bundle *bundle)
{
    CacheKey digest;
    return bundle->file_size == bundle->header.size && bundle_digest_file(bundle->fd, &digest) &&
           memcmp(&digest, &bundle->header.digest, sizeof digest) == 0;
}

CacheKey bundle_family(const CacheInputs *inputs)
{
    CacheKeyBuilder builder;
    cache_key_begin(&builder);
    for (size_t i = 0; i < inputs->module_count; i++)
        cache_key_add_digest(&builder, inputs->modules[i].digest.bytes);
    return cache_key_finish(&builder);
}

/* The first record that compares at least as `least`. */
static const BundleRecord *search(const Bundle *bundle, BundleKind kind, const CacheKey *name, size_t length, int least)
{
    size_t low = 0;
    for (size_t high = bundle->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare(&bundle->records[middle], kind, name, length) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return bundle->records + low;
}

static BundleRange range_of(const Bundle *bundle, BundleKind kind, const CacheKey *name, size_t length)
{
    return (BundleRange){search(bundle, kind, name, length, 0), search(bundle, kind, name, length, 1)};
}

BundleRange bundle_records(const Bundle *bundle, BundleKind kind)
{
    return range_of(bundle, kind, &(CacheKey){0}, 0);
}

size_t bundle_count(const Bundle *bundle, BundleKind kind)
{
    BundleRange records = bundle_records(bundle, kind);
    return (size_t)(records.end - records.begin);
}

BundleRange bundle_recipes_like(const Bundle *bundle, const CacheInputs *like)
{
    CacheKey family = bundle_family(like);
    return range_of(bundle, BUNDLE_RECIPE, &family, BUNDLE_FAMILY_SIZE);
}

const BundleRecord *bundle_find(const Bundle *bundle, BundleKind kind, const CacheKey *name)
{
    BundleRange range = range_of(bundle, kind, name, CACHE_KEY_SIZE);
    return range.begin < range.end ? range.begin : NULL;
}

CacheEntry *bundle_read(const Bundle *bundle, const BundleRecord *record)
{
    if (!record || record->offset > bundle->file_size || record->size > bundle->file_size - record->offset)
        return NULL;
    CacheEntry *entry = cache_entry_create(&record->name, NULL, record->size);
    if (entry && read_at(bundle->fd, record->offset, entry->data, entry->size) == (ssize_t)entry->size &&
        XXH3_64bits(entry->data, entry->size) == record->checksum)
        return entry;
    free(entry);
    return NULL;
}

CacheEntry *bundle_read_module(const Bundle *bundle, const CacheKey *digest, size_t largest)
{
    CacheEntry *packed = bundle_read(bundle, bundle_find(bundle, BUNDLE_MODULE, digest));
    CacheEntry *module = packed ? cache_unpack_module(packed, largest) : NULL;
    free(packed);
    return module;
}
