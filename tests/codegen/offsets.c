/*
 * Which constants reach the offset field of a load, and which loads travel together. tests/shaders/optimiser.c runs
 * such code. Here i is below 64, x may be anything in each lane, and n is uniform.
 */
#include <stdlib.h>

#include "tests/codegen/emit.h"
#include "tests/codegen/fixture.h"

#define OFFSET(bytes) "_load.* offset:" #bytes "$"
#define NO_OFFSET "!_load.* offset:"
#define SCALAR_BASE "global_load.*, v[0-9]+, s\\["
#define PAIRED "buffer_load_dwordx2"

static const struct {
    const char *expression, *lines[4];
    bool is_switched_off;
} cases[] = {
    {"u[0]", {"buffer_load_dword v[0-9]+, off, "}, false},
    {"u[i + 1] + u[i + 2]", {PAIRED, OFFSET(4)}, false},
    {"u[x + 1] + u[x + 2]", {"!" PAIRED, OFFSET(4), OFFSET(8)}, false},
    {"u[i << 1] + u[i << 1 | 1]", {PAIRED}, false},
    {"u[i | 1] + u[i << 1 ^ 1]", {NO_OFFSET}, false},
    {"u[(i + 1) * 3]", {OFFSET(12)}, false},
    {"u[(i + 1) << 2]", {OFFSET(16)}, false},
    {"u[(i + 1) * x]", {NO_OFFSET, "v_add"}, false},
    {"u[(i + 2) >> 1]", {NO_OFFSET}, false},
    {"u[(i + 1) + u[5]]", {OFFSET(4)}, false},
    {"u[(i + 1) + (x + 2)]", {OFFSET(12)}, false},
    {"u[x + (i + 2)]", {OFFSET(8)}, false},
    {"u[(i + 2) + bitCount(x)]", {OFFSET(8)}, false},
    {"u[((i + 1) * 3 + x) * 5]", {OFFSET(60)}, false},
    {"u[((i + 1) * 3 + x) * 5 + n]", {NO_OFFSET}, false}, /* too deep */
    {"u[i + 1019] + u[i + 1020]", {PAIRED, OFFSET(4076)}, false},
    {"u[i + 1021] + u[i + 1022]", {"!" PAIRED}, false},
    {"bytes[x + 4095]", {OFFSET(4095)}, false},
    {"bytes[x + 4097]", {NO_OFFSET}, false},
    {"bytes[x + n]", {"v_(xad|add)"}, false},
    {"heap.near[i + 3]", {SCALAR_BASE, OFFSET(12)}, false},
    {"heap.far[0] + heap.far[i]", {"!global_load.*, off"}, false},
    {"heap.far[min(x, 0xFFFFF7FFu)]", {SCALAR_BASE}, false},
    {"heap.far[min(x, 0xFFFFF800u)]", {"!" SCALAR_BASE}, false},
    {"Bytes(heap).at[min(x, 0xFFFFFFFBu) + 4]", {OFFSET(4)}, false},
    {"Bytes(heap).at[min(x, 0xFFFFFFFCu) + 4]", {NO_OFFSET}, false},
    {"Heap(uvec2(x, n)).near[1]", {OFFSET(4), "!v_add_co"}, false},
    {"Heap(uvec2(x, n)).near[i] + Heap(uvec2(x, n)).near[i + 9]", {"!v_add_co_ci(.*\n)*.*v_add_co_ci"}, false},
    {"Heap(uvec2(x, n)).near[i]", {"v_add_co_ci.*, s[0-9]+"}, false},
    {"Heap(uint64_t(heap) + x).near[0]", {SCALAR_BASE, "!add_?c"}, false},
    {"Heap(uint64_t(heap) + 4080).near[0]", {"!add_?c"}, false},
    {"Heap(uint64_t(heap) + 4084).near[0]", {"s_addc"}, false},
    {"Bytes(uint64_t(heap) + 2).at[0]", {"s_addc"}, false},
    {"u[5] + heap.near[5]", {NO_OFFSET}, true},
    {"u[i + 1] + u[i + 2]", {"!" PAIRED}, true},
    {"Heap(uint64_t(heap) + 8).near[0]", {"s_addc"}, true},
};

Test(offsets, take_each_constant_that_fits_and_cannot_wrap)
{
    Bytes source = {0};
    bytes_print(
        &source,
        "#version 450\n"
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        "#extension GL_EXT_shader_8bit_storage : require\n"
        "#extension GL_EXT_buffer_reference_uvec2 : require\n"
        "#extension GL_EXT_buffer_reference : require\n"
        "layout(local_size_x = 64) in;\n"
        "layout(constant_id = 0) const uint CASE = 0;\n"
        "layout(buffer_reference, buffer_reference_align = 4) buffer Heap { uint near[512]; uint8_t far[4]; };\n"
        "layout(buffer_reference, buffer_reference_align = 1) buffer Bytes { uint8_t at[4]; };\n"
        "layout(push_constant) uniform Push { Heap heap; uint n; };\n"
        "layout(binding = 0) buffer Words { uint u[]; };\n"
        "layout(binding = 1) buffer Small { uint8_t bytes[]; };\n"
        "void main() {\n"
        "uint i = gl_LocalInvocationID.x, x = n ^ i;\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        bytes_print(&source, "if (CASE == %zu) u[0] = %s;\n", i, cases[i].expression);
    bytes_print(&source, "}\n");

    Bytes module = tools_compile_glsl(source.data, "vulkan1.2", false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CodegenRequest request = {.emit = CODEGEN_EMIT_ASM,
                                  .debug.disabled = cases[i].is_switched_off << OPT_FOLD_OFFSETS};
        expect_lines(emit_text(module, request, &(CodegenSpec){0, 4, i}, 1), cases[i].lines);
    }
    free(source.data);
    free(module.data);
}

/* Of u[base +nuw 1] and u[base +nuw 2]. */
static Bytes listing_with_promise(const char *base)
{
    Bytes source = {0};
    bytes_print(
        &source,
        "OpCapability Shader\n OpMemoryModel Logical GLSL450\n OpEntryPoint GLCompute %%main \"main\" %%buffer\n"
        "OpExecutionMode %%main LocalSize 1 1 1\n OpDecorate %%array ArrayStride 4\n OpDecorate %%block Block\n"
        "OpMemberDecorate %%block 0 Offset 0\n OpDecorate %%buffer DescriptorSet 0\n OpDecorate %%buffer Binding 0\n"
        "OpDecorate %%first NoUnsignedWrap\n OpDecorate %%second NoUnsignedWrap\n"
        "%%void = OpTypeVoid\n %%uint = OpTypeInt 32 0\n %%function = OpTypeFunction %%void\n"
        "%%array = OpTypeRuntimeArray %%uint\n %%block = OpTypeStruct %%array\n"
        "%%whole = OpTypePointer StorageBuffer %%block\n %%word = OpTypePointer StorageBuffer %%uint\n"
        "%%buffer = OpVariable %%whole StorageBuffer\n"
        "%%0 = OpConstant %%uint 0\n %%1 = OpConstant %%uint 1\n %%2 = OpConstant %%uint 2\n"
        "%%main = OpFunction %%void None %%function\n %%start = OpLabel\n"
        "%%p = OpAccessChain %%word %%buffer %%0 %%0\n %%x = OpLoad %%uint %%p\n"
        "%%next = OpIAdd %%uint %%x %%1\n %%twice = OpIMul %%uint %%next %%2\n"
        "%%first = OpIAdd %%uint %s %%1\n %%second = OpIAdd %%uint %s %%2\n"
        "%%q = OpAccessChain %%word %%buffer %%0 %%first\n %%y = OpLoad %%uint %%q\n"
        "%%r = OpAccessChain %%word %%buffer %%0 %%second\n %%z = OpLoad %%uint %%r\n"
        "%%sum = OpIAdd %%uint %%y %%z\n OpStore %%p %%sum\n OpReturn\n OpFunctionEnd\n",
        base, base);
    Bytes module = tools_assemble(source.data, "vulkan1.2");
    Bytes text = emit_text(module, (CodegenRequest){.emit = CODEGEN_EMIT_ASM}, NULL, 0);
    free(source.data);
    free(module.data);
    return text;
}

Test(offsets, trust_a_promise_not_to_wrap_only_for_its_own_sum)
{
    EXPECT_LINES(listing_with_promise("%x"), PAIRED);
    EXPECT_LINES(listing_with_promise("%twice"), "!" PAIRED);
}
