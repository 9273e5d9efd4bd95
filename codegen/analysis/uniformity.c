/*
 * Which values and regions are the same for all lanes of a wave.
 *
 * Everything starts uniform and can only spread. One sweep settles straight code; a loop is swept again while its back
 * edge changes something.
 */
#include "codegen/analysis/analysis.h"

/* After this many sweeps of one loop, its phis are taken to diverge. A long chain of them would be quadratic. */
enum { MAX_SWEEPS = 4 };

typedef struct {
    uint32_t parent, sweeps;
    uint32_t start;         /* in the list of live code */
    bool is_left_uniformly; /* a break that crosses it has been taken for a plain jump */
} RegionState;

typedef struct {
    const Shader *shader;
    Analysis *analysis;
    RegionState *regions;
    uint32_t at, open;
    Spread least; /* of any value that could diverge */
} Sweep;

static Spread of_operands(const Sweep *s, const Node *node)
{
    const uint8_t *spreads = s->analysis->spread;
    if (!ir_has(node->op, IR_LISTED))
        return max_u32(max_u32(spreads[node->args[0]], spreads[node->args[1]]), spreads[node->args[2]]);

    uint32_t count, spread = SPREAD_SCALAR;
    const Value *operands = ir_operands(s->shader, node, &count);
    for (uint32_t i = 0; i < count; i++)
        spread = max_u32(spread, spreads[operands[i]]);
    return spread;
}

/* Lanes that left a loop at different times saw different values, even of something uniform. */
static bool leaves_unevenly(const Sweep *s, Value escape, Value value)
{
    for (uint32_t loop = ir_loop_of(s->shader, value); loop && ir_region(s->shader, loop)->end < escape;
         loop = ir_outer_loop(s->shader, loop))
        if (s->analysis->flow[loop].is_divergent || s->analysis->flow[loop].is_crossed)
            return true;
    return false;
}

static Spread spread_of(const Sweep *s, Value value, const Node *node)
{
    const Shader *shader = s->shader;
    if (ir_has(node->op, IR_YIELDS_UNIFORM | IR_DIVERGES))
        return ir_has(node->op, IR_DIVERGES) ? SPREAD_DIVERGENT : SPREAD_SCALAR;

    Spread spread = max_u32(of_operands(s, node), s->least), in_vector = max_u32(spread, SPREAD_UNIFORM);
    switch (node->op) {
    case IR_PHI:
        return value > ir_region(shader, node->imm)->end && s->analysis->flow[node->imm].is_divergent ? SPREAD_DIVERGENT
                                                                                                      : spread;
    case IR_ESCAPE:
        if (!leaves_unevenly(s, value, node->args[0]))
            return spread;
        s->analysis->escapes[node->args[0]] = true;
        return SPREAD_DIVERGENT;
    case IR_PREFER_SCALAR: return spread == SPREAD_UNIFORM ? SPREAD_SCALAR : spread;
    case IR_LOAD:
        if (ir_space(shader, node) == SPACE_SCRATCH)
            return SPREAD_DIVERGENT;
        return space_is_constant(ir_space(shader, node)) && !node->aux ? spread : in_vector;
    case IR_UBFE:
    case IR_SBFE:
        return ir_is(shader, node->args[1], IR_CONST) && ir_is(shader, node->args[2], IR_CONST) ? spread : in_vector;
    default: return ir_has(node->op, IR_VECTOR_ONLY) ? in_vector : spread;
    }
}

/* A break is a plain jump unless lanes are waiting in some region that it crosses. */
static void follow_break(Sweep *s, Value value, uint32_t target)
{
    RegionFlow *flow = s->analysis->flow;
    bool diverges = false;
    for (uint32_t region = s->open; region != target; region = s->regions[region].parent)
        diverges |= flow[region].is_divergent;
    for (uint32_t region = s->open; region != target; region = s->regions[region].parent) {
        context_spend(s->shader->context, 1);
        flow[region].is_left = true;
        flow[region].is_crossed |= diverges;
        s->regions[region].is_left_uniformly |= !diverges;
    }
    flow[target].is_divergent |= diverges;
    s->analysis->spread[value] = diverges ? SPREAD_DIVERGENT : SPREAD_SCALAR;
}

static bool must_sweep_again(Sweep *s, uint32_t loop)
{
    const Region *region = ir_region(s->shader, loop);
    RegionState *state = &s->regions[loop];
    uint8_t *spread = s->analysis->spread;
    bool changed = state->is_left_uniformly && s->analysis->flow[loop].is_divergent;
    state->is_left_uniformly = false;

    for (Value phi = region->begin + 1; phi <= region->begin + region->header_phi_count; phi++)
        changed |= s->analysis->uses[phi] && of_operands(s, ir_node(s->shader, phi)) > spread[phi];
    if (changed && ++state->sweeps >= MAX_SWEEPS)
        memset(spread + region->begin + 1, SPREAD_DIVERGENT, region->header_phi_count);
    return changed;
}

static void follow_marker(Sweep *s, Value value, const Node *node)
{
    if (node->op == IR_BREAK) {
        follow_break(s, value, node->imm);
    } else if (node->op == IR_END) {
        const Region *region = ir_region(s->shader, node->imm);
        if (region->kind == IR_LOOP && must_sweep_again(s, node->imm)) {
            context_spend(s->shader->context, value - region->begin);
            s->at = s->regions[node->imm].start;
            return;
        }
        s->open = s->regions[node->imm].parent;
    } else if (node->op != IR_ELSE) {
        s->regions[node->imm].parent = s->open;
        s->regions[node->imm].start = s->at;
        s->open = node->imm;
        s->analysis->flow[node->imm].is_divergent |= of_operands(s, node) == SPREAD_DIVERGENT;
    }
}

void analyse_uniformity(const Shader *shader, Analysis *analysis, bool uses_scalar_unit)
{
    Context *context = shader->context;
    analysis->spread = NEW_ZEROED(context, uint8_t, shader->nodes.count);
    analysis->escapes = NEW_ZEROED(context, bool, shader->nodes.count);
    analysis->flow = NEW_ZEROED(context, RegionFlow, shader->regions.count);
    Sweep s = {
        .shader = shader, .analysis = analysis, .regions = NEW_ZEROED(context, RegionState, shader->regions.count)};
    s.least = uses_scalar_unit ? SPREAD_SCALAR : SPREAD_DIVERGENT;

    for (uint32_t i = 0; i < analysis->globals.count; i++) {
        const Node *node = ir_node(shader, analysis->globals.items[i]);
        if ((node->op == IR_INPUT && input_is_per_lane(node->imm)) || ir_has(node->op, IR_DIVERGES))
            analysis->spread[analysis->globals.items[i]] = SPREAD_DIVERGENT;
    }
    for (; s.at < analysis->code.count; s.at++) {
        Value value = analysis->code.items[s.at];
        const Node *node = ir_node(shader, value);
        if (ir_has(node->op, IR_MARKER))
            follow_marker(&s, value, node);
        else if (node->op == IR_PHI)
            analysis->spread[value] = max_u32(analysis->spread[value], spread_of(&s, value, node));
        else
            analysis->spread[value] = spread_of(&s, value, node);
    }
}
