/* Kernels for the simulator's tests, by way of llc, llvm-mc and lld. */
#include "tests/sim/suite/harness.h"

#include "tests/sim/host/bind.h"

#include <stdlib.h>
#include <unistd.h>

static Setup with_defaults(Setup setup)
{
    setup.wave = setup.wave ? setup.wave : 32;
    setup.lanes = setup.lanes ? setup.lanes : setup.wave;
    setup.groups = setup.groups ? setup.groups : 1;
    if (!setup.directives)
        setup.directives = ".amdhsa_ieee_mode 0\n.amdhsa_float_denorm_mode_32 0";
    return setup;
}

static const char *chip_name(bool rdna3)
{
    return rdna3 ? "gfx1100" : "gfx1030";
}

static unsigned stride_of(const SimResource *resource)
{
    if (resource->type == SIM_COMBINED_IMAGE_SAMPLER)
        return 48;
    return resource->type == SIM_STORAGE_IMAGE || resource->type == SIM_SAMPLED_IMAGE ? 32 : 16;
}

static void write_bindings(FILE *source, const SimResource *resource)
{
    fputs("shaderd.abi: 1\nshaderd.bindings:\n"
          "  - {.set: 0, .binding: 0, .type: storage_buffer, .count: 1, .offset: 0, .stride: 16}\n",
          source);
    if (resource)
        fprintf(source, "  - {.set: 0, .binding: 1, .type: %s, .count: 1, .offset: 16, .stride: %u}\n",
                sim_type_names[resource->type], stride_of(resource));
}

static void write_prologue(FILE *source, const SimResource *resource)
{
    fprintf(source,
            ".set row, 0\n.macro put value\n"
            "v_mov_b32 v30, \\value\ns_mov_b32 s9, row\nbuffer_store_dword v30, v31, s[12:15], s9 offen\n"
            ".set row, row + %d\n.endm\n"
            ".text\n.globl shader_main\n.protected shader_main\n.p2align 8\n.type shader_main,@function\nshader_main:\n"
            "v_lshlrev_b32 v31, 2, v0\ns_load_dwordx2 s[10:11], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"
            "s_load_dwordx4 s[12:15], s[10:11], 0\n",
            4 * ROW_LANES);
    for (unsigned at = 0; resource && at < stride_of(resource); at += 16)
        fprintf(source, "s_load_dwordx4 s[%u:%u], s[10:11], %u\n", 16 + at / 4, 19 + at / 4, 16 + at);
    fputs("s_waitcnt lgkmcnt(0)\n", source);
}

static void write_epilogue(FILE *source, Setup setup)
{
    fprintf(source,
            "\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel shader_main\n"
            ".amdhsa_next_free_vgpr 32\n.amdhsa_next_free_sgpr 48\n.amdhsa_kernarg_size 88\n"
            ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n%s\n"
            ".amdhsa_system_sgpr_workgroup_id_y 1\n.amdhsa_system_sgpr_workgroup_id_z 1\n"
            ".amdhsa_system_sgpr_workgroup_info 1\n"
            ".amdhsa_system_vgpr_workitem_id 2\n.amdhsa_wavefront_size32 %d\n"
            ".amdhsa_group_segment_fixed_size %u\n.amdhsa_private_segment_fixed_size %u\n%s\n.end_amdhsa_kernel\n",
            setup.rdna3
                ? ".amdhsa_user_sgpr_count 4\n.amdhsa_enable_private_segment 1"
                : ".amdhsa_user_sgpr_flat_scratch_init 1\n.amdhsa_system_sgpr_private_segment_wavefront_offset 1",
            setup.wave == 32, setup.lds, setup.scratch, setup.directives);
    fprintf(source,
            ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.target: amdgcn-amd-amdhsa--%s\n"
            "amdhsa.kernels:\n  - {.name: shader_main, .symbol: shader_main.kd, .kernarg_segment_size: 88, "
            ".kernarg_segment_align: 16, .vgpr_count: 32, .sgpr_count: 50, .max_flat_workgroup_size: 1024, "
            ".wavefront_size: %u, .reqd_workgroup_size: [%u, 1, 1], .group_segment_fixed_size: %u, "
            ".private_segment_fixed_size: %u}\n",
            chip_name(setup.rdna3), setup.wave, setup.lanes, setup.lds, setup.scratch);
    write_bindings(source, setup.resource);
    if (setup.pointers)
        fputs("shaderd.buffers: pointer\n", source);
    fputs("...\n.end_amdgpu_metadata\n", source);
}

Build start_build(void)
{
    Build build = {.path = "/tmp/shaderd-sim-XXXXXX"};
    int descriptor = mkstemp(build.path);
    cr_assert_geq(descriptor, 0);
    build.source = fdopen(descriptor, "w");
    cr_assert_not_null(build.source);
    return build;
}

Object finish_build(Build build, const char *os, bool rdna3, unsigned wave)
{
    cr_assert_eq(fclose(build.source), 0);
    char command[400];
    snprintf(command, sizeof command,
             "f=%s; llvm-mc-22 -triple=amdgcn-amd-%s -mcpu=%s -mattr=+wavefrontsize%u%s "
             "--amdhsa-code-object-version=5 -filetype=obj $f -o $f.o && %s; status=$?; rm -f $f $f.o; exit $status",
             build.path, os, chip_name(rdna3), wave, rdna3 ? ",+real-true16" : "",
             strcmp(os, "amdhsa") == 0 ? "ld.lld-22 -shared $f.o -o -" : "cat $f.o");

    FILE *linker = popen(command, "r");
    cr_assert_not_null(linker);
    Object object;
    object.size = fread(object.bytes, 1, sizeof object.bytes, linker);
    cr_assert(pclose(linker) == 0 && object.size < sizeof object.bytes, "llvm-mc-22 or ld.lld-22 failed");
    return object;
}

Object assemble(Setup setup, const char *code)
{
    setup = with_defaults(setup);
    Build build = start_build();
    write_prologue(build.source, setup.resource);
    fputs(code, build.source);
    write_epilogue(build.source, setup);
    return finish_build(build, "amdhsa", setup.rdna3, setup.wave);
}

/* LLVM's note lacks our two keys, so they go into its listing. */
static Object compile(Setup setup, const char *name)
{
    char *command;
    cr_assert_gt(asprintf(&command,
                          "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=%s -mattr=+enable-flat-scratch,+wavefrontsize%u "
                          "-amdgpu-atomic-optimizer-strategy=DPP '%s/tests/sim/suite/kernels/%s.ll' -o -",
                          chip_name(setup.rdna3), setup.wave, SOURCE_DIR, name),
                 0);
    FILE *listing = popen(command, "r");
    free(command);
    cr_assert_not_null(listing);

    Build build = start_build();
    for (char line[512]; fgets(line, sizeof line, listing);) {
        if (strstr(line, "amdhsa.target:") == line)
            write_bindings(build.source, setup.resource);
        fputs(line, build.source);
    }
    cr_assert_eq(pclose(listing), 0, "llc-22 failed");
    return finish_build(build, "amdhsa", setup.rdna3, setup.wave);
}

Outcome run_object(Setup setup, const Object *object)
{
    Outcome outcome = {0};
    SimResource resources[2] = {{.type = SIM_STORAGE_BUFFER, .data = outcome.rows, .size = sizeof outcome.rows}};
    if (setup.resource) {
        resources[1] = *setup.resource;
        resources[1].binding = 1;
    }
    SimJob job = {
        .elf = object->bytes,
        .elf_size = object->size,
        .groups = {with_defaults(setup).groups, 1, 1},
        .resources = resources,
        .resource_count = setup.resource ? 2 : 1,
        .push = &setup.push,
        .push_size = sizeof setup.push,
        .addresses = setup.address,
        .address_count = setup.address != NULL,
        .budget = setup.budget,
        .trace = setup.trace,
    };
    outcome.finished = sim_run(&job, &outcome.result);
    return outcome;
}

static Outcome run_to_end(Setup setup, Object object)
{
    Outcome outcome = run_object(setup, &object);
    cr_assert(outcome.finished, "%s", outcome.result.message);
    return outcome;
}

Outcome run_assembly(Setup setup, const char *code)
{
    return run_to_end(setup, assemble(setup, code));
}

Outcome run_llvm(Setup setup, const char *name)
{
    return run_to_end(setup, compile(with_defaults(setup), name));
}

void expect_examples(Setup setup, const Example *examples, size_t count)
{
    char *code;
    size_t size;
    FILE *stream = open_memstream(&code, &size);
    cr_assert(stream && count <= MAX_ROWS);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s\ns_waitcnt 0\nput v1\n", examples[i].code);
    fclose(stream);

    Outcome outcome = run_assembly(setup, code);
    free(code);
    for (size_t i = 0; i < count; i++) {
        unsigned lane = 0;
        while (lane + 1 < with_defaults(setup).lanes && outcome.rows[i][lane] == examples[i].want)
            lane++;
        cr_expect_eq(outcome.rows[i][lane], examples[i].want, "%s\ngave %#x in lane %u, not %#x", examples[i].code,
                     outcome.rows[i][lane], lane, examples[i].want);
    }
}

void expect_offences(Setup setup, const Offence *offences, size_t count)
{
    for (const Offence *offence = offences; offence < offences + count; offence++) {
        Object object = assemble(setup, offence->code);
        Outcome outcome = run_object(setup, &object);
        cr_expect(!outcome.finished && strstr(outcome.result.message, offence->cause), "%s\ngave \"%s\", not \"%s\"",
                  offence->code, outcome.result.message, offence->cause);
    }
}
