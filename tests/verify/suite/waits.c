/* Wait counters. Each fault has a near miss beside it. */
#include "tests/verify/suite/harness.h"

#define LOAD(v) "buffer_load_dword " v ", off, s[0:3], 0;"
#define SAMPLE(v) "image_sample_lz " v ", v[20:21], s[8:15], s[0:3] dmask:1 dim:SQ_RSRC_IMG_2D;"
#define STORE(v) "buffer_store_dword " v ", off, s[0:3], 0;"
#define LDS(v) "ds_read_b32 " v ", v20;"
#define SCALAR(s) "s_load_dword " s ", s[0:1], 0;"
#define USE(r) "v_mov_b32 v30, " r ";"
#define SET(v) "v_mov_b32 " v ", 0;"
#define VM(n) "s_waitcnt vmcnt(" #n ");"
#define LGKM(n) "s_waitcnt lgkmcnt(" #n ");"
#define EXP(n) "s_waitcnt expcnt(" #n ");"
#define IF(mask, skip) "s_mov_b32 " mask ", exec_lo; v_cmpx_eq_u32 v10, v11; s_cbranch_execz " skip "f;"
#define ELSE(mask, here, skip) here ": s_andn2_b32 exec_lo, " mask ", exec_lo; s_cbranch_execz " skip "f;"
#define END_IF(mask, here) here ": s_mov_b32 exec_lo, " mask ";"

static const char *const targets[] = {"gfx1030", "gfx1100"};

static VerifyStage compute(const char *target)
{
    return harness_stage(target, VERIFY_COMPUTE, 32);
}

Test(waits, vector_loads_return_in_order)
{
    static const Case cases[] = {
        {LOAD("v1") USE("v1"), "vmcnt v_mov_b32"},
        {LOAD("v1") SET("v1"), "vmcnt v_mov_b32"},
        {LOAD("v1") USE("v2"), ""},
        {LOAD("v1") VM(0) USE("v1"), ""},
        {LOAD("v1") LGKM(0) USE("v1"), "vmcnt v_mov_b32"},
        {LOAD("v1") "s_waitcnt_vmcnt null, 0;" USE("v1"), ""},
        {LOAD("v1") "s_waitcnt_vscnt null, 0;" USE("v1"), "vmcnt v_mov_b32"},
        {LOAD("v1") SAMPLE("v2") VM(1) USE("v1"), ""},
        {LOAD("v1") SAMPLE("v2") VM(1) USE("v2"), "vmcnt v_mov_b32"},
        {LOAD("v1") STORE("v2") VM(1) USE("v1"), "vmcnt v_mov_b32"},
        {LOAD("v1") ".rept 17;" LOAD("v2") ".endr;" VM(17) USE("v1"), ""},
        {LOAD("v1") ".rept 16;" LOAD("v2") ".endr;" VM(17) USE("v1"), "vmcnt v_mov_b32"},
        {LOAD("v1") ".rept 300;" LOAD("v2") ".endr;" VM(62) USE("v1"), ""},
        {LOAD("v1") LOAD("v1") VM(0), ""},
        {LOAD("v1") LOAD("v1") VM(1) USE("v1"), "vmcnt v_mov_b32"},
        {LOAD("v1") SAMPLE("v1"), "vmcnt image_sample_lz"},
        {LOAD("v21") SAMPLE("v1"), "vmcnt image_sample_lz"},
        {LOAD("v22") SAMPLE("v1"), ""},
        {STORE("v1") SET("v1"), ""},
        {"buffer_atomic_add v1, off, s[0:3], 0 glc;" USE("v1"), "vmcnt v_mov_b32"},
        {"buffer_atomic_add v1, off, s[0:3], 0;" SET("v1"), ""},
        {"buffer_atomic_cmpswap v[1:2], off, s[0:3], 0 glc;" SET("v2"), ""},
        {"flat_load_dword v1, v[2:3];" VM(0) USE("v1"), "lgkmcnt v_mov_b32"},
        {"flat_load_dword v1, v[2:3];" LGKM(0) USE("v1"), "vmcnt v_mov_b32"},
    };
    for (size_t i = 0; i < COUNT(targets); i++)
        harness_check(compute(targets[i]), cases, COUNT(cases));
}

Test(waits, samples_overtake_loads_unless_memory_is_ordered)
{
    VerifyStage stage = compute("gfx1030");
    stage.resources = &(VerifyResources){.vgprs = 32, .sgprs = 16, .unordered_memory = true};
    CHECK(stage, {
                     {LOAD("v1") SAMPLE("v2") VM(1) USE("v1"), "vmcnt v_mov_b32"},
                     {LOAD("v1") LOAD("v2") VM(1) USE("v1"), ""},
                 });
}

Test(waits, scalar_loads_return_in_any_order)
{
    static const Case cases[] = {
        {SCALAR("s4") "s_mov_b32 s5, s4", "lgkmcnt s_mov_b32"},
        {SCALAR("s4") "s_mov_b32 s4, 0", "lgkmcnt s_mov_b32"},
        {SCALAR("s4") LGKM(0) USE("s4"), ""},
        {SCALAR("s4") SCALAR("s5") LGKM(1) USE("s4"), "lgkmcnt v_mov_b32"},
        {SCALAR("s4") LDS("v1") LGKM(1) USE("s4"), "lgkmcnt v_mov_b32"},
        {SCALAR("vcc_lo") "s_cbranch_vccz 1f; 1:", "lgkmcnt s_cbranch_vccz"},
        {SCALAR("vcc_lo") "v_div_fmas_f32 v0, v1, v2, v3", "lgkmcnt v_div_fmas_f32"},
        {SCALAR("vcc_hi") "v_div_fmas_f32 v0, v1, v2, v3", ""},
        {SCALAR("s11") SAMPLE("v1"), "lgkmcnt image_sample_lz"},
        {LDS("v1") LDS("v2") LGKM(1) USE("v1"), ""},
        {LDS("v1") LDS("v2") SCALAR("s4") LGKM(1) USE("v1"), ""},
        {LDS("v1") SCALAR("s4") LGKM(1) USE("v1"), "lgkmcnt v_mov_b32"},
        {LDS("v1") "ds_write_b32 v2, v3;" LGKM(1) USE("v1"), ""},
        {LDS("v1") LDS("v1"), ""},
        {"ds_swizzle_b32 v1, v2;" USE("v1"), "lgkmcnt v_mov_b32"},
        {LDS("v0") "v_add_f64 v[2:3], 0x40590000, v[4:5]", ""},
    };
    for (size_t i = 0; i < COUNT(targets); i++)
        harness_check(compute(targets[i]), cases, COUNT(cases));
    CHECK(compute("gfx1030"), {
                                  {SCALAR("s4") SCALAR("s4"), "lgkmcnt s_load_dword"},
                                  {LDS("v1") LOAD("v1"), "lgkmcnt buffer_load_dword"},
                                  {SCALAR("s4") "s_waitcnt_lgkmcnt s9, 0;" USE("s4"), "lgkmcnt v_mov_b32"},
                              });
    CHECK(compute("gfx1100"),
          {{"s_sendmsg_rtn_b32 s4, sendmsg(MSG_RTN_GET_DOORBELL);" USE("s4"), "lgkmcnt v_mov_b32"}});
}

Test(waits, every_path_needs_its_wait)
{
#define FAR(label) "s_getpc_b64 s[6:7]; 9: s_add_u32 s6, s6, " label " - 9b; s_addc_u32 s7, s7, "
    CHECK(compute("gfx1030"),
          {
              {LOAD("v1") "s_cbranch_scc0 1f;" VM(0) "1:" USE("v1"), "vmcnt v_mov_b32"},
              {LOAD("v1") "s_cbranch_scc0 1f;" VM(0) "s_branch 2f; 1:" VM(0) "2:" USE("v1"), ""},
              {LOAD("v1") "s_cbranch_scc0 1f;" LOAD("v2") "1:" VM(1) USE("v1"), "vmcnt v_mov_b32"},
              {"1:" USE("v1") LOAD("v1") "s_cbranch_scc0 1b", "vmcnt v_mov_b32"},
              {"1:" VM(0) USE("v1") LOAD("v1") "s_cbranch_scc0 1b", ""},
              {"1:" USE("v1") "2: s_cbranch_scc0 1b;" LOAD("v1") "s_cbranch_scc0 2b", "vmcnt v_mov_b32"},
              {LOAD("v1") "s_branch 1f;" USE("v1") "1:", ""},
              {LOAD("v1") FAR("1f") "0; s_setpc_b64 s[6:7];" VM(0) "1:" USE("v1"), "vmcnt v_mov_b32"},
              {LOAD("v1") FAR("1f") "0; s_setpc_b64 s[6:7];" USE("v1") "1:" VM(0) USE("v1"), ""},
              {"1:" USE("v1") LOAD("v1") FAR("1b") "-1; s_setpc_b64 s[6:7]", "vmcnt v_mov_b32"},
          });
}

Test(waits, a_load_holds_only_its_own_lanes_before_gfx11)
{
#define THEN_LOAD IF("s20", "1") LOAD("v1") ELSE("s20", "1", "2")
    CHECK(compute("gfx1030"),
          {
              {THEN_LOAD SET("v1") END_IF("s20", "2") VM(0) USE("v1"), ""},
              {THEN_LOAD SET("v1") END_IF("s20", "2") USE("v1"), "vmcnt v_mov_b32"},
              {THEN_LOAD "v_mov_b32_dpp v2, v1 row_shl:1;" END_IF("s20", "2"), "vmcnt v_mov_b32"},
              {THEN_LOAD "v_readlane_b32 s4, v1, 0;" END_IF("s20", "2"), "vmcnt v_readlane_b32"},
              {THEN_LOAD "s_wqm_b32 exec_lo, exec_lo;" SET("v1") END_IF("s20", "2"), "vmcnt v_mov_b32"},
              {THEN_LOAD "s_or_saveexec_b32 s21, -1;" SET("v1") END_IF("s20", "2"), "vmcnt v_mov_b32"},
              {THEN_LOAD "s_mov_b32 s21, exec_lo; v_readlane_b32 s21, v9, 0; s_mov_b32 exec_lo, s21;" SET("v1") "2:",
               "vmcnt v_mov_b32"},
              {LOAD("v1") IF("s20", "1") ELSE("s20", "1", "2") SET("v1") END_IF("s20", "2"), "vmcnt v_mov_b32"},
              {IF("s20", "1") IF("s21", "3") LOAD("v1") ELSE("s21", "3", "4") SET("v1") END_IF("s21", "4")
                   ELSE("s20", "1", "2") SET("v1") END_IF("s20", "2"),
               ""},
              {"3:" IF("s20", "1") SET("v1") ELSE("s20", "1", "2") LOAD("v1") END_IF("s20", "2") "s_cbranch_scc0 3b",
               "vmcnt v_mov_b32"},
          });
    CHECK(compute("gfx1100"), {{THEN_LOAD SET("v1") END_IF("s20", "2"), "vmcnt v_mov_b32"}});

#define WIDE_THEN "s_and_saveexec_b64 s[20:21], vcc; s_xor_b64 s[20:21], exec, s[20:21];" LOAD("v1")
    CHECK(harness_stage("gfx1030", VERIFY_COMPUTE, 64),
          {
              {WIDE_THEN "s_mov_b64 exec, s[20:21];" SET("v1"), ""},
              {WIDE_THEN "s_mov_b32 s21, -1; s_mov_b64 exec, s[20:21];" SET("v1"), "vmcnt v_mov_b32"},
              {WIDE_THEN "s_mov_b32 exec_lo, s20;" SET("v1"), "vmcnt v_mov_b32"},
          });
}

Test(waits, a_wave_with_lanes_runs_one_arm_at_least)
{
#define BOTH_WAIT SCALAR("s4") IF("s20", "1") LGKM(0) ELSE("s20", "1", "2") LGKM(0) END_IF("s20", "2")
    CHECK(compute("gfx1030"),
          {
              {BOTH_WAIT USE("s4"), ""},
              {BOTH_WAIT "s_mov_b32 s4, 0", ""},
              {"s_mov_b32 exec_lo, 0;" BOTH_WAIT "s_mov_b32 s4, 0", "lgkmcnt s_mov_b32"},
              {"s_mov_b32 exec_lo, 0;" BOTH_WAIT "v_cmp_eq_u32 s4, v0, v1", "lgkmcnt v_cmp_eq_u32"},
              {"s_not_b32 exec_lo, exec_lo;" SCALAR("s4") USE("s4"), "lgkmcnt v_mov_b32"},
              {SCALAR("s4") IF("s20", "1") LGKM(0) ELSE("s20", "1", "2") END_IF("s20", "2") USE("s4"),
               "lgkmcnt v_mov_b32"},
              {SCALAR("s4") IF("s20", "1") LGKM(0) END_IF("s20", "1") USE("s4"), "lgkmcnt v_mov_b32"},
          });
}

Test(waits, an_export_holds_its_registers_and_exec)
{
#define COLOUR(n, v) "exp mrt" #n " " v ", off, off, off;"
#define LAST "exp null off, off, off, off done vm"
    CHECK(harness_stage("gfx1030", VERIFY_FRAGMENT, 64),
          {
              {COLOUR(0, "v1") SET("v1") LAST, "expcnt v_mov_b32"},
              {COLOUR(0, "v1") USE("v1") SET("v0") LAST, ""},
              {COLOUR(0, "v1") EXP(0) SET("v1") LAST, ""},
              {COLOUR(0, "v1") COLOUR(1, "v2") EXP(1) SET("v1") LAST, ""},
              {COLOUR(0, "v1") COLOUR(1, "v2") EXP(1) SET("v2") LAST, "expcnt v_mov_b32"},
              {COLOUR(0, "v1") "s_mov_b32 exec_hi, 0;" LAST, "expcnt s_mov_b32"},
              {COLOUR(0, "v1") "v_cmpx_eq_u32 v2, v3;" LAST, "expcnt v_cmpx_eq_u32"},
              {COLOUR(0, "v1") "s_and_saveexec_b64 s[0:1], vcc;" LAST, "expcnt s_and_saveexec_b64"},
              {COLOUR(0, "v1") EXP(0) "s_mov_b64 exec, 0;" LAST, ""},
          });

#define PRIMITIVE "exp prim v0, off, off, off done;"
#define POSITION "exp pos0 v1, v1, v1, v1 done;"
#define PARAMETER(n, v) "exp param" #n " " v ", off, off, off;"
    CHECK(harness_stage("gfx1030", VERIFY_VERTEX, 32),
          {
              {PRIMITIVE POSITION PARAMETER(0, "v2") EXP(1) SET("v1"), "expcnt v_mov_b32"},
              {PRIMITIVE POSITION PARAMETER(0, "v2") PARAMETER(1, "v3") EXP(1) SET("v2"), ""},
          });
}

Test(waits, parameter_loads_count_as_exports)
{
#define LOAD_TWO "lds_param_load v1, attr0.x wait_vdst:15; lds_param_load v2, attr0.y wait_vdst:15;"
    CHECK(harness_stage("gfx1100", VERIFY_FRAGMENT, 32),
          {
              {LOAD_TWO "v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1", ""},
              {LOAD_TWO "v_interp_p10_f32 v3, v2, v0, v2 wait_exp:1", "expcnt v_interp_p10_f32"},
              {LOAD_TWO "v_interp_p10_f32 v3, v2, v0, v2 wait_exp:0;" USE("v1"), ""},
              {LOAD_TWO USE("v1"), "expcnt v_mov_b32"},
              {LOAD_TWO EXP(1) USE("v1"), ""},
              {LOAD_TWO ".rept 6; lds_param_load v4, attr1.x; .endr;" USE("v1"), ""},
              {LOAD_TWO ".rept 6; lds_param_load v4, attr1.x; .endr;" USE("v2"), "expcnt v_mov_b32"},
          });
}

Test(waits, half_registers_belong_to_their_whole_on_gfx11)
{
    CHECK(compute("gfx1100"), {
                                  {LOAD("v1") "v_add_f16 v2.l, v1.h, v3.l", "vmcnt v_add_f16"},
                                  {LOAD("v129") "v_add_f16 v2.l, v1.h, v3.l", ""},
                              });
}

Test(waits, a_barrier_needs_the_lds_drained_in_wgp_mode)
{
    VerifyResources resources = {.vgprs = 32, .sgprs = 16, .has_lds = true, .wgp_mode = true};
    VerifyStage stage = compute("gfx1030");
    stage.resources = &resources;
    CHECK(stage, {
                     {"ds_write_b32 v0, v1; s_barrier", "lgkmcnt s_barrier"},
                     {LDS("v1") "s_barrier", "lgkmcnt s_barrier"},
                     {"ds_write_b32 v0, v1;" LGKM(0) "s_barrier", ""},
                     {"ds_swizzle_b32 v0, v1; s_barrier", ""},
                 });
    resources.wgp_mode = false;
    CHECK(stage, {{"ds_write_b32 v0, v1; s_barrier", ""}});
}
