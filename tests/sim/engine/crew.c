/*
 * The waves of a group. Each runs alone until it reaches a barrier, so a barrier that is missing lets it race far
 * ahead; their order reverses at each barrier. A wave that runs for long gives way, in case it is waiting for another.
 */
#include "tests/sim/core/step.h"
#include "tests/sim/engine/gpu.h"

#include <inttypes.h>

enum { TURN_LENGTH = 10 * 1000, SCRATCH_GRANULE = 1024 };

static Program read_program(Gpu *gpu, Stage stage, unsigned input_vgprs)
{
    const Limits *limits = &gpu->limits[stage];
    Register name = sim_stages[stage].rsrc1;
    uint32_t rsrc1 = sim_get(&gpu->registers, name);
    unsigned allocated = sim_allocated_vgprs(gpu, stage);

    sim_expect(&gpu->registers, name, allocated >= input_vgprs, "allocates fewer VGPRs than the inputs fill");
    sim_expect(&gpu->registers, name, allocated >= limits->vgpr_count && allocated + limits->shared_vgprs <= 256,
               "allocates too few VGPRs, or more than exist");

    const Region *code = sim_region_at(&gpu->machine, limits->code_address, limits->code_size);
    return (Program){
        .code = code->bytes + (limits->code_address - code->address),
        .address = limits->code_address,
        .size = limits->code_size,
        .entry = sim_code_address(gpu, stage),
        .wave_size = sim_wave_size(gpu, stage),
        .vgpr_count = limits->vgpr_count,
        .allocated_vgprs = allocated,
        .shared_vgprs = limits->shared_vgprs,
        .one_compute_unit = stage == STAGE_COMPUTE && !bit(rsrc1, 29),
        .sgpr_count = limits->sgpr_count,
        .mode = {field(rsrc1, 17, 16), field(rsrc1, 19, 18), (Rounding)field(rsrc1, 13, 12),
                 (Rounding)field(rsrc1, 15, 14), .ieee = bit(rsrc1, 23), .dx10_clamp = bit(rsrc1, 21)},
        .lds_size = limits->lds_size,
        .scratch_size = limits->scratch_size,
        .scratch_base = limits->scratch_base,
    };
}

Crew *sim_create_crew(Gpu *gpu, Stage stage, unsigned lanes, unsigned input_vgprs)
{
    Machine *machine = &gpu->machine;
    unsigned wave_size = sim_wave_size(gpu, stage), count = (lanes + wave_size - 1) / wave_size;
    uint32_t lds_size = gpu->limits[stage].lds_size;

    Crew *crew = sim_allocate(machine, 1, sizeof *crew);
    crew->gpu = gpu;
    crew->stage = stage;
    crew->program = read_program(gpu, stage, input_vgprs);
    crew->gets_scratch_offset =
        bit(sim_get(&gpu->registers, sim_stages[stage].rsrc2), 0) && !sim_features(machine)->sets_up_scratch;
    crew->group.lds = (Region){
        .size = lds_size,
        .bytes = sim_allocate(machine, lds_size, 1),
        .writers = sim_allocate(machine, lds_size / 4 + 1, sizeof(Writer)),
        .name = "LDS",
    };
    crew->waves = sim_allocate(machine, count, sizeof(Wave));
    for (unsigned i = 0; i < count; i++)
        sim_create_wave(&crew->waves[i], machine, &crew->program, &crew->group, i);
    return crew;
}

uint32_t *sim_start_wave(Crew *crew, Wave *wave, uint64_t invocations, unsigned first)
{
    const Registers *registers = &crew->gpu->registers;
    uint64_t granules = ((uint64_t)crew->program.scratch_size * wave->size + SCRATCH_GRANULE - 1) / SCRATCH_GRANULE;
    sim_reset_wave(wave, invocations);
    wave->scratch_address = crew->program.scratch_base + (wave->index + 1) * granules * SCRATCH_GRANULE;

    Register user_data = sim_stages[crew->stage].user_data;
    unsigned count = sim_user_sgprs(crew->gpu, crew->stage);
    for (unsigned i = 0; i < count; i++)
        if (sim_has(registers, user_data, i))
            wave->sgprs[first + i] = sim_get_at(registers, user_data, i);
    return &wave->sgprs[first + count];
}

static void run_turn(Gpu *gpu, Wave *wave)
{
    gpu->running = wave;
    for (unsigned i = 0; i < TURN_LENGTH && wave->state == WAVE_RUNNING; i++) {
        if (gpu->executed == gpu->budget)
            sim_fail(&gpu->machine, "ran past the budget of %" PRIu64 " instructions", gpu->budget);
        sim_step(wave, gpu->trace);
        gpu->executed++;
    }
    gpu->running = NULL;
}

/* Runs until each wave has ended or is at a barrier. */
static void run_phase(Crew *crew, unsigned count, bool reversed)
{
    for (bool running = true; running;) {
        running = false;
        for (unsigned i = 0; i < count; i++) {
            Wave *wave = &crew->waves[reversed ? count - 1 - i : i];
            run_turn(crew->gpu, wave);
            running |= wave->state == WAVE_RUNNING;
        }
    }
}

/* Returns whether any wave was waiting. One that has ended does not hold a barrier up. */
static bool release_barrier(Crew *crew, unsigned count)
{
    bool released = false;
    for (Wave *wave = crew->waves; wave < crew->waves + count; wave++) {
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
            crew->group.released[wave->index][counter] =
                greatest(wave->waits.retired[counter], wave->handed_over[counter]);
        if (wave->state == WAVE_AT_BARRIER) {
            wave->state = WAVE_RUNNING;
            released = true;
        }
    }
    return released;
}

void sim_run_crew(Crew *crew, unsigned count, bool reversed)
{
    Gpu *gpu = crew->gpu;
    Group *group = &crew->group;
    if (gpu->trace)
        fprintf(gpu->trace, "%s\n", gpu->group_name);

    sim_fill_junk(&gpu->machine, group->lds.bytes, group->lds.size);
    group->first_phase = gpu->phase + 1;
    do {
        group->phase = ++gpu->phase;
        run_phase(crew, count, reversed);
        reversed = !reversed;
    } while (release_barrier(crew, count));

    for (unsigned i = 0; i < count; i++)
        gpu->cycles += crew->waves[i].timing.now;
}
