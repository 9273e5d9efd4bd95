/*
 * The disk tier. Functions here return SQLite's result codes, and database_recover alone decides what a failure means.
 */
#include "cache/database.h"
#include "cache/folder.h"
#include "cache/mapping.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

enum {
    LARGEST_LOG = 4 << 20,
    LOG_INDEX_SIZE = 32 << 10,
    LARGEST_EMPTY_DATABASE = 64 << 10,
    LEAST_SHARE = 8, /* of the capacity, which other files cannot take from the database */
};

struct CacheDisk {
    Database database;
    uint64_t capacity, other_bytes;
    uint64_t database_budget, log_budget; /* with the log's index and the other files, these make up the capacity */
    char folder[];
};

static void share_out(CacheDisk *disk)
{
    uint64_t room = MAX(disk->capacity - MIN(disk->other_bytes, disk->capacity), disk->capacity / LEAST_SHARE);
    disk->log_budget = MIN(room / 8, LARGEST_LOG);
    disk->database_budget = room - MIN(disk->log_budget + LOG_INDEX_SIZE, room / 2);
}

/* The key is covered too, or a damaged index could pair one entry's key with another's data. */
static int64_t checksum_of(const CacheKey *key, const void *data, size_t size)
{
    return (int64_t)XXH3_64bits_withSeed(data, size, XXH3_64bits(key->bytes, sizeof key->bytes));
}

static sqlite3_stmt *with_key(const CacheDisk *disk, Sql sql, const CacheKey *key)
{
    sqlite3_bind_blob(disk->database.statements[sql], 1, key->bytes, sizeof key->bytes, SQLITE_STATIC);
    return disk->database.statements[sql];
}

/* Resetting returns the step's error, if it had one. */
static int run(sqlite3_stmt *statement)
{
    sqlite3_step(statement);
    return sqlite3_reset(statement);
}

/* Leaves `value` as it is unless the statement gives a row. */
static int ask(CacheDisk *disk, Sql sql, uint64_t *value)
{
    sqlite3_stmt *statement = disk->database.statements[sql];
    if (sqlite3_step(statement) == SQLITE_ROW)
        *value = (uint64_t)sqlite3_column_int64(statement, 0);
    return sqlite3_reset(statement);
}

/* The row starts with a checksum and its data. */
static bool is_sound(sqlite3_stmt *row, const CacheKey *key)
{
    const void *data = sqlite3_column_blob(row, 1);
    return sqlite3_column_int64(row, 0) == checksum_of(key, data, (size_t)sqlite3_column_bytes(row, 1));
}

static int read_entry(CacheDisk *disk, const CacheKey *key, CacheEntry **entry)
{
    sqlite3_stmt *row = with_key(disk, SQL_READ, key);
    if (sqlite3_step(row) == SQLITE_ROW) {
        if (is_sound(row, key))
            *entry = cache_entry_create(key, sqlite3_column_blob(row, 1), (size_t)sqlite3_column_bytes(row, 1));
        else
            snprintf(disk->database.problem, CACHE_PROBLEM_SIZE, "ignored an entry with a wrong checksum");
    }
    return sqlite3_reset(row);
}

static int apply(CacheDisk *disk, CacheChange *change)
{
    const CacheEntry *entry = change->entry;
    if (!entry)
        return run(with_key(disk, SQL_TOUCH, &change->key));
    /* One entry must not push out all the others. */
    change->is_too_large = entry->size > disk->database_budget / 2;
    if (change->is_too_large)
        return SQLITE_OK;

    sqlite3_stmt *put = with_key(disk, SQL_PUT, &change->key);
    sqlite3_bind_int64(put, 2, checksum_of(&change->key, entry->data, entry->size));
    int code = sqlite3_bind_blob64(put, 3, entry->data, entry->size, SQLITE_STATIC);
    return code == SQLITE_OK ? run(put) : code;
}

static int evict(CacheDisk *disk)
{
    for (;;) {
        uint64_t used = 0;
        int code = ask(disk, SQL_USED_BYTES, &used);
        if (code != SQLITE_OK || used <= disk->database_budget)
            return code;
        code = run(disk->database.statements[SQL_EVICT]);
        if (code != SQLITE_OK)
            return code;
        /* Pages that no entry leads to would never be freed. */
        if (sqlite3_changes(disk->database.connection) == 0)
            return used > LARGEST_EMPTY_DATABASE ? SQLITE_CORRUPT : SQLITE_OK;
    }
}

static int commit(CacheDisk *disk, CacheChange *changes, size_t count)
{
    int code = run(disk->database.statements[SQL_BEGIN]);
    for (size_t i = 0; i < count && code == SQLITE_OK; i++)
        code = apply(disk, &changes[i]);
    if (code == SQLITE_OK)
        code = evict(disk);
    if (code == SQLITE_OK)
        code = run(disk->database.statements[SQL_COMMIT]);
    if (code != SQLITE_OK || (database_file_bytes(&disk->database, FILE_LOG) <= disk->log_budget &&
                              database_file_bytes(&disk->database, FILE_DATABASE) <= disk->database_budget))
        return code;

    /* If another connection is in the way, the next commit tries again. */
    code = sqlite3_wal_checkpoint_v2(disk->database.connection, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    return code == SQLITE_BUSY ? SQLITE_OK : code;
}

/* Takes as many transactions as keep the log near its budget. */
static int write_changes(CacheDisk *disk, CacheChange *changes, size_t count)
{
    int code = database_open(&disk->database);
    if (code == SQLITE_OK && count == 0)
        return commit(disk, NULL, 0);

    for (size_t first = 0, end = 0; end < count && code == SQLITE_OK; first = end) {
        for (uint64_t bytes = 0; end < count && bytes <= disk->log_budget / 2; end++)
            bytes += changes[end].entry ? changes[end].entry->size : 0;
        code = commit(disk, changes + first, end - first);
    }
    return code;
}

static int drop_unsound_entries(CacheDisk *disk, CacheReport *report)
{
    sqlite3_stmt *row = disk->database.statements[SQL_LIST], *delete = disk->database.statements[SQL_DELETE];
    int code = SQLITE_OK;

    while (code == SQLITE_OK && sqlite3_step(row) == SQLITE_ROW) {
        const CacheKey *key = sqlite3_column_blob(row, 2);
        if (sqlite3_column_bytes(row, 2) == sizeof *key && is_sound(row, key))
            continue;
        report->damaged_entries++;
        sqlite3_bind_int64(delete, 1, sqlite3_column_int64(row, 3));
        code = run(delete);
    }
    int listing = sqlite3_reset(row);
    return code == SQLITE_OK ? listing : code;
}

static int verify(CacheDisk *disk, CacheReport *report)
{
    uint64_t pages_are_sound = false;
    int code = database_open(&disk->database);
    if (code != SQLITE_OK)
        return code;
    /* Or we would check SQLite's copies of the pages. */
    sqlite3_db_release_memory(disk->database.connection);
    code = ask(disk, SQL_CHECK_PAGES, &pages_are_sound);
    if (code != SQLITE_OK)
        return code;
    return pages_are_sound ? drop_unsound_entries(disk, report) : SQLITE_CORRUPT;
}

static void enter(CacheDisk *disk)
{
    disk->database.problem[0] = '\0';
    cache_mapping_enter();
}

CacheDisk *cache_disk_create(const char *folder, uint64_t capacity)
{
    CacheDisk *disk = calloc(1, sizeof *disk + strlen(folder) + 1);
    if (!disk)
        return NULL;
    disk->database.folder = memcpy(disk->folder, folder, strlen(folder) + 1);
    disk->capacity = capacity;
    share_out(disk);
    return disk;
}

void cache_disk_destroy(CacheDisk *disk)
{
    if (!disk)
        return;
    enter(disk);
    database_close(&disk->database);
    cache_mapping_leave();
    free(disk);
}

CacheEntry *cache_disk_read(CacheDisk *disk, const CacheKey *key)
{
    CacheEntry *entry = NULL;
    enter(disk);

    int code = database_open(&disk->database);
    if (code == SQLITE_OK)
        code = read_entry(disk, key, &entry);
    if (code != SQLITE_OK && !database_recover(&disk->database, code) && !entry) {
        /* A writer may change the file under this read, but the checksum would show that. */
        if (database_open_frozen(&disk->database) == SQLITE_OK)
            read_entry(disk, key, &entry);
        database_close(&disk->database);
    }
    cache_mapping_leave();
    return entry;
}

bool cache_disk_write(CacheDisk *disk, CacheChange *changes, size_t count)
{
    int code;
    enter(disk);
    for (int attempt = 0; attempt < 2; attempt++)
        if ((code = write_changes(disk, changes, count)) == SQLITE_OK || !database_recover(&disk->database, code))
            break;
    cache_mapping_leave();
    return code == SQLITE_OK;
}

void cache_disk_survey(CacheDisk *disk)
{
    disk->other_bytes = cache_folder_bytes(disk->folder, database_owns);
    share_out(disk);
}

static void count_entries(CacheDisk *disk, uint64_t *entries)
{
    int code = database_open(&disk->database);
    if (code == SQLITE_OK)
        code = ask(disk, SQL_COUNT_ENTRIES, entries);
    if (code == SQLITE_OK || database_recover(&disk->database, code))
        return;
    if (database_open_frozen(&disk->database) == SQLITE_OK)
        ask(disk, SQL_COUNT_ENTRIES, entries);
    database_close(&disk->database);
}

static bool clear(CacheDisk *disk)
{
    char text[CACHE_PROBLEM_SIZE / 2];
    /* Closed, so that it is the folder's present files that go, whichever we had open. */
    database_close(&disk->database);
    if (database_delete(&disk->database))
        return true;
    snprintf(disk->database.problem, CACHE_PROBLEM_SIZE, "cannot delete the database: %s",
             strerror_r(errno, text, sizeof text));
    return false;
}

bool cache_disk_maintain(CacheDisk *disk, CacheChore chore, CacheReport *report)
{
    *report = (CacheReport){0};
    enter(disk);

    bool done = chore != CACHE_CLEAR || clear(disk);
    int code = chore == CACHE_VERIFY ? verify(disk, report) : SQLITE_OK;
    if (code != SQLITE_OK)
        done = report->replaced_database = database_recover(&disk->database, code);
    if (done)
        count_entries(disk, &report->entries);
    cache_mapping_leave();

    cache_disk_survey(disk);
    report->bytes = cache_disk_bytes(disk);
    report->other_bytes = disk->other_bytes;
    return done;
}

const char *cache_disk_problem(const CacheDisk *disk)
{
    return disk->database.problem;
}

uint64_t cache_disk_bytes(const CacheDisk *disk)
{
    uint64_t bytes = disk->other_bytes;
    for (DatabaseFile file = 0; file < FILE_COUNT; file++)
        bytes += database_file_bytes(&disk->database, file);
    return bytes;
}
