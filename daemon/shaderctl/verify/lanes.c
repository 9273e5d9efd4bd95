#include "daemon/shaderctl/verify/lanes.h"

enum { ZERO = 128, ALL_ONES = 193 }; /* source codes */

static bool is_known(const Lane *lane, unsigned reg, bool bit)
{
    return lane->known[bit][reg / 64] >> reg % 64 & 1;
}

static void forget(Lane *lane, unsigned reg)
{
    for (unsigned bit = 0; bit < 2; bit++)
        lane->known[bit][reg / 64] &= ~(UINT64_C(1) << reg % 64);
}

static void set(Lane *lane, unsigned reg, bool bit)
{
    if (reg == REG_EXEC) {
        lane->active = bit;
    } else if (reg < REG_TRAP) {
        forget(lane, reg);
        lane->known[bit][reg / 64] |= UINT64_C(1) << reg % 64;
    }
}

/* Returns false if the lane's bit in that source is known to be the other. */
static bool assume(Lane *lane, unsigned code, bool bit)
{
    if (code == REG_EXEC)
        return lane->active == bit;
    if (code >= REG_TRAP)
        return code != (bit ? ZERO : ALL_ONES);
    if (is_known(lane, code, !bit))
        return false;
    set(lane, code, bit);
    return true;
}

/* Tries each pair of source bits that the lane may have. */
static unsigned apply_logic(const Lane *lane, const Instruction *inst, Lane *outcomes)
{
    bool sets_exec = inst->traits & WRITES_EXEC;
    unsigned first = instruction_bits(inst, 0, 8), dest = instruction_bits(inst, 16, 7), count = 0;
    unsigned second = inst->format == FORMAT_SOP2 ? instruction_bits(inst, 8, 8) : sets_exec ? REG_EXEC : ZERO;

    for (unsigned bits = 0; bits < 4; bits++) {
        Lane next = *lane;
        if (!assume(&next, first, bits >> 1) || !assume(&next, second, bits & 1))
            continue;
        bool result = inst->opcode->logic >> bits & 1;
        set(&next, dest, inst->traits & SAVES_EXEC ? lane->active : result);
        if (sets_exec)
            next.active = result;
        if (lane->active && (first == REG_EXEC || inst->traits & SAVES_EXEC) && dest != REG_EXEC)
            next.home = (uint8_t)dest;
        else if (!lane->active && next.active)
            next.home = (uint8_t)(first == REG_EXEC ? second : first);
        unsigned slot = count > 0 && outcomes[0].active != next.active;
        if (slot < count)
            lane_join(&outcomes[slot], &next);
        else
            outcomes[count++] = next;
    }
    return count;
}

unsigned lane_step(const Lane *lane, const Instruction *inst, unsigned wave, Lane outcomes[MOST_OUTCOMES])
{
    unsigned width = wave / 32;
    outcomes[0] = *lane;
    if (!inst->opcode)
        return 1;
    if (inst->opcode->logic && (unsigned)(inst->opcode->shape[0] - '0') == width)
        return apply_logic(lane, inst, outcomes);

    bool is_exec_lost = false;
    for (const Operand *result = inst->operands; result < inst->operands + inst->operand_count; result++) {
        if (!(result->flags & OPERAND_WRITTEN) || result->reg >= REG_SCALARS)
            continue;
        for (unsigned reg = result->reg / width * width; reg < result->reg + result->size && reg < REG_SCALARS; reg++) {
            forget(&outcomes[0], reg);
            is_exec_lost |= reg == REG_EXEC;
        }
        /* A comparison gives an inactive lane zero. */
        if (inst->opcode->format == FORMAT_VOPC && !lane->active) {
            set(&outcomes[0], result->reg, false);
            is_exec_lost = false;
        }
    }
    if (is_exec_lost) {
        outcomes[1] = outcomes[0];
        outcomes[1].active = !lane->active;
    }
    return 1 + is_exec_lost;
}

unsigned lane_group(const Lane *lane)
{
    return !lane->active && lane->home < REG_SCALARS && is_known(lane, lane->home, true) ? lane->home + 1U : 0;
}

bool lane_join(Lane *lane, const Lane *other)
{
    uint64_t lost = 0;
    for (unsigned bit = 0; bit < 2; bit++)
        for (unsigned word = 0; word < REG_SCALARS / 64; word++) {
            lost |= lane->known[bit][word] & ~other->known[bit][word];
            lane->known[bit][word] &= other->known[bit][word];
        }
    return lost != 0;
}
