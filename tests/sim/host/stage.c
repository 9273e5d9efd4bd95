/* A stage's code and register counts. */
#include "tests/sim/host/stage.h"

void sim_place_code(Gpu *gpu, Stage stage, uint64_t address, uint64_t size, uint64_t entry)
{
    gpu->limits[stage].code_address = address;
    gpu->limits[stage].code_size = size;
    sim_set_at(&gpu->registers, sim_stages[stage].code, 0, (uint32_t)(entry >> 8));
    sim_set_at(&gpu->registers, sim_stages[stage].code, 1, (uint32_t)(entry >> 40));
}

void sim_read_counts(Gpu *gpu, Stage stage, Packed note, const char *allocator)
{
    Limits *limits = &gpu->limits[stage];
    limits->vgpr_count = sim_number(sim_key(note, ".vgpr_count"));
    limits->sgpr_count = sim_number(sim_key(note, ".sgpr_count"));
    if (limits->vgpr_count > 256 || limits->sgpr_count > SGPR_COUNT + 2)
        sim_fail(note.machine, "the note declares more registers than exist");

    unsigned granule = sim_wave_size(gpu, stage) == 32 ? 8 : 4, allocated = sim_allocated_vgprs(gpu, stage);
    if (allocated != (greatest(limits->vgpr_count, 1) + granule - 1) / granule * granule)
        sim_fail(note.machine, "the note's .vgpr_count is %u, but %s allocates %u", limits->vgpr_count, allocator,
                 allocated);
}
