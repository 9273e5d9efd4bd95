/* Pixel exports, and the tests that follow or precede them. */
#include "tests/sim/suite/pipeline.h"

#define COUNT_PIXEL "v_mov_b32 v0, 1\n buffer_atomic_add v0, off, s[20:23], 0\n"
#define ONES "v_mov_b32 v0, 1\n" EXPORT("v0, v0, v0, v0")
#define DISCARD_ODD_LANES "s_and_b32 exec_lo, exec_lo, 0x55555555\n"

enum { EARLY = 0x10, KILLS = 0x40, RUNS_IF_HIDDEN = 0x200, TESTS_FIRST = 0x1000, ONLY_FARTHER = 0x4000 };

Test(export, each_format_is_unpacked)
{
    static const struct {
        uint32_t format, mask;
        SimColour want;
    } rows[] = {
        {1, 1, {.u = {0x80003c00, UNTOUCHED, UNTOUCHED, UNTOUCHED}}},
        {2, 3, {.u = {0x80003c00, 0x7bff0001, UNTOUCHED, UNTOUCHED}}},
        {3, 9, {.u = {0x80003c00, UNTOUCHED, UNTOUCHED, 0x7bff0001}}},
        {4, 15, {.f = {1, -0.0F, 0x1p-24F, 65504}}},
        {5, 15, {.f = {0x3c00 / 65535.0F, 0x8000 / 65535.0F, 1 / 65535.0F, 0x7bff / 65535.0F}}},
        {6, 15, {.f = {0x3c00 / 32767.0F, -1, 1 / 32767.0F, 0x7bff / 32767.0F}}},
        {7, 15, {.u = {0x3c00, 0x8000, 1, 0x7bff}}},
        {8, 7, {.i = {0x3c00, -0x8000, 1, UNTOUCHED}}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Picture picture = draw((Scene){
            .pixel =
                rows[i].format < 4
                    ? "v_mov_b32 v0, 0x80003c00\n v_mov_b32 v1, 0x7bff0001\n" EXPORT("v0, v1, off, off")
                    : "v_mov_b32 v0, 0x80003c00\n v_mov_b32 v1, 0x7bff0001\n exp mrt0 v0, v0, v1, v1 done compr vm",
            .settings = {{COL_FORMAT, rows[i].format}, {SHADER_MASK, rows[i].mask}},
        });
        cr_expect_arr_eq(&picture.targets[0][0], &rows[i].want, sizeof(SimColour), "format %u", rows[i].format);
    }
}

Test(export, the_kth_goes_to_the_kth_target_of_the_mask)
{
    Picture picture = draw((Scene){
        .pixel = "v_mov_b32 v0, 5\n v_mov_b32 v1, 6\n exp mrt0 v0, off, off, off\n exp mrt1 v1, off, off, off done vm",
        .settings = {{COL_FORMAT, 0x91}, {SHADER_MASK, 0x301}},
    });
    cr_expect(picture.targets[0][0].u[0] == 5 && picture.targets[1][0].u[0] == UNTOUCHED &&
              picture.targets[2][0].u[0] == 6);
    cr_expect_neq(picture.targets[2][0].u[1], picture.targets[2][1].u[1], "a channel that was not exported is junk");
}

Test(export, the_valid_mask_discards)
{
    Picture picture = draw((Scene){.pixel = DISCARD_ODD_LANES ONES, .settings = {{SHADER_CONTROL, KILLS}}});
    for (unsigned pixel = 0; pixel < SIDE * SIDE; pixel++)
        cr_expect_eq(picture.targets[0][pixel].u[0], pixel % 2 ? UNTOUCHED : 1, "pixel %u", pixel);
}

Test(export, depth_stencil_and_both_masks_reach_the_samples)
{
    float depth[SIDE * SIDE * 4] = {0};
    uint8_t stencil[SIDE * SIDE * 4] = {0};
    Picture picture = draw((Scene){
        .pixel = "v_mov_b32 v0, 0.75\n v_mov_b32 v1, 77\n v_mov_b32 v2, 13\n exp mrtz v0, v1, v2, off\n" EXPORT(
            "v0, v0, v0, v0"),
        .settings = {{Z_FORMAT, 9}, {SHADER_CONTROL, 0x103}},
        .draw =
            {.samples = 4, .alpha_to_coverage = true, .depth = depth, .depth_test = SIM_GREATER, .stencil = stencil},
    });
    cr_expect_arr_eq(depth, ((float[]){0.75F, 0, 0.75F, 0}), 4 * sizeof(float));
    cr_expect_arr_eq(stencil, ((uint8_t[]){77, 0, 77, 0}), 4);
    cr_expect(picture.targets[0][2].f[0] == 0.75F && picture.targets[0][3].u[0] == UNTOUCHED);
}

/* The first 16 pixels are hidden, and the shader discards every other one. */
Test(export, the_control_register_says_which_hidden_pixels_run)
{
    static const struct {
        uint32_t control, runs;
        float discarded_depth;
    } rows[] = {
        {EARLY, 48, 1},
        {0, 48, 1},
        {RUNS_IF_HIDDEN, 64, 1},
        {EARLY | RUNS_IF_HIDDEN | TESTS_FIRST, 48, 0.5F},
        {1, 64, 1},
        {1 | ONLY_FARTHER, 48, 1},
    };
    Scene scene = {
        .pixel = COUNT_PIXEL DISCARD_ODD_LANES "v_mov_b32 v1, 0.5\n exp mrtz v1, off, off, off\n" ONES,
        .settings = {{SHADER_CONTROL, 0}, {Z_FORMAT, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        float depth[SIDE * SIDE];
        for (unsigned pixel = 0; pixel < SIDE * SIDE; pixel++)
            depth[pixel] = pixel < 16 ? 0.25F : 1;
        scene.settings[0].value = rows[i].control | KILLS;
        scene.draw = (SimDraw){.depth = depth, .depth_test = SIM_LESS};

        Picture picture = draw(scene);
        cr_expect_eq(picture.words[0], rows[i].runs, "row %zu", i);
        cr_expect(depth[0] == 0.25F && depth[16] == 0.5F && depth[17] == rows[i].discarded_depth, "row %zu", i);
        cr_expect(picture.targets[0][0].u[0] == UNTOUCHED && picture.targets[0][16].u[0] == 1, "row %zu", i);
    }
}

Test(export, a_pixel_shader_that_breaks_a_rule_is_an_error)
{
    static const Point corner[] = {{{-1, -1, 0, 1}, {0}}, {{-1, -0.7F, 0, 1}, {0}}, {{-0.7F, -1, 0, 1}, {0}}};
    static const Misdraw misdraws[] = {
        {{.pixel = ""}, "without an export that has done"},
        {{.pixel = "exp mrt0 v0, v0, v0, v0 done"}, "without one that has vm"},
        {{.pixel = EXPORT("v0, v0, v0, v0") "exp null off, off, off, off done vm"}, "exports after done"},
        {{.pixel = "exp mrt1 v0, v0, v0, v0 done vm"}, "no format"},
        {{.pixel = "exp mrt0 v0, v0, v1, v1 done compr vm"}, "compr does not suit"},
        {{.pixel = "exp pos0 v0, v0, v0, v0 done"}, "a vertex shader's export"},
        {{.pixel = DISCARD_ODD_LANES ONES}, "lacks KILL_ENABLE"},
        {{.pixel = DISCARD_ODD_LANES "exp null off, off, off, off done vm",
          .settings = {{SHADER_CONTROL, KILLS}, {COL_FORMAT, 0}, {SHADER_MASK, 0}}},
         "no export has a format"},
        {{.pixel = "s_wqm_b32 exec_lo, exec_lo\n" COUNT_PIXEL, .points = corner, .point_count = 3},
         "lane 1, which is a helper"},
        {{.pixel = "s_mov_b32 m0, 0\n v_interp_mov_f32 v0, p0, attr0.x"}, "not the primitive mask"},
        {{.pixel = "v_interp_mov_f32 v0, p0, attr1.x"}, "only 1 attributes"},
        {{.pixel = "s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)"}, "nothing takes a message"},
        {{.settings = {INPUTS(0x100)}}, "hangs the chip"},
        {{.settings = {INPUTS(0x820)}}, "w without perspective"},
        {{.settings = {{COL_FORMAT, 0x90}}}, "has a gap"},
        {{.settings = {{SHADER_MASK, 0xff}}}, "one target for each format"},
        {{.settings = {{SHADER_CONTROL, 0x100}, {Z_FORMAT, 2}}}, "lacks a channel"},
    };
    expect_misdraws(misdraws, COUNT_OF(misdraws));
}
