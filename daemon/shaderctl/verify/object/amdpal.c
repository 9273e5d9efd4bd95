/*
 * A graphics pipeline: each stage's registers against its metadata. A register that the file lacks is zero.
 */
#include "daemon/shaderctl/verify/object/containers.h"

#include "protocol/pack.h"

enum {
    SPI_SHADER_PGM_RSRC1_PS = 0x2c0a,
    SPI_SHADER_PGM_RSRC1_GS = 0x2c8a,
    SPI_VS_OUT_CONFIG = 0xa1b1,
    SPI_PS_INPUT_ENA = 0xa1b3,
    SPI_PS_INPUT_ADDR = 0xa1b4,
    SPI_PS_IN_CONTROL = 0xa1b6,
    SPI_SHADER_POS_FORMAT = 0xa1c3,
    SPI_SHADER_Z_FORMAT = 0xa1c4,
    SPI_SHADER_COL_FORMAT = 0xa1c5,
    DB_SHADER_CONTROL = 0xa203,
    VGT_SHADER_STAGES_EN = 0xa2d5,
};

static uint32_t read_register(const msgpack_object *registers, unsigned offset)
{
    for (uint32_t i = 0; i < registers->via.map.size; i++) {
        const msgpack_object_kv *pair = &registers->via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_POSITIVE_INTEGER && pair->key.via.u64 == offset &&
            pair->val.type == MSGPACK_OBJECT_POSITIVE_INTEGER)
            return (uint32_t)pair->val.via.u64;
    }
    return 0;
}

static void describe_vertex(const msgpack_object *registers, Description *d, VerifyInterface *interface)
{
    uint32_t stages = read_register(registers, VGT_SHADER_STAGES_EN);
    uint32_t outputs = read_register(registers, SPI_VS_OUT_CONFIG);

    d->wave = bits_of(stages, 22, 22) ? 32 : 64;
    d->entry_vgprs = 6 + bits_of(d->rsrc2, 17, 16); /* the vertex id is in v5, and the instance id in v8 */
    d->resources.has_lds = bits_of(d->rsrc2, 26, 19);
    interface->position_formats = read_register(registers, SPI_SHADER_POS_FORMAT);
    interface->parameters = bits_of(outputs, 7, 7) ? 0 : bits_of(outputs, 5, 1) + 1;
    interface->must_allocate = !bits_of(stages, 26, 26);
    if (!bits_of(stages, 13, 13))
        report(&d->reporter, NULL, "metadata", "VGT_SHADER_STAGES_EN does not enable NGG");
}

static void describe_fragment(const msgpack_object *registers, Description *d, VerifyInterface *interface)
{
    static const uint8_t input_sizes[16] = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    uint32_t control = read_register(registers, SPI_PS_IN_CONTROL);
    uint32_t filled = read_register(registers, SPI_PS_INPUT_ENA), placed = read_register(registers, SPI_PS_INPUT_ADDR);

    d->wave = bits_of(control, 15, 15) ? 32 : 64;
    for (unsigned bit = 0, end = 0; bit < sizeof input_sizes; bit++) {
        end += bits_of(placed, bit, bit) * input_sizes[bit];
        if (bits_of(filled, bit, bit))
            d->entry_vgprs = end;
    }
    d->resources.has_lds = bits_of(d->rsrc2, 15, 8);
    interface->attributes = bits_of(control, 5, 0);
    interface->colour_formats = read_register(registers, SPI_SHADER_COL_FORMAT);
    interface->exports_depth = bits_of(read_register(registers, SPI_SHADER_Z_FORMAT), 3, 0);
    interface->discards = bits_of(read_register(registers, DB_SHADER_CONTROL), 6, 6);

    if (filled & ~placed)
        report(&d->reporter, NULL, "metadata", "SPI_PS_INPUT_ENA fills a VGPR that SPI_PS_INPUT_ADDR has no room for");
    if (!bits_of(filled, 6, 0))
        report(&d->reporter, NULL, "metadata", "SPI_PS_INPUT_ENA must have a pair of barycentrics");
    else if (bits_of(filled, 11, 11) && !bits_of(filled, 3, 0))
        report(&d->reporter, NULL, "metadata", "SPI_PS_INPUT_ENA must have perspective barycentrics to have w");
    if (interface->discards && !interface->colour_formats && !interface->exports_depth)
        report(&d->reporter, NULL, "metadata", "the stage discards, and has no export format to say so through");
}

typedef struct {
    const char *key;
    VerifyKind kind;
    unsigned rsrc1;
    void (*describe)(const msgpack_object *registers, Description *d, VerifyInterface *interface);
} HardwareStage;

static const HardwareStage hardware_stages[] = {
    {".gs", VERIFY_VERTEX, SPI_SHADER_PGM_RSRC1_GS, describe_vertex},
    {".ps", VERIFY_FRAGMENT, SPI_SHADER_PGM_RSRC1_PS, describe_fragment},
};
enum { STAGE_COUNT = sizeof hardware_stages / sizeof *hardware_stages };

static bool check_stage(const Binary *binary, const HardwareStage *stage, const msgpack_object *map,
                        const msgpack_object *registers, VerifyReport *report, RpcError *error)
{
    VerifyInterface interface = {0};
    Description d = {.reporter = {report, stage->kind},
                     .rsrc1 = read_register(registers, stage->rsrc1),
                     .rsrc2 = read_register(registers, stage->rsrc1 + 1),
                     .interface = &interface};
    if (!binary_symbol(binary, map, ".entry_point", &d.entry, error) ||
        !binary_number(map, ".scratch_memory_size", &d.scratch_bytes, error))
        return false;
    d.resources.unordered_memory = !bits_of(d.rsrc1, 25, 25);
    stage->describe(registers, &d, &interface);
    return container_check_stage(binary, map, &d, error);
}

bool amdpal_check(const Binary *binary, VerifyReport *report, RpcError *error)
{
    const msgpack_object *pipelines =
        binary_require(&binary->metadata, "amdpal.pipelines", MSGPACK_OBJECT_ARRAY, error);
    if (!pipelines)
        return false;
    if (pipelines->via.array.size != 1)
        return ELF_DAMAGED(error, "it has %u pipelines, not one", pipelines->via.array.size);
    const msgpack_object *pipeline = pipelines->via.array.ptr, *maps[STAGE_COUNT];
    const msgpack_object *stages = binary_require(pipeline, ".hardware_stages", MSGPACK_OBJECT_MAP, error);
    const msgpack_object *registers = binary_require(pipeline, ".registers", MSGPACK_OBJECT_MAP, error);
    if (!stages || !registers)
        return false;

    uint32_t known = 0;
    for (size_t i = 0; i < STAGE_COUNT; i++)
        known += (maps[i] = pack_find(stages, hardware_stages[i].key, MSGPACK_OBJECT_MAP)) != NULL;
    if (known == 0 || known != stages->via.map.size)
        return RPC_FAIL(error, RPC_UNSUPPORTED, "the checker needs a pipeline of the hardware stages .gs, .ps or both");
    for (size_t i = 0; i < STAGE_COUNT; i++)
        if (maps[i] && !check_stage(binary, &hardware_stages[i], maps[i], registers, report, error))
            return false;
    return true;
}
