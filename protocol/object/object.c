/*
 * What kernels and pipelines have in common: the note, the target, the image and the bindings.
 */
#include "protocol/object/object.h"

#include "protocol/inbox.h"
#include "protocol/object/chips.h"
#include "protocol/object/reader.h"
#include "protocol/pack.h"

#include <inttypes.h>

enum { LEAST_STRIDE = 16 };

const char *const object_binding_names[] = {
    [SHADERD_SAMPLER] = "sampler",
    [SHADERD_COMBINED_IMAGE_SAMPLER] = "combined_image_sampler",
    [SHADERD_SAMPLED_IMAGE] = "sampled_image",
    [SHADERD_STORAGE_IMAGE] = "storage_image",
    [SHADERD_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
    [SHADERD_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
    [SHADERD_UNIFORM_BUFFER] = "uniform_buffer",
    [SHADERD_STORAGE_BUFFER] = "storage_buffer",
    [SHADERD_UNIFORM_BUFFER_DYNAMIC] = "uniform_buffer_dynamic",
    [SHADERD_STORAGE_BUFFER_DYNAMIC] = "storage_buffer_dynamic",
    [SHADERD_INPUT_ATTACHMENT] = "input_attachment",
};

static bool decode_note(Reader *reader)
{
    ElfBytes note = reader->elf.metadata;
    Scan scan;
    size_t offset = 0;
    uint32_t abi;

    scan_start(&scan);
    if (scan_resume(&scan, note.data, note.size, &inbox_wide_limits) != SCAN_COMPLETE ||
        msgpack_unpack((const char *)note.data, scan.size, &offset, reader->zone, &reader->note) !=
            MSGPACK_UNPACK_SUCCESS)
        return ELF_DAMAGED(reader->error, "the metadata is not valid MessagePack");
    return reader_numbers(reader, &reader->note, &(NoteNumber){"shaderd.abi", &abi}, 1) &&
           (abi == OBJECT_ABI_VERSION ||
            RPC_FAIL(reader->error, RPC_UNSUPPORTED,
                     "the code object has ABI version %" PRIu32 ", and only %d is known", abi, OBJECT_ABI_VERSION));
}

static bool read_target(const Reader *reader, ShaderdProgram *program)
{
    const GpuChip *chip = gpu_chips;
    while (chip->name && chip->elf_machine != (reader->elf.flags & UINT8_MAX))
        chip++;
    program->target = chip->name;
    return chip->name ||
           RPC_FAIL(reader->error, RPC_UNSUPPORTED, "the code object is for an unknown GPU: its e_flags are %#" PRIx32,
                    reader->elf.flags);
}

static bool read_buffer_form(const Reader *reader, ShaderdProgram *program)
{
    static const char key[] = "shaderd.buffers";
    static const char *const forms[] = {"descriptor", "pointer"};
    size_t is_pointer = 0;

    if (pack_find(&reader->note, key, MSGPACK_OBJECT_STR) &&
        !reader_choice(reader, &reader->note, key, forms, sizeof forms / sizeof *forms, &is_pointer))
        return false;
    program->flags = is_pointer ? SHADERD_POINTER_BUFFERS : 0;
    return true;
}

static bool read_binding(const Reader *reader, const msgpack_object *map, ShaderdBinding *binding)
{
    const NoteNumber numbers[] = {{".set", &binding->set},
                                  {".binding", &binding->binding},
                                  {".count", &binding->count},
                                  {".offset", &binding->offset},
                                  {".stride", &binding->stride}};
    const msgpack_object *immutable = pack_find(map, ".immutable_samplers", MSGPACK_OBJECT_BOOLEAN);
    size_t type;

    if (!reader_numbers(reader, map, numbers, sizeof numbers / sizeof *numbers) ||
        !reader_choice(reader, map, ".type", object_binding_names, SHADERD_INPUT_ATTACHMENT + 1, &type))
        return false;
    binding->type = (ShaderdBindingType)type;
    binding->flags = immutable && immutable->via.boolean ? SHADERD_IMMUTABLE_SAMPLERS : 0;
    return !object_is_dynamic(binding) ||
           reader_numbers(reader, map, &(NoteNumber){".dynamic_offset", &binding->dynamic_offset}, 1);
}

/* A caller sizes its tables by this, so every element must lie within it. */
static bool extend_set(const Reader *reader, const ShaderdBinding *binding, ShaderdProgram *program)
{
    uint64_t end = binding->offset + (uint64_t)binding->count * binding->stride;
    if (binding->set >= SHADERD_SET_COUNT || binding->stride < LEAST_STRIDE || end > UINT32_MAX)
        return ELF_DAMAGED(reader->error, "set %" PRIu32 ", binding %" PRIu32 " is out of range", binding->set,
                           binding->binding);
    if (program->set_sizes[binding->set] < end)
        program->set_sizes[binding->set] = (uint32_t)end;
    return true;
}

static bool read_bindings(const Reader *reader, ShaderdProgram *program)
{
    const msgpack_object *list = reader_find(reader, &reader->note, "shaderd.bindings", MSGPACK_OBJECT_ARRAY);
    ShaderdBinding *bindings = list ? reader_allocate(reader, list->via.array.size, sizeof *bindings) : NULL;
    if (!bindings)
        return false;

    program->bindings = bindings;
    program->binding_count = list->via.array.size;
    for (size_t i = 0; i < program->binding_count; i++)
        if (!read_binding(reader, &list->via.array.ptr[i], &bindings[i]) || !extend_set(reader, &bindings[i], program))
            return false;
    return true;
}

bool object_read(const uint8_t *data, size_t size, msgpack_zone *zone, Object *object, RpcError *error)
{
    Reader reader = {.zone = zone, .error = error};
    ShaderdProgram *program = &object->program;

    *object = (Object){0};
    if (!elf_read(data, size, &reader.elf, error) || !decode_note(&reader) || !read_target(&reader, program) ||
        !elf_load(&reader.elf, zone, &reader.image, error))
        return false;
    object->text_size = reader.elf.text.size;
    program->code = reader.image.data;
    program->code_size = reader.image.size;
    return (reader.elf.is_amdpal ? pipeline_read(&reader, object) : kernel_read(&reader, program)) &&
           read_buffer_form(&reader, program) && read_bindings(&reader, program);
}
