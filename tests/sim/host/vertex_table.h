/* The vertex table, in either of its forms. */
#ifndef TESTS_SIM_HOST_VERTEX_TABLE_H
#define TESTS_SIM_HOST_VERTEX_TABLE_H

#include "tests/sim/host/pack.h"
#include "tests/sim/sim.h"

/* Maps the draw's vertex buffers, and returns the table's address. `form` is the note's name for it. */
uint64_t sim_build_vertex_table(Packed form, const SimDraw *draw);

#endif
