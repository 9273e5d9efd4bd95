/* Which pixels and samples are covered, and what their inputs hold. A Point's value is its place in pixels. */
#include "tests/sim/suite/pipeline.h"

#include <math.h>

#define POINTS(array) .points = (array), .point_count = COUNT_OF(array)
#define PLACE INTERPOLATE(v2, v0, v1, x) INTERPOLATE(v3, v0, v1, y) EXPORT("v2, v3, v2, v3")

/* The rows follow one another, with '#' for a pixel that was written. */
static void expect_covered(const Picture *picture, const char *rows)
{
    char got[SIDE * SIDE + 1] = "";
    for (size_t i = 0; i < strlen(rows); i++)
        got[i] = picture->targets[0][i].u[0] == UNTOUCHED ? '.' : '#';
    cr_expect_str_eq(got, rows);
}

static void expect_near(const SimColour *colour, const double want[4], unsigned pixel)
{
    for (unsigned i = 0; i < 4; i++)
        cr_expect_float_eq(colour->f[i], want[i], 1e-4, "pixel %u, channel %u: %g, not %g", pixel, i, colour->f[i],
                           want[i]);
}

Test(raster, a_centre_on_an_edge_belongs_to_a_top_or_left_edge)
{
    Point a = at_pixel(0.5F, 0.5F, 1), b = at_pixel(3.5F, 0.5F, 1), c = at_pixel(3.5F, 3.5F, 1),
          d = at_pixel(0.5F, 3.5F, 1);
    const Point upper[] = {a, b, c}, lower[] = {a, d, c};
    Picture first = draw((Scene){POINTS(upper)}), second = draw((Scene){POINTS(lower)});
    expect_covered(&first, "###......##.......#.............");
    expect_covered(&second, "........#.......##..............");
}

Test(raster, each_kind_of_weight_gives_its_own_interpolation)
{
    const Point points[] = {at_pixel(0, 0, 1), at_pixel(0, 16, 2), at_pixel(16, 0, 4)};
    for (unsigned wave = 32; wave <= 64; wave *= 2) {
        Picture picture = draw((Scene){
            .wave = wave,
            .pixel = INTERPOLATE(v10, v0, v1, x) INTERPOLATE(
                v11, v5, v6, x) "v_rcp_f32 v4, v4\n v_mul_f32 v2, v2, v4\n v_mul_f32 v3, v3, v4\n" INTERPOLATE(v12, v2,
                                                                                                               v3, y)
                EXPORT("v10, v11, v12, v7"),
            .settings = {INPUTS(0x82a)},
            POINTS(points),
        });
        for (unsigned pixel = 0; pixel < SIDE * SIDE; pixel++) {
            unsigned column = pixel % SIDE, row = pixel / SIDE;
            double x = column + 0.5, y = row + 0.5, w = 1 / (1 - x / 16 - y / 16 + y / 32 + x / 64);
            expect_near(&picture.targets[0][pixel], (double[]){x / 4 * w, x, y / 2 * w, w}, pixel);
        }
    }
}

Test(raster, one_wave_gives_each_quad_its_own_primitive)
{
    Point points[] = {at_pixel(0, 0, 1), at_pixel(0, 2, 1), at_pixel(2, 0, 1),
                      at_pixel(4, 6, 1), at_pixel(6, 6, 1), at_pixel(4, 8, 1)};
    Picture picture = draw((Scene){
        .pixel =
            "v_interp_mov_f32 v0, p0, attr0.y\n v_mov_b32 v1, m0\n v_lshrrev_b32 v1, 16, v1\n" EXPORT("v0, v1, v2, v3"),
        .settings = {INPUTS(0x9002), {INPUT_CNTL, 1 << 10}},
        POINTS(points),
    });
    cr_expect_arr_eq(picture.targets[0][0].u, ((uint32_t[]){0, 1, as_bits(1), 0}), sizeof(SimColour));
    cr_expect_arr_eq(picture.targets[0][6 * SIDE + 4].u, ((uint32_t[]){as_bits(6), 1, as_bits(-1), 6 << 16 | 4}),
                     sizeof(SimColour));
}

Test(raster, helper_lanes_have_weights_for_derivatives)
{
    const Point points[] = {at_pixel(3, 3, 1), at_pixel(3, 4.25F, 1), at_pixel(4.25F, 3, 1)};
    Picture picture = draw((Scene){
        .pixel = "s_mov_b32 s8, exec_lo\n s_wqm_b32 exec_lo, exec_lo\n" INTERPOLATE(
            v2, v0, v1, x) "s_mov_b32 exec_lo, s8\n v_mov_b32 v3, v2 quad_perm:[0,0,0,0] fi:1\n v_cvt_f32_u32 v4, "
                           "s8\n" EXPORT("v2, v3, v4, v4"),
        POINTS(points),
    });
    expect_near(&picture.targets[0][3 * SIDE + 3], (double[]){3.5, 2.5, 8, 8}, 0);
}

Test(raster, a_vertex_behind_the_eye_is_clipped)
{
    /* A floor below the eye, whose value is its distance. It fills the lower half, up to its far edge. */
    const Point points[] = {{{-64, 1, 3, 4}, {4}}, {{64, 1, 3, 4}, {4}}, {{0, 1, -5, -4}, {-4}}};
    Picture picture = draw((Scene){.pixel = PLACE, POINTS(points)});
    expect_covered(&picture, "........................................########################");
    for (unsigned row = 5; row < SIDE; row++)
        cr_expect_float_eq(picture.targets[0][row * SIDE + 1].f[0], 4 / (row + 0.5 - 4), 1e-3, "row %u", row);
}

Test(raster, a_distance_clips_part_of_a_triangle_or_culls_all_of_it)
{
    Scene scene = {
        .vertex =
            "v_sub_f32 v4, 2.0, v12\n v_mov_b32 v5, -1.0\n exp pos0 v0, v1, v2, v3\n exp pos1 v4, v5, off, off done",
        .settings = {{VS_OUT_CNTL, 0x1400101}, {POS_FORMAT, 0x44}},
    };
    Picture clipped = draw(scene);
    scene.settings[0].value |= 0x200;
    Picture culled = draw(scene);
    expect_covered(&clipped, "##......##......");
    expect_covered(&culled, "................");
}

Test(raster, a_point_has_a_size_and_coordinates)
{
    const Point points[] = {at_pixel(3, 2, 1)};
    Picture picture = draw((Scene){
        .vertex = "v_mov_b32 v4, 4.0\n exp pos0 v0, v1, v2, v3\n exp pos1 v4, off, off, off done",
        .pixel = PLACE,
        .settings = {{VS_OUT_CNTL, 0x1210000}, {POS_FORMAT, 0x44}, {INPUT_CNTL, 0x20020}, {INTERP_CONTROL, 0x86b}},
        .draw.topology = SIM_POINTS,
        POINTS(points),
    });
    expect_covered(&picture, ".####....####....####....####...........");
    expect_near(&picture.targets[0][SIDE + 4], (double[]){0.875, 0.375, 0.875, 0.375}, 0);
}

Test(raster, a_line_is_one_pixel_wide)
{
    const Point points[] = {at_pixel(6, 1.5F, 1), at_pixel(2, 1.5F, 1)};
    Picture picture = draw((Scene){.pixel = PLACE, .draw.topology = SIM_LINES, POINTS(points)});
    expect_covered(&picture, "..........####..........");
    expect_near(&picture.targets[0][SIDE + 2], (double[]){2.5, 1.5, 2.5, 1.5}, 0);
}

/* Its left edge halves the pixels of column 1, so it covers samples 1 and 3 of four there. */
static Picture draw_samples(Scene scene)
{
    const Point points[] = {at_pixel(1.5F, -32, 1), at_pixel(1.5F, 32, 1), at_pixel(64, 0, 1)};
    scene.points = points;
    scene.point_count = COUNT_OF(points);
    scene.draw.samples = 4;
    return draw(scene);
}

Test(raster, a_centroid_lies_within_the_coverage)
{
    Picture picture = draw_samples((Scene){
        .pixel =
            INTERPOLATE(v5, v0, v1, x) INTERPOLATE(v6, v2, v3, x) "v_cvt_f32_u32 v4, v4\n" EXPORT("v5, v6, v4, v4"),
        .settings = {INPUTS(0x4006)},
    });
    cr_expect(picture.targets[0][4].u[0] == UNTOUCHED && picture.targets[0][6].u[0] == UNTOUCHED);
    expect_near(&picture.targets[0][7], (double[]){1.5, 1.875, 10, 10}, 1);
    expect_near(&picture.targets[0][8], (double[]){2.5, 2.5, 15, 15}, 2);
}

Test(raster, each_sample_can_be_shaded_at_its_own_location)
{
    static const SimLocation locations[] = {{-8, 0}, {1, 1}, {-1, 2}, {7, -3}};
    Picture picture = draw_samples((Scene){
        .pixel =
            INTERPOLATE(v5, v0, v1, x) "v_bfe_u32 v3, v3, 8, 4\n v_cvt_f32_u32 v3, v3\n v_cvt_f32_u32 v4, v4\n" EXPORT(
                "v5, v2, v3, v4"),
        .settings = {INPUTS(0x6201), {MODE_CNTL_1, 1 << 16}, {BARYC_CNTL, 2 << 16}},
        .draw.sample_locations = locations,
    });
    expect_near(&picture.targets[0][5], (double[]){1.5625, 0.5625, 1, 10}, 1);
    expect_near(&picture.targets[0][7], (double[]){1.9375, 0.3125, 3, 10}, 1);
    expect_near(&picture.targets[0][8], (double[]){2, 0.5, 0, 15}, 2);
}
