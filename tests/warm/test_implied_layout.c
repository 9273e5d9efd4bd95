/*
 * The quick look that finds a layout to be the module's own, against the compiler itself.
 */
#include "codegen/compile.h"
#include "daemon/shaderctl/files.h"

#include <criterion/criterion.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

static const CodegenBinding resources[] = {
    {2, 4, CODEGEN_STORAGE_TEXEL_BUFFER, 1, NULL}, {0, 0, CODEGEN_STORAGE_BUFFER, 1, NULL},
    {0, 1, CODEGEN_UNIFORM_BUFFER, 1, NULL},       {0, 3, CODEGEN_COMBINED_IMAGE_SAMPLER, 3, NULL},
    {2, 0, CODEGEN_SAMPLED_IMAGE, 1, NULL},        {2, 1, CODEGEN_SAMPLER, 1, NULL},
    {2, 2, CODEGEN_STORAGE_IMAGE, 1, NULL},        {2, 3, CODEGEN_UNIFORM_TEXEL_BUFFER, 1, NULL},
};
enum { RESOURCE_COUNT = sizeof resources / sizeof *resources };

static Buffer load(const char *path)
{
    Buffer module = {0};
    RpcError error;
    cr_assert(files_read(path, &module, &error), "%s", error.message);
    return module;
}

static bool implies(const Buffer *module, const CodegenBinding *bindings, size_t count)
{
    CodegenStage stage = {.spirv = module->data, .spirv_size = module->size};
    CodegenState state = {.has_layout = true, .bindings = bindings, .binding_count = count};
    void *scratch = malloc(codegen_layout_scratch(&stage) + 1);
    bool is_implied = codegen_implies_layout(&stage, &state, scratch);
    free(scratch);
    return is_implied;
}

/* Both may fail, as long as they fail alike. */
static bool compiles_alike(Codegen *codegens[2], const Buffer *module)
{
    CodegenResult results[2];
    for (size_t i = 0; i < 2; i++) {
        CodegenRequest request = {
            .target = "gfx1030",
            .stages = &(CodegenStage){.spirv = module->data, .spirv_size = module->size},
            .stage_count = 1,
            .state = {.has_layout = i, .bindings = resources, .binding_count = i * RESOURCE_COUNT}};
        codegen_compile(codegens[i], &request, &results[i]);
    }
    return results[0].status == results[1].status && results[0].size == results[1].size &&
           (results[0].status != CODEGEN_OK || memcmp(results[0].data, results[1].data, results[0].size) == 0);
}

Test(implied_layout, is_the_modules_own_and_no_other)
{
    Buffer module = load(BUILD_DIR "/spirv/warm_resources.spv");
    CodegenBinding other[RESOURCE_COUNT + 1];
    cr_assert(implies(&module, resources, RESOURCE_COUNT));

    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        CodegenBinding own = resources[i], changed[] = {own, own, own, own, own};
        changed[0].set++;
        changed[1].binding += 8;
        changed[2].count++;
        changed[3].type = own.type == CODEGEN_STORAGE_BUFFER ? CODEGEN_STORAGE_BUFFER_DYNAMIC : CODEGEN_STORAGE_BUFFER;
        changed[4].samplers = (const CodegenSampler[3]){{0}};

        memcpy(other, resources, sizeof resources);
        for (size_t change = 0; change < sizeof changed / sizeof *changed; change++) {
            other[i] = changed[change];
            cr_assert_not(implies(&module, other, RESOURCE_COUNT), "binding %zu, change %zu", i, change);
            other[RESOURCE_COUNT] = own;
            cr_assert_not(implies(&module, other, RESOURCE_COUNT + 1), "binding %zu, beside change %zu", i, change);
        }
        other[i] = resources[RESOURCE_COUNT - 1];
        cr_assert_not(implies(&module, other, RESOURCE_COUNT - 1), "without binding %zu", i);
    }
    buffer_free(&module);
}

Test(implied_layout, is_unknown_where_specialization_or_a_lacking_capability_could_change_it)
{
    Buffer module = load(BUILD_DIR "/spirv/warm_lengths.spv");
    cr_assert_not(implies(&module, &(CodegenBinding){0, 0, CODEGEN_STORAGE_BUFFER, 2, NULL}, 1));
    buffer_free(&module);

    module = load(BUILD_DIR "/spirv/warm_resources.spv");
    uint32_t *second_capability = (uint32_t *)module.data + 7;
    cr_assert_eq(second_capability[0] & SpvOpCodeMask, SpvOpCapability);
    second_capability[1] = SpvCapabilityRayQueryKHR;
    cr_assert_not(implies(&module, resources, RESOURCE_COUNT));
    buffer_free(&module);
}

Test(implied_layout, gives_the_same_bytes_whenever_it_is_found_even_in_a_damaged_module)
{
    Buffer module = load(BUILD_DIR "/spirv/warm_resources.spv");
    Codegen *codegens[] = {codegen_create(), codegen_create()};
    uint32_t *words = (uint32_t *)module.data;
    size_t found = 0, tried = 0;

    for (size_t at = 0; words[at] != (5U << SpvWordCountShift | SpvOpFunction); at++) {
        const uint32_t word = words[at], junk[] = {word, word + 1, word - 1, word ^ 4, 0, 2, 12, UINT32_MAX};
        for (size_t i = at > 0; i < sizeof junk / sizeof *junk; i++, tried++) {
            words[at] = junk[i];
            bool is_implied = implies(&module, resources, RESOURCE_COUNT);
            if (is_implied && !compiles_alike(codegens, &module))
                cr_assert_fail("with %#x for word %zu", junk[i], at);
            found += is_implied;
        }
        words[at] = word;
    }
    cr_assert(found > tried / 4 && found < tried, "%zu of %zu", found, tried);
    codegen_destroy(codegens[0]);
    codegen_destroy(codegens[1]);
    buffer_free(&module);
}
