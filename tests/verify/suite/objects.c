/* Whole files, which LLVM makes from a listing with one change, and shaderctl verify itself. */
#include "tests/verify/suite/harness.h"

#include <stdlib.h>
#include <string.h>

static const char kernel[] = ".amdhsa_code_object_version 5\n"
                             ".text\n.p2align 8\n.globl k\n.protected k\n.type k, @function\n"
                             "k: v_mov_b32 v7, s1\ns_endpgm\n"
                             ".rept 126\ns_code_end\n.endr\n"
                             ".rodata\n.p2align 6\n.amdhsa_kernel k\n"
                             ".amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 2\n.amdhsa_wavefront_size32 1\n"
                             ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_user_sgpr_count 15\n"
                             ".amdhsa_kernarg_size 80\n.amdhsa_group_segment_fixed_size 0\n"
                             ".end_amdhsa_kernel\n"
                             ".amdgpu_metadata\n"
                             "{amdhsa.version: [1, 2], amdhsa.target: amdgcn-amd-amdhsa--gfx1100, amdhsa.kernels: [\n"
                             " {.name: k, .symbol: k.kd, .kernarg_segment_size: 80, .kernarg_segment_align: 16,\n"
                             "  .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 32,\n"
                             "  .sgpr_count: 2, .vgpr_count: 8, .max_flat_workgroup_size: 64}]}\n"
                             ".end_amdgpu_metadata\n";

static const char pipeline[] =
    ".text\n.p2align 8\n.type gs, @function\n"
    "gs: s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\nexp prim v0, off, off, off done\n"
    "exp pos0 v5, v5, v5, v5 done\nexp param0 v5, off, off, off\ns_endpgm\n"
    ".p2align 8\n.type ps, @function\n"
    "ps: v_interp_p1_f32 v2, v0, attr0.x\nexp mrt0 v2, v2, v2, v2 done vm\ns_endpgm\n"
    ".rept 60\ns_code_end\n.endr\n.type tables, @object\ntables: .long 0, 0\n"
    ".amdgpu_pal_metadata\n"
    "{amdpal.version: [2, 6], amdpal.pipelines: [{.hardware_stages: {\n"
    " .gs: {.entry_point: gs, .wavefront_size: 32, .vgpr_count: 6, .sgpr_count: 9, .scratch_memory_size: 0},\n"
    " .ps: {.entry_point: ps, .wavefront_size: 64, .vgpr_count: 3, .sgpr_count: 2, .scratch_memory_size: 0}},\n"
    " .registers: {0x2c8a: 0x2000000, 0x2c8b: 0, 0xa2d5: 0x2402010, 0xa1c3: 4, 0xa1b1: 0,\n"
    "  0x2c0a: 0x2000000, 0xa1b3: 2, 0xa1b4: 2, 0xa1b6: 1, 0xa1c5: 9, 0xa1c4: 0}}]}\n"
    ".end_amdgpu_pal_metadata\n";

typedef struct {
    const char *old, *new;
    const char *outcome; /* the findings, or part of the error */
} Change;

/* Leaves the file in object.elf too. */
static Buffer build(const char *listing, const char *target, Change change)
{
    const char *at = strstr(listing, change.old);
    cr_assert(at, "the listing has no \"%s\"", change.old);
    Buffer text = {0};
    harness_print(&text, "%.*s%s%s", (int)(at - listing), listing, change.new, at + strlen(change.old));
    harness_write("object.s", text.data, text.size);
    buffer_free(&text);

    bool is_kernel = listing == kernel;
    cr_assert_eq(harness_run("llvm-mc-22 -triple=amdgcn-amd-%s -mcpu=%s -filetype=obj object.s -o object.o && %s",
                             is_kernel ? "amdhsa" : "amdpal", target,
                             is_kernel ? "ld.lld-22 -shared object.o -o object.elf" : "cp object.o object.elf"),
                 0, "cannot build with \"%s\"", change.new);
    return harness_read("object.elf");
}

static void check_file(const Buffer *elf, Change change)
{
    VerifyReport report = {0};
    RpcError error;
    if (verify_object(elf->data, elf->size, &report, &error))
        cr_expect_str_eq(harness_summary(&report).text, change.outcome, "with \"%s\": got \"%s\" %s", change.new,
                         harness_summary(&report).text, report.findings[0].detail);
    else
        cr_expect(*change.outcome && strstr(error.message, change.outcome), "with \"%s\": %s", change.new,
                  error.message);
}

static void check_changes(const char *listing, const char *target, const Change *changes, size_t count)
{
    for (const Change *change = changes; change < changes + count; change++) {
        Buffer elf = build(listing, target, *change);
        check_file(&elf, *change);
        buffer_free(&elf);
    }
}

Test(objects, a_kernel_agrees_with_its_descriptor_and_its_metadata)
{
    static const Change changes[] = {
        {"", "", ""},
        {"v7, s1", "v8, s1", "registers v_mov_b32"},
        {"v7, s1", "v7, s2", "registers v_mov_b32"},
        {".vgpr_count: 8", ".vgpr_count: 9", "metadata"},
        {".sgpr_count: 2", ".sgpr_count: 109", "metadata"},
        {".wavefront_size: 32", ".wavefront_size: 64", "metadata"},
        {"fixed_size: 0", "fixed_size: 16", "metadata"},
        {"private_segment_fixed_size: 0", "private_segment_fixed_size: 16", "metadata, metadata"},
        {"segment_size: 80", "segment_size: 96", "metadata"},
        {"--gfx1100", "--gfx1101", "metadata"},
        {"user_sgpr_count 15", "user_sgpr_count 14", "entry-sgprs"},
        {"k: v_mov", ".fill 32, 4, 0\nk: v_mov", "entry"},
        {".rodata\n.p2align 6", ".rodata\n.p2align 6\n.long 0", "entry"},
        {".rept 126", ".rept 125", "padding"},
        {".name: k,", ".name: q,", "lacks the symbol"},
    };
    check_changes(kernel, "gfx1100", changes, COUNT(changes));
}

Test(objects, a_descriptor_leads_to_its_kernel)
{
    Buffer elf = build(kernel, "gfx1100", (Change){"", "", ""});
    const uint32_t sizes[] = {0, 0, 80, 0};
    uint8_t *descriptor = memmem(elf.data, elf.size, sizes, sizeof sizes);
    while (descriptor && (descriptor - elf.data) % 64 != 0)
        descriptor = memmem(descriptor + 1, elf.data + elf.size - descriptor - 1, sizes, sizeof sizes);
    if (!descriptor)
        abort();
    descriptor[17]++;
    check_file(&elf, (Change){"", "another entry offset", "entry"});
    buffer_free(&elf);
}

Test(objects, every_chip_is_known_by_its_flags)
{
    static const char *const chips[] = {"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034",
                                        "gfx1035", "gfx1036", "gfx1101", "gfx1102", "gfx1103"};
    for (size_t i = 0; i < COUNT(chips); i++)
        check_changes(kernel, chips[i], &(Change){"gfx1100", chips[i], ""}, 1);
    check_changes(kernel, "gfx1010", &(Change){"gfx1100", "gfx1010", "does not know the target"}, 1);
}

Test(objects, a_pipeline_agrees_with_its_registers)
{
    static const Change changes[] = {
        {"", "", ""},
        {"0xa2d5: 0x2402010", "0xa2d5: 0x2002010", "metadata, metadata, metadata"},
        {"0x2c8b: 0", "0x2c8b: 0x30000", "metadata"},
        {"0xa1c3: 4", "0xa1c3: 0x44", "export exp"},
        {"0xa1b1: 0", "0xa1b1: 0x80", "export exp"},
        {"0xa1b3: 2", "0xa1b3: 0", "metadata"},
        {"0xa1b3: 2", "0xa1b3: 3", "metadata"},
        {"0xa1b3: 2, 0xa1b4: 2", "0xa1b3: 0x820, 0xa1b4: 0x820", "metadata"},
        {"0xa1b3: 2, 0xa1b4: 2", "0xa1b3: 0x703, 0xa1b4: 0x703", "metadata"},
        {"0xa1b6: 1", "0xa1b6: 0", "resources v_interp_p1_f32"},
        {"0xa1c5: 9", "0xa1c5: 4", "export exp"},
        {"0xa1c4: 0", "0xa1c4: 1", "export exp"},
        {".rept 60", ".rept 59", "padding"},
        {".p2align 8\n.type ps", ".type ps", "entry"},
        {".gs: {", ".vs: {", "hardware stages"},
        {".sgpr_count: 9, ", "", "\".sgpr_count\""},
    };
    check_changes(pipeline, "gfx1030", changes, COUNT(changes));
}

/* The sanitizers judge this one. A copy of exactly the file's size lets them see a read past its end. */
Test(objects, a_damaged_file_gets_findings_or_an_error)
{
    uint64_t seed = 1;
    for (unsigned container = 0; container < 2; container++) {
        Buffer elf = build(container ? pipeline : kernel, container ? "gfx1030" : "gfx1100", (Change){"", "", ""});
        unsigned refused = 0, faulted = 0;
        for (unsigned round = 0; round < 3000; round++) {
            size_t size = round % 8 == 0 ? 1 + harness_random(&seed) % elf.size : elf.size;
            uint8_t *copy = memcpy(malloc(size), elf.data, size);
            for (unsigned changes = round % 8; changes > 0; changes--)
                copy[harness_random(&seed) % size] = round & 8 ? 0xff : harness_random(&seed);

            VerifyReport report = {0};
            RpcError error = {0};
            bool is_checked = verify_object(copy, size, &report, &error);
            cr_assert(is_checked || *error.message, "round %u", round);
            refused += !is_checked;
            faulted += is_checked && report.count > 0;
            free(copy);
        }
        cr_expect(refused > 100 && faulted > 100, "%u were refused and %u had findings", refused, faulted);
        buffer_free(&elf);
    }
}

static void expect_output(const char *arguments, int status, const char *output, const char *errors)
{
    cr_expect_eq(harness_run(BUILD_DIR "/shaderctl verify %s >out 2>err", arguments), status, "%s", arguments);
    Buffer out = harness_read("out"), err = harness_read("err");
    cr_expect_str_eq((char *)out.data, output);
    cr_expect(*errors ? strstr((char *)err.data, errors) != NULL : err.size == 0, "%s", err.data);
    buffer_free(&out);
    buffer_free(&err);
}

Test(objects, shaderctl_reports_each_file)
{
    Buffer good = build(pipeline, "gfx1030", (Change){"", "", ""});
    Buffer bad = build(pipeline, "gfx1030", (Change){"v_interp_p1_f32 v2, v0, attr0.x", "ds_swizzle_b32 v2, v0\n", ""});
    harness_write("good", good.data, good.size);
    harness_write("bad\n", bad.data, bad.size);

    /* A zstd frame with a window of 128 KiB and one raw block. */
    Buffer frame = {0};
    uint32_t block = good.size << 3 | 1;
    buffer_append(&frame, "\x28\xb5\x2f\xfd\x00\x38", 6);
    buffer_append(&frame, &block, 3);
    buffer_append(&frame, good.data, good.size);
    harness_write("good.zst", frame.data, frame.size);

    expect_output("good good.zst - <good", 0, "", "");
    expect_output("good bad?", 1,
                  "bad\\x0a: fragment+0x8: exp: it reads v2, which ds_swizzle_b32 at 0x0 may not have written yet "
                  "[lgkmcnt]\n",
                  "1 of 2 did not pass");
    expect_output("missing object.s good", 1, "", "object.s: not a code object");
    expect_output("", 2, "", "needs a file");
    buffer_free(&good);
    buffer_free(&bad);
    buffer_free(&frame);
}
