/* The static checker, as a part of a run: it finds the hazards that the simulator does not model. */
#ifndef TESTS_SIM_RUNNER_CHECK_H
#define TESTS_SIM_RUNNER_CHECK_H

#include "tests/sim/engine/gpu.h"

/* Both fail with the first finding. */
void sim_check_objects(Machine *machine, const SimJob *job);
void sim_check_captured_stage(Gpu *gpu, Stage stage);

#endif
