/* What Vulkan's rules of rasterisation say of a draw's first triangle. Places are in pixels. */
#ifndef TESTS_GRAPHICS_HARNESS_TRIANGLE_H
#define TESTS_GRAPHICS_HARNESS_TRIANGLE_H

#include "tests/graphics/harness/draw.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    double smooth[4], linear[4]; /* the corners' value, with perspective and without */
    double depth, inverse_w;
} Interpolated;

/* Gives the draw a triangle with three different w, whose edges cross the framebuffer but meet no sample. */
void triangle_set_slanted(Draw *d);

Point triangle_sample_place(const Draw *d, unsigned x, unsigned y, unsigned sample);
Interpolated triangle_at(const Draw *d, Point at);

/* A bit for each sample. */
unsigned triangle_coverage(const Draw *d, unsigned x, unsigned y);

#endif
