/*
 * The disk tier. Functions here return SQLite's result codes, and recover() alone decides what a failure means.
 *
 * Age is a counter and not a time, so a clock that jumps cannot disturb eviction.
 */
#include "cache/disk.h"

#include "cache/folder.h"

#include <errno.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    BUSY_TIMEOUT_MS = 2000,
    LARGEST_LOG = 4 << 20,
    LOG_INDEX_SIZE = 32 << 10,
};

typedef enum { FILE_DATABASE, FILE_LOG, FILE_LOG_INDEX, FILE_JOURNAL, FILE_COUNT } File;
static const char *const suffixes[FILE_COUNT] = {"", "-wal", "-shm", "-journal"};

/* An empty database is not worth an fsync, which the first request would wait for. We checkpoint by ourselves. */
static const char setup[] = "PRAGMA synchronous = OFF;"
                            "PRAGMA mmap_size = 0;"
                            "PRAGMA journal_mode = WAL;"
                            "PRAGMA wal_autocheckpoint = 0;"
                            "CREATE TABLE IF NOT EXISTS entries (key BLOB NOT NULL UNIQUE, used INTEGER NOT NULL,"
                            "                                    checksum INTEGER NOT NULL, data BLOB NOT NULL);"
                            "CREATE INDEX IF NOT EXISTS entries_by_use ON entries (used);"
                            "PRAGMA synchronous = NORMAL;";

#define NEXT_USE "(SELECT coalesce(max(used), 0) + 1 FROM entries)"

typedef enum { SQL_READ, SQL_BEGIN, SQL_PUT, SQL_TOUCH, SQL_USED_BYTES, SQL_EVICT, SQL_COMMIT, SQL_COUNT } Sql;
static const char *const sql_texts[SQL_COUNT] = {
    [SQL_READ] = "SELECT checksum, data FROM entries WHERE key = ?1",
    [SQL_BEGIN] = "BEGIN IMMEDIATE",
    [SQL_PUT] = ("REPLACE INTO entries VALUES (?1, " NEXT_USE ", ?2, ?3)"),
    [SQL_TOUCH] = ("UPDATE entries SET used = " NEXT_USE " WHERE key = ?1"),
    [SQL_USED_BYTES] = ("SELECT (page_count - freelist_count) * page_size"
                        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"),
    [SQL_EVICT] = "DELETE FROM entries WHERE rowid = (SELECT rowid FROM entries ORDER BY used LIMIT 1)",
    [SQL_COMMIT] = "COMMIT",
};

struct CacheDisk {
    sqlite3 *database; /* NULL while closed */
    sqlite3_stmt *statements[SQL_COUNT];
    uint64_t database_budget, log_budget; /* with the log's index, these make up the capacity */
    char problem[CACHE_PROBLEM_SIZE];
    char folder[];
};

/* A relative path gets a prefix, lest SQLite read "file:" as the start of a URI. */
static const char *path_of(const CacheDisk *disk, File file, char path[PATH_MAX])
{
    const char *prefix = disk->folder[0] == '/' ? "" : "./";
    if (snprintf(path, PATH_MAX, "%s%s/" CACHE_DISK_FILE "%s", prefix, disk->folder, suffixes[file]) >= PATH_MAX)
        snprintf(path, PATH_MAX, "/");
    return path;
}

static uint64_t size_of(const CacheDisk *disk, File file)
{
    char path[PATH_MAX];
    struct stat status;
    return stat(path_of(disk, file, path), &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* The key is covered too, or a damaged index could pair one entry's key with another's data. */
static int64_t checksum_of(const CacheKey *key, const void *data, size_t size)
{
    return (int64_t)XXH3_64bits_withSeed(data, size, XXH3_64bits(key->bytes, sizeof key->bytes));
}

static void close_database(CacheDisk *disk)
{
    for (Sql sql = 0; sql < SQL_COUNT; sql++) {
        sqlite3_finalize(disk->statements[sql]);
        disk->statements[sql] = NULL;
    }
    sqlite3_close(disk->database);
    disk->database = NULL;
}

/* Whether the user deleted the open file, or another CacheDisk replaced it. */
static bool has_moved(const CacheDisk *disk)
{
    int moved = 0;
    sqlite3_file_control(disk->database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

static int open_database(CacheDisk *disk)
{
    char path[PATH_MAX];
    bool is_new = size_of(disk, FILE_DATABASE) == 0;
    int code = sqlite3_open_v2(path_of(disk, FILE_DATABASE, path), &disk->database,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_busy_timeout(disk->database, BUSY_TIMEOUT_MS);
    /* This lets the file shrink. Saying it again of an old database would take the write lock. */
    if (code == SQLITE_OK && is_new)
        code = sqlite3_exec(disk->database, "PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL", NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(disk->database, setup, NULL, NULL, NULL);
    for (Sql sql = 0; sql < SQL_COUNT && code == SQLITE_OK; sql++)
        code = sqlite3_prepare_v2(disk->database, sql_texts[sql], -1, &disk->statements[sql], NULL);
    return code;
}

static int ensure_open(CacheDisk *disk)
{
    if (disk->database && !has_moved(disk))
        return SQLITE_OK;
    close_database(disk);
    if (!cache_folder_create(disk->folder)) {
        char text[CACHE_PROBLEM_SIZE / 2];
        snprintf(disk->problem, CACHE_PROBLEM_SIZE, "cannot create the folder: %s",
                 strerror_r(errno, text, sizeof text));
        return SQLITE_CANTOPEN;
    }

    int lock = cache_folder_lock(disk->folder);
    int code = open_database(disk);
    cache_folder_unlock(lock);
    return code;
}

/* Damage shows as nearly any error, so this lists those that have another cause. */
static bool means_damage(const CacheDisk *disk, int code)
{
    char path[PATH_MAX];

    switch (code) {
    case SQLITE_BUSY:
    case SQLITE_CANTOPEN:
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_NOMEM:
    case SQLITE_PERM:
    case SQLITE_PROTOCOL:
    case SQLITE_TOOBIG: return false;
    /* A damaged header can claim a future format, which SQLite will not write. */
    case SQLITE_READONLY:
        return access(path_of(disk, FILE_DATABASE, path), W_OK) == 0 && access(disk->folder, W_OK) == 0;
    default: return true;
    }
}

/* Closes the database, which ends any transaction. Returns true if it was damaged, and is gone. */
static bool recover(CacheDisk *disk, int code)
{
    bool damaged = means_damage(disk, code);
    if (disk->database)
        snprintf(disk->problem, CACHE_PROBLEM_SIZE, "%s%s", damaged ? "replaced a damaged database: " : "",
                 sqlite3_errstr(code));

    int lock = damaged ? cache_folder_lock(disk->folder) : -1;
    if (damaged && !has_moved(disk))
        for (File file = 0; file < FILE_COUNT; file++) {
            char path[PATH_MAX];
            unlink(path_of(disk, file, path));
        }
    close_database(disk);
    cache_folder_unlock(lock);
    return damaged;
}

static sqlite3_stmt *with_key(const CacheDisk *disk, Sql sql, const CacheKey *key)
{
    sqlite3_bind_blob(disk->statements[sql], 1, key->bytes, sizeof key->bytes, SQLITE_STATIC);
    return disk->statements[sql];
}

/* Resetting returns the step's error, if it had one. */
static int run(sqlite3_stmt *statement)
{
    sqlite3_step(statement);
    return sqlite3_reset(statement);
}

static int read_entry(CacheDisk *disk, const CacheKey *key, CacheEntry **entry)
{
    sqlite3_stmt *row = with_key(disk, SQL_READ, key);
    if (sqlite3_step(row) == SQLITE_ROW) {
        const void *data = sqlite3_column_blob(row, 1);
        size_t size = (size_t)sqlite3_column_bytes(row, 1);
        if (sqlite3_column_int64(row, 0) == checksum_of(key, data, size))
            *entry = cache_entry_create(key, data, size);
        else
            snprintf(disk->problem, CACHE_PROBLEM_SIZE, "ignored an entry with a wrong checksum");
    }
    return sqlite3_reset(row);
}

static int apply(CacheDisk *disk, const CacheChange *change)
{
    const CacheEntry *entry = change->entry;
    if (!entry)
        return run(with_key(disk, SQL_TOUCH, &change->key));
    /* One entry must not push out all the others. */
    if (entry->size > disk->database_budget / 2)
        return SQLITE_OK;

    sqlite3_stmt *put = with_key(disk, SQL_PUT, &change->key);
    sqlite3_bind_int64(put, 2, checksum_of(&change->key, entry->data, entry->size));
    int code = sqlite3_bind_blob64(put, 3, entry->data, entry->size, SQLITE_STATIC);
    return code == SQLITE_OK ? run(put) : code;
}

static int evict(CacheDisk *disk)
{
    sqlite3_stmt *used_bytes = disk->statements[SQL_USED_BYTES];
    for (;;) {
        bool over = sqlite3_step(used_bytes) == SQLITE_ROW &&
                    (uint64_t)sqlite3_column_int64(used_bytes, 0) > disk->database_budget;
        int code = sqlite3_reset(used_bytes);
        if (code != SQLITE_OK || !over)
            return code;
        code = run(disk->statements[SQL_EVICT]);
        if (code != SQLITE_OK || sqlite3_changes(disk->database) == 0)
            return code;
    }
}

static int commit(CacheDisk *disk, const CacheChange *changes, size_t count)
{
    int code = run(disk->statements[SQL_BEGIN]);
    for (size_t i = 0; i < count && code == SQLITE_OK; i++)
        code = apply(disk, &changes[i]);
    if (code == SQLITE_OK)
        code = evict(disk);
    if (code == SQLITE_OK)
        code = run(disk->statements[SQL_COMMIT]);
    if (code != SQLITE_OK ||
        (size_of(disk, FILE_LOG) <= disk->log_budget && size_of(disk, FILE_DATABASE) <= disk->database_budget))
        return code;

    /* If another connection is in the way, the next commit tries again. */
    code = sqlite3_wal_checkpoint_v2(disk->database, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    return code == SQLITE_BUSY ? SQLITE_OK : code;
}

/* Takes as many transactions as keep the log near its budget. */
static int write_changes(CacheDisk *disk, const CacheChange *changes, size_t count)
{
    int code = ensure_open(disk);
    if (code == SQLITE_OK && count == 0)
        return commit(disk, NULL, 0);

    for (size_t first = 0, end = 0; end < count && code == SQLITE_OK; first = end) {
        for (uint64_t bytes = 0; end < count && bytes <= disk->log_budget / 2; end++)
            bytes += changes[end].entry ? changes[end].entry->size : 0;
        code = commit(disk, changes + first, end - first);
    }
    return code;
}

CacheDisk *cache_disk_create(const char *folder, uint64_t capacity)
{
    CacheDisk *disk = calloc(1, sizeof *disk + strlen(folder) + 1);
    if (!disk)
        return NULL;
    memcpy(disk->folder, folder, strlen(folder) + 1);
    disk->log_budget = MIN(capacity / 8, LARGEST_LOG);
    disk->database_budget = capacity - MIN(disk->log_budget + LOG_INDEX_SIZE, capacity / 2);
    return disk;
}

void cache_disk_destroy(CacheDisk *disk)
{
    if (disk)
        close_database(disk);
    free(disk);
}

CacheEntry *cache_disk_read(CacheDisk *disk, const CacheKey *key)
{
    CacheEntry *entry = NULL;
    disk->problem[0] = '\0';

    int code = ensure_open(disk);
    if (code == SQLITE_OK)
        code = read_entry(disk, key, &entry);
    if (code != SQLITE_OK)
        recover(disk, code);
    return entry;
}

void cache_disk_write(CacheDisk *disk, const CacheChange *changes, size_t count)
{
    disk->problem[0] = '\0';
    for (int attempt = 0; attempt < 2; attempt++) {
        int code = write_changes(disk, changes, count);
        if (code == SQLITE_OK || !recover(disk, code))
            return;
    }
}

const char *cache_disk_problem(const CacheDisk *disk)
{
    return disk->problem;
}

uint64_t cache_disk_bytes(const CacheDisk *disk)
{
    uint64_t bytes = 0;
    for (File file = 0; file < FILE_COUNT; file++)
        bytes += size_of(disk, file);
    return bytes;
}
