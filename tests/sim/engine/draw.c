/* A draw, from its vertices to its pixels. */
#include "tests/sim/engine/clip.h"
#include "tests/sim/engine/geometry.h"
#include "tests/sim/engine/pixels.h"

enum { MAX_EXTENT = 16384 };

/*
 * The hardware may start a triangle's interpolation from any vertex. Here it is the second, so that P0 is the provoking
 * one only for a flat attribute. A shader that asks which it is gets all three in turn.
 */
static Primitive routed(const Registers *registers, const SimDraw *draw, Primitive primitive, unsigned number)
{
    uint32_t control = sim_get(registers, PA_CL_VS_OUT_CNTL), indices = as_bits(primitive.vertices[0]->misc[2]);
    primitive.start = bit(sim_get(registers, SPI_SHADER_PGM_RSRC1_PS), LOADS_PROVOKING_VERTICES_BIT) ? number % 3 : 1;
    primitive.layer = bit(control, 18) ? field(indices, 12, 0) : 0;
    primitive.viewport = bit(control, 19) ? field(indices, 19, 16) : 0;
    if (primitive.layer >= greatest(draw->layers, 1))
        sim_fail(registers->machine, "the framebuffer has no layer %u", primitive.layer);
    return primitive;
}

void sim_draw(Gpu *gpu, const SimDraw *draw)
{
    if (draw->width > MAX_EXTENT || draw->height > MAX_EXTENT)
        sim_fail(&gpu->machine, "a framebuffer of %u by %u is too large", draw->width, draw->height);
    Geometry *geometry = sim_create_geometry(gpu, draw);
    Pixels *pixels = sim_create_pixels(gpu, draw);

    const Primitive *primitives;
    for (unsigned count; sim_next_primitives(geometry, &primitives, &count);)
        for (unsigned n = 0; n < count; n++) {
            Primitive primitive = routed(&gpu->registers, draw, primitives[n], n);
            Clipper clipper = sim_clipper(&gpu->registers, primitive.viewport);
            Shape shapes[MAX_SHAPES];
            unsigned shape_count = sim_clip(&clipper, &primitive, shapes);
            for (unsigned i = 0; i < shape_count; i++)
                sim_shade(pixels, &shapes[i]);
        }
    sim_flush_pixels(pixels);
}
