/*
 * A strict simulator of RDNA 2 and 3: code objects and their resources in, the written resources and targets out. It
 * learns the shaders only from the ELF, and shares nothing with the compiler. docs/simulator.md lists what it rejects.
 */
#ifndef TESTS_SIM_SIM_H
#define TESTS_SIM_SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { SIM_MESSAGE_SIZE = 640, SIM_MAX_TARGETS = 8, SIM_MAX_SAMPLES = 8 };

typedef enum {
    SIM_STORAGE_BUFFER,
    SIM_UNIFORM_BUFFER,
    SIM_STORAGE_TEXEL_BUFFER,
    SIM_UNIFORM_TEXEL_BUFFER,
    SIM_STORAGE_IMAGE,
    SIM_SAMPLED_IMAGE,
    SIM_SAMPLER,
    SIM_COMBINED_IMAGE_SAMPLER,
    SIM_STORAGE_BUFFER_DYNAMIC,
    SIM_UNIFORM_BUFFER_DYNAMIC,
    SIM_INPUT_ATTACHMENT, /* its image is SIM_2D or SIM_2D_ARRAY */
    SIM_RESOURCE_TYPE_COUNT,
} SimResourceType;

typedef enum {
    SIM_R32F,
    SIM_R32UI,
    SIM_R32I,
    SIM_RGBA32F,
    SIM_RGBA32UI,
    SIM_RGBA32I,
    SIM_RGBA8, /* unorm */
    SIM_D32F,
    SIM_FORMAT_COUNT,
} SimFormat;

typedef enum { SIM_1D, SIM_2D, SIM_3D, SIM_CUBE, SIM_1D_ARRAY, SIM_2D_ARRAY, SIM_CUBE_ARRAY, SIM_DIM_COUNT } SimDim;

/* In Vulkan's order. */
typedef enum {
    SIM_NEVER,
    SIM_LESS,
    SIM_EQUAL,
    SIM_LESS_EQUAL,
    SIM_GREATER,
    SIM_NOT_EQUAL,
    SIM_GREATER_EQUAL,
    SIM_ALWAYS,
} SimCompare;

/*
 * A count of 0 means 1. A cube has six layers, in the order +X -X +Y -Y +Z -Z. The data holds one level after another;
 * within a level the sample varies fastest, then x, then y, then z or the layer.
 */
typedef struct {
    SimDim dim;
    uint32_t width, height, depth, layers, levels, samples;
} SimImage;

typedef enum { SIM_CLAMP_TO_EDGE, SIM_REPEAT, SIM_MIRROR, SIM_CLAMP_TO_BORDER, SIM_MIRROR_ONCE } SimAddressMode;
typedef enum { SIM_TRANSPARENT_BLACK, SIM_OPAQUE_BLACK, SIM_OPAQUE_WHITE } SimBorder;

/* All zeros: nearest texel, nearest level, clamp to edge. The slot of an immutable sampler gets no descriptor. */
typedef struct {
    bool linear, linear_mipmap, repeat;
    SimCompare compare;
    SimAddressMode address[3]; /* `repeat` overrides them */
    SimBorder border;
    float lod_bias, min_lod, max_lod; /* a max_lod of 0 means no limit */
    bool unnormalised;
} SimSampler;

typedef struct {
    uint32_t set, binding;
    uint32_t index; /* within a descriptor array */
    SimResourceType type;
    void *data; /* the storage types are updated in place */
    size_t size;
    SimFormat format; /* of a texel buffer or an image */
    SimImage image;
    SimSampler sampler;
    uint32_t dynamic_offset; /* of a dynamic buffer: the shader sees `data` from here to its end */
    bool null;               /* its buffer or image descriptor is all zeros, and it needs no data */
} SimResource;

#define SIM_PUSH_CONSTANTS SIZE_MAX

/*
 * A device address that is written, as a u64, before the run. Both resources are indices into the job's, and neither
 * need be bound: one at a binding that the shader lacks is reached through its address alone.
 */
typedef struct {
    size_t target, target_offset; /* the byte that it points at */
    size_t holder, holder_offset; /* where it goes: a resource's data, or SIM_PUSH_CONSTANTS */
} SimAddress;

typedef enum { SIM_TRIANGLES, SIM_LINES, SIM_POINTS } SimTopology; /* lists */

typedef struct {
    uint32_t binding;
    const void *data;
    size_t size;
    uint32_t stride;
    bool per_instance;
    uint32_t divisor; /* of a buffer that is per instance; 0 gives every instance the first element */
} SimVertexBuffer;

typedef struct {
    uint32_t location, binding, offset;
    const char *format; /* Vulkan's name in lower case without its prefix, as "r8g8b8a8_unorm" */
} SimAttribute;

/* A colour as it leaves the export: packed floats and normalised values become floats, and integers are extended. */
typedef union {
    uint32_t u[4];
    int32_t i[4];
    float f[4];
} SimColour;

typedef struct {
    float x, y, width, height;
} SimViewport;

/* In sixteenths of a pixel from its centre, -8 to 7. */
typedef struct {
    int8_t x, y;
} SimLocation;

/*
 * A viewport has depth from 0 to 1, and does not scissor. No face is culled, counter-clockwise is the front, the
 * first vertex provokes, and lines are one pixel wide. Nothing blends.
 *
 * Each target, and each of `depth` and `stencil`, may be NULL. The others are updated in place, and have an element for
 * each sample: the sample varies fastest, then x, then y, then the layer.
 */
typedef struct {
    const void *fragment_elf; /* a stage that was compiled apart; NULL if the job's ELF has both */
    size_t fragment_elf_size;

    SimTopology topology;
    uint32_t vertex_count, instance_count; /* with a 0 among them nothing runs */
    const uint32_t *indices;               /* NULL, or `vertex_count` of them */
    int32_t base_vertex;                   /* Vulkan's vertexOffset, or firstVertex without indices */
    uint32_t base_instance, draw_index;

    const SimVertexBuffer *vertex_buffers;
    size_t vertex_buffer_count;
    const SimAttribute *attributes; /* needed with either form of the vertex table */
    size_t attribute_count;

    uint32_t width, height, layers; /* 0 layers mean 1 */
    uint32_t view_mask;             /* the draw is repeated for each view */
    const SimViewport *viewports;   /* NULL for one that is the whole framebuffer */
    size_t viewport_count;
    uint32_t samples;                    /* 1, 2, 4 or 8; 0 means 1 */
    const SimLocation *sample_locations; /* `samples` of them; NULL for the standard ones */
    bool alpha_to_coverage;              /* target 0's alpha keeps the first round(alpha * samples) samples */

    /* A channel that CB_SHADER_MASK lacks keeps its value. The second source of a blend goes to target 1. */
    SimColour *targets[SIM_MAX_TARGETS];
    float *depth;          /* a sample that passes the test writes it */
    SimCompare depth_test; /* of the fragment's depth against `depth` */
    uint8_t *stencil;      /* a sample that passes gets the exported value, or else `stencil_reference` */
    uint8_t stencil_reference;
} SimDraw;

typedef struct {
    const void *elf;
    size_t elf_size;
    uint32_t groups[3];           /* workgroup counts; with a 0 among them nothing runs */
    const SimResource *resources; /* those that the kernel lacks are ignored */
    size_t resource_count;
    const void *push;
    size_t push_size;
    const SimAddress *addresses;
    size_t address_count;
    uint64_t budget;     /* the most wave instructions to run; 0 for 50 million */
    FILE *trace;         /* if set, gets each instruction and the values that it wrote */
    const SimDraw *draw; /* if set, `elf` has the vertex stage, and `groups` is ignored */
} SimJob;

typedef struct {
    uint64_t executed;              /* wave instructions */
    uint64_t cycles;                /* summed over the waves, each as if it ran alone */
    char message[SIM_MESSAGE_SIZE]; /* the cause of a failure */
} SimResult;

/* Runs one dispatch or draw to its end. Returns false if the job or the code object breaks a rule. */
bool sim_run(const SimJob *job, SimResult *result);

#endif
