/*
 * The bundle's writer and reader. A result's bytes follow from its number, so a test can tell right from wrong.
 */
#include "cache/bundle_draft.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROW_SIZE = 64, CODE_SIZE = 40, DISTINCT = 5, LARGEST = 1 << 20 };

typedef struct {
    int fd;
    char path[32];
    uint8_t *bytes;
    size_t size;
} File;

static CacheKey key_of(unsigned number)
{
    return cache_key_digest(&number, sizeof number);
}

static const uint8_t *code_of(unsigned number, uint8_t code[CODE_SIZE])
{
    return memset(code, 'a' + (int)(number % DISTINCT), CODE_SIZE);
}

static void add_result(BundleDraft *draft, unsigned number)
{
    CacheKey key = key_of(number);
    bundle_draft_add(draft, BUNDLE_CODE, &key, code_of(number, (uint8_t[CODE_SIZE]){0}), CODE_SIZE);
}

static File finish(BundleDraft *draft)
{
    File file = {.fd = memfd_create("bundle", 0), .bytes = malloc(LARGEST)};
    cr_assert(bundle_draft_write(draft, file.fd), "%s", bundle_draft_problem(draft));
    bundle_draft_destroy(draft);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    file.size = (size_t)pread(file.fd, file.bytes, LARGEST, 0);
    return file;
}

/* Each number below `count` at least once, if `step` is prime to it. */
static File write_results(unsigned count, unsigned step, unsigned times)
{
    BundleDraft *draft = bundle_draft_create();
    for (unsigned i = 0; i < count * times; i++)
        add_result(draft, i * step % count);
    return finish(draft);
}

static void discard(File file)
{
    close(file.fd);
    free(file.bytes);
}

/* Fails the test on wrong bytes. */
static unsigned count_served(const Bundle *bundle, unsigned count)
{
    unsigned served = 0;
    for (unsigned number = 0; number < count; number++) {
        CacheKey key = key_of(number);
        CacheEntry *entry = bundle_read(bundle, bundle_find(bundle, BUNDLE_CODE, &key));
        if (entry &&
            (entry->size != CODE_SIZE || memcmp(entry->data, code_of(number, (uint8_t[CODE_SIZE]){0}), CODE_SIZE) != 0))
            cr_assert_fail("result %u came back changed", number);
        served += entry != NULL;
        free(entry);
    }
    return served;
}

Test(bundle, has_the_same_bytes_in_any_order_and_holds_identical_code_once)
{
    static const unsigned counts[] = {0, 1, 512, 1500};
    for (const unsigned *count = counts; count < counts + sizeof counts / sizeof *counts; count++) {
        File first = write_results(*count, 1, 1), second = write_results(*count, 7, 2);
        cr_assert_eq(first.size, (1 + *count) * ROW_SIZE + (*count < DISTINCT ? *count : DISTINCT) * CODE_SIZE);
        cr_assert(first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0);

        char problem[BUNDLE_PROBLEM_SIZE];
        Bundle *bundle = bundle_open(first.path, problem);
        cr_assert(bundle && !*problem && bundle_is_whole(bundle), "%s", problem);
        cr_assert_eq(count_served(bundle, *count + 10), *count);
        bundle_close(bundle);
        discard(first);
        discard(second);
    }
}

Test(bundle, two_results_for_one_key_are_refused)
{
    BundleDraft *draft = bundle_draft_create();
    CacheKey key = key_of(0);
    add_result(draft, 0);
    bundle_draft_add(draft, BUNDLE_CODE, &key, "other", 5);
    cr_assert(!bundle_draft_write(draft, -1) && strstr(bundle_draft_problem(draft), "two different results"));
    bundle_draft_destroy(draft);
}

Test(bundle, a_changed_byte_is_noticed_and_costs_only_what_it_is_in)
{
    enum { COUNT = 2 * DISTINCT };
    File file = write_results(COUNT, 1, 1);
    char problem[BUNDLE_PROBLEM_SIZE];

    for (size_t at = 0; at < file.size; at++) {
        cr_assert_eq(pwrite(file.fd, &(uint8_t){file.bytes[at] ^ 1U << at % 8}, 1, (off_t)at), 1);
        Bundle *bundle = bundle_open(file.path, problem);
        bool is_in_index = at < (1 + COUNT) * ROW_SIZE;
        cr_assert((bundle == NULL) == (at < ROW_SIZE) && (*problem != 0) == is_in_index, "byte %zu: %s", at, problem);
        if (bundle)
            cr_assert(count_served(bundle, COUNT) == COUNT - (is_in_index ? 1U : 2U) && !bundle_is_whole(bundle),
                      "byte %zu", at);
        bundle_close(bundle);
        cr_assert_eq(pwrite(file.fd, &file.bytes[at], 1, (off_t)at), 1);
    }
    discard(file);
}

Test(bundle, a_cut_costs_only_what_is_behind_it_even_while_the_bundle_is_open)
{
    File file = write_results(DISTINCT, 1, 1);
    char problem[BUNDLE_PROBLEM_SIZE];
    Bundle *early = bundle_open(file.path, problem);
    size_t data_at = (1 + DISTINCT) * ROW_SIZE;

    for (size_t size = file.size; size-- > 0;) {
        cr_assert_eq(ftruncate(file.fd, (off_t)size), 0);
        Bundle *late = bundle_open(file.path, problem);
        unsigned whole = size < data_at ? 0 : (unsigned)(size - data_at) / CODE_SIZE;
        cr_assert(strstr(problem, size < 8 ? "not a bundle" : "cut short") && (late == NULL) == (size < ROW_SIZE),
                  "%zu bytes: %s", size, problem);
        cr_assert(count_served(early, DISTINCT) == whole && (!late || count_served(late, DISTINCT) == whole),
                  "%zu bytes", size);
        bundle_close(late);
    }
    bundle_close(early);
    discard(file);
}

Test(bundle, recipes_are_found_by_their_modules_and_a_module_is_held_once)
{
    enum { MODULES = 4, EACH = 3 };
    static const char spirv[MODULES][100] = {"a", "b", "c", "d"};
    BundleDraft *draft = bundle_draft_create();
    CacheInputs inputs[MODULES];

    for (size_t i = 0; i < MODULES; i++) {
        inputs[i] = (CacheInputs){.recipe_size = 2, .module_count = 1 + i % 2};
        for (size_t stage = 0; stage < inputs[i].module_count; stage++)
            inputs[i].modules[stage] = (CacheModule){
                .digest = cache_key_digest(spirv[i - stage], 100), .spirv = spirv[i - stage], .size = 100};
        for (int variant = 0; variant < EACH; variant++) {
            inputs[i].recipe = (char[]){(char)i, (char)variant};
            bundle_draft_add_inputs(draft, &inputs[i]);
        }
    }
    File file = finish(draft);
    Bundle *bundle = bundle_open(file.path, (char[BUNDLE_PROBLEM_SIZE]){0});
    cr_assert_eq(bundle_count(bundle, BUNDLE_MODULE), MODULES);

    for (size_t i = 0; i < MODULES; i++) {
        BundleRange alike = bundle_recipes_like(bundle, &inputs[i]);
        cr_assert_eq(alike.end - alike.begin, EACH);
        for (const BundleRecord *record = alike.begin; record < alike.end; record++) {
            CacheEntry *recipe = bundle_read(bundle, record);
            cr_assert_eq(recipe->data[0], i);
            free(recipe);
        }
        CacheEntry *module = bundle_read_module(bundle, &inputs[i].modules[0].digest, 100);
        cr_assert(module && module->size == 100 && memcmp(module->data, spirv[i], 100) == 0);
        cr_assert_null(bundle_read_module(bundle, &inputs[i].modules[0].digest, 99));
        free(module);
    }
    bundle_close(bundle);
    discard(file);
}
