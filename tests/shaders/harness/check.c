/* Compiles a recorded shader in each configuration, runs it on the simulator and compares it with its script. */
#include <stdlib.h>

#include "tests/shaders/harness/recording.h"

enum { UNWRITTEN = 0x5eed5eed, LANE_GROUPS = 2, CONSTANT_ROWS = 12, OPERAND_WORDS = sizeof(Operands) / 4 };

typedef struct {
    const char *name, *target;
    OperandMode mode;
    unsigned wave;
    CodegenDebug debug;
} Configuration;

static const Configuration configurations[] = {
    {"wave32", "gfx1030", OPERANDS_BY_LANE, 32, {0}},
    {"wave64", "gfx1100", OPERANDS_BY_LANE, 64, {0}},
    {"wave32, optimisations off", "gfx1103", OPERANDS_BY_LANE, 32, {.disabled = ~0u}},
    {"wave64, optimisations off", "gfx1030", OPERANDS_BY_LANE, 64, {.disabled = ~0u}},
    {"wave32, 16 VGPRs, 24 SGPRs", "gfx1100", OPERANDS_BY_LANE, 32, {.max_vgprs = 16, .max_sgprs = 24}},
    {"wave64, fewest registers", "gfx1030", OPERANDS_BY_LANE, 64, {.max_vgprs = 1, .max_sgprs = 1}},
    {"wave64, uniform operands", "gfx1033", OPERANDS_BY_GROUP, 64, {0}},
    {"wave32, uniform operands, fewest registers", "gfx1030", OPERANDS_BY_GROUP, 32, {.max_vgprs = 1, .max_sgprs = 1}},
    {"wave32, constant operands", "gfx1030", OPERANDS_CONSTANT, 32, {0}},
};

typedef struct {
    Codegen *codegen;
    Recording *recording;
    const Configuration *configuration;
    Bytes module;
    bool asserts_facts;
    char where[640]; /* the module's file and the configuration, for messages */
} Trial;

static Bytes compile(const Trial *trial, CodegenEmit emit)
{
    const Shader *shader = trial->recording->shader;
    CodegenSpec specs[COUNT(shader->specs) + 1 + OPERAND_WORDS];
    size_t count = 0;
    for (; count < COUNT(shader->specs) && shader->specs[count].size; count++)
        specs[count] = shader->specs[count];
    specs[count++] = (CodegenSpec){RECORDING_MODE_ID, 4, trial->configuration->mode};

    uint32_t words[OPERAND_WORDS];
    Operands operands = recording_operands(trial->recording->constant_row);
    memcpy(words, &operands, sizeof words);
    for (uint32_t i = 0; i < OPERAND_WORDS; i++)
        specs[count++] = (CodegenSpec){RECORDING_MODE_ID + 1 + i, 4, words[i]};

    CodegenStage stage = {
        trial->module.data, trial->module.size, shader->entry, trial->configuration->wave, specs, count,
        CODEGEN_ANY_STAGE};
    CodegenRequest request = {trial->configuration->target, &stage, 1, .emit = emit,
                              .debug = trial->configuration->debug};
    request.state.buffers_are_pointers = shader->buffers_are_pointers;
    request.debug.validate = true;
    request.debug.asserts_facts = trial->asserts_facts;
    CodegenResult result;
    cr_assert(codegen_compile(trial->codegen, &request, &result) == CODEGEN_OK, "%s: %s", trial->where, result.message);
    Bytes copy = {0};
    bytes_append(&copy, result.data, result.size);
    return copy;
}

static bool matches(const Slot *slot, uint32_t got, double want)
{
    if (isnan(want))
        return got == UNWRITTEN;
    if (slot->kind != KIND_FLOAT)
        return got == (uint32_t)(int64_t)want;
    return bits_float(got) == (float)want || fabs(bits_float(got) - want) <= slot->tolerance * (1 + fabs(want));
}

/* Reports each wrong expression once, since the pattern of failures often names the fault. */
static bool compare_results(const Trial *trial, const uint32_t *results, uint32_t invocations)
{
    Recording *recording = trial->recording;
    bool reported[RECORDING_MAX_SLOTS] = {0};
    unsigned reports = 0;
    for (uint32_t id = 0; id < invocations; id++) {
        double want[RECORDING_MAX_SLOTS];
        Operands in = recording_replay(recording, id, trial->configuration->wave, want);
        for (uint32_t i = 0; i < recording->slot_count && reports < 8; i++) {
            const Slot *slot = &recording->slots[i];
            uint32_t got = results[id * recording->slot_count + i];
            if (reported[i] || matches(slot, got, want[i]))
                continue;
            reported[i] = true;
            reports++;
            char values[80];
            if (isnan(want[i]))
                snprintf(values, sizeof values, "0x%x in an inactive invocation", got);
            else if (slot->kind == KIND_FLOAT)
                snprintf(values, sizeof values, "%.9g, not %.9g", bits_float(got), want[i]);
            else
                snprintf(values, sizeof values, "0x%x, not 0x%x", got, (uint32_t)(int64_t)want[i]);
            cr_expect_fail("%s is %s%s (id %u; a to d 0x%x 0x%x 0x%x 0x%x; x to w %g %g %g %g)", slot->label, values,
                           got == UNWRITTEN ? ": it was never written" : "", id, in.a, in.b, in.c, in.d, in.x, in.y,
                           in.z, in.w);
        }
    }
    return !reports;
}

static void compare_memory(const Trial *trial, const SimResource *resource, const uint32_t *model)
{
    const uint32_t *words = resource->data;
    for (size_t i = 0; i < resource->size / 4; i++)
        if (words[i] != model[i])
            cr_assert_fail("%s: word %zu of set %u, binding %u[%u] is 0x%x, not 0x%x", trial->where, i, resource->set,
                           resource->binding, resource->index, words[i], model[i]);
}

static void run(const Trial *trial, Bytes object)
{
    static const uint32_t mode_groups[] = {
        [OPERANDS_BY_LANE] = LANE_GROUPS, [OPERANDS_BY_GROUP] = SCRIPT_MAX_GROUPS, [OPERANDS_CONSTANT] = 1};
    Recording *recording = trial->recording;
    float push[SCRIPT_PUSH_WORDS];
    SimResource resources[RECORDING_MAX_RESOURCES + 2];
    SimJob job = {object.data, object.size,  {mode_groups[recording->mode], 1, 1},
                  resources,   .push = push, .push_size = sizeof push};
    if (recording->shader->groups[0])
        memcpy(job.groups, recording->shader->groups, sizeof job.groups);
    uint32_t invocations = job.groups[0] * job.groups[1] * job.groups[2] * recording_group_size(recording);

    recording_fill_push(push);
    recording_reset(recording);
    SimAddress heap = {.holder = SIM_PUSH_CONSTANTS};
    job.addresses = &heap;
    for (; job.resource_count < recording->resource_count; job.resource_count++) {
        SimResource *copy = &resources[job.resource_count];
        *copy = recording->resources[job.resource_count];
        copy->data = memcpy(tools_allocate(copy->size), copy->data, copy->size);
        if (copy->set == SCRIPT_HEAP_SET) {
            heap.target = job.resource_count;
            job.address_count = 1;
        }
    }
    Operands *rows = tools_allocate(invocations * sizeof *rows);
    for (uint32_t row = 0; row < invocations; row++)
        rows[row] = recording_operands(row);
    size_t result_count = (size_t)invocations * recording->slot_count + 1;
    uint32_t *results = tools_allocate(result_count * 4);
    for (size_t i = 0; i < result_count; i++)
        results[i] = UNWRITTEN;
    resources[job.resource_count++] = (SimResource){RECORDING_SET, 0, .data = rows, .size = invocations * sizeof *rows};
    resources[job.resource_count++] = (SimResource){RECORDING_SET, 1, .data = results, .size = result_count * 4};

    SimResult result;
    cr_assert(sim_run(&job, &result), "%s: %s", trial->where, result.message);
    cr_assert(compare_results(trial, results, invocations), "%s: wrong results", trial->where);
    for (uint32_t i = 0; i < recording->resource_count; i++)
        compare_memory(trial, &resources[i], recording->resources[i].data);
    for (size_t i = 0; i < job.resource_count; i++)
        free(resources[i].data);
}

static void swap_bytes(Bytes module)
{
    for (size_t i = 0; i < module.size / 4; i++)
        ((uint32_t *)module.data)[i] = __builtin_bswap32(((uint32_t *)module.data)[i]);
}

static void check_module(Trial *trial, const char *extension, bool with_listing)
{
    Recording *recording = trial->recording;
    if (recording->shader->byte_swapped)
        swap_bytes(trial->module);
    for (size_t i = 0; i < COUNT(configurations); i++) {
        const Configuration *configuration = trial->configuration = &configurations[i];
        recording->mode = configuration->mode;
        if (recording->shader->groups[0] && recording->mode != OPERANDS_BY_LANE)
            continue;
        snprintf(trial->where, sizeof trial->where, "%s (%s)", tools_path(extension).text, configuration->name);

        uint32_t rows = recording->mode == OPERANDS_CONSTANT ? CONSTANT_ROWS : 1;
        for (recording->constant_row = 0; recording->constant_row < rows; recording->constant_row++) {
            Bytes object = compile(trial, CODEGEN_EMIT_OBJECT);
            if (with_listing && recording->constant_row == 0) {
                Bytes listing = compile(trial, CODEGEN_EMIT_ASM);
                tools_check_listing(listing, object, configuration->target, configuration->wave);
                free(listing.data);
            }
            run(trial, object);
            free(object.data);
        }
    }
    free(trial->module.data);
}

void shader_check(const Shader *shader)
{
    const char *environment = shader->environment ? shader->environment : "vulkan1.1";
    Trial trial = {.codegen = codegen_create(), .recording = recording_create(shader)};
    cr_assert(trial.codegen);
    Bytes source = recording_source(trial.recording, environment);
    if (trial.recording->assembly) {
        trial.module = (shader->skips_validation ? tools_assemble_unchecked : tools_assemble)(source.data, environment);
        check_module(&trial, ".spv", true);
    } else {
        trial.module = tools_compile_glsl(source.data, environment, shader->debug_info);
        Bytes optimised = tools_optimise(trial.module, environment);
        check_module(&trial, ".spv", true);
        trial.module = optimised;
        trial.asserts_facts = shader->asserts_facts;
        check_module(&trial, ".opt.spv", false);
    }
    free(source.data);
    recording_destroy(trial.recording);
    codegen_destroy(trial.codegen);
}
