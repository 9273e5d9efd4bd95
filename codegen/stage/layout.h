/* Descriptor set layouts: where each binding lies in its set's table. */
#ifndef CODEGEN_STAGE_LAYOUT_H
#define CODEGEN_STAGE_LAYOUT_H

#include "codegen/support/context.h"

enum {
    ABI_SET_COUNT = 8,
    ABI_MAX_TABLE_SIZE = 1 << 30,
    ABI_SET_DYNAMIC_BUFFERS = 32,
    ABI_UNSIZED_COUNT = 1024, /* of an unsized array, in a layout that comes from the module */
    ABI_COMBINED_SAMPLER_OFFSET = 32,
    ABI_SAMPLER_DWORDS = 4,
    ABI_BUFFER_SIZE_DWORD = 2, /* of a buffer descriptor */
};

typedef struct {
    uint32_t set, binding;
    CodegenDescriptorType type;
    uint32_t count;
    uint32_t offset;          /* in the set's table */
    uint32_t dynamic_offset;  /* in the table of dynamic offsets */
    const uint32_t *samplers; /* the descriptors of immutable ones, or NULL */
} Binding;

/* Sorted by set and binding. */
typedef LIST(Binding) Layout;

uint32_t binding_stride(CodegenDescriptorType type);

static inline bool binding_is_dynamic(CodegenDescriptorType type)
{
    return type == CODEGEN_UNIFORM_BUFFER_DYNAMIC || type == CODEGEN_STORAGE_BUFFER_DYNAMIC;
}

/* Gives each binding its offsets. */
void layout_place_bindings(Context *context, Layout *layout);

/* Checks, sorts and places the bindings of a request. */
Layout layout_of_state(Context *context, const CodegenState *state);

/* Returns NULL if there is none. */
const Binding *layout_find(const Layout *layout, uint32_t set, uint32_t binding);

#endif
