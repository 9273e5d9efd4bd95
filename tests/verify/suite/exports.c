/* The export protocol. */
#include "tests/verify/suite/harness.h"

#define EXPORT(target) "exp " target " v0, v0, v0, v0;"
#define DONE(target) "exp " target " v0, v0, v0, v0 done;"
#define LAST(target) "exp " target " v0, v0, v0, v0 done vm;"
#define ALLOCATE "s_sendmsg sendmsg(MSG_GS_ALLOC_REQ);"
#define STORE "buffer_store_dword v1, off, s[0:3], 0;"

static VerifyStage stage(const char *target, VerifyKind kind, const VerifyInterface *interface)
{
    return (VerifyStage){.target = target, .kind = kind, .wave = 32, .interface = interface};
}

Test(exports, a_fragment_wave_ends_with_one_done_export)
{
#define NOTHING "exp null off, off, off, off done vm;"
    VerifyInterface two = {.colour_formats = 0x99};
    CHECK(stage("gfx1030", VERIFY_FRAGMENT, &two),
          {
              {EXPORT("mrt0") LAST("mrt1"), ""},
              {EXPORT("mrt0") EXPORT("mrt1"), "export s_endpgm"},
              {"", "export s_endpgm"},
              {EXPORT("mrt0") DONE("mrt1"), "export exp"},
              {"exp mrt0 v0, v0, v0, v0 vm;" DONE("mrt1"), ""},
              {EXPORT("mrt0") LAST("mrt1") LAST("mrt1"), "export exp"},
              {LAST("mrt0"), "export exp"},
              {"s_cbranch_execz 1f;" EXPORT("mrt0") LAST("mrt1") "1:", "export s_endpgm"},
              {"s_cbranch_execz 1f;" EXPORT("mrt0") LAST("mrt1") "s_endpgm; 1:" NOTHING, ""},
              {EXPORT("mrt0") "1:" LAST("mrt1") "s_cbranch_scc0 1b", "export exp"},
          });
    CHECK(stage("gfx1100", VERIFY_FRAGMENT, &two), {
                                                       {EXPORT("mrt0") DONE("mrt1"), ""},
                                                       {EXPORT("dual_src_blend0") DONE("dual_src_blend1"), ""},
                                                       {"exp mrt0 off, off, off, off done", ""},
                                                       {".long 0xf8000890, 0 /* null */", "encoding exp"},
                                                   });
    CHECK(stage("gfx1030", VERIFY_FRAGMENT, &(VerifyInterface){0}), {
                                                                        {"", ""},
                                                                        {NOTHING, ""},
                                                                    });
    CHECK(stage("gfx1030", VERIFY_FRAGMENT, &(VerifyInterface){.discards = true}), {{"", "export s_endpgm"}});
}

Test(exports, targets_and_formats_match_the_registers)
{
#define PACKED "exp mrt0 v0, v0, v1, v1 done compr vm"
    CHECK(stage("gfx1030", VERIFY_FRAGMENT, &(VerifyInterface){.colour_formats = 9}),
          {
              {PACKED, "export exp"},
              {EXPORT("mrt0") LAST("mrt1"), "export exp"},
              {EXPORT("mrtz") LAST("mrt0"), "export exp"},
              {EXPORT("pos0") LAST("mrt0"), "export exp"},
          });
    CHECK(stage("gfx1030", VERIFY_FRAGMENT, &(VerifyInterface){.colour_formats = 4, .exports_depth = true}),
          {
              {EXPORT("mrtz") PACKED, ""},
              {PACKED, "export exp"},
              {EXPORT("mrtz") LAST("mrt0"), "export exp"},
          });
    CHECK(stage("gfx1030", VERIFY_COMPUTE, NULL), {{LAST("mrt0"), "export exp"}});
}

Test(exports, a_vertex_wave_exports_what_its_lanes_have)
{
#define POSITIONS EXPORT("pos0") DONE("pos1")
    VerifyInterface interface = {.position_formats = 0x44, .parameters = 1, .must_allocate = true};
    CHECK(stage("gfx1030", VERIFY_VERTEX, &interface),
          {
              {ALLOCATE DONE("prim") POSITIONS EXPORT("param0"), ""},
              {"s_cbranch_scc0 1f;" ALLOCATE "1: s_cbranch_execz 2f;" DONE("prim") "2: s_cbranch_execz 3f;" POSITIONS
                                                                                   "3:",
               ""},
              {ALLOCATE DONE("prim") "s_cbranch_scc0 1f;" POSITIONS "1:", "export s_endpgm"},
              {ALLOCATE POSITIONS, "export s_endpgm"},
              {ALLOCATE EXPORT("prim") POSITIONS, "export exp"},
              {ALLOCATE DONE("prim") EXPORT("pos0") EXPORT("pos1"), "export s_endpgm"},
              {ALLOCATE DONE("prim") DONE("pos0"), "export exp"},
              {ALLOCATE DONE("prim") POSITIONS EXPORT("pos0"), "export exp"},
              {ALLOCATE DONE("prim") EXPORT("pos2") POSITIONS, "export exp"},
              {ALLOCATE DONE("prim") POSITIONS EXPORT("param1"), "export exp"},
              {DONE("prim") POSITIONS, "export exp"},
              {DONE("prim") ALLOCATE POSITIONS, "export s_sendmsg"},
          });
}

Test(exports, stores_finish_before_pixels_can_start)
{
#define WAIT "s_waitcnt_vscnt null, 0;"
    static const Case cases[] = {
        {DONE("prim") STORE DONE("pos0"), "vscnt exp"},
        {DONE("prim") STORE EXPORT("pos0") WAIT DONE("pos1"), ""},
        {DONE("prim") STORE "s_waitcnt 0;" DONE("pos0"), "vscnt exp"},
        {DONE("prim") DONE("pos0") "buffer_store_format_x v1, off, s[0:3], 0", "export buffer_store_format_x"},
        {DONE("prim") "buffer_atomic_add v1, off, s[0:3], 0 glc;" WAIT DONE("pos0"), "vmcnt exp"},
        {DONE("prim") "scratch_store_dword v1, v2, off;" DONE("pos0"), ""},
    };
    harness_check(stage("gfx1030", VERIFY_VERTEX, NULL), cases, COUNT(cases));
    harness_check(stage("gfx1100", VERIFY_VERTEX, NULL), cases, COUNT(cases));
    CHECK(stage("gfx1030", VERIFY_VERTEX, NULL), {{DONE("prim") STORE DONE("pos0") EXPORT("param0"), ""}});
}
