/* The compiler from top to bottom. */
#include <stdlib.h>

#include "codegen/machine/passes.h"
#include "codegen/object/object.h"
#include "codegen/select/select.h"
#include "codegen/spirv/spirv.h"

enum { DEFAULT_NODES = 2000000, DEFAULT_NESTING = 1023, DEFAULT_MEMORY = 512 << 20, FUEL_PER_NODE = 32 };

struct Codegen {
    Context context;
};

static void check_machine_code(const Program *program)
{
    if (program->context->debug.validate)
        mir_validate(program);
}

static void select_instructions(const Shader *shader, Analysis *analysis, const Target *target, Program *program)
{
    analyse_uniformity(shader, analysis);
    mir_start(program, shader->context, target, shader->interface);
    select_program(shader, analysis, program);
    uint32_t pressure = sweep_dead_code(program);
    if (context_wants(shader->context, OPT_SCHEDULE))
        schedule_loads(program, pressure);
    check_machine_code(program);
}

/* Thousands of uniform values can be live at once only in the vector unit, which has scratch memory to spill to. */
static void allocate_registers(const Shader *shader, Analysis *analysis, Program *program)
{
    Context *context = shader->context;
    uint32_t private_size = shader->interface->scratch_size;
    while (!assign_registers(program)) {
        if (!context_wants(context, OPT_UNIFORMITY))
            context_fail(context, CODEGEN_LIMIT, "more booleans are live at once than the limit of %u VGPRs can hold",
                         program->most_vgprs);
        context->debug.disabled |= 1U << OPT_UNIFORMITY;
        shader->interface->scratch_size = private_size;
        select_instructions(shader, analysis, program->target, program);
    }
    check_machine_code(program);
}

static WordList finish_code(Program *program)
{
    lower_to_registers(program);
    if (context_wants(program->context, OPT_BRANCHES))
        tidy_branches(program);
    if (context_wants(program->context, OPT_SHRINK))
        shorten_encodings(program);
    insert_waits(program);
    WordList words = object_encode(program, object_tables_below_code(program->interface));
    check_machine_code(program);
    return words;
}

static void run_passes(Context *context, const CodegenRequest *request, const Target *target, Text *out)
{
    const CodegenStage *stage = request->stages;
    Interface interface = {.wave = stage->wave ? stage->wave : CODEGEN_DEFAULT_WAVE};
    Shader shader = {.context = context, .interface = &interface};
    spirv_translate(&shader, stage);
    if (context->debug.validate)
        ir_validate(&shader);

    Analysis analysis = {0};
    analyse_demand(&shader, &analysis);
    analyse_load_groups(&shader, &analysis);
    if (request->emit == CODEGEN_EMIT_IR) {
        ir_print(&shader, analysis.uses, out);
        return;
    }

    Program program;
    select_instructions(&shader, &analysis, target, &program);
    if (request->emit == CODEGEN_EMIT_MIR) {
        mir_print(&program, out);
        return;
    }

    allocate_registers(&shader, &analysis, &program);
    WordList words = finish_code(&program);
    if (request->emit == CODEGEN_EMIT_ASM)
        object_write_listing(&program, out);
    else
        object_write_elf(&program, words, out);
}

static const Target *check_request(Context *context, const CodegenRequest *request)
{
    const Target *target = request->target ? target_named(request->target) : NULL;
    if (!target) {
        Text names = {.context = context};
        for (size_t i = 0; target_at(i); i++)
            text_print(&names, "%s%s", i ? ", " : "", target_at(i)->name);
        context_fail(context, CODEGEN_INVALID_REQUEST, "unknown target \"%.64s\"; the targets are %.*s",
                     request->target ? request->target : "", (int)names.bytes.count, (const char *)names.bytes.items);
    }
    if (request->stage_count != 1)
        context_fail(context, request->stage_count ? CODEGEN_UNSUPPORTED : CODEGEN_INVALID_REQUEST,
                     "a pipeline must be one compute stage, not %zu stages", request->stage_count);
    unsigned wave = request->stages->wave;
    if (wave != 0 && wave != 32 && wave != 64)
        context_fail(context, CODEGEN_INVALID_REQUEST, "the wave size must be 32 or 64, not %u", wave);
    return target;
}

static unsigned stage_kinds(const CodegenRequest *request)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < request->stage_count; i++)
        kinds |= request->stages[i].kind <= CODEGEN_FRAGMENT ? 1U << request->stages[i].kind : 0;
    return kinds;
}

static void start_compile(Context *context, const CodegenRequest *request, CodegenResult *result)
{
    CodegenLimits limits = request->limits;
    context->limits = (CodegenLimits){.nodes = limits.nodes ? limits.nodes : DEFAULT_NODES,
                                      .nesting = limits.nesting ? limits.nesting : DEFAULT_NESTING,
                                      .memory = limits.memory ? limits.memory : DEFAULT_MEMORY};
    context->debug = request->debug;
    context->fuel = (int64_t)context->limits.nodes * FUEL_PER_NODE;
    context->result = result;
    arena_reset(&context->arena, context->limits.memory);
    *result = (CodegenResult){.status = CODEGEN_OK};
}

CodegenStatus codegen_compile(Codegen *codegen, const CodegenRequest *request, CodegenResult *result)
{
    Context *context = &codegen->context;
    start_compile(context, request, result);
    if (setjmp(context->escape) == 0) {
        Text out = {.context = context};
        run_passes(context, request, check_request(context, request), &out);
        result->data = out.bytes.items;
        result->size = out.bytes.count;
    }
    return result->status;
}

CodegenStatus codegen_state_key(Codegen *codegen, const CodegenRequest *request, CodegenResult *result)
{
    Context *context = &codegen->context;
    start_compile(context, request, result);
    if (setjmp(context->escape) == 0) {
        Text key = {.context = context};
        PipelineState state;
        state_reduce(context, &request->state, stage_kinds(request), &state);
        state_write_key(&state, stage_kinds(request), &key);
        result->data = key.bytes.items;
        result->size = key.bytes.count;
    }
    return result->status;
}

Codegen *codegen_create(void)
{
    return calloc(1, sizeof(Codegen));
}

void codegen_destroy(Codegen *codegen)
{
    if (codegen)
        arena_release(&codegen->context.arena);
    free(codegen);
}

const char *codegen_target_name(size_t index)
{
    return target_at(index) ? target_at(index)->name : NULL;
}

const char *codegen_optimisation_name(size_t index)
{
    static const char *const names[] = {
#define X(id, name) name,
        OPTIMISATIONS(X)
#undef X
    };
    return index < COUNT_OF(names) ? names[index] : NULL;
}
