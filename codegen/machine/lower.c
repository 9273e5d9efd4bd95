/* Puts registers in place of temporaries, and real instructions in place of the pseudo-instructions. */
#include "codegen/machine/entry.h"
#include "codegen/machine/notes.h"
#include "codegen/machine/passes.h"
#include "codegen/machine/registers.h"

/* Dword moves that happen at once. */
typedef struct {
    Program *p;
    struct {
        uint16_t to;
        Operand from;
    } moves[REGISTER_END];
    uint32_t count;
    uint16_t readers[REGISTER_END]; /* all zero between copies */
} Copier;

static void place(const Program *p, Operand *operand)
{
    const Temp *temp = mir_temp(p, operand->value);
    uint32_t shift = temp->bank == BANK_ALL_LANES ? REGISTER_VGPR + p->used[BANK_VGPR] - REGISTER_ALL_LANES : 0;
    operand->value = temp->reg + operand->offset + shift;
    operand->kind = OPERAND_REGISTER;
    operand->offset = 0;
}

static void add_move(Copier *c, uint32_t to, Operand from)
{
    for (uint32_t i = 0; i < from.size && from.kind != OPERAND_UNDEF && !mir_is_register(from, to); i++) {
        c->moves[c->count].to = (uint16_t)(to + i);
        c->moves[c->count++].from = mir_dword(from, i);
        if (from.kind == OPERAND_REGISTER)
            c->readers[from.value + i]++;
    }
}

/* Two halves of an aligned pair move as one. */
static bool extends_last_move(Program *p, uint32_t to, Operand from, uint32_t first_inst)
{
    Inst *last = p->code.count > first_inst ? &LIST_LAST(p->code) : NULL;
    if (!last || last->op != S_MOV_B32 || to % 2 == 0 || !mir_is_register(last->operands[0], to - 1))
        return false;
    Operand low = last->operands[1];
    bool is_pair = from.kind == OPERAND_REGISTER ? from.value % 2 && mir_is_register(low, from.value - 1)
                                                 : mir_same(low, from) && from.value + 1 <= 1;
    if (is_pair) {
        last->op = S_MOV_B64;
        last->operands[0].size = last->operands[1].size = 2;
    }
    return is_pair;
}

/* No SCC is live at a phi move, and tuples are never SGPRs. */
static void emit_swap(Program *p, Operand a, Operand b)
{
    if (a.value >= REGISTER_VGPR) {
        EMIT(p, V_SWAP_B32, 1, a, b);
        return;
    }
    EMIT(p, S_XOR_B32, 1, a, a, b);
    EMIT(p, S_XOR_B32, 1, b, a, b);
    EMIT(p, S_XOR_B32, 1, a, a, b);
}

/* Every move that is left is in a cycle. A swap finishes one of them. */
static void break_cycle(Copier *c)
{
    c->count--;
    uint32_t to = c->moves[c->count].to;
    Operand from = c->moves[c->count].from;
    emit_swap(c->p, mir_register(to, 1), from);
    c->readers[to] = 0;
    for (uint32_t i = 0; i < c->count; i++) {
        if (!mir_is_register(c->moves[i].from, to))
            continue;
        c->moves[i].from = from;
        if (c->moves[i].to == from.value) {
            c->readers[from.value] = 0;
            c->moves[i] = c->moves[--c->count];
        }
        return;
    }
}

static void flush_moves(Copier *c)
{
    uint32_t first_inst = c->p->code.count;
    while (c->count) {
        uint32_t blocked = 0;
        for (uint32_t i = 0; i < c->count; i++) {
            uint32_t to = c->moves[i].to;
            Operand from = c->moves[i].from;
            if (c->readers[to]) {
                c->moves[blocked++] = c->moves[i];
                continue;
            }
            if (!extends_last_move(c->p, to, from, first_inst))
                EMIT(c->p, to >= REGISTER_VGPR ? V_MOV_B32 : S_MOV_B32, 1, mir_register(to, 1), from);
            if (from.kind == OPERAND_REGISTER)
                c->readers[from.value]--;
        }
        if (blocked == c->count)
            break_cycle(c);
        else
            c->count = blocked;
    }
}

static void lower_spill(Program *p, const Inst *inst)
{
    uint32_t wave = p->interface->wave, first = REGISTER_VGPR + p->used[BANK_VGPR] + p->used[BANK_ALL_LANES];
    for (uint32_t i = 0; i < inst->operands[0].size; i++) {
        Operand scalar = mir_dword(inst->operands[0], i), lanes = mir_register(first + (inst->imm + i) / wave, 1);
        Operand lane = mir_constant((inst->imm + i) % wave);
        if (inst->op == P_SPILL)
            EMIT(p, V_WRITELANE_B32, 1, lanes, scalar, lane);
        else
            EMIT(p, V_READLANE_B32, 1, scalar, lanes, lane);
    }
}

static void lower_pseudo(Copier *c, const Inst *inst)
{
    Program *p = c->p;
    const Operand *operands = inst->operands;
    uint32_t first = p->code.count;
    switch (inst->op) {
    case P_ENTRY: entry_set_up_scratch(p); break;
    case V_INTERPOLATE:
        EMIT(p, V_INTERP_P1_F32, 1, operands[0], operands[1])->imm = inst->imm;
        EMIT(p, V_INTERP_P2_F32, 1, operands[0], operands[2])->imm = inst->imm;
        break;
    case P_LABEL:
    case P_LOOP:
    case P_FENCE: LIST_PUSH(p->context, p->code, *inst); break;
    case P_REPEAT: mir_append_bare(p, S_BRANCH, inst->imm); break;
    case P_PHI_MOVE:
        add_move(c, mir_temp(p, inst->imm)->reg, operands[0]);
        if (inst[1].op != P_PHI_MOVE)
            flush_moves(c);
        break;
    case P_COLLECT:
        for (uint32_t i = 0; i < inst->source_count; i++)
            add_move(c, operands[0].value + i, operands[1 + i]);
        flush_moves(c);
        break;
    case P_SPLIT:
        for (uint32_t i = 0; i < inst->def_count; i++)
            add_move(c, operands[i].value, mir_dword(operands[inst->def_count], i));
        flush_moves(c);
        break;
    case P_SPILL:
    case P_RELOAD: lower_spill(p, inst); break;
    case P_ADD_TO_ADDRESS: mir_add_to_pair(p, operands[0], operands[1], mir_constant(0)); break;
    case P_TABLES:
        /* A kernel's tables lie below its code, and a graphics stage's above. The encoder knows how far. */
        EMIT(p, S_GETPC_B64, 1, operands[0]);
        mir_add_to_pair(p, operands[0], mir_constant(UNRESOLVED_OFFSET),
                        mir_constant(interface_is_graphics(p->interface) ? 0 : UINT32_MAX));
        p->code.items[p->code.count - 2].flags = INST_TO_TABLES;
        break;
    default: break;
    }
    if (p->context->explains)
        notes_inherit(p, inst, p->code.items + first, p->code.items + p->code.count);
}

/* Selection writes accesses in one form for all targets. */
static void lower_access(Program *p, Inst inst)
{
    Operand *sources = mir_sources(&inst);
    if (!p->features->dlc_bypasses_l1)
        inst.flags &= ~INST_DLC;
    if (p->features->lds_compares_last && isa_has(inst.op, ISA_COMPARES)) {
        Operand comparand = sources[1];
        sources[1] = sources[2];
        sources[2] = comparand;
    }
    LIST_PUSH(p->context, p->code, inst);
}

void lower_to_registers(Program *p)
{
    InstList old = mir_take_code(p);
    Copier *copier = NEW(p->context, Copier, 1);
    copier->p = p;
    copier->count = 0;
    memset(copier->readers, 0, sizeof copier->readers);

    for (const Inst *inst = old.items; inst < old.items + old.count; inst++) {
        for (Operand *operand = inst->operands, *end = mir_operands_end(inst); operand < end; operand++)
            if (operand->kind == OPERAND_TEMP)
                place(p, operand);
        if (isa_format(inst->op) == FORMAT_PSEUDO || inst->op == V_INTERPOLATE)
            lower_pseudo(copier, inst);
        else if (isa_format(inst->op) > FORMAT_SMEM)
            lower_access(p, *inst);
        else
            LIST_PUSH(p->context, p->code, *inst);
    }
}
