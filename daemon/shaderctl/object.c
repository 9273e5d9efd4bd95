/*
 * From an ELF file to its metadata note, and from the note to an Object. Every offset is checked before it is used.
 */
#include "daemon/shaderctl/object.h"

#include "codegen/compile.h"
#include "protocol/inbox.h"
#include "protocol/pack.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DAMAGED(error, ...) RPC_FAIL(error, RPC_INTERNAL, "damaged code object: " __VA_ARGS__)

enum { NOTE_AMDGPU_METADATA = 32 };

typedef struct {
    const uint8_t *data;
    uint64_t size;
} Bytes;

/* An unsigned integer of the metadata, and where it goes. */
typedef struct {
    const char *key;
    uint64_t *value;
} Number;

static bool holds(Bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

static uint64_t pad_to_word(uint64_t size)
{
    return (size + 3) & ~UINT64_C(3);
}

/* Leaves `metadata` alone if these notes lack it. */
static void find_metadata(Bytes notes, Bytes *metadata)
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
            *metadata = (Bytes){notes.data + body, note.n_descsz};
        at = body + pad_to_word(note.n_descsz);
    }
}

static bool read_sections(Bytes file, Bytes *metadata, uint64_t *code_bytes, RpcError *error)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;

    if (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        return RPC_FAIL(error, RPC_INTERNAL, "not a code object: it is neither an ELF file nor a zstd frame of one");
    if (file.size < sizeof header)
        return DAMAGED(error, "it is cut short, within the ELF header");
    memcpy(&header, file.data, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_machine != EM_AMDGPU)
        return RPC_FAIL(error, RPC_INTERNAL, "not a code object: the ELF file is not for an AMD GPU");
    if (header.e_shentsize != sizeof section || !holds(file, header.e_shoff, header.e_shnum * sizeof section))
        return DAMAGED(error, "the section headers are cut short or out of place");

    for (unsigned i = 0; i < header.e_shnum; i++) {
        memcpy(&section, file.data + header.e_shoff + i * sizeof section, sizeof section);
        if (section.sh_type != SHT_NOBITS && !holds(file, section.sh_offset, section.sh_size))
            return DAMAGED(error, "section %u lies past the end of the file", i);
        if (section.sh_type == SHT_NOTE && !metadata->data)
            find_metadata((Bytes){file.data + section.sh_offset, section.sh_size}, metadata);
        if (section.sh_flags & SHF_EXECINSTR)
            *code_bytes += section.sh_size;
    }
    return metadata->data || DAMAGED(error, "it has no metadata note");
}

static bool decode(Bytes note, msgpack_zone *zone, msgpack_object *metadata, RpcError *error)
{
    Scan scan;
    size_t offset = 0;
    scan_start(&scan);
    if (scan_resume(&scan, note.data, note.size, &inbox_wide_limits) != SCAN_COMPLETE ||
        msgpack_unpack((const char *)note.data, scan.size, &offset, zone, metadata) != MSGPACK_UNPACK_SUCCESS)
        return DAMAGED(error, "the metadata is not valid MessagePack");
    return true;
}

static const msgpack_object *require(const msgpack_object *map, const char *key, msgpack_object_type type,
                                     RpcError *error)
{
    const msgpack_object *value = pack_find(map, key, type);
    if (!value)
        rpc_set_error(error, RPC_INTERNAL, "damaged, or not from shaderd: the metadata has no valid \"%s\"", key);
    return value;
}

static bool read_numbers(const msgpack_object *map, const Number *numbers, size_t count, RpcError *error)
{
    for (size_t i = 0; i < count; i++) {
        const msgpack_object *value = require(map, numbers[i].key, MSGPACK_OBJECT_POSITIVE_INTEGER, error);
        if (!value)
            return false;
        *numbers[i].value = value->via.u64;
    }
    return true;
}

/* Reads a string that is `prefix` and then a name. */
static bool read_name(const msgpack_object *map, const char *key, const char *prefix, char name[OBJECT_NAME_SIZE],
                      RpcError *error)
{
    const msgpack_object *value = require(map, key, MSGPACK_OBJECT_STR, error);
    if (!value)
        return false;

    msgpack_object rest = *value;
    size_t skipped = strlen(prefix);
    if (rest.via.str.size > skipped && memcmp(rest.via.str.ptr, prefix, skipped) == 0) {
        rest.via.str.ptr += skipped;
        rest.via.str.size -= (uint32_t)skipped;
    }
    if (!pack_is_word(&rest) || rest.via.str.size >= OBJECT_NAME_SIZE)
        return DAMAGED(error, "\"%s\" is not a name", key);
    snprintf(name, OBJECT_NAME_SIZE, "%.*s", (int)rest.via.str.size, rest.via.str.ptr);
    return true;
}

static bool read_kernel(const msgpack_object *metadata, Object *object, RpcError *error)
{
    const Number numbers[] = {
        {".wavefront_size", &object->wave},
        {".vgpr_count", &object->vgprs},
        {".sgpr_count", &object->sgprs},
        {".group_segment_fixed_size", &object->lds_bytes},
        {".private_segment_fixed_size", &object->scratch_bytes},
        {".kernarg_segment_size", &object->kernarg_bytes},
    };

    const msgpack_object *kernels = require(metadata, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY, error);
    if (!kernels)
        return false;
    if (kernels->via.array.size != 1)
        return DAMAGED(error, "it has %" PRIu32 " kernels, not one", kernels->via.array.size);

    const msgpack_object *kernel = kernels->via.array.ptr;
    const msgpack_object *workgroup = require(kernel, ".reqd_workgroup_size", MSGPACK_OBJECT_ARRAY, error);
    if (!workgroup)
        return false;
    for (uint32_t i = 0; i < 3; i++) {
        if (workgroup->via.array.size != 3 || workgroup->via.array.ptr[i].type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return DAMAGED(error, "the workgroup size is not three numbers");
        object->workgroup[i] = workgroup->via.array.ptr[i].via.u64;
    }
    return read_numbers(kernel, numbers, sizeof numbers / sizeof *numbers, error);
}

static bool read_bindings(const msgpack_object *metadata, msgpack_zone *zone, Object *object, RpcError *error)
{
    const msgpack_object *list = require(metadata, "shaderd.bindings", MSGPACK_OBJECT_ARRAY, error);
    if (!list)
        return false;
    object->binding_count = list->via.array.size;
    object->bindings = msgpack_zone_malloc(zone, object->binding_count * sizeof *object->bindings);
    if (!object->bindings)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    for (size_t i = 0; i < object->binding_count; i++) {
        ObjectBinding *binding = &object->bindings[i];
        const Number numbers[] = {{".set", &binding->set},
                                  {".binding", &binding->binding},
                                  {".count", &binding->count},
                                  {".offset", &binding->offset},
                                  {".stride", &binding->stride}};
        if (!read_numbers(&list->via.array.ptr[i], numbers, sizeof numbers / sizeof *numbers, error) ||
            !read_name(&list->via.array.ptr[i], ".type", "", binding->type, error))
            return false;
    }
    return true;
}

bool object_read(const uint8_t *data, size_t size, msgpack_zone *zone, Object *object, RpcError *error)
{
    Bytes note = {0};
    msgpack_object metadata;

    *object = (Object){0};
    if (!read_sections((Bytes){data, size}, &note, &object->code_bytes, error) ||
        !decode(note, zone, &metadata, error) ||
        !read_numbers(&metadata, &(Number){"shaderd.abi", &object->abi}, 1, error))
        return false;
    if (object->abi != CODEGEN_ABI_VERSION)
        return RPC_FAIL(error, RPC_UNSUPPORTED,
                        "the code object has ABI version %" PRIu64 ", and this shaderctl reads %d", object->abi,
                        CODEGEN_ABI_VERSION);
    return read_name(&metadata, "amdhsa.target", "amdgcn-amd-amdhsa--", object->target, error) &&
           read_kernel(&metadata, object, error) && read_bindings(&metadata, zone, object, error);
}
