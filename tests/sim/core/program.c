/* Fetching: each instruction is decoded once, when a wave first reaches it. */
#include "tests/sim/core/program.h"

#include "tests/sim/bits.h"

const Instruction *sim_fetch(Machine *machine, Program *program, uint64_t pc)
{
    uint64_t offset = pc - program->address;
    if (offset >= program->size || offset % 4 != 0)
        sim_fail(machine, "execution left the code");
    if (!program->decoded)
        program->decoded = sim_allocate(machine, program->size / 4 + 1, sizeof(Instruction *));

    Instruction **slot = &program->decoded[offset / 4];
    if (!*slot) {
        *slot = sim_allocate(machine, 1, sizeof **slot);
        sim_decode(machine, program->code + offset, program->size - offset, program->wave_size, *slot);
        sim_check_registers(machine, program, *slot);
    }
    return *slot;
}

static void check_operand(Machine *machine, Program *program, const Operand *operand)
{
    if (operand->count == 0)
        return;

    unsigned end = operand->code + operand->count;
    if (is_vgpr(operand) && end - OPERAND_VGPR > program->vgpr_count + program->shared_vgprs)
        sim_fail(machine, "v%u is beyond the %u declared VGPRs", end - OPERAND_VGPR - 1, program->vgpr_count);
    if (operand->code < SGPR_COUNT)
        program->sgprs_named = (unsigned)greatest(program->sgprs_named, least(end, SGPR_COUNT));
    program->names_vcc |= operand->code <= OPERAND_VCC + 1 && end > OPERAND_VCC;
}

void sim_check_registers(Machine *machine, Program *program, const Instruction *instruction)
{
    for (unsigned i = 0; i < COUNT_OF(instruction->results); i++)
        check_operand(machine, program, &instruction->results[i]);
    for (unsigned i = 0; i < instruction->source_count; i++)
        check_operand(machine, program, &instruction->sources[i]);

    if (instruction->partner)
        sim_check_registers(machine, program, instruction->partner);

    if (program->sgprs_named + 2 * program->names_vcc > program->sgpr_count)
        sim_fail(machine, "%u SGPRs%s are beyond the %u declared", program->sgprs_named,
                 program->names_vcc ? " and VCC's two" : "", program->sgpr_count);
}
