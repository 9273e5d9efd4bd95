/* What RDNA3 does differently in a kernel. */
#include "tests/sim/suite/harness.h"

#define LOAD(vgpr) "buffer_load_b32 " #vgpr ", v31, s[12:15], null offen\n"

Test(rdna3, new_forms_and_opcodes)
{
    static const Example examples[] = {
        {"s_mov_b32 m0, 5\n s_mov_b32 null, 6\n s_delay_alu instid0(SALU_CYCLE_1)\n v_add_nc_u32 v1, m0, null", 5},
        {OLD(1) V2(2) "v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1\n v_lshl_or_b32 v1, v1, 4, v2", 0x21},
        {V2(2.0) V3(4.0) "v_dual_mul_f32 v4, v2, v2 :: v_dual_fmamk_f32 v1, v3, 0x40400000, v2", 0x41600000},
        {OLD(0x1234) V2(0x40003c00) "v_add_f16 v1.h, v2.h, v2.l", 0x42001234},
        {"v_fmac_f16_e64 v1.h, -v2.h, v2.l", 0x3c001234},
        {"v_swap_b16 v1.l, v1.h", 0x12343c00},
        {"v_cndmask_b16 v1.l, 0, -v2.h, exec_lo", 0x1234c000},
        {"v_cvt_i32_i16 v1, v1.l", 0xffffc000},
        {V2(0xff02) V3(0xffff) "v_dot4_i32_iu8 v1, v2, v3, 1 neg_lo:[1,0,0]", 256},
        {"v_maxmin_i32 v1, -3, 7, 5", 5},
        {"v_xor3_b32_e64_dpp v1, v0, v0, 4 row_xmask:3 row_mask:0xf bank_mask:0xf", 7},
        {V2(7) V3(9) "ds_store_b32 v31, v2\n ds_cmpstore_b32 v31, v3, v2\n ds_load_b32 v1, v31", 9},
        {"s_mov_b32 s32, 4\n" V2(8) "scratch_store_b32 v2, v3, s32 offset:-4\n scratch_load_b32 v1, off, off offset:8",
         9},
        {"v_permlane64_b32 v1, v0", 9},
    };
    expect_examples((Setup){.rdna3 = true, .lds = 128, .scratch = 16}, examples, COUNT_OF(examples));
    expect_examples((Setup){.rdna3 = true, .wave = 64},
                    &(Example){"v_permlane64_b32 v1, v0\n v_xor_b32 v1, v1, v0", 32}, 1);
}

Test(rdna3, rules)
{
    static const Offence offences[] = {
        {LOAD(v1) LOAD(v2) "s_waitcnt vmcnt(1)\n put v1\n put v2", "reads v2"},
        {LOAD(v1) "v_dual_mov_b32 v3, v2 :: v_dual_mov_b32 v4, v1", ":: v_mov_b32 v4, v1: reads v1"},
        {"s_mov_b32 exec_lo, 1\n" LOAD(v1) "s_mov_b32 exec_lo, 2\n v_mov_b32 v1, 5", "overwrites v1"},
        {"v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v32, v3", "v32 is beyond"},
        {".long 0xca100102, 0x01040106", "source 0 from one VGPR bank"},
        {".long 0xc8800502, 0x01040f05, 0x1234", "source 2 from one VGPR bank"},
        {".long 0xca500602, 0x01040003", "3 scalars on the constant bus"},
        {".long 0x7e0202f9, 0x00061602", "no SDWA"},
        {"v_mov_b32 v2, 3\n s_mov_b32 s32, 1\n scratch_load_u8 v1, v2, s32", "carry out of bit 1"},
        {"s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n v_mov_b32 v1, 0", "given up its VGPRs"},
        {"s_or_b32 s15, s15, 1 << 24\n put 0", "not a buffer descriptor"},
    };
    expect_offences((Setup){.rdna3 = true, .scratch = 16}, offences, COUNT_OF(offences));
    expect_offences((Setup){.rdna3 = true, .wave = 64}, &(Offence){".long 0xca100102, 0x01040103", "needs wave32"}, 1);
}

Test(rdna3, an_image_address_ends_in_a_run)
{
    uint32_t texels[] = {0, 0, 0, 0xff};
    SimResource image = {.type = SIM_COMBINED_IMAGE_SAMPLER,
                         .data = texels,
                         .size = sizeof texels,
                         .format = SIM_RGBA8,
                         .image = {SIM_2D, 2, 2}};
    static const Example example = {
        V2(0) V3(1.0) "v_mov_b32 v4, 1.0\n"
                      "image_sample_d v1, [v2, v2, v2, v2, v[3:4]], s[16:23], s[24:27] dmask:1 dim:SQ_RSRC_IMG_2D",
        0x3f800000};
    expect_examples((Setup){.rdna3 = true, .resource = &image}, &example, 1);
}
