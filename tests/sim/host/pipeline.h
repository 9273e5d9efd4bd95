/* The front end for graphics: amdpal pipelines and a draw become registers and memory, as docs/abi-graphics.md says. */
#ifndef TESTS_SIM_HOST_PIPELINE_H
#define TESTS_SIM_HOST_PIPELINE_H

#include "tests/sim/engine/gpu.h"

void sim_run_pipeline(Gpu *gpu, const SimJob *job);

#endif
