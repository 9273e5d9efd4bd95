/*
 * One reader for each map of the state, from the leaves up: its table of fields, and its defaults. Beyond types and
 * names, they check only what a CodegenState could not show to the compiler, such as a set that is listed twice.
 */
#include "daemon/state.h"

#include "daemon/state_names.h"
#include "protocol/fields.h"
#include "protocol/pack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DYNAMIC_VERTEX_STRIDE = 8,
    POLYGON_MODE_POINT = 2,
    BLEND_FACTOR_ONE = 1,
    ALL_CHANNELS = 15,
    LOD_CLAMP_NONE = 1000
};
_Static_assert(CODEGEN_DYNAMIC_BLEND << 1 == 1 << DYNAMIC_VERTEX_STRIDE, "the stride follows the last bit");

typedef struct {
    uint32_t number;
    FieldList bindings;
} Set;

static bool read_sampler(const Input *input, void *out)
{
    static const Field fields[] = {
        {"mag_filter", fields_name, FIELD_AT(CodegenSampler, mag_filter), FIELD_NAMES(filters)},
        {"min_filter", fields_name, FIELD_AT(CodegenSampler, min_filter), FIELD_NAMES(filters)},
        {"mipmap_mode", fields_name, FIELD_AT(CodegenSampler, mipmap_mode), FIELD_NAMES(filters)},
        {"address_u", fields_name, FIELD_AT(CodegenSampler, address_modes[0]), FIELD_NAMES(address_modes)},
        {"address_v", fields_name, FIELD_AT(CodegenSampler, address_modes[1]), FIELD_NAMES(address_modes)},
        {"address_w", fields_name, FIELD_AT(CodegenSampler, address_modes[2]), FIELD_NAMES(address_modes)},
        {"compare_op", fields_name, FIELD_AT(CodegenSampler, compare_op), FIELD_NAMES(compare_ops)},
        {"border_color", fields_name, FIELD_AT(CodegenSampler, border_color), FIELD_NAMES(border_colors)},
        {"lod_bias", fields_float, FIELD_AT(CodegenSampler, lod_bias)},
        {"min_lod", fields_float, FIELD_AT(CodegenSampler, min_lod)},
        {"max_lod", fields_float, FIELD_AT(CodegenSampler, max_lod)},
        {"max_anisotropy", fields_float, FIELD_AT(CodegenSampler, max_anisotropy)},
        {"unnormalized", fields_boolean, FIELD_AT(CodegenSampler, unnormalized)},
    };

    *(CodegenSampler *)out = (CodegenSampler){.max_lod = LOD_CLAMP_NONE, .max_anisotropy = 1};
    return FIELDS_READ(input, fields, out);
}

static bool read_descriptor_type(const Input *input, void *out)
{
    const char *names[CODEGEN_DESCRIPTOR_TYPE_COUNT];
    size_t index;

    for (CodegenDescriptorType type = 0; type < CODEGEN_DESCRIPTOR_TYPE_COUNT; type++)
        names[type] = codegen_descriptor_type_name(type);
    if (!fields_choose(input, names, CODEGEN_DESCRIPTOR_TYPE_COUNT, &index))
        return false;
    *(CodegenDescriptorType *)out = (CodegenDescriptorType)index;
    return true;
}

static bool read_binding(const Input *input, void *out)
{
    typedef struct {
        CodegenBinding binding;
        FieldList samplers;
    } Given;
    static const Field fields[] = {
        {"binding", fields_unsigned, FIELD_AT(Given, binding.binding), .required = true},
        {"type", read_descriptor_type, FIELD_AT(Given, binding.type), .required = true},
        {"count", fields_unsigned, FIELD_AT(Given, binding.count)},
        {"samplers", read_sampler, FIELD_LIST_AT(Given, samplers, CodegenSampler)},
    };

    Given given = {.binding.count = 1};
    if (!FIELDS_READ(input, fields, &given))
        return false;
    if (given.samplers.items && given.samplers.count != given.binding.count)
        return FIELDS_FAIL(input, RPC_INVALID_REQUEST, "has a \"count\" of %" PRIu32 ", but %zu \"samplers\"",
                           given.binding.count, given.samplers.count);
    given.binding.samplers = given.samplers.items;
    *(CodegenBinding *)out = given.binding;
    return true;
}

static bool read_set(const Input *input, void *out)
{
    static const Field fields[] = {
        {"set", fields_unsigned, FIELD_AT(Set, number), .required = true},
        {"bindings", read_binding, FIELD_LIST_AT(Set, bindings, CodegenBinding)},
    };
    return FIELDS_READ(input, fields, out);
}

static bool read_format(const Input *input, void *out)
{
    const char *name;
    if (!fields_text(input, &name))
        return false;
    CodegenFormat format = *(CodegenFormat *)out = codegen_format_named(name);
    return format != 0 || FIELDS_FAIL(input, RPC_UNSUPPORTED, "is \"%.64s\", which is not a supported format", name);
}

static bool read_vertex_buffer(const Input *input, void *out)
{
    typedef struct {
        CodegenVertexBuffer buffer;
        uint32_t stride;
    } Given;
    static const Field fields[] = {
        {"binding", fields_unsigned, FIELD_AT(Given, buffer.binding), .required = true},
        {"stride", fields_unsigned, FIELD_AT(Given, stride)},
        {"rate", fields_name, FIELD_AT(Given, buffer.per_instance), FIELD_NAMES(rates)},
        {"divisor", fields_unsigned, FIELD_AT(Given, buffer.divisor)},
    };

    Given given = {.buffer.divisor = 1};
    if (!FIELDS_READ(input, fields, &given))
        return false;
    *(CodegenVertexBuffer *)out = given.buffer;
    return true;
}

static bool read_attribute(const Input *input, void *out)
{
    static const Field fields[] = {
        {"location", fields_unsigned, FIELD_AT(CodegenAttribute, location), .required = true},
        {"binding", fields_unsigned, FIELD_AT(CodegenAttribute, binding), .required = true},
        {"format", read_format, FIELD_AT(CodegenAttribute, format), .required = true},
        {"offset", fields_unsigned, FIELD_AT(CodegenAttribute, offset)},
    };
    return FIELDS_READ(input, fields, out);
}

/* Fills several members of a CodegenState. */
static bool read_vertex_input(const Input *input, void *out)
{
    typedef struct {
        FieldList buffers, attributes;
    } Given;
    static const Field fields[] = {
        {"bindings", read_vertex_buffer, FIELD_LIST_AT(Given, buffers, CodegenVertexBuffer)},
        {"attributes", read_attribute, FIELD_LIST_AT(Given, attributes, CodegenAttribute)},
    };

    CodegenState *state = out;
    Given given = {0};
    if (!FIELDS_READ(input, fields, &given))
        return false;
    state->has_vertex_input = true;
    state->vertex_buffers = given.buffers.items;
    state->vertex_buffer_count = given.buffers.count;
    state->attributes = given.attributes.items;
    state->attribute_count = given.attributes.count;
    return true;
}

static bool read_topology(const Input *input, void *out)
{
    size_t index;
    if (pack_is_text(input->value, "patch_list"))
        return FIELDS_FAIL(input, RPC_UNSUPPORTED, "is \"patch_list\", and tessellation is not supported");
    if (!fields_choose(input, topologies, COUNT_OF_TABLE(topologies), &index))
        return false;
    const char *name = topologies[index];
    *(CodegenTopology *)out = strstr(name, "point")  ? CODEGEN_POINTS
                              : strstr(name, "line") ? CODEGEN_LINES
                                                     : CODEGEN_TRIANGLES;
    return true;
}

/* Fills several members of a CodegenTarget. */
static bool read_blend(const Input *input, void *out)
{
    static const Field fields[] = {
        {"src_color", fields_name, FIELD_AT(CodegenTarget, src_color), FIELD_NAMES(blend_factors)},
        {"dst_color", fields_name, FIELD_AT(CodegenTarget, dst_color), FIELD_NAMES(blend_factors)},
        {"src_alpha", fields_name, FIELD_AT(CodegenTarget, src_alpha), FIELD_NAMES(blend_factors)},
        {"dst_alpha", fields_name, FIELD_AT(CodegenTarget, dst_alpha), FIELD_NAMES(blend_factors)},
    };

    CodegenTarget *target = out;
    target->blends = true;
    target->src_color = target->src_alpha = BLEND_FACTOR_ONE;
    return FIELDS_READ(input, fields, target);
}

static bool read_target_format(const Input *input, void *out)
{
    return pack_is_text(input->value, "undefined") || read_format(input, out);
}

static bool read_target(const Input *input, void *out)
{
    static const Field fields[] = {
        {"format", read_target_format, FIELD_AT(CodegenTarget, format), .required = true},
        {"write_mask", fields_unsigned, FIELD_AT(CodegenTarget, write_mask)},
        {"blend", read_blend, .offset = 0},
    };

    *(CodegenTarget *)out = (CodegenTarget){.write_mask = ALL_CHANNELS};
    return FIELDS_READ(input, fields, out);
}

/* To the compiler, 0 would mean that the key was left out. */
static bool read_samples(const Input *input, void *out)
{
    return fields_unsigned(input, out) &&
           (*(uint32_t *)out > 0 || FIELDS_FAIL(input, RPC_INVALID_REQUEST, "cannot be 0"));
}

static int compare_sets(const void *a, const void *b)
{
    uint32_t left = ((const Set *)a)->number, right = ((const Set *)b)->number;
    return (left > right) - (left < right);
}

/* Makes one list of the bindings of all sets. */
static bool join_sets(const Input *input, Set *sets, size_t count, CodegenState *state)
{
    size_t total = 0;
    qsort(sets, count, sizeof *sets, compare_sets);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && sets[i].number == sets[i - 1].number)
            return FIELDS_FAIL(input, RPC_INVALID_REQUEST, "has set %" PRIu32 " twice in \"sets\"", sets[i].number);
        total += sets[i].bindings.count;
    }

    CodegenBinding *next = fields_allocate(input, total * sizeof *next);
    if (!next)
        return false;
    state->has_layout = true;
    state->bindings = next;
    state->binding_count = total;
    for (const Set *set = sets; set < sets + count; set++)
        for (size_t i = 0; i < set->bindings.count; i++, next++) {
            *next = ((const CodegenBinding *)set->bindings.items)[i];
            next->set = set->number;
        }
    return true;
}

static uint32_t dynamic_bits(const uint8_t *parts, size_t count)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= 1U << parts[i];
    return bits & ~(1U << DYNAMIC_VERTEX_STRIDE);
}

bool state_read(const msgpack_object *value, msgpack_zone *zone, CodegenState *state, RpcError *error)
{
    typedef struct {
        CodegenState state;
        FieldList sets, targets, dynamic;
        uint8_t polygon_mode;
    } Given;
    static const Field fields[] = {
        {"sets", read_set, FIELD_LIST_AT(Given, sets, Set)},
        {"vertex_input", read_vertex_input, FIELD_AT(Given, state)},
        {"topology", read_topology, FIELD_AT(Given, state.topology)},
        {"polygon_mode", fields_name, FIELD_AT(Given, polygon_mode), FIELD_NAMES(polygon_modes)},
        {"targets", read_target, FIELD_LIST_AT(Given, targets, CodegenTarget)},
        {"samples", read_samples, FIELD_AT(Given, state.samples)},
        {"min_sample_shading", fields_float, FIELD_AT(Given, state.min_sample_shading)},
        {"alpha_to_coverage", fields_boolean, FIELD_AT(Given, state.alpha_to_coverage)},
        {"view_mask", fields_unsigned, FIELD_AT(Given, state.view_mask)},
        {"dynamic", fields_name, FIELD_LIST_AT(Given, dynamic, uint8_t), FIELD_NAMES(dynamic_parts)},
    };

    Input request = {.name = "the request"};
    Input input = {.value = value, .parent = &request, .name = "state", .zone = zone, .error = error};
    Given given = {0};
    if (!FIELDS_READ(&input, fields, &given))
        return false;

    *state = given.state;
    state->polygons_as_points = given.polygon_mode == POLYGON_MODE_POINT;
    state->has_targets = given.targets.items != NULL;
    state->targets = given.targets.items;
    state->target_count = given.targets.count;
    state->dynamic = dynamic_bits(given.dynamic.items, given.dynamic.count);
    return !given.sets.items || join_sets(&input, given.sets.items, given.sets.count, state);
}
