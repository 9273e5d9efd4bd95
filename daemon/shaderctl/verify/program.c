/*
 * One sweep finds the instructions, a second the branches' targets, and a third cuts the blocks.
 */
#include "daemon/shaderctl/verify/program.h"

#include <stdlib.h>

enum { LONGEST_JUMP = 32 }; /* words from s_getpc_b64 to s_setpc_b64, with the waits between them */

#define NO_TARGET INT64_MIN

static bool has_offset(Role role)
{
    return role >= ROLE_JUMP && role <= ROLE_SKIP_FULL;
}

static bool falls_through(const Instruction *inst)
{
    return inst->opcode && inst->role != ROLE_JUMP && inst->role != ROLE_END && inst->role != ROLE_SET_PC &&
           inst->role != ROLE_CALL;
}

static bool ends_block(const Instruction *inst)
{
    return has_offset(inst->role) || !falls_through(inst);
}

/* Steps back to the instruction before, passing waits and the like. */
static bool step_back(const Program *p, uint32_t jump, Instruction *inst)
{
    do {
        uint32_t at = inst->at;
        if (at == 0 || jump - at > LONGEST_JUMP)
            return false;
        while (!(p->marks[--at] & MARK_INSTRUCTION))
            ;
        program_read(p, at, inst);
    } while (inst->format == FORMAT_SOPP && !ends_block(inst));
    return true;
}

/* Whether this is `reg += constant`. */
static bool adds_constant(const Instruction *inst, Role role, unsigned reg, uint32_t *constant)
{
    enum { ZERO = 128, LAST_POSITIVE = 192, LAST_NEGATIVE = 208 };
    unsigned first = instruction_bits(inst, 0, 8), second = instruction_bits(inst, 8, 8);
    unsigned code = first == reg ? second : first;

    *constant = code == SOURCE_LITERAL ? inst->literal : code <= LAST_POSITIVE ? code - ZERO : LAST_POSITIVE - code;
    return inst->role == role && instruction_bits(inst, 16, 7) == reg && (first == reg || second == reg) &&
           (code == SOURCE_LITERAL || (code >= ZERO && code <= LAST_NEGATIVE));
}

/* Follows s_getpc_b64, s_add_u32, s_addc_u32, s_setpc_b64. `start` gets the word after the first. */
static int64_t long_target(const Program *p, const Instruction *jump, uint32_t *start)
{
    unsigned pair = instruction_bits(jump, 0, 8);
    uint32_t low, high;
    Instruction inst = *jump;

    if (!step_back(p, jump->at, &inst) || !adds_constant(&inst, ROLE_ADD_CARRY, pair + 1, &high) ||
        !step_back(p, jump->at, &inst) || !adds_constant(&inst, ROLE_ADD, pair, &low) ||
        !step_back(p, jump->at, &inst) || inst.role != ROLE_GET_PC || instruction_bits(&inst, 16, 7) != pair)
        return NO_TARGET;
    *start = inst.at + 1;
    int64_t bytes = (int64_t)((uint64_t)high << 32 | low);
    return bytes % 4 == 0 ? *start + bytes / 4 : NO_TARGET;
}

static int64_t find_target(const Program *p, const Instruction *inst, uint32_t *start)
{
    *start = inst->at + 1;
    if (has_offset(inst->role))
        return (int64_t)*start + (int16_t)instruction_immediate(inst);
    return inst->role == ROLE_SET_PC ? long_target(p, inst, start) : NO_TARGET;
}

static bool is_instruction(const Program *p, int64_t at)
{
    return at >= 0 && at < p->end && p->marks[at] & MARK_INSTRUCTION;
}

static void find_instructions(Program *p)
{
    Instruction inst;
    for (; p->end < p->stage->word_count; p->end += inst.length) {
        program_read(p, p->end, &inst);
        if (inst.role == ROLE_PADDING)
            return;
        p->marks[p->end] |= MARK_INSTRUCTION;
        if (ends_block(&inst))
            p->marks[p->end + inst.length] |= MARK_BLOCK;
        p->uses_vcc |= instruction_use(&inst, REG_VCC) || instruction_use(&inst, REG_VCC + 1);
        p->allocates |= instruction_sends(&inst, MESSAGE_GS_ALLOC_REQ);
        p->loads_parameters |= inst.unit == UNIT_LDSDIR;
        p->exports_parameters |= inst.unit == UNIT_EXPORT && inst.export.target >= TARGET_PARAM0;
    }
}

static void find_targets(Program *p)
{
    Instruction inst;
    for (uint32_t at = 0, start; at < p->end; at += inst.length) {
        program_read(p, at, &inst);
        int64_t target = find_target(p, &inst, &start);
        if (is_instruction(p, target))
            p->marks[target] |= MARK_BLOCK | MARK_TARGET;
    }
}

static uint32_t block_at(const Program *p, uint32_t at)
{
    uint32_t low = 0, high = p->block_count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (p->blocks[middle].start < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t follow_branch(const Program *p, const Instruction *inst)
{
    uint32_t start;
    int64_t target = find_target(p, inst, &start);
    for (uint32_t at = start; at <= inst->at; at++)
        if (p->marks[at] & MARK_TARGET)
            target = NO_TARGET;

    if (is_instruction(p, target))
        return block_at(p, (uint32_t)target);
    if (target == NO_TARGET)
        report(&p->reporter, inst, "branch", "its target cannot be told from the code");
    else if (target < 0 || target >= p->end)
        report(&p->reporter, inst, "branch", "its target is outside the code");
    else
        report(&p->reporter, inst, "branch", "its target, %#x, is within an instruction", 4 * (unsigned)target);
    return NO_BLOCK;
}

static bool cut_blocks(Program *p)
{
    size_t count = 0;
    for (uint32_t at = 0; at < p->end; at++)
        count += (p->marks[at] & MARK_BLOCK) != 0;
    p->blocks = calloc(count + 1, sizeof(Block));
    if (!p->blocks)
        return false;

    for (uint32_t at = 0; at < p->end; at++) {
        if (p->marks[at] & MARK_BLOCK)
            p->blocks[p->block_count++].start = at;
        if (p->marks[at] & MARK_INSTRUCTION)
            p->blocks[p->block_count - 1].last = at;
    }
    for (uint32_t i = 0; i < p->block_count; i++) {
        Block *block = &p->blocks[i];
        Instruction last;
        program_read(p, block->last, &last);
        bool branches = has_offset(last.role) || last.role == ROLE_SET_PC || last.role == ROLE_CALL;
        block->falls_off = falls_through(&last) && i + 1 == p->block_count;
        block->next = falls_through(&last) && !block->falls_off ? i + 1 : NO_BLOCK;
        block->taken = branches ? follow_branch(p, &last) : NO_BLOCK;
    }
    return true;
}

Program *program_new(const VerifyStage *stage, const Family *family, VerifyReport *report)
{
    Program *p = calloc(1, sizeof *p);
    if (p && (p->marks = calloc(stage->word_count + 1, 1))) {
        p->stage = stage;
        p->family = family;
        p->reporter = (Reporter){report, stage->kind};
        p->marks[0] = MARK_BLOCK;
        decoder_init(&p->decoder, family, stage->wave);
        find_instructions(p);
        find_targets(p);
        if (cut_blocks(p))
            return p;
    }
    program_free(p);
    return NULL;
}

void program_free(Program *program)
{
    if (program) {
        free(program->marks);
        free(program->blocks);
    }
    free(program);
}
