/*
 * A dispatch. Workgroups run one after another. Within one, a wave runs alone until it reaches a barrier, so a barrier
 * that is missing lets it race far ahead; the order of the waves reverses at each barrier and with each workgroup. A
 * wave that runs for long gives way, in case it is waiting for another.
 */
#include "tests/sim/sim.h"

#include "tests/sim/core/step.h"
#include "tests/sim/host/bind.h"
#include "tests/sim/host/kernel.h"

#include <inttypes.h>

enum { DEFAULT_BUDGET = 50 * 1000 * 1000, TURN_LENGTH = 10 * 1000 };

/* Just below a multiple of 4 GiB, so that adding a wave's offset carries. */
#define SCRATCH_BASE UINT64_C(0x8000fffffc00)

typedef struct {
    Machine machine;
    const SimJob *job;
    Kernel kernel;
    uint64_t kernarg_address;

    Group group;
    Wave *waves;
    unsigned wave_count, group_lanes;
    uint32_t group_id[3];

    const Wave *running;
    uint64_t executed, budget;
} Dispatch;

static void set_entry_sgprs(const Dispatch *dispatch, Wave *wave)
{
    const Kernel *kernel = &dispatch->kernel;
    uint32_t scratch_offset = (wave->index + 1) * ((kernel->program.scratch_size * wave->size + 1023) / 1024 * 1024);
    wave->scratch_address = SCRATCH_BASE + scratch_offset;

    if (kernel->wants_kernarg)
        sim_write_scalar(wave, &(Operand){.code = 0, .count = 2}, dispatch->kernarg_address);
    if (kernel->wants_flat_scratch)
        sim_write_scalar(wave, &(Operand){.code = 2 * kernel->wants_kernarg, .count = 2}, SCRATCH_BASE);

    uint32_t *next = &wave->sgprs[kernel->user_sgprs];
    for (unsigned axis = 0; axis < 3; axis++)
        if (kernel->wants_group_id[axis])
            *next++ = dispatch->group_id[axis];
    if (kernel->wants_group_info) {
        /* Bits [16:6] serve ordered append, and keep their junk. */
        *next = (*next & 0x1ffc0) | dispatch->wave_count | wave->index << 20 | (uint32_t)(wave->index == 0) << 31;
        next++;
    }
    if (kernel->wants_scratch_offset)
        *next = scratch_offset;
}

static void start_wave(const Dispatch *dispatch, Wave *wave)
{
    const Kernel *kernel = &dispatch->kernel;
    unsigned first = wave->index * wave->size, lane_count = (unsigned)least(wave->size, dispatch->group_lanes - first);

    sim_reset_wave(wave, lane_count);
    set_entry_sgprs(dispatch, wave);
    for (unsigned lane = 0; lane < lane_count; lane++)
        for (unsigned axis = 0, rest = first + lane; axis < kernel->local_ids; axis++) {
            wave->vgprs[axis][lane] = rest % kernel->group_size[axis];
            rest /= kernel->group_size[axis];
        }
}

static void run_turn(Dispatch *dispatch, Wave *wave)
{
    dispatch->running = wave;
    for (unsigned i = 0; i < TURN_LENGTH && wave->state == WAVE_RUNNING; i++) {
        if (dispatch->executed == dispatch->budget)
            sim_fail(&dispatch->machine, "ran past the budget of %" PRIu64 " instructions", dispatch->budget);
        sim_step(wave, dispatch->job->trace);
        dispatch->executed++;
    }
}

/* Runs until each wave has ended or is at a barrier. */
static void run_phase(Dispatch *dispatch, bool reversed)
{
    for (bool running = true; running;) {
        running = false;
        for (unsigned i = 0; i < dispatch->wave_count; i++) {
            Wave *wave = &dispatch->waves[reversed ? dispatch->wave_count - 1 - i : i];
            run_turn(dispatch, wave);
            running |= wave->state == WAVE_RUNNING;
        }
    }
}

/* Returns whether any wave was waiting. One that has ended does not hold a barrier up. */
static bool release_barrier(Dispatch *dispatch)
{
    bool released = false;
    for (Wave *wave = dispatch->waves; wave < dispatch->waves + dispatch->wave_count; wave++) {
        memcpy(dispatch->group.released[wave->index], wave->waits.retired, sizeof wave->waits.retired);
        if (wave->state == WAVE_AT_BARRIER) {
            wave->state = WAVE_RUNNING;
            released = true;
        }
    }
    return released;
}

static void run_group(Dispatch *dispatch)
{
    const uint32_t *id = dispatch->group_id;
    Group *group = &dispatch->group;
    if (dispatch->job->trace)
        fprintf(dispatch->job->trace, "workgroup %u,%u,%u\n", id[0], id[1], id[2]);

    sim_fill_junk(&dispatch->machine, group->lds.bytes, group->lds.size);
    for (unsigned i = 0; i < dispatch->wave_count; i++)
        start_wave(dispatch, &dispatch->waves[i]);

    bool reversed = (id[0] ^ id[1] ^ id[2]) & 1;
    group->first_phase = group->phase + 1;
    do {
        group->phase++;
        run_phase(dispatch, reversed);
        reversed = !reversed;
    } while (release_barrier(dispatch));
}

static void create_group(Dispatch *dispatch)
{
    Machine *machine = &dispatch->machine;
    Program *program = &dispatch->kernel.program;
    const uint32_t *size = dispatch->kernel.group_size;

    dispatch->group.lds = (Region){
        .size = program->lds_size,
        .bytes = sim_allocate(machine, program->lds_size, 1),
        .writers = sim_allocate(machine, program->lds_size / 4 + 1, sizeof(Writer)),
        .name = "LDS",
    };
    dispatch->group_lanes = size[0] * size[1] * size[2];
    dispatch->wave_count = (dispatch->group_lanes + program->wave_size - 1) / program->wave_size;
    dispatch->waves = sim_allocate(machine, dispatch->wave_count, sizeof(Wave));
    for (unsigned i = 0; i < dispatch->wave_count; i++)
        sim_create_wave(&dispatch->waves[i], machine, program, &dispatch->group, i);
}

static bool try_dispatch(Dispatch *dispatch)
{
    if (setjmp(dispatch->machine.escape))
        return false;

    const SimJob *job = dispatch->job;
    CodeObject object = sim_load_object(&dispatch->machine, job->elf, job->elf_size);
    dispatch->kernel = sim_read_kernel(&object);
    dispatch->kernarg_address = sim_bind(object.metadata, dispatch->kernel.kernarg_size, job);
    create_group(dispatch);

    uint32_t *id = dispatch->group_id;
    if (job->groups[0] == 0 || job->groups[1] == 0)
        return true;
    for (id[2] = 0; id[2] < job->groups[2]; id[2]++)
        for (id[1] = 0; id[1] < job->groups[1]; id[1]++)
            for (id[0] = 0; id[0] < job->groups[0]; id[0]++)
                run_group(dispatch);
    return true;
}

static void explain(const Dispatch *dispatch, char *message)
{
    if (!dispatch->running) {
        snprintf(message, SIM_MESSAGE_SIZE, "%s", dispatch->machine.cause);
        return;
    }
    const uint32_t *id = dispatch->group_id;
    char position[180];
    sim_print_position(dispatch->running, position, sizeof position);
    snprintf(message, SIM_MESSAGE_SIZE, "%s: %s (workgroup %u,%u,%u, wave %u)", position, dispatch->machine.cause,
             id[0], id[1], id[2], dispatch->running->index);
}

bool sim_run(const SimJob *job, SimResult *result)
{
    Dispatch dispatch = {.job = job, .budget = job->budget ? job->budget : DEFAULT_BUDGET};
    bool finished = try_dispatch(&dispatch);

    *result = (SimResult){.executed = dispatch.executed};
    if (!finished)
        explain(&dispatch, result->message);
    sim_release(&dispatch.machine);
    return finished;
}
