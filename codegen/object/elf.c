#include "codegen/object/elf.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structures are written as they lie in memory");

enum { NOTE_METADATA = 32 };

static const char note_owner[8] = "AMDGPU";

/* Returns the offset of the section headers, which come last. */
static uint32_t lay_out_sections(Elf64_Shdr *headers, const ElfKind *kind, const uint32_t *sizes)
{
    uint32_t offset = sizeof(Elf64_Ehdr) + kind->segment_count * sizeof(Elf64_Phdr), name = 1;
    headers[0] = (Elf64_Shdr){0};
    for (unsigned i = 1; i < kind->section_count; i++) {
        const ElfSection *section = &kind->sections[i];
        uint32_t name_end = name + (uint32_t)strlen(section->name) + 1;
        offset = align_up(offset, section->alignment);
        headers[i] = (Elf64_Shdr){
            .sh_name = name,
            .sh_type = section->type,
            .sh_flags = section->flags,
            .sh_addr = section->flags && kind->segment_count ? offset + section->page * ELF_PAGE : 0,
            .sh_offset = offset,
            .sh_size = i + 1 == kind->section_count ? name_end : sizes[i],
            .sh_link = section->link,
            .sh_info = section->type == SHT_DYNSYM || section->type == SHT_SYMTAB, /* the first global symbol */
            .sh_addralign = section->alignment,
            .sh_entsize = section->entry_size};
        name = name_end;
        offset += headers[i].sh_size;
    }
    return align_up(offset, sizeof(uint64_t));
}

void elf_start(ElfFile *file, const ElfKind *kind, const Target *target, const uint32_t *sizes, Text *out)
{
    uint32_t headers_offset = lay_out_sections(file->headers, kind, sizes), names = kind->section_count - 1U;
    out->bytes.count = out->bytes.capacity = headers_offset + kind->section_count * sizeof(Elf64_Shdr);
    file->bytes = out->bytes.items = NEW_ZEROED(out->context, uint8_t, out->bytes.count);

    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, kind->os_abi,
                    kind->abi_version},
        .e_type = kind->type,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_phoff = kind->segment_count ? sizeof header : 0,
        .e_shoff = headers_offset,
        .e_flags = target->chip.elf_flags,
        .e_ehsize = sizeof header,
        .e_phentsize = kind->segment_count ? sizeof(Elf64_Phdr) : 0,
        .e_phnum = kind->segment_count,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = kind->section_count,
        .e_shstrndx = (Elf64_Half)names,
    };
    memcpy(file->bytes, &header, sizeof header);
    memcpy(file->bytes + headers_offset, file->headers, kind->section_count * sizeof(Elf64_Shdr));
    for (unsigned i = 1; i < kind->section_count; i++)
        elf_put(file, names, file->headers[i].sh_name, kind->sections[i].name, strlen(kind->sections[i].name));
}

void elf_put(const ElfFile *file, unsigned section, size_t offset, const void *data, size_t size)
{
    if (size)
        memcpy(file->bytes + file->headers[section].sh_offset + offset, data, size);
}

uint32_t elf_note_size(const Text *metadata)
{
    return sizeof(Elf64_Nhdr) + sizeof note_owner + align_up(metadata->bytes.count, sizeof(uint32_t));
}

void elf_put_note(const ElfFile *file, unsigned section, const Text *metadata)
{
    Elf64_Nhdr note = {(Elf64_Word)strlen(note_owner) + 1, metadata->bytes.count, NOTE_METADATA};
    elf_put(file, section, 0, &note, sizeof note);
    elf_put(file, section, sizeof note, note_owner, sizeof note_owner);
    elf_put(file, section, sizeof note + sizeof note_owner, metadata->bytes.items, note.n_descsz);
}
