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
    .primitive_type_register = 0xA29B,
    .needs_scratch_setup = true,
    .needs_export_request = true,
    .has_export_flags = true,
    .dlc_bypasses_l1 = true,
    .reads_parts = true,
    .buffer_formats = {1, 14, 56, 7, 23, 65, 50, 30},
};

/* clang-format off */
#define RDNA3(vgprs, granule, erratum) {                \
    .generation = GENERATION_RDNA3,                     \
    .simd_vgprs = (vgprs),                              \
    .vgpr_granule = (granule),                          \
    .simd_waves = 16,                                   \
    .group_simds = 4,                                   \
    .constant_bus = 2,                                  \
    .max_flat_offset = 4095,                            \
    .max_wait = 63,                                     \
    .code_alignment = 128,                              \
    .code_padding = 384,                                \
    .image_addresses = 5,                               \
    .half_vgprs = 128,                                  \
    .primitive_type_register = 0xC266,                  \
    .raw_buffer_word = 0x30016FAC,                      \
    .dot_signs_are_modifiers = true,                    \
    .packs_local_ids = true,                            \
    .lds_compares_last = true,                          \
    .has_attribute_ring = true,                         \
    .loads_parameters = true,                           \
    .interleaves_blend_sources = true,                  \
    .covers_by_depth_export = true,                     \
    .has_dual_issue = true,                             \
    .has_alu_delays = true,                             \
    .has_hazards = true,                                \
    .has_entry_erratum = (erratum),                     \
    .buffer_formats = {1, 14, 42, 7, 23, 51, 36, 24},   \
}

static const Features navi31 = RDNA3(1536, 24, true);
static const Features navi32 = RDNA3(1536, 24, false);
static const Features navi33 = RDNA3(1024, 16, true);
static const Features phoenix = RDNA3(1024, 16, false);

static const Target targets[] = {
    {{"gfx1030", 0x36, "RDNA2", {"navi21"},               "Radeon RX 6800, 6800 XT, 6900 XT, 6950 XT"}, &rdna2},
    {{"gfx1031", 0x37, "RDNA2", {"navi22"},               "Radeon RX 6700, 6700 XT, 6750 XT"},          &rdna2},
    {{"gfx1032", 0x38, "RDNA2", {"navi23"},               "Radeon RX 6600, 6600 XT, 6650 XT"},          &rdna2},
    {{"gfx1033", 0x39, "RDNA2", {"vangogh", "steamdeck"}, "Steam Deck"},                                &rdna2},
    {{"gfx1034", 0x3E, "RDNA2", {"navi24"},               "Radeon RX 6400, 6500 XT"},                   &rdna2},
    {{"gfx1035", 0x3D, "RDNA2", {"rembrandt"},            "Radeon 660M, 680M"},                         &rdna2},
    {{"gfx1036", 0x45, "RDNA2", {"raphael"},              "the graphics of desktop Ryzen 7000"},        &rdna2},
    {{"gfx1100", 0x41, "RDNA3", {"navi31"},               "Radeon RX 7900 GRE, 7900 XT, 7900 XTX"},     &navi31},
    {{"gfx1101", 0x46, "RDNA3", {"navi32"},               "Radeon RX 7700 XT, 7800 XT"},                &navi32},
    {{"gfx1102", 0x47, "RDNA3", {"navi33"},               "Radeon RX 7600, 7600 XT"},                   &navi33},
    {{"gfx1103", 0x44, "RDNA3", {"phoenix"},              "Radeon 740M, 760M, 780M; Ryzen Z1"},         &phoenix},
};
/* clang-format on */

const Target *target_at(size_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

static bool is_called(const CodegenChip *chip, const char *name)
{
    for (const char *const *alias = chip->aliases; *alias; alias++)
        if (strcmp(*alias, name) == 0)
            return true;
    return strcmp(chip->name, name) == 0;
}

const Target *target_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (is_called(&targets[i].chip, name))
            return &targets[i];
    return NULL;
}

uint32_t target_vgprs_for(const Features *features, unsigned wave, uint32_t waves)
{
    uint32_t share = features->simd_vgprs / waves / features->vgpr_granule * features->vgpr_granule;
    return min_u32(share * 32 / wave, ADDRESSABLE_VGPRS);
}

uint32_t codegen_occupancy(const char *target, CodegenFootprint footprint)
{
    enum { GROUP_LDS = 128 << 10, LDS_GRANULE = 1024, BARRIERS = 32 }; /* of the SIMDs that share a workgroup */
    const Target *found = target_named(target);
    if (!found || footprint.wave == 0)
        return 0;

    const Features *features = found->features;
    uint32_t waves = features->simd_waves;
    while (waves > 1 && target_vgprs_for(features, footprint.wave, waves) < footprint.vgprs)
        waves--;

    /* Only whole workgroups start. */
    uint32_t group_waves = max_u32(divide_up(footprint.workgroup_size, footprint.wave), 1);
    uint32_t groups = waves * features->group_simds / group_waves;
    if (footprint.lds_bytes)
        groups = min_u32(groups, GROUP_LDS / LDS_GRANULE / divide_up(footprint.lds_bytes, LDS_GRANULE));
    if (group_waves > 1)
        groups = min_u32(groups, BARRIERS);
    return divide_up(groups * group_waves, features->group_simds);
}
