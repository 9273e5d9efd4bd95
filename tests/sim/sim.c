/* Chooses the front end. */
#include "tests/sim/sim.h"

#include "tests/sim/host/kernel.h"
#include "tests/sim/host/pipeline.h"

bool sim_run(const SimJob *job, SimResult *result)
{
    return sim_with_gpu(job, result, job->draw ? sim_run_pipeline : sim_run_kernel);
}
