/*
 * Varyings. The vertex stage is translated first, so the fragment stage sees which are constant or equal. What it then
 * still reads is packed, and only that is exported; the vertex stage's demand drops the code behind the rest.
 */
#include "codegen/graphics/graphics.h"

enum { VARYING_PORTS = PORT_POINT_COORDINATE, FIRST_DISTANCE = PORT_CLIP - ABI_MAX_DISTANCES };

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
    uint32_t place = port;
    if (port >= PORT_CLIP)
        place = port < PORT_CULL ? FIRST_DISTANCE + port - PORT_CLIP : PORT_CLIP - 1 - (port - PORT_CULL);
    for (uint32_t other = FIRST_DISTANCE; other < PORT_CLIP && port >= PORT_CLIP; other++)
        if (parameters->ports[other] < PORT_CLIP)
            context_fail(context, CODEGEN_LIMIT,
                         "a stage that is compiled alone cannot use location %u beside clip or cull distances",
                         other / CHANNELS);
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

/* The hardware shades a whole attribute flat or not, so a port may be needed in both ways. */
typedef struct {
    bool is_read[2][PORT_POSITION];
    uint8_t channel[2][PORT_POSITION]; /* 4 * attribute + channel */
} Inputs;

static void place_inputs(Stage *fragment, Inputs *inputs, Parameters *parameters)
{
    uint32_t packed = 0;
    for (int flat = 0; flat < 2; flat++, packed = align_up(packed, CHANNELS))
        for (uint32_t port = 0; port < VARYING_PORTS; port++) {
            if (!inputs->is_read[flat][port])
                continue;
            uint32_t place =
                fragment->feeder ? packed++ : place_by_location(fragment->shader.context, parameters, port);
            PixelAttribute attribute = {.parameter = (uint8_t)(place / CHANNELS), .is_flat = flat};
            inputs->channel[flat][port] = (uint8_t)(add_attribute(fragment, attribute) * CHANNELS + place % CHANNELS);
            parameters->ports[place] = (uint8_t)port;
        }

    for (uint32_t port = PORT_POINT_COORDINATE; port < PORT_POSITION; port++)
        if (inputs->is_read[false][port]) {
            uint32_t attribute = add_attribute(fragment, (PixelAttribute){.is_point_coordinate = true});
            inputs->channel[false][port] = (uint8_t)(attribute * CHANNELS + port % CHANNELS);
        }
}

Parameters link_attributes(Stage *fragment)
{
    Inputs inputs = {0};
    LIST(Node *) reads = {0};
    for (uint32_t i = 0; i < fragment->analysis.code.count; i++) {
        Node *node = ir_node(&fragment->shader, fragment->analysis.code.items[i]);
        if (node->op != IR_INTERPOLATE)
            continue;
        inputs.is_read[!node->args[0]][node->imm] = true;
        LIST_PUSH(fragment->shader.context, reads, node);
    }

    Parameters parameters = no_parameters();
    place_inputs(fragment, &inputs, &parameters);
    for (uint32_t i = 0; i < reads.count; i++)
        reads.items[i]->imm = inputs.channel[!reads.items[i]->args[0]][reads.items[i]->imm];
    return parameters;
}
