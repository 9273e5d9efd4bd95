/* What the two ELF containers share. Every offset in a file is checked before it is followed. */
#ifndef TESTS_SIM_HOST_ELF_H
#define TESTS_SIM_HOST_ELF_H

#include "tests/sim/host/pack.h"

#include <elf.h>

typedef struct {
    Machine *machine;
    const uint8_t *bytes;
    uint64_t size;
} Bytes;

Bytes sim_slice(Bytes whole, uint64_t offset, uint64_t size, const char *what);
void sim_copy_out(Bytes whole, uint64_t offset, void *bytes, size_t size, const char *what);

/* `kind` names the container, for the error if the file is another. The header sets the machine's chip. */
Elf64_Ehdr sim_read_header(Bytes file, unsigned type, uint8_t os_abi, uint8_t abi_version, const char *kind);

Packed sim_read_metadata(Bytes notes);

#endif
