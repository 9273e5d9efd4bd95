/*
 * The kinds of all stages are checked before any module is looked up, so a pipeline that we could never compile is
 * skipped, whatever else is wrong with it.
 */
#include "daemon/shaderctl/warm/input/fossilize/pipelines.h"

#include "daemon/shaderctl/warm/input/fossilize/encodings.h"
#include "daemon/shaderctl/warm/input/fossilize/graphics.h"
#include "daemon/shaderctl/warm/input/fossilize/layout.h"
#include "daemon/shaderctl/warm/input/stages.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

/* A constant of no size sets nothing, and so is left out. */
static void read_specs(Capture *capture, const json_t *info, RpcStage *stage)
{
    const json_t *entries = capture_list(capture, info, "mapEntries"), *text = json_object_get(info, "data");
    if (json_array_size(entries) == 0)
        return;
    uint32_t data_size = capture_number(capture, info, "dataSize");
    uint8_t *data = data_size <= json_string_length(text) ? pipeline_allocate(capture->pipeline, data_size) : NULL;
    if (!data || !decode_base64(json_string_value(text), json_string_length(text), data, data_size)) {
        CAPTURE_REFUSES(capture, "the specialization data is not base64 of its \"dataSize\"");
        return;
    }

    RpcSpec *specs = pipeline_allocate(capture->pipeline, json_array_size(entries) * sizeof *specs);
    stage->specs = specs;
    for (size_t i = 0; i < json_array_size(entries) && capture_is_sound(capture); i++) {
        const json_t *entry = json_array_get(entries, i);
        RpcSpec spec = {.id = capture_number(capture, entry, "constantID"),
                        .size = capture_number(capture, entry, "size")};
        uint64_t offset = capture_number(capture, entry, "offset");
        if (offset + spec.size > data_size) {
            CAPTURE_REFUSES(capture, "specialization constant %" PRIu32 " lies outside its data", spec.id);
        } else if (spec.size > 0) {
            /* Vulkan allows any size for an id that the module lacks. For another, the daemon refuses this one. */
            spec.size = spec.size > sizeof spec.bits ? sizeof spec.bits - 1 : spec.size;
            memcpy(&spec.bits, data + offset, spec.size);
            spec.bits = le64toh(spec.bits);
            specs[stage->spec_count++] = spec;
        }
    }
}

static void add_stage(Capture *capture, const json_t *given, RpcStageKind kind)
{
    Pipeline *pipeline = capture->pipeline;
    const json_t *subgroup = capture_extension(capture, given, EXTENSION_SUBGROUP_SIZE);
    const char *entry = json_string_value(json_object_get(given, "name"));
    uint64_t hash = capture_hash(capture, json_object_get(given, "module"), "module");
    RpcStage stage = {.kind = kind, .wave = capture_optional(capture, subgroup, "requiredSubgroupSize")};

    if (subgroup && stage.wave != 32 && stage.wave != 64)
        CAPTURE_LACKS(capture, "a required subgroup size of %u is not supported", stage.wave);
    if (capture_extension(capture, given, EXTENSION_BINDING_MAPPING))
        CAPTURE_LACKS(capture, "descriptor heaps are not supported");
    if (!entry)
        CAPTURE_REFUSES(capture, "the capture is malformed: a stage has no name");
    read_specs(capture, capture_block(capture, given, "specializationInfo"), &stage);
    if (!capture_is_sound(capture))
        return;

    RpcError error;
    const Decoded *decoded = objects_find(capture->objects, TAG_MODULE, hash, &error);
    if (!decoded) {
        pipeline_lose(pipeline, error.code, "%s", error.message);
        return;
    }
    stage.entry = pipeline_print(pipeline, "%s", entry);
    pipeline_add_stage(pipeline, stage, decoded->module, pipeline_print(pipeline, "%016" PRIx64, hash));
}

/* RPC_ANY_STAGE after a fault. */
static RpcStageKind read_kind(Capture *capture, const json_t *stage)
{
    uint32_t bit = capture_number(capture, stage, "stage");
    const StageInfo *info = stage_of_bit(bit);
    if (!info)
        CAPTURE_LACKS(capture, "the stage 0x%" PRIx32 " is not supported", bit);
    return info && stage_check(info, capture->pipeline) ? info->kind : RPC_ANY_STAGE;
}

static void read_compute(Capture *capture, const json_t *object)
{
    const json_t *stage = capture_block(capture, object, "stage");
    if (read_kind(capture, stage) != RPC_COMPUTE)
        CAPTURE_REFUSES(capture, "a compute pipeline has a graphics stage");
    add_stage(capture, stage, RPC_COMPUTE);
    const Member members[] = {{"sets", layout_read(capture, &object, 1)}};
    capture->pipeline->state = VALUE_MAP(capture, members);
}

static const json_t *find_stage(Capture *capture, const json_t *owner, RpcStageKind kind)
{
    const json_t *stages = capture_list(capture, owner, "stages"), *found = NULL;
    for (size_t i = 0; i < json_array_size(stages) && capture_is_sound(capture); i++) {
        RpcStageKind given = read_kind(capture, json_array_get(stages, i));
        if (given == RPC_COMPUTE || (given == kind && found))
            CAPTURE_REFUSES(capture, "its stages form no graphics pipeline");
        if (given == kind)
            found = json_array_get(stages, i);
    }
    return found;
}

static void read_graphics(Capture *capture, const json_t *object, uint64_t hash)
{
    Pipeline *pipeline = capture->pipeline;
    Parts parts = parts_gather(capture, object, hash);
    if (parts.is_library)
        pipeline->name = pipeline_print(pipeline, "%s (library)", pipeline->name);

    const json_t *vertex = find_stage(capture, parts.owners[PART_PRE_RASTER], RPC_VERTEX);
    const json_t *fragment = find_stage(capture, parts.owners[PART_FRAGMENT], RPC_FRAGMENT);
    if (!vertex && !fragment && !parts.is_library)
        CAPTURE_REFUSES(capture, "the pipeline has no shader");
    if (vertex)
        add_stage(capture, vertex, RPC_VERTEX);
    if (fragment && !(vertex && graphics_discards_all(capture, &parts)))
        add_stage(capture, fragment, RPC_FRAGMENT);
    if (pipeline->stage_count > 0)
        pipeline->state = graphics_read_state(capture, &parts);
}

void pipelines_read(Objects *objects, const Item *item, Pipeline *pipeline)
{
    Tag tag = item->kind == ITEM_GRAPHICS ? TAG_GRAPHICS : TAG_COMPUTE;
    Decoded decoded;
    RpcError error;

    pipeline->name = pipeline_print(pipeline, "%s:%016" PRIx64, pipeline->name, item->number);
    if (item->kind == ITEM_RAY_TRACING) {
        pipeline_lose(pipeline, RPC_UNSUPPORTED, "ray-tracing pipelines are not supported");
    } else if (!objects_decode(objects, tag, item->number, &decoded, &error)) {
        pipeline_lose(pipeline, error.code, "%s", error.message);
    } else {
        Capture capture = {.objects = objects, .pipeline = pipeline, .held = json_array()};
        const json_t *object = capture_hold(&capture, decoded.object, decoded.weight);
        if (tag == TAG_GRAPHICS)
            read_graphics(&capture, object, item->number);
        else
            read_compute(&capture, object);
        json_decref(capture.held);
    }
}
