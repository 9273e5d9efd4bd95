/* From a job to compile requests. */
#include "tests/sim/runner/compile.h"

#include <string.h>

static void add_vertex_input(Machine *machine, const Job *job, CodegenState *state)
{
    const SimDraw *draw = job->run.draw;
    CodegenVertexBuffer *buffers = sim_allocate(machine, draw->vertex_buffer_count, sizeof *buffers);
    for (size_t i = 0; i < draw->vertex_buffer_count; i++) {
        const SimVertexBuffer *buffer = &draw->vertex_buffers[i];
        buffers[i] = (CodegenVertexBuffer){buffer->binding, buffer->per_instance, buffer->divisor};
    }
    CodegenAttribute *attributes = sim_allocate(machine, draw->attribute_count, sizeof *attributes);
    for (size_t i = 0; i < draw->attribute_count; i++) {
        const SimAttribute *attribute = &draw->attributes[i];
        attributes[i] =
            (CodegenAttribute){attribute->location, attribute->binding, attribute->offset, job->attribute_formats[i]};
    }
    state->has_vertex_input = true;
    state->vertex_buffers = buffers;
    state->vertex_buffer_count = draw->vertex_buffer_count;
    state->attributes = attributes;
    state->attribute_count = draw->attribute_count;
}

static void add_targets(Machine *machine, const Job *job, CodegenState *state)
{
    CodegenTarget *targets = sim_allocate(machine, job->target_count, sizeof *targets);
    for (size_t i = 0; i < job->target_count; i++)
        targets[i] = (CodegenTarget){.format = job->target_formats[i], .write_mask = 15};
    state->has_targets = true;
    state->targets = targets;
    state->target_count = job->target_count;
}

static CodegenState state_of(Machine *machine, const Job *job, const CompileOptions *options)
{
    CodegenState state = {0};
    if (options->apart)
        state = (CodegenState){.has_layout = true, .bindings = job->bindings, .binding_count = job->binding_count};
    state.buffers_are_pointers = options->pointers;
    if (!job->run.draw)
        return state;

    add_targets(machine, job, &state);
    if (options->dynamic) {
        state.dynamic = CODEGEN_DYNAMIC_VERTEX_INPUT | CODEGEN_DYNAMIC_TOPOLOGY | CODEGEN_DYNAMIC_POLYGON_MODE |
                        CODEGEN_DYNAMIC_SAMPLES | CODEGEN_DYNAMIC_SAMPLE_LOCATIONS | CODEGEN_DYNAMIC_ALPHA_TO_COVERAGE |
                        CODEGEN_DYNAMIC_WRITE_MASK | CODEGEN_DYNAMIC_BLEND;
    } else {
        add_vertex_input(machine, job, &state);
        state.topology = CODEGEN_TRIANGLES;
        state.samples = 1;
    }
    return state;
}

static void destroy_codegen(void *codegen)
{
    codegen_destroy(codegen);
}

static const void *compile(Machine *machine, const CodegenRequest *request, size_t *size)
{
    CodegenResult result;
    if (codegen_compile(sim_adopt(machine, codegen_create(), destroy_codegen), request, &result) != CODEGEN_OK)
        sim_fail(machine, "compiling failed: %s", result.message);
    *size = result.size;
    return result.data;
}

SimJob sim_compile(Machine *machine, const Job *job, const CompileOptions *options)
{
    CodegenRequest request = {
        .target = options->target,
        .stages = job->stages,
        .stage_count = options->apart ? 1 : job->stage_count,
        .state = state_of(machine, job, options),
        .debug = options->debug,
    };
    SimJob run = job->run;
    run.elf = compile(machine, &request, &run.elf_size);

    if (request.stage_count < job->stage_count) {
        SimDraw *draw = memcpy(sim_allocate(machine, 1, sizeof *draw), run.draw, sizeof *draw);
        request.stages++;
        draw->fragment_elf = compile(machine, &request, &draw->fragment_elf_size);
        run.draw = draw;
    }
    return run;
}
