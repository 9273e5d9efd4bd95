/* The kernel descriptor, checked against LLVM's AMDGPUUsage and against the note, which repeats much of it. */
#include "tests/sim/host/kernel.h"

#include "tests/sim/host/bind.h"
#include "tests/sim/host/object.h"
#include "tests/sim/host/stage.h"

enum { MAX_GROUP_SIZE = 1024, MAX_LDS_SIZE = 65536, KERNARG_ALIGNMENT = 16 };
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
    const Features *features = sim_features(machine);
    bool locates_scratch = features->sets_up_scratch || descriptor->properties & WANTS_FLAT_SCRATCH;
    uint32_t reserved = descriptor->reserved0 | descriptor->reserved2 | descriptor->preload;
    for (size_t i = 0; i < COUNT_OF(descriptor->reserved1); i++)
        reserved |= descriptor->reserved1[i];

    const struct {
        uint32_t wrong;
        const char *problem;
    } rules[] = {
        {reserved | (descriptor->rsrc3 & ~features->prefetch_bits), "sets reserved bytes, or rsrc3"},
        {descriptor->rsrc1 & 0x1f500fc0, "sets reserved bits of rsrc1"},
        {descriptor->rsrc2 & 0xffffe040, "sets reserved bits of rsrc2"},
        {field(descriptor->rsrc2, 12, 11) == 3, "asks for four local ids"},
        {descriptor->kernarg_size > sizeof(Arguments), "asks for more arguments than the ABI has"},
        {!bit(descriptor->rsrc1, 30), "does not ask for ordered memory returns"},
        {descriptor->properties & ~(WANTS_KERNARG | WANTS_FLAT_SCRATCH | WAVE32),
         "asks for more than the kernarg pointer and flat scratch init"},
        {features->sets_up_scratch && descriptor->properties & WANTS_FLAT_SCRATCH,
         "asks for a flat scratch init, which the chip lacks"},
        {descriptor->lds_size > MAX_LDS_SIZE, "asks for more than 64 KiB of LDS"},
        {descriptor->scratch_size > MAX_WAVE_SCRATCH / (descriptor->properties & WAVE32 ? 32 : 64),
         "asks for more scratch than a wave can have"},
        {descriptor->scratch_size > 0 && !(bit(descriptor->rsrc2, 0) && locates_scratch),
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

static void load_code(Gpu *gpu, const CodeObject *object, Packed note, uint64_t entry)
{
    if (entry % 256 != 0 || entry - object->code_offset >= object->code_size)
        sim_fail(object->machine, "the entry is misaligned, or outside the executable segment");
    if (entry != sim_find_symbol(object, sim_string(sim_key(note, ".name"))))
        sim_fail(object->machine, "the descriptor's entry is not the kernel's symbol");
    sim_place_code(gpu, STAGE_COMPUTE, object->image->address + object->code_offset, object->code_size,
                   object->image->address + entry);
}

static void set_group_size(Registers *registers, Packed note)
{
    uint32_t size[3];
    uint64_t total = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        size[axis] = sim_number(sim_item(sim_key(note, ".reqd_workgroup_size"), axis));
        total *= (uint64_t)least(size[axis], MAX_GROUP_SIZE + 1);
        sim_set_at(registers, COMPUTE_NUM_THREAD_X, axis, size[axis]);
    }
    if (total == 0 || total > MAX_GROUP_SIZE || total > sim_number(sim_key(note, ".max_flat_workgroup_size")))
        sim_fail(note.machine, "a workgroup of %u by %u by %u is empty or too large", size[0], size[1], size[2]);
}

static void set_user_data(Gpu *gpu, const Descriptor *descriptor, Arguments *arguments)
{
    uint64_t values[2];
    unsigned count = 0;
    if (descriptor->properties & WANTS_KERNARG)
        values[count++] =
            sim_map(&gpu->machine, arguments, descriptor->kernarg_size, KERNARG_ALIGNMENT, false, "the kernarg segment")
                ->address;
    if (descriptor->properties & WANTS_FLAT_SCRATCH)
        values[count++] = SCRATCH_BASE;

    if (sim_user_sgprs(gpu, STAGE_COMPUTE) < 2 * count)
        sim_fail(&gpu->machine, "%u user SGPRs do not fit what the kernel descriptor asks for",
                 sim_user_sgprs(gpu, STAGE_COMPUTE));
    for (unsigned i = 0; i < 2 * count; i++)
        sim_set_at(&gpu->registers, COMPUTE_USER_DATA_0, i, (uint32_t)(values[i / 2] >> i % 2 * 32));
}

void sim_run_kernel(Gpu *gpu, const SimJob *job)
{
    CodeObject object = sim_load_object(&gpu->machine, job->elf, job->elf_size);
    Packed note = sim_item(sim_key(object.metadata, "amdhsa.kernels"), 0);
    uint64_t offset = sim_find_symbol(&object, sim_string(sim_key(note, ".symbol")));
    if (offset % 64 != 0)
        sim_fail(&gpu->machine, "the kernel descriptor is misaligned");

    Descriptor descriptor;
    sim_read_image(&object, offset, &descriptor, sizeof descriptor);
    check_fields(&gpu->machine, &descriptor);
    sim_set(&gpu->registers, COMPUTE_PGM_RSRC1, descriptor.rsrc1);
    sim_set(&gpu->registers, COMPUTE_PGM_RSRC2, descriptor.rsrc2);
    sim_set(&gpu->registers, COMPUTE_DISPATCH_INITIATOR,
            (uint32_t) !!(descriptor.properties & WAVE32) << sim_stages[STAGE_COMPUTE].wave32_bit);
    load_code(gpu, &object, note, offset + (uint64_t)descriptor.entry);
    set_group_size(&gpu->registers, note);

    agreed(note, ".wavefront_size", sim_wave_size(gpu, STAGE_COMPUTE));
    agreed(note, ".kernarg_segment_size", descriptor.kernarg_size);
    sim_read_counts(gpu, STAGE_COMPUTE, note, "the descriptor");
    Limits *limits = &gpu->limits[STAGE_COMPUTE];
    limits->lds_size = agreed(note, ".group_segment_fixed_size", descriptor.lds_size);
    limits->scratch_size = agreed(note, ".private_segment_fixed_size", descriptor.scratch_size);
    limits->scratch_base = SCRATCH_BASE;

    Arguments *arguments = sim_bind(&object.metadata, 1, job);
    memcpy(arguments->groups, job->groups, sizeof arguments->groups);
    set_user_data(gpu, &descriptor, arguments);
    sim_dispatch(gpu, job->groups);
}
