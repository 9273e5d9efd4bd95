/* The kernel descriptor, checked against LLVM's AMDGPUUsage and against the note, which repeats much of it. */
#include "tests/sim/host/kernel.h"

#include "tests/sim/bits.h"

enum { MAX_GROUP_SIZE = 1024, MAX_LDS_SIZE = 65536, MAX_WAVE_SCRATCH = 8191 * 1024, MAX_USER_SGPRS = 16 };
enum { WANTS_KERNARG = 1 << 3, WANTS_FLAT_SCRATCH = 1 << 5, WAVE32 = 1 << 10 };

typedef struct {
    uint32_t lds_size, scratch_size, kernarg_size, reserved0;
    int64_t entry;
    uint32_t reserved1[5], rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload;
    uint32_t reserved2;
} Descriptor;

_Static_assert(sizeof(Descriptor) == 64, "a kernel descriptor has 64 bytes");

static void check_fields(Machine *machine, const Descriptor *descriptor)
{
    uint32_t reserved = descriptor->reserved0 | descriptor->reserved2 | descriptor->preload;
    for (size_t i = 0; i < COUNT_OF(descriptor->reserved1); i++)
        reserved |= descriptor->reserved1[i];

    const struct {
        uint32_t wrong;
        const char *problem;
    } rules[] = {
        {reserved | descriptor->rsrc3, "sets reserved bytes, or rsrc3"},
        {descriptor->rsrc1 & 0x1f500fc0, "sets reserved bits of rsrc1"},
        {descriptor->rsrc2 & 0xffffe040, "sets reserved bits of rsrc2"},
        {field(descriptor->rsrc2, 12, 11) == 3, "asks for four local ids"},
        {field(descriptor->rsrc1, 15, 12), "does not round to nearest even"},
        {!bit(descriptor->rsrc1, 30), "does not ask for ordered memory returns"},
        {descriptor->properties & ~(WANTS_KERNARG | WANTS_FLAT_SCRATCH | WAVE32),
         "asks for more than the kernarg pointer and flat scratch init"},
        {descriptor->lds_size > MAX_LDS_SIZE, "asks for more than 64 KiB of LDS"},
        {descriptor->scratch_size > MAX_WAVE_SCRATCH / (descriptor->properties & WAVE32 ? 32 : 64),
         "asks for more scratch than a wave can have"},
        {descriptor->scratch_size > 0 && !(bit(descriptor->rsrc2, 0) && descriptor->properties & WANTS_FLAT_SCRATCH),
         "has scratch, but does not ask for the registers that locate it"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].wrong)
            sim_fail(machine, "the kernel descriptor %s", rules[i].problem);
}

static uint32_t agreed(Packed note, const char *key, uint32_t described)
{
    uint32_t noted = sim_number(sim_key(note, key));
    if (noted != described)
        sim_fail(note.machine, "the note's %s is %u, but the descriptor says %u", key, noted, described);
    return noted;
}

static void read_register_counts(Packed note, const Descriptor *descriptor, Program *program)
{
    program->vgpr_count = sim_number(sim_key(note, ".vgpr_count"));
    program->sgpr_count = sim_number(sim_key(note, ".sgpr_count"));
    if (program->vgpr_count > 256 || program->sgpr_count > SGPR_COUNT + 2)
        sim_fail(note.machine, "the note declares more registers than exist");

    unsigned granule = program->wave_size == 32 ? 8 : 4, allocated = (field(descriptor->rsrc1, 5, 0) + 1) * granule;
    if (allocated != (greatest(program->vgpr_count, 1) + granule - 1) / granule * granule)
        sim_fail(note.machine, "the note's .vgpr_count is %u, but the descriptor allocates %u", program->vgpr_count,
                 allocated);
}

static Program read_program(const CodeObject *object, Packed note, const Descriptor *descriptor, uint64_t entry)
{
    if (entry % 256 != 0 || entry - object->code_offset >= object->code_size)
        sim_fail(object->machine, "the entry is misaligned, or outside the executable segment");
    if (entry != sim_find_symbol(object, sim_string(sim_key(note, ".name"))))
        sim_fail(object->machine, "the descriptor's entry is not the kernel's symbol");

    uint32_t rsrc1 = descriptor->rsrc1;
    Program program = {
        .code = object->image->bytes + object->code_offset,
        .address = object->image->address + object->code_offset,
        .size = object->code_size,
        .entry = object->image->address + entry,
        .wave_size = agreed(note, ".wavefront_size", descriptor->properties & WAVE32 ? 32 : 64),
        .mode = {field(rsrc1, 17, 16), field(rsrc1, 19, 18), .ieee = bit(rsrc1, 23), .dx10_clamp = bit(rsrc1, 21)},
        .lds_size = agreed(note, ".group_segment_fixed_size", descriptor->lds_size),
        .scratch_size = agreed(note, ".private_segment_fixed_size", descriptor->scratch_size),
    };
    read_register_counts(note, descriptor, &program);
    return program;
}

static void read_group_size(Packed note, uint32_t size[3])
{
    uint64_t total = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        size[axis] = sim_number(sim_item(sim_key(note, ".reqd_workgroup_size"), axis));
        total *= (uint64_t)least(size[axis], MAX_GROUP_SIZE + 1);
    }
    if (total == 0 || total > MAX_GROUP_SIZE || total > sim_number(sim_key(note, ".max_flat_workgroup_size")))
        sim_fail(note.machine, "a workgroup of %u by %u by %u is empty or too large", size[0], size[1], size[2]);
}

Kernel sim_read_kernel(const CodeObject *object)
{
    Machine *machine = object->machine;
    Packed note = sim_item(sim_key(object->metadata, "amdhsa.kernels"), 0);
    uint64_t offset = sim_find_symbol(object, sim_string(sim_key(note, ".symbol")));
    if (offset % 64 != 0)
        sim_fail(machine, "the kernel descriptor is misaligned");

    Descriptor descriptor;
    sim_read_image(object, offset, &descriptor, sizeof descriptor);
    check_fields(machine, &descriptor);

    uint32_t rsrc2 = descriptor.rsrc2;
    Kernel kernel = {
        .program = read_program(object, note, &descriptor, offset + (uint64_t)descriptor.entry),
        .kernarg_size = agreed(note, ".kernarg_segment_size", descriptor.kernarg_size),
        .wants_kernarg = descriptor.properties & WANTS_KERNARG,
        .wants_flat_scratch = descriptor.properties & WANTS_FLAT_SCRATCH,
        .wants_group_id = {bit(rsrc2, 7), bit(rsrc2, 8), bit(rsrc2, 9)},
        .wants_group_info = bit(rsrc2, 10),
        .wants_scratch_offset = bit(rsrc2, 0),
        .user_sgprs = field(rsrc2, 5, 1),
        .local_ids = field(rsrc2, 12, 11) + 1,
    };
    if (kernel.user_sgprs < 2U * (kernel.wants_kernarg + kernel.wants_flat_scratch) ||
        kernel.user_sgprs > MAX_USER_SGPRS)
        sim_fail(machine, "%u user SGPRs do not fit what the kernel descriptor asks for", kernel.user_sgprs);
    read_group_size(note, kernel.group_size);
    return kernel;
}
