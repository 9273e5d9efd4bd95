/* What the simulator must reject, each beside the nearest code that it must accept. */
#include "tests/sim/suite/harness.h"

#include <stdlib.h>

#define LOAD(vgpr) "buffer_load_dword " #vgpr ", v31, s[12:15], 0 offen\n"
#define SCALAR_LOAD(sgpr) "s_load_dword " #sgpr ", s[0:1], 64\n"
#define LDS_READ(vgpr) "ds_read_b32 " #vgpr ", v31\n"
#define READ_OTHER_WAVE "v_xor_b32 v2, 128, v31\n ds_read_b32 v1, v2\n s_waitcnt lgkmcnt(0)\n put v1"

Test(rules, a_register_is_unusable_before_its_wait)
{
    static const Offence offences[] = {
        {LOAD(v1) "v_mov_b32 v2, v1", "v_mov_b32 v2, v1: reads v1 before its load is waited for (vmcnt)"},
        {LOAD(v1) "v_mov_b32 v1, 0", "overwrites v1"},
        {LOAD(v1) LOAD(v2) "s_waitcnt vmcnt(1)\n put v2", "reads v2"},
        {LOAD(v1) "put v0\n s_waitcnt vmcnt(1)\n put v1", "reads v1"},
        {LOAD(v1) "s_waitcnt lgkmcnt(0)\n s_mov_b32 exec_lo, 0\n v_readlane_b32 s32, v1, 0", "reads v1"},
        {LOAD(v1) LDS_READ(v1), "overwrites v1"},
        {LDS_READ(v1) SCALAR_LOAD(s32) "s_waitcnt lgkmcnt(1)\n put v1", "reads v1"},
        {SCALAR_LOAD(s32) SCALAR_LOAD(s33) "s_waitcnt lgkmcnt(1)\n put s32", "reads s32"},
        {SCALAR_LOAD(s32) SCALAR_LOAD(s32), "overwrites s32"},
        {SCALAR_LOAD(vcc_lo) "s_cbranch_vccz 0", "reads vcc_lo"},
    };
    expect_offences((Setup){.lds = 256}, offences, COUNT_OF(offences));
}

Test(rules, a_wait_that_is_just_enough_is_accepted)
{
    static const Example examples[] = {
        {LOAD(v1) LOAD(v2) "s_waitcnt vmcnt(1)\n v_add_nc_u32 v1, 5, v1", 5},
        {LOAD(v1) LOAD(v1), 5},
        {"s_mov_b32 exec_lo, 1\n" LOAD(v1) "s_mov_b32 exec_lo, -2\n v_mov_b32 v1, 5\n s_mov_b32 exec_lo, -1", 5},
        {"ds_write_b32 v31, v1\n" LDS_READ(v2) SCALAR_LOAD(s32) LDS_READ(v3) "s_waitcnt lgkmcnt(1)\n v_mov_b32 v1, v2",
         5},
        {"s_clause 1\n" LOAD(v2) LOAD(v1), 5},
    };
    expect_examples((Setup){.lds = 256}, examples, COUNT_OF(examples));
}

/* The assembler refuses most of these, so they are given as words. */
Test(rules, invalid_instructions_are_errors)
{
    static const Offence offences[] = {
        {".long 0xffffffff", "pc 0x1c: unknown instruction 0xffffffff"},
        {".long 0x86000000", "SOP2 opcode 0xc"},
        {"s_code_end", "s_code_end"},
        {"s_branch 0x7000", "left the code"},
        {"v_mov_b32 v32, 0", "v32 is beyond the 32 declared"},
        {"s_mov_b32 m0, 31\n v_movrels_b32 v1, v1", "v32 is beyond"},
        {"s_mov_b32 s50, 0", "51 SGPRs are beyond the 50"},
        {"s_mov_b32 s48, 0\n s_mov_b32 vcc_lo, 0", "49 SGPRs and VCC's two"},
        {"s_mov_b32 ttmp0, 0", "operand code 108"},
        {".long 0xbe810480", "s[1:2] is misaligned"},
        {".long 0xf4080080, 0xfa000000", "s[2:5] is misaligned"},
        {".long 0xd54b0001, 0x000c0401", "3 scalars on the constant bus"},
        {".long 0xd54b0001, 0x03fc0401, 0x12345678", "3 scalars on the constant bus"},
        {".long 0xd6ff0002, 0x00000401", "2 scalars on the constant bus, which carries 1"},
        {".long 0xd5250001, 0x20020100", "no float"},
        {".long 0xd5690001 | 1 << 15, 0x00020100", "no clamp"},
        {".long 0x7e0202fa, 0xff014200", "DPP control 0x142"},
        {".long 0xf4000800 | 1 << 15, 0xfa000000", "reserved bits"},
        {"buffer_store_dword v0, off, s[12:15], 0 dlc", "dlc"},
        {"s_clause 1\n" LOAD(v1) SCALAR_LOAD(s32), "clause"},
        {"spin: s_branch spin", "budget of 1000"},
    };
    expect_offences((Setup){.budget = 1000}, offences, COUNT_OF(offences));
}

Test(rules, what_is_not_set_at_entry_is_junk)
{
    Outcome outcome = run_assembly((Setup){.lanes = 16, .lds = 64},
                                   LDS_READ(v3) "s_waitcnt 0\n put v3\n put v5\n v_readlane_b32 s32, v0, 20\n put s32\n"
                                                "put s40\n put exec_lo");
    for (unsigned row = 0; row < 4; row++)
        cr_expect_gt(outcome.rows[row][0], 1024, "row %u", row);
    cr_expect_neq(outcome.rows[1][0], outcome.rows[1][1]);
    cr_expect_eq(outcome.rows[4][0], 0xffff);
}

Test(rules, workgroup_info_counts_the_waves)
{
    Outcome outcome = run_assembly((Setup){.lanes = 70, .groups = 3}, "put s7\n put s4");
    cr_expect_eq(field(outcome.rows[0][69], 5, 0), 3);
    cr_expect_eq(field(outcome.rows[0][69], 24, 20), 2);
    cr_expect_eq(outcome.rows[1][0], 2);
    cr_expect_eq(outcome.result.executed, 3 * 3 * 12);
}

Test(rules, a_missing_barrier_shows)
{
    Setup setup = {.lanes = 64, .lds = 256};
    Outcome with = run_assembly(setup, "ds_write_b32 v31, v0\n s_waitcnt lgkmcnt(0)\n s_barrier\n" READ_OTHER_WAVE);
    Outcome without = run_assembly(setup, "ds_write_b32 v31, v0\n s_waitcnt lgkmcnt(0)\n" READ_OTHER_WAVE);
    cr_expect(with.rows[0][0] == 32 && with.rows[0][32] == 0);
    cr_expect_neq(without.rows[0][0], 32);

    static const Offence offences[] = {
        {"ds_write_b32 v31, v0\n s_barrier\n" READ_OTHER_WAVE, "no wait (lgkmcnt) before s_barrier"},
        {"put v0\n s_waitcnt 0\n s_barrier\n buffer_load_dword v1, off, s[12:15], 0",
         "no wait (vscnt) before s_barrier"},
    };
    expect_offences(setup, offences, COUNT_OF(offences));
}

Test(rules, on_one_compute_unit_a_write_need_only_be_issued_before_a_barrier)
{
    static const Offence issued = {"ds_write_b32 v31, v0\n s_waitcnt_depctr 0xffe3\n s_barrier\n" READ_OTHER_WAVE,
                                   "no wait"};
    Setup setup = {.lanes = 64, .lds = 256};
    expect_offences(setup, &issued, 1);
    setup.directives = ".amdhsa_workgroup_processor_mode 0";
    cr_expect_eq(run_assembly(setup, issued.code).rows[0][0], 32);
}

Test(rules, a_wave_that_spins_on_another_lets_it_run)
{
    Outcome outcome = run_assembly((Setup){.lanes = 64}, "s_bitcmp1_b32 s7, 20\n s_cbranch_scc1 signal\n"
                                                         "spin: buffer_load_dword v1, off, s[12:15], 0 offset:128 glc\n"
                                                         "s_waitcnt vmcnt(0)\n v_cmp_eq_u32 vcc_lo, 0, v1\n"
                                                         "s_cbranch_vccnz spin\n signal: put 7");
    cr_expect_eq(outcome.rows[0][0], 7);
}

Test(rules, a_long_branch_lands_on_its_label)
{
    Outcome outcome =
        run_assembly((Setup){0}, "s_getpc_b64 s[32:33]\n from: s_add_u32 s32, s32, to - from\n"
                                 "s_addc_u32 s33, s33, 0\n s_setpc_b64 s[32:33]\n s_code_end\n to: put 7");
    cr_expect_eq(outcome.rows[0][0], 7);
}

Test(rules, the_trace_shows_each_instruction_and_its_values)
{
    char *text;
    size_t size;
    FILE *trace = open_memstream(&text, &size);
    run_assembly((Setup){.lanes = 2, .trace = trace}, "v_add_nc_u32 v1, 10, v0\n s_add_u32 s32, -1, 2");
    fclose(trace);
    cr_expect(strstr(text, "wave 0, pc 0x1c: v_add_nc_u32 v1, 0xa, v0\n    v1 = a b . ."), "%s", text);
    cr_expect(strstr(text, "    s32 = 1\n    scc = 1\n"), "%s", text);
    free(text);
}
