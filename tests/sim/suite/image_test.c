/* Images. Each texel holds its own index as a float, so a result says which texels were read. */
#include "tests/sim/suite/harness.h"

#include <math.h>

/* An instruction without its operands, its modifiers, its address, and what it must return. */
typedef struct {
    const char *opcode, *modifiers;
    unsigned count;
    double address[9];
    float want[4];
} Lookup;

static unsigned result_count(const Lookup *lookup)
{
    return strstr(lookup->opcode, "gather") ? 4 : 1;
}

static void write_lookup(FILE *code, const Lookup *lookup)
{
    bool samples = !strstr(lookup->opcode, "load"), has_offset = strstr(lookup->opcode, "_o") != NULL;

    /* Every other register, so that the address needs NSA. */
    for (unsigned i = 0; i < lookup->count; i++) {
        bool integer = !samples || (has_offset && i == 0);
        fprintf(code, "v_mov_b32 v%u, %#x\n", 8 + 2 * i,
                integer ? (uint32_t)(int32_t)lookup->address[i] : as_bits((float)lookup->address[i]));
    }
    fprintf(code, "image_%s v[4:%u], [v8", lookup->opcode, 3 + result_count(lookup));
    for (unsigned i = 1; i < lookup->count; i++)
        fprintf(code, ", v%u", 8 + 2 * i);
    fprintf(code, "], s[16:23]%s %s\ns_waitcnt 0\n", samples ? ", s[24:27]" : "", lookup->modifiers);
    for (unsigned i = 0; i < result_count(lookup); i++)
        fprintf(code, "put v%u\n", 4 + i);
}

static void expect_lookups(SimImage image, size_t texels, SimSampler sampler, const Lookup *lookups, size_t count)
{
    float data[64];
    for (size_t i = 0; i < COUNT_OF(data); i++)
        data[i] = (float)i;
    SimResource resource = {
        .type = SIM_COMBINED_IMAGE_SAMPLER, .data = data, .size = 4 * texels, .image = image, .sampler = sampler};

    char code[8192];
    FILE *stream = fmemopen(code, sizeof code, "w");
    for (size_t i = 0; i < count; i++)
        write_lookup(stream, &lookups[i]);
    cr_assert_eq(fclose(stream), 0);

    Outcome outcome = run_assembly((Setup){.resource = &resource}, code);
    for (size_t i = 0, row = 0; i < count; i++)
        for (unsigned channel = 0; channel < result_count(&lookups[i]); channel++) {
            float got = as_float(outcome.rows[row++][0]), want = lookups[i].want[channel];
            cr_expect(fabsf(got - want) < 1e-5, "lookup %zu, %s: %g, not %g", i, lookups[i].opcode, got, want);
        }
}

static const SimSampler nearest = {0}, trilinear = {.linear = true, .linear_mipmap = true, .compare = SIM_LESS};

Test(image, two_dimensions_with_levels)
{
    static const Lookup lookups[] = {
        {"load", "dmask:1 dim:2D", 2, {3, 2}, {11}},
        {"load", "dmask:1 dim:2D", 2, {4, 2}, {0}},
        {"load", "dmask:8 dim:2D", 2, {1, 2}, {1}},
        {"load_mip", "dmask:1 dim:2D", 3, {1, 1, 1}, {19}},
        {"load_mip", "dmask:1 dim:2D", 3, {0, 0, 3}, {0}},
        {"sample_lz", "dmask:1 dim:2D", 2, {0.5, 0.375}, {5.5F}},
        {"sample_lz", "dmask:1 dim:2D", 2, {-3, 9}, {12}},
        {"sample_l", "dmask:1 dim:2D", 3, {0.25, 0.25, 1.25}, {17}},
        {"sample_l", "dmask:1 dim:2D", 3, {0.25, 0.25, 9}, {20}},
        {"sample_lz_o", "dmask:1 dim:2D", 3, {0x023f, 0.375, 0.375}, {12}},
        {"sample_d", "dmask:1 dim:2D", 6, {0.125, 0, 0.3, 0.4, 0.75, 0.25}, {17}},
        {"sample_c_lz", "dmask:1 dim:2D", 3, {5.5, 0.4375, 0.375}, {0.25F}},
        {"sample_c_d_o", "dmask:1 dim:2D", 8, {1, 16.5, 0.5, 0, 0, 0, 0.25, 0.25}, {1}},
        {"gather4_lz", "dmask:1 dim:2D", 2, {0.5, 0.5}, {9, 10, 6, 5}},
        {"gather4_lz", "dmask:8 dim:2D", 2, {0.5, 0.5}, {1, 1, 1, 1}},
        {"gather4_c_lz_o", "dmask:1 dim:2D", 4, {1, 10, 0.5, 0.5}, {0, 1, 0, 0}},
    };
    expect_lookups((SimImage){SIM_2D, 4, 4, .levels = 3}, 21, trilinear, lookups, COUNT_OF(lookups));
}

Test(image, a_layer_rounds_half_up_and_is_clamped)
{
    static const Lookup lookups[] = {
        {"sample_lz", "dmask:1 dim:1D_ARRAY", 2, {1.3, 0.5}, {5}},
        {"sample_lz", "dmask:1 dim:1D_ARRAY", 2, {-0.1, 7}, {11}},
        {"sample_l", "dmask:1 dim:1D_ARRAY", 3, {0.75, 1, 0.75}, {15}},
        {"load", "dmask:1 dim:1D_ARRAY", 2, {1, 3}, {0}},
    };
    expect_lookups((SimImage){SIM_1D_ARRAY, 4, .layers = 3, .levels = 2}, 18, (SimSampler){.repeat = true}, lookups,
                   COUNT_OF(lookups));
}

Test(image, three_dimensions_filter_in_depth)
{
    static const Lookup lookups[] = {
        {"sample_lz", "dmask:1 dim:3D", 3, {0.75, 0.25, 0.5}, {3}},
        {"sample_d", "dmask:1 dim:3D", 9, {0, 0, 0, 0, 0, 1, 0.5, 0.5, 0.5}, {8}},
    };
    expect_lookups((SimImage){SIM_3D, 2, 2, 2, .levels = 2}, 9, trilinear, lookups, COUNT_OF(lookups));
}

Test(image, cubes_are_seamless)
{
    /* The right edge of +Z (texels 16 to 19) meets the left of +X (0 to 3), and its top the bottom of +Y (8 to 11). */
    static const Lookup lookups[] = {
        {"sample_lz", "dmask:1 dim:CUBE", 3, {1.75, 1.25, 4}, {17}},
        {"sample_lz", "dmask:1 dim:CUBE", 3, {1.75, 1.25, 12}, {41}},
        {"sample_lz", "dmask:1 dim:CUBE", 3, {1.75, 1.25, -4}, {17}},
        {"gather4_lz", "dmask:1 dim:CUBE", 3, {2, 1.5, 4}, {19, 2, 0, 17}},
        {"gather4_lz", "dmask:1 dim:CUBE", 3, {1.5, 1, 4}, {16, 17, 11, 10}},
        {"gather4_lz", "dmask:1 dim:CUBE", 3, {2, 1.5, 2}, {11, 0, 1, 9}},
        {"sample_lz", "dmask:1 dim:CUBE", 3, {2, 1, 4}, {(17 + 0 + 11) / 3.0F}},
    };
    expect_lookups((SimImage){SIM_CUBE_ARRAY, 2, 2, .layers = 12}, 48, trilinear, lookups, COUNT_OF(lookups));
}

Test(image, samples_are_addressed_last)
{
    static const Lookup lookups[] = {{"load", "dmask:1 dim:2D_MSAA_ARRAY", 4, {1, 0, 1, 3}, {23}}};
    expect_lookups((SimImage){SIM_2D_ARRAY, 2, 2, .layers = 2, .samples = 4}, 32, nearest, lookups, COUNT_OF(lookups));
}

#define AT(x, y, face) "v_mov_b32 v4, " #x "\n v_mov_b32 v5, " #y "\n v_mov_b32 v6, " #face "\n"

Test(image, stores_atomics_and_sizes)
{
    static const Example examples[] = {
        {AT(1, 0, 2) "v_mov_b32 v2, 7\n image_store v2, v[4:6], s[16:23] dmask:1 dim:2D_ARRAY unorm\n"
                     "image_atomic_add v2, v[4:6], s[16:23] dmask:1 dim:2D_ARRAY unorm\n"
                     "image_load v1, v[4:6], s[16:23] dmask:1 dim:CUBE",
         33 * 7},
        {AT(2, 0, 0) "v_mov_b32 v1, 7\n image_atomic_swap v1, v[4:6], s[16:23] dmask:1 dim:2D_ARRAY unorm glc", 0},
        {"image_load v1, v[4:6], s[16:23] dmask:8 dim:2D_ARRAY", 1},
        {"image_get_resinfo v1, v5, s[16:23] dmask:2 dim:2D_ARRAY", 2},
        {"image_get_resinfo v1, v5, s[16:23] dmask:4 dim:2D_ARRAY", 6},
        {"image_get_resinfo v1, v5, s[16:23] dmask:8 dim:2D_ARRAY", 1},
    };
    static const Offence offences[] = {
        {"image_load v1, v[0:1], s[16:23] dmask:1 dim:2D", "dim does not match the descriptor, which is 2D_ARRAY"},
        {"image_store v1, v[0:2], s[16:23] dmask:1 dim:2D_ARRAY", "unorm"},
        {"image_load v1, v[0:2], s[12:19] dmask:1 dim:2D_ARRAY", "not an image descriptor"},
    };
    uint32_t data[24] = {0}, want[24] = {[9] = 33 * 7};
    SimResource cube = {.type = SIM_STORAGE_IMAGE,
                        .data = data,
                        .size = sizeof data,
                        .format = SIM_R32UI,
                        .image = {SIM_CUBE, 2, 2, .layers = 6}};
    expect_examples((Setup){.resource = &cube}, examples, COUNT_OF(examples));
    cr_expect_arr_eq(data, want, sizeof data);
    expect_offences((Setup){.resource = &cube}, offences, COUNT_OF(offences));
}

Test(image, a16_packs_two_coordinates_in_a_register)
{
    uint32_t texels[] = {10, 11, 12, 13, 14, 15};
    SimResource image = {
        .type = SIM_STORAGE_IMAGE, .data = texels, .size = sizeof texels, .image = {SIM_2D, 3, .height = 2}};
    Example example = {"v_mov_b32 v2, 0x10002\n image_load v1, v2, s[16:23] dmask:1 dim:2D a16", 15};
    expect_examples((Setup){.resource = &image}, &example, 1);
}
