/*
 * From an ELF file to its metadata note, its image and its symbols. Every offset is checked before it is used.
 */
#include "protocol/object/elf.h"

#include <elf.h>
#include <string.h>

enum { NOTE_AMDGPU_METADATA = 32, OS_ABI_AMDPAL = 65, MOST_PADDING = 1 << 20 };

static bool holds(ElfBytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

static uint64_t pad_to_word(uint64_t size)
{
    return (size + 3) & ~UINT64_C(3);
}

/* Leaves `metadata` alone if these notes lack it. */
static void find_metadata(ElfBytes notes, ElfBytes *metadata)
{
    static const char owner[] = "AMDGPU";
    Elf64_Nhdr note;

    for (uint64_t at = 0; holds(notes, at, sizeof note);) {
        memcpy(&note, notes.data + at, sizeof note);
        uint64_t name = at + sizeof note, body = name + pad_to_word(note.n_namesz);
        if (!holds(notes, body, note.n_descsz))
            return;
        if (note.n_type == NOTE_AMDGPU_METADATA && note.n_namesz == sizeof owner &&
            memcmp(notes.data + name, owner, sizeof owner) == 0)
            *metadata = (ElfBytes){notes.data + body, note.n_descsz};
        at = body + pad_to_word(note.n_descsz);
    }
}

static bool read_header(ElfBytes file, Elf64_Ehdr *header, RpcError *error)
{
    if (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        return RPC_FAIL(error, RPC_INTERNAL, "not a code object: it is neither an ELF file nor a zstd frame of one");
    if (file.size < sizeof *header)
        return ELF_DAMAGED(error, "it is cut short, within the ELF header");
    memcpy(header, file.data, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != EM_AMDGPU)
        return RPC_FAIL(error, RPC_INTERNAL, "not a code object: the ELF file is not for an AMD GPU");
    if (header->e_shentsize != sizeof(Elf64_Shdr) ||
        !holds(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return ELF_DAMAGED(error, "the section headers are cut short or out of place");
    return true;
}

static bool read_section(ElfBytes file, const Elf64_Ehdr *header, uint32_t index, Elf64_Shdr *section,
                         ElfBytes *contents, RpcError *error)
{
    if (index >= header->e_shnum)
        return ELF_DAMAGED(error, "it has no section %u", index);
    memcpy(section, file.data + header->e_shoff + index * sizeof *section, sizeof *section);
    *contents = (ElfBytes){0};
    if (section->sh_type == SHT_NOBITS)
        return true;
    if (!holds(file, section->sh_offset, section->sh_size))
        return ELF_DAMAGED(error, "section %u lies past the end of the file", index);
    *contents = (ElfBytes){file.data + section->sh_offset, section->sh_size};
    return true;
}

bool elf_read(const uint8_t *data, size_t size, ElfFile *elf, RpcError *error)
{
    ElfBytes file = {data, size}, contents;
    Elf64_Ehdr header;
    Elf64_Shdr section;

    if (!read_header(file, &header, error))
        return false;
    *elf = (ElfFile){.is_amdpal = header.e_ident[EI_OSABI] == OS_ABI_AMDPAL, .flags = header.e_flags, .file = file};

    for (uint32_t i = 0; i < header.e_shnum; i++) {
        if (!read_section(file, &header, i, &section, &contents, error))
            return false;
        if (section.sh_flags & SHF_EXECINSTR)
            elf->text = contents;
        if (section.sh_type == SHT_NOTE && !elf->metadata.data)
            find_metadata(contents, &elf->metadata);
        if (section.sh_type == SHT_SYMTAB) {
            elf->symbols = contents;
            if (!read_section(file, &header, section.sh_link, &section, &elf->symbol_names, error))
                return false;
        }
    }
    return elf->metadata.data || ELF_DAMAGED(error, "it has no metadata note");
}

/* Copies each segment to `bytes`, if that is not NULL, and finds where the last one ends. */
static bool place_segments(ElfBytes file, uint8_t *bytes, uint64_t *end, RpcError *error)
{
    ElfBytes bounds = {.size = file.size + MOST_PADDING};
    Elf64_Ehdr header;
    Elf64_Phdr segment;

    memcpy(&header, file.data, sizeof header);
    if (header.e_phentsize != sizeof segment || !holds(file, header.e_phoff, header.e_phnum * sizeof segment))
        return ELF_DAMAGED(error, "the program headers are cut short or out of place");
    for (unsigned i = 0; i < header.e_phnum; i++) {
        memcpy(&segment, file.data + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type != PT_LOAD)
            continue;
        if (!holds(file, segment.p_offset, segment.p_filesz) || !holds(bounds, segment.p_vaddr, segment.p_memsz) ||
            segment.p_filesz > segment.p_memsz || segment.p_vaddr < *end)
            return ELF_DAMAGED(error, "segment %u is out of place", i);
        if (bytes)
            memcpy(bytes + segment.p_vaddr, file.data + segment.p_offset, segment.p_filesz);
        *end = segment.p_vaddr + segment.p_memsz;
    }
    return true;
}

bool elf_load(const ElfFile *elf, msgpack_zone *zone, ElfBytes *image, RpcError *error)
{
    if (elf->is_amdpal) {
        *image = elf->text;
        return true;
    }

    uint64_t size = 0;
    if (!place_segments(elf->file, NULL, &size, error))
        return false;
    uint8_t *bytes = msgpack_zone_malloc(zone, size);
    if (!bytes)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");
    *image = (ElfBytes){.data = memset(bytes, 0, size)};
    return place_segments(elf->file, bytes, &image->size, error);
}

bool elf_symbol(const ElfFile *elf, ElfBytes image, const char *name, ElfSymbol *symbol, RpcError *error)
{
    size_t name_size = strlen(name) + 1;
    Elf64_Sym entry;

    for (uint64_t at = 0; holds(elf->symbols, at, sizeof entry); at += sizeof entry) {
        memcpy(&entry, elf->symbols.data + at, sizeof entry);
        if (holds(elf->symbol_names, entry.st_name, name_size) &&
            memcmp(elf->symbol_names.data + entry.st_name, name, name_size) == 0) {
            *symbol = (ElfSymbol){(uint32_t)entry.st_value, (uint32_t)entry.st_size};
            return (image.size <= UINT32_MAX && holds(image, entry.st_value, entry.st_size)) ||
                   ELF_DAMAGED(error, "%s lies outside the code", name);
        }
    }
    return ELF_DAMAGED(error, "it has no symbol %s", name);
}
