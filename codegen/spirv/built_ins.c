/* Built-in variables. Each load of an input computes its value afresh, and value numbering shares it. */
#include <stdio.h>

#include "codegen/spirv/translator.h"

enum {
    COMPUTE = 1 << CODEGEN_COMPUTE,
    VERTEX = 1 << CODEGEN_VERTEX,
    FRAGMENT = 1 << CODEGEN_FRAGMENT,
    ALL = COMPUTE | VERTEX | FRAGMENT,
};

typedef struct {
    SpvBuiltIn built_in;
    uint8_t read_in, written_in; /* stages */
    uint8_t kind, count;
    uint8_t port;
} BuiltIn;

/* An array of distances may be shorter than its count. */
static const BuiltIn built_ins[] = {
    {SpvBuiltInGlobalInvocationId, COMPUTE, 0, TYPE_INT, 3, NO_PORT},
    {SpvBuiltInLocalInvocationId, COMPUTE, 0, TYPE_INT, 3, NO_PORT},
    {SpvBuiltInWorkgroupId, COMPUTE, 0, TYPE_INT, 3, NO_PORT},
    {SpvBuiltInNumWorkgroups, COMPUTE, 0, TYPE_INT, 3, NO_PORT},
    {SpvBuiltInWorkgroupSize, COMPUTE, 0, TYPE_INT, 3, NO_PORT},
    {SpvBuiltInLocalInvocationIndex, COMPUTE, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInNumSubgroups, COMPUTE, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInSubgroupId, COMPUTE, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInPosition, 0, VERTEX, TYPE_FLOAT, 4, PORT_POSITION},
    {SpvBuiltInPointSize, 0, VERTEX, TYPE_FLOAT, 1, PORT_POINT_SIZE},
    {SpvBuiltInClipDistance, FRAGMENT, VERTEX, TYPE_FLOAT, ABI_MAX_DISTANCES, PORT_CLIP},
    {SpvBuiltInCullDistance, FRAGMENT, VERTEX, TYPE_FLOAT, ABI_MAX_DISTANCES, PORT_CULL},
    {SpvBuiltInVertexIndex, VERTEX, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInInstanceIndex, VERTEX, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInBaseVertex, VERTEX, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInBaseInstance, VERTEX, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInDrawIndex, VERTEX, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInFragCoord, FRAGMENT, 0, TYPE_FLOAT, 4, NO_PORT},
    {SpvBuiltInPointCoord, FRAGMENT, 0, TYPE_FLOAT, 2, PORT_POINT_COORDINATE},
    {SpvBuiltInFrontFacing, FRAGMENT, 0, TYPE_BOOL, 1, NO_PORT},
    {SpvBuiltInHelperInvocation, FRAGMENT, 0, TYPE_BOOL, 1, NO_PORT},
    {SpvBuiltInLayer, FRAGMENT, VERTEX, TYPE_INT, 1, PORT_LAYER},
    {SpvBuiltInViewportIndex, FRAGMENT, VERTEX, TYPE_INT, 1, PORT_VIEWPORT},
    {SpvBuiltInViewIndex, VERTEX | FRAGMENT, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInBaryCoordKHR, FRAGMENT, 0, TYPE_FLOAT, 3, NO_PORT},
    {SpvBuiltInBaryCoordNoPerspKHR, FRAGMENT, 0, TYPE_FLOAT, 3, NO_PORT},
    {SpvBuiltInSampleId, FRAGMENT, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInSamplePosition, FRAGMENT, 0, TYPE_FLOAT, 2, NO_PORT},
    {SpvBuiltInSampleMask, FRAGMENT, FRAGMENT, TYPE_INT, 1, PORT_SAMPLE_MASK},
    {SpvBuiltInFragDepth, 0, FRAGMENT, TYPE_FLOAT, 1, PORT_DEPTH},
    {SpvBuiltInFragStencilRefEXT, 0, FRAGMENT, TYPE_INT, 1, PORT_STENCIL},
    {SpvBuiltInDeviceIndex, ALL, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInSubgroupSize, ALL, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInSubgroupLocalInvocationId, ALL, 0, TYPE_INT, 1, NO_PORT},
    {SpvBuiltInSubgroupEqMask, ALL, 0, TYPE_INT, 4, NO_PORT},
    {SpvBuiltInSubgroupGeMask, ALL, 0, TYPE_INT, 4, NO_PORT},
    {SpvBuiltInSubgroupGtMask, ALL, 0, TYPE_INT, 4, NO_PORT},
    {SpvBuiltInSubgroupLeMask, ALL, 0, TYPE_INT, 4, NO_PORT},
    {SpvBuiltInSubgroupLtMask, ALL, 0, TYPE_INT, 4, NO_PORT},
};

static const BuiltIn *checked_built_in(const Translator *t, const Leaf *leaf, bool is_written)
{
    for (const BuiltIn *row = built_ins; row < built_ins + COUNT_OF(built_ins); row++) {
        if (row->built_in != leaf->built_in ||
            !((is_written ? row->written_in : row->read_in) >> t->interface->stage & 1))
            continue;
        if (leaf->kind != row->kind ||
            (row->count == ABI_MAX_DISTANCES ? leaf->count > row->count : leaf->count != row->count))
            spirv_invalid(t, "the built-in %s has the wrong type", spirv_name(NAMES_BUILT_IN, leaf->built_in));
        return row;
    }
    char what[48];
    (void)snprintf(what, sizeof what, "in a %s shader, the built-in%s", stage_name(t->interface->stage),
                   is_written ? " output" : "");
    spirv_unsupported_name(t, what, NAMES_BUILT_IN, leaf->built_in);
}

static Value input(Translator *t, StageInput which)
{
    if (which >= INPUT_LOCAL_ID_X && t->interface->group_size[which - INPUT_LOCAL_ID_X] == 1)
        return ir_constant(t->b, 0);
    return ir_input(t->b, which);
}

Value spirv_local_index(Translator *t)
{
    Builder *b = t->b;
    Value index = ir_constant(b, 0);
    for (uint32_t axis = 3; axis-- > 0;) {
        Value outer = ir_with_constant(b, IR_MUL, index, t->interface->group_size[axis]);
        index = ir_binary(b, IR_ADD, outer, input(t, INPUT_LOCAL_ID_X + axis));
    }
    return index;
}

Value spirv_lanes_below(Translator *t, Value low_mask, Value high_mask)
{
    Value count = ir_with_constant(t->b, IR_LANES_BELOW_LO, low_mask, 0);
    return t->interface->wave == 64 ? ir_binary(t->b, IR_LANES_BELOW_HI, high_mask, count) : count;
}

Value spirv_lane_id(Translator *t)
{
    if (interface_is_graphics(t->interface)) {
        Value all = ir_constant(t->b, UINT32_MAX), id = spirv_lanes_below(t, all, all);
        ir_assume_max(t->b, id, t->interface->wave - 1);
        return id;
    }
    return ir_with_constant(t->b, IR_AND, spirv_local_index(t), t->interface->wave - 1);
}

/* 32 bits of the mask of the lanes that are in `relation` to this one. */
static Value lane_mask(Translator *t, unsigned relation, uint32_t half)
{
    Builder *b = t->b;
    if (32 * half >= t->interface->wave)
        return ir_constant(b, 0);

    /* The pattern around bit 0, of which the shift drops what is below. */
    Value lane = spirv_lane_id(t);
    uint32_t pattern = (relation & REL_EQ ? 1 : 0) | (relation & REL_GT ? ~1U : 0),
             flip = relation & REL_LT ? UINT32_MAX : 0;
    Value mask = ir_with_constant(b, IR_XOR, ir_binary(b, IR_SHL, ir_constant(b, pattern ^ flip), lane), flip);
    if (t->interface->wave == 32)
        return mask;
    Value other_half = ir_constant(b, relation & (half ? REL_GT : REL_LT) ? UINT32_MAX : 0);
    return ir_select(b, ir_test(b, IR_UCMP, half ? REL_GE : REL_LT, lane, 32), mask, other_half);
}

static Value place_in_group(Translator *t, SpvBuiltIn built_in, uint32_t i)
{
    Builder *b = t->b;
    const Interface *interface = t->interface;
    switch (built_in) {
    case SpvBuiltInNumWorkgroups: return spirv_load_kernarg(t, ABI_GROUP_COUNTS_OFFSET + i * sizeof(uint32_t));
    case SpvBuiltInWorkgroupSize: return ir_constant(b, interface->group_size[i]);
    case SpvBuiltInWorkgroupId: return input(t, INPUT_GROUP_ID_X + i);
    case SpvBuiltInLocalInvocationId: return input(t, INPUT_LOCAL_ID_X + i);
    case SpvBuiltInGlobalInvocationId: {
        Value first = ir_with_constant(b, IR_MUL, input(t, INPUT_GROUP_ID_X + i), interface->group_size[i]);
        return ir_binary(b, IR_ADD, first, input(t, INPUT_LOCAL_ID_X + i));
    }
    case SpvBuiltInLocalInvocationIndex: return spirv_local_index(t);
    case SpvBuiltInSubgroupSize: return ir_constant(b, interface->wave);
    case SpvBuiltInNumSubgroups: return ir_constant(b, divide_up(interface_invocations(interface), interface->wave));
    case SpvBuiltInSubgroupId:
        return ir_unary(b, IR_ASSUME_UNIFORM,
                        ir_with_constant(b, IR_SHR, spirv_local_index(t), trailing_zeros(interface->wave)));
    case SpvBuiltInSubgroupLocalInvocationId: return spirv_lane_id(t);
    case SpvBuiltInSubgroupEqMask: return lane_mask(t, REL_EQ, i);
    case SpvBuiltInSubgroupGeMask: return lane_mask(t, REL_GE, i);
    case SpvBuiltInSubgroupGtMask: return lane_mask(t, REL_GT, i);
    case SpvBuiltInSubgroupLeMask: return lane_mask(t, REL_LE, i);
    default: return lane_mask(t, REL_LT, i);
    }
}

/* A view is drawn into the layer of its index. */
static Value view_index(Translator *t)
{
    const PipelineState *state = t->interface->state;
    if (t->interface->stage == CODEGEN_VERTEX)
        return state->vertex.has_views ? ir_input(t->b, INPUT_VIEW_INDEX) : ir_constant(t->b, 0);
    return state->fragment.has_views ? pixel_layer(t->b) : ir_constant(t->b, 0);
}

static Value vertex_weight(Translator *t, const Leaf *leaf)
{
    Interpolation how = spirv_interpolation(t, leaf);
    how.is_linear = leaf->built_in == SpvBuiltInBaryCoordNoPerspKHR;
    how.vertex = leaf->index;
    return pixel_weight(t->b, &how, spirv_lane_id(t));
}

Value spirv_built_in(Translator *t, const Leaf *leaf)
{
    Builder *b = t->b;
    const BuiltIn *row = checked_built_in(t, leaf, false);
    switch (leaf->built_in) {
    case SpvBuiltInVertexIndex: return vertex_index(b);
    case SpvBuiltInInstanceIndex: return instance_index(b);
    case SpvBuiltInBaseVertex: return ir_input(b, INPUT_BASE_VERTEX);
    case SpvBuiltInBaseInstance: return ir_input(b, INPUT_BASE_INSTANCE);
    case SpvBuiltInDrawIndex: return ir_input(b, INPUT_DRAW_INDEX);
    case SpvBuiltInFragCoord: return pixel_position(b, leaf->index);
    case SpvBuiltInFrontFacing: return ir_test(b, IR_FCMP, REL_GT, ir_input(b, INPUT_FACING), 0);
    case SpvBuiltInHelperInvocation: return ir_build(b, (Node){.op = IR_IS_HELPER, .type = IR_BOOL});
    case SpvBuiltInLayer: return pixel_layer(b);
    case SpvBuiltInViewportIndex: return pixel_viewport(t->stage);
    case SpvBuiltInViewIndex: return view_index(t);
    case SpvBuiltInDeviceIndex: return ir_constant(b, 0);
    case SpvBuiltInBaryCoordKHR:
    case SpvBuiltInBaryCoordNoPerspKHR: return vertex_weight(t, leaf);
    case SpvBuiltInSampleId: return pixel_sample_id(b);
    case SpvBuiltInSamplePosition: return ir_unary(b, IR_FRACT, pixel_position(b, leaf->index));
    case SpvBuiltInSampleMask: return pixel_sample_mask(b);
    case SpvBuiltInClipDistance:
    case SpvBuiltInCullDistance:
    case SpvBuiltInPointCoord: return spirv_interpolate(t, leaf, row->port + leaf->index);
    default: return place_in_group(t, leaf->built_in, leaf->index);
    }
}

Port spirv_built_in_port(Translator *t, const Leaf *leaf)
{
    return checked_built_in(t, leaf, true)->port + leaf->index;
}
