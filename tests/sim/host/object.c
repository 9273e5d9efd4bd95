/* The ELF container. Every offset in the file is checked before it is followed. */
#include "tests/sim/host/object.h"

#include "tests/sim/bits.h"

#include <elf.h>

enum { OS_ABI_HSA = 64, ABI_VERSION_5 = 3, NOTE_METADATA = 32, PAGE_SIZE = 4096, MAX_IMAGE_SIZE = 1 << 28 };

static const struct {
    uint32_t flags;
    const char *name;
} targets[] = {{0x36, "amdgcn-amd-amdhsa--gfx1030"}, {0x39, "amdgcn-amd-amdhsa--gfx1033"}};

typedef struct {
    Machine *machine;
    const uint8_t *bytes;
    uint64_t size;
} Bytes;

static Bytes slice(Bytes whole, uint64_t offset, uint64_t size, const char *what)
{
    if (offset > whole.size || size > whole.size - offset)
        sim_fail(whole.machine, "the code object is cut short: %s lies outside it", what);
    return (Bytes){whole.machine, whole.bytes + offset, size};
}

static void copy_out(Bytes whole, uint64_t offset, void *bytes, size_t size, const char *what)
{
    memcpy(bytes, slice(whole, offset, size, what).bytes, size);
}

static Elf64_Ehdr read_header(Bytes file)
{
    static const uint8_t identity[] = {ELFMAG0,     ELFMAG1,    ELFMAG2,    ELFMAG3,      ELFCLASS64,
                                       ELFDATA2LSB, EV_CURRENT, OS_ABI_HSA, ABI_VERSION_5};
    Elf64_Ehdr header;
    copy_out(file, 0, &header, sizeof header, "the header");
    if (memcmp(header.e_ident, identity, sizeof identity) != 0 || header.e_type != ET_DYN ||
        header.e_machine != EM_AMDGPU || header.e_phentsize != sizeof(Elf64_Phdr))
        sim_fail(file.machine, "this is not an amdhsa version 5 code object");
    return header;
}

static Packed read_metadata(Bytes notes)
{
    static const char owner[] = "AMDGPU";
    for (uint64_t at = 0; at < notes.size;) {
        Elf64_Nhdr note;
        copy_out(notes, at, &note, sizeof note, "a note");
        Bytes name = slice(notes, at + sizeof note, note.n_namesz, "a note's name");
        at += sizeof note + (name.size + 3) / 4 * 4;
        Bytes contents = slice(notes, at, note.n_descsz, "a note's contents");
        at += (contents.size + 3) / 4 * 4;

        if (note.n_type == NOTE_METADATA && name.size == sizeof owner && memcmp(name.bytes, owner, sizeof owner) == 0)
            return sim_unpack(notes.machine, contents.bytes, contents.size, "the metadata");
    }
    sim_fail(notes.machine, "the code object has no metadata note");
}

/* What lies between the segments is junk. */
static Region *map_segments(Bytes file, const Elf64_Phdr *segments, unsigned count)
{
    uint64_t end = 0;
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_vaddr < end || segment->p_vaddr > MAX_IMAGE_SIZE || segment->p_memsz > MAX_IMAGE_SIZE ||
            segment->p_filesz > segment->p_memsz)
            sim_fail(file.machine, "segment %td overlaps another, or has an impossible size", segment - segments);
        end = segment->p_vaddr + segment->p_memsz;
    }

    uint8_t *image = sim_allocate(file.machine, end, 1);
    sim_fill_junk(file.machine, image, end);
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++)
        if (segment->p_type == PT_LOAD) {
            memset(image + segment->p_vaddr, 0, segment->p_memsz);
            copy_out(file, segment->p_offset, image + segment->p_vaddr, segment->p_filesz, "a segment");
        }
    return sim_map(file.machine, image, end, PAGE_SIZE, false, "the code object");
}

static void check_target(const CodeObject *object, uint32_t flags)
{
    const char *name = sim_string(sim_key(object->metadata, "amdhsa.target"));
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i].flags == flags && strcmp(targets[i].name, name) == 0)
            return;
    sim_fail(object->machine, "e_flags 0x%x and the target %s are not one modelled chip", flags, name);
}

CodeObject sim_load_object(Machine *machine, const void *elf, size_t size)
{
    Bytes file = {machine, elf, size}, notes = {machine, elf, 0};
    Elf64_Ehdr header = read_header(file);
    Elf64_Phdr *segments = sim_allocate(machine, header.e_phnum, sizeof *segments);
    copy_out(file, header.e_phoff, segments, header.e_phnum * sizeof *segments, "the table of segments");

    CodeObject object = {.machine = machine, .image = map_segments(file, segments, header.e_phnum)};
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            object.code_offset = segment->p_vaddr;
            object.code_size = segment->p_memsz;
        } else if (segment->p_type == PT_DYNAMIC) {
            object.dynamic_offset = segment->p_vaddr;
            object.dynamic_size = segment->p_memsz;
        } else if (segment->p_type == PT_NOTE) {
            notes = slice(file, segment->p_offset, segment->p_filesz, "the note segment");
        }
    }
    object.metadata = read_metadata(notes);
    check_target(&object, header.e_flags);
    return object;
}

void sim_read_image(const CodeObject *object, uint64_t offset, void *bytes, size_t size)
{
    Bytes image = {object->machine, object->image->bytes, object->image->size};
    copy_out(image, offset, bytes, size, "a symbol or a dynamic table");
}

static uint64_t dynamic_value(const CodeObject *object, int64_t tag, const char *name)
{
    for (uint64_t at = 0; at < object->dynamic_size; at += sizeof(Elf64_Dyn)) {
        Elf64_Dyn entry;
        sim_read_image(object, object->dynamic_offset + at, &entry, sizeof entry);
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    }
    sim_fail(object->machine, "the dynamic segment lacks %s", name);
}

uint64_t sim_find_symbol(const CodeObject *object, const char *name)
{
    uint64_t symbols = dynamic_value(object, DT_SYMTAB, "DT_SYMTAB");
    uint64_t strings = dynamic_value(object, DT_STRTAB, "DT_STRTAB");
    const Region *image = object->image;

    /* Only the hash table says how many symbols there are. */
    uint32_t count;
    sim_read_image(object, dynamic_value(object, DT_HASH, "DT_HASH") + 4, &count, sizeof count);
    for (uint32_t i = 0; i < count; i++) {
        Elf64_Sym symbol;
        sim_read_image(object, symbols + i * sizeof symbol, &symbol, sizeof symbol);
        uint64_t at = strings + symbol.st_name;
        if (at < image->size && strlen(name) < image->size - at &&
            memcmp(image->bytes + at, name, strlen(name) + 1) == 0)
            return symbol.st_value;
    }
    sim_fail(object->machine, "the code object has no dynamic symbol %s", name);
}
