/*
 * Varyings. The vertex stage is translated first, so the fragment stage sees which are constant or equal. What it then
 * still reads is packed, and only that is exported; the vertex stage's demand drops the code behind the rest.
 */
#include "codegen/graphics/graphics.h"

enum {
    VARYING_PORTS = PORT_POINT_COORDINATE,
    FIRST_DISTANCE = PORT_CLIP - ABI_MAX_DISTANCES,
    VIEWPORT_PLACE = FIRST_DISTANCE - CHANNELS
};

Value link_known_input(Stage *fragment, Port *port)
{
    const Stage *vertex = fragment->feeder;
    if (!vertex || *port >= PORT_POINT_COORDINATE)
        return NO_VALUE;
    Value value = vertex->outputs[*port].value;
    if (!value || ir_is(&vertex->shader, value, IR_UNDEF))
        return ir_undef(&fragment->builder, IR_B32);
    if (!context_wants(vertex->shader.context, OPT_LINK))
        return NO_VALUE;
    if (ir_is(&vertex->shader, value, IR_CONST))
        return ir_constant(&fragment->builder, ir_node(&vertex->shader, value)->imm);
    for (*port = 0; vertex->outputs[*port].value != value;)
        ++*port;
    return NO_VALUE;
}

static Parameters no_parameters(void)
{
    Parameters parameters;
    memset(&parameters, NO_PORT, sizeof parameters);
    return parameters;
}

/* Puts a port where the interface of stages that are compiled alone has it. Returns that place. */
static uint32_t place_by_location(Context *context, Parameters *parameters, uint32_t port)
{
    bool is_viewport = port == PORT_VIEWPORT;
    uint32_t place = port < PORT_CLIP   ? port
                     : port < PORT_CULL ? FIRST_DISTANCE + port - PORT_CLIP
                     : is_viewport      ? VIEWPORT_PLACE
                                        : PORT_CLIP - 1 - (port - PORT_CULL);
    uint32_t end = is_viewport ? FIRST_DISTANCE : PORT_CLIP;
    for (uint32_t other = is_viewport ? VIEWPORT_PLACE : FIRST_DISTANCE; other < end && port >= PORT_CLIP; other++)
        if (parameters->ports[other] < PORT_CLIP)
            context_fail(context, CODEGEN_LIMIT, "a stage that is compiled alone cannot use location %u beside %s",
                         other / CHANNELS, is_viewport ? "the viewport index" : "clip or cull distances");
    parameters->ports[place] = (uint8_t)port;
    return place;
}

Parameters link_by_location(const Stage *vertex)
{
    Parameters parameters = no_parameters();
    for (uint32_t port = 0; port < VARYING_PORTS; port++)
        if (vertex->outputs[port].value)
            place_by_location(vertex->shader.context, &parameters, port);
    return parameters;
}

/* Returns the number of the last attribute if it is like this one, or else of a new one. */
static uint32_t add_attribute(Stage *fragment, PixelAttribute attribute)
{
    FragmentInterface *interface = &fragment->interface.fragment;
    uint32_t count = interface->attribute_count;
    if (count && memcmp(&interface->attributes[count - 1], &attribute, sizeof attribute) == 0)
        return count - 1;
    if (count == LOCATION_COUNT)
        context_fail(fragment->shader.context, CODEGEN_LIMIT,
                     "the fragment shader's inputs exceed the limit of %d attributes", LOCATION_COUNT);
    interface->attributes[count] = attribute;
    return interface->attribute_count++;
}

/* The hardware shades a whole attribute in one way, so a port may be needed in several. */
typedef struct {
    bool is_read[SHADING_COUNT][PORT_POSITION];
    uint8_t channel[SHADING_COUNT][PORT_POSITION]; /* 4 * attribute + channel */
} Inputs;

static void place_inputs(Stage *fragment, Inputs *inputs, Parameters *parameters)
{
    uint32_t packed = 0;
    for (Shading shading = 0; shading < SHADING_COUNT; shading++, packed = align_up(packed, CHANNELS))
        for (uint32_t port = 0; port < VARYING_PORTS; port++) {
            if (!inputs->is_read[shading][port])
                continue;
            uint32_t place =
                fragment->feeder ? packed++ : place_by_location(fragment->shader.context, parameters, port);
            PixelAttribute attribute = {.parameter = (uint8_t)(place / CHANNELS), .shading = shading};
            inputs->channel[shading][port] =
                (uint8_t)(add_attribute(fragment, attribute) * CHANNELS + place % CHANNELS);
            parameters->ports[place] = (uint8_t)port;
        }

    for (uint32_t port = PORT_POINT_COORDINATE; port < PORT_POSITION; port++)
        if (inputs->is_read[SHADING_SMOOTH][port]) {
            uint32_t attribute = add_attribute(fragment, (PixelAttribute){.is_point_coordinate = true});
            inputs->channel[SHADING_SMOOTH][port] = (uint8_t)(attribute * CHANNELS + port % CHANNELS);
        }
}

static Shading shading_of(const Node *read)
{
    return min_u32(read->aux, SHADING_PER_VERTEX);
}

Parameters link_attributes(Stage *fragment)
{
    Inputs inputs = {0};
    LIST(Node *) reads = {0};
    for (uint32_t i = 0; i < fragment->analysis.code.count; i++) {
        Node *node = ir_node(&fragment->shader, fragment->analysis.code.items[i]);
        if (node->op != IR_INTERPOLATE)
            continue;
        inputs.is_read[shading_of(node)][node->imm] = true;
        LIST_PUSH(fragment->shader.context, reads, node);
    }

    Parameters parameters = no_parameters();
    place_inputs(fragment, &inputs, &parameters);
    for (uint32_t i = 0; i < reads.count; i++)
        reads.items[i]->imm = inputs.channel[shading_of(reads.items[i])][reads.items[i]->imm];
    return parameters;
}
