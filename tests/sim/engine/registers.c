/* Where each register lies. */
#include "tests/sim/engine/registers.h"

#include "tests/sim/bits.h"
#include "tests/sim/chip.h"

#define ROW(name, offset) [name] = {#name, offset},
static const struct {
    const char *name;
    uint32_t offset;
} known[] = {SIM_REGISTERS(ROW)};

static const uint32_t moved[GENERATION_COUNT][COUNT_OF(known)] = {
    [RDNA3] = {[SPI_SHADER_USER_DATA_ADDR_LO_GS] = 0x2c88, [VGT_GS_OUT_PRIM_TYPE] = 0xc266},
};

static uint32_t offset_of(const Registers *registers, Register name)
{
    uint32_t offset = moved[sim_features(registers->machine)->generation][name];
    return offset != 0 ? offset : known[name].offset;
}

/* Returns -1 outside the banks. */
static int slot_of(uint32_t offset)
{
    static const uint32_t banks[] = {SHADER_REGISTERS, CONTEXT_REGISTERS, CONFIG_REGISTERS};
    for (unsigned bank = 0; bank < COUNT_OF(banks); bank++)
        if (offset - banks[bank] < BANK_SIZE)
            return (int)(bank * BANK_SIZE + offset - banks[bank]);
    return -1;
}

void sim_write_offset(Registers *registers, uint32_t offset, uint32_t value)
{
    int slot = slot_of(offset);
    if (slot >= 0) {
        registers->values[slot] = value;
        registers->written[slot] = true;
    }
}

bool sim_has_offset(const Registers *registers, uint32_t offset)
{
    return slot_of(offset) >= 0 && registers->written[slot_of(offset)];
}

bool sim_has(const Registers *registers, Register name, unsigned index)
{
    return sim_has_offset(registers, offset_of(registers, name) + index);
}

uint32_t sim_get_at(const Registers *registers, Register name, unsigned index)
{
    if (!sim_has(registers, name, index))
        sim_fail(registers->machine, "nothing sets register 0x%x (%s + %u)", offset_of(registers, name) + index,
                 known[name].name, index);
    return registers->values[slot_of(offset_of(registers, name) + index)];
}

void sim_set_at(Registers *registers, Register name, unsigned index, uint32_t value)
{
    sim_write_offset(registers, offset_of(registers, name) + index, value);
}

void sim_expect(const Registers *registers, Register name, bool condition, const char *problem)
{
    if (!condition)
        sim_fail(registers->machine, "%s is 0x%x, which %s", known[name].name, sim_get(registers, name), problem);
}
