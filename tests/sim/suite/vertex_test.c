/* Vertex waves: their inputs, their protocol, and the user data of both stages. */
#include "tests/sim/suite/pipeline.h"

#define POSITION "exp pos0 v0, v1, v2, v3 done\n"
#define ALLOCATE(count) "s_mov_b32 m0, " #count "\n s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n"
#define FLAT_VALUE                                                                                             \
    "v_interp_mov_f32 v2, p0, attr0.x\n v_interp_mov_f32 v3, p0, attr0.y\n v_interp_mov_f32 v4, p0, attr0.z\n" \
    "v_interp_mov_f32 v5, p0, attr0.w\n" EXPORT("v2, v3, v4, v5")

enum { FLAT = 1 << 10, BASE_VERTEX = 0x10000003, SPILL_TABLE = 0x10000002 };

Test(vertex, each_vertex_of_each_instance_runs_once_across_groups)
{
    for (unsigned wave = 32; wave <= 64; wave *= 2) {
        Picture picture = draw((Scene){
            .wave = wave,
            .vertex = "v_lshlrev_b32 v6, 2, v8\n v_add_nc_u32 v7, 1, v5\n buffer_atomic_add v7, v6, s[20:23], 0 "
                      "offen\n" POSITION,
            .draw = {.vertex_count = 31, .instance_count = 11},
        });
        for (unsigned instance = 0; instance < 12; instance++)
            cr_expect_eq(picture.words[instance], instance < 11 ? 30 * 31 / 2 : 0, "instance %u", instance);
    }
}

Test(vertex, shared_vertices_leave_lanes_that_are_only_primitives)
{
    enum { TRIANGLES = 100 };
    uint32_t indices[3 * TRIANGLES];
    for (unsigned i = 0; i < COUNT_OF(indices); i++)
        indices[i] = i % 3;

    Picture picture = draw((Scene){
        .vertex = "v_mov_b32 v6, 1\n buffer_atomic_add v6, off, s[20:23], 0\n" POSITION,
        .pixel = "v_mov_b32 v0, 1\n buffer_atomic_add v0, off, s[20:23], 0 offset:4\n" EXPORT("v0, v0, v0, v0"),
        .draw = {.vertex_count = COUNT_OF(indices), .indices = indices},
    });
    cr_expect_eq(picture.words[0], 3);
    cr_expect_eq(picture.words[1], TRIANGLES * SIDE * SIDE);
}

Test(vertex, the_bases_come_as_user_data_and_not_in_the_ids)
{
    Picture picture = draw((Scene){
        .vertex = POSITION "v_mov_b32 v9, s9\n v_mov_b32 v10, s14\n v_mov_b32 v11, s15\n v_or_b32 v8, v8, v5\n exp "
                           "param0 v9, v10, v11, v8",
        .pixel = FLAT_VALUE,
        .settings = {{INPUT_CNTL, FLAT},
                     {USER_DATA_GS + 1, BASE_VERTEX},
                     {USER_DATA_GS + 6, BASE_VERTEX + 1},
                     {USER_DATA_GS + 7, BASE_VERTEX + 2}},
        .draw = {.base_vertex = -5, .base_instance = 6, .draw_index = 7},
    });
    cr_expect_arr_eq(picture.targets[0][9].i, ((int32_t[]){-5, 6, 7, 0}), sizeof(SimColour));
}

Test(vertex, the_table_of_attributes_has_each_one_s_format)
{
    Point points[] = {at_pixel(0, 0, 1), at_pixel(0, 99, 1), at_pixel(99, 0, 1)};
    memcpy(points[0].value, (uint8_t[]){0, 51, 255, 102}, 4);
    Picture picture = draw((Scene){
        .vertex = "s_load_dwordx8 s[24:31], s[12:13], 32\n s_waitcnt lgkmcnt(0)\n v_add_nc_u32 v5, s28, v5\n"
                  "buffer_load_format_xyzw v[8:11], v5, s[24:27], 0 idxen\n s_waitcnt vmcnt(0)\n" POSITION
                  "exp param0 v8, v9, v10, v11",
        .pixel = FLAT_VALUE,
        .settings = {{INPUT_CNTL, FLAT}},
        .vertex_table = "attributes",
        .points = points,
        .point_count = 3,
    });
    cr_expect_arr_eq(picture.targets[0][0].f, ((float[]){1, 0.2F, 0, 0.4F}), sizeof(SimColour));
}

Test(vertex, a_stage_finds_its_tables_beside_its_own_code)
{
    for (int apart = 0; apart < 2; apart++) {
        Picture picture = draw((Scene){
            .pixel = "s_getpc_b64 s[24:25]\n s_mov_b32 s24, s0\n s_load_dwordx2 s[26:27], s[24:25], 0\n"
                     "s_mov_b32 s24, s4\n s_load_dword s28, s[24:25], 84\n s_load_dwordx2 s[30:31], s[24:25], 336\n"
                     "s_waitcnt lgkmcnt(0)\n s_load_dword s29, s[30:31], 0\n"
                     "s_and_b32 s27, s27, 0xffff\n s_add_u32 s26, s26, s7\n s_addc_u32 s27, s27, 0\n"
                     "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s26\n s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s27\n"
                     "v_mov_b32 v0, s28\n v_mov_b32 v1, s5\n scratch_store_dword off, v0, off\n"
                     "scratch_load_dword v2, off, off\n s_waitcnt 0\n v_mov_b32 v3, s29\n v_mov_b32 v4, s22\n" EXPORT(
                         "v1, v2, v3, v4"),
            .apart = apart,
            .settings = {{USER_DATA_PS + 4, SPILL_TABLE}, {USER_DATA_PS + 5, 20}},
            .scratch = 4,
            .push = {11, 22},
            .dynamic_offset = 16,
        });
        cr_expect_arr_eq(picture.targets[0][0].u, ((uint32_t[]){11, 22, 16, sizeof picture.words - 16}),
                         sizeof(SimColour));
    }
}

Test(vertex, a_broken_protocol_is_an_error)
{
    static const Misdraw misdraws[] = {
        {{.bare_vertex = true, .vertex = ""}, "ends without GS_ALLOC_REQ"},
        {{.bare_vertex = true, .vertex = ALLOCATE(0x3001)}, "make 0x1003"},
        {{.bare_vertex = true, .vertex = "exp prim v0, off, off, off done"}, "before GS_ALLOC_REQ"},
        {{.bare_vertex = true, .vertex = ALLOCATE(0x1003) "exp prim v0, off, off, off done"},
         "not the wave's 1 primitives"},
        {{.bare_vertex = true, .vertex = ALLOCATE(0x1003)}, "without exporting its primitives"},
        {{.bare_vertex = true, .vertex = "v_mov_b32 v0, 0\n buffer_store_dword v0, off, s[0:3], 0"}, "no vertex"},
        {{.vertex = ALLOCATE(0x1003)}, "only once"},
        {{.vertex = ""}, "without exporting pos0"},
        {{.vertex = "exp pos0 v0, v1, v2, v3"}, "must have done"},
        {{.vertex = POSITION "exp pos1 v0, v1, v2, v3 done"}, "only 1 positions"},
        {{.vertex = POSITION "exp param1 v0, v1, v2, v3"}, "only 1 parameters"},
        {{.vertex = "s_mov_b32 exec_lo, 0\n" POSITION}, "no lane in EXEC"},
        {{.vertex = "s_mov_b32 exec_lo, 15\n" POSITION}, "not the wave's 3 vertices"},
        {{.vertex = EXPORT("v0, v1, v2, v3")}, "a pixel shader's export"},
        {{.vertex = POSITION "v_mov_b32 v2, 0"}, "overwrites v2 before an export"},
        {{.vertex = POSITION "s_mov_b32 exec_lo, 0"}, "overwrites exec_lo before an export"},
        {{.vertex = POSITION "exp param0 v4, v4, v4, v4\n s_waitcnt expcnt(1)\n v_mov_b32 v0, 0"}, "overwrites v0"},
        {{.vertex = "buffer_store_dword v0, off, s[20:23], 0\n" POSITION, .settings = {{VS_OUT_CONFIG, 0x80}}},
         "(vscnt)"},
        {{.settings = {{POS_FORMAT, 0x44}}}, "not the positions"},
        {{.settings = {{VS_OUT_CNTL, 1}}}, "whose export it does not enable"},
        {{.settings = {{VS_OUT_CNTL, 1 << 22}}}, "lacks the side bus"},
        {{.settings = {{OUT_PRIM_TYPE, 1}}}, "not the draw's topology"},
        {{.settings = {{USER_DATA_PS + 1, BASE_VERTEX}}}, "cannot have the user-data mapping"},
        {{.apart = true, .settings = {{VS_OUT_CNTL, 0}}}, "0xa207 is set twice"},
    };
    expect_misdraws(misdraws, COUNT_OF(misdraws));
}

Test(vertex, damage_to_any_byte_gives_a_result_or_a_cause)
{
    Scene scene = {0};
    Object object = assemble_pipeline(&scene, 3);
    size_t rejected = 0;
    for (size_t at = 0; at < object.size; at++) {
        Object damaged = object;
        damaged.bytes[at] ^= 1 << at % 8;
        Picture picture = draw_objects(&scene, &damaged, NULL);
        cr_assert_eq(picture.finished, picture.result.message[0] == '\0', "byte %zu", at);
        rejected += !picture.finished;
    }
    cr_expect_gt(rejected, 0);
}
