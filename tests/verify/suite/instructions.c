/* The rules of single instructions, clauses and branches. What the assembler refuses is given as words. */
#include "tests/verify/suite/harness.h"

static VerifyStage rdna2(unsigned wave)
{
    return harness_stage("gfx1030", VERIFY_COMPUTE, wave);
}

static VerifyStage rdna3(unsigned wave)
{
    return harness_stage("gfx1100", VERIFY_COMPUTE, wave);
}

Test(instructions, the_constant_bus_has_two_places)
{
    CHECK(rdna2(32), {
                         {"v_fma_f32 v0, s0, s1, s0", ""},
                         {"v_fma_f32 v0, s0, 1.0, 0x1234", ""},
                         {"v_fma_f32 v0, 0x1234, s0, 0x1234", ""},
                         {"v_fma_f32 v0, s0, s1, null", ""},
                         {".long 0xd54b0000, 0x00080200 /* s0, s1, s2 */", "constant-bus v_fma_f32"},
                         {".long 0xd54b0000, 0x03fc0200, 0x1234 /* s0, s1, a literal */", "constant-bus v_fma_f32"},
                         {".long 0xd5010000, 0x00080200 /* s0, s1, the mask s2 */", "constant-bus v_cndmask_b32"},
                         {".long 0xd56f0000, 0x04000200 /* s0, s1, v0 and VCC */", "constant-bus v_div_fmas_f32"},
                         {"v_lshlrev_b64 v[0:1], s0, v[2:3]", ""},
                         {".long 0xd6ff0000, 0x00000400 /* s0, s[2:3] */", "constant-bus v_lshlrev_b64"},
                     });
}

Test(instructions, illegal_encodings_are_named)
{
    CHECK(rdna2(32), {
                         {".long 0", "encoding .long"},
                         {".long 0xffffffff", "encoding .long"},
                         {".long 0x7e0002d1 /* source 209 */", "encoding v_mov_b32"},
                         {".long 0x580002fa, 0xff00e401 /* a literal and DPP */", "encoding v_fmamk_f32"},
                         {".long 0xe0300000, 0xff000000 /* a literal offset */", "encoding buffer_load_dword"},
                         {".long 0xd7600000, 0x00020301 /* the lane in v1 */", "encoding v_readlane_b32"},
                         {".long 0x7e000401 /* from s1 */", "encoding v_readfirstlane_b32"},
                         {".long 0xe0340000, 0x8000ff00 /* v[255:256] */", "encoding buffer_load_dwordx2"},
                         {".long 0xf4081a00, 0xfa000000 /* s[104:107] */", ""},
                         {".long 0xf40c1a00, 0xfa000000 /* s[104:111] */", "encoding s_load_dwordx8"},
                         {".long 0xf4001f80, 0xfa000000 /* into exec_lo */", "encoding s_load_dword"},
                         {".long 0xf4200100, 0xfa1ffffc /* at -4 */", "encoding s_buffer_load_dword"},
                         {"s_load_dword s4, s[0:1], -4", ""},
                         {".long 0xf0880f0a, 0x00000000, 0 /* 5 of 6 addresses */", "encoding image_sample_d"},
                         {"buffer_store_dword v0, off, s[0:3], 0 dlc", "encoding buffer_store_dword"},
                         {"buffer_load_dword v0, off, s[0:3], 0 glc dlc", ""},
                         {".long 0xd5720000, 0x04120500 /* v[0:1] from v[0:1] */", "overlap v_qsad_pk_u16_u8"},
                     });
    CHECK(rdna3(32), {
                         {".long 0x7e0002f9; s_nop 0 /* SDWA */", "encoding v_mov_b32"},
                         {"buffer_store_b32 v0, off, s[0:3], 0 dlc", ""},
                     });
}

Test(instructions, scalar_tuples_are_aligned)
{
    CHECK(rdna2(64), {
                         {".long 0xbe810402 /* s[1:2] */", "alignment s_mov_b64"},
                         {"s_mov_b64 s[2:3], s[6:7]", ""},
                         {".long 0xf4080080, 0xfa000000 /* s[2:5] */", "alignment s_load_dwordx4"},
                         {"s_load_dwordx8 s[4:11], s[0:1], 0", ""},
                         {".long 0xd4c20001, 0x00020300 /* into s1 */", "alignment v_cmp_eq_u32"},
                     });
    CHECK(rdna2(32), {{"v_cmp_eq_u32 s1, v0, v1", ""}});
}

Test(instructions, dual_issue_takes_its_sources_from_different_banks)
{
    CHECK(rdna3(32), {
                         {"v_dual_mul_f32 v0, v1, v2 :: v_dual_mul_f32 v1, v2, v3", ""},
                         {".long 0xc8c60501, 0x00000705 /* v1 and v5 */", "dual-issue v_dual_mul_f32"},
                         {".long 0xc8c60501, 0x00000d02 /* v2 and v6 */", "dual-issue v_dual_mul_f32"},
                     });
    CHECK(rdna3(64), {{".long 0xc8c60501, 0x00000702", "dual-issue v_dual_mul_f32"}});
}

Test(instructions, the_code_stays_within_what_the_stage_declares)
{
    VerifyStage stage = rdna2(64);
    stage.resources = &(VerifyResources){.vgprs = 4, .sgprs = 6};
    CHECK(stage, {
                     {"v_mov_b32 v3, s5", ""},
                     {"v_mov_b32 v4, 0", "registers v_mov_b32"},
                     {"v_cvt_f32_f64 v0, v[3:4]", "registers v_cvt_f32_f64"},
                     {"s_mov_b32 s6, 0", "registers s_mov_b32"},
                     {"s_mov_b32 s3, vcc_lo", ""},
                     {"s_mov_b32 s4, vcc_lo", "registers s_mov_b32"},
                     {"s_mov_b32 ttmp0, 0", "registers s_mov_b32"},
                     {"ds_write_b32 v0, v1", "resources ds_write_b32"},
                     {"ds_bpermute_b32 v0, v1, v2", ""},
                     {"scratch_load_dword v0, v1, off", "resources scratch_load_dword"},
                     {"v_interp_p1_f32 v0, v1, attr0.x", "resources v_interp_p1_f32"},
                 });
    stage.kind = VERIFY_FRAGMENT;
    stage.interface = &(VerifyInterface){.attributes = 2};
    CHECK(stage, {
                     {"v_interp_p1_f32 v0, v1, attr1.w", ""},
                     {"v_interp_mov_f32 v0, p0, attr2.x", "resources v_interp_mov_f32"},
                     {"v_interp_p2_f32_e64 v0, v1, attr2.x", "resources v_interp_p2_f32"},
                 });
    stage.target = "gfx1103";
    CHECK(stage, {
                     {"lds_param_load v0, attr1.x", ""},
                     {"lds_param_load v0, attr2.x", "resources lds_param_load"},
                 });
}

Test(instructions, a_clause_holds_one_kind)
{
#define LOAD "buffer_load_dword v0, off, s[0:3], 0;"
#define STORE "buffer_store_dword v1, off, s[0:3], 0;"
#define IMAGE "image_load v2, v1, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D;"
#define SAMPLE "image_sample v3, v1, s[0:7], s[0:3] dmask:1 dim:SQ_RSRC_IMG_1D;"
#define LOADS(n) "s_clause " #n " - 1; .rept " #n ";" LOAD ".endr"
#define WRONG "clause s_clause"
    CHECK(rdna2(32), {
                         {"s_clause 2;" LOAD STORE SAMPLE, ""},
                         {"s_clause 2;" LOAD "s_nop 0;" LOAD, ""},
                         {"s_clause 1;" LOAD "s_load_dword s8, s[0:1], 0", WRONG},
                         {"s_clause 2;" LOAD "s_waitcnt 0;" LOAD, WRONG},
                         {"s_clause 1; s_mov_b32 s0, 0; s_mov_b32 s1, 0", WRONG},
                         {"s_clause 1;" LOAD, WRONG},
                         {"s_cbranch_scc0 1f; s_clause 1;" LOAD "1:" LOAD, WRONG},
                         {"s_cbranch_scc0 1f; 1: s_clause 1;" LOAD LOAD, ""},
                         {LOADS(1), WRONG},
                         {LOADS(63), ""},
                         {LOADS(64), WRONG},
                     });
    CHECK(rdna3(32), {
                         {LOADS(32), ""},
                         {LOADS(33), WRONG},
                         {"s_clause 1;" LOAD STORE, WRONG},
                         {"s_clause 1;" LOAD IMAGE, WRONG},
                         {"s_clause 1;" IMAGE SAMPLE, WRONG},
                         {"s_clause 1;" LOAD "global_load_b32 v4, v[6:7], off", ""},
                     });
}

Test(instructions, every_branch_leads_to_an_instruction)
{
#define GET_PC "s_getpc_b64 s[0:1];"
#define ADD(low, high) "s_add_u32 s0, s0, " #low "; s_addc_u32 s1, s1, " #high ";"
#define SET_PC "s_setpc_b64 s[0:1]"
#define LOST "branch s_setpc_b64"
    CHECK(rdna2(32), {
                         {"s_branch 0", ""},
                         {"s_branch 1", "branch s_branch"},
                         {"s_cbranch_scc0 -1", ""},
                         {"s_cbranch_scc0 -2", "branch s_cbranch_scc0"},
                         {"s_branch 1; s_mov_b32 s0, 0x1234", "branch s_branch"},
                         {GET_PC ADD(12, 0) SET_PC, ""},
                         {GET_PC ADD(-4, -1) SET_PC, ""},
                         {GET_PC "s_waitcnt_depctr 0xfffe;" ADD(20, 0) "s_nop 0;" SET_PC, ""},
                         {GET_PC ADD(16, 0) SET_PC, LOST},
                         {GET_PC ADD(13, 0) SET_PC, LOST},
                         {GET_PC ADD(-4, 0) SET_PC, LOST},
                         {GET_PC ADD(12, s2) SET_PC, LOST},
                         {"s_cbranch_scc0 1f;" GET_PC "1:" ADD(12, 0) SET_PC, LOST},
                         {SET_PC, LOST},
                         {"s_swappc_b64 s[0:1], s[2:3]", "branch s_swappc_b64"},
                     });
}

Test(instructions, no_path_runs_off_the_end)
{
    CHECK(rdna2(32), {
                         {"s_mov_b32 s0, 0; s_code_end", "end s_mov_b32"},
                         {"s_code_end", "end"},
                         {"1: s_cbranch_scc0 1b; s_code_end", "end s_cbranch_scc0"},
                         {"1: s_branch 1b; s_code_end", ""},
                         {"s_endpgm; s_nop 0; s_code_end", ""},
                         {".long 0xbe8003ff /* s_endpgm is its literal */", "end s_mov_b32"},
                         {".long 0xf0880f0e /* the first of five words */", "encoding .long"},
                     });
}

Test(instructions, padding_covers_the_prefetch)
{
#define PADDED(code, padding) ".rept " #code "; s_endpgm; .endr; .rept " #padding "; s_code_end; .endr"
    VerifyStage stage = rdna2(32);
    stage.needs_padding = true;
    CHECK(stage, {
                     {PADDED(1, 63), ""},
                     {PADDED(1, 62), "padding"},
                     {PADDED(16, 48), ""},
                     {PADDED(17, 62), "padding"},
                 });
    stage.target = "gfx1100";
    CHECK(stage, {
                     {PADDED(1, 127), ""},
                     {PADDED(1, 126), "padding"},
                 });
}
