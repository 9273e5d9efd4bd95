/* How a request names its stages, and what it is told if they cannot form a pipeline. */
#include <stdlib.h>

#include "tests/graphics/harness/draw.h"

static Draw *draw_with_entries(void)
{
    Draw *d = draw_new(NULL, NULL);
    Bytes source = tools_read_source("../graphics/shaders/entries.spvasm");
    free(d->modules[VERTEX].data);
    free(d->modules[FRAGMENT].data);
    d->modules[VERTEX] = d->modules[FRAGMENT] = tools_assemble(source.data, "vulkan1.1");
    free(source.data);
    d->entries[VERTEX] = "vertex";
    return d;
}

Test(requests, one_module_gives_both_stages)
{
    Draw *d = draw_with_entries();
    d->sim.depth_test = SIM_ALWAYS;
    d->entries[FRAGMENT] = "main";
    while (draw_next(d))
        CHECK(d, d->colours[0][9].f[0] == 0.5F * 3 * 3 && d->depth[9] == 0.5F);
    d->entries[FRAGMENT] = "other";
    while (draw_next(d))
        CHECK(d, d->colours[0][9].f[0] == 0.5F * 3 * 3 * 5 && d->depth[9] == 0.25F);
}

static void expect_error(Draw *d, unsigned first, unsigned last, CodegenStatus status, const char *words)
{
    CodegenResult result = draw_attempt(d, first, last);
    cr_expect(result.status == status && strstr(result.message, words), "status %d, \"%s\"; expected %d, \"%s\"",
              result.status, result.status ? result.message : "", status, words);
}

#define EXPECT_INVALID(d, words) expect_error(d, VERTEX, FRAGMENT, CODEGEN_INVALID_REQUEST, words)

Test(bad_input, stages_that_are_no_pair)
{
    Draw *d = draw_with_entries();
    EXPECT_INVALID(d, "several entry points");
    d->entries[FRAGMENT] = "absent";
    EXPECT_INVALID(d, "\"absent\"");
    d->entries[FRAGMENT] = "vertex";
    EXPECT_INVALID(d, "fragment");
    d->entries[VERTEX] = "main";
    d->entries[FRAGMENT] = "other";
    EXPECT_INVALID(d, "vertex");
}

Test(bad_input, stages_that_we_lack)
{
    static const char *const stages[][3] = {
        {".geom", "Geometry", "layout(points) in; layout(points, max_vertices = 1) out;"},
        {".tesc", "TessellationControl", "layout(vertices = 3) out;"},
        {".tese", "TessellationEvaluation", "layout(triangles) in;"},
        {".mesh", "Mesh",
         "#extension GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, max_primitives = 1) out;"},
        {".rgen", "Ray", "#extension GL_EXT_ray_tracing : require"},
    };
    Draw *d = draw_new(NULL, NULL);
    for (size_t i = 0; i < COUNT(stages); i++) {
        char source[256];
        snprintf(source, sizeof source, "#version 460\n%s\nvoid main() {}\n", stages[i][2]);
        free(d->modules[VERTEX].data);
        d->modules[VERTEX] = tools_compile_stage(source, stages[i][0], "vulkan1.2");
        expect_error(d, VERTEX, VERTEX, CODEGEN_UNSUPPORTED, stages[i][1]);
        expect_error(d, VERTEX, FRAGMENT, CODEGEN_UNSUPPORTED, stages[i][1]);
    }
}

Test(bad_input, vertex_input_that_does_not_suit)
{
    Draw *d = draw_new(NULL, "layout(location = 0) in vec4 v; layout(location = 0) out vec4 o; void main() { o = v; }");
    CodegenAttribute *second = &d->attribute_states[1], good = *second;
    second->location = 2;
    EXPECT_INVALID(d, "location 1");
    second->location = 0;
    EXPECT_INVALID(d, "location 0 is given twice");
    second->location = 32;
    expect_error(d, VERTEX, VERTEX, CODEGEN_LIMIT, "32");
    *second = good;
    second->binding = 6;
    EXPECT_INVALID(d, "binding 6");
    *second = good;
    second->format = codegen_format_named("r8g8_uint");
    EXPECT_INVALID(d, "location 1, but its attribute has an integer format");
    second->format = codegen_format_named("r8g8b8a8_srgb");
    expect_error(d, VERTEX, VERTEX, CODEGEN_UNSUPPORTED, "location 1");
    *second = good;

    d->state.has_targets = true;
    d->state.target_count = 3;
    d->target_states[2].format = codegen_format_named("r8g8b8_unorm");
    expect_error(d, FRAGMENT, FRAGMENT, CODEGEN_UNSUPPORTED, "location 2");
    d->state.has_targets = false;
    d->state.samples = 3;
    EXPECT_INVALID(d, "samples");
}

Test(bad_input, layouts_and_interfaces_that_do_not_suit)
{
    Draw *d =
        draw_new("layout(set = 2, binding = 4) uniform Block { vec4 v; } blocks[2];\n"
                 "layout(location = 5) out float carried; layout(location = 30) out float high;\n"
                 "layout(constant_id = 0) const int FAULT = 0;\n"
                 "void main() { gl_Position = blocks[1].v; carried = 1;\n"
                 "              if (FAULT == 3) { high = 1; gl_ClipDistance[0] = 1; } }",
                 "layout(set = 2, binding = 4) uniform sampler2D image;\n"
                 "layout(location = 5) flat in int carried; layout(location = 0) out vec4 o;\n"
                 "layout(constant_id = 0) const int FAULT = 0;\n"
                 "void main() { if (FAULT == 1) o = texture(image, vec2(0)); if (FAULT == 2) o = vec4(carried); }");
    d->specs[0] = 1;
    EXPECT_INVALID(d, "set 2, binding 4");
    d->specs[0] = 2;
    EXPECT_INVALID(d, "location 5");
    d->specs[0] = 3;
    expect_error(d, VERTEX, VERTEX, CODEGEN_LIMIT, "location 30");

    d->specs[0] = 0;
    d->state.has_layout = true;
    EXPECT_INVALID(d, "set 2, binding 4, which the layout lacks");
    d->state.binding_count = 1;
    d->bindings[0] = (CodegenBinding){2, 4, CODEGEN_UNIFORM_BUFFER, 1, NULL};
    EXPECT_INVALID(d, "set 2, binding 4 as 2 of uniform_buffer");
    d->bindings[0] = (CodegenBinding){2, 4, CODEGEN_STORAGE_BUFFER, 2, NULL};
    EXPECT_INVALID(d, "the layout has 2 of storage_buffer");
    d->bindings[0].type = CODEGEN_UNIFORM_BUFFER_DYNAMIC;
    cr_expect(draw_attempt(d, VERTEX, FRAGMENT).status == CODEGEN_OK);
    d->bindings[1] = d->bindings[0];
    d->state.binding_count = 2;
    EXPECT_INVALID(d, "set 2, binding 4 is in the layout twice");
}
