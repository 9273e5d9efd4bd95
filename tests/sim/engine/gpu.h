/* What a front end fills in before it starts a dispatch or a draw, and what the two share. */
#ifndef TESTS_SIM_ENGINE_GPU_H
#define TESTS_SIM_ENGINE_GPU_H

#include "tests/sim/core/wave.h"
#include "tests/sim/engine/registers.h"
#include "tests/sim/sim.h"

typedef enum { STAGE_COMPUTE, STAGE_VERTEX, STAGE_PIXEL, STAGE_COUNT } Stage;

typedef struct {
    Register code, rsrc1, rsrc2, user_data;
    Register wave32;
    unsigned wave32_bit;
} StageRegisters;

extern const StageRegisters sim_stages[STAGE_COUNT];

/* What a stage's code must keep within. A code object gives these more exactly than the registers do. */
typedef struct {
    uint64_t code_address, code_size;
    unsigned vgpr_count, shared_vgprs, sgpr_count;
    uint32_t lds_size, scratch_size; /* bytes a group, and bytes a lane */
    uint64_t scratch_base;
} Limits;

typedef struct {
    Machine machine;
    Registers registers;
    Limits limits[STAGE_COUNT];
    Region *attribute_ring; /* the views of a draw share it */

    FILE *trace;
    uint64_t budget, executed, cycles;
    uint32_t phase;      /* the last that any group had */
    const Wave *running; /* for an error's message, with its group's name */
    char group_name[48];
} Gpu;

/* Calls `front_end` on a fresh GPU, and reports how that ended. */
bool sim_with_gpu(const SimJob *job, SimResult *result, void (*front_end)(Gpu *gpu, const SimJob *job));

uint64_t sim_code_address(const Gpu *gpu, Stage stage);
unsigned sim_wave_size(const Gpu *gpu, Stage stage);
unsigned sim_allocated_vgprs(const Gpu *gpu, Stage stage);
unsigned sim_user_sgprs(const Gpu *gpu, Stage stage);

/* The waves of one group of a stage. They serve one group after another. */
typedef struct {
    Gpu *gpu;
    Stage stage;
    Program program;
    Group group;
    Wave *waves;
    bool gets_scratch_offset;
} Crew;

Crew *sim_create_crew(Gpu *gpu, Stage stage, unsigned lanes, unsigned input_vgprs);

/* Resets the wave, and puts the user data in its SGPRs from `first` on. Returns the SGPR that follows them. */
uint32_t *sim_start_wave(Crew *crew, Wave *wave, uint64_t invocations, unsigned first);

static inline uint32_t sim_scratch_offset(const Wave *wave)
{
    return (uint32_t)(wave->scratch_address - wave->program->scratch_base);
}

/* Runs the first `count` waves to their end. The caller has named the group. */
void sim_run_crew(Crew *crew, unsigned count, bool reversed);

void sim_dispatch(Gpu *gpu, const uint32_t groups[3]);

/* Of the draw, this reads only the counts, the indices and the framebuffer. */
void sim_draw(Gpu *gpu, const SimDraw *draw);

#endif
