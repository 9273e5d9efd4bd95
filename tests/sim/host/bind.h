/* The loader's side of docs/abi.md: descriptors, set tables and the kernarg segment. */
#ifndef TESTS_SIM_HOST_BIND_H
#define TESTS_SIM_HOST_BIND_H

#include "tests/sim/host/pack.h"
#include "tests/sim/sim.h"

/* As the metadata and the referee spell them. */
extern const char *const sim_type_names[SIM_RESOURCE_TYPE_COUNT];

/* Maps the job's resources, and returns the address of the kernarg segment. */
uint64_t sim_bind(Packed metadata, uint32_t kernarg_size, const SimJob *job);

#endif
