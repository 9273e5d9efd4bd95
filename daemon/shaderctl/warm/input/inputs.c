/*
 * Lists all paths, and then hands each item to its reader.
 */
#include "daemon/shaderctl/warm/input/inputs.h"

#include "daemon/shaderctl/warm/input/fossilize/pipelines.h"
#include "daemon/shaderctl/warm/input/manifest.h"
#include "daemon/shaderctl/warm/input/modules.h"
#include "daemon/shaderctl/warm/input/recipes.h"
#include "daemon/shaderctl/warm/input/walk.h"

#include <stdlib.h>

struct Inputs {
    Catalog catalog;
    Objects objects;
    int64_t source; /* the file that stands for a source of recipes */
    uint64_t given;
};

Inputs *inputs_open(const char *const *paths, InputWatcher watcher, RpcError *error)
{
    Inputs *inputs = calloc(1, sizeof *inputs);
    if (!inputs) {
        rpc_set_error(error, RPC_INTERNAL, "out of memory");
        return NULL;
    }
    inputs->objects.catalog = &inputs->catalog;
    if (catalog_open(&inputs->catalog, watcher, error)) {
        for (; *paths && catalog_pulse(&inputs->catalog); paths++)
            walk_path(&inputs->catalog, *paths);
        if (scratch_check(inputs->catalog.scratch, error))
            return inputs;
    }
    inputs_close(inputs);
    return NULL;
}

void inputs_close(Inputs *inputs)
{
    if (!inputs)
        return;
    objects_close(&inputs->objects);
    catalog_close(&inputs->catalog);
    free(inputs);
}

bool inputs_add_recipe(Inputs *inputs, const CacheEntry *stored, const RecipeSource *source)
{
    if (!inputs->source)
        inputs->source = catalog_add_file(&inputs->catalog, source->name, NULL);
    recipes_add(&inputs->catalog, (File){inputs->source, source->name}, stored, source);
    return catalog_pulse(&inputs->catalog);
}

uint64_t inputs_count(const Inputs *inputs)
{
    return inputs->catalog.count;
}

bool inputs_may_include(Inputs *inputs, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (walk_knows_extension(path) || catalog_has_file(&inputs->catalog, &status));
}

/* The pipeline comes named after the item's file. It may end with neither a stage nor a fault. */
static void read_item(Inputs *inputs, const Item *item, Pipeline *pipeline)
{
    switch (item->kind) {
    case ITEM_LOSS: pipeline_lose(pipeline, (RpcCode)item->number, "%s", item->text); break;
    case ITEM_ENTRY_POINT: modules_read(&inputs->catalog, item, pipeline); break;
    case ITEM_MANIFEST: manifest_read(&inputs->catalog, item, pipeline); break;
    case ITEM_RECIPE:
    case ITEM_RECIPE_WITH_TARGET: recipes_read(&inputs->catalog, item, pipeline); break;
    default: pipelines_read(&inputs->objects, item, pipeline); break;
    }
}

bool inputs_next(Inputs *inputs, Pipeline **pipeline, RpcError *error)
{
    Item item;
    *pipeline = NULL;
    while (!*pipeline && inputs->given < inputs->catalog.count && catalog_next(&inputs->catalog, &item)) {
        Pipeline *next = pipeline_new();
        if (!next)
            return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
        next->name = pipeline_print(next, "%s", item.file.path);
        if (!next->is_lost)
            read_item(inputs, &item, next);

        if (scratch_check(inputs->catalog.scratch, error) && (next->is_lost || next->stage_count > 0)) {
            next->number = inputs->given++;
            *pipeline = next;
        } else {
            pipeline_release(next);
            inputs->catalog.count--;
        }
    }
    return scratch_check(inputs->catalog.scratch, error);
}
