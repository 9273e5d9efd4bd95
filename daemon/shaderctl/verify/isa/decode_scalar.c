/*
 * Scalar arithmetic, control and memory.
 */
#include "daemon/shaderctl/verify/isa/reading.h"

#include <string.h>

static const Field codes[] = {
    [FORMAT_SOP2] = {23, 7}, [FORMAT_SOPK] = {23, 5}, [FORMAT_SOP1] = {8, 8},
    [FORMAT_SOPC] = {16, 7}, [FORMAT_SOPP] = {16, 7}, [FORMAT_SMEM] = {18, 8},
};

/* A field at its greatest asks for no wait. */
static void set_wait(Instruction *inst, Counter counter, unsigned count)
{
    if (count < (counter == COUNTER_EXP ? 7U : 63U))
        inst->waits[counter] = (uint8_t)count;
}

static void read_waits(Reading *r)
{
    Instruction *inst = r->inst;
    const Family *family = r->family;

    if (inst->role == ROLE_WAIT) {
        set_wait(inst, COUNTER_VM,
                 reading_field(r, family->wait.vm) | reading_field(r, family->wait.vm_high) << family->wait.vm.width);
        set_wait(inst, COUNTER_LGKM, reading_field(r, family->wait.lgkm));
        set_wait(inst, COUNTER_EXP, reading_field(r, family->wait.exp));
    } else if (inst->role == ROLE_WAIT_IDLE) {
        memset(inst->waits, 0, sizeof inst->waits);
    } else if (inst->role >= ROLE_WAIT_VM && inst->role <= ROLE_WAIT_EXP && inst->operand_count == 0) {
        /* With a register in place of null, the count is not known until the shader runs. */
        set_wait(inst, (Counter)(inst->role - ROLE_WAIT_VM), instruction_immediate(inst));
    }
}

static void read_arithmetic(Reading *r)
{
    Instruction *inst = r->inst;
    r->takes_literal = true;
    reading_add(r, reading_bits(r, 16, 7), reading_size(r, r->results[0]),
                OPERAND_WRITTEN | (inst->traits & READS_DEST ? OPERAND_READ : 0));
    for (unsigned i = 0; r->sources[i]; i++) {
        unsigned code = inst->format == FORMAT_SOPK ? reading_bits(r, 16, 7) : reading_bits(r, 8 * i, 8);
        reading_add(r, r->sources[i] == 'k' ? SOURCE_LITERAL : code, reading_size(r, r->sources[i]), OPERAND_READ);
    }
    read_waits(r);
    inst->returns = inst->role == ROLE_MESSAGE && inst->operand_count > 0;
}

static void read_load(Reading *r)
{
    Instruction *inst = r->inst;
    unsigned size = reading_size(r, r->results[0]), base_size = reading_size(r, r->sources[0]);

    reading_add(r, reading_bits(r, 6, 7), size, OPERAND_WRITTEN);
    if (inst->operand_count > 0 && inst->operands[0].reg >= REG_M0)
        reading_refuse(r, "a scalar load cannot write M0 or EXEC");
    reading_add(r, 2 * reading_bits(r, 0, 6), base_size, OPERAND_READ);
    reading_add(r, reading_bits(r, 57, 7), base_size > 0, OPERAND_READ);
    if (base_size == 4 && reading_bits(r, 52, 1))
        reading_refuse(r, "a scalar buffer load cannot have a negative offset");
    inst->returns = size > 0;
    inst->access = size > 0 && base_size > 0 ? ACCESS_LOAD : ACCESS_NONE;
}

void read_scalar(Reading *r)
{
    Format format = r->inst->format;
    if (reading_choose(r, format, reading_field(r, codes[format])))
        (format == FORMAT_SMEM ? read_load : read_arithmetic)(r);
}
