#include "codegen/rdna/targets.h"

#include "codegen/support/bits.h"

enum { ADDRESSABLE_VGPRS = 256 };

static const Features rdna2 = {
    .generation = GENERATION_RDNA2,
    .simd_vgprs = 1024,
    .vgpr_granule = 16,
    .simd_waves = 16,
    .group_simds = 4,
    .constant_bus = 2,
    .max_flat_offset = 2047,
    .raw_buffer_word = 0x31016FAC,
    .max_wait = 63,
    .code_alignment = 64,
    .code_padding = 192,
    .image_addresses = 13,
    .half_vgprs = 256,
    .needs_scratch_setup = true,
    .has_export_flags = true,
    .buffer_formats = {1, 14, 56, 7, 23, 65, 50, 30},
};

const Features rdna3_features = {
    .generation = GENERATION_RDNA3,
    .simd_vgprs = 1536,
    .vgpr_granule = 24,
    .simd_waves = 16,
    .group_simds = 4,
    .constant_bus = 2,
    .max_flat_offset = 4095,
    .raw_buffer_word = 0x30016FAC,
    .dot_signs_are_modifiers = true,
    .max_wait = 63,
    .code_alignment = 128,
    .code_padding = 384,
    .image_addresses = 5,
    .half_vgprs = 128,
};

static const Target targets[] = {
    {"gfx1030", 0x36, &rdna2},
    {"gfx1033", 0x39, &rdna2},
};

const Target *target_at(size_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

const Target *target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

uint32_t target_vgprs_for(const Features *features, unsigned wave, uint32_t waves)
{
    uint32_t share = features->simd_vgprs / waves / features->vgpr_granule * features->vgpr_granule;
    return min_u32(share * 32 / wave, ADDRESSABLE_VGPRS);
}
