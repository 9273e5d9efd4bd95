/* Levels of detail that come from a quad, samplers, and the formats of typed buffer loads. */
#include "tests/sim/suite/harness.h"

/* Every texel holds the number of its level. */
static SimResource numbered_levels(SimImage image, SimSampler sampler, float *texels)
{
    size_t count = 0;
    for (unsigned level = 0; level < image.levels; level++)
        for (unsigned i = 0; i < (image.width >> level) * (image.height >> level) * image.layers; i++)
            texels[count++] = (float)level;
    return (SimResource){
        .type = SIM_COMBINED_IMAGE_SAMPLER, .data = texels, .size = 4 * count, .image = image, .sampler = sampler};
}

/* Each quad steps four texels of 16 along x, and one along y. */
#define QUAD                                                                                                      \
    "v_and_b32 v4, 1, v0\n v_cvt_f32_u32 v4, v4\n v_mul_f32 v4, 0.25, v4\n"                                       \
    "v_and_b32 v5, 2, v0\n v_cvt_f32_u32 v5, v5\n v_mul_f32 v5, 0.03125, v5\n v_mov_b32 v6, 0.5\n v_mov_b32 v7, " \
    "3.25\n"
#define IMAGE(operands, channels) QUAD operands ", s[16:23], s[24:27] dmask:" #channels " dim:2D"

Test(texture, the_level_comes_from_the_quad)
{
    float texels[341];
    SimImage image = {SIM_2D, 16, 16, .layers = 1, .levels = 5};
    SimResource plain = numbered_levels(image, (SimSampler){.linear_mipmap = true}, texels);
    const Example examples[] = {
        {IMAGE("image_sample v1, v[4:5]", 1), as_bits(2)},
        {IMAGE("image_sample_b v1, [v6, v4, v5]", 1), as_bits(2.5F)},
        {IMAGE("image_sample_cl v1, [v4, v5, v7]", 1), as_bits(3.25F)},
        {IMAGE("image_sample_b_cl_o v1, [v0, v6, v4, v5, v6]", 1), as_bits(2.5F)},
        {QUAD "v_cvt_pkrtz_f16_f32 v4, v4, v5\n v_cvt_f16_f32 v3, v6\n image_sample_b v1, v[3:4], s[16:23], s[24:27] "
              "dmask:1 dim:2D a16",
         as_bits(2.5F)},
        {IMAGE("image_gather4 v[1:4], v[4:5]", 1), as_bits(2)},
        {IMAGE("image_get_lod v1, v[4:5]", 2), as_bits(2)},
        {IMAGE("image_sample v4, v[4:5]", 1) "\n s_waitcnt 0\n v_mov_b32 v1, v4", as_bits(2)},
        {IMAGE("s_mov_b32 exec_lo, 0x88888888\n image_sample v1, v[4:5]", 1) "\n s_waitcnt 0\n s_mov_b32 exec_lo, -1\n"
                                                                             "v_mov_b32 v1, v1 quad_perm:[3,3,3,3]",
         as_bits(2)},
    };
    expect_examples((Setup){.resource = &plain}, examples, COUNT_OF(examples));

    SimResource limited = numbered_levels(
        image, (SimSampler){.linear_mipmap = true, .lod_bias = -1.75F, .min_lod = 0.5F, .max_lod = 3}, texels);
    const Example within_limits[] = {
        {IMAGE("image_get_lod v1, v[4:5]", 1), as_bits(0.5F)},
        {IMAGE("image_get_lod v1, v[4:5]", 2), as_bits(0.25F)},
        {IMAGE("image_sample_b v1, [v7, v4, v5]", 1), as_bits(3)},
    };
    expect_examples((Setup){.resource = &limited}, within_limits, COUNT_OF(within_limits));
}

/* The quad's left half is on the edge of +Z, and its right half a quarter into +X: four texels on in +Z's plane. */
Test(texture, a_quad_across_two_faces_of_a_cube_has_the_level_of_one_plane)
{
    float texels[6 * 85];
    SimResource cube = numbered_levels((SimImage){SIM_CUBE, 8, 8, .layers = 6, .levels = 4}, (SimSampler){0}, texels);
    const Example example = {
        "v_and_b32 v2, 1, v0\n v_cmp_eq_u32 vcc_lo, 0, v2\n v_cndmask_b32_e64 v4, 1.25, 2.0, vcc_lo\n"
        "v_mov_b32 v5, 1.5\n v_cndmask_b32 v6, 0, 4.0, vcc_lo\n"
        "image_get_lod v1, v[4:6], s[16:23], s[24:27] dmask:2 dim:CUBE",
        as_bits(2)};
    expect_examples((Setup){.resource = &cube}, &example, 1);
}

Test(texture, each_address_mode_folds_a_coordinate_its_own_way)
{
    static const float want[][2] = {[SIM_CLAMP_TO_EDGE] = {10, 13},
                                    [SIM_REPEAT] = {12, 11},
                                    [SIM_MIRROR] = {11, 12},
                                    [SIM_CLAMP_TO_BORDER] = {1, 1},
                                    [SIM_MIRROR_ONCE] = {11, 13}};
    float texels[] = {10, 11, 12, 13};
    SimResource image = {
        .type = SIM_COMBINED_IMAGE_SAMPLER, .data = texels, .size = sizeof texels, .image = {SIM_1D, .width = 4}};
    Object object =
        assemble((Setup){.resource = &image},
                 "v_mov_b32 v2, -0.375\n v_mov_b32 v3, 1.375\n"
                 "image_sample_lz v2, v2, s[16:23], s[24:27] dmask:1 dim:1D\n"
                 "image_sample_lz v3, v3, s[16:23], s[24:27] dmask:1 dim:1D\n s_waitcnt 0\n put v2\n put v3");
    for (SimAddressMode mode = 0; mode < COUNT_OF(want); mode++) {
        image.sampler = (SimSampler){.address = {mode}, .border = SIM_OPAQUE_WHITE};
        Outcome outcome = run_object((Setup){.resource = &image}, &object);
        cr_expect(outcome.rows[0][0] == as_bits(want[mode][0]) && outcome.rows[1][0] == as_bits(want[mode][1]),
                  "mode %d", mode);
    }
}

#define TYPED(format, channel, offset)                                                               \
    "tbuffer_load_format_xyzw v[4:7], off, s[16:19], 0 format:[BUF_FMT_" #format "] offset:" #offset \
    "\n s_waitcnt 0\n v_mov_b32 v1, v" #channel

Test(texture, a_typed_load_widens_each_channel)
{
    uint32_t words[] = {0x80ff7f01, 0xbc004200, 0x702003c0, 0};
    SimResource buffer = {.type = SIM_UNIFORM_BUFFER, .data = words, .size = sizeof words};
    const Example examples[] = {
        {TYPED(8_8_8_8_UNORM, 6, 0), as_bits(1)},
        {TYPED(8_8_8_8_SNORM, 7, 0), as_bits(-1)},
        {TYPED(8_8_USCALED, 5, 2), as_bits(128)},
        {TYPED(8_SSCALED, 4, 2), as_bits(-1)},
        {TYPED(8_SINT, 7, 2), 0},
        {TYPED(16_16_SINT, 5, 0), 0xffff80ff},
        {TYPED(16_16_16_16_FLOAT, 6, 0), as_bits(3)},
        {TYPED(2_10_10_10_UINT, 4, 0), 0x301},
        {TYPED(2_10_10_10_SNORM, 7, 0), as_bits(-1)},
        {TYPED(10_11_11_FLOAT, 4, 8), as_bits(1)},
        {TYPED(10_11_11_FLOAT, 5, 8), as_bits(2)},
        {TYPED(10_11_11_FLOAT, 6, 8), as_bits(0.5F)},
        {TYPED(32_32_32_UINT, 5, 4), 0x702003c0},
    };
    expect_examples((Setup){.resource = &buffer}, examples, COUNT_OF(examples));

    static const Offence offences[] = {
        {TYPED(8_8_8_8_UNORM, 4, 2), "not aligned to 4"},
        {TYPED(16_16_16_16_UINT, 4, 4), "not aligned to 8"},
    };
    expect_offences((Setup){.resource = &buffer}, offences, COUNT_OF(offences));
}
