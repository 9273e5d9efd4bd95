/* A command processor that knows the packets which set registers or start work, and skips the rest. */
#include "tests/sim/radv/replay.h"

#include "tests/sim/host/descriptors.h"

enum {
    CLEAR_STATE = 0x12,
    DISPATCH_DIRECT = 0x15,
    DRAW_INDEX_AUTO = 0x2d,
    NUM_INSTANCES = 0x2f,
    INDIRECT_BUFFER = 0x3f,
    SET_CONTEXT_REG = 0x69,
    SET_SH_REG = 0x76,
    SET_UCONFIG_REG = 0x79,
    SET_UCONFIG_REG_INDEX = 0x7a,
    SET_SH_REG_INDEX = 0x9b,
    SET_CONTEXT_REG_PAIRS_PACKED = 0xb9,
    SET_SH_REG_PAIRS_PACKED = 0xbb,
    SET_SH_REG_PAIRS_PACKED_N = 0xbd,
};

enum { MAX_LISTS = 64, LDS_GRANULE = 512 };

typedef struct {
    Gpu *gpu;
    const SimJob *job;
    StageCheck *check;
    uint32_t instance_count;
    unsigned lists, launches;
} Processor;

static const uint8_t *bytes_at(Machine *machine, uint64_t address, uint64_t size)
{
    const Region *region = sim_region_at(machine, sim_address(address), size);
    return region->bytes + (sim_address(address) - region->address);
}

static uint64_t register_pair(const Registers *registers, Register name)
{
    return sim_get(registers, name) | (uint64_t)sim_get_at(registers, name, 1) << 32;
}

/* RADV gives a kernel the start of the scratch descriptor, and a graphics stage the address of a table that has it. */
static uint64_t scratch_base(Gpu *gpu, Stage stage)
{
    uint64_t pair = register_pair(&gpu->registers, stage == STAGE_VERTEX ? SPI_SHADER_USER_DATA_ADDR_LO_GS
                                                                         : sim_stages[stage].user_data);
    if (stage != STAGE_COMPUTE)
        memcpy(&pair, bytes_at(&gpu->machine, pair, sizeof pair), sizeof pair);
    return pair & low_bits(48);
}

/* With no code object, a stage may use all that its registers allocate. */
static void set_limits(Gpu *gpu, Stage stage)
{
    const Registers *registers = &gpu->registers;
    unsigned wave_size = sim_wave_size(gpu, stage);
    uint32_t rsrc2 = sim_get(registers, sim_stages[stage].rsrc2);
    const Region *code = sim_region_at(&gpu->machine, sim_code_address(gpu, stage), 4);

    Limits *limits = &gpu->limits[stage];
    *limits = (Limits){
        .code_address = code->address,
        .code_size = code->size,
        .vgpr_count = sim_allocated_vgprs(gpu, stage),
        .shared_vgprs =
            8 * (stage == STAGE_COMPUTE ? field(sim_get(registers, COMPUTE_PGM_RSRC3), 3, 0) : field(rsrc2, 31, 28)),
        .sgpr_count = SGPR_COUNT + 2,
        .lds_size = LDS_GRANULE * (stage == STAGE_COMPUTE  ? field(rsrc2, 23, 15)
                                   : stage == STAGE_VERTEX ? field(rsrc2, 26, 19)
                                                           : 0),
    };
    if (bit(rsrc2, 0)) {
        const Features *features = sim_features(&gpu->machine);
        uint32_t ring = sim_get(registers, stage == STAGE_COMPUTE ? COMPUTE_TMPRING_SIZE : SPI_TMPRING_SIZE);
        limits->scratch_size =
            field(ring, 11 + features->scratch_size_bits, 12) * features->scratch_granule / wave_size;
        limits->scratch_base = features->sets_up_scratch ? 0 : scratch_base(gpu, stage);
    }
}

static void check_stage(const Processor *processor, Stage stage)
{
    if (processor->check)
        processor->check(processor->gpu, stage);
}

static void dispatch(Processor *processor, const uint32_t *body)
{
    sim_set(&processor->gpu->registers, COMPUTE_DISPATCH_INITIATOR, body[3]);
    set_limits(processor->gpu, STAGE_COMPUTE);
    sim_dispatch(processor->gpu, body);
    check_stage(processor, STAGE_COMPUTE);
    processor->launches++;
}

static void draw(Processor *processor, uint32_t vertex_count)
{
    if (!processor->job->draw)
        sim_fail(&processor->gpu->machine, "the capture draws, but the job has no framebuffer");
    SimDraw call = *processor->job->draw;
    call.vertex_count = vertex_count;
    call.instance_count = processor->instance_count;
    call.indices = NULL;

    set_limits(processor->gpu, STAGE_VERTEX);
    set_limits(processor->gpu, STAGE_PIXEL);
    sim_draw(processor->gpu, &call);
    check_stage(processor, STAGE_VERTEX);
    check_stage(processor, STAGE_PIXEL);
    processor->launches++;
}

static void set_registers(Gpu *gpu, uint32_t bank, const uint8_t *body, uint32_t dwords)
{
    for (uint32_t i = 1; i < dwords; i++)
        sim_write_offset(&gpu->registers, bank + field(load_word(body), 15, 0) + i - 1, load_word(body + 4 * i));
}

/* A count, then triples: two offsets, and their two values. */
static void set_register_pairs(Gpu *gpu, uint32_t bank, const uint8_t *body, uint32_t dwords)
{
    for (size_t at = 1; at + 3 <= dwords; at += 3)
        for (unsigned i = 0; i < 2; i++)
            sim_write_offset(&gpu->registers, bank + field(load_word(body + 4 * at), 16 * i + 15, 16 * i),
                             load_word(body + 4 * (at + 1 + i)));
}

static void run_list(Processor *processor, uint64_t address, uint32_t dwords);

static void run_packet(Processor *processor, unsigned opcode, const uint8_t *bytes, uint32_t dwords)
{
    Gpu *gpu = processor->gpu;
    uint32_t body[4] = {0};
    memcpy(body, bytes, 4 * least(dwords, COUNT_OF(body)));

    switch (opcode) {
    case SET_SH_REG:
    case SET_SH_REG_INDEX: set_registers(gpu, SHADER_REGISTERS, bytes, dwords); break;
    case SET_CONTEXT_REG: set_registers(gpu, CONTEXT_REGISTERS, bytes, dwords); break;
    case SET_UCONFIG_REG:
    case SET_UCONFIG_REG_INDEX: set_registers(gpu, CONFIG_REGISTERS, bytes, dwords); break;
    case SET_CONTEXT_REG_PAIRS_PACKED: set_register_pairs(gpu, CONTEXT_REGISTERS, bytes, dwords); break;
    case SET_SH_REG_PAIRS_PACKED:
    case SET_SH_REG_PAIRS_PACKED_N: set_register_pairs(gpu, SHADER_REGISTERS, bytes, dwords); break;
    case CLEAR_STATE:
        for (uint32_t i = 0; i < BANK_SIZE; i++)
            sim_write_offset(&gpu->registers, CONTEXT_REGISTERS + i, 0);
        break;
    case INDIRECT_BUFFER: run_list(processor, body[0] | (uint64_t)body[1] << 32, field(body[2], 19, 0)); break;
    case NUM_INSTANCES: processor->instance_count = body[0]; break;
    case DISPATCH_DIRECT: dispatch(processor, body); break;
    case DRAW_INDEX_AUTO: draw(processor, body[0]); break;
    default: break;
    }
}

static void run_list(Processor *processor, uint64_t address, uint32_t dwords)
{
    enum { PADDING = 0x3fff };
    Machine *machine = &processor->gpu->machine;
    if (++processor->lists > MAX_LISTS)
        sim_fail(machine, "the capture has more than %d command lists", MAX_LISTS);

    const uint8_t *list = bytes_at(machine, address, UINT64_C(4) * dwords);
    for (uint32_t at = 0; at < dwords;) {
        uint32_t header = load_word(list + 4 * at++);
        uint32_t length = field(header, 29, 16) == PADDING ? 0 : field(header, 29, 16) + 1;
        if (field(header, 31, 30) != 3 || length > dwords - at)
            sim_fail(machine, "0x%08x starts no whole packet of type 3", header);
        run_packet(processor, field(header, 15, 8), list + 4 * at, length);
        at += length;
    }
}

static void map_memory(Machine *machine, Packed capture, const SimJob *job)
{
    Packed buffers = sim_key(capture, "buffers");
    for (size_t i = 0; i < sim_length(buffers); i++) {
        Packed buffer = sim_item(buffers, i);
        size_t size = sim_number(sim_item(buffer, 1)), used;
        const void *start = sim_binary(sim_item(buffer, 2), &used);
        void *bytes = memcpy(sim_allocate(machine, size, 1), start, least(used, size));
        sim_map_at(machine, sim_wide_number(sim_item(buffer, 0)), bytes, size, false, "a buffer of the driver's");
    }

    char name[48];
    for (size_t i = 0; i < job->resource_count; i++) {
        const SimResource *resource = &job->resources[i];
        snprintf(name, sizeof name, "set %u binding %u", resource->set, resource->binding);
        if (resource->type != SIM_SAMPLER)
            sim_map_at(machine, sim_wide_number(sim_item(sim_key(capture, "resources"), i)), resource->data,
                       resource->size, sim_is_writable(resource->type), name);
    }
    for (size_t i = 0; job->draw && i < job->draw->vertex_buffer_count; i++) {
        const SimVertexBuffer *buffer = &job->draw->vertex_buffers[i];
        snprintf(name, sizeof name, "vertex binding %u", buffer->binding);
        sim_map_at(machine, sim_wide_number(sim_item(sim_key(capture, "vertex_buffers"), i)), (void *)buffer->data,
                   buffer->size, false, name);
    }
}

typedef struct {
    SimJob job;
    Packed capture;
    const char *target;
    StageCheck *check;
} Replay;

static void run_capture(Gpu *gpu, const SimJob *job)
{
    const Replay *replay = (const Replay *)job;
    Packed capture = replay->capture;
    gpu->machine.chip = sim_chip_named(&gpu->machine, replay->target);
    capture.machine = &gpu->machine;
    if (sim_number(sim_key(capture, "version")) != CAPTURE_VERSION)
        sim_fail(&gpu->machine, "the capture is not of version %d", CAPTURE_VERSION);
    map_memory(&gpu->machine, capture, job);

    Processor processor = {.gpu = gpu, .job = job, .check = replay->check, .instance_count = 1};
    Packed lists = sim_key(capture, "lists");
    for (size_t i = 0; i < sim_length(lists); i++)
        run_list(&processor, sim_wide_number(sim_item(sim_item(lists, i), 0)),
                 sim_number(sim_item(sim_item(lists, i), 1)));
    if (processor.launches != 1)
        sim_fail(&gpu->machine, "the capture has %u dispatches and draws, not one", processor.launches);
}

bool sim_replay(Packed capture, const char *target, StageCheck *check, const SimJob *job, SimResult *result)
{
    Replay replay = {*job, capture, target, check};
    return sim_with_gpu(&replay.job, result, run_capture);
}
