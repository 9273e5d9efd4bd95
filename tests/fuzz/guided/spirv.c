/* The SPIR-V target: any bytes, with any settings, get a binary or a plain refusal. */
#include "codegen/compile.h"
#include "tests/fuzz/guided/finding.h"
#include "tests/fuzz/guided/parts.h"

/* The limits are low, so that a mutant which reaches one does so quickly. */
enum { MOST_NODES = 60000, MOST_MEMORY = 96 << 20, MOST_SPECS = 3, MOST_ITEMS = 8 };

typedef struct {
    const uint8_t *next, *end;
} Settings;

/* What a request points to. */
typedef struct {
    CodegenStage stages[2];
    CodegenSpec specs[2][MOST_SPECS];
    CodegenBinding bindings[MOST_ITEMS];
    CodegenSampler samplers[MOST_ITEMS];
    CodegenVertexBuffer buffers[2];
    CodegenAttribute attributes[MOST_ITEMS];
    CodegenTarget targets[MOST_ITEMS];
} Storage;

/* Gives 0 once the settings run out, and 0 is always the plain choice. */
static uint8_t take(Settings *settings, unsigned choices)
{
    return settings->next < settings->end ? (uint8_t)(*settings->next++ % choices) : 0;
}

static bool take_rarely(Settings *settings)
{
    return take(settings, 4) == 3;
}

static uint32_t take_word(Settings *settings)
{
    uint32_t word = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        word |= (uint32_t)take(settings, 256) << shift;
    return word;
}

static CodegenFormat take_format(Settings *settings)
{
    return (codegen_format_named("r32g32b32a32_sfloat") + take(settings, 124)) % 124;
}

static const char *take_target(Settings *settings)
{
    unsigned count = 1;
    while (codegen_target_name(count))
        count++;
    return codegen_target_name(take(settings, count));
}

static void take_stage(Settings *settings, CodegenStage *stage, CodegenSpec *specs)
{
    stage->wave = take(settings, 3) * 32U;
    if (take_rarely(settings)) {
        stage->entry = "main";
        stage->kind = take(settings, CODEGEN_FRAGMENT + 1);
    }
    stage->specs = specs;
    stage->spec_count = take_rarely(settings) ? 1 + take(settings, MOST_SPECS) : 0;
    for (CodegenSpec *spec = specs; spec < specs + stage->spec_count; spec++) {
        spec->id = take(settings, 16);
        uint32_t size = codegen_spec_type(stage->spirv, stage->spirv_size, spec->id).size;
        spec->size = size ? size : 4;
        spec->bits = take_word(settings) >> take(settings, 32);
    }
}

static void take_layout(Settings *settings, Storage *storage, CodegenState *state)
{
    state->has_layout = true;
    state->bindings = storage->bindings;
    state->binding_count = take(settings, MOST_ITEMS + 1);
    for (uint32_t i = 0; i < state->binding_count; i++) {
        CodegenBinding *binding = &storage->bindings[i];
        binding->binding = i;
        binding->set = take_rarely(settings);
        binding->type = take(settings, CODEGEN_DESCRIPTOR_TYPE_COUNT);
        binding->count = take_rarely(settings) ? take_word(settings) : 1;
        if (binding->count == 1 && binding->type <= CODEGEN_COMBINED_IMAGE_SAMPLER && take(settings, 2)) {
            storage->samplers[i] = (CodegenSampler){.mag_filter = take(settings, 2), .max_lod = 1000};
            binding->samplers = &storage->samplers[i];
        }
    }
}

static void take_vertex_input(Settings *settings, Storage *storage, CodegenState *state)
{
    storage->buffers[1] = (CodegenVertexBuffer){.binding = 1, .per_instance = true, .divisor = take(settings, 256)};
    state->has_vertex_input = true;
    state->vertex_buffers = storage->buffers;
    state->vertex_buffer_count = COUNT(storage->buffers);
    state->attributes = storage->attributes;
    state->attribute_count = MOST_ITEMS;
    for (uint32_t i = 0; i < MOST_ITEMS; i++) {
        CodegenAttribute *attribute = &storage->attributes[i];
        attribute->location = i;
        attribute->binding = take(settings, 2);
        attribute->offset = (uint32_t)take(settings, 256) << take_rarely(settings) * 8;
        attribute->format = take_format(settings);
    }
}

static void take_targets(Settings *settings, Storage *storage, CodegenState *state)
{
    enum { BLEND_FACTORS = 19 };
    state->has_targets = true;
    state->targets = storage->targets;
    state->target_count = take(settings, 4);
    for (CodegenTarget *target = storage->targets; target < storage->targets + state->target_count; target++) {
        target->format = take_format(settings);
        target->write_mask = 15 - take(settings, 16);
        target->blends = take(settings, 2);
        target->src_color = target->src_alpha = take(settings, BLEND_FACTORS);
        target->dst_color = target->dst_alpha = take(settings, BLEND_FACTORS);
    }
}

static void take_state(Settings *settings, Storage *storage, CodegenState *state)
{
    state->topology = take(settings, CODEGEN_TRIANGLES + 1);
    state->samples = 1U << take(settings, 5) >> 1;
    state->min_sample_shading = take_rarely(settings);
    state->alpha_to_coverage = take(settings, 2);
    state->dynamic = take_rarely(settings) ? take(settings, 256) : 0;
    if (take(settings, 2))
        take_targets(settings, storage, state);
    if (take_rarely(settings))
        take_vertex_input(settings, storage, state);
    if (take_rarely(settings))
        take_layout(settings, storage, state);
}

static void take_request(Settings *settings, Storage *storage, CodegenRequest *request)
{
    request->target = take_target(settings);
    request->emit = take_rarely(settings) ? take(settings, CODEGEN_EMIT_MIR + 1) : CODEGEN_EMIT_OBJECT;
    request->debug.disabled = take_rarely(settings) ? take_word(settings) : 0;
    request->debug.max_vgprs = take_rarely(settings) ? take(settings, 32) : 0;
    request->debug.max_sgprs = take_rarely(settings) ? take(settings, 48) : 0;
    for (size_t i = 0; i < request->stage_count; i++)
        take_stage(settings, &storage->stages[i], storage->specs[i]);
    take_state(settings, storage, &request->state);
}

static void check_result(const CodegenResult *result)
{
    require(result->status != CODEGEN_INTERNAL, "the compiler finds no fault in itself", result->message);
    require((result->status == CODEGEN_OK) == (result->message[0] == 0), "just a refusal has a cause", result->message);
    for (const char *letter = result->message; *letter; letter++)
        require(*letter >= ' ' && *letter <= '~', "a cause is printable", "");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Codegen *codegen; /* kept, as a worker keeps its own */
    codegen = codegen ? codegen : codegen_create();

    Parts parts = parts_find(data, size);
    Storage storage = {0};
    for (size_t i = 0; i < parts.module_count; i++) {
        storage.stages[i].spirv_size = parts.starts[i + 1] - parts.starts[i];
        storage.stages[i].spirv = exact_copy(data + parts.starts[i], storage.stages[i].spirv_size);
    }
    CodegenRequest request = {.stages = storage.stages,
                              .stage_count = parts.module_count,
                              .limits = {.nodes = MOST_NODES, .memory = MOST_MEMORY},
                              .debug.validate = true};
    take_request(&(Settings){data, data + parts.starts[0]}, &storage, &request);

    CodegenResult result;
    codegen_compile(codegen, &request, &result);
    check_result(&result);
    for (size_t i = 0; i < parts.module_count; i++)
        free((void *)storage.stages[i].spirv);
    return 0;
}
