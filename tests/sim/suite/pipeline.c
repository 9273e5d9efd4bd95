/* Pipelines for the simulator's tests, by way of llvm-mc. */
#include "tests/sim/suite/pipeline.h"

enum { VERTEX = 1, PIXEL = 2, GLOBAL_TABLE = 0x10000000, REGISTER_COUNT = 32 };

/* User data: the global table, a register that is left unmapped, set 0, and for vertices their table. */
#define SET_0(first)                           \
    {(first), GLOBAL_TABLE}, {(first) + 2, 0}, \
    {                                          \
        (first) + 3, 1                         \
    }

static void write_settings(FILE *source, const Scene *scene, unsigned stages)
{
    uint32_t wave32 = scene->wave != 64, rsrc1 = (REGISTER_COUNT / (wave32 ? 8 : 4) - 1) | 0x22c0000;
    uint32_t scratch = scene->scratch > 0;
    const Setting vertex[] = {
        {0x2c8a, rsrc1},
        {RSRC2_GS, 3 << 16 | 8 << 1 | scratch},
        SET_0(USER_DATA_GS),
        {USER_DATA_GS + 4, 16},
        {USER_DATA_GS + 5, 17},
        {0xa2d5, 0x2012010 | wave32 << 22 | (uint32_t)scene->rdna3 << 26},
        {0xa291, 128 | 128 << 11 | 128 << 22},
        {0xa1ff, 128},
        {0xa2d3, 1},
        {0xa2ab, 1},
        {0xa1c2, 1},
        {POS_FORMAT, 4},
        {VS_OUT_CONFIG, 0},
        {0xa206, 0x43f},
        {VS_OUT_CNTL, 0},
    };
    const Setting pixel[] = {
        {0x2c0a, rsrc1},
        {RSRC2_PS, 6 << 1 | scratch},
        SET_0(USER_DATA_PS),
        INPUTS(2),
        {INPUT_CNTL, 0},
        {INTERP_CONTROL, 1},
        {0xa1b6, 1 | 1 << 14 | wave32 << 15},
        {BARYC_CNTL, 0},
        {MODE_CNTL_1, 0},
        {COL_FORMAT, 9},
        {SHADER_MASK, 15},
        {Z_FORMAT, 0},
        {SHADER_CONTROL, 0x10},
    };

    Setting all[COUNT_OF(vertex) + COUNT_OF(pixel) + MAX_SETTINGS], *end = all;
    end = mempcpy(end, vertex, stages & VERTEX ? sizeof vertex : 0);
    end = mempcpy(end, pixel, stages & PIXEL ? sizeof pixel : 0);
    end = mempcpy(end, scene->settings, stages & PIXEL ? sizeof scene->settings : 0);
    for (const Setting *setting = all; setting < end; setting++) {
        const Setting *later = setting + 1;
        while (later < end && later->offset != setting->offset)
            later++;
        if (later == end && setting->offset != 0)
            fprintf(source, "      %u: %u\n", setting->offset, setting->value);
    }
}

static void write_metadata(FILE *source, const Scene *scene, unsigned stages)
{
    fprintf(
        source,
        ".amdgpu_pal_metadata\n---\namdpal.version: [2, 6]\nshaderd.abi: 1\nshaderd.vertex_table: %s\n"
        "shaderd.bindings:\n  - {.set: 0, .binding: 0, .type: storage_buffer%s, .count: 1, .offset: 0, .stride: 16, "
        ".dynamic_offset: 0}\n"
        "amdpal.pipelines:\n  - .user_data_limit: 86\n    .spill_threshold: 21\n    .num_interpolants: 1\n"
        "    .hardware_stages:\n",
        scene->vertex_table ? scene->vertex_table : "buffers", scene->dynamic_offset ? "_dynamic" : "");
    for (unsigned stage = VERTEX; stage <= PIXEL; stage++)
        if (stages & stage)
            fprintf(source,
                    "      .%s: {.entry_point: _amdgpu_%s_main, .wavefront_size: %u, .vgpr_count: %d, .sgpr_count: 50, "
                    ".lds_size: 0, .scratch_memory_size: %u}\n",
                    stage == VERTEX ? "gs" : "ps", stage == VERTEX ? "gs" : "ps", scene->wave ? scene->wave : 32,
                    REGISTER_COUNT, scene->scratch);
    fputs("    .registers:\n", source);
    write_settings(source, scene, stages);
    fputs("...\n.end_amdgpu_pal_metadata\n", source);
}

static const char allocation[] =
    "s_bfe_u32 s0, s3, 0x40018\n s_cbranch_scc1 allocated\n"
    "s_bfe_u32 s0, s2, 0x90016\n s_lshl_b32 s0, s0, 12\n s_bfe_u32 s1, s2, 0x9000c\n s_or_b32 m0, s0, s1\n"
    "s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n";

static const char vertex_prologue[] =
    "allocated: s_lshl_b32 s0, s3, 8\n s_bfe_u64 exec, -1, s0\n s_cbranch_execz connected\n"
    "exp prim v0, off, off, off done\n s_waitcnt expcnt(0)\n"
    "connected: s_lshl_b32 s0, s3, 16\n s_bfe_u64 exec, -1, s0\n s_cbranch_execz end_of_vertex\n"
    "s_load_dwordx4 s[16:19], s[12:13], 0\n s_load_dwordx4 s[20:23], s[10:11], 0\n s_waitcnt lgkmcnt(0)\n"
    "buffer_load_dwordx4 v[0:3], v5, s[16:19], 0 idxen\n buffer_load_dwordx4 v[12:15], v5, s[16:19], 0 idxen "
    "offset:16\n"
    "s_waitcnt vmcnt(0)\n";

Object assemble_pipeline(const Scene *scene, unsigned stages)
{
    Build build = start_build();
    if (stages & VERTEX)
        fprintf(build.source, ".p2align 8\n_amdgpu_gs_main:\n%s%s%s\nend_of_vertex: s_endpgm\n",
                scene->bare_vertex || scene->rdna3 ? "" : allocation, scene->bare_vertex ? "" : vertex_prologue,
                scene->vertex ? scene->vertex : "exp pos0 v0, v1, v2, v3 done\n exp param0 v12, v13, v14, v15");
    if (stages & PIXEL)
        fprintf(build.source,
                ".p2align 8\n_amdgpu_ps_main:\n s_mov_b32 m0, s6\n s_load_dwordx4 s[20:23], s[2:3], 0\n s_waitcnt "
                "lgkmcnt(0)\n%s\ns_endpgm\n",
                scene->pixel ? scene->pixel : "v_mov_b32 v0, 1\n" EXPORT("v0, v0, v0, v0"));
    write_metadata(build.source, scene, stages);
    return finish_build(build, "amdpal", scene->rdna3, scene->wave ? scene->wave : 32);
}

Point at_pixel(float x, float y, float w)
{
    return (Point){{(2 * x / SIDE - 1) * w, (2 * y / SIDE - 1) * w, w / 2, w}, {x, y, w, 1}};
}

Picture draw_objects(const Scene *scene, const Object *first, const Object *fragment)
{
    const Point whole[] = {at_pixel(0, 0, 1), at_pixel(0, 2 * SIDE, 1), at_pixel(2 * SIDE, 0, 1)};
    unsigned count = scene->points ? scene->point_count : COUNT_OF(whole);
    SimVertexBuffer buffer = {
        .data = scene->points ? scene->points : whole, .size = count * sizeof(Point), .stride = sizeof(Point)};
    static const SimAttribute attributes[] = {{0, 0, 0, "r32g32b32a32_sfloat"}, {1, 0, 16, "b8g8r8a8_unorm"}};

    Picture picture = {0};
    SimDraw call = scene->draw;
    call.fragment_elf = fragment ? fragment->bytes : NULL;
    call.fragment_elf_size = fragment ? fragment->size : 0;
    call.vertex_count = call.vertex_count ? call.vertex_count : count;
    call.instance_count = call.instance_count ? call.instance_count : 1;
    call.width = call.height = SIDE;
    call.vertex_buffers = &buffer;
    call.vertex_buffer_count = 1;
    call.attributes = attributes;
    call.attribute_count = COUNT_OF(attributes);
    for (unsigned target = 0; target < COUNT_OF(picture.targets); target++) {
        call.targets[target] = picture.targets[target];
        for (unsigned i = 0; i < COUNT_OF(picture.targets[0]); i++)
            picture.targets[target][i] = (SimColour){{UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED}};
    }

    SimResource words = {.type = scene->dynamic_offset ? SIM_STORAGE_BUFFER_DYNAMIC : SIM_STORAGE_BUFFER,
                         .data = picture.words,
                         .size = sizeof picture.words,
                         .dynamic_offset = scene->dynamic_offset};
    SimJob job = {first->bytes,         first->size,         .resources = &words,
                  .resource_count = 1,  .push = scene->push, .push_size = sizeof scene->push,
                  .budget = 100 * 1000, .draw = &call};
    picture.finished = sim_run(&job, &picture.result);
    return picture;
}

static Picture try_draw(const Scene *scene)
{
    Object first = assemble_pipeline(scene, scene->apart ? VERTEX : VERTEX | PIXEL);
    if (!scene->apart)
        return draw_objects(scene, &first, NULL);
    Object fragment = assemble_pipeline(scene, PIXEL);
    return draw_objects(scene, &first, &fragment);
}

Picture draw(Scene scene)
{
    Picture picture = try_draw(&scene);
    cr_assert(picture.finished, "%s", picture.result.message);
    return picture;
}

void expect_misdraws(const Misdraw *misdraws, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Picture picture = try_draw(&misdraws[i].scene);
        cr_expect(!picture.finished && strstr(picture.result.message, misdraws[i].cause),
                  "scene %zu gave \"%s\", not \"%s\"", i, picture.result.message, misdraws[i].cause);
    }
}
