/* Image descriptors, and where a texel lies. */
#include "tests/sim/core/surface.h"

/* In a tiled image, the address bits within a block only permute its banks. */
static uint64_t base_address(const uint32_t *d)
{
    enum { FIRST_PERMUTED = 16, FIRST_SMALL = 20, LAST_SMALL = 23, FIRST_LARGE = 28 };
    unsigned tiling = field(d[3], 24, 20);
    unsigned block_bits = tiling < FIRST_PERMUTED ? 8 : tiling >= FIRST_SMALL && tiling <= LAST_SMALL ? 12 : 16;
    block_bits += tiling >= FIRST_LARGE ? 2 : 0;
    return (d[0] | (uint64_t)field(d[1], 7, 0) << 32) << 8 & ~low_bits(block_bits);
}

Surface sim_surface(Machine *machine, const uint32_t descriptor[8])
{
    const uint32_t *d = descriptor;
    const Features *features = sim_features(machine);
    Dim dim = (Dim)field(d[3], 30, 28);
    const DimShape *shape = &sim_dims[dim];
    uint32_t first_level = field(d[3], 15, 12), last_level = field(d[3], 19, 16);
    uint32_t first_layer = shape->layered ? field(d[4], 28, 16) : 0, last = field(d[4], 12, 0);

    if (!bit(d[3], 31) || field(d[2], 31, 28) != 8U * features->has_resource_level || first_level > last_level ||
        first_layer > last)
        sim_fail(machine, "%08x %08x %08x %08x %08x ... is not an image descriptor", d[0], d[1], d[2], d[3], d[4]);
    return (Surface){
        .address = base_address(d),
        .format = sim_format(machine, field(d[1], 19 + features->image_format_bits, 20)),
        .selects = field(d[3], 11, 0),
        .dim = dim,
        .extent = {(field(d[2], 11, 0) << 2 | field(d[1], 31, 30)) + 1, field(d[2], 27, 14) + 1,
                   dim == DIM_3D ? last + 1 : 1},
        .first_level = first_level,
        .levels = shape->multisampled ? 1 : last_level - first_level + 1,
        .first_layer = first_layer,
        .layers = shape->layered ? last - first_layer + 1 : 1,
        .samples = shape->multisampled ? 1U << last_level : 1,
    };
}

static uint32_t reduce(uint32_t extent, unsigned level)
{
    return (uint32_t)greatest(extent >> level, 1);
}

uint32_t sim_extent(const Surface *surface, unsigned level, unsigned axis)
{
    return reduce(surface->extent[axis], surface->first_level + level);
}

bool sim_contains(const Surface *surface, TexelIndex index)
{
    bool inside = index.level < surface->levels && index.layer < surface->layers && index.sample < surface->samples;
    for (unsigned axis = 0; inside && axis < 3; axis++)
        inside = index.at[axis] >= 0 && index.at[axis] < sim_extent(surface, index.level, axis);
    return inside;
}

uint64_t sim_texel_address(const Surface *surface, TexelIndex index)
{
    const uint32_t *extent = surface->extent;
    uint64_t texels_before = 0;
    for (unsigned level = 0; level < surface->first_level + index.level; level++)
        texels_before += (uint64_t)reduce(extent[0], level) * reduce(extent[1], level) * reduce(extent[2], level) *
                         (surface->first_layer + surface->layers);

    uint64_t texel = (uint64_t)surface->first_layer + index.layer;
    for (unsigned axis = 3; axis-- > 0;)
        texel = texel * sim_extent(surface, index.level, axis) + (uint64_t)index.at[axis];
    return surface->address + ((texels_before + texel) * surface->samples + index.sample) * surface->format.size;
}
