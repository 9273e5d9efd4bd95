#include <criterion/criterion.h>

#include "codegen/compile.h"

/* The figures are those that llc 22 prints for a shader with the same needs. */
Test(occupancy, agrees_with_llvm)
{
    static const struct {
        const char *target;
        CodegenFootprint footprint;
        uint32_t waves;
    } cases[] = {
        {"gfx1030", {32, 64, 0, 0}, 16},   {"gfx1030", {32, 65, 0, 0}, 12},     {"gfx1030", {64, 33, 0, 0}, 12},
        {"gfx1030", {32, 256, 0, 0}, 4},   {"gfx1100", {32, 96, 0, 0}, 16},     {"gfx1100", {32, 97, 0, 0}, 12},
        {"gfx1100", {64, 256, 0, 0}, 2},   {"gfx1102", {32, 97, 0, 0}, 9},      {"gfx1030", {32, 1, 32768, 64}, 2},
        {"gfx1030", {32, 1, 8192, 32}, 4}, {"gfx1030", {32, 1, 4096, 256}, 16}, {"gfx1030", {32, 1, 65536, 1024}, 16},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_assert_eq(codegen_occupancy(cases[i].target, cases[i].footprint), cases[i].waves, "case %zu", i);
}
