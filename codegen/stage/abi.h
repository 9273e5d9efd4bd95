/* What a shader and its loader agree on. docs/abi.md is the specification. */
#ifndef CODEGEN_STAGE_ABI_H
#define CODEGEN_STAGE_ABI_H

#include "codegen/support/context.h"

enum {
    ABI_SET_COUNT = 8,
    ABI_SET_TABLES_OFFSET = 0, /* in the kernarg segment */
    ABI_GROUP_COUNTS_OFFSET = 64,
    ABI_PUSH_OFFSET = 80,
    ABI_MAX_PUSH_SIZE = 256,
    ABI_MAX_GROUP_SIZE = 1024,
    ABI_MAX_SHARED_SIZE = 64 << 10,
    ABI_MAX_SCRATCH_SIZE = 127 << 10, /* of one invocation: a wave's share must fit a 13-bit count of KiB */
    ABI_MAX_TABLE_SIZE = 1 << 30,
    ABI_COMBINED_SAMPLER_OFFSET = 32,
    ABI_BUFFER_SIZE_DWORD = 2, /* of a buffer descriptor */
};

typedef enum {
    BINDING_UNIFORM_BUFFER,
    BINDING_STORAGE_BUFFER,
    BINDING_UNIFORM_TEXEL_BUFFER,
    BINDING_STORAGE_TEXEL_BUFFER,
    BINDING_SAMPLED_IMAGE,
    BINDING_STORAGE_IMAGE,
    BINDING_SAMPLER,
    BINDING_COMBINED_IMAGE_SAMPLER,
} BindingType;

typedef struct {
    uint32_t set, binding;
    BindingType type;
    uint32_t count;
    uint32_t offset; /* in the set's table */
} Binding;

/* The values that hardware puts in registers at entry. */
typedef enum {
    INPUT_GROUP_ID_X,
    INPUT_GROUP_ID_Y,
    INPUT_GROUP_ID_Z,
    INPUT_LOCAL_ID_X,
    INPUT_LOCAL_ID_Y,
    INPUT_LOCAL_ID_Z,
    INPUT_COUNT,
} StageInput;

/* What the front end learns of a shader, and the object's metadata repeats. Sizes are in bytes. */
typedef struct {
    unsigned wave;
    uint32_t group_size[3];
    uint32_t kernarg_size, shared_size, scratch_size;
    LIST(Binding) bindings; /* sorted by set and binding */
    WordList tables;        /* constant data */
} Interface;

const char *binding_type_name(BindingType type);
uint32_t binding_stride(BindingType type);

/* Gives each binding its offset. */
void abi_lay_out_bindings(Context *context, Interface *interface);

static inline uint32_t interface_invocations(const Interface *interface)
{
    return interface->group_size[0] * interface->group_size[1] * interface->group_size[2];
}

#endif
