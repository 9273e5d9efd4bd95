#include "tests/fuzz/guided/bundles.h"

#include <string.h>

#include "cache/bundle_format.h"
#include "daemon/shaderctl/bundle_check.h"
#include "daemon/shaderctl/differences.h"
#include "tests/fuzz/guided/finding.h"

enum { LARGEST_MODULE = 1 << 20, MOST_COMPARED = 3 };

void bundles_reseal(uint8_t *bytes, size_t size)
{
    BundleHeader header;
    if (size < sizeof header)
        return;
    memcpy(&header, bytes, sizeof header);
    header.seal = bundle_seal(&header);
    memcpy(bytes, &header, sizeof header);

    for (size_t row = 1; row <= header.record_count && row < size / BUNDLE_ROW_SIZE; row++) {
        BundleRecord record;
        memcpy(&record, bytes + row * BUNDLE_ROW_SIZE, sizeof record);
        if (record.offset <= size && record.size <= size - record.offset)
            record.checksum = XXH3_64bits(bytes + record.offset, record.size);
        record.seal = bundle_seal(&record);
        memcpy(bytes + row * BUNDLE_ROW_SIZE, &record, sizeof record);
    }
}

static void check_text(void *context, const char *text)
{
    (void)context;
    require(*text, "a complaint has a cause", "");
    for (; *text; text++)
        require((uint8_t)*text >= ' ' && *text != 0x7f, "a complaint has no control character", "");
}

static void compare(const Bundle *bundle, const Recipe *recipes, size_t count, msgpack_zone *zone)
{
    CacheEntry *modules[RPC_MAX_STAGES] = {NULL};
    RpcStage stages[RPC_MAX_STAGES];
    RpcCompile compile = recipes->compile;
    for (size_t i = 0; i < compile.stage_count; i++) {
        CacheKey digest = recipe_module(recipes, i);
        stages[i] = compile.stages[i];
        if ((modules[i] = bundle_read_module(bundle, &digest, LARGEST_MODULE))) {
            stages[i].spirv = modules[i]->data;
            stages[i].spirv_size = modules[i]->size;
        }
    }
    compile.stages = stages;

    Request request;
    RpcError error;
    Codegen *codegen = codegen_create();
    for (size_t i = 0; i < count && request_make(&compile, zone, LARGEST_MODULE, &request, &error); i++) {
        Buffer differences = {0};
        require(differences_find(&request, recipes, &recipes[i], codegen, &differences), "recipes compare", "");
        require(i > 0 || differences.size == 0 || !msgpack_object_equal(*recipes->params, *recipes->params),
                "a recipe without a NaN does not differ from itself", "");
        buffer_free(&differences);
    }
    codegen_destroy(codegen);
    for (size_t i = 0; i < RPC_MAX_STAGES; i++)
        free(modules[i]);
}

static void compare_recipes(const Bundle *bundle)
{
    BundleRange range = bundle_records(bundle, BUNDLE_RECIPE);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    CacheEntry *stored[MOST_COMPARED] = {NULL};
    Recipe recipes[MOST_COMPARED];
    RpcError error;
    size_t count = 0;

    for (size_t i = 0; i < MOST_COMPARED && range.begin + i < range.end; i++)
        if ((stored[i] = bundle_read(bundle, range.begin + i)))
            count += recipe_read(stored[i]->data, stored[i]->size, zone, &recipes[count], &error);
    if (count > 0)
        compare(bundle, recipes, count, zone);
    for (size_t i = 0; i < MOST_COMPARED; i++)
        free(stored[i]);
    msgpack_zone_free(zone);
}

void bundles_examine(const char *path)
{
    char problem[BUNDLE_PROBLEM_SIZE];
    Bundle *bundle = bundle_open(path, problem);
    if (!bundle) {
        check_text(NULL, problem);
        return;
    }
    for (BundleKind kind = 0; kind < BUNDLE_KIND_COUNT; kind++) {
        BundleRange range = bundle_records(bundle, kind);
        for (const BundleRecord *record = range.begin; record < range.end; record++)
            require(bundle_find(bundle, kind, &record->name) == record, "a record is found by its name", "");
    }
    bundle_check(bundle, check_text, NULL);
    compare_recipes(bundle);
    bundle_close(bundle);
}
