/* Buffers, scalar loads, LDS, global memory and scratch. */
#include "tests/sim/suite/harness.h"

#define LOADED(code, value) code "\n s_waitcnt 0\n v_mov_b32 v1, " value
#define V4(value) "v_mov_b32 v4, " #value "\n"
#define IN_ONE_LANE(code) "s_mov_b32 exec_lo, 1\n" code "\n s_mov_b32 exec_lo, -1\n"
#define SET_FLAT_SCRATCH                                                                         \
    "s_add_u32 s2, s2, s8\n s_addc_u32 s3, s3, 0\n s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s2\n" \
    "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s3\n"

Test(memory, buffer_bounds_apply_to_each_dword)
{
    static const Example examples[] = {
        {LOADED("buffer_load_dwordx4 v[4:7], off, s[16:19], 0 offset:4", "v5"), 0x8033},
        {"v_or_b32 v1, v6, v7", 0},
        {LOADED("s_buffer_load_dwordx4 s[32:35], s[16:19], 4", "s33"), 0x8033},
        {"v_or_b32 v1, s34, s35", 0},
        {LOADED("s_mov_b32 s32, 6\n s_buffer_load_dword s32, s[16:19], s32", "s32"), 22},
        {V2(-4) "buffer_load_dword v1, v2, s[16:19], 0 offen offset:8", 22},
        {LOADED("s_mov_b32 s32, -4\n s_buffer_load_dword s32, s[16:19], s32 offset:8", "s32"), 0},
        {"buffer_load_sshort v1, off, s[16:19], 8", 0xffff8033},
        {"buffer_load_ubyte v1, off, s[16:19], 0 offset:9", 0x80},
        {V2(7) V3(8) "buffer_store_dwordx2 v[2:3], off, s[16:19], 0 offset:8\n"
                     "buffer_load_dword v1, off, s[16:19], 0 offset:8",
         7},
        {"buffer_atomic_add v2, off, s[16:19], 0\n buffer_load_dword v1, off, s[16:19], 0", 11 + 32 * 7},
        {V2(5) V3(22) IN_ONE_LANE("buffer_atomic_cmpswap v[2:3], off, s[16:19], 0 offset:4 glc")
             LOADED("s_waitcnt 0\n v_readlane_b32 s32, v2, 0", "s32"),
         22},
        {"buffer_load_dword v1, off, s[16:19], 0 offset:4", 5},
        {V2(1) LOADED("buffer_atomic_add v2, off, s[16:19], 0 offset:12 glc", "v2"), 0},
        {V2(8) "global_load_dword v1, v2, s[16:17] offset:-4", 5},
        {V2(s16) V3(s17) "global_load_dword v1, v[2:3], off offset:8", 7},
        {LOADED("s_load_dword s32, s[0:1], 80", "s32"), 1234},
        {LOADED("s_load_dword s32, s[0:1], 64", "s32"), 1},
    };
    uint32_t data[] = {11, 22, 0x8033, 44};
    SimResource buffer = {.type = SIM_STORAGE_BUFFER, .data = data, .size = 12};
    expect_examples((Setup){.resource = &buffer, .push = 1234}, examples, COUNT_OF(examples));
    cr_expect_eq(data[3], 44);
}

Test(memory, texel_buffers_convert_and_check_the_index)
{
    static const Example examples[] = {
        {V2(1) LOADED("buffer_load_format_xyzw v[4:7], v2, s[16:19], 0 idxen", "v5"), 0x3f800000},
        {V2(2) "buffer_load_format_x v1, v2, s[16:19], 0 idxen", 0},
        {V2(0) V4(0.5) "buffer_store_format_xyzw v[4:7], v2, s[16:19], 0 idxen\n"
                       "buffer_load_format_x v1, v2, s[16:19], 0 idxen",
         0x3f008081},
    };
    uint32_t data[] = {0, 0x3300ff00};
    SimResource buffer = {.type = SIM_STORAGE_TEXEL_BUFFER, .data = data, .size = sizeof data, .format = SIM_RGBA8};
    expect_examples((Setup){.resource = &buffer}, examples, COUNT_OF(examples));
    cr_expect_eq(data[0], 0x3300ff80);
}

Test(memory, lds_reads_writes_and_atomics)
{
    static const Example examples[] = {
        {V2(0) V3(5) V4(6) "ds_write2_b32 v2, v3, v4 offset0:1 offset1:64\n ds_read_b32 v1, v2 offset:4", 5},
        {LOADED("ds_read2st64_b32 v[6:7], v2 offset1:1", "v7"), 6},
        {LOADED("ds_write_b64 v2, v[3:4] offset:24\n ds_read_b128 v[8:11], v2 offset:16", "v11"), 6},
        {"ds_write_b32 v2, v3 offset:512\n ds_read_b32 v1, v2 offset:512", 0},
        {"v_mov_b32 v5, -4\n ds_read_b32 v1, v5 offset:8", 5},
        {"ds_add_u32 v2, v4 offset:256\n ds_read_b32 v1, v2 offset:256", 33 * 6},
        {"ds_cmpst_b32 v2, v3, v4 offset:4\n ds_read_b32 v1, v2 offset:4", 6},
        {"ds_min_i32 v2, v5 offset:4\n ds_max_rtn_u32 v1, v2, v3 offset:4", -4U},
        {"ds_read_i8 v1, v2 offset:4", -4U},
        {"ds_write_b32 v2, v2\n ds_inc_u32 v2, v3\n ds_read_b32 v1, v2", 32 % 6},
    };
    expect_examples((Setup){.lds = 512}, examples, COUNT_OF(examples));
}

Test(memory, scratch_is_private_to_a_lane_in_each_addressing_mode)
{
    Outcome outcome = run_assembly((Setup){.lanes = 64, .scratch = 16}, SET_FLAT_SCRATCH V2(12) //
                                   "s_mov_b32 s32, 4\n scratch_store_dword off, v0, off offset:8\n"
                                   "scratch_load_dword v3, v2, off offset:-4\n"
                                   "scratch_load_dwordx2 v[4:5], off, s32\n s_waitcnt vmcnt(0)\n put v3\n put v5");
    for (uint32_t lane = 0; lane < 64; lane++)
        cr_expect(outcome.rows[0][lane] == lane && outcome.rows[1][lane] == lane, "lane %u", lane);
}

Test(memory, stray_accesses_are_errors)
{
    static const Offence offences[] = {
        {V2(16) "global_load_dword v1, v2, s[16:17]", "4 bytes at offset 16 of set 0 binding 1, which has 16"},
        {V2(0) V3(0) "global_load_dword v1, v[2:3], off", "address 0x0 is unmapped"},
        {"s_load_dwordx2 s[32:33], s[0:1], 84", "offset 88 of the kernarg segment"},
        {"s_load_dword s32, s[0:1], -4", "negative"},
        {"buffer_store_dword v0, off, s[16:19], 0", "read-only"},
        {"buffer_load_dword v1, off, s[16:19], 16", "soffset"},
        {"buffer_load_dword v1, off, s[4:7], 0", "not a buffer descriptor"},
        {"buffer_atomic_add v0, off, s[12:15], 0 offset:2", "misaligned"},
        {"put v0\n s_waitcnt_vscnt null, 0\n s_buffer_load_dword s32, s[12:15], 8", "scalar cache"},
        {V2(4) "ds_read_b64 v[4:5], v2", "not aligned to 8"},
        {V2(8) "ds_write_b96 v2, v[4:6]", "not aligned to 16"},
        {"scratch_load_dword v1, off, off", "FLAT_SCRATCH"},
        {SET_FLAT_SCRATCH "scratch_load_dwordx2 v[2:3], off, off offset:12", "past the 16 declared bytes"},
        {SET_FLAT_SCRATCH V2(-4) "scratch_load_dword v1, v2, off offset:8", "past the 16 declared bytes"},
    };
    uint32_t data[4] = {0};
    SimResource buffer = {.type = SIM_UNIFORM_BUFFER, .data = data, .size = sizeof data};
    expect_offences((Setup){.resource = &buffer, .lds = 64, .scratch = 16}, offences, COUNT_OF(offences));
}

Test(memory, addtid_addresses_lds_by_m0_and_the_lane)
{
    Outcome outcome = run_assembly((Setup){.wave = 64, .lds = 512},
                                   "s_mov_b32 m0, 8\n ds_write_addtid_b32 v0 offset:4\n ds_read_b32 v1, v31 offset:12\n"
                                   "s_mov_b32 m0, 0\n ds_read_addtid_b32 v2 offset:16\n s_waitcnt 0\n put v1\n put v2");
    cr_expect(outcome.rows[0][40] == 40 && outcome.rows[1][40] == 41);
}

Test(memory, append_and_consume_count_the_active_lanes)
{
    Outcome outcome =
        run_assembly((Setup){.lanes = 5, .lds = 8},
                     "v_mov_b32 v1, 0\n ds_write_b32 v1, v1 offset:4\n ds_append v2 offset:4\n ds_append v2 offset:4\n"
                     "ds_consume v3 offset:4\n ds_read_b32 v4, v1 offset:4\n s_waitcnt 0\n put v2\n put v3\n put v4");
    cr_expect(outcome.rows[0][4] == 5 && outcome.rows[1][4] == 10 && outcome.rows[2][4] == 5);
}
