/*
 * The disk tier's SQLite database: its files, opening it, and replacing it when it is damaged. Only disk.c uses this.
 * An int that is returned here is one of SQLite's result codes.
 */
#ifndef CACHE_DATABASE_H
#define CACHE_DATABASE_H

#include "cache/disk.h"

#include <sqlite3.h>

typedef enum { FILE_DATABASE, FILE_LOG, FILE_LOG_INDEX, FILE_JOURNAL, FILE_COUNT } DatabaseFile;

typedef enum {
    SQL_READ,
    SQL_BEGIN,
    SQL_PUT,
    SQL_TOUCH,
    SQL_USED_BYTES,
    SQL_EVICT,
    SQL_COMMIT,
    SQL_COUNT_ENTRIES,
    SQL_CHECK_PAGES,
    SQL_LIST,
    SQL_DELETE,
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

uint64_t database_file_bytes(const Database *database, DatabaseFile file);

/* Whether a file of the folder that has this name is the database's. */
bool database_owns(const char *name);

#endif
