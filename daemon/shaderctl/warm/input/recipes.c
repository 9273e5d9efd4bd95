/*
 * A module is judged only when a pipeline needs it, so a bad one costs just those pipelines.
 */
#include "daemon/shaderctl/warm/input/recipes.h"

#include "cache/bundle.h"
#include "daemon/recipe.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_DIGITS = 16 };

#define RECENT_SPACE UINT64_MAX /* which is no archive's tag */

static Row *find_module(Catalog *catalog, const CacheKey *digest)
{
    return SCRATCH_RUN(catalog->scratch, "SELECT rowid, frame FROM modules WHERE digest = ?",
                       {.bytes = digest, .number = sizeof *digest});
}

static void add_module(Catalog *catalog, const CacheKey *digest, const RecipeSource *source)
{
    CacheEntry *packed = find_module(catalog, digest) ? NULL : source->read_module(source->context, digest);
    if (packed)
        SCRATCH_RUN(catalog->scratch, "INSERT INTO modules VALUES(?, ?)", {.bytes = digest, .number = sizeof *digest},
                    {.bytes = packed->data, .number = (int64_t)packed->size});
    free(packed);
}

/* Returns its row, or 0 if the catalog has the same pipeline. */
static int64_t add_once(Catalog *catalog, RpcCompile compile, const CacheEntry *stored, const RecipeSource *source)
{
    Buffer params = {0};
    msgpack_packer packer = pack_into(&params);
    compile.target = source->keeps_targets ? compile.target : "";
    rpc_pack_compile(&packer, &compile);
    CacheKey subject = params.failed ? stored->node.key : cache_key_digest(params.data, params.size);
    buffer_free(&params);

    SCRATCH_RUN(catalog->scratch, "INSERT OR IGNORE INTO recipes VALUES(?, ?)",
                {.bytes = &subject, .number = sizeof subject},
                {.bytes = stored->data, .number = (int64_t)stored->size});
    return scratch_inserted(catalog->scratch);
}

void recipes_add(Catalog *catalog, File file, const CacheEntry *stored, const RecipeSource *source)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    RpcError error = {RPC_INTERNAL, "out of memory"};
    Recipe recipe;

    if (zone && recipe_read(stored->data, stored->size, zone, &recipe, &error)) {
        int64_t row = add_once(catalog, recipe.compile, stored, source);
        if (row)
            catalog_add(catalog, source->keeps_targets ? ITEM_RECIPE_WITH_TARGET : ITEM_RECIPE, file, (uint64_t)row,
                        NULL);
        for (size_t i = 0; i < recipe.compile.stage_count; i++) {
            CacheKey digest = recipe_module(&recipe, i);
            add_module(catalog, &digest, source);
        }
    } else {
        catalog_add_loss(catalog, file, error.code, "%s", error.message);
    }
    msgpack_zone_free(zone);
}

static CacheEntry *read_bundled_module(void *bundle, const CacheKey *digest)
{
    return bundle_read(bundle, bundle_find(bundle, BUNDLE_MODULE, digest));
}

void recipes_list_bundle(Catalog *catalog, File file)
{
    char problem[BUNDLE_PROBLEM_SIZE];
    Bundle *bundle = bundle_open(file.path, problem);
    if (*problem)
        catalog_add_loss(catalog, file, RPC_INVALID_REQUEST, "%s", problem);
    if (!bundle)
        return;

    BundleRange recipes = bundle_records(bundle, BUNDLE_RECIPE);
    for (const BundleRecord *record = recipes.begin; record < recipes.end && catalog_pulse(catalog); record++) {
        CacheEntry *stored = bundle_read(bundle, record);
        if (stored)
            recipes_add(catalog, file, stored, &(RecipeSource){.read_module = read_bundled_module, .context = bundle});
        else
            catalog_add_loss(catalog, file, RPC_INVALID_REQUEST, "a recipe is damaged");
        free(stored);
    }
    bundle_close(bundle);
}

static Module *unpack(const CacheKey *digest, Row *row)
{
    size_t size;
    const void *frame = row_bytes(row, 1, &size);
    CacheEntry *packed = cache_entry_create(digest, frame, size);
    CacheEntry *plain = packed ? cache_unpack_module(packed, LARGEST_MODULE) : NULL;
    Module *module = plain ? module_new(plain->size) : NULL;
    if (module) {
        memcpy(module->bytes, plain->data, plain->size);
        memcpy(module->digest, digest->bytes, sizeof module->digest);
        module->has_digest = true;
    }
    free(packed);
    free(plain);
    return module;
}

/* NULL if it is missing or damaged. It is valid until the catalog decodes another. */
static Module *load_module(Catalog *catalog, const CacheKey *digest)
{
    Row *row = find_module(catalog, digest);
    if (!row)
        return NULL;
    RecentKey key = {.space = RECENT_SPACE, .id = (uint64_t)row_number(row, 0)};
    const Decoded *known = recent_find(&catalog->recent, key);
    if (known)
        return known->module;

    Module *module = unpack(digest, row);
    if (module)
        recent_keep(&catalog->recent, key, (Decoded){.module = module, .weight = module->size});
    else /* or each of its pipelines might inflate a bomb again */
        SCRATCH_RUN(catalog->scratch, "DELETE FROM modules WHERE rowid = ?", {.number = (int64_t)key.id});
    return module;
}

static const char *short_name(Pipeline *pipeline, const CacheKey *key)
{
    char text[CACHE_KEY_TEXT_SIZE];
    return pipeline_print(pipeline, "%.*s", NAME_DIGITS, cache_key_format(key, text));
}

void recipes_read(Catalog *catalog, const Item *item, Pipeline *pipeline)
{
    Row *row =
        SCRATCH_RUN(catalog->scratch, "SELECT data FROM recipes WHERE rowid = ?", {.number = (int64_t)item->number});
    size_t size = 0;
    const void *stored = row ? row_bytes(row, 0, &size) : NULL;
    void *bytes = stored ? pipeline_allocate(pipeline, size) : NULL;
    Recipe recipe;
    if (!bytes)
        return;
    pipeline->is_lost = !recipe_read(memcpy(bytes, stored, size), size, &pipeline->zone, &recipe, &pipeline->fault);
    if (pipeline->is_lost)
        return;

    pipeline->name = pipeline_print(pipeline, "%s:%s", pipeline->name, short_name(pipeline, &recipe.key));
    pipeline->target = item->kind == ITEM_RECIPE_WITH_TARGET ? recipe.compile.target : NULL;
    pipeline->has_buffers = true;
    pipeline->buffers = recipe.compile.buffers;
    if (recipe.compile.state)
        pipeline->state = *recipe.compile.state;

    for (size_t i = 0; i < recipe.compile.stage_count && !pipeline->is_lost; i++) {
        CacheKey digest = recipe_module(&recipe, i);
        const char *name = short_name(pipeline, &digest);
        Module *module = load_module(catalog, &digest);
        if (module)
            pipeline_add_stage(pipeline, recipe.compile.stages[i], module, name);
        else
            pipeline_lose(pipeline, RPC_NOT_FOUND, "module %s was stripped, or is damaged or too large", name);
    }
}
