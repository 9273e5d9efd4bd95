/* The table of chips. */
#include "tests/sim/chip.h"

#include "tests/sim/bits.h"

static const Features rdna2 = {
    .generation = RDNA2,
    .has_resource_level = true,
    .buffer_format_bits = 7,
    .image_format_bits = 9,
    .scratch_granule = 1024,
    .scratch_size_bits = 13,
};

static const Features rdna3 = {
    .generation = RDNA3,
    .packs_local_ids = true,
    .sets_up_scratch = true,
    .loads_hold_all_lanes = true,
    .frees_vgprs = true,
    .has_attribute_ring = true,
    .has_plain_exports = true,
    .sizes_groups_in_ge = true,
    .swizzles_buffers = true,
    .buffer_format_bits = 6,
    .image_format_bits = 8,
    .scratch_granule = 256,
    .scratch_size_bits = 15,
    .prefetch_bits = 0x3f0,
};

static const Chip chips[] = {
    {"gfx1030", 0x36, &rdna2, false, "navi21"},
    {"gfx1031", 0x37, &rdna2, false, NULL},
    {"gfx1032", 0x38, &rdna2, true, NULL},
    {"gfx1033", 0x39, &rdna2, false, "vangogh"},
    {"gfx1034", 0x3e, &rdna2, true, NULL},
    {"gfx1035", 0x3d, &rdna2, true, "rembrandt"},
    {"gfx1036", 0x45, &rdna2, true, "raphael_mendocino"},
    {"gfx1100", 0x41, &rdna3, true, "navi31"},
    {"gfx1101", 0x46, &rdna3, true, NULL},
    {"gfx1102", 0x47, &rdna3, true, "navi33"},
    {"gfx1103", 0x44, &rdna3, true, "phoenix"},
};

static const Renumbering formats[] = {{1, 29, 1}, {30, 30, 36}, {31, 33, 43}, {34, 63, 48}, {0}};

const Chip *sim_chip_named(Machine *machine, const char *name)
{
    for (const Chip *chip = chips; chip < chips + COUNT_OF(chips); chip++)
        if (strcmp(chip->name, name) == 0)
            return chip;
    sim_fail(machine, "%s is no modelled chip", name);
}

const Chip *sim_chip_flagged(Machine *machine, uint32_t elf_flags)
{
    for (const Chip *chip = chips; chip < chips + COUNT_OF(chips); chip++)
        if (chip->elf_flags == elf_flags)
            return chip;
    sim_fail(machine, "e_flags 0x%x name no modelled chip", elf_flags);
}

/* Only the first run of a list can be that of code 0 alone. */
unsigned sim_to_rdna2(const Renumbering *runs, unsigned code)
{
    for (const Renumbering *run = runs; run && (run == runs || run->last > 0); run++)
        if (code >= run->first && code <= run->last)
            return run->rdna2 + code - run->first;
    return NO_CODE;
}

unsigned sim_common_format(const Machine *machine, unsigned native)
{
    unsigned common = sim_features(machine)->generation == RDNA2 ? native : sim_to_rdna2(formats, native);
    return common == NO_CODE ? 0 : common;
}

unsigned sim_native_format(const Machine *machine, unsigned common)
{
    for (unsigned native = 1; native <= common; native++)
        if (sim_common_format(machine, native) == common)
            return native;
    return 0;
}
