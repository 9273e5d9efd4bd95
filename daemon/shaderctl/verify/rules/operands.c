/*
 * What one instruction may name: the limits that its encoding can express and the hardware does not allow.
 */
#include "daemon/shaderctl/verify/rules/rules.h"

/* The end of the group of registers that a tuple must stay within. VCC is the last two SGPRs. */
static unsigned group_end(unsigned reg)
{
    static const unsigned ends[] = {REG_TRAP, REG_M0, REG_NULL, REG_SCALARS};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        if (reg < ends[i])
            return ends[i];
    return REG_END;
}

static void check_tuple(const Program *p, const Instruction *inst, const Operand *operand)
{
    unsigned alignment = operand->reg >= REG_SCALARS ? 1 : operand->size > 2 ? 4 : operand->size;
    if (operand->reg % alignment != 0)
        report(&p->reporter, inst, "alignment", "a tuple of %u starts at %s, and must start at a multiple of %u",
               operand->size, report_register(operand->reg).text, alignment);
    else if (operand->reg + operand->size > group_end(operand->reg))
        report(&p->reporter, inst, "encoding", "there are not %u registers from %s on", operand->size,
               report_register(operand->reg).text);
}

static bool is_on_bus(const Operand *operand)
{
    return operand->flags & OPERAND_READ && operand->reg < REG_VGPR;
}

/* A register or the literal takes one place for each width at which it is read. */
static void check_constant_bus(const Program *p, const Instruction *inst)
{
    unsigned count = 0, limit = inst->traits & ONE_SCALAR ? 1 : 2;
    for (const Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++) {
        bool is_new = is_on_bus(operand);
        for (const Operand *earlier = inst->operands; earlier < operand; earlier++)
            is_new &= !(is_on_bus(earlier) && earlier->reg == operand->reg && earlier->size == operand->size);
        count += is_new;
    }
    if (count > limit)
        report(&p->reporter, inst, "constant-bus", "it reads %u scalars, and may read %u", count, limit);
}

static void check_apart(const Program *p, const Instruction *inst)
{
    const Operand *result = &inst->operands[0];
    for (const Operand *source = result + 1; source < inst->operands + inst->operand_count; source++)
        if (operand_holds(result, source->reg) || operand_holds(source, result->reg))
            report(&p->reporter, inst, "overlap", "its destination overlaps its source %s",
                   report_register(source->reg).text);
}

typedef struct {
    unsigned ports[3]; /* the VGPR that each reads, or zero */
} Half;

/* The third port has the addend of a multiply-add, be that the destination or the second register field. */
static Half dual_half(const Instruction *inst, const Opcode *opcode, unsigned shift, unsigned result)
{
    const char *sources = opcode->shape + 2;
    unsigned first = instruction_bits(inst, shift, 9), second = REG_VGPR + instruction_bits(inst, shift + 9, 8);
    return (Half){{first >= REG_VGPR ? first : 0, sources[1] == '1' ? second : 0,
                   sources[1] == 'k'             ? second
                   : opcode->traits & READS_DEST ? REG_VGPR + result
                                                 : 0}};
}

static void check_dual(const Program *p, const Instruction *inst)
{
    static const unsigned banks[] = {4, 4, 2};
    unsigned result = instruction_bits(inst, 56, 8);
    Half x = dual_half(inst, inst->opcode, 0, result);
    Half y = dual_half(inst, inst->partner, 32, instruction_bits(inst, 49, 7) << 1 | (~result & 1));

    if (p->stage->wave != 32)
        report(&p->reporter, inst, "dual-issue", "only wave32 has it");
    for (unsigned port = 0; port < 3; port++)
        if (x.ports[port] && y.ports[port] && x.ports[port] % banks[port] == y.ports[port] % banks[port])
            report(&p->reporter, inst, "dual-issue", "both halves take source %u from one bank: %s and %s", port,
                   report_register(x.ports[port]).text, report_register(y.ports[port]).text);
}

void check_operands(const Program *p, const Instruction *inst)
{
    if (inst->fault) {
        report(&p->reporter, inst, "encoding", "%s", inst->fault);
        return;
    }
    for (unsigned i = 0; i < inst->operand_count; i++)
        check_tuple(p, inst, &inst->operands[i]);
    if (inst->unit == UNIT_VALU)
        check_constant_bus(p, inst);
    if (inst->traits & APART || (inst->role == ROLE_WIDE_MAD && p->family->has_hazards))
        check_apart(p, inst);
    if (inst->partner)
        check_dual(p, inst);
    if (inst->has_dlc && inst->access >= ACCESS_STORE && p->family->stores_refuse_dlc)
        report(&p->reporter, inst, "encoding", "a store or an atomic cannot have dlc");
}
