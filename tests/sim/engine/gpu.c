/* A GPU's life, and the registers that every stage has. */
#include "tests/sim/engine/gpu.h"

#include "tests/sim/core/step.h"

enum { DEFAULT_BUDGET = 50 * 1000 * 1000 };

const StageRegisters sim_stages[STAGE_COUNT] = {
    [STAGE_COMPUTE] = {COMPUTE_PGM_LO, COMPUTE_PGM_RSRC1, COMPUTE_PGM_RSRC2, COMPUTE_USER_DATA_0,
                       COMPUTE_DISPATCH_INITIATOR, 15},
    [STAGE_VERTEX] = {SPI_SHADER_PGM_LO_ES, SPI_SHADER_PGM_RSRC1_GS, SPI_SHADER_PGM_RSRC2_GS, SPI_SHADER_USER_DATA_GS_0,
                      VGT_SHADER_STAGES_EN, 22},
    [STAGE_PIXEL] = {SPI_SHADER_PGM_LO_PS, SPI_SHADER_PGM_RSRC1_PS, SPI_SHADER_PGM_RSRC2_PS, SPI_SHADER_USER_DATA_PS_0,
                     SPI_PS_IN_CONTROL, 15},
};

uint64_t sim_code_address(const Gpu *gpu, Stage stage)
{
    Register low = sim_stages[stage].code;
    return (sim_get(&gpu->registers, low) | (uint64_t)field(sim_get_at(&gpu->registers, low, 1), 7, 0) << 32) << 8;
}

unsigned sim_wave_size(const Gpu *gpu, Stage stage)
{
    return bit(sim_get(&gpu->registers, sim_stages[stage].wave32), sim_stages[stage].wave32_bit) ? 32 : 64;
}

unsigned sim_allocated_vgprs(const Gpu *gpu, Stage stage)
{
    return (field(sim_get(&gpu->registers, sim_stages[stage].rsrc1), 5, 0) + 1) *
           (sim_wave_size(gpu, stage) == 32 ? 8 : 4);
}

unsigned sim_user_sgprs(const Gpu *gpu, Stage stage)
{
    uint32_t rsrc2 = sim_get(&gpu->registers, sim_stages[stage].rsrc2);
    unsigned count = field(rsrc2, 5, 1) | (stage != STAGE_COMPUTE && bit(rsrc2, 27)) << 5;
    sim_expect(&gpu->registers, sim_stages[stage].rsrc2, count <= (stage == STAGE_COMPUTE ? 16 : 32),
               "asks for too many user SGPRs");
    return count;
}

static void explain(const Gpu *gpu, char *message)
{
    if (!gpu->running) {
        snprintf(message, SIM_MESSAGE_SIZE, "%s", gpu->machine.cause);
        return;
    }
    char position[180];
    sim_print_position(gpu->running, position, sizeof position);
    snprintf(message, SIM_MESSAGE_SIZE, "%s: %s (%s, wave %u)", position, gpu->machine.cause, gpu->group_name,
             gpu->running->index);
}

static bool try_front_end(Gpu *gpu, const SimJob *job, void (*front_end)(Gpu *gpu, const SimJob *job))
{
    if (setjmp(gpu->machine.escape))
        return false;
    front_end(gpu, job);
    return true;
}

bool sim_with_gpu(const SimJob *job, SimResult *result, void (*front_end)(Gpu *gpu, const SimJob *job))
{
    Gpu gpu = {.trace = job->trace, .budget = job->budget ? job->budget : DEFAULT_BUDGET};
    gpu.registers.machine = &gpu.machine;
    bool finished = try_front_end(&gpu, job, front_end);

    *result = (SimResult){.executed = gpu.executed, .cycles = gpu.cycles};
    if (!finished)
        explain(&gpu, result->message);
    sim_release(&gpu.machine);
    return finished;
}
