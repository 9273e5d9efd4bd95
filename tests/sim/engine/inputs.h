/* What a pixel wave is given: its VGPRs at entry, and the coefficients of its attributes. */
#ifndef TESTS_SIM_ENGINE_INPUTS_H
#define TESTS_SIM_ENGINE_INPUTS_H

#include "tests/sim/engine/primitive.h"

enum { MAX_INPUT_VGPRS = 24, EVERY_SAMPLE = -1 };

typedef struct {
    const SamplePattern *pattern;
    uint32_t filled, placed; /* SPI_PS_INPUT_ENA and _ADDR */
    uint32_t barycentric_control, interpolation_control;
    uint32_t attribute_controls[MAX_ATTRIBUTES];
    unsigned vgpr_count, attribute_count;
    bool may_skip_centroids;
} Inputs;

Inputs sim_inputs(const Registers *registers, const SamplePattern *pattern);

void sim_load_attributes(const Inputs *inputs, const Primitive *primitive, Attributes *attributes);

/*
 * Sets the VGPRs of one pixel that the hardware fills, and leaves the others. `sample` is the one being shaded, or
 * EVERY_SAMPLE. With `skip_centroids`, a centroid whose centre is there too is left out.
 */
void sim_load_vgprs(const Inputs *inputs, const Shape *shape, const Quad *quad, unsigned pixel, int sample,
                    bool skip_centroids, uint32_t vgprs[MAX_INPUT_VGPRS]);

#endif
