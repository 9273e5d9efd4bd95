/* The hazards of gfx11, each with its near misses and its cures. */
#include "tests/verify/suite/harness.h"

#define VALUS(n) ".rept " #n "; v_mov_b32 v40, 0; .endr;"
#define TRANS "v_exp_f32 v41, v42;"
#define DEPCTR(n) "s_waitcnt_depctr " #n ";"
#define STORE(v) "buffer_store_b32 " v ", off, s[40:43], 0;"
#define LDS_STORE(v) "ds_store_b32 v44, " v ";"
#define SCALAR_LOAD "s_load_b32 s44, s[40:41], 0;"

static VerifyStage stage(unsigned wave)
{
    return harness_stage("gfx1100", VERIFY_FRAGMENT, wave);
}

Test(hazards, a_transcendental_result_is_read_too_soon)
{
#define RCP "v_rcp_f32 v1, v0;"
#define USE "v_add_f32 v2, v1, v3"
    CHECK(stage(32), {
                         {RCP USE, "trans-use v_add_f32"},
                         {RCP VALUS(5) USE, "trans-use v_add_f32"},
                         {RCP VALUS(6) USE, ""},
                         {RCP TRANS USE, "trans-use v_add_f32"},
                         {RCP TRANS TRANS USE, ""},
                         {RCP ".rept 20; s_nop 0; .endr;" USE, "trans-use v_add_f32"},
                         {RCP DEPCTR(0x0fff) USE, ""},
                         {RCP DEPCTR(0x1fff) USE, "trans-use v_add_f32"},
                         {RCP STORE("v9") USE, ""},
                         {RCP LDS_STORE("v9") USE, ""},
                         {RCP SCALAR_LOAD USE, "trans-use v_add_f32"},
                         {RCP STORE("v1"), ""},
                         {"v_floor_f32 v1, v0;" USE, ""},
                         {RCP "v_fmac_f32 v1, v2, v3", "trans-use v_fmac_f32"},
                         {RCP "v_mov_b32 v1, 0", ""},
                         {"v_sqrt_f64 v[0:1], v[4:5];" USE, "trans-use v_add_f32"},
                         {RCP "v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v1", "trans-use v_dual_mov_b32"},
                         {RCP "s_cbranch_scc0 1f;" VALUS(6) "1:" USE, "trans-use v_add_f32"},
                         {"1:" USE ";" RCP "s_cbranch_scc0 1b", "trans-use v_add_f32"},
                     });
    CHECK(harness_stage("gfx1036", VERIFY_COMPUTE, 32), {{RCP USE, ""}});
}

Test(hazards, a_permlane_follows_a_cmpx)
{
#define CMPX "v_cmpx_eq_u32 v0, v1;"
#define PERMLANE "v_permlanex16_b32 v2, v3, s0, s1"
    CHECK(stage(64), {
                         {CMPX PERMLANE, "cmpx-permlane v_permlanex16_b32"},
                         {CMPX "s_nop 0; v_permlane64_b32 v2, v3", "cmpx-permlane v_permlane64_b32"},
                         {CMPX VALUS(1) PERMLANE, ""},
                         {CMPX "v_nop;" PERMLANE, ""},
                         {"v_cmp_eq_u32 vcc, v0, v1;" PERMLANE, ""},
                         {CMPX "s_cbranch_scc0 1f;" VALUS(1) "1:" PERMLANE, "cmpx-permlane v_permlanex16_b32"},
                     });
}

#define PARAMETER(wait) "lds_param_load v1, attr0.x wait_vdst:" #wait ";"

Test(hazards, a_parameter_load_overwrites_what_a_valu_uses)
{
#define READ "v_mov_b32 v2, v1;"
#define FOUND "ldsdir-valu lds_param_load"
    CHECK(stage(32), {
                         {READ PARAMETER(1), FOUND},
                         {READ PARAMETER(0), ""},
                         {"v_mov_b32 v1, 0;" PARAMETER(1), FOUND},
                         {"v_mov_b32 v2, v3;" PARAMETER(15), ""},
                         {READ VALUS(3) PARAMETER(3), ""},
                         {READ VALUS(3) PARAMETER(4), FOUND},
                         {READ VALUS(14) PARAMETER(15), FOUND},
                         {READ VALUS(15) PARAMETER(15), ""},
                         {READ TRANS VALUS(2) PARAMETER(1), FOUND},
                         {"v_rcp_f32 v2, v1;" VALUS(2) PARAMETER(1), FOUND},
                         {READ DEPCTR(0x0fff) PARAMETER(15), ""},
                         {READ STORE("v9") PARAMETER(15), ""},
                         {READ "lds_param_load v5, attr0.x wait_vdst:0;" PARAMETER(15), ""},
                         {READ "s_cbranch_scc0 1f;" VALUS(3) "1:" PARAMETER(3), FOUND},
                     });
}

Test(hazards, a_parameter_load_overwrites_what_memory_uses)
{
#define STILL_USED "ldsdir-memory lds_param_load"
    CHECK(stage(32), {
                         {STORE("v1") PARAMETER(0), STILL_USED},
                         {LDS_STORE("v1") PARAMETER(0), STILL_USED},
                         {STORE("v2") PARAMETER(0), ""},
                         {STORE("v1") DEPCTR(0xffe3) PARAMETER(0), ""},
                         {STORE("v1") DEPCTR(0x0fff) PARAMETER(0), STILL_USED},
                         {STORE("v1") VALUS(1) PARAMETER(0), ""},
                         {STORE("v1") "s_waitcnt_vscnt null, 0;" PARAMETER(0), ""},
                         {STORE("v1") "s_waitcnt lgkmcnt(0);" PARAMETER(0), STILL_USED},
                         {LDS_STORE("v1") "s_waitcnt lgkmcnt(0);" PARAMETER(0), ""},
                         {"buffer_load_b32 v2, v1, s[0:3], 0 offen;" PARAMETER(0), STILL_USED},
                         {"buffer_load_b32 v2, v1, s[0:3], 0 offen; s_waitcnt vmcnt(0);" PARAMETER(0), ""},
                     });
}

Test(hazards, two_results_are_forwarded_across_a_change_of_exec)
{
#define FIRST "v_mov_b32 v1, 0;"
#define EXEC "s_mov_b32 exec_lo, -1;"
#define SECOND "v_mov_b32 v2, 0;"
#define BOTH "v_add_f32 v3, v1, v2"
#define MIXED "partial-forwarding v_add_f32"
    CHECK(stage(64), {
                         {FIRST EXEC SECOND BOTH, MIXED},
                         {FIRST SECOND EXEC BOTH, ""},
                         {EXEC FIRST SECOND BOTH, ""},
                         {FIRST VALUS(1) EXEC VALUS(1) SECOND VALUS(4) BOTH, MIXED},
                         {FIRST VALUS(2) EXEC VALUS(1) SECOND BOTH, ""},
                         {FIRST EXEC VALUS(3) SECOND BOTH, ""},
                         {FIRST EXEC SECOND VALUS(5) BOTH, ""},
                         {FIRST EXEC SECOND "v_add_f32 v3, v1, v4", ""},
                         {FIRST EXEC SECOND FIRST BOTH, ""},
                         {FIRST "v_cmpx_eq_u32 v5, v6;" SECOND BOTH, ""},
                         {FIRST "s_and_saveexec_b64 s[0:1], vcc;" SECOND BOTH, MIXED},
                         {FIRST EXEC SECOND DEPCTR(0x0fff) BOTH, ""},
                         {FIRST LDS_STORE("v9") EXEC SECOND BOTH, ""},
                         {FIRST EXEC "s_cbranch_scc0 1f;" VALUS(3) "1:" SECOND BOTH, MIXED},
                     });
    CHECK(stage(32), {{FIRST EXEC SECOND BOTH, ""}});
}

Test(hazards, a_lane_mask_is_rewritten_and_read)
{
#define MASK "v_cndmask_b32 v0, v1, v2, s[2:3];"
#define BY_SALU "s_mov_b64 s[2:3], 0;"
#define BY_VALU "v_cmp_eq_u32 s[2:3], v1, v2;"
#define SALU_READ "s_mov_b32 s8, s3"
#define VALU_READ "v_mov_b32 v8, s2"
#define VCC_BY_VALU "v_add_co_ci_u32 v0, s[4:5], v1, v2, vcc; v_cmp_eq_u32 vcc, v1, v2;"
    CHECK(stage(64), {
                         {MASK BY_SALU SALU_READ, "mask-write s_mov_b32"},
                         {MASK BY_SALU VALU_READ, "mask-write v_mov_b32"},
                         {MASK BY_SALU "s_mov_b32 s8, s4", ""},
                         {"v_mov_b32 v0, s2;" BY_SALU SALU_READ, ""},
                         {MASK BY_SALU DEPCTR(0xfffe) SALU_READ, ""},
                         {MASK BY_SALU DEPCTR(0xfffe) BY_SALU SALU_READ, ""},
                         {MASK BY_SALU BY_SALU SALU_READ, "mask-write s_mov_b32"},
                         {MASK BY_SALU DEPCTR(0xf1ff) SALU_READ, "mask-write s_mov_b32"},
                         {MASK "v_mov_b32 v0, s9;" BY_SALU SALU_READ, ""},
                         {MASK VALUS(20) BY_SALU SALU_READ, "mask-write s_mov_b32"},
                         {MASK BY_SALU SCALAR_LOAD SALU_READ, ""},
                         {MASK BY_SALU STORE("v9") SALU_READ, ""},
                         {MASK BY_SALU LDS_STORE("v9") SALU_READ, "mask-write s_mov_b32"},
                         {MASK BY_SALU "v_cmp_eq_u32 vcc, v1, v2;" SALU_READ, ""},
                         {MASK BY_SALU "s_cbranch_scc0 1f; 1:" SALU_READ, ""},
                         {MASK BY_SALU "s_cbranch_execz 1f; 1:" SALU_READ, "mask-write s_mov_b32"},
                         {MASK BY_VALU VALU_READ, "mask-write v_mov_b32"},
                         {MASK BY_VALU DEPCTR(0xf1ff) VALU_READ, ""},
                         {MASK BY_VALU DEPCTR(0xfffd) VALU_READ, "mask-write v_mov_b32"},
                         {MASK BY_VALU SALU_READ, ""},
                         {MASK BY_VALU "s_mov_b32 s9, 0;" VALU_READ, ""},
                         {VCC_BY_VALU "v_div_fmas_f32 v0, v1, v2, v3", "mask-write v_div_fmas_f32"},
                         {VCC_BY_VALU DEPCTR(0xfffd) "v_div_fmas_f32 v0, v1, v2, v3", ""},
                         {VCC_BY_VALU "s_mov_b32 s9, 0; v_mov_b32 v8, vcc_lo", "mask-write v_mov_b32"},
                         {VCC_BY_VALU "s_mov_b32 s9, vcc_hi; v_mov_b32 v8, vcc_lo", ""},
                     });
    CHECK(stage(32), {{"v_cndmask_b32 v0, v1, v2, s3;" BY_SALU SALU_READ, ""}});
}

Test(hazards, a_wide_multiply_add_overlaps_its_source)
{
    CHECK(stage(32), {
                         {"v_mad_u64_u32 v[0:1], null, v1, v2, v[4:5]", "overlap v_mad_u64_u32"},
                         {"v_mad_i64_i32 v[2:3], s0, v0, v0, v[1:2]", "overlap v_mad_i64_i32"},
                         {"v_mad_u64_u32 v[0:1], s0, v2, s0, v[2:3]", ""},
                     });
    CHECK(harness_stage("gfx1030", VERIFY_COMPUTE, 32), {{"v_mad_u64_u32 v[0:1], null, v1, v2, v[0:1]", ""}});
}

Test(hazards, a_matrix_product_is_a_factor_of_the_next)
{
#define PRODUCT "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7];"
#define OF_IT "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[0:7], v[24:31]"
    CHECK(stage(32), {
                         {PRODUCT OF_IT, "wmma-use v_wmma_f32_16x16x16_f16"},
                         {PRODUCT "v_nop;" OF_IT, ""},
                         {PRODUCT PRODUCT, ""},
                     });
}

Test(hazards, registers_are_released_after_a_nop_and_after_spills)
{
#define RELEASE "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"
#define SPILL "scratch_store_b32 off, v0, off;"
    CHECK(stage(32), {
                         {RELEASE, "dealloc-nop s_sendmsg"},
                         {"s_nop 0;" RELEASE, ""},
                         {"s_cbranch_scc0 1f; s_nop 0; 1:" RELEASE, "dealloc-nop s_sendmsg"},
                         {STORE("v0") "s_nop 0;" RELEASE, ""},
                         {SPILL "s_nop 0;" RELEASE, "vscnt s_sendmsg"},
                         {SPILL "s_waitcnt_vscnt null, 0; s_nop 0;" RELEASE, ""},
                         {SPILL STORE("v0") "s_waitcnt_vscnt null, 1; s_nop 0;" RELEASE, ""},
                         {STORE("v0") SPILL "s_waitcnt_vscnt null, 1; s_nop 0;" RELEASE, "vscnt s_sendmsg"},
                     });
}
