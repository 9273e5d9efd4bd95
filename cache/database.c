/*
 * Age is a counter and not a time, so a clock that jumps cannot disturb eviction.
 */
#include "cache/database.h"

#include "cache/folder.h"
#include "cache/mapping.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { BUSY_TIMEOUT_MS = 2000 };

static const char *const names[FILE_COUNT] = {CACHE_DISK_FILE, (CACHE_DISK_FILE "-wal"), (CACHE_DISK_FILE "-shm"),
                                              (CACHE_DISK_FILE "-journal")};

/*
 * An empty database is not worth an fsync, which the first request would wait for. We checkpoint by ourselves.
 *
 * The first release had only `entries`. It may share the file, so the triggers keep the rest in step with that table.
 */
static const char setup[] =
    "PRAGMA synchronous = OFF;"
    "PRAGMA mmap_size = 0;"
    "PRAGMA cell_size_check = ON;"
    "PRAGMA journal_mode = WAL;"
    "PRAGMA wal_autocheckpoint = 0;"
    "PRAGMA temp_store = MEMORY;"
    "BEGIN;"
    "CREATE TABLE IF NOT EXISTS entries (key BLOB NOT NULL UNIQUE, used INTEGER NOT NULL,"
    "                                    checksum INTEGER NOT NULL, data BLOB NOT NULL);"
    "CREATE INDEX IF NOT EXISTS entries_by_use ON entries (used);"
    "CREATE TABLE IF NOT EXISTS modules (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,"
    "                                    checksum INTEGER NOT NULL, data BLOB NOT NULL);"
    "CREATE TABLE IF NOT EXISTS recipes (entry INTEGER PRIMARY KEY, first INTEGER NOT NULL, second INTEGER NOT NULL,"
    "                                    checksum INTEGER NOT NULL, data BLOB NOT NULL);"
    "CREATE INDEX IF NOT EXISTS recipes_by_first ON recipes (first, second);"
    "CREATE INDEX IF NOT EXISTS recipes_by_second ON recipes (second);"
    "CREATE TRIGGER IF NOT EXISTS entry_is_replaced BEFORE INSERT ON entries BEGIN"
    "    DELETE FROM recipes WHERE entry = (SELECT rowid FROM entries WHERE key = new.key); END;"
    "CREATE TRIGGER IF NOT EXISTS entry_leaves AFTER DELETE ON entries BEGIN"
    "    DELETE FROM recipes WHERE entry = old.rowid; END;"
    "CREATE TRIGGER IF NOT EXISTS recipe_leaves AFTER DELETE ON recipes BEGIN"
    "    DELETE FROM modules WHERE id IN (old.first, old.second)"
    "        AND NOT EXISTS (SELECT 1 FROM recipes WHERE first = modules.id)"
    "        AND NOT EXISTS (SELECT 1 FROM recipes WHERE second = modules.id); END;"
    "COMMIT;"
    "PRAGMA synchronous = NORMAL;";

#define RECIPE_ROW "SELECT recipes.checksum, recipes.data, key, "
#define NEXT_USE "(SELECT coalesce(max(used), 0) + 1 FROM entries)"

static const char *const sql_texts[SQL_COUNT] = {
    [SQL_READ] = "SELECT checksum, data FROM entries WHERE key = ?1",
    [SQL_BEGIN] = "BEGIN IMMEDIATE",
    [SQL_PUT] = ("REPLACE INTO entries VALUES (?1, " NEXT_USE ", ?2, ?3)"),
    [SQL_TOUCH] = ("UPDATE entries SET used = " NEXT_USE " WHERE key = ?1"),
    [SQL_USED_BYTES] = ("SELECT (page_count - freelist_count) * page_size"
                        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"),
    [SQL_EVICT] = "DELETE FROM entries WHERE rowid = (SELECT rowid FROM entries ORDER BY used LIMIT 1)",
    [SQL_COMMIT] = "COMMIT",
    [SQL_COUNT_ENTRIES] = "SELECT count(*) FROM entries",
    [SQL_CHECK_PAGES] = "SELECT integrity_check = 'ok' FROM pragma_integrity_check LIMIT 1",
    [SQL_LIST] = "SELECT checksum, data, key, rowid FROM entries",
    [SQL_DELETE] = "DELETE FROM entries WHERE rowid = ?1",

    [SQL_PUT_RECIPE] = "REPLACE INTO recipes VALUES (?4, ?5, ?6, ?2, ?3)",
    [SQL_RECIPES_BY_USE] = (RECIPE_ROW "used FROM entries CROSS JOIN recipes ON entry = entries.rowid"
                                       " WHERE used > ?1 ORDER BY used"),
    [SQL_RECIPES_OF_MODULES] = (RECIPE_ROW "entry FROM recipes CROSS JOIN entries ON entry = entries.rowid"
                                           " WHERE first = ?1 AND second = ?2 ORDER BY entry DESC"),
    [SQL_COUNT_RECIPES] = "SELECT count(*) FROM recipes",
    [SQL_LIST_RECIPES] = (RECIPE_ROW "entry FROM recipes LEFT JOIN entries ON entry = entries.rowid"),
    [SQL_DELETE_RECIPE] = "DELETE FROM recipes WHERE entry = ?1",

    [SQL_PUT_MODULE] = "INSERT OR IGNORE INTO modules VALUES (NULL, ?1, ?2, ?3)",
    [SQL_FIND_MODULE] = "SELECT id FROM modules WHERE digest = ?1",
    [SQL_READ_MODULE] = "SELECT checksum, data FROM modules WHERE digest = ?1",
    [SQL_COUNT_MODULES] = "SELECT count(*) FROM modules",
    [SQL_LIST_MODULES] = "SELECT checksum, data, digest, id FROM modules",
    [SQL_DELETE_MODULE] = "DELETE FROM recipes WHERE first = ?1 OR second = ?1", /* it leaves with the last */
};

/* The key is covered too, or a damaged index could pair one row's key with another's data. */
static int64_t checksum_of(const CacheKey *key, const void *data, size_t size)
{
    return (int64_t)XXH3_64bits_withSeed(data, size, XXH3_64bits(key->bytes, sizeof key->bytes));
}

sqlite3_stmt *database_with_key(const Database *database, Sql sql, const CacheKey *key)
{
    sqlite3_bind_blob(database->statements[sql], 1, key->bytes, sizeof key->bytes, SQLITE_STATIC);
    return database->statements[sql];
}

/* Resetting returns the step's error, if it had one. */
int database_run(sqlite3_stmt *statement)
{
    sqlite3_step(statement);
    return sqlite3_reset(statement);
}

int database_ask(sqlite3_stmt *statement, uint64_t *value)
{
    if (sqlite3_step(statement) == SQLITE_ROW)
        *value = (uint64_t)sqlite3_column_int64(statement, 0);
    return sqlite3_reset(statement);
}

int database_put(const Database *database, Sql sql, const CacheKey *key, const void *data, size_t size)
{
    sqlite3_stmt *put = database_with_key(database, sql, key);
    sqlite3_bind_int64(put, 2, checksum_of(key, data, size));
    int code = sqlite3_bind_blob64(put, 3, data, size, SQLITE_STATIC);
    return code == SQLITE_OK ? database_run(put) : code;
}

static bool is_sound_for(sqlite3_stmt *row, const CacheKey *key)
{
    const void *data = sqlite3_column_blob(row, 1);
    return sqlite3_column_int64(row, 0) == checksum_of(key, data, (size_t)sqlite3_column_bytes(row, 1));
}

bool database_row_is_sound(sqlite3_stmt *row)
{
    const CacheKey *key = sqlite3_column_blob(row, 2);
    return sqlite3_column_bytes(row, 2) == sizeof *key && is_sound_for(row, key);
}

int database_read(Database *database, Sql sql, const CacheKey *key, CacheEntry **entry)
{
    sqlite3_stmt *row = database_with_key(database, sql, key);
    if (sqlite3_step(row) == SQLITE_ROW) {
        if (is_sound_for(row, key))
            *entry = cache_entry_create(key, sqlite3_column_blob(row, 1), (size_t)sqlite3_column_bytes(row, 1));
        else
            snprintf(database->problem, CACHE_PROBLEM_SIZE, "ignored an entry with a wrong checksum");
    }
    return sqlite3_reset(row);
}

/* A relative path gets a prefix, lest SQLite read "file:" as the start of a URI. */
static const char *path_of(const Database *database, DatabaseFile file, char path[PATH_MAX])
{
    const char *prefix = database->folder[0] == '/' ? "" : "./";
    if (snprintf(path, PATH_MAX, "%s%s/%s", prefix, database->folder, names[file]) >= PATH_MAX)
        snprintf(path, PATH_MAX, "/");
    return path;
}

uint64_t database_file_bytes(const Database *database, DatabaseFile file)
{
    char path[PATH_MAX];
    struct stat status;
    return stat(path_of(database, file, path), &status) == 0 ? cache_folder_footprint(&status) : 0;
}

bool database_owns(const char *name)
{
    for (DatabaseFile file = 0; file < FILE_COUNT; file++)
        if (strcmp(name, names[file]) == 0)
            return true;
    return false;
}

void database_close(Database *database)
{
    for (Sql sql = 0; sql < SQL_COUNT; sql++) {
        sqlite3_finalize(database->statements[sql]);
        database->statements[sql] = NULL;
    }
    sqlite3_close(database->connection);
    database->connection = NULL;
}

/* Whether the user deleted the open file, or another connection replaced it. */
static bool has_moved(const Database *database)
{
    int moved = 0;
    if (database->connection)
        sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

static bool has_lost_mapping(const Database *database)
{
    return database->connection && database->mapping_losses != cache_mapping_losses();
}

static int prepare(Database *database, Sql count)
{
    int code = SQLITE_OK;
    for (Sql sql = 0; sql < count && code == SQLITE_OK; sql++)
        code = sqlite3_prepare_v2(database->connection, sql_texts[sql], -1, &database->statements[sql], NULL);
    return code;
}

static int connect_and_prepare(Database *database)
{
    char path[PATH_MAX];
    bool is_new = database_file_bytes(database, FILE_DATABASE) == 0;
    database->mapping_losses = cache_mapping_losses();
    int code = sqlite3_open_v2(path_of(database, FILE_DATABASE, path), &database->connection,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3 *connection = database->connection;
    if (code == SQLITE_OK)
        code = sqlite3_busy_timeout(connection, BUSY_TIMEOUT_MS);
    /* This lets the file shrink. Saying it again of an old database would take the write lock. */
    if (code == SQLITE_OK && is_new)
        code = sqlite3_exec(connection, "PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL", NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(connection, setup, NULL, NULL, NULL);
    return code == SQLITE_OK ? prepare(database, SQL_COUNT) : code;
}

int database_open(Database *database)
{
    if (database->connection && !has_moved(database))
        return has_lost_mapping(database) ? SQLITE_CORRUPT : SQLITE_OK;
    database_close(database);
    if (!cache_folder_create(database->folder)) {
        char text[CACHE_PROBLEM_SIZE / 2];
        snprintf(database->problem, CACHE_PROBLEM_SIZE, "cannot create the folder: %s",
                 strerror_r(errno, text, sizeof text));
        return SQLITE_CANTOPEN;
    }

    int lock = cache_folder_lock(database->folder);
    int code = connect_and_prepare(database);
    cache_folder_unlock(lock);
    return code;
}

int database_open_frozen(Database *database)
{
    char path[PATH_MAX], uri[3 * PATH_MAX + 32];
    char *end = stpcpy(uri, "file:");
    for (const char *letter = path_of(database, FILE_DATABASE, path); *letter; letter++)
        end += sprintf(end, "%%%02x", (unsigned char)*letter);
    stpcpy(end, "?immutable=1");

    database_close(database);
    int code =
        sqlite3_open_v2(uri, &database->connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    return code == SQLITE_OK ? prepare(database, SQL_FROZEN_COUNT) : code;
}

bool database_delete(Database *database)
{
    int lock = cache_folder_lock(database->folder), cause = 0;
    bool is_gone = has_moved(database);

    for (DatabaseFile file = 0; file < FILE_COUNT && !is_gone && cause == 0; file++) {
        char path[PATH_MAX];
        if (unlink(path_of(database, file, path)) != 0 && errno != ENOENT)
            cause = errno;
    }
    database_close(database);
    cache_folder_unlock(lock);
    errno = cause;
    return cause == 0;
}

static bool is_writable(const Database *database)
{
    char path[PATH_MAX];
    for (DatabaseFile file = 0; file < FILE_COUNT; file++)
        if (access(path_of(database, file, path), W_OK) != 0 && errno != ENOENT)
            return false;
    return access(database->folder, W_OK) == 0;
}

/* Damage shows as nearly any error, so this lists those that have another cause. */
static bool means_damage(const Database *database, int code)
{
    if (has_lost_mapping(database))
        return true;

    switch (code) {
    case SQLITE_BUSY:
    case SQLITE_CANTOPEN:
    case SQLITE_FULL:
    case SQLITE_NOMEM:
    case SQLITE_PERM:
    case SQLITE_PROTOCOL:
    case SQLITE_TOOBIG: return false;
    /* The log ends before a page that its index lists, or the disk has a bad sector. */
    case SQLITE_IOERR:
        code = sqlite3_extended_errcode(database->connection);
        return code == SQLITE_IOERR_SHORT_READ || code == SQLITE_IOERR_CORRUPTFS;
    /* A damaged header can claim a future format, which SQLite will not write. */
    case SQLITE_READONLY: return is_writable(database);
    default: return true;
    }
}

bool database_recover(Database *database, int code)
{
    bool was_open = database->connection != NULL;
    bool replaced = means_damage(database, code) && database_delete(database);
    if (was_open)
        snprintf(database->problem, CACHE_PROBLEM_SIZE, "%s%s", replaced ? "replaced a damaged database: " : "",
                 sqlite3_errstr(code));
    database_close(database);
    return replaced;
}
