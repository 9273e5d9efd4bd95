/*
 * A value that is set at draw time is left out, since the capture may hold anything there. So is a part that a library
 * lacks, and the compiler then makes code that fits any.
 */
#include "daemon/shaderctl/warm/input/fossilize/graphics.h"

#include "codegen/state.h"
#include "daemon/shaderctl/warm/input/fossilize/layout.h"
#include "daemon/state_names.h"

#include <inttypes.h>

enum {
    DYNAMIC_RASTERIZER_DISCARD = 1000377001,
    DYNAMIC_COLOR_WRITE_ENABLE = 1000381000,
    DYNAMIC_ALPHA_TO_ONE = 1000455008,
    DYNAMIC_BLEND_EQUATION = 1000455011,
};

#define UNUSED_ATTACHMENT UINT32_MAX

typedef struct {
    Capture *capture;
    const Parts *parts;
    uint32_t dynamic; /* CodegenDynamic bits */
} Graphics;

/* The subpass of a render pass, or else the structure of dynamic rendering. */
typedef struct {
    const json_t *pass, *subpass, *rendering;
    uint32_t index;
} Pass;

static const json_t *block_of(const Graphics *g, Part part, const char *key)
{
    return capture_block(g->capture, g->parts->owners[part], key);
}

/* Either of two parts may hold it. */
static const json_t *multisample_block(const Graphics *g)
{
    const json_t *block = block_of(g, PART_OUTPUT, "multisampleState");
    return block ? block : block_of(g, PART_FRAGMENT, "multisampleState");
}

bool graphics_discards_all(Capture *capture, const Parts *parts)
{
    const json_t *block = capture_block(capture, parts->owners[PART_PRE_RASTER], "rasterizationState");
    return capture_optional(capture, block, "rasterizerDiscardEnable") &&
           !parts_is_dynamic(capture, parts, PART_PRE_RASTER, DYNAMIC_RASTERIZER_DISCARD);
}

static uint32_t find_dynamic(const Graphics *g)
{
    enum { MULTISAMPLE = 1 << PART_FRAGMENT | 1 << PART_OUTPUT };
    static const struct {
        uint32_t state, parts;
        CodegenDynamic bit;
    } states[] = {
        {1000352000, 1 << PART_VERTEX_INPUT, CODEGEN_DYNAMIC_VERTEX_INPUT},
        {1000267002, 1 << PART_VERTEX_INPUT, CODEGEN_DYNAMIC_TOPOLOGY},
        {1000455004, 1 << PART_PRE_RASTER, CODEGEN_DYNAMIC_POLYGON_MODE},
        {1000455005, MULTISAMPLE, CODEGEN_DYNAMIC_SAMPLES},
        {1000143000, MULTISAMPLE, CODEGEN_DYNAMIC_SAMPLE_LOCATIONS},
        {1000455017, MULTISAMPLE, CODEGEN_DYNAMIC_SAMPLE_LOCATIONS}, /* whether they are on */
        {1000455007, MULTISAMPLE, CODEGEN_DYNAMIC_ALPHA_TO_COVERAGE},
        {1000455012, 1 << PART_OUTPUT, CODEGEN_DYNAMIC_WRITE_MASK},
        {1000455010, 1 << PART_OUTPUT, CODEGEN_DYNAMIC_BLEND}, /* whether it is on */
        {DYNAMIC_BLEND_EQUATION, 1 << PART_OUTPUT, CODEGEN_DYNAMIC_BLEND},
    };

    uint32_t dynamic = g->parts->owners[PART_VERTEX_INPUT] ? 0 : CODEGEN_DYNAMIC_VERTEX_INPUT;
    for (size_t i = 0; i < COUNT_OF_TABLE(states); i++)
        for (Part part = 0; part < PART_COUNT; part++)
            if (states[i].parts >> part & 1 && parts_is_dynamic(g->capture, g->parts, part, states[i].state))
                dynamic |= states[i].bit;

    /* The state has no fixed custom locations, so those too come from user data. */
    const json_t *locations = capture_extension(g->capture, multisample_block(g), EXTENSION_SAMPLE_LOCATIONS);
    bool has_locations = capture_optional(g->capture, locations, "sampleLocationsEnable");
    return dynamic | (has_locations ? CODEGEN_DYNAMIC_SAMPLE_LOCATIONS : 0);
}

static Value name_dynamic(const Graphics *g)
{
    Value names = value_list(g->capture, (size_t)__builtin_popcount(g->dynamic));
    for (size_t bit = 0; bit < COUNT_OF_TABLE(dynamic_parts); bit++)
        if (g->dynamic >> bit & 1)
            value_append(&names, value_text(dynamic_parts[bit]));
    return names;
}

static Value name_format(Capture *capture, uint32_t format)
{
    char *name = pipeline_allocate(capture->pipeline, CODEGEN_FORMAT_NAME_SIZE);
    if (name && codegen_format_name(format, name))
        return value_text(name);
    CAPTURE_LACKS(capture, "the VkFormat %" PRIu32 " is not supported", format);
    return (Value){0};
}

static Value read_vertex_binding(Capture *capture, const json_t *binding, const json_t *divisors)
{
    uint32_t number = capture_number(capture, binding, "binding"), divisor = 1;
    for (size_t i = 0; i < json_array_size(divisors); i++)
        if (capture_number(capture, json_array_get(divisors, i), "binding") == number)
            divisor = capture_number(capture, json_array_get(divisors, i), "divisor");

    const Member members[] = {{"binding", value_number(number)},
                              {"rate", VALUE_NAME(capture, binding, "inputRate", rates)},
                              {"divisor", value_number(divisor)}};
    return VALUE_MAP(capture, members);
}

static Value read_attribute(Capture *capture, const json_t *attribute)
{
    const Member members[] = {{"location", value_number(capture_number(capture, attribute, "location"))},
                              {"binding", value_number(capture_number(capture, attribute, "binding"))},
                              {"format", name_format(capture, capture_number(capture, attribute, "format"))},
                              {"offset", value_number(capture_number(capture, attribute, "offset"))}};
    return VALUE_MAP(capture, members);
}

static Value read_vertex_input(const Graphics *g)
{
    enum { MOST_BINDINGS = 256 }; /* the daemon has its own, lower limit */
    Capture *capture = g->capture;
    const json_t *block = block_of(g, PART_VERTEX_INPUT, "vertexInputState");
    if (!block || g->dynamic & CODEGEN_DYNAMIC_VERTEX_INPUT)
        return (Value){0};

    const json_t *bindings = capture_list(capture, block, "bindings");
    const json_t *attributes = capture_list(capture, block, "attributes");
    const json_t *divisors =
        capture_list(capture, capture_extension(capture, block, EXTENSION_DIVISORS), "vertexBindingDivisors");
    if (json_array_size(bindings) > MOST_BINDINGS)
        pipeline_lose(capture->pipeline, RPC_LIMIT, "it is past the limit of %d vertex bindings", MOST_BINDINGS);

    Member members[] = {{"bindings", value_list(capture, json_array_size(bindings))},
                        {"attributes", value_list(capture, json_array_size(attributes))}};
    for (size_t i = 0; i < json_array_size(bindings) && capture_is_sound(capture); i++)
        value_append(&members[0].value, read_vertex_binding(capture, json_array_get(bindings, i), divisors));
    for (size_t i = 0; i < json_array_size(attributes) && capture_is_sound(capture); i++)
        value_append(&members[1].value, read_attribute(capture, json_array_get(attributes, i)));
    return VALUE_MAP(capture, members);
}

static Value read_topology(const Graphics *g)
{
    const json_t *block = block_of(g, PART_VERTEX_INPUT, "inputAssemblyState");
    bool is_fixed = block && !(g->dynamic & CODEGEN_DYNAMIC_TOPOLOGY);
    return is_fixed ? VALUE_NAME(g->capture, block, "topology", topologies) : (Value){0};
}

static Value read_polygon_mode(const Graphics *g)
{
    const json_t *block = block_of(g, PART_PRE_RASTER, "rasterizationState");
    bool is_fixed = block && !(g->dynamic & CODEGEN_DYNAMIC_POLYGON_MODE);
    return is_fixed ? VALUE_NAME(g->capture, block, "polygonMode", polygon_modes) : (Value){0};
}

static Pass find_pass(Capture *capture, const json_t *owner)
{
    Pass pass = {.pass = capture_follow(capture, TAG_RENDER_PASS, json_object_get(owner, "renderPass"), "renderPass")};
    if (!pass.pass)
        return (Pass){.rendering = capture_extension(capture, owner, EXTENSION_RENDERING)};

    pass.index = capture_number(capture, owner, "subpass");
    pass.subpass = json_array_get(capture_list(capture, pass.pass, "subpasses"), pass.index);
    if (!pass.subpass)
        CAPTURE_REFUSES(capture, "the render pass has no subpass %" PRIu32, pass.index);
    return pass;
}

static uint32_t read_view_mask(Capture *capture, const json_t *owner)
{
    Pass pass = find_pass(capture, owner);
    const json_t *multiview = capture_extension(capture, pass.pass, EXTENSION_MULTIVIEW);
    const json_t *masks = capture_list(capture, multiview, "viewMasks");
    if (json_array_size(masks) > 0)
        return capture_element(capture, masks, pass.index, "a view mask");
    return capture_optional(capture, pass.pass ? pass.subpass : pass.rendering, "viewMask");
}

/* 0 if the target is unused. */
static uint32_t read_target_format(Capture *capture, const Pass *pass, const json_t *colours, size_t index)
{
    if (!pass->pass)
        return capture_element(capture, colours, index, "a colour format");
    uint32_t number = capture_number(capture, json_array_get(colours, index), "attachment");
    if (number == UNUSED_ATTACHMENT)
        return 0;
    const json_t *attachment = json_array_get(capture_list(capture, pass->pass, "attachments"), number);
    if (!attachment)
        CAPTURE_REFUSES(capture, "the render pass has no attachment %" PRIu32, number);
    return capture_number(capture, attachment, "format");
}

static Value read_blend(const Graphics *g, const json_t *attachment)
{
    enum { LAST_PLAIN_OP = 4 };
    Capture *capture = g->capture;
    if (g->dynamic & CODEGEN_DYNAMIC_BLEND || !capture_optional(capture, attachment, "blendEnable"))
        return (Value){0};
    if (capture_optional(capture, attachment, "colorBlendOp") > LAST_PLAIN_OP)
        CAPTURE_LACKS(capture, "advanced blending is not supported");

    const Member members[] = {{"src_color", VALUE_NAME(capture, attachment, "srcColorBlendFactor", blend_factors)},
                              {"dst_color", VALUE_NAME(capture, attachment, "dstColorBlendFactor", blend_factors)},
                              {"src_alpha", VALUE_NAME(capture, attachment, "srcAlphaBlendFactor", blend_factors)},
                              {"dst_alpha", VALUE_NAME(capture, attachment, "dstAlphaBlendFactor", blend_factors)}};
    return VALUE_MAP(capture, members);
}

static Value read_target(const Graphics *g, uint32_t format, size_t index)
{
    Capture *capture = g->capture;
    const json_t *block = format ? block_of(g, PART_OUTPUT, "colorBlendState") : NULL;
    const json_t *attachment = json_array_get(capture_list(capture, block, "attachments"), index);
    const json_t *switches =
        capture_list(capture, capture_extension(capture, block, EXTENSION_COLOR_WRITE), "colorWriteEnables");

    Value mask = {0};
    if (attachment && !(g->dynamic & CODEGEN_DYNAMIC_WRITE_MASK))
        mask = value_number(capture_number(capture, attachment, "colorWriteMask"));
    if (index < json_array_size(switches) && !capture_element(capture, switches, index, "a colour write switch") &&
        !parts_is_dynamic(capture, g->parts, PART_OUTPUT, DYNAMIC_COLOR_WRITE_ENABLE))
        mask = value_number(0);

    const Member members[] = {{"format", format ? name_format(capture, format) : value_text("undefined")},
                              {"write_mask", mask},
                              {"blend", read_blend(g, attachment)}};
    return VALUE_MAP(capture, members);
}

static Value read_targets(const Graphics *g)
{
    enum { MOST_TARGETS = 32 }; /* the daemon has its own, lower limit */
    Capture *capture = g->capture;
    const json_t *owner = g->parts->owners[PART_OUTPUT];
    if (!owner)
        return (Value){0};

    Pass pass = find_pass(capture, owner);
    const json_t *colours = pass.pass ? capture_list(capture, pass.subpass, "colorAttachments")
                                      : capture_list(capture, pass.rendering, "colorAttachmentFormats");
    const json_t *remapping = pass.pass ? NULL : capture_extension(capture, owner, EXTENSION_ATTACHMENT_LOCATIONS);
    const json_t *locations = capture_list(capture, remapping, "colorAttachmentLocations");
    if (json_array_size(colours) > MOST_TARGETS)
        pipeline_lose(capture->pipeline, RPC_LIMIT, "it is past the limit of %d targets", MOST_TARGETS);

    Value targets = value_list(capture, json_array_size(colours));
    for (size_t i = 0; i < json_array_size(colours) && capture_is_sound(capture); i++) {
        size_t location = i < json_array_size(locations) ? capture_element(capture, locations, i, "a location") : i;
        if (location != i && location != UNUSED_ATTACHMENT)
            CAPTURE_LACKS(capture, "colour attachments at other locations than their own are not supported");
        value_append(&targets, read_target(g, location == i ? read_target_format(capture, &pass, colours, i) : 0, i));
    }
    return targets;
}

static Value read_samples(const Graphics *g, const json_t *multisample)
{
    enum { MOST_SAMPLES = 8 };
    if (!multisample || g->dynamic & CODEGEN_DYNAMIC_SAMPLES)
        return (Value){0};
    uint32_t samples = capture_number(g->capture, multisample, "rasterizationSamples");
    if (samples > MOST_SAMPLES)
        CAPTURE_LACKS(g->capture, "more than %d samples a pixel are not supported", MOST_SAMPLES);
    return value_number(samples);
}

static bool has_stage(const Pipeline *pipeline, RpcStageKind kind)
{
    for (size_t i = 0; i < pipeline->stage_count; i++)
        if (pipeline->stages[i].kind == kind)
            return true;
    return false;
}

Value graphics_read_state(Capture *capture, const Parts *parts)
{
    Graphics g = {.capture = capture, .parts = parts};
    g.dynamic = find_dynamic(&g);
    bool has_vertex = has_stage(capture->pipeline, RPC_VERTEX),
         has_fragment = has_stage(capture->pipeline, RPC_FRAGMENT);
    const json_t *const layout_owners[] = {parts->pipeline, parts->owners[PART_PRE_RASTER],
                                           parts->owners[PART_FRAGMENT]};

    const json_t *multisample = has_fragment ? multisample_block(&g) : NULL;
    const json_t *shading = has_fragment ? block_of(&g, PART_FRAGMENT, "multisampleState") : NULL;
    shading = shading ? shading : multisample;
    bool shades_samples = capture_optional(capture, shading, "sampleShadingEnable");
    if (capture_optional(capture, multisample, "alphaToOneEnable") &&
        !parts_is_dynamic(capture, parts, PART_OUTPUT, DYNAMIC_ALPHA_TO_ONE))
        CAPTURE_LACKS(capture, "alpha to one is not supported");

    const Member members[] = {
        {"sets", layout_read(capture, layout_owners, COUNT_OF_TABLE(layout_owners))},
        {"vertex_input", has_vertex ? read_vertex_input(&g) : (Value){0}},
        {"topology", has_vertex ? read_topology(&g) : (Value){0}},
        {"polygon_mode", has_vertex ? read_polygon_mode(&g) : (Value){0}},
        {"targets", has_fragment ? read_targets(&g) : (Value){0}},
        {"samples", read_samples(&g, multisample)},
        {"min_sample_shading",
         shades_samples ? value_real(capture_real(capture, shading, "minSampleShading")) : (Value){0}},
        {"alpha_to_coverage", value_boolean(capture_optional(capture, multisample, "alphaToCoverageEnable"))},
        {"view_mask",
         value_number(read_view_mask(capture, parts->owners[has_vertex ? PART_PRE_RASTER : PART_FRAGMENT]))},
        {"dynamic", name_dynamic(&g)},
    };
    return VALUE_MAP(capture, members);
}
