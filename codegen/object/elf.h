/* What the two kinds of object share: an ELF file of fixed sections, and a note of MessagePack. */
#ifndef CODEGEN_OBJECT_ELF_H
#define CODEGEN_OBJECT_ELF_H

#include <elf.h>

#include "codegen/object/object.h"

enum { ELF_PAGE = 4096, ELF_MAX_SECTIONS = 11 };

typedef struct {
    const char *name;
    uint32_t type, flags, alignment;
    uint32_t page; /* how far its address lies beyond its place in the file */
    uint32_t link, entry_size;
} ElfSection;

/* Section 0 is empty, and the last is for the sections' names. */
typedef struct {
    uint16_t type;
    uint8_t os_abi, abi_version;
    uint16_t segment_count, section_count;
    const ElfSection *sections;
} ElfKind;

typedef struct {
    uint8_t *bytes;
    Elf64_Shdr headers[ELF_MAX_SECTIONS];
} ElfFile;

/* Makes `out` a file with all headers but the segments', and with sections that are still zero. */
void elf_start(ElfFile *file, const ElfKind *kind, const Target *target, const uint32_t *sizes, Text *out);
void elf_put(const ElfFile *file, unsigned section, size_t offset, const void *data, size_t size);

uint32_t elf_note_size(const Text *metadata);
void elf_put_note(const ElfFile *file, unsigned section, const Text *metadata);

#endif
