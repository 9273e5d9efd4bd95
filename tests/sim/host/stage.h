/* What loading a stage has in common, whichever container it is in. */
#ifndef TESTS_SIM_HOST_STAGE_H
#define TESTS_SIM_HOST_STAGE_H

#include "tests/sim/engine/gpu.h"
#include "tests/sim/host/pack.h"

enum { MAX_WAVE_SCRATCH = 8191 * 1024 };

/* Just below a multiple of 4 GiB, so that adding a wave's offset carries. */
#define SCRATCH_BASE UINT64_C(0x7000fffffc00)

void sim_place_code(Gpu *gpu, Stage stage, uint64_t address, uint64_t size, uint64_t entry);

/* Takes the note's register counts as the stage's limits. `allocator` names what set rsrc1, for an error. */
void sim_read_counts(Gpu *gpu, Stage stage, Packed note, const char *allocator);

#endif
