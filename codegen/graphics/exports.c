/* A stage's outputs become exports, at its very end. */
#include "codegen/graphics/graphics.h"

typedef struct {
    uint8_t target, flags;
    Value values[CHANNELS];
} Export;

/* All values are computed first, so that the exports follow each other and none waits for a register. */
typedef struct {
    Export items[CHANNELS + LOCATION_COUNT];
    uint32_t count;
} Exports;

static Export *add_export(Exports *exports, uint32_t target)
{
    Export *item = &exports->items[exports->count++];
    *item = (Export){.target = (uint8_t)target};
    return item;
}

static void build_exports(Builder *b, Exports *exports)
{
    for (Export *item = exports->items; item < exports->items + exports->count; item++)
        for (uint32_t i = 0; i < CHANNELS; i++)
            item->values[i] = ir_visible(b, item->values[i]);
    for (const Export *item = exports->items; item < exports->items + exports->count && b->reachable; item++)
        ir_listed(b, (Node){.op = IR_EXPORT, .imm = item->target, .aux = item->flags}, item->values, CHANNELS);
}

/* None if it is undefined. */
static Value output(const Stage *stage, uint32_t port)
{
    Value value = stage->outputs[port].value;
    return ir_is(&stage->shader, value, IR_UNDEF) ? NO_VALUE : value;
}

static Value output_or(Stage *stage, uint32_t port, float otherwise)
{
    Value value = output(stage, port);
    return value ? value : ir_float(&stage->builder, otherwise);
}

/* Vertex */

static uint8_t written_distances(const Stage *vertex, Port first)
{
    uint8_t count = ABI_MAX_DISTANCES;
    while (count && !vertex->outputs[first + count - 1].value)
        count--;
    return count;
}

/* The point size, the layer and the viewport share an export. Each view has the layer of its index. */
static void add_side_values(Stage *vertex, Exports *exports)
{
    enum { LAYER_CHANNEL = 2, VIEWPORT_SHIFT = 16 };
    Builder *b = &vertex->builder;
    const VertexState *state = &vertex->interface.state->vertex;
    Value size = state->keeps_point_size ? output(vertex, PORT_POINT_SIZE) : NO_VALUE;
    Value layer = state->has_views ? ir_input(b, INPUT_VIEW_INDEX) : output(vertex, PORT_LAYER);
    Value viewport = output(vertex, PORT_VIEWPORT);
    VertexInterface *interface = &vertex->interface.vertex;
    interface->has_point_size = size;
    interface->has_layer = layer;
    interface->has_viewport = viewport;
    if (!size && !layer && !viewport)
        return;

    Export *item = add_export(exports, EXPORT_TO_POSITION + 1);
    item->values[0] = size;
    if (viewport)
        viewport = ir_with_constant(b, IR_SHL, viewport, VIEWPORT_SHIFT);
    item->values[LAYER_CHANNEL] = layer && viewport ? ir_binary(b, IR_OR, layer, viewport) : layer ? layer : viewport;
}

static void add_positions(Stage *vertex, Exports *exports)
{
    VertexInterface *interface = &vertex->interface.vertex;
    Export *item = add_export(exports, EXPORT_TO_POSITION);
    for (uint32_t i = 0; i < CHANNELS; i++)
        item->values[i] = output_or(vertex, PORT_POSITION + i, i == 3 ? 1 : 0);

    add_side_values(vertex, exports);

    uint32_t clips = interface->clip_count = written_distances(vertex, PORT_CLIP);
    uint32_t culls = interface->cull_count = written_distances(vertex, PORT_CULL);
    if (clips + culls > ABI_MAX_DISTANCES)
        context_fail(vertex->shader.context, CODEGEN_LIMIT, "clip and cull distances together exceed the limit of %d",
                     ABI_MAX_DISTANCES);
    for (uint32_t i = 0; i < clips + culls; i++) {
        if (i % CHANNELS == 0)
            item = add_export(exports, EXPORT_TO_POSITION + exports->count);
        item->values[i % CHANNELS] = output_or(vertex, i < clips ? PORT_CLIP + i : PORT_CULL + i - clips, 0);
    }
    interface->position_count = (uint8_t)exports->count;
    exports->items[exports->count - 1].flags = EXPORT_IS_LAST;
}

void export_vertex(Stage *vertex, const Parameters *parameters)
{
    Exports exports;
    exports.count = 0;
    add_positions(vertex, &exports);

    uint8_t *count = &vertex->interface.vertex.parameter_count;
    for (uint32_t place = 0; place < COUNT_OF(parameters->ports); place++) {
        Value value = parameters->ports[place] == NO_PORT ? NO_VALUE : output(vertex, parameters->ports[place]);
        if (!value)
            continue;
        if (*count <= place / CHANNELS)
            add_export(&exports, EXPORT_TO_PARAMETER + place / CHANNELS);
        *count = (uint8_t)(place / CHANNELS + 1);
        exports.items[exports.count - 1].values[place % CHANNELS] = value;
    }
    build_exports(&vertex->builder, &exports);
}

/* Fragment */

/* The conversions to 16 bits saturate, but nothing does on the way to a narrower target. */
static Value clamp_integer(Builder *b, ColourExport how, uint32_t channel, Value value)
{
    uint32_t bits = how.integer_bits == 10 && channel == ALPHA ? 2 : how.integer_bits;
    if (how.format == EXPORT_UINT16)
        return ir_with_constant(b, IR_UMIN, value, low_mask(bits));
    return ir_with_constant(b, IR_SMIN, ir_with_constant(b, IR_SMAX, value, ~low_mask(bits - 1)), low_mask(bits - 1));
}

static void pack_colour(Builder *b, ColourExport how, Export *item)
{
    Value *values = item->values;
    for (uint32_t i = 0; i < CHANNELS && how.integer_bits; i++)
        values[i] = values[i] ? clamp_integer(b, how, i, values[i]) : NO_VALUE;
    for (size_t pair = 0; pair < 2; pair++) {
        Value low = values[2 * pair], high = values[2 * pair + 1];
        Node pack = {.op = IR_PACK_COLOURS, .type = IR_B32, .imm = how.format};
        pack.args[0] = low ? low : high;
        pack.args[1] = high ? high : low;
        values[pair] = low || high ? ir_build(b, pack) : NO_VALUE;
    }
    values[2] = values[3] = NO_VALUE;
    item->flags = EXPORT_IS_PACKED;
}

static uint32_t written_channels(const Stage *fragment, uint32_t first_port, uint32_t count)
{
    uint32_t channels = 0;
    for (uint32_t i = 0; i < count; i++)
        channels |= (uint32_t)(fragment->outputs[first_port + i].value != NO_VALUE) << i;
    return channels;
}

/* Exports are numbered without gaps, and `channels` tells the hardware which target each is for. */
static void add_colour(Stage *fragment, Exports *exports, uint32_t target, uint32_t first_port, ColourExport how)
{
    FragmentInterface *interface = &fragment->interface.fragment;
    uint32_t number = exports->count - (interface->depth_channels != 0);
    interface->colour_formats |= (uint32_t)how.format << 4 * number;
    interface->colour_channels |= (uint32_t)how.channels << 4 * target;

    Export *item = add_export(exports, EXPORT_TO_COLOUR + number);
    for (uint32_t i = 0; i < CHANNELS; i++)
        if (how.channels >> i & 1)
            item->values[i] = output_or(fragment, first_port + i, 0);
    if (how.format == EXPORT_32_AR) {
        item->values[1] = item->values[ALPHA];
        item->values[ALPHA] = NO_VALUE;
    } else if (how.format >= EXPORT_FLOAT16 && how.format <= EXPORT_SINT16) {
        pack_colour(&fragment->builder, how, item);
    }
}

/* With two sources there is one target, and the blender needs both, whatever the shader wrote. */
static void add_colours(Stage *fragment, Exports *exports)
{
    const FragmentState *state = &fragment->interface.state->fragment;
    if (state->second_source == SECOND_SOURCE_USED || (state->second_source == SECOND_SOURCE_IF_WRITTEN &&
                                                       written_channels(fragment, PORT_SECOND_SOURCE, CHANNELS))) {
        fragment->interface.fragment.blends_two_sources = true;
        add_colour(fragment, exports, 0, 0, state->targets[0]);
        add_colour(fragment, exports, 1, PORT_SECOND_SOURCE, state->targets[0]);
        return;
    }
    for (uint32_t target = 0; target < TARGET_COUNT; target++) {
        ColourExport how = state->targets[target];
        how.channels &= written_channels(fragment, target * CHANNELS, CHANNELS);
        if (how.channels)
            add_colour(fragment, exports, target, target * CHANNELS, how);
    }
}

void export_fragment(Stage *fragment)
{
    enum { DEPTH_CHANNELS = 3, ONLY_SAMPLE_MASK = 4 };
    FragmentInterface *interface = &fragment->interface.fragment;
    Exports exports;
    exports.count = 0;

    /* After early tests, a depth or a stencil reference has nowhere to go. */
    interface->depth_channels = (uint8_t)written_channels(fragment, PORT_DEPTH, DEPTH_CHANNELS);
    if (interface->tests_early)
        interface->depth_channels &= ONLY_SAMPLE_MASK;
    if (interface->depth_channels)
        add_export(&exports, EXPORT_TO_DEPTH);
    for (uint32_t i = 0; i < DEPTH_CHANNELS; i++)
        if (interface->depth_channels >> i & 1)
            exports.items[0].values[i] = output_or(fragment, PORT_DEPTH + i, 0);
    if (interface->depth_channels && fragment->interface.state->fragment.covers_by_alpha) {
        interface->depth_channels |= 1 << ALPHA;
        exports.items[0].values[ALPHA] = output_or(fragment, ALPHA, 1);
    }

    add_colours(fragment, &exports);
    if (exports.count == 0)
        add_export(&exports, EXPORT_TO_NOTHING);
    exports.items[exports.count - 1].flags |= EXPORT_IS_LAST;
    build_exports(&fragment->builder, &exports);
}
