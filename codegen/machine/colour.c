/*
 * Assigns registers in one forward walk. In SSA, whatever is live at a definition already has its register, so any
 * free one will do, and a temporary keeps it for life. The only copies are those of phis and tuples.
 *
 * To make those vanish, a temporary tries its partner's register. A partner that has none yet *wishes* for one, and
 * others stay clear of wishes while that costs no occupancy.
 */
#include "codegen/machine/entry.h"
#include "codegen/machine/notes.h"
#include "codegen/machine/registers.h"

enum { NO_REGISTER = UINT16_MAX, MAX_PARTNER_HOPS = 4 };

typedef struct {
    RegisterSet pinned, wished;
} LoopState;

typedef struct {
    Program *p;
    RegisterSet taken, pinned, wished;
    RegisterSet landing;                 /* parts of loads that nobody reads. To write one is to wait for its load */
    uint32_t latest_parts, latest_count; /* the temporaries of the last such load */
    LIST(LoopState) outer;
    bool coalesces, is_frugal;
} Colouring;

static const uint32_t first_register[BANK_COUNT] = {0, REGISTER_VGPR, REGISTER_ALL_LANES};

static uint32_t alignment_of(const Temp *temp)
{
    return temp->bank == BANK_SGPR ? min_u32(temp->size, 4) : 1;
}

static bool is_free(const Colouring *c, const Temp *temp, uint32_t reg)
{
    if (reg == NO_REGISTER)
        return false;
    uint32_t index = reg - first_register[temp->bank];
    return index < c->p->limits[temp->bank] && index + temp->size <= c->p->limits[temp->bank] &&
           (index & (alignment_of(temp) - 1)) == 0 && !registers_overlap(&c->taken, reg, temp->size);
}

/* The lowest run that is free, and clear of `shunned` too, among the bank's first `limit` registers. */
static uint32_t find_run(const Colouring *c, const Temp *temp, const RegisterSet *shunned, uint32_t limit)
{
    static const uint64_t aligned[] = {[1] = UINT64_MAX, [2] = 0x5555555555555555, [4] = 0x1111111111111111};
    uint32_t first = first_register[temp->bank], end = first + limit;
    for (uint32_t word = first / 64; word * 64 < end; word++) {
        uint64_t here = ~(c->taken.words[word] | shunned->words[word]), starts = here & aligned[alignment_of(temp)];
        for (uint32_t i = 1; i < temp->size; i++) {
            uint64_t above = word + 1 < REGISTER_WORDS ? ~(c->taken.words[word + 1] | shunned->words[word + 1]) : 0;
            starts &= here >> i | above << (64 - i);
        }
        if (starts) {
            uint32_t reg = word * 64 + (uint32_t)__builtin_ctzll(starts);
            return reg + temp->size <= end ? reg : NO_REGISTER;
        }
    }
    return NO_REGISTER;
}

/* A wait is worth any register up to the next step in occupancy. */
static uint32_t find_clear_of_landing(const Colouring *c, const Temp *temp)
{
    const Program *p = c->p;
    RegisterSet shunned = c->wished;
    registers_unite(&shunned, &c->landing);
    uint32_t limit = p->limits[temp->bank];
    return find_run(c, temp, &shunned,
                    temp->bank == BANK_VGPR ? min_u32(limit, mir_vgprs_at_no_cost(p, p->used[BANK_VGPR]) - 4)
                                            : limit * 3 / 4);
}

static uint32_t find_any(const Colouring *c, const Temp *temp)
{
    const Program *p = c->p;
    uint32_t limit = p->limits[temp->bank];
    uint32_t costless =
        temp->bank == BANK_VGPR ? min_u32(limit, max_u32(p->used[BANK_VGPR], p->free_vgprs - 2)) : limit;
    uint32_t reg = c->latest_count ? find_clear_of_landing(c, temp) : NO_REGISTER;
    if (reg == NO_REGISTER)
        reg = find_run(c, temp, &c->wished, costless);
    return reg != NO_REGISTER ? reg : find_run(c, temp, &c->taken, limit);
}

/* Before a temporary is defined, `reg` holds its wish. */
static void wish(Colouring *c, Temp *temp, uint32_t reg)
{
    uint32_t index = reg - first_register[temp->bank], limit = c->p->limits[temp->bank];
    if (temp->reg != NO_REGISTER || index >= limit || index + temp->size > limit)
        return;
    temp->reg = (uint16_t)reg;
    registers_add(&c->wished, reg, temp->size);
}

static uint32_t partners_register(Colouring *c, const Temp *temp)
{
    uint32_t offset = 0;
    const Temp *partner = temp;
    for (int hop = 0; hop < MAX_PARTNER_HOPS && partner->partner; hop++) {
        offset += partner->partner_offset;
        Temp *next = mir_temp(c->p, partner->partner);
        if (hop == 0 && next->size > temp->size && next->reg == NO_REGISTER)
            wish(c, next, find_any(c, next));
        if (next->reg != NO_REGISTER && is_free(c, temp, next->reg + offset))
            return next->reg + offset;
        partner = next;
    }
    return NO_REGISTER;
}

/* A compare's short encoding writes VCC, and a multiply-add's overwrites its addend. */
static uint32_t shortest_choice(const Colouring *c, const Inst *inst, const Temp *temp)
{
    if (isa_format(inst->op) == FORMAT_VOPC && !registers_overlap(&c->taken, REGISTER_VCC, 2))
        return REGISTER_VCC;
    Operand addend = inst->op == V_FMA_F32 ? mir_sources(inst)[2] : (Operand){0};
    if (addend.kind != OPERAND_TEMP)
        return NO_REGISTER;
    uint32_t reg = mir_temp(c->p, addend.value)->reg;
    return is_free(c, temp, reg) && !registers_overlap(&c->wished, reg, 1) ? reg : NO_REGISTER;
}

/* Where a collect or a split would need no copy. */
static uint32_t in_place(const Colouring *c, const Inst *inst, unsigned index)
{
    Operand source = inst->op == P_SPLIT || inst->op == P_COLLECT ? mir_sources(inst)[0] : (Operand){0};
    return source.kind == OPERAND_TEMP ? mir_temp(c->p, source.value)->reg + source.offset + index : NO_REGISTER;
}

static uint32_t choose(Colouring *c, const Inst *inst, unsigned index, const Temp *temp)
{
    uint32_t reg = in_place(c, inst, index);
    if (inst->op == P_SPLIT && is_free(c, temp, reg))
        return reg;
    bool has_hint = temp->reg != NO_REGISTER || temp->partner || inst->op == P_COLLECT || inst->op == V_FMA_F32 ||
                    isa_format(inst->op) == FORMAT_VOPC;
    if (!has_hint || !c->coalesces)
        return find_any(c, temp);
    if (is_free(c, temp, temp->reg))
        return temp->reg;
    if (is_free(c, temp, reg))
        return reg;
    reg = partners_register(c, temp);
    if (reg == NO_REGISTER)
        reg = shortest_choice(c, inst, temp);
    return reg != NO_REGISTER ? reg : find_any(c, temp);
}

static void occupy(Colouring *c, Temp *temp, uint32_t reg)
{
    if (temp->reg != NO_REGISTER)
        registers_remove(&c->wished, temp->reg, temp->size);
    temp->reg = (uint16_t)reg;
    registers_add(&c->taken, reg, temp->size);
    if (reg != REGISTER_VCC)
        c->p->used[temp->bank] = max_u32(c->p->used[temp->bank], reg - first_register[temp->bank] + temp->size);
    if (temp->partner)
        wish(c, mir_temp(c->p, temp->partner), reg - temp->partner_offset);
}

static void release(Colouring *c, Operand operand)
{
    if (!(operand.flags & OPERAND_DIES))
        return;
    const Temp *temp = mir_temp(c->p, operand.value);
    uint32_t word = temp->reg / 64;
    c->taken.words[word] &= ~run_head(temp->reg, temp->size) | c->pinned.words[word];
    if (run_tail(temp->reg, temp->size))
        c->taken.words[word + 1] &= ~run_tail(temp->reg, temp->size) | c->pinned.words[word + 1];
}

static void take_all(Colouring *c, TempList list)
{
    for (uint32_t i = 0; i < list.count; i++)
        registers_add(&c->taken, mir_temp(c->p, list.temps[i])->reg, mir_temp(c->p, list.temps[i])->size);
}

static void follow_control(Colouring *c, const Inst *inst, const LiveIn *live_in)
{
    if (inst->op == P_LABEL || inst->op == P_LOOP) {
        c->taken = c->pinned;
        take_all(c, live_in[inst->imm].wave);
        take_all(c, live_in[inst->imm].lanes);
    }
    if (inst->op == P_LOOP) {
        LIST_PUSH(c->p->context, c->outer, (LoopState){c->pinned, c->wished});
        c->pinned = c->taken;
    } else if (inst->op == P_REPEAT && c->outer.count) {
        LoopState outer = c->outer.items[--c->outer.count];
        c->pinned = outer.pinned;
        for (unsigned i = 0; i < REGISTER_WORDS; i++)
            c->wished.words[i] &= outer.wished.words[i];
    }
}

static void place_inputs(Colouring *c, const Inst *entry)
{
    Program *p = c->p;
    for (Bank bank = BANK_SGPR; bank <= BANK_VGPR; bank++)
        p->used[bank] = entry_register_count(p, bank);
    for (unsigned i = 0; i < entry->def_count; i++)
        occupy(c, mir_temp(p, entry->operands[i].value), entry_register(p, i));
}

static void release_sources(Colouring *c, const Inst *inst)
{
    for (const Operand *source = mir_sources(inst), *end = mir_operands_end(inst); source < end; source++)
        release(c, *source);
}

static void shun_unread_parts(Colouring *c, const Inst *split)
{
    for (const Operand *part = split->operands; part < mir_sources(split); part++) {
        if (!(part->flags & OPERAND_DIES))
            continue;
        registers_add(&c->landing, mir_temp(c->p, part->value)->reg, 1);
        c->latest_parts = split->operands[0].value;
        c->latest_count = split->def_count;
    }
}

/* Once the last of those loads has been read, all have most likely landed. */
static void follow_landing(Colouring *c, const Inst *inst)
{
    for (const Operand *source = mir_sources(inst), *end = mir_operands_end(inst); source < end; source++)
        if (source->kind == OPERAND_TEMP && source->value - c->latest_parts < c->latest_count) {
            c->landing = (RegisterSet){0};
            c->latest_count = 0;
        }
}

static Bank colour_instruction(Colouring *c, const Inst *inst, bool is_in_header)
{
    Program *p = c->p;
    bool writes_early = isa_has(inst->op, ISA_WRITES_EARLY);
    if (c->latest_count)
        follow_landing(c, inst);
    if (!writes_early)
        release_sources(c, inst);
    if (inst->op == P_PHI_MOVE && inst->operands[0].kind == OPERAND_TEMP)
        wish(c, mir_temp(p, inst->imm), mir_temp(p, inst->operands[0].value)->reg);

    for (unsigned i = 0; i < inst->def_count && inst->op != P_ENTRY; i++) {
        if (inst->operands[i].kind != OPERAND_TEMP || mir_reads(inst, i))
            continue;
        Temp *temp = mir_temp(p, inst->operands[i].value);
        uint32_t reg = choose(c, inst, i, temp);
        if (reg == NO_REGISTER)
            return temp->bank;
        occupy(c, temp, reg);
        if (is_in_header)
            registers_add(&c->wished, reg, temp->size); /* for the value that comes round */
    }

    if (writes_early)
        release_sources(c, inst);

    /* Even a dead phi's register is written, by its moves. */
    for (unsigned i = 0; i < inst->def_count && inst->op != P_PHI; i++)
        release(c, inst->operands[i]);
    if (inst->op == P_SPLIT && !c->is_frugal)
        shun_unread_parts(c, inst);
    return ALL_FIT;
}

static void note_pressure(const Colouring *c, const Inst *inst)
{
    Note *note = note_of(c->p, inst);
    note->sgprs = note->vgprs = 0;
    for (unsigned word = 0; word < REGISTER_WORDS; word++)
        *(word < REGISTER_ALL_LANES / 64 ? &note->sgprs : &note->vgprs) += __builtin_popcountll(c->taken.words[word]);
    note->has_pressure = true;
}

Bank colour_temps(Program *p, const LiveIn *live_in, bool is_frugal)
{
    Colouring c = {.p = p, .coalesces = context_wants(p->context, OPT_COALESCE), .is_frugal = is_frugal};
    memset(p->used, 0, sizeof p->used);
    for (uint32_t temp = 1; temp < p->temps.count; temp++)
        mir_temp(p, temp)->reg = NO_REGISTER;
    place_inputs(&c, p->code.items);

    bool is_in_header = false;
    for (const Inst *inst = p->code.items; inst < p->code.items + p->code.count; inst++) {
        is_in_header = inst->op == P_LOOP || (is_in_header && inst->op == P_PHI);
        if (isa_has(inst->op, ISA_CONTROL)) {
            follow_control(&c, inst, live_in);
            continue;
        }
        Bank full = colour_instruction(&c, inst, is_in_header);
        if (full != ALL_FIT)
            return full;
        if (p->context->explains)
            note_pressure(&c, inst);
    }
    return ALL_FIT;
}
