#include "tests/graphics/harness/draw.h"

#include <stdlib.h>

#include "tests/sim/runner/descriptor_types.h"

typedef struct {
    const char *name, *target;
    unsigned waves[STAGE_COUNT];
    bool is_linked, checks_listing;
    CodegenDebug debug;
} Configuration;

static const Configuration configurations[] = {
    {"linked, wave32", "gfx1030", {32, 32}, true, true, {0}},
    {"linked, wave64", "gfx1100", {64, 64}, true, false, {0}},
    {"apart, wave32", "gfx1100", {32, 32}, false, false, {0}},
    {"apart, wave64", "gfx1033", {64, 64}, false, false, {0}},
    {"linked, wave64 then wave32, optimisations off", "gfx1103", {64, 32}, true, false, {.disabled = ~0U}},
    {"apart, wave32 then wave64, optimisations off", "gfx1030", {32, 64}, false, false, {.disabled = ~0U}},
    {"apart, wave32, fewest registers", "gfx1100", {32, 32}, false, false, {.max_vgprs = 1, .max_sgprs = 1}},
    {"linked, wave64, fewest registers", "gfx1030", {64, 64}, true, true, {.max_vgprs = 1, .max_sgprs = 1}},
};

static const char *target_of(const Draw *d, const Configuration *how)
{
    return d->patch ? "gfx1030" : how->target;
}

static const char preamble[] = "#version 460\n"
                               "#extension GL_ARB_shader_stencil_export : enable\n"
                               "#extension GL_EXT_control_flow_attributes : enable\n"
                               "#extension GL_EXT_demote_to_helper_invocation : enable\n"
                               "#extension GL_ARB_shader_viewport_layer_array : enable\n"
                               "#extension GL_ARB_sparse_texture_clamp : enable\n"
                               "#extension GL_EXT_fragment_shader_barycentric : enable\n"
                               "#extension GL_EXT_multiview : enable\n"
                               "#extension GL_EXT_terminate_invocation : enable\n"
                               "#extension GL_KHR_shader_subgroup_arithmetic : enable\n"
                               "#extension GL_KHR_shader_subgroup_ballot : enable\n"
                               "#extension GL_KHR_shader_subgroup_clustered : enable\n"
                               "#extension GL_KHR_shader_subgroup_quad : enable\n"
                               "#extension GL_KHR_shader_subgroup_shuffle : enable\n"
                               "#extension GL_KHR_shader_subgroup_vote : enable\n";

/* Setting up */

static Bytes read_module(const char *path)
{
    FILE *file = fopen(path, "rb");
    cr_assert(file, "cannot read %s", path);
    Bytes module = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        bytes_append(&module, block, size);
    fclose(file);
    return module;
}

void draw_set_stage(Draw *d, unsigned stage, const char *glsl)
{
    static const char *const standard[] = {BUILD_DIR "/spirv/graphics_corners.spv",
                                           BUILD_DIR "/spirv/graphics_relay.spv"};
    Bytes source = {0};
    bytes_print(&source, "%s%s\n", preamble, glsl ? glsl : "");
    free(d->modules[stage].data);
    d->modules[stage] = glsl ? tools_compile_stage(source.data, stage == VERTEX ? ".vert" : ".frag", "vulkan1.1")
                             : read_module(standard[stage]);
    free(source.data);
}

Draw *draw_new(const char *vertex, const char *fragment)
{
    /* Each test has its own process. */
    static Draw draws[2];
    static size_t count;
    cr_assert(count < COUNT(draws));
    Draw *d = &draws[count++];

    d->codegen = codegen_create();
    d->configuration = "no run yet";
    d->state = (CodegenState){.bindings = d->bindings,
                              .vertex_buffers = d->buffer_states,
                              .attributes = d->attribute_states,
                              .targets = d->target_states};
    d->sim = (SimDraw){.instance_count = 1, .samples = 1, .vertex_buffers = d->buffers, .attributes = d->attributes};
    draw_set_stage(d, VERTEX, vertex);
    draw_set_stage(d, FRAGMENT, fragment);

    const Corner cover[] = {
        {-4, -4, 0.5F, 1, {-4, -4, 1, 2}}, {-4, 28, 0.5F, 1, {-4, 28, 1, 2}}, {28, -4, 0.5F, 1, {28, -4, 1, 2}}};
    draw_set_corners(d, 8, 8, cover, COUNT(cover));
    return d;
}

void draw_set_corners(Draw *d, uint32_t width, uint32_t height, const Corner *corners, size_t count)
{
    cr_assert(count <= DRAW_MAX_CORNERS);
    d->sim.width = width;
    d->sim.height = height;
    d->sim.vertex_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        Corner corner = d->corners[i] = corners[i];
        corner.x = (2 * corner.x / (float)width - 1) * corner.w;
        corner.y = (2 * corner.y / (float)height - 1) * corner.w;
        corner.z *= corner.w;
        d->clip_corners[i] = corner;
    }
    draw_clear_vertex_input(d);
    draw_add_buffer(d, (SimVertexBuffer){0, d->clip_corners, count * sizeof(Corner), .stride = sizeof(Corner)});
    draw_add_attribute(d, (SimAttribute){0, 0, 0, "r32g32b32a32_sfloat"});
    draw_add_attribute(d, (SimAttribute){1, 0, offsetof(Corner, value), "r32g32b32a32_sfloat"});
}

void draw_set_samples(Draw *d, uint32_t samples)
{
    d->state.samples = d->sim.samples = samples;
}

void draw_clear_vertex_input(Draw *d)
{
    d->state.has_vertex_input = true;
    d->state.vertex_buffer_count = d->sim.vertex_buffer_count = 0;
    d->state.attribute_count = d->sim.attribute_count = 0;
}

void draw_add_buffer(Draw *d, SimVertexBuffer buffer)
{
    cr_assert(d->sim.vertex_buffer_count < DRAW_MAX_ITEMS);
    d->buffers[d->sim.vertex_buffer_count++] = buffer;
    d->buffer_states[d->state.vertex_buffer_count++] =
        (CodegenVertexBuffer){buffer.binding, buffer.per_instance, buffer.divisor};
}

void draw_add_attribute(Draw *d, SimAttribute attribute)
{
    CodegenFormat format = codegen_format_named(attribute.format);
    cr_assert(format && d->sim.attribute_count < DRAW_MAX_ITEMS, "cannot add %s", attribute.format);
    d->attributes[d->sim.attribute_count++] = attribute;
    d->attribute_states[d->state.attribute_count++] =
        (CodegenAttribute){attribute.location, attribute.binding, attribute.offset, format};
}

/* The elements of an array must be bound in order. */
void *draw_bind(Draw *d, SimResource resource)
{
    cr_assert(d->resource_count < DRAW_MAX_ITEMS);
    d->state.binding_count += resource.index == 0;
    d->bindings[d->state.binding_count - 1] = (CodegenBinding){
        resource.set, resource.binding, codegen_descriptor_types[resource.type], resource.index + 1, NULL};

    void *first = d->first_contents[d->resource_count] = tools_allocate(resource.size);
    if (resource.data)
        memcpy(first, resource.data, resource.size);
    resource.data = memcpy(tools_allocate(resource.size), first, resource.size);
    d->resources[d->resource_count++] = resource;
    return resource.data;
}

/* Running */

static CodegenResult attempt(Draw *d, const Configuration *how, unsigned first, unsigned last, CodegenEmit emit)
{
    CodegenSpec specs[DRAW_SPECS];
    for (uint32_t id = 0; id < DRAW_SPECS; id++)
        specs[id] = (CodegenSpec){id, sizeof(uint32_t), d->specs[id]};
    CodegenStage stages[STAGE_COUNT];
    for (unsigned i = 0; i < STAGE_COUNT; i++)
        stages[i] = (CodegenStage){d->modules[i].data,      d->modules[i].size, d->entries[i], how->waves[i], specs,
                                   .spec_count = DRAW_SPECS};

    CodegenRequest request = {target_of(d, how), stages + first, last - first + 1, d->state, emit, .debug = how->debug};
    request.state.has_layout |= !how->is_linked;
    request.debug.validate = true;
    CodegenResult result;
    codegen_compile(d->codegen, &request, &result);
    return result;
}

CodegenResult draw_attempt(Draw *d, unsigned first, unsigned last)
{
    return attempt(d, configurations, first, last, CODEGEN_EMIT_OBJECT);
}

static Bytes compile(Draw *d, const Configuration *how, unsigned first, unsigned last, CodegenEmit emit)
{
    CodegenResult result = attempt(d, how, first, last, emit);
    CHECK_THAT(d, result.status == CODEGEN_OK, "%s", result.message);
    Bytes copy = {0};
    bytes_append(&copy, result.data, result.size);
    return copy;
}

static void reset_memory(Draw *d, SimDraw *sim)
{
    size_t samples = (size_t)sim->width * sim->height * sim->samples * (sim->layers ? sim->layers : 1);
    cr_assert(samples <= DRAW_MAX_SAMPLES);
    for (unsigned target = 0; target < SIM_MAX_TARGETS; target++) {
        sim->targets[target] = d->colours[target];
        for (size_t i = 0; i < samples; i++)
            d->colours[target][i] = (SimColour){{DRAW_UNWRITTEN, DRAW_UNWRITTEN, DRAW_UNWRITTEN, DRAW_UNWRITTEN}};
    }
    if (sim->depth_test != SIM_NEVER) {
        sim->depth = d->depth;
        sim->stencil = memset(d->stencil, 0, samples);
        for (size_t i = 0; i < samples; i++)
            d->depth[i] = d->clear_depth;
    }
    for (size_t i = 0; i < d->resource_count; i++)
        memcpy(d->resources[i].data, d->first_contents[i], d->resources[i].size);
}

static void check_listing(Draw *d, const Configuration *how, Bytes object)
{
    Bytes listing = compile(d, how, VERTEX, FRAGMENT, CODEGEN_EMIT_ASM);
    tools_check_listing(listing, object, target_of(d, how), how->waves[FRAGMENT]);
    free(listing.data);
}

static void run(Draw *d, const Configuration *how)
{
    Bytes first = compile(d, how, VERTEX, how->is_linked ? FRAGMENT : VERTEX, CODEGEN_EMIT_OBJECT);
    Bytes second = how->is_linked ? (Bytes){0} : compile(d, how, FRAGMENT, FRAGMENT, CODEGEN_EMIT_OBJECT);
    if (how->checks_listing && !d->has_checked_listings)
        check_listing(d, how, first);
    if (d->patch)
        d->patch(d, how->is_linked ? first : second);

    SimDraw sim = d->sim;
    sim.fragment_elf = second.data;
    sim.fragment_elf_size = second.size;
    reset_memory(d, &sim);
    SimJob job = {first.data,
                  first.size,
                  .resources = d->resources,
                  .resource_count = d->resource_count,
                  .push = &d->push,
                  .push_size = sizeof d->push,
                  .budget = 1000000,
                  .draw = &sim};
    d->has_run = sim_run(&job, &d->result);
    free(first.data);
    free(second.data);
    CHECK_THAT(d, d->has_run || d->patch, "%s", d->result.message);
}

bool draw_next(Draw *d)
{
    if (d->next_configuration == COUNT(configurations)) {
        d->next_configuration = 0;
        d->has_checked_listings = true;
        return false;
    }
    const Configuration *how = &configurations[d->next_configuration++];
    d->configuration = how->name;
    memcpy(d->waves, how->waves, sizeof d->waves);
    run(d, how);
    return true;
}

const SimColour *draw_colour(const Draw *d, unsigned target, unsigned x, unsigned y)
{
    return &d->colours[target][(y * d->sim.width + x) * d->sim.samples];
}
