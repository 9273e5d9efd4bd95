/* The scalar and vector ALUs, at the edges where they differ from C. The expected values are worked from the ISA. */
#include "tests/sim/suite/harness.h"

#define S(code) code "\n v_mov_b32 v1, s32"
#define S_HIGH(code) code "\n v_mov_b32 v1, s33"
#define SCC(code) code "\n v_mov_b32 v1, src_scc"

#define QUIET_NAN 0x7fc00000
#define ONE 0x3f800000

Test(alu, scalar_results_and_scc)
{
    static const Example examples[] = {
        {SCC("s_add_u32 s32, -1, 1"), 1},
        {S("s_addc_u32 s32, 2, 3"), 6},
        {SCC("s_add_i32 s32, -1, 1"), 0},
        {SCC("s_add_i32 s32, 0x7fffffff, 1"), 1},
        {SCC("s_sub_u32 s32, 1, 2"), 1},
        {S("s_subb_u32 s32, 5, 2"), 2},
        {SCC("s_min_i32 s32, -1, 1"), 1},
        {SCC("s_min_u32 s32, 1, 1"), 0},
        {S("s_cselect_b32 s32, 7, 8"), 8},
        {SCC("s_nand_b32 s32, -1, -1"), 0},
        {SCC("s_lshl_b64 s[32:33], 1, 40"), 1},
        {S("s_mul_i32 s32, -3, 5"), -15U},
        {SCC("s_mov_b32 s32, 0"), 1},
        {S("s_lshl_b32 s32, 1, 33"), 2},
        {S_HIGH("s_ashr_i64 s[32:33], -8, 1"), -1U},
        {S_HIGH("s_mov_b64 s[32:33], 0x80000000"), 0},
        {S_HIGH("s_mov_b64 s[32:33], 1.0"), 0x3ff00000},
        {S_HIGH("s_bfm_b64 s[32:33], 8, 28"), 0xf},
        {S("s_mov_b32 s33, 0x40004\n s_bfe_i32 s32, 0xa5, s33"), -6U},
        {S("s_bfe_u32 s32, -1, 0x200004"), 0x0fffffff},
        {S("s_bfe_i32 s32, -1, 4"), 0},
        {SCC("s_lshl4_add_u32 s32, 0x10000000, 0"), 1},
        {S("s_lshl2_add_u32 s32, 3, 1"), 13},
        {S("s_mul_hi_i32 s32, -2, 0x7fffffff"), -1U},
        {S("s_mul_hi_u32 s32, -2, 4"), 3},
        {S("s_pack_lh_b32_b16 s32, 3, 0x12345678"), 0x12340003},
        {S("s_absdiff_i32 s32, 0x80000000, 1"), 0x7fffffff},
        {S("s_abs_i32 s32, 0x80000000"), 0x80000000},
        {S("s_brev_b32 s32, 6"), 0x60000000},
        {S("s_ff1_i32_b32 s32, 0"), -1U},
        {S("s_ff0_i32_b32 s32, -1"), -1U},
        {S("s_flbit_i32_b32 s32, 1"), 31},
        {S("s_flbit_i32 s32, 0xffff3333"), 16},
        {S("s_flbit_i32 s32, -1"), -1U},
        {S("s_bcnt0_i32_b32 s32, 7"), 29},
        {S("s_bcnt1_i32_b64 s32, -1"), 64},
        {S("s_wqm_b32 s32, 0x1020"), 0xf0f0},
        {S("s_quadmask_b32 s32, 0x1020"), 0xa},
        {S("s_bitreplicate_b64_b32 s[32:33], 5"), 0x33},
        {S("s_movk_i32 s32, 0x8000\n s_bitset1_b32 s32, 1"), 0xffff8002},
        {S("s_movk_i32 s32, 3\n s_mulk_i32 s32, 0xfffe\n s_addk_i32 s32, 0xffff"), -7U},
        {SCC("s_mov_b32 s32, 0xffff\n s_cmpk_eq_u32 s32, 0xffff"), 1},
        {SCC("s_cmpk_eq_i32 s32, 0xffff"), 0},
        {S("s_cmov_b32 s32, 1\n s_cmovk_i32 s32, 2"), 0xffff},
        {SCC("s_cmp_lt_i32 -1, 0"), 1},
        {SCC("s_cmp_lt_u32 -1, 0"), 0},
        {SCC("s_bitcmp1_b64 -2, 63"), 1},
        {S("s_mov_b32 m0, 2\n s_movreld_b32 s34, 9\n s_movrels_b32 s32, s34\n s_add_u32 s32, s32, s36"), 18},
        {S("s_andn1_saveexec_b32 s33, 3\n s_mov_b32 s32, exec_lo\n s_mov_b32 exec_lo, s33"), ~3U},
        {S("s_mov_b32 exec_lo, 5\n s_orn2_saveexec_b32 s33, 1\n s_xor_b32 s32, exec_lo, s33\n s_mov_b32 exec_lo, -1"),
         ~1U},
    };
    expect_examples((Setup){0}, examples, COUNT_OF(examples));
}

Test(alu, vector_integers)
{
    static const Example examples[] = {
        {"v_add_nc_u32 v1, -1, 2 clamp", -1U},
        {"v_sub_nc_u32 v1, 1, 2 clamp", 0},
        {"v_add_nc_i32 v1, 0x7fffffff, 2 clamp", 0x7fffffff},
        {"v_subrev_nc_u32 v1, 1, 5", 4},
        {"v_add_co_u32 v2, vcc_lo, -1, 1\n v_add_co_ci_u32 v1, null, 2, 3, vcc_lo", 6},
        {VCC("v_subrev_co_u32 v2, vcc_lo, 2, 1"), 1},
        {"v_mul_i32_i24 v1, 0x7fffffff, 3", -3U},
        {"v_mad_u32_u24 v1, 0x1000002, 3, 1", 7},
        {"v_mul_hi_u32_u24 v1, -1, -1", 0xffff},
        {"v_mul_hi_i32 v1, -1, 2", -1U},
        {"v_mad_u64_u32 v[2:3], vcc_lo, -1, -1, 1\n v_mov_b32 v1, v3", 0xfffffffe},
        {VCC("v_mad_u64_u32 v[2:3], vcc_lo, 1, 1, -1"), 1},
        {"v_mad_i64_i32 v[2:3], null, -2, 3, 1\n v_and_b32 v1, v2, v3", -5U},
        {"v_lshlrev_b64 v[2:3], 33, 3\n v_mov_b32 v1, v3", 6},
        {"v_lshrrev_b32 v1, 33, 8", 4},
        {"v_bfe_u32 v1, -1, 4, 32", 0},
        {"v_bfe_i32 v1, 0x80000000, 28, 8", -8U},
        {"v_bfi_b32 v1, 15, 0x1234, -16", 0xfffffff4},
        {"v_bfm_b32 v1, 3, 4", 0x70},
        {"v_alignbit_b32 v1, 1, 16, 36", 0x10000001},
        {"v_alignbyte_b32 v1, 1, 0x200, 5", 0x01000002},
        {V2(0x44332211) V3(0x88776655) "v_perm_b32 v1, v3, v2, 0x0b0c0500", 0xff006611},
        {"v_med3_i32 v1, 5, -1, 2", 2},
        {"v_med3_u32 v1, 5, -1, 2", 5},
        {"v_sad_u32 v1, -5, 0, 0", -5U},
        {"v_ffbh_u32 v1, 0", -1U},
        {"v_ffbh_i32 v1, -2", 31},
        {"v_ffbl_b32 v1, 8", 3},
        {"v_bcnt_u32_b32 v1, 7, 10", 13},
        {"v_add_lshl_u32 v1, 1, 2, 3", 24},
        {"v_lshl_add_u32 v1, 1, 2, 3", 7},
        {"v_xad_u32 v1, 1, 3, 3", 5},
        {"v_cvt_pk_i16_i32 v1, 0x12345, -2", 0xfffe7fff},
        {V2(1) OLD(2) "v_swap_b32 v1, v2\n v_lshl_or_b32 v1, v1, 4, v2", 0x12},
        {"s_mov_b32 m0, 1\n v_movreld_b32 v2, 9\n v_movrels_b32 v1, v2\n v_add_nc_u32 v1, v1, v3", 18},
        {VCC("v_cmp_lt_i64 vcc_lo, -1, 0"), 1},
        {VCC("v_cmp_lt_u64 vcc_lo, -1, 0"), 0},
    };
    expect_examples((Setup){0}, examples, COUNT_OF(examples));
    expect_examples((Setup){.rdna3 = true}, examples, COUNT_OF(examples));
}

Test(alu, floats_in_the_mode_of_the_abi)
{
    static const Example examples[] = {
        {"v_add_f32 v1, 1, 1", 0},
        {"v_mul_f32 v1, 0x80800000, 0.5", 0x80000000},
        {"v_cndmask_b32 v1, -|v31|, -|v31|, exec_lo\n v_sub_nc_u32 v1, v1, v31", 0x80000000},
        {VCC("v_cmp_eq_f32 vcc_lo, 1, 0"), 1},
        {VCC("v_cmp_class_f32 vcc_lo, 1, 0x80"), 1},
        {VCC("v_cmp_class_f32 vcc_lo, 0xff800000, 4"), 1},
        {VCC("v_cmp_lg_f32 vcc_lo, 0x7fc00000, 0"), 0},
        {VCC("v_cmp_nlt_f32 vcc_lo, 0x7fc00000, 0"), 1},
        {"v_min_f32 v1, 0x7f800001, 1.0", ONE},
        {"v_min_f32 v1, 0, 0x80000000", 0x80000000},
        {"v_max_f32 v1, 0x80000000, 0", 0},
        {"v_med3_f32 v1, 0x7fc00000, 1.0, 2.0", ONE},
        {"v_med3_f32 v1, 4.0, -1.0, 1.0", ONE},
        {"v_add_f32 v1, 0x7f800001, 1.0", 0x7fc00001},
        {"v_add_f32 v1, 0x7fc00000, 1.0 clamp", 0},
        {"v_add_f32 v1, 2.0, 2.0 clamp div:2", ONE},
        {"v_mul_f32 v1, -1.0, 0 mul:2", 0},
        {"v_mul_legacy_f32 v1, 0x7f800000, 0", 0},
        {V2(0x3f800001) "v_fma_f32 v1, v2, v2, 0xbf800002", 0x28800000},
        {V2(2.0) V3(4.0) "v_fmamk_f32 v1, v2, 0x40400000, v3", 0x41200000},
        {"v_fmaak_f32 v1, v2, v3, 0x40400000", 0x41300000},
        {OLD(1.0) "v_fmac_f32 v1, v2, v3", 0x41100000},
        {"v_cvt_u32_f32 v1, -1.0", 0},
        {"v_cvt_i32_f32 v1, 0x7f800000", 0x7fffffff},
        {"v_cvt_i32_f32 v1, 0x7fc00000", 0},
        {"v_cvt_flr_i32_f32 v1, -0.5", -1U},
        {"v_cvt_f32_u32 v1, -1", 0x4f800000},
        {"v_cvt_f32_ubyte2 v1, 0xff01ffff", ONE},
        {"v_fract_f32 v1, 0xb0000000", 0x3f7fffff},
        {"v_rndne_f32 v1, 0x40200000", 0x40000000},
        {"v_sin_f32 v1, 0x3e800000", ONE},
        {"v_sin_f32 v1, 0.5", 0},
        {"v_cos_f32 v1, 0.5", 0xbf800000},
        {"v_rsq_f32 v1, -1.0", 0xffc00000},
        {"v_exp_f32 v1, -1.0", 0x3f000000},
        {"v_log_f32 v1, 0", 0xff800000},
        {"v_frexp_mant_f32 v1, -4.0", 0xbf000000},
        {"v_frexp_exp_i32_f32 v1, -4.0", 3},
        {"v_frexp_exp_i32_f32 v1, 0x7f800000", 0},
        {"v_ldexp_f32 v1, 4.0, -2", ONE},
        {"v_cubeid_f32 v1, 1.0, -2.0, 0.5", 0x40400000},
        {"v_cubesc_f32 v1, 2.0, 0.5, 1.0", 0xbf800000},
        {"v_cubetc_f32 v1, 1.0, -2.0, 0.5", 0xbf000000},
        {"v_cubema_f32 v1, 1.0, -2.0, 0.5", 0xc0800000},
    };
    expect_examples((Setup){0}, examples, COUNT_OF(examples));
    expect_examples((Setup){.rdna3 = true}, examples, COUNT_OF(examples));
}

Test(alu, floats_follow_the_descriptor)
{
    static const Example examples[] = {
        {"v_add_f32 v1, 1, 1", 2},
        {"v_sqrt_f32 v1, 1", 0},
        {"v_min_f32 v1, 0x7f800001, 1.0", 0x7fc00001},
        {"v_min_f32 v1, 0x7fc00001, 1.0", ONE},
        {"v_add_f32 v1, 0x7fc00000, 1.0 clamp", QUIET_NAN},
        {"v_add_f32 v1, 0.5, 0.5 mul:2", ONE},
        {"s_denorm_mode 0\n v_add_f32 v1, 1, 1", 0},
    };
    Setup setup = {.directives = ".amdhsa_ieee_mode 1\n.amdhsa_dx10_clamp 0\n.amdhsa_float_denorm_mode_32 3"};
    expect_examples(setup, examples, COUNT_OF(examples));
}

Test(alu, halves_and_parts_of_registers)
{
    static const Example examples[] = {
        {OLD(0x12345678) "v_cvt_f16_f32 v1, 1.0", 0x12343c00},
        {OLD(0) "v_cvt_f16_f32 v1, 0x477ff000", 0x7c00},
        {"v_cvt_f16_f32 v1, 0x3f803000", 0x3c02},
        {"v_cvt_f16_f32 v1, 0x33c00000", 2},
        {"v_cvt_pkrtz_f16_f32 v1, 0x49000000, -2.0", 0xc0007bff},
        {"v_cvt_f32_f16 v1, 1.0", ONE},
        {"v_cvt_f32_f16 v1, 1", 0x33800000},
        {V2(0x3c00c000) "v_pack_b32_f16 v1, v2, -v2 op_sel:[1,0,0]", 0x40003c00},
        {"v_fma_mix_f32 v1, v2, |v2|, -1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]", ONE},
        {"v_fma_mixhi_f16 v1, v2, 2.0, 0 op_sel_hi:[1,1,0]", 0xc4000000},
        {"v_cvt_f32_f16_sdwa v1, v2 src0_sel:WORD_1", ONE},
        {"v_cvt_f16_f32_sdwa v1, -2.0 dst_sel:WORD_1 dst_unused:UNUSED_PAD", 0xc0000000},
        {"v_cvt_pknorm_u16_f32 v1, 0.5, 2.0", 0xffff8000},
        {"v_cvt_pknorm_i16_f32 v1, -2.0, 1.0", 0x7fff8001},
        {"v_cvt_pk_u8_f32 v1, 4.0, 1, -1", 0xffff04ff},
        {V2(0x11228344) "v_mov_b32_sdwa v1, sext(v2) src0_sel:BYTE_1", 0xffffff83},
        {"v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_1", 0xffff8300},
        {OLD(-1) "v_add_nc_u32_sdwa v1, 1, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src1_sel:BYTE_3", 0xff12ffff},
        {"v_cmp_eq_u32_sdwa s32, v2, 34 src0_sel:BYTE_2 src1_sel:DWORD\n v_mov_b32 v1, s32", -1U},
    };
    expect_examples((Setup){0}, examples, COUNT_OF(examples));
}

Test(alu, the_16_bit_forms_that_serve_32_bit_code)
{
    static const Example examples[] = {
        {V2(0x1ffff) VCC("v_cmp_lt_i16 vcc_lo, v2, 0"), 1},
        {V2(0x10001) VCC("v_cmp_gt_u16 vcc_lo, 2, v2"), 1},
        {V2(0x3ff) VCC("v_cmp_class_f16 vcc_lo, v2, 0x80"), 1},
        {V2(0x3ffff) "v_mad_u32_u16 v1, v2, v2, 1 op_sel:[1,0,0,0]", 3 * 0xffff + 1},
        {V2(0x3ffff) "v_mad_i32_i16 v1, v2, 5, 1", -4U},
        {"v_cvt_pknorm_u16_f32 v1, 0.9, 0", 0xe666},
    };
    expect_examples((Setup){0}, examples, COUNT_OF(examples));
}
