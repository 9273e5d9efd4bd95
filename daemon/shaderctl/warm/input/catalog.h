/*
 * What the readers share. Each works in two steps: it lists an item for each pipeline of a file, which is quick and
 * gives the total, and later makes a pipeline of each item.
 */
#ifndef DAEMON_SHADERCTL_WARM_INPUT_CATALOG_H
#define DAEMON_SHADERCTL_WARM_INPUT_CATALOG_H

#include "daemon/shaderctl/warm/input/inputs.h"
#include "daemon/shaderctl/warm/input/recent.h"
#include "daemon/shaderctl/warm/scratch.h"

#include <sys/stat.h>

typedef enum {
    ITEM_LOSS,        /* the number is an RpcCode, and the text its message */
    ITEM_ENTRY_POINT, /* the number is the word of the one before it in the module */
    ITEM_MANIFEST,    /* the number is the line where the text starts */
    ITEM_RECIPE,      /* of this and the next, the number is the recipe's row */
    ITEM_RECIPE_WITH_TARGET,
    ITEM_GRAPHICS, /* of this and the rest, the number is the hash in an archive */
    ITEM_COMPUTE,
    ITEM_RAY_TRACING,
    ITEM_KIND_COUNT,
} ItemKind;

typedef struct {
    int64_t id;
    const char *path;
} File;

typedef struct {
    ItemKind kind;
    File file;
    uint64_t number;
    const char *text;
} Item;

typedef struct {
    Scratch *scratch;
    InputWatcher watcher;
    uint64_t count; /* of items */
    Row *cursor;
    bool is_stopped;
    Recent recent;
} Catalog;

bool catalog_open(Catalog *catalog, InputWatcher watcher, RpcError *error);
void catalog_close(Catalog *catalog);

/* Returns false once listing should stop. */
bool catalog_pulse(Catalog *catalog);

/* Returns 0 if that file or folder was added before, by any name. `status` is NULL for one that cannot be found. */
int64_t catalog_add_file(Catalog *catalog, const char *path, const struct stat *status);
void catalog_remove_file(Catalog *catalog, int64_t id);
bool catalog_has_file(Catalog *catalog, const struct stat *status);

/* Valid until the next call. */
const char *catalog_path(Catalog *catalog, int64_t id);

void catalog_add(Catalog *catalog, ItemKind kind, File file, uint64_t number, const char *text);
__attribute__((format(printf, 4, 5))) void catalog_add_loss(Catalog *catalog, File file, RpcCode code,
                                                            const char *format, ...);

/* In the order of their listing. An item is valid until the next call. */
bool catalog_next(Catalog *catalog, Item *item);

#endif
