/* RDNA3's attribute ring: the memory through which a vertex group hands its parameters to the pixel stage. */
#ifndef TESTS_SIM_ENGINE_RING_H
#define TESTS_SIM_ENGINE_RING_H

#include "tests/sim/engine/primitive.h"

typedef struct {
    Region *memory;
    unsigned parameter_count;
    uint32_t place; /* of the open group, in units of 512 bytes */
} Ring;

Ring sim_map_ring(Gpu *gpu, unsigned parameter_count);

/* Moves on to another place, and fills it with junk. */
void sim_open_ring(Machine *machine, Ring *ring, unsigned vertex_count);

void sim_read_ring(const Ring *ring, Vertex *vertices, unsigned vertex_count);

#endif
