/*
 * Stage masks, push constant ranges and binding flags are dropped: our code depends on none of them.
 */
#include "daemon/shaderctl/warm/input/fossilize/layout.h"

#include "codegen/state.h"
#include "daemon/state_names.h"

#include <inttypes.h>

enum { MOST_SETS = 32 }; /* the daemon has its own, lower limit */

static bool uses_border(Capture *capture, const json_t *sampler)
{
    enum { CLAMP_TO_BORDER = 3 };
    return capture_number(capture, sampler, "addressModeU") == CLAMP_TO_BORDER ||
           capture_number(capture, sampler, "addressModeV") == CLAMP_TO_BORDER ||
           capture_number(capture, sampler, "addressModeW") == CLAMP_TO_BORDER;
}

/* Vulkan ignores some members unless others turn them on, and they may then hold anything. */
static Value read_sampler(Capture *capture, const json_t *sampler)
{
    if (capture_extension(capture, sampler, EXTENSION_YCBCR_CONVERSION))
        CAPTURE_LACKS(capture, "an immutable sampler with a YCbCr conversion is not supported");
    if (capture_optional(capture, capture_extension(capture, sampler, EXTENSION_REDUCTION_MODE), "reductionMode"))
        CAPTURE_LACKS(capture, "an immutable sampler with a minimum or maximum reduction is not supported");
    bool compares = capture_number(capture, sampler, "compareEnable");
    bool is_anisotropic = capture_number(capture, sampler, "anisotropyEnable");
    bool has_border = capture_number(capture, sampler, "borderColor") < COUNT_OF_TABLE(border_colors) ||
                      uses_border(capture, sampler);

    const Member members[] = {
        {"mag_filter", VALUE_NAME(capture, sampler, "magFilter", filters)},
        {"min_filter", VALUE_NAME(capture, sampler, "minFilter", filters)},
        {"mipmap_mode", VALUE_NAME(capture, sampler, "mipmapMode", filters)},
        {"address_u", VALUE_NAME(capture, sampler, "addressModeU", address_modes)},
        {"address_v", VALUE_NAME(capture, sampler, "addressModeV", address_modes)},
        {"address_w", VALUE_NAME(capture, sampler, "addressModeW", address_modes)},
        {"compare_op", compares ? VALUE_NAME(capture, sampler, "compareOp", compare_ops) : (Value){0}},
        {"border_color", has_border ? VALUE_NAME(capture, sampler, "borderColor", border_colors) : (Value){0}},
        {"lod_bias", value_real(capture_real(capture, sampler, "mipLodBias"))},
        {"min_lod", value_real(capture_real(capture, sampler, "minLod"))},
        {"max_lod", value_real(capture_real(capture, sampler, "maxLod"))},
        {"max_anisotropy", is_anisotropic ? value_real(capture_real(capture, sampler, "maxAnisotropy")) : (Value){0}},
        {"unnormalized", value_boolean(capture_number(capture, sampler, "unnormalizedCoordinates"))},
    };
    return VALUE_MAP(capture, members);
}

static Value read_samplers(Capture *capture, const json_t *binding, uint32_t type)
{
    const json_t *handles = capture_list(capture, binding, "immutableSamplers");
    if (json_array_size(handles) == 0 || (type != CODEGEN_SAMPLER && type != CODEGEN_COMBINED_IMAGE_SAMPLER))
        return (Value){0};

    Value samplers = value_list(capture, json_array_size(handles));
    for (size_t i = 0; i < json_array_size(handles) && capture_is_sound(capture); i++) {
        const json_t *sampler = capture_follow(capture, TAG_SAMPLER, json_array_get(handles, i), "a sampler");
        if (!sampler)
            return (Value){0};
        value_append(&samplers, read_sampler(capture, sampler));
    }
    return samplers;
}

static Value name_type(Capture *capture, uint32_t type)
{
    static const struct {
        uint32_t type;
        const char *name;
    } lacking[] = {{1000138000, "inline_uniform_block"},
                   {1000150000, "acceleration_structure"},
                   {1000165000, "acceleration_structure"},
                   {1000351000, "mutable"}};

    if (type < CODEGEN_DESCRIPTOR_TYPE_COUNT)
        return value_text(codegen_descriptor_type_name((CodegenDescriptorType)type));
    for (size_t i = 0; i < COUNT_OF_TABLE(lacking); i++)
        if (lacking[i].type == type)
            CAPTURE_LACKS(capture, "the descriptor type \"%s\" is not supported", lacking[i].name);
    CAPTURE_LACKS(capture, "the descriptor type %" PRIu32 " is not supported", type);
    return (Value){0};
}

static Value read_set(Capture *capture, size_t number, const json_t *set)
{
    const json_t *given = capture_list(capture, set, "bindings");
    Value bindings = value_list(capture, json_array_size(given));

    for (size_t i = 0; i < json_array_size(given) && capture_is_sound(capture); i++) {
        const json_t *binding = json_array_get(given, i);
        uint32_t type = capture_number(capture, binding, "descriptorType");
        uint32_t count = capture_number(capture, binding, "descriptorCount");
        if (count == 0)
            continue;
        const Member members[] = {{"binding", value_number(capture_number(capture, binding, "binding"))},
                                  {"type", name_type(capture, type)},
                                  {"count", value_number(count)},
                                  {"samplers", read_samplers(capture, binding, type)}};
        value_append(&bindings, VALUE_MAP(capture, members));
    }
    const Member members[] = {{"set", value_number(number)}, {"bindings", bindings}};
    return VALUE_MAP(capture, members);
}

Value layout_read(Capture *capture, const json_t *const *pipelines, size_t count)
{
    const json_t *found[MOST_SETS] = {NULL};
    size_t found_count = 0;
    bool has_layout = false;

    for (size_t i = 0; i < count; i++) {
        const json_t *layout =
            capture_follow(capture, TAG_PIPELINE_LAYOUT, json_object_get(pipelines[i], "layout"), "layout");
        const json_t *handles = capture_list(capture, layout, "setLayouts");
        has_layout |= layout != NULL;
        if (json_array_size(handles) > MOST_SETS)
            pipeline_lose(capture->pipeline, RPC_LIMIT, "the layout is past the limit of %d sets", MOST_SETS);
        for (size_t set = 0; set < json_array_size(handles) && capture_is_sound(capture); set++)
            if (!found[set]) {
                found[set] = capture_follow(capture, TAG_SET_LAYOUT, json_array_get(handles, set), "a set layout");
                found_count += found[set] != NULL;
            }
    }

    Value sets = value_list(capture, found_count);
    for (size_t set = 0; set < MOST_SETS; set++)
        if (found[set])
            value_append(&sets, read_set(capture, set, found[set]));
    return has_layout ? sets : (Value){0};
}
