/* The instructions that connect a stage to its neighbours: fetches, interpolation and exports. */
#include "codegen/select/selector.h"

/* Like a texel, its value is its first part. */
Operand select_fetch(Selector *s, Value value)
{
    const Node *node = select_node(s, value);
    uint32_t count = 32 - leading_zeros(s->analysis->channels[value]);
    Opcode family = node->aux == FETCH_DWORDS         ? BUFFER_LOAD_DWORD
                    : node->aux == FETCH_AS_DESCRIBED ? BUFFER_LOAD_FORMAT_X
                                                      : TBUFFER_LOAD_FORMAT_X;
    Operand index = select_as_vgpr(s, node->args[1]), tuple = mir_new_temp(s->p, BANK_VGPR, count);
    Inst *inst = EMIT(s->p, family + count - 1, 1, tuple, index, s->values[node->args[0]], (Operand){0});
    inst->imm = node->imm;
    inst->flags = INST_INDEXED | INST_INVARIANT;
    if (family == TBUFFER_LOAD_FORMAT_X)
        inst->mask = s->p->features->buffer_formats[node->aux / NUMBER_KINDS] + node->aux % NUMBER_KINDS;

    Operand parts[MAX_VECTOR_DWORDS];
    select_split(s, tuple, parts);
    return parts[0];
}

/*
 * A parameter is spread over the lanes of each quad, so it is loaded with whole quads. Where lanes have parted, that
 * takes StrictWQM, and a register in which the waiting lanes keep nothing. A spill would lose those lanes.
 */
static Operand load_parameter(Selector *s, uint32_t channel)
{
    bool has_parted = s->analysis->flow[s->open].is_divergent || s->regions[s->open].reconverges_in;
    Operand parameter = mir_new_temp(s->p, has_parted ? BANK_ALL_LANES : BANK_VGPR, 1);
    mir_temp(s->p, parameter.value)->never_spills = true;
    EMIT(s->p, LDS_PARAM_LOAD, 1, parameter)->imm = channel;
    select_lane_flag(s, has_parted ? INST_WHOLE_QUADS : INST_HELPERS);
    return parameter;
}

/* Without barycentrics, an input is the value in its vertex's lane of the quad. */
static Operand interpolate_in_registers(Selector *s, uint32_t channel, uint32_t vertex, const Operand *barycentrics)
{
    enum { EVERY_LANE = 0x55 };
    Program *p = s->p;
    Operand parameter = load_parameter(s, channel);
    if (!barycentrics) {
        Operand first = select_quad_move(s, parameter, vertex * EVERY_LANE);
        LIST_LAST(p->code).flags |= INST_READS_INACTIVE;
        return first;
    }
    Operand partial = mir_new_temp(p, BANK_VGPR, 1), result = mir_new_temp(p, BANK_VGPR, 1);
    EMIT(p, V_INTERP_P10_F32, 1, partial, parameter, barycentrics[0], parameter);
    EMIT(p, V_INTERP_P20_F32, 1, result, parameter, barycentrics[1], partial);
    return result;
}

Operand select_interpolation(Selector *s, const Node *node)
{
    uint32_t vertex = max_u32(node->aux, SHADING_PER_VERTEX) - SHADING_PER_VERTEX;
    Operand operands[3];
    for (int i = 0; i < 2 && node->args[0]; i++)
        operands[1 + i] = select_as_vgpr(s, node->args[i]);
    if (s->p->features->loads_parameters)
        return interpolate_in_registers(s, node->imm, vertex, node->args[0] ? operands + 1 : NULL);
    operands[0] = mir_new_temp(s->p, BANK_VGPR, 1);
    Inst *inst = mir_append(s->p, node->args[0] ? V_INTERPOLATE : V_INTERP_MOV_F32, 1, operands, node->args[0] ? 3 : 1);
    inst->imm = node->imm;
    inst->mask = vertex;
    return operands[0];
}

/* `base` plus the lane's number. */
static Operand count_lanes(Selector *s, Operand base, InstFlag mode)
{
    for (Opcode op = V_MBCNT_LO_U32_B32; op < V_MBCNT_LO_U32_B32 + (Opcode)s->p->mask_size; op++) {
        base = select_vector_2(s, op, mir_constant(UINT32_MAX), base);
        select_lane_flag(s, mode);
    }
    return base;
}

/* Whole elements are stored, since a part of one would cost the cache a read. */
static void store_parameters(Selector *s, const Value *exports, uint32_t count)
{
    enum { WAVE_INDEX_FIELD = 4 << 16 | 24, OFFSET_BITS = 15, OFFSET_SHIFT = 9, ELEMENT = 16, STRIDE_SHIFT = 16 };
    Program *p = s->p;
    Operand wave = select_scalar_2(s, S_BFE_U32, s->ring.wave_counts, mir_constant(WAVE_INDEX_FIELD));
    Operand index =
        count_lanes(s, select_scalar_2(s, S_LSHL_B32, wave, mir_constant(trailing_zeros(p->interface->wave))), 0);
    Operand offset = select_scalar_2(s, S_AND_B32, s->ring.offset, mir_constant(low_mask(OFFSET_BITS)));
    offset = select_scalar_2(s, S_LSHL_B32, offset, mir_constant(OFFSET_SHIFT));
    uint32_t more_stride = (p->interface->vertex.parameter_count - 1U) * ELEMENT;
    Operand stride_word = mir_dword(s->ring.descriptor, 1);
    if (more_stride)
        EMIT(p, S_ADD_U32, 1, mir_updated(stride_word), stride_word, mir_constant(more_stride << STRIDE_SHIFT));

    for (uint32_t i = 0; i < count; i++) {
        const Node *node = select_node(s, exports[i]);
        Operand data = select_collect(s, s->shader->lists.items + node->args[0], CHANNELS);
        Inst *store = EMIT(p, BUFFER_STORE_DWORDX4, 0, index, s->ring.descriptor, data, offset);
        store->imm = (node->imm - EXPORT_TO_PARAMETER) * ELEMENT;
        store->flags = INST_INDEXED;
    }
}

static Inst prepare_export(Selector *s, const Node *node)
{
    Inst inst = {.op = EXP, .source_count = CHANNELS, .imm = node->imm};
    bool is_flagged = node->aux & EXPORT_IS_PACKED && s->p->features->has_export_flags;
    inst.flags = (node->aux & EXPORT_IS_LAST ? INST_DONE : 0) | (is_flagged ? INST_PACKED : 0);
    inst.operands = NEW(s->p->context, Operand, CHANNELS);
    const Value *values = s->shader->lists.items + node->args[0];
    for (uint32_t i = 0; i < CHANNELS; i++)
        inst.operands[i] = values[i] ? select_as_vgpr(s, values[i]) : (Operand){0};
    return inst;
}

static Operand in_whole_quads(Selector *s, Operand result)
{
    select_lane_flag(s, INST_WHOLE_QUADS | INST_BORROWS_LANES);
    mir_temp(s->p, result.value)->never_spills = true;
    return result;
}

/* The first export takes both sources of each even pixel, in a pair of lanes, and the second those of the odd one. */
static void interleave_sources(Selector *s, Inst exports[2])
{
    enum { FROM_EVEN_LANE = 0xA0, FROM_ODD_LANE = 0xF5 };
    Operand lane = count_lanes(s, mir_constant(0), INST_WHOLE_QUADS);
    Operand parity = in_whole_quads(s, select_vector_2(s, V_AND_B32, mir_constant(1), lane));
    Operand is_odd = in_whole_quads(s, select_mask_from_lanes(s, parity));
    for (uint32_t i = 0; i < CHANNELS; i++) {
        Operand first = exports[0].operands[i], second = exports[1].operands[i];
        if (!first.kind)
            continue;
        Operand moved = in_whole_quads(s, select_quad_move(s, second, FROM_EVEN_LANE));
        exports[0].operands[i] =
            in_whole_quads(s, select_vector(s, V_CNDMASK_B32, (Operand[]){first, moved, is_odd}, 3));
        moved = in_whole_quads(s, select_quad_move(s, first, FROM_ODD_LANE));
        exports[1].operands[i] =
            in_whole_quads(s, select_vector(s, V_CNDMASK_B32, (Operand[]){moved, second, is_odd}, 3));
    }
    exports[0].imm = EXPORT_TO_BLEND_SOURCE;
    exports[1].imm = EXPORT_TO_BLEND_SOURCE + 1;
}

/* An export holds on to its registers for a while, so all copies come before the first. */
void select_exports(Selector *s, const Value *exports, uint32_t count)
{
    Program *p = s->p;
    const Interface *interface = p->interface;
    if (count && select_node(s, exports[0])->imm == EXPORT_TO_NOTHING) {
        if (p->features->has_export_flags || p->demotes)
            mir_export_nothing(p);
        return;
    }
    bool uses_ring = count && s->ring.descriptor.kind;
    if (uses_ring) {
        store_parameters(s, exports + interface->vertex.position_count, count - interface->vertex.position_count);
        count = interface->vertex.position_count;
    }

    Inst *insts = NEW(p->context, Inst, count);
    for (uint32_t i = 0; i < count; i++)
        insts[i] = prepare_export(s, select_node(s, exports[i]));
    if (count && interface->fragment.blends_two_sources && p->features->interleaves_blend_sources)
        interleave_sources(s, insts + count - 2);

    /* Without parameter exports, pixels may start as soon as the position is there, and must see this stage's stores.
     */
    if (uses_ring || (interface->stage == CODEGEN_VERTEX && p->writes_memory && !interface->vertex.parameter_count))
        select_fence(s, FENCE_BUFFERS);
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(p->context, p->code, insts[i]);
}
