/* Hardware descriptors for a job's resources. The first two also map the resource's data. */
#ifndef TESTS_SIM_HOST_DESCRIPTORS_H
#define TESTS_SIM_HOST_DESCRIPTORS_H

#include "tests/sim/machine.h"
#include "tests/sim/sim.h"

bool sim_is_writable(SimResourceType type);

void sim_describe_buffer(Machine *machine, const SimResource *resource, uint32_t descriptor[4]);
void sim_describe_image(Machine *machine, const SimResource *resource, uint32_t descriptor[8]);
void sim_describe_sampler(const SimSampler *sampler, uint32_t descriptor[4]);

#endif
