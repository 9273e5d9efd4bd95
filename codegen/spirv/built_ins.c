/* The built-in inputs of a compute shader. Each load computes its value afresh, and value numbering shares it. */
#include "codegen/spirv/translator.h"

static Value input(Translator *t, StageInput which)
{
    if (which >= INPUT_LOCAL_ID_X && t->interface->group_size[which - INPUT_LOCAL_ID_X] == 1)
        return ir_constant(t->b, 0);
    return ir_global(t->b, (Node){.op = IR_INPUT, .type = IR_B32, .imm = which});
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
    return ir_with_constant(t->b, IR_AND, spirv_local_index(t), t->interface->wave - 1);
}

Value spirv_lane_mask(Translator *t, unsigned relation, uint32_t half)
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

static Value component(Translator *t, SpvBuiltIn built_in, uint32_t i)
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
    case SpvBuiltInSubgroupEqMask: return spirv_lane_mask(t, REL_EQ, i);
    case SpvBuiltInSubgroupGeMask: return spirv_lane_mask(t, REL_GE, i);
    case SpvBuiltInSubgroupGtMask: return spirv_lane_mask(t, REL_GT, i);
    case SpvBuiltInSubgroupLeMask: return spirv_lane_mask(t, REL_LE, i);
    case SpvBuiltInSubgroupLtMask: return spirv_lane_mask(t, REL_LT, i);
    default: spirv_unsupported_name(t, "in a compute shader, the built-in", NAMES_BUILT_IN, built_in);
    }
}

Value spirv_built_in(Translator *t, const Variable *variable, uint32_t index)
{
    SpvBuiltIn built_in = variable->base;
    uint32_t count = 1;
    if (built_in >= SpvBuiltInNumWorkgroups && built_in <= SpvBuiltInGlobalInvocationId)
        count = 3;
    else if (built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask)
        count = 4;

    Value value = component(t, built_in, min_u32(index, count - 1));
    if (variable->type->leaf != TYPE_INT || variable->type->scalars != count)
        spirv_invalid(t, "the built-in %s has the wrong type", spirv_name(NAMES_BUILT_IN, built_in));
    return value;
}
