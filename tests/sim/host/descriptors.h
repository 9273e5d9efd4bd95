/* Hardware descriptors for a job's resources. */
#ifndef TESTS_SIM_HOST_DESCRIPTORS_H
#define TESTS_SIM_HOST_DESCRIPTORS_H

#include "tests/sim/machine.h"
#include "tests/sim/sim.h"

bool sim_is_writable(SimResourceType type);
bool sim_is_dynamic(SimResourceType type);
uint32_t sim_texel_size(SimFormat format);

/* The resource's image with every count at least 1. Fails if no image has that shape, or the data does not fit it. */
SimImage sim_checked_shape(Machine *machine, const SimResource *resource);

/* `format` is RDNA2's code, and `selects` has an octal digit a channel. */
void sim_describe_elements(const Machine *machine, uint64_t address, uint32_t stride, uint32_t count, uint32_t format,
                           uint32_t selects, uint32_t descriptor[4]);

/* Returns the address of the resource's data. */
uint64_t sim_map_resource(Machine *machine, const SimResource *resource);

/* With `pointer`, a raw buffer gets only its address and size, and a last dword that no descriptor has. */
void sim_describe_buffer(Machine *machine, const SimResource *resource, uint64_t address, bool pointer,
                         uint32_t descriptor[4]);
void sim_describe_image(Machine *machine, const SimResource *resource, uint64_t address, uint32_t descriptor[8]);
void sim_describe_sampler(const SimSampler *sampler, uint32_t descriptor[4]);

#endif
