/*
 * Operations across lanes.
 *
 * Reductions and scans run with every lane on, the inactive ones holding the identity. They work in all-lane
 * registers, because an ordinary VGPR's inactive lanes may hold another branch's values. DPP reaches within a row of 16
 * lanes, v_permlanex16 between the two rows of a half, and only v_readlane between the halves of a wave64.
 */
#include "codegen/select/selector.h"

enum { HALF_WAVE = 32, ODD_ROWS = 0xA, UPPER_ROWS = 0xC, SWIZZLE_KEEP_LANE = 0x1F, SWIZZLE_XOR_SHIFT = 10 };

typedef struct {
    Selector *s;
    Opcode op;
    Operand identity, sums;
} Reduction;

static Opcode combining_opcode(IrOp op)
{
    static const Opcode opcodes[IR_OP_COUNT] = {
        [IR_ADD] = V_ADD_NC_U32, [IR_MUL] = V_MUL_LO_U32, [IR_AND] = V_AND_B32,  [IR_OR] = V_OR_B32,
        [IR_XOR] = V_XOR_B32,    [IR_UMIN] = V_MIN_U32,   [IR_UMAX] = V_MAX_U32, [IR_SMIN] = V_MIN_I32,
        [IR_SMAX] = V_MAX_I32,   [IR_FADD] = V_ADD_F32,   [IR_FMUL] = V_MUL_F32, [IR_FMIN] = V_MIN_F32,
        [IR_FMAX] = V_MAX_F32,
    };
    return opcodes[op];
}

static void use_dpp(Inst *inst, uint32_t control, uint8_t rows)
{
    inst->flags |= INST_DPP | INST_SHORT;
    inst->imm = control;
    inst->mask = rows;
}

static Operand all_lanes_copy(Program *p, Operand source)
{
    Operand copy = mir_new_temp(p, BANK_ALL_LANES, 1);
    EMIT(p, V_MOV_B32, 1, copy, source);
    return copy;
}

static Operand read_lane(Program *p, Operand vector, Operand lane)
{
    Operand scalar = mir_new_temp(p, BANK_SGPR, 1);
    EMIT(p, V_READLANE_B32, 1, scalar, vector, lane);
    return scalar;
}

/* Lanes that DPP gives no source keep the identity. */
static Operand moved(const Reduction *r, Operand source, uint32_t control, uint8_t rows)
{
    Operand result = all_lanes_copy(r->s->p, r->identity);
    use_dpp(EMIT(r->s->p, V_MOV_B32, 1, mir_updated(result), source), control, rows);
    return result;
}

static Inst *combine(const Reduction *r, Operand source)
{
    return EMIT(r->s->p, r->op, 1, mir_updated(r->sums), source, r->sums);
}

static void combine_moved(const Reduction *r, Operand source, uint32_t control, uint8_t rows)
{
    if (isa_format(r->op) == FORMAT_VOP2)
        use_dpp(combine(r, source), control, rows);
    else
        combine(r, moved(r, source, control, rows));
}

/* Each lane gets the last of the other row in its half. */
static Operand other_rows_last(const Reduction *r)
{
    Operand result = mir_new_temp(r->s->p, BANK_ALL_LANES, 1);
    EMIT(r->s->p, V_PERMLANEX16_B32, 1, result, r->sums, mir_constant(UINT32_MAX), mir_constant(UINT32_MAX));
    return result;
}

static Reduction start_reduction(Selector *s, const Node *node)
{
    Program *p = s->p;
    Reduction r = {.s = s, .op = combining_opcode(node->aux), .identity = mir_constant(ir_identity(node->aux))};
    Operand source = select_as_vgpr(s, node->args[0]);
    r.sums = mir_new_temp(p, BANK_ALL_LANES, 1);
    EMIT(p, P_SET_INACTIVE, 1, r.sums, source, r.identity);
    select_lane_flag(s, INST_SUBGROUP);
    p->has_lane_modes = true;
    return r;
}

static Operand finish_in_lanes(const Reduction *r)
{
    return select_vector(r->s, V_MOV_B32, &r->sums, 1);
}

static Operand reduce(Selector *s, const Node *node)
{
    Reduction r = start_reduction(s, node);
    uint32_t size = node->op == IR_REDUCE ? s->p->interface->wave : node->imm;
    for (uint32_t step = 1; step < min_u32(size, DPP_ROW_LANES); step *= 2)
        combine_moved(&r, r.sums, DPP_ROW_XOR + step, DPP_ALL_ROWS);
    if (size > DPP_ROW_LANES)
        combine(&r, other_rows_last(&r));
    if (node->op != IR_REDUCE)
        return finish_in_lanes(&r);

    if (size > HALF_WAVE)
        combine(&r, read_lane(s->p, r.sums, mir_constant(0)));

    return read_lane(s->p, r.sums, mir_constant(size - 1));
}

static void shift_up_one_lane(Reduction *r)
{
    Program *p = r->s->p;
    Operand shifted = moved(r, r->sums, DPP_ROW_SHIFT_RIGHT + 1, DPP_ALL_ROWS);
    for (uint32_t lane = DPP_ROW_LANES; lane < p->interface->wave; lane += DPP_ROW_LANES) {
        Operand carried = read_lane(p, r->sums, mir_constant(lane - 1));
        EMIT(p, V_WRITELANE_B32, 1, mir_updated(shifted), carried, mir_constant(lane));
    }
    r->sums = shifted;
}

static Operand scan(Selector *s, const Node *node)
{
    Reduction r = start_reduction(s, node);
    if (node->imm)
        shift_up_one_lane(&r);
    for (uint32_t step = 1; step < DPP_ROW_LANES; step *= 2)
        combine_moved(&r, r.sums, DPP_ROW_SHIFT_RIGHT + step, DPP_ALL_ROWS);
    combine_moved(&r, other_rows_last(&r), DPP_UNMOVED, ODD_ROWS);
    if (s->p->interface->wave > HALF_WAVE) {
        Operand lower_half = all_lanes_copy(s->p, read_lane(s->p, r.sums, mir_constant(HALF_WAVE - 1)));
        combine_moved(&r, lower_half, DPP_UNMOVED, UPPER_ROWS);
    }
    return finish_in_lanes(&r);
}

static Operand move_lanes(Selector *s, const Node *node)
{
    Program *p = s->p;
    Operand source = select_as_vgpr(s, node->args[0]), none = {0};
    Operand lanes = node->op == IR_PERMUTE ? select_as_vgpr(s, node->args[1]) : none;
    Operand result = mir_new_temp(p, BANK_VGPR, 1);
    if (node->op == IR_PERMUTE)
        EMIT(p, DS_BPERMUTE_B32, 1, result, lanes, source, none);
    else if (node->op == IR_QUAD_LANE)
        use_dpp(EMIT(p, V_MOV_B32, 1, result, source), node->imm * 0x55, DPP_ALL_ROWS);
    else if (node->imm < DPP_ROW_LANES)
        use_dpp(EMIT(p, V_MOV_B32, 1, result, source), DPP_ROW_XOR + node->imm, DPP_ALL_ROWS);
    else
        EMIT(p, DS_SWIZZLE_B32, 1, result, source, none, none)->imm =
            node->imm << SWIZZLE_XOR_SHIFT | SWIZZLE_KEEP_LANE;
    select_lane_flag(s, node->op == IR_QUAD_LANE || node->aux == IN_QUAD ? INST_HELPERS : INST_SUBGROUP);
    return result;
}

Operand select_quad_move(Selector *s, Operand source, uint32_t lanes)
{
    Operand result = mir_new_temp(s->p, BANK_VGPR, 1);
    use_dpp(EMIT(s->p, V_MOV_B32, 1, result, source), lanes, DPP_ALL_ROWS);
    return result;
}

/* One that is taken at entry gets whole quads for itself, and leaves the rest of the shader Exact. */
Operand select_derivative(Selector *s, const Node *node)
{
    /* Which lanes of the quad each lane subtracts, by DerivativeBits. */
    static const uint8_t firsts[] = {0x00, 0x00, 0xA0, 0x44}, seconds[] = {0x55, 0xAA, 0xF5, 0xEE};
    Program *p = s->p;
    InstFlag mode = node->block == GLOBAL_BLOCK ? INST_WHOLE_QUADS : INST_HELPERS;
    Operand source = select_as_vgpr(s, node->args[0]), first = mir_new_temp(p, BANK_VGPR, 1);
    Operand result = mir_new_temp(p, BANK_VGPR, 1);
    use_dpp(EMIT(p, V_MOV_B32, 1, first, source), firsts[node->imm], DPP_ALL_ROWS);
    select_lane_flag(s, mode);
    use_dpp(EMIT(p, V_SUB_F32, 1, result, source, first), seconds[node->imm], DPP_ALL_ROWS);
    select_lane_flag(s, mode);
    return result;
}

/* A value that is scalar already needs no instruction, and is the same whichever lanes are there. */
static Operand read_one_lane(Selector *s, const Node *node)
{
    Operand source = select_operand(s, node->args[0]);
    if (!mir_is_vgpr(s->p, source))
        return source;
    if (node->op == IR_READ_FIRST) {
        Operand first = select_as_scalar(s, node->args[0]);
        select_lane_flag(s, INST_SUBGROUP);
        return first;
    }
    Operand lane = select_as_scalar(s, node->args[1]);
    if (lane.kind == OPERAND_CONSTANT)
        lane.value %= s->p->interface->wave;
    Operand result = read_lane(s->p, source, lane);
    select_lane_flag(s, INST_SUBGROUP);
    return result;
}

static Operand ballot(Selector *s, const Node *node)
{
    Operand votes = mir_dword(select_operand(s, node->args[0]), node->imm);
    Operand result = select_scalar_2(s, S_AND_B32, votes, mir_dword(mir_exec(s->p), node->imm));
    select_lane_flag(s, INST_SUBGROUP);
    return result;
}

Operand select_cross_lane(Selector *s, const Node *node)
{
    switch (node->op) {
    case IR_BALLOT: return ballot(s, node);
    case IR_READ_FIRST:
    case IR_READ_LANE: return read_one_lane(s, node);
    case IR_REDUCE:
    case IR_CLUSTER_REDUCE: return reduce(s, node);
    case IR_SCAN: return scan(s, node);
    default: return move_lanes(s, node);
    }
}
