/* The texture filter: one lane's lookup in, one texel out. */
#ifndef TESTS_SIM_CORE_SAMPLER_H
#define TESTS_SIM_CORE_SAMPLER_H

#include "tests/sim/core/surface.h"

typedef struct {
    float at[3]; /* on a cube, from 1 to 2 across the face */
    float layer; /* on a cube, the face plus 8 times the cube */
    float level, bias, min_level;
    int offsets[3];
    float reference;
    bool compares, unnormalised;
} Lookup;

/* The level of detail for the changes of the coordinates along the screen's two axes. */
float sim_level_of_detail(const Surface *surface, const float along_x[3], const float along_y[3]);

/* The same for the lookups of a quad's top left, top right and bottom left lanes. */
float sim_quad_level_of_detail(const Surface *surface, const Lookup corners[3]);

/* The level that a sample would read, and the level of detail before it is limited. */
Texel sim_query_level(Wave *wave, const Surface *surface, const uint32_t sampler[4], const Lookup *lookup);

Texel sim_sample(Wave *wave, const Surface *surface, const uint32_t sampler[4], const Lookup *lookup);
Texel sim_gather(Wave *wave, const Surface *surface, const uint32_t sampler[4], const Lookup *lookup, unsigned channel);

#endif
