#include "daemon/shaderctl/verify/object/binary.h"

#include "protocol/inbox.h"
#include "protocol/pack.h"

#include <string.h>

bool binary_open(const uint8_t *data, size_t size, msgpack_zone *zone, Binary *binary, RpcError *error)
{
    *binary = (Binary){.data = data};
    if (!elf_read(data, size, &binary->elf, error))
        return false;
    memcpy(&binary->header, data, sizeof binary->header);
    if (!(binary->chip = chips_by_machine(binary->elf.flags & 0xff)))
        return RPC_FAIL(error, RPC_UNSUPPORTED, "the checker does not know the target with the ELF flags 0x%x",
                        binary->elf.flags);

    ElfBytes note = binary->elf.metadata;
    Scan scan;
    size_t offset = 0;
    scan_start(&scan);
    if (scan_resume(&scan, note.data, note.size, &inbox_wide_limits) != SCAN_COMPLETE ||
        msgpack_unpack((const char *)note.data, scan.size, &offset, zone, &binary->metadata) != MSGPACK_UNPACK_SUCCESS)
        return ELF_DAMAGED(error, "the metadata is not valid MessagePack");
    return true;
}

/* elf_read has found every section within the file. One that does not exist has no bytes. */
static ElfBytes read_section(const Binary *binary, unsigned index, Elf64_Shdr *section)
{
    *section = (Elf64_Shdr){.sh_type = SHT_NOBITS};
    if (index < binary->header.e_shnum)
        memcpy(section, binary->data + binary->header.e_shoff + index * sizeof *section, sizeof *section);
    return section->sh_type == SHT_NOBITS ? (ElfBytes){0}
                                          : (ElfBytes){binary->data + section->sh_offset, section->sh_size};
}

static bool read_symbol(const Binary *binary, size_t index, Elf64_Sym *symbol)
{
    if (index >= binary->elf.symbols.size / sizeof *symbol)
        return false;
    memcpy(symbol, binary->elf.symbols.data + index * sizeof *symbol, sizeof *symbol);
    return true;
}

static bool find_symbol(const Binary *binary, msgpack_object_str name, Elf64_Sym *symbol)
{
    ElfBytes names = binary->elf.symbol_names;
    for (size_t i = 0; read_symbol(binary, i, symbol); i++)
        if (symbol->st_name + (uint64_t)name.size < names.size &&
            names.data[symbol->st_name + (uint64_t)name.size] == '\0' &&
            memcmp(names.data + symbol->st_name, name.ptr, name.size) == 0)
            return true;
    return false;
}

bool binary_symbol(const Binary *binary, const msgpack_object *map, const char *key, Symbol *symbol, RpcError *error)
{
    enum { LONGEST_NAME = 1024 };
    const msgpack_object *name = binary_require(map, key, MSGPACK_OBJECT_STR, error);
    Elf64_Sym found, other;
    Elf64_Shdr section;

    if (!name)
        return false;
    if (name->via.str.size > LONGEST_NAME || !find_symbol(binary, name->via.str, &found))
        return ELF_DAMAGED(error, "it lacks the symbol that \"%s\" names", key);
    ElfBytes bytes = read_section(binary, found.st_shndx, &section);
    uint64_t offset = found.st_value - section.sh_addr;
    if (offset >= bytes.size)
        return ELF_DAMAGED(error, "the symbol that \"%s\" names lies outside its section", key);

    *symbol =
        (Symbol){found.st_value, {bytes.data + offset, bytes.size - offset}, section.sh_flags & SHF_EXECINSTR, true};
    for (size_t i = 0; read_symbol(binary, i, &other); i++) {
        unsigned type = ELF64_ST_TYPE(other.st_info);
        if (other.st_shndx != found.st_shndx || other.st_value <= found.st_value ||
            other.st_value - section.sh_addr >= bytes.size || (type != STT_FUNC && type != STT_OBJECT))
            continue;
        symbol->is_last &= type != STT_FUNC;
        if (other.st_value - found.st_value < symbol->bytes.size)
            symbol->bytes.size = other.st_value - found.st_value;
    }
    return true;
}

const msgpack_object *binary_require(const msgpack_object *map, const char *key, msgpack_object_type type,
                                     RpcError *error)
{
    const msgpack_object *value = pack_find(map, key, type);
    if (!value)
        rpc_set_error(error, RPC_INTERNAL, "damaged code object: the metadata has no valid \"%s\"", key);
    return value;
}

bool binary_number(const msgpack_object *map, const char *key, uint32_t *number, RpcError *error)
{
    const msgpack_object *value = binary_require(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER, error);
    if (!value)
        return false;
    *number = (uint32_t)value->via.u64;
    return *number == value->via.u64 || ELF_DAMAGED(error, "\"%s\" is out of range", key);
}
