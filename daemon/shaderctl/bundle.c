/*
 * shaderctl bundle list, verify and merge, none of which needs a daemon. "create" is a warm-up with an output.
 */
#include "daemon/log.h"
#include "daemon/recipe.h"
#include "daemon/shaderctl/bundle_check.h"
#include "daemon/shaderctl/bundler.h"
#include "daemon/shaderctl/command.h"
#include "daemon/shaderctl/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_DIGITS = 16 };

static int compare_offsets(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static size_t count_distinct_results(const Bundle *bundle)
{
    size_t count = bundle_count(bundle, BUNDLE_CODE), distinct = 0;
    const BundleRecord *records = bundle_records(bundle, BUNDLE_CODE).begin;
    uint64_t *offsets = calloc(count + 1, sizeof *offsets);
    if (!offsets)
        return count;
    for (size_t i = 0; i < count; i++)
        offsets[i] = records[i].offset;
    qsort(offsets, count, sizeof *offsets, compare_offsets);
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || offsets[i] != offsets[i - 1];
    free(offsets);
    return distinct;
}

static void print_summary(const Bundle *bundle, bool json)
{
    char digest[CACHE_KEY_TEXT_SIZE];
    printf(json ? "{\"version\": %d, \"bytes\": %" PRIu64 ", \"digest\": \"%s\", \"results\": %zu, "
                  "\"distinct_results\": %zu, \"modules\": %zu, \"entries\": ["
                : "version %d, %" PRIu64 " bytes, digest %s\n%zu results, of which %zu differ; %zu modules\n",
           BUNDLE_VERSION, bundle_size(bundle), cache_key_format(bundle_digest(bundle), digest),
           bundle_count(bundle, BUNDLE_CODE), count_distinct_results(bundle), bundle_count(bundle, BUNDLE_MODULE));
}

static void print_word(const char *text)
{
    char printable[RPC_MESSAGE_SIZE];
    rpc_escape(printable, sizeof printable, text, strlen(text));
    printf("  %s", printable);
}

static void print_entry(const Recipe *recipe, uint32_t bytes)
{
    char name[CACHE_KEY_TEXT_SIZE];
    printf("%.*s", NAME_DIGITS, cache_key_format(&recipe->key, name));
    print_word(recipe->compiler);
    print_word(recipe->compile.target);
    printf("  %7" PRIu32 " bytes", bytes);
    for (size_t i = 0; i < recipe->compile.stage_count; i++) {
        RpcStageKind kind = recipe->compile.stages[i].kind;
        CacheKey digest = recipe_module(recipe, i);
        printf("  %s %.*s", kind == RPC_ANY_STAGE ? "module" : rpc_stage_names[kind - RPC_COMPUTE], NAME_DIGITS,
               cache_key_format(&digest, name));
    }
    putchar('\n');
}

static void print_json_entry(const Recipe *recipe, uint32_t bytes, bool is_first)
{
    char key[CACHE_KEY_TEXT_SIZE];
    printf("%s\n{\"key\": \"%s\", \"bytes\": %" PRIu32 ", \"compiler\": ", is_first ? "" : ",",
           cache_key_format(&recipe->key, key), bytes);
    json_print_text(stdout, recipe->compiler, strlen(recipe->compiler));
    fputs(", \"request\": ", stdout);
    json_print(stdout, recipe->params);
    putchar('}');
}

/* Returns how many could not be read. */
static size_t print_entries(const Bundle *bundle, bool json)
{
    BundleRange recipes = bundle_records(bundle, BUNDLE_RECIPE);
    size_t printed = 0;

    for (const BundleRecord *record = recipes.begin; record < recipes.end; record++) {
        CacheEntry *stored = bundle_read(bundle, record);
        msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
        Recipe recipe;
        RpcError error;
        const BundleRecord *code = stored && zone && recipe_read(stored->data, stored->size, zone, &recipe, &error)
                                       ? bundle_find(bundle, BUNDLE_CODE, &recipe.key)
                                       : NULL;
        if (code && json)
            print_json_entry(&recipe, code->size, printed == 0);
        else if (code)
            print_entry(&recipe, code->size);
        printed += code != NULL;
        msgpack_zone_free(zone);
        free(stored);
    }
    return bundle_count(bundle, BUNDLE_RECIPE) - printed;
}

bool command_bundle_list(CommandLine *line, RpcError *error)
{
    char problem[BUNDLE_PROBLEM_SIZE];
    Bundle *bundle = bundle_open(line->files[0], problem);
    if (bundle) {
        print_summary(bundle, line->json);
        size_t unread = print_entries(bundle, line->json);
        fputs(line->json ? "]}\n" : "", stdout);
        if (unread > 0 && !*problem)
            snprintf(problem, sizeof problem, "it is damaged, in %zu of its entries", unread);
    }
    bundle_close(bundle);
    return !*problem || RPC_FAIL(error, RPC_INVALID_REQUEST, "%s: %s", line->files[0], problem);
}

static void complain(void *path, const char *text)
{
    log_line("%s: %s", (const char *)path, text);
}

/* Says what is wrong, and then returns NULL. */
static Bundle *open_checked(const char *path)
{
    char problem[BUNDLE_PROBLEM_SIZE];
    Bundle *bundle = bundle_open(path, problem);
    if (*problem)
        complain((void *)path, problem);
    if (bundle && bundle_check(bundle, complain, (void *)path) == 0 && !*problem)
        return bundle;
    bundle_close(bundle);
    return NULL;
}

bool command_bundle_verify(CommandLine *line, RpcError *error)
{
    bool are_sound = true;
    for (const char *const *path = line->files; *path; path++) {
        Bundle *bundle = open_checked(*path);
        char name[PATH_MAX];
        rpc_escape(name, sizeof name, *path, strlen(*path));
        if (bundle)
            printf("%s: sound, with %zu results and %zu modules\n", name, bundle_count(bundle, BUNDLE_CODE),
                   bundle_count(bundle, BUNDLE_MODULE));
        are_sound &= bundle != NULL;
        bundle_close(bundle);
    }
    *error->message = '\0';
    return are_sound;
}

static bool copy_records(const Bundle *bundle, BundleKind kind, BundleDraft *draft)
{
    BundleRange records = bundle_records(bundle, kind);
    for (const BundleRecord *record = records.begin; record < records.end; record++) {
        CacheEntry *data = bundle_read(bundle, record);
        if (!data)
            return false;
        bundle_draft_add(draft, kind, &record->name, data->data, data->size);
        free(data);
    }
    return true;
}

/* A damaged input is refused, since the output would look sound. */
static bool merge_in(Bundler *bundler, const char *path, RpcError *error)
{
    Bundle *bundle = open_checked(path);
    bool is_copied = bundle != NULL;
    for (BundleKind kind = 0; kind < BUNDLE_KIND_COUNT && is_copied; kind++)
        is_copied = (kind == BUNDLE_MODULE && bundler->strips) || copy_records(bundle, kind, bundler->draft);
    bundle_close(bundle);
    return is_copied || RPC_FAIL(error, RPC_INVALID_REQUEST, "cannot make %s from %s", bundler->path, path);
}

bool command_bundle_merge(CommandLine *line, RpcError *error)
{
    Bundler bundler;
    bool done = bundler_open(&bundler, line->output, line->strip, error);
    for (const char *const *path = line->files; done && *path; path++)
        done = merge_in(&bundler, *path, error);
    done = done && bundler_finish(&bundler, error);
    bundler_close(&bundler);
    return done;
}
