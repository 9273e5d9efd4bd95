/* A code object in memory, loaded as a runtime would: from its program headers alone. */
#ifndef TESTS_SIM_HOST_OBJECT_H
#define TESTS_SIM_HOST_OBJECT_H

#include "tests/sim/host/pack.h"

typedef struct {
    Machine *machine;
    Region *image;
    uint64_t code_offset, code_size; /* within the image, as all offsets here */
    uint64_t dynamic_offset, dynamic_size;
    Packed metadata;
} CodeObject;

CodeObject sim_load_object(Machine *machine, const void *elf, size_t size);

/* The offset of a dynamic symbol. */
uint64_t sim_find_symbol(const CodeObject *object, const char *name);

void sim_read_image(const CodeObject *object, uint64_t offset, void *bytes, size_t size);

#endif
