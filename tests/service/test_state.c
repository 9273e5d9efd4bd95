/*
 * The state's reader, against Vulkan's own header and the documented defaults. test_pipelines.py checks its errors.
 */
#include "daemon/shaderctl/json.h"
#include "daemon/state.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

typedef struct {
    char name[48];
    unsigned value;
} Named;

#define NAMED(prefix, name)    \
    {                          \
#name, prefix##_##name \
    }
#define END_OF(table) ((table) + sizeof(table) / sizeof *(table))

static msgpack_zone *zone;

static void set_up(void)
{
    zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
}

static void tear_down(void)
{
    msgpack_zone_free(zone);
}

TestSuite(state, .init = set_up, .fini = tear_down);

/* Takes JSON in any case, with ' for ". */
__attribute__((format(printf, 1, 2))) static CodegenState parse(const char *format, ...)
{
    char text[1024], path[] = P_tmpdir "/shaderd-state-XXXXXX";
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (int i = 0; i < size; i++)
        text[i] = text[i] == '\'' ? '"' : tolower(text[i]);

    int fd = mkstemp(path);
    cr_assert_eq(write(fd, text, size), size);
    close(fd);

    msgpack_object object;
    CodegenState state = {0};
    RpcError error;
    bool valid = json_read_file(path, zone, &object, &error) && state_read(&object, zone, &state, &error);
    unlink(path);
    cr_assert(valid, "%s: %s", text, error.message);
    return state;
}

static CodegenSampler sampler_with(const char *key, const char *name)
{
    return *parse("{'sets': [{'set': 0, 'bindings': [{'binding': 0, 'type': 'sampler', 'samplers': [{'%s': '%s'}]}]}]}",
                  key, name)
                .bindings->samplers;
}

Test(state, a_samplers_names_have_vulkans_numbers)
{
#define X(name) NAMED(VK_SAMPLER_ADDRESS_MODE, name)
    Named modes[] = {X(REPEAT), X(MIRRORED_REPEAT), X(CLAMP_TO_EDGE), X(CLAMP_TO_BORDER), X(MIRROR_CLAMP_TO_EDGE)};
#undef X
#define X(name) NAMED(VK_COMPARE_OP, name)
    Named comparisons[] = {X(NEVER), X(LESS), X(EQUAL), X(LESS_OR_EQUAL), X(GREATER), X(NOT_EQUAL), X(GREATER_OR_EQUAL),
                           X(ALWAYS)};
#undef X
#define X(name) NAMED(VK_BORDER_COLOR, name)
    Named borders[] = {X(FLOAT_TRANSPARENT_BLACK), X(INT_TRANSPARENT_BLACK), X(FLOAT_OPAQUE_BLACK),
                       X(INT_OPAQUE_BLACK),        X(FLOAT_OPAQUE_WHITE),    X(INT_OPAQUE_WHITE)};
#undef X

    for (Named *mode = modes; mode < END_OF(modes); mode++) {
        cr_assert_eq(sampler_with("address_u", mode->name).address_modes[0], mode->value, "%s", mode->name);
        cr_assert_eq(sampler_with("address_v", mode->name).address_modes[1], mode->value, "%s", mode->name);
        cr_assert_eq(sampler_with("address_w", mode->name).address_modes[2], mode->value, "%s", mode->name);
    }
    for (Named *op = comparisons; op < END_OF(comparisons); op++)
        cr_assert_eq(sampler_with("compare_op", op->name).compare_op, op->value, "%s", op->name);
    for (Named *border = borders; border < END_OF(borders); border++)
        cr_assert_eq(sampler_with("border_color", border->name).border_color, border->value, "%s", border->name);
    cr_assert_eq(sampler_with("mag_filter", "linear").mag_filter, VK_FILTER_LINEAR);
    cr_assert_eq(sampler_with("min_filter", "linear").min_filter, VK_FILTER_LINEAR);
    cr_assert_eq(sampler_with("mipmap_mode", "linear").mipmap_mode, VK_SAMPLER_MIPMAP_MODE_LINEAR);
}

static CodegenTarget blend_with(const char *key, const char *name)
{
    return *parse("{'targets': [{'format': 'r8_unorm', 'blend': {'%s': '%s'}}]}", key, name).targets;
}

Test(state, blend_factors_have_vulkans_numbers)
{
#define X(name) NAMED(VK_BLEND_FACTOR, name)
#define BOTH(name) X(name), X(ONE_MINUS_##name)
    Named factors[] = {X(ZERO),         X(ONE),          X(SRC_ALPHA_SATURATE), BOTH(SRC_COLOR),      BOTH(DST_COLOR),
                       BOTH(SRC_ALPHA), BOTH(DST_ALPHA), BOTH(CONSTANT_COLOR),  BOTH(CONSTANT_ALPHA), BOTH(SRC1_COLOR),
                       BOTH(SRC1_ALPHA)};
#undef BOTH
#undef X

    for (Named *factor = factors; factor < END_OF(factors); factor++) {
        cr_assert_eq(blend_with("src_color", factor->name).src_color, factor->value, "%s", factor->name);
        cr_assert_eq(blend_with("dst_color", factor->name).dst_color, factor->value, "%s", factor->name);
        cr_assert_eq(blend_with("src_alpha", factor->name).src_alpha, factor->value, "%s", factor->name);
        cr_assert_eq(blend_with("dst_alpha", factor->name).dst_alpha, factor->value, "%s", factor->name);
    }
}

Test(state, descriptor_types_have_vulkans_numbers)
{
#define X(name) NAMED(VK_DESCRIPTOR_TYPE, name)
    Named types[] = {X(SAMPLER),
                     X(COMBINED_IMAGE_SAMPLER),
                     X(SAMPLED_IMAGE),
                     X(STORAGE_IMAGE),
                     X(UNIFORM_TEXEL_BUFFER),
                     X(STORAGE_TEXEL_BUFFER),
                     X(UNIFORM_BUFFER),
                     X(STORAGE_BUFFER),
                     X(UNIFORM_BUFFER_DYNAMIC),
                     X(STORAGE_BUFFER_DYNAMIC),
                     X(INPUT_ATTACHMENT)};
#undef X

    for (Named *type = types; type < END_OF(types); type++) {
        CodegenState state = parse("{'sets': [{'set': 0, 'bindings': [{'binding': 0, 'type': '%s'}]}]}", type->name);
        cr_assert_eq(state.bindings->type, type->value, "%s", type->name);
    }
}

Test(state, a_topology_gives_its_class_and_a_dynamic_part_its_bit)
{
    Named topologies[] = {
        {"point_list", CODEGEN_POINTS},
        {"line_list", CODEGEN_LINES},
        {"line_strip", CODEGEN_LINES},
        {"line_list_with_adjacency", CODEGEN_LINES},
        {"line_strip_with_adjacency", CODEGEN_LINES},
        {"triangle_list", CODEGEN_TRIANGLES},
        {"triangle_strip", CODEGEN_TRIANGLES},
        {"triangle_fan", CODEGEN_TRIANGLES},
        {"triangle_list_with_adjacency", CODEGEN_TRIANGLES},
        {"triangle_strip_with_adjacency", CODEGEN_TRIANGLES},
    };
#define X(name) NAMED(CODEGEN_DYNAMIC, name)
    Named parts[] = {X(VERTEX_INPUT),      X(TOPOLOGY),   X(POLYGON_MODE), X(SAMPLES),          X(SAMPLE_LOCATIONS),
                     X(ALPHA_TO_COVERAGE), X(WRITE_MASK), X(BLEND),        {"vertex_stride", 0}};
#undef X

    for (Named *topology = topologies; topology < END_OF(topologies); topology++)
        cr_assert_eq(parse("{'topology': '%s'}", topology->name).topology, topology->value, "%s", topology->name);
    for (Named *part = parts; part < END_OF(parts); part++)
        cr_assert_eq(parse("{'dynamic': ['%s']}", part->name).dynamic, part->value, "%s", part->name);
    cr_assert(parse("{'polygon_mode': 'point'}").polygons_as_points);
    cr_assert_not(parse("{'polygon_mode': 'line'}").polygons_as_points);
}

Test(state, an_empty_list_differs_from_none)
{
    CodegenState none = parse("{}"), empty = parse("{'sets': [], 'vertex_input': {}, 'targets': []}");
    cr_assert(!none.has_layout && !none.has_vertex_input && !none.has_targets);
    cr_assert(empty.has_layout && empty.has_vertex_input && empty.has_targets);
    cr_assert_eq(empty.binding_count + empty.vertex_buffer_count + empty.attribute_count + empty.target_count, 0);
}

Test(state, a_key_that_is_left_out_has_its_default)
{
    CodegenState state =
        parse("{'sets': [{'set': 0, 'bindings': [{'binding': 0, 'type': 'sampler', 'samplers': [{}]}]}],"
              " 'vertex_input': {'bindings': [{'binding': 0}]},"
              " 'targets': [{'format': 'undefined'}, {'format': 'r8_unorm', 'blend': {}}]}");
    const CodegenSampler *sampler = state.bindings->samplers;
    const CodegenTarget *unused = &state.targets[0], *blended = &state.targets[1];

    cr_assert(sampler->max_lod == VK_LOD_CLAMP_NONE && sampler->max_anisotropy == 1 && sampler->min_lod == 0);
    cr_assert(state.vertex_buffers->divisor == 1 && !state.vertex_buffers->per_instance);
    cr_assert(unused->format == VK_FORMAT_UNDEFINED && !unused->blends && blended->blends && blended->write_mask == 15);
    cr_assert(blended->src_color == VK_BLEND_FACTOR_ONE && blended->src_alpha == VK_BLEND_FACTOR_ONE);
    cr_assert(blended->dst_color == VK_BLEND_FACTOR_ZERO && blended->dst_alpha == VK_BLEND_FACTOR_ZERO);
}

Test(state, each_number_reaches_its_member)
{
    CodegenState state = parse(
        "{'sets': [{'bindings': [{'binding': 7, 'type': 'sampled_image', 'count': 9}], 'set': 3}, {'set': 2},"
        "          {'set': 1, 'bindings': [{'binding': 4, 'type': 'sampler', 'count': 2, 'samplers': [{},"
        "           {'lod_bias': -2, 'min_lod': 0.5, 'max_lod': 6, 'max_anisotropy': 16, 'unnormalized': true}]}]}],"
        " 'vertex_input': {'bindings': [{'binding': 5, 'stride': 64, 'rate': 'instance', 'divisor': 4294967295}],"
        "                  'attributes': [{'location': 6, 'binding': 5, 'format': 'r16g16_snorm', 'offset': 12}]},"
        " 'targets': [{'write_mask': 5, 'format': 'b8g8r8a8_srgb'}],"
        " 'samples': 4, 'min_sample_shading': 0.25, 'alpha_to_coverage': true}");

    cr_assert_eq(state.binding_count, 2);
    const CodegenBinding *first = &state.bindings[0], *second = &state.bindings[1];
    cr_assert(first->set == 1 && first->binding == 4 && first->count == 2);
    cr_assert(second->set == 3 && second->binding == 7 && second->count == 9 && !second->samplers);
    const CodegenSampler *sampler = &first->samplers[1];
    cr_assert(sampler->lod_bias == -2 && sampler->min_lod == 0.5F && sampler->max_lod == 6);
    cr_assert(sampler->max_anisotropy == 16 && sampler->unnormalized);

    const CodegenVertexBuffer *buffer = state.vertex_buffers;
    const CodegenAttribute *attribute = state.attributes;
    cr_assert(buffer->binding == 5 && buffer->per_instance && buffer->divisor == UINT32_MAX);
    cr_assert(attribute->location == 6 && attribute->binding == 5 && attribute->offset == 12);
    cr_assert(attribute->format == VK_FORMAT_R16G16_SNORM && state.targets->format == VK_FORMAT_B8G8R8A8_SRGB);
    cr_assert(state.targets->write_mask == 5 && state.samples == 4);
    cr_assert(state.min_sample_shading == 0.25F && state.alpha_to_coverage);
}
