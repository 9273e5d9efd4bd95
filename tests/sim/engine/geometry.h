/* The vertex stage, as NGG in passthrough mode. */
#ifndef TESTS_SIM_ENGINE_GEOMETRY_H
#define TESTS_SIM_ENGINE_GEOMETRY_H

#include "tests/sim/engine/primitive.h"

typedef struct Geometry Geometry;

Geometry *sim_create_geometry(Gpu *gpu, const SimDraw *draw);

/* Runs the next group, and gives its primitives, which last until the next call. Returns false at the draw's end. */
bool sim_next_primitives(Geometry *geometry, const Primitive **primitives, unsigned *count);

#endif
