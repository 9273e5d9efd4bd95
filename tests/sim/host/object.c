/* The segments and dynamic symbols of an amdhsa code object. */
#include "tests/sim/host/object.h"

#include "tests/sim/bits.h"
#include "tests/sim/chip.h"
#include "tests/sim/host/elf.h"

enum { OS_ABI_HSA = 64, ABI_VERSION_5 = 3, PAGE_SIZE = 4096, MAX_IMAGE_SIZE = 1 << 28 };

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
            sim_copy_out(file, segment->p_offset, image + segment->p_vaddr, segment->p_filesz, "a segment");
        }
    return sim_map(file.machine, image, end, PAGE_SIZE, false, "the code object");
}

static void check_target(const CodeObject *object, uint32_t flags)
{
    static const char prefix[] = "amdgcn-amd-amdhsa--";
    const char *name = sim_string(sim_key(object->metadata, "amdhsa.target"));
    if (strncmp(name, prefix, strlen(prefix)) != 0 || strcmp(name + strlen(prefix), object->machine->chip->name) != 0)
        sim_fail(object->machine, "e_flags 0x%x and the target %s are not one modelled chip", flags, name);
}

CodeObject sim_load_object(Machine *machine, const void *elf, size_t size)
{
    Bytes file = {machine, elf, size}, notes = {machine, elf, 0};
    Elf64_Ehdr header = sim_read_header(file, ET_DYN, OS_ABI_HSA, ABI_VERSION_5, "an amdhsa version 5 code object");
    Elf64_Phdr *segments = sim_allocate(machine, header.e_phnum, sizeof *segments);
    sim_copy_out(file, header.e_phoff, segments, header.e_phnum * sizeof *segments, "the table of segments");

    CodeObject object = {.machine = machine, .image = map_segments(file, segments, header.e_phnum)};
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            object.code_offset = segment->p_vaddr;
            object.code_size = segment->p_memsz;
        } else if (segment->p_type == PT_DYNAMIC) {
            object.dynamic_offset = segment->p_vaddr;
            object.dynamic_size = segment->p_memsz;
        } else if (segment->p_type == PT_NOTE) {
            notes = sim_slice(file, segment->p_offset, segment->p_filesz, "the note segment");
        }
    }
    object.metadata = sim_read_metadata(notes);
    check_target(&object, header.e_flags);
    return object;
}

void sim_read_image(const CodeObject *object, uint64_t offset, void *bytes, size_t size)
{
    Bytes image = {object->machine, object->image->bytes, object->image->size};
    sim_copy_out(image, offset, bytes, size, "a symbol or a dynamic table");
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
