/* Has Mesa 26's RADV compile and record a job, in a process of its own. */
#ifndef TESTS_SIM_RUNNER_ACO_H
#define TESTS_SIM_RUNNER_ACO_H

#include "tests/sim/host/pack.h"

/* Returns the capture, for sim_replay. */
Packed sim_record_on_radv(Machine *machine, const char *job_path, const char *target, unsigned wave);

#endif
