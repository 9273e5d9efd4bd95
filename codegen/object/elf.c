/* The amdhsa code object, laid out as a linker would make a shared object of one kernel. docs/abi.md describes it. */
#include <elf.h>

#include "codegen/object/object.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structures are written as they lie in memory");

enum { OSABI_AMDHSA = 64, ABI_CODE_OBJECT_V5 = 3, NOTE_METADATA = 32, PAGE = 4096, CODE_ALIGNMENT = 256 };

typedef enum {
    NONE,
    NOTE,
    DYNSYM,
    HASH,
    DYNSTR,
    RODATA,
    TEXT,
    DYNAMIC,
    SYMTAB,
    STRTAB,
    SHSTRTAB,
    SECTION_COUNT
} Section;
enum { SEGMENT_COUNT = 5, SYMBOL_COUNT = 3, DYNAMIC_COUNT = 6 };

/* Each loaded segment lies a page further from its place in the file, so that no two share a page. */
static const struct {
    const char *name;
    uint32_t type, flags, alignment, page, link, entry_size;
} sections[SECTION_COUNT] = {
    [NONE] = {.name = ""},
    [NOTE] = {".note", SHT_NOTE, SHF_ALLOC, 4, 0, NONE, 0},
    [DYNSYM] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, 0, DYNSTR, sizeof(Elf64_Sym)},
    [HASH] = {".hash", SHT_HASH, SHF_ALLOC, 4, 0, DYNSYM, sizeof(uint32_t)},
    [DYNSTR] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 1, 0, NONE, 0},
    [RODATA] = {".rodata", SHT_PROGBITS, SHF_ALLOC, CODE_ALIGNMENT, 0, NONE, 0},
    [TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, CODE_ALIGNMENT, 1, NONE, 0},
    [DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, 2, DYNSTR, sizeof(Elf64_Dyn)},
    [SYMTAB] = {".symtab", SHT_SYMTAB, 0, 8, 0, STRTAB, sizeof(Elf64_Sym)},
    [STRTAB] = {".strtab", SHT_STRTAB, 0, 1, 0, NONE, 0},
    [SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 1, 0, NONE, 0},
};

static const char symbol_names[] = "\0" KERNEL_NAME "\0" DESCRIPTOR_NAME;
static const char note_owner[8] = "AMDGPU";

typedef struct {
    uint32_t shared_size, scratch_size, kernarg_size, reserved_12;
    int64_t entry_offset;
    uint32_t reserved_24[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, reserved_58[3];
} KernelDescriptor;

_Static_assert(sizeof(KernelDescriptor) == 64, "the descriptor has no padding");

static uint32_t rodata_size(const Interface *interface)
{
    return sizeof(KernelDescriptor) + interface->tables.count * sizeof(uint32_t);
}

uint32_t object_tables_below_code(const Interface *interface)
{
    return align_up(rodata_size(interface), CODE_ALIGNMENT) + PAGE - sizeof(KernelDescriptor);
}

static KernelDescriptor describe_kernel(const Program *p)
{
    enum { KEEP_16_BIT_DENORMALS = 3 << 18, DX10_CLAMP = 1 << 21, WGP_MODE = 1 << 29, ORDERED_MEMORY = 1 << 30 };
    enum { USER_SGPRS_SHIFT = 1, GROUP_ID_SHIFT = 7, LOCAL_IDS_SHIFT = 11 };
    enum { WANTS_KERNARG = 1 << 3, WANTS_FLAT_SCRATCH = 1 << 5, WAVE32 = 1 << 10 };
    const Interface *interface = p->interface;
    KernelDescriptor descriptor = {
        .shared_size = interface->shared_size,
        .scratch_size = interface->scratch_size,
        .kernarg_size = interface->kernarg_size,
        .entry_offset = (int64_t)(object_tables_below_code(interface) + sizeof descriptor),
        .rsrc1 = (divide_up(object_vgpr_count(p), 8 / p->mask_size) - 1) | KEEP_16_BIT_DENORMALS | DX10_CLAMP |
                 WGP_MODE | ORDERED_MEMORY,
        .rsrc2 = (interface->scratch_size != 0) | mir_user_sgprs(p) << USER_SGPRS_SHIFT,
        .properties = WANTS_KERNARG | (interface->wave == 32 ? WAVE32 : 0),
    };
    if (interface->scratch_size && p->features->needs_scratch_setup)
        descriptor.properties |= WANTS_FLAT_SCRATCH;

    uint32_t last_local_id = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        descriptor.rsrc2 |= (uint32_t)(p->inputs[INPUT_GROUP_ID_X + axis] != 0) << (GROUP_ID_SHIFT + axis);
        last_local_id = p->inputs[INPUT_LOCAL_ID_X + axis] ? axis : last_local_id;
    }
    descriptor.rsrc2 |= last_local_id << LOCAL_IDS_SHIFT;
    return descriptor;
}

/* Returns the offset of the section headers, which come last. */
static uint32_t lay_out_sections(Elf64_Shdr *headers, const uint32_t *sizes)
{
    uint32_t offset = sizeof(Elf64_Ehdr) + SEGMENT_COUNT * sizeof(Elf64_Phdr), name = 1;
    for (Section i = NOTE; i < SECTION_COUNT; i++) {
        offset = align_up(offset, sections[i].alignment);
        headers[i] = (Elf64_Shdr){.sh_name = name,
                                  .sh_type = sections[i].type,
                                  .sh_flags = sections[i].flags,
                                  .sh_addr = sections[i].flags ? offset + sections[i].page * PAGE : 0,
                                  .sh_offset = offset,
                                  .sh_size = i == SHSTRTAB ? name + strlen(sections[i].name) + 1 : sizes[i],
                                  .sh_link = sections[i].link,
                                  .sh_info = i == DYNSYM || i == SYMTAB, /* the first global symbol */
                                  .sh_addralign = sections[i].alignment,
                                  .sh_entsize = sections[i].entry_size};
        name += strlen(sections[i].name) + 1;
        offset += headers[i].sh_size;
    }
    return align_up(offset, sizeof(uint64_t));
}

static Elf64_Phdr segment(uint32_t type, uint32_t flags, const Elf64_Shdr *first, const Elf64_Shdr *last)
{
    uint64_t size = last->sh_offset + last->sh_size - first->sh_offset;
    return (Elf64_Phdr){type,
                        flags,
                        first->sh_offset,
                        first->sh_addr,
                        first->sh_addr,
                        size,
                        size,
                        type == PT_LOAD ? PAGE : first->sh_addralign};
}

static void write_headers(uint8_t *file, const Program *p, const Elf64_Shdr *headers, uint32_t headers_offset)
{
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, OSABI_AMDHSA,
                    ABI_CODE_OBJECT_V5},
        .e_type = ET_DYN,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof header,
        .e_shoff = headers_offset,
        .e_flags = p->target->elf_flags,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = SEGMENT_COUNT,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = SHSTRTAB,
    };
    Elf64_Phdr segments[SEGMENT_COUNT] = {
        segment(PT_LOAD, PF_R, &headers[NONE], &headers[RODATA]),
        segment(PT_LOAD, PF_R | PF_X, &headers[TEXT], &headers[TEXT]),
        segment(PT_LOAD, PF_R | PF_W, &headers[DYNAMIC], &headers[DYNAMIC]),
        segment(PT_DYNAMIC, PF_R | PF_W, &headers[DYNAMIC], &headers[DYNAMIC]),
        segment(PT_NOTE, PF_R, &headers[NOTE], &headers[NOTE]),
    };
    memcpy(file, &header, sizeof header);
    memcpy(file + sizeof header, segments, sizeof segments);
    memcpy(file + headers_offset, headers, SECTION_COUNT * sizeof *headers);
    for (Section i = NOTE; i < SECTION_COUNT; i++)
        memcpy(file + headers[SHSTRTAB].sh_offset + headers[i].sh_name, sections[i].name, strlen(sections[i].name));
}

/* One bucket, whose chain runs from the last symbol to the first. */
static const uint32_t hash_table[] = {1, SYMBOL_COUNT, 2, STN_UNDEF, STN_UNDEF, 1};

static void write_symbols(uint8_t *file, const Program *p, const Elf64_Shdr *headers)
{
    Elf64_Sym symbols[SYMBOL_COUNT] = {
        {0},
        {1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), STV_PROTECTED, TEXT, headers[TEXT].sh_addr,
         headers[TEXT].sh_size - p->padding_words * sizeof(uint32_t)},
        {1 + sizeof KERNEL_NAME, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), STV_PROTECTED, RODATA, headers[RODATA].sh_addr,
         sizeof(KernelDescriptor)},
    };
    Elf64_Dyn dynamic[DYNAMIC_COUNT] = {
        {DT_SYMTAB, {headers[DYNSYM].sh_addr}}, {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_STRTAB, {headers[DYNSTR].sh_addr}}, {DT_STRSZ, {sizeof symbol_names}},
        {DT_HASH, {headers[HASH].sh_addr}},     {DT_NULL, {0}},
    };
    const void *contents[SECTION_COUNT] = {
        [DYNSYM] = symbols,  [HASH] = hash_table, [DYNSTR] = symbol_names,
        [DYNAMIC] = dynamic, [SYMTAB] = symbols,  [STRTAB] = symbol_names,
    };
    for (Section i = NOTE; i < SECTION_COUNT; i++)
        if (contents[i])
            memcpy(file + headers[i].sh_offset, contents[i], headers[i].sh_size);
}

void object_write_elf(const Program *p, WordList code, Text *out)
{
    const Interface *interface = p->interface;
    Text metadata = {.context = p->context};
    LIST_RESERVE(p->context, metadata.bytes, 1024);
    object_write_metadata(p, &metadata);
    Elf64_Nhdr note = {(Elf64_Word)strlen(note_owner) + 1, metadata.bytes.count, NOTE_METADATA};
    KernelDescriptor descriptor = describe_kernel(p);

    const uint32_t sizes[SECTION_COUNT] = {
        [NOTE] = sizeof note + sizeof note_owner + align_up(note.n_descsz, 4),
        [DYNSYM] = SYMBOL_COUNT * sizeof(Elf64_Sym),
        [HASH] = sizeof hash_table,
        [DYNSTR] = sizeof symbol_names,
        [RODATA] = rodata_size(interface),
        [TEXT] = code.count * sizeof(uint32_t),
        [DYNAMIC] = DYNAMIC_COUNT * sizeof(Elf64_Dyn),
        [SYMTAB] = SYMBOL_COUNT * sizeof(Elf64_Sym),
        [STRTAB] = sizeof symbol_names,
    };
    Elf64_Shdr headers[SECTION_COUNT] = {{0}};
    uint32_t headers_offset = lay_out_sections(headers, sizes);
    out->bytes.count = out->bytes.capacity = headers_offset + sizeof headers;
    uint8_t *file = out->bytes.items = NEW_ZEROED(p->context, uint8_t, out->bytes.count);

    write_headers(file, p, headers, headers_offset);
    write_symbols(file, p, headers);
    memcpy(file + headers[NOTE].sh_offset, &note, sizeof note);
    memcpy(file + headers[NOTE].sh_offset + sizeof note, note_owner, sizeof note_owner);
    memcpy(file + headers[NOTE].sh_offset + sizeof note + sizeof note_owner, metadata.bytes.items, note.n_descsz);
    memcpy(file + headers[RODATA].sh_offset, &descriptor, sizeof descriptor);
    if (interface->tables.count)
        memcpy(file + headers[RODATA].sh_offset + sizeof descriptor, interface->tables.items,
               sizes[RODATA] - sizeof descriptor);
    memcpy(file + headers[TEXT].sh_offset, code.items, sizes[TEXT]);
}

void object_write_listing(const Program *p, Text *out)
{
    text_print(out, "; %s, wave%u: %u VGPRs, %u SGPRs, %u bytes of LDS, %u bytes of scratch\n", p->target->name,
               p->interface->wave, object_vgpr_count(p), object_sgpr_count(p), p->interface->shared_size,
               p->interface->scratch_size);
    text_print(out, "\t.text\n%s:\n", KERNEL_NAME);
    mir_print(p, out);
    text_print(out, "\t.rept %u\n\t%s\n\t.endr\n", p->padding_words, isa_instructions[S_CODE_END].mnemonic);
}
