/* A compute kernel, as its descriptor and its metadata describe it. */
#ifndef TESTS_SIM_HOST_KERNEL_H
#define TESTS_SIM_HOST_KERNEL_H

#include "tests/sim/core/program.h"
#include "tests/sim/host/object.h"

typedef struct {
    Program program;
    uint32_t group_size[3], kernarg_size;

    /* What the registers hold at entry. */
    bool wants_kernarg, wants_flat_scratch, wants_group_id[3], wants_group_info, wants_scratch_offset;
    unsigned user_sgprs, local_ids;
} Kernel;

Kernel sim_read_kernel(const CodeObject *object);

#endif
