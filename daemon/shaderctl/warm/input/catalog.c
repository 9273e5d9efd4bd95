/*
 * The tables of files and items. The walk of folders, the index of archives and the recipes keep theirs in the same
 * database.
 */
#include "daemon/shaderctl/warm/input/catalog.h"

#include <stdarg.h>
#include <stdio.h>

static const char schema[] =
    "CREATE TABLE files(id INTEGER PRIMARY KEY, path, inode, device, UNIQUE(inode, device));"
    "CREATE TABLE items(id INTEGER PRIMARY KEY, kind, file, number, text);"
    "CREATE TABLE recipes(subject UNIQUE, data);"
    "CREATE TABLE modules(digest UNIQUE, frame);"
    "CREATE TABLE unvisited(path PRIMARY KEY) WITHOUT ROWID;"
    "CREATE TABLE entries(tag, hash, file, offset, size, PRIMARY KEY(tag, hash, file, offset)) WITHOUT ROWID";

bool catalog_open(Catalog *catalog, InputWatcher watcher, RpcError *error)
{
    *catalog = (Catalog){.scratch = scratch_open(schema, error), .watcher = watcher};
    return catalog->scratch != NULL;
}

void catalog_close(Catalog *catalog)
{
    recent_clear(&catalog->recent);
    scratch_close(catalog->scratch);
}

bool catalog_pulse(Catalog *catalog)
{
    const InputWatcher *watcher = &catalog->watcher;
    RpcError error;
    if (!scratch_check(catalog->scratch, &error) ||
        (watcher->pulse && !watcher->pulse(watcher->context, catalog->count)))
        catalog->is_stopped = true;
    return !catalog->is_stopped;
}

int64_t catalog_add_file(Catalog *catalog, const char *path, const struct stat *status)
{
    if (status)
        SCRATCH_RUN(catalog->scratch, "INSERT OR IGNORE INTO files VALUES(NULL, ?, ?, ?)", {.text = path},
                    {.number = (int64_t)status->st_ino}, {.number = (int64_t)status->st_dev});
    else
        SCRATCH_RUN(catalog->scratch, "INSERT INTO files(path) VALUES(?)", {.text = path});
    return scratch_inserted(catalog->scratch);
}

void catalog_remove_file(Catalog *catalog, int64_t id)
{
    SCRATCH_RUN(catalog->scratch, "DELETE FROM files WHERE id = ?", {.number = id});
}

bool catalog_has_file(Catalog *catalog, const struct stat *status)
{
    return SCRATCH_RUN(catalog->scratch, "SELECT 1 FROM files WHERE inode = ? AND device = ?",
                       {.number = (int64_t)status->st_ino}, {.number = (int64_t)status->st_dev});
}

const char *catalog_path(Catalog *catalog, int64_t id)
{
    Row *row = SCRATCH_RUN(catalog->scratch, "SELECT path FROM files WHERE id = ?", {.number = id});
    return row ? row_text(row, 0) : "";
}

void catalog_add(Catalog *catalog, ItemKind kind, File file, uint64_t number, const char *text)
{
    SCRATCH_RUN(catalog->scratch, "INSERT INTO items VALUES(NULL, ?, ?, ?, ?)", {.number = kind}, {.number = file.id},
                {.number = (int64_t)number}, {.text = text});
    catalog->count++;
}

void catalog_add_loss(Catalog *catalog, File file, RpcCode code, const char *format, ...)
{
    char message[RPC_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    catalog_add(catalog, ITEM_LOSS, file, code, message);
}

bool catalog_next(Catalog *catalog, Item *item)
{
    static const char query[] =
        "SELECT kind, file, path, number, text FROM items CROSS JOIN files ON files.id = file ORDER BY items.id";
    Row *row =
        catalog->cursor ? scratch_next(catalog->scratch, catalog->cursor) : scratch_run(catalog->scratch, query, NULL);
    if (!row)
        return false;
    catalog->cursor = row;
    *item = (Item){.kind = (ItemKind)row_number(row, 0),
                   .file = {row_number(row, 1), row_text(row, 2)},
                   .number = (uint64_t)row_number(row, 3),
                   .text = row_text(row, 4)};
    return true;
}
