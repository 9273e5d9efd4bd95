/* An amdpal pipeline ELF, read from its section headers. */
#ifndef TESTS_SIM_HOST_RELOCATABLE_H
#define TESTS_SIM_HOST_RELOCATABLE_H

#include "tests/sim/host/elf.h"

typedef struct {
    Bytes text, symbols, strings;
    unsigned text_index;
    Packed metadata;
} Relocatable;

Relocatable sim_read_relocatable(Machine *machine, const void *elf, size_t size);

/* The offset of an entry point in the text. */
uint64_t sim_find_entry(const Relocatable *object, const char *name);

#endif
