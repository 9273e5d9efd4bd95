/* What RDNA3 does differently in a draw. */
#include "tests/sim/suite/pipeline.h"

#define STORE_PARAMETER                                                                                          \
    "s_getpc_b64 s[24:25]\n s_mov_b32 s24, s8\n s_load_b128 s[24:27], s[24:25], 176\n"                           \
    "s_and_b32 s28, s5, 0x7fff\n s_lshl_b32 s28, s28, 9\n v_mbcnt_lo_u32_b32 v4, -1, 0\n s_waitcnt lgkmcnt(0)\n" \
    "buffer_store_b128 v[12:15], v4, s[24:27], s28 idxen\n"
#define DRAIN "s_waitcnt_vscnt null, 0\n"
#define POSITION "exp pos0 v0, v1, v2, v3 done\n"
#define VERTEX STORE_PARAMETER DRAIN POSITION
#define LOAD_TWO "lds_param_load v2, attr0.x\n lds_param_load v3, attr0.y\n"
#define COLOUR(registers) "exp mrt0 " registers " done\n"

Test(rdna3_draw, parameters_pass_through_the_ring_and_whole_quads)
{
    Picture picture = draw((Scene){
        .rdna3 = true,
        .vertex = VERTEX,
        .pixel =
            "s_mov_b32 s30, exec_lo\n s_and_b32 exec_lo, exec_lo, 0x88888888\n" LOAD_TWO "s_mov_b32 exec_lo, s30\n"
            "v_interp_p10_f32 v4, v2, v0, v2 wait_exp:1\n v_interp_p2_f32 v4, v2, v1, v4 wait_exp:7\n"
            "v_interp_p10_f32 v5, v3, v0, v3 wait_exp:0\n v_interp_p2_f32 v5, v3, v1, v5\n" COLOUR("v4, v5, off, off"),
    });
    for (unsigned y = 0; y < SIDE; y++)
        for (unsigned x = 0; x < SIDE; x++)
            cr_expect(picture.targets[0][y * SIDE + x].f[0] == x + 0.5 &&
                          picture.targets[0][y * SIDE + x].f[1] == y + 0.5,
                      "pixel %u,%u", x, y);
}

Test(rdna3_draw, exports_are_plain_and_done_has_the_valid_mask)
{
    Picture picture = draw((Scene){
        .rdna3 = true,
        .vertex = VERTEX,
        .pixel = "v_mov_b32 v0, 0x20001\n v_mov_b32 v1, 0x40003\n s_and_b32 exec_lo, exec_lo, 0x55555555\n" COLOUR(
            "v0, v1, off, off"),
        .settings = {{COL_FORMAT, 7}, {SHADER_CONTROL, 0x50}},
    });
    cr_expect_arr_eq(picture.targets[0][0].u, ((uint32_t[]){1, 2, 3, 4}), sizeof(SimColour));
    cr_expect_eq(picture.targets[0][1].u[0], UNTOUCHED);
}

Test(rdna3_draw, a_pair_of_lanes_has_both_blend_sources_of_a_pixel)
{
    Picture picture = draw((Scene){
        .rdna3 = true,
        .vertex = VERTEX,
        .pixel = "v_mbcnt_lo_u32_b32 v0, -1, 0\n v_add_nc_u32 v1, 100, v0\n"
                 "exp dual_src_blend0 v0, off, off, off\n exp dual_src_blend1 v1, off, off, off done",
        .settings = {{COL_FORMAT, 0x11}, {SHADER_MASK, 0x11}},
    });
    cr_expect(picture.targets[0][0].u[0] == 0 && picture.targets[1][0].u[0] == 1);
    cr_expect(picture.targets[0][1].u[0] == 100 && picture.targets[1][1].u[0] == 101);
}

Test(rdna3_draw, a_broken_protocol_is_an_error)
{
    static const Misdraw misdraws[] = {
        {{true, .vertex = STORE_PARAMETER POSITION, .pixel = ""}, "attribute ring is waited for"},
        {{true, .vertex = POSITION STORE_PARAMETER, .pixel = ""}, "after its last position"},
        {{true, .vertex = "s_mov_b32 m0, 0x1003\n s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)", .pixel = ""},
         "no GS_ALLOC_REQ"},
        {{true, .vertex = ".long 0xf800020f, 0", .pixel = ""}, "no such export target"},
        {{true, .vertex = VERTEX, .pixel = LOAD_TWO "v_interp_p10_f32 v4, v3, v0, v3 wait_exp:1"},
         "reads v3 before its load is waited for (expcnt)"},
        {{true, .vertex = VERTEX, .pixel = "s_mov_b32 m0, 0\n" LOAD_TWO}, "not the primitive mask"},
        {{true, .vertex = VERTEX, .pixel = COLOUR("v0, v0, v0, v0"), .settings = {{COL_FORMAT, 4}}},
         "en does not suit"},
    };
    expect_misdraws(misdraws, COUNT_OF(misdraws));
}
