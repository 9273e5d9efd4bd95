/* The front end for compute: an amdhsa code object and a job become registers and memory. */
#ifndef TESTS_SIM_HOST_KERNEL_H
#define TESTS_SIM_HOST_KERNEL_H

#include "tests/sim/engine/gpu.h"

void sim_run_kernel(Gpu *gpu, const SimJob *job);

#endif
