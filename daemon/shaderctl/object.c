/*
 * From the metadata note to an Object.
 */
#include "daemon/shaderctl/object.h"

#include "codegen/compile.h"
#include "daemon/shaderctl/elf.h"
#include "daemon/shaderctl/registers.h"
#include "protocol/inbox.h"
#include "protocol/pack.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An unsigned integer of the metadata, and where it goes. */
typedef struct {
    const char *key;
    uint64_t *value;
} Number;

static bool decode(ElfBytes note, msgpack_zone *zone, msgpack_object *metadata, RpcError *error)
{
    Scan scan;
    size_t offset = 0;
    scan_start(&scan);
    if (scan_resume(&scan, note.data, note.size, &inbox_wide_limits) != SCAN_COMPLETE ||
        msgpack_unpack((const char *)note.data, scan.size, &offset, zone, metadata) != MSGPACK_UNPACK_SUCCESS)
        return ELF_DAMAGED(error, "the metadata is not valid MessagePack");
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
        return ELF_DAMAGED(error, "\"%s\" is not a name", key);
    snprintf(name, OBJECT_NAME_SIZE, "%.*s", (int)rest.via.str.size, rest.via.str.ptr);
    return true;
}

static const msgpack_object *require_list(const msgpack_object *map, const char *key, uint32_t count, RpcError *error)
{
    const msgpack_object *list = require(map, key, MSGPACK_OBJECT_ARRAY, error);
    if (list && list->via.array.size == count)
        return list->via.array.ptr;
    if (list)
        (void)ELF_DAMAGED(error, "\"%s\" has %" PRIu32 " elements, not %" PRIu32, key, list->via.array.size, count);
    return NULL;
}

static bool read_tuple(const msgpack_object *map, const char *key, uint64_t *numbers, uint32_t count, RpcError *error)
{
    const msgpack_object *elements = require_list(map, key, count, error);
    if (!elements)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (elements[i].type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return ELF_DAMAGED(error, "\"%s\" is not a list of numbers", key);
        numbers[i] = elements[i].via.u64;
    }
    return true;
}

static bool read_kernel(const ElfFile *elf, const msgpack_object *metadata, Object *object, RpcError *error)
{
    ObjectStage *stage = &object->stages[object->stage_count++];
    const Number numbers[] = {
        {".wavefront_size", &stage->wave},
        {".vgpr_count", &stage->vgprs},
        {".sgpr_count", &stage->sgprs},
        {".group_segment_fixed_size", &stage->lds_bytes},
        {".private_segment_fixed_size", &stage->scratch_bytes},
        {".kernarg_segment_size", &object->kernarg_bytes},
    };

    *stage = (ObjectStage){.name = "compute", .code_bytes = elf->code_bytes};
    const msgpack_object *kernel = require_list(metadata, "amdhsa.kernels", 1, error);
    return kernel && read_name(metadata, "amdhsa.target", "amdgcn-amd-amdhsa--", object->target, error) &&
           read_tuple(kernel, ".reqd_workgroup_size", object->workgroup, 3, error) &&
           read_numbers(kernel, numbers, sizeof numbers / sizeof *numbers, error);
}

/* PAL's metadata does not name the chip. */
static bool read_target(const ElfFile *elf, Object *object, RpcError *error)
{
    const CodegenChip *chip;
    for (size_t i = 0; (chip = codegen_chip(i)) && chip->elf_flags != (elf->flags & UINT8_MAX);)
        i++;
    if (!chip)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "the code object is for an unknown GPU: its e_flags are %#" PRIx32,
                        elf->flags);
    snprintf(object->target, sizeof object->target, "%s", chip->name);
    return true;
}

static bool read_hardware_stage(const ElfFile *elf, const msgpack_object *map, ObjectStage *stage, RpcError *error)
{
    const Number numbers[] = {
        {".wavefront_size", &stage->wave},
        {".vgpr_count", &stage->vgprs},
        {".sgpr_count", &stage->sgprs},
        {".lds_size", &stage->lds_bytes},
        {".scratch_memory_size", &stage->scratch_bytes},
    };
    char symbol[OBJECT_NAME_SIZE];
    return read_numbers(map, numbers, sizeof numbers / sizeof *numbers, error) &&
           read_name(map, ".entry_point", "", symbol, error) && elf_symbol_size(elf, symbol, &stage->code_bytes, error);
}

static bool read_hardware_stages(const ElfFile *elf, const msgpack_object *pipeline, Object *object, RpcError *error)
{
    static const struct {
        const char *key;
        ObjectStage stage;
    } kinds[] = {{".gs", {"vertex", .user_data = USER_DATA_GS}}, {".ps", {"fragment", .user_data = USER_DATA_PS}}};

    const msgpack_object *stages = require(pipeline, ".hardware_stages", MSGPACK_OBJECT_MAP, error);
    if (!stages)
        return false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const msgpack_object *map = pack_find(stages, kinds[i].key, MSGPACK_OBJECT_MAP);
        if (!map)
            continue;
        object->stages[object->stage_count] = kinds[i].stage;
        if (!read_hardware_stage(elf, map, &object->stages[object->stage_count++], error))
            return false;
    }
    return (object->stage_count > 0 && object->stage_count == stages->via.map.size) ||
           ELF_DAMAGED(error, "its hardware stages are not .gs, .ps or both");
}

static int compare_registers(const void *a, const void *b)
{
    uint64_t left = ((const ObjectRegister *)a)->offset, right = ((const ObjectRegister *)b)->offset;
    return (left > right) - (left < right);
}

static bool read_registers(const msgpack_object *pipeline, msgpack_zone *zone, Object *object, RpcError *error)
{
    const msgpack_object *map = require(pipeline, ".registers", MSGPACK_OBJECT_MAP, error);
    if (!map)
        return false;
    object->register_count = map->via.map.size;
    object->registers = msgpack_zone_malloc(zone, object->register_count * sizeof *object->registers);
    if (!object->registers)
        return RPC_FAIL(error, RPC_INTERNAL, "out of memory");

    for (size_t i = 0; i < object->register_count; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type != MSGPACK_OBJECT_POSITIVE_INTEGER || pair->val.type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return ELF_DAMAGED(error, "a register's offset or value is not a number");
        object->registers[i] = (ObjectRegister){pair->key.via.u64, pair->val.via.u64};
    }
    qsort(object->registers, object->register_count, sizeof *object->registers, compare_registers);
    return true;
}

static bool read_pipeline(const ElfFile *elf, const msgpack_object *metadata, msgpack_zone *zone, Object *object,
                          RpcError *error)
{
    const Number numbers[] = {{".user_data_limit", &object->user_data_limit},
                              {".spill_threshold", &object->spill_threshold}};

    const msgpack_object *pipeline = require_list(metadata, "amdpal.pipelines", 1, error);
    if (!pipeline || !read_target(elf, object, error) ||
        !read_tuple(metadata, "amdpal.version", object->metadata_version, 2, error) ||
        !read_numbers(pipeline, numbers, sizeof numbers / sizeof *numbers, error) ||
        !read_hardware_stages(elf, pipeline, object, error) || !read_registers(pipeline, zone, object, error))
        return false;
    bool has_vertex_stage = object->stages[0].user_data == USER_DATA_GS;
    return !has_vertex_stage || read_name(metadata, "shaderd.vertex_table", "", object->vertex_table, error);
}

static bool read_binding(const msgpack_object *map, ObjectBinding *binding, RpcError *error)
{
    const Number numbers[] = {{".set", &binding->set},
                              {".binding", &binding->binding},
                              {".count", &binding->count},
                              {".offset", &binding->offset},
                              {".stride", &binding->stride}};
    const msgpack_object *offset = pack_find(map, ".dynamic_offset", MSGPACK_OBJECT_POSITIVE_INTEGER);
    const msgpack_object *immutable = pack_find(map, ".immutable_samplers", MSGPACK_OBJECT_BOOLEAN);

    *binding = (ObjectBinding){.is_dynamic = offset != NULL,
                               .dynamic_offset = offset ? offset->via.u64 : 0,
                               .has_immutable_samplers = immutable && immutable->via.boolean};
    return read_numbers(map, numbers, sizeof numbers / sizeof *numbers, error) &&
           read_name(map, ".type", "", binding->type, error);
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

    for (size_t i = 0; i < object->binding_count; i++)
        if (!read_binding(&list->via.array.ptr[i], &object->bindings[i], error))
            return false;
    return true;
}

bool object_read(const uint8_t *data, size_t size, msgpack_zone *zone, Object *object, RpcError *error)
{
    ElfFile elf;
    msgpack_object metadata;

    *object = (Object){0};
    if (!elf_read(data, size, &elf, error) || !decode(elf.metadata, zone, &metadata, error) ||
        !read_numbers(&metadata, &(Number){"shaderd.abi", &object->abi}, 1, error))
        return false;
    if (object->abi != CODEGEN_ABI_VERSION)
        return RPC_FAIL(error, RPC_UNSUPPORTED,
                        "the code object has ABI version %" PRIu64 ", and this shaderctl reads %d", object->abi,
                        CODEGEN_ABI_VERSION);
    object->is_graphics = elf.is_amdpal;
    return (elf.is_amdpal ? read_pipeline(&elf, &metadata, zone, object, error)
                          : read_kernel(&elf, &metadata, object, error)) &&
           read_bindings(&metadata, zone, object, error);
}
