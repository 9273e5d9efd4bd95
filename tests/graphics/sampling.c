/*
 * Sampling with an implicit level. A colour texel holds its own x, y, z or layer, and level. The images are 16 wide,
 * and U crosses them in the framebuffer's 8 pixels: so it reads level 1, at the pixel's own x and y.
 */
#include <stdlib.h>

#include "tests/graphics/harness/probe.h"

enum { SIDE = 16, LEVELS = 5, LAYERS = 3, FACES = 6 };

#define COORDINATES                                                                                     \
    "layout(location = 0) in vec4 v;\n"                                                                 \
    "#define U ((v.xy + 0.125) / 8)\n"                                                                  \
    "#define LAYER (int(v.x) - 2.5)\n"                                                                  \
    "vec3 direction() {\n"                                                                              \
    "    float s = 2 * U.x - 1, t = 2 * U.y - 1;\n"                                                     \
    "    return 3 * vec3[](vec3(1, -t, -s), vec3(-1, -t, s), vec3(s, 1, t), vec3(s, -1, -t),\n"         \
    "                      vec3(s, -t, 1), vec3(-s, -t, -1))[(int(v.x) / 2 + int(v.y) / 2 * 4) % 6];\n" \
    "}\n"

static unsigned face_of(const Probe *p)
{
    return (p->x / 2 + p->y / 2 * 4) % FACES;
}

/* LAYER is always a tie, which Vulkan prefers to round to even. */
static double layer_of(const Probe *p)
{
    return fmin(fmax(nearbyint(p->x - 2.5), 0), LAYERS - 1);
}

static double depth_at(unsigned x, unsigned y, double layer, unsigned level)
{
    return fmod(x + 2 * y + 3 * layer + 5 * level, 7) / 7;
}

static void bind_image(Draw *d, uint32_t binding, SimResourceType type, SimDim dim, SimFormat format)
{
    bool is_flat = dim == SIM_1D || dim == SIM_1D_ARRAY, is_cube = dim == SIM_CUBE || dim == SIM_CUBE_ARRAY;
    uint32_t layers = (dim >= SIM_1D_ARRAY ? LAYERS : 1) * (is_cube ? FACES : 1);
    Bytes texels = {0};
    for (uint32_t level = 0, side = SIDE; level < LEVELS; level++, side /= 2)
        for (uint32_t z = 0; z < (dim == SIM_3D ? side : layers); z++)
            for (uint32_t i = 0; i < (is_flat ? side : side * side); i++) {
                uint32_t x = i % side, y = i / side;
                float colour[] = {(float)x, (float)y, (float)z, (float)level}, depth = (float)depth_at(x, y, z, level);
                bytes_append(&texels, format == SIM_D32F ? &depth : colour,
                             format == SIM_D32F ? sizeof depth : sizeof colour);
            }
    SimImage image = {dim, SIDE, is_flat ? 1 : SIDE, dim == SIM_3D ? SIDE : 1, layers, LEVELS, 1};
    draw_bind(d, (SimResource){0, binding, 0, type, texels.data, texels.size, format, image,
                               .sampler = {.repeat = true, .compare = SIM_LESS}});
    free(texels.data);
}

/* The edges cross quads, so helpers take part. */
static Draw *new_draw(void)
{
    const Corner corners[] = {{-2.75F, 1.125F, 0, 1, {-2.75F, 1.125F, 1}},
                              {5.25F, 11.125F, 0, 1, {5.25F, 11.125F, 1}},
                              {10.25F, -1.875F, 0, 1, {10.25F, -1.875F, 1}}};
    Draw *d = draw_new(NULL, NULL);
    draw_set_corners(d, 8, 8, corners, COUNT(corners));
    return d;
}

/* The binding of each is its SimDim. */
static Draw *draw_with_each_shape(SimFormat format)
{
    Draw *d = new_draw();
    for (SimDim dim = 0; dim < SIM_DIM_COUNT; dim++)
        bind_image(d, dim, SIM_COMBINED_IMAGE_SAMPLER, dim, format);
    return d;
}

#define COLOUR_IMAGES                                                                                        \
    "layout(binding = 0) uniform sampler1D line; layout(binding = 1) uniform sampler2D plane;\n"             \
    "layout(binding = 2) uniform sampler3D volume; layout(binding = 3) uniform samplerCube cube;\n"          \
    "layout(binding = 4) uniform sampler1DArray lines; layout(binding = 5) uniform sampler2DArray planes;\n" \
    "layout(binding = 6) uniform samplerCubeArray cubes;\n" COORDINATES

static void sample_colours(Probe *p)
{
    unsigned x = p->x, y = p->y, face = face_of(p), half_x = x / 2, half_y = y / 2;
    double layer = layer_of(p);
    EXPECT(p, "texture(line, U.x)", x, 0, 0, 1);
    EXPECT(p, "texture(plane, U)", x, y, 0, 1);
    EXPECT(p, "texture(volume, vec3(0.3, U))", 2, x, y, 1);
    EXPECT(p, "texture(cube, direction())", x, y, face, 1);
    EXPECT(p, "texture(lines, vec2(U.y, LAYER))", y, 0, layer, 1);
    EXPECT(p, "texture(planes, vec3(U, LAYER))", x, y, layer, 1);
    EXPECT(p, "texture(cubes, vec4(direction(), LAYER))", x, y, FACES * layer + face, 1);
    EXPECT(p, "texture(plane, U * vec2(1, 4)).w, texture(plane, U / 4).w, texture(plane, v.zz / 3).w", 3, 0, 0);

    EXPECT(p, "texture(line, U.x, -1)", 2 * x + 1, 0, 0, 0);
    EXPECT(p, "texture(plane, U, v.z)", half_x, half_y, 0, 2);
    EXPECT(p, "texture(volume, vec3(U, 0.3), 1)", half_x, half_y, 1, 2);
    EXPECT(p, "texture(cubes, vec4(direction(), LAYER), v.z)", half_x, half_y, FACES * layer + face, 2);
    EXPECT(p, "textureClampARB(plane, U, 2)", half_x, half_y, 0, 2);
    EXPECT(p, "textureClampARB(plane, U, v.z - 1, v.z).w, textureClampARB(cube, direction(), 3 * v.z, -1).w", 2, 3);
    EXPECT(p, "textureGradClampARB(planes, vec3(U, LAYER), vec2(0.125, 0), vec2(0), 2 * v.z)", half_x, half_y, layer,
           2);
    EXPECT(p, "textureOffsetClampARB(plane, U, ivec2(1, 0), 2)", (half_x + 1) % 4, half_y, 0, 2);
    EXPECT(p, "textureOffset(lines, vec2(U.x, LAYER), -3)", (x + 5) % 8, 0, layer, 1);
    EXPECT(p, "textureOffset(planes, vec3(U, LAYER), ivec2(1, -2), v.z)", (half_x + 1) % 4, (half_y + 2) % 4, layer, 2);
    EXPECT(p, "textureOffset(volume, vec3(U, 0.3), ivec3(7, -7, 3))", (x + 7) % 8, (y + 1) % 8, 5, 1);
    EXPECT(p, "textureProj(line, vec2(U.x, 1) * v.y)", x, 0, 0, 1);

    EXPECT(p, "textureProj(plane, vec4(U, 99, 1) * -v.x, v.z)", half_x, half_y, 0, 2);
    EXPECT(p, "textureProjOffset(volume, vec4(U, 0.3, 1) * v.y, ivec3(1, 2, 3))", (x + 1) % 8, (y + 2) % 8, 5, 1);
    EXPECT(p, "textureLod(planes, vec3(U, LAYER), 2 * v.z)", half_x, half_y, layer, 2);
    EXPECT(p, "textureGrad(plane, U, 2 * dFdx(U), dFdy(U))", half_x, half_y, 0, 2);
    EXPECT(p, "textureGrad(cube, direction(), 2 * dFdx(direction()), dFdy(direction()))", half_x, half_y, face, 2);
    EXPECT(p, "textureProjGradOffset(plane, vec3(U, 1) * 2, vec2(0.25, 0), vec2(0), ivec2(1, 0))", (half_x + 1) % 4,
           half_y, 0, 2);
    EXPECT(p, "texture(plane, (texture(plane, U).yx + 0.5) / 8)", y, x, 0, 1);
    EXPECT(p, "texelFetch(plane, ivec2(v.xy), 1)", x, y, 0, 1);
}

Test(sampling, every_shape_with_bias_offset_and_projection)
{
    probe_once(draw_with_each_shape(SIM_RGBA32F), FRAGMENT, COLOUR_IMAGES, sample_colours);
}

static void gather_and_query(Probe *p)
{
    unsigned x = 2 * p->x, y = 2 * p->y;
    double layer = layer_of(p), cube = FACES * layer + face_of(p);
    EXPECT(p, "textureGather(plane, U)", x, x + 1, x + 1, x);
    EXPECT(p, "textureGather(planes, vec3(U, LAYER), 1).xz, textureGather(planes, vec3(U, LAYER), 2).xz", y + 1, y,
           layer, layer);
    EXPECT(p, "textureGather(cubes, vec4(direction(), LAYER)).xy, textureGather(cubes, vec4(direction(), LAYER), 2).x",
           x, x + 1, cube);
    EXPECT(p, "textureGatherOffset(plane, U, ivec2(-int(v.y), 0)).xy", (x - p->y) % SIDE, (x + 1 - p->y) % SIDE);
    EXPECT(p, "textureGatherOffsets(plane, U, ivec2[](ivec2(0, 1), ivec2(0, 2), ivec2(0, -3), ivec2(0)), 1)",
           (y + 1) % SIDE, (y + 2) % SIDE, (y - 3) % SIDE, y);
    EXPECT(p, "textureQueryLod(line, U.x), textureQueryLod(plane, 3 * U)", 1, 1, 3, log2(6));
    EXPECT(p, "textureQueryLod(planes, U / 8), textureQueryLod(volume, vec3(0, 64 * U))", 0, -2, LEVELS - 1, 7);
    EXPECT(p, "textureQueryLod(cube, direction()), textureQueryLod(cubes, direction())", 1, 1, 1, 1);
    EXPECT(p, "textureQueryLod(plane, v.zz).x, textureQueryLod(plane, v.zz).y < -20, textureQueryLod(lines, U.y)", 0, 1,
           1, 1);
}

Test(sampling, gathers_and_level_queries)
{
    Probe p = probe_new(draw_with_each_shape(SIM_RGBA32F), FRAGMENT, COLOUR_IMAGES, gather_and_query);
    p.tolerance = 1.0 / 256;
    probe_check(&p);
}

#define PASSES(x, y, layer, level) (0.5 < depth_at(x, y, layer, level))

static void compare_depths(Probe *p)
{
    unsigned x = p->x, y = p->y, face = face_of(p);
    double layer = layer_of(p);
    EXPECT(p, "texture(line, vec3(U.x, 9, 0.5)), texture(lines, vec3(U.x, LAYER, 0.5))", PASSES(x, 0, 0, 1),
           PASSES(x, 0, layer, 1));
    EXPECT(p, "texture(plane, vec3(U, 0.5)), texture(planes, vec4(U, LAYER, 0.5))", PASSES(x, y, 0, 1),
           PASSES(x, y, layer, 1));
    EXPECT(p, "texture(cube, vec4(direction(), 0.5)), texture(cubes, vec4(direction(), LAYER), 0.5)",
           PASSES(x, y, face, 1), PASSES(x, y, FACES * layer + face, 1));
    EXPECT(p, "texture(plane, vec3(U, 0.5), v.z), texture(cube, vec4(direction(), 0.5), v.z)",
           PASSES(x / 2, y / 2, 0, 2), PASSES(x / 2, y / 2, face, 2));
    EXPECT(p, "textureOffset(plane, vec3(U, 0.5), ivec2(1, 2), v.z)", PASSES((x / 2 + 1) % 4, (y / 2 + 2) % 4, 0, 2));
    EXPECT(p, "textureProj(plane, vec4(U, 0.5, 1) * v.x), textureProjOffset(plane, vec4(U, 0.5, 1) * v.y, ivec2(3, 0))",
           PASSES(x, y, 0, 1), PASSES((x + 3) % 8, y, 0, 1));
    EXPECT(p, "textureGrad(planes, vec4(U, LAYER, 0.5), dFdx(U), dFdy(U))", PASSES(x, y, layer, 1));
    EXPECT(p, "textureGather(plane, U, 0.5)", PASSES(2 * x, 2 * y + 1, 0, 0), PASSES(2 * x + 1, 2 * y + 1, 0, 0),
           PASSES(2 * x + 1, 2 * y, 0, 0), PASSES(2 * x, 2 * y, 0, 0));
}

Test(sampling, comparisons)
{
    probe_once(
        draw_with_each_shape(SIM_D32F), FRAGMENT,
        "layout(binding = 0) uniform sampler1DShadow line; layout(binding = 1) uniform sampler2DShadow plane;\n"
        "layout(binding = 3) uniform samplerCubeShadow cube; layout(binding = 4) uniform sampler1DArrayShadow lines;\n"
        "layout(binding = 5) uniform sampler2DArrayShadow planes;\n"
        "layout(binding = 6) uniform samplerCubeArrayShadow cubes;\n" COORDINATES,
        compare_depths);
}

static void sample_separately(Probe *p)
{
    unsigned half_x = p->x / 2, half_y = p->y / 2;
    EXPECT(p, "texture(sampler2D(image, samplers[0]), U)", half_x, half_y, 0, 2);
    EXPECT(p, "through(image, samplers[int(v.z + 0.5)], U, 0.25).zw", 0, 1.25);
    EXPECT(p, "through(image, samplers[1], v.xy / 16 + 5 / 64.0, 0)", p->x + 1.25, p->y + 1.25, 0, 0);
}

Test(sampling, separate_samplers_and_filters)
{
    Draw *d = new_draw();
    bind_image(d, 0, SIM_SAMPLED_IMAGE, SIM_2D, SIM_RGBA32F);
    draw_bind(d, (SimResource){0, 1, 0, SIM_SAMPLER, .sampler = {.lod_bias = 1}});
    draw_bind(d, (SimResource){0, 1, 1, SIM_SAMPLER, .sampler = {.linear = true, .linear_mipmap = true}});
    probe_once(d, FRAGMENT,
               "layout(binding = 0) uniform texture2D image; layout(binding = 1) uniform sampler samplers[2];\n"
               "vec4 through(texture2D t, sampler s, vec2 at, float bias) { return texture(sampler2D(t, s), at, bias); "
               "}\n" COORDINATES,
               sample_separately);
}

/* Texel n of each image is n. */
static void fetch_samples(Probe *p)
{
    unsigned pixel = p->x + 8 * p->y;
    EXPECT_INT(p, "texelFetch(many, ivec2(v.yx), int(v.x) & 3).x, textureSamples(many), textureSize(many)",
               4 * (p->y + 8 * p->x) + p->x % 4, 4, 8, 8);
    EXPECT_INT(p, "texelFetch(layered, ivec3(v.xy, 1), 3).x, textureSize(layered)", 4 * (64 + pixel) + 3, 8, 8, 2);
    EXPECT_INT(p, "subpassLoad(attachments[0]).x, subpassLoad(attachments[1]).xw", pixel, pixel + 1, 1);
    EXPECT_INT(p, "subpassLoad(attached_samples, gl_SampleID).x, subpassLoad(attached_samples, 2).x",
               4 * pixel + p->sample, 4 * pixel + 2);
}

Test(sampling, multisampled_images_and_input_attachments)
{
    uint32_t texels[2 * 64 * 4];
    for (uint32_t i = 0; i < COUNT(texels); i++)
        texels[i] = i;
    const SimImage one = {SIM_2D, 8, 8, .samples = 1}, four = {SIM_2D, 8, 8, .samples = 4};
    const SimImage layered = {SIM_2D_ARRAY, 8, 8, .layers = 2, .samples = 4};
    Draw *d = new_draw();
    draw_set_samples(d, 4);
    draw_bind(d, (SimResource){0, 0, 0, SIM_COMBINED_IMAGE_SAMPLER, texels, 1024, SIM_R32UI, .image = four});
    draw_bind(d, (SimResource){0, 1, 0, SIM_COMBINED_IMAGE_SAMPLER, texels, 2048, SIM_R32UI, .image = layered});
    for (uint32_t i = 0; i < 2; i++)
        draw_bind(d, (SimResource){0, 2, i, SIM_INPUT_ATTACHMENT, texels + i, 256, SIM_R32UI, .image = one});
    draw_bind(d, (SimResource){0, 3, 0, SIM_INPUT_ATTACHMENT, texels, 1024, SIM_R32UI, .image = four});
    probe_once(d, FRAGMENT,
               "layout(location = 0) in vec4 v;\n"
               "layout(binding = 0) uniform usampler2DMS many; layout(binding = 1) uniform usampler2DMSArray layered;\n"
               "layout(binding = 2, input_attachment_index = 0) uniform usubpassInput attachments[2];\n"
               "layout(binding = 3, input_attachment_index = 2) uniform usubpassInputMS attached_samples;",
               fetch_samples);
}
