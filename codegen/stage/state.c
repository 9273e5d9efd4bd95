#include "codegen/stage/state.h"

#include "codegen/support/bits.h"

enum { MAX_ATTRIBUTE_OFFSET = 4080, FORMAT_RGBA32 = 109 };

_Static_assert(sizeof(VertexState) == 4 + 12 * LOCATION_COUNT && sizeof(FragmentState) == 3 * TARGET_COUNT + 12,
               "a key would hold the padding");

static _Noreturn void fail_state(Context *context, const char *what, size_t number, const char *cause)
{
    context_fail(context, CODEGEN_INVALID_REQUEST, "%s %zu %s", what, number, cause);
}

static FormatInfo checked_format(Context *context, CodegenFormat format, FormatUse use, size_t location)
{
    FormatInfo info = format_info(format);
    if (!(info.uses & use))
        context_fail(context, CODEGEN_UNSUPPORTED, "the %s at location %zu cannot have the format %s",
                     use == FOR_TARGETS ? "target" : "attribute", location, format_name(format).text);
    return info;
}

static void check_slot(Context *context, const char *what, uint32_t number)
{
    if (number >= LOCATION_COUNT)
        context_fail(context, CODEGEN_LIMIT, "%s %u is past the limit of %d", what, number, LOCATION_COUNT);
}

static void read_attributes(Context *context, const CodegenState *given, Attribute *attributes)
{
    const CodegenVertexBuffer *buffers[LOCATION_COUNT] = {NULL};
    for (size_t i = 0; i < given->vertex_buffer_count; i++) {
        uint32_t binding = given->vertex_buffers[i].binding;
        check_slot(context, "vertex binding", binding);
        if (buffers[binding])
            fail_state(context, "vertex binding", binding, "is given twice");
        buffers[binding] = &given->vertex_buffers[i];
    }

    /* Vulkan wants each attribute aligned. One whose offset is aligned too shows that its whole buffer is. */
    uint8_t alignments[LOCATION_COUNT] = {0};
    for (size_t i = 0; i < given->attribute_count; i++) {
        CodegenAttribute attribute = given->attributes[i];
        check_slot(context, "the attribute at location", attribute.location);
        FormatInfo format = checked_format(context, attribute.format, FOR_ATTRIBUTES, attribute.location);
        if (attributes[attribute.location].format)
            fail_state(context, "the attribute at location", attribute.location, "is given twice");
        if (attribute.binding >= LOCATION_COUNT || !buffers[attribute.binding])
            context_fail(context, CODEGEN_INVALID_REQUEST,
                         "the attribute at location %u needs vertex binding %u, which is not given", attribute.location,
                         attribute.binding);
        if (attribute.offset > MAX_ATTRIBUTE_OFFSET - (format.bits == 64 ? 16U : 0))
            context_fail(context, CODEGEN_LIMIT, "the offset of the attribute at location %u is past the limit of %d",
                         attribute.location, MAX_ATTRIBUTE_OFFSET);

        const CodegenVertexBuffer *buffer = buffers[attribute.binding];
        attributes[attribute.location] = (Attribute){.format = attribute.format,
                                                     .divisor = buffer->per_instance ? buffer->divisor : 0,
                                                     .binding = (uint8_t)attribute.binding,
                                                     .offset = attribute.offset,
                                                     .per_instance = buffer->per_instance};
        if (attribute.offset % format.alignment == 0)
            alignments[attribute.binding] = (uint8_t)max_u32(alignments[attribute.binding], format.alignment);
    }
    for (Attribute *attribute = attributes; attribute < attributes + LOCATION_COUNT; attribute++)
        attribute->alignment = attribute->format ? alignments[attribute->binding] : 0;
}

static void reduce_vertex_state(Context *context, const CodegenState *given, VertexState *state)
{
    state->topology = given->dynamic & CODEGEN_DYNAMIC_TOPOLOGY ? CODEGEN_ANY_TOPOLOGY : given->topology;
    if (state->topology > CODEGEN_TRIANGLES)
        fail_state(context, "topology", state->topology, "is unknown");
    state->has_views = given->view_mask;
    bool fills_with_points = given->polygons_as_points || given->dynamic & CODEGEN_DYNAMIC_POLYGON_MODE;
    state->keeps_point_size =
        state->topology <= CODEGEN_POINTS || (state->topology == CODEGEN_TRIANGLES && fills_with_points);

    if (given->dynamic & CODEGEN_DYNAMIC_VERTEX_INPUT) {
        state->input = VERTEX_INPUT_DYNAMIC;
    } else if (given->has_vertex_input) {
        state->input = VERTEX_INPUT_GIVEN;
        read_attributes(context, given, state->attributes);
    } else {
        /* Only the channels that a shader reads are fetched, so the widest format serves every type. */
        for (uint32_t location = 0; location < LOCATION_COUNT; location++)
            state->attributes[location] = (Attribute){.format = FORMAT_RGBA32, .binding = (uint8_t)location};
    }
}

/* Sets of VkBlendFactor. */
enum { READS_SOURCE_ALPHA = 1 << 6 | 1 << 7 | 1 << 14 | 1 << 17 | 1 << 18, READS_SECOND_SOURCE = 0xF << 15 };

static uint32_t factor_bit(uint8_t factor)
{
    return factor < 32 ? 1U << factor : 0;
}

static ExportFormat export_of_dwords(uint8_t channels)
{
    return channels == 1 ? EXPORT_32_R : channels <= 3 ? EXPORT_32_GR : !(channels & 6) ? EXPORT_32_AR : EXPORT_32_ABGR;
}

/* The narrowest export that loses nothing. The hardware cannot blend normalised 16-bit exports. */
static ColourExport choose_export(FormatInfo format, uint8_t channels, bool blends)
{
    ColourExport choice = {.format = EXPORT_FLOAT16, .channels = channels};
    bool is_normalised_16 = format.bits == 16 && format.number <= NUMBER_SNORM;
    if (!channels) {
        choice.format = EXPORT_NONE;
    } else if (format.bits == 32 || !format.channels || (is_normalised_16 && blends)) {
        choice.format = export_of_dwords(channels);
    } else if (is_normalised_16) {
        choice.format = format.number == NUMBER_UNORM ? EXPORT_UNORM16 : EXPORT_SNORM16;
    } else if (format_is_integer(format)) {
        choice.format = format.number == NUMBER_UINT ? EXPORT_UINT16 : EXPORT_SINT16;
        choice.integer_bits = format.bits < 16 ? format.bits : 0;
    }
    return choice;
}

static void reduce_target(Context *context, const CodegenState *given, size_t location, FragmentState *state)
{
    CodegenTarget target = location < given->target_count ? given->targets[location] : (CodegenTarget){0};
    FormatInfo format = target.format ? checked_format(context, target.format, FOR_TARGETS, location) : (FormatInfo){0};
    if (target.write_mask > ALL_CHANNELS)
        fail_state(context, "the target at location", location, "has a write mask above 15");
    uint8_t channels = low_mask(format.channels);
    if (!(given->dynamic & CODEGEN_DYNAMIC_WRITE_MASK))
        channels &= target.write_mask;

    bool is_dynamic = given->dynamic & CODEGEN_DYNAMIC_BLEND;
    bool blends = (target.blends || is_dynamic) && channels && !format_is_integer(format);
    uint32_t colour_factors = is_dynamic ? UINT32_MAX : factor_bit(target.src_color) | factor_bit(target.dst_color);
    uint32_t factors = colour_factors | factor_bit(target.src_alpha) | factor_bit(target.dst_alpha);
    if ((location == 0 && state->covers_by_alpha) || (blends && colour_factors & READS_SOURCE_ALPHA))
        channels |= 1 << ALPHA;
    if (location == 0 && blends && factors & READS_SECOND_SOURCE)
        state->second_source = is_dynamic ? SECOND_SOURCE_IF_WRITTEN : SECOND_SOURCE_USED;
    state->targets[location] = choose_export(format, channels, blends);
}

static void reduce_sampling(Context *context, const CodegenState *given, FragmentState *state)
{
    /* Vulkan's standard locations, by log2 of the count. */
    static const uint32_t standard_locations[][2] = {{0, 0}, {0xCC44, 0}, {0x622AE6AE, 0}, {0xBD153FD1, 0x9773F95B}};
    uint32_t samples = given->dynamic & CODEGEN_DYNAMIC_SAMPLES ? 0 : given->samples;
    if (samples > 8 || (samples && !is_power_of_two(samples)))
        context_fail(context, CODEGEN_INVALID_REQUEST, "samples must be 1, 2, 4 or 8, not %u", samples);
    if (!(given->min_sample_shading >= 0 && given->min_sample_shading <= 1))
        context_fail(context, CODEGEN_INVALID_REQUEST, "min_sample_shading must be from 0 to 1");

    state->shades_samples = given->min_sample_shading * (float)(samples ? samples : 8) > 1;
    state->knows_locations = samples && !(given->dynamic & CODEGEN_DYNAMIC_SAMPLE_LOCATIONS);
    state->has_one_sample = state->knows_locations && samples == 1;
    if (state->knows_locations)
        memcpy(state->sample_locations, standard_locations[trailing_zeros(samples)], sizeof state->sample_locations);
}

static void reduce_fragment_state(Context *context, const CodegenState *given, FragmentState *state)
{
    if (given->target_count > TARGET_COUNT)
        context_fail(context, CODEGEN_LIMIT, "%zu targets exceed the limit of %d", given->target_count, TARGET_COUNT);
    state->has_views = given->view_mask != 0;
    state->covers_by_alpha = given->alpha_to_coverage || given->dynamic & CODEGEN_DYNAMIC_ALPHA_TO_COVERAGE;
    state->second_source = given->has_targets ? SECOND_SOURCE_UNUSED : SECOND_SOURCE_IF_WRITTEN;
    for (size_t location = 0; location < TARGET_COUNT; location++) {
        if (given->has_targets)
            reduce_target(context, given, location, state);
        else
            state->targets[location] = (ColourExport){.format = EXPORT_32_ABGR, .channels = ALL_CHANNELS};
    }
    reduce_sampling(context, given, state);
}

void state_reduce(Context *context, const CodegenState *given, unsigned stages, PipelineState *state)
{
    *state = (PipelineState){.has_layout = given->has_layout, .buffers_are_pointers = given->buffers_are_pointers};
    if (given->has_layout)
        state->layout = layout_of_state(context, given);
    if (stages >> CODEGEN_VERTEX & 1)
        reduce_vertex_state(context, given, &state->vertex);
    if (stages >> CODEGEN_FRAGMENT & 1)
        reduce_fragment_state(context, given, &state->fragment);
}

void state_write_key(const PipelineState *state, unsigned stages, Text *key)
{
    if (stages >> CODEGEN_VERTEX & 1)
        text_append(key, &state->vertex, sizeof state->vertex);
    if (stages >> CODEGEN_FRAGMENT & 1)
        text_append(key, &state->fragment, sizeof state->fragment);
    text_append(key, (bool[]){state->has_layout, state->buffers_are_pointers}, 2 * sizeof(bool));
    for (uint32_t i = 0; i < state->layout.count; i++) {
        const Binding *binding = &state->layout.items[i];
        uint32_t fields[] = {binding->set, binding->binding, binding->type, binding->count, binding->samplers != NULL};
        text_append(key, fields, sizeof fields);
        if (binding->samplers)
            text_append(key, binding->samplers, (size_t)binding->count * ABI_SAMPLER_DWORDS * sizeof(uint32_t));
    }
}
