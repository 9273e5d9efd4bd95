/* The referee's files: a job in, a result out. */
#ifndef TESTS_SIM_RUNNER_JOB_H
#define TESTS_SIM_RUNNER_JOB_H

#include "codegen/compile.h"
#include "tests/sim/machine.h"
#include "tests/sim/sim.h"

typedef struct {
    CodegenStage stage; /* its wave size is 0 unless the job requires one */
    SimJob dispatch;    /* without a code object */
} Job;

Job sim_read_job(Machine *machine, const char *path);
void sim_write_result(Machine *machine, const char *path, const SimJob *dispatch, uint64_t executed);

#endif
