/* Arithmetic and memory on 8, 16 and 64 bits. The expected values are worked from the ISA. */
#include "tests/sim/suite/harness.h"

#define PAIR(low, high) V2(low) V3(high)
#define LOW(code) code "\n s_waitcnt 0\n v_mov_b32 v1, v4"
#define HIGH(code) code "\n s_waitcnt 0\n v_mov_b32 v1, v5"
#define IN_BUFFER "off, s[16:19], 0 "

static void expect_on_both(Setup setup, const Example *examples, size_t count)
{
    expect_examples(setup, examples, count);
    setup.rdna3 = true;
    expect_examples(setup, examples, count);
}

Test(wide, doubles)
{
    static const Example examples[] = {
        {HIGH("v_add_f64 v[4:5], 0x40080000, -1.0"), 0x40000000},
        {PAIR(1, 0x3ff00000) LOW("v_mul_f64 v[4:5], v[2:3], v[2:3]"), 2},
        {"v_mul_f64 v[4:5], v[2:3], v[2:3]\n" HIGH("v_fma_f64 v[4:5], v[2:3], v[2:3], -v[4:5]"), 0x39700000},
        {LOW("v_add_f64 v[4:5], 1, 1"), 2},
        {HIGH("v_min_f64 v[4:5], 0x7ff80000, -|2.0|"), 0xc0000000},
        {HIGH("v_max_f64 v[4:5], 0x80000000, 0"), 0},
        {HIGH("v_add_f64 v[4:5], 2.0, 2.0 clamp"), 0x3ff00000},
        {HIGH("v_add_f64 v[4:5], 0x7ff10000, 2.0"), 0x7ff90000},
        {LOW("v_ldexp_f64 v[4:5], 1.0, -1074"), 1},
        {LOW("v_fract_f64 v[4:5], 0xb0000000"), -1U},
        {HIGH("v_rndne_f64 v[4:5], 0x40040000"), 0x40000000},
        {HIGH("v_frexp_mant_f64 v[4:5], -4.0"), 0xbfe00000},
        {"v_frexp_exp_i32_f64 v1, 1", -1073U},
        {"v_cvt_i32_f64 v1, 0xc2000000", 0x80000000},
        {"v_cvt_u32_f64 v1, -1.0", 0},
        {PAIR(0x30000000, 0x3ff00000) "v_cvt_f32_f64 v1, v[2:3]", 0x3f800002},
        {LOW("v_cvt_f64_u32 v[4:5], -1"), 0xffe00000},
        {HIGH("v_cvt_f64_f32 v[4:5], 1"), 0},
        {VCC("v_cmp_gt_f64 vcc_lo, v[2:3], 1.0"), 1},
        {VCC("v_cmp_nge_f64 vcc_lo, 0x7ff80000, 0"), 1},
        {VCC("v_cmp_class_f64 vcc_lo, 0x7ff10000, 1"), 1},
        {LOW("v_rcp_f64 v[4:5], 2.0"), (1U << 29) - 1},
        {HIGH("v_rsq_f64 v[4:5], 4.0"), 0x3fe00000},
        {LOW("v_rcp_f64 v[4:5], 0"), 0},
    };
    expect_on_both((Setup){0}, examples, COUNT_OF(examples));
}

Test(wide, a_division_of_doubles_is_rounded_correctly)
{
    /* 2^1000 / 3, which needs the scaling. */
    static const char code[] = PAIR(
        0,
        0x40080000) "v_mov_b32 v4, 0\n v_mov_b32 v5, 0x7e700000\n"
                    "v_div_scale_f64 v[6:7], null, v[2:3], v[2:3], v[4:5]\n v_rcp_f64 v[8:9], v[6:7]\n"
                    ".rept 2\n v_fma_f64 v[10:11], -v[6:7], v[8:9], 1.0\n v_fma_f64 v[8:9], v[8:9], v[10:11], "
                    "v[8:9]\n.endr\n"
                    "v_div_scale_f64 v[10:11], vcc_lo, v[4:5], v[2:3], v[4:5]\n v_mul_f64 v[12:13], v[10:11], v[8:9]\n"
                    "v_fma_f64 v[6:7], -v[6:7], v[12:13], v[10:11]\n v_div_fmas_f64 v[6:7], v[6:7], v[8:9], v[12:13]\n"
                    "v_div_fixup_f64 v[6:7], v[6:7], v[2:3], v[4:5]\n put v6\n put v7";
    Outcome outcome = run_assembly((Setup){0}, code);
    cr_expect_eq(outcome.rows[0][0] | (uint64_t)outcome.rows[1][0] << 32, as_wide_bits(0x1p1000 / 3));
}

Test(wide, single_halves)
{
    static const Example examples[] = {
        {OLD(0x12345678) "v_add_f16 v1, 1.0, -2.0", 0x1234bc00},
        {OLD(0) V2(0x3c01) V3(0x3e00) "v_fma_f16 v1, v2, v3, 0x8001", 0x3e01},
        {"v_mul_f16 v1, 1, 2.0", 2},
        {"v_fract_f16 v1, 0x8001", 0x3bff},
        {"v_cvt_i16_f16 v1, 0xfbff", 0x8000},
        {"v_add_nc_u16 v1, -1, 2 clamp", 0xffff},
        {"v_sub_nc_i16 v1, 0x8000, 2 clamp", 0x8000},
        {"v_ashrrev_i16 v1, 17, 0x8000", 0xc000},
        {V2(0x30002) "v_mad_u16 v1, v2, v2, 1 op_sel:[1,0,0,1]", 0x7c000},
        {V2(0xfc017c01) "v_pack_b32_f16 v1, v2, v2 op_sel:[1,0,0]", 0x7c01fc01},
        {VCC("v_cmp_u_f16 vcc_lo, v2, 0"), 1},
    };
    expect_examples((Setup){0}, examples, COUNT_OF(examples));
}

Test(wide, packed_halves_and_dot_products)
{
    static const Example examples[] = {
        {PAIR(0x40003c00, 0x44004200) "v_pk_add_f16 v1, v2, v3", 0x46004400},
        {"v_pk_mul_f16 v1, v2, v3 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]", 0xc4004600},
        {"v_pk_fma_f16 v1, v2, 2.0, v3 op_sel_hi:[1,0,1] neg_lo:[0,0,1]", 0x4800bc00},
        {"v_pk_min_f16 v1, v2, 2.0", 0x3c00},
        {OLD(0x10002) "v_pk_add_u16 v1, v1, 0x100020 op_sel:[1,0] op_sel_hi:[0,1]", 0x120021},
        {"v_pk_sub_i16 v1, 0x7fff8000, -1 clamp", 0x7fff8001},
        {PAIR(0xff02ff01, 0x01ffff03) "v_dot4_u32_u8 v1, v2, v3, 1", 255 + 510 + 255 * 255 + 3 + 1},
        {"v_dot4_u32_u8 v1, v2, v3, -2 clamp", -1U},
    };
    expect_on_both((Setup){0}, examples, COUNT_OF(examples));
    expect_examples((Setup){0}, &(Example){PAIR(0xff02ff01, 0x01ffff03) "v_dot4_i32_i8 v1, v2, v3, 1", 2}, 1);
}

#define ROUND_32 "v_add_f32 v1, 1.0, 0x33c00000"
#define ROUND_16 OLD(0) "v_cvt_f16_f32 v1, 0x477ff000"
#define ROUND_64 LOW("v_add_f64 v[4:5], 1.0, 0x3ca80000")

Test(wide, each_group_of_floats_has_its_own_mode)
{
    static const Example truncated_32[] = {
        {ROUND_32, 0x3f800000},
        {"v_cvt_f32_u32 v1, -1", 0x4f7fffff},
        {"v_rndne_f32 v1, 0x3fc00000", 0x40000000},
        {ROUND_16, 0x7c00},
        {ROUND_64, 1},
    };
    static const Example truncated_and_flushed_others[] = {
        {ROUND_32, 0x3f800001},
        {ROUND_16, 0x7bff},
        {"v_add_f16 v1, 1, 1", 0},
        {ROUND_64, 0},
        {LOW("v_add_f64 v[4:5], 1, 1"), 0},
        {"s_round_mode 4\n" ROUND_64, 1},
    };
    expect_examples((Setup){.directives = ".amdhsa_float_round_mode_32 3"}, truncated_32, COUNT_OF(truncated_32));
    expect_examples((Setup){.directives = ".amdhsa_float_round_mode_16_64 3\n.amdhsa_float_denorm_mode_16_64 0"},
                    truncated_and_flushed_others, COUNT_OF(truncated_and_flushed_others));
}

Test(wide, atomics_and_halves_in_memory)
{
    static const Example examples[] = {
        {PAIR(-1, 0) "buffer_store_dwordx2 v[2:3], " IN_BUFFER "\n buffer_atomic_add_x2 v[2:3], " IN_BUFFER
                     "\n" HIGH("buffer_load_dwordx2 v[4:5], " IN_BUFFER),
         1},
        {V3(-1) "buffer_atomic_umin_x2 v[2:3], " IN_BUFFER "\n buffer_atomic_smin_x2 v[2:3], " IN_BUFFER
                "glc\n s_waitcnt 0\n v_mov_b32 v1, v3",
         1},
        {PAIR(0x8192a3b4, 5) "v_mov_b32 v4, -1\n v_mov_b32 v5, -1\n" LOW("buffer_atomic_cmpswap_x2 v[2:5], " IN_BUFFER),
         -1U},
        {OLD(0x11112222) "buffer_load_short_d16_hi v1, " IN_BUFFER, 0xa3b42222},
        {"buffer_load_sbyte_d16 v1, " IN_BUFFER "offset:3", 0xa3b4ff81},
        {"buffer_store_byte_d16_hi v1, " IN_BUFFER "offset:5\n buffer_load_dword v1, " IN_BUFFER "offset:4", 0xb405},
        {PAIR(-1, 1) "ds_write_b64 v0, v[2:3]\n ds_add_u64 v0, v[2:3]\n" HIGH("ds_max_rtn_i64 v[4:5], v0, v[2:3]"), 3},
        {"ds_read_u8_d16_hi v1, v0", 0xfe0003},
        {V2(1.0) "ds_write_b32 v0, v2\n ds_add_f32 v0, v2\n ds_add_rtn_f32 v1, v0, v2", 0x40000000},
    };
    uint64_t data[2] = {0};
    Setup setup = {.lanes = 1, .lds = 8, .resource = &(SimResource){.data = data, .size = sizeof data}};
    expect_on_both(setup, examples, COUNT_OF(examples));
    expect_offences(setup, &(Offence){"buffer_atomic_or_x2 v[2:3], " IN_BUFFER "offset:4", "misaligned"}, 1);
}

Test(wide, formatted_channels_go_two_to_a_register)
{
    static const Example examples[] = {
        {"buffer_load_format_d16_xy v1, v0, s[16:19], 0 idxen", 0xc0003c00},
        {PAIR(0x38004400, 0) "buffer_store_format_d16_xyzw v[2:3], v0, s[16:19], 0 idxen\n" HIGH(
             "buffer_load_format_xy v[4:5], v0, s[16:19], 0 idxen"),
         0x3f000000},
    };
    float texel[4] = {1, -2};
    SimResource resource = {
        .type = SIM_STORAGE_TEXEL_BUFFER, .data = texel, .size = sizeof texel, .format = SIM_RGBA32F};
    expect_examples((Setup){.lanes = 1, .resource = &resource}, examples, COUNT_OF(examples));

    resource.type = SIM_SAMPLED_IMAGE;
    expect_on_both((Setup){.lanes = 1, .resource = &resource},
                   &(Example){"image_load v1, v0, s[16:23] dmask:6 dim:SQ_RSRC_IMG_1D d16", 0x3800}, 1);
}
