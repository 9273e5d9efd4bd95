/* The loader's side of docs/abi.md: descriptors, set tables and the arguments that lead to them. */
#ifndef TESTS_SIM_HOST_BIND_H
#define TESTS_SIM_HOST_BIND_H

#include "tests/sim/host/pack.h"
#include "tests/sim/sim.h"

/* As the metadata and the referee spell them. */
extern const char *const sim_type_names[SIM_RESOURCE_TYPE_COUNT];

enum { SET_COUNT = 8 };

/* A kernel's kernarg segment, and a graphics pipeline's user data. */
typedef struct {
    uint64_t tables[SET_COUNT];
    union {
        uint32_t groups[3];
        struct {
            uint64_t vertex_table;
            uint8_t sample_locations[SIM_MAX_SAMPLES];
        };
    };
    uint8_t push[256];
    uint64_t dynamic_offsets;
    uint32_t primitive_vertices, writes_viewport;
} Arguments;

/* Maps the job's resources for code objects with this metadata. The union, and what they do not use, is junk. */
Arguments *sim_bind(const Packed *metadata, size_t count, const SimJob *job);

#endif
