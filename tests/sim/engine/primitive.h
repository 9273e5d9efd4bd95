/* What passes from one part of a draw to the next: vertices, then shapes on the screen, then quads. */
#ifndef TESTS_SIM_ENGINE_PRIMITIVE_H
#define TESTS_SIM_ENGINE_PRIMITIVE_H

#include "tests/sim/engine/gpu.h"

enum { MAX_PARAMETERS = 32, SUBPIXELS = 256 };

/* What a vertex lane exported. The rest is junk. */
typedef struct {
    float position[4], misc[4], distances[8];
    uint32_t parameters[MAX_PARAMETERS][4];
} Vertex;

typedef struct {
    const Vertex *vertices[3];
    unsigned vertex_count;
    unsigned start; /* the vertex of a triangle that interpolation starts from */
    unsigned layer, viewport;
} Primitive;

/* Values that are linear on the screen. The weights are those of the primitive's own three vertices. */
typedef struct {
    double depth, inverse_w;
    double weights_over_w[3], screen_weights[3];
} Varyings;

typedef struct {
    int64_t at[2]; /* in subpixels */
    Varyings varyings;
} Corner;

/*
 * A triangle, or the parallelogram of a point or a line. Its corners run clockwise, as y points down. A point's second
 * and third weights are its s and t.
 */
typedef struct {
    const Primitive *primitive;
    Corner corners[4];
    unsigned corner_count;
    bool front;
} Shape;

/* Two by two pixels of a shape: top left, top right, bottom left, bottom right. */
typedef struct {
    uint32_t x, y;
    uint8_t coverage[4]; /* a bit for each sample */
} Quad;

/* Where the samples lie, in subpixels from a pixel's corner. */
typedef struct {
    unsigned count;
    int at[SIM_MAX_SAMPLES][2];
} SamplePattern;

#endif
