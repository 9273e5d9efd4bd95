/*
 * The container of a code object. The file may be damaged, or be anything at all.
 */
#ifndef DAEMON_SHADERCTL_ELF_H
#define DAEMON_SHADERCTL_ELF_H

#include "protocol/error.h"

#include <stdint.h>

#define ELF_DAMAGED(error, ...) RPC_FAIL(error, RPC_INTERNAL, "damaged code object: " __VA_ARGS__)

typedef struct {
    const uint8_t *data;
    uint64_t size;
} ElfBytes;

/* Its parts point into the file. */
typedef struct {
    bool is_amdpal;
    uint32_t flags;
    uint64_t code_bytes;
    ElfBytes metadata;
    ElfBytes symbols, symbol_names; /* empty without a .symtab */
} ElfFile;

bool elf_read(const uint8_t *data, size_t size, ElfFile *elf, RpcError *error);
bool elf_symbol_size(const ElfFile *elf, const char *name, uint64_t *size, RpcError *error);

#endif
