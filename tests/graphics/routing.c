/* Where a primitive goes: its layer, its viewport and its views. */
#include "tests/graphics/harness/draw.h"

enum { SIDE = 8, LAYERS = 4 };

static const char reporter[] = "layout(location = 0) flat in int given; layout(location = 0) out ivec4 o;\n"
                               "void main() { o = ivec4(given, gl_Layer, gl_ViewportIndex, gl_ViewIndex); }";

/* Each instance is a square that fills its viewport. */
static Draw *draw_squares(const char *statements, uint32_t instances)
{
    char vertex[512];
    snprintf(vertex, sizeof vertex,
             "layout(location = 0) out int given;\n"
             "void main() {\n"
             "    int corner = gl_VertexIndex %% 3 + gl_VertexIndex / 3;\n"
             "    gl_Position = vec4(corner %% 2 * 2 - 1, corner / 2 * 2 - 1, 0, 1);\n"
             "    %s\n"
             "}",
             statements);
    Draw *d = draw_new(vertex, reporter);
    draw_clear_vertex_input(d);
    d->sim.vertex_count = 6;
    d->sim.instance_count = instances;
    d->sim.layers = LAYERS;
    return d;
}

/* A `given` of -1 stands for a pixel that nothing draws. */
static void check_pixel(const Draw *d, unsigned x, unsigned y, unsigned layer, int given, int viewport, int view)
{
    const int32_t *got = draw_colour(d, 0, x, layer * SIDE + y)->i;
    bool is_right = given < 0 ? got[0] == DRAW_UNWRITTEN
                              : got[0] == given && got[1] == (int)layer && got[2] == viewport && got[3] == view;
    CHECK_THAT(d, is_right, "%u,%u of layer %u is %d %d %d %d", x, y, layer, got[0], got[1], got[2], got[3]);
}

#define FOR_EACH_PIXEL(x, y, layer)                        \
    for (unsigned(layer) = 0; (layer) < LAYERS; (layer)++) \
        for (unsigned(y) = 0; (y) < SIDE; (y)++)           \
            for (unsigned(x) = 0; (x) < SIDE; (x)++)

static const SimViewport halves[] = {{0, 0, 4, 8}, {4, 0, 4, 8}};

Test(routing, a_layer)
{
    Draw *d = draw_squares("given = gl_InstanceIndex; gl_Layer = 3 - gl_InstanceIndex;", 3);
    while (draw_next(d))
        FOR_EACH_PIXEL (x, y, layer)
            check_pixel(d, x, y, layer, layer ? 3 - (int)layer : -1, 0, 0);
}

Test(routing, a_viewport_with_a_layer_and_a_point_size)
{
    Draw *d = draw_squares("given = gl_InstanceIndex; gl_Layer = given / 2; gl_ViewportIndex = 1 - given % 2;\n"
                           "gl_PointSize = 3;",
                           2 * LAYERS);
    d->sim.viewports = halves;
    d->sim.viewport_count = COUNT(halves);
    while (draw_next(d))
        FOR_EACH_PIXEL (x, y, layer)
            check_pixel(d, x, y, layer, (int)(2 * layer + (x < 4)), x >= 4, 0);
}

Test(routing, a_viewport_alone)
{
    Draw *d = draw_squares("given = 7; gl_ViewportIndex = 1;", 1);
    d->sim.viewports = halves;
    d->sim.viewport_count = COUNT(halves);
    while (draw_next(d))
        FOR_EACH_PIXEL (x, y, layer)
            check_pixel(d, x, y, layer, layer == 0 && x >= 4 ? 7 : -1, 1, 0);
}

Test(routing, each_view_has_its_layer)
{
    Draw *d = draw_squares("given = 10 + gl_ViewIndex;", 1);
    for (uint32_t mask = 0; mask < 1 << LAYERS; mask += 5) {
        d->state.view_mask = d->sim.view_mask = mask;
        while (draw_next(d))
            FOR_EACH_PIXEL (x, y, layer)
                check_pixel(d, x, y, layer, (mask ? mask : 1) >> layer & 1 ? 10 + (int)layer : -1, 0, (int)layer);
    }
}
