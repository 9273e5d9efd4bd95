/*
 * What a code object says of itself: see docs/abi.md. The file may be damaged, or be anything at all.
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
} ObjectBinding;

typedef struct {
    char target[OBJECT_NAME_SIZE];
    uint64_t abi;
    uint64_t wave, vgprs, sgprs, workgroup[3];
    uint64_t code_bytes, lds_bytes, scratch_bytes, kernarg_bytes;
    ObjectBinding *bindings; /* in the zone */
    size_t binding_count;
} Object;

bool object_read(const uint8_t *data, size_t size, msgpack_zone *zone, Object *object, RpcError *error);

#endif
