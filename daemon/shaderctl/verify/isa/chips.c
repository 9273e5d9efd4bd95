#include "daemon/shaderctl/verify/isa/chips.h"

#include <string.h>

static const Family rdna2 = {
    .generation = GFX10_3,
    .m0_code = 124,
    .null_code = 125,
    .has_sdwa = true,
    .wait = {.vm = {0, 4}, .vm_high = {14, 2}, .exp = {4, 3}, .lgkm = {8, 6}},
    .buffer = {.typed_code = {16, 3},
               .typed_code_high = {53, 1},
               .offen = {12, 1},
               .idxen = {13, 1},
               .glc = {14, 1},
               .dlc = {15, 1},
               .lds = {16, 1},
               .tfe = {55, 1}},
    .image = {.code = {18, 7},
              .code_high = {0, 1},
              .extra_words = {1, 2},
              .dim = {3, 3},
              .glc = {13, 1},
              .dlc = {7, 1},
              .tfe = {16, 1},
              .lwe = {17, 1},
              .a16 = {62, 1},
              .d16 = {63, 1},
              .r128 = {15, 1},
              .sampler = {53, 5}},
    .flat = {.segment = {14, 2}, .glc = {16, 1}, .dlc = {12, 1}, .lds = {13, 1}},
    .export = {.compressed = {10, 1}, .valid_mask = {12, 1}},
    .export_targets = 0xffffffff0011f3ff, /* mrt0-7, mrtz, null, pos0-4, prim, param0-31 */
    .longest_clause = 63,
    .stores_refuse_dlc = true,
    .cache_line = 16,
};

static const Family rdna3 = {
    .generation = GFX11,
    .m0_code = 125,
    .null_code = 124,
    .has_long_dpp = true,
    .selects_halves = true,
    .has_address_runs = true,
    .wait = {.vm = {10, 6}, .exp = {0, 3}, .lgkm = {4, 6}},
    .buffer =
        {.typed_code = {15, 4}, .offen = {54, 1}, .idxen = {55, 1}, .glc = {14, 1}, .dlc = {13, 1}, .tfe = {53, 1}},
    .image = {.code = {18, 8},
              .extra_words = {0, 1},
              .dim = {2, 3},
              .glc = {14, 1},
              .dlc = {13, 1},
              .tfe = {53, 1},
              .lwe = {54, 1},
              .a16 = {16, 1},
              .d16 = {17, 1},
              .r128 = {15, 1},
              .sampler = {58, 5}},
    .flat = {.segment = {16, 2}, .glc = {14, 1}, .dlc = {13, 1}, .has_address = {55, 1}},
    .export_targets = 0x71f1ff, /* mrt0-7, mrtz, pos0-4, prim, dual_src_blend0-1 */
    .longest_clause = 32,       /* the guide says 63, but LLVM and ACO avoid a fault above this */
    .clauses_by_access = true,
    .loads_hold_all_lanes = true,
    .has_hazards = true,
    .cache_line = 32,
};

static const Chip chips[] = {
    {"gfx1030", 0x36, &rdna2, false}, {"gfx1031", 0x37, &rdna2, false}, {"gfx1032", 0x38, &rdna2, false},
    {"gfx1033", 0x39, &rdna2, false}, {"gfx1034", 0x3e, &rdna2, false}, {"gfx1035", 0x3d, &rdna2, false},
    {"gfx1036", 0x45, &rdna2, false}, {"gfx1100", 0x41, &rdna3, true},  {"gfx1101", 0x46, &rdna3, false},
    {"gfx1102", 0x47, &rdna3, true},  {"gfx1103", 0x44, &rdna3, false},
};
enum { CHIP_COUNT = sizeof chips / sizeof *chips };

const Chip *chips_by_name(const char *name)
{
    for (const Chip *chip = chips; chip < chips + CHIP_COUNT; chip++)
        if (strcmp(chip->name, name) == 0)
            return chip;
    return NULL;
}

const Chip *chips_by_machine(unsigned machine)
{
    for (const Chip *chip = chips; chip < chips + CHIP_COUNT; chip++)
        if (chip->machine == machine)
            return chip;
    return NULL;
}
