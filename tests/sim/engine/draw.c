/* A draw, from its vertices to its pixels. */
#include "tests/sim/engine/clip.h"
#include "tests/sim/engine/geometry.h"
#include "tests/sim/engine/pixels.h"

enum { MAX_EXTENT = 16384 };

void sim_draw(Gpu *gpu, const SimDraw *draw)
{
    if (draw->width > MAX_EXTENT || draw->height > MAX_EXTENT)
        sim_fail(&gpu->machine, "a framebuffer of %u by %u is too large", draw->width, draw->height);
    Geometry *geometry = sim_create_geometry(gpu, draw);
    Clipper clipper = sim_clipper(&gpu->registers);
    Pixels *pixels = sim_create_pixels(gpu, draw);

    const Primitive *primitives;
    for (unsigned count; sim_next_primitives(geometry, &primitives, &count);)
        for (const Primitive *primitive = primitives; primitive < primitives + count; primitive++) {
            Shape shapes[MAX_SHAPES];
            unsigned shape_count = sim_clip(&clipper, primitive, shapes);
            for (unsigned i = 0; i < shape_count; i++)
                sim_shade(pixels, &shapes[i]);
        }
    sim_flush_pixels(pixels);
}
