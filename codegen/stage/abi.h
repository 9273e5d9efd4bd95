/* What a shader and its loader agree on. docs/abi.md and docs/abi-graphics.md are the specification. */
#ifndef CODEGEN_STAGE_ABI_H
#define CODEGEN_STAGE_ABI_H

#include "codegen/stage/state.h"

/* Byte offsets in the kernarg segment. A graphics stage's user data has the same layout, and the same name here. */
enum {
    ABI_SET_TABLES_OFFSET = 0,
    ABI_GROUP_COUNTS_OFFSET = 64,
    ABI_VERTEX_TABLE_OFFSET = 64,
    ABI_SAMPLE_LOCATIONS_OFFSET = 72,
    ABI_PUSH_OFFSET = 80,
    ABI_DYNAMIC_OFFSETS_OFFSET = 336,
    ABI_PRIMITIVE_VERTICES_OFFSET = 344,
    ABI_WRITES_VIEWPORT_OFFSET = 348,
};

enum {
    ABI_MAX_PUSH_SIZE = 256,
    ABI_MAX_GROUP_SIZE = 1024,
    ABI_MAX_SHARED_SIZE = 64 << 10,
    ABI_MAX_SCRATCH_SIZE = 127 << 10, /* of one invocation: a wave's share must fit a 13-bit count of KiB */
    ABI_MAX_DISTANCES = 8,            /* clip and cull together */
    ABI_USER_SGPRS = 32,
};

/* In the global table. */
enum { ABI_ATTRIBUTE_RING_OFFSET = 176 };

/* Where descriptors come from. The sets' tables are the first eight. */
typedef enum { TABLE_VERTICES = ABI_SET_COUNT, TABLE_DYNAMIC_OFFSETS, TABLE_CONSTANTS, TABLE_COUNT } Table;

/* What a user SGPR of a graphics stage holds: one of these, or below them a dword of the user data. */
enum {
    MAPPING_GLOBAL_TABLE = 0x10000000,
    MAPPING_SPILL_TABLE = 0x10000002,
    MAPPING_BASE_VERTEX, /* then the base instance and the draw index */
    MAPPING_VIEW_INDEX = 0x1000000B,
    MAPPING_NONE = 0x7FFFFFFF,
};

/* The values that are in registers at entry, one dword each. */
typedef enum {
    INPUT_GROUP_ID_X,
    INPUT_GROUP_ID_Y,
    INPUT_GROUP_ID_Z,
    INPUT_BASE_VERTEX,
    INPUT_BASE_INSTANCE,
    INPUT_DRAW_INDEX,
    INPUT_VIEW_INDEX,
    INPUT_GROUP_COUNTS, /* of NGG's vertices and primitives */
    INPUT_WAVE_COUNTS,
    INPUT_PRIMITIVE_MASK,
    INPUT_PROVOKING_VERTICES, /* two bits for each quad */
    INPUT_SCRATCH_OFFSET,
    INPUT_RING_OFFSET,

    INPUT_LOCAL_ID_X,
    INPUT_LOCAL_ID_Y,
    INPUT_LOCAL_ID_Z,
    INPUT_PRIMITIVE, /* ready to export */
    INPUT_VERTEX_ID,
    INPUT_INSTANCE_ID,

    /* A pixel's, in the hardware's order. Barycentrics are i and j at the sample, the centre and the centroid. */
    INPUT_PERSPECTIVE,
    INPUT_PULL_MODEL = INPUT_PERSPECTIVE + 6, /* i / w, j / w and 1 / w */
    INPUT_LINEAR = INPUT_PULL_MODEL + 3,
    INPUT_STIPPLE = INPUT_LINEAR + 6,
    INPUT_POSITION,
    INPUT_FACING = INPUT_POSITION + 4,
    INPUT_ANCILLARY,
    INPUT_COVERAGE,
    INPUT_PIXEL,
    INPUT_COUNT,
} StageInput;

/* In the hardware's numbering. Colours, positions and parameters count up from theirs. */
typedef enum {
    EXPORT_TO_COLOUR = 0,
    EXPORT_TO_DEPTH = 8,
    EXPORT_TO_NOTHING = 9,
    EXPORT_TO_POSITION = 12,
    EXPORT_TO_PRIMITIVE = 20,
    EXPORT_TO_BLEND_SOURCE = 21, /* and the second source */
    EXPORT_TO_PARAMETER = 32,
} ExportTarget;

typedef struct {
    uint8_t position_count, parameter_count; /* exports */
    uint8_t clip_count, cull_count;
    bool has_point_size, has_layer, has_viewport;
} VertexInterface;

typedef enum { SHADING_SMOOTH, SHADING_FLAT, SHADING_PER_VERTEX, SHADING_COUNT } Shading;

/* Four channels that a fragment shader reads. */
typedef struct {
    uint8_t parameter, shading;
    bool is_point_coordinate;
} PixelAttribute;

/* As DB_SHADER_CONTROL numbers them. */
typedef enum { DEPTH_ANY, DEPTH_LESS, DEPTH_GREATER } DepthPromise;

typedef struct {
    PixelAttribute attributes[LOCATION_COUNT];
    uint32_t attribute_count;
    uint32_t colour_formats, colour_channels; /* a nibble for each export, and for each target */
    uint8_t depth_channels;                   /* depth, stencil, sample mask, alpha */
    uint8_t depth_promise;
    bool runs_per_sample, tests_early, blends_two_sources;
} FragmentInterface;

/* The hardware has one mode for 32-bit floats, and one for the others. */
typedef enum { FLOATS_32, FLOATS_16_AND_64 } FloatGroup;
typedef struct {
    bool truncates[2];
    bool keeps_32_bit_denormals, flushes_other_denormals;
} FloatMode;

/* What the front end learns of a shader, and the object's metadata repeats. Sizes are in bytes. */
typedef struct {
    CodegenStageKind stage;
    unsigned wave;
    const PipelineState *state;
    uint32_t group_size[3]; /* a graphics stage's is one wave */
    uint32_t kernarg_size, shared_size, scratch_size;
    FloatMode float_mode;
    WordList tables; /* constant data */
    VertexInterface vertex;
    FragmentInterface fragment;
} Interface;

static inline bool input_is_per_lane(StageInput input)
{
    return input >= INPUT_LOCAL_ID_X;
}

/* Where the kernarg segment has a table's address. The constants are found from the code's. */
static inline uint32_t table_address_offset(Table table)
{
    return table == TABLE_DYNAMIC_OFFSETS ? ABI_DYNAMIC_OFFSETS_OFFSET : table * (uint32_t)sizeof(uint64_t);
}

static inline bool interface_is_graphics(const Interface *interface)
{
    return interface->stage >= CODEGEN_VERTEX;
}

static inline uint32_t interface_invocations(const Interface *interface)
{
    return interface->group_size[0] * interface->group_size[1] * interface->group_size[2];
}

static inline const char *stage_name(CodegenStageKind stage)
{
    return stage == CODEGEN_VERTEX ? "vertex" : stage == CODEGEN_FRAGMENT ? "fragment" : "compute";
}

#endif
