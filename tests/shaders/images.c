/*
 * Images of every dimension. The shader aims at the centre or corner of a texel that the operands choose, so the
 * expected value is a plain look-up.
 */
#include "tests/shaders/harness/script.h"

enum { LEVELS = 3, FACES = 6 };

typedef struct {
    const char *name;
    SimImage image;
    unsigned axes;          /* of offsets: 0 for a cube */
    const char *coordinate; /* from uv and layer */
    const char *texel;      /* from p and layer */
    const char *shadow;     /* from P, the coordinate, and ref */
} Dimension;

static const Dimension dimensions[] = {
    [SIM_1D] = {"1D", {SIM_1D, 16, 1, 1, 1, LEVELS, 1}, 1, "uv.x", "p.x", "vec3(P, 0.0, ref)"},
    [SIM_2D] = {"2D", {SIM_2D, 16, 8, 1, 1, LEVELS, 1}, 2, "uv.xy", "p.xy", "vec3(P, ref)"},
    [SIM_3D] = {"3D", {SIM_3D, 16, 4, 8, 1, LEVELS, 1}, 3, "uv", "p", NULL},
    [SIM_CUBE] = {"Cube",
                  {SIM_CUBE, 8, 8, 1, FACES, LEVELS, 1},
                  0,
                  "toward(layer, uv.xy)",
                  "ivec3(p.xy, layer)",
                  "vec4(P, ref)"},
    [SIM_1D_ARRAY] = {"1DArray",
                      {SIM_1D_ARRAY, 16, 1, 1, 3, LEVELS, 1},
                      1,
                      "vec2(uv.x, layer + nudge)",
                      "ivec2(p.x, layer)",
                      "vec3(P, ref)"},
    [SIM_2D_ARRAY] = {"2DArray",
                      {SIM_2D_ARRAY, 16, 8, 1, 3, LEVELS, 1},
                      2,
                      "vec3(uv.xy, layer + nudge)",
                      "ivec3(p.xy, layer)",
                      "vec4(P, ref)"},
    [SIM_CUBE_ARRAY] = {"CubeArray",
                        {SIM_CUBE_ARRAY, 8, 8, 1, 2 * FACES, LEVELS, 1},
                        0,
                        "vec4(toward(layer % 6, uv.xy), layer / 6 + nudge)",
                        "ivec3(p.xy, layer)",
                        "P, ref"},
};

static const char cube_functions[] =
    "const mat3 faces[6] = {mat3(0, 0, -1, 0, -1, 0, 1, 0, 0), mat3(0, 0, 1, 0, -1, 0, -1, 0, 0),\n"
    "    mat3(1, 0, 0, 0, 0, 1, 0, 1, 0), mat3(1, 0, 0, 0, 0, -1, 0, -1, 0),\n"
    "    mat3(1, 0, 0, 0, -1, 0, 0, 0, 1), mat3(-1, 0, 0, 0, -1, 0, 0, 0, -1)};\n"
    "vec3 toward(int face, vec2 uv) { return faces[face] * vec3(uv * 2.0 - 1.0, 1.0) * 3.0; }";

/* A bound image, and a place in it. */
typedef struct {
    const Dimension *dimension;
    uint32_t *words;
    unsigned components;
    bool repeat;
    int level, layer, p[3];
} Place;

static int extent(const Place *place, unsigned axis)
{
    const SimImage *image = &place->dimension->image;
    uint32_t size = (uint32_t[]){image->width, image->height, image->depth}[axis] >> place->level;
    return size ? (int)size : 1;
}

static uint32_t *texel(Place place, int dx, int dy, int dz)
{
    int index = place.layer, first = 0, offsets[] = {dx, dy, dz};
    for (unsigned axis = 3; axis-- > 0;) {
        int size = extent(&place, axis), at = place.p[axis] + offsets[axis];
        index = index * size + (place.repeat ? at & (size - 1) : at < 0 ? 0 : at < size ? at : size - 1);
    }
    while (place.level-- > 0)
        first += extent(&place, 0) * extent(&place, 1) * extent(&place, 2) * (int)place.dimension->image.layers;
    return place.words + (first + index) * place.components;
}

static void expect_texel(Script *s, const char *expression, const uint32_t *words)
{
    expect_float(s, expression, bits_float(words[0]), bits_float(words[1]), bits_float(words[2]), bits_float(words[3]));
}

/*
 * Binds the image of the test's dimension as `t`, and sets the shader's level, layer, size, p, uv and P to a texel
 * that is at least `margin` short of the far edges.
 */
static Place choose_place(Script *s, SimResource resource, const char *type, uint32_t levels, int margin)
{
    const Dimension *dimension = s->row;
    resource.image = dimension->image;
    resource.image.levels = resource.type == SIM_STORAGE_IMAGE ? 1 : LEVELS;
    Place place = {dimension,
                   script_bind(s, resource),
                   resource.format == SIM_D32F ? 1 : 4,
                   resource.sampler.repeat,
                   (int)(s->in.a % levels),
                   (int)(s->in.a / 4 % dimension->image.layers),
                   {0}};
    for (unsigned axis = 0; axis < 3; axis++)
        place.p[axis] =
            (int)((uint32_t[]){s->in.b, s->in.c, s->in.d}[axis] % (uint32_t)fmax(extent(&place, axis) - margin, 1));

    const SimImage *image = &dimension->image;
    script_declare(s, cube_functions);
    script_declare(s, script_text(s, "layout(binding = 0) %s%s%s t;", type, dimension->name,
                                  resource.format == SIM_D32F ? "Shadow" : ""));
    script_line(s, script_text(s, "int level = int(a %% %uu), layer = int(a / 4u %% %uu);", levels, image->layers));
    script_line(
        s,
        script_text(
            s,
            "ivec3 size = max(ivec3(%u, %u, %u) >> level, 1), p = ivec3(uvec3(b, c, d) %% uvec3(max(size - %d, 1)));",
            image->width, image->height, image->depth, margin));
    script_line(s, "vec3 uv = (vec3(p) + 0.5) / vec3(size); float nudge = x * 0.1;");
    script_line(s, script_text(s, "#define P %s\n#define TEXEL %s", dimension->coordinate, dimension->texel));
    return place;
}

/* Defines OFFSET, and the gradients STEEP, which spans one texel of the level on the last axis, and FLAT. */
static void define_steps(Script *s, const Dimension *dimension)
{
    static const char *const texts[] = {
        /* A cube's gradient may lean toward the texel, which changes nothing. */
        "#define STEEP faces[layer % 6][1] * 6.0 / size.y + toward(layer % 6, uv.xy) * 0.5\n#define FLAT vec3(0.0)",
        "#define STEEP 1.0 / size.x\n#define FLAT 0.001\n#define OFFSET -3",
        "#define STEEP vec2(0.0, 1.0 / size.y)\n#define FLAT vec2(0.001, 0.0)\n#define OFFSET ivec2(-3, 2)",
        "#define STEEP vec3(0.0, 0.0, 1.0 / size.z)\n#define FLAT vec3(0.001)\n#define OFFSET ivec3(-3, 2, -1)",
    };
    script_line(s, texts[dimension->axes]);
}

static void expect_size(Script *s, const char *expression, const Place *place)
{
    const Dimension *dimension = place->dimension;
    unsigned count = dimension->axes ? dimension->axes : 2, per_layer = dimension->axes ? 1 : FACES;
    double want[] = {extent(place, 0), extent(place, 1), extent(place, 2)};
    uint32_t layers = dimension->image.layers / per_layer;
    if (layers > 1)
        want[count++] = layers;
    script_expect(s, expression, KIND_INT, 0, want, count);
}

static void sample(Script *s)
{
    SimResource resource = {.type = SIM_COMBINED_IMAGE_SAMPLER, .format = SIM_RGBA32F, .sampler.repeat = true};
    Place place = choose_place(s, resource, "uniform sampler", LEVELS, 0);
    const Dimension *dimension = place.dimension;
    const uint32_t *here = texel(place, 0, 0, 0), *moved = texel(place, -3, 2, -1);
    define_steps(s, dimension);
    expect_size(s, "textureSize(t, level)", &place);
    expect_int(s, "textureQueryLevels(t)", LEVELS);
    expect_texel(s, "textureLod(t, P, level)", here);
    expect_float(s, "textureLod(t, P, level + 0.25).wy", bits_float(here[3]), bits_float(here[1]));
    expect_texel(s, "textureGrad(t, P, STEEP, FLAT)", here);
    expect_texel(s, "textureGrad(t, P, FLAT, STEEP)", here);
    script_if(s, "level == 0", place.level == 0);
    expect_texel(s, "textureLod(t, P, 0.0)", here);
    script_end_if(s);
    if (!dimension->axes)
        return;

    expect_texel(s, "textureLodOffset(t, P, level, OFFSET)", moved);
    expect_texel(s, "textureGradOffset(t, P, STEEP, FLAT, OFFSET)", moved);
    expect_texel(s, "texelFetch(t, TEXEL, level)", here);
    script_line(s, "p -= ivec3(-3, 2, -1);");
    expect_texel(s, "texelFetchOffset(t, TEXEL, level, OFFSET)", here);
    if (dimension->image.layers > 1) {
        script_line(s, "layer = y < 0.0 ? -2 : 9;");
        place.layer = s->in.y < 0 ? 0 : 2;
        expect_texel(s, "textureLod(t, P, level)", texel(place, 0, 0, 0));
        return;
    }
    script_line(s, script_text(s, "#define PROJECTED vec%u(P * w, w)", dimension->axes + 1));
    expect_texel(s, "textureProjLod(t, PROJECTED, level)", here);
    expect_texel(s, "textureProjLodOffset(t, PROJECTED, level, OFFSET)", moved);
    expect_texel(s, "textureProjGradOffset(t, PROJECTED, STEEP, FLAT, OFFSET)", moved);
}

static const char reference_line[] = "float ref = (float(d % 16u) + 0.5) / 16.0;";

static bool passes(const Script *s, const uint32_t *depth)
{
    return (s->in.d % 16 + 0.5) / 16 < bits_float(*depth);
}

static void compare(Script *s)
{
    SimResource resource = {.type = SIM_COMBINED_IMAGE_SAMPLER, .format = SIM_D32F, .sampler.compare = SIM_LESS};
    Place place = choose_place(s, resource, "uniform sampler", LEVELS, 0);
    const Dimension *dimension = place.dimension;
    bool here = passes(s, texel(place, 0, 0, 0)), moved = passes(s, texel(place, -3, 2, 0));
    script_line(s, reference_line);
    define_steps(s, dimension);
    script_line(s, script_text(s, "#define SHADOW %s", dimension->shadow));

    /* GLSL has only some of the forms for each dimension. */
    SimDim dim = dimension->image.dim;
    script_if(s, "level == 0", place.level == 0);
    expect_float(s, "texture(t, SHADOW)", here);
    script_end_if(s);
    if (dim != SIM_CUBE_ARRAY)
        expect_float(s, "textureGrad(t, SHADOW, STEEP, FLAT)", here);
    if (dimension->axes)
        expect_float(s, "textureGradOffset(t, SHADOW, FLAT, STEEP, OFFSET)", moved);
    if (dimension->axes && dim != SIM_2D_ARRAY)
        expect_float(s, "vec2(textureLod(t, SHADOW, level), textureLodOffset(t, SHADOW, level, OFFSET))", here, moved);
    if (dim == SIM_1D || dim == SIM_2D)
        expect_float(s, "textureProjLod(t, vec4(SHADOW, 1.0) * w, level)", here);
}

/* The four texels of a gather, in its order. */
static const int footprint[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};

/* A gather reads `component`, or compares with `ref` if that is -1. */
static void expect_gather(Script *s, const char *expression, Place place, const int offsets[4][2], int dx, int dy,
                          int component)
{
    double want[4];
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t *words = texel(place, offsets[i][0] + dx, offsets[i][1] + dy, 0);
        want[i] = component < 0 ? passes(s, words) : words[component];
    }
    script_expect(s, expression, component < 0 ? KIND_FLOAT : KIND_UINT, 0, want, 4);
}

static void gather_from(Script *s, bool shadow)
{
    static const int scattered[4][2] = {{-8, 7}, {3, 0}, {0, -2}, {1, 5}};
    SimResource resource = {.type = SIM_COMBINED_IMAGE_SAMPLER,
                            .format = shadow ? SIM_D32F : SIM_RGBA32UI,
                            .sampler = {.repeat = !shadow, .compare = shadow ? SIM_LESS : SIM_NEVER}};
    Place place = choose_place(s, resource, shadow ? "uniform sampler" : "uniform usampler", 1, 1);
    script_line(s, reference_line);
    script_line(s, "uv = (vec3(p) + 1.0) / vec3(size);");
    if (shadow)
        expect_gather(s, "textureGather(t, P, ref)", place, footprint, 0, 0, -1);
    for (int component = 0; component < 4 && !shadow; component++)
        expect_gather(s, script_text(s, "textureGather(t, P, %d)", component), place, footprint, 0, 0, component);
    if (!place.dimension->axes)
        return;

    int component = shadow ? -1 : 2;
    script_line(s, shadow ? "#define WITH(offset) t, P, ref, offset" : "#define WITH(offset) t, P, offset, 2");
    script_line(s, "const ivec2 scattered[4] = {{-8, 7}, {3, 0}, {0, -2}, {1, 5}};");
    expect_gather(s, "textureGatherOffset(WITH(ivec2(-5, 3)))", place, footprint, -5, 3, component);
    expect_gather(s, "textureGatherOffset(WITH(ivec2(y, z)))", place, footprint, (int)s->in.y, (int)s->in.z, component);
    expect_gather(s, "textureGatherOffsets(WITH(scattered))", place, scattered, 0, 0, component);
}

static void gather(Script *s)
{
    gather_from(s, false);
}

static void gather_and_compare(Script *s)
{
    gather_from(s, true);
}

static void load_and_store(Script *s)
{
    SimResource resource = {.type = SIM_STORAGE_IMAGE, .format = SIM_RGBA32F};
    Place place = choose_place(s, resource, "layout(rgba32f) readonly uniform image", 1, 0);
    expect_size(s, "imageSize(t)", &place);
    expect_texel(s, "imageLoad(t, TEXEL)", texel(place, 0, 0, 0));

    resource.binding = 1;
    resource.image = place.dimension->image;
    resource.image.levels = 1;
    uint32_t *out = script_bind(s, resource);
    script_declare(s, script_text(s, "layout(binding = 1) writeonly uniform image%s written;", place.dimension->name));
    script_line(
        s, "int n = int(id), area = size.x * size.y; p = ivec3(n % size.x, n / size.x % size.y, n / area % size.z);");
    script_line(
        s, script_text(s, "layer = n / area / size.z; if (layer < %u) imageStore(written, TEXEL, vec4(x, y, z, w));",
                       resource.image.layers));
    if (s->id < resource.image.width * resource.image.height * resource.image.depth * resource.image.layers)
        memcpy(out + 4 * s->id, (float[]){s->in.x, s->in.y, s->in.z, s->in.w}, 16);
}

#define IMAGE_TEST(script, name, dim)                             \
    Test(images, script##_##name)                                 \
    {                                                             \
        shader_check(&(Shader){script, .row = &dimensions[dim]}); \
    }
#define FOR_SURFACES(script)                   \
    IMAGE_TEST(script, 2d, SIM_2D)             \
    IMAGE_TEST(script, 2d_array, SIM_2D_ARRAY) \
    IMAGE_TEST(script, cube, SIM_CUBE)         \
    IMAGE_TEST(script, cube_array, SIM_CUBE_ARRAY)
#define FOR_LINES(script)          \
    IMAGE_TEST(script, 1d, SIM_1D) \
    IMAGE_TEST(script, 1d_array, SIM_1D_ARRAY)

FOR_LINES(sample)
FOR_SURFACES(sample)
IMAGE_TEST(sample, 3d, SIM_3D)
FOR_LINES(compare)
FOR_SURFACES(compare)
FOR_SURFACES(gather)
FOR_SURFACES(gather_and_compare)
FOR_LINES(load_and_store)
FOR_SURFACES(load_and_store)
IMAGE_TEST(load_and_store, 3d, SIM_3D)
