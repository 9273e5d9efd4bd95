/*
 * An amdpal pipeline. Its note has one list of registers, in which those for user data hold mappings and not values.
 */
#include "protocol/object/hardware.h"
#include "protocol/object/reader.h"
#include "protocol/pack.h"

#include <stdlib.h>

enum { NO_SPILL_TABLE = 0xffff };

typedef struct {
    const char *key, *entry_point;
    uint32_t user_data;
} HardwareStage;

static const HardwareStage vertex_stage = {".gs", "_amdgpu_gs_main", REG_USER_DATA_GS};
static const HardwareStage pixel_stage = {".ps", "_amdgpu_ps_main", REG_USER_DATA_PS};

const char *const object_vertex_table_names[] = {[SHADERD_NO_VERTEX_TABLE] = "",
                                                 [SHADERD_TABLE_OF_BUFFERS] = "buffers",
                                                 [SHADERD_TABLE_OF_ATTRIBUTES] = "attributes"};

static bool is_user_data(const HardwareStage *stage, const ShaderdRegister *reg)
{
    return reg->offset - stage->user_data < USER_DATA_REGISTERS;
}

static int compare_registers(const void *a, const void *b)
{
    uint32_t left = ((const ShaderdRegister *)a)->offset, right = ((const ShaderdRegister *)b)->offset;
    return (left > right) - (left < right);
}

static bool read_registers(const Reader *reader, const msgpack_object *pipeline, Object *object)
{
    const msgpack_object *map = reader_find(reader, pipeline, ".registers", MSGPACK_OBJECT_MAP);
    size_t count = map ? map->via.map.size : 0;
    ShaderdRegister *all = map ? reader_allocate(reader, 2 * count, sizeof *all) : NULL;
    if (!all)
        return false;

    for (size_t i = 0; i < count; i++)
        if (!reader_number(reader, &map->via.map.ptr[i].key, ".registers", &all[i].offset) ||
            !reader_number(reader, &map->via.map.ptr[i].val, ".registers", &all[i].value))
            return false;
    qsort(all, count, sizeof *all, compare_registers);
    object->registers = all;
    object->register_count = count;

    ShaderdRegister *fixed = all + count;
    object->program.registers = fixed;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && all[i].offset == all[i - 1].offset)
            return ELF_DAMAGED(reader->error, "it sets the register %#x twice", all[i].offset);
        if (!is_user_data(&vertex_stage, &all[i]) && !is_user_data(&pixel_stage, &all[i]))
            fixed[object->program.register_count++] = all[i];
    }
    return true;
}

static bool map_user_data(const Reader *reader, const Object *object, const HardwareStage *stage, ShaderdShader *shader)
{
    ShaderdUserData *user_data = reader_allocate(reader, USER_DATA_REGISTERS, sizeof *user_data);
    if (!user_data)
        return false;
    shader->user_data = user_data;
    for (const ShaderdRegister *reg = object->registers; reg < object->registers + object->register_count; reg++)
        if (is_user_data(stage, reg))
            user_data[shader->user_data_count++] = (ShaderdUserData){reg->offset, reg->value};
    return true;
}

/* Leaves `out` alone if the pipeline lacks the stage. */
static bool read_stage(const Reader *reader, const Object *object, const msgpack_object *stages,
                       const HardwareStage *stage, const ShaderdShader **out)
{
    const msgpack_object *map = pack_find(stages, stage->key, MSGPACK_OBJECT_MAP);
    ShaderdShader *shader = map ? reader_allocate(reader, 1, sizeof *shader) : NULL;
    if (!shader)
        return !map;

    const NoteNumber numbers[] = {
        {".wavefront_size", &shader->wave},
        {".vgpr_count", &shader->vgprs},
        {".sgpr_count", &shader->sgprs},
        {".lds_size", &shader->lds_size},
        {".scratch_memory_size", &shader->scratch_size},
    };
    ElfSymbol entry;
    if (!reader_numbers(reader, map, numbers, sizeof numbers / sizeof *numbers) ||
        !reader_choice(reader, map, ".entry_point", &stage->entry_point, 1, &(size_t){0}) ||
        !elf_symbol(&reader->elf, reader->image, stage->entry_point, &entry, reader->error))
        return false;
    shader->entry = entry.address;
    shader->code_size = entry.size;
    *out = shader;
    return map_user_data(reader, object, stage, shader);
}

static bool read_stages(const Reader *reader, const msgpack_object *pipeline, Object *object)
{
    ShaderdProgram *program = &object->program;
    const msgpack_object *stages = reader_find(reader, pipeline, ".hardware_stages", MSGPACK_OBJECT_MAP);
    if (!stages || !read_stage(reader, object, stages, &vertex_stage, &program->vertex) ||
        !read_stage(reader, object, stages, &pixel_stage, &program->fragment))
        return false;

    uint32_t count = (program->vertex != NULL) + (program->fragment != NULL);
    return (count > 0 && count == stages->via.map.size) ||
           ELF_DAMAGED(reader->error, "its hardware stages are not .gs, .ps or both");
}

bool pipeline_read(const Reader *reader, Object *object)
{
    const NoteNumber numbers[] = {{".user_data_limit", &object->user_data_limit},
                                  {".spill_threshold", &object->spill_threshold}};
    size_t form = SHADERD_NO_VERTEX_TABLE;

    const msgpack_object *pipeline = reader_list(reader, &reader->note, "amdpal.pipelines", 1);
    if (!pipeline || !reader_tuple(reader, &reader->note, "amdpal.version", object->metadata_version, 2) ||
        !reader_numbers(reader, pipeline, numbers, sizeof numbers / sizeof *numbers) ||
        !read_registers(reader, pipeline, object) || !read_stages(reader, pipeline, object))
        return false;
    if (object->user_data_limit >= NO_SPILL_TABLE)
        return ELF_DAMAGED(reader->error, "\".user_data_limit\" is out of range");
    if (object->program.vertex && !reader_choice(reader, &reader->note, "shaderd.vertex_table",
                                                 object_vertex_table_names, SHADERD_TABLE_OF_ATTRIBUTES + 1, &form))
        return false;

    object->program.vertex_table = (ShaderdVertexTable)form;
    object->program.block_size = object->spill_threshold == NO_SPILL_TABLE ? 0 : 4 * object->user_data_limit;
    return true;
}
