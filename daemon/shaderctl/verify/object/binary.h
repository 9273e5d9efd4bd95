/*
 * A code object's chip, its metadata, and the bytes behind its symbols.
 */
#ifndef DAEMON_SHADERCTL_VERIFY_OBJECT_BINARY_H
#define DAEMON_SHADERCTL_VERIFY_OBJECT_BINARY_H

#include "daemon/shaderctl/verify/report.h"
#include "protocol/object/elf.h"

#include <elf.h>
#include <msgpack.h>

typedef struct {
    const uint8_t *data;
    ElfFile elf;
    Elf64_Ehdr header;
    const Chip *chip;
    msgpack_object metadata; /* in the zone */
} Binary;

typedef struct {
    uint64_t address;
    ElfBytes bytes; /* up to the next symbol, or the end of the section */
    bool is_code;   /* its section is executable */
    bool is_last;   /* no function follows in its section */
} Symbol;

bool binary_open(const uint8_t *data, size_t size, msgpack_zone *zone, Binary *binary, RpcError *error);

/* Finds the symbol whose name is the value of `key` in a map of the metadata. */
bool binary_symbol(const Binary *binary, const msgpack_object *map, const char *key, Symbol *symbol, RpcError *error);

/* Fails unless the map has the key, with a value of that type. */
const msgpack_object *binary_require(const msgpack_object *map, const char *key, msgpack_object_type type,
                                     RpcError *error);
bool binary_number(const msgpack_object *map, const char *key, uint32_t *number, RpcError *error);

static inline uint32_t bits_of(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & ((2U << (high - low)) - 1);
}

#endif
