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
    Node node = {.op = IR_INTERPOLATE, .type = IR_B32, .imm = port, .aux = how->shading + how->vertex};
    for (uint32_t which = 0; which < 2 && how->shading == SHADING_SMOOTH; which++)
        node.args[which] = barycentric(b, how, which);
    return ir_build(b, node);
}

/* These come after the push constants, so the spill table must reach that far. */
static Value draw_fact(Builder *b, uint32_t offset)
{
    Interface *interface = b->shader->interface;
    interface->kernarg_size = max_u32(interface->kernarg_size, offset + sizeof(uint32_t));
    return ir_argument(b, offset);
}

/* The hardware starts a triangle at any of its vertices, and says for each quad which of its three is the first. */
static Value weight_in_triangle(Builder *b, const Value weights[3], uint32_t vertex, Value lane)
{
    Value shift = ir_with_constant(b, IR_AND, ir_with_constant(b, IR_SHR, lane, 1), ~1U);
    Value first = ir_with_constant(b, IR_AND, ir_binary(b, IR_SHR, ir_input(b, INPUT_PROVOKING_VERTICES), shift), 3);
    Value weight = weights[vertex];
    for (uint32_t turn = 1; turn < 3; turn++)
        weight = ir_select(b, ir_test(b, IR_UCMP, REL_EQ, first, turn), weights[(vertex + turn) % 3], weight);
    return weight;
}

Value pixel_weight(Builder *b, const Interpolation *how, Value lane)
{
    Value i = barycentric(b, how, 0), j = barycentric(b, how, 1), both = ir_binary(b, IR_FADD, i, j);
    Value rest = ir_with_float(b, IR_FADD, ir_unary(b, IR_FNEG, both), 1);
    Value in_point = ir_float(b, how->vertex == 0), in_line = (Value[]){rest, both, ir_float(b, 0)}[how->vertex];
    Value in_triangle = weight_in_triangle(b, (Value[]){rest, i, j}, how->vertex, lane);

    CodegenTopology topology = b->shader->interface->state->vertex.topology;
    if (topology != CODEGEN_ANY_TOPOLOGY)
        return topology == CODEGEN_POINTS ? in_point : topology == CODEGEN_LINES ? in_line : in_triangle;
    Value vertices = draw_fact(b, ABI_PRIMITIVE_VERTICES_OFFSET);
    Value otherwise = ir_select(b, ir_test(b, IR_UCMP, REL_EQ, vertices, 2), in_line, in_point);
    return ir_select(b, ir_test(b, IR_UCMP, REL_EQ, vertices, 3), in_triangle, otherwise);
}

/* The rasteriser keeps it to itself, so it comes as a varying. It is 0 unless the vertex stage writes it. */
Value pixel_viewport(Stage *stage)
{
    Builder *b = &stage->builder;
    if (stage->feeder && !stage->feeder->outputs[PORT_VIEWPORT].value)
        return ir_constant(b, 0);
    Value index = pixel_input(stage, PORT_VIEWPORT, &(Interpolation){.shading = SHADING_FLAT});
    return stage->feeder ? index : ir_binary(b, IR_MUL, index, draw_fact(b, ABI_WRITES_VIEWPORT_OFFSET));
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
