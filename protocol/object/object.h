/*
 * What a code object says of itself: see docs/abi.md and docs/abi-graphics.md. The file may be damaged, or be anything
 * at all.
 */
#ifndef PROTOCOL_OBJECT_OBJECT_H
#define PROTOCOL_OBJECT_OBJECT_H

#include "protocol/error.h"
#include "protocol/include/shaderd.h"

#include <msgpack.h>

enum { OBJECT_ABI_VERSION = 1 };

/* It points into the file and the zone. */
typedef struct {
    ShaderdProgram program;
    size_t text_size; /* with its padding */

    /* Of a graphics pipeline, as the note has them. */
    uint32_t metadata_version[2], user_data_limit, spill_threshold;
    const ShaderdRegister *registers; /* in order of offset, those of the user data included */
    size_t register_count;
} Object;

/* As the note spells them. */
extern const char *const object_binding_names[SHADERD_INPUT_ATTACHMENT + 1];
extern const char *const object_vertex_table_names[SHADERD_TABLE_OF_ATTRIBUTES + 1];

static inline bool object_is_dynamic(const ShaderdBinding *binding)
{
    return binding->type == SHADERD_UNIFORM_BUFFER_DYNAMIC || binding->type == SHADERD_STORAGE_BUFFER_DYNAMIC;
}

bool object_read(const uint8_t *data, size_t size, msgpack_zone *zone, Object *object, RpcError *error);

#endif
