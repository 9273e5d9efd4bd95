/*
 * The disk tier. Functions here return SQLite's result codes, and database_recover alone decides what a failure means.
 */
#include "cache/folder.h"
#include "cache/kept.h"
#include "cache/mapping.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    LARGEST_LOG = 4 << 20,
    LOG_INDEX_SIZE = 32 << 10,
    LARGEST_EMPTY_DATABASE = 64 << 10,
    LEAST_SHARE = 8, /* of the capacity, which other files cannot take from the database */
};

struct CacheDisk {
    Database database;
    CachePacker packer;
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

static int run(CacheDisk *disk, Sql sql)
{
    return database_run(disk->database.statements[sql]);
}

static int ask(CacheDisk *disk, Sql sql, uint64_t *value)
{
    return database_ask(disk->database.statements[sql], value);
}

static int apply(CacheDisk *disk, CacheChange *change)
{
    Database *database = &disk->database;
    const CacheEntry *entry = change->entry;
    if (!entry)
        return database_run(database_with_key(database, SQL_TOUCH, &change->key));
    /* One entry must not push out all the others. */
    uint64_t room = disk->database_budget / 2;
    change->is_too_large = entry->size > room;
    if (change->is_too_large)
        return SQLITE_OK;

    int code = database_put(database, SQL_PUT, &change->key, entry->data, entry->size);
    if (code != SQLITE_OK || !change->inputs)
        return code;
    return kept_put(database, &disk->packer, &change->key, change->inputs, (room - entry->size) / 2);
}

/* The most that it adds. */
static uint64_t bytes_of(const CacheChange *change)
{
    const CacheInputs *inputs = change->inputs;
    uint64_t bytes = (change->entry ? change->entry->size : 0) + (inputs ? inputs->recipe_size : 0);
    for (size_t i = 0; inputs && i < inputs->module_count; i++)
        bytes += inputs->modules[i].size;
    return bytes;
}

static int evict(CacheDisk *disk)
{
    for (;;) {
        uint64_t used = 0;
        int code = ask(disk, SQL_USED_BYTES, &used);
        if (code != SQLITE_OK || used <= disk->database_budget)
            return code;
        code = run(disk, SQL_EVICT);
        if (code != SQLITE_OK)
            return code;
        /* Pages that no entry leads to would never be freed. */
        if (sqlite3_changes(disk->database.connection) == 0)
            return used > LARGEST_EMPTY_DATABASE ? SQLITE_CORRUPT : SQLITE_OK;
    }
}

static int commit(CacheDisk *disk, CacheChange *changes, size_t count)
{
    int code = run(disk, SQL_BEGIN);
    for (size_t i = 0; i < count && code == SQLITE_OK; i++)
        code = apply(disk, &changes[i]);
    if (code == SQLITE_OK)
        code = evict(disk);
    if (code == SQLITE_OK)
        code = run(disk, SQL_COMMIT);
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
            bytes += bytes_of(&changes[end]);
        code = commit(disk, changes + first, end - first);
    }
    return code;
}

/* A row of the list ends in what `delete` takes. */
static int drop_unsound_rows(CacheDisk *disk, Sql list, Sql delete, uint64_t *count)
{
    sqlite3_stmt *row = disk->database.statements[list];
    int code = SQLITE_OK;

    while (code == SQLITE_OK && sqlite3_step(row) == SQLITE_ROW) {
        if (database_row_is_sound(row))
            continue;
        ++*count;
        sqlite3_bind_int64(disk->database.statements[delete], 1, sqlite3_column_int64(row, 3));
        code = run(disk, delete);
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
    if (code == SQLITE_OK)
        code =
            pages_are_sound ? drop_unsound_rows(disk, SQL_LIST, SQL_DELETE, &report->damaged_entries) : SQLITE_CORRUPT;
    if (code == SQLITE_OK)
        code = drop_unsound_rows(disk, SQL_LIST_RECIPES, SQL_DELETE_RECIPE, &report->damaged_inputs);
    if (code == SQLITE_OK)
        code = drop_unsound_rows(disk, SQL_LIST_MODULES, SQL_DELETE_MODULE, &report->damaged_inputs);
    return code;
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
    cache_packer_free(&disk->packer);
    free(disk);
}

CacheEntry *cache_disk_read(CacheDisk *disk, const CacheKey *key)
{
    CacheEntry *entry = NULL;
    enter(disk);

    int code = database_open(&disk->database);
    if (code == SQLITE_OK)
        code = database_read(&disk->database, SQL_READ, key, &entry);
    if (code != SQLITE_OK && !database_recover(&disk->database, code) && !entry) {
        /* A writer may change the file under this read, but the checksum would show that. */
        if (database_open_frozen(&disk->database) == SQLITE_OK)
            database_read(&disk->database, SQL_READ, key, &entry);
        database_close(&disk->database);
    }
    cache_mapping_leave();
    return entry;
}

/* Returns whether all went well. */
static bool leave(CacheDisk *disk, int code)
{
    if (code != SQLITE_OK)
        database_recover(&disk->database, code);
    cache_mapping_leave();
    return code == SQLITE_OK;
}

bool cache_disk_list_recipes(CacheDisk *disk, uint64_t *cursor, CacheRecipeVisitor *visit, void *context)
{
    enter(disk);
    int code = database_open(&disk->database);
    return leave(disk, code == SQLITE_OK ? kept_list(&disk->database, cursor, visit, context) : code);
}

bool cache_disk_find_recipes(CacheDisk *disk, const CacheInputs *like, CacheRecipeVisitor *visit, void *context)
{
    enter(disk);
    int code = database_open(&disk->database);
    return leave(disk, code == SQLITE_OK ? kept_find(&disk->database, like, visit, context) : code);
}

CacheEntry *cache_disk_read_module(CacheDisk *disk, const CacheKey *digest)
{
    CacheEntry *packed = NULL;
    enter(disk);
    int code = database_open(&disk->database);
    leave(disk, code == SQLITE_OK ? kept_read_module(&disk->database, digest, &packed) : code);
    return packed;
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

static void count_rows(CacheDisk *disk, CacheReport *report)
{
    int code = database_open(&disk->database);
    if (code == SQLITE_OK)
        code = ask(disk, SQL_COUNT_ENTRIES, &report->entries);
    if (code == SQLITE_OK)
        code = ask(disk, SQL_COUNT_RECIPES, &report->recipes);
    if (code == SQLITE_OK)
        code = ask(disk, SQL_COUNT_MODULES, &report->modules);
    if (code == SQLITE_OK || database_recover(&disk->database, code))
        return;
    if (database_open_frozen(&disk->database) == SQLITE_OK)
        ask(disk, SQL_COUNT_ENTRIES, &report->entries);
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
        count_rows(disk, report);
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
