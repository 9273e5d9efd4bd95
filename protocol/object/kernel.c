/*
 * An amdhsa kernel. Its registers are what the command processor would make of its descriptor and a dispatch packet.
 */
#include "protocol/object/hardware.h"
#include "protocol/object/reader.h"

#include <string.h>

enum { WANTS_KERNARG = 1 << 3, WANTS_FLAT_SCRATCH = 1 << 5, WANTS_ANY = 0x7f };
enum { LDS_GRANULE = 512, LDS_SHIFT = 15, MOST_LDS = 64 << 10 };

typedef struct {
    uint32_t skipped[11];
    uint32_t rsrc3, rsrc1, rsrc2, properties, reserved;
} KernelDescriptor;

static bool read_note(const Reader *reader, ShaderdProgram *program, ShaderdShader *shader)
{
    const NoteNumber numbers[] = {
        {".wavefront_size", &shader->wave},
        {".vgpr_count", &shader->vgprs},
        {".sgpr_count", &shader->sgprs},
        {".group_segment_fixed_size", &shader->lds_size},
        {".private_segment_fixed_size", &shader->scratch_size},
        {".kernarg_segment_size", &program->block_size},
    };

    const msgpack_object *kernel = reader_list(reader, &reader->note, "amdhsa.kernels", 1);
    return kernel && reader_tuple(reader, kernel, ".reqd_workgroup_size", program->workgroup_size, 3) &&
           reader_numbers(reader, kernel, numbers, sizeof numbers / sizeof *numbers) &&
           (shader->lds_size <= MOST_LDS || ELF_DAMAGED(reader->error, "it asks for more LDS than there is"));
}

static bool read_symbols(const Reader *reader, ShaderdProgram *program, ShaderdShader *shader,
                         KernelDescriptor *descriptor)
{
    ElfSymbol entry, place;
    if (!elf_symbol(&reader->elf, reader->image, "shader_main", &entry, reader->error) ||
        !elf_symbol(&reader->elf, reader->image, "shader_main.kd", &place, reader->error))
        return false;
    if (place.size != sizeof *descriptor)
        return ELF_DAMAGED(reader->error, "the kernel descriptor has the wrong size");

    memcpy(descriptor, reader->image.data + place.address, sizeof *descriptor);
    program->kernel_descriptor = place.address;
    shader->entry = entry.address;
    shader->code_size = entry.size;
    return true;
}

static bool map_user_data(const Reader *reader, const KernelDescriptor *descriptor, ShaderdShader *shader)
{
    static const ShaderdUserData user_data[] = {
        {REG_COMPUTE_USER_DATA, SHADERD_MAP_BLOCK_LOW},
        {REG_COMPUTE_USER_DATA + 1, SHADERD_MAP_BLOCK_HIGH},
        {REG_COMPUTE_USER_DATA + 2, SHADERD_MAP_SCRATCH_LOW},
        {REG_COMPUTE_USER_DATA + 3, SHADERD_MAP_SCRATCH_HIGH},
    };

    if ((descriptor->properties & WANTS_ANY & ~WANTS_FLAT_SCRATCH) != WANTS_KERNARG)
        return ELF_DAMAGED(reader->error, "the kernel asks for other registers than the ABI gives it");
    shader->user_data = user_data;
    shader->user_data_count = descriptor->properties & WANTS_FLAT_SCRATCH ? 4 : 2;
    return true;
}

static bool derive_registers(const Reader *reader, const KernelDescriptor *descriptor, ShaderdProgram *program)
{
    uint32_t lds_granules = (program->compute->lds_size + LDS_GRANULE - 1) / LDS_GRANULE;
    const ShaderdRegister registers[] = {
        {REG_COMPUTE_NUM_THREAD_X, program->workgroup_size[0]},
        {REG_COMPUTE_NUM_THREAD_X + 1, program->workgroup_size[1]},
        {REG_COMPUTE_NUM_THREAD_X + 2, program->workgroup_size[2]},
        {REG_COMPUTE_PGM_RSRC1, descriptor->rsrc1},
        {REG_COMPUTE_PGM_RSRC2, descriptor->rsrc2 | lds_granules << LDS_SHIFT},
        {REG_COMPUTE_PGM_RSRC3, descriptor->rsrc3},
    };

    void *copy = reader_allocate(reader, 1, sizeof registers);
    if (!copy)
        return false;
    program->registers = memcpy(copy, registers, sizeof registers);
    program->register_count = sizeof registers / sizeof *registers;
    return true;
}

bool kernel_read(const Reader *reader, ShaderdProgram *program)
{
    KernelDescriptor descriptor;
    ShaderdShader *shader = reader_allocate(reader, 1, sizeof *shader);
    program->compute = shader;
    return shader && read_note(reader, program, shader) && read_symbols(reader, program, shader, &descriptor) &&
           map_user_data(reader, &descriptor, shader) && derive_registers(reader, &descriptor, program);
}
