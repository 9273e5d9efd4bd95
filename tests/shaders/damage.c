/* Valid modules, cut short or mutated. Whatever the compiler makes of them, it must not break. */
#include <stdlib.h>

#include "tests/shaders/harness/attempt.h"

/* A valid module with a little of everything, as glslang or as spirv-opt leaves it. */
static Bytes varied_module(const char *name, bool optimised)
{
    Bytes source = tools_read_source(name), module = tools_compile_glsl(source.data, "vulkan1.2", false);
    free(source.data);
    if (!optimised)
        return module;
    Bytes smaller = tools_optimise(module, "vulkan1.2");
    free(module.data);
    return smaller;
}

Test(damage, a_module_cut_at_any_length_is_invalid)
{
    Bytes module = varied_module("varied.comp", true);
    Codegen *codegen = codegen_create();
    for (size_t size = 0; size < module.size; size++) {
        CodegenResult result =
            attempt_compile(codegen, (CodegenRequest){0}, (CodegenStage){module.data, .spirv_size = size});
        cr_assert(result.status == CODEGEN_INVALID_SPIRV, "the first %zu bytes give status %d", size, result.status);
    }
    codegen_destroy(codegen);
    free(module.data);
}

Test(damage, a_module_may_lie_at_any_address)
{
    Bytes module = varied_module("varied.comp", false), shifted = {0};
    bytes_append(&shifted, "", 1);
    bytes_append(&shifted, module.data, module.size);
    Codegen *codegen = codegen_create();
    CodegenStage stage = {shifted.data + 1, .spirv_size = module.size};
    CodegenResult result;
    cr_assert(codegen_compile(codegen, &(CodegenRequest){"gfx1030", &stage, .stage_count = 1}, &result) == CODEGEN_OK,
              "%s", result.message);
    codegen_destroy(codegen);
    free(module.data);
    free(shifted.data);
}

static uint32_t mutate(const uint32_t *words, size_t count, size_t at, uint32_t seed)
{
    static const uint32_t extremes[] = {0, 1, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff};
    uint32_t random = scramble(seed), word = words[at];
    switch (scramble(~seed) % 8) {
    case 0: return extremes[random % COUNT(extremes)];
    case 1: return word ^ 1u << random % 32;
    case 2: return words[random % count];
    case 3: return word >> 16 ? (word & 0xffff0000) | random % 400 : word + 1; /* another opcode */
    case 4: return word + random % 9 - 4;
    default:
        return word >> 16 ? word + (random & 1 ? 0x10000 : -0x10000) : random % words[3]; /* another length or id */
    }
}

/* SHADERD_MUTATIONS asks for a longer hunt. */
static void check_mutations(const char *name, bool optimised)
{
    const char *setting = getenv("SHADERD_MUTATIONS");
    uint32_t rounds = setting ? (uint32_t)strtoul(setting, NULL, 10) : 5000, refused = 0;
    Bytes module = varied_module(name, optimised), first = {0};
    Codegen *codegen = codegen_create();
    CodegenResult result = attempt_compile(codegen, (CodegenRequest){0}, attempt_stage(module));
    cr_assert(result.status == CODEGEN_OK, "%s", result.message);
    bytes_append(&first, result.data, result.size);

    size_t count = module.size / 4;
    uint32_t *words = tools_allocate(module.size);
    for (uint32_t round = 0; round < rounds; round++) {
        memcpy(words, module.data, module.size);
        for (uint32_t seed = round * 4; seed <= round * 4 + round % 3; seed++) {
            size_t at = scramble(seed ^ 0x55555555) % count;
            words[at] = mutate((const uint32_t *)module.data, count, at, seed);
        }
        /* Written first, so that it is there after a crash. */
        Path path = tools_write(".mutant.spv", words, module.size);
        result = attempt_compile(codegen, (CodegenRequest){.limits.nodes = 50000},
                                 (CodegenStage){words, .spirv_size = module.size});
        cr_assert(result.status != CODEGEN_INTERNAL, "round %u, %s: %s", round, path.text, result.message);
        refused += result.status != CODEGEN_OK;
    }
    cr_assert(refused > 0 && refused < rounds, "%u of %u mutants were refused", refused, rounds);

    result = attempt_compile(codegen, (CodegenRequest){0}, attempt_stage(module));
    cr_assert(result.status == CODEGEN_OK && result.size == first.size && !memcmp(result.data, first.data, first.size),
              "the failures changed a later compile");
    codegen_destroy(codegen);
    free(words);
    free(first.data);
    free(module.data);
}

Test(damage, mutants_of_glslang_output_never_break_the_compiler)
{
    check_mutations("varied.comp", false);
}

Test(damage, mutants_of_optimised_code_never_break_the_compiler)
{
    check_mutations("varied.comp", true);
}

Test(damage, mutants_of_wide_types_and_addresses_never_break_the_compiler)
{
    check_mutations("varied_wide.comp", true);
}
