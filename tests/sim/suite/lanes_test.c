/* Operations across lanes, in wave64, where rows and halves both show. */
#include "tests/sim/suite/harness.h"

enum { OLD = 99 };

/* Runs code that fills v1, which starts as OLD, from v2, which holds 100 plus the lane. */
#define EXPECT_LANES(code, expression)                                                                           \
    do {                                                                                                         \
        Outcome outcome = run_assembly((Setup){.wave = 64}, "v_mov_b32 v1, 99\n v_add_nc_u32 v2, 100, v0\n" code \
                                                            "\n s_waitcnt 0\n s_mov_b64 exec, -1\n put v1");     \
        for (uint32_t lane = 0; lane < 64; lane++)                                                               \
            cr_assert_eq(outcome.rows[0][lane], (uint32_t)(expression), "%s\ngave %u in lane %u", code,          \
                         outcome.rows[0][lane], lane);                                                           \
    } while (0)

#define WITHOUT_LANE_0 "s_mov_b64 exec, -2\n"

Test(lanes, dpp_moves_within_rows)
{
    EXPECT_LANES("v_mov_b32 v1, v2 row_shr:2", lane % 16 < 2 ? OLD : 98 + lane);
    EXPECT_LANES("v_mov_b32 v1, v2 row_shl:1 bound_ctrl:1", lane % 16 == 15 ? 0 : 101 + lane);
    EXPECT_LANES("v_mov_b32 v1, v2 row_ror:1", lane % 16 == 0 ? 115 + lane : 99 + lane);
    EXPECT_LANES("v_mov_b32 v1, v2 quad_perm:[1,2,3,0]", lane % 4 == 3 ? 97 + lane : 101 + lane);
    EXPECT_LANES("v_mov_b32 v1, v2 row_half_mirror", 107 + lane / 8 * 8 - lane % 8);
    EXPECT_LANES("v_sub_nc_u32 v1, v2, v0 row_share:3", 103 - lane % 16);
    EXPECT_LANES("v_mov_b32 v1, v2 row_xmask:5 row_mask:4 bank_mask:2", lane / 4 == 9 ? 100 + (lane ^ 5) : OLD);
    EXPECT_LANES("v_mov_b32 v1, v2 dpp8:[7,6,5,4,3,2,1,0]", 100 + (lane ^ 7));
}

Test(lanes, an_inactive_source_needs_fi)
{
    EXPECT_LANES(WITHOUT_LANE_0 "v_mov_b32 v1, v2 row_xmask:1", lane < 2 ? OLD : 100 + (lane ^ 1));
    EXPECT_LANES(WITHOUT_LANE_0 "v_mov_b32 v1, v2 row_xmask:1 fi:1", lane == 0 ? OLD : 100 + (lane ^ 1));
    EXPECT_LANES(WITHOUT_LANE_0 "v_permlane16_b32 v1, v2, 0, 0", lane < 16 ? OLD : 100 + lane / 16 * 16);
    EXPECT_LANES(WITHOUT_LANE_0 "v_permlane16_b32 v1, v2, 0, 0 op_sel:[1,0]", lane == 0 ? OLD : 100 + lane / 16 * 16);
}

Test(lanes, shuffles_stay_within_half_a_wave)
{
    EXPECT_LANES("v_permlanex16_b32 v1, v2, 0, -1", 100 + ((lane & 48) ^ 16) + (lane & 8 ? 15 : 0));
    EXPECT_LANES("ds_bpermute_b32 v1, v31, v2 offset:4", 100 + (lane & 32) + (lane + 1) % 32);
    EXPECT_LANES("ds_permute_b32 v1, v31, v2 offset:4", 100 + (lane & 32) + (lane - 1) % 32);
    EXPECT_LANES("ds_swizzle_b32 v1, v2 offset:swizzle(SWAP,16)", 100 + (lane ^ 16));
    EXPECT_LANES("ds_swizzle_b32 v1, v2 offset:swizzle(QUAD_PERM,2,2,2,2)", 102 + lane / 4 * 4);
    EXPECT_LANES(WITHOUT_LANE_0 "v_mov_b32 v3, 0\n ds_bpermute_b32 v1, v3, v2", lane == 0 ? OLD : lane < 32 ? 0 : 132);
}

Test(lanes, masks_and_single_lanes)
{
    EXPECT_LANES("v_mbcnt_lo_u32_b32 v1, -1, 0\n v_mbcnt_hi_u32_b32 v1, -1, v1", lane);
    EXPECT_LANES("v_cmpx_lt_u32 40, v0\n v_readfirstlane_b32 s32, v2\n v_mov_b32 v1, s32", lane > 40 ? 141 : OLD);
    EXPECT_LANES(WITHOUT_LANE_0 "v_cmp_eq_u32 vcc, v0, v0\n s_mov_b64 exec, -1\n v_cndmask_b32 v1, 0, 1, vcc",
                 lane > 0);
    EXPECT_LANES("s_mov_b64 exec, 0\n v_readlane_b32 s32, v2, 50\n v_writelane_b32 v1, s32, 33",
                 lane == 33 ? 150 : OLD);
}
