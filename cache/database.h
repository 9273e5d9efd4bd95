/*
 * The disk tier's SQLite database: its files, opening it, its checksummed rows, and replacing it when it is damaged.
 * Only the disk tier uses this. An int that is returned here is one of SQLite's result codes.
 */
#ifndef CACHE_DATABASE_H
#define CACHE_DATABASE_H

#include "cache/disk.h"

#include <sqlite3.h>

typedef enum { FILE_DATABASE, FILE_LOG, FILE_LOG_INDEX, FILE_JOURNAL, FILE_COUNT } DatabaseFile;

typedef enum {
    SQL_READ,
    SQL_COUNT_ENTRIES,
    SQL_FROZEN_COUNT, /* the statements above are all that a frozen database has: it may lack the tables of inputs */
    SQL_BEGIN = SQL_FROZEN_COUNT,
    SQL_PUT,
    SQL_TOUCH,
    SQL_USED_BYTES,
    SQL_EVICT,
    SQL_COMMIT,
    SQL_CHECK_PAGES,
    SQL_LIST,
    SQL_DELETE,

    SQL_PUT_RECIPE,
    SQL_RECIPES_BY_USE,
    SQL_RECIPES_OF_MODULES,
    SQL_COUNT_RECIPES,
    SQL_LIST_RECIPES,
    SQL_DELETE_RECIPE,

    SQL_PUT_MODULE,
    SQL_FIND_MODULE,
    SQL_READ_MODULE,
    SQL_COUNT_MODULES,
    SQL_LIST_MODULES,
    SQL_DELETE_MODULE,
    SQL_COUNT,
} Sql;

typedef struct {
    const char *folder;
    sqlite3 *connection; /* NULL while closed */
    sqlite3_stmt *statements[SQL_COUNT];
    unsigned mapping_losses; /* when it was opened */
    char problem[CACHE_PROBLEM_SIZE];
} Database;

/* Does nothing if it is open, and its file is still the folder's. Makes what is missing. */
int database_open(Database *database);

/* For when that fails: needs no room and no right to write, but can only read, and misses what is in the log. */
int database_open_frozen(Database *database);

void database_close(Database *database);

/* Deletes the files, and closes it. Other connections will follow to a new one. Sets errno on failure. */
bool database_delete(Database *database);

/* After a failure: notes the problem, and closes it, which ends any transaction. Returns true if it was damaged. */
bool database_recover(Database *database, int code);

/* Binds the statement's first parameter. */
sqlite3_stmt *database_with_key(const Database *database, Sql sql, const CacheKey *key);

int database_run(sqlite3_stmt *statement);

/* Leaves `value` as it is unless the statement gives a row. */
int database_ask(sqlite3_stmt *statement, uint64_t *value);

/* For a statement whose parameters begin with a key, a checksum and its data. */
int database_put(const Database *database, Sql sql, const CacheKey *key, const void *data, size_t size);

/* For a row that begins with a checksum, its data and its key. */
bool database_row_is_sound(sqlite3_stmt *row);

/* Sets `entry` if the statement gives a checksum and data that are sound for the key. */
int database_read(Database *database, Sql sql, const CacheKey *key, CacheEntry **entry);

uint64_t database_file_bytes(const Database *database, DatabaseFile file);

/* Whether a file of the folder that has this name is the database's. */
bool database_owns(const char *name);

#endif
