/*
 * Checksums find damage. The rest finds a file that was put together wrongly.
 */
#include "daemon/shaderctl/bundle_check.h"

#include "daemon/recipe.h"
#include "protocol/frame.h"
#include "protocol/object/object.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_MODULE = 256 << 20 }; /* the most that a daemon can be set to take */

typedef bool Checker(const Bundle *bundle, const CacheEntry *data, msgpack_zone *zone, RpcError *error);

static bool check_compiler(const Bundle *bundle, const CacheEntry *data, msgpack_zone *zone, RpcError *error)
{
    (void)bundle, (void)zone;
    CacheKey digest = cache_key_digest(data->data, data->size);
    return memcmp(&digest, &data->node.key, sizeof digest) == 0 ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "its name is not its digest");
}

static bool check_code(const Bundle *bundle, const CacheEntry *data, msgpack_zone *zone, RpcError *error)
{
    (void)bundle;
    Buffer elf = {0};
    Object object;
    bool is_sound =
        frame_decompress(data->data, data->size, &elf, error) && object_read(elf.data, elf.size, zone, &object, error);
    buffer_free(&elf);
    return is_sound;
}

static bool check_recipe(const Bundle *bundle, const CacheEntry *data, msgpack_zone *zone, RpcError *error)
{
    Recipe recipe;
    if (!recipe_read(data->data, data->size, zone, &recipe, error))
        return false;
    CacheKey compiler = cache_key_digest(recipe.compiler, strlen(recipe.compiler));
    if (!bundle_find(bundle, BUNDLE_COMPILER, &compiler))
        return RPC_FAIL(error, RPC_INVALID_REQUEST, "the index lacks its compiler");
    return bundle_find(bundle, BUNDLE_CODE, &recipe.key) ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "the index lacks its result");
}

static bool check_module(const Bundle *bundle, const CacheEntry *data, msgpack_zone *zone, RpcError *error)
{
    (void)bundle, (void)zone;
    CacheEntry *module = cache_unpack_module(data, LARGEST_MODULE);
    bool is_sound = module != NULL;
    free(module);
    return is_sound || RPC_FAIL(error, RPC_INVALID_REQUEST, "it does not unpack to the module of that digest");
}

static bool check_record(const Bundle *bundle, const BundleRecord *record, RpcError *error)
{
    static const struct {
        const char *noun;
        Checker *check;
    } kinds[BUNDLE_KIND_COUNT] = {[BUNDLE_COMPILER] = {"compiler", check_compiler},
                                  [BUNDLE_CODE] = {"result", check_code},
                                  [BUNDLE_RECIPE] = {"recipe", check_recipe},
                                  [BUNDLE_MODULE] = {"module", check_module}};

    CacheEntry *data = bundle_read(bundle, record);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    bool is_sound = data && zone ? kinds[record->kind].check(bundle, data, zone, error)
                                 : RPC_FAIL(error, RPC_INVALID_REQUEST, "it is damaged or cut off");
    msgpack_zone_free(zone);
    free(data);

    char name[CACHE_KEY_TEXT_SIZE];
    return is_sound || RPC_FAIL(error, error->code, "%s %s: %s", kinds[record->kind].noun,
                                cache_key_format(&record->name, name), error->message);
}

size_t bundle_check(const Bundle *bundle, BundleComplaint *complain, void *context)
{
    size_t count = 0;
    for (BundleKind kind = 0; kind < BUNDLE_KIND_COUNT; kind++) {
        BundleRange records = bundle_records(bundle, kind);
        for (const BundleRecord *record = records.begin; record < records.end; record++) {
            RpcError error;
            if (!check_record(bundle, record, &error)) {
                complain(context, error.message);
                count++;
            }
        }
    }
    if (count > 0 || bundle_is_whole(bundle))
        return count;
    complain(context, "its size or its SHA-256 is not what its header says");
    return 1;
}
