/*
 * What a code object says of itself: see docs/abi.md and docs/abi-graphics.md. The file may be damaged, or be anything
 * at all.
 */
#ifndef DAEMON_SHADERCTL_OBJECT_H
#define DAEMON_SHADERCTL_OBJECT_H

#include "protocol/error.h"

#include <msgpack.h>

enum { OBJECT_NAME_SIZE = 32 };

/* Names hold only letters, digits and underscores. */
typedef struct {
    char type[OBJECT_NAME_SIZE];
    uint64_t set, binding, count, offset, stride;
    bool is_dynamic, has_immutable_samplers;
    uint64_t dynamic_offset;
} ObjectBinding;

typedef struct {
    const char *name;
    uint64_t wave, vgprs, sgprs;
    uint64_t code_bytes, lds_bytes, scratch_bytes;
    uint32_t user_data; /* of a graphics stage, the offset of its first user-data register */
} ObjectStage;

typedef struct {
    uint64_t offset, value;
} ObjectRegister;

/* Its lists are in the zone. */
typedef struct {
    char target[OBJECT_NAME_SIZE];
    uint64_t abi;
    ObjectStage stages[2];
    size_t stage_count;
    ObjectBinding *bindings;
    size_t binding_count;
    bool is_graphics;

    /* Of a compute kernel. */
    uint64_t workgroup[3], kernarg_bytes;

    /* Of a graphics pipeline. */
    uint64_t metadata_version[2], user_data_limit, spill_threshold;
    char vertex_table[OBJECT_NAME_SIZE]; /* empty without a vertex stage */
    ObjectRegister *registers;           /* in order of offset */
    size_t register_count;
} Object;

bool object_read(const uint8_t *data, size_t size, msgpack_zone *zone, Object *object, RpcError *error);

#endif
