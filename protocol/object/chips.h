/*
 * What a client must know of each GPU. The compiler has a table of its own, and a test keeps the two in step.
 */
#ifndef PROTOCOL_OBJECT_CHIPS_H
#define PROTOCOL_OBJECT_CHIPS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* NULL at the end of the table */
    uint8_t elf_machine;
    bool is_rdna3, is_integrated;
    uint32_t kfd_version;      /* the kernel's gfx_target_version */
    uint32_t core_versions[2]; /* of its graphics block, which the kernel calls GC, written likewise */
} GpuChip;

extern const GpuChip gpu_chips[];

/* NULL if there is none. */
const GpuChip *gpu_chip_named(const char *name);

#endif
