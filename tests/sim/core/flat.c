/* Global and scratch instructions. Neither has a bounds check in the hardware, so a stray access is an error. */
#include "tests/sim/core/access.h"
#include "tests/sim/core/units.h"

#include <inttypes.h>

/* A 32-bit offset is unsigned, whichever register it comes from. */
static uint64_t address_of(const Wave *wave, const Instruction *instruction, unsigned lane)
{
    uint32_t halves[2] = {0};
    sim_read_lane(wave, &instruction->sources[SOURCE_ADDRESS], lane, halves);
    return sim_read_scalar(wave, &instruction->sources[SOURCE_BASE]) + (halves[0] | (uint64_t)halves[1] << 32) +
           (uint64_t)(int64_t)instruction->offset;
}

void sim_run_global(Wave *wave, const Instruction *instruction)
{
    unsigned piece = sim_piece_size(instruction->op);
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(sim_exec(wave), lane))
            continue;
        uint64_t address = address_of(wave, instruction, lane);
        uint32_t data[4] = {0};
        sim_read_lane(wave, &instruction->sources[SOURCE_DATA], lane, data);
        for (unsigned i = 0; i * piece < instruction->op->detail; i++)
            sim_transfer(wave, instruction, lane, sim_span(wave, address + 4 * i, piece), &data[i]);
        sim_write_lane(wave, &instruction->results[0], lane, data);
    }
}

static void check_scratch_setup(Wave *wave, const Instruction *instruction)
{
    if (sim_address(wave->flat_scratch[0] | (uint64_t)wave->flat_scratch[1] << 32) != wave->scratch_address)
        sim_fail(wave->machine, "FLAT_SCRATCH is not the flat scratch init plus the wave's offset");
    if (instruction->sources[SOURCE_ADDRESS].count > 0 && instruction->offset < 0 && instruction->offset % 4 != 0)
        sim_fail(wave->machine, "gfx10 miscomputes a negative scratch offset that is no multiple of 4");
}

/* With both a VGPR and an SGPR, gfx11 loses a carry out of the two low bits. */
static void check_scratch_carry(Wave *wave, const Instruction *instruction, unsigned lane)
{
    const Operand *vector = &instruction->sources[SOURCE_ADDRESS], *scalar = &instruction->sources[SOURCE_BASE];
    if (vector->count > 0 && scalar->count > 0 &&
        sim_lanes(wave, vector, 0)[lane] % 4 + (sim_read_scalar(wave, scalar) + instruction->offset) % 4 >= 4)
        sim_fail(wave->machine, "gfx11 miscomputes a scratch address whose parts carry out of bit 1");
}

void sim_run_scratch(Wave *wave, const Instruction *instruction)
{
    const Opcode *op = instruction->op;
    uint32_t size = wave->program->scratch_size;

    if (size == 0)
        sim_fail(wave->machine, "the kernel declares no scratch");
    if (!sim_features(wave->machine)->sets_up_scratch)
        check_scratch_setup(wave, instruction);

    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (!bit(sim_exec(wave), lane))
            continue;
        uint64_t offset = address_of(wave, instruction, lane);
        check_scratch_carry(wave, instruction, lane);
        if (offset > size || op->detail > size - offset)
            sim_fail(wave->machine, "scratch offset %" PRId64 " in lane %u runs past the %u declared bytes",
                     (int64_t)offset, lane, size);
        if (offset % sim_piece_size(op) != 0)
            sim_fail(wave->machine, "scratch offset %" PRIu64 " in lane %u is misaligned", offset, lane);

        uint8_t *bytes = wave->scratch + (size_t)lane * size + offset;
        uint32_t data[4] = {0};
        if (op->action == DO_STORE) {
            sim_read_lane(wave, &instruction->sources[SOURCE_DATA], lane, data);
            memcpy(bytes, data, op->detail);
        } else {
            memcpy(data, bytes, op->detail);
            if (op->flags & SIGNED)
                data[0] = (uint32_t)sign_extend(data[0], 8 * op->detail);
            sim_write_lane(wave, &instruction->results[0], lane, data);
        }
    }
}
