#include "tests/sim/engine/inputs.h"

#include "tests/sim/engine/raster.h"

/* The bits of SPI_PS_INPUT_ADDR. */
typedef enum {
    PERSPECTIVE_SAMPLE,
    PERSPECTIVE_CENTRE,
    PERSPECTIVE_CENTROID,
    PULL_MODEL,
    LINEAR_SAMPLE,
    LINEAR_CENTRE,
    LINEAR_CENTROID,
    STIPPLE,
    POSITION_X,
    POSITION_Y,
    POSITION_Z,
    POSITION_W,
    FACING,
    ANCILLARY,
    COVERAGE,
    PIXEL,
    INPUT_COUNT,
} Input;

/* In the order of the inputs above. */
typedef enum { AT_SAMPLE, AT_CENTRE, AT_CENTROID } Location;

enum { USES_DEFAULT = 1 << 5, FLAT = 1 << 10, IN_API_ORDER = 1 << 11, SPRITE = 1 << 17 };

typedef struct {
    const Inputs *inputs;
    const Shape *shape;
    const Quad *quad;
    unsigned pixel;
    int sample;
} Fragment;

static unsigned width_of(Input input)
{
    return input == PULL_MODEL ? 3 : input < STIPPLE ? 2 : 1;
}

Inputs sim_inputs(const Registers *registers, const SamplePattern *pattern)
{
    enum {
        ANY_WEIGHTS = 0xff,
        ANY_PERSPECTIVE = 0xf,
        MODELLED_ATTRIBUTE_BITS = 0x20f3f,
        MODELLED_PLACE_BITS = 0x1130000
    };
    uint32_t control = sim_get(registers, SPI_PS_IN_CONTROL);
    Inputs inputs = {
        .pattern = pattern,
        .filled = sim_get(registers, SPI_PS_INPUT_ENA),
        .placed = sim_get(registers, SPI_PS_INPUT_ADDR),
        .barycentric_control = sim_get(registers, SPI_BARYC_CNTL),
        .interpolation_control = sim_get(registers, SPI_INTERP_CONTROL_0),
        .attribute_count = field(control, 5, 0),
        .may_skip_centroids = !bit(control, 14),
    };
    sim_expect(registers, SPI_PS_INPUT_ENA, !(inputs.filled & ~inputs.placed), "has an input that _ADDR lacks");
    sim_expect(registers, SPI_PS_INPUT_ENA, inputs.filled & ANY_WEIGHTS,
               "has neither barycentrics nor the stipple, and so hangs the chip");
    sim_expect(registers, SPI_PS_INPUT_ENA, !bit(inputs.filled, POSITION_W) || inputs.filled & ANY_PERSPECTIVE,
               "has w without perspective barycentrics");
    sim_expect(registers, SPI_PS_IN_CONTROL, inputs.attribute_count <= MAX_ATTRIBUTES, "has too many attributes");
    sim_expect(registers, SPI_BARYC_CNTL,
               !(inputs.barycentric_control & ~MODELLED_PLACE_BITS) && field(inputs.barycentric_control, 17, 16) < 3,
               "has a mode that is not modelled");

    for (Input input = 0; input < INPUT_COUNT; input++)
        inputs.vgpr_count += bit(inputs.placed, input) * width_of(input);
    for (unsigned i = 0; i < inputs.attribute_count; i++) {
        inputs.attribute_controls[i] = sim_get_at(registers, SPI_PS_INPUT_CNTL_0, i);
        if (inputs.attribute_controls[i] & ~MODELLED_ATTRIBUTE_BITS)
            sim_fail(registers->machine, "SPI_PS_INPUT_CNTL_%u has a mode that is not modelled", i);
    }
    return inputs;
}

/* The vertex whose value is P0 if n is 0, or whose weight is i or j if it is 1 or 2. */
static unsigned nth_vertex(const Primitive *primitive, unsigned n)
{
    return primitive->vertex_count == 3 ? (n + primitive->start) % 3 : n;
}

static void load_channel(const Inputs *inputs, const Primitive *primitive, uint32_t control, unsigned channel,
                         uint32_t *row)
{
    enum { SPRITE_0, SPRITE_1, SPRITE_S, SPRITE_T, SPRITE_NONE };
    bool sprite = control & SPRITE && primitive->vertex_count == 1 && bit(inputs->interpolation_control, 1);
    unsigned override = sprite ? inputs->interpolation_control >> (2 + 3 * channel) & 7 : SPRITE_NONE;
    unsigned parameter = field(control, 4, 0);
    row[COEFFICIENT_P10] = row[COEFFICIENT_P20] = 0;

    if (override < SPRITE_NONE) {
        bool upward = override == SPRITE_T && bit(inputs->interpolation_control, 14);
        row[COEFFICIENT_P0] = as_bits(override == SPRITE_1 || upward);
        row[COEFFICIENT_P10] = as_bits(override == SPRITE_S);
        row[COEFFICIENT_P20] = as_bits(upward ? -1.0F : (float)(override == SPRITE_T));
    } else if (control & USES_DEFAULT && control & FLAT) {
        for (unsigned n = 0; n < primitive->vertex_count; n++) {
            unsigned vertex = control & IN_API_ORDER ? n : nth_vertex(primitive, n);
            row[(COEFFICIENT_P0 + n) % COEFFICIENT_COUNT] = primitive->vertices[vertex]->parameters[parameter][channel];
        }
    } else if (control & USES_DEFAULT) {
        row[COEFFICIENT_P0] = as_bits(bit(control, channel == 3 ? 8 : 9));
    } else if (control & FLAT && bit(inputs->interpolation_control, 0)) {
        row[COEFFICIENT_P0] = primitive->vertices[0]->parameters[parameter][channel];
    } else {
        row[COEFFICIENT_P0] = primitive->vertices[nth_vertex(primitive, 0)]->parameters[parameter][channel];
        for (unsigned n = 1; n < primitive->vertex_count; n++) {
            float value = as_float(primitive->vertices[nth_vertex(primitive, n)]->parameters[parameter][channel]);
            row[n == 1 ? COEFFICIENT_P10 : COEFFICIENT_P20] = as_bits(value - as_float(row[COEFFICIENT_P0]));
        }
    }
}

void sim_load_attributes(const Inputs *inputs, const Primitive *primitive, Attributes *attributes)
{
    for (unsigned i = 0; i < inputs->attribute_count; i++)
        for (unsigned channel = 0; channel < 4; channel++)
            load_channel(inputs, primitive, inputs->attribute_controls[i], channel,
                         attributes->coefficients[i][channel]);
}

/* The centroid of a pixel that is partly covered is its first covered sample. */
static const int *offset_of(const Fragment *fragment, Location location)
{
    static const int centre[] = {SUBPIXELS / 2, SUBPIXELS / 2};
    const SamplePattern *pattern = fragment->inputs->pattern;
    unsigned coverage = fragment->quad->coverage[fragment->pixel];

    if (location != AT_CENTRE && fragment->sample != EVERY_SAMPLE)
        return pattern->at[fragment->sample];
    if (location == AT_CENTROID && coverage != 0 && coverage != low_bits(pattern->count))
        return pattern->at[__builtin_ctz(coverage)];
    return centre;
}

static void load_weights(const Fragment *fragment, Input input, uint32_t *vgprs)
{
    Location location = input == PULL_MODEL ? AT_CENTRE : (Location)(input % LINEAR_SAMPLE);
    Varyings at = sim_varyings_at(fragment->shape, fragment->quad, fragment->pixel, offset_of(fragment, location));
    for (unsigned n = 1; n < 3; n++) {
        unsigned vertex = nth_vertex(fragment->shape->primitive, n);
        double weight = input > PULL_MODEL ? at.screen_weights[vertex] : at.weights_over_w[vertex];
        vgprs[n - 1] = as_bits((float)(input < PULL_MODEL ? weight / at.inverse_w : weight));
    }
    if (input == PULL_MODEL)
        vgprs[2] = as_bits((float)at.inverse_w);
}

static float position_of(const Fragment *fragment, Input input)
{
    static const Location locations[] = {AT_CENTRE, AT_CENTROID, AT_SAMPLE};
    uint32_t control = fragment->inputs->barycentric_control;
    const Quad *quad = fragment->quad;
    const int *offset = offset_of(fragment, locations[field(control, 17, 16)]);

    if (input == POSITION_X || input == POSITION_Y) {
        uint32_t whole = input == POSITION_X ? quad->x + fragment->pixel % 2 : quad->y + fragment->pixel / 2;
        return (float)whole + (bit(control, 20) ? 0 : (float)offset[input - POSITION_X] / SUBPIXELS);
    }
    Varyings at = sim_varyings_at(fragment->shape, quad, fragment->pixel, offset);
    return (float)(input == POSITION_Z ? at.depth : 1 / at.inverse_w);
}

/* The coverage is the whole pixel's, even where one sample is shaded. */
static void load_input(const Fragment *fragment, Input input, uint32_t *vgprs)
{
    enum { UNSPECIFIED_ANCILLARY_BITS = 0xf0c3 };
    const Quad *quad = fragment->quad;
    bool front = fragment->shape->front;

    if (input < STIPPLE)
        load_weights(fragment, input, vgprs);
    else if (input >= POSITION_X && input <= POSITION_W)
        *vgprs = as_bits(position_of(fragment, input));
    else if (input == FACING)
        *vgprs = bit(fragment->inputs->barycentric_control, 24) ? front : as_bits(front ? 1.0F : -1.0F);
    else if (input == ANCILLARY)
        *vgprs = (*vgprs & UNSPECIFIED_ANCILLARY_BITS) | (uint32_t)greatest(fragment->sample, 0) << 8 |
                 fragment->shape->primitive->layer << 16;
    else if (input == COVERAGE)
        *vgprs = quad->coverage[fragment->pixel];
    else if (input == PIXEL)
        *vgprs = (quad->x + fragment->pixel % 2) | (quad->y + fragment->pixel / 2) << 16;
}

void sim_load_vgprs(const Inputs *inputs, const Shape *shape, const Quad *quad, unsigned pixel, int sample,
                    bool skip_centroids, uint32_t vgprs[MAX_INPUT_VGPRS])
{
    Fragment fragment = {inputs, shape, quad, pixel, sample};
    for (Input input = 0; input < INPUT_COUNT; input++) {
        bool centroid = input == PERSPECTIVE_CENTROID || input == LINEAR_CENTROID;
        if (bit(inputs->filled, input) && !(skip_centroids && centroid && bit(inputs->filled, input - 1)))
            load_input(&fragment, input, vgprs);
        vgprs += bit(inputs->placed, input) * width_of(input);
    }
}
