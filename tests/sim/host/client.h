/* The registers that a pipeline leaves to its client. */
#ifndef TESTS_SIM_HOST_CLIENT_H
#define TESTS_SIM_HOST_CLIENT_H

#include "tests/sim/engine/registers.h"
#include "tests/sim/sim.h"

#define RING_BASE UINT64_C(0x7100ffff0000)

/* Call it after the pipeline's registers are set. It also writes a byte of `locations` for each sample. */
void sim_set_client_state(Registers *registers, const SimDraw *draw, uint8_t locations[SIM_MAX_SAMPLES]);

#endif
