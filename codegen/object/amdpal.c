/* The amdpal pipeline of one or two graphics stages. docs/abi-graphics.md describes it. */
#include "codegen/object/elf.h"
#include "codegen/object/note.h"
#include "codegen/object/registers.h"

enum { OSABI_AMDPAL = 65, NO_SPILL_TABLE = 0xFFFF, MAX_SYMBOLS = 5 };

typedef enum { NONE, TEXT, NOTE, SYMTAB, STRTAB, SHSTRTAB, SECTION_COUNT } Section;

static const ElfSection sections[SECTION_COUNT] = {
    [TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, ENTRY_ALIGNMENT, 0, NONE, 0},
    [NOTE] = {".note", SHT_NOTE, 0, 4, 0, NONE, 0},
    [SYMTAB] = {".symtab", SHT_SYMTAB, 0, 8, 0, STRTAB, sizeof(Elf64_Sym)},
    [STRTAB] = {".strtab", SHT_STRTAB, 0, 1, 0, NONE, 0},
    [SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 1, 0, NONE, 0},
};

static const ElfKind amdpal = {ET_REL, OSABI_AMDPAL, 0, 0, SECTION_COUNT, sections};

static bool is_vertex(const Program *p)
{
    return p->interface->stage == CODEGEN_VERTEX;
}

static const char *hardware_stage(const Program *p)
{
    return is_vertex(p) ? ".gs" : ".ps";
}

/* PAL wants two words that tell pipelines apart. They need not resist an attacker. */
typedef struct {
    uint64_t words[2];
} Hash;

static void hash_words(Hash *hash, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t mixed = (hash->words[i % 2] ^ words[i]) * 0x9E3779B97F4A7C15;
        hash->words[i % 2] = mixed ^ mixed >> 29;
    }
}

static void pack_hash(msgpack_packer *packer, const char *key, Hash hash)
{
    note_text(packer, key);
    msgpack_pack_array(packer, 2);
    msgpack_pack_uint64(packer, hash.words[0] + hash.words[1]);
    msgpack_pack_uint64(packer, hash.words[1]);
}

static void pack_hardware_stage(msgpack_packer *packer, const Program *p)
{
    note_map_entry(packer, hardware_stage(p), 6);
    note_text_entry(packer, ".entry_point", object_entry_name(p));
    note_number_entry(packer, ".lds_size", 0);
    note_number_entry(packer, ".scratch_memory_size", p->interface->scratch_size);
    note_number_entry(packer, ".sgpr_count", object_sgpr_count(p));
    note_number_entry(packer, ".vgpr_count", object_vgpr_count(p));
    note_number_entry(packer, ".wavefront_size", p->interface->wave);
}

static void pack_shader(msgpack_packer *packer, const Program *p, Hash *pipeline_hash)
{
    Hash hash = {{1, 2}};
    hash_words(&hash, p->words.items, p->words.count);
    hash_words(&hash, p->interface->tables.items, p->interface->tables.count);
    for (int i = 0; i < 2; i++)
        pipeline_hash->words[i] += hash.words[i];

    note_map_entry(packer, is_vertex(p) ? ".vertex" : ".pixel", 2);
    pack_hash(packer, ".api_shader_hash", hash);
    note_text(packer, ".hardware_mapping");
    msgpack_pack_array(packer, 1);
    note_text(packer, hardware_stage(p));
}

static void pack_registers(msgpack_packer *packer, const Program *programs, size_t count, Hash *hash)
{
    Registers registers = {.context = programs->context};
    LIST_RESERVE(registers.context, registers.list, 64);
    for (size_t i = 0; i < count; i++)
        registers_of_stage(&programs[i], &registers);
    note_map_entry(packer, ".registers", registers.list.count);
    for (uint32_t i = 0; i < registers.list.count; i++) {
        Register item = registers.list.items[i];
        msgpack_pack_uint32(packer, item.offset);
        msgpack_pack_uint32(packer, item.value);
        hash_words(hash, (uint32_t[]){item.offset, item.value}, 2);
    }
}

static void pack_user_data_range(msgpack_packer *packer, const Program *programs, size_t count)
{
    uint32_t threshold = NO_SPILL_TABLE, limit = 1;
    for (const Program *p = programs; p < programs + count; p++) {
        for (uint32_t i = 0; i < p->entry.user_count; i++)
            if (p->entry.mappings[i] < MAPPING_GLOBAL_TABLE)
                limit = max_u32(limit, p->entry.mappings[i] + 1);
        if (p->entry.least_loaded < p->interface->kernarg_size) {
            threshold = min_u32(threshold, p->entry.least_loaded / sizeof(uint32_t));
            limit = max_u32(limit, p->interface->kernarg_size / sizeof(uint32_t));
        }
    }
    note_number_entry(packer, ".spill_threshold", threshold);
    note_number_entry(packer, ".user_data_limit", limit);
}

static void pack_pipeline(msgpack_packer *packer, const Program *programs, size_t count)
{
    Hash hash = {{0, 0}};
    msgpack_pack_map(packer, 8 + count);
    note_text_entry(packer, ".api", "Vulkan");
    note_text_entry(packer, ".type", "Ngg");
    note_map_entry(packer, ".hardware_stages", count);
    for (size_t i = 0; i < count; i++)
        pack_hardware_stage(packer, &programs[i]);
    note_map_entry(packer, ".shaders", count);
    for (size_t i = 0; i < count; i++)
        pack_shader(packer, &programs[i], &hash);
    for (const Program *p = programs; p < programs + count; p++)
        note_number_entry(packer, is_vertex(p) ? ".nggSubgroupSize" : ".num_interpolants",
                          is_vertex(p) ? NGG_GROUP_SIZE : p->interface->fragment.attribute_count);
    pack_registers(packer, programs, count, &hash);
    pack_user_data_range(packer, programs, count);
    pack_hash(packer, ".internal_pipeline_hash", hash);
}

static void write_metadata(const Program *programs, size_t count, Text *out)
{
    static const uint32_t version[] = {2, 6};
    const PipelineState *state = programs->interface->state;
    msgpack_packer packer;
    note_start(&packer, out);

    msgpack_pack_map(&packer, 2U + OUR_ENTRY_COUNT + is_vertex(programs));
    note_text(&packer, "amdpal.pipelines");
    msgpack_pack_array(&packer, 1);
    pack_pipeline(&packer, programs, count);
    note_numbers_entry(&packer, "amdpal.version", version, COUNT_OF(version));
    note_our_entries(&packer, state);
    if (is_vertex(programs))
        note_text_entry(&packer, "shaderd.vertex_table",
                        state->vertex.input == VERTEX_INPUT_DYNAMIC ? "attributes" : "buffers");
}

static Elf64_Sym symbol(Text *names, const char *name, unsigned type, uint32_t offset, uint32_t words)
{
    Elf64_Sym result = {names->bytes.count,      ELF64_ST_INFO(STB_GLOBAL, type), STV_DEFAULT, TEXT, offset,
                        words * sizeof(uint32_t)};
    text_append(names, name, strlen(name) + 1);
    return result;
}

void object_write_amdpal(const Program *programs, size_t count, Text *out)
{
    Text metadata = {.context = out->context}, names = {.context = out->context};
    write_metadata(programs, count, &metadata);

    Elf64_Sym symbols[MAX_SYMBOLS] = {{0}};
    uint32_t symbol_count = 1, text_size = 0;
    text_append(&names, "", 1);
    for (const Program *p = programs; p < programs + count; p++) {
        uint32_t table_words = object_padded_table_words(p);
        symbols[symbol_count++] =
            symbol(&names, object_entry_name(p), STT_FUNC, text_size, p->words.count - p->padding_words);
        text_size += p->words.count * sizeof(uint32_t);
        if (table_words)
            symbols[symbol_count++] = symbol(&names, object_tables_name(p), STT_OBJECT, text_size, table_words);
        text_size += table_words * sizeof(uint32_t);
    }

    ElfFile file;
    const uint32_t sizes[SECTION_COUNT] = {[TEXT] = text_size,
                                           [NOTE] = elf_note_size(&metadata),
                                           [SYMTAB] = symbol_count * sizeof(Elf64_Sym),
                                           [STRTAB] = names.bytes.count};
    elf_start(&file, &amdpal, programs->target, sizes, out);
    elf_put_note(&file, NOTE, &metadata);
    elf_put(&file, SYMTAB, 0, symbols, sizes[SYMTAB]);
    elf_put(&file, STRTAB, 0, names.bytes.items, sizes[STRTAB]);

    size_t offset = 0;
    for (const Program *p = programs; p < programs + count; p++) {
        WordList tables = p->interface->tables;
        elf_put(&file, TEXT, offset, p->words.items, p->words.count * sizeof(uint32_t));
        offset += p->words.count * sizeof(uint32_t);
        elf_put(&file, TEXT, offset, tables.items, tables.count * sizeof(uint32_t));
        offset += object_padded_table_words(p) * sizeof(uint32_t);
    }
}
