/* Which samples a shape covers, and its values at any place. */
#ifndef TESTS_SIM_ENGINE_RASTER_H
#define TESTS_SIM_ENGINE_RASTER_H

#include "tests/sim/engine/primitive.h"

/* A walk over the quads within a shape's bounds. */
typedef struct {
    const Shape *shape;
    const SamplePattern *pattern;
    int64_t first[2], end[2], next[2]; /* in pixels */
} Raster;

SamplePattern sim_sample_pattern(const Registers *registers);

Raster sim_start_raster(const Shape *shape, const SamplePattern *pattern, uint32_t width, uint32_t height);

/* Finds the next quad that has any coverage. */
bool sim_next_quad(Raster *raster, Quad *quad);

/* `offset` is in subpixels from the corner of that pixel of the quad. */
Varyings sim_varyings_at(const Shape *shape, const Quad *quad, unsigned pixel, const int offset[2]);

#endif
