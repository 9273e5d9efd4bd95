/* Arrays of descriptors whose index differs between lanes, buffers as pointers, and null descriptors. */
#include "tests/shaders/harness/wide.h"

enum { CHOICES = 3, SIDE = 32, TEXELS = SIDE * SIDE };

/* Element i is i units longer or wider than the first. Returns the chosen one's model. */
static void *bind_array(Script *s, uint32_t binding, SimResourceType type, SimFormat format, uint32_t choice)
{
    bool is_image = type == SIM_STORAGE_IMAGE || type == SIM_SAMPLED_IMAGE || type == SIM_COMBINED_IMAGE_SAMPLER;
    void *models[CHOICES];
    for (uint32_t i = 0; i < CHOICES; i++) {
        SimResource resource = {0, binding, i, type, .format = format, .size = 4 * (TEXELS + i)};
        resource.image = is_image ? (SimImage){SIM_2D, SIDE, .height = SIDE + i} : resource.image;
        models[i] = script_bind(s, resource);
    }
    return models[choice];
}

static void buffers(Script *s)
{
    uint32_t choice = s->in.a % CHOICES, at = s->in.b % 64;
    uint32_t *storage = bind_array(s, 0, SIM_STORAGE_BUFFER, SIM_R32UI, choice);
    const uint32_t *uniform = bind_array(s, 1, SIM_UNIFORM_BUFFER, SIM_R32UI, choice);
    script_declare(s, "layout(binding = 0) buffer Storage { uint words[]; } storage[];\n"
                      "layout(binding = 1) uniform Uniform { uvec4 rows[16]; } uniforms[3];\n"
                      "#define CHOSEN(array) array[nonuniformEXT(a % 3u)]");
    script_line(s, "uint at = b % 64u;");
    expect_uint(s, "CHOSEN(uniforms).rows[at / 4u][at % 4u]", uniform[at]);
    expect_uint(s, "CHOSEN(uniforms).rows[2].yzw", uniform[9], uniform[10], uniform[11]);
    expect_int(s, "CHOSEN(storage).words.length()", TEXELS + choice);
    expect_uint(s, "atomicAdd(CHOSEN(storage).words[id], c)", storage[s->id]);
    storage[s->id] += s->in.c;

    script_line(s, "for (uint i = 0u; i < (d & 3u); i++) CHOSEN(storage).words[id] *= 3u;");
    for (uint32_t i = 0; i < (s->in.d & 3); i++)
        storage[s->id] *= 3;
}

SHADER_TEST(bindless, every_type_of_descriptor, WIDE_GLSL)
{
    buffers(s);
    uint32_t choice = s->in.a % CHOICES, at = s->in.b % 64, id = s->id;
    uint32_t *storage_texels = bind_array(s, 2, SIM_STORAGE_TEXEL_BUFFER, SIM_R32UI, choice);
    const float *uniform_texels = bind_array(s, 3, SIM_UNIFORM_TEXEL_BUFFER, SIM_R32F, choice);
    uint32_t *image = bind_array(s, 4, SIM_STORAGE_IMAGE, SIM_R32UI, choice);
    const float *texture = bind_array(s, 5, SIM_SAMPLED_IMAGE, SIM_R32F, choice);
    const float *combined = bind_array(s, 6, SIM_COMBINED_IMAGE_SAMPLER, SIM_R32F, choice);
    script_bind(s, (SimResource){1, 0, 0, .type = SIM_SAMPLER});
    script_bind(s, (SimResource){1, 0, 1, SIM_SAMPLER, .sampler.repeat = true});
    script_declare(s, "layout(binding = 2, r32ui) uniform uimageBuffer storage_texels[];\n"
                      "layout(binding = 3) uniform textureBuffer uniform_texels[];\n"
                      "layout(binding = 4, r32ui) uniform uimage2D images[3];\n"
                      "layout(binding = 5) uniform texture2D textures[];\n"
                      "layout(binding = 6) uniform sampler2D combined[];\n"
                      "layout(set = 1, binding = 0) uniform sampler samplers[];");
    script_line(s, "ivec2 own = ivec2(id % 32u, id / 32u); vec2 place = vec2((at % 32u + 0.5) / 32.0, 0.01);");

    expect_float(s, "texelFetch(CHOSEN(uniform_texels), int(at)).x", uniform_texels[at]);
    expect_uint(s, "imageAtomicXor(CHOSEN(storage_texels), int(id), c)", storage_texels[id]);
    storage_texels[id] ^= s->in.c;
    expect_uint(s, "imageLoad(CHOSEN(images), own).x", image[id]);
    script_line(s, "imageStore(CHOSEN(images), own, uvec4(d));");
    image[id] = s->in.d;
    expect_int(
        s, "ivec4(imageSize(CHOSEN(images)), textureSize(CHOSEN(combined), 0).y, textureSize(CHOSEN(uniform_texels)))",
        SIDE, SIDE + choice, SIDE + choice, TEXELS + choice);
    expect_float(s, "texelFetch(CHOSEN(textures), own, 0).x", texture[id]);
    expect_float(s,
                 "textureLod(nonuniformEXT(sampler2D(CHOSEN(textures), samplers[nonuniformEXT(c & 1u)])),"
                 " place + vec2(1, 0), 0.0).x",
                 texture[s->in.c & 1 ? at % SIDE : SIDE - 1]);
    script_if(s, "c < d", s->in.c < s->in.d);
    expect_float(s, "textureLod(CHOSEN(combined), place, 0.0).x", combined[at % SIDE]);
    expect_float(s, "textureGather(CHOSEN(combined), place + vec2(0.01, 0.02)).w", combined[at % SIDE]);
    script_end_if(s);
}

/* The simulator rejects any byte outside a buffer, and these end where the shader's own loads do. */
SHADER_TEST(bindless, buffers_as_pointers, WIDE_GLSL, .buffers_are_pointers = true)
{
    buffers(s);
    const uint32_t *three = script_bind(s, (SimResource){1, 0, 0, SIM_UNIFORM_BUFFER, .size = 12});
    const uint32_t *seven = script_bind(s, (SimResource){1, 1, .size = 28});
    const uint8_t *bytes = script_bind(s, (SimResource){1, 2, .size = 7});
    script_declare(s, "layout(set = 1, binding = 0) uniform Three { uvec3 three; };\n"
                      "layout(set = 1, binding = 1) readonly buffer Seven { uint seven[]; };\n"
                      "layout(set = 1, binding = 2) readonly buffer Bytes { u8vec4 head; u8vec3 tail; };");
    expect_uint(s, "three", three[0], three[1], three[2]);
    expect_uint(s, "uvec3(seven[0] ^ seven[1], seven[2] + seven[4], seven[5] - seven[6])", seven[0] ^ seven[1],
                seven[2] + seven[4], seven[5] - seven[6]);
    uint32_t from = s->in.c % 5;
    script_line(s, "uint from = c % 5u;");
    expect_uint(s, "uvec3(seven[from], seven[from + 1u], seven[from + 2u])", seven[from], seven[from + 1],
                seven[from + 2]);
    expect_uint(s, "seven[(from - 1u) + 1u] + seven[~from + 7u]", seven[from] + seven[6 - from]);
    script_line(s, "uint guarded = 1u; if (a < 7u) guarded = seven[a]; if (b == 12345u) guarded = seven[9];\n"
                   "for (uint i = 0u; i < uint(c == 12345u); i++) guarded += seven[7];");
    expect_uint(s, "guarded", s->in.a < 7 ? seven[s->in.a] : 1);
    expect_uint(s, "uvec4(head.w, tail)", bytes[3], bytes[4], bytes[5], bytes[6]);
}

SHADER_TEST(bindless, null_descriptors_read_as_zero_and_drop_writes, WIDE_GLSL)
{
    static const SimResourceType types[] = {
        SIM_STORAGE_BUFFER,         SIM_UNIFORM_BUFFER,         SIM_STORAGE_TEXEL_BUFFER,  SIM_STORAGE_IMAGE,
        SIM_COMBINED_IMAGE_SAMPLER, SIM_COMBINED_IMAGE_SAMPLER, SIM_COMBINED_IMAGE_SAMPLER};
    for (uint32_t binding = 0; binding < COUNT(types); binding++)
        script_bind(s, (SimResource){0, binding, 0, types[binding], .null = true});
    script_declare(s, "layout(binding = 0) buffer Storage { float single; uint64_t whole; uint words[]; };\n"
                      "layout(binding = 1) uniform Uniform { uvec4 table[4]; };\n"
                      "layout(binding = 2, r32ui) uniform uimageBuffer texels;\n"
                      "layout(binding = 3, r32f) uniform image2D image;\n"
                      "layout(binding = 4) uniform sampler2D flat_texture;\n"
                      "layout(binding = 5) uniform samplerCubeArray cubes;\n"
                      "layout(binding = 6) uniform sampler2DMS samples;");
    script_line(s, "words[id] = a; imageStore(texels, int(id), uvec4(b)); imageStore(image, ivec2(id), vec4(x));");
    expect_uint(s, "uvec4(words[a & 7u], table[b & 3u].y, table[0].x, imageLoad(texels, 0).x)", 0, 0, 0, 0);
    expect_float(s, "vec2(imageLoad(image, ivec2(0)).x, textureLod(flat_texture, vec2(x, y), 0.0).x)", 0, 0);
    expect_float(s, "vec2(atomicAdd(single, x), imageAtomicAdd(image, ivec2(0), y))", 0, 0);
    expect_long(s, "atomicAdd(whole, 1ul)", 0);
    expect_int(s, "ivec4(words.length(), imageSize(texels), imageSize(image))", 0, 0, 0, 0);
    expect_int(s, "ivec4(textureSize(cubes, 0), textureQueryLevels(flat_texture))", 0, 0, 0, 0);
    expect_int(s, "ivec3(textureSize(samples), textureSamples(samples))", 0, 0, 0);
}
