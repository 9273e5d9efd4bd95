/* A fragment shader's inputs: interpolation, and what the rasteriser says of the pixel. */
#include "codegen/graphics/graphics.h"

/* Fields of the ancillary input. */
enum { SAMPLE_ID_SHIFT = 8, SAMPLE_ID_BITS = 4, LAYER_SHIFT = 16, LAYER_BITS = 13 };

static const FragmentState *state_of(const Builder *b)
{
    return &b->shader->interface->state->fragment;
}

/* An input that is linear on the screen, away from the centre. Its slopes are taken at entry, where quads are whole. */
static Value extrapolate(Builder *b, StageInput input, const Value offset[2])
{
    Value centre = ir_input(b, input), value = centre;
    for (uint32_t axis = 0; axis < 2; axis++) {
        Value slope = ir_global(b, (Node){.op = IR_DERIVATIVE, .type = IR_B32, .imm = axis, .args = {centre}});
        value = ir_ternary(b, IR_FMA, slope, offset[axis], value);
    }
    return value;
}

static Value barycentric(Builder *b, const Interpolation *how, uint32_t which)
{
    StageInput first = (how->is_linear ? INPUT_LINEAR : INPUT_PERSPECTIVE) + which;
    if (how->place != AT_OFFSET)
        return ir_input(b, first + 2 * (state_of(b)->has_one_sample ? AT_CENTRE : how->place));
    if (how->is_linear)
        return extrapolate(b, first + 2 * AT_CENTRE, how->offset);
    Value over_w = extrapolate(b, INPUT_PULL_MODEL + which, how->offset);
    return ir_fdiv(b, over_w, extrapolate(b, INPUT_PULL_MODEL + 2, how->offset));
}

Value pixel_input(Stage *stage, Port port, const Interpolation *how)
{
    Builder *b = &stage->builder;
    Value known = link_known_input(stage, &port);
    if (known)
        return known;
    Node node = {.op = IR_INTERPOLATE, .type = IR_B32, .imm = port};
    for (uint32_t which = 0; which < 2 && !how->is_flat; which++)
        node.args[which] = barycentric(b, how, which);
    return ir_build(b, node);
}

Value pixel_position(Builder *b, uint32_t channel)
{
    Value given = ir_input(b, INPUT_POSITION + channel);
    return channel == 3 ? ir_unary(b, IR_RCP, given) : given;
}

Value pixel_integer_position(Builder *b, uint32_t axis)
{
    return ir_field(b, IR_UBFE, ir_input(b, INPUT_PIXEL), 16 * axis, 16);
}

Value pixel_sample_id(Builder *b)
{
    return ir_field(b, IR_UBFE, ir_input(b, INPUT_ANCILLARY), SAMPLE_ID_SHIFT, SAMPLE_ID_BITS);
}

/* The hardware gives the whole pixel's coverage, even to the invocation of one sample. */
Value pixel_sample_mask(Builder *b)
{
    Value coverage = ir_input(b, INPUT_COVERAGE);
    if (!b->shader->interface->fragment.runs_per_sample)
        return coverage;
    Value one = ir_constant(b, 1);
    return ir_binary(b, IR_AND, coverage, ir_binary(b, IR_SHL, one, pixel_sample_id(b)));
}

Value pixel_layer(Builder *b)
{
    return ir_field(b, IR_UBFE, ir_input(b, INPUT_ANCILLARY), LAYER_SHIFT, LAYER_BITS);
}

void pixel_sample_offset(Builder *b, Value sample, Value offset[2])
{
    enum { SAMPLES_A_WORD = 4, BITS = 4 };
    const FragmentState *state = state_of(b);
    Value words[2];
    for (uint32_t i = 0; i < 2; i++)
        words[i] = state->knows_locations ? ir_constant(b, state->sample_locations[i])
                                          : ir_argument(b, ABI_SAMPLE_LOCATIONS_OFFSET + i * sizeof(uint32_t));
    Value word = ir_select(b, ir_test(b, IR_UCMP, REL_LT, sample, SAMPLES_A_WORD), words[0], words[1]);
    Value location = ir_binary(b, IR_SHR, word, ir_with_constant(b, IR_MUL, sample, 2 * BITS));
    for (uint32_t axis = 0; axis < 2; axis++) {
        Value sixteenths = ir_unary(b, IR_S2F, ir_field(b, IR_SBFE, location, BITS * axis, BITS));
        offset[axis] = ir_with_float(b, IR_FMUL, sixteenths, 1.0F / 16);
    }
}
