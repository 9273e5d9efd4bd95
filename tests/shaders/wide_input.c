/* What only the compiler's answer shows: errors for mixed widths and misused pointers, and the form of accesses. */
#include <stdlib.h>

#include "tests/shaders/harness/attempt.h"

/* The bodies become the entry points main, main1 and so on. In a body, $name is an id of its own. */
static Bytes module_of(const char *decorations, const char *const *bodies, size_t count)
{
    static const char start[] =
        "$main = OpFunction %void None %procedure\n $entry = OpLabel\n $n = OpLoad %uint %index\n"
        "$word = OpAccessChain %buffer_uint %buffer %zero $n\n $long = OpUConvert %ulong $n\n"
        "$short = OpUConvert %ushort $n\n $half = OpConvertUToF %half $n\n"
        "$float = OpConvertUToF %float $n\n $double = OpConvertUToF %double $n\n"
        "$far = OpConvertUToPtr %far_uint $long\n $odd = OpIEqual %bool $n %one\n";
    Bytes frame = tools_read_source("assembly/wide_input.spvasm"), source = {0};
    const char *mark = strstr(frame.data, "@entries");
    bytes_append(&source, frame.data, mark - frame.data);
    for (size_t i = 0; i < count; i++)
        bytes_print(&source, "OpEntryPoint GLCompute %%of%zu_main \"main%.0zu\" %%buffer %%shared %%image %%index\n", i,
                    i);
    for (size_t i = 0; i < count; i++)
        bytes_print(&source, "OpExecutionMode %%of%zu_main LocalSize 128 1 1\n", i);
    bytes_print(&source, "%s%s", decorations, strchr(mark, '\n'));
    for (size_t i = 0; i < count; i++) {
        const char *const parts[] = {start, bodies[i], "\n OpReturn\n OpFunctionEnd\n"};
        for (size_t part = 0; part < COUNT(parts); part++)
            for (const char *at = parts[part]; *at; at++)
                *at == '$' ? bytes_print(&source, "%%of%zu_", i) : bytes_append(&source, at, 1);
    }
    Bytes module = tools_assemble_unchecked(source.data, "vulkan1.2");
    free(source.data);
    free(frame.data);
    return module;
}

static CodegenResult compile_entry(Codegen *codegen, Bytes module, size_t number, CodegenRequest request)
{
    char name[24];
    snprintf(name, sizeof name, "main%.0zu", number);
    return attempt_compile(codegen, request, (CodegenStage){module.data, module.size, .entry = name});
}

Test(bad_input, mixed_widths_and_misused_pointers_are_invalid)
{
    static const char *const bodies[] = {
        "$r = OpIAdd %ulong $long $n",
        "$r = OpIAdd %uint $long $long",
        "$r = OpIMul %ushort $short $n",
        "$r = OpUDiv %uint $n $short",
        "$r = OpIEqual %bool $n $long",
        "$r = OpShiftLeftLogical %ulong $n $n",
        "$r = OpFAdd %float $float $double",
        "$r = OpFAdd %double $float $float",
        "$r = OpFAdd %half $half $float",
        "$r = OpFDiv %half $double $half",
        "$r = OpFOrdLessThan %bool $double $float",
        "$r = OpSelect %ulong $odd $long $n",
        "$r = OpBitcast %uint $long",
        "$r = OpBitcast %ulong $half",
        "$r = OpCompositeConstruct %uvec2 $long",
        "$r = OpCompositeConstruct %uvec2 $short $short",
        "$r = OpExtInst %double %glsl Sin $double",
        "$r = OpExtInst %double %glsl FMin $double $float",
        "$r = OpExtInst %uint %glsl UMin $long $n",
        "$r = OpExtInst %double %glsl PackDouble2x32 $n",
        "$r = OpQuantizeToF16 %double $double",
        "$r = OpIAddCarry %Longs $n $n",
        "$r = OpBitFieldUExtract %uint $long $n $n",
        "$r = OpSDot %uint $long $long PackedVectorFormat4x8Bit",
        "$r = OpSDot %uint $n %pair PackedVectorFormat4x8Bit",
        "$r = OpSDotAccSat %uint $n $n $long PackedVectorFormat4x8Bit",
        "$r = OpGroupNonUniformIAdd %ulong %three Reduce $n",
        "$r = OpGroupNonUniformRotateKHR %uint %three $n %one %three",
        "$r = OpLoad %ulong $word",
        "OpStore $word $long",
        "OpStore $word $short",
        "$r = OpAtomicIAdd %uint $word %one %zero $long",
        "$r = OpAtomicFAddEXT %uint $word %one %zero $n",
        "$r = OpConvertUToPtr %buffer_uint $long",
        "$r = OpConvertUToPtr %far_uint $double",
        "$r = OpConvertPtrToU %ulong $word",
        "$r = OpConvertPtrToU %ulong $long",
        "$r = OpBitcast %far_uint $n",
        "$r = OpBitcast %buffer_uint $far",
        "$r = OpIAdd %ulong $far $long",
        "$r = OpSelect %buffer_uint $odd $word $far",
        "$r = OpPtrEqual %bool $word %shared",
        "$r = OpPtrDiff %uint $n $n",
        "$r = OpPtrAccessChain %far_uint $far $n",
        "$r = OpPtrAccessChain %input_uint %index $n",
        "$r = OpAccessChain %far_uint $far $n",
        "$r = OpAccessChain %buffer_ulong %buffer %zero $n",
        "$r = OpArrayLength %uint $far 0",
        "OpStore $far $word",
    };
    Bytes module = module_of("", bodies, COUNT(bodies));
    Codegen *codegen = codegen_create();
    for (size_t i = 0; i < COUNT(bodies); i++) {
        char cause[48];
        const char *opcode = strstr(bodies[i], "Op");
        snprintf(cause, sizeof cause, "%.*s at word ", (int)strcspn(opcode, " "), opcode);
        CodegenResult result = compile_entry(codegen, module, i, (CodegenRequest){0});
        cr_expect(result.status == CODEGEN_INVALID_SPIRV && strstr(result.message, cause), "%s gives status %d: %s",
                  bodies[i], result.status, result.status ? result.message : "");
    }
    codegen_destroy(codegen);
    free(module.data);
}

/* Whether the listing's first line with that instruction has the flag. A missing instruction fails the test. */
static bool has_flag(CodegenResult listing, const char *instruction, const char *flag)
{
    cr_assert(listing.status == CODEGEN_OK, "%s", listing.message);
    const char *text = (const char *)listing.data, *line = memmem(text, listing.size, instruction, strlen(instruction));
    cr_assert(line, "there is no %s in:\n%.*s", instruction, (int)listing.size, text);
    const char *end = memchr(line, '\n', listing.size - (line - text));
    return memmem(line, end - line, flag, strlen(flag));
}

#define VISIBLE "MakePointerVisible|NonPrivatePointer"
#define KEEP "\n $old = OpAtomicIAdd %uint %shared %one %zero $r"

/* The simulator has no caches, so only the listing can show that an access passes them. */
Test(memory_model, visible_and_volatile_accesses_pass_the_near_caches)
{
    static const struct {
        const char *body, *instruction;
        bool is_coherent;
    } rows[] = {
        {"$r = OpLoad %uint $word" KEEP, "buffer_load", false},
        {"$r = OpLoad %uint $word NonPrivatePointer" KEEP, "buffer_load", false},
        {"$r = OpLoad %uint $word " VISIBLE " %five" KEEP, "buffer_load", true},
        {"$r = OpLoad %uint $word Volatile" KEEP, "buffer_load", true},
        {"$r = OpAtomicLoad %uint $word %five %zero" KEEP, "buffer_load", true},
        {"$r = OpLoad %uint $far Aligned 4" KEEP, "global_load", false},
        {"$r = OpLoad %uint $far Aligned|" VISIBLE " 4 %five" KEEP, "global_load", true},
        {"$first = OpAccessChain %buffer_uint %buffer %zero %zero\n $r = OpLoad %uint $first " VISIBLE " %five" KEEP,
         "buffer_load", true},
        {"$p = OpSelect %buffer_uint $odd $word %nowhere\n $r = OpLoad %uint $p " VISIBLE " %five" KEEP, "buffer_load",
         true},
        {"OpCopyMemory $far $word Aligned 4 " VISIBLE " %five", "buffer_load", true},
        {"OpStore $word $n MakePointerAvailable|NonPrivatePointer %five", "buffer_store", true},
        {"$i = OpLoad %Image %image\n $r = OpImageRead %uint $i $n" KEEP, "image_load", false},
        {"$i = OpLoad %Image %image\n $r = OpImageRead %uint $i $n MakeTexelVisible|NonPrivateTexel %five" KEEP,
         "image_load", true},
    };
    const char *bodies[COUNT(rows)];
    for (size_t i = 0; i < COUNT(rows); i++)
        bodies[i] = rows[i].body;
    Bytes module = module_of("", bodies, COUNT(bodies));
    Codegen *codegen = codegen_create();
    for (size_t i = 0; i < COUNT(rows); i++) {
        CodegenRequest request = {.emit = CODEGEN_EMIT_ASM};
        cr_expect(has_flag(compile_entry(codegen, module, i, request), rows[i].instruction, " glc") ==
                      rows[i].is_coherent,
                  "%s", bodies[i]);

        request.state.buffers_are_pointers = true;
        const char *buffer = strstr(rows[i].instruction, "buffer");
        CodegenResult listing = compile_entry(codegen, module, i, request);
        if (buffer)
            cr_expect(has_flag(listing, strstr(buffer, "load") ? "global_load" : "global_store", " glc") ==
                              rows[i].is_coherent &&
                          !memmem(listing.data, listing.size, "buffer_", strlen("buffer_")),
                      "with pointers: %s", bodies[i]);
    }
    codegen_destroy(codegen);
    free(module.data);
}

Test(memory_model, a_variable_pointer_keeps_its_buffer_coherent)
{
    static const char *const body = "$p = OpSelect %buffer_uint $odd $word %nowhere\n $r = OpLoad %uint $p" KEEP;
    static const char *const decorations[] = {"", "OpDecorate %buffer Coherent", "OpMemberDecorate %Words 0 Volatile"};
    Codegen *codegen = codegen_create();
    for (size_t i = 0; i < COUNT(decorations); i++) {
        Bytes module = module_of(decorations[i], &body, 1);
        CodegenResult listing = compile_entry(codegen, module, 0, (CodegenRequest){.emit = CODEGEN_EMIT_ASM});
        cr_expect(has_flag(listing, "buffer_load", " glc") == (i > 0), "with \"%s\"", decorations[i]);
        free(module.data);
    }
    codegen_destroy(codegen);
}

Test(memory_model, a_long_atomic_load_only_reads)
{
    const char *body = "$p = OpConvertUToPtr %far_ulong $long\n $l = OpAtomicLoad %ulong $p %five %zero\n"
                       "$r = OpUConvert %uint $l" KEEP;
    Bytes module = module_of("", &body, 1);
    Codegen *codegen = codegen_create();
    CodegenResult listing = compile_entry(codegen, module, 0, (CodegenRequest){.emit = CODEGEN_EMIT_ASM});
    cr_expect(has_flag(listing, "global_load_dwordx2", " glc"));
    codegen_destroy(codegen);
    free(module.data);
}

Test(memory_model, a_chosen_address_may_lead_into_a_coherent_member)
{
    const char *body = "$p = OpSelect %far_uint $odd $far $far\n $r = OpLoad %uint $p Aligned 4" KEEP;
    Bytes module = module_of("OpMemberDecorate %Longs 0 Coherent\n", &body, 1);
    Codegen *codegen = codegen_create();
    cr_expect(
        has_flag(compile_entry(codegen, module, 0, (CodegenRequest){.emit = CODEGEN_EMIT_ASM}), "global_load", " glc"));
    codegen_destroy(codegen);
    free(module.data);
}
