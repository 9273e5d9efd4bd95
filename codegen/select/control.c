/*
 * Regions become branches and changes of exec.
 *
 * A uniform region is plain branches. In a divergent one, lanes that are done wait while the wave goes on with the
 * rest. Usually all that entered arrive at the end, and exec is simply restored. In a *crossed* region some leave for
 * good, so the waiting lanes are gathered in a mask instead. Whenever exec may have become empty, the wave skips to
 * where lanes are waiting: scalar code would run regardless, and an empty loop would never end.
 */
#include "codegen/select/selector.h"

static const RegionFlow *flow_of(const Selector *s, uint32_t region)
{
    return &s->analysis->flow[region];
}

/* An end need not restore exec if nothing runs before an outer end does so anyway, or the program ends. */
void select_plan_regions(Selector *s)
{
    s->regions = NEW_ZEROED(s->p->context, RegionState, s->shader->regions.count);
    bool exec_matters = false;
    for (uint32_t i = s->analysis->code.count; i-- > 0;) {
        Value value = s->analysis->code.items[i];
        const Node *node = select_node(s, value);
        if (node->op == IR_END) {
            const Region *region = ir_region(s->shader, node->imm);
            const RegionFlow *flow = flow_of(s, node->imm);
            s->regions[node->imm].must_restore = exec_matters;
            exec_matters &= !flow->is_divergent || flow->is_crossed;
            exec_matters |= region->kind == IR_LOOP || !context_wants(s->p->context, OPT_BRANCHES);
            for (Value phi = value + 1; phi <= value + region->phi_count; phi++)
                exec_matters |= s->analysis->uses[phi] > 0;
        } else if (node->op == IR_ELSE) {
            s->regions[node->imm].skips_second_arm = !exec_matters;
        } else {
            exec_matters = true;
        }
    }
}

void select_label(Selector *s, Opcode op, uint32_t label)
{
    mir_append_bare(s->p, op, label);
    s->recent[BANK_SGPR].count = s->recent[BANK_VGPR].count = 0;
}

static void start_block(Selector *s)
{
    select_label(s, P_LABEL, s->p->label_count++);
}

static void jump_wave(Selector *s, Opcode op, uint32_t label)
{
    mir_append_bare(s->p, op, label)->flags = INST_WAVE_ONLY;
}

static void set_exec(Selector *s, Opcode op, Operand x, Operand y)
{
    EMIT(s->p, mir_mask_op(s->p, op), 1, mir_exec(s->p), x, y);
}

/* Marks a region that no break leaves as a construct, for wqm.c. */
static void bracket(Selector *s, uint32_t region, Opcode op)
{
    if (s->p->interface->stage == CODEGEN_FRAGMENT && !flow_of(s, region)->is_left)
        mir_append_bare(s->p, op, 0);
}

/* Where the lanes that wait in a divergent region come back in. */
static uint32_t reconvergence_label(const Selector *s, uint32_t region)
{
    const RegionState *state = &s->regions[region];
    return ir_region(s->shader, region)->kind == IR_IF && !state->in_second_arm ? state->else_label : state->end_label;
}

/* Lists the live phis that follow a marker, and gives each its temporary. */
static Phis make_phis(Selector *s, Value marker, uint32_t span, bool in_lanes)
{
    Phis phis = {.values = NEW(s->p->context, Value, span), .in_lanes = in_lanes};
    for (Value phi = marker + 1; phi <= marker + span; phi++) {
        if (!s->analysis->uses[phi] || !ir_is(s->shader, phi, IR_PHI))
            continue;
        phis.values[phis.count++] = phi;
        if (select_node(s, phi)->type == IR_BOOL && !in_lanes)
            s->values[phi] = select_new_mask(s);
        else
            s->values[phi] = mir_new_temp(s->p, select_is_scalar(s, phi) ? BANK_SGPR : BANK_VGPR, 1);
        mir_temp(s->p, s->values[phi].value)->is_loop_phi = ir_is(s->shader, marker, IR_LOOP);
    }
    return phis;
}

static Operand incoming(Selector *s, Phis phis, Value phi, uint32_t edge)
{
    Value value = ir_phi_operand(s->shader, select_node(s, phi), edge);
    if (select_node(s, phi)->type == IR_BOOL && phis.in_lanes)
        return select_lane_copy(s, value);
    return s->values[value].kind == OPERAND_UNDEF || !select_is_scalar(s, phi) ? s->values[value]
                                                                               : select_as_scalar(s, value);
}

/* The moves are one parallel copy, so whatever they need comes before them all. */
static void take_edge(Selector *s, Phis phis, uint32_t edge)
{
    Program *p = s->p;
    Operand *sources = NEW(p->context, Operand, phis.count);
    context_spend(p->context, phis.count);
    for (uint32_t i = 0; i < phis.count; i++)
        sources[i] = incoming(s, phis, phis.values[i], edge);

    for (uint32_t i = 0; i < phis.count; i++) {
        Operand source = sources[i];
        if (source.kind == OPERAND_UNDEF)
            continue;
        uint32_t target = s->values[phis.values[i]].value;
        EMIT(p, P_PHI_MOVE, 0, source)->imm = target;

        /* A loop's own phi is the best partner, since that copy would run every time round. */
        Temp *temp = source.kind == OPERAND_TEMP ? mir_temp(p, source.value) : NULL;
        bool is_back_edge = edge == 1 && mir_temp(p, target)->is_loop_phi;
        if (temp && temp->bank == mir_temp(p, target)->bank && temp->size == source.size &&
            (!temp->partner || is_back_edge)) {
            temp->partner = target;
            temp->partner_offset = 0;
        }
    }
}

static void define_phis(Selector *s, Phis phis)
{
    for (uint32_t i = 0; i < phis.count; i++)
        EMIT(s->p, P_PHI, 1, s->values[phis.values[i]]);
}

/* This needs all the lanes back in exec. */
static void finish_phis(Selector *s, Phis phis)
{
    for (uint32_t i = 0; i < phis.count; i++) {
        Value phi = phis.values[i];
        if (select_node(s, phi)->type == IR_BOOL && phis.in_lanes) {
            s->lane_copies[phi] = s->values[phi];
            s->values[phi] = select_mask_from_lanes(s, s->values[phi]);
        }
        select_finish_value(s, phi);
    }
}

static void begin_if(Selector *s, const Node *node, RegionState *state)
{
    Program *p = s->p;
    const RegionFlow *flow = flow_of(s, node->imm);
    if (!flow->is_divergent) {
        select_branch(s, node->args[0], node->aux, state->else_label);
        return;
    }

    Operand condition = select_operand(s, node->args[0]);
    if (state->skips_second_arm && !state->must_restore) {
        set_exec(s, node->aux ? S_ANDN2_B32 : S_AND_B32, mir_exec(p), condition);
    } else {
        state->saved = select_new_mask(s);
        EMIT(p, mir_mask_op(p, node->aux ? S_ANDN1_SAVEEXEC_B32 : S_AND_SAVEEXEC_B32), 1, state->saved, condition);
        if (flow->is_crossed && ir_region(s->shader, node->imm)->first_falls)
            state->waiting = select_scalar_2(s, mir_mask_op(p, S_XOR_B32), state->saved, mir_exec(p));
    }
    mir_append_bare(p, P_LANES_MAY_GO, state->else_label);
    jump_wave(s, S_CBRANCH_EXECZ, state->else_label);
    start_block(s);
}

static void begin_region(Selector *s, const Node *node)
{
    Program *p = s->p;
    const RegionFlow *flow = flow_of(s, node->imm);
    RegionState *state = &s->regions[node->imm];
    state->parent = s->open;
    state->reconverges_in = flow_of(s, s->open)->is_divergent ? s->open : s->regions[s->open].reconverges_in;
    state->else_label = p->label_count++;
    state->end_label = p->label_count++;
    s->open = node->imm;
    bracket(s, node->imm, P_OPEN);
    const Region *region = ir_region(s->shader, node->imm);
    state->end_phis = make_phis(s, region->end, region->phi_count, flow->is_divergent);

    if (node->op == IR_IF) {
        begin_if(s, node, state);
    } else if (flow->is_divergent && state->must_restore) {
        Operand start = flow->is_crossed ? mir_no_lanes(p) : mir_exec(p);
        *(flow->is_crossed ? &state->waiting : &state->saved) = select_scalar(s, mir_mask_op(p, S_MOV_B32), &start, 1);
    }
    if (node->op == IR_LOOP) {
        Phis phis = state->header_phis = make_phis(s, region->begin, region->header_phi_count, false);
        take_edge(s, phis, 0);
        select_label(s, P_LOOP, state->else_label);
        define_phis(s, phis);
        finish_phis(s, phis);
    }
}

static void swap_active_lanes(Selector *s, uint32_t index, RegionState *state)
{
    Program *p = s->p;
    const Region *region = ir_region(s->shader, index);
    const Node *branch = select_node(s, region->begin);
    if (!region->first_falls) {
        set_exec(s, branch->aux ? S_AND_B32 : S_ANDN2_B32, state->saved, select_operand(s, branch->args[0]));
    } else if (flow_of(s, index)->is_crossed) {
        Operand second = state->waiting;
        state->waiting = select_new_mask(s);
        EMIT(p, mir_mask_op(p, S_OR_SAVEEXEC_B32), 1, state->waiting, second);
        set_exec(s, S_XOR_B32, mir_exec(p), state->waiting);
    } else {
        set_exec(s, S_ANDN2_B32, state->saved, mir_exec(p));
    }
    jump_wave(s, S_CBRANCH_EXECZ, state->end_label);
}

static void begin_second_arm(Selector *s, uint32_t index)
{
    RegionState *state = &s->regions[index];
    bool is_divergent = flow_of(s, index)->is_divergent;
    if (ir_region(s->shader, index)->first_falls) {
        take_edge(s, state->end_phis, 0);
        mir_append_bare(s->p, is_divergent ? P_LANES_GO : S_BRANCH, state->end_label);
    }
    select_label(s, P_LABEL, state->else_label);
    state->in_second_arm = true;
    if (is_divergent && !state->skips_second_arm)
        swap_active_lanes(s, index, state);
}

static void end_region(Selector *s, uint32_t index)
{
    Program *p = s->p;
    const Region *region = ir_region(s->shader, index);
    const RegionFlow *flow = flow_of(s, index);
    const RegionState *state = &s->regions[index];
    Phis phis = state->end_phis;
    if (region->kind == IR_LOOP) {
        take_edge(s, state->header_phis, 1);
        mir_append_bare(p, P_REPEAT, state->else_label);
    } else if (region->last_falls) {
        take_edge(s, phis, region->edge_count - 1);
    }
    select_label(s, P_LABEL, state->end_label);
    define_phis(s, phis);
    s->open = state->parent;

    if (state->must_restore && state->waiting.kind)
        set_exec(s, S_OR_B32, mir_exec(p), state->waiting);
    else if (state->must_restore && flow->is_divergent && !flow->is_crossed)
        EMIT(p, mir_mask_op(p, S_MOV_B32), 1, mir_exec(p), state->saved);

    if (!region->edge_count && state->reconverges_in) {
        mir_append_bare(p, P_LANES_GO, NO_LABEL);
        jump_wave(s, S_BRANCH, reconvergence_label(s, state->reconverges_in));
    } else if (!region->edge_count) {
        mir_append_bare(p, S_ENDPGM, 0);
    } else if (state->must_restore && flow->is_crossed && flow->is_divergent) {
        jump_wave(s, S_CBRANCH_EXECZ, reconvergence_label(s, state->reconverges_in));
    }
    bracket(s, index, P_CLOSE);
    finish_phis(s, phis);
}

static void select_break(Selector *s, Value value, const Node *node)
{
    Program *p = s->p;
    const RegionState *target = &s->regions[node->imm];
    take_edge(s, target->end_phis, node->args[0]);
    if (s->analysis->spread[value] != SPREAD_DIVERGENT) {
        mir_append_bare(p, S_BRANCH, target->end_label);
        return;
    }

    mir_append_bare(p, P_LANES_GO, target->end_label);
    if (target->waiting.kind)
        EMIT(p, mir_mask_op(p, S_OR_B32), 1, mir_updated(target->waiting), target->waiting, mir_exec(p));

    /* After a first arm that never falls, the second takes its lanes from the condition, whatever exec is. */
    uint32_t inner = flow_of(s, s->open)->is_divergent ? s->open : s->regions[s->open].reconverges_in;
    const Region *region = ir_region(s->shader, inner);
    if (region->kind != IR_IF || region->first_falls || s->regions[inner].in_second_arm)
        EMIT(p, mir_mask_op(p, S_MOV_B32), 1, mir_exec(p), mir_no_lanes(p));
    jump_wave(s, S_BRANCH, reconvergence_label(s, inner));
}

void select_marker(Selector *s, Value value)
{
    const Node *node = select_node(s, value);
    switch (node->op) {
    case IR_ELSE: begin_second_arm(s, node->imm); break;
    case IR_END: end_region(s, node->imm); break;
    case IR_BREAK: select_break(s, value, node); break;
    default: begin_region(s, node);
    }
}
