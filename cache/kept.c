/*
 * Sound inputs are deleted only by the schema's triggers, so that they leave with their entry even when a daemon that
 * knows nothing of them evicts it.
 */
#include "cache/kept.h"

#include <stdlib.h>

/* Leaves `id` as it is if there is no such module. */
static int find_module(Database *database, const CacheKey *digest, uint64_t *id)
{
    return database_ask(database_with_key(database, SQL_FIND_MODULE, digest), id);
}

/* Does nothing if a linked pair's other stage has just brought the same module. */
static int put_module(Database *database, const CacheEntry *packed, uint64_t *id)
{
    int code = database_put(database, SQL_PUT_MODULE, &packed->node.key, packed->data, packed->size);
    if (code == SQLITE_OK && sqlite3_changes(database->connection) == 0)
        return find_module(database, &packed->node.key, id);
    *id = (uint64_t)sqlite3_last_insert_rowid(database->connection);
    return code;
}

static void bind_modules(sqlite3_stmt *statement, int first, const uint64_t ids[CACHE_MOST_MODULES])
{
    for (int i = 0; i < CACHE_MOST_MODULES; i++)
        sqlite3_bind_int64(statement, first + i, (int64_t)ids[i]);
}

int kept_put(Database *database, CachePacker *packer, const CacheKey *key, const CacheInputs *inputs, uint64_t room)
{
    int64_t entry = sqlite3_last_insert_rowid(database->connection);
    uint64_t ids[CACHE_MOST_MODULES] = {0}, bytes = inputs->recipe_size;
    CacheEntry *packed[CACHE_MOST_MODULES] = {NULL};
    int code = SQLITE_OK;

    for (size_t i = 0; i < inputs->module_count && code == SQLITE_OK; i++) {
        code = find_module(database, &inputs->modules[i].digest, &ids[i]);
        if (code == SQLITE_OK && ids[i] == 0 && !(packed[i] = cache_pack_module(packer, &inputs->modules[i])))
            code = SQLITE_NOMEM;
        bytes += packed[i] ? packed[i]->size : 0;
    }
    for (size_t i = 0; i < CACHE_MOST_MODULES; i++) {
        if (packed[i] && bytes <= room && code == SQLITE_OK)
            code = put_module(database, packed[i], &ids[i]);
        free(packed[i]);
    }
    if (bytes > room || code != SQLITE_OK)
        return code;

    sqlite3_bind_int64(database->statements[SQL_PUT_RECIPE], 4, entry);
    bind_modules(database->statements[SQL_PUT_RECIPE], 5, ids);
    return database_put(database, SQL_PUT_RECIPE, key, inputs->recipe, inputs->recipe_size);
}

int kept_read_module(Database *database, const CacheKey *digest, CacheEntry **packed)
{
    uint64_t id = 0;
    int code = database_read(database, SQL_READ_MODULE, digest, packed);
    if (code == SQLITE_OK && *database->problem)
        code = find_module(database, digest, &id);
    if (code != SQLITE_OK || id == 0)
        return code;
    sqlite3_bind_int64(database->statements[SQL_DELETE_MODULE], 1, (int64_t)id);
    return database_run(database->statements[SQL_DELETE_MODULE]);
}

/* A row's last column is its place in the order. */
static int visit_rows(sqlite3_stmt *row, uint64_t *cursor, CacheRecipeVisitor *visit, void *context)
{
    for (bool goes_on = true; goes_on && sqlite3_step(row) == SQLITE_ROW;) {
        *cursor = (uint64_t)sqlite3_column_int64(row, 3);
        if (database_row_is_sound(row))
            goes_on = visit(context, sqlite3_column_blob(row, 1), (size_t)sqlite3_column_bytes(row, 1));
    }
    return sqlite3_reset(row);
}

int kept_list(Database *database, uint64_t *cursor, CacheRecipeVisitor *visit, void *context)
{
    sqlite3_bind_int64(database->statements[SQL_RECIPES_BY_USE], 1, (int64_t)*cursor);
    return visit_rows(database->statements[SQL_RECIPES_BY_USE], cursor, visit, context);
}

int kept_find(Database *database, const CacheInputs *like, CacheRecipeVisitor *visit, void *context)
{
    uint64_t ids[CACHE_MOST_MODULES] = {0};
    for (size_t i = 0; i < like->module_count; i++) {
        int code = find_module(database, &like->modules[i].digest, &ids[i]);
        if (code != SQLITE_OK || ids[i] == 0)
            return code;
    }
    bind_modules(database->statements[SQL_RECIPES_OF_MODULES], 1, ids);
    return visit_rows(database->statements[SQL_RECIPES_OF_MODULES], &(uint64_t){0}, visit, context);
}
