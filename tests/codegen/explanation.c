/* The columns of an explanation, its source lines, and its last line. */
#include <stdlib.h>

#include "tests/codegen/emit.h"
#include "tests/codegen/fixture.h"

static Bytes explain(Bytes module, const char *target)
{
    return emit_text(module, (CodegenRequest){target, .emit = CODEGEN_EMIT_EXPLANATION}, NULL, 0);
}

static const char kernel_source[] = "#version 450\n"
                                    "layout(local_size_x = 64) in;\n"
                                    "layout(binding = 0) buffer Words { uint u[]; };\n"
                                    "void main() {\n"
                                    "    uint i = gl_LocalInvocationID.x, x = u[i];\n"
                                    "    u[i + 64] = min(x, 47) << 4 | 9;\n"
                                    "    u[i + 128] = int(x) >> 20;\n"
                                    "    u[i + 192] = (x - u[0]) << 20;\n"
                                    "    u[i + 256] = floatBitsToUint(clamp(sqrt(uintBitsToFloat(x)), 0, 1));\n"
                                    "}\n";

Test(explanation, has_lines_patterns_facts_and_pressure)
{
    Bytes module = tools_compile_glsl(kernel_source, "vulkan1.1", true);
    EXPECT_LINES(explain(module, NULL), "^; gfx1030, wave32: [0-9]+ VGPRs", "^; All is Exact",
                 "\\.comp:6: u\\[i \\+ 64\\] = min\\(x, 47\\) << 4 \\| 9;\n(\t.*\n)*\tv_min_u32",
                 "\\.comp:7: u\\[i \\+ 128\\] = int\\(x\\) >> 20;\n(\t.*\n)*\tv_ashrrev",
                 "v_min_u32.* ; +[1-9]v +[1-9]s \\| Exact \\| vector umin \\| bits 000000\\[00\\?\\?\\]\\?, at most 47",
                 "v_lshl_or.*\\| vector or of shl \\| bits 00000\\[00\\?\\?\\]\\?9",
                 "v_ashrrev.*\\| vector sar \\| 21 sign bits$", "v_sub.*\\| only 0xFFF demanded$",
                 "v_sqrt.*clamp.*\\| vector sqrt, then vector fsat if producer_can_clamp$", "s_load.*\\| entry$",
                 "s_waitcnt.*\\| wait for memory$", "!s_waitcnt.*\\| [^wE]", "buffer_store.*\\| store$",
                 "s_endpgm +; +0v +0s \\| Exact \\| exit$");
    EXPECT_LINES(explain(module, "gfx1100"), "s_delay_alu.*\\| hint to the hardware$");

    /* Without its comments, it is the listing. */
    Bytes explained = explain(module, "gfx1100"), code = {0};
    Bytes listing = emit_text(module, (CodegenRequest){"gfx1100", .emit = CODEGEN_EMIT_ASM}, NULL, 0);
    for (char *rest = explained.data, *line; (line = strsep(&rest, "\n"));) {
        size_t length = strcspn(line, ";");
        while (length && line[length - 1] == ' ')
            length--;
        if (length)
            bytes_print(&code, "%.*s\n", (int)length, line);
    }
    cr_expect(code.data && strstr(listing.data, code.data), "%s\nis not\n%s", code.data, listing.data);
    free(explained.data);
    free(code.data);
    free(listing.data);
    free(module.data);
}

static Bytes explain_assembly(const char *strings, const char *first, const char *second)
{
    Bytes source = {0};
    bytes_print(&source,
                "OpCapability Shader\n OpExtension \"SPV_KHR_non_semantic_info\"\n"
                "%%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n"
                "%%other = OpExtInstImport \"NonSemantic.Other\"\n OpMemoryModel Logical GLSL450\n"
                "OpEntryPoint GLCompute %%main \"main\"\n OpExecutionMode %%main LocalSize 1 1 1\n %s\n"
                "%%void = OpTypeVoid\n %%uint = OpTypeInt 32 0\n %%function = OpTypeFunction %%void\n"
                "%%pointer = OpTypePointer Workgroup %%uint\n %%word = OpVariable %%pointer Workgroup\n"
                "%%0 = OpConstant %%uint 0\n %%2 = OpConstant %%uint 2\n"
                "%%source = OpExtInst %%void %%debug 35 %%file %%text\n"
                "%%main = OpFunction %%void None %%function\n %%start = OpLabel\n"
                "%s\n %%x = OpAtomicIAdd %%uint %%word %%2 %%0 %%2\n"
                "%s\n %%y = OpAtomicXor %%uint %%word %%2 %%0 %%x\n OpReturn\n OpFunctionEnd\n",
                strings, first, second);
    Bytes module = tools_assemble_unchecked(source.data, "vulkan1.1"), text = explain(module, NULL);
    free(source.data);
    free(module.data);
    return text;
}

#define STRINGS(file, text) "%file = OpString \"" file "\"\n %text = OpString \"" text "\"\n"
#define SOURCE(text) "OpSource GLSL 450 %file \"" text "\"\n"

Test(explanation, takes_lines_from_either_kind_of_debug_information)
{
    EXPECT_LINES(
        explain_assembly(STRINGS("a.comp", "") SOURCE("one\n \ttwo \r\nthree"), "OpLine %file 2 0", "OpLine %file 3 0"),
        "^; a.comp:2: two\n(\t.*\n)*\tds_add", "^; a.comp:3: three\n(\t.*\n)*\tds_xor");
    EXPECT_LINES(explain_assembly(STRINGS("a.comp", "") SOURCE("// OpModuleProcessed x\n#line 1\none\ntwo\n"),
                                  "OpLine %file 1 0", "OpLine %file 4000000000 0"),
                 "^; a.comp:1: one$", "^; a.comp:4000000000$");
    EXPECT_LINES(explain_assembly(STRINGS("b.hlsl", "one\ntwo"), "%l = OpExtInst %void %debug 103 %source %2 %2 %0 %0",
                                  "%m = OpExtInst %void %other 103 %source %0 %0 %0 %0"),
                 "^; b.hlsl:2: two\n(\t.*\n)*\tds_add", "!:0");
}

Test(explanation, shows_hostile_debug_information_as_plain_text_or_not_at_all)
{
#define TEN "0123456789"
#define HUNDRED TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN
    EXPECT_LINES(explain_assembly(STRINGS("\033[2J\nv_nop%n", "") SOURCE("%s\a\x7f\xc2\x9b\tz\n" HUNDRED "cut"),
                                  "OpLine %file 1 0", "OpLine %file 2 0"),
                 "^; \\?\\[2J\\?v_nop%n:1: %s\\?\\?\\?\\? z$", ":2: " HUNDRED "$", "![^\t\n -~]");
    EXPECT_LINES(
        explain_assembly(STRINGS("c", "text"), "OpLine %uint 7 0", "%l = OpExtInst %void %debug 103 %main %file"),
        "ds_add", "ds_xor", "!text");
    EXPECT_LINES(explain_assembly(STRINGS("c", "text"), "%l = OpExtInst %void %debug 103",
                                  "%m = OpExtInst %void %debug 103 !99999 !99999"),
                 "ds_add", "ds_xor", "!text");
}

Test(explanation, gives_each_lane_mode_its_reason)
{
    Bytes module =
        tools_compile_stage("#version 450\n"
                            "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                            "#extension GL_KHR_shader_subgroup_ballot : require\n"
                            "layout(constant_id = 0) const bool STORES = true;\n"
                            "layout(location = 0) in vec2 at;\n"
                            "layout(location = 1) in float other;\n"
                            "layout(location = 0) out vec4 colour;\n"
                            "layout(binding = 0) uniform sampler2D image;\n"
                            "layout(binding = 1) buffer Floats { float f[]; };\n"
                            "void main() {\n"
                            "    vec2 p = sqrt(at);\n"
                            "    if (STORES) f[0] = subgroupAdd(log2(at.x)) + subgroupBroadcastFirst(at.y);\n"
                            "    if (p.x > 1) p.y = f[int(p.y)] + other;\n"
                            "    colour = exp2(texture(image, p));\n"
                            "}\n",
                            ".frag", "vulkan1.1");
    EXPECT_LINES(explain(module, NULL), "!All is Exact", "exp mrt0.*\\| export$", "v_cndmask.*\\| reduce$",
                 "v_sqrt.*\\| WQM: its result is read in helper lanes \\|",
                 "image_sample.*\\| WQM: it reads helper lanes \\|", "exec.*\\| WQM: it steers helper lanes \\| if",
                 "buffer_store.*\\| Exact: others would see a helper lane do it \\|",
                 "v_exp.*\\| Exact: nothing needs it in helper lanes \\|", "s_load.*: it ignores exec \\|",
                 "_dpp.*\\| StrictWWM: it works across inactive lanes \\|", "s_wqm.*\\| WQM \\| change of lanes$",
                 "\\| Exact: helper lanes are left out of the subgroup \\|");
    EXPECT_LINES(explain(module, "gfx1100"), "lds_param_load.*WQM: it needs all four lanes of each quad \\|");
    EXPECT_LINES(emit_text(module, (CodegenRequest){.emit = CODEGEN_EMIT_EXPLANATION}, &(CodegenSpec){0, 4, 0}, 1),
                 "v_sqrt.*\\| WQM: all is WQM up to the last that needs helper lanes \\|");
    free(module.data);
}

Test(explanation, says_which_unchecked_load_helper_lanes_must_skip)
{
    Bytes module = tools_compile_stage("#version 450\n"
                                       "#extension GL_EXT_buffer_reference : require\n"
                                       "layout(buffer_reference) buffer Floats { float f[]; };\n"
                                       "layout(push_constant) uniform Push { Floats far; };\n"
                                       "layout(location = 0) in vec2 at;\n"
                                       "layout(location = 0) out vec4 colour;\n"
                                       "layout(binding = 0) uniform sampler2D image;\n"
                                       "void main() {\n"
                                       "    far.f[0] = at.x;\n"
                                       "    float x = far.f[int(at.x)], y = far.f[int(at.y)];\n"
                                       "    colour = texture(image, vec2(x)) + y;\n"
                                       "}\n",
                                       ".frag", "vulkan1.2");
    EXPECT_LINES(explain(module, NULL), "global_load.*\\| WQM: its result is read in helper lanes \\|",
                 "global_load.*\\| Exact: helper lanes may lack its address \\|");
    free(module.data);
}

Test(explanation, ends_with_what_limits_occupancy)
{
    Bytes module = tools_compile_glsl("#version 450\n"
                                      "#extension GL_EXT_control_flow_attributes : require\n"
                                      "layout(local_size_x_id = 0) in;\n"
                                      "layout(constant_id = 1) const int WORDS = 1;\n"
                                      "layout(constant_id = 2) const int LIVE = 1;\n"
                                      "layout(binding = 0) buffer Vectors { vec4 v[]; };\n"
                                      "shared float words[WORDS];\n"
                                      "void main() {\n"
                                      "    uint i = gl_LocalInvocationID.x;\n"
                                      "    vec4 x[32];\n"
                                      "    [[unroll]] for (int k = 0; k < LIVE; k++) x[k] = v[i + k];\n"
                                      "    words[i] = x[0].x;\n"
                                      "    barrier();\n"
                                      "    [[unroll]] for (int k = 0; k < LIVE; k++) v[i + k] = x[k] * words[0];\n"
                                      "}\n",
                                      "vulkan1.1", false);
    static const struct {
        uint32_t invocations, words, live;
        const char *line;
    } cases[] = {
        {64, 1, 1, "16 of 16 waves a SIMD: nothing limits it\\.$"},
        {64, 8192, 1, "2 of 16 waves a SIMD, limited by 32768 bytes of LDS for each workgroup\\.$"},
        {768, 1, 1, "12 of 16 waves a SIMD, limited by workgroups of 768, which start whole\\.$"},
        {64, 1, 25,
         "9 of 16 waves a SIMD, limited by 1(0.|1[0-2]) VGPRs\\. With 96, the registers would hold more than 9\\.$"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CodegenSpec specs[] = {{0, 4, cases[i].invocations}, {1, 4, cases[i].words}, {2, 4, cases[i].live}};
        EXPECT_LINES(emit_text(module, (CodegenRequest){.emit = CODEGEN_EMIT_EXPLANATION}, specs, COUNT_OF(specs)),
                     cases[i].line);
    }
    free(module.data);
}
