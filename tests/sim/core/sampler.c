/*
 * Filtering, as Vulkan defines it, at the hardware's precision: a position within a texel and a level of detail each
 * have 8 fractional bits. Anisotropy is not modelled.
 */
#include "tests/sim/core/sampler.h"

#include <math.h>

enum { FRACTION_BITS = 8, ONE = 1 << FRACTION_BITS };

typedef enum {
    WRAP_REPEAT = 0,
    WRAP_MIRROR = 1,
    WRAP_EDGE = 2,
    WRAP_MIRROR_ONCE = 3,
    WRAP_BORDER = 6,
    WRAP_MIRROR_ONCE_BORDER = 7
} Wrap;
typedef enum { MIP_NONE, MIP_NEAREST, MIP_LINEAR } MipFilter;

typedef struct {
    Wave *wave;
    const Surface *surface;
    const uint32_t *sampler;
    const Lookup *lookup;
} Filter;

/* The texels around a position: the first, and how far the position is toward the next on each axis. */
typedef struct {
    TexelIndex first;
    double toward[3];
} Footprint;

float sim_level_of_detail(const Surface *surface, const float along_x[3], const float along_y[3])
{
    double x = 0, y = 0;
    for (unsigned axis = 0; axis < sim_dims[surface->dim].axes; axis++) {
        x = hypot(x, (double)along_x[axis] * sim_extent(surface, 0, axis));
        y = hypot(y, (double)along_y[axis] * sim_extent(surface, 0, axis));
    }
    return (float)log2(fmax(x, y));
}

/* The direction of a point on a cube's face, at the distance `major` from its centre. */
static void cube_direction(unsigned face, float s, float t, float major, float direction[3])
{
    const float directions[6][3] = {{major, -t, -s}, {-major, -t, s}, {s, major, t},
                                    {s, -major, -t}, {s, -t, major},  {-s, -t, -major}};
    memcpy(direction, directions[face], sizeof directions[face]);
}

static unsigned face_of(const Lookup *lookup)
{
    return (unsigned)least(sim_to_integer(floor(lookup->layer + 0.5), INT32_MIN, INT32_MAX) & 7, 5);
}

/* Where the lookup's direction meets the plane of another face. It never does if it points away. */
static void project_onto_face(const Lookup *lookup, unsigned face, float at[2])
{
    float direction[3], along[3] = {0};
    cube_direction(face_of(lookup), lookup->at[0] - 1.5F, lookup->at[1] - 1.5F, 0.5F, direction);
    for (unsigned i = 0; i < 3; i++) {
        float axis[3];
        cube_direction(face, i == 0, i == 1, i == 2, axis);
        along[i] = axis[0] * direction[0] + axis[1] * direction[1] + axis[2] * direction[2];
    }
    for (unsigned i = 0; i < 2; i++)
        at[i] = along[2] > 0 ? 0.5F * along[i] / along[2] + 1.5F : INFINITY;
}

float sim_quad_level_of_detail(const Surface *surface, const Lookup corners[3])
{
    float along[2][3];
    for (unsigned i = 0; i < 2; i++) {
        memcpy(along[i], corners[i + 1].at, sizeof along[i]);
        if (surface->dim == DIM_CUBE && face_of(&corners[i + 1]) != face_of(corners))
            project_onto_face(&corners[i + 1], face_of(corners), along[i]);
        for (unsigned axis = 0; axis < 3; axis++)
            along[i][axis] -= corners->at[axis];
    }
    return sim_level_of_detail(surface, along[0], along[1]);
}

static bool truncates(const Filter *filter)
{
    return bit(filter->sampler[0], 27);
}

static int64_t to_fixed(double value, bool truncate)
{
    return sim_to_integer(floor(value * ONE + (truncate ? 0 : 0.5)), -(INT64_C(1) << 40), INT64_C(1) << 40);
}

/* The hardware does not round a layer to even, as Vulkan does: the shader must. */
static uint32_t layer_of(const Filter *filter)
{
    const Surface *surface = filter->surface;
    int64_t layer = sim_to_integer(floor(filter->lookup->layer + (truncates(filter) ? 0 : 0.5)), INT32_MIN, INT32_MAX);
    if (surface->dim != DIM_CUBE)
        return (uint32_t)confine(layer, 0, surface->layers - 1);
    return (uint32_t)(6 * confine(layer >> 3, 0, surface->layers / 6 - 1) + least(layer & 7, 5));
}

static Footprint footprint_of(const Filter *filter, unsigned level, bool linear)
{
    const Surface *surface = filter->surface;
    const Lookup *lookup = filter->lookup;
    bool cube = surface->dim == DIM_CUBE, unnormalised = lookup->unnormalised || bit(filter->sampler[0], 15);
    Footprint footprint = {.first = {.level = level, .layer = layer_of(filter)}};

    for (unsigned axis = 0; axis < sim_dims[surface->dim].axes; axis++) {
        uint32_t extent = sim_extent(surface, level, axis);
        double position = cube ? fmin(fmax(lookup->at[axis] - 1.0, 0), 1) : lookup->at[axis];
        int64_t fixed =
            to_fixed(unnormalised ? position : position * extent, truncates(filter)) - (linear ? ONE / 2 : 0);
        int64_t texel = (fixed >> FRACTION_BITS) + lookup->offsets[axis];
        footprint.first.at[axis] = cube ? confine(texel, linear ? -1 : 0, extent - 1) : texel;
        footprint.toward[axis] = linear ? (double)(fixed & (ONE - 1)) / ONE : 0;
    }
    return footprint;
}

/* A border leaves the index outside the image. */
static int64_t wrap(const Filter *filter, unsigned axis, int64_t index, int64_t extent)
{
    Wrap mode = (Wrap)field(filter->sampler[0], 3 * axis + 2, 3 * axis);
    int64_t folded = (index % (2 * extent) + 2 * extent) % (2 * extent);
    switch (mode) {
    case WRAP_REPEAT: return folded % extent;
    case WRAP_MIRROR: return least(folded, 2 * extent - 1 - folded);
    case WRAP_EDGE: return confine(index, 0, extent - 1);
    case WRAP_MIRROR_ONCE: return least(greatest(index, -1 - index), extent - 1);
    case WRAP_BORDER: return index;
    case WRAP_MIRROR_ONCE_BORDER: return greatest(index, -1 - index);
    }
    sim_fail(filter->wave->machine, "the sampler has addressing mode %d, which is not modelled", mode);
}

static Texel border_colour(const Filter *filter)
{
    static const uint32_t selects[] = {00000, 01000, 01111}; /* transparent black, opaque black, opaque white */
    unsigned type = field(filter->sampler[3], 31, 30);
    if (type >= COUNT_OF(selects))
        sim_fail(filter->wave->machine, "custom border colours are not modelled");
    return sim_select_channels(&filter->surface->format, selects[type], (Texel){0});
}

/* The bits of a comparison, in Vulkan's order, stand for less, equal and greater. */
static bool passes(unsigned comparison, float reference, float depth)
{
    if (isunordered(reference, depth))
        return bit(comparison, 0) && bit(comparison, 2);
    return bit(comparison, reference < depth ? 0 : reference == depth ? 1 : 2);
}

static Texel read_texel(const Filter *filter, TexelIndex index)
{
    const Surface *surface = filter->surface;
    Texel texel = sim_contains(surface, index)
                      ? sim_load_texel(filter->wave, &surface->format, sim_texel_address(surface, index))
                      : border_colour(filter);

    if (filter->lookup->compares) {
        float reference = filter->lookup->reference;
        if (surface->format.number == NUMBER_UNORM)
            reference = fminf(fmaxf(reference, 0), 1);
        texel.channels[0] = as_bits(passes(field(filter->sampler[0], 14, 12), reference, as_float(texel.channels[0])));
    }
    return texel;
}

static Texel blend(const Texel *texels, const double *weights, unsigned count)
{
    Texel blended;
    for (unsigned channel = 0; channel < 4; channel++) {
        double sum = -0.0;
        for (unsigned i = 0; i < count; i++)
            sum += weights[i] * as_float(texels[i].channels[channel]);
        blended.channels[channel] = as_bits((float)sum);
    }
    return count == 1 ? texels[0] : blended;
}

/* Folds a texel that lies just off one edge of a face onto the face beside it. Distances are in half texels. */
static TexelIndex cross_edge(TexelIndex index, int64_t extent)
{
    float size = (float)extent, major = size - 1;
    float s = (float)confine(2 * index.at[0] + 1 - extent, -extent, extent);
    float t = (float)confine(2 * index.at[1] + 1 - extent, -extent, extent);
    float direction[3];
    cube_direction(index.layer % 6, s, t, major, direction);

    CubeCoordinates folded = sim_cube(direction[0], direction[1], direction[2]);
    index.layer += (uint32_t)folded.face - index.layer % 6;
    index.at[0] = (int64_t)(folded.s + major) / 2;
    index.at[1] = (int64_t)(folded.t + major) / 2;
    return index;
}

static Texel read_cube_texel(const Filter *filter, TexelIndex index)
{
    int64_t extent = sim_extent(filter->surface, index.level, 0);
    TexelIndex inner = index;
    for (unsigned axis = 0; axis < 2; axis++)
        inner.at[axis] = confine(index.at[axis], 0, extent - 1);

    bool off_s = inner.at[0] != index.at[0], off_t = inner.at[1] != index.at[1];
    if (!off_s || !off_t)
        return read_texel(filter, off_s || off_t ? cross_edge(index, extent) : index);

    /* Only three texels meet at a corner. The fourth is their mean. */
    TexelIndex beside = inner, above = inner;
    beside.at[0] = index.at[0];
    above.at[1] = index.at[1];
    Texel three[] = {read_texel(filter, inner), read_texel(filter, cross_edge(beside, extent)),
                     read_texel(filter, cross_edge(above, extent))};
    return blend(three, (double[]){1.0 / 3, 1.0 / 3, 1.0 / 3}, is_integer(&filter->surface->format) ? 1 : 3);
}

/* Bit n of `corner` steps to the next texel on axis n. */
static Texel read_corner(const Filter *filter, const Footprint *footprint, unsigned corner)
{
    const Surface *surface = filter->surface;
    TexelIndex index = footprint->first;
    for (unsigned axis = 0; axis < sim_dims[surface->dim].axes; axis++) {
        index.at[axis] += bit(corner, axis);
        if (surface->dim != DIM_CUBE)
            index.at[axis] = wrap(filter, axis, index.at[axis], sim_extent(surface, index.level, axis));
    }
    return surface->dim == DIM_CUBE ? read_cube_texel(filter, index) : read_texel(filter, index);
}

static Texel sample_level(const Filter *filter, unsigned level, bool linear)
{
    Footprint footprint = footprint_of(filter, level, linear);
    Texel texels[8] = {0};
    double weights[8] = {0};
    unsigned count = 0;

    for (unsigned corner = 0; corner < 8; corner++) {
        double weight = 1;
        for (unsigned axis = 0; axis < 3; axis++)
            weight *= bit(corner, axis) ? footprint.toward[axis] : 1 - footprint.toward[axis];
        if (weight > 0) {
            texels[count] = read_corner(filter, &footprint, corner);
            weights[count++] = weight;
        }
    }
    return blend(texels, weights, count);
}

/* In fixed point. */
static int64_t biased_level(const Filter *filter)
{
    return to_fixed((double)filter->lookup->level + filter->lookup->bias, false) + sign_extend(filter->sampler[2], 14);
}

static int64_t level_of(const Filter *filter)
{
    const uint32_t *sampler = filter->sampler;
    int64_t level = greatest(biased_level(filter), to_fixed(filter->lookup->min_level, false));
    return confine(level, field(sampler[1], 11, 0), field(sampler[1], 23, 12));
}

static int64_t existing_level(const Filter *filter, int64_t level, MipFilter mip_filter)
{
    if (mip_filter == MIP_NONE)
        return 0;
    level = least(level, (int64_t)(filter->surface->levels - 1) * ONE);
    return mip_filter == MIP_NEAREST ? (level + ONE / 2) / ONE * ONE : level;
}

static Filter start_filter(Wave *wave, const Surface *surface, const uint32_t *sampler, const Lookup *lookup)
{
    if (field(sampler[0], 11, 9) != 0 || bit(sampler[2], 21) || bit(sampler[2], 23) || field(sampler[2], 27, 26) == 3)
        sim_fail(wave->machine, "%08x %08x %08x %08x is no sampler descriptor, or an anisotropic one", sampler[0],
                 sampler[1], sampler[2], sampler[3]);
    if (surface->dim == DIM_CUBE && (surface->layers % 6 != 0 || surface->extent[0] != surface->extent[1]))
        sim_fail(wave->machine, "a cube needs square faces, six to a cube");
    return (Filter){wave, surface, sampler, lookup};
}

/* No source says what a quad without extent has as its level of detail, so it gets one that Vulkan forbids. */
Texel sim_query_level(Wave *wave, const Surface *surface, const uint32_t sampler[4], const Lookup *lookup)
{
    Filter filter = start_filter(wave, surface, sampler, lookup);
    int64_t read = existing_level(&filter, level_of(&filter), (MipFilter)field(sampler[2], 27, 26));
    int64_t computed = lookup->level == -INFINITY ? 0 : biased_level(&filter);
    return (Texel){
        {as_bits((float)read / ONE), as_bits((float)computed / ONE), sim_junk(wave->machine), sim_junk(wave->machine)}};
}

Texel sim_sample(Wave *wave, const Surface *surface, const uint32_t sampler[4], const Lookup *lookup)
{
    Filter filter = start_filter(wave, surface, sampler, lookup);
    int64_t level = level_of(&filter);
    bool linear = bit(sampler[2], level > 0 ? 22 : 20);
    level = existing_level(&filter, level, (MipFilter)field(sampler[2], 27, 26));

    Texel texels[2] = {sample_level(&filter, level / ONE, linear)};
    double toward = (double)(level % ONE) / ONE;
    if (toward > 0)
        texels[1] = sample_level(&filter, level / ONE + 1, linear);
    Texel texel = blend(texels, (double[]){1 - toward, toward}, toward > 0 ? 2 : 1);
    return sim_select_channels(&surface->format, surface->selects, texel);
}

Texel sim_gather(Wave *wave, const Surface *surface, const uint32_t sampler[4], const Lookup *lookup, unsigned channel)
{
    static const unsigned corners[] = {2, 3, 1, 0}; /* anticlockwise from the lower left */
    Filter filter = start_filter(wave, surface, sampler, lookup);
    int64_t level = existing_level(&filter, level_of(&filter), field(sampler[2], 27, 26) ? MIP_NEAREST : MIP_NONE);
    Footprint footprint = footprint_of(&filter, level / ONE, true);

    Texel gathered;
    for (unsigned i = 0; i < 4; i++) {
        Texel texel = read_corner(&filter, &footprint, corners[i]);
        gathered.channels[i] = sim_select_channels(&surface->format, surface->selects, texel).channels[channel];
    }
    return gathered;
}
