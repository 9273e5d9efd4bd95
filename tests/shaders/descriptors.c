/* Samplers, texel buffers, formats and arrays of images: the ways to reach a texel that images.c leaves out. */
#include "tests/shaders/harness/script.h"

enum { SIDE = 8 };

static const float *bind_square(Script *s, uint32_t binding, uint32_t index, SimResourceType type)
{
    return script_bind(s, (SimResource){0, binding, index, type, .format = SIM_R32F,
                                        .image = {SIM_2D, SIDE, SIDE, .levels = type == SIM_STORAGE_IMAGE ? 1 : 2}});
}

SHADER_TEST(descriptors, separate_samplers_filter_and_wrap)
{
    const float *texels = bind_square(s, 0, 0, SIM_SAMPLED_IMAGE);
    script_bind(s, (SimResource){2, 0, 0, .type = SIM_SAMPLER});
    script_bind(s, (SimResource){2, 0, 1, SIM_SAMPLER, .sampler.repeat = true});
    script_bind(s, (SimResource){2, 1, 0, SIM_SAMPLER, .sampler = {.linear = true, .linear_mipmap = true}});
    script_declare(s, "layout(binding = 0) uniform texture2D t;\n"
                      "layout(set = 2, binding = 0) uniform sampler nearest[2];\n"
                      "layout(set = 2, binding = 1) uniform sampler linear;\n"
                      "vec4 look(texture2D from, sampler how, vec2 at, float lod)\n"
                      "{ return textureLod(sampler2D(from, how), at / 8.0, lod); }");
    uint32_t u = s->in.a % 7, v = s->in.b % 8;
    const float *row = texels + v * SIDE;
    script_line(s, "vec2 at = vec2(a % 7u, b % 8u) + 0.5;");
    expect_float(s, "look(t, nearest[0], at, 0.0)", row[u], 0, 0, 1);
    expect_float(s, "look(t, nearest[group & 1u], at + vec2(8.0, 0.0), 0.0).x", s->group & 1 ? row[u] : row[SIDE - 1]);
    expect_near(s, "look(t, linear, at + vec2(0.25, 0.0), 0.0).x", 1e-5, 0.75 * row[u] + 0.25 * row[u + 1]);
    expect_near(s, "look(t, linear, vec2(0.5), 0.5).x", 1e-5, (texels[0] + texels[SIDE * SIDE]) / 2);
    expect_float(s, "texelFetch(t, ivec2(at), 0).x", row[u]);
    expect_int(s, "ivec3(textureSize(t, 1), textureQueryLevels(t))", 4, 4, 2);
}

SHADER_TEST(descriptors, an_image_and_a_sampler_can_share_a_binding)
{
    const float *texels = bind_square(s, 4, 0, SIM_COMBINED_IMAGE_SAMPLER);
    script_declare(s, "layout(binding = 4) uniform texture2D t; layout(binding = 4) uniform sampler how;");
    expect_float(s, "textureLod(sampler2D(t, how), (vec2(a % 8u, 1.0) + 0.5) / 8.0, 0.0).x",
                 texels[SIDE + s->in.a % 8]);
}

SHADER_TEST(descriptors, arrays_of_images_take_a_uniform_index)
{
    const float *combined[3], *sampled[3], *storage[3];
    for (uint32_t i = 0; i < 3; i++) {
        combined[i] = bind_square(s, 1, i, SIM_COMBINED_IMAGE_SAMPLER);
        sampled[i] = bind_square(s, 2, i, SIM_SAMPLED_IMAGE);
        storage[i] = bind_square(s, 6, i, SIM_STORAGE_IMAGE);
    }
    script_declare(
        s, "layout(binding = 1) uniform sampler2D combined[3];\n"
           "layout(binding = 2) uniform texture2D sampled[3];\n"
           "layout(binding = 6, r32f) readonly uniform image2D storage[3];\n"
           "float pick(sampler2D all[3], uint i, ivec2 p) { return textureLod(all[i], (p + 0.5) / 8.0, 0.0).x; }");
    uint32_t which = (s->group + 1) % 3, at = s->in.a % 64;
    script_line(s, "uint which = (group + 1u) % 3u; ivec2 p = ivec2(a % 8u, a / 8u % 8u);");
    expect_float(s, "vec2(pick(combined, which, p), pick(combined, 2u, p))", combined[which][at], combined[2][at]);
    expect_float(s, "vec2(texelFetch(sampled[which], p, 0).x, imageLoad(storage[which], p).x)", sampled[which][at],
                 storage[which][at]);
    /* The index is the same in all lanes, but it comes from a vector load, so no analysis can tell. */
    script_line(s, "uint loaded = uint(imageSize(storage[0]).x - 7) + uint(abs(imageLoad(storage[0], p).x) / 8.0);");
    expect_float(s, "pick(combined, loaded, p)", combined[1][at]);
}

SHADER_TEST(descriptors, texel_buffers)
{
    enum { TEXELS = SCRIPT_MAX_INVOCATIONS };
    const float *floats =
        script_bind(s, (SimResource){0, 0, 0, SIM_UNIFORM_TEXEL_BUFFER, .size = 16 * 50, .format = SIM_RGBA32F});
    const uint8_t *bytes =
        script_bind(s, (SimResource){0, 1, 0, SIM_UNIFORM_TEXEL_BUFFER, .size = 4 * 30, .format = SIM_RGBA8});
    int32_t *integers =
        script_bind(s, (SimResource){0, 2, 0, SIM_STORAGE_TEXEL_BUFFER, .size = 4 * TEXELS, .format = SIM_R32I});
    uint32_t *quads =
        script_bind(s, (SimResource){0, 3, 0, SIM_STORAGE_TEXEL_BUFFER, .size = 16 * TEXELS, .format = SIM_RGBA32UI});
    script_declare(s, "layout(binding = 0) uniform samplerBuffer floats;\n"
                      "layout(binding = 1) uniform textureBuffer bytes;\n"
                      "layout(binding = 2, r32i) uniform iimageBuffer integers;\n"
                      "layout(binding = 3, rgba32ui) uniform uimageBuffer quads;");
    floats += s->in.a % 50 * 4;
    bytes += s->in.b % 30 * 4;
    expect_int(s, "ivec4(textureSize(floats), textureSize(bytes), imageSize(integers), imageSize(quads))", 50, 30,
               TEXELS, TEXELS);
    expect_float(s, "texelFetch(floats, int(a % 50u))", floats[0], floats[1], floats[2], floats[3]);
    expect_near(s, "texelFetch(bytes, int(b % 30u)).wy", 1e-6, bytes[3] / 255.0, bytes[1] / 255.0);
    expect_int(s, "imageLoad(integers, int(id))", integers[s->id], 0, 0, 1);
    script_line(
        s, "imageStore(integers, int(id), ivec4(c)); imageStore(quads, int(id), imageLoad(quads, int(id)).yzwx + d);");
    integers[s->id] = (int32_t)s->in.c;
    uint32_t *quad = quads + 4 * s->id, d = s->in.d;
    memcpy(quad, (uint32_t[]){quad[1] + d, quad[2] + d, quad[3] + d, quad[0] + d}, 16);
}

SHADER_TEST(descriptors, storage_images_convert_and_see_their_own_stores, .environment = "vulkan1.3")
{
    SimImage shape = {SIM_2D, 32, .height = 32};
    uint32_t *colours = script_bind(s, (SimResource){0, 0, 0, SIM_STORAGE_IMAGE, .format = SIM_RGBA8, .image = shape});
    uint32_t *counts = script_bind(s, (SimResource){0, 1, 0, SIM_STORAGE_IMAGE, .format = SIM_R32UI, .image = shape});
    script_declare(
        s, "layout(binding = 0, rgba8) uniform image2D colours; layout(binding = 1) coherent uniform uimage2D counts;");
    script_line(s, "ivec2 p = ivec2(id % 32u, id / 32u);");
    expect_uint(s, "packUnorm4x8(imageLoad(colours, p))", colours[s->id]);
    expect_uint(s, "imageLoad(counts, p)", counts[s->id], 0, 0, 1);
    script_line(s, "imageStore(colours, p, unpackUnorm4x8(a)); imageStore(counts, p, uvec4(b)); memoryBarrierImage();");
    colours[s->id] = s->in.a;
    counts[s->id] = s->in.b;
    expect_uint(s, "imageLoad(counts, p).x", s->in.b);
}

SHADER_TEST(descriptors, multisampled_images_fetch_one_sample)
{
    const uint32_t *flat = script_bind(
        s, (SimResource){0, 0, 0, SIM_SAMPLED_IMAGE, .format = SIM_R32UI, .image = {SIM_2D, 4, 2, .samples = 4}});
    const uint32_t *layered = script_bind(s, (SimResource){0, 1, 0, SIM_SAMPLED_IMAGE, .format = SIM_R32UI,
                                                           .image = {SIM_2D_ARRAY, 4, 2, .layers = 3, .samples = 2}});
    script_declare(
        s, "layout(binding = 0) uniform utexture2DMS single; layout(binding = 1) uniform utexture2DMSArray layered;");
    uint32_t at = s->in.a % 8;
    script_line(s, "ivec2 p = ivec2(a % 4u, a / 4u % 2u);");
    expect_uint(s, "texelFetch(single, p, int(b % 4u)).x", flat[at * 4 + s->in.b % 4]);
    expect_uint(s, "texelFetch(layered, ivec3(p, c % 3u), int(b % 2u)).x",
                layered[(s->in.c % 3 * 8 + at) * 2 + s->in.b % 2]);
    expect_int(s, "ivec3(textureSize(single), textureSamples(single))", 4, 2, 4);
    expect_int(s, "ivec4(textureSize(layered), textureSamples(layered))", 4, 2, 3, 2);
}
