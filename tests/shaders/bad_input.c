/* Input that is not a valid request must get the right error, with its cause, and leave the compiler usable. */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "tests/shaders/harness/attempt.h"

enum { HEADER_WORDS = 5 };

static void expect_status(CodegenRequest request, CodegenStage stage, CodegenStatus status, const char *cause)
{
    Codegen *codegen = codegen_create();
    CodegenResult result = attempt_compile(codegen, request, stage);
    cr_expect(result.status == status && (status == CODEGEN_OK || strstr(result.message, cause)),
              "wanted status %d with \"%s\", got %d with \"%s\"", status, cause, result.status,
              result.status == CODEGEN_OK ? "" : result.message);
    codegen_destroy(codegen);
}

/* A module whose main has loaded %n, a uint, and %real, and has a pointer %out to store to. */
static Bytes assemble(const char *header, const char *globals, const char *body)
{
    Bytes source = {0};
    bytes_print(
        &source,
        "OpCapability Shader\n %s\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\"\n OpExecutionMode %%main LocalSize 1 1 1\n"
        "OpDecorate %%Block Block\n OpMemberDecorate %%Block 0 Offset 0\n OpDecorate %%spec SpecId 1\n"
        "OpDecorate %%buffer DescriptorSet 0\n OpDecorate %%buffer Binding 0\n"
        "%%void = OpTypeVoid\n %%bool = OpTypeBool\n %%uint = OpTypeInt 32 0\n %%float = OpTypeFloat 32\n"
        "%%uvec2 = OpTypeVector %%uint 2\n %%procedure = OpTypeFunction %%void\n %%Block = OpTypeStruct %%uint\n"
        "%%buffer_Block = OpTypePointer StorageBuffer %%Block\n %%buffer_uint = OpTypePointer StorageBuffer %%uint\n"
        "%%buffer = OpVariable %%buffer_Block StorageBuffer\n %%spec = OpSpecConstant %%uint 0\n"
        "%%zero = OpConstant %%uint 0\n %%one = OpConstant %%uint 1\n %%pair = OpConstantNull %%uvec2\n %s\n"
        "%%main = OpFunction %%void None %%procedure\n %%entry = OpLabel\n"
        "%%out = OpAccessChain %%buffer_uint %%buffer %%zero\n %%n = OpLoad %%uint %%out\n"
        "%%real = OpBitcast %%float %%n\n %%odd = OpIEqual %%bool %%n %%one\n %s\n OpReturn\n OpFunctionEnd\n",
        header, globals, body);
    Bytes module = tools_assemble_unchecked(source.data, "vulkan1.1");
    free(source.data);
    return module;
}

static void expect_of_assembly(const char *header, const char *globals, const char *body, CodegenStatus status,
                               const char *cause)
{
    Bytes module = assemble(header, globals, body);
    expect_status((CodegenRequest){0}, attempt_stage(module), status, cause);
    free(module.data);
}

Test(bad_input, other_formats_are_named)
{
    static const char glsl[] = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n";
    static const char dxil[64] = "DXBC0123456789abcdef\1\0\0\0\x40\0\0\0\1\0\0\0\x24\0\0\0DXIL";
    expect_status((CodegenRequest){0}, (CodegenStage){glsl, .spirv_size = strlen(glsl)}, CODEGEN_INVALID_SPIRV, "GLSL");
    expect_status((CodegenRequest){0}, (CodegenStage){dxil, .spirv_size = sizeof dxil}, CODEGEN_INVALID_SPIRV, "DXIL");
    expect_status((CodegenRequest){0}, (CodegenStage){"", .spirv_size = 0}, CODEGEN_INVALID_SPIRV, "empty");
}

Test(bad_input, a_wrong_request_is_named)
{
    Bytes module = assemble("", "", "OpStore %out %spec");
    CodegenStage stage = attempt_stage(module), no_entry = stage, no_wave = stage, wide_constant = stage;
    no_entry.entry = "missing";
    no_wave.wave = 48;
    wide_constant.specs = &(CodegenSpec){1, 8, 0};
    wide_constant.spec_count = 1;
    expect_status((CodegenRequest){0}, stage, CODEGEN_OK, "");
    expect_status((CodegenRequest){.target = "gfx9999"}, stage, CODEGEN_INVALID_REQUEST, "gfx9999");
    expect_status((CodegenRequest){.target = "\x1b[2J\xff"}, stage, CODEGEN_INVALID_REQUEST, "target");
    expect_status((CodegenRequest){0}, no_entry, CODEGEN_INVALID_REQUEST, "missing");
    expect_status((CodegenRequest){0}, no_wave, CODEGEN_INVALID_REQUEST, "wave");
    expect_status((CodegenRequest){0}, wide_constant, CODEGEN_INVALID_REQUEST, "constant");
    free(module.data);
}

static size_t find_last(Bytes module, SpvOp opcode)
{
    const uint32_t *words = (const uint32_t *)module.data;
    size_t found = 0;
    for (size_t at = HEADER_WORDS; at < module.size / 4; at += words[at] >> SpvWordCountShift)
        found = (words[at] & SpvOpCodeMask) == opcode ? at : found;
    return found;
}

#define OP(name) SpvOp##name, "Op" #name

Test(bad_input, an_invalid_instruction_is_named_with_its_offset)
{
    static const struct {
        SpvOp opcode;
        const char *name, *body;
    } rows[] = {
        {OP(IAdd), "%r = OpIAdd %uint %n %undefined\n OpStore %out %r"},
        {OP(IAdd), "%r = OpIAdd %uint %n %r\n OpStore %out %r"},
        {OP(IAdd), "%r = OpIAdd %uint %n %uint\n OpStore %out %r"},
        {OP(IAdd), "%r = OpIAdd %uint %n %pair\n OpStore %out %r"},
        {OP(IMul), "%r = OpIMul %n %n %n"},
        {OP(FAdd), "%r = OpFAdd %float %real %odd"},
        {OP(Select), "%r = OpSelect %uint %n %n %n\n OpStore %out %r"},
        {OP(CompositeExtract), "%r = OpCompositeExtract %uint %pair 2\n OpStore %out %r"},
        {OP(VectorShuffle), "%r = OpVectorShuffle %uvec2 %pair %pair 0 4"},
        {OP(AccessChain), "%r = OpAccessChain %buffer_uint %buffer %one\n OpStore %r %n"},
        {OP(AccessChain), "%r = OpAccessChain %buffer_uint %buffer %n\n OpStore %r %n"},
        {OP(Load), "%r = OpLoad %uint %n\n OpStore %out %r"},
        {OP(Store), "OpStore %out %pair"},
        {OP(FunctionCall), "%r = OpFunctionCall %void %n"},
        {OP(Branch), "OpBranch %n\n %next = OpLabel"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Bytes module = assemble("", "", rows[i].body);
        char cause[64];
        snprintf(cause, sizeof cause, "%s at word %zu: ", rows[i].name, find_last(module, rows[i].opcode));
        expect_status((CodegenRequest){0}, attempt_stage(module), CODEGEN_INVALID_SPIRV, cause);
        free(module.data);
    }
}

typedef struct {
    const char *globals, *body, *name;
} Fault;

static void expect_faults_to_be_named(const Fault *faults, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char cause[64];
        snprintf(cause, sizeof cause, "%s at word ", faults[i].name);
        expect_of_assembly("", faults[i].globals, faults[i].body, CODEGEN_INVALID_SPIRV, cause);
    }
}

/* The assembler takes !N for a raw word. */
Test(bad_input, faults_in_what_makes_no_code_are_invalid)
{
    static const Fault faults[] = {
        {"", "OpReturn\n %dead = OpLabel\n !0x0001FFF0", "opcode 65520"},
        {"", "OpReturn\n %dead = OpLabel\n OpCapability Shader", "OpCapability"},
        {"", "OpSelectionMerge %end None\n OpBranch %end\n %end = OpLabel", "OpBranch"},
        {"", "OpSelectionMerge %end None\n OpStore %out %n\n OpBranchConditional %odd %end %end\n %end = OpLabel",
         "OpStore"},
        {"OpMemoryModel Logical GLSL450", "", "OpMemoryModel"},
        {"OpDecorate %nothing Restrict", "", "OpDecorate"},
        {"!0x00030047 %buffer !33", "", "OpDecorate"},
        {"OpExecutionMode %nothing LocalSize 1 1 1", "", "OpExecutionMode"},
        {"!0x00030005 %main !0x41414141", "", "OpName"},
        {"!0x00030005 !9999 !0", "", "OpName"},
    };
    expect_faults_to_be_named(faults, COUNT(faults));

    Bytes module = assemble("", "", "");
    uint32_t *capability = (uint32_t *)module.data + find_last(module, SpvOpCapability);
    capability[0] = capability[1] = 1 << SpvWordCountShift | SpvOpNop;
    expect_status((CodegenRequest){0}, attempt_stage(module), CODEGEN_INVALID_SPIRV, "OpCapability");
    free(module.data);
}

Test(bad_input, wrong_word_counts_are_invalid)
{
    static const Fault faults[] = {
        {"", "!0x00060080 %uint %r %n %n %n", "OpIAdd"},
        {"", "%r = OpVectorShuffle %uvec2 %pair %pair 0 1 2", "OpVectorShuffle"},
        {"", "!0x0006003E %out %n\n OpStore %out %n", "OpStore"},
        {"", "!0x000200FD !0\n %next = OpLabel", "OpReturn"},
        {"", "!0x000200F7 %end\n OpBranchConditional %odd %end %end\n %end = OpLabel", "OpSelectionMerge"},
        {"!0x0005002B %uint %wide !1 !2", "", "OpConstant"},
    };
    expect_faults_to_be_named(faults, COUNT(faults));
    expect_of_assembly("", "", "OpStore %out %n Volatile|Aligned|Nontemporal 4", CODEGEN_OK, "");
}

Test(bad_input, types_that_disagree_are_invalid)
{
    static const Fault faults[] = {
        {"%T = OpTypeInt 7 0", "", "OpTypeInt"},
        {"%T = OpTypeArray %void %one", "", "OpTypeArray"},
        {"%T = OpTypeStruct %procedure", "", "OpTypeStruct"},
        {"%T = OpTypeFunction %void %nothing", "", "OpTypeFunction"},
        {"%T = OpTypePointer !99 %uint", "", "OpTypePointer"},
        {"%v = OpVariable %buffer_uint Private", "", "OpVariable"},
        {"%P = OpTypePointer Workgroup %uint\n %v = OpVariable %P Workgroup %one", "", "OpVariable"},
        {"%P = OpTypePointer Private %uint", "%p = OpAccessChain %P %buffer %zero", "OpAccessChain"},
        {"%f = OpFunction %void None %uint\n %f0 = OpLabel\n OpReturn\n OpFunctionEnd", "%r = OpFunctionCall %void %f",
         "OpFunction"},
        {"%T = OpTypeFunction %void %buffer_uint\n %f = OpFunction %void None %T\n %p = OpFunctionParameter "
         "%buffer_uint\n"
         "%f0 = OpLabel\n OpReturn\n OpFunctionEnd",
         "%r = OpFunctionCall %void %f %buffer", "OpFunctionCall"},
        {"%P = OpTypePointer Workgroup %float\n %v = OpVariable %P Workgroup",
         "%r = OpAtomicIAdd %float %v %one %zero %n", "OpAtomicIAdd"},
        {"%scope = OpConstant %uint 99", "OpMemoryBarrier %scope %zero", "OpMemoryBarrier"},
    };
    expect_faults_to_be_named(faults, COUNT(faults));
}

Test(bad_input, unstructured_control_flow_is_invalid)
{
    static const char *const bodies[] = {
        /* A back edge to a block that heads no loop. */
        "OpBranch %p\n %p = OpLabel\n OpStore %out %n\n OpBranchConditional %odd %p %q\n %q = OpLabel",
        /* A cycle with two entries. */
        ("OpSelectionMerge %end None\n OpBranchConditional %odd %p %q\n %p = OpLabel\n OpBranch %q\n"
         "%q = OpLabel\n OpBranchConditional %odd %p %end\n %end = OpLabel"),
        /* A use that its definition does not dominate. */
        ("OpSelectionMerge %end None\n OpBranchConditional %odd %p %end\n %p = OpLabel\n %r = OpLoad %uint %out\n"
         "OpBranch %end\n %end = OpLabel\n OpStore %out %r"),
        /* A phi that lacks a predecessor. */
        ("OpSelectionMerge %end None\n OpBranchConditional %odd %p %end\n %p = OpLabel\n OpBranch %end\n"
         "%end = OpLabel\n %r = OpPhi %uint %n %p\n OpStore %out %r"),
        /* A block without a terminator. */
        "%next = OpLabel",
    };
    for (size_t i = 0; i < COUNT(bodies); i++)
        expect_of_assembly("", "", bodies[i], CODEGEN_INVALID_SPIRV, " at word ");
}

Test(bad_input, ids_stay_in_their_function_and_follow_their_definition)
{
    static const char callee[] = "%local = OpTypePointer Function %uint\n %own = OpTypePointer Private %uint\n"
                                 "%global = OpVariable %own Private\n %f = OpFunction %void None %procedure\n"
                                 "%f0 = OpLabel\n %v = OpVariable %local Function\n %sum = OpIAdd %uint %one %one\n"
                                 "OpStore %v %sum\n OpReturn\n OpFunctionEnd";
    static const struct {
        const char *body, *cause;
    } rows[] = {
        {"%r = OpFunctionCall %void %f\n OpStore %v %n", "OpStore at word "},
        {"%r = OpFunctionCall %void %f\n %s = OpIMul %uint %sum %n", "OpIMul at word "},
        {"OpBranch %f0\n %next = OpLabel", "OpBranch at word "},
        {"OpBranch %head\n %body = OpLabel\n OpStore %late %n\n OpBranchConditional %odd %head %end\n"
         "%head = OpLabel\n %late = OpCopyObject %own %global\n OpLoopMerge %end %body None\n OpBranch %body\n"
         "%end = OpLabel",
         "OpStore at word "},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect_of_assembly("", callee, rows[i].body, CODEGEN_INVALID_SPIRV, rows[i].cause);
}

Test(bad_input, recursion_is_invalid)
{
    expect_of_assembly("", "", "%r = OpFunctionCall %void %main", CODEGEN_INVALID_SPIRV, "OpFunctionCall at word ");
    expect_of_assembly("",
                       "%f = OpFunction %void None %procedure\n %f0 = OpLabel\n %fr = OpFunctionCall %void %g\n "
                       "OpReturn\n OpFunctionEnd\n"
                       "%g = OpFunction %void None %procedure\n %g0 = OpLabel\n %gr = OpFunctionCall %void %f\n "
                       "OpReturn\n OpFunctionEnd",
                       "%r = OpFunctionCall %void %f", CODEGEN_INVALID_SPIRV, "OpFunctionCall at word ");
}

Test(bad_input, maximal_reconvergence_needs_no_capability)
{
    expect_of_assembly("OpExtension \"SPV_KHR_maximal_reconvergence\"", "OpExecutionMode %main !6023", "", CODEGEN_OK,
                       "");
}

Test(bad_input, images_as_data_are_unsupported_only_where_used)
{
    static const char globals[] = "%I = OpTypeImage %float 2D 0 0 0 1 Unknown\n %A = OpTypeArray %I %one\n"
                                  "%PI = OpTypePointer Private %I\n %PA = OpTypePointer UniformConstant %A\n"
                                  "%held = OpVariable %PI Private\n %images = OpVariable %PA UniformConstant";
    expect_of_assembly("", globals, "", CODEGEN_OK, "");
    expect_of_assembly("", globals, "%r = OpLoad %I %held", CODEGEN_UNSUPPORTED, "OpLoad at word ");
    expect_of_assembly("", globals, "%r = OpLoad %A %images", CODEGEN_UNSUPPORTED, "OpLoad at word ");
}

Test(bad_input, a_missing_capability_is_named_if_it_is_used)
{
    static const struct {
        const char *header, *globals, *body, *name;
    } rows[] = {
        {"OpCapability ShaderClockKHR\n OpExtension \"SPV_KHR_shader_clock\"", "", "%r = OpReadClockKHR %uvec2 %one",
         "ShaderClockKHR"},
        {"OpCapability RayQueryKHR\n OpExtension \"SPV_KHR_ray_query\"",
         "%T = OpTypeRayQueryKHR\n %P = OpTypePointer Private %T\n %query = OpVariable %P Private",
         "OpRayQueryTerminateKHR %query", "RayQuery"},
        {"OpCapability WorkgroupMemoryExplicitLayoutKHR\n OpExtension \"SPV_KHR_workgroup_memory_explicit_layout\"",
         "%P = OpTypePointer Workgroup %Block\n %a = OpVariable %P Workgroup\n %b = OpVariable %P Workgroup",
         "OpCopyMemory %a %b", "WorkgroupMemoryExplicitLayoutKHR"},
        {"OpCapability !5425", "%T = OpTypeVector %uint 5\n %P = OpTypePointer Private %T\n %v = OpVariable %P Private",
         "%r = OpLoad %T %v", "LongVectorEXT"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        expect_of_assembly(rows[i].header, rows[i].globals, rows[i].body, CODEGEN_UNSUPPORTED, rows[i].name);
        expect_of_assembly(rows[i].header, rows[i].globals, "", CODEGEN_OK, "");
    }
}

/* Each function but %f0 calls the one before it twice. */
static Bytes double_calls(const char *before_leaf, const char *leaf, unsigned count)
{
    Bytes functions = {0};
    bytes_print(&functions,
                "%%f0 = OpFunction %%void None %%procedure\n %s\n %%l0 = OpLabel\n %s\n OpReturn\n OpFunctionEnd\n",
                before_leaf, leaf);
    for (unsigned i = 1; i <= count; i++)
        bytes_print(
            &functions,
            "%%f%u = OpFunction %%void None %%procedure\n %%l%u = OpLabel\n %%p%u = OpFunctionCall %%void %%f%u\n"
            "%%q%u = OpFunctionCall %%void %%f%u\n OpReturn\n OpFunctionEnd\n",
            i, i, i, i - 1, i, i - 1);
    return functions;
}

static void expect_doubling_to_hit_a_limit(const char *leaf)
{
    Bytes functions = double_calls("", leaf, 60);
    expect_of_assembly("", functions.data, "%r = OpFunctionCall %void %f60", CODEGEN_LIMIT, "");
    free(functions.data);
}

Test(bad_input, exponential_inlining_hits_a_limit)
{
    expect_doubling_to_hit_a_limit(
        "%cell = OpAccessChain %buffer_uint %buffer %zero\n %old = OpAtomicIAdd %uint %cell %one %zero %one");
}

Test(bad_input, exponential_inlining_of_nothing_hits_a_limit)
{
    expect_doubling_to_hit_a_limit("");
}

Test(bad_input, work_that_leaves_no_nodes_counts_towards_the_limit)
{
    Bytes lines = {0}, divisions = {0};
    for (unsigned i = 0; i < 1000; i++)
        bytes_print(&lines, "OpNoLine\n");
    bytes_print(&divisions, "%%cell = OpAccessChain %%buffer_uint %%buffer %%zero\n %%x = OpLoad %%uint %%cell\n");
    for (unsigned i = 0; i < 10; i++)
        bytes_print(&divisions, "%%rest%u = OpSMod %%uint %%x %%x\n", i);

    Bytes functions[] = {double_calls(lines.data, "", 7), double_calls("", divisions.data, 7)};
    for (size_t i = 0; i < COUNT(functions); i++) {
        Bytes module = assemble("", functions[i].data, "%r = OpFunctionCall %void %f7");
        expect_status((CodegenRequest){.limits.nodes = 2000}, attempt_stage(module), CODEGEN_LIMIT, "work");
        free(module.data);
        free(functions[i].data);
    }
    free(lines.data);
    free(divisions.data);
}

Test(bad_input, huge_arrays_hit_a_limit)
{
    static const struct {
        const char *storage;
        uint32_t outer, inner;
    } rows[] = {
        {"Private", UINT32_MAX, 1}, {"Private", 0x10000, 0x10000},         {"Private", 0x40000001, 1},
        {"Workgroup", 0x4001, 1},   {"Workgroup", 0x80000000, 0x80000000},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Bytes globals = {0};
        bytes_print(
            &globals,
            "%%outer = OpConstant %%uint %u\n %%inner = OpConstant %%uint %u\n %%Row = OpTypeArray %%uint %%inner\n"
            "%%T = OpTypeArray %%Row %%outer\n %%P = OpTypePointer %s %%T\n %%E = OpTypePointer %s %%uint\n %%huge = "
            "OpVariable %%P %s",
            rows[i].outer, rows[i].inner, rows[i].storage, rows[i].storage, rows[i].storage);
        expect_of_assembly(
            "", globals.data,
            "%p = OpAccessChain %E %huge %n %zero\n OpStore %p %n\n %q = OpAccessChain %E %huge %one %zero\n"
            "%v = OpLoad %uint %q\n OpStore %out %v",
            CODEGEN_LIMIT, "");
        expect_of_assembly(
            "", globals.data,
            "%all = OpLoad %T %huge\n %changed = OpCompositeInsert %T %n %all 1 0\n OpStore %huge %changed\n"
            "%q = OpAccessChain %E %huge %n %zero\n %v = OpLoad %uint %q\n OpStore %out %v",
            CODEGEN_LIMIT, "");
        free(globals.data);
    }
}

static Bytes nest_selections(unsigned depth)
{
    Bytes body = {0};
    for (unsigned i = 0; i < depth; i++)
        bytes_print(&body,
                    "%%v%u = OpAtomicIAdd %%uint %%out %%one %%zero %%one\n %%c%u = OpULessThan %%bool %%v%u %%n\n"
                    "OpSelectionMerge %%m%u None\n OpBranchConditional %%c%u %%t%u %%m%u\n %%t%u = OpLabel\n",
                    i, i, i, i, i, i, i, i);
    for (unsigned i = depth; i-- > 0;)
        bytes_print(&body, "OpStore %%out %%v%u\n OpBranch %%m%u\n %%m%u = OpLabel\n", i, i, i);
    Bytes module = assemble("", "", body.data);
    free(body.data);
    return module;
}

Test(bad_input, nesting_ends_at_1023)
{
    Bytes deepest = nest_selections(1023), too_deep = nest_selections(1024);
    expect_status((CodegenRequest){0}, attempt_stage(deepest), CODEGEN_OK, "");
    expect_status((CodegenRequest){0}, attempt_stage(too_deep), CODEGEN_LIMIT, "nest");
    free(deepest.data);
    free(too_deep.data);
}

/* Each loop scans all the blocks inside it. */
Test(bad_input, nested_loops_reach_the_nesting_limit_in_little_memory)
{
    enum { DEPTH = 1100 };
    Bytes body = {0};
    bytes_print(&body, "%%more = OpULessThan %%bool %%n %%one\n");
    for (unsigned i = 0; i < DEPTH; i++)
        bytes_print(&body,
                    "OpBranch %%h%u\n %%h%u = OpLabel\n OpLoopMerge %%m%u %%c%u None\n"
                    "OpBranchConditional %%more %%b%u %%m%u\n %%b%u = OpLabel\n",
                    i, i, i, i, i, i, i);
    for (unsigned i = DEPTH; i-- > 0;)
        bytes_print(&body, "OpBranch %%c%u\n %%c%u = OpLabel\n OpBranch %%h%u\n %%m%u = OpLabel\n", i, i, i, i);
    Bytes module = assemble("", "", body.data);
    expect_status((CodegenRequest){.limits.memory = 16 << 20}, attempt_stage(module), CODEGEN_LIMIT, "nest");
    free(body.data);
    free(module.data);
}

Test(bad_input, each_limit_is_a_setting)
{
    Bytes module = nest_selections(200);
    expect_status((CodegenRequest){.limits.nesting = 199}, attempt_stage(module), CODEGEN_LIMIT, "nest");
    expect_status((CodegenRequest){.limits.nodes = 100}, attempt_stage(module), CODEGEN_LIMIT, "node");
    expect_status((CodegenRequest){.limits.memory = 4096}, attempt_stage(module), CODEGEN_LIMIT, "memory");
    free(module.data);
}

/* A reader that recurses on these would overflow its stack. */
Test(bad_input, deep_types_and_long_call_chains_compile_or_hit_a_limit)
{
    enum { DEPTH = 50000 };
    Bytes types = {0}, calls = {0};
    bytes_print(&types, "%%t0 = OpTypeStruct %%uint\n");
    bytes_print(&calls, "%%f0 = OpFunction %%void None %%procedure\n %%l0 = OpLabel\n OpReturn\n OpFunctionEnd\n");
    for (unsigned i = 1; i <= DEPTH; i++) {
        bytes_print(&types, "%%t%u = OpTypeArray %%t%u %%one\n", i, i - 1);
        bytes_print(
            &calls,
            "%%f%u = OpFunction %%void None %%procedure\n %%l%u = OpLabel\n %%r%u = OpFunctionCall %%void %%f%u\n"
            "OpReturn\n OpFunctionEnd\n",
            i, i, i, i - 1);
    }
    bytes_print(
        &types,
        "%%P = OpTypePointer Workgroup %%t%u\n %%deep = OpVariable %%P Workgroup\n %%null = OpConstantNull %%t%u",
        DEPTH, DEPTH);
    Bytes modules[] = {assemble("", types.data, "OpStore %deep %null"),
                       assemble("", calls.data, "%r = OpFunctionCall %void %f50000")};
    Codegen *codegen = codegen_create();
    for (size_t i = 0; i < COUNT(modules); i++) {
        CodegenResult result = attempt_compile(codegen, (CodegenRequest){0}, attempt_stage(modules[i]));
        cr_expect(result.status == CODEGEN_OK || result.status == CODEGEN_LIMIT, "%s", result.message);
        free(modules[i].data);
    }
    codegen_destroy(codegen);
    free(types.data);
    free(calls.data);
}

Test(bad_input, several_entry_points_need_a_name)
{
    Bytes module =
        tools_assemble("OpCapability Shader\n OpMemoryModel Logical GLSL450\n OpEntryPoint GLCompute %f \"one\"\n"
                       "OpEntryPoint GLCompute %f \"two\"\n OpExecutionMode %f LocalSize 1 1 1\n"
                       "%void = OpTypeVoid\n %procedure = OpTypeFunction %void\n"
                       "%f = OpFunction %void None %procedure\n %l = OpLabel\n OpReturn\n OpFunctionEnd",
                       "vulkan1.1");
    CodegenStage stage = attempt_stage(module);
    expect_status((CodegenRequest){0}, stage, CODEGEN_INVALID_REQUEST, "entry");
    for (int i = 0; i < 2; i++) {
        stage.entry = i ? "two" : "one";
        expect_status((CodegenRequest){0}, stage, CODEGEN_OK, "");
    }
    free(module.data);
}
