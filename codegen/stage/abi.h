/* What a shader and its loader agree on. docs/abi.md is the specification. */
#ifndef CODEGEN_STAGE_ABI_H
#define CODEGEN_STAGE_ABI_H

#include "codegen/stage/state.h"

enum {
    ABI_SET_TABLES_OFFSET = 0, /* in the kernarg segment */
    ABI_GROUP_COUNTS_OFFSET = 64,
    ABI_PUSH_OFFSET = 80,
    ABI_MAX_PUSH_SIZE = 256,
    ABI_MAX_GROUP_SIZE = 1024,
    ABI_MAX_SHARED_SIZE = 64 << 10,
    ABI_MAX_SCRATCH_SIZE = 127 << 10, /* of one invocation: a wave's share must fit a 13-bit count of KiB */
};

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
    Layout bindings;
    WordList tables; /* constant data */
} Interface;

static inline uint32_t interface_invocations(const Interface *interface)
{
    return interface->group_size[0] * interface->group_size[1] * interface->group_size[2];
}

#endif
