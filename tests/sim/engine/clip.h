/* From clip space to the screen: culling, clipping, the viewport, and the extent of points and lines. */
#ifndef TESTS_SIM_ENGINE_CLIP_H
#define TESTS_SIM_ENGINE_CLIP_H

#include "tests/sim/engine/primitive.h"

enum { MAX_SHAPES = 16 };

typedef struct {
    double scale[3], offset[3];
    uint8_t clips, culls; /* a bit for each distance */
    bool sized_points, front_is_clockwise, culls_front, culls_back;
} Clipper;

Clipper sim_clipper(const Registers *registers, unsigned viewport);

/* Returns how many shapes are left of the primitive. */
unsigned sim_clip(const Clipper *clipper, const Primitive *primitive, Shape shapes[MAX_SHAPES]);

#endif
