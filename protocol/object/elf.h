/*
 * The container of a code object. The file may be damaged, or be anything at all.
 */
#ifndef PROTOCOL_OBJECT_ELF_H
#define PROTOCOL_OBJECT_ELF_H

#include "protocol/error.h"

#include <msgpack.h>

#define ELF_DAMAGED(error, ...) RPC_FAIL(error, RPC_INTERNAL, "damaged code object: " __VA_ARGS__)

typedef struct {
    const uint8_t *data;
    uint64_t size;
} ElfBytes;

/* Its parts point into the file. */
typedef struct {
    bool is_amdpal;
    uint32_t flags;
    ElfBytes file, text;
    ElfBytes metadata;
    ElfBytes symbols, symbol_names; /* empty without a .symtab */
} ElfFile;

/* Its address is within the image that a loader makes. */
typedef struct {
    uint32_t address, size;
} ElfSymbol;

bool elf_read(const uint8_t *data, size_t size, ElfFile *elf, RpcError *error);

/* Lays out the loadable segments in `zone`. A relocatable file has none: its image is its text. */
bool elf_load(const ElfFile *elf, msgpack_zone *zone, ElfBytes *image, RpcError *error);

/* Fails unless the symbol lies within the image. */
bool elf_symbol(const ElfFile *elf, ElfBytes image, const char *name, ElfSymbol *symbol, RpcError *error);

#endif
