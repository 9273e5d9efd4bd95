/*
 * A strict simulator of RDNA 2 compute: a code object and its resources in, the written resources out. It learns the
 * kernel only from the ELF, and shares nothing with the compiler. docs/simulator.md lists what it rejects.
 */
#ifndef TESTS_SIM_SIM_H
#define TESTS_SIM_SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { SIM_MESSAGE_SIZE = 512 };

typedef enum {
    SIM_STORAGE_BUFFER,
    SIM_UNIFORM_BUFFER,
    SIM_STORAGE_TEXEL_BUFFER,
    SIM_UNIFORM_TEXEL_BUFFER,
    SIM_STORAGE_IMAGE,
    SIM_SAMPLED_IMAGE,
    SIM_SAMPLER,
    SIM_COMBINED_IMAGE_SAMPLER,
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

/* All zeros: nearest texel, nearest level, clamp to edge. */
typedef struct {
    bool linear, linear_mipmap, repeat;
    SimCompare compare;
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
} SimResource;

typedef struct {
    const void *elf;
    size_t elf_size;
    uint32_t groups[3];           /* workgroup counts; with a 0 among them nothing runs */
    const SimResource *resources; /* those that the kernel lacks are ignored */
    size_t resource_count;
    const void *push;
    size_t push_size;
    uint64_t budget; /* the most wave instructions to run; 0 for 50 million */
    FILE *trace;     /* if set, gets each instruction and the values that it wrote */
} SimJob;

typedef struct {
    uint64_t executed;              /* wave instructions */
    char message[SIM_MESSAGE_SIZE]; /* the cause of a failure */
} SimResult;

/* Runs one dispatch to its end. Returns false if the job or the code object breaks a rule. */
bool sim_run(const SimJob *job, SimResult *result);

#endif
