/* The header and the note. */
#include "tests/sim/host/elf.h"

#include "tests/sim/chip.h"

#include <string.h>

enum { NOTE_METADATA = 32 };

Bytes sim_slice(Bytes whole, uint64_t offset, uint64_t size, const char *what)
{
    if (offset > whole.size || size > whole.size - offset)
        sim_fail(whole.machine, "the code object is cut short: %s lies outside it", what);
    return (Bytes){whole.machine, whole.bytes + offset, size};
}

void sim_copy_out(Bytes whole, uint64_t offset, void *bytes, size_t size, const char *what)
{
    memcpy(bytes, sim_slice(whole, offset, size, what).bytes, size);
}

Elf64_Ehdr sim_read_header(Bytes file, unsigned type, uint8_t os_abi, uint8_t abi_version, const char *kind)
{
    const uint8_t identity[] = {ELFMAG0,     ELFMAG1,    ELFMAG2, ELFMAG3,    ELFCLASS64,
                                ELFDATA2LSB, EV_CURRENT, os_abi,  abi_version};
    Elf64_Ehdr header;
    sim_copy_out(file, 0, &header, sizeof header, "the header");
    bool has_table =
        type == ET_DYN ? header.e_phentsize == sizeof(Elf64_Phdr) : header.e_shentsize == sizeof(Elf64_Shdr);
    if (memcmp(header.e_ident, identity, sizeof identity) != 0 || header.e_type != type ||
        header.e_machine != EM_AMDGPU || !has_table)
        sim_fail(file.machine, "this is not %s", kind);

    const Chip *chip = sim_chip_flagged(file.machine, header.e_flags);
    if (file.machine->chip && file.machine->chip != chip)
        sim_fail(file.machine, "the two stages are for different chips");
    file.machine->chip = chip;
    return header;
}

Packed sim_read_metadata(Bytes notes)
{
    static const char owner[] = "AMDGPU";
    for (uint64_t at = 0; at < notes.size;) {
        Elf64_Nhdr note;
        sim_copy_out(notes, at, &note, sizeof note, "a note");
        Bytes name = sim_slice(notes, at + sizeof note, note.n_namesz, "a note's name");
        at += sizeof note + (name.size + 3) / 4 * 4;
        Bytes contents = sim_slice(notes, at, note.n_descsz, "a note's contents");
        at += (contents.size + 3) / 4 * 4;

        if (note.n_type == NOTE_METADATA && name.size == sizeof owner && memcmp(name.bytes, owner, sizeof owner) == 0)
            return sim_unpack(notes.machine, contents.bytes, contents.size, "the metadata");
    }
    sim_fail(notes.machine, "the code object has no metadata note");
}
