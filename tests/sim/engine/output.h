/* A pixel wave's exports, the depth test, and the writes to the framebuffer. */
#ifndef TESTS_SIM_ENGINE_OUTPUT_H
#define TESTS_SIM_ENGINE_OUTPUT_H

#include "tests/sim/engine/gpu.h"

/* What the tests need to know of one lane. */
typedef struct {
    uint32_t x, y, layer;
    unsigned samples; /* a bit for each that the lane stands for; none in a helper */
    float depths[SIM_MAX_SAMPLES];
} Pixel;

typedef struct Output Output;

Output *sim_create_output(Gpu *gpu, const SimDraw *draw, unsigned sample_count);

/* Takes away the samples that need not be shaded. */
void sim_test_early(Output *output, Pixel *pixel);

/* Returns the port that takes the exports of the next wave. */
Port *sim_open_output(Output *output);

/* Writes what that wave exported from one lane. */
void sim_write_pixel(Output *output, const Pixel *pixel, unsigned lane);

#endif
