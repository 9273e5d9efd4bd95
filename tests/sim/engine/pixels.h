/* The pixel stage: quads in, waves run, and their exports written. */
#ifndef TESTS_SIM_ENGINE_PIXELS_H
#define TESTS_SIM_ENGINE_PIXELS_H

#include "tests/sim/engine/primitive.h"

enum { LOADS_PROVOKING_VERTICES_BIT = 27 }; /* of RSRC1 */

typedef struct Pixels Pixels;

Pixels *sim_create_pixels(Gpu *gpu, const SimDraw *draw);

/* Some of the shape's quads may wait for a wave to fill, but the shape itself is not needed afterwards. */
void sim_shade(Pixels *pixels, const Shape *shape);
void sim_flush_pixels(Pixels *pixels);

#endif
