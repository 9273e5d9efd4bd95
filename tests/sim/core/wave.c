/* A wave's storage, and its registers. */
#include "tests/sim/core/wave.h"

void sim_create_wave(Wave *wave, Machine *machine, Program *program, Group *group, unsigned index)
{
    size_t vgpr_count = program->allocated_vgprs + program->shared_vgprs;
    *wave = (Wave){
        .machine = machine,
        .program = program,
        .group = group,
        .index = index,
        .size = program->wave_size,
        .vgprs = sim_allocate(machine, vgpr_count, sizeof *wave->vgprs),
        .waits.vgprs = sim_allocate(machine, vgpr_count, sizeof(PendingVgpr)),
        .scratch = sim_allocate(machine, program->wave_size, program->scratch_size),
    };
}

void sim_reset_wave(Wave *wave, uint64_t invocations)
{
    const Program *program = wave->program;
    Machine *machine = wave->machine;

    sim_fill_junk(machine, wave->sgprs, sizeof wave->sgprs);
    sim_fill_junk(machine, wave->vgprs, (program->vgpr_count + program->shared_vgprs) * sizeof *wave->vgprs);
    sim_fill_junk(machine, wave->scratch, (size_t)wave->size * program->scratch_size);
    sim_fill_junk(machine, wave->flat_scratch, sizeof wave->flat_scratch);
    sim_write_scalar(wave, &(Operand){.code = OPERAND_EXEC, .count = 2}, invocations);
    wave->invocations = invocations;
    wave->timing = (Timing){0};
    wave->scc = sim_junk(machine) >> 31;
    wave->state = WAVE_RUNNING;
    wave->pc = program->entry;
    wave->mode = program->mode;
    wave->clause_left = 0;
    wave->freed_vgprs = false;
}

void sim_await(Wave *wave, Counter counter, unsigned outstanding)
{
    sim_wait(&wave->waits, counter, outstanding);
    sim_time_wait(&wave->timing, counter, outstanding);
}

void sim_await_own(Wave *wave, const Instruction *instruction)
{
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (bit(instruction->awaited, counter))
            sim_await(wave, counter, instruction->outstanding[counter]);
}

uint64_t sim_read_scalar(const Wave *wave, const Operand *operand)
{
    if (operand->count == 0)
        return 0;

    const uint32_t *sgprs = wave->sgprs;
    switch (operand->code) {
    case OPERAND_CONSTANT:
    case OPERAND_LITERAL: return operand->constant;
    case OPERAND_NULL: return 0;
    case OPERAND_SCC: return wave->scc;
    case OPERAND_EXECZ: return sim_exec(wave) == 0;
    case OPERAND_VCCZ: return sgprs[OPERAND_VCC] == 0 && (wave->size == 32 || sgprs[OPERAND_VCC + 1] == 0);
    default: return sgprs[operand->code] | (operand->count == 2 ? (uint64_t)sgprs[operand->code + 1] << 32 : 0);
    }
}

void sim_write_scalar(Wave *wave, const Operand *operand, uint64_t value)
{
    if (operand->code != OPERAND_NULL)
        memcpy(&wave->sgprs[operand->code], &value, operand->count * sizeof(uint32_t));
}

void sim_read_lane(const Wave *wave, const Operand *operand, unsigned lane, uint32_t *dwords)
{
    for (unsigned i = 0; i < operand->count; i++)
        dwords[i] = sim_lanes(wave, operand, i)[lane] >> operand->shift;
}

void sim_write_lane(Wave *wave, const Operand *operand, unsigned lane, const uint32_t *dwords)
{
    uint32_t written = operand->width > 0 ? low_bits(operand->width) << operand->shift : UINT32_MAX;
    for (unsigned i = 0; i < operand->count; i++) {
        uint32_t *dword = &sim_lanes(wave, operand, i)[lane];
        *dword = (*dword & ~written) | (dwords[i] << operand->shift & written);
    }
}
