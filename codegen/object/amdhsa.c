/* The amdhsa code object, laid out as a linker would make a shared object of one kernel. docs/abi.md describes it. */
#include "codegen/machine/entry.h"
#include "codegen/object/elf.h"
#include "codegen/object/note.h"
#include "codegen/object/registers.h"

enum { OSABI_AMDHSA = 64, ABI_CODE_OBJECT_V5 = 3, KERNARG_ALIGNMENT = 16 };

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
static const ElfSection sections[SECTION_COUNT] = {
    [NOTE] = {".note", SHT_NOTE, SHF_ALLOC, 4, 0, NONE, 0},
    [DYNSYM] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, 0, DYNSTR, sizeof(Elf64_Sym)},
    [HASH] = {".hash", SHT_HASH, SHF_ALLOC, 4, 0, DYNSYM, sizeof(uint32_t)},
    [DYNSTR] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 1, 0, NONE, 0},
    [RODATA] = {".rodata", SHT_PROGBITS, SHF_ALLOC, ENTRY_ALIGNMENT, 0, NONE, 0},
    [TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, ENTRY_ALIGNMENT, 1, NONE, 0},
    [DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, 2, DYNSTR, sizeof(Elf64_Dyn)},
    [SYMTAB] = {".symtab", SHT_SYMTAB, 0, 8, 0, STRTAB, sizeof(Elf64_Sym)},
    [STRTAB] = {".strtab", SHT_STRTAB, 0, 1, 0, NONE, 0},
    [SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 1, 0, NONE, 0},
};

static const char symbol_names[] = "\0" KERNEL_NAME "\0" DESCRIPTOR_NAME;
static const ElfKind amdhsa = {ET_DYN, OSABI_AMDHSA, ABI_CODE_OBJECT_V5, SEGMENT_COUNT, SECTION_COUNT, sections};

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
    return align_up(rodata_size(interface), ENTRY_ALIGNMENT) + ELF_PAGE - sizeof(KernelDescriptor);
}

static KernelDescriptor describe_kernel(const Program *p)
{
    enum { WGP_MODE = 1 << 29, ORDERED_MEMORY = 1 << 30 };
    enum { GROUP_ID_SHIFT = 7, LOCAL_IDS_SHIFT = 11 };
    enum { WANTS_KERNARG = 1 << 3, WANTS_FLAT_SCRATCH = 1 << 5, WAVE32 = 1 << 10 };
    const Interface *interface = p->interface;
    KernelDescriptor descriptor = {
        .shared_size = interface->shared_size,
        .scratch_size = interface->scratch_size,
        .kernarg_size = interface->kernarg_size,
        .entry_offset = (int64_t)(object_tables_below_code(interface) + sizeof descriptor),
        .rsrc1 = registers_common_rsrc1(p) | WGP_MODE | ORDERED_MEMORY,
        .rsrc2 = registers_common_rsrc2(p),
        .properties = WANTS_KERNARG | (interface->wave == 32 ? WAVE32 : 0),
    };
    if (interface->scratch_size && p->features->needs_scratch_setup)
        descriptor.properties |= WANTS_FLAT_SCRATCH;

    uint32_t last_local_id = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        descriptor.rsrc2 |= (uint32_t)entry_has(p, INPUT_GROUP_ID_X + axis) << (GROUP_ID_SHIFT + axis);
        last_local_id = entry_has(p, INPUT_LOCAL_ID_X + axis) ? axis : last_local_id;
    }
    descriptor.rsrc2 |= last_local_id << LOCAL_IDS_SHIFT;
    return descriptor;
}

/* One opaque argument, so that a runtime copies the whole segment as the caller made it. */
static void pack_arguments(msgpack_packer *packer, const Interface *interface)
{
    note_text(packer, ".args");
    msgpack_pack_array(packer, 1);
    msgpack_pack_map(packer, 3);
    note_number_entry(packer, ".offset", 0);
    note_number_entry(packer, ".size", interface->kernarg_size);
    note_text_entry(packer, ".value_kind", "by_value");
}

static void pack_kernel(msgpack_packer *packer, const Program *p)
{
    const Interface *interface = p->interface;
    msgpack_pack_map(packer, 13);
    pack_arguments(packer, interface);
    note_number_entry(packer, ".group_segment_fixed_size", interface->shared_size);
    note_number_entry(packer, ".kernarg_segment_align", KERNARG_ALIGNMENT);
    note_number_entry(packer, ".kernarg_segment_size", interface->kernarg_size);
    note_number_entry(packer, ".max_flat_workgroup_size", interface_invocations(interface));
    note_text_entry(packer, ".name", KERNEL_NAME);
    note_number_entry(packer, ".private_segment_fixed_size", interface->scratch_size);
    note_numbers_entry(packer, ".reqd_workgroup_size", interface->group_size, 3);
    note_number_entry(packer, ".sgpr_count", object_sgpr_count(p));
    note_text_entry(packer, ".symbol", DESCRIPTOR_NAME);
    note_number_entry(packer, ".vgpr_count", object_vgpr_count(p));
    note_number_entry(packer, ".wavefront_size", interface->wave);
    note_number_entry(packer, ".workgroup_processor_mode", 1);
}

static void write_metadata(const Program *p, Text *out)
{
    static const uint32_t version[] = {1, 2};
    static const char triple[] = "amdgcn-amd-amdhsa--";
    msgpack_packer packer;
    note_start(&packer, out);

    msgpack_pack_map(&packer, 3 + OUR_ENTRY_COUNT);
    note_text(&packer, "amdhsa.kernels");
    msgpack_pack_array(&packer, 1);
    pack_kernel(&packer, p);
    note_text(&packer, "amdhsa.target");
    msgpack_pack_str(&packer, strlen(triple) + strlen(p->target->chip.name));
    msgpack_pack_str_body(&packer, triple, strlen(triple));
    msgpack_pack_str_body(&packer, p->target->chip.name, strlen(p->target->chip.name));
    note_numbers_entry(&packer, "amdhsa.version", version, COUNT_OF(version));
    note_our_entries(&packer, p->interface->state);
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
                        type == PT_LOAD ? ELF_PAGE : first->sh_addralign};
}

static void write_segments(const ElfFile *file)
{
    const Elf64_Shdr *headers = file->headers;
    Elf64_Phdr segments[SEGMENT_COUNT] = {
        segment(PT_LOAD, PF_R, &headers[NONE], &headers[RODATA]),
        segment(PT_LOAD, PF_R | PF_X, &headers[TEXT], &headers[TEXT]),
        segment(PT_LOAD, PF_R | PF_W, &headers[DYNAMIC], &headers[DYNAMIC]),
        segment(PT_DYNAMIC, PF_R | PF_W, &headers[DYNAMIC], &headers[DYNAMIC]),
        segment(PT_NOTE, PF_R, &headers[NOTE], &headers[NOTE]),
    };
    memcpy(file->bytes + sizeof(Elf64_Ehdr), segments, sizeof segments);
}

/* One bucket, whose chain runs from the last symbol to the first. */
static const uint32_t hash_table[] = {1, SYMBOL_COUNT, 2, STN_UNDEF, STN_UNDEF, 1};

static void write_symbols(const ElfFile *file, const Program *p)
{
    const Elf64_Shdr *headers = file->headers;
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
            elf_put(file, i, 0, contents[i], headers[i].sh_size);
}

void object_write_amdhsa(const Program *p, Text *out)
{
    const Interface *interface = p->interface;
    Text metadata = {.context = p->context};
    write_metadata(p, &metadata);
    KernelDescriptor descriptor = describe_kernel(p);

    const uint32_t sizes[SECTION_COUNT] = {
        [NOTE] = elf_note_size(&metadata),
        [DYNSYM] = SYMBOL_COUNT * sizeof(Elf64_Sym),
        [HASH] = sizeof hash_table,
        [DYNSTR] = sizeof symbol_names,
        [RODATA] = rodata_size(interface),
        [TEXT] = p->words.count * sizeof(uint32_t),
        [DYNAMIC] = DYNAMIC_COUNT * sizeof(Elf64_Dyn),
        [SYMTAB] = SYMBOL_COUNT * sizeof(Elf64_Sym),
        [STRTAB] = sizeof symbol_names,
    };
    ElfFile file;
    elf_start(&file, &amdhsa, p->target, sizes, out);
    write_segments(&file);
    write_symbols(&file, p);
    elf_put_note(&file, NOTE, &metadata);
    elf_put(&file, RODATA, 0, &descriptor, sizeof descriptor);
    elf_put(&file, RODATA, sizeof descriptor, interface->tables.items, sizes[RODATA] - sizeof descriptor);
    elf_put(&file, TEXT, 0, p->words.items, sizes[TEXT]);
}
