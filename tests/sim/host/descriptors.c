/* Packs descriptors field by field, as docs/abi.md lays them out. */
#include "tests/sim/host/descriptors.h"

#include "tests/sim/bits.h"
#include "tests/sim/chip.h"
#include "tests/sim/isa/floats.h"

enum { SELECT_X001 = 01004, SELECT_XYZW = 07654, RAW_BUFFER = 0x30016fac, RESOURCE_ALIGNMENT = 256 };

typedef struct {
    uint32_t code, size, selects;
} HostFormat;

static const HostFormat formats[SIM_FORMAT_COUNT] = {
    [SIM_R32UI] = {20, 4, SELECT_X001},    [SIM_R32I] = {21, 4, SELECT_X001},
    [SIM_R32F] = {22, 4, SELECT_X001},     [SIM_D32F] = {22, 4, SELECT_X001},
    [SIM_RGBA8] = {56, 4, SELECT_XYZW},    [SIM_RGBA32UI] = {75, 16, SELECT_XYZW},
    [SIM_RGBA32I] = {76, 16, SELECT_XYZW}, [SIM_RGBA32F] = {77, 16, SELECT_XYZW},
};

bool sim_is_writable(SimResourceType type)
{
    return type == SIM_STORAGE_BUFFER || type == SIM_STORAGE_TEXEL_BUFFER || type == SIM_STORAGE_IMAGE ||
           type == SIM_STORAGE_BUFFER_DYNAMIC;
}

bool sim_is_dynamic(SimResourceType type)
{
    return type == SIM_STORAGE_BUFFER_DYNAMIC || type == SIM_UNIFORM_BUFFER_DYNAMIC;
}

uint32_t sim_texel_size(SimFormat format)
{
    return formats[format].size;
}

static _Noreturn void reject(Machine *machine, const SimResource *resource, const char *problem)
{
    sim_fail(machine, "set %u binding %u: %s", resource->set, resource->binding, problem);
}

static HostFormat format_of(Machine *machine, const SimResource *resource)
{
    if (resource->format >= SIM_FORMAT_COUNT)
        reject(machine, resource, "unknown format");
    return formats[resource->format];
}

uint64_t sim_map_resource(Machine *machine, const SimResource *resource)
{
    if (!resource->data && resource->size > 0)
        reject(machine, resource, "it has a size but no data");

    char name[48];
    snprintf(name, sizeof name, "set %u binding %u", resource->set, resource->binding);
    bool writable = sim_is_writable(resource->type);
    return sim_map(machine, resource->data, resource->size, RESOURCE_ALIGNMENT, writable, name)->address;
}

static uint32_t resource_level(const Machine *machine, unsigned place)
{
    return (uint32_t)sim_features(machine)->has_resource_level << place;
}

void sim_describe_elements(const Machine *machine, uint64_t address, uint32_t stride, uint32_t count, uint32_t format,
                           uint32_t selects, uint32_t descriptor[4])
{
    descriptor[0] = (uint32_t)address;
    descriptor[1] = (uint32_t)(address >> 32) | stride << 16;
    descriptor[2] = count;
    descriptor[3] = selects | sim_native_format(machine, format) << 12 | resource_level(machine, 24) | 1 << 28;
}

void sim_describe_buffer(Machine *machine, const SimResource *resource, uint64_t address, bool pointer,
                         uint32_t descriptor[4])
{
    if (resource->type == SIM_STORAGE_TEXEL_BUFFER || resource->type == SIM_UNIFORM_TEXEL_BUFFER) {
        HostFormat format = format_of(machine, resource);
        sim_describe_elements(machine, address, format.size, resource->size / format.size, format.code, format.selects,
                              descriptor);
        return;
    }

    uint32_t skipped = sim_is_dynamic(resource->type) ? resource->dynamic_offset : 0;
    if (skipped > resource->size || skipped % 4 != 0)
        reject(machine, resource, "the dynamic offset is misaligned, or past the end");
    descriptor[0] = (uint32_t)address;
    descriptor[1] = (uint32_t)(address >> 32);
    descriptor[2] = (uint32_t)resource->size - skipped;
    descriptor[3] = pointer ? sim_junk(machine) | UINT32_C(1) << 31 : RAW_BUFFER | resource_level(machine, 24);
}

SimImage sim_checked_shape(Machine *machine, const SimResource *resource)
{
    SimImage image = resource->image;
    uint32_t *counts[] = {&image.width, &image.height, &image.depth, &image.layers, &image.levels, &image.samples};
    static const uint32_t limits[] = {16384, 16384, 8192, 8192, 15, 16};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        *counts[i] += *counts[i] == 0;
        if (*counts[i] > limits[i])
            reject(machine, resource, "the image is larger than a descriptor can say");
    }

    if (resource->type == SIM_INPUT_ATTACHMENT && image.dim == SIM_2D)
        image.dim = SIM_2D_ARRAY;
    bool can_multisample = (image.dim == SIM_2D || image.dim == SIM_2D_ARRAY) && image.levels == 1;
    if (image.dim >= SIM_DIM_COUNT || (image.samples > 1 && !can_multisample) || image.samples & (image.samples - 1))
        reject(machine, resource, "no image has that shape");

    uint64_t texels = 0;
    for (unsigned level = 0; level < image.levels; level++)
        texels += (uint64_t)(greatest(image.width >> level, 1) * greatest(image.height >> level, 1) *
                             greatest(image.depth >> level, 1) * image.layers * image.samples);
    if (texels * format_of(machine, resource).size != resource->size)
        reject(machine, resource, "the size of the data does not match the image");
    return image;
}

static uint32_t image_type(const SimImage *image, bool storage)
{
    enum { TYPE_1D = 8, TYPE_2D, TYPE_3D, TYPE_CUBE, TYPE_1D_ARRAY, TYPE_2D_ARRAY, TYPE_MSAA, TYPE_MSAA_ARRAY };
    static const uint32_t types[SIM_DIM_COUNT] = {TYPE_1D,       TYPE_2D,       TYPE_3D,  TYPE_CUBE,
                                                  TYPE_1D_ARRAY, TYPE_2D_ARRAY, TYPE_CUBE};
    if (image->samples > 1)
        return image->dim == SIM_2D ? TYPE_MSAA : TYPE_MSAA_ARRAY;
    return storage && types[image->dim] == TYPE_CUBE ? TYPE_2D_ARRAY : types[image->dim];
}

void sim_describe_image(Machine *machine, const SimResource *resource, uint64_t address, uint32_t descriptor[8])
{
    SimImage image = sim_checked_shape(machine, resource);
    HostFormat format = format_of(machine, resource);
    uint32_t last_level = image.samples > 1 ? (uint32_t)__builtin_ctz(image.samples) : image.levels - 1;
    address >>= 8;

    descriptor[0] = (uint32_t)address;
    descriptor[1] = (uint32_t)(address >> 32) | sim_native_format(machine, format.code) << 20 | (image.width - 1) << 30;
    descriptor[2] = (image.width - 1) >> 2 | (image.height - 1) << 14 | resource_level(machine, 31);
    descriptor[3] = format.selects | last_level << 16 | image_type(&image, resource->type == SIM_STORAGE_IMAGE) << 28;
    descriptor[4] = (image.dim == SIM_3D ? image.depth : image.layers) - 1;
    descriptor[5] = descriptor[6] = descriptor[7] = 0;
    if (sim_features(machine)->generation == RDNA2)
        descriptor[5] = last_level << 4;
    else
        descriptor[1] |= last_level << 16;
}

/* With 8 fractional bits. */
static uint32_t fixed_level(float level, int64_t low, int64_t high)
{
    return (uint32_t)sim_to_integer(level * 256.0, low, high);
}

void sim_describe_sampler(const SimSampler *sampler, uint32_t descriptor[4])
{
    enum { NO_LOD_LIMIT = 0xfff };
    static const uint32_t modes[] = {
        [SIM_CLAMP_TO_EDGE] = 2, [SIM_REPEAT] = 0, [SIM_MIRROR] = 1, [SIM_CLAMP_TO_BORDER] = 6, [SIM_MIRROR_ONCE] = 3};

    descriptor[0] = sampler->compare % 8 << 12 | sampler->unnormalised << 15;
    for (unsigned axis = 0; axis < 3; axis++)
        descriptor[0] |= modes[sampler->repeat ? SIM_REPEAT : sampler->address[axis] % COUNT_OF(modes)] << 3 * axis;
    descriptor[1] = fixed_level(sampler->min_lod, 0, NO_LOD_LIMIT) |
                    (sampler->max_lod == 0 ? NO_LOD_LIMIT : fixed_level(sampler->max_lod, 0, NO_LOD_LIMIT)) << 12;
    descriptor[2] = field(fixed_level(sampler->lod_bias, -0x2000, 0x1fff), 13, 0) | sampler->linear << 20 |
                    sampler->linear << 22 | (sampler->linear_mipmap ? 2 : 1) << 26;
    descriptor[3] = (uint32_t)sampler->border << 30;
}
