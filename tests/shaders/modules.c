/* What surrounds the code: versions, workgroup sizes, specialization, entry points, decorations and debug data. */
#include "tests/shaders/harness/script.h"

static void expect_built_ins(Script *s, const uint32_t size[3], const uint32_t groups[3])
{
    double local[3], group[3], global[3];
    for (uint32_t axis = 0, l = s->local, g = s->group; axis < 3; l /= size[axis], g /= groups[axis], axis++) {
        local[axis] = l % size[axis];
        group[axis] = g % groups[axis];
        global[axis] = group[axis] * size[axis] + local[axis];
    }
    script_expect(s, "gl_LocalInvocationID", KIND_UINT, 0, local, 3);
    script_expect(s, "gl_WorkGroupID", KIND_UINT, 0, group, 3);
    script_expect(s, "gl_GlobalInvocationID", KIND_UINT, 0, global, 3);
    expect_uint(s, "gl_NumWorkGroups", groups[0], groups[1], groups[2]);
    expect_uint(s, "gl_WorkGroupSize", size[0], size[1], size[2]);
    expect_uint(s, "gl_GlobalInvocationID[a % 3u]", global[s->in.a % 3]);
    uint32_t index = s->local / s->wave;
    expect_uint(s, "uvec2(gl_SubgroupID, gl_SubgroupInvocationID)", index, s->local % s->wave);
}

static void built_ins(Script *s)
{
    const Shader *shader = s->row;
    expect_built_ins(s, shader->size, shader->groups);
}

Test(modules, built_ins_follow_the_shape_of_the_dispatch)
{
    static const uint32_t shapes[][2][3] = {
        {{5, 4, 3}, {2, 3, 2}}, {{1, 1, 1}, {3, 1, 2}}, {{1, 8, 9}, {1, 2, 1}}, {{32, 16, 2}, {1, 1, 1}}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        Shader shader = {built_ins, .row = &shader};
        memcpy(shader.size, shapes[i][0], sizeof shader.size);
        memcpy(shader.groups, shapes[i][1], sizeof shader.groups);
        shader_check(&shader);
    }
}

static void sample_program(Script *s)
{
    script_declare(s, "struct Pair { mediump float p, q; }; shared uint cells[GROUP_SIZE];\n"
                      "Pair order(float p, float q) { if (p < q) return Pair(p, q); return Pair(q, p); }");
    script_line(s, "cells[local] = 0u; for (uint i = 0u; i < a % 4u; i++) cells[local] += b;");
    expect_uint(s, "cells[local]", s->in.a % 4 * s->in.b);
    expect_float(s, "order(x, y).q", fmaxf(s->in.x, s->in.y));
}

Test(modules, every_version_compiles)
{
    static const char *const environments[] = {"vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3"};
    for (size_t i = 0; i < COUNT(environments); i++)
        shader_check(&(Shader){sample_program, .environment = environments[i]});
}

Test(modules, either_byte_order_compiles)
{
    shader_check(&(Shader){sample_program, .entry = "main", .byte_swapped = true});
}

Test(modules, debug_information_is_ignored)
{
    shader_check(&(Shader){sample_program, .debug_info = true});
}

SHADER_TEST(modules, lines_and_unknown_non_semantic_sets_are_ignored, .file = "assembly/debug.spvasm")
{
    script_line(s, "OpLine %file 3 1\n %noted = OpExtInst %void %notes 77 %a %file\n OpNoLine\n OpNop");
    expect_uint(s, "OpFunctionCall %uint %larger %a %b", fmax(s->in.a, s->in.b));
}

static uint32_t forked_loop(uint32_t bits, uint32_t last)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i <= last; i++) {
        sum = bits >> i & 1 ? sum + 5 : sum * 3;
        if (bits >> i & 1 && sum > 20)
            return 99;
    }
    return sum;
}

SHADER_TEST(modules, a_loop_header_may_fork, .file = "assembly/forked_header.spvasm")
{
    script_line(s, "%last = OpBitwiseAnd %uint %b %u7");
    expect_uint(s, "OpFunctionCall %uint %forked %a %last", forked_loop(s->in.a, s->in.b & 7));
    expect_uint(s, "OpFunctionCall %uint %forked %c %u3", forked_loop(s->in.c, 3));
}

SHADER_TEST(modules, constants_size_arrays_and_workgroups, .size = {6, 5, 1}, .groups = {2, 1, 1},
            .specs = {{1, 4, 6}, {2, 4, 5}, {3, 4, 9}, {4, 4, 0}, {5, 4, 0x40200000}, {999, 4, 1}})
{
    const float *words = script_bind(s, (SimResource){.size = 4 * 19});
    script_declare(s, "layout(constant_id = 3) const int LENGTH = 2; layout(constant_id = 4) const bool FLAG = true;\n"
                      "layout(constant_id = 5) const float SCALE = 1.0; layout(constant_id = 6) const int KEPT = -7;\n"
                      "layout(local_size_x_id = 1, local_size_y_id = 2) in;\n"
                      "shared uint cells[gl_WorkGroupSize.x * gl_WorkGroupSize.y], after[LENGTH];\n"
                      "layout(binding = 0) readonly buffer Sized { float head; float list[LENGTH * 2]; };");
    script_line(s, "uint own[LENGTH + 1]; for (int i = 0; i < own.length(); i++) own[i] = a + i;\n"
                   "cells[local] = b; after[local % LENGTH] = 0u; barrier();");
    expect_uint(s, "uvec2(own[c % 10u], cells[29u - local])", s->in.a + s->in.c % 10,
                script_operands(s, 29 - s->local).b);
    expect_float(s, "list[d % 18u] * SCALE", words[1 + s->in.d % 18] * 2.5);
    expect_int(s, "ivec3(FLAG ? 1 : KEPT, gl_WorkGroupSize.xy)", -7, 6, 5);
}

SHADER_TEST(modules, the_workgroup_size_can_come_from_ids, .file = "assembly/size_id.spvasm",
            .environment = "vulkan1.3", .size = {10, 3, 2}, .groups = {2, 1, 1}, .specs = {{1, 4, 5}})
{
    uint32_t row = s->local / 10, slice = s->local / 30;
    expect_uint(s, "OpLoad %uvec3 %local_id", s->local % 10, row % 3, slice);
}

SHADER_TEST(modules, the_built_in_workgroup_size_overrides_the_mode, .file = "assembly/size_built_in.spvasm",
            .size = {7, 2, 1}, .groups = {2, 1, 1}, .specs = {{1, 4, 7}})
{
    expect_uint(s, "OpCopyObject %uvec3 %size", 7, 2, 1);
}

SHADER_TEST(modules, linked_shaders_keep_their_own_workgroup_size, .file = "assembly/size_linked.spvasm",
            .size = {7, 2, 1}, .groups = {2, 1, 1})
{
    expect_uint(s, "OpCopyObject %uint %local", s->local);
}

SHADER_TEST(modules, operations_on_specialization_constants, .file = "assembly/specialization.spvasm",
            .environment = "vulkan1.2", .specs = {{1, 4, (uint32_t)-23}, {2, 4, 5}, {3, 4, 1}})
{
    const int32_t p = -23, q = 5;
    const uint32_t bits = (uint32_t)p, quotient = bits / q;
    const struct {
        const char *text;
        int64_t want;
    } integers[] =
        {
            {"IAdd %p %q", p + q},
            {"ISub %p %q", p - q},
            {"IMul %p %q", p * q},
            {"SNegate %p", -p},
            {"SDiv %p %q", -4},
            {"SRem %p %q", -3},
            {"SMod %p %q", 2},
            {"UDiv %p %q", quotient},
            {"UMod %p %q", bits % q},
            {"Not %p", ~p},
            {"BitwiseAnd %p %q", p & q},
            {"BitwiseOr %p %q", p | q},
            {"BitwiseXor %p %q", p ^ q},
            {"ShiftLeftLogical %p %q", bits << q},
            {"ShiftRightLogical %p %q", bits >> q},
            {"ShiftRightArithmetic %p %q", p >> q},
            {"Select %yes %p %q", p},
            {"Select %no %p %q", q},
            {"CompositeExtract %record 1 1", q},
            {"CompositeExtract %changed 1 0", 9},
        },
      booleans[] = {
          {"IEqual %p %q", 0},
          {"INotEqual %p %q", 1},
          {"ULessThan %p %q", 0},
          {"SLessThan %p %q", 1},
          {"UGreaterThan %p %q", 1},
          {"SGreaterThan %p %q", 0},
          {"ULessThanEqual %q %q", 1},
          {"SLessThanEqual %q %p", 0},
          {"UGreaterThanEqual %q %p", 0},
          {"SGreaterThanEqual %q %q", 1},
          {"LogicalNot %yes", 0},
          {"LogicalAnd %yes %no", 0},
          {"LogicalOr %yes %no", 1},
          {"LogicalEqual %yes %no", 0},
          {"LogicalNotEqual %yes %no", 1},
      };
    for (size_t i = 0; i < COUNT(integers); i++) {
        script_declare(s, script_text(s, "%%integer%zu = OpSpecConstantOp %%uint %s", i, integers[i].text));
        expect_uint(s, script_text(s, "OpCopyObject %%uint %%integer%zu ; %s", i, integers[i].text), integers[i].want);
    }
    for (size_t i = 0; i < COUNT(booleans); i++) {
        script_declare(s, script_text(s, "%%boolean%zu = OpSpecConstantOp %%bool %s", i, booleans[i].text));
        expect_bool(s, script_text(s, "OpCopyObject %%bool %%boolean%zu ; %s", i, booleans[i].text), booleans[i].want);
    }
    expect_uint(s, "OpCopyObject %uvec3 %shuffled", 2 * q, p, 2 * p);
    expect_uint(s, "OpCopyObject %uvec2 %selected", p, 2 * q);
    expect_float(s, "OpCopyObject %float %quantized", 1.5);
}

SHADER_TEST(modules, the_request_chooses_the_entry_point, .file = "assembly/entries.spvasm", .entry = "main")
{
    const uint32_t *words = script_bind(s, (SimResource){.format = SIM_R32UI, .size = 4});
    script_line(s, "%first = OpAccessChain %buffer_uint %words_of_main %u0 %u0");
    expect_uint(s, "OpLoad %uint %first", words[0]);
}

SHADER_TEST(modules, other_entry_points_take_no_memory, .file = "assembly/entries_memory.spvasm", .entry = "main",
            .environment = "vulkan1.3", .groups = {1, 1, 1})
{
    script_line(s, "%at = OpBitwiseAnd %uint %a %u255\n %cell = OpAccessChain %shared_uint %cells %at");
    script_line(s, "%word = OpAccessChain %private_uint %own %at\n OpStore %word %b");
    expect_uint(s, "OpLoad %uint %cell", 0);
    expect_uint(s, "OpLoad %uint %word", s->in.b);
}

SHADER_TEST(modules, decoration_groups_apply_to_each_target, .file = "assembly/groups.spvasm")
{
    const uint32_t *left = script_bind(s, (SimResource){2, 0, .format = SIM_R32UI, .size = 64});
    const uint32_t *right = script_bind(s, (SimResource){2, 1, .format = SIM_R32UI, .size = 64});
    script_line(s, "%at = OpBitwiseAnd %uint %a %u3");
    script_line(
        s, "%in_left = OpAccessChain %buffer_uint %left %u1 %at\n %in_right = OpAccessChain %buffer_uint %right %u0");
    expect_uint(s, "OpLoad %uint %in_left", left[4 + 2 * (s->in.a & 3)]);
    expect_uint(s, "OpLoad %uint %in_right", right[4]);
}

SHADER_TEST(modules, resources_as_hlsl_compilers_declare_them, .file = "assembly/hlsl.spvasm")
{
    const float *constants = script_bind(s, (SimResource){0, 0, .type = SIM_UNIFORM_BUFFER, .size = 4 * 20});
    const float *texels = script_bind(
        s, (SimResource){0, 1, 0, SIM_SAMPLED_IMAGE, .format = SIM_RGBA32F, .image = {SIM_2D, 4, .height = 4}});
    script_bind(s, (SimResource){0, 2, .type = SIM_SAMPLER});
    uint32_t *bytes = script_bind(s, (SimResource){0, 3, .format = SIM_R32UI, .size = 4 * SCRIPT_MAX_INVOCATIONS});
    float *out = script_bind(s, (SimResource){0, 4, 0, SIM_STORAGE_IMAGE, .format = SIM_R32F,
                                              .image = {SIM_2D, SCRIPT_MAX_INVOCATIONS, .height = 1}});

    uint32_t u = s->in.a & 3, v = s->in.b & 3;
    const float *texel = texels + (v * 4 + u) * 4, *m = constants + 4;
    script_line(
        s, "%u = OpBitwiseAnd %uint %a %u3\n %v = OpBitwiseAnd %uint %b %u3\n %uv = OpCompositeConstruct %uvec2 %u %v");
    script_line(s, "%picture = OpLoad %Texture2D %texture\n %sampling = OpLoad %Sampler %sampler");
    expect_float(s, "OpImageFetch %vec4 %picture %uv Lod %u0", texel[0], texel[1], texel[2], texel[3]);
    expect_uint(s, "OpImageQuerySizeLod %uvec2 %picture %i0", 4, 4);
    expect_float(s, "OpFunctionCall %vec4 %sample %picture %sampling %uv", texel[0], texel[1], texel[2], texel[3]);

    script_line(
        s,
        "%matrix_pointer = OpAccessChain %uniform_matrix %constants %i2\n %matrix = OpLoad %float2x4 %matrix_pointer");
    script_line(s, "%xy = OpCompositeConstruct %vec2 %x %y");
    double product[4];
    for (size_t i = 0; i < 4; i++)
        product[i] = m[4 * i] * s->in.x + m[4 * i + 1] * s->in.y;
    script_expect(s, "OpMatrixTimesVector %vec4 %matrix %xy", KIND_FLOAT, 0, product, 4);
    script_line(s, "%packed_pointer = OpAccessChain %uniform_vec3 %constants %i1");
    expect_float(s, "OpLoad %vec3 %packed_pointer", constants[1], constants[2], constants[3]);

    script_line(s, "%address = OpShiftLeftLogical %uint %id %u2\n %dword = OpShiftRightLogical %uint %address %u2");
    script_line(s, "%cell = OpAccessChain %uniform_uint %bytes %u0 %dword");
    expect_uint(s, "OpAtomicIAdd %uint %cell %u1 %u0 %c", bytes[s->id]);
    bytes[s->id] += s->in.c;
    expect_uint(s, "OpArrayLength %uint %bytes 0", SCRIPT_MAX_INVOCATIONS);
    script_line(s, "%target = OpLoad %RWTexture2D %output\n %place = OpCompositeConstruct %uvec2 %id %u0");
    script_line(s, "OpImageWrite %target %place %z None");
    out[s->id] = s->in.z;
}
