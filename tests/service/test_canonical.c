/*
 * The canonical form, on modules with constants of several widths and on damaged ones. test_keys.py checks the keys.
 */
#include "codegen/compile.h"
#include "daemon/shaderctl/files.h"

#include <criterion/criterion.h>
#include <string.h>

static Buffer load(const char *path)
{
    Buffer module = {0};
    RpcError error;
    cr_assert(files_read(path, &module, &error), "%s", error.message);
    return module;
}

/* The module and the scratch get blocks of just their size, so that ASan sees any step outside. */
static size_t specs_kept(const uint8_t *spirv, size_t size, CodegenSpec spec)
{
    uint8_t *copy = malloc(size + 1);
    CodegenStage stage = {
        .spirv = memcpy(copy + 1, spirv, size), .spirv_size = size, .entry = "main", .specs = &spec, .spec_count = 1};
    void *scratch = malloc(codegen_canonical_scratch(&stage));

    if (codegen_canonicalise(&stage, scratch))
        cr_assert_fail("one spec counts as repeated");
    free(scratch);
    free(copy);
    return stage.spec_count;
}

Test(canonical, a_spec_goes_only_if_it_has_the_defaults_width_and_value)
{
    static const struct {
        CodegenSpec spec;
        size_t kept;
    } cases[] = {
        {{0, 2, 0xfffe}, 0},      {{0, 2, 0xfffffffe}, 0},
        {{0, 4, 0xfffffffe}, 1},  {{0, 2, 0xfffd}, 1},
        {{1, 8, 0x100000002}, 0}, {{1, 8, 2}, 1},
        {{1, 4, 2}, 1},           {{2, 8, 0}, 1},
        {{3, 4, 1}, 0},           {{2, 8, 0x3fe0000000000000}, 0},
    };

    Buffer module = load(BUILD_DIR "/spirv/service_types.spv");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_assert_eq(specs_kept(module.data, module.size, cases[i].spec), cases[i].kept, "case %zu", i);
    buffer_free(&module);
}

Test(canonical, types_are_found_in_either_byte_order)
{
    static const CodegenSpecType types[] = {
        {CODEGEN_SPEC_INT, 2}, {CODEGEN_SPEC_UINT, 8}, {CODEGEN_SPEC_FLOAT, 8}, {CODEGEN_SPEC_ABSENT, 0}};
    Buffer module = load(BUILD_DIR "/spirv/service_types.spv");

    for (int order = 0; order < 2; order++) {
        for (uint32_t id = 0; id < sizeof types / sizeof *types; id++) {
            CodegenSpecType type = codegen_spec_type(module.data, module.size, id);
            cr_assert(type.kind == types[id].kind && type.size == types[id].size, "order %d, id %u", order, id);
        }
        uint32_t *words = (uint32_t *)module.data;
        for (size_t i = 0; i < module.size / sizeof *words; i++)
            words[i] = __builtin_bswap32(words[i]);
    }
    buffer_free(&module);
}

Test(canonical, cut_and_damaged_modules_are_read_within_bounds)
{
    static const uint32_t junk[] = {0, UINT32_MAX, 0x0001000f, 0x00010047, 0x00020032, 0xffff0032, 0x00010015};
    const CodegenSpec spec = {.id = 3, .size = 4, .bits = 1};
    Buffer module = load(BUILD_DIR "/spirv/service_specs.spv");
    uint32_t *words = (uint32_t *)module.data;

    size_t kept_when_cut = 0, kept_when_damaged = 0;
    for (size_t size = 0; size <= module.size; size++)
        kept_when_cut += specs_kept(module.data, size, spec);
    for (size_t at = 0; at < module.size / sizeof *words; at++)
        for (size_t i = 0; i < sizeof junk / sizeof *junk; i++) {
            uint32_t word = words[at];
            words[at] = junk[i];
            kept_when_damaged += specs_kept(module.data, module.size, spec);
            words[at] = word;
        }
    cr_assert(kept_when_cut > 0 && kept_when_damaged > 0, "the scan never got as far as the constant");
    buffer_free(&module);
}
