/* Sections and symbols. */
#include "tests/sim/host/relocatable.h"

#include <string.h>

enum { OS_ABI_PAL = 65 };

static Elf64_Shdr read_section(Bytes file, const Elf64_Ehdr *header, unsigned index)
{
    Elf64_Shdr section;
    Bytes table = sim_slice(file, header->e_shoff, header->e_shnum * sizeof section, "the table of sections");
    sim_copy_out(table, index * sizeof section, &section, sizeof section, "a section's header");
    return section;
}

static Bytes contents_of(Bytes file, Elf64_Shdr section)
{
    return sim_slice(file, section.sh_offset, section.sh_size, "a section");
}

Relocatable sim_read_relocatable(Machine *machine, const void *elf, size_t size)
{
    Bytes file = {machine, elf, size}, empty = {machine, elf, 0}, notes = empty;
    Elf64_Ehdr header = sim_read_header(file, ET_REL, OS_ABI_PAL, 0, "an amdpal pipeline");

    Relocatable object = {.text = empty, .symbols = empty, .strings = empty};
    for (unsigned i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = read_section(file, &header, i);
        if (section.sh_type == SHT_REL || section.sh_type == SHT_RELA)
            sim_fail(machine, "the pipeline has relocations");
        if (section.sh_type == SHT_PROGBITS && section.sh_flags & SHF_EXECINSTR) {
            object.text = contents_of(file, section);
            object.text_index = i;
        } else if (section.sh_type == SHT_SYMTAB) {
            object.symbols = contents_of(file, section);
            object.strings = contents_of(file, read_section(file, &header, section.sh_link));
        } else if (section.sh_type == SHT_NOTE && section.sh_size > 0) {
            notes = contents_of(file, section);
        }
    }
    object.metadata = sim_read_metadata(notes);
    return object;
}

uint64_t sim_find_entry(const Relocatable *object, const char *name)
{
    const Bytes *strings = &object->strings;
    for (uint64_t at = 0; at < object->symbols.size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        sim_copy_out(object->symbols, at, &symbol, sizeof symbol, "a symbol");
        if (symbol.st_name + strlen(name) >= strings->size ||
            memcmp(strings->bytes + symbol.st_name, name, strlen(name) + 1) != 0)
            continue;
        if (symbol.st_shndx != object->text_index || symbol.st_value % 256 != 0 || symbol.st_value >= object->text.size)
            sim_fail(strings->machine, "%s is misaligned, or outside the text", name);
        return symbol.st_value;
    }
    sim_fail(strings->machine, "the pipeline has no symbol %s", name);
}
