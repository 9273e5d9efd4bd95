/* An image descriptor, unpacked. Tiling is invisible to a shader, so texels are always packed as sim.h describes. */
#ifndef TESTS_SIM_CORE_SURFACE_H
#define TESTS_SIM_CORE_SURFACE_H

#include "tests/sim/core/format.h"

typedef struct {
    uint64_t address;
    Format format;
    uint32_t selects;
    Dim dim;
    uint32_t extent[3]; /* of the resource's level 0 */
    uint32_t first_level, levels, first_layer, layers, samples;
} Surface;

/* Levels and layers count from the view's first. */
typedef struct {
    int64_t at[3];
    uint32_t layer, level, sample;
} TexelIndex;

Surface sim_surface(Machine *machine, const uint32_t descriptor[8]);
uint32_t sim_extent(const Surface *surface, unsigned level, unsigned axis);
bool sim_contains(const Surface *surface, TexelIndex index);
uint64_t sim_texel_address(const Surface *surface, TexelIndex index);

#endif
