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

/* A linked fragment stage goes first, since what it reads decides what the vertex stage must compute. */
static void finish_interfaces(Stage *stages, size_t count)
{
    Parameters parameters;
    for (Stage *stage = stages + count; stage-- > stages;) {
        CodegenStageKind kind = stage->interface.stage;
        if (kind == CODEGEN_FRAGMENT) {
            export_fragment(stage);
        } else if (kind == CODEGEN_VERTEX) {
            if (count == 1)
                parameters = link_by_location(stage);
            keep_invariant(stage);
            export_vertex(stage, &parameters);
        }
        if (stage->shader.context->debug.validate)
            ir_validate(&stage->shader);
        analyse_demand(&stage->shader, &stage->analysis);
        context_lap(stage->shader.context, PASS_DEMAND);
        analyse_demanded_bits(&stage->shader, &stage->analysis);
        analyse_load_groups(&stage->shader, &stage->analysis);
        hoist_invariants(&stage->shader, &stage->analysis);
        context_lap(stage->shader.context, PASS_ANALYSE);
        if (kind == CODEGEN_FRAGMENT)
            parameters = link_attributes(stage);
    }
}

static Usage select_live_code(Stage *stage, const Target *target, bool preloads, Program *program)
{
    mir_start(program, stage->shader.context, target, &stage->interface);
    select_program(&stage->shader, &stage->analysis, preloads, program);
    context_lap(program->context, PASS_SELECT);
    Usage usage = sweep_dead_code(program);
    context_lap(program->context, PASS_DEAD_CODE);
    return usage;
}

static void select_instructions(Stage *stage, const Target *target, bool uses_scalar_unit, Program *program)
{
    Context *context = stage->shader.context;
    analyse_uniformity(&stage->shader, &stage->analysis, uses_scalar_unit && context_wants(context, OPT_UNIFORMITY));
    narrow_loads(&stage->shader, &stage->analysis);
    context_lap(context, PASS_ANALYSE);

    /* Descriptors that are loaded at entry are not worth a spill. */
    bool preloads = uses_scalar_unit && context_wants(context, OPT_PRELOAD);
    Usage usage = select_live_code(stage, target, preloads, program);
    if (preloads && pressure_in(usage.peak, BANK_SGPR) > program->limits[BANK_SGPR] - program->limits[BANK_SGPR] / 8)
        usage = select_live_code(stage, target, false, program);

    if (context_wants(context, OPT_SCHEDULE))
        schedule_code(program, &usage);
    context_lap(context, PASS_SCHEDULE);
    choose_lane_modes(program);
    check_machine_code(program);
    context_lap(context, PASS_LANE_MODES);
}

/* Thousands of uniform values can be live at once only in the vector unit, which has scratch memory to spill to. */
static void allocate_registers(Stage *stage, Program *program)
{
    uint32_t private_size = stage->interface.scratch_size;
    if (!assign_registers(program)) {
        stage->interface.scratch_size = private_size;
        select_instructions(stage, program->target, false, program);
        if (!assign_registers(program))
            context_fail(program->context, CODEGEN_LIMIT,
                         "more booleans are live at once than the limit of %u VGPRs can hold", program->most_vgprs);
    }
    check_machine_code(program);
    if (program->context->debug.validate)
        check_allocation(program);
    context_lap(program->context, PASS_ALLOCATE);
}

static void finish_code(Program *program)
{
    Context *context = program->context;
    lower_to_registers(program);
    if (context_wants(context, OPT_BRANCHES))
        tidy_branches(program);
    if (context_wants(context, OPT_SHRINK))
        shorten_encodings(program);
    context_lap(context, PASS_LOWER);
    insert_waits(program);
    context_lap(context, PASS_WAITS);

    const Features *features = program->features;
    if (features->has_dual_issue && program->interface->wave == 32 && context_wants(context, OPT_DUAL_ISSUE))
        pair_instructions(program);
    context_lap(context, PASS_PAIR);
    if (features->loads_parameters && program->interface->fragment.attribute_count)
        wait_for_parameters(program);
    if (features->has_hazards)
        fix_hazards(program);
    context_lap(context, PASS_HAZARDS);
    if (features->has_alu_delays && context_wants(context, OPT_DELAY_ALU))
        insert_delays(program);
    if (context_wants(context, OPT_CLAUSES))
        form_clauses(program);
    context_lap(context, PASS_HINTS);
    object_encode(program);
    check_machine_code(program);
    context_lap(context, PASS_ENCODE);
}

static void run_back_end(Stage *stage, const Target *target, CodegenEmit emit, Program *program, Text *out)
{
    if (emit == CODEGEN_EMIT_IR) {
        ir_print(&stage->shader, stage->analysis.uses, out);
        return;
    }
    select_instructions(stage, target, true, program);
    if (emit == CODEGEN_EMIT_MIR) {
        mir_print(program, out);
        return;
    }
    allocate_registers(stage, program);
    finish_code(program);
    if (emit == CODEGEN_EMIT_ASM)
        object_write_listing(program, out);
    else if (emit == CODEGEN_EMIT_EXPLANATION)
        object_write_explanation(program, out);
}

static unsigned stage_kinds(const CodegenStage *stages, size_t count)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < count; i++)
        kinds |= stages[i].kind <= CODEGEN_FRAGMENT ? 1U << stages[i].kind : 0;
    return kinds;
}

/* What the target has no use for stays out of the state, and so out of the key. */
static void reduce_state(Context *context, const CodegenRequest *request, unsigned kinds, PipelineState *state)
{
    const Target *target = target_named(request->target);
    state_reduce(context, &request->state, kinds, state);
    state->fragment.covers_by_alpha &= target && target->features->covers_by_depth_export;
}

static void run_passes(Context *context, const CodegenRequest *request, const Target *target, Text *out)
{
    size_t count = request->stage_count;
    CodegenStage settled[MAX_STAGES];
    codegen_settle_stages(memcpy(settled, request->stages, count * sizeof *settled), count);
    PipelineState state;
    reduce_state(context, request, stage_kinds(settled, count), &state);

    Stage stages[MAX_STAGES];
    spirv_translate(context, settled, stages, count, &state);
    finish_interfaces(stages, count);

    Program programs[MAX_STAGES];
    for (size_t i = 0; i < count; i++)
        run_back_end(&stages[i], target, request->emit, &programs[i], out);
    if (request->emit == CODEGEN_EMIT_OBJECT && interface_is_graphics(&stages->interface))
        object_write_amdpal(programs, count, out);
    else if (request->emit == CODEGEN_EMIT_OBJECT)
        object_write_amdhsa(programs, out);
    context_lap(context, PASS_OBJECT);
}

static const Target *check_request(Context *context, const CodegenRequest *request)
{
    const Target *target = target_named(request->target);
    if (!target) {
        Text names = {.context = context};
        for (size_t i = 0; target_at(i); i++)
            text_print(&names, "%s%s", i ? ", " : "", codegen_target_name(i));
        context_fail(context, CODEGEN_INVALID_REQUEST, "unknown target \"%.64s\"; the targets are %.*s",
                     request->target ? request->target : "", (int)names.bytes.count, (const char *)names.bytes.items);
    }
    if (request->stage_count == 0 || request->stage_count > MAX_STAGES)
        context_fail(context, request->stage_count ? CODEGEN_UNSUPPORTED : CODEGEN_INVALID_REQUEST,
                     "a pipeline must be one stage, or a vertex and a fragment stage, not %zu stages",
                     request->stage_count);
    for (const CodegenStage *stage = request->stages; stage < request->stages + request->stage_count; stage++)
        if (stage->wave != 0 && stage->wave != 32 && stage->wave != 64)
            context_fail(context, CODEGEN_INVALID_REQUEST, "the wave size must be 32 or 64, not %u", stage->wave);
    return target;
}

static void start_compile(Context *context, const CodegenRequest *request, CodegenResult *result)
{
    CodegenLimits limits = request->limits;
    context->limits = (CodegenLimits){.nodes = limits.nodes ? limits.nodes : DEFAULT_NODES,
                                      .nesting = limits.nesting ? limits.nesting : DEFAULT_NESTING,
                                      .memory = limits.memory ? limits.memory : DEFAULT_MEMORY};
    context->debug = request->debug;
    context->explains = request->emit == CODEGEN_EMIT_EXPLANATION;
    context->fuel = (int64_t)context->limits.nodes * FUEL_PER_NODE;
    context->result = result;
    arena_reset(&context->arena, context->limits.memory);
    *result = (CodegenResult){.status = CODEGEN_OK};
    context->clock = request->clock;
    context->lap_start = request->clock ? request->clock() : 0;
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
        unsigned kinds = stage_kinds(request->stages, request->stage_count);
        reduce_state(context, request, kinds, &state);
        state_write_key(&state, kinds, &key);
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

const CodegenChip *codegen_chip_named(const char *name)
{
    const Target *target = target_named(name);
    return target ? &target->chip : NULL;
}

const CodegenChip *codegen_chip(size_t index)
{
    return target_at(index) ? &target_at(index)->chip : NULL;
}

const char *codegen_target_name(size_t index)
{
    return target_at(index) ? target_at(index)->chip.name : NULL;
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

const char *codegen_hazard_name(size_t index)
{
    static const char *const names[] = {
#define X(id, name) name,
        HAZARDS(X)
#undef X
    };
    return index < COUNT_OF(names) ? names[index] : NULL;
}

const char *codegen_pass_name(size_t index)
{
    static const char *const names[] = {
#define X(id, name) name,
        PASSES(X)
#undef X
    };
    return index < COUNT_OF(names) ? names[index] : NULL;
}
