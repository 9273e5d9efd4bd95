/*
 * Pipeline state, as part of compile.h. docs/pipelines.md says what each part means and what holds without it.
 *
 * The enumerations have Vulkan's numbers. All zeros is the same as no state.
 */
#ifndef CODEGEN_STATE_H
#define CODEGEN_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    CODEGEN_SAMPLER,
    CODEGEN_COMBINED_IMAGE_SAMPLER,
    CODEGEN_SAMPLED_IMAGE,
    CODEGEN_STORAGE_IMAGE,
    CODEGEN_UNIFORM_TEXEL_BUFFER,
    CODEGEN_STORAGE_TEXEL_BUFFER,
    CODEGEN_UNIFORM_BUFFER,
    CODEGEN_STORAGE_BUFFER,
    CODEGEN_UNIFORM_BUFFER_DYNAMIC,
    CODEGEN_STORAGE_BUFFER_DYNAMIC,
    CODEGEN_INPUT_ATTACHMENT,
    CODEGEN_DESCRIPTOR_TYPE_COUNT,
} CodegenDescriptorType;

typedef struct {
    uint8_t mag_filter, min_filter; /* VkFilter */
    uint8_t mipmap_mode;            /* VkSamplerMipmapMode */
    uint8_t address_modes[3];       /* VkSamplerAddressMode */
    uint8_t compare_op;             /* VkCompareOp */
    uint8_t border_color;           /* VkBorderColor */
    bool unnormalized;
    float lod_bias, min_lod, max_lod;
    float max_anisotropy; /* below 2, it is off */
} CodegenSampler;

typedef struct {
    uint32_t set, binding;
    CodegenDescriptorType type;
    uint32_t count;
    const CodegenSampler *samplers; /* NULL, or `count` immutable ones */
} CodegenBinding;

/* A VkFormat, from codegen_format_named. */
typedef uint32_t CodegenFormat;

/* The stride is no part of this: it stands in the buffer's descriptor. */
typedef struct {
    uint32_t binding;
    bool per_instance;
    uint32_t divisor; /* instances to an element; 0 gives all of them the first */
} CodegenVertexBuffer;

typedef struct {
    uint32_t location, binding, offset;
    CodegenFormat format;
} CodegenAttribute;

typedef struct {
    CodegenFormat format; /* 0 if the target is unused */
    uint8_t write_mask;   /* red in bit 0 */
    bool blends;
    uint8_t src_color, dst_color, src_alpha, dst_alpha; /* VkBlendFactor */
} CodegenTarget;

/* The class of a topology. */
typedef enum { CODEGEN_ANY_TOPOLOGY, CODEGEN_POINTS, CODEGEN_LINES, CODEGEN_TRIANGLES } CodegenTopology;

/* What is set at draw time. A value that is given for such a part is ignored. */
typedef enum {
    CODEGEN_DYNAMIC_VERTEX_INPUT = 1 << 0,
    CODEGEN_DYNAMIC_TOPOLOGY = 1 << 1,
    CODEGEN_DYNAMIC_POLYGON_MODE = 1 << 2,
    CODEGEN_DYNAMIC_SAMPLES = 1 << 3,
    CODEGEN_DYNAMIC_SAMPLE_LOCATIONS = 1 << 4,
    CODEGEN_DYNAMIC_ALPHA_TO_COVERAGE = 1 << 5,
    CODEGEN_DYNAMIC_WRITE_MASK = 1 << 6,
    CODEGEN_DYNAMIC_BLEND = 1 << 7,
} CodegenDynamic;

typedef struct {
    bool has_layout, has_vertex_input, has_targets; /* an empty list differs from none */
    const CodegenBinding *bindings;                 /* of all sets, in any order */
    size_t binding_count;

    const CodegenVertexBuffer *vertex_buffers;
    size_t vertex_buffer_count;
    const CodegenAttribute *attributes;
    size_t attribute_count;
    CodegenTopology topology;
    bool polygons_as_points;

    const CodegenTarget *targets;
    size_t target_count;
    uint32_t samples;         /* 1, 2, 4 or 8; 0 if unknown */
    float min_sample_shading; /* 0 without sample shading */
    bool alpha_to_coverage;
    uint32_t view_mask; /* 0 without multiview */

    uint32_t dynamic;          /* CodegenDynamic bits */
    bool buffers_are_pointers; /* a buffer's slot holds an address and a size, not a descriptor */
} CodegenState;

/* Takes Vulkan's name in lower case without its prefix, as "r8g8b8a8_unorm". Returns 0 for a format that we lack. */
CodegenFormat codegen_format_named(const char *name);

enum { CODEGEN_FORMAT_NAME_SIZE = 40 };

/* The reverse. Returns false for a format that we lack. */
bool codegen_format_name(CodegenFormat format, char name[CODEGEN_FORMAT_NAME_SIZE]);

const char *codegen_descriptor_type_name(CodegenDescriptorType type);

#endif
